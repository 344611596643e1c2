//! The best capture of one row, for all columns at once.
//!
//! The row fixes the capturing side, so its piece can follow every route over the board. Each jump
//! supposes a victim and moves on to the columns of the level without it, where the route goes on
//! or ends in a solved matrix. The scores found there are then spread back over the columns that
//! had the victim.

use crownhead_core::{Color, Crowning, Direction, KingRange, Square, SquareSet};
use crownhead_tables::internal::Placement;

use super::priority::Priorities;
use super::{Movers, Seeder, read};
use crate::bits::broadcast;
use crate::score::{Scores, masked, raise};
use crate::side::{Columns, Kind, Removal};
use crate::vector::Cpu;

/// The buffers that one jump holds while the route goes on.
const BUFFERS_PER_JUMP: usize = 3;

/// The columns that have a capture, in scores that carry a priority above their `V` planes.
#[inline(always)]
pub(super) fn exist<const V: usize, const P: usize>(scores: &Scores<P>) -> u64 {
    scores[V..].iter().fold(0, |any, plane| any | plane)
}

/// A capture in progress.
#[derive(Clone, Copy)]
struct Flight {
    at: Square,
    is_king: bool,
    /// The mover's other pieces, and victims that are still on the board.
    blocked: SquareSet,
    heading: Option<Direction>,
    /// The piece flew on past the square behind its victim, which already covers a jump straight on.
    overshot: bool,
    victims: u32,
    king_victims: u64,
}

/// Follows the routes of one piece.
struct Jumper<'a, C, const V: usize, const P: usize> {
    seeder: &'a Seeder<'a, C>,
    movers: Movers<'a>,
    priorities: &'a Priorities,
    /// The row's frame, which only a man's capture changes.
    frame: usize,
    /// The row without the piece.
    others: Placement,
    piece: Kind,
}

/// Finds the best captures of rows, with buffers that it keeps.
pub(super) struct Captures<'a, C, const V: usize, const P: usize> {
    jumper: Jumper<'a, C, V, P>,
    buffers: Vec<Scores<P>>,
}

impl<'a, C: Cpu, const V: usize, const P: usize> Captures<'a, C, V, P> {
    pub(super) fn new(
        seeder: &'a Seeder<'a, C>,
        movers: Movers<'a>,
        priorities: &'a Priorities,
    ) -> Self {
        let deeper = seeder
            .columns
            .remainder_words
            .iter()
            .map(|words| BUFFERS_PER_JUMP * (words + 1));
        let jumper = Jumper {
            seeder,
            movers,
            priorities,
            frame: 0,
            others: Placement::default(),
            piece: Kind::Man,
        };
        Captures {
            jumper,
            buffers: vec![[0; P]; seeder.columns.words + deeper.sum::<usize>()],
        }
    }

    /// The priority and score of each column's best capture, or `None` if no column has one.
    /// Columns that overlap the row hold rubbish.
    #[inline(always)]
    pub(super) fn best(&mut self, pieces: Placement, frame: usize) -> Option<&[Scores<P>]> {
        let (jumper, mut found) = (&mut self.jumper, false);
        let columns = jumper.seeder.columns;
        let (best, spare) = self.buffers.split_at_mut(columns.words);
        jumper.frame = frame;
        for at in pieces.occupied() {
            let rest = !at.set();
            jumper.others = Placement {
                men: pieces.men & rest,
                kings: pieces.kings & rest,
                royal: pieces.royal & rest,
            };
            jumper.piece = match (pieces.men.contains(at), pieces.kings.contains(at)) {
                (true, _) => Kind::Man,
                (_, true) => Kind::King,
                _ => Kind::Royal,
            };
            let (is_king, blocked) = (jumper.piece != Kind::Man, jumper.others.occupied());
            let flight = Flight {
                at,
                is_king,
                blocked,
                heading: None,
                overshot: false,
                victims: 0,
                king_victims: 0,
            };
            found = jumper.jump_on(columns, &flight, best, found, spare);
        }
        found.then_some(best)
    }
}

impl<C: Cpu, const V: usize, const P: usize> Jumper<'_, C, V, P> {
    /// Raises `best` by every next jump. It holds scores only if `found`, and the result says the same.
    #[inline(always)]
    fn jump_on(
        &self,
        columns: &Columns,
        flight: &Flight,
        best: &mut [Scores<P>],
        mut found: bool,
        spare: &mut [Scores<P>],
    ) -> bool {
        let variant = self.seeder.catalogue.variant;
        let (board, rules) = (variant.board(), variant.rules());
        for direction in Direction::ALL {
            if !flight.is_king
                && !rules.men_capture_backward
                && board.is_backward(direction, Color::White)
                || flight.heading == Some(direction.reverse())
                || flight.overshot && flight.heading == Some(direction)
            {
                continue;
            }
            let free_after = |square| {
                board
                    .neighbour(square, direction)
                    .filter(|&next| !flight.blocked.contains(next))
            };
            let (mut passed, mut next) = (SquareSet::EMPTY, free_after(flight.at));
            while let Some(victim) = next
                && let Some(behind) = free_after(victim)
            {
                for removal in columns.removals(victim) {
                    let takes_king = removal.victim != Kind::Man;
                    if takes_king && !flight.is_king && !rules.men_capture_kings {
                        continue;
                    }
                    if !std::mem::replace(&mut found, true) {
                        best.fill([0; P]);
                    }
                    let landed = Flight {
                        at: behind,
                        is_king: flight.is_king,
                        blocked: if rules.victims_leave_at_once {
                            flight.blocked
                        } else {
                            flight.blocked | victim.set()
                        },
                        heading: Some(direction),
                        overshot: false,
                        victims: flight.victims + 1,
                        king_victims: flight.king_victims << 1 | u64::from(takes_king),
                    };
                    match &removal.remainder {
                        None => self.end_game(columns, removal, &landed, passed, best),
                        Some((smaller, sources)) => {
                            self.jump(removal, (smaller, sources), &landed, passed, best, spare)
                        }
                    }
                }
                passed |= victim.set();
                next = (flight.is_king && rules.kings_fly()).then_some(behind);
            }
        }
        found
    }

    /// Scores that hold only the priority of a capture that ends here.
    #[inline(always)]
    fn priority(&self, flight: &Flight) -> Scores<P> {
        let by_king = self.piece != Kind::Man;
        let priority = if P == V + 1 {
            1
        } else {
            self.priorities
                .of(by_king, flight.victims, flight.king_victims)
        };
        let mut scores = [0; P];
        (V..P).for_each(|plane| scores[plane] = broadcast(priority, plane - V));
        scores
    }

    /// A jump that takes the last piece or the royal wins at once.
    #[inline(always)]
    fn end_game(
        &self,
        columns: &Columns,
        removal: &Removal,
        landed: &Flight,
        passed: SquareSet,
        best: &mut [Scores<P>],
    ) {
        let mut win = self.priority(landed);
        win[..V].fill(u64::MAX);
        for deposit in &removal.deposits {
            let word = deposit.word as usize;
            let open = all_empty(columns, passed, word, columns.empty(landed.at)[word]);
            raise(&mut best[word], &masked(win, deposit.mask & open));
        }
    }

    /// Raises `best` by one jump, which `passed` some squares on its way to the victim.
    #[inline(never)]
    fn jump(
        &self,
        removal: &Removal,
        (smaller, sources): (&Columns, &[u64]),
        landed: &Flight,
        passed: SquareSet,
        best: &mut [Scores<P>],
        spare: &mut [Scores<P>],
    ) {
        let cpu = self.seeder.cpu;
        cpu.run(
            #[inline(always)]
            || {
                let (packed, spare) = spare.split_at_mut(smaller.words + 1);
                if landed.is_king
                    && self.seeder.catalogue.variant.rules().king_range == KingRange::Flying
                {
                    self.land_flying(smaller, landed, passed, &mut packed[..smaller.words], spare);
                    pack(
                        cpu,
                        sources,
                        packed,
                        #[inline(always)]
                        |packed, word| packed[word],
                    );
                } else {
                    self.land(smaller, sources, landed, passed, packed, spare);
                }
                spread(cpu, packed, removal, best);
            },
        );
    }

    /// Packs the scores of a jump with one landing square.
    #[inline(always)]
    fn land(
        &self,
        columns: &Columns,
        sources: &[u64],
        landed: &Flight,
        passed: SquareSet,
        packed: &mut [Scores<P>],
        spare: &mut [Scores<P>],
    ) {
        let variant = self.seeder.catalogue.variant;
        let (mut flight, mut may_go_on) = (*landed, true);
        if !flight.is_king
            && variant
                .board()
                .crowning_row(Color::White)
                .contains(flight.at)
        {
            flight.is_king = variant.rules().crowning == Crowning::ContinuesAsKing;
            may_go_on = variant.rules().crowning != Crowning::Stops;
        }
        let (row, priority, landing) = (
            self.row_after(columns, &flight),
            self.priority(&flight),
            columns.empty(flight.at),
        );
        let (onward, spare) = spare.split_at_mut(columns.words);
        let goes_on = may_go_on && self.jump_on(columns, &flight, onward, false, spare);
        pack(
            self.seeder.cpu,
            sources,
            packed,
            #[inline(always)]
            |_, word| {
                let stop = with_priority::<V, P>(row, columns.words, word, priority);
                let scores = if goes_on {
                    onward_else::<V, P>(&onward[word], stop)
                } else {
                    stop
                };
                masked(scores, all_empty(columns, passed, word, landing[word]))
            },
        );
    }

    /// Sets `best` to the scores of a flying king's jump. It may stop behind its victim only in the
    /// columns where no landing square lets it go on.
    #[inline(always)]
    fn land_flying(
        &self,
        columns: &Columns,
        landed: &Flight,
        mut passed: SquareSet,
        best: &mut [Scores<P>],
        spare: &mut [Scores<P>],
    ) {
        let board = self.seeder.catalogue.variant.board();
        let (stops, spare) = spare.split_at_mut(columns.words);
        let (onward, spare) = spare.split_at_mut(columns.words);
        let (mut flight, priority) = (*landed, self.priority(landed));
        best.fill([0; P]);
        stops.fill([0; P]);
        loop {
            let row = self.row_after(columns, &flight);
            let goes_on = self.jump_on(columns, &flight, onward, false, spare);
            passed |= flight.at.set();
            for word in 0..columns.words {
                let open = all_empty(columns, passed, word, u64::MAX);
                raise(
                    &mut stops[word],
                    &masked(
                        with_priority::<V, P>(row, columns.words, word, priority),
                        open,
                    ),
                );
                if goes_on {
                    raise(&mut best[word], &masked(onward[word], open));
                }
            }
            match flight
                .heading
                .and_then(|direction| board.neighbour(flight.at, direction))
            {
                Some(at) if !flight.blocked.contains(at) => {
                    flight = Flight {
                        at,
                        overshot: true,
                        ..flight
                    }
                }
                _ => break,
            }
        }
        best.iter_mut()
            .zip(stops)
            .for_each(|(best, stop)| *best = onward_else::<V, P>(best, *stop));
    }

    /// The solved row of the mover's pieces if the capture ends here.
    #[inline(always)]
    fn row_after(&self, columns: &Columns, flight: &Flight) -> &[u64] {
        let (mut pieces, mut side, at) = (self.others, self.movers.side, flight.at.set());
        let crowning_row = self
            .seeder
            .catalogue
            .variant
            .board()
            .crowning_row(Color::White);
        match (self.piece, self.movers.crowned) {
            (Kind::Man, Some(crowned)) if flight.is_king || crowning_row.intersects(at) => {
                (side, pieces.kings) = (crowned, pieces.kings | at);
            }
            (Kind::Man, _) => pieces.men |= at,
            (Kind::King, _) => pieces.kings |= at,
            (Kind::Royal, _) => pieces.royal = at,
        }
        let (rows, frame) = if self.piece == Kind::Man {
            let (level, frame) = side.index.locate(pieces.men);
            (
                side.id(level).expect("a frame's level exists"),
                frame as usize,
            )
        } else {
            (self.seeder.movers.id, self.frame)
        };
        let row =
            frame * side.stride() + side.index.kings().rank(pieces.kings, pieces.royal) as usize;
        &self.seeder.smaller.get(rows, columns.id)[row * V * columns.words..][..V * columns.words]
    }
}

/// Those of the columns `open` in one word that leave all `squares` free.
#[inline(always)]
fn all_empty(columns: &Columns, squares: SquareSet, word: usize, mut open: u64) -> u64 {
    for square in squares {
        open &= columns.empty(square)[word];
    }
    open
}

#[inline(always)]
fn with_priority<const V: usize, const P: usize>(
    row: &[u64],
    words: usize,
    word: usize,
    mut priority: Scores<P>,
) -> Scores<P> {
    priority[..V].copy_from_slice(&read::<V>(row, words, word));
    priority
}

/// A capture must go on in the columns where it can.
#[inline(always)]
fn onward_else<const V: usize, const P: usize>(onward: &Scores<P>, stop: Scores<P>) -> Scores<P> {
    let mut scores = masked(stop, !exist::<V, P>(onward));
    (0..P).for_each(|plane| scores[plane] |= onward[plane]);
    scores
}

/// Packs the scores of the `sources` columns end to end. Word `i` is asked for before anything at
/// or beyond `packed[i]` is written, so `scores` may read it from there.
#[inline(always)]
fn pack<C: Cpu, const P: usize>(
    cpu: C,
    sources: &[u64],
    packed: &mut [Scores<P>],
    scores: impl Fn(&[Scores<P>], usize) -> Scores<P>,
) {
    let (mut partial, mut filled) = ([0; P], 0);
    for (word, &source) in sources.iter().enumerate() {
        let (scores, shift, end) = (
            scores(packed, word),
            filled % 64,
            filled + source.count_ones() as usize,
        );
        let target = &mut packed[filled / 64];
        for plane in 0..P {
            let bits = cpu.extract(scores[plane], source);
            target[plane] = partial[plane] | bits << shift;
            let spilled = bits >> 1 >> (63 - shift);
            partial[plane] =
                std::hint::select_unpredictable(end / 64 > filled / 64, spilled, target[plane]);
        }
        filled = end;
    }
    packed[filled / 64] = partial;
}

/// Raises the columns that had the victim by the packed scores of what they leave.
#[inline(always)]
fn spread<C: Cpu, const P: usize>(
    cpu: C,
    packed: &[Scores<P>],
    removal: &Removal,
    best: &mut [Scores<P>],
) {
    for deposit in &removal.deposits {
        let (pair, shift) = (
            &packed[deposit.before as usize / 64..][..2],
            deposit.before % 64,
        );
        let mut scores = [0; P];
        for (plane, score) in scores.iter_mut().enumerate() {
            let bits = pair[0][plane] >> shift | pair[1][plane] << 1 << (63 - shift);
            *score = cpu.deposit(bits, deposit.mask);
        }
        raise(&mut best[deposit.word as usize], &scores);
    }
}
