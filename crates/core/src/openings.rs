//! The openings of English checkers: the three-move deck, and the classical names.
//!
//! `docs/openings.md` credits the sources of `openings.tsv`.

use std::fmt;
use std::sync::LazyLock;

use crate::{Position, Variant};

/// No opening has more plies, nor has a position with fewer pieces a name.
const MOST_PLIES: usize = 9;
const FEWEST_PIECES: u32 = 20;
const SUGGESTIONS: usize = 3;
/// Text that is less like every name than this is not taken for a misspelt one.
const LEAST_LIKENESS: f64 = 0.8;

static OPENINGS: LazyLock<Vec<Opening>> = LazyLock::new(|| {
    let rows = include_str!("openings.tsv").lines().skip(1);
    rows.map(|row| Opening::read(row).expect("each row is an opening"))
        .collect()
});

/// An opening of the three-move deck, or one that only has a name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Opening {
    /// Its number in the deck, from 1 to 174.
    pub number: Option<u32>,
    /// Its moves from the start.
    pub moves: &'static str,
    /// The name of these very moves. [`full_name`](Self::full_name) also looks at those before the last.
    pub name: Option<&'static str>,
    /// Whether tournaments leave it out of the deck, as lost or too weak.
    pub is_barred: bool,
    /// The position after its moves.
    pub position: Position,
}

/// Text that gives no one opening.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct UnknownOpening(String);

/// What a game's first moves are called. `Display` gives, for example, `Switcher (opening 115)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpeningName {
    /// The last name that its positions have.
    pub name: Option<&'static str>,
    /// The opening of the deck that it passes, or that the named opening does.
    pub ballot: Option<&'static Opening>,
}

/// A name without what people spell in several ways.
fn plain(name: &str) -> String {
    let name = name.to_lowercase().replace('&', " and ");
    let words = name.split(|c: char| !c.is_alphanumeric());
    let spelt = |word| match word {
        "the" | "opening" | "no" => "",
        "14th" => "fourteenth",
        "2nd" => "second",
        "center" => "centre",
        word => word,
    };
    words.map(spelt).collect()
}

impl Opening {
    fn read(row: &'static str) -> Option<Opening> {
        let [number, moves, name, barred] = Vec::from_iter(row.split('\t'))[..] else {
            return None;
        };
        Some(Opening {
            number: number.parse().ok(),
            moves,
            name: Some(name).filter(|name| !name.is_empty()),
            is_barred: barred == "yes",
            position: Position::start(Variant::English).play_line(moves).ok()?,
        })
    }

    /// The deck in its order, and then the other named openings.
    pub fn all() -> &'static [Opening] {
        &OPENINGS
    }

    /// The 174 openings of the deck, barred ones included.
    pub fn deck() -> impl Iterator<Item = &'static Opening> {
        OPENINGS.iter().filter(|opening| opening.number.is_some())
    }

    /// The opening that has this position, by whatever order of moves.
    pub fn at(position: &Position) -> Option<&'static Opening> {
        // Most positions need not have the list read.
        if position.variant() != Variant::English || position.occupied().len() < FEWEST_PIECES {
            return None;
        }
        OPENINGS.iter().find(|it| it.position == *position)
    }

    /// The openings with a name, in any letter case, or with a number such as `115` or `opening 115`.
    ///
    /// # Errors
    /// If there is none. The error gives the nearest names.
    pub fn named(text: &str) -> Result<Vec<&'static Opening>, UnknownOpening> {
        let wanted = plain(text);
        // Two numbers are a move, and not one number.
        let numbers = text
            .split(|c: char| !c.is_numeric())
            .filter(|it| !it.is_empty());
        let number = wanted.parse().ok().filter(|_| numbers.count() == 1);
        let is_meant = |it: &&Opening| match number {
            Some(_) => it.number == number,
            None => it.name.is_some_and(|name| plain(name) == wanted),
        };
        let found = Vec::from_iter(OPENINGS.iter().filter(is_meant));
        let cause = match number {
            _ if !found.is_empty() => return Ok(found),
            Some(number) => format!("there is no opening {number}: the numbers are 1 to 174"),
            None => {
                let names = Vec::from_iter(nearest_names(&wanted).into_iter().map(|it| it.1));
                let (text, names) = (crate::notation::excerpt(text), names.join(", "));
                format!("no opening is called {text:?}; the nearest names are {names}")
            }
        };
        Err(UnknownOpening(cause))
    }

    /// The one opening that some text names, or `None` if it does not even resemble a name.
    pub(crate) fn meant_by(text: &str) -> Option<Result<&'static Opening, UnknownOpening>> {
        let is_near = |&(likeness, _): &(f64, _)| likeness >= LEAST_LIKENESS;
        match Opening::named(text).as_deref() {
            Ok([only]) => Some(Ok(only)),
            Ok(several) => {
                let label =
                    |it: &&Opening| format!("\"opening {}\"", it.number.unwrap_or_default());
                let choices = Vec::from_iter(several.iter().map(label)).join(" or ");
                let cause = format!("several openings are called {text:?}: give {choices}");
                Some(Err(UnknownOpening(cause)))
            }
            Err(error) => {
                let wanted = plain(text);
                let is_meant = wanted.parse::<u32>().is_ok()
                    || nearest_names(&wanted).first().is_some_and(is_near);
                is_meant.then(|| Err(error.clone()))
            }
        }
    }

    /// The positions from the start to its own.
    pub fn line(&self) -> Vec<Position> {
        let start = Position::start(Variant::English);
        start.positions_along(&start.parse_line(self.moves).unwrap_or_default())
    }

    /// Its own name, or else that of its first moves.
    pub fn full_name(&self) -> Option<&'static str> {
        let name = |position: &Position| Opening::at(position)?.name;
        self.name
            .or_else(|| self.line().iter().rev().find_map(name))
    }
}

/// The names that are most like some plain text, each with its likeness from 0 to 1.
fn nearest_names(wanted: &str) -> Vec<(f64, &'static str)> {
    let wanted = crate::notation::excerpt(wanted);
    let rate = |name| (strsim::jaro_winkler(&wanted, &plain(name)), name);
    let mut names = Vec::from_iter(OPENINGS.iter().filter_map(|it| it.name).map(rate));
    names.sort_by(|one, other| other.0.total_cmp(&one.0));
    names.dedup();
    names.truncate(SUGGESTIONS);
    names
}

impl OpeningName {
    /// The name of a game that has these positions, from its first on.
    pub fn of(positions: impl IntoIterator<Item = Position>) -> Option<OpeningName> {
        let early = positions.into_iter().take(MOST_PLIES + 1);
        let passed = Vec::from_iter(early.filter_map(|it| Opening::at(&it)));
        let last = passed.last()?;
        let is_ballot = |it: &&Opening| it.number.is_some();
        let own_ballot = || last.line().iter().filter_map(Opening::at).find(is_ballot);
        Some(OpeningName {
            name: passed.iter().rev().find_map(|it| it.full_name()),
            ballot: passed.iter().copied().find(is_ballot).or_else(own_ballot),
        })
    }
}

impl fmt::Display for OpeningName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name.unwrap_or("Unnamed");
        match self.ballot.and_then(|it| Some((it.number?, it.is_barred))) {
            Some((number, true)) => write!(f, "{name} (opening {number}, barred)"),
            Some((number, false)) => write!(f, "{name} (opening {number})"),
            None => f.write_str(name),
        }
    }
}
