//! `GET /api/VARIANT/best`: the best moves, from the tables or by search.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use crownhead::{Best, BestOptions, Guide, Monitor, Progress, Variant};

use crate::server::app::{App, AppState};
use crate::server::error::Result;
use crate::server::request::{self, NamedGame};
use crate::server::{live, response};

struct BestOrder {
    variant: Variant,
    fen: String,
    time: Option<Duration>,
    nodes: Option<u64>,
    depth: Option<u32>,
    multipv: Option<NonZeroUsize>,
    guide: Option<Arc<Guide>>,
}

pub async fn search(
    State(app): AppState,
    NamedGame(variant): NamedGame,
    uri: Uri,
) -> Result<Response> {
    let names = [
        "fen", "seconds", "nodes", "depth", "multipv", "proof", "live",
    ];
    let [fen, seconds, nodes, depth, multipv, proof, is_live] = request::parameters(&uri, names)?;
    let time = request::number("seconds", seconds)?
        .map(|seconds| request::duration(seconds, app.args.search_time));
    let guide = proof.map(|id| app.proofs.guide(&id, variant));
    let order = BestOrder {
        variant,
        fen: request::required_fen(fen)?,
        time: time.transpose()?,
        nodes: request::number("nodes", nodes)?,
        depth: request::number("depth", depth)?,
        multipv: request::number("multipv", multipv)?,
        guide: guide.transpose()?,
    };
    if !request::flag("live", is_live)? {
        let work = move |monitor: &Monitor| Ok(response::json(&order.run(app, monitor)?));
        return app.searches.run(work).await;
    }
    live::respond(|news: live::NewsSender<Best>| async move {
        let work = move |monitor: &Monitor| {
            let listener = Monitor::new(|progress| {
                if let Progress::Searching(best) = progress {
                    news.tell(best.clone());
                }
            });
            order.run(app, &listener.with_cancel(monitor.cancel().clone()))
        };
        app.searches.run(work).await
    })
    .await
}

impl BestOrder {
    fn run(&self, app: &App, monitor: &Monitor) -> Result<Best> {
        let game = app.database.for_variant(self.variant).game(&self.fen)?;
        let mut options = BestOptions::default();
        (options.time, options.nodes, options.depth) = (self.time, self.nodes, self.depth);
        // A search has one turn, and so one thread.
        (options.multipv, options.threads) = (self.multipv, Some(NonZeroUsize::MIN));
        options.guides.extend(self.guide.as_deref());
        let best = app.database.best(&game, &options, monitor);
        best.map_err(|error| app.advised(error))
    }
}
