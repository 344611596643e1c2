//! The fixed prefix codes of run tokens, one for each context.
//!
//! Where a run ends depends much on the square at which it starts. A code for each square would cost
//! a block more than it saves, so the codes belong to the format. They come in sixteen *families*,
//! from short runs to long ones, and a stretch chooses a family for each state.

use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, OnceLock};

use super::CellKind;
use super::runs::{self, Alphabet};

/// For each [`LineKind`], place, family and token: four bits with the length
/// of its code. It is one zstd frame. Tables depend on every bit of it.
const LENGTHS: &[u8] = include_bytes!("codebooks.zst");
/// The lengths of one context.
type PackedLengths = [u8; 128];
pub(super) const LONGEST_CODE: u32 = 15;
/// Codes of up to so many bits are decoded by one look-up. With more, the tables outgrow the second cache.
const QUICK_BITS: u32 = 7;

/// A run's *place* is a square, or this after a token that kept the value.
pub(super) const AFTER_KEEP: u8 = 32;
const PLACES: usize = AFTER_KEEP as usize + 1;
pub(super) const FAMILIES: usize = 16;

/// The family of each state, in four bits.
#[derive(Clone, Copy, Default)]
pub(crate) struct Families(pub(super) u64);

impl Families {
    /// The number of the code for a token.
    #[inline(always)]
    pub(super) fn context(self, place: u8, state: u8) -> usize {
        usize::from(place) * FAMILIES + (self.0 >> (4 * state)) as usize % FAMILIES
    }
}

/// What consecutive cells of a page differ in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LineKind {
    /// The frame, or the squares of more than four kings.
    Other,
    OneKing,
    FewKings,
}

const CONTEXTS: usize = PLACES * FAMILIES;

/// The codes of every context, to decode. Each gets its tables at its first use, since a single
/// probe needs few of them.
pub(super) struct Decoder {
    lengths: &'static [PackedLengths],
    /// By the first bits: a token, and above it the length of its code. That is 0 if the code is
    /// longer, or the context has no tables yet.
    quick: Box<[[AtomicU16; 1 << QUICK_BITS]; CONTEXTS]>,
    canonical: [OnceLock<Box<CanonicalCodes>>; CONTEXTS],
}

#[repr(C, align(64))]
struct CanonicalCodes {
    /// For each length, the first window that starts with a longer code.
    limits: [u16; LONGEST_CODE as usize + 1],
    /// For each length, what turns a code into a place in `tokens`.
    offsets: [u8; LONGEST_CODE as usize + 1],
    tokens: [u8; 256],
}

/// The code of one context, to encode.
#[derive(Clone)]
pub(super) struct EncodingTable {
    /// Each token's code at the top, and then a one.
    pub(super) codes: [u16; 256],
    /// For each way to change the value, and each bit of a code's length from the highest: the
    /// lengths of run whose codes have it.
    length_bits: [[u64; 4]; 3],
}

/// For one place and each token, the length of its code in each family.
pub(super) type LengthTable = [[u8; FAMILIES]; 256];

/// The codes for one kind of line. Each use builds its own tables.
struct Codebook {
    lengths: OnceLock<Vec<LengthTable>>,
    encoding: OnceLock<Vec<EncodingTable>>,
    decoding: OnceLock<Box<Decoder>>,
}

static CODEBOOKS: [Codebook; 3] = [const {
    Codebook {
        lengths: OnceLock::new(),
        encoding: OnceLock::new(),
        decoding: OnceLock::new(),
    }
}; 3];

/// The square of the lowest king for each rank of two, three and four, and 31 for the padding.
static LOWEST_KINGS: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    let mut lowest: Vec<u8> = (0..32).collect();
    let mut below: Vec<usize> = (0..=32).collect();
    [(); 3].map(|()| {
        // In colexicographic order, each highest square is followed by all the smaller sets below it.
        let sets = below[..32].iter().map(|&count| &lowest[..count]);
        let ends = below[..32]
            .iter()
            .scan(0, |end, count| Some(std::mem::replace(end, *end + count)));
        let next: Vec<u8> = sets.flatten().copied().collect();
        (below, lowest) = (ends.chain([next.len()]).collect(), next);
        let mut padded = lowest.clone();
        padded.resize(lowest.len().next_multiple_of(64), 31);
        padded
    })
});

static SQUARES: [u8; 64] = {
    let (mut squares, mut cell) = ([0; 64], 0);
    while cell < 64 {
        squares[cell] = cell as u8 % 32;
        cell += 1;
    }
    squares
};

/// How the runs of a page are coded.
#[derive(Clone, Copy)]
pub struct Coding {
    pub(super) runs: &'static Alphabet,
    line: LineKind,
    /// The square of each cell. It repeats, and has a multiple of 64 cells.
    pub(super) squares: &'static [u8],
}

impl Coding {
    /// For a page of values or bounds of English checkers, whose inner side has this stride.
    #[inline]
    pub fn new(kind: CellKind, inner_stride: u64) -> Coding {
        let few_kings = || {
            LOWEST_KINGS
                .iter()
                .find(|squares| squares.len() as u64 == inner_stride)
        };
        let (line, squares) = match (inner_stride, (inner_stride > 32).then(few_kings).flatten()) {
            (32, _) => (LineKind::OneKing, &SQUARES[..]),
            (_, Some(squares)) => (LineKind::FewKings, &squares[..]),
            _ => (LineKind::Other, &SQUARES[..]),
        };
        Coding {
            runs: kind.alphabet().unwrap_or(&runs::VALUES),
            line,
            squares,
        }
    }

    /// Whether places come from [`squares`](Self::squares). A run then ends where its code is shortest.
    /// Elsewhere the roundest cell is as good, and quicker to find.
    #[inline]
    pub(super) fn has_few_kings(&self) -> bool {
        self.line == LineKind::FewKings
    }

    #[inline]
    fn book(&self) -> &'static Codebook {
        &CODEBOOKS[self.line as usize]
    }

    fn packed_lengths(&self) -> &'static [PackedLengths] {
        static ALL: LazyLock<Vec<u8>> = LazyLock::new(|| {
            let bytes = CODEBOOKS.len() * CONTEXTS * size_of::<PackedLengths>();
            zstd::bulk::decompress(LENGTHS, bytes).expect("the codebooks are sound")
        });
        &ALL.as_chunks().0[self.line as usize * CONTEXTS..][..CONTEXTS]
    }

    fn codes(&self) -> impl Iterator<Item = Codes> + use<> {
        self.packed_lengths().iter().map(codes_of)
    }

    pub(super) fn lengths(&self) -> &'static [LengthTable] {
        self.book().lengths.get_or_init(|| {
            let mut tables = vec![[[0; FAMILIES]; 256]; PLACES];
            for (context, codes) in self.codes().enumerate() {
                for (token, _, length) in codes {
                    tables[context / FAMILIES][usize::from(token)][context % FAMILIES] =
                        length as u8;
                }
            }
            tables
        })
    }

    pub(super) fn encoding(&self) -> &'static [EncodingTable] {
        self.book().encoding.get_or_init(|| {
            self.codes()
                .map(|codes| EncodingTable::new(&codes))
                .collect()
        })
    }

    #[inline]
    pub(super) fn decoding(&self) -> &'static Decoder {
        self.book()
            .decoding
            .get_or_init(|| Box::new(Decoder::new(self.packed_lengths())))
    }
}

/// The tokens of a context in the order of their codes, with those codes and their lengths.
type Codes = [(u8, u16, u32); 256];

fn codes_of(lengths: &PackedLengths) -> Codes {
    let length = |token: u8| u32::from(lengths[usize::from(token / 2)] >> (token % 2 * 4) & 15);
    let (mut places, mut by_length) = ([0; LONGEST_CODE as usize + 2], [0; 256]);
    (0..=u8::MAX).for_each(|token| places[length(token) as usize + 1] += 1);
    (1..places.len()).for_each(|length| places[length] += places[length - 1]);
    for token in 0..=u8::MAX {
        let place = &mut places[length(token) as usize];
        (by_length[*place], *place) = (token, *place + 1);
    }
    let mut window = 0u16;
    by_length.map(|token| {
        let unused = LONGEST_CODE - length(token);
        window += 1 << unused;
        (token, (window >> unused) - 1, length(token))
    })
}

impl EncodingTable {
    fn new(codes: &Codes) -> EncodingTable {
        let mut table = EncodingTable {
            codes: [0; 256],
            length_bits: [[0; 4]; 3],
        };
        for &(token, code, length) in codes {
            table.codes[usize::from(token)] = (2 * code + 1) << (LONGEST_CODE - length);
            for (place, runs) in table
                .length_bits
                .get_mut(usize::from(token / 64))
                .into_iter()
                .flatten()
                .enumerate()
            {
                *runs |= u64::from(length >> (3 - place) & 1) << (token % 64);
            }
        }
        table
    }

    /// The least length of run from `least` to `most` that has the shortest code.
    #[inline(always)]
    pub(super) fn shortest(&self, then: u8, least: u32, most: u32) -> u32 {
        let mut runs = u64::MAX << (least - 1) & u64::MAX >> (64 - most);
        for longer in self.length_bits[usize::from(then / 64)] {
            runs = std::hint::select_unpredictable(runs & !longer != 0, runs & !longer, runs);
        }
        runs.trailing_zeros() + 1
    }
}

impl Decoder {
    fn new(lengths: &'static [PackedLengths]) -> Decoder {
        let unknown = |_| [const { AtomicU16::new(0) }; 1 << QUICK_BITS];
        let quick = Vec::from_iter((0..CONTEXTS).map(unknown));
        Decoder {
            lengths,
            quick: quick.try_into().expect("there is one for each context"),
            canonical: [const { OnceLock::new() }; CONTEXTS],
        }
    }

    /// Fills the quick table of a context too.
    #[cold]
    fn build(&self, context: usize) -> Box<CanonicalCodes> {
        let mut table = Box::new(CanonicalCodes {
            limits: [0; 16],
            offsets: [0; 16],
            tokens: [0; 256],
        });
        for (place, &(token, code, length)) in codes_of(&self.lengths[context]).iter().enumerate() {
            table.tokens[place] = token;
            table.offsets[length as usize] = (place as u8).wrapping_sub(code as u8);
            table.limits[length as usize] = (code + 1) << (LONGEST_CODE - length);
            if let Some(spare) = QUICK_BITS.checked_sub(length) {
                for entry in &self.quick[context][usize::from(code) << spare..][..1 << spare] {
                    entry.store(u16::from_le_bytes([token, length as u8]), Relaxed);
                }
            }
        }
        (1..16).for_each(|length| {
            table.limits[length] = table.limits[length].max(table.limits[length - 1])
        });
        table
    }

    /// The token whose code starts at the top of some bits, and the length of that code. Every code
    /// is complete, so there always is one.
    #[inline(always)]
    pub(super) fn token(&self, context: usize, bits: u64) -> (u8, u32) {
        let quick = &self.quick[context][(bits >> (64 - QUICK_BITS)) as usize];
        let [token, length] = quick.load(Relaxed).to_le_bytes();
        if length > 0 {
            return (token, length.into());
        }
        // The code may be short after all, if its entry was not filled yet.
        let table = self.canonical[context].get_or_init(|| self.build(context));
        let window = (bits >> (64 - LONGEST_CODE)) as u16;
        let passed = table.limits.iter().map(|&limit| u16::from(window >= limit));
        let length = u32::from(passed.sum::<u16>());
        let place = ((window >> (LONGEST_CODE - length)) as u8)
            .wrapping_add(table.offsets[length as usize]);
        (table.tokens[usize::from(place)], length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_code_is_complete_and_reads_back() {
        for coding in [1, 32, 512].map(|stride| Coding::new(CellKind::Values, stride)) {
            let decoder = Decoder::new(coding.packed_lengths());
            for (context, codes) in coding.codes().enumerate() {
                assert_eq!(
                    decoder.build(context).limits[LONGEST_CODE as usize],
                    1 << LONGEST_CODE
                );
                for (token, code, length) in codes {
                    let bits = u64::from(code) << (64 - length) | 1;
                    assert_eq!(decoder.token(context, bits), (token, length));
                    // As a thread sees it while another fills the quick table.
                    decoder.quick[context][(bits >> (64 - QUICK_BITS)) as usize].store(0, Relaxed);
                    assert_eq!(decoder.token(context, bits), (token, length));
                }
            }
        }
    }

    #[test]
    fn the_lowest_king_is_that_of_the_index() {
        for (kings, squares) in (2..).zip(&*LOWEST_KINGS) {
            let side = crate::index::SideIndex::new(
                crownhead_core::Variant::English,
                crownhead_core::Force::new(0, kings),
            );
            assert_eq!(side.kings().stride(), squares.len() as u64);
            for rank in 0..side.kings().count() {
                assert_eq!(
                    side.kings().unrank(rank).0.0.trailing_zeros(),
                    squares[rank as usize].into()
                );
            }
        }
    }
}
