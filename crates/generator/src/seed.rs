//! Seeds: for every cell, the best score among the moves that leave its tile.
//!
//! Those are captures and the men's moves to a lower level. All lead to matrices that are already
//! final, so they are read once, a whole row at a time.

mod captures;
mod priority;
mod row;
mod spread;
mod words;

use crownhead_core::{Color, Direction, Priority, SquareSet};
use crownhead_system::vector::{Cpu, Lane};
use crownhead_system::vectorised;
use crownhead_tables::Metric;
use crownhead_tables::internal::Placement;
use rayon::prelude::*;

pub(crate) use self::captures::CaptureBuffers;
use self::captures::Captures;
use self::priority::Priorities;
use self::row::{ManStep, Row};
use self::words::all_empty;
use crate::Error;
use crate::arena::Pool;
use crate::matrix::{PackedRows, SmallerMatrices};
use crate::score::{self, DTW_PLANES, FLAG_PLANES, QUAD, WDL_PLANES};
use crate::side::{Catalogue, Columns, LevelId, Side};

/// With three planes, a task has about this many quads in each and at most so many rows, so that its
/// captures stay in cache. With more planes it has fewer.
const TASK_QUADS: usize = 1 << 12;
const TASK_ROWS: usize = 1 << 10;

/// A bound on what a thread takes to seed two levels against each other.
pub(crate) fn buffer_bytes(catalogue: &Catalogue, levels: [LevelId; 2], metric: Metric) -> u64 {
    let planes = match (catalogue.variant.rules().priority, metric) {
        (Priority::Free, _) => score::planes(metric) + 1,
        (_, Metric::Wdl) => 15,
        _ => 23,
    };
    let [first, second] = levels.map(|id| {
        (
            catalogue.slots(id),
            catalogue.slots(id).div_ceil(64 * QUAD as u64),
        )
    });
    let task = |rows: u64, quads: u64| {
        (rows.min(TASK_ROWS as u64) * quads).min(TASK_QUADS as u64) + 2 * quads
    };
    task(first.0, second.1).max(task(second.0, first.1)) * (8 * QUAD * planes) as u64
}

/// One level of the side to move, as rows, against one level of its opponent, as columns.
pub(crate) struct Seeder<'a, C> {
    pub(crate) cpu: C,
    pub(crate) catalogue: &'a Catalogue,
    pub(crate) movers: &'a Columns,
    pub(crate) columns: &'a Columns,
    pub(crate) smaller: &'a SmallerMatrices<'a>,
    pub(crate) buffers: &'a Pool<CaptureBuffers>,
    /// The matrices that a step and a crowning lead to, unless the build leaves them out.
    pub(crate) successors: [Option<PackedRows<'a>>; 2],
}

/// The mover's force, before and after a crowning.
#[derive(Clone, Copy)]
struct Movers<'a> {
    side: &'a Side,
    crowned: Option<&'a Side>,
}

/// A row of a task that holds a placement.
#[derive(Clone, Copy)]
struct TaskRow {
    pieces: Placement,
    frame: usize,
    rank: usize,
}

impl<'a, C: Cpu> Seeder<'a, C> {
    /// Fills the score planes and the flag planes of every row.
    pub(crate) fn seed(
        &self,
        planes: usize,
        scores: &mut [u64],
        flags: &mut [u64],
    ) -> Result<(), Error> {
        let priorities = Priorities::new(
            self.catalogue.variant,
            self.catalogue.force(self.columns.id),
        );
        match (planes, planes + priorities.planes()) {
            (WDL_PLANES, 3) => self.seed_rows::<WDL_PLANES, 3>(&priorities, scores, flags),
            (WDL_PLANES, ..=5) => self.seed_rows::<WDL_PLANES, 5>(&priorities, scores, flags),
            (WDL_PLANES, ..=8) => self.seed_rows::<WDL_PLANES, 8>(&priorities, scores, flags),
            (WDL_PLANES, _) => self.seed_rows::<WDL_PLANES, 15>(&priorities, scores, flags),
            (_, 11) => self.seed_rows::<DTW_PLANES, 11>(&priorities, scores, flags),
            _ => self.seed_rows::<DTW_PLANES, 23>(&priorities, scores, flags),
        }
    }

    /// A score has `V` planes, and with a capture's priority above it at most `P`.
    fn seed_rows<const V: usize, const P: usize>(
        &self,
        priorities: &Priorities,
        scores: &mut [u64],
        flags: &mut [u64],
    ) -> Result<(), Error> {
        let (words, side) = (self.columns.words, self.catalogue.level(self.movers.id).0);
        let movers = Movers {
            side,
            crowned: self.catalogue.crowned(side),
        };
        let task_rows =
            (TASK_QUADS.min(TASK_ROWS * self.columns.quads) * 3 / P).div_ceil(self.columns.quads);
        let tasks = scores
            .par_chunks_mut(task_rows * V * words)
            .zip(flags.par_chunks_mut(task_rows * FLAG_PLANES * words));
        tasks.enumerate().try_for_each(|(task, (scores, flags))| {
            let seed = |buffers: &mut CaptureBuffers| {
                let mut captures = Captures::<C, V, P>::new(self, movers, priorities, buffers);
                vectorised!(self.cpu, seed_task, || self.seed_task(
                    &mut captures,
                    movers,
                    task * task_rows,
                    scores,
                    flags
                ));
                Ok(())
            };
            self.buffers.with(|| Ok(CaptureBuffers::default()), seed)
        })
    }

    #[inline(always)]
    fn seed_task<const V: usize, const P: usize>(
        &self,
        captures: &mut Captures<'_, C, V, P>,
        movers: Movers<'_>,
        first_row: usize,
        scores: &mut [u64],
        flags: &mut [u64],
    ) {
        let (columns, stride) = (self.columns, movers.side.stride());
        let (score_words, flag_words) = (V * columns.words, FLAG_PLANES * columns.words);
        let rows = self.list_rows(movers, first_row, flags.len() / flag_words);
        let best = captures.best(&rows);
        let pieces = movers.side.force().pieces() + self.catalogue.force(columns.id).pieces();
        let is_drawn = pieces == 2 && self.catalogue.variant.rules().one_against_one_draws;
        let (mut steps, mut free_of_men) = (Vec::new(), vec![[0; QUAD]; columns.quads]);
        let (mut frame, mut written, all) = (usize::MAX, 0, C::Medium::splat(self.cpu, u64::MAX));
        for (row, captures) in rows.iter().zip(best.chunks_exact(columns.quads)) {
            let place = row.frame * stride + row.rank - first_row;
            if written < place {
                scores[written * score_words..place * score_words].fill(0);
                flags[written * flag_words..place * flag_words].fill(0);
            }
            if std::mem::replace(&mut frame, row.frame) != row.frame {
                self.list_steps(movers, row.pieces.men, &mut steps);
                for (quad, free) in free_of_men.iter_mut().enumerate() {
                    *free = all_empty(self.cpu, columns, row.pieces.men, quad, all).words();
                }
            }
            for step in &mut steps {
                step.first_quad = row.after(step, movers).map(|row| row * columns.quads);
            }
            let seeds = Row::<V, P> {
                columns,
                free_of_men: &free_of_men,
                kings: row.pieces.kings | row.pieces.royal,
                steps: &steps,
                captures,
                is_drawn,
            };
            seeds.write(
                self.cpu,
                &mut scores[place * score_words..][..score_words],
                &mut flags[place * flag_words..][..flag_words],
            );
            written = place + 1;
        }
        scores[written * score_words..].fill(0);
        flags[written * flag_words..].fill(0);
    }

    /// Those of some rows in which no two pieces share a square.
    #[inline(always)]
    fn list_rows(&self, movers: Movers<'_>, first: usize, count: usize) -> Vec<TaskRow> {
        let (stride, king_sets) = (movers.side.stride(), &movers.side.king_sets().placements);
        let (mut frame, mut rank) = (first / stride, first % stride);
        let mut rows = Vec::with_capacity(count);
        for _ in 0..count {
            let men = self.movers.frames[frame];
            if let Some(&(kings, royal)) = king_sets.get(rank)
                && !men.intersects(kings | royal)
                && !kings.intersects(royal)
            {
                let pieces = Placement { men, kings, royal };
                rows.push(TaskRow {
                    pieces,
                    frame,
                    rank,
                });
            }
            rank += 1;
            if rank == stride {
                (frame, rank) = (frame + 1, 0);
            }
        }
        rows
    }

    #[inline(always)]
    fn list_steps(&self, movers: Movers<'_>, men: SquareSet, steps: &mut Vec<ManStep<'a>>) {
        let board = self.catalogue.variant.board();
        steps.clear();
        for direction in Direction::ALL
            .into_iter()
            .filter(|way| board.is_backward(way.reverse(), Color::White))
        {
            for to in board.step(men, direction) & !men {
                let others = men ^ board.step(to.set(), direction.reverse());
                let crowns = board.crowning_row(Color::White).contains(to);
                let (side, men) = match movers.crowned {
                    Some(crowned) if crowns => (crowned, others),
                    _ if movers.side.index.has_single_level() => continue,
                    _ => (movers.side, others | to.set()),
                };
                steps.push(ManStep {
                    to,
                    crowns,
                    frame_row: side.index.locate(men).1 as usize * side.stride(),
                    matrix: self.successors[usize::from(crowns)],
                    free: self.columns.empty(to),
                    first_quad: None,
                });
            }
        }
    }
}

impl TaskRow {
    /// The row after a step. One onto the mover's own king leads to a row of zeros, so only a crowning
    /// needs the check.
    #[inline(always)]
    fn after(&self, step: &ManStep<'_>, movers: Movers<'_>) -> Option<usize> {
        let Placement { kings, royal, .. } = self.pieces;
        match movers.crowned {
            Some(_) if step.crowns && (kings | royal).contains(step.to) => None,
            Some(side) if step.crowns => Some(
                step.frame_row + side.index.kings().rank(kings | step.to.set(), royal) as usize,
            ),
            _ => Some(step.frame_row + self.rank),
        }
    }
}
