//! `GET /api/VARIANT/diagram`: a position as SVG, as `crownhead diagram` draws it.

use axum::extract::State;
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};
use crownhead::{Diagram, Monitor, Position};

use crate::server::app::AppState;
use crate::server::error::Result;
use crate::server::request::{self, NamedGame};

pub async fn draw(
    State(app): AppState,
    NamedGame(variant): NamedGame,
    uri: Uri,
) -> Result<Response> {
    let [fen, caption, flip, bare] = request::parameters(&uri, ["fen", "caption", "flip", "bare"])?;
    let fen = request::required_fen(fen)?;
    let style = (request::flag("flip", flip)?, request::flag("bare", bare)?);
    let work = move |_: &Monitor| {
        let mut diagram = Diagram::new(Position::parse(variant, &fen)?);
        (diagram.is_flipped, diagram.is_bare) = style;
        diagram.caption = caption.unwrap_or_default();
        Ok((
            [(header::CONTENT_TYPE, "image/svg+xml")],
            diagram.to_string(),
        )
            .into_response())
    };
    app.lookups.run(work).await
}
