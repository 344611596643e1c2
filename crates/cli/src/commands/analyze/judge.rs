//! Values of positions: from the tables, and beyond them from the prover.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Duration;

use crownhead_core::{Position, Value, Variant};
use crownhead_play::Bounds;
use crownhead_proof::Conclusion;
use crownhead_search::{Options, prove};
use crownhead_tables::Tables;

use super::Args;
use crate::failure::Failure;
use crate::globals::Globals;
use crate::progress::Progress;
use crate::proving::Memory;

pub struct Judge<'a> {
    globals: &'a Globals,
    memory: &'a Memory,
    progress: &'a Progress,
    time: Option<Duration>,
    tables: HashMap<Variant, Tables>,
    /// What the prover made of the positions of the current record.
    tried: HashMap<Position, Bounds>,
}

impl<'a> Judge<'a> {
    pub fn new(globals: &'a Globals, args: &'a Args, progress: &'a Progress) -> Judge<'a> {
        Judge {
            globals,
            memory: &args.memory,
            progress,
            time: args.time.filter(|time| !time.is_zero()),
            tables: HashMap::new(),
            tried: HashMap::new(),
        }
    }

    /// Forgets the last record's positions, so that memory stays flat.
    pub fn start_record(&mut self) {
        self.tried.clear();
    }

    fn tables(&mut self, variant: Variant) -> Result<&Tables, Failure> {
        Ok(match self.tables.entry(variant) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(self.memory.open_tables(self.globals, variant, None)?)
            }
        })
    }

    /// What the tables and earlier proofs say of a position, for its side to move.
    pub fn look_up(&mut self, position: &Position) -> Result<Bounds, Failure> {
        let value = self.tables(position.variant())?.probe(position)?;
        let proved = || self.tried.get(position).copied();
        Ok(value
            .map(Bounds::from)
            .or_else(proved)
            .unwrap_or(Bounds::UNKNOWN))
    }

    /// As [`look_up`](Self::look_up), but with a proof attempt if there is time for one.
    pub fn settle(&mut self, position: &Position) -> Result<Bounds, Failure> {
        let known = self.look_up(position)?;
        let is_open = known.exact().is_none() && !self.tried.contains_key(position);
        let Some(time) = self.time.filter(|_| is_open) else {
            return Ok(known);
        };
        let mut options = Options::default();
        options.time = Some(time);
        options.memory = self.memory.for_work();
        let progress = self.progress;
        let mut report = |_| progress.status(format_args!("proving {position}"));
        let outcome = prove(
            position,
            self.tables(position.variant())?,
            &options,
            &mut report,
        )?;
        let worth = outcome.conclusion().map_or(Bounds::UNKNOWN, bounds_of);
        self.tried.insert(*position, worth);
        Ok(worth)
    }
}

fn bounds_of(conclusion: Conclusion) -> Bounds {
    let (least, most) = match conclusion {
        Conclusion::Win => (Value::Win, Value::Win),
        Conclusion::Draw => (Value::Draw, Value::Draw),
        Conclusion::Loss => (Value::Loss, Value::Loss),
        Conclusion::AtLeastDraw => (Value::Draw, Value::Win),
        Conclusion::AtMostDraw => (Value::Loss, Value::Draw),
    };
    Bounds { least, most }
}
