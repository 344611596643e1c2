//! The value of a position and of each move, and the line of best play.

mod large_tile;

use std::collections::BTreeSet;

use crate::play::{Answer, Oracle, Player, materials_needed};
use crownhead_certificate::Guide;
use crownhead_core::{Bounds, Material, Position, Variant};
use crownhead_generator::Goal;
use crownhead_tables::{Metric, Tables};
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use crate::{Database, Error, Monitor, Progress, Remedy};

/// Fewer missing positions than this are built unasked. Any English ending of 6 pieces has fewer.
const QUICK_BUILD: u128 = 3_000_000_000;

/// What a query gives, beyond the values that the tables have now.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct QueryOptions<'a> {
    /// A line of best play, and the distance of every move.
    pub line: bool,
    /// Missing tables are built first, if they come to under 3 billion positions.
    pub build: bool,
    /// What this certificate proves is added.
    pub guide: Option<&'a Guide>,
}

/// All that is known of a position and its moves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Query {
    /// The values, the distances and the line.
    pub answer: Answer,
}

impl Query {
    /// The value for the side to move, as far as it is known.
    pub fn value(&self) -> Bounds {
        self.answer.verdict.bounds
    }

    /// Ways to settle the position, or else its moves, any one of which will do; none if all is settled.
    pub fn remedies(&self) -> Vec<Remedy> {
        let position = self.answer.position;
        let prove = match self.value().exact() {
            Some(_) if self.answer.is_complete() => return Vec::new(),
            Some(_) => Remedy::ProveMoves(position),
            None => Remedy::Prove(position),
        };
        let build = materials_needed(&position).map(|materials| {
            match position.occupied().len() <= crate::play::PRACTICAL_PIECES {
                true => Remedy::BuildFor(position),
                false => Remedy::BuildMaterials(position.variant(), materials, Metric::Wdl),
            }
        });
        build.into_iter().chain([prove]).collect()
    }

    /// What restores the distances to the end of the game, where only some of their tables are there.
    pub fn remedy_for_distances(&self) -> Option<Remedy> {
        let (variant, lacking) = (
            self.answer.position.variant(),
            &self.answer.lacking_distances,
        );
        (!lacking.is_empty()).then(|| Remedy::BuildMaterials(variant, lacking.clone(), Metric::Dtw))
    }
}

impl Serialize for Query {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.answer.to_json(Vec::new()).serialize(serializer)
    }
}

impl Database {
    /// Values a position and each of its moves. One beyond the tables gets a bound, or is unknown.
    ///
    /// # Errors
    /// If it is [not admitted](Self::admit), a table is damaged, or its line needs one that is missing.
    pub fn query(
        &self,
        position: &Position,
        options: &QueryOptions,
        monitor: &Monitor,
    ) -> Result<Query, Error> {
        self.query_all(&[*position], options, monitor)?.remove(0)
    }

    /// As [`query`](Self::query) for each position, in parallel and with one build for all.
    ///
    /// # Errors
    /// If the build fails. The failure of one position takes the place of its answer.
    pub fn query_all(
        &self,
        positions: &[Position],
        options: &QueryOptions,
        monitor: &Monitor,
    ) -> Result<Vec<Result<Query, Error>>, Error> {
        if !options.build {
            return self.look_up(positions, options, monitor);
        }
        let queries = self.look_up(
            positions,
            &QueryOptions {
                line: false,
                ..*options
            },
            monitor,
        )?;
        let answers = queries.iter().flatten().map(|query| &query.answer);
        let open = answers.filter(|answer| options.line || !answer.is_complete());
        let needs = open.filter_map(|answer| {
            Some((
                answer.position.variant(),
                materials_needed(&answer.position)?,
            ))
        });
        match self.build_quick_ones(needs.collect(), monitor)? || options.line {
            true => self.look_up(positions, options, monitor),
            false => Ok(queries),
        }
    }

    fn look_up(
        &self,
        positions: &[Position],
        options: &QueryOptions,
        monitor: &Monitor,
    ) -> Result<Vec<Result<Query, Error>>, Error> {
        let mut queries = Vec::with_capacity(positions.len());
        for of_one_game in positions.chunk_by(|one, next| one.variant() == next.variant()) {
            let tables = self.tables_of(of_one_game[0].variant())?;
            let oracle = options
                .guide
                .into_iter()
                .fold(Oracle::new(&tables), Oracle::with_guide);
            let query = |position: &Position| {
                monitor.go_on()?;
                self.admit(position)?;
                let answer = oracle
                    .answer(position)
                    .and_then(|answer| match options.line {
                        true => self.with_line(answer, &tables, monitor),
                        false => Ok(answer),
                    });
                let answer = answer.map_err(|error| Error::of_play(error, position.variant()))?;
                Ok(Query { answer })
            };
            match of_one_game {
                // One position is not worth waking the threads.
                [only] => queries.push(query(only)),
                _ => queries.par_extend(of_one_game.par_iter().map(query)),
            }
        }
        Ok(queries)
    }

    fn with_line(
        &self,
        mut answer: Answer,
        tables: &Tables,
        monitor: &Monitor,
    ) -> Result<Answer, crate::play::Error> {
        let position = answer.position;
        let play = self.with_player(tables, &position, monitor, |player| {
            player.best_play(&position)
        })?;
        if let Some(play) = play {
            answer.follow(play);
        }
        Ok(answer)
    }

    /// Lends a player that reports, can be cancelled, and hands long endings to the generator.
    pub(crate) fn with_player<T>(
        &self,
        tables: &Tables,
        position: &Position,
        monitor: &Monitor,
        work: impl FnOnce(&mut Player) -> T,
    ) -> T {
        let report = |searched| monitor.report(Progress::FindingLine(position, searched));
        let solve = |position: &Position| {
            large_tile::solve(position, &self.generator_options(monitor), monitor)
        };
        work(
            &mut Player::new(tables)
                .with_progress(&report)
                .with_cancel(monitor.cancel())
                .with_tile_solver(&large_tile::is_worth_solving, &solve),
        )
    }

    /// Builds those sets of materials for which that is quick, and tells whether there were any.
    fn build_quick_ones(
        &self,
        needs: BTreeSet<(Variant, Vec<Material>)>,
        monitor: &Monitor,
    ) -> Result<bool, Error> {
        let mut has_built = false;
        for needs in Vec::from_iter(needs).chunk_by(|one, next| one.0 == next.0) {
            let build = |materials: &[Material]| match Goal::materials(needs[0].0, materials) {
                Ok(goal) => self.build_if_quick(&goal, monitor),
                Err(_) => Ok(false),
            };
            // One build shares the smaller tables, which several would each have to read again.
            if build(&Vec::from_iter(
                needs.iter().flat_map(|need| &need.1).copied(),
            ))? {
                has_built = true;
                continue;
            }
            for (_, materials) in needs {
                has_built |= build(materials)?;
            }
        }
        Ok(has_built)
    }

    /// Tells whether the goal's tables are now there.
    fn build_if_quick(&self, goal: &Goal, monitor: &Monitor) -> Result<bool, Error> {
        let missing = crownhead_generator::missing_positions(self.directory(), goal)?;
        if (1..QUICK_BUILD).contains(&missing) {
            monitor.report(Progress::BuildingForQuery(missing));
            monitor.report(Progress::BuiltForQuery(&self.build(goal, monitor)?));
        }
        Ok(missing < QUICK_BUILD)
    }
}
