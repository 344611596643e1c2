//! `GET /api/VARIANT/move`: the move that the program plays.

use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use crownhead::{Monitor, MoveSource};
use serde::Serialize;

use crate::server::app::AppState;
use crate::server::error::Result;
use crate::server::request::{self, NamedGame};
use crate::server::response;

#[derive(Serialize)]
struct Reply {
    fen: String,
    #[serde(rename = "move")]
    text: Option<String>,
    source: Option<MoveSource>,
}

pub async fn reply(
    State(app): AppState,
    NamedGame(variant): NamedGame,
    uri: Uri,
) -> Result<Response> {
    let [fen, proof] = request::parameters(&uri, ["fen", "proof"])?;
    let fen = request::required_fen(fen)?;
    let guide = proof.map(|id| app.proofs.guide(&id, variant)).transpose()?;
    let work = move |monitor: &Monitor| {
        let game = app.database.for_variant(variant).game(&fen)?;
        let position = game.position();
        let choice = app.database.choose_move(game, guide.as_deref(), monitor);
        let choice = choice.map_err(|error| app.advised(error))?;
        Ok(response::json(&Reply {
            fen: position.fen(),
            text: choice.best,
            source: choice.source,
        }))
    };
    app.searches.run(work).await
}
