//! `crownhead variants`.

use crownhead::{Position, Variant};
use crownhead_core::{Crowning, KingRange, Priority};
use serde::Serialize;

use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::output;

/// A game in words, all derived from the data that the move generator reads.
#[derive(Serialize)]
struct ListedVariant {
    variant: &'static str,
    board: String,
    squares: u32,
    notation: &'static str,
    game_type: Option<u32>,
    first: String,
    start: String,
    men_capture: String,
    king: &'static str,
    must_choose: &'static str,
    crowning_in_capture: &'static str,
    special: Vec<&'static str>,
    drawn_after: Vec<String>,
}

/// Lists every game, or the one that `--variant` names.
pub fn run(globals: &Globals) -> CommandResult {
    let is_wanted = |variant: &&Variant| globals.named_variant.is_none_or(|v| v == **variant);
    for &variant in Variant::ALL.iter().filter(is_wanted) {
        let description = describe(variant);
        if globals.json {
            output::print_json(&description)?;
        } else {
            output::print(paragraph(&description))?;
        }
    }
    Ok(ExitStatus::Done)
}

fn describe(variant: Variant) -> ListedVariant {
    let rules = variant.rules();
    let special = [
        (rules.royal, "losing the royal piece (R) loses the game"),
        (rules.victims_leave_at_once, "each victim leaves at once"),
        (rules.one_against_one_draws, "one against one is a draw"),
        (variant == Variant::Turkish, "also called greek"),
    ];
    ListedVariant {
        variant: variant.name(),
        board: board(variant),
        squares: variant.board().squares().len(),
        notation: if variant.is_algebraic() {
            "algebraic"
        } else {
            "numeric"
        },
        game_type: variant.game_type(),
        first: variant.first_player().to_string(),
        start: Position::start(variant).fen(),
        men_capture: men_capture(variant),
        king: match rules.king_range {
            KingRange::Short => "steps one square",
            KingRange::FlyingHalts => "flies, but lands right behind its victim",
            _ => "flies",
        },
        must_choose: match rules.priority {
            Priority::KingFirst => "a king's capture before a man's",
            Priority::Pieces => "most pieces",
            Priority::PiecesThenKings => "most pieces, then most kings",
            Priority::Italian => "most pieces, then with a king, most kings, earliest king",
            _ => "any capture",
        },
        crowning_in_capture: match rules.crowning {
            Crowning::Stops => "is crowned, and stops",
            Crowning::ContinuesAsKing => "is crowned, and goes on as a king",
            _ => "is crowned only if the move ends there",
        },
        special: special.iter().filter(|s| s.0).map(|s| s.1).collect(),
        drawn_after: variant
            .move_count_rules()
            .map(|rule| rule.to_string())
            .collect(),
    }
}

fn board(variant: Variant) -> String {
    let (board, size) = (variant.board(), variant.board().size());
    let kind = match variant.parse_square("a1") {
        _ if board.is_orthogonal() => " orthogonal",
        None => " mirrored",
        Some(_) => "",
    };
    format!("{size}x{size}{kind}")
}

fn men_capture(variant: Variant) -> String {
    let rules = variant.rules();
    let directions = match rules.men_capture_backward {
        true => "forward and backward",
        false if variant.board().is_orthogonal() => "forward and sideways",
        false => "forward",
    };
    let limit = if rules.men_capture_kings {
        ""
    } else {
        ", never a king"
    };
    format!("{directions}{limit}")
}

fn paragraph(game: &ListedVariant) -> String {
    let game_type = game.game_type.map(|n| format!(", PDN GameType {n}"));
    let mut text = format!(
        "{}: {}, {} squares, {} first{}\n  Men capture {}. A king {}.\n  Must choose: {}.\n  \
         A man that captures onto the far row {}.\n",
        game.variant,
        game.board,
        game.notation,
        game.first,
        game_type.unwrap_or_default(),
        game.men_capture,
        game.king,
        game.must_choose,
        game.crowning_in_capture,
    );
    if !game.special.is_empty() {
        text += &format!("  Special: {}.\n", game.special.join("; "));
    }
    for rule in &game.drawn_after {
        text += &format!("  Drawn after {rule}.\n");
    }
    text
}
