//! Seeds: for every cell, the best score among the moves that leave its tile.
//!
//! Those are captures and the men's moves to a lower level. All lead to matrices that are already
//! final, so they are read once, a whole row at a time.

mod captures;
mod priority;
mod row;
mod spread;
mod words;

use crownhead_core::{Color, Direction, Square, SquareSet};
use crownhead_system::vector::Cpu;
use crownhead_system::vectorised;
use crownhead_tables::internal::Placement;
use rayon::prelude::*;

use self::captures::Captures;
use self::priority::Priorities;
use self::row::Row;
use crate::matrix::{ShardId, SmallerMatrices};
use crate::score::{DTW_PLANES, WDL_PLANES};
use crate::side::{Catalogue, Columns, LevelId, Side};

/// Beside its scores, a seeded row has these planes: the cells without a capture, then all cells
/// that are positions.
pub(crate) const FLAG_PLANES: usize = 2;

/// About this many words of one plane make a task.
const TASK_WORDS: usize = 1 << 12;

/// One level of the side to move, as rows, against one level of its opponent, as columns.
pub(crate) struct Seeder<'a, C> {
    pub(crate) cpu: C,
    pub(crate) catalogue: &'a Catalogue,
    pub(crate) movers: &'a Columns,
    pub(crate) columns: &'a Columns,
    pub(crate) smaller: &'a SmallerMatrices<'a>,
    /// The matrices that a step and a crowning lead to. One that the build leaves out is empty.
    pub(crate) successors: [&'a [u64]; 2],
    /// From [`left_out_rows`].
    pub(crate) left_out: &'a [u64],
}

/// The mover's force, before and after a crowning.
#[derive(Clone, Copy)]
struct Movers<'a> {
    side: &'a Side,
    crowned: Option<&'a Side>,
}

/// A man's move out of the level.
struct Step {
    to: SquareSet,
    crowns: bool,
    /// The frame after the move.
    frame: usize,
}

/// A plane of ones and then one of zeros, as wide as any level that a capture of these columns leaves.
pub(crate) fn left_out_rows(columns: &Columns) -> Vec<u64> {
    let words = columns.remainder_words.iter().copied().max().unwrap_or(0);
    [vec![u64::MAX; words], vec![0; words]].concat()
}

impl<C: Cpu> Seeder<'_, C> {
    /// The row of a material that the build leaves out: the move there may win, and may lose.
    #[inline]
    fn left_out_row(&self, rows: LevelId, columns: &Columns) -> &[u64] {
        debug_assert!(
            !self.catalogue.covers(
                ShardId {
                    rows,
                    columns: columns.id
                }
                .material(self.catalogue)
            )
        );
        &self.left_out[self.left_out.len() / 2 - columns.words..][..2 * columns.words]
    }

    /// Fills the score planes and the flag planes of every row.
    pub(crate) fn seed(&self, planes: usize, scores: &mut [u64], flags: &mut [u64]) {
        let priorities = Priorities::new(
            self.catalogue.variant,
            self.catalogue.force(self.columns.id),
        );
        match (planes, planes + priorities.planes()) {
            (WDL_PLANES, 3) => self.seed_rows::<WDL_PLANES, 3>(&priorities, scores, flags),
            (WDL_PLANES, ..=5) => self.seed_rows::<WDL_PLANES, 5>(&priorities, scores, flags),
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
    ) {
        let (words, side) = (self.columns.words, self.catalogue.level(self.movers.id).0);
        let movers = Movers {
            side,
            crowned: self.catalogue.crowned(side),
        };
        let task_rows = TASK_WORDS.div_ceil(words + 8);
        let tasks = scores
            .par_chunks_mut(task_rows * V * words)
            .zip(flags.par_chunks_mut(task_rows * FLAG_PLANES * words));
        let new_captures = || Captures::<C, V, P>::new(self, movers, priorities);
        tasks
            .enumerate()
            .for_each_init(new_captures, |captures, (task, (scores, flags))| {
                vectorised!(self.cpu, seed_task, || self.seed_task(
                    captures,
                    movers,
                    task * task_rows,
                    scores,
                    flags
                ));
            });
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
        let (words, stride) = (self.columns.words, movers.side.stride());
        let king_sets = &movers.side.king_sets().placements;
        let (mut frame, mut rank) = (first_row / stride, first_row % stride);
        let (mut steps, mut step_rows) = (Vec::new(), Vec::new());
        let pieces = movers.side.force().pieces() + self.catalogue.force(self.columns.id).pieces();
        let is_drawn = pieces == 2 && self.catalogue.variant.rules().one_against_one_draws;
        for row in 0..flags.len() / (FLAG_PLANES * words) {
            let scores = &mut scores[row * V * words..][..V * words];
            let flags = &mut flags[row * FLAG_PLANES * words..][..FLAG_PLANES * words];
            let men = self.movers.frames[frame];
            if row == 0 || rank == 0 {
                self.list_steps(movers, men, &mut steps);
            }
            match king_sets.get(rank) {
                Some(&(kings, royal))
                    if !men.intersects(kings | royal) && !kings.intersects(royal) =>
                {
                    let pieces = Placement { men, kings, royal };
                    let mut ways_out = SquareSet::EMPTY;
                    step_rows.clear();
                    for step in &steps {
                        if !step.is_possible(pieces) {
                            continue;
                        }
                        if step.crowns && self.successors[1].is_empty() {
                            ways_out |= step.to;
                            continue;
                        }
                        let row = step.row(movers, pieces, rank);
                        step_rows.push(
                            &self.successors[usize::from(step.crowns)][row * V * words..]
                                [..V * words],
                        );
                    }
                    let (occupied, captures) = (pieces.occupied(), captures.best(pieces, frame));
                    Row::<V, P> {
                        columns: self.columns,
                        occupied,
                        steps: &step_rows,
                        ways_out,
                        captures,
                        is_drawn,
                    }
                    .write(self.cpu, scores, flags);
                }
                _ => {
                    scores.fill(0);
                    flags.fill(0);
                }
            }
            rank += 1;
            if rank == stride {
                (frame, rank) = (frame + 1, 0);
            }
        }
    }

    #[inline(always)]
    fn list_steps(&self, movers: Movers<'_>, men: SquareSet, steps: &mut Vec<Step>) {
        let board = self.catalogue.variant.board();
        steps.clear();
        for direction in Direction::ALL
            .into_iter()
            .filter(|way| board.is_backward(way.reverse(), Color::White))
        {
            for to in (board.step(men, direction) & !men)
                .into_iter()
                .map(Square::set)
            {
                let others = men ^ board.step(to, direction.reverse());
                let crowns = board.crowning_row(Color::White).intersects(to);
                let (_, frame) = match movers.crowned {
                    Some(crowned) if crowns => crowned.index.locate(others),
                    _ if movers.side.index.has_single_level() => continue,
                    _ => movers.side.index.locate(others | to),
                };
                steps.push(Step {
                    to,
                    crowns,
                    frame: frame as usize,
                });
            }
        }
    }
}

impl Step {
    /// A step onto the mover's own king leads to a row of zeros, so only a crowning needs the check.
    #[inline(always)]
    fn is_possible(&self, pieces: Placement) -> bool {
        !(self.crowns && self.to.intersects(pieces.occupied()))
    }

    /// The row after the step, from the row of these pieces, whose kings have this rank.
    #[inline(always)]
    fn row(&self, movers: Movers<'_>, pieces: Placement, rank: usize) -> usize {
        match movers.crowned {
            Some(side) if self.crowns => {
                self.frame * side.stride()
                    + side
                        .index
                        .kings()
                        .rank(pieces.kings | self.to, pieces.royal) as usize
            }
            _ => self.frame * movers.side.stride() + rank,
        }
    }
}
