//! The checkers explorer for the browser, and its HTTP API. See `docs/api.md` for the routes.
//!
//! The page is compiled in, and the server only ever reads its directory of tables.

mod app;
mod args;
mod connections;
mod error;
mod guard;
mod lane;
mod limits;
mod live;
mod page;
mod pasted;
mod proofs;
mod request;
mod response;
mod routes;
mod step;
mod tree;

use std::io;
use std::net::TcpListener;

pub use app::App;
pub use args::ServeArgs;

/// Answers requests until the process ends.
///
/// # Errors
/// If the threads cannot be started, or the listener cannot be used.
pub fn serve(listener: TcpListener, app: App) -> io::Result<()> {
    // It lives as long as the process, so work on any thread may borrow it.
    let router = routes::router(Box::leak(Box::new(app)));
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(rayon::current_num_threads())
        .enable_all()
        .build()?;
    runtime.block_on(connections::accept(
        listener,
        router,
        limits::CONNECTIONS,
        limits::CLIENT_TIME,
    ))
}
