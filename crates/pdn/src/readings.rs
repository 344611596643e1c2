//! Follows a line of play through every reading of its ambiguous captures.

use std::borrow::Cow;

use crownhead_core::{Move, MoveError, Position};

use crate::text::excerpt;
use crate::{Cause, Item, MoveNumber, Notation, Ply, Record, RecordFault};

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
struct Written<'a> {
    text: Cow<'a, str>,
    item: usize,
    line: u64,
    number: MoveNumber,
}

/// A line of play, as far as it can be followed.
pub(crate) struct FollowedLine {
    pub(crate) plies: Vec<Ply>,
    /// The position behind the plies and any setup after them.
    pub(crate) end: Position,
    /// How many of its items were followed.
    pub(crate) items: usize,
    pub(crate) fault: Option<RecordFault>,
}

pub(crate) struct Readings<'a> {
    record: &'a Record,
    notation: Notation,
    steps: Vec<PlyNode>,
    readings: Vec<Reading>,
    /// The readings before the last ply, whose room the next ply uses.
    earlier: Vec<Reading>,
    written: Vec<Written<'a>>,
    /// The index of the first item that has not been played.
    next_item: usize,
}

impl<'a> Readings<'a> {
    /// Follows some items of a record. `number` is that of the first move, unless one is printed.
    pub(crate) fn follow(
        record: &'a Record,
        items: &'a [Item],
        start: Position,
        number: MoveNumber,
        notation: Notation,
    ) -> FollowedLine {
        let mut line = Readings {
            record,
            notation,
            steps: Vec::with_capacity(items.len()),
            readings: vec![Reading {
                position: start,
                last: None,
                liberties: 0,
            }],
            earlier: Vec::new(),
            written: Vec::with_capacity(items.len()),
            next_item: 0,
        };
        match line
            .play_all(items, number)
            .and_then(|()| line.only_reading())
        {
            Ok(reading) => FollowedLine {
                plies: line.plies(&reading),
                end: reading.position,
                items: items.len(),
                fault: None,
            },
            Err(fault) => line.before_fault(fault),
        }
    }

    /// The part of the line on which all readings agree.
    fn before_fault(&self, fault: RecordFault) -> FollowedLine {
        let mut plies = self.plies(&self.readings[0]);
        let agreed = |other: &Reading| {
            let pairs = plies.iter().zip(self.plies(other));
            pairs.take_while(|(one, other)| *one == other).count()
        };
        let length = self.readings.iter().map(agreed).min().unwrap_or(0);
        let first_unsure = plies.get(length).copied();
        plies.truncate(length);
        FollowedLine {
            plies,
            end: first_unsure.map_or(self.readings[0].position, |ply| ply.before),
            items: first_unsure.map_or(self.next_item, |ply| ply.item),
            fault: Some(fault),
        }
    }

    fn play_all(&mut self, items: &'a [Item], mut number: MoveNumber) -> Result<(), RecordFault> {
        while let Some(item) = items.get(self.next_item) {
            let mut last = self.next_item;
            match item {
                // Some files repeat the number, with one dot, before the second move.
                &Item::Number(printed) => {
                    let repeats = printed.number == number.number
                        && number.second
                        && !self.written.is_empty();
                    number = printed;
                    number.second |= repeats;
                }
                Item::Move(first) => {
                    let mut text = Cow::from(first.text());
                    while let Some((skipped, hop)) = next_hop(&text, &items[last + 1..]) {
                        text.to_mut().push_str(hop);
                        last += skipped + 1;
                    }
                    self.play(Written {
                        text,
                        item: last,
                        line: first.line(),
                        number,
                    })?;
                    number = number.next();
                }
                Item::Setup { fen, line } => {
                    let variant = self.readings[0].position.variant();
                    let position =
                        Position::from_fen(variant, &self.notation.numbering.own_fen(variant, fen));
                    let fault = |error| RecordFault::new(self.record, *line, Cause::Fen(error));
                    self.set_up(position.map_err(fault)?)?;
                }
                _ => {}
            }
            self.next_item = last + 1;
        }
        Ok(())
    }

    fn set_up(&mut self, position: Position) -> Result<(), RecordFault> {
        let reading = self.only_reading()?;
        self.readings = vec![Reading {
            position,
            ..reading
        }];
        Ok(())
    }

    fn play(&mut self, written: Written<'a>) -> Result<(), RecordFault> {
        let first = self.readings[0].position;
        let as_written = written.text.clone();
        let text = self.notation.upright(first.variant(), &as_written);
        self.written.push(written);
        let mut refusal = None;
        std::mem::swap(&mut self.readings, &mut self.earlier);
        self.readings.clear();
        for place in 0..self.earlier.len() {
            let reading = self.earlier[place];
            match reading.position.read_moves(&text) {
                Ok(moves) => self.branch(reading, &moves, &text),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        match refusal {
            Some(error) if self.readings.is_empty() => {
                self.readings = std::mem::take(&mut self.earlier);
                Err(self.refused(&first, error))
            }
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

    fn branch(&mut self, reading: Reading, moves: &[Move], text: &str) {
        let Written { item, number, .. } = self.written[self.written.len() - 1];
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
                    number,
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

/// The rest of the next move, if it starts where a capture has just landed, and how many items
/// stand before it. Some servers write each hop as a move; it cannot be the opponent's, whose pieces
/// are elsewhere.
fn next_hop<'a>(text: &str, items: &'a [Item]) -> Option<(usize, &'a str)> {
    const SEPARATORS: [char; 3] = ['-', 'x', ':'];
    let is_capture = |text: &str| {
        let dashes = text.bytes().filter(|&byte| byte == b'-').count();
        dashes > 1 || text.bytes().any(|byte| matches!(byte, b'x' | b':'))
    };
    let (_, landing) = is_capture(text).then(|| text.rsplit_once(SEPARATORS))??;
    let skipped = items.iter().position(Item::is_play)?;
    let Item::Move(next) = &items[skipped] else {
        return None;
    };
    let (origin, hop) = next.text().split_at(next.text().find(SEPARATORS)?);
    let is_same = origin.trim_start_matches('0') == landing.trim_start_matches('0');
    (is_same && is_capture(next.text())).then_some((skipped, hop))
}
