//! The best capture of one row, for all columns at once.
//!
//! The row fixes the capturing side, so its piece can follow every route over the board. Each jump
//! supposes a victim and moves on to the columns of the level without it, where the route goes on
//! or ends in a solved matrix. The scores found there are then spread back over the columns that
//! had the victim.

mod flying;

use crownhead_core::{Color, Crowning, KingRange, Rules, Square, SquareSet};
use crownhead_system::vector::Cpu;
use crownhead_system::vectorised;
use crownhead_tables::internal::Placement;

use super::priority::Priorities;
use super::spread::{spread, spread_word};
use super::words::{all_empty, clear, onward_else, with_priority};
use super::{Movers, Seeder};
use crate::bits::broadcast;
use crate::score::{Scores, masked, raise};
use crate::side::{Columns, Jump, Kind, LevelId, Removal};

/// The buffers that one jump holds while the route goes on.
const BUFFERS_PER_JUMP: usize = 3;

/// A capture in progress.
#[derive(Clone, Copy)]
struct Flight {
    at: Square,
    is_king: bool,
    /// A man was crowned in a game where that ends the move.
    must_stop: bool,
    /// The mover's other pieces, and victims that are still on the board.
    blocked: SquareSet,
    /// The squares that this piece's next jump must not cross: those, and the way straight back.
    barred: SquareSet,
    victims: u32,
    king_victims: u64,
}

/// Where the mover's pieces stand if the capture ends here: a level, and a row of it.
type Landing = (LevelId, usize);

/// Follows the routes of one piece.
struct Jumper<'a, C, const V: usize, const P: usize> {
    seeder: &'a Seeder<'a, C>,
    movers: Movers<'a>,
    priorities: &'a Priorities,
    rules: Rules,
    crowning_row: SquareSet,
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
        let variant = seeder.catalogue.variant;
        let jumper = Jumper {
            seeder,
            movers,
            priorities,
            rules: *variant.rules(),
            crowning_row: variant.board().crowning_row(Color::White),
            frame: 0,
            others: Placement::default(),
            piece: Kind::Man,
        };
        Captures {
            jumper,
            buffers: vec![[0; P]; seeder.columns.words + deeper.sum::<usize>()],
        }
    }

    /// The priority and score of each column's best capture. Columns that overlap the row hold rubbish.
    #[inline(always)]
    pub(super) fn best(&mut self, pieces: Placement, frame: usize) -> &[Scores<P>] {
        let (columns, jumper) = (self.jumper.seeder.columns, &mut self.jumper);
        let (best, spare) = self.buffers.split_at_mut(columns.words);
        clear(best);
        jumper.frame = frame;
        for (squares, piece) in [
            (pieces.men, Kind::Man),
            (pieces.kings, Kind::King),
            (pieces.royal, Kind::Royal),
        ] {
            for at in squares {
                let (rest, is_king) = (!at.set(), piece != Kind::Man);
                let blocked = pieces.occupied() & rest;
                let flight = Flight {
                    at,
                    is_king,
                    must_stop: false,
                    blocked,
                    barred: blocked,
                    victims: 0,
                    king_victims: 0,
                };
                jumper.piece = piece;
                if let Some(last) = columns.last_piece {
                    raise::<V, P>(&mut best[0], &jumper.take_last(columns, last, &flight));
                } else {
                    jumper.others = Placement {
                        men: pieces.men & rest,
                        kings: pieces.kings & rest,
                        royal: pieces.royal & rest,
                    };
                    jumper.jump_on(columns, &flight, best, true, spare);
                }
            }
        }
        best
    }
}

impl Flight {
    #[inline(always)]
    fn with_victim(&self, victim: Kind) -> Flight {
        Flight {
            victims: self.victims + 1,
            king_victims: self.king_victims << 1 | u64::from(victim != Kind::Man),
            ..*self
        }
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
        for jump in columns.jumps(flight.at, flight.is_king) {
            if jump.path.intersects(flight.barred) {
                continue;
            }
            if !std::mem::replace(&mut found, true) {
                clear(best);
            }
            let landed = self.after(flight, jump);
            let landing = self.landing(&landed);
            for removal in columns.removals_of(jump) {
                let landed = landed.with_victim(removal.victim);
                let Some((smaller, sources)) = &removal.remainder else {
                    self.take_royal(columns, jump, removal, &landed, best);
                    continue;
                };
                match smaller.last_piece {
                    Some(last) if !self.flies_on(&landed) => {
                        let scores = self.land_by_last(smaller, last, jump, &landed, landing);
                        spread_word::<C, V, P>(self.seeder.cpu, scores, sources[0], removal, best);
                    }
                    _ => self.jump(jump, removal, &landed, landing, best, spare),
                }
            }
        }
        found
    }

    /// The flight on the square behind a jump's victim, which is not counted yet.
    #[inline(always)]
    fn after(&self, flight: &Flight, jump: &Jump) -> Flight {
        let barred = flight.blocked | jump.victim.set();
        let crowned = !flight.is_king && self.crowning_row.contains(jump.behind);
        Flight {
            at: jump.behind,
            is_king: flight.is_king | crowned & (self.rules.crowning == Crowning::ContinuesAsKing),
            must_stop: crowned & (self.rules.crowning == Crowning::Stops),
            blocked: if self.rules.victims_leave_at_once {
                flight.blocked
            } else {
                barred
            },
            barred,
            ..*flight
        }
    }

    /// Whether a piece may land further behind its victim. A man that was just crowned is at the edge.
    #[inline(always)]
    fn flies_on(&self, landed: &Flight) -> bool {
        self.rules.king_range == KingRange::Flying && landed.is_king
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

    #[inline(always)]
    fn win_at_once(&self, flight: &Flight) -> Scores<P> {
        let mut win = self.priority(flight);
        win[..V].fill(u64::MAX);
        win
    }

    /// The scores of taking a side's last piece. Most routes end here, so it has no branch to mispredict.
    #[inline(always)]
    fn take_last(&self, columns: &Columns, last: Kind, flight: &Flight) -> Scores<P> {
        let mut taken = 0;
        for jump in columns.jumps(flight.at, flight.is_king) {
            taken |= std::hint::select_unpredictable(
                jump.path.intersects(flight.barred),
                0,
                jump.final_columns,
            );
        }
        masked(
            self.win_at_once(&flight.with_victim(last)),
            if flight.must_stop { 0 } else { taken },
        )
    }

    #[inline(always)]
    fn take_royal(
        &self,
        columns: &Columns,
        jump: &Jump,
        removal: &Removal,
        landed: &Flight,
        best: &mut [Scores<P>],
    ) {
        for deposit in &removal.deposits {
            let (word, needed) = (deposit.word as usize, jump.passed | landed.at.set());
            raise::<V, P>(
                &mut best[word],
                &masked(
                    self.win_at_once(landed),
                    all_empty(columns, needed, word, deposit.mask),
                ),
            );
        }
    }

    /// The scores of a jump with one landing square that leaves one piece.
    #[inline(always)]
    fn land_by_last(
        &self,
        columns: &Columns,
        last: Kind,
        jump: &Jump,
        landed: &Flight,
        landing: Landing,
    ) -> Scores<P> {
        let stop =
            with_priority::<V, P>(self.row(columns, 1, landing), 1, 0, self.priority(landed));
        let scores = onward_else::<V, P>(&self.take_last(columns, last, landed), stop);
        masked(
            scores,
            all_empty(columns, jump.passed, 0, columns.empty(landed.at)[0]),
        )
    }

    /// Raises `best` by one jump of any other kind. The recursion passes through here.
    #[inline(always)]
    fn jump(
        &self,
        jump: &Jump,
        removal: &Removal,
        landed: &Flight,
        landing: Landing,
        best: &mut [Scores<P>],
        spare: &mut [Scores<P>],
    ) {
        let cpu = self.seeder.cpu;
        vectorised!(cpu, jump, move || {
            let Some((smaller, sources)) = &removal.remainder else {
                return;
            };
            let (buffer, spare) = spare.split_at_mut(smaller.words + 1);
            if self.flies_on(landed) {
                self.land_flying(smaller, jump, landed, &mut buffer[..smaller.words], spare);
                spread::<C, V, P>(
                    cpu,
                    removal,
                    sources,
                    buffer,
                    best,
                    #[inline(always)]
                    |buffer, word| buffer[word],
                );
            } else {
                let words = sources.len();
                let (row, priority) = (self.row(smaller, words, landing), self.priority(landed));
                (0..V).for_each(
                    #[inline(always)]
                    |plane| cpu.prefetch(&row[plane * words]),
                );
                let (free, (onward, spare)) = (
                    &smaller.empty(landed.at)[..words],
                    spare.split_at_mut(words),
                );
                let goes_on =
                    !landed.must_stop && self.jump_on(smaller, landed, onward, false, spare);
                spread::<C, V, P>(
                    cpu,
                    removal,
                    sources,
                    buffer,
                    best,
                    #[inline(always)]
                    |_, word| {
                        let stop = with_priority::<V, P>(row, words, word, priority);
                        let scores = if goes_on {
                            onward_else::<V, P>(&onward[word], stop)
                        } else {
                            stop
                        };
                        masked(scores, all_empty(smaller, jump.passed, word, free[word]))
                    },
                );
            }
        });
    }

    #[inline(always)]
    fn landing(&self, flight: &Flight) -> Landing {
        let (mut pieces, mut side, at) = (self.others, self.movers.side, flight.at.set());
        match (self.piece, self.movers.crowned) {
            (Kind::Man, Some(crowned)) if flight.is_king || self.crowning_row.intersects(at) => {
                (side, pieces.kings) = (crowned, pieces.kings | at);
            }
            (Kind::Man, _) => pieces.men |= at,
            (Kind::King, _) => pieces.kings |= at,
            (Kind::Royal, _) => pieces.royal = at,
        }
        let (level, frame) = if self.piece == Kind::Man {
            let (level, frame) = side.index.locate(pieces.men);
            (
                side.id(level).expect("a frame's level exists"),
                frame as usize,
            )
        } else {
            (self.seeder.movers.id, self.frame)
        };
        (
            level,
            frame * side.stride() + side.index.kings().rank(pieces.kings, pieces.royal) as usize,
        )
    }

    /// The solved row of a landing, against a level of this many `words`.
    #[inline(always)]
    fn row(&self, columns: &Columns, words: usize, (level, row): Landing) -> &[u64] {
        match self.seeder.smaller.get(level, columns.id) {
            Some(matrix) => &matrix[row * V * words..][..V * words],
            None => self.seeder.left_out_row(level, columns),
        }
    }
}
