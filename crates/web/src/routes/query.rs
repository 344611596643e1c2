//! The values of positions, as `crownhead query` gives them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use axum::body::Body;
use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use crownhead_play::{Answer, Oracle, Player, settling_commands};
use crownhead_tables::Tables;
use serde::{Deserialize, Serialize};

use crate::app::Shared;
use crate::error::{ApiError, Code, Result};
use crate::request::{self, Game};
use crate::{Config, limits, position, response};

/// `GET /api/VARIANT?fen=...`
pub async fn one(State(app): Shared, Game(variant): Game, uri: Uri) -> Result<Response> {
    let [fen, line] = request::parameters(&uri, ["fen", "line"])?;
    let (fen, with_line) = (request::required_fen(fen)?, request::flag("line", line)?);
    let shared = Arc::clone(&app);
    let work = move |stop: &AtomicBool| {
        let (config, tables) = (&shared.config, shared.database.tables(variant)?);
        let answer = answer(config, &tables, &fen, with_line.then_some(stop))?;
        Ok(response::json(&object(config, &answer)))
    };
    let lane = if with_line {
        &app.searches
    } else {
        &app.lookups
    };
    lane.run(work).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Batch {
    positions: Vec<String>,
    #[serde(default)]
    line: bool,
}

#[derive(Serialize)]
struct Answers<T> {
    answers: Vec<Item<T>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Item<T> {
    Answer(T),
    Error(ApiError),
}

/// `POST /api/VARIANT/batch`. It goes on past a bad position, which gets an error in its place.
pub async fn batch(
    State(app): Shared,
    Game(variant): Game,
    uri: Uri,
    body: Body,
) -> Result<Response> {
    request::no_parameters(&uri)?;
    let Batch { positions, line } = request::json(body).await?;
    if positions.len() > limits::BATCH_POSITIONS {
        return Err(Code::TooLarge.because(format!(
            "the batch has {} positions, and the limit is {}",
            positions.len(),
            limits::BATCH_POSITIONS
        )));
    }
    let shared = Arc::clone(&app);
    let work = move |stop: &AtomicBool| {
        let (config, tables) = (&shared.config, shared.database.tables(variant)?);
        let item = |text: &String| {
            let answer = match stop.load(Relaxed) {
                true => Err(out_of_time(config, "the batch")),
                false => answer(config, &tables, text, line.then_some(stop)),
            };
            answer.map_or_else(Item::Error, |answer| Item::Answer(object(config, &answer)))
        };
        let answers = positions.iter().map(item).collect();
        Ok(response::json(&Answers { answers }))
    };
    app.searches.run(work).await
}

/// `GET /api/VARIANT/pdn?fen=...`: the line of best play, as `query --out` writes it.
pub async fn pdn(State(app): Shared, Game(variant): Game, uri: Uri) -> Result<Response> {
    let [fen] = request::parameters(&uri, ["fen"])?;
    let (fen, shared) = (request::required_fen(fen)?, Arc::clone(&app));
    let work = move |stop: &AtomicBool| {
        let (config, tables) = (&shared.config, shared.database.tables(variant)?);
        let answer = answer(config, &tables, &fen, Some(stop))?;
        let Some(play) = &answer.play else {
            let error = Code::MissingTable.because("the position is beyond the tables");
            let command = commands(config, &answer).into_iter().take(1);
            return Err(command.fold(error, ApiError::with_command));
        };
        let record = play.record(&answer.position).to_string();
        Ok(response::download(
            "best-play.pdn",
            "text/plain; charset=utf-8",
            record,
        ))
    };
    app.searches.run(work).await
}

/// The object of `query --json`.
pub fn object(config: &Config, answer: &Answer) -> impl Serialize + use<> {
    answer.to_json(commands(config, answer))
}

fn commands(config: &Config, answer: &Answer) -> Vec<String> {
    let in_full = |arguments: String| config.command(answer.position.variant(), &arguments);
    settling_commands(answer).into_iter().map(in_full).collect()
}

/// Values a position. Given a flag to stop at, it also searches for the line of best play.
fn answer(
    config: &Config,
    tables: &Tables,
    text: &str,
    line: Option<&AtomicBool>,
) -> Result<Answer> {
    let variant = tables.variant();
    let position = position::parse_for_lookup(variant, text)?;
    let mut answer = Oracle::new(tables).answer(&position)?;
    let Some(stop) = line else {
        return Ok(answer);
    };
    let explain = |error| match error {
        crownhead_play::Error::Missing(material) => ApiError::from(error)
            .with_command(config.command(variant, &format!("generate --material {material}"))),
        crownhead_play::Error::Stopped => out_of_time(config, "the search for best play")
            .with_command(config.command(variant, &format!("query --line {position}"))),
        _ => error.into(),
    };
    let play = Player::new(tables).with_stop(stop).best_play(&position);
    if let Some(play) = play.map_err(explain)? {
        answer.follow(play);
    }
    Ok(answer)
}

fn out_of_time(config: &Config, work: &str) -> ApiError {
    let seconds = config.search_time.as_secs_f64();
    Code::TimeLimit.because(format!(
        "{work} passed the server's limit of {seconds} seconds"
    ))
}
