//! The rules and the notation, through the public API.

mod fen;
mod move_counts;
mod move_text;
mod openings;
mod perft;
mod random;
mod reference;
mod special;

use crownhead_core::{Position, Variant};

fn position(variant: Variant, fen: &str) -> Position {
    Position::from_fen(variant, fen).unwrap_or_else(|error| panic!("{fen}: {error}"))
}

/// The legal moves as sorted text.
fn legal_moves(position: &Position) -> Vec<String> {
    let moves = position.moves();
    let mut texts: Vec<_> = moves.iter().map(|&m| position.move_text(m)).collect();
    texts.sort();
    texts
}
