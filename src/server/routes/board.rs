//! `POST /page/board/VARIANT`: a line of moves, and the legal moves at its end.

use axum::body::Body;
use axum::extract::State;
use axum::response::Response;
use crownhead::{Game, GameEnd, Monitor, OpeningName, Position, Variant};
use crownhead_pdn::GameTree;
use serde::{Deserialize, Serialize};

use crate::server::app::AppState;
use crate::server::error::{Code, Result};
use crate::server::request::{self, NamedGame};
use crate::server::step::{Step, Winner, book_key};
use crate::server::{limits, response};

#[derive(Deserialize)]
struct BoardOrder {
    fen: String,
    moves: Vec<String>,
    /// How many of the moves the page has drawn already.
    #[serde(default)]
    known: usize,
    /// Any moves in `fen`, or those of its opening, begin the line. Otherwise they only give its position.
    #[serde(default)]
    unfolds: bool,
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
    opening: Option<String>,
    /// Those of the last position, and of the one after each legal move.
    key: u64,
    legal_keys: Vec<u64>,
}

#[derive(Serialize)]
struct BoardResult {
    result: Winner,
    reason: GameEnd,
    /// The reason as a sentence, where its name does not say enough.
    detail: Option<String>,
}

pub async fn view(
    State(app): AppState,
    NamedGame(variant): NamedGame,
    body: Body,
) -> Result<Response> {
    let order: BoardOrder = request::json(body).await?;
    let work = move |_: &Monitor| Ok(response::json(&replay(variant, &order)?));
    app.lookups.run(work).await
}

fn admit(plies: usize) -> Result<()> {
    let message = || format!("the line is over the limit of {} plies", limits::GAME_PLIES);
    match plies <= limits::GAME_PLIES {
        true => Ok(()),
        false => Err(Code::TooLarge.because(message())),
    }
}

fn detail(game: &Game, end: GameEnd) -> Option<String> {
    let last = game.position();
    let lacks_royal = last.variant().rules().royal && last.material().mover.royals == 0;
    match end {
        GameEnd::MoveLimit => Some(format!("There have been {}.", game.reached_rule()?)),
        _ => lacks_royal.then(|| format!("{} has lost its royal piece.", last.turn())),
    }
}

fn replay(variant: Variant, order: &BoardOrder) -> Result<BoardView> {
    let (start, given) = match order.unfolds {
        true => Position::parse_game(variant, &order.fen)?,
        false => (Position::parse(variant, &order.fen)?, Vec::new()),
    };
    admit(given.len() + order.moves.len())?;
    let (mut game, mut steps, mut fault) = (Game::new(start), Vec::new(), None);
    for played in given {
        steps.push(Step::new(&game.position(), played));
        game.play(played)?;
    }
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
            detail: detail(&game, reason),
        }),
        opening: OpeningName::of(start.positions_along(game.moves())).map(|it| it.to_string()),
        key: book_key(&last),
        legal_keys: legal
            .iter()
            .map(|&played| book_key(&last.play(played)))
            .collect(),
    })
}
