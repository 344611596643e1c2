//! What all requests share.

use std::io;
use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::database::Database;
use crate::lane::Lane;
use crate::proofs::Proofs;
use crate::{Config, limits};

/// The state of a running server.
pub struct App {
    pub config: Config,
    pub database: Database,
    /// Work that takes microseconds. No other work can take its turns.
    pub lookups: Lane,
    /// Work that may take seconds.
    pub searches: Lane,
    pub uploads: Semaphore,
    pub proofs: Proofs,
}

/// The state as a handler receives it.
pub type Shared = axum::extract::State<Arc<App>>;

impl App {
    pub fn new(config: Config, threads: usize) -> io::Result<App> {
        let lookups = limits::LOOKUPS_PER_THREAD * threads;
        Ok(App {
            database: Database::new(config.db.clone()),
            lookups: Lane::new("lookups", lookups, None),
            searches: Lane::new("searches", limits::SEARCHES, Some(config.search_time)),
            uploads: Semaphore::new(limits::UPLOADS),
            proofs: Proofs::new(threads.saturating_sub(1).max(1))?,
            config,
        })
    }
}
