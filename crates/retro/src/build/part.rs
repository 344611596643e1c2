//! A solved shard as a record, while it waits for the rest of its table.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use bincode::config::{Config, standard};
use bincode::{BorrowDecode, Encode};
use crownhead_core::{Color, Material, Setup, SquareSet, Variant};
use crownhead_tables::internal::{Header, ShardBytes, write_table};
use crownhead_tables::{Counts, Metric};

use crate::summary::Summary;

#[derive(Encode, BorrowDecode)]
pub(super) struct Part<'a> {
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
    pub(super) fn encode(summary: &Summary, bytes: &ShardBytes) -> Vec<u8> {
        let squares = |setup: Setup| {
            [setup.white, setup.black, setup.kings, setup.royals].map(|squares| squares.0)
        };
        let part = Part {
            digest: summary.digest,
            counts: [summary.counts, summary.no_capture]
                .map(|counts| [counts.wins, counts.draws, counts.losses]),
            longest_win: summary
                .longest_win
                .map(|(plies, position)| (plies, squares(position.setup()))),
            index: &bytes.index,
            data: &bytes.data,
        };
        bincode::encode_to_vec(part, format()).expect("encoding into memory cannot fail")
    }

    pub(super) fn decode(record: &'a [u8]) -> Option<Part<'a>> {
        bincode::borrow_decode_from_slice(record, format())
            .ok()
            .map(|(part, _)| part)
    }

    fn summary(&self, variant: Variant) -> Summary {
        let [counts, no_capture] = self.counts.map(|[wins, draws, losses]| Counts {
            wins,
            draws,
            losses,
        });
        let longest_win = self.longest_win.and_then(|(plies, squares)| {
            let mut setup = Setup::empty(variant, Color::White);
            [setup.white, setup.black, setup.kings, setup.royals] = squares.map(SquareSet);
            Some((plies, setup.position().ok()?))
        });
        Summary {
            digest: self.digest,
            counts,
            no_capture,
            longest_win,
        }
    }
}

/// Writes a table from the parts of all its shards, in the order of its file. Returns its size.
pub(super) fn join_parts(
    file: &File,
    (variant, material, metric): (Variant, Material, Metric),
    parts: &[Part<'_>],
) -> io::Result<u64> {
    let mut summary = Summary::default();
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
    };
    let shards: Vec<_> = parts.iter().map(|part| (part.index, part.data)).collect();
    let mut out = BufWriter::with_capacity(1 << 18, file);
    let bytes = write_table(&mut out, &header, &shards)?;
    out.flush().map(|()| bytes)
}
