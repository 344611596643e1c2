use std::fmt;
use std::str::FromStr;

use crate::SquareSet;
use crate::board::Pattern;
use crate::move_counts::{DRAUGHTS_64_LIMITS, FMJD_LIMITS};
use crate::{Board, Color, Crowning, KingRange, Priority, Rules};

/// A game of the checkers family.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Variant {
    /// English draughts, or American checkers.
    #[default]
    English,
    /// Russian draughts.
    Russian,
    /// Spanish draughts.
    Spanish,
    /// German draughts, in its best attested form.
    German,
    /// German draughts with backward captures and the majority rule.
    GermanMajority,
    /// International draughts, on 10x10.
    International,
    /// Turkish draughts, also played in Greece.
    Turkish,
    /// Inoue Enryo's philosophy shogi checkers, on 9x9 with a royal piece.
    Philosophy,
    /// Brazilian draughts.
    Brazilian,
    /// American pool checkers.
    Pool,
    /// Italian draughts.
    Italian,
    /// Czech draughts.
    Czech,
    /// English rules on 6x6.
    English6x6,
    /// International rules on 6x6.
    International6x6,
}

struct Description {
    name: &'static str,
    board: &'static Board,
    rules: Rules,
    first: Color,
    black_start: SquareSet,
}

const BOARD_6: &Board = &Board::new(6, Pattern::Dark);
const BOARD_8: &Board = &Board::new(8, Pattern::Dark);
const BOARD_9: &Board = &Board::new(9, Pattern::Dark);
const BOARD_10: &Board = &Board::new(10, Pattern::Dark);
const MIRRORED_8: &Board = &Board::new(8, Pattern::Mirrored);
const FULL_8: &Board = &Board::new(8, Pattern::Full);

const ENGLISH: Rules = Rules {
    men_capture_backward: false,
    men_capture_kings: true,
    king_range: KingRange::Short,
    priority: Priority::Free,
    crowning: Crowning::Stops,
    victims_leave_at_once: false,
    royal: false,
    one_against_one_draws: false,
    move_limit: Some(40),
    ending_limits: &[],
};
const SHORT: Rules = Rules {
    move_limit: None,
    ..ENGLISH
};
const FLYING: Rules = Rules {
    king_range: KingRange::Flying,
    ..SHORT
};
const POOL: Rules = Rules {
    men_capture_backward: true,
    crowning: Crowning::AtMoveEnd,
    ..FLYING
};
const BRAZILIAN: Rules = Rules {
    priority: Priority::Pieces,
    move_limit: Some(15),
    ending_limits: DRAUGHTS_64_LIMITS,
    ..POOL
};
const INTERNATIONAL: Rules = Rules {
    move_limit: Some(25),
    ending_limits: FMJD_LIMITS,
    ..BRAZILIAN
};
const RUSSIAN: Rules = Rules {
    priority: Priority::Free,
    crowning: Crowning::ContinuesAsKing,
    ..BRAZILIAN
};
const SPANISH: Rules = Rules {
    priority: Priority::PiecesThenKings,
    ..FLYING
};
const GERMAN: Rules = Rules {
    king_range: KingRange::FlyingHalts,
    ..FLYING
};
const GERMAN_MAJORITY: Rules = Rules {
    priority: Priority::Pieces,
    crowning: Crowning::Stops,
    ..POOL
};
const CZECH: Rules = Rules {
    priority: Priority::KingFirst,
    ..FLYING
};
const ITALIAN: Rules = Rules {
    men_capture_kings: false,
    priority: Priority::Italian,
    ..ENGLISH
};
const PHILOSOPHY: Rules = Rules {
    royal: true,
    ..SHORT
};
const TURKISH: Rules = Rules {
    priority: Priority::Pieces,
    crowning: Crowning::AtMoveEnd,
    victims_leave_at_once: true,
    one_against_one_draws: true,
    ..FLYING
};

/// `start_ranks` are those that a side's men fill at the start, counted from 0 at its own end.
const fn game(
    name: &'static str,
    board: &'static Board,
    rules: Rules,
    first: Color,
    start_ranks: (u32, u32),
) -> Description {
    let (mut black_start, mut place) = (0, start_ranks.0 * board.size());
    while place < (start_ranks.1 + 1) * board.size() {
        let (row, column) = (place / board.size(), place % board.size());
        if let Some(square) = board.square_at(row as i32, column as i32) {
            black_start |= square.set().0;
        }
        place += 1;
    }
    Description {
        name,
        board,
        rules,
        first,
        black_start: SquareSet(black_start),
    }
}

/// In the order of [`Variant`].
const DESCRIPTIONS: &[Description; 14] = &[
    game("english", BOARD_8, ENGLISH, Color::Black, (0, 2)),
    game("russian", BOARD_8, RUSSIAN, Color::White, (0, 2)),
    game("spanish", MIRRORED_8, SPANISH, Color::White, (0, 2)),
    game("german", BOARD_8, GERMAN, Color::White, (0, 2)),
    game(
        "german-majority",
        BOARD_8,
        GERMAN_MAJORITY,
        Color::White,
        (0, 2),
    ),
    game(
        "international",
        BOARD_10,
        INTERNATIONAL,
        Color::White,
        (0, 3),
    ),
    game("turkish", FULL_8, TURKISH, Color::White, (1, 2)),
    game("philosophy", BOARD_9, PHILOSOPHY, Color::White, (0, 2)),
    game("brazilian", BOARD_8, BRAZILIAN, Color::White, (0, 2)),
    game("pool", BOARD_8, POOL, Color::Black, (0, 2)),
    game("italian", MIRRORED_8, ITALIAN, Color::White, (0, 2)),
    game("czech", BOARD_8, CZECH, Color::White, (0, 2)),
    game("english-6x6", BOARD_6, ENGLISH, Color::Black, (0, 1)),
    game(
        "international-6x6",
        BOARD_6,
        INTERNATIONAL,
        Color::White,
        (0, 1),
    ),
];

impl Variant {
    /// Every variant, English first.
    pub const ALL: &[Variant] = &[
        Variant::English,
        Variant::Russian,
        Variant::Spanish,
        Variant::German,
        Variant::GermanMajority,
        Variant::International,
        Variant::Turkish,
        Variant::Philosophy,
        Variant::Brazilian,
        Variant::Pool,
        Variant::Italian,
        Variant::Czech,
        Variant::English6x6,
        Variant::International6x6,
    ];

    #[inline(always)]
    const fn description(self) -> &'static Description {
        &DESCRIPTIONS[self as usize]
    }

    /// The name used on the command line and in files.
    pub const fn name(self) -> &'static str {
        self.description().name
    }

    /// The board.
    #[inline(always)]
    pub const fn board(self) -> &'static Board {
        self.description().board
    }

    /// The rules.
    #[inline(always)]
    pub const fn rules(self) -> &'static Rules {
        &self.description().rules
    }

    /// The side that moves first.
    pub const fn first_player(self) -> Color {
        self.description().first
    }

    /// The number of pieces that a side starts with, and so the most that it can have.
    #[inline]
    pub fn pieces_per_side(self) -> u32 {
        self.black_start().len()
    }

    #[inline]
    pub(crate) fn black_start(self) -> SquareSet {
        self.description().black_start
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that belongs to no variant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown variant {0:?}; the variants are {names}", names = all_names())]
pub struct ParseVariantError(String);

fn all_names() -> String {
    let names: Vec<_> = Variant::ALL.iter().map(|variant| variant.name()).collect();
    names.join(", ")
}

impl FromStr for Variant {
    type Err = ParseVariantError;

    fn from_str(text: &str) -> Result<Variant, ParseVariantError> {
        let name = text.trim().to_ascii_lowercase();
        let name = if name == "greek" { "turkish" } else { &name };
        let found = Variant::ALL.iter().find(|variant| variant.name() == name);
        found
            .copied()
            .ok_or_else(|| ParseVariantError(text.to_owned()))
    }
}
