//! Bytes become numbered lines: UTF-8 or UTF-16, with any line ends, in bounded memory.

use std::io::{self, Read};

use encoding_rs::{Decoder, UTF_8, UTF_16BE, UTF_16LE};

/// The most bytes that a line may have.
pub const LONGEST: usize = 1 << 16;
const CHUNK_BYTES: usize = 1 << 18;

/// One line, without its end.
#[derive(Clone, Default)]
pub struct Line {
    /// Its place, from 1.
    pub number: u64,
    /// Its text. Bytes of a Windows code page become U+FFFD, which no position needs.
    pub text: String,
    /// It was too long, and only its start is kept.
    pub is_cut: bool,
}

/// A reader of lines.
pub struct Lines<R> {
    input: R,
    chunk: Vec<u8>,
    decoder: Option<Decoder>,
    unfinished: Line,
    count: u64,
    after_return: bool,
    ended: bool,
}

impl<R: Read> Lines<R> {
    /// Starts on some input.
    pub fn new(input: R) -> Lines<R> {
        Lines {
            input,
            chunk: vec![0; CHUNK_BYTES],
            decoder: None,
            unfinished: Line::default(),
            count: 0,
            after_return: false,
            ended: false,
        }
    }

    /// The lines that one read completes, perhaps none, or `None` after the last.
    pub fn next_batch(&mut self) -> io::Result<Option<Vec<Line>>> {
        if self.ended {
            return Ok(None);
        }
        let mut lines = Vec::new();
        for character in self.read_text()?.chars() {
            match character {
                '\n' if self.after_return => {}
                '\n' | '\r' => lines.push(self.finish_line()),
                '\0' => return Err(binary_data()),
                _ if self.unfinished.text.len() >= LONGEST => self.unfinished.is_cut = true,
                _ => self.unfinished.text.push(character),
            }
            self.after_return = character == '\r';
        }
        if self.ended {
            lines.push(self.finish_line());
        }
        Ok(Some(lines))
    }

    fn read_text(&mut self) -> io::Result<String> {
        let length = match self.input.read(&mut self.chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(String::new()),
            length => length?,
        };
        self.ended = length == 0;
        let bytes = &self.chunk[..length];
        // A byte-order mark overrules this guess.
        let decoder = self.decoder.get_or_insert_with(|| match bytes {
            [1..=255, 0, ..] => UTF_16LE.new_decoder(),
            [0, 1..=255, ..] => UTF_16BE.new_decoder(),
            _ => UTF_8.new_decoder(),
        });
        let room = decoder.max_utf8_buffer_length(length);
        let mut text = String::with_capacity(room.expect("a chunk is small"));
        // With that much room, the decoder takes every byte.
        let _ = decoder.decode_to_string(bytes, &mut text, self.ended);
        Ok(text)
    }

    fn finish_line(&mut self) -> Line {
        self.count += 1;
        Line {
            number: self.count,
            ..std::mem::take(&mut self.unfinished)
        }
    }
}

fn binary_data() -> io::Error {
    let cause = "this is binary data; save the list as text or CSV";
    io::Error::new(io::ErrorKind::InvalidData, cause)
}
