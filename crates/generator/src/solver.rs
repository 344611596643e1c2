//! Solves a unit: seeds it, sweeps its tiles, and makes their pages into shards.

mod tile_request;

use crownhead_core::{Color, Position, Setup, SquareSet};
use crownhead_system::vector::Cpu;
use crownhead_tables::internal::{
    CellKind, Chunking, PageBytes, PageGrid, ShardReader, ShardWriter, has_fixed_codes,
    stores_threats,
};
use crownhead_tables::{Census, Metric};
use rayon::prelude::*;

pub(crate) use self::tile_request::TileRequest;
use crate::arena::{Arena, Pool, shared};
use crate::matrix::{PackedMatrix, PackedRows, Packer, ShardId, SmallerMatrices};
use crate::page::{Comparison, Desk, Differences, Page};
use crate::score::FLAG_PLANES;
use crate::seed::{CaptureBuffers, Seeder};
use crate::side::{Catalogue, Columns};
use crate::tile::{Half, RowMoves, Shape, Tally, Tile, Window};
use crate::unit::{Unit, shapes};
use crate::{Error, score};

/// What to do with a shard's values.
pub(crate) enum Wanted<'a> {
    /// Only its matrix is needed.
    Nothing,
    Encoded,
    ComparedWith(Box<ShardReader<'a>>),
    /// Only the distances to conversion of one tile. Nothing else of the unit is solved.
    Conversions(&'a TileRequest),
}

/// A solved shard.
pub(crate) struct Solved<'a> {
    pub(crate) id: ShardId,
    /// Only if it is read later.
    pub(crate) matrix: Option<PackedMatrix<'a>>,
    pub(crate) census: Census,
    /// Empty unless it was [`Wanted::Encoded`].
    pub(crate) bytes: ShardWriter,
    /// The result of [`Wanted::ComparedWith`].
    pub(crate) comparison: Comparison,
}

struct SolvedPage {
    /// The shard's place in its unit, then the mover's chunk and the opponent's.
    place: (usize, [u64; 2]),
    census: Census,
    mover_is_inner: bool,
    bytes: PageBytes,
    comparison: Comparison,
}

/// What every unit of a stage shares.
pub(crate) struct Solver<'a, C> {
    cpu: C,
    catalogue: &'a Catalogue,
    metric: Metric,
    smaller: &'a SmallerMatrices<'a>,
    tile_arenas: Pool<Arena>,
    capture_buffers: Pool<CaptureBuffers>,
    desks: Pool<Desk>,
}

/// A unit that is seeded.
struct Seeded<'a> {
    unit: Unit,
    levels: [&'a Columns; 2],
    chunkings: [Chunking; 2],
    moves: [RowMoves<'a>; 2],
    /// The whole matrix whose rows are each side. They are the same one where the sides are.
    windows: [Window<'a>; 2],
    wanted: &'a [Wanted<'a>],
}

impl<'a> Seeded<'a> {
    /// A tile's halves in `spare`, their parts of the matrices, and the first slot of each one's rows.
    fn lay_out<'t>(
        &self,
        chunks: [u64; 2],
        planes: usize,
        mut spare: &'t mut [u64],
    ) -> ([Half<'t>; 2], [Window<'a>; 2], [usize; 2]) {
        let halves = shapes(&self.chunkings, chunks, planes).map(|shape| Half {
            shape,
            words: spare
                .split_off_mut(..shape.total_words())
                .expect("the arena was sized for it"),
        });
        let first_slots =
            [0, 1].map(|side| self.chunkings[side].slots_of(chunks[side]).start as usize);
        let windows = [0, 1].map(|side| {
            let whole = self.windows[side];
            let skipped = first_slots[side] * self.windows[side].row_words;
            let scores = &whole.scores[skipped * planes..];
            let flags = &whole.flags[skipped * FLAG_PLANES..];
            Window {
                scores,
                flags,
                first_word: first_slots[1 - side] / 64,
                ..whole
            }
        });
        (halves, windows, first_slots)
    }
}

impl<'s, C: Cpu> Solver<'s, C> {
    pub(crate) fn new(
        cpu: C,
        catalogue: &'s Catalogue,
        metric: Metric,
        smaller: &'s SmallerMatrices<'s>,
    ) -> Self {
        Solver {
            cpu,
            catalogue,
            metric,
            smaller,
            tile_arenas: Pool::default(),
            capture_buffers: Pool::default(),
            desks: Pool::default(),
        }
    }

    /// Solves a unit in `arena`. For each of its shards, `successors` has the matrices that a step and
    /// a crowning of the side of its rows lead to, and `wanted` what to do with its values.
    pub(crate) fn solve<'a>(
        &self,
        unit: Unit,
        successors: &[[Option<PackedRows<'_>>; 2]],
        wanted: &[Wanted<'_>],
        is_read: impl Fn(ShardId) -> bool,
        arena: &'a mut Arena,
    ) -> Result<Vec<Solved<'a>>, Error> {
        let (catalogue, planes) = (self.catalogue, score::planes(self.metric));
        let mut spare = arena.words(unit.working_words(catalogue, self.metric) as usize)?;
        let levels = unit.0.map(|id| catalogue.columns(id));
        let mut take = |words: u64, planes: usize| {
            spare
                .split_off_mut(..words as usize * planes)
                .expect("the arena was sized for it")
        };
        let sizes = unit.shards().map(|shard| shard.plane_words(catalogue));
        let mut matrices: Vec<_> = sizes
            .map(|words| (take(words, planes), take(words, FLAG_PLANES)))
            .collect();
        let groups: Vec<_> = unit
            .shards()
            .map(|shard| take(shard.shape(catalogue, self.metric).group_words(), 1))
            .collect();
        matrices
            .par_iter_mut()
            .zip(successors)
            .enumerate()
            .try_for_each(|(side, ((scores, flags), &successors))| {
                let (movers, columns) = (&*levels[side], &*levels[1 - side]);
                Seeder {
                    cpu: self.cpu,
                    catalogue,
                    movers,
                    columns,
                    smaller: self.smaller,
                    buffers: &self.capture_buffers,
                    successors,
                }
                .seed(planes, scores, flags)
            })?;
        let windows = matrices
            .iter_mut()
            .enumerate()
            .map(|(side, (scores, flags))| Window {
                scores: shared(scores),
                flags: shared(flags),
                row_words: levels[1 - side].words,
                first_word: 0,
            });
        let windows: Vec<_> = windows.collect();
        let seeded = Seeded {
            unit,
            levels: [&levels[0], &levels[1]],
            chunkings: unit.chunkings(catalogue),
            moves: levels
                .each_ref()
                .map(|level| RowMoves::new(catalogue, level)),
            windows: [windows[0], windows[windows.len() - 1]],
            wanted,
        };
        for wanted in wanted {
            if let Wanted::Conversions(request) = wanted {
                return self
                    .solve_conversions(&seeded, request, spare)
                    .map(|()| Vec::new());
            }
        }
        let mut pages = self.solve_tiles(&seeded, spare)?;
        pages.sort_unstable_by_key(|page| page.place);
        let mut solved = Vec::new();
        for ((id, (scores, flags)), groups) in unit.shards().zip(matrices).zip(groups) {
            let (shape, levels) = (id.shape(catalogue, self.metric), id.levels(catalogue));
            let packer = Packer {
                cpu: self.cpu,
                shape,
                levels,
            };
            let (digest, matrix) = if is_read(id) {
                let (digest, matrix) = packer.pack(scores, flags, groups);
                (digest, Some(matrix))
            } else {
                (packer.digest(scores), None)
            };
            let census = Census {
                digest,
                ..Census::default()
            };
            solved.push(Solved {
                id,
                matrix,
                census,
                bytes: self.writer(id),
                comparison: Ok(Differences::default()),
            });
        }
        for page in pages {
            let shard = &mut solved[page.place.0];
            shard.census += page.census;
            Differences::merge(&mut shard.comparison, page.comparison);
            if let Wanted::Encoded = wanted[page.place.0] {
                shard.bytes.push_page(&page.bytes, page.mover_is_inner);
            }
        }
        Ok(solved)
    }

    fn writer(&self, shard: ShardId) -> ShardWriter {
        let catalogue = self.catalogue;
        if !has_fixed_codes(catalogue.variant, self.metric) {
            return ShardWriter::default();
        }
        let sides = [shard.columns, shard.rows].map(|id| &*catalogue.level(id).0.index);
        ShardWriter::coded(PageGrid::new(sides, shard.levels(catalogue)))
    }

    /// Large tiles go one after another in `spare`, each on all threads. Small ones get a thread each.
    fn solve_tiles(
        &self,
        seeded: &Seeded<'_>,
        spare: &mut [u64],
    ) -> Result<Vec<SolvedPage>, Error> {
        let [firsts, seconds] = seeded.chunkings.map(|chunking| chunking.count());
        let is_mirror_of_another =
            |&[first, second]: &[u64; 2]| seeded.wanted.len() == 1 && second < first;
        let tiles = (0..firsts).flat_map(|first| (0..seconds).map(move |second| [first, second]));
        let shapes = |chunks| shapes(&seeded.chunkings, chunks, score::planes(self.metric));
        let (large, small): (Vec<_>, Vec<_>) = tiles
            .filter(|chunks| !is_mirror_of_another(chunks))
            .partition(|&chunks| shapes(chunks)[0].is_large());
        let solve_small = |chunks| {
            let words = shapes(chunks).iter().map(Shape::total_words).sum();
            self.tile_arenas.with(
                || Ok(Arena::default()),
                |arena| self.solve_tile(seeded, chunks, arena.words(words)?),
            )
        };
        let mut pages: Vec<_> = small
            .into_par_iter()
            .map(solve_small)
            .collect::<Result<_, _>>()?;
        for chunks in large {
            pages.push(self.solve_tile(seeded, chunks, spare)?);
        }
        Ok(pages.into_iter().flatten().collect())
    }

    fn solve_tile(
        &self,
        seeded: &Seeded<'_>,
        chunks: [u64; 2],
        spare: &mut [u64],
    ) -> Result<Vec<SolvedPage>, Error> {
        let planes = score::planes(self.metric);
        let stores_threats = stores_threats(self.catalogue.variant, self.metric);
        let (halves, windows, first_slots) = seeded.lay_out(chunks, planes, spare);
        let is_diagonal = seeded.wanted.len() == 1 && chunks[0] == chunks[1];
        let mut tile = Tile {
            cpu: self.cpu,
            halves,
            moves: seeded.moves.each_ref(),
            is_diagonal,
        };
        let tallies = tile.solve(windows, stores_threats)?;
        let [rows, columns] = seeded.unit.0;
        let material = ShardId { rows, columns }.material(self.catalogue);
        let kind = CellKind::of(self.metric, self.catalogue.limits_of(material));
        let sides = [[0, 1], [1, 0]]
            .into_iter()
            .take(if is_diagonal { 1 } else { 2 });
        let pages = sides.map(|sides: [usize; 2]| {
            let page = Page {
                cpu: self.cpu,
                halves: sides.map(|side| &tile.halves[side]),
                grid: PageGrid {
                    chunkings: sides.map(|side| seeded.chunkings[side]),
                },
                has_fixed_codes: has_fixed_codes(self.catalogue.variant, self.metric),
                chunks: sides.map(|side| chunks[side]),
                stores_threats,
                kind,
            };
            let census = self.census_of(
                &tallies[sides[0]],
                sides.map(|side| (seeded.levels[side], first_slots[side])),
            );
            self.finish_page(seeded, &page, sides[1] % seeded.wanted.len(), census)
        });
        pages.collect()
    }

    /// `sides` has the level and the first slot of the mover's chunk, then the opponent's.
    fn census_of(&self, tally: &Tally, sides: [(&Columns, usize); 2]) -> Census {
        let longest_win = tally
            .longest_win
            .map(|(plies, row, column)| (plies, self.position(sides, [row, column])));
        Census {
            digest: 0,
            counts: tally.counts,
            no_capture: tally.no_capture,
            longest_win,
        }
    }

    /// The position of a cell, with White to move.
    fn position(&self, sides: [(&Columns, usize); 2], slots: [usize; 2]) -> Position {
        let (variant, board) = (self.catalogue.variant, self.catalogue.variant.board());
        let [white, black]: [[SquareSet; 3]; 2] = [0, 1].map(|place| {
            let (level, slot) = (sides[place].0, sides[place].1 + slots[place]);
            let side = self.catalogue.level(level.id).0;
            let (kings, royal) = side.king_sets().placements[slot % side.stride()];
            [
                level.frames[slot / side.stride()] | kings | royal,
                kings,
                royal,
            ]
        });
        let black = black.map(|squares| board.rotate(squares));
        let sets = [white[0], black[0], white[1] | black[1], white[2] | black[2]];
        let setup = Setup::from_bitboards(variant, Color::White, sets.map(|set| set.0));
        setup.position().expect("a valid cell is a position")
    }

    fn finish_page(
        &self,
        seeded: &Seeded<'_>,
        page: &Page<'_, C>,
        shard: usize,
        census: Census,
    ) -> Result<SolvedPage, Error> {
        let mut solved = SolvedPage {
            place: (shard, page.chunks),
            census,
            mover_is_inner: false,
            bytes: PageBytes::default(),
            comparison: Ok(Differences::default()),
        };
        match &seeded.wanted[shard] {
            Wanted::Nothing | Wanted::Conversions(_) => {}
            Wanted::Encoded => {
                (solved.mover_is_inner, solved.bytes) = page.encode(&census, &self.desks)?
            }
            Wanted::ComparedWith(file) => solved.comparison = page.compare(file, &self.desks)?,
        }
        Ok(solved)
    }
}
