//! The board as text, with White at the bottom, as books print it.

use crownhead::{Color, Position};
use crownhead_core::Square;

/// Draws a position. A numbered board has its numbers beside it, and others have coordinates.
pub fn draw(position: &Position) -> String {
    let variant = position.variant();
    let size = variant.board().size() as i32;
    let row_of = |row: i32, label: &dyn Fn(Square) -> String| -> String {
        let cell = |column| variant.board().square_at(row, column).map(label);
        let padded = |column| format!("{:>3}", cell(column).unwrap_or_default());
        (0..size).map(padded).collect()
    };
    let mut lines = Vec::new();
    for row in 0..size {
        let pieces = row_of(row, &|square| symbol(position, square).to_owned());
        lines.push(if variant.is_algebraic() {
            format!("{:>3}{pieces}", size - row)
        } else {
            let numbers = row_of(row, &|square| variant.square_name(square).to_string());
            format!("{pieces}   |{numbers}")
        });
    }
    if variant.is_algebraic() {
        let files = ('a'..).take(size as usize).map(|file| format!("{file:>3}"));
        lines.push(format!("   {}", files.collect::<String>()));
    }
    let trimmed: Vec<_> = lines.iter().map(|line| line.trim_end()).collect();
    trimmed.join("\n")
}

/// Men are small letters and kings capitals. A star marks a royal piece.
fn symbol(position: &Position, square: Square) -> &'static str {
    let rank = usize::from(position.kings().contains(square))
        + usize::from(position.royals().contains(square));
    if position.pieces(Color::White).contains(square) {
        ["w", "W", "*W"][rank]
    } else if position.pieces(Color::Black).contains(square) {
        ["b", "B", "*B"][rank]
    } else {
        "."
    }
}
