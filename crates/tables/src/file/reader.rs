use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crownhead_core::{Material, Position, Variant};

use super::Header;
use super::coded::CodedShard;
use super::header::ShardEntry;
use super::listed::{BlockEntry, ListedShard};
use super::source::{Source, SourceReader};
use crate::cache::{BlockCache, PartKey};
use crate::codec::{Block, Packing, checked_payload};
use crate::index::{PageGrid, Placement, SideIndex};
use crate::{Error, Fault, Metric, TableInfo};

/// An open table. Opening checks the header, and each shard's index and each block is checked when
/// it is read, so no unchecked byte reaches a value.
#[derive(Debug)]
pub struct TableFile {
    path: PathBuf,
    source: Source,
    header: Header,
    /// The mover's index, then the opponent's.
    sides: [Arc<SideIndex>; 2],
    levels: [Range<u32>; 2],
    directory: Vec<ShardEntry>,
}

/// Where a position lies in its table, whichever side its page has inside.
pub(crate) struct Location {
    pub(crate) shard: usize,
    pub(crate) grid: PageGrid,
    pub(crate) chunks: [u64; 2],
    /// With the mover outside, then inside.
    pub(crate) cells: [u64; 2],
}

impl Location {
    /// Its shard, that shard's grid, and its chunks.
    #[inline]
    pub(crate) fn page(&self) -> (usize, &PageGrid, [u64; 2]) {
        (self.shard, &self.grid, self.chunks)
    }
}

/// The cells that a reader wants of a page, given whether the mover is its inner side and its size.
pub(crate) trait CellChoice: FnOnce(bool, u64) -> Range<u64> {}
impl<F: FnOnce(bool, u64) -> Range<u64>> CellChoice for F {}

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
            let (source, head) = Source::open(path)?;
            let (header, directory) = Header::parse(&head, source.size())?;
            if header.table() != (variant, material, metric) {
                let (variant, material, metric) = header.table();
                let found = format!("{material}.{metric} of {variant}");
                return Err(Fault::Misplaced(found));
            }
            let levels = sides
                .each_ref()
                .map(|side| *side.levels().start()..side.levels().end() + 1);
            if directory.len() != levels[0].len() * levels[1].len() {
                return Err(Fault::Damaged("its directory"));
            }
            Ok(TableFile {
                path: path.to_owned(),
                source,
                header,
                sides,
                levels,
                directory,
            })
        };
        open().map_err(|fault| Error::new(path, Some((variant, material, metric)), fault))
    }

    /// The header.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// What it says about itself.
    pub(crate) fn info(&self) -> TableInfo {
        TableInfo {
            path: self.path.clone(),
            bytes: self.source.size(),
            limits: self.header.limits,
            census: self.header.census,
        }
    }

    /// A fault of this file, as an error that names it.
    #[cold]
    pub fn error(&self, fault: Fault) -> Error {
        let fault = if self.source.is_torn() {
            Fault::Changed
        } else {
            fault
        };
        Error::new(&self.path, Some(self.header.table()), fault).within(self.header.limits)
    }

    #[inline]
    fn shard_number(&self, [mover, opponent]: [u32; 2]) -> usize {
        let [movers, opponents] = &self.levels;
        (mover - movers.start) as usize * opponents.len() + (opponent - opponents.start) as usize
    }

    #[inline]
    fn grid(&self, levels: [u32; 2]) -> PageGrid {
        PageGrid::new([&self.sides[0], &self.sides[1]], levels)
    }

    #[inline]
    pub(crate) fn is_coded(&self, shard: usize) -> bool {
        self.directory[shard].is_coded
    }

    /// Where a position of this table's material lies. It reads nothing of the file.
    #[inline]
    pub(crate) fn locate(&self, position: &Position) -> Location {
        let place = |side: &SideIndex, color| {
            let pieces = Placement::of(position, color);
            (
                side.locate(pieces.men),
                side.kings().rank(pieces.kings, pieces.royal),
            )
        };
        let ((mover_level, mover_frame), mover_kings) = place(&self.sides[0], position.turn());
        let ((other_level, other_frame), other_kings) = place(&self.sides[1], !position.turn());
        let grid = self.grid([mover_level, other_level]);
        let [movers, others] = &grid.chunkings;
        let chunks = [movers.chunk_of(mover_frame), others.chunk_of(other_frame)];
        let mover = (mover_frame - movers.frames_of(chunks[0]).start, mover_kings);
        let other = (other_frame - others.frames_of(chunks[1]).start, other_kings);
        Location {
            shard: self.shard_number([mover_level, other_level]),
            grid,
            chunks,
            cells: [
                grid.order(chunks, false).cell(mover, other),
                grid.order(chunks, true).cell(other, mover),
            ],
        }
    }

    /// Visits the runs that have one of the chosen cells of a page, and tells whether the mover is
    /// its inner side. `cache` comes with this table's number in it.
    #[inline]
    pub(crate) fn read_page(
        &self,
        (shard, grid, chunks): (usize, &PageGrid, [u64; 2]),
        (cache, table): (&BlockCache, usize),
        choose: impl CellChoice,
        mut visit: impl FnMut(Range<u64>, u16),
    ) -> Result<bool, Error> {
        let (entry, kind) = (self.directory[shard], self.header.cell_kind());
        let read = || {
            if entry.is_coded {
                let file = self.source.reader()?;
                let shard = CodedShard::new(&file, entry, grid, kind)?;
                let page = shard.page(chunks)?;
                page.read(choose(page.mover_is_inner, page.cells), true, visit)?;
                return Ok(page.mover_is_inner);
            }
            let parse = || ListedShard::parse(&self.source.reader()?, entry, kind, *grid);
            let shard = cache.shard(PartKey::Shard(table as u16, shard), parse)?;
            let page = shard.page(chunks);
            let cells = choose(page.mover_is_inner, page.cells);
            let blocks = shard.blocks_from(page.start + cells.start).iter();
            for block in blocks.take_while(|block| block.start < page.start + cells.end) {
                let own =
                    block.start - page.start..block.start - page.start + u64::from(block.cells);
                if let Packing::Constant(value) = block.packing {
                    visit(own, value);
                    continue;
                }
                let [start, end] = [cells.start, cells.end]
                    .map(|cell| (cell.clamp(own.start, own.end) - own.start) as u32);
                let decoded = cache.block(PartKey::Block(table as u16, block.offset), || {
                    self.decode(&self.source.reader()?, block)
                })?;
                decoded.for_each_run(kind, block.cells, start..end, |run, value| {
                    visit(
                        own.start + u64::from(run.start)..own.start + u64::from(run.end),
                        value,
                    );
                });
            }
            Ok(page.mover_is_inner)
        };
        read().map_err(|fault| self.error(fault))
    }

    /// Checks and decompresses a block that is not constant.
    fn decode(&self, file: &SourceReader<'_>, block: &BlockEntry) -> Result<Block, Fault> {
        let bytes = file
            .bytes(block.offset, block.packing.bytes())?
            .into_owned();
        Block::decode(self.header.cell_kind(), block.packing, &bytes, block.cells)
    }

    fn verify_shard(&self, levels: [u32; 2], decode: bool) -> Result<(), Fault> {
        let entry = self.directory[self.shard_number(levels)];
        let kind = self.header.cell_kind();
        let grid = self.grid(levels);
        let file = self.source.reader()?;
        if entry.is_coded {
            return CodedShard::new(&file, entry, &grid, kind)?.verify(entry, decode);
        }
        for block in &ListedShard::parse(&file, entry, kind, grid)?.blocks {
            match block.packing {
                Packing::Constant(_) => {}
                _ if decode => drop(self.decode(&file, block)?),
                _ => drop(checked_payload(
                    &file.bytes(block.offset, block.packing.bytes())?,
                )?),
            }
        }
        Ok(())
    }

    /// Checks every checksum, and with `decode` that every block decodes too.
    ///
    /// # Errors
    /// At the first damage.
    pub fn verify(&self, decode: bool) -> Result<(), Error> {
        let [movers, opponents] = &self.levels;
        let mut shards = movers
            .clone()
            .flat_map(|mover| opponents.clone().map(move |other| [mover, other]));
        shards
            .try_for_each(|levels| self.verify_shard(levels, decode))
            .map_err(|fault| self.error(fault))
    }

    /// A reader of whole pages of one shard. Levels give the mover's first.
    pub fn pages_of(&self, levels: [u32; 2]) -> ShardReader<'_> {
        let shard = self.shard_number(levels);
        ShardReader {
            file: self,
            shard,
            grid: self.grid(levels),
            cache: BlockCache::for_one_shard(),
        }
    }
}

/// Reads the pages of one shard. Chunks give the mover's first.
pub struct ShardReader<'a> {
    file: &'a TableFile,
    shard: usize,
    grid: PageGrid,
    cache: BlockCache,
}

impl ShardReader<'_> {
    /// The header of its table.
    pub fn header(&self) -> &Header {
        &self.file.header
    }

    /// Whether the mover is the inner side of a page.
    ///
    /// # Errors
    /// If the shard's index is damaged.
    pub fn mover_is_inner(&self, chunks: [u64; 2]) -> Result<bool, Error> {
        let page = (self.shard, &self.grid, chunks);
        (self.file).read_page(page, (&self.cache, 0), |_, _| 0..0, |_, _| {})
    }

    /// Visits a range of a page's cells as runs: places within the range, and their value.
    ///
    /// # Errors
    /// If the shard's index or a block is damaged.
    pub fn read_cells(
        &self,
        chunks: [u64; 2],
        cells: Range<u64>,
        mut visit: impl FnMut(Range<usize>, u16),
    ) -> Result<(), Error> {
        let place = |cell: u64| (cell.clamp(cells.start, cells.end) - cells.start) as usize;
        let within = |run: Range<u64>, value| visit(place(run.start)..place(run.end), value);
        let page = (self.shard, &self.grid, chunks);
        (self.file).read_page(page, (&self.cache, 0), |_, _| cells.clone(), within)?;
        Ok(())
    }
}
