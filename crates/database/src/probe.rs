//! Bare values at the speed of the tables, for engines and for batches.

use crownhead_core::{Bounds, Color, Position, Setup, SetupError, Square, SquareSet, Variant};
use rayon::prelude::*;

use crate::database::FEW_PIECES;
use crate::{Database, Error, ErrorKind, Monitor, Progress, Tables, Work};

/// The rows that a thread takes at a time. A batch of no more stays on the caller's thread.
const CHUNK: usize = 1024;
/// The chunks between two reports, for each thread.
const CHUNKS_EACH: usize = 64;

/// A position as another program holds it, not yet checked. Bit `i` is the [`Square`] with index `i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bitboards {
    /// All of White's pieces.
    pub white: u64,
    /// All of Black's pieces.
    pub black: u64,
    /// The kings of both sides.
    pub kings: u64,
    /// The royal pieces of both sides, in a game that has them.
    pub royals: u64,
    /// 1 if White is to move, and 0 if Black is.
    pub white_to_move: u64,
}

impl Bitboards {
    /// Checks them.
    ///
    /// # Errors
    /// If they are no position of this game. The cause names the bit and the square.
    #[inline]
    pub fn position(self, variant: Variant) -> Result<Position, Error> {
        let turn = match self.white_to_move {
            0 => Color::Black,
            1 => Color::White,
            other => {
                let cause = format!("white_to_move is {other}, but must be 0 or 1");
                return Err(ErrorKind::BadPosition.because(cause));
            }
        };
        let mut setup = Setup::empty(variant, turn);
        [setup.white, setup.black, setup.kings, setup.royals] =
            [self.white, self.black, self.kings, self.royals].map(SquareSet);
        setup.position().map_err(|error| refusal(error, variant))
    }
}

#[cold]
fn refusal(error: SetupError, variant: Variant) -> Error {
    use SetupError::{KingOfNoSide, OffBoard, Uncrowned, UsedTwice};
    let place = |square: Square| match variant.board().squares().contains(square) {
        true => format!(
            "bit {}, square {}",
            square.index(),
            variant.square_name(square)
        ),
        false => format!("bit {}", square.index()),
    };
    ErrorKind::BadPosition.because(match error {
        OffBoard(square) | UsedTwice(square) | KingOfNoSide(square) | Uncrowned(_, square) => {
            format!("{error} ({})", place(square))
        }
        _ => error.to_string(),
    })
}

/// From the fields in their order, as a row of an array has them.
impl From<[u64; 5]> for Bitboards {
    #[inline]
    fn from([white, black, kings, royals, white_to_move]: [u64; 5]) -> Bitboards {
        Bitboards {
            white,
            black,
            kings,
            royals,
            white_to_move,
        }
    }
}

impl From<&Position> for Bitboards {
    fn from(position: &Position) -> Bitboards {
        Bitboards {
            white: position.pieces(Color::White).0,
            black: position.pieces(Color::Black).0,
            kings: position.kings().0,
            royals: position.royals().0,
            white_to_move: (position.turn() == Color::White).into(),
        }
    }
}

/// Probes the tables that a [`Database`] had when this was made, from any number of threads.
///
/// It plays forced captures out. Unlike a query, it does not otherwise look at a position's moves.
#[derive(Clone)]
pub struct Prober {
    db: Database,
    tables: Tables,
}

impl Database {
    /// A prober of the game's tables as they are now.
    ///
    /// # Errors
    /// If the directory cannot be listed.
    pub fn prober(&self) -> Result<Prober, Error> {
        Ok(Prober {
            db: self.clone(),
            tables: Tables(self.tables_of(self.variant())?),
        })
    }
}

impl Prober {
    /// The tables.
    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    /// What the tables prove for the side to move.
    ///
    /// # Errors
    /// If the bitboards are no position, it is [not admitted](Database::admit), or a table is damaged.
    #[inline]
    pub fn probe(&self, bitboards: Bitboards) -> Result<Bounds, Error> {
        Ok(self.tables.0.probe_bounds(&self.admitted(bitboards)?)?)
    }

    /// As [`probe`](Self::probe), but `None` where that would touch a file.
    ///
    /// # Errors
    /// As [`probe`](Self::probe).
    #[inline]
    pub fn probe_cached(&self, bitboards: Bitboards) -> Result<Option<Bounds>, Error> {
        Ok(self.tables.0.probe_cached(&self.admitted(bitboards)?)?)
    }

    /// As [`probe`](Self::probe) for each row, in parallel.
    ///
    /// # Errors
    /// That of the first row that fails, which it names, from 0. Also if it is cancelled.
    pub fn probe_all<R: Copy + Into<Bitboards> + Sync>(
        &self,
        rows: &[R],
        monitor: &Monitor,
    ) -> Result<Vec<Bounds>, Error> {
        let mut found = vec![Bounds::UNKNOWN; rows.len()];
        let fill = |first: usize, chunk: &mut [Bounds]| {
            monitor.go_on()?;
            let at = |row: usize, error: Error| error.at(format_args!("row {row}"));
            // With the checks out of the way, one probe's wait for memory overlaps the next.
            let mut positions = Vec::with_capacity(chunk.len());
            let checked = (first..first + chunk.len()).try_for_each(|row| {
                let admitted = self.admitted(rows[row].into());
                positions.push(admitted.map_err(|error| at(row, error))?);
                Ok(())
            });
            for ((bounds, position), row) in chunk.iter_mut().zip(&positions).zip(first..) {
                let probed = self.tables.0.probe_bounds(position);
                *bounds = probed.map_err(|error| at(row, error.into()))?;
            }
            checked
        };
        if rows.len() <= CHUNK {
            return fill(0, &mut found).map(|()| found);
        }
        let (mut done, step) = (0, CHUNK * CHUNKS_EACH * rayon::current_num_threads());
        for part in found.chunks_mut(step) {
            let chunks = part.par_chunks_mut(CHUNK).enumerate();
            chunks
                .find_map_first(|(nth, chunk)| fill(done + nth * CHUNK, chunk).err())
                .map_or(Ok(()), Err)?;
            done += part.len();
            monitor.report(Progress::Working(
                Work::Probing,
                done as u64,
                rows.len() as u64,
            ));
        }
        Ok(found)
    }

    #[inline]
    fn admitted(&self, bitboards: Bitboards) -> Result<Position, Error> {
        let position = bitboards.position(self.tables.variant())?;
        // A probe of a crowded board ends at once, unless there is a capture to play out.
        if position.occupied().len() > FEW_PIECES && position.can_capture(position.turn()) {
            self.db.admit(&position)?;
        }
        Ok(position)
    }
}
