//! The latest appraisals, shared by all solvers. A position is often met again soon, from another parent
//! or when its parent is entered again, and then needs no table and no network.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crownhead_system::Zeroed;

use crate::Error;
use crate::graph::{Key, Status};
use crate::proof_number::{exp2, log2};

/// A word is the low 48 bits of a key above one of these codes, or above the logarithm of a cost. Its
/// place comes from the key's other bits, so a false match is as unlikely as in the graph.
const HELD: u16 = 1;
const LOST: u16 = 2;
const FIRST_COST: u16 = 3;
const STEPS_A_DIGIT: f64 = 128.0;

pub(crate) struct RecentAppraisals(Zeroed<AtomicU64>);

impl RecentAppraisals {
    pub fn with_capacity(words: usize) -> Result<RecentAppraisals, Error> {
        let words = Zeroed::new(words).map_err(Error::Allocation)?;
        Ok(RecentAppraisals(words))
    }

    #[inline]
    fn word(&self, key: Key) -> &AtomicU64 {
        &self.0[key.place_among(self.0.len())]
    }

    #[inline]
    pub fn touch(&self, key: Key) {
        crownhead_system::vector::prefetch(self.word(key));
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<Status> {
        let word = self.word(key).load(Relaxed);
        let code = word ^ key.0 << u16::BITS;
        (word != 0).then_some(decoded(u16::try_from(code).ok()?))
    }

    /// Keeps what a table or an estimate says, and gives it back rounded as [`get`](Self::get) will.
    #[inline]
    pub fn keep(&self, key: Key, status: Status) -> Status {
        let code = match status {
            Status::Held => HELD,
            Status::Lost(_) => LOST,
            Status::Open(cost) => FIRST_COST.saturating_add((log2(cost) * STEPS_A_DIGIT) as u16),
        };
        (self.word(key)).store(key.0 << u16::BITS | u64::from(code), Relaxed);
        decoded(code)
    }
}

#[inline]
fn decoded(code: u16) -> Status {
    match code {
        HELD => Status::Held,
        LOST => Status::Lost(0),
        _ => Status::Open(exp2(
            f64::from(code.saturating_sub(FIRST_COST)) / STEPS_A_DIGIT,
        )),
    }
}
