//! A value that may be known only in part.

use std::fmt;
use std::ops::Neg;

use serde::{Serialize, Serializer};

use crate::Value;

/// The least and the greatest that a value can be. The more promising compares greater, and
/// negation gives the opponent's view.
///
/// ```
/// # use crownhead_core::{Bounds, Value};
/// let holds = Bounds::at_least(Value::Draw);
/// assert_eq!((holds.exact(), (-holds).most), (None, Value::Draw));
/// assert_eq!(holds.to_string(), "at-least-draw");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bounds {
    /// The least.
    pub least: Value,
    /// The greatest.
    pub most: Value,
}

impl Bounds {
    /// Any value.
    pub const UNKNOWN: Bounds = Bounds::at_least(Value::Loss);

    /// This value or a better one.
    pub const fn at_least(least: Value) -> Bounds {
        let most = Value::Win;
        Bounds { least, most }
    }

    /// This value or a worse one.
    pub const fn at_most(most: Value) -> Bounds {
        let least = Value::Loss;
        Bounds { least, most }
    }

    /// The value, if it is known.
    #[inline]
    pub fn exact(self) -> Option<Value> {
        (self.least == self.most).then_some(self.least)
    }

    /// Whether they allow a value.
    pub fn contains(self, value: Value) -> bool {
        (self.least..=self.most).contains(&value)
    }

    /// The word for it in JSON.
    pub fn name(self) -> &'static str {
        match (self.least, self.most) {
            (Value::Win, _) => "win",
            (_, Value::Loss) => "loss",
            (Value::Draw, Value::Draw) => "draw",
            (Value::Draw, Value::Win) => "at-least-draw",
            (Value::Loss, Value::Draw) => "at-most-draw",
            (Value::Loss, Value::Win) => "unknown",
        }
    }

    /// Whether every value allowed here is worse than every value allowed there.
    pub fn is_below(self, other: Bounds) -> bool {
        self.most < other.least
    }

    /// What is known if both are true, unless they contradict each other.
    pub fn both(self, other: Bounds) -> Option<Bounds> {
        let (least, most) = (self.least.max(other.least), self.most.min(other.most));
        (least <= most).then_some(Bounds { least, most })
    }

    /// What a player has who may choose either.
    pub fn either(self, other: Bounds) -> Bounds {
        Bounds {
            least: self.least.max(other.least),
            most: self.most.max(other.most),
        }
    }
}

impl From<Value> for Bounds {
    #[inline]
    fn from(value: Value) -> Bounds {
        Bounds {
            least: value,
            most: value,
        }
    }
}

impl Neg for Bounds {
    type Output = Bounds;

    #[inline]
    fn neg(self) -> Bounds {
        Bounds {
            least: -self.most,
            most: -self.least,
        }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Bounds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
