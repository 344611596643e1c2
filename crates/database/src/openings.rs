//! The openings, each with what is proved of it.

use crownhead_core::{Bounds, Opening, OpeningName, Position, Variant};
use serde::Serialize;

use crate::json::as_text;
use crate::{Database, Error, ErrorKind, Monitor, QueryOptions, ValueSource};

/// An opening, and what is proved of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedOpening {
    /// Its number in the three-move deck.
    pub number: Option<u32>,
    /// Its moves from the start.
    pub moves: &'static str,
    /// Its name, or else that of its first moves.
    pub name: Option<&'static str>,
    /// Whether tournaments leave it out of the deck.
    pub barred: bool,
    /// The position after its moves.
    #[serde(rename = "fen", serialize_with = "as_text")]
    pub position: Position,
    /// The value for the side to move there.
    pub value: Bounds,
    /// What that rests on, if anything is proved.
    pub source: Option<ValueSource>,
}

impl Database {
    /// The three-move deck, with what the record and the certificates prove of each opening.
    ///
    /// With a name, a number or a position, it gives that opening, and then those of the deck that go on
    /// from it. For a longer line it gives the openings that the line passes through.
    ///
    /// # Errors
    /// If the game is not English checkers, or no opening is meant.
    pub fn openings(
        &self,
        wanted: Option<&str>,
        monitor: &Monitor,
    ) -> Result<Vec<ListedOpening>, Error> {
        match wanted {
            Some(text) => self.valued(meant_by(text)?, monitor),
            None => self.valued(Opening::deck().collect(), monitor),
        }
    }

    /// The same for every opening that has a name of its own, in the order of the alphabet.
    ///
    /// # Errors
    /// If the game is not English checkers.
    pub fn named_openings(&self, monitor: &Monitor) -> Result<Vec<ListedOpening>, Error> {
        let mut named = Vec::from_iter(Opening::all().iter().filter(|it| it.name.is_some()));
        named.sort_by_key(|opening| opening.name);
        self.valued(named, monitor)
    }

    fn valued(
        &self,
        openings: Vec<&'static Opening>,
        monitor: &Monitor,
    ) -> Result<Vec<ListedOpening>, Error> {
        if self.variant() != Variant::English {
            let cause = format!(
                "only the openings of english are known, not those of {}",
                self.variant()
            );
            return Err(ErrorKind::BadRequest.because(cause));
        }
        let positions = Vec::from_iter(openings.iter().map(|opening| opening.position));
        let answers = self.query_all(&positions, &QueryOptions::default(), monitor)?;
        let list = |(opening, answer): (&Opening, Result<crate::Answer, Error>)| {
            answer.map(|answer| ListedOpening {
                number: opening.number,
                moves: opening.moves,
                name: opening.full_name(),
                barred: opening.is_barred,
                position: opening.position,
                value: answer.value(),
                source: answer.source,
            })
        };
        openings.into_iter().zip(answers).map(list).collect()
    }
}

fn meant_by(text: &str) -> Result<Vec<&'static Opening>, Error> {
    let refuse = |cause| ErrorKind::BadRequest.because(cause);
    let line = match (
        Opening::named(text),
        Position::parse_game(Variant::English, text),
    ) {
        (Ok(several), _) if several.len() > 1 => return Ok(several),
        (Ok(one), _) => one[0].line(),
        (_, Ok((start, moves))) => start.positions_along(&moves),
        (_, Err(error)) if text.contains(['-', 'x', ':']) && text.contains(char::is_numeric) => {
            return Err(error.into());
        }
        (Err(unknown), _) => return Err(refuse(unknown.to_string())),
    };
    let last = line[line.len() - 1];
    let mut found = Vec::from_iter(Opening::at(&last));
    found.extend(Opening::deck().filter(|it| it.position != last && it.line().contains(&last)));
    if found.is_empty() {
        found.extend(line.iter().rev().filter_map(Opening::at));
    }
    match found.is_empty() {
        true => Err(refuse(format!("{last} is the position of no opening"))),
        false => Ok(found),
    }
}

/// An opening's name in JSON.
#[derive(Serialize)]
pub(crate) struct OpeningFields {
    name: Option<&'static str>,
    number: Option<u32>,
    barred: bool,
}

impl From<OpeningName> for OpeningFields {
    fn from(OpeningName { name, ballot, .. }: OpeningName) -> OpeningFields {
        OpeningFields {
            name,
            number: ballot.and_then(|it| it.number),
            barred: ballot.is_some_and(|it| it.is_barred),
        }
    }
}

pub(crate) fn as_opening<S: serde::Serializer>(
    name: &Option<OpeningName>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    name.map(OpeningFields::from).serialize(serializer)
}
