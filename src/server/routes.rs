//! The routes. Those under `/api` are public; those under `/page` serve the page alone.

mod about;
mod audit;
mod best;
mod board;
mod diagram;
mod games;
mod openings;
mod opponent;
mod proofs;
mod query;
mod save;
mod tables;

use axum::Router;
use axum::http::{Method, Uri};
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};

use crate::server::app::App;
use crate::server::error::{ApiError, Code, quoted};
use crate::server::{guard, page};

/// Every route, behind the guard.
pub fn router(app: &'static App) -> Router {
    page::router()
        .route("/api", get(about::server))
        .route("/api/{variant}", get(query::one))
        .route("/api/{variant}/batch", post(query::batch))
        .route("/api/{variant}/pdn", get(query::pdn))
        .route("/api/{variant}/move", get(opponent::reply))
        .route("/api/{variant}/best", get(best::search))
        .route("/api/{variant}/diagram", get(diagram::draw))
        .route("/api/{variant}/openings", get(openings::list))
        .route("/api/{variant}/tables", get(tables::list))
        .route("/api/{variant}/prove", post(proofs::prove))
        .route("/api/proofs", get(proofs::list).post(proofs::upload))
        .route("/api/proofs/{id}", get(proofs::status))
        .route("/api/proofs/{id}/cancel", post(proofs::cancel))
        .route("/api/proofs/{id}/certificate", get(proofs::certificate))
        .route("/api/proofs/{id}/query", get(proofs::query))
        .route("/page/board/{variant}", post(board::view))
        .route("/page/games/{variant}", post(games::list))
        .route("/page/game/{variant}", post(games::open))
        .route("/page/save/{variant}", post(save::pdn))
        .route("/page/audit/{variant}", post(audit::run))
        .fallback(unknown_route)
        .method_not_allowed_fallback(bad_method)
        .layer(from_fn_with_state(app, guard::protect))
        .with_state(app)
}

async fn unknown_route(uri: Uri) -> ApiError {
    let path = quoted(uri.path());
    Code::UnknownRoute.because(format!(
        "there is no route {path}; try /api/english?fen=start"
    ))
}

async fn bad_method(method: Method, uri: Uri) -> ApiError {
    let path = quoted(uri.path());
    Code::BadMethod.because(format!(
        "{path} does not take {method}; see the Allow header"
    ))
}
