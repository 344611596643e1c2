//! `GET /api/VARIANT/tables`: what the headers of the installed tables record.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use crownhead_core::Material;
use crownhead_tables::{Metric, Tables};
use serde_json::{Value, json};

use crate::app::Shared;
use crate::error::Result;
use crate::request::Game;
use crate::response;

/// With no tables, the command suggested builds those of up to this many pieces.
const FIRST_PIECES: u32 = 4;

pub async fn list(State(app): Shared, Game(variant): Game) -> Result<Response> {
    let shared = Arc::clone(&app);
    let work = move |_: &_| {
        let tables = shared.database.tables(variant)?;
        let present = [Metric::Wdl, Metric::Dtw].map(|metric| tables.materials(metric));
        let by_size = |&material: &Material| (material.pieces(), material);
        let materials: BTreeSet<_> = present.iter().flatten().map(by_size).collect();
        let rows = materials
            .iter()
            .map(|&(_, material)| row(&tables, material));
        let generate = format!("generate --pieces {FIRST_PIECES} --metric dtw");
        let command = materials
            .is_empty()
            .then(|| shared.config.command(variant, &generate));
        let rows: Vec<_> = rows.collect();
        Ok(response::json(
            &json!({ "tables": rows, "command": command }),
        ))
    };
    app.lookups.run(work).await
}

/// A material's pieces, with its counts or else the fault of its file.
fn row(tables: &Tables, material: Material) -> Value {
    let Material { mover, opponent } = material;
    let mut row = json!({
        "material": material.to_string(),
        "pieces": material.pieces(),
        "men": mover.men,
        "kings": mover.kings,
        "royals": mover.royals,
        "opponent_men": opponent.men,
        "opponent_kings": opponent.kings,
        "opponent_royals": opponent.royals,
    });
    if let Err(error) = add_counts(&mut row, tables, material) {
        row["error"] = error.to_string().into();
    }
    row
}

fn add_counts(
    row: &mut Value,
    tables: &Tables,
    material: Material,
) -> Result<(), crownhead_tables::Error> {
    let values = tables.info(material, Metric::Wdl)?;
    let distances = tables.info(material, Metric::Dtw)?;
    if let Some(main) = values.as_ref().or(distances.as_ref()) {
        row["positions"] = main.counts.total().into();
        row["wins"] = main.counts.wins.into();
        row["draws"] = main.counts.draws.into();
        row["losses"] = main.counts.losses.into();
        row["bytes"] = main.bytes.into();
    }
    row["dtw"] = distances
        .as_ref()
        .map(|info| json!({ "bytes": info.bytes }))
        .into();
    let longest = distances.and_then(|info| info.longest_win);
    let longest = longest.map(|(plies, position)| json!({ "plies": plies, "fen": position.fen() }));
    row["longest_win"] = longest.into();
    Ok(())
}
