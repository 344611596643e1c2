//! A checked certificate, indexed so that it can be followed move by move.

use crownhead_core::{Move, Position, Variant};

use crate::follow::each_position;
use crate::{Checker, Claim, Conclusion, Error, Proof};

/// The index gets one part in this many of the memory, and as much again to grow and be sorted.
const INDEX_PART: u64 = 4;

/// A position of which a claim is true.
#[derive(Debug)]
struct Waypoint {
    position: Position,
    /// The claimant's move, by its place among the legal moves.
    choice: Option<u32>,
    /// Among lemmas, the rank below which that move keeps.
    rank: u64,
}

/// What a certificate proves of each of its positions. Only a valid certificate has one.
#[derive(Debug)]
pub struct Guide {
    /// Each claim with its entries, sorted by position.
    strategies: Vec<(Claim, Vec<Waypoint>)>,
    variant: Variant,
    positions: u64,
}

impl Checker<'_> {
    /// Indexes a proof, within the checker's memory.
    ///
    /// # Errors
    /// If the index does not fit, a table is damaged, or the work is cancelled.
    pub fn guide(&self, proof: &Proof) -> Result<Guide, Error> {
        let mut room = self.memory / INDEX_PART / size_of::<Waypoint>() as u64;
        let (root, mut strategies) = (proof.certificate.root(), Vec::new());
        for set in &proof.sets {
            let mut entries = Vec::new();
            let mut visit = |position: Position, played: Option<Move>, rank| {
                room = room.checked_sub(1).ok_or(Error::Memory(self.memory))?;
                let place_of = |played| position.moves().iter().position(|&legal| legal == played);
                entries.push(Waypoint {
                    position,
                    choice: played.and_then(place_of).map(|place| place as u32),
                    rank,
                });
                Ok(())
            };
            let allowance = self.allowance(set.bytes().len() as u64);
            each_position(&root, set, self.tables, &allowance, &mut visit)?;
            // Of a position met twice the lower rank is kept, so that following a win makes progress.
            entries.sort_by_key(|entry| (entry.position, entry.rank));
            entries.dedup_by_key(|entry| entry.position);
            entries.shrink_to_fit();
            strategies.push((set.topic().claim, entries));
        }
        Ok(Guide {
            strategies,
            variant: root.variant(),
            positions: proof.report.positions,
        })
    }
}

impl Guide {
    /// The game of its positions.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The size of its certificate, as a check counts it.
    pub fn positions(&self) -> u64 {
        self.positions
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> u64 {
        let sizes = self
            .strategies
            .iter()
            .map(|(_, entries)| size_of_val(&entries[..]) as u64);
        sizes.sum()
    }

    /// What is proved of a position, if a strategy passes through it.
    pub fn conclusion(&self, position: &Position) -> Option<Conclusion> {
        let is_proved = |claim| self.entries_of(position).any(|(own, _)| own == claim);
        Conclusion::strongest(position.turn(), is_proved)
    }

    /// The move that the mover's own strategy plays in a position. Following a winning strategy
    /// reaches the tables or the end of the game.
    pub fn choice(&self, position: &Position) -> Option<Move> {
        let mut entries = self.entries_of(position);
        let place = entries.find_map(|(_, entry)| entry.choice)?;
        position.moves().get(place as usize).copied()
    }

    fn entries_of(&self, position: &Position) -> impl Iterator<Item = (Claim, &Waypoint)> {
        self.strategies.iter().filter_map(move |(claim, entries)| {
            let place = entries.binary_search_by(|entry| entry.position.cmp(position));
            Some((*claim, &entries[place.ok()?]))
        })
    }
}
