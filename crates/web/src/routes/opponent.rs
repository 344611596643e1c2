//! `GET /api/VARIANT/move`: the move that the program plays.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use crownhead_core::{Move, Position, Value, Variant};
use crownhead_play::{Error, Oracle, Player};
use crownhead_proof::Guide;
use crownhead_search::Engine;
use crownhead_tables::Tables;
use serde::Serialize;

use crate::app::{App, Shared};
use crate::error::{Code, Result};
use crate::request::{self, Game};
use crate::{position, response};

/// The engine begins no deeper search after this long. Each takes a few times as long as the last.
const ENGINE_TIME: Duration = Duration::from_millis(250);
const ENGINE_DEPTH: u32 = 24;

/// What a move's choice rests on.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Source {
    /// Best play by the tables.
    Tables,
    /// The strategy of a certificate.
    Proof,
    /// It is known to keep the value, but not to make progress.
    Value,
    /// A guess.
    Engine,
}

#[derive(Serialize)]
struct Reply {
    fen: String,
    #[serde(rename = "move")]
    text: Option<String>,
    source: Option<Source>,
}

pub async fn reply(State(app): Shared, Game(variant): Game, uri: Uri) -> Result<Response> {
    let [fen, proof] = request::parameters(&uri, ["fen", "proof"])?;
    let fen = request::required_fen(fen)?;
    let guide = proof.map(|id| guide(&app, &id, variant)).transpose()?;
    let shared = Arc::clone(&app);
    let work = move |stop: &AtomicBool| {
        let position = position::parse_for_lookup(variant, &fen)?;
        let tables = shared.database.tables(variant)?;
        let choice = choose(&position, &tables, guide.as_deref(), stop)?;
        Ok(response::json(&Reply {
            fen: position.fen(),
            text: choice.map(|(played, _)| position.move_text(played)),
            source: choice.map(|(_, source)| source),
        }))
    };
    app.searches.run(work).await
}

fn guide(app: &App, id: &str, variant: Variant) -> Result<Arc<Guide>> {
    let job = app.proofs.find(id)?;
    match job.root.variant() {
        own if own == variant => job.guide(),
        own => {
            Err(Code::BadRequest.because(format!("the proof's variant is {own}, not {variant}")))
        }
    }
}

/// The move from the surest source that has one, unless the game is over.
fn choose(
    position: &Position,
    tables: &Tables,
    guide: Option<&Guide>,
    stop: &AtomicBool,
) -> Result<Option<(Move, Source)>> {
    let is_in_tables = match Player::new(tables).with_stop(stop).best_move(position) {
        Ok(Some(best)) => return Ok(Some((best, Source::Tables))),
        Ok(None) => false,
        Err(Error::Stopped | Error::Missing(_)) => true,
        Err(error) => return Err(error.into()),
    };
    let oracle = guide
        .into_iter()
        .fold(Oracle::new(tables), Oracle::with_guide);
    let answer = oracle.answer(position)?;
    let Some(best) = answer.moves.first() else {
        return Ok(None);
    };
    // A strategy that only holds the draw must not pass up a known win.
    let assured = best.verdict.bounds.least;
    let is_as_good = |&choice: &Move| {
        let mut moves = answer.moves.iter();
        moves.any(|rated| rated.played == choice && rated.verdict.bounds.least == assured)
    };
    if let Some(choice) = guide
        .and_then(|guide| guide.choice(position))
        .filter(is_as_good)
    {
        return Ok(Some((choice, Source::Proof)));
    }
    if is_in_tables || (assured > Value::Loss && assured == answer.verdict.bounds.most) {
        return Ok(Some((best.played, Source::Value)));
    }
    Ok(guess(position, tables, stop)?.map(|played| (played, Source::Engine)))
}

fn guess(position: &Position, tables: &Tables, stop: &AtomicBool) -> Result<Option<Move>> {
    if let [forced] = position.moves()[..] {
        return Ok(Some(forced));
    }
    let (engine, started, mut best) = (Engine::new(tables), Instant::now(), None);
    for depth in 1..=ENGINE_DEPTH {
        let opinion = engine.search(position, depth)?;
        // Seen deeper, all moves of a decided game score alike. The first win found is the quickest,
        // and the last move not seen to lose holds out longest.
        if opinion.score > -1.0 || best.is_none() {
            best = opinion.best;
        }
        if opinion.score.abs() >= 1.0 || started.elapsed() > ENGINE_TIME || stop.load(Relaxed) {
            break;
        }
    }
    Ok(best)
}
