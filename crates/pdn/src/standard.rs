//! The restrictions of PDN 3.0 that take the rules of a game to meet.

use std::collections::{HashMap, HashSet};

use crownhead_core::scan::leading_move;
use crownhead_core::{Color, Position, Variant};

use crate::readings::FollowedLine;
use crate::replay::Beginning;
use crate::{Item, MoveNumber, Notation, PrintedResult, Record, Tag, WrittenMove};

impl Record {
    /// Rewrites a record of this game as PDN 3.0 asks, with no change of meaning: its FEN, result,
    /// squares, separators, landing squares and move numbers. What cannot be replayed is kept.
    ///
    /// If its tags do not name the game, it keeps its kind of square, and gains no such tag.
    pub fn standardize(&mut self, variant: Variant) {
        let Ok(named) = self.variant() else {
            return;
        };
        let variant = named.unwrap_or(variant);
        if let Ok(beginning) = self.beginning(variant) {
            let (line, points) = self.main_line(&beginning);
            let points = points.map(str::to_owned);
            let rewriter = Rewriter {
                record: self,
                variant,
                read: beginning.notation,
                written: self.notation_to_write(&beginning),
                is_named: named.is_some(),
            };
            let mut items = self.body.clone();
            if points.is_some() {
                items.remove(line.items);
            }
            let fen = rewriter.written.fen(&beginning.start);
            self.body = rewriter.line(&items, &line);
            self.standardize_fen_tags(&fen);
            if let Some(points) = points {
                self.tags
                    .retain(|tag| tag.is_given() || !tag.is_named("Result"));
                self.tags.push(Tag {
                    name: "Result".to_owned(),
                    value: points,
                    line: 0,
                });
            }
        }
        if named.is_some() {
            self.standardize_game_type(variant);
        }
        self.standardize_result(variant);
        let mut seen = HashSet::new();
        self.tags
            .retain(|tag| seen.insert((tag.name.to_ascii_lowercase(), tag.value.clone())));
    }

    /// The notation of the record after [`standardize`](Self::standardize).
    pub fn standard_notation(&self, variant: Variant) -> Notation {
        let beginning = self.beginning(variant);
        beginning.map_or(Notation::of(variant), |beginning| {
            self.notation_to_write(&beginning)
        })
    }

    fn notation_to_write(&self, beginning: &Beginning) -> Notation {
        let variant = beginning.start.variant();
        if self.variant() == Ok(None) {
            let algebraic = self.is_lettered().unwrap_or(variant.is_algebraic());
            Notation {
                algebraic,
                ..beginning.notation
            }
        } else if variant == Variant::Pool && self.says_white_starts() {
            // From the start, the side that it calls White is our Black.
            let rotated = beginning.first_player == Color::Black;
            Notation {
                algebraic: true,
                rotated,
                ..Notation::of(variant)
            }
        } else {
            Notation::of(variant)
        }
    }

    pub(crate) fn set_only_tag(&mut self, name: &str, value: &str) {
        let mut is_first = true;
        self.tags
            .retain(|tag| !tag.is_named(name) || std::mem::take(&mut is_first));
        self.set_tag(name, value);
    }

    fn standardize_fen_tags(&mut self, fen: &str) {
        if self.tags.iter().any(|tag| tag.gives_position()) {
            self.tags
                .retain(|tag| tag.is_named("FEN") || !tag.gives_position());
            self.set_only_tag("FEN", fen);
        } else if self.tags.iter().any(|tag| !tag.is_named("FEN")) {
            // A record's only tag stays, however empty: nothing else may mark it as a record.
            self.tags.retain(|tag| !tag.is_named("FEN"));
        }
    }

    fn standardize_result(&mut self, variant: Variant) {
        let Ok(Some(score)) = self.score() else {
            return;
        };
        // Words such as `(time)` and scores such as `3-7` say more than the plain result.
        let is_plain = |text: &str| {
            PrintedResult::parse(text).is_some()
                && (!text.contains(char::is_alphabetic) || !text.contains(char::is_numeric))
        };
        if self.given_tags("Result").all(|tag| is_plain(&tag.value)) {
            self.set_only_tag("Result", score.text_in(variant));
        }
    }
}

struct Rewriter<'a> {
    record: &'a Record,
    variant: Variant,
    read: Notation,
    written: Notation,
    is_named: bool,
}

impl Rewriter<'_> {
    fn line(&self, items: &[Item], line: &FollowedLine) -> Vec<Item> {
        // Each variation goes behind the move that it replaces.
        let mut variations = HashMap::<_, Vec<_>>::new();
        for sideline in self.record.sidelines(items, line, self.read) {
            let is_played = !sideline.line.plies.is_empty();
            let replaced = line.plies.get(sideline.replaces).filter(|_| is_played);
            let behind = replaced.map_or(sideline.item, |ply| ply.item);
            let variation = Item::Variation(self.line(sideline.items, &sideline.line));
            variations.entry(behind).or_default().push(variation);
        }
        let (mut rewritten, mut plies) = (Vec::new(), line.plies.iter().peekable());
        let (mut number, mut strength) = (None::<MoveNumber>, "");
        for (index, item) in items[..line.items].iter().enumerate() {
            match item {
                Item::Number(_) | Item::Variation(_) => {}
                Item::Move(hop) => {
                    strength = if hop.strength().is_empty() {
                        strength
                    } else {
                        hop.strength()
                    };
                    let Some(ply) = plies.next_if(|ply| ply.item == index) else {
                        continue;
                    };
                    let now = number.map_or(ply.number, MoveNumber::next);
                    if number.replace(now).is_none() || !now.second {
                        rewritten.push(Item::Number(now));
                    }
                    let text = self.written.standard_text(&ply.before, ply.played);
                    rewritten.push(self.move_item(text, std::mem::take(&mut strength), hop.line()));
                }
                other => rewritten.push(self.unplayed(other)),
            }
            rewritten.extend(variations.remove(&index).unwrap_or_default());
        }
        let rest = &items[line.items..];
        if let Some(now) = number
            .map(MoveNumber::next)
            .filter(|now| !now.second && rest.first().is_some_and(Item::is_play))
        {
            rewritten.push(Item::Number(now));
        }
        rewritten.extend(rest.iter().map(|item| self.unplayed(item)));
        rewritten
    }

    fn move_item(&self, text: String, strength: &str, line: u64) -> Item {
        // The colon is only for a record that is tagged as Russian.
        let text = if self.is_named {
            text
        } else {
            text.replace(':', "x")
        };
        Item::Move(WrittenMove::new(text, strength, line))
    }

    /// An item in the new notation, as far as that can be told without a position.
    fn unplayed(&self, item: &Item) -> Item {
        match item {
            Item::Move(written) if matches!(leading_move(written.text()), Some((_, ""))) => {
                let upright = self.read.upright(self.variant, written.text());
                let squares = upright
                    .split(['-', 'x', ':'])
                    .map(|name| self.variant.parse_square(name));
                match squares
                    .collect::<Option<Vec<_>>>()
                    .filter(|squares| squares.len() > 1)
                {
                    Some(squares) => {
                        let is_capture = squares.len() > 2 || !upright.contains('-');
                        let text = self.written.join(self.variant, &squares, is_capture);
                        self.move_item(text, written.strength(), written.line())
                    }
                    None => item.clone(),
                }
            }
            Item::Setup { fen, line } => Item::Setup {
                fen: Position::from_fen(
                    self.variant,
                    &self.read.numbering.own_fen(self.variant, fen),
                )
                .map_or_else(|_| fen.clone(), |position| self.written.fen(&position)),
                line: *line,
            },
            Item::Variation(items) => {
                Item::Variation(items.iter().map(|item| self.unplayed(item)).collect())
            }
            other => other.clone(),
        }
    }
}
