//! Follows a main line through every reading of its ambiguous captures.

use crownhead_core::{Move, MoveError, Position};

use crate::text::excerpt;
use crate::{Cause, Item, Notation, Ply, Record, RecordFault};

/// The most readings that are followed at once. Real records have two, for a move or so.
const MAX_READINGS: usize = 64;
/// The most plies that the readings may hold beyond the record's own, which bounds their memory.
const MAX_SPARE_STEPS: usize = 1 << 16;

/// A ply in the tree of readings.
struct PlyNode {
    ply: Ply,
    parent: Option<usize>,
}

/// One way to read the moves so far.
#[derive(Clone, Copy)]
struct Reading {
    position: Position,
    last: Option<usize>,
    /// How often it takes for an abbreviation what could be another capture in full.
    liberties: u32,
}

/// One ply's text, which may have been joined from several items.
struct Written {
    text: String,
    item: usize,
    line: u64,
}

pub(crate) struct MainLine<'a> {
    record: &'a Record,
    notation: Notation,
    steps: Vec<PlyNode>,
    readings: Vec<Reading>,
    written: Vec<Written>,
}

impl<'a> MainLine<'a> {
    /// The plies, and the position in which the record ends.
    pub(crate) fn follow(
        record: &'a Record,
        start: Position,
        notation: Notation,
    ) -> Result<(Vec<Ply>, Position), RecordFault> {
        let mut line = MainLine {
            record,
            notation,
            steps: Vec::new(),
            readings: vec![Reading {
                position: start,
                last: None,
                liberties: 0,
            }],
            written: Vec::new(),
        };
        let items = record.body.iter().enumerate();
        let mut items = items.filter(|(_, item)| item.is_play()).peekable();
        while let Some((mut index, item)) = items.next() {
            match item {
                Item::Move(first) => {
                    let mut text = first.text().to_owned();
                    while let Some(hop) = items.peek().and_then(|(_, next)| next_hop(&text, next)) {
                        text.push_str(hop);
                        index = items.next().map_or(index, |(index, _)| index);
                    }
                    line.play(Written {
                        text,
                        item: index,
                        line: first.line(),
                    })?;
                }
                Item::Setup { fen, line: number } => {
                    let position = Position::from_fen(start.variant(), fen);
                    let fault = |error| RecordFault::new(record, *number, Cause::Fen(error));
                    line.set_up(position.map_err(fault)?)?;
                }
                _ => {}
            }
        }
        let reading = line.only_reading()?;
        Ok((line.plies(&reading), reading.position))
    }

    fn set_up(&mut self, position: Position) -> Result<(), RecordFault> {
        let reading = self.only_reading()?;
        self.readings = vec![Reading {
            position,
            ..reading
        }];
        Ok(())
    }

    fn play(&mut self, written: Written) -> Result<(), RecordFault> {
        let first = self.readings[0].position;
        let text = self.notation.upright(first.variant(), &written.text);
        let item = written.item;
        self.written.push(written);
        let mut refusal = None;
        for reading in std::mem::take(&mut self.readings) {
            match reading.position.read_moves(&text) {
                Ok(moves) => self.branch(reading, &moves, &text, item),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        match refusal {
            Some(error) if self.readings.is_empty() => Err(self.refused(&first, error)),
            _ if self.is_too_ambiguous() => {
                Err(self.ambiguity(&self.readings[0], &self.readings[1]))
            }
            _ => Ok(()),
        }
    }

    fn is_too_ambiguous(&self) -> bool {
        let is_long = self.steps.len() > self.written.len() + MAX_SPARE_STEPS;
        self.readings.len() > if is_long { 1 } else { MAX_READINGS }
    }

    fn branch(&mut self, reading: Reading, moves: &[Move], text: &str, item: usize) {
        let before = reading.position;
        let in_full = (moves.len() > 1)
            .then(|| before.parse_move(text).ok())
            .flatten();
        for &played in moves {
            self.readings.push(Reading {
                position: before.play(played),
                last: Some(self.steps.len()),
                liberties: reading.liberties + u32::from(in_full.is_some_and(|one| one != played)),
            });
            self.steps.push(PlyNode {
                ply: Ply {
                    before,
                    played,
                    item,
                },
                parent: reading.last,
            });
        }
    }

    fn only_reading(&mut self) -> Result<Reading, RecordFault> {
        self.readings.sort_by_key(|reading| reading.liberties);
        match &self.readings[..] {
            [one, other, ..] if one.liberties == other.liberties => Err(self.ambiguity(one, other)),
            readings => Ok(readings[0]),
        }
    }

    fn plies(&self, reading: &Reading) -> Vec<Ply> {
        let indices = std::iter::successors(reading.last, |&index| self.steps[index].parent);
        let mut plies: Vec<_> = indices.map(|index| self.steps[index].ply).collect();
        plies.reverse();
        plies
    }

    /// The fault at the first ply in which two readings differ.
    fn ambiguity(&self, one: &Reading, other: &Reading) -> RecordFault {
        let (one, other) = (self.plies(one), self.plies(other));
        let index = one.iter().zip(&other).take_while(|(a, b)| a == b).count();
        let text = |ply: Ply| self.notation.text(&ply.before, ply.played);
        let error = MoveError::Ambiguous {
            text: excerpt(&self.written[index].text),
            candidates: vec![text(one[index]), text(other[index])],
        };
        self.fault(index, error)
    }

    /// The fault at the last ply, told in the record's own notation.
    fn refused(&self, position: &Position, mut error: MoveError) -> RecordFault {
        let index = self.written.len() - 1;
        if let MoveError::Illegal { text, legal } = &mut error {
            *text = excerpt(&self.written[index].text);
            for name in legal {
                if let Ok(played) = position.parse_move(name) {
                    *name = self.notation.text(position, played);
                }
            }
        }
        self.fault(index, error)
    }

    fn fault(&self, index: usize, error: MoveError) -> RecordFault {
        let mut fault = RecordFault::new(self.record, self.written[index].line, Cause::Move(error));
        fault.ply = Some(index as u32 + 1);
        fault
    }
}

/// The rest of an item that starts where a capture has just landed. Some servers write each hop as
/// a move; it cannot be the opponent's, whose pieces are elsewhere.
fn next_hop<'a>(text: &str, next: &'a Item) -> Option<&'a str> {
    let Item::Move(next) = next else {
        return None;
    };
    let (_, landing) = text.rsplit_once(['x', ':'])?;
    let hop = next.text().strip_prefix(landing)?;
    hop.starts_with(['x', ':']).then_some(hop)
}
