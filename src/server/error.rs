//! Failures as the API reports them.

use std::fmt::Display;
use std::time::Duration;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use crownhead::{Error, ErrorKind, Remedy};
use serde::Serialize;

use crate::server::response;

/// The kinds of failure. Scripts depend on their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    BadRequest,
    BadPosition,
    BadCertificate,
    ForeignHost,
    ForeignOrigin,
    UnknownRoute,
    UnknownVariant,
    UnknownProof,
    BadMethod,
    SlowBody,
    MissingTable,
    NotProved,
    TooLarge,
    TooComplex,
    BadTable,
    Internal,
    Busy,
    TimeLimit,
    MemoryLimit,
}

impl Code {
    fn status(self) -> StatusCode {
        use Code::*;
        match self {
            BadRequest | BadPosition | BadCertificate => StatusCode::BAD_REQUEST,
            ForeignHost | ForeignOrigin => StatusCode::FORBIDDEN,
            UnknownRoute | UnknownVariant | UnknownProof => StatusCode::NOT_FOUND,
            BadMethod => StatusCode::METHOD_NOT_ALLOWED,
            SlowBody => StatusCode::REQUEST_TIMEOUT,
            MissingTable | NotProved => StatusCode::CONFLICT,
            TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            TooComplex => StatusCode::UNPROCESSABLE_ENTITY,
            BadTable | Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Busy | TimeLimit | MemoryLimit => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    /// A failure of this kind.
    pub fn because(self, message: impl Display) -> ApiError {
        ApiError {
            error: message.to_string(),
            code: self,
            command: None,
        }
    }
}

/// The body of every failed response.
#[derive(Clone, Debug, Serialize)]
pub struct ApiError {
    error: String,
    code: Code,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
}

/// What a step in answering a request returns.
pub type Result<T, E = ApiError> = std::result::Result<T, E>;

impl ApiError {
    /// Adds the command that would put it right, or do the work outside the server's limits.
    #[must_use]
    pub fn with_command(self, command: Option<String>) -> ApiError {
        ApiError { command, ..self }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = response::json(&self);
        *response.status_mut() = self.code.status();
        if self.code == Code::Busy {
            let seconds = HeaderValue::from_static("5");
            response.headers_mut().insert(header::RETRY_AFTER, seconds);
        }
        response
    }
}

impl<E: Into<Error>> From<E> for ApiError {
    fn from(error: E) -> ApiError {
        let error: Error = error.into();
        let code = match error.kind() {
            ErrorKind::BadPosition => Code::BadPosition,
            ErrorKind::BadRequest => Code::BadRequest,
            ErrorKind::TooComplex => Code::TooComplex,
            ErrorKind::CeilingTooLow | ErrorKind::OutOfMemory => Code::MemoryLimit,
            ErrorKind::MissingTable => Code::MissingTable,
            ErrorKind::BadTable => Code::BadTable,
            ErrorKind::BadCertificate => Code::BadCertificate,
            ErrorKind::Cancelled => Code::TimeLimit,
            _ => Code::Internal,
        };
        let other_game = error.remedies().iter().find_map(|remedy| match remedy {
            Remedy::UseVariant(other) => Some(format!("; try the variant {other}")),
            _ => None,
        });
        code.because(format!("{error}{}", other_game.unwrap_or_default()))
    }
}

/// The failure of work that its lane has stopped.
pub fn out_of_time(limit: Duration, work: &str) -> ApiError {
    let seconds = limit.as_secs_f64();
    Code::TimeLimit.because(format!(
        "{work} passed the server's limit of {seconds} seconds"
    ))
}

/// The start of some text from a request, quoted for a message.
pub fn quoted(text: &str) -> String {
    const MOST_CHARACTERS: usize = 60;
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
