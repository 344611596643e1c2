//! A response of one JSON object a line, each sent as soon as it is there.

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde::Serialize;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::server::error::{Code, Result};
use crate::server::response;

/// The lines that wait for a slow client. Further news is left out, but never the last line.
const WAITING_LINES: usize = 16;

/// Takes the news of work that is not done yet.
pub struct NewsSender<T>(mpsc::Sender<Result<T>>);

impl<T> NewsSender<T> {
    pub fn tell(&self, news: T) {
        let _ = self.0.try_send(Ok(news));
    }
}

/// Sends the news of some work, and then its result. A failure before any news keeps its status, and a
/// later one is the last line. The work is dropped when the client leaves.
pub async fn respond<T, F>(work: impl FnOnce(NewsSender<T>) -> F) -> Result<Response>
where
    T: Serialize + Send + 'static,
    F: Future<Output = Result<T>> + Send + 'static,
{
    let (sender, mut news) = mpsc::channel(WAITING_LINES);
    let work = work(NewsSender(sender.clone()));
    // The set aborts its task when it is dropped, which it is with the response.
    let mut running = JoinSet::new();
    running.spawn(async move { sender.send(work.await).await.ok() });
    let first = news
        .recv()
        .await
        .ok_or_else(|| Code::Internal.because("the work gave no result"))??;
    let rest = stream::poll_fn(move |context| {
        let _running = &running;
        news.poll_recv(context)
    });
    let lines = stream::iter([Ok(first)])
        .chain(rest)
        .map(|item| match item {
            Ok(news) => response::line(&news),
            Err(error) => response::line(&error),
        });
    let headers = [(header::CONTENT_TYPE, "application/x-ndjson")];
    Ok((headers, Body::from_stream(lines)).into_response())
}
