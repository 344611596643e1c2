//! Proofs in words, for `prove`, `check` and `inspect`.

use std::fmt::Display;

use crownhead::{Bounds, Checked, Color, Conclusion, TableUsed};

use crate::{output, units};

const WIDTH: usize = 80;

/// A conclusion in words.
pub fn sentence(value: Bounds, turn: Color) -> String {
    let Some(conclusion) = Conclusion::of(value) else {
        return value.to_string();
    };
    let meaning = match conclusion {
        Conclusion::Draw => "neither side can force a win".to_owned(),
        _ => conclusion.claims(turn)[0].to_string(),
    };
    format!("{conclusion} ({turn} to move; {meaning})")
}

/// Where a piece lies in its proof.
pub fn place_of(moves: &str) -> String {
    match moves {
        "" => "at the root".to_owned(),
        _ => format!("after {moves}"),
    }
}

/// The size of a certificate in words. One of version 1 has no parts, and counts all its positions.
pub fn extent(positions: u64, parts: Option<u64>, bytes: u64) -> String {
    let bytes = units::bytes(bytes);
    match parts.map(|parts| units::count(parts, "part")) {
        None => format!("{} in {bytes}", units::count(positions, "position")),
        Some(parts) => format!(
            "{} in {parts} and {bytes}",
            units::count(positions, "lemma")
        ),
    }
}

/// The tables that a certificate relies on, in a row for each kind.
pub fn reliance(tables: &[TableUsed]) -> String {
    let of_kind = |(noun, is_bounded)| {
        let own = tables
            .iter()
            .filter(|table| table.limits.is_some() == is_bounded);
        let pieces = Vec::from_iter(own.map(|table| table.pieces));
        Some(format!(
            "{} of up to {} pieces",
            units::count(pieces.len() as u64, noun),
            pieces.iter().max()?
        ))
    };
    let kinds = [("table", false), ("bound table", true)];
    let tables = Vec::from_iter(kinds.into_iter().filter_map(of_kind));
    let tables = if tables.is_empty() {
        "no table".to_owned()
    } else {
        tables.join(&format!("\n{:13}and on ", ""))
    };
    format!("\n{:13}relying on {tables}", "")
}

/// Names each table whose values are not those that a certificate was made with.
pub fn warn_of_other_digests(tables: &[TableUsed]) {
    for table in tables {
        if let (Some(here), Some(named)) = (&table.digest, &table.named_digest) {
            output::eprint(format_args!(
                "warning: the certificate names the digest {named} for the table {}, \
                 but the table here has {here}; the check has used this one",
                table.material
            ));
        }
    }
}

/// Some words under a heading, in rows of the page's width. Nothing if there are none.
pub fn rows(heading: &str, words: impl IntoIterator<Item = impl Display>) -> String {
    let mut rows: Vec<String> = Vec::new();
    for word in words.into_iter().map(|word| word.to_string()) {
        match rows.last_mut() {
            Some(row) if row.len() + word.len() < WIDTH => *row += &format!(" {word}"),
            Some(_) => rows.push(format!("\n{:13}{word}", "")),
            None => rows.push(format!("\n{heading:13}{word}")),
        }
    }
    rows.concat()
}

/// What a certificate says, and on which tables that rests.
pub fn describe(checked: &Checked) -> Option<String> {
    let root = checked.position?;
    let (heading, certificate) = match checked.positions {
        Some(positions) => (
            "Value",
            format!(
                "valid: {}{}",
                extent(positions, checked.parts, checked.bytes),
                reliance(&checked.tables)
            ),
        ),
        None => (
            "Claim",
            format!("not confirmed: {}", units::bytes(checked.bytes)),
        ),
    };
    let materials = |is_bounded| {
        let tables = checked
            .tables
            .iter()
            .filter(move |table| table.limits.is_some() == is_bounded);
        tables.map(|table| &table.material)
    };
    Some(format!(
        "Position     {root} ({})\n{heading:13}{}\nCertificate  {certificate}{}{}",
        root.variant(),
        sentence(checked.claimed?, root.turn()),
        rows("Tables", materials(false)),
        rows("Bound tables", materials(true)),
    ))
}
