//! The tags that name a record's game.

use crownhead_core::{Color, Variant};

use crate::text::excerpt;
use crate::{Cause, Record, RecordFault};

impl Record {
    /// The game that the GameType and Variant tags name, if they name one.
    ///
    /// # Errors
    /// If they name an unsupported game, or two games.
    pub fn variant(&self) -> Result<Option<Variant>, RecordFault> {
        let says_something = |tag: &&crate::Tag| {
            let value = tag.value.trim().to_ascii_lowercase();
            !matches!(&*value, "" | "?" | "-" | "from position")
        };
        let types = self.tags_named("GameType").filter(says_something);
        let names = self.tags_named("Variant").filter(says_something);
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

    /// Whether the GameType tag says that White moves first, as in unified pool checkers.
    fn says_white_starts(&self) -> bool {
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

/// Reads `21` or `21,B,8,8,N1,0`. Real files get the notation field wrong, so it is not used.
fn by_game_type(value: &str) -> Option<Variant> {
    let fields: Vec<_> = value.split(',').map(str::trim).collect();
    let Ok(number) = fields[0].parse() else {
        return by_name(value);
    };
    let variant = Variant::from_game_type(number)?;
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
        "american pool" => Some(Variant::Pool),
        name => name.parse().ok(),
    }
}
