//! `crownhead stats`.

use std::collections::BTreeSet;

use crownhead_core::Material;
use crownhead_tables::{Counts, Metric, TableInfo, Tables};
use serde::Serialize;

use crate::census::{self, Census, MaterialFields};
use crate::failure::{Failure, Outcome, Status};
use crate::globals::Globals;
use crate::{output, units};

/// The headers of one material's files.
struct Headers {
    /// That of the win/draw/loss table, unless there is only a distance table.
    main: TableInfo,
    distances: Option<TableInfo>,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    material: MaterialFields,
    #[serde(flatten)]
    census: Census,
    bytes: u64,
    dtw: Option<DistanceFile>,
    longest_win: Option<LongestWin>,
}

#[derive(Serialize)]
struct DistanceFile {
    bytes: u64,
    digest: String,
}

#[derive(Serialize)]
struct LongestWin {
    plies: u32,
    fen: String,
}

/// Prints the counts that each table's header records.
pub fn run(globals: &Globals) -> Outcome {
    let tables = globals.open_tables(globals.variant())?;
    let present = [Metric::Wdl, Metric::Dtw].map(|metric| tables.materials(metric));
    let by_size = |&material: &Material| (material.pieces(), material);
    let materials: BTreeSet<_> = present.iter().flatten().map(by_size).collect();
    if materials.is_empty() {
        globals.note(census::no_tables(globals)?);
        return Ok(Status::Done);
    }
    let (mut status, mut sound) = (Status::Done, Vec::new());
    for (_, material) in materials {
        match Headers::read(&tables, material) {
            Ok(Some(headers)) if globals.json => output::print_json(&headers.row())?,
            Ok(headers) => sound.extend(headers),
            Err(failure) => status = failure.report_item(globals.json)?,
        }
    }
    if !globals.json {
        output::print(table(&sound))?;
    }
    Ok(status)
}

impl Headers {
    fn read(tables: &Tables, material: Material) -> Result<Option<Headers>, Failure> {
        let distances = tables.info(material, Metric::Dtw)?;
        let main = tables.info(material, Metric::Wdl)?.or(distances.clone());
        Ok(main.map(|main| Headers { main, distances }))
    }

    fn longest_win(&self) -> Option<LongestWin> {
        let (plies, position) = self.distances.as_ref()?.longest_win?;
        let fen = position.fen();
        Some(LongestWin { plies, fen })
    }

    /// The size of both files.
    fn bytes(&self) -> u64 {
        let other = self.distances.as_ref().filter(|info| **info != self.main);
        self.main.bytes + other.map_or(0, |info| info.bytes)
    }

    fn row(&self) -> Row {
        let main = &self.main;
        Row {
            material: main.material.into(),
            census: Census::new(main.counts, main.no_capture, main.digest),
            bytes: main.bytes,
            dtw: self.distances.as_ref().map(|info| DistanceFile {
                bytes: info.bytes,
                digest: census::hex(info.digest),
            }),
            longest_win: self.longest_win(),
        }
    }
}

fn table(materials: &[Headers]) -> String {
    let line = |label: &str, counts, bytes| {
        format!("{} {:>8}", census::row(label, counts), units::bytes(bytes))
    };
    let mut text = format!("{} {:>8}", census::heading(), "Size");
    if materials.iter().any(|headers| headers.distances.is_some()) {
        text += "  Longest win";
    }
    let (mut total, mut total_bytes) = (Counts::default(), 0);
    for headers in materials {
        let label = headers.main.material.to_string();
        text += &format!("\n{}", line(&label, headers.main.counts, headers.bytes()));
        if let Some(LongestWin { plies, fen }) = headers.longest_win() {
            text += &format!("  {plies:>3} plies  {fen}");
        }
        total += headers.main.counts;
        total_bytes += headers.bytes();
    }
    format!(
        "{text}\n{}\n\nA material is the mover's men and kings, then the opponent's. Values are \
         the mover's.",
        line("Total", total, total_bytes)
    )
}
