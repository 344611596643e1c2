//! Values of positions: those that a query gives, and beyond them the prover's.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use crownhead_core::{Position, Variant};
use crownhead_play::{Bounds, Oracle};
use crownhead_tables::Tables;

use crate::{Database, Error, Monitor, ProveOptions};

pub struct Judge<'a> {
    database: &'a Database,
    monitor: &'a Monitor<'a>,
    time: Option<Duration>,
    tables: HashMap<Variant, Arc<Tables>>,
    /// What the prover made of the positions of the current record.
    tried: HashMap<Position, Bounds>,
}

impl<'a> Judge<'a> {
    pub fn new(
        database: &'a Database,
        time: Option<Duration>,
        monitor: &'a Monitor<'a>,
    ) -> Judge<'a> {
        Judge {
            database,
            monitor,
            time: time.filter(|time| !time.is_zero()),
            tables: HashMap::new(),
            tried: HashMap::new(),
        }
    }

    /// Forgets the last record's positions, so that memory stays flat.
    pub fn start_record(&mut self) {
        self.tried.clear();
    }

    fn tables(&mut self, variant: Variant) -> Result<&Arc<Tables>, Error> {
        Ok(match self.tables.entry(variant) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(self.database.tables_of(variant)?),
        })
    }

    /// What the tables and earlier proofs say of a position, for its side to move.
    pub fn look_up(&mut self, position: &Position) -> Result<Bounds, Error> {
        if let Some(&proved) = self.tried.get(position) {
            return Ok(proved);
        }
        if Oracle::is_out_of_reach(self.tables(position.variant())?, position) {
            return Ok(Bounds::UNKNOWN);
        }
        self.database.admit(position)?;
        let value = Oracle::new(self.tables(position.variant())?).value(position);
        value.map_err(|error| Error::of_play(error, position.variant()))
    }

    /// As [`look_up`](Self::look_up), but with a proof attempt if there is time for one.
    pub fn settle(&mut self, position: &Position) -> Result<Bounds, Error> {
        let known = self.look_up(position)?;
        if known.exact().is_some() || self.time.is_none() || self.tried.contains_key(position) {
            return Ok(known);
        }
        let options = ProveOptions {
            time: self.time,
            ..ProveOptions::default()
        };
        let tables = Arc::clone(self.tables(position.variant())?);
        let outcome = self.database.search(
            position,
            &tables,
            &options,
            &Default::default(),
            self.monitor,
        )?;
        self.monitor.go_on()?;
        let proved = outcome.conclusion().map_or(Bounds::UNKNOWN, Bounds::from);
        let worth = known
            .both(proved)
            .ok_or_else(|| Error::contradiction(position))?;
        self.tried.insert(*position, worth);
        Ok(worth)
    }
}
