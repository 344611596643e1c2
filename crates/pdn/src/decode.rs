//! The one place where the bytes of a user's file become text.

use std::io::{self, BufRead, BufReader, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1251};

use crate::lexer::count_lines;
use crate::{NotText, UnknownEncoding};

const CHUNK_BYTES: usize = 1 << 18;

/// The text of a whole file, as [`TextChunks::new`] reads it.
///
/// # Errors
/// A [`NotText`], of the kind `InvalidData`.
pub fn decode_text(bytes: &[u8]) -> io::Result<String> {
    TextChunks::new(bytes).collect()
}

/// The text of a file, a piece at a time as it arrives, with `\n` for every kind of line end.
///
/// Bytes that are not in the encoding give a [`NotText`], of the kind `InvalidData`.
pub struct TextChunks<R> {
    input: BufReader<R>,
    /// Until the text ends.
    decoder: Option<Decoder>,
    is_named: bool,
    /// From the first chunk that is not ASCII.
    guess: Option<&'static Encoding>,
    line: u64,
    after_return: bool,
    pub(crate) bytes_read: u64,
}

impl<R: Read> TextChunks<R> {
    /// Reads the encoding of a byte-order mark, or else the one that `chardetng` finds. It does its own buffering.
    pub fn new(input: R) -> TextChunks<R> {
        TextChunks {
            input: BufReader::with_capacity(CHUNK_BYTES, input),
            decoder: Some(UTF_8.new_decoder()),
            is_named: false,
            guess: None,
            line: 1,
            after_return: false,
            bytes_read: 0,
        }
    }

    /// Names the encoding of a file with no byte-order mark, such as `windows-1251`.
    ///
    /// # Errors
    /// If the WHATWG Encoding Standard has no such label.
    pub fn with_encoding(self, label: &str) -> Result<TextChunks<R>, UnknownEncoding> {
        let encoding = Encoding::for_label_no_replacement(label.as_bytes());
        let encoding = encoding.ok_or_else(|| UnknownEncoding(label.to_owned()))?;
        let decoder = Some(encoding.new_decoder());
        Ok(TextChunks {
            decoder,
            is_named: true,
            ..self
        })
    }

    fn decode(&mut self, mut decoder: Decoder) -> io::Result<String> {
        let bytes = self.input.fill_buf()?;
        if !self.is_named && self.guess.is_none() && !bytes.is_ascii() {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, false);
            decoder = (self
                .guess
                .insert(detector.guess(None, Utf8Detection::Allow)))
            .new_decoder();
        }
        let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        let (mut text, is_last) = (String::with_capacity(room.unwrap_or(0)), bytes.is_empty());
        let (result, read) =
            decoder.decode_to_string_without_replacement(bytes, &mut text, is_last);
        self.input.consume(read);
        // Zeros are valid in every encoding, but a text has them only as stray padding.
        let is_binary = self.bytes_read == 0 && text.matches('\0').count() > text.len() / 8;
        self.bytes_read += read as u64;
        let is_cut_line_end = self.after_return && text.starts_with('\n');
        self.after_return = text.ends_with('\r') || self.after_return && text.is_empty();
        let text = text[usize::from(is_cut_line_end)..].replace("\r\n", "\n");
        let text = text.replace('\r', "\n");
        let is_in_doubt = self.guess.is_some()
            && ![UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1251].contains(&decoder.encoding())
            && has_foreign_square(&text);
        if is_binary || is_in_doubt || result != DecoderResult::InputEmpty {
            let read = if is_binary || is_in_doubt {
                0
            } else {
                count_lines(&text)
            };
            let (line, encoding) = (self.line + read, decoder.encoding().name());
            let cause = NotText { line, encoding };
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        }
        self.line += count_lines(&text);
        self.decoder = (!is_last).then_some(decoder);
        Ok(text)
    }
}

/// Russian files spell squares with Cyrillic letters. A wrong guess may misspell a name, but must not
/// cost a move.
fn has_foreign_square(text: &str) -> bool {
    let mut pairs = text.chars().zip(text.chars().skip(1));
    pairs.any(|(file, rank)| !file.is_ascii() && file.is_alphabetic() && rank.is_ascii_digit())
}

impl<R: Read> Iterator for TextChunks<R> {
    type Item = io::Result<String>;

    fn next(&mut self) -> Option<io::Result<String>> {
        self.decoder.take().map(|decoder| self.decode(decoder))
    }
}
