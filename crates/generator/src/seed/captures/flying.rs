//! The jump of a flying king, which has a choice of landing squares.

use crownhead_core::Direction;
use crownhead_system::vector::{Cpu, Lane};

use super::flight::Flight;
use super::jumper::{Jumper, Party, Room, part};
use crate::score::{QUAD, QuadScores, load, masked, raise_quad, store};
use crate::seed::words::{all_empty, onward_else};
use crate::side::{Columns, Jump};

impl<C: Cpu, const V: usize, const P: usize> Jumper<'_, C, V, P> {
    /// Sets `best` to the scores of a flying king's jump. It may stop behind its victim only in the
    /// columns where no landing square lets it go on.
    #[inline(always)]
    pub(super) fn fly(
        &self,
        columns: &Columns,
        jump: &Jump,
        landed: &Flight,
        party: Party<'_>,
        best: &mut [QuadScores<P>],
        mut room: Room<'_, P>,
    ) {
        let (cpu, quads) = (self.seeder.cpu, columns.quads);
        let (stops, onward) = (room.take_scores(best.len()), room.take_scores(best.len()));
        let flyers = room
            .followers
            .split_off_mut(..party.followers.len())
            .expect("the room was sized for every route");
        flyers.copy_from_slice(party.followers);
        let (mut flight, priority, mut passed) = (*landed, self.priority(landed), jump.passed);
        let mut count = flyers.len();
        best.fill([[0; QUAD]; P]);
        stops.fill([[0; QUAD]; P]);
        while count > 0 {
            let party = self.land(&flight, &mut flyers[..count]);
            let matrix = self.matrix(columns, party);
            self.prefetch_landings(matrix, party, quads);
            let goes_on = columns.last_piece.is_none()
                && self.jump_on(
                    columns,
                    &flight,
                    party.followers,
                    onward,
                    false,
                    room.lend(),
                );
            passed |= flight.at.set();
            for quad in 0..quads {
                let open = all_empty(cpu, columns, passed, quad, Lane::splat(cpu, u64::MAX));
                for follower in party.followers {
                    let stop = self.stop(matrix, follower.landing * quads + quad, priority);
                    raise_quad::<C, V, P>(
                        cpu,
                        &mut part(stops, follower.place, quads)[quad],
                        &masked(stop, open),
                    );
                    let further = match columns.last_piece {
                        Some(last) => self.take_last(columns, last, &flight, follower.others),
                        None if goes_on => load(cpu, &part(onward, follower.place, quads)[quad]),
                        None => continue,
                    };
                    raise_quad::<C, V, P>(
                        cpu,
                        &mut part(best, follower.place, quads)[quad],
                        &masked(further, open),
                    );
                }
            }
            let Some(further) = self.fly_further(&flight, jump.direction) else {
                break;
            };
            flight = further;
            for place in 0..std::mem::take(&mut count) {
                let flies_on = !flyers[place].others.contains(flight.at);
                flyers[count] = flyers[place];
                count += usize::from(flies_on);
            }
        }
        for quad in 0..best.len() {
            let scores =
                onward_else::<V, P, QUAD, _>(&load(cpu, &best[quad]), load(cpu, &stops[quad]));
            store(&mut best[quad], &scores);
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
