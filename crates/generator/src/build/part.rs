//! A solved shard as a record, while it waits for the rest of its table.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use bincode::config::{Config, standard};
use bincode::{BorrowDecode, Encode};
use crownhead_core::{Color, Material, Setup, SquareSet, Variant};
use crownhead_tables::internal::{Header, ShardBytes, write_table};
use crownhead_tables::{Counts, Metric};

use crate::side::Catalogue;
use crate::summary::Summary;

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
    pub(super) fn encode(summary: &Summary, bytes: ShardBytes<'_>) -> Vec<u8> {
        let squares = |setup: Setup| {
            [setup.white, setup.black, setup.kings, setup.royals].map(|squares| squares.0)
        };
        let fields = PartFields {
            digest: summary.digest,
            counts: [summary.counts, summary.no_capture]
                .map(|counts| [counts.wins, counts.draws, counts.losses]),
            longest_win: summary
                .longest_win
                .map(|(plies, position)| (plies, squares(position.setup()))),
            index: bytes.index,
            data: bytes.data,
        };
        bincode::encode_to_vec((fields, summary.unknown, bytes.is_coded), format())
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

    fn summary(&self, variant: Variant) -> Summary {
        let [counts, no_capture] = self.fields.counts.map(|[wins, draws, losses]| Counts {
            wins,
            draws,
            losses,
        });
        let longest_win = self.fields.longest_win.and_then(|(plies, squares)| {
            let mut setup = Setup::empty(variant, Color::White);
            [setup.white, setup.black, setup.kings, setup.royals] = squares.map(SquareSet);
            Some((plies, setup.position().ok()?))
        });
        Summary {
            digest: self.fields.digest,
            unknown: self.unknown,
            counts,
            no_capture,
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
    let (variant, mut summary) = (catalogue.variant, Summary::default());
    parts
        .iter()
        .for_each(|part| summary.add(&part.summary(variant)));
    let header = Header {
        variant,
        material,
        metric,
        digest: summary.digest,
        counts: summary.counts,
        no_capture: summary.no_capture,
        longest_win: summary.longest_win,
        limits: catalogue.limits_of(material),
        unknown: summary.unknown,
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
