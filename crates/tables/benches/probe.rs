//! Times probes against one dependent read of main memory.
//!
//! `cargo bench -p crownhead-tables --bench probe -- DB` draws positions evenly from the most level
//! of the largest exact English tables in DB. With `spread` after DB, it makes a million probes over
//! every table, and reports the memory that they take.

use std::hint::black_box;
use std::time::Instant;

use crownhead_core::random::placement;
use crownhead_core::{Bounds, Material, Position, Variant};
use crownhead_tables::{Metric, Stored, Tables, position_count};
use fastrand::Rng;

const VARIANT: Variant = Variant::English;
/// Far more than any CPU cache holds.
const MEMORY_BYTES: usize = 1 << 30;
/// As blocks of format 1 they take about 150 MB, and in either format they fit the default cache.
const CACHED_POSITIONS: usize = 80_000;
const COLD_POSITIONS: usize = 200_000;
const COLD_CACHE_BYTES: usize = 1 << 20;
const FRESH_POSITIONS: usize = 400_000;
const SPREAD_POSITIONS: usize = 1_000_000;
const SPREAD_CACHE_BYTES: [usize; 2] = [16 << 20, 256 << 20];

fn nanoseconds_each(count: usize, work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e9 / count as f64
}

/// Follows one random cycle through a large array.
fn memory_read_nanoseconds(random: &mut Rng) -> f64 {
    let lines = MEMORY_BYTES / 64;
    let mut next: Vec<[u32; 16]> = (0..lines as u32).map(|line| [line; 16]).collect();
    for line in 1..lines {
        next.swap(line, random.usize(..line));
    }
    let reads = 4_000_000;
    nanoseconds_each(reads, || {
        black_box((0..reads).fold(0, |line, _| next[line][0] as usize));
    })
}

fn random_position(material: Material, random: &mut Rng) -> Position {
    loop {
        if let Some(position) = placement(VARIANT, material, random) {
            return position;
        }
    }
}

fn sample(
    materials: &[Material],
    count: usize,
    random: &mut Rng,
    keep: impl Fn(&Position) -> bool,
) -> Vec<Position> {
    let mut total = 0;
    let ends = materials.iter().map(|&material| {
        total += position_count(VARIANT, material);
        total
    });
    let ends: Vec<_> = ends.collect();
    let mut next = || {
        let place = random.u128(..total);
        random_position(materials[ends.partition_point(|&end| end <= place)], random)
    };
    std::iter::repeat_with(&mut next)
        .filter(keep)
        .take(count)
        .collect()
}

/// Each probe waits for the one before, as the reads of memory do.
fn probe_nanoseconds(tables: &Tables, positions: &[Position], rounds: usize) -> f64 {
    let (zero, mut last) = (black_box(0), 0);
    nanoseconds_each(rounds * positions.len(), || {
        for place in (0..rounds).flat_map(|_| 0..positions.len()) {
            let value = tables
                .probe(&positions[place + (last & zero)])
                .expect("the tables are sound");
            last = value.expect("the tables have every position") as usize;
        }
    })
}

fn on_two_threads(tables: &Tables, positions: &[Position], rounds: usize) -> f64 {
    let (first, second) = positions.split_at(positions.len() / 2);
    std::thread::scope(|scope| {
        let other = scope.spawn(|| probe_nanoseconds(tables, first, rounds));
        (probe_nanoseconds(tables, second, rounds) + other.join().expect("probes do not panic"))
            / 2.0
    })
}

/// The memory of this process that no file backs, where the system says.
fn anonymous_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("RssAnon:"))?;
    Some(line.split_whitespace().next()?.parse::<usize>().ok()? << 10)
}

fn spread(open: impl Fn() -> Tables, random: &mut Rng) {
    let materials = [open().materials(Metric::Wdl), open().bounded_materials()].concat();
    // Half are drawn by position, and the others by table, so that every table is used.
    let mut positions = sample(&materials, SPREAD_POSITIONS / 2, random, |_| true);
    let each_table = materials.iter().cycle().take(SPREAD_POSITIONS / 2);
    positions.extend(each_table.map(|&material| random_position(material, random)));
    let before = anonymous_bytes().expect("the system reports memory");
    for bytes in SPREAD_CACHE_BYTES {
        let (tables, mut unknown) = (open().with_cache_bytes(bytes), 0);
        let time = nanoseconds_each(positions.len(), || {
            for position in &positions {
                unknown += usize::from(
                    tables.probe_bounds(position).expect("the tables are sound") == Bounds::UNKNOWN,
                );
            }
        });
        let taken = anonymous_bytes().unwrap_or(0).saturating_sub(before);
        let mebibytes = |bytes: usize| bytes as f64 / f64::from(1 << 20);
        println!(
            "{} tables, cache of {} MiB: {:.1} MiB taken, {time:.0} ns a probe, {unknown} unknown",
            materials.len(),
            mebibytes(bytes),
            mebibytes(taken)
        );
        assert!(taken <= bytes, "the probes took more than the cache's size");
    }
}

fn main() {
    let mut words = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'));
    let (Some(db), mode) = (words.next(), words.next()) else {
        return eprintln!(
            "usage: cargo bench -p crownhead-tables --bench probe -- DB [spread] [--read]"
        );
    };
    if !std::env::args().any(|argument| argument == "--read") {
        crownhead_tables::map_tables();
    }
    let open = || Tables::open(&db, VARIANT).expect("the directory can be listed");
    let (random, tables) = (&mut Rng::with_seed(1), open());
    assert!(tables.max_pieces() > 0, "{db} has no English tables");
    match mode.as_deref() {
        Some("spread") => return spread(open, random),
        Some(other) => return eprintln!("unknown mode {other:?}; the only one is spread"),
        None => {}
    }
    let mut materials = tables.materials(Metric::Wdl);
    let rank = |material: &Material| {
        (
            material.pieces(),
            material.mover.pieces().min(material.opponent.pieces()),
        )
    };
    let best = materials.iter().map(rank).max();
    materials.retain(|material| Some(rank(material)) == best);
    let has_capture = |position: &Position| position.can_capture(position.turn());
    let is_quiet =
        |position: &Position| !has_capture(position) && !position.can_capture(!position.turn());
    let quiet = sample(&materials, COLD_POSITIONS, random, is_quiet);
    let captures = sample(&materials, COLD_POSITIONS / 4, random, has_capture);
    let threats = sample(&materials, COLD_POSITIONS / 16, random, |position| {
        !has_capture(position) && !is_quiet(position)
    });
    let first_probe = nanoseconds_each(1, || {
        assert!(matches!(open().probe_raw(&quiet[0]), Ok(Stored::Value(_))))
    });
    let memory = memory_read_nanoseconds(random);
    println!(
        "{} pieces; one dependent read of memory: {memory:.0} ns",
        tables.max_pieces()
    );
    println!("opening the set and one probe: {:.2} ms", first_probe / 1e6);
    let report =
        |what: &str, time: f64| println!("{what:<48}{time:>8.0} ns{:>7.1} reads", time / memory);
    // No position comes twice, so the cache can help only with its neighbours.
    let (fresh, tables) = (
        sample(&materials, 2 * FRESH_POSITIONS, random, is_quiet),
        open(),
    );
    probe_nanoseconds(&tables, &fresh[..FRESH_POSITIONS], 1);
    report(
        "quiet, new, with the default cache",
        probe_nanoseconds(&tables, &fresh[FRESH_POSITIONS..], 1),
    );
    for (kind, positions, cached) in [
        ("quiet", &quiet, CACHED_POSITIONS),
        ("capture", &captures, captures.len()),
        ("threat", &threats, threats.len()),
    ] {
        // The first passes over each set map its pages and, if there is room, grow the cache to hold its cells.
        let (warm, cold) = (open(), open().with_cache_bytes(COLD_CACHE_BYTES));
        probe_nanoseconds(&warm, &positions[..cached], 3);
        report(
            &format!("{kind}, cached"),
            probe_nanoseconds(&warm, &positions[..cached], 10),
        );
        report(
            &format!("{kind}, cached, on each of two threads"),
            on_two_threads(&warm, &positions[..cached], 10),
        );
        probe_nanoseconds(&cold, positions, 1);
        report(
            &format!("{kind}, from the file"),
            probe_nanoseconds(&cold, positions, 1),
        );
        report(
            &format!("{kind}, from the file, on each of two threads"),
            on_two_threads(&cold, positions, 1),
        );
    }
}
