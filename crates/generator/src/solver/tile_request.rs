//! Solves one tile of a seeded unit for its distances to conversion.

use std::sync::{Arc, OnceLock};

use crownhead_system::vector::Cpu;

use super::{Seeded, Solver};
use crate::Error;
use crate::arena::Arena;
use crate::conversions::{Extent, Wins};
use crate::matrix::ShardId;
use crate::score::WDL_PLANES;
use crate::tile::{Shape, plies_to_conversion};
use crate::unit::shapes;

/// Names a tile, and receives its distances.
pub(crate) struct TileRequest {
    pub(crate) shard: ShardId,
    /// A frame of each side, in the order of the shard's unit.
    pub(crate) frames: [u64; 2],
    pub(crate) halves: OnceLock<Vec<Wins>>,
}

impl<C: Cpu> Solver<'_, C> {
    pub(super) fn solve_conversions(
        &self,
        seeded: &Seeded<'_>,
        request: &TileRequest,
        spare: &mut [u64],
    ) -> Result<(), Error> {
        let chunks = [0, 1].map(|side| seeded.chunkings[side].chunk_of(request.frames[side]));
        let shapes = shapes(&seeded.chunkings, chunks, WDL_PLANES);
        let mut own_arena = Arena::default();
        let spare = if shapes[0].is_large() {
            spare
        } else {
            own_arena.words(shapes.iter().map(Shape::total_words).sum())?
        };
        let ([mut first, mut second], windows, first_slots) =
            seeded.lay_out(chunks, WDL_PLANES, spare);
        first.load(self.cpu, windows[0]);
        second.load(self.cpu, windows[1]);
        let extent = |place: usize| {
            let (side, level) = self.catalogue.level(seeded.unit.0[place]);
            Extent {
                index: Arc::clone(&side.index),
                level,
                slots: seeded.chunkings[place].slots_of(chunks[place]),
            }
        };
        let is_diagonal = seeded.wanted.len() == 1 && chunks[0] == chunks[1];
        let (mut halves, mut winning, mut losing) = (Vec::new(), &mut first, &mut second);
        for (winner, loser) in [(0, 1), (1, 0)]
            .into_iter()
            .take(if is_diagonal { 1 } else { 2 })
        {
            let sides = [loser, winner].map(|side| (seeded.levels[side], first_slots[side]));
            let has_no_move = |row, column| self.position(sides, [row, column]).moves().is_empty();
            let plies = plies_to_conversion(
                self.cpu,
                (winning, &seeded.moves[winner]),
                (losing, &seeded.moves[loser]),
                has_no_move,
            )?;
            halves.push(Wins {
                rows: extent(winner),
                columns: extent(loser),
                plies,
            });
            std::mem::swap(&mut winning, &mut losing);
        }
        request.halves.get_or_init(|| halves);
        Ok(())
    }
}
