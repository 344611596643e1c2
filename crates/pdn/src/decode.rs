//! The one place where the bytes of a user's file become text.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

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
    line: u64,
    after_return: bool,
    pub(crate) bytes_read: u64,
}

impl<R: Read> TextChunks<R> {
    /// Reads UTF-8, or the encoding of a byte-order mark. It does its own buffering.
    pub fn new(input: R) -> TextChunks<R> {
        TextChunks {
            input: BufReader::with_capacity(CHUNK_BYTES, input),
            decoder: Some(UTF_8.new_decoder()),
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
        Ok(TextChunks { decoder, ..self })
    }

    fn decode(&mut self, mut decoder: Decoder) -> io::Result<String> {
        let bytes = self.input.fill_buf()?;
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
        self.line += if is_binary { 0 } else { count_lines(&text) };
        if is_binary || result != DecoderResult::InputEmpty {
            let (line, encoding) = (self.line, decoder.encoding().name());
            let cause = NotText { line, encoding };
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        }
        self.decoder = (!is_last).then_some(decoder);
        Ok(text)
    }
}

impl<R: Read> Iterator for TextChunks<R> {
    type Item = io::Result<String>;

    fn next(&mut self) -> Option<io::Result<String>> {
        self.decoder.take().map(|decoder| self.decode(decoder))
    }
}
