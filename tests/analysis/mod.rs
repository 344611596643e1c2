//! `analyze` and `query --line`, through the real program.

mod analyze;
mod findings;
mod likely;
mod line;
mod stopping;
mod typed_files;

use crate::common::Db;

/// English win/draw/loss tables of up to 4 pieces.
fn four_pieces() -> Db {
    Db::with_tables("--pieces 4")
}
