//! A move as the page holds it. The page knows no rules, so all that it draws is here.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crownhead::{Color, Move, Position, Value};
use serde::{Deserialize, Serialize};

/// A move, and the position that it leads to.
#[derive(Serialize)]
pub struct Step {
    #[serde(rename = "move")]
    text: String,
    fen: String,
    /// Every way in which the piece can go, as the squares on which it stands.
    routes: Vec<Vec<String>>,
    captured: Vec<String>,
}

impl Step {
    pub fn new(position: &Position, played: Move) -> Step {
        let name = |square| position.variant().square_name(square).to_string();
        let routes = position.routes(played).into_iter();
        Step {
            text: position.move_text(played),
            fen: position.play(played).fen(),
            routes: routes
                .map(|route| route.into_iter().map(name).collect())
                .collect(),
            captured: played.captured().into_iter().map(name).collect(),
        }
    }
}

/// Stands for a position in the page's opening book. It has the 53 bits that a number holds there.
pub fn book_key(position: &Position) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(position) >> 11
}

/// A result by its winner, since `1-0` is a win for Black in some games and for White in others.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Winner {
    White,
    Black,
    #[serde(rename = "draw")]
    Neither,
}

impl Winner {
    /// The result in which a side gets this value.
    pub fn of(side: Color, value: Value) -> Winner {
        match (side, value) {
            (_, Value::Draw) => Winner::Neither,
            (Color::White, Value::Win) | (Color::Black, Value::Loss) => Winner::White,
            _ => Winner::Black,
        }
    }

    pub fn for_white(self) -> Value {
        match self {
            Winner::White => Value::Win,
            Winner::Black => Value::Loss,
            Winner::Neither => Value::Draw,
        }
    }
}
