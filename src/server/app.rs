//! What all requests share.

use crownhead::{Database, Error, ErrorKind, Settings};
use crownhead_database::advice::Advisor;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::failure::fault;
use crate::globals::Globals;
use crate::server::error::{ApiError, Code, Result};
use crate::server::lane::WorkLane;
use crate::server::proofs::Proofs;
use crate::server::{ServeArgs, limits};

/// The state of a running server.
pub struct App {
    pub args: ServeArgs,
    pub database: Database,
    pub advisor: Advisor,
    /// Work that takes microseconds. No other work can take its turns.
    pub lookups: WorkLane,
    /// Work that may take seconds.
    pub searches: WorkLane,
    uploads: Semaphore,
    pub proofs: Proofs,
}

/// The state as a handler receives it.
pub type AppState = axum::extract::State<&'static App>;

impl App {
    /// Proofs get all but one of the threads that the current rayon pool has, in a pool of their own.
    pub fn new(args: ServeArgs, globals: &Globals) -> Result<App, Error> {
        let threads = rayon::current_num_threads();
        let lookups = limits::LOOKUPS_PER_THREAD * threads;
        let mut settings = Settings::default();
        settings.cache = Some(limits::CACHE_BYTES);
        let overhead = Settings::BASE_MEMORY + limits::CACHE_BYTES;
        settings.memory = Some(args.memory.saturating_add(overhead));
        settings.capture_positions = limits::CAPTURE_POSITIONS;
        Ok(App {
            database: args.proofs.open(settings, globals)?,
            advisor: globals.advisor(),
            lookups: WorkLane::new("lookups", lookups, None),
            searches: WorkLane::new("searches", limits::SEARCHES, Some(args.search_time)),
            uploads: Semaphore::new(limits::UPLOADS),
            proofs: Proofs::new(threads.saturating_sub(1).max(1)).map_err(fault)?,
            args,
        })
    }

    /// A failure of the library, with the command that would put it right.
    pub fn advised(&self, error: Error) -> ApiError {
        let command = error
            .remedies()
            .iter()
            .find_map(|remedy| self.advisor.command(remedy));
        let explained = match error.kind() {
            // The cause ends in "rebuild it", so people want the command beside it.
            ErrorKind::BadTable => Code::BadTable.because(self.advisor.explain(&error)),
            _ => error.into(),
        };
        explained.with_command(command)
    }

    /// Waits for a turn to receive a large body.
    pub async fn upload_turn(&self) -> Result<SemaphorePermit<'_>> {
        let turn = tokio::time::timeout(limits::QUEUE_TIME, self.uploads.acquire()).await;
        turn.ok().and_then(Result::ok).ok_or_else(|| {
            let limit = limits::UPLOADS;
            Code::Busy.because(format!(
                "the server is at its limit of {limit} uploads at once"
            ))
        })
    }
}
