//! Values of positions: those that a query gives, and beyond them the prover's. Also the engine's guesses.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use crate::play::{Oracle, Player};
use crownhead_core::{Bounds, Move, Position, Value, Variant};
use crownhead_tables::Tables;

use crate::best::within;
use crate::{
    BestOptions, Database, Error, ErrorKind, Given, Guide, HashTable, Monitor, ProveOptions,
};

/// The most plies that are shown of a win after a mistake, and of a defence.
const WINNING_PLIES: usize = 16;
const HOLDING_PLIES: usize = 5;

/// What the engine makes of a position.
pub struct Opinion {
    /// For the side to move.
    pub score: f32,
    /// Empty if there was nothing to search for.
    pub line: Vec<Move>,
}

pub struct Judge<'a> {
    database: &'a Database,
    monitor: &'a Monitor<'a>,
    time: Option<Duration>,
    /// The engine's time for a position, and its hash table.
    engine: Option<(Duration, HashTable)>,
    tables: HashMap<Variant, Arc<Tables>>,
    /// For each game that has tables here, what is known beyond them.
    guides: HashMap<Variant, Vec<Arc<Guide>>>,
    /// What the prover made of the positions of the current record.
    tried: HashMap<Position, Bounds>,
    /// The main lines of their proofs.
    main_lines: HashMap<Position, Vec<Move>>,
    /// Whether a value for the current game or problem has needed the record of the whole game.
    pub rests_on_record: bool,
}

impl<'a> Judge<'a> {
    pub fn new(
        database: &'a Database,
        proof_time: Option<Duration>,
        engine_time: Option<Duration>,
        monitor: &'a Monitor<'a>,
    ) -> Result<Judge<'a>, Error> {
        let engine = engine_time.filter(|time| !time.is_zero());
        let engine = engine.map(|time| database.hash_table(None).map(|table| (time, table)));
        Ok(Judge {
            database,
            monitor,
            time: proof_time.filter(|time| !time.is_zero()),
            engine: engine.transpose()?,
            tables: HashMap::new(),
            guides: HashMap::new(),
            tried: HashMap::new(),
            main_lines: HashMap::new(),
            rests_on_record: false,
        })
    }

    /// Forgets the last record's positions, so that memory stays flat.
    pub fn start_record(&mut self) {
        self.tried.clear();
        self.main_lines.clear();
        self.rests_on_record = false;
    }

    fn tables(&mut self, variant: Variant) -> Result<&Arc<Tables>, Error> {
        Ok(match self.tables.entry(variant) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let tables = entry.insert(self.database.tables_of(variant)?);
                let guides = self.database.known_guides(tables, 0, self.monitor)?;
                self.guides.insert(variant, guides);
                tables
            }
        })
    }

    /// What the tables, the record and earlier proofs say of a position, for its side to move.
    pub fn look_up(&mut self, position: &Position) -> Result<Bounds, Error> {
        if let Some(&proved) = self.tried.get(position) {
            return Ok(proved);
        }
        let tables = Arc::clone(self.tables(position.variant())?);
        let guides = self.guides[&position.variant()]
            .iter()
            .map(|guide| &**guide);
        let guides = Vec::from_iter(guides.filter(|guide| guide.may_reach(position)));
        let is_out_of_reach = Oracle::is_out_of_reach(&tables, position);
        if !is_out_of_reach {
            self.database.admit(position)?;
        } else if guides
            .iter()
            .all(|guide| guide.conclusion(position).is_none())
        {
            return Ok(Bounds::UNKNOWN);
        }
        let value_by = |guides| Oracle::new(&tables).with_guides(guides).value(position);
        let value = value_by(&guides)?;
        let checked = Vec::from_iter(guides.iter().copied().filter(|guide| !guide.is_record()));
        self.rests_on_record |= checked.len() < guides.len() && value_by(&checked)? != value;
        Ok(value)
    }

    /// The other moves that the tables show to win as quickly as one that wins.
    pub fn wins_as_quick_as(
        &mut self,
        position: &Position,
        played: Move,
    ) -> Result<Vec<Move>, Error> {
        if self.look_up(position)?.least != Value::Win {
            return Ok(Vec::new());
        }
        let tables = Arc::clone(self.tables(position.variant())?);
        let mut player = Player::new(&tables).for_job(self.database, *position, self.monitor);
        match player.wins_as_quick_as(position, played) {
            Err(error) if error.kind() == ErrorKind::MissingTable => Ok(Vec::new()),
            moves => moves,
        }
    }

    /// How the mover wins or holds a position: by its proof if it needed one, and then by the tables.
    pub fn punishment(&mut self, position: &Position) -> Result<Vec<Move>, Error> {
        let (tables, known) = (
            Arc::clone(self.tables(position.variant())?),
            self.look_up(position)?,
        );
        let most = if known.least == Value::Win {
            WINNING_PLIES
        } else {
            HOLDING_PLIES
        };
        let mut line = self.main_lines.get(position).cloned().unwrap_or_default();
        let mut player = Player::new(&tables).for_job(self.database, *position, self.monitor);
        while line.len() < most {
            let last = position.positions_along(&line)[line.len()];
            let next = match player.best_move(&last) {
                Err(error) if error.kind() == ErrorKind::MissingTable => None,
                next => next?,
            };
            match next {
                Some(played) => line.push(played),
                None if line.is_empty() => return self.first_proved_move(position, known.least),
                None => break,
            }
        }
        line.truncate(most);
        Ok(line)
    }

    fn first_proved_move(&mut self, position: &Position, value: Value) -> Result<Vec<Move>, Error> {
        for played in &position.moves() {
            if (-self.look_up(&position.play(played))?).least >= value {
                return Ok(vec![played]);
            }
        }
        Ok(Vec::new())
    }

    pub fn has_engine(&self) -> bool {
        self.engine.is_some()
    }

    /// The engine's guess, within what is proved, unless it had no time to make one.
    pub fn opinion(&mut self, position: &Position) -> Result<Option<Opinion>, Error> {
        let known = self.look_up(position)?;
        let Some((time, table)) = &self.engine else {
            return Ok(None);
        };
        // Where every move has a value, every mistake is proved.
        let is_settled = |played| {
            let reply =
                Oracle::new(&self.tables[&position.variant()]).value(&position.play(played));
            reply.is_ok_and(|reply| reply.exact().is_some())
        };
        if known.exact() == Some(Value::Loss)
            || known.exact().is_some() && position.moves().into_iter().all(is_settled)
        {
            let score = within(0.0, known, 1.0);
            return Ok(Some(Opinion {
                score,
                line: Vec::new(),
            }));
        }
        let options = BestOptions {
            time: Some(*time),
            table: Some(table),
            ..BestOptions::default()
        };
        let best = self
            .database
            .best(&(*position).into(), &options, self.monitor)?;
        self.monitor.go_on()?;
        let guess = best.score.or(known.exact().map(|_| 0.0));
        Ok(guess
            .zip(best.moves.into_iter().next())
            .map(|(guess, first)| Opinion {
                score: within(guess, known, 1.0),
                line: first.plies,
            }))
    }

    /// As [`look_up`](Self::look_up), but with a proof attempt if there is time for one.
    pub fn settle(&mut self, position: &Position) -> Result<Bounds, Error> {
        let known = self.look_up(position)?;
        if known.exact().is_some() || self.time.is_none() || self.tried.contains_key(position) {
            return Ok(known);
        }
        let options = ProveOptions {
            time: self.time,
            no_state: true,
            ..ProveOptions::default()
        };
        let tables = Arc::clone(self.tables(position.variant())?);
        let outcome =
            self.database
                .search(position, &tables, &options, Given::default(), self.monitor)?;
        self.monitor.go_on()?;
        let proved = outcome.value();
        if let Some(proof) = &outcome.outcome.proof {
            let follow = |checker: &mut crownhead_certificate::Checker| checker.main_line(proof);
            let line = self
                .database
                .with_checker(position.variant(), self.monitor, follow)?;
            self.main_lines.insert(*position, line);
        }
        let worth = known
            .both(proved)
            .ok_or_else(|| Error::contradiction(position))?;
        self.tried.insert(*position, worth);
        Ok(worth)
    }
}
