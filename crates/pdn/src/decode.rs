//! The one place where the bytes of a user's file become text.

use std::io::{self, BufRead, BufReader, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1251};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

const CHUNK_BYTES: usize = 1 << 18;
/// How much of a file's start tells UTF-16 and binary data from other text.
const SAMPLE_BYTES: usize = 512;

/// The text of a whole file, as [`TextChunks`] reads it.
///
/// # Errors
/// Of the kind `InvalidData`, if the bytes are not text.
pub fn decode_text(bytes: &[u8]) -> io::Result<String> {
    TextChunks::new(bytes)?.collect()
}

/// The text of a file, a piece at a time, with `\n` for every kind of line end.
///
/// It reads UTF-8 and UTF-16, with or without a byte-order mark. A line that is not UTF-8 is in a
/// code page, so that files joined from several sources read well. A line is given as soon as it
/// has arrived.
pub struct TextChunks<R> {
    input: BufReader<DecodeReaderBytes<BufReader<R>, Vec<u8>>>,
    /// Named, or guessed from the first chunk that needs one.
    code_page: Option<&'static Encoding>,
    unfinished_line: Vec<u8>,
    after_return: bool,
}

impl<R: Read> TextChunks<R> {
    /// Waits for the first bytes. It does its own buffering.
    ///
    /// # Errors
    /// If they cannot be read, or are binary data: then the kind is `InvalidData`.
    pub fn new(input: R) -> io::Result<TextChunks<R>> {
        TextChunks::with_encoding(input, None)
    }

    pub(crate) fn with_encoding(
        input: R,
        named: Option<&'static Encoding>,
    ) -> io::Result<TextChunks<R>> {
        let mut input = BufReader::with_capacity(CHUNK_BYTES, input);
        let is_utf16 = |named: &&Encoding| [UTF_16LE, UTF_16BE].contains(named);
        let start = input.fill_buf()?;
        let sample = &start[..start.len().min(SAMPLE_BYTES)];
        let marked = Encoding::for_bom(sample).map(|(encoding, _)| encoding);
        let utf16 = marked.or(unmarked_utf16(sample)).or(named).filter(is_utf16);
        if utf16.is_none() && is_binary(sample) {
            let cause = "this is binary data, not text; unpack it, or save it as text";
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        }
        let bytes = DecodeReaderBytesBuilder::new()
            .encoding(utf16)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(input);
        Ok(TextChunks {
            input: BufReader::with_capacity(CHUNK_BYTES, bytes),
            code_page: named.filter(|named| !is_utf16(named)),
            unfinished_line: Vec::new(),
            after_return: false,
        })
    }

    /// The lines that have arrived, or a part of a very long one. Nothing only at the end.
    fn whole_lines(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = std::mem::take(&mut self.unfinished_line);
        loop {
            let old = bytes.len();
            match self.input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                new => bytes.extend(new?),
            }
            self.input.consume(bytes.len() - old);
            let after_last = |wanted: &[u8]| {
                let index = bytes[old..].iter().rposition(|byte| wanted.contains(byte));
                index.map(|index| old + index + 1)
            };
            // No encoding has a space or a line end inside a character.
            let end = match after_last(b"\n\r") {
                _ if bytes.len() == old => old,
                Some(end) => end,
                None if bytes.len() < CHUNK_BYTES => continue,
                None => after_last(b" ").unwrap_or_else(|| whole_utf8(&bytes)),
            };
            self.unfinished_line = bytes.split_off(end);
            return Ok(bytes);
        }
    }

    fn decode(&mut self, bytes: &[u8]) -> String {
        let mut text = String::with_capacity(bytes.len());
        for line in lines(bytes) {
            if let Ok(line) = str::from_utf8(line) {
                text.push_str(line);
            } else {
                let code_page = self.code_page.get_or_insert_with(|| guess_code_page(bytes));
                text.push_str(&code_page.decode_without_bom_handling(line).0);
            }
        }
        let is_cut_line_end = self.after_return && text.starts_with('\n');
        self.after_return = text.ends_with('\r');
        let text = &text[usize::from(is_cut_line_end)..];
        text.replace("\r\n", "\n").replace('\r', "\n")
    }
}

impl<R: Read> Iterator for TextChunks<R> {
    type Item = io::Result<String>;

    fn next(&mut self) -> Option<io::Result<String>> {
        match self.whole_lines() {
            Ok(bytes) if bytes.is_empty() => None,
            bytes => Some(bytes.map(|bytes| self.decode(&bytes))),
        }
    }
}

/// The text with `?` for all that is not ASCII, and the bytes that each character stands for.
pub(crate) fn ascii_outline(bytes: &[u8]) -> (String, usize) {
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    let marked = Encoding::for_bom(sample).map(|(encoding, _)| encoding);
    let (width, low) = match marked.or(unmarked_utf16(sample)) {
        Some(encoding) if encoding == UTF_16LE => (2, 0),
        Some(encoding) if encoding == UTF_16BE => (2, 1),
        _ => (1, 0),
    };
    let character = |unit: &[u8]| match unit[low].is_ascii() && (width == 1 || unit[1 - low] == 0) {
        true => char::from(unit[low]),
        false => '?',
    };
    (bytes.chunks_exact(width).map(character).collect(), width)
}

/// Squares and tags are ASCII, of which UTF-16 makes every other byte zero.
fn unmarked_utf16(sample: &[u8]) -> Option<&'static Encoding> {
    let zeros = |first| {
        let bytes = sample.iter().skip(first).step_by(2);
        bytes.filter(|&&byte| byte == 0).count()
    };
    match (zeros(0), zeros(1)) {
        (0, odd) if odd > sample.len() / 8 => Some(UTF_16LE),
        (even, 0) if even > sample.len() / 8 => Some(UTF_16BE),
        _ => None,
    }
}

/// Text may have a stray zero as padding, but not many, nor other codes beside it.
fn is_binary(sample: &[u8]) -> bool {
    let zeros = sample.iter().filter(|&&byte| byte == 0).count();
    zeros > sample.len() / 16 || zeros > 0 && sample.iter().any(|byte| (1..=8).contains(byte))
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'))
}

/// The length without a last UTF-8 character that is cut in two.
fn whole_utf8(bytes: &[u8]) -> usize {
    match str::from_utf8(bytes) {
        Err(error) if error.error_len().is_none() => error.valid_up_to(),
        _ => bytes.len(),
    }
}

fn guess_code_page(bytes: &[u8]) -> &'static Encoding {
    // A few Cyrillic files of the board, as in `с3-d4`, are too little for the detector.
    let is_cyrillic_square =
        |pair: &[u8]| b"\xc0\xc5\xd1\xe0\xe5\xf1".contains(&pair[0]) && pair[1].is_ascii_digit();
    let mut foreign = bytes
        .windows(2)
        .filter(|pair| !pair[0].is_ascii())
        .peekable();
    if foreign.peek().is_some() && foreign.all(is_cyrillic_square) {
        return WINDOWS_1251;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for line in lines(bytes).filter(|line| str::from_utf8(line).is_err()) {
        detector.feed(line, false);
    }
    detector.guess(None, Utf8Detection::Deny)
}
