//! What a strategy can show, and what follows from it.

use std::fmt;

use crownhead_core::{Bounds, Color, Value};

/// What a side sets out to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aim {
    /// Never lose. Endless play is enough.
    Hold,
    /// Leave the opponent without a move, in a finite number of moves.
    Win,
}

/// The statement that a side can reach its aim, whatever the opponent does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    /// The side that has the strategy.
    pub side: Color,
    /// What the strategy achieves.
    pub aim: Aim,
}

impl Claim {
    /// The claim that is true exactly when this one is false.
    #[inline]
    #[must_use]
    pub fn opposite(self) -> Claim {
        let aim = if self.aim == Aim::Hold {
            Aim::Win
        } else {
            Aim::Hold
        };
        Claim {
            side: !self.side,
            aim,
        }
    }

    /// Its name in an option, in JSON and in the name of a file, such as `black-holds`.
    pub fn label(self) -> &'static str {
        ["white-holds", "black-holds", "white-wins", "black-wins"][usize::from(self.code())]
    }

    /// The claim with this [label](Self::label).
    pub fn named(label: &str) -> Option<Claim> {
        let of_aim = |aim| Color::ALL.map(|side| Claim { side, aim });
        let mut claims = [Aim::Hold, Aim::Win].into_iter().flat_map(of_aim);
        claims.find(|claim| claim.label().eq_ignore_ascii_case(label))
    }

    /// Its code in a file.
    pub(crate) fn code(self) -> u8 {
        2 * u8::from(self.aim == Aim::Win) + u8::from(self.side == Color::Black)
    }

    /// Whether the claim is true of a position with this side to move, if its bounds tell.
    pub fn truth(self, bounds: Bounds, turn: Color) -> Option<bool> {
        let [worst, best] = [bounds.least, bounds.most].map(|value| self.is_met_by(turn, value));
        (worst == best).then_some(worst)
    }

    /// Whether the claim is true of a position with this side to move and this value for it.
    #[inline]
    pub fn is_met_by(self, turn: Color, value: Value) -> bool {
        let own = if turn == self.side { value } else { -value };
        own >= if self.aim == Aim::Win {
            Value::Win
        } else {
            Value::Draw
        }
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.aim == Aim::Win {
            "wins"
        } else {
            "cannot lose"
        };
        write!(f, "{} {verb}", self.side)
    }
}

/// What is proved about a position, for its side to move: a value or a bound on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conclusion {
    /// The mover wins.
    Win,
    /// Neither side can lose.
    Draw,
    /// The opponent wins.
    Loss,
    /// The mover cannot lose, and may win.
    AtLeastDraw,
    /// The opponent cannot lose, and may win.
    AtMostDraw,
}

impl Conclusion {
    /// The claims that make up this conclusion, in the order that a certificate holds them.
    pub fn claims(self, turn: Color) -> Vec<Claim> {
        let claim = |side, aim| Claim { side, aim };
        match self {
            Conclusion::Win => vec![claim(turn, Aim::Win)],
            Conclusion::Draw => vec![claim(turn, Aim::Hold), claim(!turn, Aim::Hold)],
            Conclusion::Loss => vec![claim(!turn, Aim::Win)],
            Conclusion::AtLeastDraw => vec![claim(turn, Aim::Hold)],
            Conclusion::AtMostDraw => vec![claim(!turn, Aim::Hold)],
        }
    }

    /// The strongest conclusion whose claims are all proved.
    pub fn strongest(turn: Color, is_proved: impl Fn(Claim) -> bool) -> Option<Conclusion> {
        Conclusion::ALL
            .into_iter()
            .find(|conclusion| conclusion.claims(turn).into_iter().all(&is_proved))
    }

    /// What bounds amount to, unless they rule nothing out.
    pub fn of(bounds: Bounds) -> Option<Conclusion> {
        (Conclusion::ALL.into_iter()).find(|&conclusion| Bounds::from(conclusion) == bounds)
    }

    /// The value, unless this is only a bound.
    pub fn exact(self) -> Option<Value> {
        Bounds::from(self).exact()
    }

    /// Whether the position could have this value.
    pub fn allows(self, value: Value) -> bool {
        Bounds::from(self).contains(value)
    }

    /// Strongest first. A conclusion's place here is its code in a file.
    pub(crate) const ALL: [Conclusion; 5] = [
        Conclusion::Win,
        Conclusion::Draw,
        Conclusion::Loss,
        Conclusion::AtLeastDraw,
        Conclusion::AtMostDraw,
    ];
}

impl From<Conclusion> for Bounds {
    fn from(conclusion: Conclusion) -> Bounds {
        match conclusion {
            Conclusion::Win => Value::Win.into(),
            Conclusion::Draw => Value::Draw.into(),
            Conclusion::Loss => Value::Loss.into(),
            Conclusion::AtLeastDraw => Bounds::at_least(Value::Draw),
            Conclusion::AtMostDraw => Bounds::at_most(Value::Draw),
        }
    }
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Bounds::from(*self).fmt(f)
    }
}
