//! Keeps the work of a check in proportion to the size of what is checked.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crownhead_system::Cancel;

use crate::Error;

/// The most moves that are followed from one root, lemma or leaf. Only a board crowded with flying
/// kings comes near it.
pub(crate) const MOVES_AT_ONCE: u64 = 4_000_000;
/// Real proofs need under a hundred.
const MOVES_A_BYTE: u64 = 1000;

/// The moves that all the threads of one check may generate.
pub(crate) struct Allowance {
    most: u64,
    spent: AtomicU64,
    cancel: Cancel,
}

impl Allowance {
    pub fn for_bytes(bytes: u64, cancel: &Cancel) -> Allowance {
        Allowance {
            most: MOVES_AT_ONCE.saturating_add(bytes.saturating_mul(MOVES_A_BYTE)),
            spent: AtomicU64::new(0),
            cancel: cancel.clone(),
        }
    }

    pub fn spend(&self, moves: u64) -> Result<(), Error> {
        if self.cancel.is_cancelled() {
            return Err(Error::Stopped);
        }
        match self.spent.fetch_add(moves, Relaxed) + moves > self.most {
            true => Err(Error::TooManyCaptures(self.most)),
            false => Ok(()),
        }
    }
}
