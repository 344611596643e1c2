use std::io::ErrorKind;

use crownhead_pdn::{ReadError, Reader};
use encoding_rs::{SHIFT_JIS, WINDOWS_1251};

use crate::{comments, one, records};

const RUSSIAN: &str =
    "[Event \"Первенство города по шашкам\"]\n\n1. c3-d4 {хороший ход}\nb6-a5 *\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_way_to_save_a_file_gives_the_same_records() {
    // Long enough for characters and line ends to straddle the reader's chunks.
    let plain = RUSSIAN.repeat(3001);
    let expected = records(&plain);
    assert_eq!(expected[3000].line, 12001);
    for line_end in ["\n", "\r\n", "\r"] {
        let text = plain.replace('\n', line_end);
        let marked = format!("\u{feff}{text}");
        let files = [
            text.trim_end().as_bytes().to_vec(),
            WINDOWS_1251.encode(&text).0.into_owned(),
            format!("{marked}\u{1a}").into_bytes(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
        ];
        for (index, file) in files.iter().enumerate() {
            assert!(records(file) == expected, "file {index}, {line_end:?}");
        }
    }
}

#[test]
fn what_cannot_be_guessed_is_refused_until_it_is_named() {
    // The second byte of the Japanese character is a backslash.
    let japanese = "[Event \"表の大会、決勝戦です\"] 9-13";
    assert_eq!(one(SHIFT_JIS.encode(japanese).0), one(japanese));
    let squares = "1. g3-h4\nb6-а5 2. с3-d4";
    for (text, label, file) in [
        (squares, "windows-1251", &*WINDOWS_1251.encode(squares).0),
        (squares, "utf-16le", &utf16(squares, u16::to_le_bytes)),
        (RUSSIAN, "utf-16be", &utf16(RUSSIAN, u16::to_be_bytes)),
    ] {
        let refusal = Reader::new(file).next().unwrap().unwrap_err().to_string();
        assert!(refusal.contains("another encoding"), "{refusal}");
        let mut named = Reader::new(file).with_encoding(label).unwrap();
        assert_eq!(named.next().unwrap().unwrap(), one(text));
    }
    assert!(Reader::new(&b""[..]).with_encoding("klingon").is_err());
}

#[test]
fn a_long_line_is_not_cut_inside_a_character() {
    let prose = "ж高".repeat(40_000);
    assert!(comments(&one(format!("9-13 {{{prose}}}"))) == [prose]);
}

#[test]
fn control_characters_do_not_pass() {
    let record = one("[Event \"\u{1b}[2J\u{9b}\u{202e}\"] 9-13 {\u{7}\u{8}}");
    assert_eq!(record.tag("Event"), Some("\u{fffd}[2J\u{fffd}\u{fffd}"));
    assert_eq!(comments(&record), ["\u{fffd}\u{fffd}"]);
}

#[test]
fn a_zero_as_padding_is_no_binary_data() {
    assert_eq!(
        crate::moves(&one("[Event \"Club night\"]\0\n9-13\0 22-18")),
        "9-13 22-18"
    );
}

#[test]
fn binary_data_is_refused_once() {
    let results: Vec<_> = Reader::new(std::io::repeat(0)).collect();
    assert!(matches!(&results[..], [Err(ReadError::Io(error))]
        if error.kind() == ErrorKind::InvalidData));
}
