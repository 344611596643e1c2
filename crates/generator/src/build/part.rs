//! A solved shard as a record, while it waits for the rest of its table.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use bincode::config::{Config, standard};
use bincode::{BorrowDecode, Encode};
use crownhead_core::{Color, Material, Setup, Variant};
use crownhead_tables::internal::{Header, ShardBytes, ShardWriter, write_table};
use crownhead_tables::{Census, Counts, Metric};

use crate::side::Catalogue;

pub(super) struct Part<'a> {
    fields: PartFields<'a>,
    /// These two follow the fields, but not in a record of format 1.
    unknown: [u64; 2],
    is_coded: bool,
}

#[derive(Encode, BorrowDecode)]
struct PartFields<'a> {
    digest: u64,
    /// Wins, draws and losses: of all positions, then of those without a capture.
    counts: [[u64; 3]; 2],
    /// The plies, then White's pieces, Black's, the kings and the royals.
    longest_win: Option<(u32, [u64; 4])>,
    index: &'a [u8],
    data: &'a [u8],
}

/// Decoding only borrows, so no length in a record can make it allocate.
fn format() -> impl Config {
    standard().with_limit::<{ isize::MAX as usize }>()
}

impl<'a> Part<'a> {
    pub(super) fn encode(census: &Census, mut shard: ShardWriter) -> Vec<u8> {
        let (bytes, counts) = (shard.finish(), [census.counts, census.no_capture]);
        let fields = PartFields {
            digest: census.digest,
            counts: counts.map(|counts| [counts.wins, counts.draws, counts.losses]),
            longest_win: census
                .longest_win
                .map(|(plies, position)| (plies, position.setup().bitboards())),
            index: bytes.index,
            data: bytes.data,
        };
        let unknown = counts.map(|counts| counts.unknown);
        bincode::encode_to_vec((fields, unknown, bytes.is_coded), format())
            .expect("encoding into memory cannot fail")
    }

    pub(super) fn decode(record: &'a [u8]) -> Option<Part<'a>> {
        let (fields, length) = bincode::borrow_decode_from_slice(record, format()).ok()?;
        let (unknown, is_coded) = match &record[length..] {
            [] => ([0, 0], false),
            rest => bincode::decode_from_slice(rest, format()).ok()?.0,
        };
        Some(Part {
            fields,
            unknown,
            is_coded,
        })
    }

    fn census(&self, variant: Variant) -> Census {
        let counts = |place: usize| {
            let [wins, draws, losses] = self.fields.counts[place];
            Counts {
                wins,
                draws,
                losses,
                unknown: self.unknown[place],
            }
        };
        let longest_win = self.fields.longest_win.and_then(|(plies, bitboards)| {
            let setup = Setup::from_bitboards(variant, Color::White, bitboards);
            Some((plies, setup.position().ok()?))
        });
        Census {
            digest: self.fields.digest,
            counts: counts(0),
            no_capture: counts(1),
            longest_win,
        }
    }
}

/// Writes a table from the parts of all its shards, in the order of its file. Returns its size.
pub(super) fn join_parts(
    file: &File,
    (catalogue, material, metric): (&Catalogue, Material, Metric),
    parts: &[Part<'_>],
) -> io::Result<u64> {
    let (variant, mut census) = (catalogue.variant, Census::default());
    for part in parts {
        census += part.census(variant);
    }
    let header = Header {
        variant,
        material,
        metric,
        limits: catalogue.limits_of(material),
        leaves_out_wins: metric == Metric::Dtw,
        census,
    };
    let shards: Vec<_> = parts
        .iter()
        .map(|part| ShardBytes {
            is_coded: part.is_coded,
            index: part.fields.index,
            data: part.fields.data,
        })
        .collect();
    let mut out = BufWriter::with_capacity(1 << 18, file);
    let bytes = write_table(&mut out, &header, &shards)?;
    out.flush().map(|()| bytes)
}
