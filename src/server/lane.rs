//! Runs blocking work off the threads that serve connections, a limited amount at a time.

use std::sync::Arc;
use std::time::Duration;

use crownhead::{Cancel, Monitor};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::server::error::{Code, Result};
use crate::server::limits;

/// One kind of work, with turns of its own.
pub struct WorkLane {
    name: &'static str,
    width: usize,
    turns: Arc<Semaphore>,
    time_limit: Option<Duration>,
}

impl WorkLane {
    pub fn new(name: &'static str, width: usize, time_limit: Option<Duration>) -> WorkLane {
        WorkLane {
            name,
            width,
            turns: Arc::new(Semaphore::new(width)),
            time_limit,
        }
    }

    /// Waits for a turn and does the work. It is cancelled once the time is up or nobody waits for
    /// the result. The turn lasts until the work really ends.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Monitor) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = timeout(limits::QUEUE_TIME, Arc::clone(&self.turns).acquire_owned());
        let turn = turn.await.map_err(|_| {
            let WorkLane { name, width, .. } = self;
            Code::Busy.because(format!(
                "the server is at its limit of {width} {name} at once"
            ))
        })?;
        let cancel = Cancel::default();
        // A request is dropped when its client leaves.
        let stop = cancel.on_drop();
        if self.time_limit == Some(Duration::ZERO) {
            cancel.cancel();
        }
        let monitor = Monitor::default().with_cancel(cancel);
        let mut task = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work(&monitor)
        });
        let finished = match self.time_limit {
            Some(limit) => timeout(limit, &mut task).await.ok(),
            None => Some((&mut task).await),
        };
        drop(stop);
        let finished = match finished {
            Some(finished) => finished,
            None => task.await,
        };
        finished.map_err(|error| Code::Internal.because(error))?
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use axum::http::StatusCode;
    use axum::response::IntoResponse;

    use super::*;

    #[test]
    fn a_full_lane_refuses_work_until_an_abandoned_request_frees_it() {
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let runtime = runtime.worker_threads(1).enable_time().build().unwrap();
        let (lane, (started, has_started)) =
            (Arc::new(WorkLane::new("tests", 1, None)), mpsc::channel());
        let endless = move |monitor: &Monitor| {
            started.send(()).unwrap();
            while !monitor.cancel().is_cancelled() {
                std::thread::sleep(Duration::from_millis(10));
            }
            Ok(())
        };
        let held = Arc::clone(&lane);
        let request = runtime.spawn(async move { held.run(endless).await });
        has_started.recv().unwrap();

        let refusal = runtime
            .block_on(lane.run(|_| Ok(())))
            .unwrap_err()
            .into_response();
        assert_eq!(refusal.status(), StatusCode::SERVICE_UNAVAILABLE);
        assert!(refusal.headers().contains_key("retry-after"));
        request.abort();
        drop(runtime.block_on(lane.turns.acquire()));
        assert_eq!(runtime.block_on(lane.run(|_| Ok(7))).unwrap(), 7);
    }
}
