//! `GET /api`: the games with their boards, and the limits.

use axum::extract::State;
use axum::response::Response;
use crownhead::{Position, Variant};
use serde_json::{Value, json};

use crate::server::app::AppState;
use crate::server::{limits, response};

pub async fn server(State(app): AppState) -> Response {
    let variants: Vec<_> = Variant::ALL.iter().copied().map(describe).collect();
    response::json(&json!({
        "version": env!("CARGO_PKG_VERSION"),
        "default_variant": app.database.variant().name(),
        "variants": variants,
        "limits": {
            "body_bytes": limits::BODY_BYTES,
            "certificate_bytes": limits::CERTIFICATE_BYTES,
            "batch_positions": limits::BATCH_POSITIONS,
            "searches": limits::SEARCHES,
            "search_seconds": app.args.search_time.as_secs_f64(),
            "proof_seconds": app.args.proof_time.as_secs_f64(),
            "proof_memory_bytes": app.args.memory,
            "stored_proofs": limits::STORED_PROOFS,
        },
    }))
}

fn describe(variant: Variant) -> Value {
    let board = variant.board();
    let squares = board.squares().into_iter().map(|square| {
        json!({
            "name": variant.square_name(square).to_string(),
            "row": board.row(square),
            "column": board.column(square),
        })
    });
    json!({
        "variant": variant.name(),
        "start": Position::start(variant).fen(),
        "first": variant.first_player().to_string(),
        "royal": variant.rules().royal,
        "move_limit": variant.rules().move_limit,
        "size": board.size(),
        "squares": squares.collect::<Vec<_>>(),
    })
}
