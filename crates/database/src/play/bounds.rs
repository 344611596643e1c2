//! A value that may be known only in part.

use std::fmt;
use std::ops::Neg;

use crownhead_certificate::{Claim, Conclusion};
use crownhead_core::{Color, Value};
use crownhead_tables::ValueBounds;
use serde::{Serialize, Serializer};

/// The least and the greatest that a value can be. The more promising compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bounds {
    /// The least.
    pub least: Value,
    /// The greatest.
    pub most: Value,
}

impl Bounds {
    /// Any value.
    pub const UNKNOWN: Bounds = Bounds {
        least: Value::Loss,
        most: Value::Win,
    };

    /// The value, if it is known.
    pub fn exact(self) -> Option<Value> {
        (self.least == self.most).then_some(self.least)
    }

    /// The same as what a certificate would conclude, unless nothing is known.
    pub fn conclusion(self) -> Option<Conclusion> {
        let turn = Color::White;
        Conclusion::strongest(turn, |claim| self.truth(claim, turn) == Some(true))
    }

    /// Whether a claim is true of a position with this side to move, if these bounds tell.
    pub fn truth(self, claim: Claim, turn: Color) -> Option<bool> {
        let [worst, best] = [self.least, self.most].map(|value| claim.is_met_by(turn, value));
        (worst == best).then_some(worst)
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
    fn from(value: Value) -> Bounds {
        Bounds {
            least: value,
            most: value,
        }
    }
}

impl From<ValueBounds> for Bounds {
    fn from(probed: ValueBounds) -> Bounds {
        Bounds {
            least: probed.least(),
            most: probed.most(),
        }
    }
}

impl From<Conclusion> for Bounds {
    fn from(conclusion: Conclusion) -> Bounds {
        let (least, most) = match conclusion {
            Conclusion::Win => (Value::Win, Value::Win),
            Conclusion::Draw => (Value::Draw, Value::Draw),
            Conclusion::Loss => (Value::Loss, Value::Loss),
            Conclusion::AtLeastDraw => (Value::Draw, Value::Win),
            Conclusion::AtMostDraw => (Value::Loss, Value::Draw),
        };
        Bounds { least, most }
    }
}

impl Neg for Bounds {
    type Output = Bounds;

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
