use std::io::{self, Read};

use crate::lexer::{Lexer, count_lines, starts_tag_line};
use crate::parser::{Parsed, Parser};
use crate::text::inert;
use crate::{
    Cause, GameEvidence, MAX_RECORD_BYTES, ReadError, Record, RecordFault, TextChunks,
    UnknownEncoding,
};

/// The text kept ahead of the parser: any record within the limit, and what follows it.
const WINDOW_BYTES: usize = MAX_RECORD_BYTES + (1 << 16);

/// Reads the records of a PDN file one at a time, in constant memory.
///
/// A damaged record is an error in its place, and reading goes on. An I/O error is the last item.
pub struct Reader<R> {
    chunks: TextChunks<R>,
    /// The file ends where `text` does.
    has_all: bool,
    text: String,
    /// How much of `text` has been read.
    offset: usize,
    /// Where in `text` the last record began.
    record_start: usize,
    line: u64,
    records: u64,
    /// The records that were ahead when the evidence was gathered.
    surveyed: Option<u64>,
    is_inside_refused_record: bool,
    has_failed: bool,
}

impl<R: Read> Reader<R> {
    /// Reads UTF-8, or the encoding of a byte-order mark. It does its own buffering.
    pub fn new(input: R) -> Reader<R> {
        Reader {
            chunks: TextChunks::new(input),
            has_all: false,
            record_start: 0,
            text: String::new(),
            offset: 0,
            line: 1,
            records: 0,
            surveyed: None,
            is_inside_refused_record: false,
            has_failed: false,
        }
    }

    /// Names the encoding of a file with no byte-order mark, such as `windows-1251`.
    ///
    /// # Errors
    /// If the WHATWG Encoding Standard has no such label.
    pub fn with_encoding(self, label: &str) -> Result<Reader<R>, UnknownEncoding> {
        let chunks = self.chunks.with_encoding(label)?;
        Ok(Reader { chunks, ..self })
    }

    /// Numbers the records and lines as those of a file's later part: so many records stand before
    /// it, and it begins on this line.
    #[must_use]
    pub fn resuming(self, records: u64, line: u64) -> Reader<R> {
        Reader {
            records,
            line,
            ..self
        }
    }

    /// The line that reading has reached, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// What the records ahead, as far as a record's limit of size reaches, say about the game of
    /// those whose tags name none. They stay unread.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn evidence(&mut self) -> io::Result<GameEvidence> {
        let (mut evidence, mut ahead, before) = (GameEvidence::default(), 0, self.records);
        for Parsed { mut record, fault } in self.ahead()? {
            ahead += 1;
            record.number = before + ahead;
            if fault.is_none() {
                evidence.add(&record);
            }
        }
        self.surveyed = Some(ahead);
        Ok(evidence)
    }

    /// How many records a file has of which none is read yet. Beyond a record's limit of size this is
    /// an estimate, for which the length of the file is needed.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn expected_records(&mut self, file_bytes: Option<u64>) -> io::Result<Option<u64>> {
        let ahead = match self.surveyed {
            Some(ahead) => ahead,
            None => self.ahead()?.count() as u64,
        };
        let scaled = |bytes: u64| ahead.saturating_mul(bytes) / self.chunks.bytes_read;
        Ok(match self.has_all {
            true => Some(ahead),
            false => file_bytes.map(scaled),
        })
    }

    /// The rest of the file's text, from the start of the record that was read last.
    pub fn into_text_from_last(self) -> impl Iterator<Item = io::Result<String>> {
        let window = self.text[self.record_start..].to_owned();
        let later = (self.chunks).map(|chunk| Ok(chunk?.chars().map(inert).collect()));
        std::iter::once(Ok(window)).chain(later)
    }

    /// The whole records in the text that is kept ahead.
    fn ahead(&mut self) -> io::Result<impl Iterator<Item = Parsed>> {
        self.fill_window()?;
        let (mut lexer, has_all) = (Lexer::new(self.rest(), self.line), self.has_all);
        Ok(std::iter::from_fn(move || {
            let mut parser = Parser::new(lexer);
            let parsed = parser.record(has_all);
            lexer = parser.lexer;
            parsed.filter(|_| has_all || !lexer.rest.is_empty())
        }))
    }

    fn rest(&self) -> &str {
        &self.text[self.offset..]
    }

    fn advance(&mut self, bytes: usize) {
        self.line += count_lines(&self.rest()[..bytes]);
        self.offset += bytes;
    }

    fn fill_window(&mut self) -> io::Result<()> {
        while self.rest().len() < WINDOW_BYTES && !self.has_all {
            // Dropping read text only in large pieces keeps the copying linear.
            if self.offset > WINDOW_BYTES / 4 {
                self.text.drain(..self.offset);
                (self.offset, self.record_start) = (0, 0);
            }
            match self.chunks.next() {
                Some(chunk) => self.text.extend(chunk?.chars().map(inert)),
                None => self.has_all = true,
            }
        }
        Ok(())
    }

    /// Skips to the first line of tags after a line that is something else.
    fn skip_refused_record(&mut self) -> io::Result<()> {
        let mut has_left_tags = false;
        loop {
            self.fill_window()?;
            let rest = self.rest();
            let is_tag = starts_tag_line(rest);
            if rest.is_empty() || is_tag && has_left_tags {
                return Ok(());
            }
            has_left_tags |= !is_tag;
            self.advance(rest.find('\n').map_or(rest.len(), |end| end + 1));
        }
    }

    fn skip_space(&mut self) -> io::Result<()> {
        loop {
            self.fill_window()?;
            match self.rest().len() - self.rest().trim_start().len() {
                0 => return Ok(()),
                space => self.advance(space),
            }
        }
    }

    fn read(&mut self) -> io::Result<Option<Parsed>> {
        if std::mem::take(&mut self.is_inside_refused_record) {
            self.skip_refused_record()?;
        }
        self.skip_space()?;
        self.record_start = self.offset;
        let (rest, line) = (self.rest(), self.line);
        let mut parser = Parser::new(Lexer::new(rest, line));
        let parsed = parser.record(self.has_all);
        let length = rest.len() - parser.lexer.rest.len();
        self.is_inside_refused_record = length == rest.len() && !self.has_all;
        self.advance(length);
        if length <= MAX_RECORD_BYTES {
            return Ok(parsed);
        }
        let mut record = parsed.map(|parsed| parsed.record).unwrap_or_default();
        record.line = line;
        record.body.clear();
        record.tags.retain(|tag| tag.value.len() < 256);
        record.tags.truncate(64);
        let fault = Some((line, Cause::TooLarge));
        Ok(Some(Parsed { record, fault }))
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Record, ReadError>;

    fn next(&mut self) -> Option<Result<Record, ReadError>> {
        if self.has_failed {
            return None;
        }
        let Parsed { mut record, fault } = match self.read() {
            Ok(parsed) => parsed?,
            Err(error) => {
                self.has_failed = true;
                return Some(Err(error.into()));
            }
        };
        self.records += 1;
        record.number = self.records;
        let Some((line, cause)) = fault else {
            return Some(Ok(record));
        };
        let fault = RecordFault::new(&record, line, cause);
        if record.tags.is_empty() {
            // Written without a tag, the remains could read back as a title, or as nothing.
            record.set_tag("Event", "?");
        }
        let salvage = Box::new(record);
        Some(Err(ReadError::Damaged { fault, salvage }))
    }
}
