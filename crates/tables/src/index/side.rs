use std::ops::RangeInclusive;

use crownhead_core::{Color, Force, Position, SquareSet, Variant};

use super::KingIndex;

/// One side's pieces, seen from its own end: its men move towards square 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// The men.
    pub men: SquareSet,
    /// The kings, without the royal.
    pub kings: SquareSet,
    /// The royal piece, if the game has one.
    pub royal: SquareSet,
}

impl Placement {
    /// A colour's pieces in a position.
    #[inline]
    pub fn of(position: &Position, color: Color) -> Placement {
        let board = position.variant().board();
        let own = |squares: SquareSet| match color {
            Color::White => squares & position.pieces(color),
            Color::Black => board.rotate(squares & position.pieces(color)),
        };
        let royals = position.royals();
        Placement {
            men: own(!position.kings()),
            kings: own(position.kings() & !royals),
            royal: if royals.is_empty() {
                royals
            } else {
                own(royals)
            },
        }
    }

    /// Every piece.
    #[inline]
    pub fn occupied(&self) -> SquareSet {
        self.men | self.kings | self.royal
    }
}

/// Numbers the placements of one force.
///
/// The level is the number of steps that the men have left to their crowning row, so no quiet move
/// raises it. Within a level, frames (placements of the men) are in colexicographic order.
#[derive(Debug)]
pub struct SideIndex {
    variant: Variant,
    force: Force,
    kings: KingIndex,
    single_level: bool,
    /// What a man on each square adds to the level.
    steps: [u8; 64],
    level_bound: usize,
    /// For `(men, level, square)`: the placements of that many men, all below that square, at that level.
    below: Vec<u64>,
}

impl SideIndex {
    /// The index of a force of fewer than [`MAX_PIECES`](crate::MAX_PIECES) pieces.
    pub fn new(variant: Variant, force: Force) -> SideIndex {
        let (board, men) = (variant.board(), usize::from(force.men));
        // The levels of a lone piece would fill only a few bits of a word each.
        let single_level = force.pieces() == 1;
        let mut steps = [0; 64];
        for square in board.squares().into_iter().filter(|_| !single_level) {
            steps[square.index()] = board.row(square) as u8;
        }
        let level_bound = men * usize::from(steps.into_iter().max().unwrap_or(0)) + 1;
        let below = vec![0; (men + 1) * level_bound * 65];
        let kings = KingIndex::new(variant, force);
        let mut index = SideIndex {
            variant,
            force,
            kings,
            single_level,
            steps,
            level_bound,
            below,
        };
        index.count_frames();
        index
    }

    fn count_frames(&mut self) {
        let board = self.variant.board();
        let allowed = board.squares() & !board.crowning_row(Color::White);
        self.below[..65].fill(1);
        for men in 1..=usize::from(self.force.men) {
            for level in 0..self.level_bound {
                for square in 0..64 {
                    let rest = level.checked_sub(self.steps[square].into());
                    let rest = rest.filter(|_| allowed.0 >> square & 1 != 0);
                    let topmost_here = rest.map_or(0, |rest| self.below(men - 1, rest)[square]);
                    let at = (men * self.level_bound + level) * 65 + square;
                    self.below[at + 1] = self.below[at] + topmost_here;
                }
            }
        }
    }

    #[inline]
    fn below(&self, men: usize, level: usize) -> &[u64] {
        &self.below[(men * self.level_bound + level) * 65..][..65]
    }

    /// The force.
    pub fn force(&self) -> Force {
        self.force
    }

    /// The numbering of its kings.
    #[inline]
    pub fn kings(&self) -> &KingIndex {
        &self.kings
    }

    /// Whether all placements share level 0.
    pub fn has_single_level(&self) -> bool {
        self.single_level
    }

    /// Whether a man's move can stay within a level.
    #[inline]
    pub fn men_move_within_level(&self) -> bool {
        self.force.men > 0 && (self.single_level || self.variant.board().is_orthogonal())
    }

    /// The levels that have a frame.
    pub fn levels(&self) -> RangeInclusive<u32> {
        let used = |level: &u32| self.frames(*level) > 0;
        let all = 0..self.level_bound as u32;
        all.clone().find(used).unwrap_or(1)..=all.clone().rfind(used).unwrap_or(0)
    }

    /// The number of frames at a level.
    #[inline]
    pub fn frames(&self, level: u32) -> u64 {
        let exists = (level as usize) < self.level_bound;
        if exists {
            self.below(self.force.men.into(), level as usize)[64]
        } else {
            0
        }
    }

    /// The number of slots at a level.
    #[inline]
    pub fn slots(&self, level: u32) -> u64 {
        self.frames(level) * self.kings.stride()
    }

    /// The level and frame of this force's men.
    #[inline(always)]
    pub fn locate(&self, men: SquareSet) -> (u32, u64) {
        let (mut level, mut frame) = (0, 0);
        for (lower_men, square) in men.into_iter().enumerate() {
            level += usize::from(self.steps[square.index()]);
            frame += self.below(lower_men + 1, level)[square.index()];
        }
        (level as u32, frame)
    }

    /// The men of a frame.
    pub fn men_at(&self, level: u32, frame: u64) -> SquareSet {
        let (mut level, mut rest, mut men) = (level as usize, frame, SquareSet::EMPTY);
        for count in (1..=usize::from(self.force.men)).rev() {
            let below = self.below(count, level);
            let square = below.partition_point(|&frames| frames <= rest) - 1;
            rest -= below[square];
            level -= usize::from(self.steps[square]);
            men.0 |= 1 << square;
        }
        men
    }
}
