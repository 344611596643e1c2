//! `analyze`: audits the games and problems of a PDN file.

mod annotate;
mod audit;
mod judge;
mod report;
mod summary;

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crownhead_pdn::{Fault, ReadError, Reader, Record};

use self::audit::Audit;
use self::judge::Judge;
use self::summary::Summary;
use crate::failure::{Failure, Outcome};
use crate::globals::Globals;
use crate::out_file::OutFile;
use crate::progress::Progress;
use crate::proving::Memory;
use crate::{output, units};

/// The arguments of `analyze`.
#[derive(clap::Args)]
pub struct Args {
    /// A PDN file, or - for standard input
    file: PathBuf,
    /// Try this long to prove each position beyond the tables [default: not at all]
    #[arg(long, value_name = "SECONDS", value_parser = units::parse_seconds)]
    time: Option<Duration>,
    /// Write the records with their annotations to this PDN file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The code page of text that is not UTF-8, such as windows-1251 [default: guessed]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    #[command(flatten)]
    memory: Memory,
}

/// Audits each record in turn, and sums up.
pub fn run(args: &Args, globals: &Globals) -> Outcome {
    let reader = open(args)?;
    let mut out = args
        .out
        .as_deref()
        .map(|path| OutFile::create(path, Some(&args.file)))
        .transpose()?;
    let progress = Progress::new(globals, "Analysing", "records");
    let mut run = Run {
        globals,
        judge: Judge::new(globals, args, &progress),
        summary: Summary::default(),
        progress: &progress,
    };
    for item in reader {
        let record = match item {
            Ok(record) => run.analyze(record)?,
            Err(ReadError::Damaged { fault, salvage }) => run.refuse(*salvage, &fault)?,
            Err(error) => return Err(unreadable(&args.file, error)),
        };
        match &mut out {
            Some(out) => out.write_bytes(record.to_string().as_bytes())?,
            None if output::is_closed() => break,
            None => {}
        }
    }
    if run.summary.is_empty() {
        return Err(Failure::usage("it holds no game and no problem").at(args.file.display()));
    }
    out.map(OutFile::finish).transpose()?;
    let text = run.summary.text(globals, args.time.is_some());
    match globals.json {
        true => progress.note(text),
        false => progress.suspend(|| output::print(format!("\n{text}")))?,
    }
    Ok(run.summary.status())
}

fn open(args: &Args) -> Result<Reader<Box<dyn Read>>, Failure> {
    let input: Box<dyn Read> = match args.file.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(File::open(&args.file).map_err(|error| Failure::io(&args.file, &error))?),
    };
    match &args.encoding {
        Some(label) => Reader::new(input)
            .with_encoding(label)
            .map_err(Failure::usage),
        None => Ok(Reader::new(input)),
    }
}

fn unreadable(path: &Path, error: ReadError) -> Failure {
    match error {
        ReadError::Io(error) if error.kind() != ErrorKind::InvalidData => Failure::io(path, &error),
        error => Failure::usage(error).at(path.display()),
    }
}

struct Run<'a> {
    globals: &'a Globals,
    judge: Judge<'a>,
    summary: Summary,
    progress: &'a Progress,
}

impl Run<'_> {
    /// Reports a record, and gives it back annotated.
    fn analyze(&mut self, mut record: Record) -> Result<Record, Failure> {
        self.progress
            .status(format_args!("record {}", record.number));
        let game = match record.replay(self.globals.named_variant) {
            Ok(game) => game,
            Err(fault) => return self.refuse(record, &fault),
        };
        let audit = Audit::of(&game, &mut self.judge)?;
        self.summary.add(&audit);
        self.progress.suspend(|| match self.globals.json {
            true => output::print_json(&report::json(&record, &audit)),
            false => output::print(report::text(&record, &audit)),
        })?;
        annotate::findings(&mut record, &audit);
        Ok(record)
    }

    fn refuse(&mut self, mut record: Record, fault: &Fault) -> Result<Record, Failure> {
        self.summary.add_invalid();
        self.progress.suspend(|| {
            match self.globals.json {
                true => output::print_json(&report::invalid_json(&record, fault))?,
                false => output::print(format!("{}: invalid", report::title(&record)))?,
            }
            let hint = fault.suggested_variant();
            let hint = hint.map(|other| format!("; try --variant {other}"));
            let message = format!("{fault}{}", hint.unwrap_or_default());
            Ok::<_, Failure>(Failure::usage(message).report())
        })?;
        annotate::fault(&mut record, fault);
        Ok(record)
    }
}
