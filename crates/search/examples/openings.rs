//! Plays the engine against itself from some openings, and prints the first level, quiet position
//! of each size with the moves that reach it. They are candidates for `data/draws.tsv`.
//!
//! Usage: `openings DB OPENING...`, where an opening is a line of English moves.

use std::error::Error;

use crownhead_core::{Color, Position, Variant};
use crownhead_search::Engine;
use crownhead_tables::Tables;

const DEPTH: u32 = 8;
const MAX_PLIES: usize = 70;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let db = arguments.next().ok_or("usage: openings DB OPENING...")?;
    let tables = Tables::open(db, Variant::English)?;
    let engine = Engine::new(&tables);
    for opening in arguments {
        let (mut position, mut moves) = (
            Position::parse(Variant::English, &opening)?,
            opening.clone(),
        );
        let mut printed = u32::MAX;
        for _ in 0..MAX_PLIES {
            let [white, black] = Color::ALL.map(|color| position.pieces(color).len());
            if white == black
                && white < printed
                && !Color::ALL.iter().any(|&color| position.can_capture(color))
            {
                println!("{opening}\t{}\t{position}\t{moves}", white + black);
                printed = white;
            }
            let Some(best) = engine.search(&position, DEPTH)?.best else {
                break;
            };
            moves = format!("{moves} {}", position.move_text(best));
            position = position.play(best);
        }
    }
    Ok(())
}
