//! `POST /page/save/VARIANT`: a game with its variations, as PDN.

use axum::body::Body;
use axum::extract::State;
use axum::response::Response;
use crownhead::{Error, Game, Monitor};
use crownhead_pdn::GameTree;
use serde_json::json;

use crate::server::app::AppState;
use crate::server::error::{Code, Result};
use crate::server::request::{self, NamedGame};
use crate::server::step::Winner;
use crate::server::tree::Tree;
use crate::server::{limits, response};

pub async fn pdn(
    State(app): AppState,
    NamedGame(variant): NamedGame,
    body: Body,
) -> Result<Response> {
    let _turn = app.upload_turn().await?;
    let sent: Tree<String> = request::json_within(body, limits::TREE_BYTES).await?;
    let work = move |_: &Monitor| {
        let mut tree = sent.replay(variant)?;
        conclude(&mut tree)?;
        let record = tree.record();
        let record = record.map_err(|error| Code::BadRequest.because(error))?;
        Ok(response::json(&json!({ "pdn": record.to_string() })))
    };
    app.lookups.run(work).await
}

/// Gives a game that ends on the board its result, unless a tag speaks of that.
fn conclude(tree: &mut GameTree) -> Result<(), Error> {
    let mut names = tree.tags.iter().map(|(name, _)| name);
    if tree.result.is_some() || names.any(|name| name.eq_ignore_ascii_case("Result")) {
        return Ok(());
    }
    let mut game = Game::new(tree.nodes()[0].position);
    tree.main_line().try_for_each(|played| game.play(played))?;
    let winner = game
        .end()
        .map(|end| Winner::of(game.position().turn(), end.value()));
    tree.result = winner.map(Winner::for_white);
    Ok(())
}
