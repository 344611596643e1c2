//! The order in which moves are tried: the hash table's move, and then by their history.

use crownhead_core::{Move, Position};
use smallvec::SmallVec;

const CODES: usize = 1 << 14;
/// Pairs of moves are hashed into so many counters. A collision only misorders a move.
const REPLIES: usize = 1 << 16;
/// A counter stays within this, by moving less the nearer it is.
const MAX_MERIT: i32 = 1 << 13;

/// A move by its side, its piece and its squares.
#[derive(Clone, Copy)]
pub(super) struct MoveCode(u16);

impl MoveCode {
    pub const NONE: MoveCode = MoveCode(0);

    #[inline]
    pub fn new(position: &Position, played: Move) -> MoveCode {
        let is_king = position.kings().contains(played.from());
        let piece = (position.turn() as usize) << 1 | usize::from(is_king);
        MoveCode((piece << 12 | played.from().index() << 6 | played.to().index()) as u16)
    }
}

/// How often each move has caused a cutoff: anywhere, and in reply to each other move.
pub(super) struct History {
    moves: Box<[i16; CODES]>,
    replies: Box<[i16; REPLIES]>,
}

impl History {
    pub fn new() -> History {
        History {
            moves: Box::new([0; CODES]),
            replies: Box::new([0; REPLIES]),
        }
    }

    #[inline]
    fn places(previous: MoveCode, code: MoveCode) -> (usize, usize) {
        let (previous, code) = (usize::from(previous.0), usize::from(code.0));
        (code % CODES, (previous * 40_503 + code) % REPLIES)
    }

    #[inline]
    pub fn merit(&self, previous: MoveCode, code: MoveCode) -> i32 {
        let (alone, reply) = History::places(previous, code);
        i32::from(self.moves[alone]) + i32::from(self.replies[reply])
    }

    /// Credits a move that caused a cutoff at some depth, or debits one that was tried before it.
    #[inline]
    pub fn learn(&mut self, previous: MoveCode, code: MoveCode, depth: i32, is_good: bool) {
        let (alone, reply) = History::places(previous, code);
        let step = (96 * depth).min(MAX_MERIT / 8);
        for counter in [&mut self.moves[alone], &mut self.replies[reply]] {
            let old = i32::from(*counter);
            *counter = (old + if is_good { step } else { -step } - old * step / MAX_MERIT) as i16;
        }
    }
}

/// The places of a position's moves, sorted only as far as they are asked for.
pub(super) struct MoveOrder {
    /// The merit is above the place.
    keys: SmallVec<[i64; 32]>,
}

impl MoveOrder {
    #[inline]
    pub fn new(
        position: &Position,
        moves: &[Move],
        hinted: Option<usize>,
        previous: MoveCode,
        history: &History,
    ) -> MoveOrder {
        let mut keys = SmallVec::new();
        for (place, &played) in moves.iter().enumerate() {
            let mut merit = history.merit(previous, MoveCode::new(position, played));
            merit += i32::from(played.crowns()) * MAX_MERIT;
            if played.is_capture() {
                merit += played.captured().len() as i32 * 4 * MAX_MERIT;
            }
            let merit = if hinted == Some(place) {
                i32::MAX
            } else {
                merit
            };
            keys.push(i64::from(merit) << 32 | place as i64);
        }
        MoveOrder { keys }
    }

    /// The place of the move to try after so many others. Ask for them in turn.
    #[inline]
    pub fn pick(&mut self, tried: usize) -> usize {
        let (first, rest) = self.keys[tried..].split_at_mut(1);
        let mut best = first[0];
        for key in rest {
            (best, *key) = (best.max(*key), best.min(*key));
        }
        first[0] = best;
        best as u32 as usize
    }

    /// The places of the first so many moves that were picked.
    #[inline]
    pub fn picked(&self, count: usize) -> impl Iterator<Item = usize> {
        self.keys[..count].iter().map(|&key| key as u32 as usize)
    }
}
