//! What the page draws of a game. The page knows no rules, so every route of every move is here.

use axum::body::Body;
use axum::extract::State;
use axum::response::Response;
use crownhead_core::{Color, Move, Position, Square, Variant};
use crownhead_database::Monitor;
use serde::{Deserialize, Serialize};

use crate::app::Shared;
use crate::error::{Code, Result};
use crate::request::{self, NamedGame};
use crate::{limits, position, response};

#[derive(Deserialize)]
struct BoardOrder {
    fen: String,
    moves: Vec<String>,
    /// How many of the moves have been played on the board.
    ply: usize,
}

#[derive(Serialize)]
struct BoardView {
    start: String,
    /// Whether the side that moves second in the game has the first of `played`.
    starts_second: bool,
    /// The whole game, each move written in full.
    played: Vec<String>,
    fen: String,
    turn: String,
    pieces: Vec<Piece>,
    moves: Vec<DrawnMove>,
    last: Option<LastMove>,
    /// The value for the side to move, if the game is over.
    result: Option<String>,
    /// How often the game has reached this position, this time included.
    occurrences: usize,
}

#[derive(Serialize)]
struct Piece {
    square: String,
    color: String,
    kind: &'static str,
}

#[derive(Serialize)]
struct DrawnMove {
    #[serde(rename = "move")]
    text: String,
    routes: Vec<Vec<String>>,
    captured: Vec<String>,
}

#[derive(Serialize)]
struct LastMove {
    before: String,
    #[serde(flatten)]
    drawn: DrawnMove,
}

pub async fn view(
    State(app): Shared,
    NamedGame(variant): NamedGame,
    body: Body,
) -> Result<Response> {
    let place: BoardOrder = request::json(body).await?;
    if place.moves.len() > limits::GAME_PLIES {
        let message = format!("the game is over the limit of {} plies", limits::GAME_PLIES);
        return Err(Code::TooLarge.because(message));
    }
    let work = move |_: &Monitor| Ok(response::json(&replay(variant, &place)?));
    app.lookups.run(work).await
}

fn replay(variant: Variant, place: &BoardOrder) -> Result<BoardView> {
    let start = position::parse(variant, &place.fen)?;
    let (mut positions, mut moves) = (vec![start], Vec::new());
    for (index, text) in place.moves.iter().enumerate() {
        let played = positions[index].parse_move(text);
        let played = played.map_err(|error| Code::BadPosition.because(error))?;
        positions.push(positions[index].play(played));
        moves.push(played);
    }
    let ply = place.ply.min(moves.len());
    let (position, legal) = (positions[ply], positions[ply].moves());
    let texts = positions
        .iter()
        .zip(&moves)
        .map(|(before, &played)| before.move_text(played));
    Ok(BoardView {
        start: start.fen(),
        starts_second: start.turn() != variant.first_player(),
        played: texts.collect(),
        fen: position.fen(),
        turn: position.turn().to_string(),
        pieces: pieces(&position),
        moves: legal.iter().map(|&legal| draw(&position, legal)).collect(),
        last: ply.checked_sub(1).map(|last| LastMove {
            before: positions[last].fen(),
            drawn: draw(&positions[last], moves[last]),
        }),
        result: legal
            .is_empty()
            .then(|| position.value_without_moves().to_string()),
        occurrences: positions[..=ply]
            .iter()
            .filter(|&&earlier| earlier == position)
            .count(),
    })
}

fn pieces(position: &Position) -> Vec<Piece> {
    let piece = |square: Square| Piece {
        square: position.variant().square_name(square).to_string(),
        color: match position.pieces(Color::White).contains(square) {
            true => Color::White.to_string(),
            false => Color::Black.to_string(),
        },
        kind: match square {
            _ if position.royals().contains(square) => "royal",
            _ if position.kings().contains(square) => "king",
            _ => "man",
        },
    };
    position.occupied().into_iter().map(piece).collect()
}

fn draw(position: &Position, played: Move) -> DrawnMove {
    let name = |square| position.variant().square_name(square).to_string();
    let routes = position.routes(played).into_iter();
    DrawnMove {
        text: position.move_text(played),
        routes: routes
            .map(|route| route.into_iter().map(name).collect())
            .collect(),
        captured: played.captured().into_iter().map(name).collect(),
    }
}
