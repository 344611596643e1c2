//! `GET /api/VARIANT/tables`: what the headers of the installed tables record.

use axum::extract::State;
use axum::response::Response;
use crownhead::{Metric, Monitor, Remedy, TableStats};
use serde_json::json;

use crate::server::app::AppState;
use crate::server::error::Result;
use crate::server::request::NamedGame;
use crate::server::response;

/// With no tables, the command suggested builds those of up to this many pieces.
const FIRST_PIECES: u32 = 4;

pub async fn list(State(app): AppState, NamedGame(variant): NamedGame) -> Result<Response> {
    let work = move |_: &Monitor| {
        let mut tables = app.database.for_variant(variant).stats()?;
        for table in &mut tables {
            app.advisor.explain_in(&mut table.error);
        }
        let first = Remedy::BuildPieces(variant, FIRST_PIECES, Metric::Dtw);
        let command = app.advisor.command(&first).filter(|_| tables.is_empty());
        let distances =
            next_distances(&tables).map(|pieces| Remedy::BuildPieces(variant, pieces, Metric::Dtw));
        Ok(response::json(&json!({
            "tables": tables,
            "command": command,
            "distance_command": distances.and_then(|remedy| app.advisor.command(&remedy)),
        })))
    };
    app.lookups.run(work).await
}

/// The size of the distance tables to build next. They are large, so it is one size at a time.
fn next_distances(tables: &[TableStats]) -> Option<u32> {
    let lacking = tables
        .iter()
        .filter(|table| table.census.is_some() && table.distances.is_none());
    let sizes = lacking.map(|table| table.material.pieces());
    Some(sizes.clone().min()?.max(sizes.max()?.min(FIRST_PIECES)))
}
