//! `positions`: its filters against the reference rules, its samples, and its formats.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crownhead::{
    Bitboards, Database, ErrorKind, FoundPosition, Material, Monitor, Position, PositionsOptions,
    Value, Variant,
};
use crownhead_reference::{self as reference, Rulebook, Solution};

use crate::common::{Db, Run};

fn select(db: &Database, material: Material, options: &PositionsOptions) -> Vec<FoundPosition> {
    let (mut selection, quiet) = (db.positions(material, options).unwrap(), Monitor::default());
    let size = selection.size();
    let batches = std::iter::from_fn(|| selection.next_batch(&quiet).unwrap());
    let all = Vec::from_iter(batches.flatten());
    assert!(size.is_none_or(|size| size == all.len() as u64));
    all
}

/// What the reference rules and solver say of a position.
struct Facts {
    value: Value,
    plies: Option<u32>,
    captures: bool,
    is_zugzwang: bool,
    /// The squares that the only move leaves, reaches and clears.
    only_move: Option<(usize, usize, u64)>,
}

fn brute_force(variant: Variant, pieces: usize) -> BTreeMap<Material, BTreeMap<Position, Facts>> {
    let game = Rulebook::named(variant.name()).unwrap();
    let solution = Solution::new(&game, pieces);
    let value_of = |position: &reference::Position| {
        let solved = solution.get(position).map(|solved| solved.value);
        match solved.unwrap_or_else(|| game.value_without_moves(position)) {
            reference::Value::Win => Value::Win,
            reference::Value::Draw => Value::Draw,
            reference::Value::Loss => Value::Loss,
        }
    };
    let mut materials = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (position, solved) in solution.iter() {
        let (value, moves) = (value_of(&position), game.moves(&position));
        let passed = reference::Position {
            white_to_move: false,
            ..position
        };
        let best = moves.iter().filter(|it| -value_of(&it.result) == value);
        let best = BTreeSet::from_iter(best.map(|it| (it.from, it.to, it.captured)));
        let has_worse = moves.iter().any(|it| -value_of(&it.result) < value);
        let facts = Facts {
            value,
            plies: solved.plies_to_end.map(u32::from),
            captures: moves.iter().any(|it| it.captured != 0),
            is_zugzwang: -value_of(&passed) > value,
            only_move: best
                .first()
                .copied()
                .filter(|_| best.len() == 1 && has_worse),
        };
        let bitboards = Bitboards {
            white: position.white,
            black: position.black,
            kings: position.kings,
            royals: position.royals,
            white_to_move: 1,
        };
        let position = bitboards.position(variant).unwrap();
        let of_material = materials.entry(position.material()).or_default();
        of_material.insert(position, facts);
    }
    materials
}

fn every_filter() -> impl Iterator<Item = PositionsOptions> {
    (0..32).map(|choice| {
        let mut options = PositionsOptions::default();
        options.value = [None, Some(Value::Win), Some(Value::Draw), Some(Value::Loss)][choice / 8];
        [options.no_capture, options.only_move, options.zugzwang] =
            [1, 2, 4].map(|bit| choice & bit != 0);
        options
    })
}

fn passes(facts: &Facts, options: &PositionsOptions) -> bool {
    options.value.is_none_or(|value| value == facts.value)
        && !(options.no_capture && facts.captures)
        && (!options.zugzwang || facts.is_zugzwang)
        && (!options.only_move || facts.only_move.is_some())
}

fn agrees_with_brute_force(variant: Variant, pieces: usize) {
    let built = Db::with_tables(&format!(
        "--variant {variant} --pieces {pieces} --metric dtw"
    ));
    let db = Database::open(built.path(), variant).unwrap();
    let (materials, stats) = (brute_force(variant, pieces), db.stats().unwrap());
    assert_eq!(materials.len(), stats.len());
    let mut with_all_filters = 0;
    for table in stats {
        let (material, all) = (table.material, &materials[&table.material]);
        assert_eq!(all.len() as u64, table.census.unwrap().counts.total());
        for mut options in every_filter() {
            let case = format!("{variant} {material} {options:?}");
            let expected = Vec::from_iter(all.iter().filter(|it| passes(it.1, &options)));
            let mut found = select(&db, material, &options);
            found.sort_by_key(|found| found.position);
            assert_eq!(found.len(), expected.len(), "{case}");
            for (found, (position, facts)) in found.iter().zip(&expected) {
                let played = found.only_move;
                let played = played.map(|it| (it.from().index(), it.to().index(), it.captured().0));
                assert_eq!((found.position, found.value), (**position, facts.value));
                assert_eq!(played, facts.only_move.filter(|_| options.only_move));
            }
            if options.no_capture && options.only_move && options.zugzwang {
                with_all_filters += found.len();
            }
            if matches!(options.value, Some(Value::Win | Value::Loss)) {
                options.longest = Some(40);
                let mut plies = Vec::from_iter(expected.iter().map(|(_, facts)| facts.plies));
                plies.sort_by(|one, other| other.cmp(one));
                plies.truncate(40);
                let longest = select(&db, material, &options);
                assert_eq!(
                    Vec::from_iter(longest.iter().map(|it| it.plies)),
                    plies,
                    "{case}"
                );
                for FoundPosition {
                    position, plies, ..
                } in longest
                {
                    assert!(passes(&all[&position], &options) && all[&position].plies == plies);
                }
            }
        }
    }
    assert!(with_all_filters > 0 || variant != Variant::English6x6);
}

#[test]
fn every_filter_agrees_with_brute_force_in_english() {
    agrees_with_brute_force(Variant::English, 3);
    agrees_with_brute_force(Variant::English6x6, 4);
}

#[test]
fn every_filter_agrees_with_brute_force_on_other_boards() {
    agrees_with_brute_force(Variant::Spanish, 3);
    agrees_with_brute_force(Variant::Philosophy, 3);
    agrees_with_brute_force(Variant::Turkish, 2);
    agrees_with_brute_force(Variant::International, 2);
}

#[test]
fn a_sample_is_uniform_and_begins_every_larger_one() {
    let built = Db::with_tables("--pieces 3");
    let db = Database::open(built.path(), Variant::English).unwrap();
    let (material, mut options) = ("1010".parse().unwrap(), PositionsOptions::default());
    options.value = Some(Value::Win);
    let all = select(&db, material, &options);
    let mut times = BTreeMap::from_iter(all.iter().map(|found| (found.position, 0.0)));
    options.sample = Some(3);
    for seed in 0..20 * all.len() as u64 {
        options.seed = seed;
        for found in select(&db, material, &options) {
            *times.get_mut(&found.position).unwrap() += 1.0;
        }
    }
    let chi_square: f64 = times.values().map(|it| (it - 60.0f64).powi(2) / 60.0).sum();
    let freedom = all.len() as f64 - 1.0;
    assert!((chi_square - freedom).abs() < 4.0 * (2.0 * freedom).sqrt());

    // Small samples are drawn at random, and large ones by one pass in order.
    let material = "1101".parse().unwrap();
    (options.value, options.only_move, options.sample) = (None, true, None);
    let all = BTreeSet::from_iter(select(&db, material, &options).iter().map(|it| it.position));
    options.sample = Some(u64::MAX);
    let whole = select(&db, material, &options);
    assert!(whole.len() == all.len() && all.len() > 500);
    assert_eq!(BTreeSet::from_iter(whole.iter().map(|it| it.position)), all);
    for size in [0, 1, 10, whole.len() / 8, whole.len() / 2, whole.len() - 1] {
        options.sample = Some(size as u64);
        assert_eq!(select(&db, material, &options), whole[..size]);
    }
}

#[test]
fn the_seed_decides_a_sample_and_the_threads_do_not() {
    let db = Db::with_tables("--material 1111");
    for filters in ["--sample 70000", "--sample 900 --zugzwang", "--only-move"] {
        let run = |rest| {
            let run = db.run(&format!("positions --material 1111 {filters} {rest}"));
            run.exits(0).stdout.clone()
        };
        let first = run("--seed 5 --threads 1");
        assert!(first.lines().count() >= 900 && first == run("--seed 5 --threads 3"));
        assert_eq!(first == run("--seed 6"), filters == "--only-move");
    }
    let pinned = db.run("positions --material 1111 --sample 1 --seed 1 --json");
    assert_eq!(
        pinned.stdout,
        "{\"fen\":\"W:W24,K29:B3,K12\",\"value\":\"draw\"}\n"
    );
}

#[test]
fn every_format_holds_the_same_positions() {
    let db = Db::with_tables("--pieces 3 --metric dtw");
    let command = "positions --material 1101 --only-move --longest 25";
    let objects = db.run(&format!("{command} --json")).exits(0).json();
    let text = |object: &serde_json::Value, field: &str| object[field].as_str().unwrap().to_owned();
    let fens = Vec::from_iter(objects.iter().map(|object| text(object, "fen")));
    assert_eq!(fens.len(), 25);
    assert_eq!(db.run(command).stdout, fens.join("\n") + "\n");
    let answers = db.answers("", &Vec::from_iter(fens.iter().map(String::as_str)));
    let mut csv = "fen,value,plies,move\n".to_owned();
    for (object, answer) in objects.iter().zip(&answers) {
        let (best, plies) = (&answer["moves"][0], &answer["plies"]);
        assert!(
            best["only"] == true && best["move"] == object["move"] && object["plies"] == *plies
        );
        csv += &format!("{},win,{plies},{}\n", object["fen"], text(best, "move"));
    }
    assert_eq!(db.run(&format!("{command} --format csv")).stdout, csv);
    let reread = db.run_with_input("query --json --file -", csv);
    assert_eq!(reread.exits(0).json(), answers);

    let saved = |name: &str| {
        let (path, mut command) = (db.path().join(name), db.command(command));
        Run::of(command.arg("--out").arg(&path))
            .exits(0)
            .says("Wrote 25 positions");
        fs::read(path).unwrap()
    };
    let audits = db
        .run_with_input("analyze --json -", saved("problems.pdn"))
        .json();
    assert_eq!(
        Vec::from_iter(audits.iter().map(|audit| text(audit, "fen"))),
        fens
    );
    for audit in audits {
        assert!(audit["verdict"] == "confirmed" && audit["plies_played"] == 1);
        assert_eq!(audit["mistakes"], serde_json::json!([]));
    }
    let npy = saved("rows.NPY");
    let (header, rows) = npy.split_at(npy.len() - 25 * 36);
    assert!(header.len() % 64 == 0 && String::from_utf8_lossy(header).contains("'shape': (25,)"));
    for (row, object) in rows.chunks(36).zip(&objects) {
        let position = Position::parse(Variant::English, &text(object, "fen")).unwrap();
        let (set, plies) = (
            Bitboards::from(&position),
            object["plies"].as_u64().unwrap(),
        );
        let sets = [set.white, set.black, set.kings, 0].map(u64::to_le_bytes);
        assert_eq!(row, [&sets.concat()[..], &[1, 1, plies as u8, 0]].concat());
    }
}

#[test]
fn few_matches_are_all_given_and_said_to_be_few() {
    let db = Db::with_tables("--pieces 3");
    let none = db.run("positions --material 0201 --zugzwang --value win --sample 5");
    assert_eq!(none.exits(0).says("No position of 0201 matches").stdout, "");
    let all = db.run("positions --material 0101 --zugzwang").stdout;
    let few = db.run("positions --material 0101 --zugzwang --sample 900");
    few.exits(0)
        .says(&format!("Only {} positions", all.lines().count()));
    assert_eq!(
        BTreeSet::from_iter(few.stdout.lines()),
        BTreeSet::from_iter(all.lines())
    );
}

#[test]
fn what_cannot_be_listed_is_refused_with_its_cure() {
    let db = Db::with_tables("--pieces 4 --max-kings 1 --exact-pieces 3");
    for (arguments, status, message) in [
        (
            "0202",
            3,
            "has no table; run: crownhead generate --material 0202",
        ),
        ("1111", 3, "only bounds"),
        (
            "0201 --longest 3",
            3,
            "generate --material 0201 --metric dtw",
        ),
        ("0101 --variant pool", 3, "--material 0101 --variant pool"),
        ("0200", 2, "0200"),
        ("9999", 2, "9999"),
        ("12", 2, "four digits"),
        ("0101 --longest 3 --value draw", 2, "a draw has no length"),
        ("0101 --longest 10000001", 2, "at most 10 million"),
        ("0101 --format xml", 2, "fen, csv, json, npy or pdn"),
        ("0101 --format csv --json", 2, "--out"),
    ] {
        let run = db.run(&format!("positions --material {arguments}"));
        assert_eq!(run.exits(status).says(message).stdout, "");
    }
    fs::remove_file(db.path().join("english/0101.wdl")).unwrap();
    db.run("positions --material 0201")
        .exits(3)
        .says("leads to 0101");
}

#[test]
fn a_damaged_table_or_a_cancellation_leaves_no_file() {
    let built = Db::with_tables("--pieces 3");
    let (table, out) = (
        built.path().join("english/1110.wdl"),
        built.path().join("all.npy"),
    );
    let (db, monitor) = (
        Database::open(built.path(), Variant::English),
        Monitor::default(),
    );
    let selection = db
        .unwrap()
        .positions("1110".parse().unwrap(), &Default::default());
    monitor.cancel().cancel();
    let saved = selection
        .unwrap()
        .save(crownhead::ExportFormat::Npy, &out, &monitor);
    assert_eq!(saved.unwrap_err().kind(), ErrorKind::Cancelled);

    let mut bytes = fs::read(&table).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&table, bytes).unwrap();
    let run = Run::of(built.command("positions --material 1110 --out").arg(&out));
    run.exits(1).says("1110.wdl is damaged");
    assert!(!out.exists());
}

#[test]
fn a_reader_that_leaves_ends_the_list_quietly() {
    let db = Db::with_tables("--material 0202");
    let mut command = db.command("positions --material 0202 --quiet");
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert_eq!(first.unwrap().unwrap(), "W:WK1,K2:BK3,K4");
    assert_eq!(
        Run::from(child.wait_with_output().unwrap()).exits(0).stderr,
        ""
    );
}
