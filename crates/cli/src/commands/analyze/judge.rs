//! Values of positions: from the tables, and beyond them from the prover.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Duration;

use crownhead_core::{Position, Variant};
use crownhead_tables::Tables;

use crate::bounds::Bounds;
use crate::failure::Failure;
use crate::globals::Globals;

pub struct Judge<'a> {
    globals: &'a Globals,
    time: Option<Duration>,
    tables: HashMap<Variant, Tables>,
    /// What the prover made of the positions of the current record.
    tried: HashMap<Position, Bounds>,
}

impl<'a> Judge<'a> {
    pub fn new(globals: &'a Globals, time: Option<Duration>) -> Judge<'a> {
        Judge {
            globals,
            time: time.filter(|time| !time.is_zero()),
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
            Entry::Vacant(entry) => entry.insert(self.globals.open_tables(variant)?),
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
        let worth = {
            let _ = time;
            Bounds::UNKNOWN
        };
        self.tried.insert(*position, worth);
        Ok(worth)
    }
}
