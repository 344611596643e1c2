//! Follows the routes of one piece.
//!
//! Each jump supposes a victim and moves on to the columns of the level without it, where the route
//! goes on or ends in a solved matrix. The scores found there are then spread back over the columns
//! that had the victim.

use crownhead_core::{Color, KingRange, Rules, Square, SquareSet};
use crownhead_system::vector::{Cpu, Lane};
use crownhead_system::vectorised;

use super::flight::Flight;
use super::landing::ManLandings;
use crate::bits::broadcast;
use crate::matrix::{PackedRows, ShardId};
use crate::score::{QUAD, QuadScores, Scores, load, masked, raise_word, store};
use crate::seed::priority::Priorities;
use crate::seed::row::reached;
use crate::seed::spread::{spread, spread_word};
use crate::seed::words::{all_empty, onward_else, wins_in};
use crate::seed::{Movers, Seeder, TaskRow};
use crate::side::{BitMap, ColumnMap, Columns, Jump, Kind, LevelId, Removal};

/// A row in which a route is open so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Follower {
    /// The mover's other pieces.
    pub(super) others: SquareSet,
    /// Its place among the rows of the task.
    pub(super) task_row: u32,
    /// Its place in the scores that its next jump raises.
    pub(super) place: u32,
    /// Its place in the scores that its last jump raises.
    pub(super) parent: u32,
    /// The row in which the capture would end here.
    pub(super) landing: usize,
}

impl Follower {
    #[inline(always)]
    pub(super) fn new(others: SquareSet, task_row: usize) -> Follower {
        let (task_row, place) = (task_row as u32, task_row as u32);
        Follower {
            others,
            task_row,
            place,
            ..Follower::default()
        }
    }
}

/// The rows that have made a jump, and the level on which they have landed.
#[derive(Clone, Copy)]
pub(super) struct Party<'a> {
    pub(super) followers: &'a [Follower],
    pub(super) level: LevelId,
}

/// The memory that the rest of a route may use.
pub(super) struct Room<'a, const P: usize> {
    pub(super) scores: &'a mut [QuadScores<P>],
    pub(super) followers: &'a mut [Follower],
}

impl<'a, const P: usize> Room<'a, P> {
    #[inline(always)]
    pub(super) fn lend(&mut self) -> Room<'_, P> {
        Room {
            scores: self.scores,
            followers: self.followers,
        }
    }

    #[inline(always)]
    pub(super) fn take_scores(&mut self, quads: usize) -> &'a mut [QuadScores<P>] {
        self.scores
            .split_off_mut(..quads)
            .expect("the room was sized for every route")
    }
}

pub(super) struct Jumper<'a, C, const V: usize, const P: usize> {
    pub(super) seeder: &'a Seeder<'a, C>,
    pub(super) movers: Movers<'a>,
    priorities: &'a Priorities,
    rules: Rules,
    pub(super) crowning_row: SquareSet,
    pub(super) rows: &'a [TaskRow],
    pub(super) man_landings: &'a ManLandings,
    pub(super) piece: Kind,
    /// Where the piece started.
    pub(super) origin: Square,
}

#[inline(always)]
pub(super) fn words<L: Lane<1>, const P: usize>(lanes: [L; P]) -> Scores<P> {
    let mut scores = [0; P];
    for plane in 0..P {
        [scores[plane]] = lanes[plane].words();
    }
    scores
}

/// One follower's part of the scores of a party.
#[inline(always)]
pub(super) fn part<T>(scores: &mut [T], place: u32, quads: usize) -> &mut [T] {
    &mut scores[place as usize * quads..][..quads]
}

/// Copies the followers that have no piece on a path. Returns their number.
#[inline(always)]
pub(super) fn passing(followers: &[Follower], path: SquareSet, passed: &mut [Follower]) -> usize {
    let mut count = 0;
    for follower in followers {
        passed[count] = Follower {
            parent: follower.place,
            place: count as u32,
            ..*follower
        };
        count += usize::from(!follower.others.intersects(path));
    }
    count
}

impl<'a, C: Cpu, const V: usize, const P: usize> Jumper<'a, C, V, P> {
    pub(super) fn new(
        seeder: &'a Seeder<'a, C>,
        movers: Movers<'a>,
        priorities: &'a Priorities,
        rows: &'a [TaskRow],
        man_landings: &'a ManLandings,
    ) -> Self {
        let variant = seeder.catalogue.variant;
        Jumper {
            seeder,
            movers,
            priorities,
            rules: *variant.rules(),
            crowning_row: variant.board().crowning_row(Color::White),
            rows,
            man_landings,
            piece: Kind::Man,
            origin: Square::new(0).expect("every board has a first square"),
        }
    }

    /// Raises `best` by every next jump. It holds scores only if `found`, and the result says the same.
    #[inline(always)]
    pub(super) fn jump_on(
        &self,
        columns: &Columns,
        flight: &Flight,
        followers: &[Follower],
        best: &mut [QuadScores<P>],
        mut found: bool,
        room: Room<'_, P>,
    ) -> bool {
        let (passed, spare) = room.followers.split_at_mut(followers.len());
        let mut room = Room {
            followers: spare,
            ..room
        };
        for jump in columns.jumps(flight.at, flight.is_king) {
            if jump.path.intersects(flight.barred) {
                continue;
            }
            let count = passing(followers, jump.path, passed);
            if count == 0 {
                continue;
            }
            if !std::mem::replace(&mut found, true) {
                best.fill([[0; QUAD]; P]);
            }
            let landed = flight.after(jump, &self.rules, self.crowning_row);
            let party = self.land(&landed, &mut passed[..count]);
            for removal in columns.removals_of(jump) {
                let (landed, room) = (landed.with_victim(removal.victim), room.lend());
                self.jump(columns, (jump, removal), &landed, party, best, room);
            }
        }
        found
    }

    /// Raises `best` by one jump over one victim. The recursion passes through here.
    #[inline(always)]
    fn jump(
        &self,
        columns: &Columns,
        (jump, removal): (&Jump, &Removal),
        landed: &Flight,
        party: Party<'_>,
        best: &mut [QuadScores<P>],
        mut room: Room<'_, P>,
    ) {
        let cpu = self.seeder.cpu;
        vectorised!(cpu, jump, move || {
            // A German king flies to its victim, but halts right behind it.
            let flies_on = self.rules.king_range == KingRange::Flying && landed.is_king;
            let smaller = match (&removal.remainder, &removal.mapping) {
                (None, ColumnMap::Bits(map)) => {
                    return self.take_royal(columns, (jump, map), landed, party, best);
                }
                (Some(smaller), ColumnMap::Bits(map))
                    if smaller.last_piece.is_some() && !flies_on =>
                {
                    return self.stop_by_last([columns, smaller], (jump, map), landed, party, best);
                }
                (smaller, _) => smaller.as_ref().expect("only single columns end the game"),
            };
            let scores = room.take_scores(party.followers.len() * smaller.quads);
            if flies_on {
                self.fly(smaller, jump, landed, party, scores, room.lend());
            } else {
                self.stop_or_go_on(smaller, jump, landed, party, scores, room.lend());
            }
            for follower in party.followers {
                let scores = part(scores, follower.place, smaller.quads);
                let best = part(best, follower.parent, columns.quads);
                spread::<C, V, P>(cpu, &removal.mapping, scores, best, room.scores);
            }
        });
    }

    /// Sets `scores` to those of a jump with one landing square.
    #[inline(always)]
    fn stop_or_go_on(
        &self,
        columns: &Columns,
        jump: &Jump,
        landed: &Flight,
        party: Party<'_>,
        scores: &mut [QuadScores<P>],
        room: Room<'_, P>,
    ) {
        let (cpu, quads, matrix) = (self.seeder.cpu, columns.quads, self.matrix(columns, party));
        self.prefetch_landings(matrix, party, quads);
        let goes_on = !landed.must_stop
            && self.jump_on(columns, landed, party.followers, scores, false, room);
        let (free, priority) = (&columns.empty(landed.at)[..quads], self.priority(landed));
        for follower in party.followers {
            let scores = part(scores, follower.place, quads);
            for quad in 0..quads {
                let mut best = self.stop(matrix, follower.landing * quads + quad, priority);
                if goes_on {
                    best = onward_else::<V, P, QUAD, _>(&load(cpu, &scores[quad]), best);
                }
                let open = all_empty(
                    cpu,
                    columns,
                    jump.passed,
                    quad,
                    Lane::load(cpu, &free[quad]),
                );
                store(&mut scores[quad], &masked(best, open));
            }
        }
    }

    /// Raises `best` by a jump with one landing square that leaves one piece.
    #[inline(always)]
    fn stop_by_last(
        &self,
        [columns, smaller]: [&Columns; 2],
        (jump, map): (&Jump, &BitMap),
        landed: &Flight,
        party: Party<'_>,
        best: &mut [QuadScores<P>],
    ) {
        let (cpu, matrix) = (self.seeder.cpu, self.matrix(smaller, party));
        let (last, empty) = (smaller.last_piece.unwrap_or(Kind::Man), |square| {
            smaller.empty(square)[0][0]
        });
        let free =
            (jump.passed.into_iter()).fold(empty(landed.at), |free, square| free & empty(square));
        for follower in party.followers {
            let (solved, mut stop) = (
                reached::<C, V>(cpu, matrix.as_ref(), follower.landing),
                self.priority::<1, C::Narrow>(landed),
            );
            for plane in 0..V {
                stop[plane] = Lane::splat(cpu, solved[plane].words()[0]);
            }
            let scores = onward_else::<V, P, 1, _>(
                &self.take_last(smaller, last, landed, follower.others),
                stop,
            );
            let scores = words(masked(scores, Lane::splat(cpu, free)));
            spread_word::<C, V, P>(cpu, scores, map, part(best, follower.parent, columns.quads));
        }
    }

    #[inline(always)]
    fn take_royal(
        &self,
        columns: &Columns,
        (jump, map): (&Jump, &BitMap),
        landed: &Flight,
        party: Party<'_>,
        best: &mut [QuadScores<P>],
    ) {
        let cpu = self.seeder.cpu;
        for deposit in &map.deposits {
            let (word, needed) = (deposit.word as usize, jump.passed | landed.at.set());
            let free = all_empty(
                cpu,
                columns,
                needed,
                word / QUAD,
                Lane::splat(cpu, deposit.mask),
            );
            let taken = C::Narrow::splat(cpu, free.words()[word % QUAD]);
            let scores = words(wins_in::<V, P, 1, _>(self.priority(landed), taken));
            for follower in party.followers {
                raise_word::<V, P>(part(best, follower.parent, columns.quads), word, &scores);
            }
        }
    }

    /// The scores of taking a side's last piece, in every word of a lane. Most routes end here, so it
    /// has no branch to mispredict.
    #[inline(always)]
    pub(super) fn take_last<const N: usize, L: Lane<N, Cpu = C>>(
        &self,
        columns: &Columns,
        last: Kind,
        flight: &Flight,
        others: SquareSet,
    ) -> [L; P] {
        let mut taken = 0;
        for four in columns.final_jumps(flight.at, flight.is_king) {
            for jump in 0..4 {
                let is_barred = four.paths[jump].intersects(flight.barred | others);
                taken |= std::hint::select_unpredictable(is_barred, 0, four.columns[jump]);
            }
        }
        let taken = L::splat(self.seeder.cpu, if flight.must_stop { 0 } else { taken });
        wins_in::<V, P, N, L>(self.priority(&flight.with_victim(last)), taken)
    }

    /// Scores that hold only the priority of a capture that ends here.
    #[inline(always)]
    pub(super) fn priority<const N: usize, L: Lane<N, Cpu = C>>(&self, flight: &Flight) -> [L; P] {
        let priority = if P == V + 1 {
            1
        } else {
            self.priorities
                .of(self.piece != Kind::Man, flight.victims, flight.king_victims)
        };
        let mut scores = [L::splat(self.seeder.cpu, 0); P];
        for plane in V..P {
            scores[plane] = L::splat(self.seeder.cpu, broadcast(priority, plane - V));
        }
        scores
    }

    /// Starts to fetch the rows that [`stop`](Self::stop) will read for a party.
    #[inline(always)]
    pub(super) fn prefetch_landings(
        &self,
        matrix: Option<PackedRows<'_>>,
        party: Party<'_>,
        quads: usize,
    ) {
        if let Some(matrix) = matrix {
            for follower in party.followers {
                matrix.prefetch::<C, V>(self.seeder.cpu, follower.landing * quads);
            }
        }
    }

    /// The scores of ending the capture in one quad of a matrix.
    #[inline(always)]
    pub(super) fn stop(
        &self,
        matrix: Option<PackedRows<'_>>,
        quad: usize,
        mut priority: [C::Medium; P],
    ) -> [C::Medium; P] {
        priority[..V].copy_from_slice(&reached::<C, V>(self.seeder.cpu, matrix.as_ref(), quad));
        priority
    }

    /// The solved matrix in which a party lands against these columns, unless the build leaves it out.
    #[inline(always)]
    pub(super) fn matrix(&self, columns: &Columns, party: Party<'_>) -> Option<PackedRows<'a>> {
        let (catalogue, rows, columns) = (self.seeder.catalogue, party.level, columns.id);
        let matrix = self.seeder.smaller.get(rows, columns).copied();
        let smaller = || ShardId { rows, columns }.material(catalogue);
        assert!(matrix.is_some() || !catalogue.leads_into(self.seeder.smaller.below, smaller()));
        matrix
    }
}
