use std::io;

use zstd::zstd_safe::CParameter;

use super::runs::Cursor;
use super::segments::SegmentWriter;
use super::tokeniser::{self, ChangeFinder};
use super::{CellBits, CellKind, Coding, Packing, STRETCH_CELLS, distances, varint};

/// More tokens in a block spread its fixed cost further, but make a cold probe slower.
const BLOCK_TOKENS: usize = 2048;
/// Below this size zstd's own header outweighs what it saves.
const SMALLEST_COMPRESSED: usize = 48;

/// The blocks of a page, or of a stretch of one.
#[derive(Debug, Default)]
pub struct PageBytes {
    /// The cells and the packing of each block.
    pub(crate) blocks: Vec<(u32, Packing)>,
    pub(crate) data: Vec<u8>,
}

impl PageBytes {
    /// A page whose cells all have one value.
    pub fn constant(cells: u64, value: u16) -> PageBytes {
        let starts = (0..cells).step_by(STRETCH_CELLS as usize);
        let blocks = starts.map(|start| {
            (
                (cells - start).min(STRETCH_CELLS) as u32,
                Packing::Constant(value),
            )
        });
        PageBytes {
            blocks: blocks.collect(),
            data: Vec::new(),
        }
    }

    /// The page made of these stretches.
    pub fn join(stretches: Vec<PageBytes>) -> PageBytes {
        let joined = stretches.into_iter().reduce(|mut page, next| {
            page.blocks.extend(next.blocks);
            page.data.extend(next.data);
            page
        });
        joined.unwrap_or_default()
    }

    /// Appends the page to the index and the data of a shard.
    pub(crate) fn write(&self, mover_is_inner: bool, index: &mut Vec<u8>, data: &mut Vec<u8>) {
        varint::push(
            index,
            (self.blocks.len() as u64) << 1 | u64::from(mover_is_inner),
        );
        for (place, &(cells, packing)) in self.blocks.iter().enumerate() {
            if place + 1 < self.blocks.len() {
                varint::push(index, cells.into());
            }
            varint::push(index, packing.code());
        }
        data.extend_from_slice(&self.data);
    }
}

/// Turns stretches of cells into blocks. It keeps its buffers, so have one for each thread.
pub struct Encoder {
    runs_compressor: zstd::bulk::Compressor<'static>,
    distances_compressor: zstd::bulk::Compressor<'static>,
    changes: ChangeFinder,
    segments: SegmentWriter,
    tokens: Vec<u8>,
    content: Vec<u8>,
    frame: Vec<u8>,
}

impl Encoder {
    /// An encoder with empty buffers.
    ///
    /// # Errors
    /// If zstd cannot allocate its state.
    pub fn new() -> io::Result<Encoder> {
        let mut runs_compressor = zstd::bulk::Compressor::new(1)?;
        runs_compressor.set_parameter(CParameter::ContentSizeFlag(false))?;
        // Tokens gain from zstd's entropy coding. Short matches among them cost more than they save.
        runs_compressor.set_parameter(CParameter::MinMatch(7))?;
        Ok(Encoder {
            runs_compressor,
            distances_compressor: zstd::bulk::Compressor::new(1)?,
            changes: ChangeFinder::default(),
            segments: SegmentWriter::default(),
            tokens: Vec::new(),
            content: Vec::new(),
            frame: Vec::with_capacity(2 * super::MOST_CONTENT),
        })
    }

    /// Encodes a stretch of a page of values or bounds. It is inlined to use the caller's CPU features.
    ///
    /// # Errors
    /// If zstd fails.
    #[inline(always)]
    pub fn encode_values(&mut self, kind: CellKind, bits: &CellBits<'_>) -> io::Result<PageBytes> {
        let runs = kind.alphabet().ok_or(io::ErrorKind::InvalidInput)?;
        let changes = self.changes.find(bits);
        if changes.is_empty() {
            return Ok(PageBytes::constant(
                bits.cells.into(),
                bits.first_value().into(),
            ));
        }
        let state = tokeniser::write_tokens(runs, bits, changes, &mut self.tokens);
        let (mut cursor, mut page) = (Cursor { cell: 0, state }, PageBytes::default());
        let even_share = self
            .tokens
            .len()
            .div_ceil(self.tokens.len().div_ceil(BLOCK_TOKENS));
        for tokens in self.tokens.chunks(even_share) {
            self.content.clear();
            self.content.push(cursor.state);
            self.content.extend_from_slice(tokens);
            let start = cursor.cell;
            tokens
                .iter()
                .for_each(|&token| runs.pass(&mut cursor, token));
            let packing = pack(
                &mut self.runs_compressor,
                &self.content,
                &mut self.frame,
                &mut page.data,
            )?;
            page.blocks.push(((cursor.cell - start) as u32, packing));
        }
        Ok(page)
    }

    /// As [`encode_values`](Self::encode_values), in fixed codes. The stretch starts at `first_cell` of its page.
    #[inline(always)]
    pub fn encode_in_codes(
        &mut self,
        coding: Coding,
        first_cell: u64,
        bits: &CellBits<'_>,
    ) -> PageBytes {
        let (changes, mut data) = (self.changes.find(bits), Vec::new());
        if changes.is_empty() {
            return PageBytes::constant(bits.cells.into(), bits.first_value().into());
        }
        let blocks = self
            .segments
            .write(coding, first_cell, bits, changes, &mut data);
        PageBytes {
            blocks: vec![(bits.cells, Packing::Coded(blocks, data.len() as u32))],
            data,
        }
    }

    /// Encodes a stretch of a distance page: 0 for a draw, the plies plus one, or [`HOLE`](super::HOLE).
    ///
    /// # Errors
    /// If zstd fails.
    pub fn encode_distances(&mut self, cells: &[u16]) -> io::Result<PageBytes> {
        let mut page = PageBytes::default();
        for cells in cells.chunks(distances::BLOCK_CELLS) {
            let packing = match distances::write(cells, &mut self.content) {
                Some(only) => Packing::Constant(only),
                None => pack(
                    &mut self.distances_compressor,
                    &self.content,
                    &mut self.frame,
                    &mut page.data,
                )?,
            };
            page.blocks.push((cells.len() as u32, packing));
        }
        Ok(page)
    }
}

/// Appends a block's content to `data` in its shorter form, with a checksum.
fn pack(
    compressor: &mut zstd::bulk::Compressor<'_>,
    content: &[u8],
    frame: &mut Vec<u8>,
    data: &mut Vec<u8>,
) -> io::Result<Packing> {
    frame.clear();
    let compressed = content.len() >= SMALLEST_COMPRESSED
        && compressor.compress_to_buffer(content, frame)? < content.len();
    let payload = if compressed { frame } else { content };
    data.extend_from_slice(payload);
    data.extend_from_slice(&crc32fast::hash(payload).to_le_bytes());
    let bytes = payload.len() as u32 + 4;
    Ok(if compressed {
        Packing::Zstd(bytes)
    } else {
        Packing::Plain(bytes)
    })
}
