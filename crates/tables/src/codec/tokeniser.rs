//! Finds the runs of a stretch of cells with word operations, and writes them as tokens.

use std::hint::select_unpredictable;

use super::runs::{Alphabet, SHORT_RUN};

/// The cells of one king against one. Where the men overlap, all are holes.
const GAP_WORDS: usize = 16;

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

    /// Visits the words, but for long gaps of holes, with their stored cells whose value differs from
    /// the stored cell before them.
    #[inline(always)]
    fn for_each_word(&self, mut visit: impl FnMut(usize, u64)) {
        let (first, words) = (self.first_value(), self.stored.len());
        let mut win_filler = Filler { carry: first >= 2 };
        let mut hold_filler = Filler {
            carry: matches!(first, 1 | 2),
        };
        let (stored, wins, holds) = (self.stored, &self.wins[..words], &self.holds[..words]);
        for start in (0..words.div_ceil(GAP_WORDS)).map(|gap| gap * GAP_WORDS) {
            if stored[start..]
                .first_chunk::<GAP_WORDS>()
                .is_some_and(|gap| gap.iter().fold(0, |any, word| any | word) == 0)
            {
                continue;
            }
            for word in start..words.min(start + GAP_WORDS) {
                visit(
                    word,
                    win_filler.changes(wins[word], stored[word])
                        | hold_filler.changes(holds[word], stored[word]),
                );
            }
        }
    }
}

/// A stored cell that starts a run.
#[derive(Clone, Copy, Default)]
pub(super) struct Change {
    /// The first of the holes that lead up to it. The run may start anywhere from here to the cell.
    pub(super) earliest: u32,
    /// The cell, times four, plus its value.
    latest_and_value: u32,
}

impl Change {
    #[inline(always)]
    pub(super) fn latest(self) -> u32 {
        self.latest_and_value >> 2
    }

    #[inline(always)]
    pub(super) fn value(self) -> u8 {
        self.latest_and_value as u8 & 3
    }
}

/// A word with changes.
#[derive(Clone, Copy, Default)]
struct ChangedWord {
    changes: u64,
    word: u32,
    /// The cell after the last stored one of the earlier words.
    after_stored: u32,
}

/// Lists the changes of value, in buffers that only grow.
#[derive(Default)]
pub(super) struct ChangeFinder {
    words: Vec<ChangedWord>,
    changes: Vec<Change>,
}

impl ChangeFinder {
    /// The changes, and then one at the end of the stretch that goes back to the value before. With
    /// no change the list is empty.
    ///
    /// How many changes a word has cannot be predicted, so neither loop has a branch on it.
    #[inline(always)]
    pub(super) fn find(&mut self, bits: &CellBits<'_>) -> &[Change] {
        let room = self.words.len().max(bits.stored.len() + 2);
        self.words.resize(room, ChangedWord::default());
        let (words, mut listed, mut count, mut after_stored) = (&mut self.words[..], 0, 0, 0);
        bits.for_each_word(
            #[inline(always)]
            |word, changes| {
                let (stored, word) = (bits.stored[word], word as u32);
                words[listed] = ChangedWord {
                    changes,
                    word,
                    after_stored,
                };
                listed += usize::from(changes != 0);
                count += changes.count_ones() as usize;
                after_stored = select_unpredictable(
                    stored != 0,
                    64 * word + 64 - stored.leading_zeros(),
                    after_stored,
                );
            },
        );
        self.changes
            .resize(self.changes.len().max(count + 1), Change::default());
        let (mut place, mut left) = (0, words[0].changes);
        for change in &mut self.changes[..count] {
            let (
                next,
                ChangedWord {
                    word, after_stored, ..
                },
            ) = (words[place + 1].changes, words[place]);
            let bit = left.trailing_zeros() % 64;
            let stored_before = bits.stored[word as usize] & !(u64::MAX << bit);
            let in_word = 64 * word + 64 - stored_before.leading_zeros();
            *change = Change {
                earliest: select_unpredictable(stored_before != 0, in_word, after_stored),
                latest_and_value: (64 * word + bit) << 2
                    | u32::from(bits.value(word as usize, bit)),
            };
            left &= left.wrapping_sub(1);
            place += usize::from(left == 0);
            left = select_unpredictable(left == 0, next, left);
        }
        let before = match self.changes[..count] {
            [] => return &[],
            [_] => bits.first_value(),
            [.., before, _] => before.value(),
        };
        self.changes[count] = Change {
            earliest: bits.cells,
            latest_and_value: bits.cells << 2 | u32::from(before),
        };
        &self.changes[..=count]
    }
}

/// The number from `least` to `most` with the most trailing zeros. Preferring round lengths makes
/// a few tokens very common, which is where the freedom of the holes turns into bits saved.
#[inline(always)]
pub(super) fn roundest(least: u32, most: u32) -> u32 {
    most & (i32::MIN >> ((least - 1) ^ most).leading_zeros()) as u32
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
    let first = select_unpredictable(medium > 0, keep, last);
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
    let first_state = runs.state(bits.first_value(), changes[0].value());
    let (mut state, mut start) = (first_state, 0);
    tokens.clear();
    for change in changes {
        let length = roundest(change.earliest - start, change.latest() - start);
        let then = runs.changes[usize::from(state)][usize::from(change.value())];
        push_run(runs, tokens, length, then);
        (start, state) = (start + length, runs.next(state, then));
    }
    first_state
}
