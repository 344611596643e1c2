use std::io::{self, Read};

use encoding_rs::Encoding;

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
    /// Until the first record is asked for.
    unopened: Option<R>,
    encoding: Option<&'static Encoding>,
    /// From then until the file ends.
    chunks: Option<TextChunks<R>>,
    text: String,
    /// How much of `text` has been read.
    offset: usize,
    line: u64,
    records: u64,
    is_inside_refused_record: bool,
    has_failed: bool,
}

impl<R: Read> Reader<R> {
    /// Reads UTF-8, UTF-16, or a code page that is guessed from the text. It does its own buffering.
    pub fn new(input: R) -> Reader<R> {
        Reader {
            unopened: Some(input),
            encoding: None,
            chunks: None,
            text: String::new(),
            offset: 0,
            line: 1,
            records: 0,
            is_inside_refused_record: false,
            has_failed: false,
        }
    }

    /// Names the encoding of text that is not UTF-8, such as `windows-1251`, in place of a guess.
    ///
    /// # Errors
    /// If the WHATWG Encoding Standard has no such label.
    pub fn with_encoding(mut self, label: &str) -> Result<Reader<R>, UnknownEncoding> {
        let encoding = Encoding::for_label_no_replacement(label.as_bytes());
        self.encoding = Some(encoding.ok_or_else(|| UnknownEncoding(label.to_owned()))?);
        Ok(self)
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
        self.fill_window()?;
        let (mut evidence, mut number) = (GameEvidence::default(), self.records);
        let mut lexer = Lexer::new(self.rest(), self.line);
        loop {
            let mut parser = Parser::new(lexer);
            let parsed = parser.record(self.chunks.is_none());
            lexer = parser.lexer;
            let is_cut = lexer.rest.is_empty() && self.chunks.is_some();
            let Some(Parsed { mut record, fault }) = parsed.filter(|_| !is_cut) else {
                return Ok(evidence);
            };
            number += 1;
            record.number = number;
            if fault.is_none() {
                evidence.add(&record);
            }
        }
    }

    fn rest(&self) -> &str {
        &self.text[self.offset..]
    }

    fn advance(&mut self, bytes: usize) {
        self.line += count_lines(&self.rest()[..bytes]);
        self.offset += bytes;
    }

    fn fill_window(&mut self) -> io::Result<()> {
        if let Some(input) = self.unopened.take() {
            self.chunks = Some(TextChunks::with_encoding(input, self.encoding)?);
        }
        while self.rest().len() < WINDOW_BYTES
            && let Some(chunks) = &mut self.chunks
        {
            // Dropping read text only in large pieces keeps the copying linear.
            if self.offset > WINDOW_BYTES / 4 {
                self.text.drain(..self.offset);
                self.offset = 0;
            }
            match chunks.next() {
                Some(chunk) => self.text.extend(chunk?.chars().map(inert)),
                None => self.chunks = None,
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
        let (rest, line) = (self.rest(), self.line);
        let mut parser = Parser::new(Lexer::new(rest, line));
        let parsed = parser.record(self.chunks.is_none());
        let length = rest.len() - parser.lexer.rest.len();
        self.is_inside_refused_record = length == rest.len() && self.chunks.is_some();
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
