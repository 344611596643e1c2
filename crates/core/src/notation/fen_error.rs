//! What can be wrong with a FEN, in the notation of its game.

use std::fmt;

use crate::{Color, SetupError, Variant};

/// Text that is not a position of its variant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FenError {
    pub(super) variant: Variant,
    pub(super) fault: FenFault,
    pub(super) suggestion: Option<Variant>,
}

/// The cause of a [`FenError`]. Text from the input is cut short, and escaped when displayed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FenFault {
    /// The text does not begin with a side to move.
    NoTurn,
    /// The text begins with both sides as the side to move.
    TwoTurns,
    /// A field between colons begins with no colour.
    NoColor(String),
    /// A colour has no list of pieces, not even an empty one.
    MissingSide(Color),
    /// A colour has two lists of pieces.
    RepeatedSide(Color),
    /// A character has no meaning at the start of this part of a list.
    Stray(char, String),
    /// Only a space stands between a piece and this text.
    MissingComma(String),
    /// A piece's letter or a range's dash is followed by no square.
    Unfinished(String),
    /// The board has no square of this name.
    NoSuchSquare(String),
    /// A range runs backwards, or between squares that are not numbers.
    BadRange(String),
    /// Some squares are numbers and others coordinates.
    MixedNotation,
    /// The pieces were read, but no game could hold them.
    Setup(SetupError),
}

impl FenError {
    /// The cause.
    pub fn fault(&self) -> &FenFault {
        &self.fault
    }

    /// Another variant that has the squares and pieces which this one lacks.
    pub fn suggested_variant(&self) -> Option<Variant> {
        self.suggestion
    }

    fn write_setup_error(&self, error: SetupError, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let variant = self.variant;
        match error {
            SetupError::UsedTwice(square) => {
                write!(f, "square {} is used twice", variant.square_name(square))
            }
            SetupError::Uncrowned(color, square) => {
                let name = variant.square_name(square);
                write!(
                    f,
                    "the {color} man on {name} stands on its crowning row; write K{name} for a king"
                )
            }
            SetupError::TooManyPieces(color, count) => write!(
                f,
                "{color} has {count} pieces, but a side has at most {} in {variant}",
                variant.pieces_per_side()
            ),
            SetupError::TooManyRoyals(color) if !variant.rules().royal => {
                write!(f, "{color} has a royal piece (R), but {variant} has none")
            }
            SetupError::NoRoyal(color) => {
                write!(f, "{color} has no royal piece; write R before its square")
            }
            _ => write!(f, "{error}"),
        }
    }
}

impl fmt::Display for FenError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let variant = self.variant;
        match &self.fault {
            FenFault::NoTurn => write!(f, "the side to move is missing: a FEN begins W: or B:"),
            FenFault::TwoTurns => write!(f, "both W: and B: are given as the side to move"),
            FenFault::NoColor(field) => {
                write!(f, "the list {field:?} must begin with its colour, W or B")
            }
            FenFault::MissingSide(color) => write!(
                f,
                "{color}'s pieces are missing; if it has none, add \":{}\"",
                super::fen::letter(*color)
            ),
            FenFault::RepeatedSide(color) => write!(f, "{color}'s pieces are listed twice"),
            FenFault::Stray(stray, item) => {
                let kind = if stray.is_alphabetic() {
                    "letter"
                } else {
                    "character"
                };
                write!(f, "stray {kind} {stray:?} in {item:?}")
            }
            FenFault::MissingComma(rest) => {
                write!(f, "{rest:?} follows a piece without a comma")
            }
            FenFault::Unfinished(item) => write!(f, "a square is missing after {item:?}"),
            FenFault::NoSuchSquare(name) => write!(
                f,
                "there is no square {name} in {variant}, whose squares are {}",
                variant.describe_squares()
            ),
            FenFault::BadRange(range) => {
                write!(f, "the range {range:?} must run up from number to number")
            }
            FenFault::MixedNotation => write!(
                f,
                "numbered and lettered squares are mixed; does each list begin with W or B?"
            ),
            FenFault::Setup(error) => self.write_setup_error(*error, f),
        }
    }
}

impl std::error::Error for FenError {}
