//! The content of a win/draw/loss block: a state, then one-byte run tokens.
//!
//! Values are 0 for a loss, 1 for a draw and 2 for a win. The state is the current value and the one
//! before it. A token gives the current value to some cells, and then may change it: back to the
//! value before, which is the usual case, or on to the third.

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

/// Appends a signpost for every few tokens, with the cell and state there, so that a look-up reads
/// only a few. Tells whether the content is sound and covers exactly `cells`.
pub(super) fn add_signposts(content: &mut Vec<u8>, cells: u32) -> bool {
    let Some(&first) = content.first().filter(|&&state| u64::from(state) < STATES) else {
        return false;
    };
    let (end, mut cursor) = (content.len(), Cursor::new(first));
    let signposts = (end - 1).div_ceil(TOKENS_PER_SIGNPOST);
    content.resize(end + 4 * signposts, 0);
    let (tokens, posts) = content[1..].split_at_mut(end - 1);
    for (tokens, post) in tokens
        .chunks(TOKENS_PER_SIGNPOST)
        .zip(posts.as_chunks_mut().0)
    {
        *post = ((cursor.cell as u32) << 6 | cursor.field as u32 & 63).to_le_bytes();
        tokens.iter().for_each(|&token| cursor.pass(token));
    }
    cursor.cell == u64::from(cells)
}

/// Splits what [`add_signposts`] made into its tokens and signposts.
#[inline(always)]
fn parts(decoded: &[u8]) -> (&[u8], &[[u8; 4]]) {
    let signposts = (decoded.len() - 1).div_ceil(TOKENS_PER_SIGNPOST + 4);
    let (tokens, posts) = decoded[1..].split_at(decoded.len() - 1 - 4 * signposts);
    (tokens, posts.as_chunks().0)
}

#[inline]
pub(super) fn cell(decoded: &[u8], cell: u32) -> u16 {
    let (tokens, posts) = parts(decoded);
    // Counting reads all signposts at once, where a binary search would wait for each in turn.
    let passed = posts
        .iter()
        .filter(|post| u32::from_le_bytes(**post) >> 6 <= cell)
        .count()
        - 1;
    let post = u32::from_le_bytes(posts[passed]);
    let mut cursor = Cursor {
        cell: u64::from(post >> 6),
        field: u64::from(post),
    };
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
    let mut cursor = Cursor::new(decoded[0]);
    for &token in parts(decoded).0 {
        let before = cursor;
        cursor.pass(token);
        visit((cursor.cell - before.cell) as u32, before.value());
    }
}
