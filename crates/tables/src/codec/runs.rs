//! The content of a win/draw/loss block: a state, then one-byte run tokens.
//!
//! Values are 0 for a loss, 1 for a draw and 2 for a win. The state is the current value and the one
//! before it. A token gives the current value to some cells, and then may change it: back to the
//! value before, which is the usual case, or on to the third.

use std::sync::Arc;

/// The longest run that a token which changes the value can hold.
pub(super) const SHORT_RUN: u32 = 64;
pub(super) const THEN_BACK: u8 = 0;
pub(super) const THEN_THIRD: u8 = 64;
/// Tokens that keep the value, for 1 to 64 times [`SHORT_RUN`] cells.
pub(super) const KEEP_MEDIUM: u8 = 128;
/// Tokens that keep the value, for 1 to 64 times [`MEDIUM_RUN`] cells.
pub(super) const KEEP_LONG: u8 = 192;
pub(super) const MEDIUM_RUN: u32 = 64 * SHORT_RUN;

const STATES: u64 = 6;
const STATE_BITS: u64 = 6;
const LENGTH_SHIFT: u32 = 40;
const TOKENS_PER_SIGNPOST: usize = 32;

/// A state's number: twice the current value, plus one if the value before is two above it, mod 3.
pub(super) const fn state(current: u8, before: u8) -> u8 {
    2 * current + (before + 2 - current) % 3
}

/// For each token, its length above [`LENGTH_SHIFT`], and below it the next state in a field for
/// each state. States are kept as field offsets, so a step is one shift.
static STEPS: [u64; 256] = {
    let mut steps = [0; 256];
    let mut token = 0;
    while token < 256 {
        let kind = token as u8 & 0xc0;
        let unit = match kind {
            KEEP_LONG => MEDIUM_RUN,
            KEEP_MEDIUM => SHORT_RUN,
            _ => 1,
        };
        steps[token] = ((token as u64 % 64 + 1) * unit as u64) << LENGTH_SHIFT;
        let mut from = 0;
        while from < STATES as u8 {
            let (current, before) = (from / 2, (from / 2 + 1 + from % 2) % 3);
            let next = match kind {
                THEN_BACK => state(before, current),
                THEN_THIRD => state(3 - current - before, current),
                _ => from,
            };
            steps[token] |= (next as u64 * STATE_BITS) << (from as u64 * STATE_BITS);
            from += 1;
        }
        token += 1;
    }
    steps
};

/// A place in the tokens.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    /// The cells passed.
    pub(super) cell: u64,
    /// The state's field offset in the low six bits, and rubbish above them.
    field: u64,
}

impl Cursor {
    pub(super) fn new(state: u8) -> Cursor {
        Cursor {
            cell: 0,
            field: u64::from(state) * STATE_BITS,
        }
    }

    #[inline(always)]
    fn at(signpost: [u8; 4]) -> Cursor {
        let post = u64::from(u32::from_le_bytes(signpost));
        Cursor {
            cell: post >> 6,
            field: post,
        }
    }

    #[inline(always)]
    pub(super) fn pass(&mut self, token: u8) {
        let step = STEPS[usize::from(token)];
        self.cell += step >> LENGTH_SHIFT;
        self.field = step >> (self.field & 63);
    }

    #[inline(always)]
    pub(super) fn state(&self) -> u8 {
        ((self.field & 63) / STATE_BITS) as u8
    }

    #[inline(always)]
    fn value(&self) -> u16 {
        u16::from(self.state() / 2)
    }
}

/// Puts signposts before the content: one for every few tokens, with the cell and state there, so
/// that a look-up reads only a few tokens. Returns `None` unless the content covers exactly `cells`.
pub(super) fn with_signposts(content: &[u8], cells: u32) -> Option<Arc<[u8]>> {
    let (&first, tokens) = content
        .split_first()
        .filter(|(state, _)| u64::from(**state) < STATES)?;
    let (full, rest) = tokens.as_chunks::<TOKENS_PER_SIGNPOST>();
    let mut decoded: Arc<[u8]> =
        std::iter::repeat_n(0, 4 * (full.len() + 1) + tokens.len()).collect();
    let (posts, copy) = Arc::get_mut(&mut decoded)?.split_at_mut(4 * (full.len() + 1));
    copy.copy_from_slice(tokens);
    let (posts, mut cursor) = (posts.as_chunks_mut().0, Cursor::new(first));
    for (number, post) in posts.iter_mut().enumerate() {
        *post = ((cursor.cell as u32) << 6 | cursor.field as u32 & 63).to_le_bytes();
        match full.get(number) {
            Some(tokens) => tokens.iter().for_each(|&token| cursor.pass(token)),
            None => rest.iter().for_each(|&token| cursor.pass(token)),
        }
    }
    (cursor.cell == u64::from(cells)).then_some(decoded)
}

/// Splits what [`with_signposts`] made into its signposts and tokens.
#[inline(always)]
fn parts(decoded: &[u8]) -> (&[[u8; 4]], &[u8]) {
    let (posts, tokens) =
        decoded.split_at(4 * ((decoded.len() - 4) / (TOKENS_PER_SIGNPOST + 4) + 1));
    (posts.as_chunks().0, tokens)
}

#[inline]
pub(super) fn cell(decoded: &[u8], cell: u32) -> u16 {
    let (posts, tokens) = parts(decoded);
    // Counting reads all signposts at once, where a binary search would wait for each in turn.
    let limit = (cell << 6 | 63) as i32;
    let passed = posts
        .iter()
        .map(|&post| u32::from(i32::from_le_bytes(post) <= limit))
        .sum::<u32>() as usize
        - 1;
    let mut cursor = Cursor::at(posts[passed]);
    for &token in &tokens[passed * TOKENS_PER_SIGNPOST..] {
        let before = cursor;
        cursor.pass(token);
        if cursor.cell > u64::from(cell) {
            return before.value();
        }
    }
    unreachable!("the tokens were checked to cover every cell")
}

pub(super) fn for_each_run(decoded: &[u8], mut visit: impl FnMut(u32, u16)) {
    let (posts, tokens) = parts(decoded);
    let mut cursor = Cursor::at(posts[0]);
    for &token in tokens {
        let before = cursor;
        cursor.pass(token);
        visit((cursor.cell - before.cell) as u32, before.value());
    }
}
