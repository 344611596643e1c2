use std::sync::Arc;

use crownhead_core::{Direction, Square, SquareSet};

use super::jumps::{self, FinalJumps, Jump};
use super::king_sets::KingSets;
use super::removal::{BitMap, ColumnMap, Removal};
use super::{Catalogue, LevelId, Side};
use crate::forces;
use crate::score::QUAD;

/// The kind of a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Man,
    King,
    Royal,
}

/// One level of a side as the columns of a matrix: a bit for each slot.
#[derive(Debug)]
pub(crate) struct Columns {
    pub(crate) id: LevelId,
    pub(crate) words: usize,
    pub(crate) quads: usize,
    /// The men of each frame, seen from this side's own end.
    pub(crate) frames: Vec<SquareSet>,
    /// For each square, the real placements that leave it free.
    empty: Vec<[u64; QUAD]>,
    /// By square, then by kind.
    pub(super) removals: Vec<Removal>,
    jumps: Vec<[Box<[Jump]>; 2]>,
    /// Empty unless the side has one piece.
    final_jumps: Vec<[Box<[FinalJumps]>; 2]>,
    /// The kind of the side's piece, if it has only one. The level is then a single word.
    pub(crate) last_piece: Option<Kind>,
    /// The most quads of any level that a capture of one piece leads to, then of two, and so on.
    pub(crate) remainder_quads: Vec<usize>,
}

/// Builds masks over the slots of a level, a frame at a time.
struct Masks<'a> {
    sets: &'a KingSets,
    stride: usize,
    words: usize,
}

impl<'a> Masks<'a> {
    fn new(side: &'a Side, frames: usize) -> Masks<'a> {
        Masks {
            sets: side.king_sets(),
            stride: side.stride(),
            words: (frames * side.stride()).div_ceil(64),
        }
    }

    /// Adds to `mask` the ranks of a frame that `ranks` gives for each of its words.
    #[inline]
    fn add(&self, mask: &mut [u64], frame: usize, ranks: impl Fn(usize) -> u64) {
        let first = frame * self.stride;
        for (word, target) in mask[first / 64..][..self.stride.div_ceil(64)]
            .iter_mut()
            .enumerate()
        {
            *target |= ranks(word) << (first % 64);
        }
    }

    /// The placements in which no two pieces share a square.
    fn real(&self, frames: &[SquareSet]) -> Vec<u64> {
        let mut real = vec![0; self.words];
        for (frame, men) in frames.iter().enumerate() {
            self.add(&mut real, frame, |word| {
                let on_men = men.into_iter().map(|man| self.sets.on(man.index()));
                on_men.fold(self.sets.real[word], |real, (kings, royals)| {
                    real & !(kings[word] | royals[word])
                })
            });
        }
        real
    }

    /// The `real` placements with a piece of one kind on a square.
    fn with(&self, victim: Kind, square: Square, frames: &[SquareSet], real: &[u64]) -> Vec<u64> {
        let (mut mask, (kings, royals)) = (vec![0; self.words], self.sets.on(square.index()));
        for (frame, men) in frames.iter().enumerate() {
            match victim {
                Kind::Man if men.contains(square) => {
                    self.add(&mut mask, frame, |word| self.sets.real[word])
                }
                Kind::Man => {}
                Kind::King => self.add(&mut mask, frame, |word| kings[word]),
                Kind::Royal => self.add(&mut mask, frame, |word| royals[word]),
            }
        }
        mask.iter_mut()
            .zip(real)
            .for_each(|(mask, real)| *mask &= real);
        mask
    }
}

impl Columns {
    pub(super) fn new(catalogue: &Catalogue, id: LevelId) -> Columns {
        let ((side, level), board) = (catalogue.level(id), catalogue.variant.board());
        let frames: Vec<_> = (0..side.index.frames(level))
            .map(|frame| side.index.men_at(level, frame))
            .collect();
        let masks = Masks::new(side, frames.len());
        let (real, force) = (masks.real(&frames), side.force());
        let kinds = [
            (Kind::Man, force.men),
            (Kind::King, force.kings),
            (Kind::Royal, force.royals),
        ];
        let (mut empty, mut removals) = (Vec::new(), Vec::new());
        for square in board.squares() {
            let own_square = board
                .rotate(square.set())
                .first()
                .expect("a square turns into a square");
            let has_both_neighbours = |direction: Direction| {
                board
                    .neighbour(square, direction)
                    .and(board.neighbour(square, direction.reverse()))
                    .is_some()
            };
            let mut free = real.clone();
            for (victim, _) in kinds.into_iter().filter(|&(_, count)| count > 0) {
                let mask = masks.with(victim, own_square, &frames, &real);
                free.iter_mut()
                    .zip(&mask)
                    .for_each(|(free, mask)| *free &= !mask);
                if mask.iter().any(|&word| word != 0)
                    && Direction::ALL.into_iter().any(has_both_neighbours)
                {
                    let (remainder, mapping) = remainder(
                        catalogue,
                        side,
                        &frames,
                        (victim, &mask),
                        (own_square, square),
                    );
                    removals.push(Removal {
                        square,
                        victim,
                        mapping,
                        remainder,
                    });
                }
            }
            free.resize(masks.words.next_multiple_of(QUAD), 0);
            empty.extend_from_slice(free.as_chunks().0);
        }
        let remainder_quads = remainder_quads(&removals);
        let last_piece = kinds
            .into_iter()
            .find(|&(_, count)| count > 0 && force.pieces() == 1)
            .map(|(kind, _)| kind);
        let columns = Columns {
            id,
            words: masks.words,
            quads: masks.words.div_ceil(QUAD),
            final_jumps: Vec::new(),
            frames,
            empty,
            removals,
            jumps: Vec::new(),
            last_piece,
            remainder_quads,
        };
        let jumps = jumps::list(catalogue.variant, &columns);
        Columns {
            final_jumps: last_piece.map_or_else(Vec::new, |_| jumps::finals(&jumps, &columns)),
            jumps,
            ..columns
        }
    }

    /// The real placements that leave a square free.
    #[inline(always)]
    pub(crate) fn empty(&self, square: Square) -> &[[u64; QUAD]] {
        &self.empty[square.index() * self.quads..][..self.quads]
    }

    /// The jumps that a piece on a square could make against this level.
    #[inline(always)]
    pub(crate) fn jumps(&self, from: Square, is_king: bool) -> &[Jump] {
        &self.jumps[from.index()][usize::from(is_king)]
    }

    /// The same against a last piece.
    #[inline(always)]
    pub(crate) fn final_jumps(&self, from: Square, is_king: bool) -> &[FinalJumps] {
        &self.final_jumps[from.index()][usize::from(is_king)]
    }

    /// The victims that a jump could take.
    #[inline(always)]
    pub(crate) fn removals_of(&self, jump: &Jump) -> &[Removal] {
        &self.removals[jump.removals.start as usize..jump.removals.end as usize]
    }
}

fn remainder_quads(removals: &[Removal]) -> Vec<usize> {
    let mut most = Vec::new();
    for smaller in removals
        .iter()
        .filter_map(|removal| removal.remainder.as_ref())
    {
        most.resize(most.len().max(smaller.remainder_quads.len() + 1), 0);
        let words = [&smaller.quads].into_iter().chain(&smaller.remainder_quads);
        most.iter_mut()
            .zip(words)
            .for_each(|(most, &words)| *most = words.max(*most));
    }
    most
}

/// The level left when a piece is taken from the `targets` columns, and how it maps to them. The
/// square is given as its owner sees it, and as the capturing side does.
fn remainder(
    catalogue: &Catalogue,
    side: &Side,
    frames: &[SquareSet],
    (victim, targets): (Kind, &[u64]),
    (own_square, square): (Square, Square),
) -> (Option<Arc<Columns>>, ColumnMap) {
    let force = match victim {
        Kind::Man => forces::without_man(side.force()),
        Kind::King => forces::without_king(side.force()),
        Kind::Royal => None,
    };
    let Some(smaller_side) = force.map(|force| catalogue.side(force)) else {
        return (None, ColumnMap::Bits(BitMap::new(Vec::new(), targets)));
    };
    let (mut pairs, mut level) = (Vec::new(), 0);
    for (target, &men) in frames.iter().enumerate() {
        if men.contains(own_square) == (victim == Kind::Man) {
            let left = smaller_side.index.locate(men & !own_square.set());
            level = left.0;
            pairs.push([left.1 as u32, target as u32]);
        }
    }
    let smaller = catalogue.columns(smaller_side.id(level).expect("a frame's level exists"));
    let mapping = match (victim, side.stride(), smaller_side.stride()) {
        (Kind::Man, stride @ 32.., _) if smaller.last_piece.is_none() => {
            ColumnMap::of_frames(&pairs, stride as u32)
        }
        (Kind::King, 32, 1) if smaller.last_piece.is_none() => {
            ColumnMap::OnlyKing(own_square.index() as u32)
        }
        _ => {
            let masks = Masks::new(smaller_side, smaller.frames.len());
            let mut sources = vec![0; smaller.words];
            for [frame, _] in pairs {
                masks.add(&mut sources, frame as usize, |word| masks.sets.real[word]);
            }
            let empty = smaller.empty(square).as_flattened();
            sources
                .iter_mut()
                .zip(empty)
                .for_each(|(source, empty)| *source &= empty);
            ColumnMap::Bits(BitMap::new(sources, targets))
        }
    };
    (Some(smaller), mapping)
}
