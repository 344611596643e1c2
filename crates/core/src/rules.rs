use crate::EndingLimit;

/// How far a king travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KingRange {
    /// One step, or one jump over a neighbour.
    Short,
    /// Any distance, and after a capture onto any free square beyond the victim.
    Flying,
    /// Any distance, but after a capture onto the square right behind the victim.
    FlyingHalts,
}

/// Which captures a player must prefer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Priority {
    /// Any capture will do.
    Free,
    /// A king's capture before a man's.
    KingFirst,
    /// The most pieces.
    Pieces,
    /// The most pieces, then the most kings.
    PiecesThenKings,
    /// The most pieces, then with a king, then the most kings, then the earliest king.
    Italian,
}

impl Priority {
    /// Orders captures: only those of the highest rank are legal.
    ///
    /// `king_victims` has one bit for each of the `victims`, set for a king, with the first victim
    /// in the highest place.
    #[inline]
    pub const fn rank(self, by_king: bool, victims: u32, king_victims: u64) -> u64 {
        let (pieces, kings) = (victims as u64, king_victims.count_ones() as u64);
        match self {
            Priority::Free => 0,
            Priority::KingFirst => by_king as u64,
            Priority::Pieces => pieces,
            Priority::PiecesThenKings => pieces << 8 | kings,
            Priority::Italian => pieces << 48 | (by_king as u64) << 47 | kings << 40 | king_victims,
        }
    }
}

/// What happens to a man that reaches the far row during a capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Crowning {
    /// It is crowned, and the move ends.
    Stops,
    /// It is crowned, and goes on capturing as a king.
    ContinuesAsKing,
    /// It goes on as a man, and is crowned only if the move ends there.
    AtMoveEnd,
}

/// The rules of a variant, as data. Common to all: capture is compulsory and is played to its end,
/// no piece is jumped twice, and a side with no move loses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// Men capture backwards too.
    pub men_capture_backward: bool,
    /// Men may capture kings.
    pub men_capture_kings: bool,
    /// How far a king travels.
    pub king_range: KingRange,
    /// Which captures must be preferred.
    pub priority: Priority,
    /// What a man does on the far row during a capture.
    pub crowning: Crowning,
    /// Each victim leaves as it is jumped, so it no longer blocks, and the capturing piece may not
    /// turn straight back. Otherwise victims leave after the move.
    pub victims_leave_at_once: bool,
    /// Each side has one royal piece, which moves as a king. Losing it loses the game.
    pub royal: bool,
    /// One piece against one ends the game in a draw, unless the mover captures.
    pub one_against_one_draws: bool,
    /// The moves each side may make without a capture or a man's move before a draw is declared.
    /// Values ignore this rule.
    pub move_limit: Option<u32>,
    /// How long certain endings may last. Values ignore these too.
    pub ending_limits: &'static [EndingLimit],
}

impl Rules {
    /// Whether kings travel any distance.
    #[inline]
    pub const fn kings_fly(&self) -> bool {
        !matches!(self.king_range, KingRange::Short)
    }
}
