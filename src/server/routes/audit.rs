//! `POST /page/audit/VARIANT`: the mistakes among a few moves of a game, as `analyze --engine` finds them.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::response::Response;
use crownhead::{
    AnalyzeOptions, Analyzed, Bounds, Database, Error, ErrorKind, Monitor, Position, Progress,
};
use crownhead_pdn::GameTree;
use rayon::ThreadPoolBuilder;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::server::app::AppState;
use crate::server::error::{Code, Result};
use crate::server::request::{self, NamedGame};
use crate::server::{limits, response};

const ENGINE_TIME: Duration = Duration::from_millis(150);

#[derive(Deserialize)]
struct AuditOrder {
    fen: String,
    moves: Vec<String>,
}

/// A point of the graph, for the side to move.
#[derive(Serialize)]
struct Rating {
    value: Bounds,
    /// The engine's guess, if it made one.
    score: Option<f32>,
}

type EngineScores = HashMap<Position, f32>;

pub async fn run(
    State(app): AppState,
    NamedGame(variant): NamedGame,
    body: Body,
) -> Result<Response> {
    let AuditOrder { fen, moves } = request::json(body).await?;
    if moves.len() > limits::AUDIT_PLIES {
        let message = format!("an audit takes {} plies at a time", limits::AUDIT_PLIES);
        return Err(Code::TooLarge.because(message));
    }
    // The searches leave half of the time to the tables.
    let time = ENGINE_TIME.min(app.args.search_time / (2 * moves.len() as u32 + 2));
    let work = move |monitor: &Monitor| {
        let tree = line_of(Position::parse(variant, &fen)?, &moves)?;
        let advise = |error| app.advised(error);
        let (found, scores) = analyze(&app.database, &tree, time, monitor).map_err(advise)?;
        let ratings = rate(&app.database, &tree, &scores, monitor).map_err(advise)?;
        Ok(response::json(&json!({
            "ratings": ratings,
            "mistakes": found.mistakes,
            "likely_mistakes": found.likely_mistakes,
        })))
    };
    app.searches.run(work).await
}

fn line_of(start: Position, moves: &[String]) -> Result<GameTree> {
    let mut tree = GameTree::new(start);
    for (parent, text) in moves.iter().enumerate() {
        let played = tree.nodes()[parent].position.parse_move(text)?;
        tree.add(parent, played)?;
    }
    Ok(tree)
}

/// The audit, and the last score that its engine gave each position that it searched.
fn analyze(
    database: &Database,
    tree: &GameTree,
    time: Duration,
    monitor: &Monitor,
) -> Result<(Analyzed, EngineScores), Error> {
    let record = tree.record();
    let text = (record.map_err(|error| ErrorKind::Internal.because(error))?).to_string();
    let (scores, mut options) = (Mutex::new(EngineScores::new()), AnalyzeOptions::default());
    options.engine = Some(time);
    let listener = Monitor::new(|progress| {
        if let Progress::Searching(best) = progress {
            let mut scores = scores.lock().unwrap_or_else(PoisonError::into_inner);
            scores.extend(best.score.map(|score| (best.position, score)));
        }
    });
    let listener = listener.with_cancel(monitor.cancel().clone());
    // A search has one turn, and so one thread.
    let pool = ThreadPoolBuilder::new().num_threads(1).build();
    let pool = pool.map_err(|error| ErrorKind::Internal.because(error))?;
    let mut found = pool.install(|| {
        let first = database
            .analyze(text.as_bytes(), &options, &listener)?
            .next();
        first.unwrap_or_else(|| Err(ErrorKind::Internal.because("the audit gave no result")))
    })?;
    drop(listener);
    let scores = scores.into_inner().unwrap_or_else(PoisonError::into_inner);
    found.error.take().map_or(Ok((found, scores)), Err)
}

fn rate(
    database: &Database,
    tree: &GameTree,
    scores: &EngineScores,
    monitor: &Monitor,
) -> Result<Vec<Rating>, Error> {
    let mut ratings: Vec<Rating> = Vec::new();
    for position in tree.nodes().iter().rev().map(|node| &node.position) {
        let value = database
            .query(position, &Default::default(), monitor)?
            .value();
        // A forced move is not searched, and changes nothing.
        let next = ratings.last().filter(|_| position.moves().len() == 1);
        let inherited = next.and_then(|next| next.score).map(|score| -score);
        let score = scores.get(position).copied().or(inherited);
        ratings.push(Rating { value, score });
    }
    ratings.reverse();
    Ok(ratings)
}
