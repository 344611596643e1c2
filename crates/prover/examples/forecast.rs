//! Prints the forecasts of some proofs beside their real cost; `scripts/fit-forecast` reads that.
//!
//! Usage: `forecast DB TABLE_PIECES NODES < LIST`. A line of the list has an English position, a tab, and a
//! claim or `value`. Each proof gets one thread and so many nodes, unless its line goes on with the nodes and
//! the certificate's bytes of an earlier run: 0 bytes, if that did not finish.

use std::error::Error;
use std::io;

use crownhead_certificate::Claim;
use crownhead_core::{Position, Variant};
use crownhead_prover::{Options, prove};
use crownhead_tables::Tables;
use rayon::prelude::*;

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// The searches from which a proof is forecast, as far as they are shorter than it.
const BEGINNINGS: [u64; 3] = [1 << 14, 1 << 18, 1 << 22];

fn main() -> Fallible<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [db, pieces, nodes] = &arguments[..] else {
        return Err("usage: forecast DB TABLE_PIECES NODES < LIST".into());
    };
    let tables = Tables::open(db, Variant::English)?.with_piece_limit(pieces.parse()?);
    let (limit, lines) = (nodes.parse()?, io::read_to_string(io::stdin())?);
    let lines = lines.lines().par_bridge();
    lines.try_for_each(|line| print_forecasts(line, &tables, limit))
}

fn print_forecasts(line: &str, tables: &Tables, limit: u64) -> Fallible<()> {
    let [position, question, ref known @ ..] = Vec::from_iter(line.split('\t'))[..] else {
        return Err(format!("{line}: there is no question").into());
    };
    let (root, mut options) = (
        Position::parse(Variant::English, position)?,
        Options::default(),
    );
    (options.claim, options.threads) = (Claim::named(question), Some(1));
    if options.claim.is_none() && question != "value" {
        return Err(format!("{question} is not a claim").into());
    }
    let mut search = |nodes| {
        options.nodes = Some(nodes);
        prove(&root, tables, &options, &mut |_| {})
    };
    let (nodes, bytes) = match known {
        [nodes, bytes] => (nodes.parse()?, bytes.parse()?),
        _ => {
            let outcome = search(limit)?;
            let proof = outcome.proof.filter(|_| outcome.forecast.is_none());
            (
                outcome.nodes,
                proof.map_or(0, |proof| proof.certificate.size()),
            )
        }
    };
    for beginning in BEGINNINGS
        .into_iter()
        .filter(|&beginning| beginning < nodes)
    {
        if let Some(forecast) = search(beginning)?.forecast {
            let (done, open, [least, most]) =
                (forecast.nodes_done, forecast.open_work, forecast.nodes);
            println!("{root}/{question} {done} {open} {least} {most} {nodes} {bytes}");
        }
    }
    Ok(())
}
