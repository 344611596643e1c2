//! `GET /api/VARIANT/tables`: what the headers of the installed tables record.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use crownhead_database::{Metric, Monitor, Remedy};
use serde_json::json;

use crate::app::Shared;
use crate::error::Result;
use crate::request::NamedGame;
use crate::response;

/// With no tables, the command suggested builds those of up to this many pieces.
const FIRST_PIECES: u32 = 4;

pub async fn list(State(app): Shared, NamedGame(variant): NamedGame) -> Result<Response> {
    let shared = Arc::clone(&app);
    let work = move |_: &Monitor| {
        let mut tables = shared.database.for_variant(variant).stats()?;
        for error in tables.iter_mut().filter_map(|table| table.error.as_mut()) {
            *error = error.kind().because(shared.advisor.explain(error));
        }
        let first = Remedy::BuildPieces(variant, FIRST_PIECES, Metric::Dtw);
        let command = shared.advisor.command(&first).filter(|_| tables.is_empty());
        Ok(response::json(
            &json!({ "tables": tables, "command": command }),
        ))
    };
    app.lookups.run(work).await
}
