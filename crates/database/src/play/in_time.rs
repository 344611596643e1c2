//! Whether a win of the tables can be forced before a move-count rule draws the game.
//!
//! Where an ending may last only so long, a man's move is no longer progress. So play is cut into
//! *stages*, each ending with a move that restarts every count. A depth-first search deepens until the
//! winner can force the end of the stage, into a position that is won in time in its turn. It looks
//! more and more stages ahead, and beyond them believes the tables. So a "no" is always certain.

use std::cmp::Reverse;

use crownhead_core::{Color, Move, MoveCounts, Position, Value};
use crownhead_tables::Tables;
use rustc_hash::FxHashMap;

use crate::play::ordering::attacking_promise;
use crate::{Cancel, Error};

/// The length of a stage that the winner cannot end at all.
const NEVER: u8 = u8::MAX;
/// The stages that the passes look ahead. The last is more than any game has.
const LOOKAHEADS: [u8; 7] = [0, 1, 2, 4, 8, 16, 200];

/// What the winner has to spend: the plies of each rule, those of the search, and the stages that are
/// *not* examined. More of any never turns a win into a draw.
#[derive(Clone, Copy)]
struct Allowance([u8; MoveCounts::RULES + 2]);

impl Allowance {
    fn new(left: [u8; MoveCounts::RULES], plies: u8, lookahead: u8) -> Allowance {
        Allowance(std::array::from_fn(|place| match left.get(place) {
            // A rule that outlasts the search makes no difference to it.
            Some(&left) => left.min(plies),
            None if place == MoveCounts::RULES => plies,
            None => u8::MAX - lookahead,
        }))
    }

    fn covers(self, other: Allowance) -> bool {
        (self.0.iter().zip(other.0)).all(|(&own, other)| own >= other)
    }

    fn plies(self) -> u8 {
        self.0[MoveCounts::RULES]
    }
}

/// The last allowances that were enough in a position, and too little.
#[derive(Clone, Copy, Default)]
struct Tried {
    enough: Option<(Allowance, StageLength)>,
    too_little: Option<Allowance>,
}

/// An upper bound on the plies of a stage if that is within those asked about, else a lower bound.
#[derive(Clone, Copy)]
struct StageLength {
    plies: u8,
    /// Some later stage was not examined.
    believes_tables: bool,
}

impl StageLength {
    fn of(plies: u8) -> StageLength {
        StageLength {
            plies,
            believes_tables: false,
        }
    }
}

enum Halt {
    OutOfEffort,
    Failed(Error),
}

/// What the deepest pass has found.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timeliness {
    /// It is certain that the loser can reach a draw by rule.
    pub is_too_slow: bool,
    /// The move to make, if a pass has found one.
    pub choice: Option<Move>,
}

pub(crate) struct InTimeSearch<'a> {
    tables: &'a Tables,
    winner: Color,
    cancel: Cancel,
    tried: FxHashMap<Position, Tried>,
    nodes_left: u64,
}

impl<'a> InTimeSearch<'a> {
    pub fn new(tables: &'a Tables, winner: Color, cancel: Cancel) -> InTimeSearch<'a> {
        InTimeSearch {
            tables,
            winner,
            cancel,
            tried: FxHashMap::default(),
            nodes_left: 0,
        }
    }

    /// Examines a position that the tables have as the winner's, until it is cancelled or has visited so
    /// many positions in the first pass, or in the later ones together. Of moves that are equally good, it takes `usual`. If `insists`, the winner takes
    /// that one whenever it is in time, and the loser whenever none escapes.
    pub fn examine(
        &mut self,
        (position, counts): (&Position, MoveCounts),
        (usual, insists): (Move, bool),
        [first_nodes, later_nodes]: [u64; 2],
    ) -> Result<Timeliness, Error> {
        let mut found = Timeliness::default();
        self.nodes_left = first_nodes;
        for lookahead in LOOKAHEADS {
            let (choice, length) = match self.choose(position, counts, (usual, insists), lookahead)
            {
                Ok(chosen) => chosen,
                Err(Halt::OutOfEffort) => break,
                Err(Halt::Failed(error)) => return Err(error),
            };
            found.is_too_slow = length.plies == NEVER;
            // A winner who is too slow against the best defence keeps the move that troubles it longest.
            found.choice = choice.or(found.choice);
            self.nodes_left = self.nodes_left.min(later_nodes);
            if found.is_too_slow || !length.believes_tables {
                break;
            }
        }
        Ok(found)
    }

    /// The quickest way to end the stage, or the slowest, and its length.
    fn choose(
        &mut self,
        position: &Position,
        counts: MoveCounts,
        (usual, insists): (Move, bool),
        lookahead: u8,
    ) -> Result<(Option<Move>, StageLength), Halt> {
        let mut moves = position.moves();
        moves.sort_by_key(|&played| played != usual);
        let is_winners_turn = position.turn() == self.winner;
        let after_move = |search: &mut Self, played, plies| {
            search.after_move(position, counts, played, plies, lookahead)
        };
        if is_winners_turn && insists {
            let length = deepen(|plies| after_move(self, usual, plies))?;
            if length.plies < NEVER {
                return Ok((Some(usual), length));
            }
        }
        let length = deepen(|plies| self.search(position, counts, plies, lookahead))?;
        let plies = match length.plies {
            NEVER if is_winners_turn => return Ok((None, length)),
            NEVER => NEVER - 1,
            _ if insists && !is_winners_turn => return Ok((Some(usual), length)),
            plies => plies - u8::from(!is_winners_turn),
        };
        for &played in moves.iter() {
            let own = match length.plies {
                NEVER => deepen(|plies| after_move(self, played, plies))?,
                _ => after_move(self, played, plies)?,
            };
            if (own.plies <= plies) == is_winners_turn {
                return Ok((Some(played), length));
            }
        }
        Ok((None, length))
    }

    /// The length of the stage from a position that the tables have as the winner's.
    fn search(
        &mut self,
        position: &Position,
        counts: MoveCounts,
        plies: u8,
        lookahead: u8,
    ) -> Result<StageLength, Halt> {
        let left = counts.plies_left(position);
        if position.is_over() {
            return Ok(StageLength::of(0));
        } else if left.contains(&0) {
            return Ok(StageLength::of(NEVER));
        } else if plies == 0 {
            return Ok(StageLength::of(1));
        }
        let allowance = |plies| Allowance::new(left, plies, lookahead);
        let tried = self.tried.get(position).copied().unwrap_or_default();
        if let Some((_, length)) = tried.enough.filter(|it| allowance(plies).covers(it.0)) {
            return Ok(length);
        } else if let Some(most) = tried.too_little.filter(|it| it.covers(allowance(plies))) {
            let is_never = most.plies() == NEVER && most.covers(allowance(NEVER));
            return Ok(StageLength::of(if is_never { NEVER } else { plies + 1 }));
        }
        self.nodes_left = self.nodes_left.checked_sub(1).ok_or(Halt::OutOfEffort)?;
        if self.cancel.is_cancelled() {
            return Err(Halt::OutOfEffort);
        }
        let length = self.search_moves(position, counts, plies, lookahead)?;
        let tried = self.tried.entry(*position).or_default();
        if length.plies <= plies {
            let lookahead = if length.believes_tables {
                lookahead
            } else {
                u8::MAX
            };
            tried.enough = Some((Allowance::new(left, length.plies, lookahead), length));
        } else {
            tried.too_little = Some(allowance(if length.plies == NEVER { NEVER } else { plies }));
        }
        Ok(length)
    }

    /// The winner needs one move that is quick enough, and the loser one that is not.
    fn search_moves(
        &mut self,
        position: &Position,
        counts: MoveCounts,
        plies: u8,
        lookahead: u8,
    ) -> Result<StageLength, Halt> {
        let (mut moves, is_winners_turn) = (position.moves(), position.turn() == self.winner);
        if plies > 1 {
            moves.sort_by_cached_key(|&played| Reverse(self.promise(position, played)));
        }
        let mut whole = StageLength::of(if is_winners_turn { NEVER } else { 0 });
        for &played in moves.iter() {
            let length = self.after_move(position, counts, played, plies, lookahead)?;
            if (length.plies <= plies) == is_winners_turn {
                return Ok(length);
            }
            whole.believes_tables |= length.believes_tables;
            whole.plies = match is_winners_turn {
                true => whole.plies.min(length.plies),
                false => whole.plies.max(length.plies),
            };
        }
        Ok(whole)
    }

    /// A move that has served before comes first.
    fn promise(&self, position: &Position, played: Move) -> (i32, i32) {
        let tried = self.tried.get(&position.play(played)).copied();
        let tried = tried.unwrap_or_default();
        match position.turn() == self.winner {
            true => (
                tried.enough.map_or(i32::MIN, |it| -i32::from(it.1.plies)),
                attacking_promise(position, played),
            ),
            false => (tried.too_little.map_or(0, |it| it.plies().into()), 0),
        }
    }

    /// The length of the stage that goes on with a move, which is counted.
    fn after_move(
        &mut self,
        position: &Position,
        counts: MoveCounts,
        played: Move,
        plies: u8,
        lookahead: u8,
    ) -> Result<StageLength, Halt> {
        let (after, counts) = (position.play(played), counts.after(position, played));
        let ends_stage = counts.longest() == 0;
        if plies == 0 || plies == 1 && !ends_stage && !after.is_over() {
            let is_drawn = plies == 1 && counts.plies_to_draw(&after) == 0;
            return Ok(StageLength::of(if is_drawn { NEVER } else { plies + 1 }));
        } else if position.turn() == self.winner && !self.is_lost(&after)? {
            return Ok(StageLength::of(NEVER));
        }
        let rest = match lookahead.checked_sub(1) {
            _ if !ends_stage => self.search(&after, counts, plies - 1, lookahead)?,
            None => StageLength {
                plies: 0,
                believes_tables: !after.is_over(),
            },
            Some(fewer) => match deepen(|plies| self.search(&after, counts, plies, fewer))? {
                next if next.plies == NEVER => next,
                next => StageLength { plies: 0, ..next },
            },
        };
        let plies = rest.plies.saturating_add(1);
        Ok(StageLength { plies, ..rest })
    }

    fn is_lost(&self, position: &Position) -> Result<bool, Halt> {
        let value = self.tables.probe(position);
        let value = value.map_err(|error| Halt::Failed(error.into()))?;
        // With a table missing, nothing can be said.
        Ok(value.ok_or(Halt::OutOfEffort)? == Value::Loss)
    }
}

/// Asks about more and more plies, until they are enough or no number is.
fn deepen(mut search: impl FnMut(u8) -> Result<StageLength, Halt>) -> Result<StageLength, Halt> {
    let mut plies = 1;
    loop {
        let length = search(plies)?;
        if length.plies <= plies || length.plies == NEVER {
            return Ok(length);
        }
        plies = length.plies;
    }
}
