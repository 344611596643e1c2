//! `crownhead check`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crownhead_proof::{Certificate, Error, Report};
use serde::Serialize;

use crate::failure::{Failure, Outcome, Status};
use crate::globals::Globals;
use crate::output;
use crate::proving::{self, Memory};

/// Enough to tell a certificate from another file before reading it all.
const FIRST_BYTES: u64 = 64;

/// The arguments of `check`.
#[derive(clap::Args)]
pub struct Args {
    /// A certificate, as `prove --out` writes it
    file: PathBuf,
    /// Ignore the tables of more than N pieces
    #[arg(long, value_name = "N")]
    table_pieces: Option<u32>,
    #[command(flatten)]
    memory: Memory,
}

#[derive(Default, Serialize)]
struct Checked {
    fen: Option<String>,
    /// What the certificate proves, which is nothing unless it is valid.
    value: String,
    valid: bool,
    variant: Option<String>,
    claimed: Option<String>,
    positions: Option<u64>,
    tables: Vec<TableUsed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
struct TableUsed {
    material: String,
    digest: String,
}

/// Checks a certificate, and prints what it proves and on which tables that rests.
pub fn run(args: &Args, globals: &Globals) -> Outcome {
    // The file is held twice while it is parsed, and once beside the checker.
    let memory = args.memory.for_work();
    let bytes = read(&args.file, memory / 4).map_err(|error| Failure::io(&args.file, &error))?;
    let size = bytes.len();
    let parsed = if size as u64 > memory / 4 {
        Err(Error::Memory(memory))
    } else {
        Certificate::from_bytes(&bytes)
    };
    drop(bytes);
    let certificate = match parsed {
        Ok(certificate) => certificate,
        Err(error) => return reject(args, globals, Checked::default(), &error),
    };

    let (root, conclusion) = (certificate.root(), certificate.conclusion());
    let claim = Checked {
        fen: Some(root.fen()),
        variant: Some(root.variant().to_string()),
        claimed: Some(conclusion.to_string()),
        ..Checked::default()
    };
    let variant = globals.named_variant.unwrap_or(root.variant());
    let tables = args
        .memory
        .open_tables(globals, variant, args.table_pieces)?;
    let report = match crownhead_proof::check(&certificate, &tables, memory - size as u64) {
        Ok(report) => report,
        Err(error) => return reject(args, globals, claim, &error),
    };
    if globals.json {
        let (value, positions) = (conclusion.to_string(), Some(report.positions));
        output::print_json(&Checked {
            value,
            valid: true,
            positions,
            tables: tables_used(&report),
            ..claim
        })?;
    } else {
        output::print(describe(&certificate, &report, size))?;
    }
    Ok(Status::Done)
}

/// At most one byte more than `limit`, and only the beginning of a file that is no certificate.
fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?.take(limit + 1), Vec::new());
    file.by_ref().take(FIRST_BYTES).read_to_end(&mut bytes)?;
    if !matches!(Certificate::from_bytes(&bytes), Err(Error::NotACertificate)) {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn reject(args: &Args, globals: &Globals, claim: Checked, error: &Error) -> Outcome {
    let advice = match error {
        Error::MissingTable { material, .. } => {
            let variant = claim.variant.as_deref().unwrap_or_default();
            let is_ignored = args
                .table_pieces
                .is_some_and(|most| most < material.pieces());
            let advice = if is_ignored {
                "raise --table-pieces, and if need be build it"
            } else {
                "build it"
            };
            let (goal, db) = (
                format!("--variant {variant} --material {material}"),
                globals.db_option(),
            );
            format!("; {advice} with: crownhead generate {goal}{db}")
        }
        Error::Memory(_) => "; raise --memory".to_owned(),
        _ => String::new(),
    };
    let failure = Failure::fault(format!("{error}{advice}")).at(args.file.display());
    if globals.json {
        output::print_json(&Checked {
            value: "unknown".to_owned(),
            error: Some(failure.to_string()),
            ..claim
        })?;
    }
    Err(failure)
}

fn tables_used(report: &Report) -> Vec<TableUsed> {
    let used = report.tables.iter();
    used.map(|table| TableUsed {
        material: table.material.to_string(),
        digest: format!("{:016x}", table.digest),
    })
    .collect()
}

fn describe(certificate: &Certificate, report: &Report, bytes: usize) -> String {
    let root = certificate.root();
    let mut text = format!(
        "Position     {root} ({})\nValue        {}\nCertificate  valid: {}",
        root.variant(),
        proving::sentence(certificate.conclusion(), root.turn()),
        proving::extent(report, bytes),
    );
    let materials: Vec<String> = tables_used(report)
        .into_iter()
        .map(|table| table.material)
        .collect();
    for (line, labels) in materials.chunks(13).enumerate() {
        text += &format!(
            "\n{:13}{}",
            if line == 0 { "Tables" } else { "" },
            labels.join(" ")
        );
    }
    text
}
