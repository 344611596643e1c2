//! An answer for scripts.

use crownhead_play::BestPlay;
use serde::Serialize;

use super::answer::Answer;

/// The `query` object.
#[derive(Serialize)]
pub struct Object<'a> {
    fen: String,
    value: &'static str,
    plies: Option<u32>,
    metric: Option<String>,
    moves: Vec<MoveObject>,
    #[serde(flatten)]
    line: Option<LineFields>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    settle_with: &'a [String],
}

#[derive(Serialize)]
struct LineFields {
    line: Vec<String>,
    /// The plies of `line`, from 1, that are only moves.
    only_plies: Vec<usize>,
    exceeds_move_limit: bool,
}

fn line_fields(play: &BestPlay) -> LineFields {
    let texts = play
        .line
        .iter()
        .map(|step| step.before.move_text(step.played));
    let only_moves = play
        .line
        .iter()
        .zip(1..)
        .filter(|(step, _)| step.is_only_move);
    LineFields {
        line: texts.collect(),
        only_plies: only_moves.map(|(_, ply)| ply).collect(),
        exceeds_move_limit: play.exceeds_move_limit,
    }
}

#[derive(Serialize)]
struct MoveObject {
    #[serde(rename = "move")]
    text: String,
    value: &'static str,
    plies: Option<u32>,
    only: bool,
}

/// Lays out an answer, with the commands that would settle it if the tables do not.
pub fn object<'a>(answer: &Answer, advice: &'a [String]) -> Object<'a> {
    let only_move = answer.only_move();
    let moves = answer.moves.iter().map(|rated| MoveObject {
        text: answer.position.move_text(rated.played),
        value: rated.verdict.bounds.name(),
        plies: rated.verdict.plies(),
        only: only_move == Some(rated.played),
    });
    Object {
        fen: answer.position.fen(),
        value: answer.verdict.bounds.name(),
        plies: answer.verdict.plies(),
        metric: answer.measure().map(|measure| measure.to_string()),
        moves: moves.collect(),
        line: answer.play.as_ref().map(line_fields),
        settle_with: advice,
    }
}
