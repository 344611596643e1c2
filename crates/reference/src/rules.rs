//! The rules of each variant, as data.

/// Which cells of the board are played on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Diagonal play, on the colour that the top left corner does not have.
    OffCorner,
    /// Diagonal play, on the colour of the top left corner.
    OnCorner,
    /// Play along rows and columns, on every cell.
    Orthogonal,
}

/// How far a king goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum King {
    Short,
    Flying,
    /// Flies, but lands right behind its victim.
    Halting,
}

/// Which of several captures must be chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Priority {
    Any,
    KingCaptures,
    MostPieces,
    MostPiecesThenKings,
    /// Most pieces, then with a king, then most kings, then the earliest king.
    Italian,
}

/// What becomes of a man that reaches the far row during a capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FarRow {
    Stops,
    GoesOnAsKing,
    /// It is crowned only if the move ends there.
    GoesOnAsMan,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    pub size: i32,
    pub layout: Layout,
    pub white_starts: bool,
    /// The first and last row that a side fills at the start, counted from its own edge.
    pub home_rows: (i32, i32),
    pub men_capture_backwards: bool,
    pub men_capture_kings: bool,
    pub king: King,
    pub priority: Priority,
    pub far_row: FarRow,
    /// Victims leave as they are jumped, and in return a capture may not turn straight back.
    pub victims_leave_at_once: bool,
    pub one_against_one_is_drawn: bool,
    pub royals: bool,
}

const ENGLISH: Rules = Rules {
    size: 8,
    layout: Layout::OffCorner,
    white_starts: false,
    home_rows: (0, 2),
    men_capture_backwards: false,
    men_capture_kings: true,
    king: King::Short,
    priority: Priority::Any,
    far_row: FarRow::Stops,
    victims_leave_at_once: false,
    one_against_one_is_drawn: false,
    royals: false,
};

const FLYING: Rules = Rules {
    white_starts: true,
    king: King::Flying,
    ..ENGLISH
};

const BRAZILIAN: Rules = Rules {
    men_capture_backwards: true,
    priority: Priority::MostPieces,
    far_row: FarRow::GoesOnAsMan,
    ..FLYING
};

impl Rules {
    /// Whether its pieces step and capture as English ones do, on whatever board.
    pub fn moves_as_english(&self) -> bool {
        self.layout != Layout::Orthogonal
            && (self.king, self.priority) == (King::Short, Priority::Any)
            && self.far_row == FarRow::Stops
            && self.men_capture_kings
            && !(self.men_capture_backwards
                || self.victims_leave_at_once
                || self.one_against_one_is_drawn)
    }

    pub fn named(name: &str) -> Option<Rules> {
        Some(match name {
            "english" => ENGLISH,
            "english-6x6" => Rules {
                size: 6,
                home_rows: (0, 1),
                ..ENGLISH
            },
            "brazilian" => BRAZILIAN,
            "international" => Rules {
                size: 10,
                home_rows: (0, 3),
                ..BRAZILIAN
            },
            "international-6x6" => Rules {
                size: 6,
                home_rows: (0, 1),
                ..BRAZILIAN
            },
            "pool" => Rules {
                white_starts: false,
                priority: Priority::Any,
                ..BRAZILIAN
            },
            "russian" => Rules {
                men_capture_backwards: true,
                far_row: FarRow::GoesOnAsKing,
                ..FLYING
            },
            "german" => Rules {
                king: King::Halting,
                ..FLYING
            },
            "german-majority" => Rules {
                far_row: FarRow::Stops,
                ..BRAZILIAN
            },
            "czech" => Rules {
                priority: Priority::KingCaptures,
                ..FLYING
            },
            "spanish" => Rules {
                layout: Layout::OnCorner,
                priority: Priority::MostPiecesThenKings,
                ..FLYING
            },
            "italian" => Rules {
                layout: Layout::OnCorner,
                white_starts: true,
                men_capture_kings: false,
                priority: Priority::Italian,
                ..ENGLISH
            },
            "philosophy" => Rules {
                size: 9,
                layout: Layout::OnCorner,
                white_starts: true,
                royals: true,
                ..ENGLISH
            },
            "turkish" | "greek" => Rules {
                layout: Layout::Orthogonal,
                home_rows: (1, 2),
                priority: Priority::MostPieces,
                far_row: FarRow::GoesOnAsMan,
                victims_leave_at_once: true,
                one_against_one_is_drawn: true,
                ..FLYING
            },
            _ => return None,
        })
    }
}
