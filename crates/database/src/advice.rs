//! Words the library's remedies as command lines, for the front ends that show them.

use std::fmt::Display;
use std::path::{Path, is_separator};

use crate::{Answer, Database, Error, Material, Metric, Remedy, Variant};
use serde::Serialize;

/// Suggests commands that work as they stand.
#[derive(Clone, Debug, Default)]
pub struct Advisor {
    /// What each command ends with, to keep the directory of tables.
    suffix: String,
}

impl Advisor {
    /// For a run that named this directory of tables, or none.
    pub fn new(directory: Option<&Path>) -> Advisor {
        let option = |db: &Path| {
            // A name that begins with a hyphen would be read as an option.
            let joint = if db.as_os_str().as_encoded_bytes().starts_with(b"-") {
                '='
            } else {
                ' '
            };
            format!(" --db{joint}{}", shell_word(&db.to_string_lossy()))
        };
        Advisor {
            suffix: directory.map(option).unwrap_or_default(),
        }
    }

    /// A whole command line, which keeps the game and the directory.
    pub fn command_line(&self, variant: Variant, arguments: impl Display) -> String {
        let game = match variant == Variant::default() {
            true => String::new(),
            false => format!(" --variant {variant}"),
        };
        format!("crownhead {arguments}{game}{}", self.suffix)
    }

    /// The command that is the remedy, if it is one.
    pub fn command(&self, remedy: &Remedy) -> Option<String> {
        let in_metric = |metric: &Metric| match metric {
            Metric::Wdl => String::new(),
            other => format!(" --metric {other}"),
        };
        let (variant, arguments) = match remedy {
            Remedy::BuildMaterials(variant, materials, metric) => (
                *variant,
                format!(
                    "generate --material {}{}",
                    labels(materials),
                    in_metric(metric)
                ),
            ),
            Remedy::BuildBounds(variant, materials, limits) => (
                *variant,
                format!("generate --material {} {limits}", labels(materials)),
            ),
            Remedy::BuildPieces(variant, pieces, metric) => (
                *variant,
                format!("generate --pieces {pieces}{}", in_metric(metric)),
            ),
            Remedy::BuildFor(position) => {
                (position.variant(), format!("generate --for {position}"))
            }
            Remedy::Prove(position) => (position.variant(), format!("prove {position}")),
            Remedy::ProveMoves(position) => {
                (position.variant(), format!("prove {position} --each-move"))
            }
            Remedy::Recount(variant) => (*variant, "verify --full".to_owned()),
            _ => return None,
        };
        Some(self.command_line(variant, arguments))
    }

    /// The commands, any one of which would settle a query.
    pub fn settling(&self, answer: &Answer) -> Vec<String> {
        let remedies = answer.remedies();
        remedies
            .iter()
            .filter_map(|remedy| self.command(remedy))
            .collect()
    }

    /// The JSON object of a query, with those commands as `settle_with`.
    pub fn object(&self, answer: &Answer) -> impl Serialize + Send + use<> {
        answer.to_json(self.settling(answer))
    }

    /// Says that a directory has no tables of its game, and what to do about it.
    pub fn no_tables(&self, db: &Database) -> String {
        let (directory, variant) = (db.directory(), db.variant());
        let is_present =
            |other: &&Variant| **other != variant && directory.join(other.name()).is_dir();
        let command = self.command_line(variant, "generate --pieces 4");
        let others = match Variant::ALL.iter().find(is_present) {
            Some(other) => format!("; or for those of another game, give --variant {other}"),
            None => String::new(),
        };
        let directory = directory.display();
        format!("{directory} has no {variant} tables; run: {command}{others}")
    }

    /// An error's cause, and then its remedies for a user of the command line.
    pub fn explain(&self, error: &Error) -> String {
        let (mut text, mut names_game) = (error.to_string(), false);
        for remedy in error.remedies() {
            text += &match remedy {
                Remedy::UseVariant(other) if std::mem::replace(&mut names_game, true) => {
                    format!(" or {other}")
                }
                Remedy::UseVariant(other) => format!("; try --variant {other}"),
                Remedy::RoomForState => "; make room there, or give another --state".to_owned(),
                Remedy::RoomForScratch => "; make room there, or name another TMPDIR".to_owned(),
                Remedy::RoomForOutput => "; make room there, or give another --out".to_owned(),
                Remedy::TrustRecord => "; give --trust-record to rest on it".to_owned(),
                Remedy::MoreMemory => "; raise --memory".to_owned(),
                Remedy::MoreTablePieces => "; raise --table-pieces".to_owned(),
                Remedy::NameEncoding => {
                    ", or give its --encoding, such as windows-1252, windows-1251 or utf-16le"
                        .to_owned()
                }
                Remedy::ListJobs => {
                    "; `crownhead plan` with the same options lists its jobs".to_owned()
                }
                _ => self
                    .command(remedy)
                    .map(|line| format!("; run: {line}"))
                    .unwrap_or_default(),
            };
        }
        text
    }

    /// Words the remedies into the `error` field of a result.
    pub fn explain_in(&self, field: &mut Option<Error>) {
        if let Some(error) = field {
            *error = error.kind().because(self.explain(error));
        }
    }
}

fn labels(materials: &[Material]) -> String {
    Vec::from_iter(materials.iter().map(ToString::to_string)).join(",")
}

/// Quotes an argument for the system's shell, if it needs that. On Windows, double quotes are what both
/// the Command Prompt and PowerShell read.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "/._-+:,".contains(c) || is_separator(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.to_owned()
    } else if cfg!(windows) {
        // A last backslash would escape the quote.
        let last_backslashes = &text[text.trim_end_matches('\\').len()..];
        format!("\"{}{last_backslashes}\"", text.replace('"', "\"\""))
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
