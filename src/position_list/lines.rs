//! The numbered lines of a text, in bounded memory.

use std::io::{self, Read};

use crownhead_pdn::TextChunks;

/// The most bytes that a line may have.
pub const LONGEST: usize = 1 << 16;

/// One line, without its end.
#[derive(Clone, Default)]
pub struct NumberedLine {
    /// Its place, from 1.
    pub number: u64,
    /// Its text.
    pub text: String,
    /// It was too long, and only its start is kept.
    pub is_cut: bool,
}

/// A reader of lines.
pub struct LineReader<R> {
    /// Until the input ends.
    chunks: Option<TextChunks<R>>,
    unfinished: NumberedLine,
    count: u64,
}

impl<R: Read> LineReader<R> {
    /// Starts on some text.
    pub fn new(chunks: TextChunks<R>) -> LineReader<R> {
        LineReader {
            chunks: Some(chunks),
            unfinished: NumberedLine::default(),
            count: 0,
        }
    }

    /// The lines that have arrived, perhaps none, or `None` after the last.
    pub fn next_batch(&mut self) -> io::Result<Option<Vec<NumberedLine>>> {
        let Some(chunks) = &mut self.chunks else {
            return Ok(None);
        };
        let Some(text) = chunks.next().transpose()? else {
            self.chunks = None;
            return Ok(Some(vec![self.finish_line()]));
        };
        let mut lines = Vec::new();
        for character in text.chars() {
            match character {
                '\n' => lines.push(self.finish_line()),
                _ if self.unfinished.text.len() >= LONGEST => self.unfinished.is_cut = true,
                // Fixed-width exports pad with it.
                '\0' => self.unfinished.text.push(' '),
                _ => self.unfinished.text.push(character),
            }
        }
        Ok(Some(lines))
    }

    fn finish_line(&mut self) -> NumberedLine {
        self.count += 1;
        NumberedLine {
            number: self.count,
            ..std::mem::take(&mut self.unfinished)
        }
    }
}
