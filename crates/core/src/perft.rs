//! Counts of move paths, by which move generators are compared.

use std::sync::Mutex;

use crate::{MoveList, Position};

/// How captures that differ only in their route are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duplicates {
    /// Once for each of the [`routes`](Position::routes).
    Kept,
    /// Once.
    Merged,
}

impl Duplicates {
    /// The positions after the legal moves, each as often as this convention counts its move.
    pub fn successors(self, position: &Position) -> Vec<Position> {
        let mut moves = MoveList::default();
        position.fill_counted_moves(self, &mut moves);
        moves.iter().map(|&chosen| position.play(chosen)).collect()
    }
}

/// A count of move paths that exceeds 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there are more than 2^128 move paths; choose a smaller depth")]
#[non_exhaustive]
pub struct PerftOverflow;

/// A finished count. The whole position is its key, so no collision can falsify a result.
#[derive(Clone, Copy, Debug)]
struct Counted {
    position: Position,
    depth: u8,
    paths: u128,
}

/// A counter of move paths. Threads may share one, and then share its table of transpositions.
///
/// ```
/// # use crownhead_core::{Duplicates, Perft, Position, Variant};
/// let perft = Perft::new(Duplicates::Kept, 1 << 20);
/// assert_eq!(perft.count(&Position::start(Variant::English), 7), Ok(179_740));
/// ```
#[derive(Debug)]
pub struct Perft {
    duplicates: Duplicates,
    slots: Vec<Mutex<Option<Counted>>>,
}

impl Perft {
    /// A counter whose table takes at most this many bytes. With 0 it has none.
    pub fn new(duplicates: Duplicates, table_bytes: usize) -> Perft {
        let slots = table_bytes / size_of::<Mutex<Option<Counted>>>();
        Perft {
            duplicates,
            slots: (0..slots).map(|_| Mutex::new(None)).collect(),
        }
    }

    /// The number of ways to play exactly `depth` plies from a position.
    ///
    /// # Errors
    /// If the number exceeds 128 bits.
    pub fn count(&self, position: &Position, depth: u8) -> Result<u128, PerftOverflow> {
        match depth {
            0 => Ok(1),
            1 => Ok(position.count_moves(self.duplicates).into()),
            2 => Ok(self.count_two_plies(position).into()),
            _ => self.count_deep(position, depth),
        }
    }

    /// These counts are cheaper to repeat than to look up.
    fn count_two_plies(&self, position: &Position) -> u64 {
        let mut moves = MoveList::default();
        position.fill_counted_moves(self.duplicates, &mut moves);
        let replies = |&chosen| u64::from(position.play(chosen).count_moves(self.duplicates));
        moves.iter().map(replies).sum()
    }

    fn count_deep(&self, position: &Position, depth: u8) -> Result<u128, PerftOverflow> {
        // A slot that another thread holds is passed over: the table only saves time.
        let slot = self.slot(position, depth);
        if let Some(entry) = slot.and_then(|slot| *slot.try_lock().ok()?)
            && (entry.position, entry.depth) == (*position, depth)
        {
            return Ok(entry.paths);
        }
        let mut moves = MoveList::default();
        position.fill_counted_moves(self.duplicates, &mut moves);
        let mut total = 0u128;
        for chosen in &moves {
            let paths = self.count(&position.play(chosen), depth - 1)?;
            total = total.checked_add(paths).ok_or(PerftOverflow)?;
        }
        if let Some(mut stored) = slot.and_then(|slot| slot.try_lock().ok()) {
            *stored = Some(Counted {
                position: *position,
                depth,
                paths: total,
            });
        }
        Ok(total)
    }

    fn slot(&self, position: &Position, depth: u8) -> Option<&Mutex<Option<Counted>>> {
        let setup = position.setup();
        let words = [setup.white.0, setup.black.0, setup.kings.0, depth.into()];
        let hash = words.into_iter().fold(0u64, |hash, word| {
            (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        let index = (u128::from(hash) * self.slots.len() as u128) >> 64;
        self.slots.get(index as usize)
    }
}
