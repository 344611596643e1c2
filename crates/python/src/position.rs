//! `crownhead.Position`.

use crownhead_database::{Bitboards, Color, Diagram, Error, ErrorKind, Position, Variant};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::convert::named;
use crate::exception::plain;

/// A valid position, read from a FEN, "start" or a line of moves. It never changes.
#[pyclass(name = "Position", module = "crownhead", frozen, eq, hash)]
#[derive(PartialEq, Hash)]
pub struct PyPosition(pub Position);

/// A position of a game, given as a `Position` or as text. The outer error is for any other type.
pub fn read(given: &Bound<'_, PyAny>, variant: Variant) -> PyResult<Result<Position, Error>> {
    if let Ok(position) = given.cast::<PyPosition>() {
        let (position, own) = (position.get().0, position.get().0.variant());
        let cause = || format!("{position} is a position of {own}, not of {variant}");
        return Ok(match own == variant {
            true => Ok(position),
            false => Err(ErrorKind::BadPosition.because(cause())),
        });
    }
    let Ok(text) = given.extract::<&str>() else {
        let kind = given.get_type().name()?;
        let cause = format!("a position is a str or a Position, not {kind}");
        return Err(PyTypeError::new_err(cause));
    };
    Ok(Position::parse(variant, text).map_err(Error::from))
}

/// As [`read`], with any fault as an exception.
pub fn position_of(given: &Bound<'_, PyAny>, variant: Variant) -> PyResult<Position> {
    read(given, variant)?.map_err(plain)
}

#[pymethods]
impl PyPosition {
    #[new]
    #[pyo3(signature = (text = "start", variant = "english"))]
    fn new(text: &str, variant: &str) -> PyResult<Self> {
        Position::parse(named(variant)?, text)
            .map(Self)
            .map_err(plain)
    }

    /// The position with these bitboards. `squares` names the bits.
    #[staticmethod]
    #[pyo3(signature = (*, white, black, kings, white_to_move, royals = 0, variant = "english"))]
    fn from_bitboards(
        white: u64,
        black: u64,
        kings: u64,
        white_to_move: bool,
        royals: u64,
        variant: &str,
    ) -> PyResult<Self> {
        let unchecked = Bitboards::from([white, black, kings, royals, white_to_move.into()]);
        unchecked.position(named(variant)?).map(Self).map_err(plain)
    }

    /// The PDN FEN, in the game's own notation.
    #[getter]
    fn fen(&self) -> String {
        self.0.fen()
    }

    /// The name of the game.
    #[getter]
    fn variant(&self) -> &'static str {
        self.0.variant().name()
    }

    /// The mover's men and kings, then the opponent's, such as "1322".
    #[getter]
    fn material(&self) -> String {
        self.0.material().to_string()
    }

    /// The bitboard of all White's pieces.
    #[getter]
    fn white(&self) -> u64 {
        Bitboards::from(&self.0).white
    }

    /// The bitboard of all Black's pieces.
    #[getter]
    fn black(&self) -> u64 {
        Bitboards::from(&self.0).black
    }

    /// The bitboard of both sides' kings, royal pieces included.
    #[getter]
    fn kings(&self) -> u64 {
        self.0.kings().0
    }

    /// The bitboard of both sides' royal pieces.
    #[getter]
    fn royals(&self) -> u64 {
        self.0.royals().0
    }

    /// Whether White is to move.
    #[getter]
    fn white_to_move(&self) -> bool {
        self.0.turn() == Color::White
    }

    /// Whether the side to move has a capture.
    #[getter]
    fn must_capture(&self) -> bool {
        self.0.can_capture(self.0.turn())
    }

    /// The legal moves, each with every landing square. With none, the game is over.
    fn moves(&self) -> Vec<String> {
        let moves = self.0.moves();
        moves.iter().map(|&it| self.0.move_text(it)).collect()
    }

    /// The position after a move, or after a line of moves.
    fn play(&self, moves: &str) -> PyResult<Self> {
        self.0.play_line(moves).map(Self).map_err(plain)
    }

    /// The position as an SVG picture, as `crownhead diagram` draws it.
    #[pyo3(signature = (caption = String::new(), *, flip = false, bare = false))]
    fn svg(&self, caption: String, flip: bool, bare: bool) -> String {
        let mut diagram = Diagram::new(self.0);
        (diagram.caption, diagram.is_flipped, diagram.is_bare) = (caption, flip, bare);
        diagram.to_string()
    }

    /// A notebook shows the position as that picture.
    fn _repr_svg_(&self) -> String {
        Diagram::new(self.0).to_string()
    }

    fn __str__(&self) -> String {
        self.0.fen()
    }

    fn __repr__(&self) -> String {
        format!("Position('{}', variant='{}')", self.0, self.variant())
    }

    fn __getnewargs__(&self) -> (String, &'static str) {
        (self.fen(), self.variant())
    }
}
