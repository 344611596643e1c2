//! Tests of the generator through its public API, in one binary to save linking.

mod against_reference;
mod bounds;
mod jobs;
mod planning;
mod recounting;
mod resuming;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crownhead_generator::{Goal, Options, generate};
use tempfile::TempDir;

fn built(goal: &Goal) -> TempDir {
    let db = tempfile::tempdir().unwrap();
    generate(db.path(), goal, &Options::default(), &|_| {}).unwrap();
    db
}

/// Every file below a directory, by its relative path.
fn files(directory: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(directory).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            found.extend(
                files(&entry.path())
                    .into_iter()
                    .map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)),
            );
        } else {
            found.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    found
}
