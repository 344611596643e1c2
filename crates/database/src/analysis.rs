//! Audits the games and problems of a PDN file.

mod annotate;
mod audit;
mod judge;
mod report;
mod summary;

use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;

use crownhead_core::Variant;
use crownhead_pdn::{ReadError, Reader, Record};

use self::audit::Audit;
use self::judge::Judge;
pub use self::report::{Analyzed, ReportedMistake};
pub use self::summary::AnalysisSummary;
use crate::{Database, Error, ErrorKind, Monitor, OutFile, Progress};

/// How to read and audit a file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AnalyzeOptions {
    /// The game of the records that name none. By default the records themselves decide.
    pub variant: Option<Variant>,
    /// How long to try to prove each position beyond the tables. By default not at all.
    pub time: Option<Duration>,
    /// The code page of text that is not UTF-8, such as `windows-1251`. By default it is guessed.
    pub encoding: Option<String>,
    /// A file for the records with their annotations. It appears once the last is audited.
    pub out: Option<PathBuf>,
    /// The file that is being read, for messages, and so that `out` does not overwrite it.
    pub source: Option<PathBuf>,
}

/// The audit of each record in turn. An invalid record is a result; an error ends the audit.
pub struct Analysis<'a, R> {
    /// `None` once it has ended.
    reader: Option<Reader<R>>,
    options: &'a AnalyzeOptions,
    monitor: &'a Monitor<'a>,
    judge: Judge<'a>,
    out: Option<OutFile>,
    summary: AnalysisSummary,
}

impl Database {
    /// Begins to audit PDN text, a record at a time. It uses the tables that are there, and builds none.
    ///
    /// # Errors
    /// If the encoding is unknown, or the output cannot be written.
    pub fn analyze<'a, R: Read>(
        &'a self,
        input: R,
        options: &'a AnalyzeOptions,
        monitor: &'a Monitor<'a>,
    ) -> Result<Analysis<'a, R>, Error> {
        let reader = match &options.encoding {
            Some(label) => Reader::new(input).with_encoding(label),
            None => Ok(Reader::new(input)),
        };
        let create = |path| OutFile::create(path, options.source.as_deref());
        Ok(Analysis {
            reader: Some(reader.map_err(|error| ErrorKind::BadRequest.because(error))?),
            options,
            monitor,
            judge: Judge::new(self, options.time, monitor),
            out: options.out.as_deref().map(create).transpose()?,
            summary: AnalysisSummary::default(),
        })
    }
}

impl<R: Read> Analysis<'_, R> {
    /// The totals of the records so far.
    pub fn summary(&self) -> &AnalysisSummary {
        &self.summary
    }

    fn advance(
        &mut self,
        item: Option<Result<Record, ReadError>>,
    ) -> Result<Option<Analyzed>, Error> {
        self.monitor.go_on()?;
        let analyzed = match item {
            Some(Ok(record)) => self.audit(record)?,
            Some(Err(ReadError::Damaged { fault, salvage })) => {
                self.refuse(*salvage, (&fault).into(), fault.ply, &fault.cause)
            }
            Some(Err(ReadError::Io(error))) if error.kind() != io::ErrorKind::InvalidData => {
                return Err(self.in_source(ErrorKind::Io.because(error)));
            }
            Some(Err(error)) => return Err(self.in_source(ErrorKind::BadRequest.because(error))),
            None if self.summary.records() == 0 => {
                return Err(self
                    .in_source(ErrorKind::BadRequest.because("it holds no game and no problem")));
            }
            None => {
                return self
                    .out
                    .take()
                    .map(OutFile::finish)
                    .transpose()
                    .map(|_| None);
            }
        };
        if let Some(out) = &mut self.out {
            out.write(analyzed.annotated.to_string().as_bytes())?;
        }
        Ok(Some(analyzed))
    }

    fn audit(&mut self, mut record: Record) -> Result<Analyzed, Error> {
        self.monitor.report(Progress::Auditing(record.number));
        let game = match record.replay(self.options.variant) {
            Ok(game) => game,
            Err(fault) => return Ok(self.refuse(record, (&fault).into(), fault.ply, &fault.cause)),
        };
        let audit = match Audit::of(&game, &mut self.judge) {
            Err(error) if error.kind() == ErrorKind::TooComplex => {
                let placed = error.clone().at(format_args!("game {}", record.number));
                return Ok(self.refuse(record, placed, None, &error));
            }
            audit => audit?,
        };
        self.summary.add(&audit);
        annotate::findings(&mut record, &audit);
        Ok(Analyzed::new(record, &audit))
    }

    fn refuse(
        &mut self,
        mut record: Record,
        error: Error,
        ply: Option<u32>,
        cause: &dyn std::fmt::Display,
    ) -> Analyzed {
        self.summary.invalid += 1;
        annotate::fault(&mut record, ply, cause);
        Analyzed::invalid(record, ply, error)
    }

    fn in_source(&self, error: Error) -> Error {
        match &self.options.source {
            Some(source) => error.at(source.display()),
            None => error,
        }
    }
}

impl<R: Read> Iterator for Analysis<'_, R> {
    type Item = Result<Analyzed, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let item = self.reader.as_mut()?.next();
        let result = self.advance(item).transpose();
        if !matches!(result, Some(Ok(_))) {
            (self.reader, self.out) = (None, None);
        }
        result
    }
}
