//! The content of a block of values or bounds: a state, then one-byte run tokens.
//!
//! The state is the current value and the one before it. A token gives the current value to some
//! cells, and then may change it: back to the value before, which is the usual case, or to another.

use std::ops::Range;
use std::sync::Arc;

/// The longest run that a token which changes the value can hold.
pub(super) const SHORT_RUN: u32 = 64;
const TOKENS_PER_SIGNPOST: usize = 32;

/// The meaning of the tokens, for cells with some number of values.
///
/// Each way to change the value has [`SHORT_RUN`] tokens. Half of the rest keep it for multiples of
/// that, and the others for multiples of the longest of those.
pub(super) struct Alphabet {
    pub(super) values: u8,
    /// The number of tokens of each kind that keeps the value.
    pub(super) keeps: u32,
    lengths: [u32; 256],
    /// For each token, the next state in four bits for each state.
    next: [u64; 256],
    /// For a state and the next value, the first of the tokens that change to it.
    pub(super) changes: [[u8; 4]; 16],
}

pub(super) static VALUES: Alphabet = Alphabet::new(3);
pub(super) static BOUNDS: Alphabet = Alphabet::new(4);

/// A place in the tokens.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    /// The cells passed.
    pub(super) cell: u64,
    pub(super) state: u8,
}

impl Cursor {
    #[inline(always)]
    fn at(signpost: [u8; 4]) -> Cursor {
        let post = u32::from_le_bytes(signpost);
        Cursor {
            cell: (post >> 4).into(),
            state: post as u8 & 15,
        }
    }
}

impl Alphabet {
    const fn new(values: u8) -> Alphabet {
        let others = values - 1;
        let mut runs = Alphabet {
            values,
            keeps: (256 - others as u32 * SHORT_RUN) / 2,
            lengths: [0; 256],
            next: [0; 256],
            changes: [[0; 4]; 16],
        };
        let mut token = 0;
        while token < 256 {
            let way = (token / SHORT_RUN) as u8;
            runs.lengths[token as usize] = if way < others {
                token % SHORT_RUN + 1
            } else if token < 256 - runs.keeps {
                (token % runs.keeps + 1) * SHORT_RUN
            } else {
                (token % runs.keeps + 1) * SHORT_RUN * runs.keeps
            };
            let mut from = 0;
            while from < values * others {
                let (current, mut next) = (from / others, from);
                if way < others {
                    let value = (current + 1 + (from + way) % others) % values;
                    runs.changes[from as usize][value as usize] = way * SHORT_RUN as u8;
                    next = runs.state(value, current);
                }
                runs.next[token as usize] |= (next as u64) << (4 * from);
                from += 1;
            }
            token += 1;
        }
        runs
    }

    #[inline(always)]
    pub(super) const fn states(&self) -> u8 {
        self.values * (self.values - 1)
    }

    /// A state's number: by the current value, then by how far above it the value before is.
    pub(super) const fn state(&self, current: u8, before: u8) -> u8 {
        (self.values - 1) * current + (before + self.values - 1 - current) % self.values
    }

    #[inline(always)]
    pub(super) fn next(&self, state: u8, token: u8) -> u8 {
        (self.next[usize::from(token)] >> (4 * state)) as u8 & 15
    }

    #[inline(always)]
    pub(super) fn pass(&self, cursor: &mut Cursor, token: u8) {
        cursor.cell += u64::from(self.lengths[usize::from(token)]);
        cursor.state = self.next(cursor.state, token);
    }

    #[inline(always)]
    pub(super) fn value(&self, state: u8) -> u16 {
        u16::from(if self.values == 3 {
            state / 2
        } else {
            state / 3
        })
    }

    /// Puts signposts before the content: one for every few tokens, with the cell and state there, so
    /// that a look-up reads only a few tokens. Returns `None` unless the content covers exactly `cells`.
    pub(super) fn with_signposts(&self, content: &[u8], cells: u32) -> Option<Arc<[u8]>> {
        let (&state, tokens) = content
            .split_first()
            .filter(|(state, _)| **state < self.states())?;
        let (full, rest) = tokens.as_chunks::<TOKENS_PER_SIGNPOST>();
        let mut decoded: Arc<[u8]> =
            std::iter::repeat_n(0, 4 * (full.len() + 1) + tokens.len()).collect();
        let (posts, copy) = Arc::get_mut(&mut decoded)?.split_at_mut(4 * (full.len() + 1));
        copy.copy_from_slice(tokens);
        let (posts, mut cursor) = (posts.as_chunks_mut().0, Cursor { cell: 0, state });
        for (number, post) in posts.iter_mut().enumerate() {
            *post = ((cursor.cell as u32) << 4 | u32::from(cursor.state)).to_le_bytes();
            let tokens = full.get(number).map_or(rest, |tokens| tokens);
            tokens
                .iter()
                .for_each(|&token| self.pass(&mut cursor, token));
        }
        (cursor.cell == u64::from(cells)).then_some(decoded)
    }

    /// Visits the runs that have a cell of a range.
    #[inline]
    pub(super) fn for_each_run(
        &self,
        decoded: &[u8],
        cells: Range<u32>,
        mut visit: impl FnMut(Range<u32>, u16),
    ) {
        let (posts, tokens) = parts(decoded);
        // Counting reads all signposts at once, where a binary search would wait for each in turn.
        let limit = (cells.start << 4 | 15) as i32;
        let passed = posts
            .iter()
            .map(|&post| u32::from(i32::from_le_bytes(post) <= limit))
            .sum::<u32>() as usize
            - 1;
        let mut cursor = Cursor::at(posts[passed]);
        for &token in &tokens[passed * TOKENS_PER_SIGNPOST..] {
            let before = cursor;
            self.pass(&mut cursor, token);
            if cursor.cell > cells.start.into() {
                visit(
                    before.cell as u32..cursor.cell as u32,
                    self.value(before.state),
                );
            }
            if cursor.cell >= cells.end.into() {
                break;
            }
        }
    }
}

/// Splits what [`Alphabet::with_signposts`] made into its signposts and tokens.
#[inline(always)]
fn parts(decoded: &[u8]) -> (&[[u8; 4]], &[u8]) {
    let (posts, tokens) =
        decoded.split_at(4 * ((decoded.len() - 4) / (TOKENS_PER_SIGNPOST + 4) + 1));
    (posts.as_chunks().0, tokens)
}
