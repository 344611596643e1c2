//! The options that every command shares.

use std::fmt::Display;
use std::path::PathBuf;

use crownhead_core::{ParsePositionError, Position, Variant};
use crownhead_tables::Tables;

use crate::failure::Failure;
use crate::output;

/// The options that every command shares.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Globals {
    /// The directory of tables, for all variants [default: $CROWNHEAD_DB, else the user's data
    /// directory]
    #[arg(long, global = true, value_name = "DIR")]
    db: Option<PathBuf>,
    /// The game; `crownhead variants` lists them [default: english]
    #[arg(long = "variant", global = true, value_name = "NAME")]
    pub named_variant: Option<Variant>,
    /// The number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print one JSON object a line
    #[arg(long, global = true)]
    pub json: bool,
    /// Print no progress and no notes
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

impl Globals {
    /// The game that was named, or else English checkers.
    pub fn variant(&self) -> Variant {
        self.named_variant.unwrap_or_default()
    }

    /// The directory of tables. It need not exist.
    pub fn db_dir(&self) -> Result<PathBuf, Failure> {
        let from_environment = || std::env::var_os("CROWNHEAD_DB").filter(|dir| !dir.is_empty());
        self.db
            .clone()
            .or_else(|| from_environment().map(PathBuf::from))
            .or_else(|| Some(dirs::data_dir()?.join("crownhead")))
            .ok_or_else(|| Failure::usage("there is no home directory: give --db DIR"))
    }

    /// The tables of a variant that the directory has now.
    pub fn open_tables(&self, variant: Variant) -> Result<Tables, Failure> {
        Ok(Tables::open(self.db_dir()?, variant)?)
    }

    /// Reads a FEN, `start`, or a line of moves.
    pub fn parse_position(&self, text: &str) -> Result<Position, Failure> {
        Position::parse(self.variant(), text).map_err(|error| {
            let suggestion = match &error {
                ParsePositionError::Fen(error) => error.suggested_variant(),
                _ => None,
            };
            match suggestion {
                Some(other) => Failure::usage(format!("{error}; try --variant {other}")),
                None => Failure::usage(error),
            }
        })
    }

    /// A command line to suggest, which keeps this run's variant and directory.
    pub fn command_line(&self, arguments: impl Display) -> String {
        let mut line = format!("crownhead {arguments}");
        if self.variant() != Variant::default() {
            line += &format!(" --variant {}", self.variant());
        }
        line + &self.db_option()
    }

    /// What a suggested command must end with to keep this run's directory.
    pub fn db_option(&self) -> String {
        let option = |db: &PathBuf| format!(" --db {}", shell_word(&db.to_string_lossy()));
        self.db.as_ref().map(option).unwrap_or_default()
    }

    /// Prints a remark on standard error, unless the run is quiet.
    pub fn note(&self, text: impl Display) {
        if !self.quiet {
            output::eprint(text);
        }
    }

    /// Sizes rayon's global pool, on which all parallel work runs.
    pub fn start_threads(&self) -> Result<(), Failure> {
        let Some(threads) = self.threads else {
            return Ok(());
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
        pool.build_global()
            .map_err(|error| Failure::fault(format!("cannot start {threads} threads: {error}")))
    }
}

/// Quotes an argument for a shell, if it needs that.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "/._-+:,".contains(c);
    if text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
