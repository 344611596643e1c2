//! Files as people write them.

use std::path::Path;

use serde_json::Value;

use super::four_pieces;
use crate::common::{Run, rows};

fn matches(found: &Value, expected: &Value) -> bool {
    match (
        found,
        expected.as_str().and_then(|text| text.strip_prefix('!')),
    ) {
        (_, Some(forbidden)) => found.is_string() && found != forbidden,
        (Value::Array(list), _) => expected == list.len(),
        _ => found == expected,
    }
}

#[test]
fn each_typed_file_gives_what_its_writer_meant() {
    let db = four_pieces();
    for options in [
        "2 --variant russian",
        "3 --variant international",
        "3 --variant brazilian",
    ] {
        db.run(&format!("generate --pieces {options}")).exits(0);
    }
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/typed-files");
    for row in rows(include_str!("../fixtures/typed-files.tsv")) {
        let (file, expected) = (row[0], serde_json::from_str::<Vec<Value>>(row[2]).unwrap());
        let objects = Run::of(
            db.command(&format!("--json {}", row[1]))
                .arg(directory.join(file)),
        )
        .json();
        assert_eq!(objects.len(), expected.len(), "{file}");
        for (object, expected) in objects.iter().zip(&expected) {
            for (field, value) in expected.as_object().unwrap() {
                assert!(matches(&object[field], value), "{file}, {field}: {object}");
            }
        }
    }
}
