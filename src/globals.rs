//! The options that every command shares.

use std::fmt::Display;
use std::path::PathBuf;

use crownhead::{Database, Error, Position, RecordSource, Settings, Variant};
use crownhead_database::advice::Advisor;

use crate::failure::{CommandResult, ExitStatus, bad_usage, fault};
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
    /// Ignore the record of what was proved elsewhere
    #[arg(long, global = true)]
    no_record: bool,
    /// Use the record in this directory, and not the one that comes with the program
    #[arg(long, global = true, value_name = "DIR", conflicts_with = "no_record")]
    pub record: Option<PathBuf>,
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
    pub fn db_dir(&self) -> Result<PathBuf, Error> {
        let directory = self.db.clone().or_else(Database::default_directory);
        directory.ok_or_else(|| bad_usage("there is no home directory: give --db DIR"))
    }

    /// That directory, for this run's game.
    pub fn open(&self, mut settings: Settings) -> Result<Database, Error> {
        settings.record = match &self.record {
            Some(directory) => RecordSource::Directory(directory.clone()),
            None if self.no_record => RecordSource::Ignored,
            None => RecordSource::Shipped,
        };
        Database::open_with(self.db_dir()?, self.variant(), settings)
    }

    /// Reads a FEN, `start`, or a line of moves.
    pub fn parse_position(&self, text: &str) -> Result<Position, Error> {
        Ok(Position::parse(self.variant(), text)?)
    }

    /// Suggests commands that keep this run's directory.
    pub fn advisor(&self) -> Advisor {
        Advisor::new(self.db.as_deref())
    }

    /// A command line to suggest, which keeps this run's variant and directory.
    pub fn command_line(&self, arguments: impl Display) -> String {
        self.advisor().command_line(self.variant(), arguments)
    }

    /// Prints an error with its remedies on standard error, and gives its status.
    pub fn report(&self, error: &Error) -> ExitStatus {
        output::eprint(format!(
            "error: {}",
            output::one_line(&self.advisor().explain(error))
        ));
        error.into()
    }

    /// Reports one item of a batch. In JSON, an error object also takes the item's place.
    pub fn report_item(&self, error: &Error) -> CommandResult {
        if self.json {
            output::print_json(&serde_json::json!({ "error": self.advisor().explain(error) }))?;
        }
        Ok(self.report(error))
    }

    /// Prints a remark on standard error, unless the run is quiet.
    pub fn note(&self, text: impl Display) {
        if !self.quiet {
            output::eprint(text);
        }
    }

    /// Remarks that a game has no tables, if that is so. A mistyped directory would otherwise go
    /// unnoticed. One that cannot be listed is left for the job to report.
    pub fn note_lack_of_tables(&self, db: &Database) {
        if db.lacks_tables().unwrap_or(false) {
            self.note(self.advisor().no_tables(db));
        }
    }

    /// Sizes rayon's global pool, on which all parallel work runs.
    pub fn start_threads(&self) -> Result<(), Error> {
        let Some(threads) = self.threads else {
            return Ok(());
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
        pool.build_global()
            .map_err(|error| fault(format!("cannot start {threads} threads: {error}")))
    }
}
