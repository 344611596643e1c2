//! The tags that name a record's game.

use crownhead_core::{Color, Variant};

use crate::text::excerpt;
use crate::{Cause, Record, RecordFault, Tag};

/// The classic game of Portugal has the board, the numbering and the rules of Spanish draughts.
const PORTUGUESE: u32 = 28;
/// lidraughts' number for an International game from a set position.
const FROM_POSITION: u32 = 99;
/// Unified pool checkers, in which White moves first and squares are coordinates.
const UNIFIED_POOL: &str = "23,W,8,8,A0,0";

impl Record {
    /// The game that the GameType and Variant tags name, if they name one.
    ///
    /// # Errors
    /// If they name an unsupported game, or two games.
    pub fn variant(&self) -> Result<Option<Variant>, RecordFault> {
        let is_from_position = |tag: &&Tag| tag.value.trim().eq_ignore_ascii_case("from position");
        let types = self.given_tags("GameType");
        let names = self.given_tags("Variant");
        let types = types.filter(|tag| !is_from_position(tag));
        let names = names.filter(|tag| !is_from_position(tag));
        let types = types.map(|tag| (tag, by_game_type(&tag.value)));
        let mut found = None;
        for (tag, variant) in types.chain(names.map(|tag| (tag, by_name(&tag.value)))) {
            let cause = match (found, variant) {
                (_, None) => Cause::UnsupportedGame(excerpt(&tag.value)),
                (Some(one), Some(other)) if one != other => Cause::TwoGames(one, other),
                _ => {
                    found = variant;
                    continue;
                }
            };
            return Err(RecordFault::new(self, tag.line, cause));
        }
        Ok(found)
    }

    /// Names the game: by a GameType tag where the standard has a number for it, else by a Variant
    /// tag.
    pub fn set_variant(&mut self, variant: Variant) {
        match variant.game_type() {
            Some(number) => self.set_tag("GameType", &number.to_string()),
            None => self.set_tag("Variant", variant.name()),
        }
    }

    /// Leaves one GameType tag, in the form of the standard, for the game that the tags name.
    pub(crate) fn standardize_game_type(&mut self, variant: Variant) {
        let written = self.given_tags("GameType").next().map(|tag| &*tag.value);
        let written = written.unwrap_or_default().replace(' ', "");
        let (number, details) = written.split_once(',').unwrap_or((&written, ""));
        let is_portuguese = number.parse() == Ok(PORTUGUESE);
        let number = variant
            .game_type()
            .map(|own| if is_portuguese { PORTUGUESE } else { own });
        let value = match (variant, number) {
            (Variant::Pool, _) if self.says_white_starts() => UNIFIED_POOL.to_owned(),
            (_, Some(number)) if details == standard_details(variant) => {
                format!("{number},{details}")
            }
            (_, Some(number)) => number.to_string(),
            (Variant::English6x6, _) if !written.is_empty() => "21,B,6,6,N1,0".to_owned(),
            (Variant::International6x6, _) if !written.is_empty() => "20,W,6,6,N2,0".to_owned(),
            (_, None) => {
                self.tags.retain(|tag| !tag.is_named("GameType"));
                return self.set_only_tag("Variant", variant.name());
            }
        };
        self.set_only_tag("GameType", &value);
    }

    /// Whether the GameType tag says that White moves first, as in unified pool checkers.
    pub(crate) fn says_white_starts(&self) -> bool {
        let color = self.tag("GameType").and_then(|tag| tag.split(',').nth(1));
        color.is_some_and(|color| color.trim().eq_ignore_ascii_case("W"))
    }

    /// The side for which `1-0` is a win.
    pub(crate) fn first_player(&self, variant: Variant) -> Color {
        match variant {
            Variant::Pool if self.says_white_starts() => Color::White,
            _ => variant.first_player(),
        }
    }
}

/// The fields behind the number, for a game that has one.
fn standard_details(variant: Variant) -> &'static str {
    match variant {
        Variant::International => "W,10,10,N2,0",
        Variant::English | Variant::Pool => "B,8,8,N1,0",
        Variant::Italian => "W,8,8,N2,1",
        Variant::Spanish => "W,8,8,N1,1",
        _ => "W,8,8,A0,0",
    }
}

/// Reads `21` or `21,B,8,8,N1,0`. The fields behind the size say only how squares are named.
fn by_game_type(value: &str) -> Option<Variant> {
    let fields: Vec<_> = value.split(',').map(str::trim).collect();
    let Ok(number) = fields[0].parse() else {
        return by_name(value);
    };
    let variant = match number {
        PORTUGUESE => Variant::Spanish,
        FROM_POSITION => Variant::International,
        _ => Variant::from_game_type(number)?,
    };
    let (Some(width), Some(height)) = (fields.get(2), fields.get(3)) else {
        return Some(variant);
    };
    let variant = match (variant, *width) {
        (Variant::English, "6") => Variant::English6x6,
        (Variant::International, "6") => Variant::International6x6,
        (Variant::International, "8") => Variant::Brazilian,
        _ => variant,
    };
    (width == height && width.parse() == Ok(variant.board().size())).then_some(variant)
}

/// Reads our own names, and those of the game servers.
fn by_name(value: &str) -> Option<Variant> {
    let lower = value.trim().to_ascii_lowercase();
    let name = ["draughts", "checkers"]
        .iter()
        .find_map(|game| lower.strip_suffix(game));
    match name.unwrap_or(&lower).trim() {
        "american" | "american/english" | "english/american" => Some(Variant::English),
        "" if lower == "checkers" => Some(Variant::English),
        "standard" | "polish" => Some(Variant::International),
        "portuguese" => Some(Variant::Spanish),
        "american pool" => Some(Variant::Pool),
        name => name.parse().ok(),
    }
}
