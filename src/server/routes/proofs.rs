//! Starts, follows, cancels and walks proofs.

use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use crownhead::{Certificate, Claim, Monitor, Position, QueryOptions};
use serde::{Deserialize, Serialize};

use crate::server::app::{App, AppState};
use crate::server::error::{Code, Result, quoted};
use crate::server::proofs::{ProofOrder, ProofTask};
use crate::server::request::{self, NamedGame, Segment};
use crate::server::{limits, response};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Order {
    fen: String,
    seconds: Option<f64>,
    claim: Option<String>,
    #[serde(default)]
    each_move: bool,
}

/// `POST /api/VARIANT/prove`
pub async fn prove(
    State(app): AppState,
    NamedGame(variant): NamedGame,
    uri: Uri,
    body: Body,
) -> Result<Response> {
    request::no_parameters(&uri)?;
    let asked: Order = request::json(body).await?;
    let order = asked.within(app.args.proof_time)?;
    let parse = move |_: &Monitor| {
        let root = Position::parse(variant, &asked.fen)?;
        Ok(app.database.admit(&root).map(|()| root)?)
    };
    let root = app.lookups.run(parse).await?;
    start(app, ProofTask::Prove(root, order))
}

impl Order {
    fn within(&self, limit: Duration) -> Result<ProofOrder> {
        let claim = |label: &String| {
            Claim::named(label).ok_or_else(|| {
                Code::BadRequest.because(format!(
                    "claim is black-holds, white-holds, black-wins or white-wins, not {}",
                    quoted(label)
                ))
            })
        };
        Ok(ProofOrder {
            time: match self.seconds {
                Some(seconds) => request::duration(seconds, limit)?,
                None => limits::DEFAULT_PROOF_TIME.min(limit),
            },
            claim: self.claim.as_ref().map(claim).transpose()?,
            each_move: self.each_move,
        })
    }
}

/// `POST /api/proofs`: checks a certificate, so that it can be walked.
pub async fn upload(State(app): AppState, body: Body) -> Result<Response> {
    let _turn = app.upload_turn().await?;
    let bytes = request::bytes(body, limits::CERTIFICATE_BYTES).await?;
    let parse = move |_: &Monitor| {
        let certificate =
            Certificate::from_bytes(&bytes).map_err(|error| Code::BadCertificate.because(error))?;
        app.database.admit(&certificate.root())?;
        Ok(certificate)
    };
    let certificate = app.lookups.run(parse).await?;
    start(app, ProofTask::Check(certificate))
}

fn start(app: &'static App, task: ProofTask) -> Result<Response> {
    let job = app.proofs.start(task, app)?;
    let location = [(header::LOCATION, format!("/api/proofs/{}", job.id))];
    Ok((
        StatusCode::ACCEPTED,
        location,
        response::json(&job.to_json()),
    )
        .into_response())
}

/// `GET /api/proofs`
pub async fn list(State(app): AppState) -> Response {
    let proofs: Vec<_> = app.proofs.all().iter().map(|job| job.to_json()).collect();
    response::json(&serde_json::json!({ "proofs": proofs }))
}

/// `GET /api/proofs/ID`
pub async fn status(State(app): AppState, Segment(id): Segment) -> Result<Response> {
    Ok(response::json(&app.proofs.find(&id)?.to_json()))
}

/// `POST /api/proofs/ID/cancel`
pub async fn cancel(State(app): AppState, Segment(id): Segment) -> Result<Response> {
    let job = app.proofs.find(&id)?;
    job.canceller().cancel();
    Ok(response::json(&job.to_json()))
}

/// `GET /api/proofs/ID/certificate`
pub async fn certificate(State(app): AppState, Segment(id): Segment) -> Result<Response> {
    let bytes = app.proofs.find(&id)?.certificate()?;
    Ok(response::download(
        "proof.cert",
        "application/octet-stream",
        bytes,
    ))
}

#[derive(Serialize)]
struct Walked<T> {
    #[serde(flatten)]
    answer: T,
    variant: &'static str,
    in_certificate: bool,
    /// The move of the mover's own strategy.
    choice: Option<String>,
    /// The moves that lead to a position of the certificate.
    covered: Vec<String>,
}

/// `GET /api/proofs/ID/query?fen=...`: what the certificate and the tables together prove.
pub async fn query(State(app): AppState, Segment(id): Segment, uri: Uri) -> Result<Response> {
    let [fen] = request::parameters(&uri, ["fen"])?;
    let (fen, job) = (request::required_fen(fen)?, app.proofs.find(&id)?);
    let (guide, variant) = (job.guide()?, job.root.variant());
    let work = move |monitor: &Monitor| {
        let (position, mut options) = (Position::parse(variant, &fen)?, QueryOptions::default());
        options.guide = Some(&guide);
        let query = app.database.query(&position, &options, monitor);
        let query = query.map_err(|error| app.advised(error))?;
        let moves = query.moves.iter().map(|rated| rated.played);
        let covered = moves.filter(|&played| guide.conclusion(&position.play(played)).is_some());
        Ok(response::json(&Walked {
            answer: app.advisor.object(&query),
            variant: variant.name(),
            in_certificate: guide.conclusion(&position).is_some(),
            choice: guide
                .choice(&position)
                .map(|played| position.move_text(played)),
            covered: covered.map(|played| position.move_text(played)).collect(),
        }))
    };
    app.lookups.run(work).await
}
