//! A strict check of the writing grammar and the restrictions of PDN 3.0 (wiegerw/pdn), which
//! shares no code with the reader.

use std::collections::HashMap;

use crownhead_core::{Position, Variant};

/// Panics unless some text is records as the standard wants them written.
#[track_caller]
pub fn check(text: &str) {
    if let Err(cause) = verdict(text) {
        panic!("{cause} in\n{text}");
    }
}

pub fn verdict(text: &str) -> Result<(), String> {
    let mut checker = Checker {
        rest: text,
        variant: None,
        lettered: None,
    };
    while !checker.rest.trim().is_empty() {
        checker.record()?;
    }
    Ok(())
}

struct Checker<'a> {
    rest: &'a str,
    variant: Option<Variant>,
    lettered: Option<bool>,
}

fn require(holds: bool, cause: &str, text: &str) -> Result<(), String> {
    holds
        .then_some(())
        .ok_or_else(|| format!("{cause}: {text:.30}"))
}

impl<'a> Checker<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn take(&mut self, is_wanted: impl FnMut(char) -> bool) -> &'a str {
        let text = self.rest.trim_start();
        self.rest = text.trim_start_matches(is_wanted);
        &text[..text.len() - self.rest.len()]
    }

    fn expect(&mut self, prefix: &str) -> Result<(), String> {
        require(self.eat(prefix), &format!("no {prefix}"), self.rest)
    }

    fn string(&mut self) -> Result<&'a str, String> {
        self.expect("\"")?;
        let mut escaped = false;
        let value = self.take(|c| {
            let is_inside = c != '"' || escaped;
            escaped = c == '\\' && !escaped;
            is_inside
        });
        self.expect("\"").map(|()| value)
    }

    fn record(&mut self) -> Result<(), String> {
        let mut tags = HashMap::new();
        while self.eat("[") {
            let name = self.take(|c| c.is_ascii_alphanumeric() || c == '_');
            require(name.starts_with(char::is_uppercase), "no identifier", name)?;
            tags.insert(name, self.string()?);
            self.expect("]")?;
        }
        let game_type = tags.get("GameType").copied().unwrap_or_default();
        let fields: Vec<_> = game_type.split(',').collect();
        self.variant = match fields[0] {
            _ if fields.get(2) == Some(&"6") => None,
            "" => None,
            "28" => Some(Variant::Spanish),
            number => Some(
                number
                    .parse()
                    .ok()
                    .and_then(Variant::from_game_type)
                    .ok_or("no game")?,
            ),
        };
        self.lettered = match fields.get(4) {
            Some(notation) => Some(notation.starts_with('A')),
            None => self.variant.map(Variant::is_algebraic),
        };
        // The standard has no squares or pieces for the board of 9x9.
        let is_beyond = tags.get("Variant") == Some(&"philosophy");
        if let Some(fen) = tags.get("FEN").filter(|_| !is_beyond) {
            self.fen(fen)?;
        }
        if let (Some(variant), Some(result)) = (self.variant, tags.get("Result")) {
            let foreign = match variant {
                Variant::International => ["1-0", "1/2-1/2", "0-1"],
                _ => ["2-0", "1-1", "0-2"],
            };
            require(!foreign.contains(result), "another game's result", result)?;
        }
        let start = self.variant.and_then(|variant| match tags.get("FEN") {
            Some(fen) => Position::from_fen(variant, fen).ok(),
            None => Some(Position::start(variant)),
        });
        let items = self.body(start, is_beyond)?;
        require(items + tags.len() > 0, "an empty game", self.rest)?;
        self.expect("*")
    }

    fn fen(&self, fen: &str) -> Result<(), String> {
        let fields: Vec<_> = fen.split(':').collect();
        let is_piece =
            |piece: &str| self.is_square(piece.strip_prefix('K').unwrap_or(piece), false);
        let is_list = |list: &&str| {
            list.strip_prefix(['W', 'B'])
                .is_some_and(|list| list.is_empty() || list.split([',', '-']).all(is_piece))
        };
        let is_fen = matches!(fields[0], "W" | "B" | "?")
            && fields.len() > 1
            && fields[1..].iter().all(is_list);
        require(is_fen, "no FEN", fen)
    }

    fn is_square(&self, name: &str, is_beyond: bool) -> bool {
        match name.as_bytes() {
            [b'a'..=b'h', b'1'..=b'8'] => self.lettered != Some(false),
            [b'a'..=b'i', b'1'..=b'9'] => is_beyond,
            [b'1'..=b'9'] | [b'1'..=b'9', b'0'..=b'9'] => self.lettered != Some(true),
            _ => false,
        }
    }

    /// Checks a line and counts its items. Behind a move, glyphs come before comments, and those
    /// before variations, as lidraughts requires.
    fn body(&mut self, mut position: Option<Position>, is_beyond: bool) -> Result<usize, String> {
        let (mut items, mut before, mut stage) = (0, position, 0);
        while !self.rest.trim_start().starts_with(['*', ')']) {
            let here = self.rest;
            let kind = if self.eat("$") {
                require(
                    !self.take(|c| c.is_ascii_digit()).is_empty(),
                    "no glyph",
                    here,
                )?;
                1
            } else if self.eat("{") {
                self.take(|c| c != '}');
                self.expect("}").map(|()| 2)?
            } else if self.eat("(") {
                require(
                    self.body(before, is_beyond)? > 0,
                    "an empty variation",
                    here,
                )?;
                self.expect(")").map(|()| 3)?
            } else if self.eat("/FEN") {
                let fen = self.string()?;
                self.fen(fen)?;
                position = self
                    .variant
                    .and_then(|variant| Position::from_fen(variant, fen).ok());
                self.expect("/").map(|()| 0)?
            } else {
                before = position;
                position = self.game_move(position, is_beyond)?;
                0
            };
            require(kind == 0 || kind >= stage, "annotations out of order", here)?;
            (stage, items) = (kind, items + 1);
        }
        Ok(items)
    }

    /// Checks a move, and gives the position after it while the line is legal.
    fn game_move(
        &mut self,
        position: Option<Position>,
        is_beyond: bool,
    ) -> Result<Option<Position>, String> {
        let is_part = |c: char| c.is_ascii_alphanumeric() || ".-:".contains(c);
        let mut text = self.take(is_part);
        if let Some(number) = text.strip_suffix("...").or(text.strip_suffix('.')) {
            require(number.parse::<u32>().is_ok(), "no move number", text)?;
            text = self.take(is_part);
        }
        if self.rest.starts_with("(!") || self.rest.starts_with("(?") {
            self.rest = self.rest[1..].trim_start_matches(['!', '?']);
            self.expect(")")?;
        } else {
            self.rest = self.rest.trim_start_matches(['!', '?']);
        }
        let capture = if self.variant == Some(Variant::Russian) {
            ':'
        } else {
            'x'
        };
        let is_capture = text.contains(capture);
        let names: Vec<_> = text.split(if is_capture { capture } else { '-' }).collect();
        let has_squares = names.iter().all(|name| self.is_square(name, is_beyond));
        require(
            has_squares && (names.len() == 2 || is_capture),
            "no move",
            text,
        )?;
        let Some(position) = position else {
            return Ok(None);
        };
        let square = |name: &&str| position.variant().parse_square(name);
        let squares: Vec<_> = names.iter().filter_map(square).collect();
        let mut rivals = position.moves().to_vec();
        rivals.retain(|legal| {
            Some(&legal.from()) == squares.first() && Some(&legal.to()) == squares.last()
        });
        let played = match rivals[..] {
            [] => return Ok(None),
            [only] => require(names.len() == 2, "needless landing squares", text).map(|()| only)?,
            _ => {
                let in_full = rivals
                    .iter()
                    .find(|&&legal| position.routes(legal).contains(&squares));
                *in_full.ok_or(format!("an ambiguous capture: {text}"))?
            }
        };
        require(
            played.is_capture() == is_capture,
            "the wrong separator",
            text,
        )?;
        Ok(Some(position.play(played)))
    }
}

#[test]
fn the_check_refuses_each_departure() {
    let double = "[GameType \"21\"] [FEN \"B:W14,22:B10\"]";
    let fork = "[GameType \"21\"] [FEN \"B:W14,15,22,23:B10\"]";
    check(&format!(
        "{double} 1. 10x26!? $1 {{a}} * {fork} 10x17x26 (10x19x26) *"
    ));
    for text in [
        "[event \"a\"] *",
        "05-10 *",
        "11 - 15 *",
        "11-15 ! *",
        "11-15 1-0",
        "1. {a} 11-15 *",
        "11-15 (9-13) {a} *",
        "11-15 {a} $1 *",
        "[FEN \"W:W22:B10.\"] *",
        "[GameType \"20\"] 28:19 *",
        "[GameType \"20\"] [Result \"1-0\"] *",
        "[GameType \"21\"] f6-e5 *",
        "[GameType \"21\"] 11x15 *",
        "[GameType \"25\"] d4xb6 *",
        &format!("{double} 10x17x26 *"),
        &format!("{fork} 10x26 *"),
    ] {
        assert!(verdict(text).is_err(), "{text}");
    }
}
