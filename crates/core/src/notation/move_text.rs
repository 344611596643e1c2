//! Moves as text.

use smallvec::SmallVec;

use super::scan::leading_move;
use super::{excerpt, is_dash, split_square};
use crate::{Direction, KingRange, Move, Position, Square, SquareSet};

/// Text that is not one legal move. Text from the input is cut short, and escaped when displayed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MoveError {
    /// The text does not have the shape of a move.
    #[error("{0:?} is not a move")]
    Unreadable(String),
    /// The text names a square that the board lacks.
    #[error("{text:?} is not a move of this game, which has no square {square}")]
    NoSuchSquare {
        /// The move as written.
        text: String,
        /// The square as written.
        square: String,
    },
    /// No legal move matches.
    #[error("{text:?} is illegal; {}", describe_legal(legal))]
    Illegal {
        /// The move as written.
        text: String,
        /// Every legal move.
        legal: Vec<String>,
    },
    /// Several moves match.
    #[error("{text:?} is ambiguous: it may be {}", candidates.join(" or "))]
    Ambiguous {
        /// The move as written.
        text: String,
        /// The moves that match, with every landing square.
        candidates: Vec<String>,
    },
}

fn describe_legal(legal: &[String]) -> String {
    match legal {
        [] => "the game is over".to_owned(),
        [only] => format!("the only legal move is {only}"),
        _ => format!("the legal moves are {}", legal.join(", ")),
    }
}

/// Nearly every move has one landing square written, and fits one legal move.
type Few<T> = SmallVec<[T; 2]>;

/// How well some written squares describe a move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RouteMatch {
    EveryLanding,
    SomeLandings,
}

impl Position {
    /// A legal move in the variant's own notation. A capture has every landing square.
    pub fn move_text(&self, chosen: Move) -> String {
        let ends = || vec![chosen.from(), chosen.to()];
        let route = match chosen.captured().len() {
            0 | 1 => None,
            _ => self.routes(chosen).into_iter().next(),
        };
        let names = route.unwrap_or_else(ends).into_iter();
        let names = names.map(|square| self.variant().square_name(square).to_string());
        let separator = if chosen.is_capture() { "x" } else { "-" };
        names.collect::<Vec<_>>().join(separator)
    }

    /// Reads one legal move, written as [`read_moves`](Self::read_moves) accepts. A capture that
    /// the text gives in full is preferred to longer ones that it could abbreviate.
    ///
    /// ```
    /// # use crownhead_core::{Position, Variant};
    /// let position = Position::from_fen(Variant::English, "B:W14,22:B10")?;
    /// assert_eq!(position.move_text(position.parse_move("10-26")?), "10x17x26");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the text is no move, or matches no legal move or several.
    pub fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        let (origins, landings) = self.written_squares(text)?;
        match self.fits(origins, &landings)[..] {
            [] => Err(self.illegal(text)),
            [(_, chosen)] => Ok(chosen),
            [(RouteMatch::EveryLanding, chosen), ref others @ ..]
                if others.iter().all(|other| other.1.from() == chosen.from()) =>
            {
                Ok(chosen)
            }
            ref several => Err(MoveError::Ambiguous {
                text: excerpt(text),
                candidates: several.iter().map(|fit| self.move_text(fit.1)).collect(),
            }),
        }
    }

    /// Every legal move that some text may mean, never none, with one given in full first.
    ///
    /// The text is the first square, any or none of the landing squares between, and the last
    /// square. The separators `-`, `x` and `:` mean the same, and coordinates need none. Marks such
    /// as `!` and `?` at the end are ignored, as is a king's letter. A first square may be given by
    /// its file alone, as in `gf4` or `d:b6`. A capture may also be its two ends and then its victims,
    /// as the Hub protocol writes it.
    ///
    /// # Errors
    /// If the text is no move, or matches no legal move.
    pub fn read_moves(&self, text: &str) -> Result<Vec<Move>, MoveError> {
        let (origins, landings) = self.written_squares(text)?;
        let fits = self.fits(origins, &landings);
        if fits.is_empty() {
            return Err(self.illegal(text));
        }
        Ok(fits.into_iter().map(|fit| fit.1).collect())
    }

    /// As [`read_moves`](Self::read_moves), for squares that are already read. It may find none.
    pub fn moves_through(&self, squares: &[Square]) -> Vec<Move> {
        let fits = squares.split_first();
        let fits = fits.map(|(from, landings)| self.fits(from.set(), landings));
        fits.into_iter().flatten().map(|fit| fit.1).collect()
    }

    fn illegal(&self, text: &str) -> MoveError {
        let mut moves = self.moves();
        let order = |square| self.variant().square_order(square);
        moves.sort_by_key(|legal| (order(legal.from()), order(legal.to())));
        MoveError::Illegal {
            text: excerpt(text),
            legal: moves.iter().map(|&legal| self.move_text(legal)).collect(),
        }
    }

    /// The squares from which a move may start, and its written landing squares.
    fn written_squares(&self, text: &str) -> Result<(SquareSet, Few<Square>), MoveError> {
        let unreadable = || MoveError::Unreadable(excerpt(text));
        let is_separator = |c| is_dash(c) || matches!(c, 'x' | 'X' | '×' | ':');
        let unmarked = text.trim().trim_end_matches(['!', '?', '*', '+', '#']);
        let is_plain = |byte| matches!(byte, b'0'..=b'9' | b'-' | b'x');
        let plain = (!unmarked.bytes().all(is_plain)).then(|| leading_move(unmarked));
        let plain = plain.flatten().filter(|(_, rest)| rest.trim().is_empty());
        let mut rest = plain.as_ref().map_or(unmarked, |(plain, _)| plain);
        let (board, mut origins, mut landings) = (self.variant().board(), None, Few::new());
        if let [file @ b'a'..=b'j', b'-' | b'x' | b':', ..] = rest.as_bytes() {
            let on_file = |&square: &Square| board.column(square) == u32::from(file - b'a');
            origins = Some(board.squares().into_iter().filter(on_file).collect());
            rest = &rest[2..];
        }
        loop {
            let (name, after) = split_square(rest.trim_start()).ok_or_else(unreadable)?;
            let square = self.variant().parse_square(name);
            let square = square.ok_or_else(|| MoveError::NoSuchSquare {
                text: excerpt(text),
                square: excerpt(name),
            })?;
            match origins {
                None => origins = Some(square.set()),
                Some(_) => landings.push(square),
            }
            rest = after.trim_start();
            if rest.is_empty() {
                let origins = origins.filter(|_| !landings.is_empty());
                return Ok((origins.ok_or_else(unreadable)?, landings));
            }
            rest = rest.strip_prefix(is_separator).unwrap_or(rest);
        }
    }

    fn fits(&self, origins: SquareSet, landings: &[Square]) -> Few<(RouteMatch, Move)> {
        let [between @ .., to] = landings else {
            return Few::new();
        };
        let fit = |legal: Move| {
            let visits = between.is_empty()
                || self.routes(legal).into_iter().any(|route| {
                    let mut stops = self.stops_between(&route).into_iter();
                    let mut in_order = between.iter();
                    in_order.all(|&square| stops.any(|stop| stop.contains(square)))
                });
            let in_full = between.len() + 1 >= legal.captured().len() as usize;
            let fit = if in_full {
                RouteMatch::EveryLanding
            } else {
                RouteMatch::SomeLandings
            };
            visits.then_some((fit, legal))
        };
        let mut fits = Few::new();
        for &legal in self.moves().iter() {
            if origins.contains(legal.from()) && legal.to() == *to {
                fits.extend(fit(legal));
            }
        }
        if fits.is_empty() && !between.is_empty() {
            let victims: SquareSet = landings[1..].iter().copied().collect();
            let is_meant = |legal: &Move| {
                origins.contains(legal.from())
                    && (legal.to(), legal.captured()) == (landings[0], victims)
            };
            let moves = self.moves();
            let meant = moves.into_iter().filter(is_meant);
            fits.extend(meant.map(|legal| (RouteMatch::EveryLanding, legal)));
        }
        fits.sort_by_key(|fit| fit.0);
        fits
    }

    /// For each landing of a route but the last, the squares that may be written for it: a flying
    /// king that runs straight on may touch any square before its next victim.
    fn stops_between(&self, route: &[Square]) -> Vec<SquareSet> {
        let (board, rules) = (self.variant().board(), self.variant().rules());
        let ray = |from: Square, direction: Direction| {
            let step = move |&square: &Square| board.neighbour(square, direction);
            std::iter::successors(step(&from), step)
        };
        let mut prey = self.pieces(!self.turn());
        let mut stops = Vec::new();
        for leg in route.windows(3) {
            let mut stop = leg[1].set();
            let reaches = |direction: &Direction| ray(leg[0], *direction).any(|at| at == leg[1]);
            if let Some(direction) = Direction::ALL.into_iter().find(reaches) {
                let passed = ray(leg[0], direction).take_while(|&at| at != leg[1]);
                prey &= !passed.collect::<SquareSet>();
                let runs_on = ray(leg[1], direction).any(|at| at == leg[2]);
                if runs_on && rules.king_range == KingRange::Flying {
                    let free = ray(leg[1], direction).take_while(|&at| !prey.contains(at));
                    stop |= free.collect();
                }
            }
            stops.push(stop);
        }
        stops
    }
}
