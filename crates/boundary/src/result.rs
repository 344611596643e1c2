//! What a probe gives.

use crownhead_database::{Bounds, ErrorKind, Value};

/// What a probe gives, for the side to move. From -1 to 5, the numbers are those of Kingsrow's driver.
/// Each one below -1 is an error, whose cause is in `crownhead_last_error`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum CrownheadResult {
    /// A value: the side to move can force a win.
    CrownheadWin = 1,
    /// A value: the other side can force a win.
    CrownheadLoss = 2,
    /// A value: neither side can force a win.
    CrownheadDraw = 3,
    /// Only a bound: a draw or a loss.
    CrownheadAtMostDraw = 4,
    /// Only a bound: a win or a draw.
    CrownheadAtLeastDraw = 5,
    /// The tables prove nothing.
    CrownheadUnknown = 0,
    /// `crownhead_probe_cached` would have had to touch a file.
    CrownheadNotInCache = -1,
    /// A pointer is null, or a text is not UTF-8.
    CrownheadBadArgument = -3,
    /// It is no position of the game, or its forced captures pass 10 million positions.
    CrownheadBadPosition = -4,
    /// A table is damaged, or cannot be read.
    CrownheadBadTable = -5,
    /// A bug in the library.
    CrownheadInternalError = -6,
}

impl From<Bounds> for CrownheadResult {
    #[inline]
    fn from(bounds: Bounds) -> CrownheadResult {
        match (bounds.least, bounds.most) {
            (Value::Win, _) => Self::CrownheadWin,
            (_, Value::Loss) => Self::CrownheadLoss,
            (Value::Draw, Value::Draw) => Self::CrownheadDraw,
            (Value::Loss, Value::Draw) => Self::CrownheadAtMostDraw,
            (Value::Draw, Value::Win) => Self::CrownheadAtLeastDraw,
            (Value::Loss, Value::Win) => Self::CrownheadUnknown,
        }
    }
}

impl From<ErrorKind> for CrownheadResult {
    fn from(kind: ErrorKind) -> CrownheadResult {
        match kind {
            ErrorKind::BadRequest => Self::CrownheadBadArgument,
            ErrorKind::BadPosition | ErrorKind::TooComplex => Self::CrownheadBadPosition,
            ErrorKind::BadTable | ErrorKind::MissingTable | ErrorKind::Io => {
                Self::CrownheadBadTable
            }
            _ => Self::CrownheadInternalError,
        }
    }
}
