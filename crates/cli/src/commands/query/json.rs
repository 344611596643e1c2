//! An answer for scripts.

use serde::Serialize;

use super::answer::Answer;

/// The `query` object.
#[derive(Serialize)]
pub struct Object<'a> {
    fen: String,
    value: &'static str,
    plies: Option<u32>,
    metric: Option<&'static str>,
    moves: Vec<MoveObject>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    settle_with: &'a [String],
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
        metric: answer.verdict.distance.map(|_| "dtw"),
        moves: moves.collect(),
        settle_with: advice,
    }
}
