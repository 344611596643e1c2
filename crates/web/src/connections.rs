//! Accepts connections, within limits on their number and on how long they may stay silent.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use crate::limits;

/// A failed accept, as for want of file descriptors, passes once other connections close.
const RETRY_TIME: Duration = Duration::from_millis(50);

/// Serves each connection on a task of its own.
pub async fn accept(listener: std::net::TcpListener, router: Router) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let places = Arc::new(Semaphore::new(limits::CONNECTIONS));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(limits::READ_TIME)
        .max_buf_size(limits::HEADER_BYTES);
    loop {
        let place = Arc::clone(&places).acquire_owned().await;
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(RETRY_TIME).await;
            continue;
        };
        // This only affects latency, so a refusal is no fault.
        let _ = stream.set_nodelay(true);
        let service = TowerToHyperService::new(router.clone());
        let connection = http.serve_connection(TokioIo::new(stream), service);
        tokio::spawn(async move {
            // A broken connection has nobody left to be told.
            let _ = connection.await;
            drop(place);
        });
    }
}
