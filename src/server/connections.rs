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
use tokio_io_timeout::TimeoutWriter;

use crate::server::limits;

/// A failed accept, as for want of file descriptors, passes once other connections close.
const RETRY_TIME: Duration = Duration::from_millis(50);

/// Serves up to `most` connections, each on a task of its own. One is closed when its client takes
/// longer than `patience` to send a request's headers, or to take any more of a response.
pub async fn accept(
    listener: std::net::TcpListener,
    router: Router,
    most: usize,
    patience: Duration,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let places = Arc::new(Semaphore::new(most));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(patience)
        .max_header_size(limits::HEADER_BYTES)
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
        // hyper has no limit on writing, so a client that stopped reading would keep its place.
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(patience));
        let stream = TokioIo::new(Box::pin(stream));
        let connection = http.serve_connection(stream, service);
        tokio::spawn(async move {
            // A broken connection has nobody left to be told.
            let _ = connection.await;
            drop(place);
        });
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::TcpStream;
    use std::time::Instant;

    use axum::routing::get;

    use super::*;

    const PATIENCE: Duration = Duration::from_millis(300);
    /// More than the system buffers for a client that does not read.
    const LARGE_BYTES: usize = 64 << 20;

    /// With room for one connection, a second client is served once the first has been dropped.
    fn assert_gives_way(first_request: &str) {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let requests = [first_request, "GET /small HTTP/1.0\r\n\r\n"];
        let [_first, mut second] = requests.map(|request| {
            let mut stream = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
            stream.write_all(request.as_bytes()).unwrap();
            stream
        });
        let router = Router::new()
            .route("/small", get(async || "served"))
            .route("/large", get(async || vec![0_u8; LARGE_BYTES]));
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let runtime = runtime.worker_threads(1).enable_all().build().unwrap();
        let (started, mut reply) = (Instant::now(), String::new());
        runtime.spawn(accept(listener, router, 1, PATIENCE));
        second
            .set_read_timeout(Some(Duration::from_secs(120)))
            .unwrap();
        second.read_to_string(&mut reply).unwrap();
        assert!(reply.ends_with("served"), "{reply}");
        assert!(started.elapsed() >= PATIENCE, "it did not have to wait");
    }

    #[test]
    fn a_client_that_does_not_finish_its_headers_loses_its_place() {
        assert_gives_way("");
        assert_gives_way("GET /small HTTP/1.1\r\n");
    }

    #[test]
    fn an_idle_client_loses_its_place() {
        assert_gives_way("GET /small HTTP/1.1\r\n\r\n");
    }

    #[test]
    fn a_client_that_does_not_read_loses_its_place() {
        assert_gives_way("GET /large HTTP/1.1\r\n\r\n");
    }
}
