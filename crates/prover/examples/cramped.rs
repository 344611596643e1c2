//! Proves an English position within the least memory that the search accepts, which is less than the
//! command line's, and prints how far the store outgrows that. It can be stopped and run again.
//!
//! Usage: `cramped DB STATE POSITION CLAIM|value NODES`

use std::error::Error;

use crownhead_certificate::Claim;
use crownhead_core::{Position, Variant};
use crownhead_prover::{Event, Options, prove};
use crownhead_tables::Tables;

const CACHE_BYTES: usize = 4 << 20;
const NODES_A_REPORT: u64 = 10_000_000;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [db, state, position, question, nodes] = &arguments[..] else {
        return Err("usage: cramped DB STATE POSITION CLAIM|value NODES".into());
    };
    let tables = Tables::open(db, Variant::English)?.with_cache_bytes(CACHE_BYTES);
    let root = Position::parse(Variant::English, position)?;
    let mut options = Options::default();
    (options.memory, options.nodes) = (Options::MIN_MEMORY, Some(nodes.parse()?));
    (options.state, options.claim) = (Some(state.into()), Claim::named(question));
    if options.claim.is_none() && question != "value" {
        return Err(format!("{question} is not a claim").into());
    }
    let mut due = 0;
    let outcome = prove(&root, &tables, &options, &mut |event| match event {
        Event::Searching(now) if now.nodes >= due => {
            due = now.nodes + NODES_A_REPORT;
            println!("{} nodes, {} bytes stored", now.nodes, now.store_bytes);
        }
        _ => {}
    })?;
    let times = outcome.store_bytes as f64 / options.memory as f64;
    println!(
        "{} nodes in {:.0?}; the store is {times:.1} times the ceiling",
        outcome.nodes, outcome.search_time
    );
    let proof = outcome.proof.ok_or("nothing is proved yet")?;
    let (conclusion, bytes) = (proof.certificate.conclusion(), proof.certificate.size());
    println!("{conclusion:?}, with a checked certificate of {bytes} bytes");
    Ok(())
}
