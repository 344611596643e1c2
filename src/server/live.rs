//! A response of one JSON object a line, each sent as soon as it is there.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use hyper::body::Frame;
use serde::Serialize;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use crate::server::error::{Code, Result};
use crate::server::response;

/// The lines that wait for a slow client. Further news is left out, but never the last line.
const WAITING_LINES: usize = 16;

/// Takes the news of work that is not done yet.
pub struct News<T>(mpsc::Sender<Result<T>>);

impl<T> News<T> {
    pub fn tell(&self, news: T) {
        let _ = self.0.try_send(Ok(news));
    }
}

struct Lines<T> {
    first: Option<T>,
    rest: mpsc::Receiver<Result<T>>,
    work: JoinHandle<()>,
}

/// Sends the news of some work, and then its result. A failure before any news keeps its status, and a
/// later one is the last line. The work is dropped when the client leaves.
pub async fn respond<T, F>(work: impl FnOnce(News<T>) -> F) -> Result<Response>
where
    T: Serialize + Send + Unpin + 'static,
    F: Future<Output = Result<T>> + Send + 'static,
{
    let (sender, rest) = mpsc::channel(WAITING_LINES);
    let work = work(News(sender.clone()));
    let work = tokio::spawn(async move {
        let _ = sender.send(work.await).await;
    });
    let mut lines = Lines {
        first: None,
        rest,
        work,
    };
    let first = lines.rest.recv().await;
    lines.first = Some(first.ok_or_else(|| Code::Internal.because("the work gave no result"))??);
    let headers = [(header::CONTENT_TYPE, "application/x-ndjson")];
    Ok((headers, Body::new(lines)).into_response())
}

impl<T: Serialize + Unpin> hyper::body::Body for Lines<T> {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let next = match self.first.take() {
            Some(first) => Some(Ok(first)),
            None => std::task::ready!(self.rest.poll_recv(context)),
        };
        let line = next.and_then(|next| match next {
            Ok(news) => response::line(&news),
            Err(error) => response::line(&error),
        });
        Poll::Ready(line.map(|line| Ok(Frame::data(line.into()))))
    }
}

impl<T> Drop for Lines<T> {
    fn drop(&mut self) {
        self.work.abort();
    }
}
