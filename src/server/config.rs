//! The settings of a server.

use std::path::PathBuf;
use std::time::Duration;

use crownhead_core::Variant;

/// The settings of a server.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The directory of tables. It need not exist yet.
    pub db: PathBuf,
    /// The game that the page opens with.
    pub variant: Variant,
    /// The names by which the server may be reached, besides `localhost` and IP addresses.
    pub host_names: Vec<String>,
    /// The longest that a proof may search, or the check of a certificate may take.
    pub proof_time: Duration,
    /// The bytes that a proof, or the check of a certificate, may use.
    pub proof_memory: u64,
    /// The longest that a line of best play, a search of the engine or a batch may take.
    pub search_time: Duration,
    /// What each suggested command ends with, such as ` --db tables`.
    pub command_suffix: String,
}

impl Config {
    /// The default settings, for a directory of tables.
    pub fn new(db: impl Into<PathBuf>) -> Config {
        Config {
            db: db.into(),
            variant: Variant::default(),
            host_names: Vec::new(),
            proof_time: Duration::from_secs(600),
            proof_memory: 1 << 30,
            search_time: Duration::from_secs(60),
            command_suffix: String::new(),
        }
    }
}
