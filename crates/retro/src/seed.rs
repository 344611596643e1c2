//! Seeds: for every cell, the best score among the moves that leave its tile.
//!
//! Those are captures and the men's moves to a lower level. All lead to matrices that are already
//! final, so they are read once, a whole row at a time.

mod captures;
mod priority;

use crownhead_core::{Color, Direction, SquareSet};
use crownhead_tables::internal::Placement;
use rayon::prelude::*;

use self::captures::Captures;
use self::priority::Priorities;
use crate::matrix::SmallerMatrices;
use crate::score::{self, DTW_PLANES, Scores, WDL_PLANES};
use crate::side::{Catalogue, Columns, Side};
use crate::vector::Cpu;

/// Beside its scores, a seeded row has these planes: the cells without a capture, then all cells
/// that are positions.
pub(crate) const FLAG_PLANES: usize = 2;

/// About this many words of one plane make a task.
const TASK_WORDS: usize = 1 << 12;
/// A man has at most three moves, and a side at most eleven men.
const MOST_STEPS: usize = 33;

/// One level of the side to move, as rows, against one level of its opponent, as columns.
pub(crate) struct Seeder<'a, C> {
    pub(crate) cpu: C,
    pub(crate) catalogue: &'a Catalogue,
    pub(crate) movers: &'a Columns,
    pub(crate) columns: &'a Columns,
    pub(crate) smaller: &'a SmallerMatrices<'a>,
    /// The matrices that a step and a crowning lead to.
    pub(crate) successors: [&'a [u64]; 2],
}

/// The mover's force, before and after a crowning.
#[derive(Clone, Copy)]
struct Movers<'a> {
    side: &'a Side,
    crowned: Option<&'a Side>,
}

/// The men's moves of one frame.
#[derive(Default)]
struct Steps {
    /// The square entered, whether that crowns, and the frame after the move.
    moves: Vec<(SquareSet, bool, usize)>,
}

impl<C: Cpu> Seeder<'_, C> {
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
                self.cpu.run(
                    #[inline(always)]
                    || self.seed_task(captures, movers, task * task_rows, scores, flags),
                );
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
        let (mut frame, mut rank, mut steps) =
            (first_row / stride, first_row % stride, Steps::default());
        let rows = scores
            .chunks_exact_mut(V * words)
            .zip(flags.chunks_exact_mut(FLAG_PLANES * words));
        for (row, (scores, flags)) in rows.enumerate() {
            let men = self.movers.frames[frame];
            if row == 0 || rank == 0 {
                self.list_steps(movers, men, &mut steps);
            }
            match king_sets.get(rank) {
                Some(&(kings, royal))
                    if !men.intersects(kings | royal) && !kings.intersects(royal) =>
                {
                    let pieces = Placement { men, kings, royal };
                    self.best_step::<V>(movers, &steps, pieces, rank, scores);
                    self.finish_row::<V, P>(pieces, captures.best(pieces, frame), scores, flags);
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

    /// Lists the men's moves that leave the level.
    #[inline(always)]
    fn list_steps(&self, movers: Movers<'_>, men: SquareSet, steps: &mut Steps) {
        let board = self.catalogue.variant.board();
        steps.moves.clear();
        for from in men {
            for direction in Direction::ALL {
                let Some(to) = board.neighbour(from, direction) else {
                    continue;
                };
                if board.row(to) >= board.row(from) || men.contains(to) {
                    continue;
                }
                let others = men ^ from.set();
                match movers.crowned {
                    Some(crowned) if board.crowning_row(Color::White).contains(to) => {
                        steps
                            .moves
                            .push((to.set(), true, crowned.index.locate(others).1 as usize));
                    }
                    _ if movers.side.index.has_single_level() => {}
                    _ => steps.moves.push((
                        to.set(),
                        false,
                        movers.side.index.locate(others | to.set()).1 as usize,
                    )),
                }
            }
        }
    }

    /// Sets a row to the best score among its men's moves.
    #[inline(always)]
    fn best_step<const V: usize>(
        &self,
        movers: Movers<'_>,
        steps: &Steps,
        pieces: Placement,
        rank: usize,
        best: &mut [u64],
    ) {
        let (mut rows, mut count) = ([&[][..]; MOST_STEPS], 0);
        for &(to, crowns, frame) in &steps.moves {
            if to.intersects(pieces.occupied()) {
                continue;
            }
            let row = match movers.crowned {
                Some(side) if crowns => {
                    frame * side.stride()
                        + side.index.kings().rank(pieces.kings | to, pieces.royal) as usize
                }
                _ => frame * movers.side.stride() + rank,
            };
            rows[count] = &self.successors[usize::from(crowns)][row * best.len()..][..best.len()];
            count += 1;
        }
        let Some((first, others)) = rows[..count].split_first() else {
            return best.fill(0);
        };
        best.copy_from_slice(first);
        let words = best.len() / V;
        for other in others {
            if V == WDL_PLANES {
                best.iter_mut()
                    .zip(*other)
                    .for_each(|(best, other)| *best |= other);
                continue;
            }
            for word in 0..words {
                let mut scores = read::<V>(best, words, word);
                score::raise(&mut scores, &read(other, words, word));
                (0..V).for_each(|plane| best[plane * words + word] = scores[plane]);
            }
        }
    }

    /// Puts captures in the place of quiet moves wherever there are any, and sets the flags.
    #[inline(always)]
    fn finish_row<const V: usize, const P: usize>(
        &self,
        pieces: Placement,
        captures: Option<&[Scores<P>]>,
        scores: &mut [u64],
        flags: &mut [u64],
    ) {
        let words = self.columns.words;
        let (quiet, valid) = flags.split_at_mut(words);
        for (count, square) in pieces.occupied().into_iter().enumerate() {
            let unset = if count == 0 { u64::MAX } else { 0 };
            valid
                .iter_mut()
                .zip(self.columns.empty(square))
                .for_each(|(valid, empty)| *valid = (*valid | unset) & empty);
        }
        match captures {
            None => quiet.copy_from_slice(valid),
            Some(captures) => {
                for ((quiet, valid), capture) in quiet.iter_mut().zip(&*valid).zip(captures) {
                    *quiet = valid & !captures::exist::<V, P>(capture);
                }
            }
        }
        for (plane, scores) in scores.chunks_exact_mut(words).enumerate().take(V) {
            scores
                .iter_mut()
                .zip(&*quiet)
                .for_each(|(score, quiet)| *score &= quiet);
            for ((score, valid), capture) in scores
                .iter_mut()
                .zip(&*valid)
                .zip(captures.unwrap_or_default())
            {
                *score |= capture[plane] & valid;
            }
        }
        if self.is_drawn_by_rule(pieces) {
            for (plane, scores) in scores.chunks_exact_mut(words).enumerate() {
                let draw = if plane == V - 1 { u64::MAX } else { 0 };
                scores
                    .iter_mut()
                    .zip(&*quiet)
                    .for_each(|(score, quiet)| *score = *score & !quiet | draw & quiet);
            }
        }
    }

    /// Whether the game ends here in a draw unless the mover captures. With every quiet cell seeded
    /// as a draw none can be lost, so none can be won either.
    #[inline(always)]
    fn is_drawn_by_rule(&self, pieces: Placement) -> bool {
        self.catalogue.variant.rules().one_against_one_draws
            && pieces.occupied().len() == 1
            && self.catalogue.force(self.columns.id).pieces() == 1
    }
}

/// One word of each plane of a row.
#[inline(always)]
fn read<const V: usize>(row: &[u64], words: usize, word: usize) -> Scores<V> {
    let mut scores = [0; V];
    for (plane, score) in scores.iter_mut().enumerate() {
        *score = row[plane * words + word];
    }
    scores
}
