//! The values of positions, as `crownhead query` gives them.

use axum::body::Body;
use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use crownhead::{Answer, Error, ErrorKind, Monitor, Position, QueryOptions, Variant};
use serde::{Deserialize, Serialize};

use crate::server::app::{App, AppState};
use crate::server::error::{ApiError, Code, Result, out_of_time};
use crate::server::request::{self, NamedGame};
use crate::server::{limits, response};

/// `GET /api/VARIANT?fen=...`
pub async fn one(
    State(app): AppState,
    NamedGame(variant): NamedGame,
    uri: Uri,
) -> Result<Response> {
    let [fen, line] = request::parameters(&uri, ["fen", "line"])?;
    let (fen, with_line) = (request::required_fen(fen)?, request::flag("line", line)?);
    let work = move |monitor: &Monitor| {
        let query = query(app, variant, &fen, with_line, monitor)?;
        Ok(response::json(&app.advisor.object(&query)))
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
struct BatchOrder {
    positions: Vec<String>,
    #[serde(default)]
    line: bool,
}

#[derive(Serialize)]
struct Answers<T> {
    answers: Vec<BatchItem<T>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum BatchItem<T> {
    Answer(T),
    Error(ApiError),
}

/// `POST /api/VARIANT/batch`. It goes on past a bad position, which gets an error in its place.
pub async fn batch(
    State(app): AppState,
    NamedGame(variant): NamedGame,
    uri: Uri,
    body: Body,
) -> Result<Response> {
    request::no_parameters(&uri)?;
    let BatchOrder { positions, line } = request::json(body).await?;
    if positions.len() > limits::BATCH_POSITIONS {
        return Err(Code::TooLarge.because(format!(
            "the batch has {} positions, and the limit is {}",
            positions.len(),
            limits::BATCH_POSITIONS
        )));
    }
    let work = move |monitor: &Monitor| {
        let item = |text: &String| {
            let answer = match monitor.cancel().is_cancelled() {
                true => Err(out_of_time(app.args.search_time, "the batch")),
                false => query(app, variant, text, line, monitor),
            };
            answer.map_or_else(BatchItem::Error, |query| {
                BatchItem::Answer(app.advisor.object(&query))
            })
        };
        let answers = positions.iter().map(item).collect();
        Ok(response::json(&Answers { answers }))
    };
    app.searches.run(work).await
}

/// `GET /api/VARIANT/pdn?fen=...`: the line of best play, as `query --out` writes it.
pub async fn pdn(
    State(app): AppState,
    NamedGame(variant): NamedGame,
    uri: Uri,
) -> Result<Response> {
    let [fen] = request::parameters(&uri, ["fen"])?;
    let fen = request::required_fen(fen)?;
    let work = move |monitor: &Monitor| {
        let query = query(app, variant, &fen, true, monitor)?;
        let Some(play) = &query.play else {
            let error = Code::MissingTable.because("the position is beyond the tables");
            let command = app.advisor.settling(&query).into_iter().next();
            return Err(error.with_command(command));
        };
        let record = play.record(&query.position).to_string();
        Ok(response::download(
            "best-play.pdn",
            "text/plain; charset=utf-8",
            record,
        ))
    };
    app.searches.run(work).await
}

/// Values a position, and if asked searches for its line of best play.
fn query(
    app: &App,
    variant: Variant,
    text: &str,
    with_line: bool,
    monitor: &Monitor,
) -> Result<Answer> {
    let (position, history) = Position::parse_with_history(variant, text)?;
    let mut options = QueryOptions::default();
    (options.line, options.replies) = (with_line, true);
    let failed = |error: Error| {
        if error.kind() != ErrorKind::Cancelled {
            return app.advised(error);
        }
        let command = app
            .advisor
            .command_line(variant, format!("query --line {position}"));
        out_of_time(app.args.search_time, "the search for best play").with_command(Some(command))
    };
    let mut answer = (app.database.query(&position, &options, monitor)).map_err(failed)?;
    answer.recall(history);
    Ok(answer)
}
