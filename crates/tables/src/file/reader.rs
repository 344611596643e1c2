use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crownhead_core::{Material, Position, Variant};

use super::Header;
use super::header::ShardEntry;
use super::mapping::Guarded;
use super::shard::{BlockEntry, Shard};
use crate::codec::{Block, Packing};
use crate::index::{Chunking, Placement, SideIndex};
use crate::{Error, Fault, Metric};

/// An open table. Opening checks the header, and each shard's index and each block is checked when
/// it is read, so no unchecked byte reaches a value.
#[derive(Debug)]
pub struct TableFile {
    path: PathBuf,
    bytes: Guarded,
    header: Header,
    /// The mover's index, then the opponent's.
    sides: [Arc<SideIndex>; 2],
    levels: [Range<u32>; 2],
    directory: Vec<ShardEntry>,
    shards: Vec<OnceLock<Shard>>,
}

impl TableFile {
    /// Opens the file that should hold the table of these sides, the mover's first. A bound table
    /// stands in the place of a win/draw/loss table, and its header tells them apart.
    ///
    /// # Errors
    /// If it cannot be read, has a damaged header, or holds another table.
    pub fn open(
        path: &Path,
        variant: Variant,
        metric: Metric,
        sides: [Arc<SideIndex>; 2],
    ) -> Result<TableFile, Error> {
        let material = Material {
            mover: sides[0].force(),
            opponent: sides[1].force(),
        };
        let open = || {
            let bytes = Guarded::open(path)?;
            let (header, directory) = Header::parse(&bytes)?;
            if (header.variant, header.material, header.metric) != (variant, material, metric) {
                let Header {
                    variant,
                    material,
                    metric,
                    ..
                } = header;
                return Err(Fault::Misplaced(format!(
                    "{material}.{metric} of {variant}"
                )));
            }
            let levels = sides
                .each_ref()
                .map(|side| *side.levels().start()..side.levels().end() + 1);
            if directory.len() != levels[0].len() * levels[1].len() {
                return Err(Fault::Damaged("its directory"));
            }
            let shards = directory.iter().map(|_| OnceLock::new()).collect();
            Ok(TableFile {
                path: path.to_owned(),
                bytes,
                header,
                sides,
                levels,
                directory,
                shards,
            })
        };
        open().map_err(|fault| Error::new(path, Some((variant, material, metric)), fault))
    }

    /// The header.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The size of the file.
    pub fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    /// A fault of this file, as an error that names it.
    #[cold]
    pub fn error(&self, fault: Fault) -> Error {
        let Header {
            variant,
            material,
            metric,
            ..
        } = self.header;
        let fault = if self.bytes.is_torn() {
            Fault::Changed
        } else {
            fault
        };
        Error::new(&self.path, Some((variant, material, metric)), fault).within(self.header.limits)
    }

    #[inline]
    fn shard_number(&self, [mover, opponent]: [u32; 2]) -> usize {
        let [movers, opponents] = &self.levels;
        (mover - movers.start) as usize * opponents.len() + (opponent - opponents.start) as usize
    }

    fn parse_shard(&self, levels: [u32; 2]) -> Result<Shard, Error> {
        let chunkings = [(0, 1), (1, 0)].map(|(own, other)| {
            Chunking::new(
                &self.sides[own],
                levels[own],
                self.sides[other].slots(levels[other]),
            )
        });
        let entry = self.directory[self.shard_number(levels)];
        Shard::parse(&self.bytes, entry, self.header.cell_kind(), chunkings)
            .map_err(|fault| self.error(fault))
    }

    #[inline]
    fn shard(&self, levels: [u32; 2]) -> Result<&Shard, Error> {
        let slot = &self.shards[self.shard_number(levels)];
        match slot.get() {
            Some(shard) => Ok(shard),
            None => self
                .parse_shard(levels)
                .map(|shard| slot.get_or_init(|| shard)),
        }
    }

    /// The block that holds a position of this table's material, and its cell in that block.
    #[inline]
    pub(crate) fn locate(&self, position: &Position) -> Result<(&BlockEntry, u32), Error> {
        let (mover, other) = (
            Placement::of(position, position.turn()),
            Placement::of(position, !position.turn()),
        );
        let [mover_side, other_side] = &self.sides;
        let ((mover_level, mover_frame), (other_level, other_frame)) =
            (mover_side.locate(mover.men), other_side.locate(other.men));
        let (mover_kings, other_kings) = (
            mover_side.kings().rank(mover.kings, mover.royal),
            other_side.kings().rank(other.kings, other.royal),
        );
        let shard = self.shard([mover_level, other_level])?;
        let [movers, others] = &shard.chunkings;
        let chunks = [movers.chunk_of(mover_frame), others.chunk_of(other_frame)];
        let mover = (mover_frame - movers.frames_of(chunks[0]).start, mover_kings);
        let other = (other_frame - others.frames_of(chunks[1]).start, other_kings);
        let page = shard.page(chunks);
        let cell = if page.mover_is_inner {
            page.order.cell(other, mover)
        } else {
            page.order.cell(mover, other)
        };
        let block = &shard.blocks_from(page.start + cell)[0];
        Ok((block, (page.start + cell - block.start) as u32))
    }

    /// Checks and decompresses a block that is not constant.
    pub(crate) fn decode(&self, block: &BlockEntry) -> Result<Block, Error> {
        let bytes = &self.bytes[block.offset as usize..][..block.packing.bytes()];
        Block::decode(self.header.cell_kind(), block.packing, bytes, block.cells)
            .map_err(|fault| self.error(fault))
    }

    /// Checks every checksum, and with `decode` that every block decodes too.
    ///
    /// # Errors
    /// At the first damage.
    pub fn verify(&self, decode: bool) -> Result<(), Error> {
        let [movers, opponents] = &self.levels;
        for levels in movers
            .clone()
            .flat_map(|mover| opponents.clone().map(move |other| [mover, other]))
        {
            for block in &self.parse_shard(levels)?.blocks {
                match block.packing {
                    Packing::Constant(_) => {}
                    _ if decode => drop(self.decode(block)?),
                    packing => {
                        let bytes = &self.bytes[block.offset as usize..][..packing.bytes()];
                        Block::checked_payload(bytes).map_err(|fault| self.error(fault))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether the mover is the inner side of a page. Levels and chunks give the mover's first.
    ///
    /// # Errors
    /// If the shard's index is damaged.
    pub fn mover_is_inner(&self, levels: [u32; 2], chunks: [u64; 2]) -> Result<bool, Error> {
        Ok(self.shard(levels)?.page(chunks).mover_is_inner)
    }

    /// Visits a range of a page's cells as runs: places within the range, and their value.
    ///
    /// # Errors
    /// If the shard's index or a block is damaged.
    pub fn read_cells(
        &self,
        levels: [u32; 2],
        chunks: [u64; 2],
        cells: Range<u64>,
        mut visit: impl FnMut(Range<usize>, u16),
    ) -> Result<(), Error> {
        let shard = self.shard(levels)?;
        let start = shard.page(chunks).start;
        let cells = start + cells.start..start + cells.end;
        for block in shard
            .blocks_from(cells.start)
            .iter()
            .take_while(|block| block.start < cells.end)
        {
            let mut at = block.start;
            let mut visit_run = |length: u32, value| {
                let run = [at, at + u64::from(length)];
                let [start, end] =
                    run.map(|cell| (cell.clamp(cells.start, cells.end) - cells.start) as usize);
                visit(start..end, value);
                at = run[1];
            };
            match block.packing {
                Packing::Constant(value) => visit_run(block.cells, value),
                _ => self.decode(block)?.for_each_run(
                    self.header.cell_kind(),
                    block.cells,
                    visit_run,
                ),
            }
        }
        Ok(())
    }
}
