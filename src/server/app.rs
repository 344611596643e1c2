//! What all requests share.

use std::io;
use std::sync::Arc;

use crownhead_database::advice::Advisor;
use crownhead_database::{Database, Settings};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::server::error::{Code, Result};
use crate::server::lane::WorkLane;
use crate::server::proofs::Proofs;
use crate::server::{Config, limits};

/// The state of a running server.
pub struct App {
    pub config: Config,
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
pub type Shared = axum::extract::State<Arc<App>>;

impl App {
    pub fn new(config: Config, threads: usize) -> io::Result<App> {
        let lookups = limits::LOOKUPS_PER_THREAD * threads;
        let mut settings = Settings::default();
        settings.cache = Some(limits::CACHE_BYTES);
        settings.memory = Some(
            config
                .proof_memory
                .saturating_add(Settings::BASE_MEMORY + limits::CACHE_BYTES),
        );
        settings.capture_positions = limits::CAPTURE_POSITIONS;
        let database = Database::open_with(&config.db, config.variant, settings);
        Ok(App {
            database: database.map_err(io::Error::other)?,
            advisor: Advisor {
                suffix: config.command_suffix.clone(),
            },
            lookups: WorkLane::new("lookups", lookups, None),
            searches: WorkLane::new("searches", limits::SEARCHES, Some(config.search_time)),
            uploads: Semaphore::new(limits::UPLOADS),
            proofs: Proofs::new(threads.saturating_sub(1).max(1))?,
            config,
        })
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
