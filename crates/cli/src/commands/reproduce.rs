//! `crownhead reproduce`.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use crownhead_core::{Position, Variant};
use crownhead_proof::Conclusion;
use crownhead_retro::Goal;
use crownhead_search::Options;
use crownhead_tables::Tables;
use serde::Serialize;

use crate::build::{self, Resources};
use crate::failure::{Failure, Outcome, Status};
use crate::globals::Globals;
use crate::out_file::OutFile;
use crate::proving::{self, Memory};
use crate::{output, units};

const DRAWS: &str = include_str!("../../../../data/draws.tsv");
/// Several times what any shipped draw needs, so that a fault ends in a report and not in a wait.
const MAX_NODES: u64 = 200_000_000;

/// The arguments of `reproduce`.
#[derive(clap::Args)]
pub struct Args {
    /// Prove the larger tier instead. It builds the English tables of 7 pieces and of 4 against 4,
    /// which takes far longer than the proofs
    #[arg(long)]
    large: bool,
    /// Keep the certificates in this directory
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    memory: Memory,
}

/// A row of `data/draws.tsv`.
struct Draw {
    is_large: bool,
    table_pieces: u32,
    name: &'static str,
    moves: &'static str,
    position: Position,
}

#[derive(Serialize)]
struct Row {
    name: &'static str,
    variant: String,
    moves: &'static str,
    fen: String,
    pieces: u32,
    table_pieces: u32,
    value: String,
    valid: bool,
    nodes: u64,
    positions: u64,
    bytes: usize,
    seconds: f64,
}

/// Builds the tables, then proves and checks each shipped draw.
pub fn run(args: &Args, globals: &Globals) -> Outcome {
    let is_wanted = |draw: &Draw| {
        draw.is_large == args.large
            && globals
                .named_variant
                .is_none_or(|named| named == draw.position.variant())
    };
    let draws: Vec<Draw> = shipped().filter(is_wanted).collect();
    if draws.is_empty() {
        return Err(Failure::usage(format!(
            "this tier has no draws of {}",
            globals.variant()
        )));
    }
    if let Some(dir) = &args.out {
        fs::create_dir_all(dir).map_err(|error| Failure::io(dir, &error))?;
    }
    let setting = |draw: &Draw| (draw.position.variant(), draw.table_pieces);
    let groups = || draws.chunk_by(|one, other| setting(one) == setting(other));
    groups().try_for_each(|group| build_tables(args, globals, setting(&group[0])))?;
    if !globals.json {
        output::print(line(
            [
                "Opening",
                "Plies",
                "Pieces",
                "Tables",
                "Value",
                "Nodes",
                "Certificate",
                "Time",
            ]
            .map(String::from),
        ))?;
    }
    let mut proved = 0;
    for group in groups() {
        let (variant, pieces) = setting(&group[0]);
        let tables = args.memory.open_tables(globals, variant, Some(pieces))?;
        for draw in group {
            let row = prove(args, globals, draw, &tables)?;
            proved += usize::from(row.valid);
            if globals.json {
                output::print_json(&row)
            } else {
                output::print(line(cells(&row)))
            }?;
        }
    }
    if proved < draws.len() {
        return Err(Failure::fault(format!(
            "only {proved} of {} draws were proved",
            draws.len()
        )));
    }
    globals.note(format!(
        "Proved and checked {}. An English one is a subtree of the game, not the whole.",
        units::count(proved as u64, "draw")
    ));
    Ok(Status::Done)
}

fn shipped() -> impl Iterator<Item = Draw> {
    let read = |row: &'static str| {
        let [tier, variant, table_pieces, name, fen, moves] =
            row.split('\t').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let position = Position::parse(variant.parse().ok()?, moves)
            .ok()
            .filter(|position| position.fen() == fen)?;
        Some(Draw {
            is_large: tier == "large",
            table_pieces: table_pieces.parse().ok()?,
            name,
            moves,
            position,
        })
    };
    DRAWS
        .lines()
        .skip(1)
        .map(move |row| read(row).expect("a test reads every shipped draw"))
}

/// Every split of up to 7 pieces, but of 8 only four against four.
fn build_tables(
    args: &Args,
    globals: &Globals,
    (variant, pieces): (Variant, u32),
) -> Result<(), Failure> {
    let mut options = Resources::default().options()?;
    options.memory = args.memory.ceiling();
    let level = (pieces > 7).then(|| Goal::pieces(variant, pieces, Some(pieces / 2)));
    for goal in [Goal::pieces(variant, pieces.min(7), None)]
        .into_iter()
        .chain(level)
    {
        let started = Instant::now();
        let report = build::build(globals, &goal?, &options)?;
        if report.tables_built > 0 {
            globals.note(format!(
                "{variant}: {}",
                build::summary(&report, started.elapsed().as_secs_f64())
            ));
        }
    }
    Ok(())
}

fn prove(args: &Args, globals: &Globals, draw: &Draw, tables: &Tables) -> Result<Row, Failure> {
    let (started, mut options) = (Instant::now(), Options::default());
    options.memory = args.memory.for_work();
    options.nodes = Some(MAX_NODES);
    let outcome = proving::prove(globals, draw.name, &draw.position, tables, &options)?;
    let bytes = outcome
        .proof
        .as_ref()
        .map(|proof| proof.certificate.to_bytes());
    if let Some((dir, bytes)) = args.out.as_ref().zip(bytes.as_ref()) {
        let name = draw.name.to_lowercase().replace(' ', "-");
        let mut file = OutFile::create(&dir.join(format!("{name}.cert")), None)?;
        file.write_bytes(bytes).and_then(|()| file.finish())?;
    }
    Ok(Row {
        name: draw.name,
        variant: draw.position.variant().to_string(),
        moves: draw.moves,
        fen: draw.position.fen(),
        pieces: draw.position.occupied().len(),
        table_pieces: draw.table_pieces,
        value: outcome
            .conclusion()
            .map_or("unknown".to_owned(), |conclusion| conclusion.to_string()),
        valid: outcome.conclusion() == Some(Conclusion::Draw),
        nodes: outcome.nodes,
        positions: outcome.proof.map_or(0, |proof| proof.report.positions),
        bytes: bytes.map_or(0, |bytes| bytes.len()),
        seconds: started.elapsed().as_secs_f64(),
    })
}

fn cells(row: &Row) -> [String; 8] {
    let plies = row
        .moves
        .split(' ')
        .filter(|word| word.contains(['-', 'x']))
        .count();
    [
        row.name.to_owned(),
        plies.to_string(),
        row.pieces.to_string(),
        row.table_pieces.to_string(),
        row.value.clone(),
        units::exact(row.nodes),
        units::bytes(row.bytes as u64),
        units::duration(row.seconds),
    ]
}

fn line([name, plies, pieces, tables, value, nodes, bytes, time]: [String; 8]) -> String {
    format!(
        "{name:18} {plies:>5} {pieces:>6} {tables:>6}  {value:7} {nodes:>11} {bytes:>11} {time:>7}"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_moves_of_every_shipped_draw_reach_its_position_beyond_the_tables() {
        assert_eq!(shipped().count(), DRAWS.lines().count() - 1);
        assert!(shipped().all(|draw| draw.position.occupied().len() > draw.table_pieces));
    }
}
