//! Proofs that outgrow their graph, build on others, or rest on bound tables.

use std::fs;
use std::path::Path;

use crownhead_certificate::lemmas::{Lemma, LemmaKey, LemmaSet, Topic, write_set};
use crownhead_certificate::{Aim, Checker, Claim, Conclusion, Guide, Proof};
use crownhead_core::{Color, Position, Value, Variant};
use crownhead_prover::{Error, Event, Options, Stop, prove};
use crownhead_tables::Tables;
use tempfile::TempDir;

use crate::{Db, LONG_DRAW, LONG_WIN, LONGER_DRAW, english, proved, spilling, within};

fn holds(side: Color) -> Claim {
    Claim {
        side,
        aim: Aim::Hold,
    }
}

/// Plays a certificate's winning moves against random ones, until the tables or the end of the game.
fn play_out(proof: &Proof, db: &Db) {
    let (tables, mut rng) = (db.tables(4), fastrand::Rng::with_seed(1));
    let guide = Guide::new(proof, db.tables(4).into());
    for _ in 0..200 {
        let mut passed = vec![proof.certificate.root()];
        while let Some(&position) = passed
            .last()
            .filter(|position| position.occupied().len() > 4)
        {
            let played = match position.turn() {
                Color::White => guide.choice(&position),
                Color::Black => rng.choice(position.moves().iter().copied()),
            };
            let Some(played) = played else { break };
            assert!(!passed.contains(&position.play(played)), "{position}");
            passed.push(position.play(played));
        }
        let last = passed.last().unwrap();
        let value = tables.probe(last).unwrap().unwrap();
        assert_eq!(
            if last.turn() == Color::White {
                value
            } else {
                -value
            },
            Value::Win,
            "{last}"
        );
    }
}

#[test]
fn a_proof_that_outgrows_its_graph_goes_on_from_the_disk() {
    let (db, scratch) = (Db::new(Variant::English, 4), TempDir::new().unwrap());
    let options = spilling(3_000_000, &scratch);
    for (fen, value) in [(LONGER_DRAW, Conclusion::Draw), (LONG_WIN, Conclusion::Win)] {
        let outcome = proved(&english(fen), &db.tables(4), &options);
        assert_eq!(outcome.conclusion(), Some(value));
        assert!(outcome.prunings > 2 && outcome.store_bytes > 0, "{fen}");
        let proof = outcome.proof.unwrap();
        assert!(proof.certificate.parts() > 0);
        if value == Conclusion::Win {
            play_out(&proof, &db);
        }
    }
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
}

/// A search that goes on postponing takes several times these nodes, and over 5 million for the win.
#[test]
fn the_least_graph_costs_at_most_three_times_the_nodes() {
    let (db, scratch) = (Db::new(Variant::English, 4), TempDir::new().unwrap());
    for fen in [LONG_DRAW, LONGER_DRAW, LONG_WIN] {
        let roomy = proved(&english(fen), &db.tables(4), &within(3_000_000));
        let options = spilling(3 * roomy.nodes, &scratch);
        let cramped = proved(&english(fen), &db.tables(4), &options);
        assert_eq!((roomy.stop, cramped.stop), (Stop::Settled, Stop::Settled));
        assert_eq!(cramped.conclusion(), roomy.conclusion());
        assert!(cramped.prunings > 0, "{fen}");
    }
}

#[test]
fn the_certificates_of_two_claims_join_into_a_draw_with_next_to_no_search() {
    let (db, root) = (Db::new(Variant::English, 4), english(LONG_DRAW));
    let (mut joined, mut nodes) = (within(5_000_000), 0);
    for (side, bound) in [
        (Color::White, Conclusion::AtLeastDraw),
        (Color::Black, Conclusion::AtMostDraw),
    ] {
        let mut options = within(5_000_000);
        options.claim = Some(holds(side));
        let outcome = proved(&root, &db.tables(4), &options);
        assert_eq!(
            (outcome.conclusion(), outcome.stop),
            (Some(bound), Stop::Settled)
        );
        nodes += outcome.nodes;
        joined.given.push(outcome.proof.unwrap());
    }
    let outcome = proved(&root, &db.tables(4), &joined);
    assert_eq!(outcome.conclusion(), Some(Conclusion::Draw));
    assert!(outcome.nodes < nodes / 100, "{} of {nodes}", outcome.nodes);

    let other_game = Position::start(Variant::Italian);
    let other_tables = Tables::open("none", Variant::Italian).unwrap();
    let refusal = prove(&other_game, &other_tables, &joined, &mut drop);
    assert!(matches!(refusal, Err(Error::WrongVariant { .. })));
}

/// What a collision of hashes would leave: lemmas that say that a lost position is held.
#[test]
fn a_false_lemma_in_the_store_costs_time_and_not_the_result() {
    let (db, state) = (Db::new(Variant::English, 3), TempDir::new().unwrap());
    let root = english("W:WK19,K23:B12,K28");
    let replies =
        |next: Position| Vec::from_iter(next.moves().iter().map(|&reply| next.play(reply)));
    let later = replies(root).into_iter().flat_map(replies);
    let quiet = later
        .chain([root])
        .filter(|position| !position.can_capture(Color::White));
    let keys = std::collections::BTreeSet::from_iter(quiet.map(|position| LemmaKey::of(&position)));
    let topic = Topic {
        variant: Variant::English,
        claim: holds(Color::Black),
    };
    fs::create_dir(state.path().join("lemmas")).unwrap();
    let mut file = fs::File::create(state.path().join("lemmas/black-holds-1.lemmas")).unwrap();
    write_set(
        topic,
        keys.into_iter().map(|key| Lemma { key, rank: 0 }),
        &mut file,
    )
    .unwrap();

    let (mut options, mut repairs) = (within(2_000_000), 0);
    (options.state, options.claim) = (Some(state.path().to_owned()), Some(holds(Color::Black)));
    let mut count = |event| repairs += u32::from(matches!(event, Event::Repairing(_)));
    let outcome = prove(&root, &db.tables(3), &options, &mut count).unwrap();
    assert_eq!((outcome.conclusion(), repairs), (Some(Conclusion::Win), 1));
    assert_eq!(outcome.repairs, 1);
}

#[test]
fn a_store_is_resumed_with_or_without_its_graph_and_damage_to_it_is_named() {
    let (db, state) = (Db::new(Variant::English, 4), TempDir::new().unwrap());
    let options = saved_in(&state, 100_000);
    let run = || prove(&english(LONG_WIN), &db.tables(4), &options, &mut |_| {});
    assert!((0..100).any(|_| run().unwrap().stop == Stop::Settled));
    fs::remove_file(state.path().join("proof.state")).unwrap();
    let again = run().unwrap();
    assert!(
        again.conclusion() == Some(Conclusion::Win) && again.nodes < 1000,
        "{}",
        again.nodes
    );

    let file = fs::read_dir(state.path().join("lemmas"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let mut bytes = fs::read(&file).unwrap();
    bytes[20] ^= 1;
    fs::write(&file, bytes).unwrap();
    assert!(matches!(run(), Err(Error::DamagedState { path, .. }) if path == file));
}

#[test]
fn a_cancelled_proof_still_joins_the_proof_of_a_move_to_its_root() {
    let (db, root) = (Db::new(Variant::English, 3), english("W:WK19,K23:B12,K28"));
    let after = proved(
        &root.play_line("23-27").unwrap(),
        &db.tables(3),
        &within(2_000_000),
    );
    let mut options = within(2_000_000);
    options.given.push(after.proof.unwrap());
    options.cancel.cancel();
    assert_eq!(
        proved(&root, &db.tables(3), &options).conclusion(),
        Some(Conclusion::Win)
    );
}

fn saved_in(state: &TempDir, nodes: u64) -> Options {
    let mut options = within(nodes);
    (options.state, options.graph_positions) = (Some(state.path().to_owned()), Some(1 << 16));
    options
}

#[test]
fn a_store_that_has_lost_a_file_or_its_tables_is_repaired_once() {
    let (db, root) = (Db::new(Variant::English, 4), english(LONG_DRAW));
    let repaired = |state: &TempDir, root: &Position, pieces| {
        let mut repairs = 0;
        let mut count = |event| repairs += u32::from(matches!(event, Event::Repairing(_)));
        let outcome = prove(
            root,
            &db.tables(pieces),
            &saved_in(state, 5_000_000),
            &mut count,
        );
        (outcome.unwrap().conclusion(), repairs)
    };
    let state = TempDir::new().unwrap();
    assert_eq!(repaired(&state, &root, 4), (Some(Conclusion::Draw), 0));
    let mut files = Vec::from_iter(fs::read_dir(state.path().join("lemmas")).unwrap().flatten());
    files.sort_by_key(|file| file.metadata().unwrap().len());
    // Half of the lemmas go, and the others rest on them.
    let path = files.last().unwrap().path();
    let name = path.file_name().unwrap().to_str().unwrap();
    let topic = Topic {
        variant: Variant::English,
        claim: Claim::named(name.rsplit_once('-').unwrap().0).unwrap(),
    };
    let half = Vec::from_iter(LemmaSet::open(&path, topic).unwrap().iter().step_by(2));
    write_set(
        topic,
        half.into_iter(),
        &mut fs::File::create(&path).unwrap(),
    )
    .unwrap();
    assert_eq!(repaired(&state, &root, 4), (Some(Conclusion::Draw), 1));

    let (state, root) = (TempDir::new().unwrap(), english("W:W21,22,25:B1,6"));
    let mut options = saved_in(&state, 5_000_000);
    let outcome = proved(&root, &db.tables(4), &within(5_000_000));
    let value = outcome.conclusion();
    options.given.push(outcome.proof.unwrap());
    proved(&root, &db.tables(4), &options);
    fs::remove_file(state.path().join("proof.state")).unwrap();
    assert_eq!(repaired(&state, &root, 3), (value, 1));
}

#[test]
fn work_on_one_claim_is_kept_while_another_spills() {
    let (db, state) = (Db::new(Variant::English, 3), TempDir::new().unwrap());
    let nodes_done = |side, nodes| {
        let mut options = saved_in(&state, nodes);
        options.claim = Some(holds(side));
        let outcome = proved(&Position::start(Variant::English), &db.tables(3), &options);
        assert_eq!(outcome.prunings > 0, nodes > 1000);
        outcome.forecast.unwrap().nodes_done
    };
    let before = nodes_done(Color::White, 100_000);
    assert!((90_000..110_000).contains(&nodes_done(Color::Black, 100_000)));
    assert!((before..before + 1000).contains(&nodes_done(Color::White, 64)));
}

#[test]
fn a_search_saved_with_more_memory_goes_on_with_less() {
    let (db, state) = (Db::new(Variant::English, 4), TempDir::new().unwrap());
    let (root, mut roomy) = (english(LONGER_DRAW), saved_in(&state, 200_000));
    roomy.graph_positions = None;
    assert_eq!(proved(&root, &db.tables(4), &roomy).prunings, 0);
    let mut saved = 0;
    let mut note = |event| {
        if let Event::Resumed(positions) = event {
            saved = positions;
        }
    };
    let mut cramped = saved_in(&state, 64);
    cramped.graph_positions = Some(1 << 14);
    let outcome = prove(&root, &db.tables(4), &cramped, &mut note).unwrap();
    assert!(saved > 1 << 14 && outcome.prunings > 0, "{saved}");
    assert!(outcome.forecast.unwrap().nodes_done > 190_000);
    let outcome = proved(&root, &db.tables(4), &saved_in(&state, 5_000_000));
    assert_eq!(outcome.conclusion(), Some(Conclusion::Draw));
}

#[test]
fn the_state_of_another_search_is_refused_before_its_store_is_touched() {
    let (db, state) = (Db::new(Variant::English, 4), TempDir::new().unwrap());
    let mut options = saved_in(&state, 200_000);
    assert!(proved(&english(LONGER_DRAW), &db.tables(4), &options).store_bytes > 0);
    let files = || {
        let listing = fs::read_dir(state.path().join("lemmas")).unwrap();
        std::collections::BTreeSet::from_iter(listing.map(|file| file.unwrap().path()))
    };
    let (before, other) = (files(), Db::new(Variant::Russian, 2));
    let refusal = prove(
        &Position::start(Variant::Russian),
        &other.tables(2),
        &options,
        &mut |_| {},
    );
    assert!(matches!(refusal, Err(Error::ForeignState { .. })));

    let (root, tables) = (english(LONG_WIN), db.tables(4));
    let outcome = proved(&root, &tables, &within(1_000_000));
    options.given.push(outcome.proof.unwrap());
    let refusal = prove(&root, &tables, &options, &mut |_| {});
    assert!(matches!(refusal, Err(Error::ForeignState { .. })));
    assert_eq!(files(), before);
}

/// The fixture was saved with the 3-piece tables. From nothing, its proof takes some 10,000 nodes.
#[test]
fn a_store_of_version_1_is_resumed_whole_with_or_without_its_graph() {
    let db = Db::new(Variant::English, 3);
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/store-v1");
    let files = [
        "proof.state",
        "lemmas/white-wins-1.lemmas",
        "lemmas/white-holds-2.lemmas",
    ];
    for kept in [&files[..], &files[1..]] {
        let state = TempDir::new().unwrap();
        fs::create_dir(state.path().join("lemmas")).unwrap();
        for name in kept {
            fs::copy(fixture.join(name), state.path().join(name)).unwrap();
        }
        let outcome = prove(
            &english("W:WK19,K23:B12,K28"),
            &db.tables(3),
            &saved_in(&state, 1000),
            &mut |event| assert!(!matches!(event, Event::Repairing(_))),
        )
        .unwrap();
        assert_eq!(outcome.conclusion(), Some(Conclusion::Win), "{kept:?}");
    }
}

#[test]
fn the_proof_of_one_colour_serves_the_other() {
    let (db, scratch) = (Db::new(Variant::English, 4), TempDir::new().unwrap());
    for fen in [LONG_DRAW, LONG_WIN] {
        let first = proved(&english(fen), &db.tables(4), &within(3_000_000));
        let (value, mut options) = (first.conclusion(), spilling(3_000_000, &scratch));
        options.given.extend(first.proof);
        let turned = proved(&english(fen).mirrored(), &db.tables(4), &options);
        assert!(value.is_some() && turned.conclusion() == value);
        assert!(turned.nodes < first.nodes / 20, "{}", turned.nodes);
        let certificate = turned.proof.unwrap().certificate;
        (Checker::new(&db.tables(4), 1 << 30).check(&certificate)).unwrap();
    }
}

/// The fixture was saved with the 3-piece tables, by a search that had finished.
#[test]
fn a_saved_search_of_version_2_is_resumed() {
    let (db, state) = (Db::new(Variant::English, 3), TempDir::new().unwrap());
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/store-v2");
    fs::create_dir(state.path().join("lemmas")).unwrap();
    let lemmas = fs::read_dir(fixture.join("lemmas")).unwrap();
    let lemmas = lemmas.map(|file| Path::new("lemmas").join(file.unwrap().file_name()));
    for name in lemmas.chain(["proof.state".into()]) {
        fs::copy(fixture.join(&name), state.path().join(&name)).unwrap();
    }
    let root = english("W:W14,28,32:B8,12");
    let outcome = proved(&root, &db.tables(3), &saved_in(&state, 0));
    assert_eq!(outcome.conclusion(), Some(Conclusion::Win));
}

/// A finished search of version 1 that never spilled has all its proof in its graph.
#[test]
fn the_proofs_in_a_graph_of_version_1_are_kept() {
    let db = Db::new(Variant::English, 3);
    let draw = &include_bytes!("../fixtures/drawn-v1.state")[..];
    let win = include_bytes!("../fixtures/won-v1.state");
    for (saved, fen, value) in [
        (draw, "B:W18,22:B6,10", Conclusion::Draw),
        (win, "W:W14,28,32:B8,12", Conclusion::Win),
    ] {
        let state = TempDir::new().unwrap();
        fs::write(state.path().join("proof.state"), saved).unwrap();
        // The second run reads what the first has saved.
        for _ in 0..2 {
            let outcome = proved(&english(fen), &db.tables(3), &saved_in(&state, 0));
            assert_eq!((outcome.conclusion(), outcome.nodes), (Some(value), 0));
        }
    }
}
