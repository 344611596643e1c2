//! A checked certificate, indexed so that it can be followed move by move.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crownhead_core::{Move, Position, Variant};
use crownhead_tables::Tables;

use crate::check::{check_watched, each_position};
use crate::{Certificate, Claim, Conclusion, Error, Node, Report};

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
    report: Report,
    variant: Variant,
}

impl Guide {
    /// Checks a certificate as [`check`](crate::check()) does, and indexes it, in at most `memory`
    /// bytes. It gives up soon after `stop` is set.
    ///
    /// # Errors
    /// Those of the check, and [`Error::Stopped`].
    pub fn new(
        certificate: &Certificate,
        tables: &Tables,
        memory: u64,
        stop: &AtomicBool,
    ) -> Result<Guide, Error> {
        let mut room = memory / INDEX_PART / size_of::<Waypoint>() as u64;
        let mut strategies: Vec<(Claim, Vec<Waypoint>)> = Vec::new();
        let mut awaits_choice = false;
        let mut watch = |claim: Claim, position: &Position, node: Node| {
            if strategies.last().is_none_or(|last| last.0 != claim) {
                strategies.push((claim, Vec::new()));
            }
            let (_, entries) = strategies.last_mut().expect("one was pushed");
            // Nodes come depth first, so the one after the claimant's turn is where its move leads.
            if let Some(parent) = entries.last_mut().filter(|_| awaits_choice) {
                let leads_here = |&chosen: &Move| parent.position.play(chosen) == *position;
                let place = parent.position.moves().iter().position(leads_here);
                parent.choice = place.map(|place| place as u32);
            }
            awaits_choice = matches!(node, Node::Moves(_)) && position.turn() == claim.side;
            if node != Node::Seen {
                room = room.checked_sub(1).ok_or(Error::Memory(memory))?;
                let (position, choice) = (*position, None);
                entries.push(Waypoint {
                    position,
                    choice,
                    rank: 0,
                });
            }
            Ok(())
        };
        let for_check = memory - 2 * (memory / INDEX_PART);
        let mut go_on = |_| match stop.load(Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let checked = check_watched(certificate, tables, for_check, &mut go_on, &mut watch);
        let report = checked.map_err(|error| match error {
            Error::Memory(_) => Error::Memory(memory),
            other => other,
        })?;
        for set in certificate.sets() {
            let mut entries = Vec::new();
            each_position(
                &certificate.root(),
                set,
                tables,
                &mut |position, played, rank| {
                    room = room.checked_sub(1).ok_or(Error::Memory(memory))?;
                    let place = played.and_then(|played| {
                        position.moves().iter().position(|&legal| legal == played)
                    });
                    entries.push(Waypoint {
                        position,
                        choice: place.map(|place| place as u32),
                        rank,
                    });
                    go_on(0).continue_value().ok_or(Error::Stopped)
                },
            )?;
            strategies.push((set.topic().claim, entries));
        }
        for (_, entries) in &mut strategies {
            // Of a position written twice the first is kept: in a win, it cannot lead to the second.
            entries.sort_by_key(|entry| (entry.position, entry.rank));
            entries.dedup_by_key(|entry| entry.position);
            entries.shrink_to_fit();
        }
        Ok(Guide {
            strategies,
            report,
            variant: tables.variant(),
        })
    }

    /// The game of its positions.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// What the checker found.
    pub fn report(&self) -> &Report {
        &self.report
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
