//! Writes selected positions in the formats of other programs.

use std::io::{self, BufRead, BufReader, Seek, Write};
use std::path::Path;
use std::str::FromStr;

use crownhead_core::{Color, Value};
use crownhead_pdn::{Item, MoveNumber, Notation, Record};
use rayon::prelude::*;

use super::filter::{FoundPosition, PositionsOptions};
use super::selection::Selection;
use crate::{Error, ErrorKind, Monitor, OutFile};

/// The positions that a thread writes at a time.
const CHUNK: usize = 2048;
/// The magic number and version 1.0 of NumPy's format.
const NPY_MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
const NPY_ALIGNMENT: usize = 64;
/// Four bitboards, the turn and the value.
const ROW_BYTES: usize = 34;

/// A format for a list of positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFormat {
    /// One FEN a line.
    Fen,
    /// A header, then the fields of the JSON.
    Csv,
    /// One object a line.
    Json,
    /// A NumPy array of rows in a [`RowLayout`].
    Npy,
    /// One problem for each, with its value as the result.
    Pdn,
}

impl ExportFormat {
    /// The format that a file's extension names.
    pub fn of_path(path: &Path) -> Option<ExportFormat> {
        path.extension()?.to_str()?.parse().ok()
    }
}

impl FromStr for ExportFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<ExportFormat, Error> {
        Ok(match name.to_ascii_lowercase().as_str() {
            "fen" => ExportFormat::Fen,
            "csv" => ExportFormat::Csv,
            "json" | "jsonl" => ExportFormat::Json,
            "npy" => ExportFormat::Npy,
            "pdn" => ExportFormat::Pdn,
            _ => {
                let cause = format!("{name:?} is no format: give fen, csv, json, npy or pdn");
                return Err(ErrorKind::BadRequest.because(cause));
            }
        })
    }
}

/// The packed rows of a NumPy array of positions.
#[derive(Clone, Copy, Debug)]
pub struct RowLayout {
    has_plies: bool,
}

impl RowLayout {
    /// The rows of a selection with these options.
    pub fn of(options: &PositionsOptions) -> RowLayout {
        RowLayout {
            has_plies: options.longest.is_some(),
        }
    }

    /// The name and the NumPy type of each field.
    pub fn fields(self) -> Vec<(&'static str, &'static str)> {
        let bitboards = ["white", "black", "kings", "royals"].map(|name| (name, "<u8"));
        let others = [("white_to_move", "|b1"), ("value", "|i1")];
        let plies = self.has_plies.then_some(("plies", "<u2"));
        bitboards.into_iter().chain(others).chain(plies).collect()
    }

    /// The rows of the positions that a selection has left.
    ///
    /// # Errors
    /// If they do not fit in memory, a table is damaged, or it is cancelled.
    pub fn gather(self, selection: &mut Selection, monitor: &Monitor) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        let width = ROW_BYTES + size_of::<u16>() * usize::from(self.has_plies);
        let reserve = |bytes: &mut Vec<u8>, rows: usize| {
            let cause = "the positions do not fit in memory: take a sample, or save them to a file";
            let reserved = bytes.try_reserve(rows.saturating_mul(width));
            reserved.map_err(|_| ErrorKind::OutOfMemory.because(cause))
        };
        reserve(&mut bytes, selection.size().unwrap_or(0) as usize)?;
        while let Some(batch) = selection.next_batch(monitor)? {
            reserve(&mut bytes, batch.len())?;
            batch.iter().for_each(|found| self.write(found, &mut bytes));
        }
        Ok(bytes)
    }

    /// Appends a row. Its value is 1 for a win, 0 for a draw and -1 for a loss.
    #[inline]
    fn write(self, found: &FoundPosition, bytes: &mut Vec<u8>) {
        let setup = found.position.setup();
        for squares in [setup.white, setup.black, setup.kings, setup.royals] {
            bytes.extend(squares.0.to_le_bytes());
        }
        let value = found.value as i8 - Value::Draw as i8;
        bytes.extend([u8::from(setup.turn == Color::White), value as u8]);
        if self.has_plies {
            bytes.extend((found.plies.unwrap_or(0) as u16).to_le_bytes());
        }
    }

    fn npy_header(self, rows: u64) -> Vec<u8> {
        let fields = self.fields().into_iter();
        let fields = Vec::from_iter(fields.map(|(name, kind)| format!("('{name}', '{kind}')")));
        let text = format!(
            "{{'descr': [{}], 'fortran_order': False, 'shape': ({rows},), }}",
            fields.join(", ")
        );
        let start = NPY_MAGIC.len() + size_of::<u16>();
        let length = (start + text.len() + 1).next_multiple_of(NPY_ALIGNMENT) - start;
        let padded = format!("{text:0$}\n", length - 1);
        [NPY_MAGIC, &(length as u16).to_le_bytes(), padded.as_bytes()].concat()
    }
}

type ByteSink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Error>;

impl Selection {
    /// Writes the positions that are left to a file, which appears whole or not at all.
    ///
    /// # Errors
    /// As [`export`](Self::export), and at once if the file cannot be written.
    pub fn save(
        &mut self,
        format: ExportFormat,
        path: &Path,
        monitor: &Monitor,
    ) -> Result<(), Error> {
        let mut out = OutFile::create(path, None)?;
        self.export(format, &mut |bytes| out.write(bytes), monitor)?;
        out.finish()
    }

    /// Hands the positions that are left to `write`, as they are found.
    ///
    /// # Errors
    /// If a table is damaged, it is cancelled, or `write` fails.
    pub fn export(
        &mut self,
        format: ExportFormat,
        write: &mut dyn FnMut(&[u8]) -> Result<(), Error>,
        monitor: &Monitor,
    ) -> Result<(), Error> {
        let options = self.options();
        match (format, self.size()) {
            (ExportFormat::Npy, None) => return self.export_uncounted_npy(write, monitor),
            (ExportFormat::Npy, Some(size)) => {
                write(&RowLayout::of(options).npy_header(size - self.given()))?;
            }
            (ExportFormat::Csv, _) => {
                let plies = options.longest.map_or("", |_| ",plies");
                let played = if options.only_move { ",move" } else { "" };
                write(format!("fen,value{plies}{played}\n").as_bytes())?;
            }
            _ => {}
        }
        self.export_rows(format, write, monitor)
    }

    /// The header has the number of rows, so they wait in a temporary file until that is known.
    fn export_uncounted_npy(&mut self, write: ByteSink, monitor: &Monitor) -> Result<(), Error> {
        let failed = |error: io::Error| Error::io(&std::env::temp_dir(), &error);
        let (mut spool, earlier) = (tempfile::tempfile().map_err(failed)?, self.given());
        let mut hold = |bytes: &[u8]| spool.write_all(bytes).map_err(failed);
        self.export_rows(ExportFormat::Npy, &mut hold, monitor)?;
        write(&RowLayout::of(self.options()).npy_header(self.given() - earlier))?;
        spool.rewind().map_err(failed)?;
        let mut spool = BufReader::with_capacity(1 << 20, spool);
        while let bytes @ [_, ..] = spool.fill_buf().map_err(failed)? {
            let length = bytes.len();
            monitor.go_on().and_then(|()| write(bytes))?;
            spool.consume(length);
        }
        Ok(())
    }

    fn export_rows(
        &mut self,
        format: ExportFormat,
        write: ByteSink,
        monitor: &Monitor,
    ) -> Result<(), Error> {
        let layout = RowLayout::of(self.options());
        while let Some(batch) = self.next_batch(monitor)? {
            let first = self.given() - batch.len() as u64 + 1;
            let chunks = batch.par_chunks(CHUNK).enumerate().map(|(nth, chunk)| {
                let mut bytes = Vec::new();
                for (found, number) in chunk.iter().zip(first + (nth * CHUNK) as u64..) {
                    write_row(found, number, format, layout, &mut bytes)?;
                }
                Ok(bytes)
            });
            let chunks: io::Result<Vec<_>> = chunks.collect();
            for bytes in chunks.map_err(|error| ErrorKind::Internal.because(error))? {
                write(&bytes)?;
            }
        }
        Ok(())
    }
}

#[inline]
fn write_row(
    found: &FoundPosition,
    number: u64,
    format: ExportFormat,
    layout: RowLayout,
    bytes: &mut Vec<u8>,
) -> io::Result<()> {
    let position = &found.position;
    match format {
        ExportFormat::Npy => {
            layout.write(found, bytes);
            return Ok(());
        }
        ExportFormat::Pdn => return write!(bytes, "{}", problem(found, number)),
        ExportFormat::Fen => write!(bytes, "{position}")?,
        ExportFormat::Json => serde_json::to_writer(&mut *bytes, found)?,
        ExportFormat::Csv => {
            write!(bytes, "\"{position}\",{}", found.value)?;
            if let Some(plies) = found.plies {
                write!(bytes, ",{plies}")?;
            }
            if let Some(played) = found.only_move {
                write!(bytes, ",{}", position.move_text(played))?;
            }
        }
    }
    writeln!(bytes)
}

fn problem(found: &FoundPosition, number: u64) -> Record {
    let (position, variant) = (&found.position, found.position.variant());
    let event = format!("Problem {number} of material {}", position.material());
    let mut record = Record::of_position(&event, position, Some(found.value));
    let outcome = match found.value {
        Value::Win => "win",
        Value::Draw => "draw",
        Value::Loss => "lose",
    };
    let length = found.plies.map(|plies| format!(" at ply {plies}"));
    let (turn, length) = (position.turn(), length.unwrap_or_default());
    let terms = format!("{turn} to play and {outcome}{length}");
    record.body.push(Item::Comment(terms));
    if let Some(played) = found.only_move {
        let number = MoveNumber::first(position, variant.first_player());
        let solution = Notation::of(variant).item(position, played);
        record.body.extend([Item::Number(number), solution]);
    }
    record
}
