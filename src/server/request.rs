//! Reads the parts of a request, with an error that names the cause.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{FromRequestParts, Path};
use axum::http::Uri;
use axum::http::request::Parts;
use crownhead::Variant;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde::de::DeserializeOwned;

use crate::server::error::{ApiError, Code, Result, quoted};
use crate::server::limits;

/// The one variable part of a route's path.
pub struct Segment(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Segment {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Segment> {
        let path = Path::from_request_parts(parts, state).await;
        let Path(text) = path.map_err(|_| Code::BadRequest.because("the path is not UTF-8"))?;
        Ok(Segment(text))
    }
}

/// The game that a route's path names.
pub struct NamedGame(pub Variant);

impl<S: Send + Sync> FromRequestParts<S> for NamedGame {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<NamedGame> {
        let Segment(name) = Segment::from_request_parts(parts, state).await?;
        let variant = name.parse().map(NamedGame);
        variant.map_err(|error| Code::UnknownVariant.because(error))
    }
}

/// The values of the named query parameters. Any other is refused, so that a slip is not silent.
pub fn parameters<const N: usize>(uri: &Uri, names: [&str; N]) -> Result<[Option<String>; N]> {
    let mut values = [const { None }; N];
    for (name, value) in form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()) {
        let Some(place) = names.iter().position(|known| *known == name) else {
            let (name, known) = (quoted(&name), names.join(", "));
            let message = format!("there is no parameter {name}; this route takes {known}");
            return Err(Code::BadRequest.because(message));
        };
        if values[place].replace(value.into_owned()).is_some() {
            return Err(Code::BadRequest.because(format!("{name} is given twice")));
        }
    }
    Ok(values)
}

/// Refuses a query string, where the options belong in the body.
pub fn no_parameters(uri: &Uri) -> Result<()> {
    match uri.query().unwrap_or_default() {
        "" => Ok(()),
        query => Err(Code::BadRequest.because(format!(
            "this route takes its options in the body, not as {}",
            quoted(query)
        ))),
    }
}

/// The `fen` parameter, which no route that takes it can do without.
pub fn required_fen(fen: Option<String>) -> Result<String> {
    fen.ok_or_else(|| Code::BadRequest.because("give a position, as in ?fen=start"))
}

/// A parameter that is on or off.
pub fn flag(name: &str, value: Option<String>) -> Result<bool> {
    match value.as_deref() {
        None | Some("0" | "false") => Ok(false),
        Some("1" | "true") => Ok(true),
        Some(other) => {
            Err(Code::BadRequest.because(format!("{name} is 1 or 0, not {}", quoted(other))))
        }
    }
}

/// A parameter that is a number.
pub fn number<T: FromStr<Err: Display>>(name: &str, value: Option<String>) -> Result<Option<T>> {
    let parse = |text: String| {
        let refuse = |error| format!("{name} cannot be {}: {error}", quoted(&text));
        text.parse().map_err(refuse)
    };
    let number = value.map(parse).transpose();
    number.map_err(|message| Code::BadRequest.because(message))
}

/// The `seconds` of a request, within one of the server's limits.
pub fn duration(seconds: f64, limit: Duration) -> Result<Duration> {
    let time = Duration::try_from_secs_f64(seconds).ok();
    time.filter(|&time| time <= limit).ok_or_else(|| {
        let limit = limit.as_secs_f64();
        Code::BadRequest.because(format!(
            "seconds must be from 0 to the server's limit of {limit}"
        ))
    })
}

/// A whole body of at most `limit` bytes.
pub async fn bytes(body: Body, limit: usize) -> Result<Bytes> {
    let too_large =
        || Code::TooLarge.because(format!("the body is over the limit of {limit} bytes"));
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    match tokio::time::timeout(limits::CLIENT_TIME, Limited::new(body, limit).collect()).await {
        Ok(Ok(collected)) => Ok(collected.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(error)) => Err(Code::BadRequest.because(format!("the body broke off: {error}"))),
        Err(_) => Err(Code::SlowBody.because(format!(
            "the body did not arrive within {} seconds",
            limits::CLIENT_TIME.as_secs()
        ))),
    }
}

/// A body of JSON, whatever type it is declared to have.
pub async fn json<T: DeserializeOwned>(body: Body) -> Result<T> {
    json_within(body, limits::BODY_BYTES).await
}

/// As [`json`], of at most `limit` bytes.
pub async fn json_within<T: DeserializeOwned>(body: Body, limit: usize) -> Result<T> {
    let bytes = bytes(body, limit).await?;
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    if !text.trim_ascii_start().starts_with(b"{") {
        return Err(Code::BadRequest.because("the body must be a JSON object, in UTF-8"));
    }
    serde_json::from_slice(text)
        .map_err(|error| Code::BadRequest.because(format!("in the body: {error}")))
}
