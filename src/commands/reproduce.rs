//! `crownhead reproduce`.

use std::fs;
use std::path::PathBuf;

use crownhead::{
    Bounds, Cancel, Claim, Database, Error, Goal, Position, ProveOptions, Value, Variant,
};
use crownhead_tables::BoundLimits;
use serde::Serialize;

use crate::failure::{CommandResult, ExitStatus, bad_usage, fault};
use crate::globals::Globals;
use crate::resources::MemoryArgs;
use crate::screen::{self, Screen};
use crate::{interrupt, output, units};

const DRAWS: &str = include_str!("../../data/draws.tsv");
/// Several times what any shipped proof needs, so that a fault ends in a report and not in a wait.
const MAX_NODES: u64 = 200_000_000;
const MAX_DEEP_NODES: u64 = 10_000_000_000;

/// The arguments of `reproduce`.
#[derive(clap::Args)]
pub struct ReproduceArgs {
    /// Prove the larger tier instead. It builds the English tables of 7 pieces and of 4 against 4,
    /// which takes far longer than the proofs
    #[arg(long)]
    large: bool,
    /// Prove the deepest draws and bounds instead. It builds the 10-piece set with one king a side,
    /// which takes about an hour on two cores, 14 GB of memory and 50 GB of disk. The proofs take
    /// another hour
    #[arg(long, conflicts_with = "large")]
    deep: bool,
    /// Keep the certificates in this directory
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    memory: MemoryArgs,
}

/// A row of `data/draws.tsv`.
struct Draw {
    tier: &'static str,
    /// If set, only this hold is proved, and not the draw.
    claim: Option<Claim>,
    table_pieces: u32,
    name: &'static str,
    moves: &'static str,
    position: Position,
}

#[derive(Serialize)]
struct Reproduced {
    name: &'static str,
    variant: String,
    moves: &'static str,
    fen: String,
    pieces: u32,
    table_pieces: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    claim: Option<&'static str>,
    value: Bounds,
    valid: bool,
    nodes: u64,
    positions: u64,
    bytes: u64,
    seconds: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    faults: Vec<crownhead::Error>,
}

/// Builds the tables, then proves and checks each shipped draw.
pub fn run(args: &ReproduceArgs, globals: &Globals) -> CommandResult {
    let tier = match (args.large, args.deep) {
        (true, _) => "large",
        (_, true) => "deep",
        _ => "small",
    };
    let is_wanted = |draw: &Draw| {
        draw.tier == tier
            && globals
                .named_variant
                .is_none_or(|named| named == draw.position.variant())
    };
    let draws: Vec<Draw> = shipped().filter(is_wanted).collect();
    if draws.is_empty() {
        return Err(bad_usage(format!(
            "this tier has no draws of {}",
            globals.variant()
        )));
    }
    if let Some(dir) = &args.out {
        fs::create_dir_all(dir).map_err(|error| Error::io(dir, &error))?;
    }
    let setting = |draw: &Draw| (draw.position.variant(), draw.table_pieces);
    let groups = || draws.chunk_by(|one, other| setting(one) == setting(other));
    groups().try_for_each(|group| build_tables(args, globals, setting(&group[0])))?;
    if !globals.json {
        output::print(line(
            [
                "Opening", "Plies", "Pieces", "Tables", "Value", "Nodes", "Size", "Time",
            ]
            .map(String::from),
        ))?;
    }
    let (mut proved, mut status, cancel) = (0, ExitStatus::Done, Cancel::default());
    let _cancelling = interrupt::cancelling(&cancel, "Stopping");
    for group in groups() {
        let db = globals.open(args.memory.settings(Some(group[0].table_pieces)))?;
        for draw in group {
            let row = prove(args, globals, draw, &db, &cancel)?;
            if cancel.is_cancelled() {
                return Ok(ExitStatus::Unsettled);
            }
            proved += usize::from(row.valid);
            if globals.json {
                output::print_json(&row)
            } else {
                output::print(line(cells(&row)))
            }?;
            status = (row.faults.iter()).fold(status, |status, it| status.max(globals.report(it)));
        }
    }
    if proved < draws.len() {
        return Err(fault(format!(
            "only {proved} of {} positions were proved",
            draws.len()
        )));
    }
    let bounds = draws.iter().filter(|draw| draw.claim.is_some()).count();
    let and_bounds = (bounds > 0).then(|| format!(" and {}", units::count(bounds as u64, "bound")));
    globals.note(format!(
        "Proved and checked {}{}.\nAn English one is a subtree of the game, not the whole.",
        units::count((proved - bounds) as u64, "draw"),
        and_bounds.unwrap_or_default()
    ));
    Ok(status)
}

fn shipped() -> impl Iterator<Item = Draw> {
    let read = |row: &'static str| {
        let [tier, variant, table_pieces, name, proves, fen, moves] =
            row.split('\t').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let position = Position::parse(variant.parse().ok()?, moves)
            .ok()
            .filter(|position| position.fen() == fen)?;
        Some(Draw {
            tier,
            claim: match proves {
                "draw" => None,
                hold => Some(Claim::named(hold)?),
            },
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

/// Every split of up to 7 pieces, but of 8 only four against four. Beyond that, it is the set of bounds
/// with one king a side.
fn build_tables(
    args: &ReproduceArgs,
    globals: &Globals,
    (variant, pieces): (Variant, u32),
) -> Result<(), Error> {
    let db = globals.open(args.memory.build_settings())?;
    let of = |pieces, per_side| Goal::pieces(variant, pieces, per_side);
    let goals = match pieces {
        ..8 => vec![of(pieces, None)],
        8 => vec![of(7, None), of(8, Some(4))],
        _ => vec![of(pieces, None).map(|goal| goal.with_bounds(BoundLimits::new(1, 8)))],
    };
    for goal in goals {
        let built = db.build(&goal?, &Screen::new(globals, "Building").monitor())?;
        if built.tables_built > 0 {
            globals.note(format!("{variant}: {}", screen::summary(&built)));
        }
    }
    Ok(())
}

/// An opening may have several draws. All but its first have their pieces in the name.
fn file_name(draw: &Draw) -> String {
    let name = draw.name.to_lowercase().replace(' ', "-");
    match shipped().find(|first| first.name == draw.name) {
        Some(first) if first.position != draw.position => {
            format!("{name}-{}.cert", draw.position.occupied().len())
        }
        _ => format!("{name}.cert"),
    }
}

fn prove(
    args: &ReproduceArgs,
    globals: &Globals,
    draw: &Draw,
    db: &Database,
    cancel: &Cancel,
) -> Result<Reproduced, Error> {
    let mut options = ProveOptions::default();
    let nodes = if args.deep { MAX_DEEP_NODES } else { MAX_NODES };
    (options.nodes, options.claim) = (Some(nodes), draw.claim);
    // What an earlier run has kept must not stand in for the proof.
    options.no_state = true;
    options.out = args.out.as_ref().map(|dir| dir.join(file_name(draw)));
    let proved = db.prove(
        &draw.position,
        &options,
        &Screen::new(globals, draw.name)
            .monitor()
            .with_cancel(cancel.clone()),
    )?;
    Ok(Reproduced {
        name: draw.name,
        variant: draw.position.variant().to_string(),
        moves: draw.moves,
        fen: draw.position.fen(),
        pieces: draw.position.occupied().len(),
        table_pieces: draw.table_pieces,
        claim: draw.claim.map(Claim::label),
        value: proved.value,
        valid: match proved.claim {
            Some(asked) => asked.is_true == Some(true),
            None => proved.value == Value::Draw.into(),
        },
        nodes: proved.nodes,
        positions: proved.size.map_or(0, |size| size.positions),
        bytes: proved.size.map_or(0, |size| size.bytes),
        seconds: proved.seconds,
        faults: proved.faults,
    })
}

fn cells(row: &Reproduced) -> [String; 8] {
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
        row.value.to_string(),
        units::exact(row.nodes),
        units::bytes(row.bytes),
        units::duration(row.seconds),
    ]
}

fn line([name, plies, pieces, tables, value, nodes, bytes, time]: [String; 8]) -> String {
    format!(
        "{name:17} {plies:>5} {pieces:>6} {tables:>6} {value:13} {nodes:>11} {bytes:>7} {time:>7}"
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

    #[test]
    fn no_two_draws_of_any_tier_share_a_file() {
        let names: std::collections::BTreeSet<_> = shipped().map(|draw| file_name(&draw)).collect();
        assert_eq!(names.len(), shipped().count());
        assert!(names.contains("kelso.cert") && names.contains("kelso-12.cert"));
    }
}
