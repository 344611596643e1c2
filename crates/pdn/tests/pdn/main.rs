//! Tests of the reader, the writer and replay, on samples written for them.

mod encodings;
mod evidence;
mod grammar;
mod limits;
mod parts;
mod prose;
mod replay;
mod results;
mod standard;
mod syntax;
mod tree;
mod typed;
mod variations;
mod writing;

use crownhead_pdn::{Item, Ply, ReadError, Reader, Record, RecordFault};

fn read(bytes: impl AsRef<[u8]>) -> Vec<Result<Record, RecordFault>> {
    let fault = |error| match error {
        ReadError::Damaged { fault, .. } => fault,
        other => panic!("{other}"),
    };
    let records = Reader::new(bytes.as_ref());
    records.map(|record| record.map_err(fault)).collect()
}

fn records(bytes: impl AsRef<[u8]>) -> Vec<Record> {
    read(bytes).into_iter().map(Result::unwrap).collect()
}

fn one(bytes: impl AsRef<[u8]>) -> Record {
    let [record] = records(bytes).try_into().unwrap();
    record
}

/// The main line's moves, joined by spaces.
fn moves(record: &Record) -> String {
    let texts = record.body.iter().filter_map(|item| match item {
        Item::Move(written) => Some(written.text()),
        _ => None,
    });
    texts.collect::<Vec<_>>().join(" ")
}

/// The legal moves of some plies, joined by spaces.
fn played(plies: &[Ply]) -> String {
    let texts = plies.iter().map(|ply| ply.before.move_text(ply.played));
    texts.collect::<Vec<_>>().join(" ")
}

fn comments(record: &Record) -> Vec<&str> {
    let texts = record.body.iter().filter_map(|item| match item {
        Item::Comment(text) => Some(&**text),
        _ => None,
    });
    texts.collect()
}
