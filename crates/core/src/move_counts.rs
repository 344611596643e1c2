//! The rules that draw a game by counting moves, and the counts of a game in progress. Values ignore them.

use std::fmt;

use crate::{Color, Move, Position, Variant};

/// The most [`EndingLimit`]s that a game has.
const MOST_LIMITS: usize = 5;

/// A kind of ending that may last only so long. In each of them both sides have a king, and a man's
/// move does not restart the count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// A lone king against a number of pieces in this range.
    LoneKing(u32, u32),
    /// A lone king that stays on the long diagonal, against three pieces.
    LongDiagonal,
    /// A lone king against three kings or more, until a capture or a crowning.
    ThreeKings,
    /// A number of pieces in this range in all, until a capture or a crowning.
    SameMaterial(u32, u32),
}

/// The moves that each side may make in an ending before the game is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EndingLimit {
    /// Where it applies.
    pub ending: Ending,
    /// The moves of each side.
    pub moves: u32,
}

const fn limit(ending: Ending, moves: u32) -> EndingLimit {
    EndingLimit { ending, moves }
}

/// Annex 1 of the rules of the FMJD, as lidraughts applies it.
pub(crate) const FMJD_LIMITS: &[EndingLimit] = &[
    limit(Ending::LoneKing(3, 3), 16),
    limit(Ending::LoneKing(1, 2), 5),
];

/// The rules of draughts-64, 7.2.4 to 7.2.8.
pub(crate) const DRAUGHTS_64_LIMITS: &[EndingLimit] = &[
    limit(Ending::ThreeKings, 15),
    limit(Ending::LongDiagonal, 5),
    limit(Ending::SameMaterial(2, 3), 5),
    limit(Ending::SameMaterial(4, 5), 30),
    limit(Ending::SameMaterial(6, 7), 60),
];

impl Ending {
    /// Whether a position with a king on each side is of this kind.
    fn includes(self, position: &Position) -> bool {
        let [white, black] = Color::ALL.map(|side| position.pieces(side));
        let (weaker, stronger) = match white.len() <= black.len() {
            true => (white, black),
            false => (black, white),
        };
        let (board, is_alone) = (position.variant().board(), weaker.len() == 1);
        let is_on_diagonal = |square| board.row(square) + board.column(square) + 1 == board.size();
        match self {
            Ending::LoneKing(least, most) => is_alone && (least..=most).contains(&stronger.len()),
            Ending::LongDiagonal => {
                is_alone && stronger.len() == 3 && weaker.into_iter().all(is_on_diagonal)
            }
            Ending::ThreeKings => is_alone && (stronger & position.kings()).len() >= 3,
            Ending::SameMaterial(least, most) => {
                (least..=most).contains(&position.occupied().len())
            }
        }
    }

    fn is_restarted_by(self, played: Move) -> bool {
        let counts_material = matches!(self, Ending::ThreeKings | Ending::SameMaterial(..));
        counts_material && (played.is_capture() || played.crowns())
    }
}

/// A rule that draws a game by a count of moves. `Display` says what must happen for that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MoveCountRule {
    /// The moves of each side.
    pub moves: u32,
    /// The ending in which they count. With none, moves that are no capture and no man's count.
    pub ending: Option<Ending>,
}

impl fmt::Display for MoveCountRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} moves each ", self.moves)?;
        match self.ending {
            None => write!(f, "with no capture and no man's move"),
            Some(Ending::LoneKing(least, most)) if least == most => {
                write!(f, "of a lone king against {most} pieces with a king")
            }
            Some(Ending::LoneKing(_, most)) => {
                write!(f, "of a lone king against up to {most} pieces with a king")
            }
            Some(Ending::LongDiagonal) => {
                write!(
                    f,
                    "of a lone king on the long diagonal against 3 pieces with a king"
                )
            }
            Some(Ending::ThreeKings) => write!(f, "of a lone king against 3 kings or more"),
            Some(Ending::SameMaterial(least, most)) => write!(
                f,
                "with {least} or {most} pieces, a king on each side, and no capture or crowning"
            ),
        }
    }
}

impl Variant {
    /// The rules that draw a game by a count of moves. A third repetition draws every game too.
    pub fn move_count_rules(self) -> impl Iterator<Item = MoveCountRule> {
        let rules = self.rules();
        let of_endings = rules
            .ending_limits
            .iter()
            .map(|it| (it.moves, Some(it.ending)));
        (rules.move_limit.map(|moves| (moves, None)).into_iter())
            .chain(of_endings)
            .map(|(moves, ending)| MoveCountRule { moves, ending })
    }
}

/// The limits that apply to a position, each with its place in the rules.
#[inline]
fn limits_of(position: &Position) -> impl Iterator<Item = (usize, &'static EndingLimit)> {
    let has_king = |side| position.pieces(side).intersects(position.kings());
    let limits = match Color::ALL.into_iter().all(has_king) {
        true => position.variant().rules().ending_limits,
        false => &[],
    };
    (limits.iter().enumerate()).filter(|(_, limit)| limit.ending.includes(position))
}

/// The plies that count towards each rule, at some point of a game. By default there are none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MoveCounts {
    quiet_plies: u16,
    endings: [u8; MOST_LIMITS],
    /// A bit for each ending's rule that the players ignore, and above them one for the quiet plies.
    waived: u8,
}

impl MoveCounts {
    /// How many rules a game may have.
    pub const RULES: usize = MOST_LIMITS + 1;

    /// The counts after a move in a position that has these.
    #[inline]
    #[must_use]
    pub fn after(self, position: &Position, played: Move) -> MoveCounts {
        let mut endings = [0; MOST_LIMITS];
        for (place, EndingLimit { ending, .. }) in limits_of(position) {
            let next = position.play(played);
            if !ending.is_restarted_by(played) && limits_of(&next).any(|it| it.0 == place) {
                endings[place] = self.endings[place].saturating_add(1);
            }
        }
        let quiet_plies = match position.is_conversion(played) {
            true => 0,
            false => self.quiet_plies.saturating_add(1),
        };
        MoveCounts {
            quiet_plies,
            endings,
            ..self
        }
    }

    /// The plies since the last capture or man's move.
    #[inline]
    pub fn quiet_plies(self) -> u32 {
        self.quiet_plies.into()
    }

    /// The plies since every count was last at zero, or fewer if the counts overlap.
    #[inline]
    pub fn longest(self) -> u32 {
        let endings = self.endings.into_iter().map(u32::from);
        endings.fold(self.quiet_plies(), u32::max)
    }

    /// For each rule, the plies after which it draws the game unless its count restarts. A rule that
    /// does not apply leaves `u8::MAX`. A move that ends the game or restarts the count is in time.
    #[inline]
    pub fn plies_left(self, position: &Position) -> [u8; MoveCounts::RULES] {
        let mut left = [u8::MAX; MoveCounts::RULES];
        let mut set = |place: usize, moves: u32, plies: u32| {
            if self.waived >> place & 1 == 0 {
                left[place] = (2 * moves).saturating_sub(plies) as u8;
            }
        };
        if let Some(moves) = position.variant().rules().move_limit {
            set(MOST_LIMITS, moves, self.quiet_plies());
        }
        for (place, limit) in limits_of(position) {
            set(place, limit.moves, self.endings[place].into());
        }
        left
    }

    /// The least of [`plies_left`](Self::plies_left).
    #[inline]
    pub fn plies_to_draw(self, position: &Position) -> u32 {
        (self.plies_left(position).into_iter().fold(u8::MAX, u8::min)).into()
    }

    /// The rule that has drawn the game, unless the position has ended it anyway.
    pub fn reached(self, position: &Position) -> Option<MoveCountRule> {
        let place = self.plies_left(position).iter().position(|&it| it == 0)?;
        let rules = position.variant().rules();
        let (moves, ending) = match rules.ending_limits.get(place) {
            Some(limit) => (limit.moves, Some(limit.ending)),
            None => (rules.move_limit?, None),
        };
        (!position.is_over()).then_some(MoveCountRule { moves, ending })
    }

    /// The same counts for players who go on. They are not playing by a rule that they have reached.
    #[must_use]
    pub fn playing_on(mut self, position: &Position) -> MoveCounts {
        for (place, left) in self.plies_left(position).into_iter().enumerate() {
            self.waived |= u8::from(left == 0) << place;
        }
        self
    }
}
