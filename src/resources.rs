//! The options that say what a job may use.

use std::path::PathBuf;

use crownhead::{Database, Error, Settings, VectorLevel};

use crate::globals::Globals;
use crate::screen::Screen;
use crate::units;

/// How the generator may use the machine.
#[derive(clap::Args)]
pub struct Resources {
    /// A ceiling on memory, such as 16G [default: a safe share of the machine or its cgroup]
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    memory: Option<u64>,
    /// The vector instructions: portable, avx2 or avx512. The files are the same with any
    /// [default: $CROWNHEAD_VECTOR_LEVEL, else the best that this processor has]
    #[arg(long, value_name = "LEVEL")]
    vector_level: Option<VectorLevel>,
}

impl Resources {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        (settings.memory, settings.vector_level) = (self.memory, self.vector_level);
        settings
    }
}

/// The `--memory` option of proofs and checks.
#[derive(clap::Args)]
pub struct MemoryArgs {
    /// A ceiling on memory, such as 16G [default: 8G, or a safe share of a smaller machine]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
}

impl MemoryArgs {
    /// The settings for tables of up to so many pieces, which get their share of the ceiling as cache.
    pub fn settings(&self, table_pieces: Option<u32>) -> Settings {
        let mut settings = Settings::default();
        settings.memory = Some(self.memory.unwrap_or_else(|| settings.proof_memory()));
        settings.table_pieces = table_pieces;
        settings
    }

    /// The settings for building the tables of a proof, which by default may take more than it does.
    pub fn build_settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.memory = self.memory;
        settings
    }
}

/// Reads the ceiling of a proof.
pub fn parse_memory(text: &str) -> Result<u64, String> {
    units::parse_size_from(text, Settings::MIN_PROOF_MEMORY)
}

/// The `--use` option of the commands that look values up.
#[derive(Clone, clap::Args)]
pub struct UseArgs {
    /// Use what a certificate, a saved search or a directory of certificates proves. It may be given
    /// several times
    #[arg(long = "use", value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl UseArgs {
    /// Opens the database, with those proofs checked.
    pub fn open(&self, settings: Settings, globals: &Globals) -> Result<Database, Error> {
        let db = globals.open(settings)?;
        let guides = db.guides(&self.paths, &Screen::new(globals, "Checking").monitor())?;
        Ok(db.using(guides))
    }
}
