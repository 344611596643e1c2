//! The row in which a capture ends.

use std::cell::Cell;

use crownhead_core::SquareSet;
use crownhead_system::vector::Cpu;

use super::flight::Flight;
use super::jumper::{Follower, Jumper, Party};
use crate::side::{Kind, LevelId, Side};

/// A level, and a row of it.
#[derive(Clone, Copy)]
struct Landing {
    level: LevelId,
    row: usize,
}

const REMEMBERED: usize = 128;

/// The first rows of some recent frames. The rows of one frame all ask for the same few.
pub(super) struct ManLandings([Cell<(SquareSet, Landing)>; REMEMBERED]);

impl Default for ManLandings {
    fn default() -> ManLandings {
        let nowhere = Landing {
            level: LevelId(0),
            row: 0,
        };
        // No frame has a man on every square.
        ManLandings(std::array::from_fn(|_| {
            Cell::new((SquareSet(u64::MAX), nowhere))
        }))
    }
}

impl ManLandings {
    /// The number of men tells whether the side is the crowned one.
    #[inline(always)]
    fn first_row(&self, side: &Side, men: SquareSet) -> Landing {
        let hash = men.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - REMEMBERED.ilog2());
        let slot = &self.0[hash as usize];
        if slot.get().0 != men {
            let (level, frame) = side.index.locate(men);
            let level = side.id(level).expect("a frame's level exists");
            slot.set((
                men,
                Landing {
                    level,
                    row: frame as usize * side.stride(),
                },
            ));
        }
        slot.get().1
    }
}

impl<C: Cpu, const V: usize, const P: usize> Jumper<'_, C, V, P> {
    /// Notes each follower's row, if the capture ends here. The same move from one level leads them
    /// all to the same level.
    #[inline(always)]
    pub(super) fn land<'f>(&self, flight: &Flight, followers: &'f mut [Follower]) -> Party<'f> {
        let (side, mut level) = (self.movers.side, self.seeder.movers.id);
        let (from, at, kings) = (self.origin.set(), flight.at.set(), side.index.kings());
        let crowned = self
            .movers
            .crowned
            .filter(|_| flight.is_king || self.crowning_row.intersects(at));
        for follower in &mut *followers {
            let row = &self.rows[follower.task_row as usize];
            let pieces = row.pieces;
            let own = Landing {
                level,
                row: row.frame * side.stride(),
            };
            let (first, rank) = match (self.piece, crowned) {
                (Kind::Man, Some(crowned)) => (
                    self.man_landings.first_row(crowned, pieces.men ^ from),
                    crowned.index.kings().rank(pieces.kings | at, pieces.royal),
                ),
                (Kind::Man, None) => (
                    self.man_landings.first_row(side, (pieces.men ^ from) | at),
                    row.rank as u64,
                ),
                (Kind::King, _) => (own, kings.rank((pieces.kings ^ from) | at, pieces.royal)),
                (Kind::Royal, _) => (own, kings.rank(pieces.kings, at)),
            };
            (level, follower.landing) = (first.level, first.row + rank as usize);
        }
        Party { followers, level }
    }
}
