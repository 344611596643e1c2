//! Keeps a defender to the formations that it has used before.
//!
//! A proof that a side holds must meet every placement of the attacker's pieces. Its size is about
//! that number times the formations that the defender takes up, since only equal positions are
//! shared. A proof number counts a tree, and cannot see this.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crownhead_core::{Color, Position};

use crate::graph::{Key, mix};
use crate::tuning::{HABIT_COUNTERS, HABIT_POWERS, HABIT_SAMPLE};

/// How often the solvers of one claim have moved into each formation.
pub(crate) struct Habits {
    side: Color,
    counts: Box<[AtomicU32]>,
}

impl Habits {
    pub const BYTES: usize = HABIT_COUNTERS * size_of::<AtomicU32>();

    pub fn new(side: Color) -> Habits {
        let counts = (0..HABIT_COUNTERS).map(|_| AtomicU32::new(0)).collect();
        Habits { side, counts }
    }

    /// Notes that the defender has moved into this position.
    #[inline]
    pub fn note(&self, position: &Position, key: Key) {
        if key.0.is_multiple_of(HABIT_SAMPLE) {
            for counter in self.counters(position) {
                counter.store(counter.load(Relaxed).saturating_add(1), Relaxed);
            }
        }
    }

    /// The factor, at most 1, on the cost of moving into this position.
    #[inline]
    pub fn bias(&self, position: &Position) -> f32 {
        // The bits of a float are nearly a linear function of its logarithm.
        const ONE: u32 = 1f32.to_bits();
        let logarithm = |counter: &AtomicU32| (1.0 + counter.load(Relaxed) as f32).to_bits() - ONE;
        let terms = self.counters(position).into_iter().zip(HABIT_POWERS);
        let sum: u32 = terms
            .map(|(counter, tenths)| logarithm(counter) / 10 * tenths)
            .sum();
        f32::from_bits(ONE - sum)
    }

    #[inline]
    fn counters(&self, position: &Position) -> [&AtomicU32; 2] {
        let own = position.pieces(self.side);
        let men = mix((own & !position.kings()).0);
        let attackers = u64::from(position.pieces(!self.side).len());
        let formation = mix(men ^ own.0) ^ attackers;
        [formation, men].map(|hash| &self.counts[hash as usize % HABIT_COUNTERS])
    }
}

#[cfg(test)]
mod tests {
    use crownhead_core::Variant;

    use super::*;

    #[test]
    fn a_formation_used_before_is_favoured_wherever_the_attacker_stands() {
        let english = |fen| Position::from_fen(Variant::English, fen).unwrap();
        let habits = Habits::new(Color::White);
        for _ in 0..1023 {
            habits.note(&english("B:W21,K28:BK1,K2"), Key(HABIT_SAMPLE));
        }
        let bias = |fen| habits.bias(&english(fen));
        assert!((bias("B:W21,K28:BK9,K15") * 1024.0 - 1.0).abs() < 0.01);
        assert!((bias("B:W21,K32:BK1,K2") * 8.0 - 1.0).abs() < 0.01);
        assert_eq!(bias("B:W17,K28:BK1,K2"), 1.0);
    }
}
