//! `POST /page/board/VARIANT`: a line of moves, and the legal moves at its end.

use axum::body::Body;
use axum::extract::State;
use axum::response::Response;
use crownhead::{Game, GameEnd, Monitor, Position, Variant};
use crownhead_pdn::GameTree;
use serde::{Deserialize, Serialize};

use crate::server::app::AppState;
use crate::server::error::{Code, Result};
use crate::server::request::{self, NamedGame};
use crate::server::step::{Step, Winner};
use crate::server::{limits, response};

#[derive(Deserialize)]
struct BoardOrder {
    fen: String,
    moves: Vec<String>,
    /// How many of the moves the page has drawn already.
    #[serde(default)]
    known: usize,
}

#[derive(Serialize)]
struct BoardView {
    start: String,
    plies_before: u32,
    /// The moves behind the known ones, up to any fault.
    steps: Vec<Step>,
    fault: Option<String>,
    /// The moves behind the last of those.
    legal: Vec<Step>,
    end: Option<BoardResult>,
}

#[derive(Serialize)]
struct BoardResult {
    result: Winner,
    reason: GameEnd,
}

pub async fn view(
    State(app): AppState,
    NamedGame(variant): NamedGame,
    body: Body,
) -> Result<Response> {
    let order: BoardOrder = request::json(body).await?;
    if order.moves.len() > limits::GAME_PLIES {
        let message = format!("the line is over the limit of {} plies", limits::GAME_PLIES);
        return Err(Code::TooLarge.because(message));
    }
    let work = move |_: &Monitor| Ok(response::json(&replay(variant, &order)?));
    app.lookups.run(work).await
}

fn replay(variant: Variant, order: &BoardOrder) -> Result<BoardView> {
    let start = Position::parse(variant, &order.fen)?;
    let (mut game, mut steps, mut fault) = (Game::new(start), Vec::new(), None);
    for (ply, text) in order.moves.iter().enumerate() {
        let position = game.position();
        match position.parse_move(text) {
            Ok(played) => {
                steps.extend((ply >= order.known).then(|| Step::new(&position, played)));
                game.play(played)?;
            }
            Err(error) => {
                fault = Some(error.to_string());
                break;
            }
        }
    }
    let last = game.position();
    let legal = last.moves();
    Ok(BoardView {
        start: start.fen(),
        plies_before: GameTree::new(start).plies_before,
        steps,
        fault,
        legal: legal
            .iter()
            .map(|&played| Step::new(&last, played))
            .collect(),
        end: game.end().map(|reason| BoardResult {
            result: Winner::of(last.turn(), reason.value()),
            reason,
        }),
    })
}
