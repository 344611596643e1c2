//! The best captures of many rows, for all columns at once.
//!
//! A row fixes the capturing side, so its piece can follow every route over the board. The rows that
//! have the same piece on a square follow them together, each until another of its pieces is in the way.

mod flight;
mod flying;
mod jumper;
mod landing;

use crownhead_core::{Square, SquareSet};
use crownhead_system::vector::Cpu;

use self::flight::Flight;
use self::jumper::{Follower, Jumper, Room};
use self::landing::ManLandings;
use super::priority::Priorities;
use super::{Movers, Seeder, TaskRow};
use crate::score::{QUAD, QuadScores, raise_word};
use crate::side::Kind;

/// The buffers and the lists that one jump holds while the route goes on.
const BUFFERS_PER_JUMP: usize = 3;
/// Rows follow a route together while their scores take about this many quads, to stay in the nearest cache.
const PARTY_QUADS: usize = 192;
const LARGEST_PARTY: usize = 64;
const KINDS: [Kind; 3] = [Kind::Man, Kind::King, Kind::Royal];

/// The memory that a task needs, which later tasks use again.
#[derive(Default)]
pub(crate) struct CaptureBuffers {
    /// By kind, then by square: the rows that have such a piece.
    owners: Vec<Vec<Follower>>,
    followers: Vec<Follower>,
    scores: Vec<u64>,
}

/// Finds the best captures of rows.
pub(super) struct Captures<'a, C, const V: usize, const P: usize> {
    seeder: &'a Seeder<'a, C>,
    movers: Movers<'a>,
    priorities: &'a Priorities,
    man_landings: ManLandings,
    party: usize,
    spare_quads: usize,
    buffers: &'a mut CaptureBuffers,
}

impl<'a, C: Cpu, const V: usize, const P: usize> Captures<'a, C, V, P> {
    pub(super) fn new(
        seeder: &'a Seeder<'a, C>,
        movers: Movers<'a>,
        priorities: &'a Priorities,
        buffers: &'a mut CaptureBuffers,
    ) -> Self {
        let deeper = &seeder.columns.remainder_quads;
        let party = (PARTY_QUADS / deeper.first().unwrap_or(&1)).clamp(1, LARGEST_PARTY);
        let followers =
            (BUFFERS_PER_JUMP * party * (deeper.len() + 1)).max(buffers.followers.len());
        buffers.followers.resize(followers, Follower::default());
        buffers.owners.resize(KINDS.len() * 64, Vec::new());
        Captures {
            seeder,
            movers,
            priorities,
            man_landings: ManLandings::default(),
            party,
            spare_quads: deeper
                .iter()
                .map(|quads| BUFFERS_PER_JUMP * (party * quads + 1))
                .sum(),
            buffers,
        }
    }

    /// Row by row, the priority and score of each column's best capture. Columns that overlap their
    /// row hold rubbish.
    #[inline(always)]
    pub(super) fn best(&mut self, rows: &[TaskRow]) -> &[QuadScores<P>] {
        let columns = self.seeder.columns;
        let words = QUAD * P * (1 + rows.len() * columns.quads + self.spare_quads);
        let CaptureBuffers {
            owners,
            followers,
            scores,
        } = &mut *self.buffers;
        scores.resize(scores.len().max(words), 0);
        let unaligned = scores.as_ptr().addr().wrapping_neg() / 8 % QUAD;
        let buffers = scores[unaligned..].as_chunks_mut().0.as_chunks_mut().0;
        let (best, spare) = buffers.split_at_mut(rows.len() * columns.quads);
        best.fill([[0; QUAD]; P]);
        let mut jumper = Jumper::<C, V, P>::new(
            self.seeder,
            self.movers,
            self.priorities,
            rows,
            &self.man_landings,
        );
        for (place, row) in rows.iter().enumerate() {
            let (pieces, occupied) = (row.pieces, row.pieces.occupied());
            for (piece, squares) in KINDS
                .into_iter()
                .zip([pieces.men, pieces.kings, pieces.royal])
            {
                for at in squares {
                    let others: SquareSet = occupied & !at.set();
                    if let Some(last) = columns.last_piece {
                        jumper.piece = piece;
                        let flight = Flight::start(at, piece);
                        let taken =
                            jumper.take_last::<1, C::Narrow>(columns, last, &flight, others);
                        raise_word::<V, P>(&mut best[place..], 0, &jumper::words(taken));
                    } else {
                        owners[64 * piece as usize + at.index()].push(Follower::new(others, place));
                    }
                }
            }
        }
        for (number, owners) in owners.iter_mut().enumerate() {
            let Some(at) = Square::new(number as u32 % 64).filter(|_| !owners.is_empty()) else {
                continue;
            };
            (jumper.piece, jumper.origin) = (KINDS[number / 64], at);
            for party in owners.chunks(self.party) {
                let room = Room {
                    scores: spare,
                    followers,
                };
                jumper.jump_on(
                    columns,
                    &Flight::start(at, jumper.piece),
                    party,
                    best,
                    true,
                    room,
                );
            }
            owners.clear();
        }
        best
    }
}
