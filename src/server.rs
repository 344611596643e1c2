//! The checkers explorer for the browser, and its HTTP API. See `docs/api.md` for the routes.
//!
//! The page is compiled in, and the server only ever reads its directory of tables.

mod app;
mod config;
mod connections;
mod error;
mod guard;
mod lane;
mod limits;
mod live;
mod page;
mod pasted;
mod position;
mod proofs;
mod request;
mod response;
mod routes;
mod step;
mod tree;

use std::io;
use std::net::TcpListener;

pub use config::Config;

/// Answers requests until the process ends. Proofs get all but one of the threads that the current
/// rayon pool has, in a pool of their own.
///
/// # Errors
/// If the threads cannot be started, or the listener cannot be used.
pub fn serve(listener: TcpListener, config: Config) -> io::Result<()> {
    let threads = rayon::current_num_threads();
    let router = routes::router(app::App::new(config, threads)?);
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(threads)
        .enable_all()
        .build()?;
    runtime.block_on(connections::accept(
        listener,
        router,
        limits::CONNECTIONS,
        limits::CLIENT_TIME,
    ))
}
