//! The jump of a flying king, which has a choice of landing squares.

use crownhead_core::Direction;
use crownhead_system::vector::Cpu;

use super::{Flight, Jumper};
use crate::score::{Scores, masked, raise};
use crate::seed::words::{all_empty, clear, onward_else, with_priority};
use crate::side::{Columns, Jump};

impl<C: Cpu, const V: usize, const P: usize> Jumper<'_, C, V, P> {
    /// Sets `best` to the scores of a flying king's jump. It may stop behind its victim only in the
    /// columns where no landing square lets it go on.
    #[inline(always)]
    pub(super) fn land_flying(
        &self,
        columns: &Columns,
        jump: &Jump,
        landed: &Flight,
        best: &mut [Scores<P>],
        spare: &mut [Scores<P>],
    ) {
        let (stops, spare) = spare.split_at_mut(columns.words);
        let (onward, spare) = spare.split_at_mut(columns.words);
        let (mut flight, priority, mut passed) = (*landed, self.priority(landed), jump.passed);
        clear(best);
        clear(stops);
        loop {
            let row = self.row(columns, columns.words, self.landing(&flight));
            let goes_on = match columns.last_piece {
                Some(last) => {
                    onward[0] = self.take_last(columns, last, &flight);
                    true
                }
                None => self.jump_on(columns, &flight, onward, false, spare),
            };
            passed |= flight.at.set();
            for word in 0..columns.words {
                let open = all_empty(columns, passed, word, u64::MAX);
                raise::<V, P>(
                    &mut stops[word],
                    &masked(
                        with_priority::<V, P>(row, columns.words, word, priority),
                        open,
                    ),
                );
                if goes_on {
                    raise::<V, P>(&mut best[word], &masked(onward[word], open));
                }
            }
            let Some(further) = self.fly_further(&flight, jump.direction) else {
                break;
            };
            flight = further;
        }
        for word in 0..columns.words {
            best[word] = onward_else::<V, P>(&best[word], stops[word]);
        }
    }

    /// The flight on the next landing square. It must turn there: the first landing square has
    /// already found every jump straight on.
    #[inline(always)]
    fn fly_further(&self, flight: &Flight, direction: Direction) -> Option<Flight> {
        let board = self.seeder.catalogue.variant.board();
        let at = board
            .neighbour(flight.at, direction)
            .filter(|&at| !flight.blocked.contains(at))?;
        Some(Flight {
            at,
            barred: flight.blocked | flight.at.set() | board.step(at.set(), direction),
            ..*flight
        })
    }
}
