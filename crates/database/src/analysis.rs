//! Audits the games and problems of a PDN file.

mod annotate;
mod audit;
mod consensus;
mod findings;
mod judge;
mod likely;
mod report;
mod summary;
mod wording;

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use crownhead_core::Variant;
use crownhead_pdn::{GameEvidence, Item, ReadError, Reader, Record, RecordFault, ReplayedGame};

pub use self::findings::{Dual, LikelyMistake, Mistake};
use self::judge::Judge;
pub use self::report::{Analyzed, ReportedVariation};
pub use self::summary::AnalysisSummary;
use crate::{Database, Error, ErrorKind, Monitor, OutFile, Progress, Work};

/// How to read and audit a file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AnalyzeOptions {
    /// The game of the records that name none. By default the records themselves decide.
    pub variant: Option<Variant>,
    /// How long to try to prove each position beyond the tables. By default not at all.
    pub time: Option<Duration>,
    /// How long the engine searches each position of a main line that is not settled, to find likely
    /// mistakes. By default not at all.
    pub engine: Option<Duration>,
    /// The encoding of a file with no byte-order mark, such as `windows-1251`. By default UTF-8.
    pub encoding: Option<String>,
    /// Only the records with these numbers, from 1, are audited and written. By default all are.
    pub records: Vec<u64>,
    /// The same for those in which the name of either player has this text, in any letter case.
    pub player: Option<String>,
    /// A file for the records with their annotations. It appears once the last is audited. If the
    /// audit is cancelled, it has the remaining records as they were.
    pub out: Option<PathBuf>,
    /// The file that is being read, for messages, and so that `out` does not overwrite it.
    pub source: Option<PathBuf>,
}

impl AnalyzeOptions {
    fn wants(&self, record: &Record) -> bool {
        let has_words = |wanted: &str, side| {
            let name = record.tag(side).unwrap_or_default().to_lowercase();
            let mut words = wanted.split([' ', ',']);
            words.all(|word| name.contains(&word.to_lowercase()))
        };
        let plays = |wanted: &String| has_words(wanted, "Black") || has_words(wanted, "White");
        (self.records.is_empty() || self.records.contains(&record.number))
            && self.player.as_ref().is_none_or(plays)
    }
}

/// The audit of each record in turn. An invalid record is a result; an error ends the audit.
pub struct Analysis<'a, R> {
    /// `None` once it has ended.
    reader: Option<Reader<R>>,
    /// Gathered before the first record, unless the options name a game.
    evidence: Option<GameEvidence>,
    /// The records of the file, if they can be counted or estimated.
    expected: Option<u64>,
    /// The number of the last record that was read.
    last_read: u64,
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
            reader: Some(reader?),
            evidence: None,
            expected: None,
            last_read: 0,
            options,
            monitor,
            judge: Judge::new(self, options.time, options.engine, monitor)?,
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
        let analyzed = match item {
            Some(Ok(record)) => {
                let (number, line) = (record.number, record.line);
                match self.monitor.go_on().and_then(|()| self.audit(record)) {
                    Err(error) if error.kind() == ErrorKind::Cancelled => {
                        return Err(self.stop(number, line)?);
                    }
                    analyzed => analyzed?,
                }
            }
            Some(Err(ReadError::Damaged { fault, mut salvage })) => {
                // What remains of it must not read back as a whole game, and get a verdict.
                salvage.body.push(Item::unread("damaged text"));
                salvage.standardize(self.options.variant.unwrap_or_default());
                self.refuse(*salvage, fault.clone().into(), fault.ply, &fault.cause)
            }
            Some(Err(error)) => return Err(self.in_source(error.into())),
            None if self.lack().is_some() => {
                let cause = self.lack().unwrap_or_default();
                return Err(self.in_source(ErrorKind::BadRequest.because(cause)));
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

    /// What the file, read to its end, lacks of what was asked for.
    fn lack(&self) -> Option<String> {
        let (read, highest) = (self.last_read, self.options.records.iter().max());
        match (highest, &self.options.player) {
            _ if read == 0 => Some("it holds no game and no problem".to_owned()),
            (Some(&number), _) if number > read => {
                Some(format!("it has no game {number}: its last is {read}"))
            }
            (_, Some(name)) if self.summary.records() == 0 => {
                Some(format!("no player of the games is called {name:?}"))
            }
            _ => None,
        }
    }

    /// Completes the output with the records that are not audited, and says where those begin.
    fn stop(&mut self, number: u64, line: u64) -> Result<Error, Error> {
        let mut cause = format!("stopped at record {number}, on line {line}");
        if let (Some(reader), Some(mut out), Some(path)) =
            (self.reader.take(), self.out.take(), &self.options.out)
        {
            for text in reader.into_text_from_last() {
                let text = text.map_err(|error| self.in_source(Error::of_reading(&error)))?;
                out.write(text.as_bytes())?;
            }
            out.finish()?;
            let path = path.display();
            cause += &format!("; {path} has the records before it audited, and the rest unchanged");
        }
        Ok(ErrorKind::Cancelled.because(cause))
    }

    fn audit(&mut self, mut record: Record) -> Result<Analyzed, Error> {
        self.monitor.report(Progress::Auditing(record.number));
        if let Some(total) = self.expected.map(|total| total.max(record.number)) {
            (self.monitor).report(Progress::Working(Work::Auditing, record.number - 1, total));
        }
        let games = match self.replay(&record) {
            Ok(games) => games,
            Err(fault) => {
                let variant = fault.read_as.or(self.options.variant).unwrap_or_default();
                // Untagged among tagged records, it could be read back in some game that it fits by chance.
                let fits_board = |other: &Variant| other.board().size() == variant.board().size();
                if record.variant() == Ok(None)
                    && fault.ply > Some(1)
                    && fault.replays_as.iter().all(fits_board)
                {
                    record.set_variant(variant);
                }
                record.standardize(variant);
                return Ok(self.refuse(record, fault.clone().into(), fault.ply, &fault.cause));
            }
        };
        let audit = match consensus::audit(&record, &games, &mut self.judge) {
            Err(error) if error.kind() == ErrorKind::TooComplex => {
                record.standardize(games[0].start.variant());
                let placed = error.clone().at(format_args!("game {}", record.number));
                return Ok(self.refuse(record, placed, None, &error));
            }
            audit => audit?,
        };
        self.summary.add(&audit);
        if self.evidence.is_some() && record.variant() == Ok(None) {
            self.summary.add_inferred(&games);
        }
        if self.out.is_some() {
            annotate::findings(&mut record, &audit);
        }
        Ok(Analyzed::new(record, &audit))
    }

    /// The record in each game that it may be in.
    fn replay(&mut self, record: &Record) -> Result<Vec<ReplayedGame>, RecordFault> {
        let Some(evidence) = &mut self.evidence else {
            return Ok(vec![record.replay(self.options.variant)?]);
        };
        evidence.add(record);
        evidence.replay(record)
    }

    fn read(&mut self) -> Result<Option<Record>, ReadError> {
        let Some(reader) = self.reader.as_mut() else {
            return Ok(None);
        };
        if self.last_read == 0 {
            let file = self
                .options
                .source
                .as_deref()
                .and_then(|path| path.metadata().ok());
            let bytes = file.filter(|file| file.is_file()).map(|file| file.len());
            self.evidence =
                (self.options.variant.is_none().then(|| reader.evidence())).transpose()?;
            self.expected = reader.expected_records(bytes)?;
        }
        let highest = self.options.records.iter().max();
        while highest.is_none_or(|&highest| self.last_read < highest) {
            let item = reader.next().transpose();
            let record = match &item {
                Ok(Some(record)) => record,
                Err(ReadError::Damaged { salvage, .. }) => salvage,
                _ => return item,
            };
            self.last_read = record.number;
            if self.options.wants(record) {
                return item;
            }
        }
        Ok(None)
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
        self.reader.as_ref()?;
        let item = self.read().transpose();
        let result = self.advance(item).transpose();
        if !matches!(result, Some(Ok(_))) {
            (self.reader, self.out) = (None, None);
        }
        result
    }
}
