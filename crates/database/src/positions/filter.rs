//! Which positions are wanted, and whether one is.

use std::sync::Arc;

use crownhead_core::{Material, Move, Position, Value};
use crownhead_tables::{Census, Counts, Distance, Metric, Tables};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::{Bounds, Error, ErrorKind, Remedy};

const VALUES: [Value; 3] = [Value::Loss, Value::Draw, Value::Win];

/// Which positions of a material to give. One must pass every filter; by default all do.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PositionsOptions {
    /// Only those with this value for the mover.
    pub value: Option<Value>,
    /// Only those in which the mover has no capture.
    pub no_capture: bool,
    /// Only those with several moves, of which one is better in value than all the others.
    pub only_move: bool,
    /// Only those whose mover would get a better value by passing.
    pub zugzwang: bool,
    /// Of the rest, only so many wins, longest first; or losses, if that is the `value`. It needs
    /// distance tables.
    pub longest: Option<u64>,
    /// Of the rest, so many at random, with none twice. A larger sample begins with a smaller one.
    pub sample: Option<u64>,
    /// Another seed draws another sample. The threads make no difference.
    pub seed: u64,
}

/// A position that passed the filters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FoundPosition {
    /// The position.
    pub position: Position,
    /// Its value for the side to move.
    pub value: Value,
    /// The plies to the end of the game, if the longest were asked for.
    pub plies: Option<u32>,
    /// Its only move, if those were asked for.
    pub only_move: Option<Move>,
}

impl Serialize for FoundPosition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("fen", &self.position.fen())?;
        map.serialize_entry("value", &Bounds::from(self.value))?;
        if let Some(plies) = self.plies {
            map.serialize_entry("plies", &plies)?;
        }
        if let Some(played) = self.only_move {
            map.serialize_entry("move", &self.position.move_text(played))?;
        }
        map.end()
    }
}

/// The filters, on a material that has all its tables.
pub struct Filter {
    pub tables: Arc<Tables>,
    pub material: Material,
    pub options: PositionsOptions,
}

fn count_of(counts: Counts, value: Value) -> u64 {
    match value {
        Value::Win => counts.wins,
        Value::Draw => counts.draws,
        Value::Loss => counts.losses,
    }
}

impl Filter {
    pub fn new(tables: Arc<Tables>, material: Material, mut options: PositionsOptions) -> Filter {
        options.value = options.value.or(options.longest.map(|_| Value::Win));
        Filter {
            tables,
            material,
            options,
        }
    }

    /// How many positions pass, if the tables' headers tell.
    pub fn count(&self) -> Result<Option<u64>, Error> {
        let (options, own) = (&self.options, self.header(self.material)?);
        let counts = match options.no_capture {
            true => own.no_capture,
            false => own.counts,
        };
        let passed = self.header(self.material.swapped())?.counts;
        let may_gain = |value: Value| {
            let is_gain = |&reply: &Value| -reply > value && count_of(passed, reply) > 0;
            VALUES.iter().any(is_gain)
        };
        let possible = VALUES
            .into_iter()
            .filter(|&value| self.allows(value) && (!options.zugzwang || may_gain(value)));
        let most = possible.fold(0, |sum: u64, it| sum.saturating_add(count_of(counts, it)));
        Ok((most == 0 || !options.zugzwang && !options.only_move).then_some(most))
    }

    /// The position with what was found out, if it passes.
    #[inline]
    pub fn test(&self, position: Position) -> Result<Option<FoundPosition>, Error> {
        if self.options.no_capture && position.can_capture(position.turn()) {
            return Ok(None);
        }
        let value = self.value(&position)?;
        if !self.allows(value) || self.options.zugzwang && self.by_passing(&position)? <= value {
            return Ok(None);
        }
        let only_move = match self.options.only_move {
            true => self.only_move(&position, value)?,
            false => None,
        };
        let found = FoundPosition {
            position,
            value,
            plies: None,
            only_move,
        };
        Ok((only_move.is_some() == self.options.only_move).then_some(found))
    }

    /// The plies to the end of the game, if the position has the value that is wanted.
    pub fn plies(&self, position: &Position) -> Result<Option<u32>, Error> {
        let distance = self.tables.probe_distance(position)?;
        let distance = Some(distance.ok_or_else(|| self.inconsistency())?);
        let wanted = distance.filter(|distance| self.allows(distance.value()));
        Ok(wanted.and_then(Distance::plies))
    }

    /// The fault of tables that are all there, yet do not give what they should.
    #[cold]
    pub fn inconsistency(&self) -> Error {
        let cause = format!("the tables of {} contradict themselves", self.material);
        let recount = Remedy::Recount(self.tables.variant());
        ErrorKind::BadTable.because(cause).with([recount])
    }

    /// No move is worse than a loss, and no pass is better than a win.
    fn allows(&self, value: Value) -> bool {
        let options = &self.options;
        let is_ruled_out = match value {
            Value::Loss => options.only_move,
            Value::Draw => false,
            Value::Win => options.zugzwang,
        };
        !is_ruled_out && options.value.is_none_or(|wanted| wanted == value)
    }

    fn header(&self, material: Material) -> Result<Census, Error> {
        let header = self.tables.info(material, Metric::Wdl)?;
        let exact = header.filter(|header| header.limits.is_none());
        Ok(exact.ok_or_else(|| self.inconsistency())?.census)
    }

    #[inline]
    fn value(&self, position: &Position) -> Result<Value, Error> {
        let value = self.tables.probe(position)?;
        value.ok_or_else(|| self.inconsistency())
    }

    fn by_passing(&self, position: &Position) -> Result<Value, Error> {
        let mut setup = position.setup();
        setup.turn = !setup.turn;
        let passed = setup.position().expect("both sides have any royal piece");
        Ok(-self.value(&passed)?)
    }

    fn only_move(&self, position: &Position, value: Value) -> Result<Option<Move>, Error> {
        let (moves, mut best) = (position.moves(), None);
        if moves.len() < 2 {
            return Ok(None);
        }
        for played in &moves {
            if -self.value(&position.play(played))? == value && best.replace(played).is_some() {
                return Ok(None);
            }
        }
        Ok(best)
    }
}
