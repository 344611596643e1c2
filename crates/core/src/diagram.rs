//! A position as an SVG picture for print. It has no style sheet, script or link, so it may stand anywhere.

use std::fmt::{self, Display, Formatter};

use crate::{Color, Position, Square};

/// The side of a square. All other lengths are in the same units.
const SQUARE: u32 = 100;
const MARGIN: u32 = 50;
const LINE_HEIGHT: u32 = 44;
/// A caption's line has so many letters for each file of the board, which leaves room for wide ones.
const LETTERS_A_FILE: usize = 5;
const INK: &str = "#1c1a17";
const PAPER: &str = "#fff";
const DARK: &str = "#b9c6b4";
const CROWN: &str = "M33 61 29 39l12 9 9-16 9 16 12-9-4 22zm0 4h34v5H33z";
const STAR: &str = "m50 28 6.5 16 17 1-13 11.5 4.5 16.5-15-9-15 9 4.5-16.5-13-11.5 17-1z";

/// A picture of a position. `Display` gives its SVG.
///
/// ```
/// # use crownhead_core::{Diagram, Position, Variant};
/// let mut diagram = Diagram::new(Position::start(Variant::English));
/// diagram.caption = "Black & White".to_owned();
/// assert!(diagram.to_string().contains("Black &amp; White"));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagram {
    /// The position.
    pub position: Position,
    /// Black is at the bottom, and not White.
    pub is_flipped: bool,
    /// The squares' numbers or coordinates are left out.
    pub is_bare: bool,
    /// Text that goes below the board, above the side to move.
    pub caption: String,
}

/// Text that stays text in XML. What XML cannot hold, or what would reorder its neighbours, is replaced.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '\u{fffe}' | '\u{ffff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                f.write_str("\u{fffd}")
            }
            _ if character.is_control() => f.write_str("\u{fffd}"),
            _ => write!(f, "{character}"),
        })
    }
}

impl Diagram {
    /// A picture with White at the bottom, with the names of the squares and with no caption.
    pub fn new(position: Position) -> Diagram {
        Diagram {
            position,
            is_flipped: false,
            is_bare: false,
            caption: String::new(),
        }
    }

    fn size(&self) -> u32 {
        self.position.variant().board().size()
    }

    /// Where a row or a column begins.
    fn offset(&self, line: u32) -> u32 {
        MARGIN
            + SQUARE
                * if self.is_flipped {
                    self.size() - 1 - line
                } else {
                    line
                }
    }

    fn draw_square(&self, f: &mut Formatter<'_>, square: Square) -> fmt::Result {
        let (position, variant) = (&self.position, self.position.variant());
        let (row, column) = (variant.board().row(square), variant.board().column(square));
        write!(
            f,
            r#"<g transform="translate({} {})">"#,
            self.offset(column),
            self.offset(row)
        )?;
        if !variant.board().is_orthogonal() || (row + column) % 2 == 1 {
            write!(
                f,
                r#"<rect width="{SQUARE}" height="{SQUARE}" fill="{DARK}"/>"#
            )?;
        }
        if let Some(side) = Color::ALL
            .into_iter()
            .find(|&it| position.pieces(it).contains(square))
        {
            let (face, mark) = if side == Color::White {
                (PAPER, INK)
            } else {
                (INK, PAPER)
            };
            write!(
                f,
                r#"<circle cx="50" cy="52" r="36" fill="{face}" stroke="{INK}" stroke-width="3"/>"#
            )?;
            match [position.kings(), position.royals()].map(|set| set.contains(square)) {
                [false, _] => write!(
                    f,
                    r#"<circle cx="50" cy="52" r="24" fill="none" stroke="{mark}" stroke-width="1.5"/>"#
                )?,
                [_, is_royal] => write!(
                    f,
                    r#"<path d="{}" fill="{mark}"/>"#,
                    if is_royal { STAR } else { CROWN }
                )?,
            }
        }
        if !self.is_bare && !variant.is_algebraic() {
            let number = variant.square_name(square);
            write!(
                f,
                r#"<text x="3" y="18" font-size="19" text-anchor="start">{number}</text>"#
            )?;
        }
        writeln!(f, "</g>")
    }

    fn draw_coordinates(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (left, bottom) = (MARGIN / 2, MARGIN + SQUARE * self.size() + 34);
        for (line, file) in (0..self.size()).zip('a'..) {
            let (middle, rank) = (self.offset(line) + SQUARE / 2, self.size() - line);
            writeln!(
                f,
                r#"<text x="{middle}" y="{bottom}" font-size="26">{file}</text>"#
            )?;
            writeln!(
                f,
                r#"<text x="{left}" y="{}" font-size="26">{rank}</text>"#,
                middle + 9
            )?;
        }
        Ok(())
    }
}

impl Display for Diagram {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (position, board) = (&self.position, SQUARE * self.size());
        let caption = Vec::from_iter(self.caption.split_whitespace()).join(" ");
        let mut lines = textwrap::wrap(&caption, LETTERS_A_FILE * self.size() as usize);
        lines.retain(|line| !line.is_empty());
        lines.push(format!("{} to move", position.turn()).into());
        let width = board + 2 * MARGIN;
        let height = width + LINE_HEIGHT * lines.len() as u32;
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" role="img" viewBox="0 0 {width} {height}" width="{}" height="{}" font-family="Georgia, serif" text-anchor="middle" fill="{INK}">"#,
            width * 2 / 5,
            height * 2 / 5
        )?;
        writeln!(f, "<title>{position}</title>")?;
        writeln!(
            f,
            r#"<rect width="{width}" height="{height}" fill="{PAPER}"/>"#
        )?;
        for square in position.variant().board().squares() {
            self.draw_square(f, square)?;
        }
        writeln!(
            f,
            r#"<rect x="{MARGIN}" y="{MARGIN}" width="{board}" height="{board}" fill="none" stroke="{INK}" stroke-width="4"/>"#
        )?;
        if !self.is_bare && position.variant().is_algebraic() {
            self.draw_coordinates(f)?;
        }
        for (line, baseline) in lines
            .iter()
            .zip((width + 24..).step_by(LINE_HEIGHT as usize))
        {
            let (middle, line) = (width / 2, Escaped(line));
            writeln!(
                f,
                r#"<text x="{middle}" y="{baseline}" font-size="32">{line}</text>"#
            )?;
        }
        writeln!(f, "</svg>")
    }
}
