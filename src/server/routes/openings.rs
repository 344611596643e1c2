//! `GET /api/english/openings`: the openings, as `crownhead openings` lists them.

use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use crownhead::Monitor;

use crate::server::app::AppState;
use crate::server::error::Result;
use crate::server::request::{self, NamedGame};
use crate::server::response;

pub async fn list(
    State(app): AppState,
    NamedGame(variant): NamedGame,
    uri: Uri,
) -> Result<Response> {
    let [name] = request::parameters(&uri, ["name"])?;
    let work = move |monitor: &Monitor| {
        let openings = app
            .database
            .for_variant(variant)
            .openings(name.as_deref(), monitor);
        let openings = openings.map_err(|error| app.advised(error))?;
        Ok(response::json(&serde_json::json!({ "openings": openings })))
    };
    app.searches.run(work).await
}
