//! Bytes in any common encoding become inert text with `\n` line ends.

use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::text::inert;

const CHUNK_BYTES: u64 = 1 << 16;
/// How much of a file's start tells UTF-16 and binary data from other text.
const SAMPLE_BYTES: usize = 512;

enum Scheme {
    NotYetKnown,
    Utf16(Decoder),
    /// Each line is UTF-8 if it can be, so that files joined from several sources read well.
    ByLine,
}

pub(crate) struct Source<R> {
    input: R,
    scheme: Scheme,
    /// For lines that are not UTF-8: given, or guessed from the first chunk that has any.
    code_page: Option<&'static Encoding>,
    undecoded: Vec<u8>,
    after_return: bool,
    finished: bool,
}

impl<R: Read> Source<R> {
    pub(crate) fn new(input: R) -> Source<R> {
        Source {
            input,
            scheme: Scheme::NotYetKnown,
            code_page: None,
            undecoded: Vec::new(),
            after_return: false,
            finished: false,
        }
    }

    pub(crate) fn set_encoding(&mut self, encoding: &'static Encoding) {
        self.code_page = Some(encoding);
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.finished
    }

    /// Appends the text of the next chunk.
    pub(crate) fn read_into(&mut self, text: &mut String) -> io::Result<()> {
        let mut chunk = self.input.by_ref().take(CHUNK_BYTES);
        self.finished = (chunk.read_to_end(&mut self.undecoded)? as u64) < CHUNK_BYTES;
        if matches!(self.scheme, Scheme::NotYetKnown) {
            self.scheme = self.recognise()?;
        }
        let decoded = match &mut self.scheme {
            Scheme::Utf16(decoder) => {
                let mut decoded = String::with_capacity(2 * self.undecoded.len() + 16);
                // Two bytes become at most three, so the decoder takes them all.
                let _ = decoder.decode_to_string(&self.undecoded, &mut decoded, self.finished);
                self.undecoded.clear();
                decoded
            }
            _ => self.decode_lines(),
        };
        for character in decoded.chars() {
            if !(self.after_return && character == '\n') {
                text.push(inert(character));
            }
            self.after_return = character == '\r';
        }
        Ok(())
    }

    fn recognise(&self) -> io::Result<Scheme> {
        let sample = &self.undecoded[..self.undecoded.len().min(SAMPLE_BYTES)];
        let zeros_from = |start| {
            let bytes = sample.iter().skip(start).step_by(2);
            bytes.filter(|&&byte| byte == 0).count()
        };
        let (even, odd, some) = (zeros_from(0), zeros_from(1), sample.len() / 8);
        let encoding = match Encoding::for_bom(sample) {
            Some((marked, _)) => marked,
            None if even == 0 && odd > some => UTF_16LE,
            None if odd == 0 && even > some => UTF_16BE,
            None => self.code_page.unwrap_or(UTF_8),
        };
        if encoding == UTF_16LE || encoding == UTF_16BE {
            return Ok(Scheme::Utf16(encoding.new_decoder()));
        }
        if even + odd > 0 {
            let cause = "this is binary data, not PDN text; unpack it if it is an archive";
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        }
        Ok(Scheme::ByLine)
    }

    fn decode_lines(&mut self) -> String {
        let length = match self.finished {
            true => self.undecoded.len(),
            false => whole_characters(&self.undecoded),
        };
        let bytes = &self.undecoded[..length];
        let mut decoded = String::with_capacity(length);
        for line in lines(bytes) {
            if let Ok(line) = str::from_utf8(line) {
                decoded.push_str(line);
            } else {
                let code_page = self.code_page.get_or_insert_with(|| guess_code_page(bytes));
                decoded.push_str(&code_page.decode_without_bom_handling(line).0);
            }
        }
        self.undecoded.drain(..length);
        decoded
    }
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'))
}

/// A length at which no character is cut in two. No encoding has a space or a line end inside a
/// character; text without either is cut as UTF-8.
fn whole_characters(bytes: &[u8]) -> usize {
    let after = |wanted: fn(&u8) -> bool| bytes.iter().rposition(wanted).map(|index| index + 1);
    let last_character = || bytes.iter().rposition(|byte| byte & 0xc0 != 0x80);
    after(|byte| matches!(byte, b'\n' | b'\r'))
        .or_else(|| after(|&byte| byte == b' '))
        .or_else(|| last_character().filter(|&start| start + 4 >= bytes.len()))
        .unwrap_or(bytes.len())
}

fn guess_code_page(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for line in lines(bytes).filter(|line| str::from_utf8(line).is_err()) {
        detector.feed(line, false);
    }
    detector.guess(None, Utf8Detection::Deny)
}
