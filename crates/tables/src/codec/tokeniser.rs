//! Finds the runs of a stretch of cells with word operations, and writes them as tokens.

use super::runs::{Alphabet, SHORT_RUN};

/// A stretch of a page of values or bounds, one bit a cell in each plane.
#[derive(Clone, Copy, Debug)]
pub struct CellBits<'a> {
    /// The cells that the table stores. The others are holes, and may take any value.
    pub stored: &'a [u64],
    /// The cells that the mover may win.
    pub wins: &'a [u64],
    /// The cells that the mover cannot lose.
    pub holds: &'a [u64],
    /// The number of cells. No later bit of `stored` is set.
    pub cells: u32,
}

/// One plane, with each hole given the last stored bit before it.
struct Filler {
    carry: bool,
}

impl Filler {
    /// The stored cells of a word whose bit differs from that of the stored cell before them.
    #[inline(always)]
    fn changes(&mut self, bits: u64, stored: u64) -> u64 {
        // In this sum a stored one generates a carry, a hole passes it on and a stored zero ends
        // it, so the carry into each place is the last stored bit.
        let (generate, propagate) = (bits & stored, bits | !stored);
        let (partial, first) = generate.overflowing_add(propagate);
        let (sum, second) = partial.overflowing_add(u64::from(self.carry));
        self.carry = first | second;
        (sum ^ generate ^ propagate ^ bits) & stored
    }
}

impl CellBits<'_> {
    #[inline(always)]
    fn value(&self, word: usize, bit: u32) -> u8 {
        let wins = self.wins[word] >> bit & 1;
        (2 * wins + (wins ^ self.holds[word] >> bit & 1)) as u8
    }

    /// The value of the first stored cell, or a draw if there is none.
    pub(super) fn first_value(&self) -> u8 {
        let word = self.stored.iter().position(|&stored| stored != 0);
        word.map_or(1, |word| {
            self.value(word, self.stored[word].trailing_zeros())
        })
    }

    /// Visits each word with its stored cells whose value differs from the stored cell before them.
    #[inline(always)]
    fn for_each_word(&self, mut visit: impl FnMut(usize, u64)) {
        let (first, words) = (self.first_value(), self.stored.len());
        let (mut win_filler, mut hold_filler) = (
            Filler { carry: first >= 2 },
            Filler {
                carry: matches!(first, 1 | 2),
            },
        );
        let (wins, holds) = (&self.wins[..words], &self.holds[..words]);
        for (word, &stored) in self.stored.iter().enumerate() {
            visit(
                word,
                win_filler.changes(wins[word], stored) | hold_filler.changes(holds[word], stored),
            );
        }
    }

    /// How often the value changes, which predicts the encoded size.
    #[inline(always)]
    pub fn count_changes(&self) -> u64 {
        let mut count = 0;
        self.for_each_word(
            #[inline(always)]
            |_, changes| count += u64::from(changes.count_ones()),
        );
        count
    }
}

/// A stored cell that starts a run.
#[derive(Clone, Copy, Default)]
pub(super) struct Change {
    /// The first of the holes that lead up to it. The run may start anywhere from here to `latest`.
    earliest: u32,
    /// The cell, times four, plus its value.
    latest_and_value: u32,
}

/// Lists the changes of value, in a buffer that only grows. Returns their number.
#[inline(always)]
pub(super) fn find_changes(bits: &CellBits<'_>, found: &mut Vec<Change>) -> usize {
    let (mut count, mut after_last_stored) = (0, 0);
    bits.for_each_word(
        #[inline(always)]
        |word, mut changes| {
            let (stored, base) = (bits.stored[word], word as u32 * 64);
            if changes != 0 && found.len() < count + 64 {
                found.resize(2 * count + 64, Change::default());
            }
            while changes != 0 {
                let bit = changes.trailing_zeros();
                let stored_before = stored & !(u64::MAX << bit);
                let in_word = base + 64 - stored_before.leading_zeros();
                found[count] = Change {
                    earliest: std::hint::select_unpredictable(
                        stored_before != 0,
                        in_word,
                        after_last_stored,
                    ),
                    latest_and_value: (base + bit) << 2 | u32::from(bits.value(word, bit)),
                };
                count += 1;
                changes &= changes - 1;
            }
            let after = base + 64 - stored.leading_zeros();
            after_last_stored =
                std::hint::select_unpredictable(stored != 0, after, after_last_stored);
        },
    );
    count
}

/// The number from `least` to `most` with the most trailing zeros. Preferring round lengths makes
/// a few tokens very common, which is where the freedom of the holes turns into bits saved.
#[inline(always)]
fn roundest(least: u32, most: u32) -> u32 {
    most & (u32::MAX << ((least - 1) ^ most).ilog2())
}

#[inline(always)]
fn push_run(runs: &Alphabet, tokens: &mut Vec<u8>, length: u32, then: u8) {
    let (mut spare, medium_run) = (length - 1, SHORT_RUN * runs.keeps);
    while spare >= medium_run {
        let count = (spare / medium_run).min(runs.keeps);
        tokens.push((255 - runs.keeps + count) as u8);
        spare -= count * medium_run;
    }
    // Whether a run is short cannot be predicted, so write both tokens and keep those needed.
    let (medium, last) = (spare / SHORT_RUN, then + (spare % SHORT_RUN) as u8);
    let keep = (255 - 2 * runs.keeps + medium) as u8;
    let first = std::hint::select_unpredictable(medium > 0, keep, last);
    tokens.extend_from_slice(&[first, last]);
    tokens.truncate(tokens.len() - usize::from(medium == 0));
}

/// Writes the tokens of a stretch with at least one change, and returns its first state.
#[inline(always)]
pub(super) fn write_tokens(
    runs: &Alphabet,
    bits: &CellBits<'_>,
    changes: &[Change],
    tokens: &mut Vec<u8>,
) -> u8 {
    let value_of = |change: &Change| change.latest_and_value as u8 & 3;
    let first_state = runs.state(bits.first_value(), value_of(&changes[0]));
    let (mut state, mut start) = (first_state, 0);
    tokens.clear();
    for change in changes {
        let length = roundest(
            change.earliest - start,
            (change.latest_and_value >> 2) - start,
        );
        let then = runs.changes[usize::from(state)][usize::from(value_of(change))];
        push_run(runs, tokens, length, then);
        (start, state) = (start + length, runs.next(state, then));
    }
    push_run(runs, tokens, bits.cells - start, 0);
    first_state
}
