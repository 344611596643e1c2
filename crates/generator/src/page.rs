//! Reads a solved tile in the order of a page, to encode it or to compare it with a stored one.

mod differences;
mod gather;

use std::ops::Range;

use crownhead_system::vector::Cpu;
use crownhead_system::vectorised;
use crownhead_tables::Census;
use crownhead_tables::internal::{
    CellBits, CellKind, Coding, Encoder, PageBytes, PageGrid, PageOrder, STRETCH_CELLS, ShardReader,
};
use rayon::prelude::*;

pub(crate) use self::differences::{Comparison, Differences};
use self::gather::{changes_within_words, distance_cells, gather};
use crate::Error;
use crate::arena::Pool;
use crate::score::DTW_PLANES;
use crate::tile::{Half, Plane};

/// One side to move in a solved tile. Each pair gives the mover's part first.
#[derive(Clone, Copy)]
pub(crate) struct Page<'a, C> {
    pub(crate) cpu: C,
    pub(crate) halves: [&'a Half<'a>; 2],
    pub(crate) grid: PageGrid,
    pub(crate) chunks: [u64; 2],
    pub(crate) stores_threats: bool,
    pub(crate) kind: CellKind,
    pub(crate) has_fixed_codes: bool,
}

/// The buffers of one thread.
pub(crate) struct Desk {
    encoder: Encoder,
    /// The stored cells of a stretch, then the planes of their values.
    planes: [Vec<u64>; 1 + DTW_PLANES],
    cells: Vec<u16>,
}

impl Desk {
    fn new() -> Result<Desk, Error> {
        let encoder = Encoder::new().map_err(Error::Compression)?;
        Ok(Desk {
            encoder,
            planes: Default::default(),
            cells: Vec::new(),
        })
    }
}

fn cell_bits(planes: &[Vec<u64>], cells: u32) -> CellBits<'_> {
    CellBits {
        stored: &planes[0],
        wins: &planes[1],
        holds: &planes[2],
        cells,
    }
}

impl<C: Cpu> Page<'_, C> {
    fn has_distances(&self) -> bool {
        self.kind == CellKind::Distances
    }

    fn order(&self, mover_is_inner: bool) -> PageOrder {
        self.grid.order(self.chunks, mover_is_inner)
    }

    fn stretches(&self, mover_is_inner: bool) -> Vec<Range<u64>> {
        let cells = self.order(mover_is_inner).cells();
        (0..cells)
            .step_by(STRETCH_CELLS as usize)
            .map(|start| start..cells.min(start + STRETCH_CELLS))
            .collect()
    }

    /// The planes that make a stretch, each with whether it must be inverted: what is stored, then
    /// wins and holds, or wins and distances.
    fn source(&self, mover_is_inner: bool, number: usize) -> (Plane, bool) {
        match (number, mover_is_inner) {
            (0, false) if self.stores_threats => (Plane::Quiet, false),
            (0, _) => (Plane::Stored, false),
            (1, false) => (Plane::Wins, false),
            (1, true) => (Plane::OpponentFails, true),
            (_, false) if self.has_distances() => (Plane::Distance(number - 2), false),
            (_, true) if self.has_distances() => (Plane::Seed(number - 2), false),
            (_, false) => (Plane::Holds, false),
            (_, true) => (Plane::OpponentLoses, true),
        }
    }

    /// Reads a stretch onto the desk. Of distances, the wins are read as draws unless `with_wins`.
    fn read(&self, mover_is_inner: bool, cells: &Range<u64>, with_wins: bool, desk: &mut Desk) {
        let half = self.halves[usize::from(mover_is_inner)];
        let order = self.order(mover_is_inner);
        let planes = &mut desk.planes;
        for (number, target) in planes[..=half.shape.planes].iter_mut().enumerate() {
            let (plane, invert) = self.source(mover_is_inner, number);
            target.resize((cells.end - cells.start).div_ceil(64) as usize, 0);
            target.last_mut().into_iter().for_each(|last| *last = 0);
            vectorised!(self.cpu, gather_page, || gather(
                half,
                plane,
                invert,
                &order,
                cells.clone(),
                target
            ));
        }
        if self.has_distances() {
            vectorised!(self.cpu, distance_cells, || distance_cells(
                planes,
                with_wins,
                &mut desk.cells
            ));
            desk.cells.truncate((cells.end - cells.start) as usize);
        }
    }

    /// Whether the page is smaller with the mover as its inner side.
    fn prefers_mover_inner(&self) -> bool {
        if self.has_distances() {
            return self.grid.inner_stride(true) > self.grid.inner_stride(false);
        }
        let changes = |mover_is_inner: bool| {
            let half = self.halves[usize::from(mover_is_inner)];
            let planes = [0, 1, 2].map(|number| self.source(mover_is_inner, number).0);
            vectorised!(self.cpu, count_changes, || changes_within_words(
                half, planes
            ))
        };
        let as_outer = changes(false);
        as_outer > 0 && changes(true) < as_outer
    }

    /// Encodes a stretch that was read.
    fn encode_stretch(
        &self,
        mover_is_inner: bool,
        cells: &Range<u64>,
        desk: &mut Desk,
    ) -> Result<PageBytes, Error> {
        let encoded = if self.has_distances() {
            desk.encoder.encode_distances(&desk.cells)
        } else {
            let bits = cell_bits(&desk.planes, (cells.end - cells.start) as u32);
            if self.has_fixed_codes {
                let coding = Coding::new(self.kind, self.grid.inner_stride(mover_is_inner));
                let encoder = &mut desk.encoder;
                return Ok(vectorised!(self.cpu, encode_in_codes, || encoder
                    .encode_in_codes(coding, cells.start, &bits)));
            }
            vectorised!(self.cpu, encode_values, || desk
                .encoder
                .encode_values(self.kind, &bits))
        };
        encoded.map_err(Error::Compression)
    }

    /// Encodes the page in the order that suits it. Returns whether the mover is its inner side.
    pub(crate) fn encode(
        &self,
        census: &Census,
        desks: &Pool<Desk>,
    ) -> Result<(bool, PageBytes), Error> {
        let quiet = census.no_capture;
        let values = [quiet.losses, quiet.draws, quiet.wins, quiet.unknown];
        let only = values.iter().position(|&count| count == quiet.total());
        let only = match self.has_distances() {
            true => (quiet.losses == 0).then_some(0),
            false => only,
        };
        if let Some(only) = only {
            let cells = self.order(false).cells();
            return Ok((false, PageBytes::constant(cells, only as u16)));
        }
        let inner = self.prefers_mover_inner();
        let encode = |cells| {
            desks.with(Desk::new, |desk| {
                self.read(inner, &cells, false, desk);
                self.encode_stretch(inner, &cells, desk)
            })
        };
        let stretches: Vec<_> = self
            .stretches(inner)
            .into_par_iter()
            .map(encode)
            .collect::<Result<_, _>>()?;
        Ok((inner, PageBytes::join(stretches)))
    }

    /// Compares the page with the one in a file.
    pub(crate) fn compare(
        &self,
        file: &ShardReader<'_>,
        desks: &Pool<Desk>,
    ) -> Result<Comparison, Error> {
        let inner = match file.mover_is_inner(self.chunks) {
            Ok(inner) => inner,
            Err(damage) => return Ok(Err(damage)),
        };
        let compare = |cells: Range<u64>| {
            desks.with(Desk::new, |desk| {
                self.read(inner, &cells, true, desk);
                let (bits, mut differences) = (cell_bits(&desk.planes, 0), Differences::default());
                let read = file.read_cells(self.chunks, cells, |run, value| {
                    if self.has_distances() {
                        differences.compare_distances(
                            &desk.cells[run],
                            value,
                            file.header().leaves_out_wins,
                        );
                    } else {
                        differences.compare_values(&bits, run, value);
                    }
                });
                Ok(read.map(|()| differences))
            })
        };
        let stretches = self.stretches(inner).into_par_iter().map(compare);
        let mut sum = Ok(Differences::default());
        for stretch in stretches.collect::<Result<Vec<_>, _>>()? {
            Differences::merge(&mut sum, stretch);
        }
        Ok(sum)
    }
}
