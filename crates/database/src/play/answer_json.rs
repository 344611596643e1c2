//! An answer for scripts, shared by the command line and the HTTP API.

use serde::{Serialize, Serializer};

use crate::openings::OpeningFields;
use crate::play::{Answer, BestPlay, LineMove, Replies, ValueSource};

/// The `query` object.
#[derive(Serialize)]
struct AnswerObject {
    fen: String,
    value: &'static str,
    source: Option<ValueSource>,
    plies: Option<u32>,
    metric: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    opening: Option<OpeningFields>,
    moves: Vec<MoveObject>,
    #[serde(flatten)]
    line: Option<LineFields>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing_tables: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    settle_with: Vec<String>,
}

#[derive(Serialize)]
struct LineFields {
    line: Vec<String>,
    /// The plies of `line`, from 1, that are only moves.
    only_plies: Vec<usize>,
    exceeds_move_limit: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    line_in_time: Vec<String>,
}

fn line_fields(play: &BestPlay) -> LineFields {
    let text = |step: &LineMove| step.before.move_text(step.played);
    let only_moves = play
        .line
        .iter()
        .zip(1..)
        .filter(|(step, _)| step.is_only_move);
    LineFields {
        line: play.line.iter().map(text).collect(),
        only_plies: only_moves.map(|(_, ply)| ply).collect(),
        exceeds_move_limit: play.exceeds_move_limit,
        line_in_time: play.line_in_time.iter().map(text).collect(),
    }
}

#[derive(Serialize)]
struct MoveObject {
    #[serde(rename = "move")]
    text: String,
    value: &'static str,
    source: Option<ValueSource>,
    plies: Option<u32>,
    only: bool,
    #[serde(flatten)]
    replies: Option<Replies>,
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json(Vec::new()).serialize(serializer)
    }
}

impl Answer {
    /// The moves, as the JSON of the whole answer has them.
    pub fn moves_to_json(&self) -> impl Serialize + Send + use<> {
        self.move_objects()
    }

    fn move_objects(&self) -> Vec<MoveObject> {
        let only_move = self.only_move();
        let moves = self.moves.iter().map(|rated| MoveObject {
            text: self.position.move_text(rated.played),
            value: rated.worth.bounds.name(),
            source: rated.source,
            plies: rated.worth.plies(),
            only: only_move == Some(rated.played),
            replies: rated.replies,
        });
        moves.collect()
    }

    /// The JSON object of a query, with any commands that would settle the position.
    pub(crate) fn to_json(&self, settle_with: Vec<String>) -> impl Serialize + Send + use<> {
        AnswerObject {
            fen: self.position.fen(),
            value: self.worth.bounds.name(),
            source: self.source,
            plies: self.worth.plies(),
            metric: self.measure().map(|measure| measure.to_string()),
            opening: self.opening.map(OpeningFields::from),
            moves: self.move_objects(),
            line: self.play.as_ref().map(line_fields),
            missing_tables: (self.lacking_distances.iter())
                .map(|material| format!("{material}.dtw"))
                .collect(),
            settle_with,
        }
    }
}
