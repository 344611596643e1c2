//! The loop of probes that `scripts/benchmark-bindings` times in Rust.
//!
//! It takes a directory of English tables and a file of the C library's positions, which it checks
//! beforehand. Each line of input asks for a round.

use std::error::Error;
use std::{env, fs, io};

use crownhead_database::{Bitboards, Database, Value, Variant};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, directory, rows] = &Vec::from_iter(env::args())[..] else {
        return Err("usage: probe_loop DIRECTORY ROWS".into());
    };
    let (db, bytes) = (
        Database::open(directory, Variant::English)?,
        fs::read(rows)?,
    );
    let (tables, mut positions) = (db.tables()?, Vec::new());
    for row in bytes.as_chunks().0.as_chunks::<5>().0 {
        let [black, white, kings, royals, turn] = row.map(u64::from_le_bytes);
        positions
            .push(Bitboards::from([white, black, kings, royals, turn]).position(db.variant())?);
    }
    for line in io::stdin().lines() {
        line?;
        let mut wins = 0;
        for position in &positions {
            wins += u64::from(tables.probe_bounds(position)?.exact() == Some(Value::Win));
        }
        println!("{wins}");
    }
    Ok(())
}
