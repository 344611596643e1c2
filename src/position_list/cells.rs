//! Splits one row into cells. A list does not say its delimiter, and may mix rows with other lines.

use std::io::{Cursor, SeekFrom};

use csv::{Position, Reader, ReaderBuilder, StringRecord};

/// What may part the cells of a row, the likeliest first.
pub const DELIMITERS: [char; 4] = ['\t', ';', '|', ','];

/// A reader for each delimiter, since to build one takes longer than to answer a row.
pub struct Splitter([Reader<Cursor<String>>; DELIMITERS.len()]);

impl Default for Splitter {
    fn default() -> Splitter {
        Splitter(DELIMITERS.map(|delimiter| {
            let mut builder = ReaderBuilder::new();
            let builder = builder.has_headers(false).flexible(true);
            (builder.delimiter(delimiter as u8)).from_reader(Cursor::default())
        }))
    }
}

impl Splitter {
    /// The cells of a row, without their padding.
    pub fn cells(&mut self, row: &str, delimiter: Option<char>) -> Vec<String> {
        let is_padding = |c: char| c.is_whitespace() || c == '\u{feff}';
        let trimmed = |cell: &str| cell.trim_matches(is_padding).to_owned();
        match delimiter.and_then(|delimiter| self.records(row, delimiter).next()) {
            Some(cells) => cells.iter().map(trimmed).collect(),
            None => vec![trimmed(trimmed(row).trim_matches('"'))],
        }
    }

    /// Whether a row ends inside a quoted cell, which takes in the next line.
    pub fn is_open(&mut self, row: &str, delimiter: char) -> bool {
        self.records(&format!("{row}\nnext"), delimiter).count() == 1
    }

    fn records(&mut self, text: &str, delimiter: char) -> impl Iterator<Item = StringRecord> {
        // People type a space before a quote, which in CSV would then open no cell.
        let mut is_outside = true;
        let parts = text.split_inclusive(delimiter).map(|part| {
            let bare = part.trim_start_matches([' ', '\u{feff}']);
            let opens_cell = is_outside && bare.starts_with('"');
            is_outside ^= part.matches('"').count() % 2 == 1;
            if opens_cell { bare } else { part }
        });
        let place = DELIMITERS.iter().position(|&known| known == delimiter);
        let reader = &mut self.0[place.expect("it is one of the delimiters")];
        *reader.get_mut() = Cursor::new(parts.collect());
        let rewound = reader.seek_raw(SeekFrom::Start(0), Position::new());
        rewound.expect("the text is in memory");
        reader.records().flatten()
    }
}
