//! The value of a position and of each move, and the line of best play.

use std::collections::BTreeSet;

use crate::play::{Answer, Oracle, Player, materials_needed};
use crownhead_certificate::Guide;
use crownhead_core::{Material, Position, Value, Variant};
use rayon::prelude::*;

use crate::{Database, Error, Goal, Monitor, Progress};

/// Fewer missing positions than this are built unasked. Any English ending of 6 pieces has fewer.
const QUICK_BUILD: u128 = 3_000_000_000;

/// What a query gives, beyond the values that the tables have now.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct QueryOptions<'a> {
    /// A line of best play, and the distance of every move.
    pub line: bool,
    /// In a draw, the [replies](crate::Replies) to each move that keeps it.
    pub replies: bool,
    /// Missing tables are built first, if they come to under 3 billion positions.
    pub build: bool,
    /// What this certificate proves is added.
    pub guide: Option<&'a Guide>,
    /// Neither the record nor the database's own certificates are used.
    pub tables_only: bool,
}

impl QueryOptions<'_> {
    /// Only what the tables have now.
    pub const TABLES_ONLY: QueryOptions<'static> = QueryOptions {
        line: false,
        replies: false,
        build: false,
        guide: None,
        tables_only: true,
    };
}

impl Database {
    /// Values a position and each of its moves. One that neither the tables, the certificates that are
    /// kept here nor the record settle gets a bound, or is unknown.
    ///
    /// # Errors
    /// If it is [not admitted](Self::admit), a table is damaged, or its line needs one that is missing.
    pub fn query(
        &self,
        position: &Position,
        options: &QueryOptions,
        monitor: &Monitor,
    ) -> Result<Answer, Error> {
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
    ) -> Result<Vec<Result<Answer, Error>>, Error> {
        if !options.build {
            return self.look_up(positions, options, monitor);
        }
        let queries = self.look_up(
            positions,
            &QueryOptions {
                line: false,
                tables_only: true,
                ..*options
            },
            monitor,
        )?;
        let answers = queries.iter().flatten();
        let open = answers.filter(|answer| options.line || !answer.is_complete());
        let needs = open.filter_map(|answer| {
            Some((
                answer.position.variant(),
                materials_needed(&answer.position)?,
            ))
        });
        let has_built = self.build_quick_ones(needs.collect(), monitor)?;
        match has_built || options.line || !queries.iter().flatten().all(Answer::is_complete) {
            true => self.look_up(positions, options, monitor),
            false => Ok(queries),
        }
    }

    fn look_up(
        &self,
        positions: &[Position],
        options: &QueryOptions,
        monitor: &Monitor,
    ) -> Result<Vec<Result<Answer, Error>>, Error> {
        let mut queries = Vec::with_capacity(positions.len());
        for of_one_game in positions.chunk_by(|one, next| one.variant() == next.variant()) {
            let tables = self.tables_of(of_one_game[0].variant())?;
            let query = |position: &Position, guides: &[&Guide]| {
                monitor.go_on()?;
                self.admit(position)?;
                let oracle = Oracle::new(&tables).with_guides(guides);
                let mut answer = oracle.answer(position)?;
                if options.replies && answer.value().exact() == Some(Value::Draw) {
                    for rated in &mut answer.moves {
                        let next = position.play(rated.played);
                        if rated.worth.bounds == answer.worth.bounds && self.admit(&next).is_ok() {
                            rated.replies = oracle.replies(&next)?;
                        }
                    }
                }
                let player = || Player::new(&tables).for_job(self, *position, monitor);
                if options.line
                    && let Some(play) = player().best_play(position)?
                {
                    answer.follow(play);
                }
                Ok(answer)
            };
            let mut answers = Vec::from_iter(of_one_game.iter().map(|_| None));
            let fill = |answers: &mut [Option<Result<Answer, Error>>], guides: &[&Guide]| {
                let fill_one = |(answer, position): (&mut Option<_>, _)| {
                    answer.get_or_insert_with(|| query(position, guides));
                };
                match answers {
                    // One position is not worth waking the threads.
                    [only] => fill_one((only, &of_one_game[0])),
                    _ => answers.par_iter_mut().zip(of_one_game).for_each(fill_one),
                }
            };
            fill(&mut answers, options.guide.as_slice());
            let is_open = |answer: &mut Result<Answer, Error>| {
                answer.as_ref().is_ok_and(|it| !it.is_complete())
            };
            let open = answers
                .iter()
                .flatten()
                .flatten()
                .filter(|it| !it.is_complete());
            let fewest = open.map(|answer| answer.position.occupied().len()).min();
            if let Some(pieces) = fewest.filter(|_| !options.tables_only) {
                let known = self.known_guides(&tables, pieces, monitor)?;
                let guides = Vec::from_iter(
                    options
                        .guide
                        .into_iter()
                        .chain(known.iter().map(|it| &**it)),
                );
                if !known.is_empty() {
                    answers
                        .iter_mut()
                        .for_each(|answer| drop(answer.take_if(is_open)));
                    fill(&mut answers, &guides);
                }
            }
            queries.extend(answers.into_iter().flatten());
        }
        Ok(queries)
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
        let missing = crownhead_generator::missing_positions(self.directory(), &goal.inner)?;
        if (1..QUICK_BUILD).contains(&missing) {
            monitor.report(Progress::BuildingForQuery(missing));
            monitor.report(Progress::BuiltForQuery(&self.build(goal, monitor)?));
        }
        Ok(missing < QUICK_BUILD)
    }
}
