//! Running out of nodes or memory, and resuming.

use std::fs;

use crownhead_certificate::Conclusion;
use crownhead_core::Variant;
use crownhead_prover::learn::{FitSetting, FitStage, fit};
use crownhead_prover::{Error, Event, Options, Stop, prove};
use tempfile::TempDir;

use crate::{Db, LONG_DRAW, LONG_WIN, LONGER_DRAW, english, proved, within};

/// Black holds with a short proof, and White only with a long one.
const HALF_EASY: &str = "B:W6,K9,28:BK3,K13,K31";
/// The position of `saved-v1.state`, which was searched for 100 nodes with the 3-piece tables.
const SAVED: &str = "W:WK19,K23:B12,K28";

fn saving(nodes: u64, dir: &TempDir) -> Options {
    let mut options = within(nodes);
    options.state = Some(dir.path().to_owned());
    options
}

#[test]
fn a_search_cut_short_reports_its_bound_and_repeats_exactly() {
    let db = Db::new(Variant::English, 4);
    let nothing = proved(&english(LONG_DRAW), &db.tables(4), &within(0));
    assert_eq!((nothing.conclusion(), nothing.stop), (None, Stop::Limit));

    let [first, second] =
        [(); 2].map(|()| proved(&english(HALF_EASY), &db.tables(4), &within(50_000)));
    assert_eq!(
        (first.conclusion(), first.stop),
        (Some(Conclusion::AtLeastDraw), Stop::Limit)
    );
    assert_eq!(
        (first.nodes, first.proof.unwrap().certificate),
        (second.nodes, second.proof.unwrap().certificate)
    );
}

/// A change to the search that is not meant to change its course must leave these alone.
#[test]
fn a_search_on_one_thread_visits_a_pinned_number_of_nodes() {
    let (db, mut options) = (Db::new(Variant::English, 4), within(1_000_000));
    options.graph_positions = Some(1 << 24);
    let nodes =
        [LONG_DRAW, LONG_WIN].map(|fen| proved(&english(fen), &db.tables(4), &options).nodes);
    assert_eq!(nodes, [303_728, 124_567]);
}

#[test]
fn a_cancelled_search_stops_at_the_end_of_its_round() {
    let (db, flag) = (
        Db::new(Variant::English, 2),
        crownhead_system::Cancel::default(),
    );
    let (mut options, mut rounds) = (within(1_000_000), 0);
    options.cancel = flag.clone();
    let outcome = prove(&english(LONG_DRAW), &db.tables(2), &options, &mut |_| {
        rounds += 1;
        flag.cancel();
    });
    assert_eq!((outcome.unwrap().stop, rounds), (Stop::Cancelled, 1));
}

#[test]
fn a_proof_survives_the_pruning_of_its_graph() {
    let (db, mut options) = (Db::new(Variant::English, 4), within(5_000_000));
    options.graph_positions = Some(1 << 18);
    let outcome = proved(&english(LONGER_DRAW), &db.tables(4), &options);
    assert_eq!(outcome.conclusion(), Some(Conclusion::Draw));
    assert!(outcome.prunings > 0);

    options.memory = Options::MIN_MEMORY - 1;
    assert!(matches!(
        prove(&english(LONG_DRAW), &db.tables(4), &options, &mut |_| {}),
        Err(Error::TooLittleMemory(_))
    ));
}

#[test]
fn a_proof_too_long_for_one_run_is_finished_by_several() {
    let (db, dir) = (Db::new(Variant::English, 4), TempDir::new().unwrap());
    let run = || proved(&english(LONGER_DRAW), &db.tables(4), &saving(100_000, &dir));
    assert_eq!(run().stop, Stop::Limit);
    assert!((0..50).any(|_| run().stop == Stop::Settled));
    let again = run();
    assert_eq!(
        (again.conclusion(), again.nodes),
        (Some(Conclusion::Draw), 0)
    );
}

#[test]
fn a_saved_search_is_resumed_only_if_it_is_sound_and_of_this_proof() {
    let (db, dir, saved) = (
        Db::new(Variant::English, 3),
        TempDir::new().unwrap(),
        include_bytes!("../fixtures/saved-v1.state"),
    );
    let file = dir.path().join("proof.state");
    let resume = |bytes: &[u8], fen, pieces| {
        fs::write(&file, bytes).unwrap();
        let mut resumed = false;
        let outcome = prove(
            &english(fen),
            &db.tables(pieces),
            &saving(2_000_000, &dir),
            &mut |event| resumed |= matches!(event, Event::Resumed(_)),
        );
        assert!(
            outcome.is_ok() || fs::read(&file).unwrap() == bytes,
            "a refused file is left alone"
        );
        outcome.map(|outcome| (resumed, outcome.conclusion()))
    };
    assert_eq!(
        resume(saved, SAVED, 3).unwrap(),
        (true, Some(Conclusion::Win))
    );
    assert!(matches!(
        resume(saved, LONG_DRAW, 3),
        Err(Error::ForeignState { .. })
    ));
    assert!(
        resume(saved, SAVED, 2)
            .unwrap_err()
            .to_string()
            .contains("relies on the table")
    );
    for place in (0..saved.len()).step_by(97) {
        assert!(
            matches!(
                resume(&saved[..place], SAVED, 3),
                Err(Error::DamagedState { .. })
            ),
            "cut at {place}"
        );
        let mut damaged = saved.to_vec();
        damaged[place] ^= 0x40;
        assert!(
            matches!(resume(&damaged, SAVED, 3), Err(Error::DamagedState { .. })),
            "changed at {place}"
        );
    }
}

#[test]
fn fitting_lowers_the_error_and_is_the_same_on_any_number_of_threads() {
    let db = Db::new(Variant::English6x6, 4);
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        let settings = [FitSetting {
            tables: db.tables(4),
            most_pieces: 12,
            share: 1,
        }];
        let (mut losses, stage) = (
            Vec::new(),
            FitStage {
                seed: 1,
                rounds: 3,
                rates: (0.003, 0.003),
            },
        );
        let work = || fit(&settings, None, stage, |_, error| losses.push(error.loss));
        (pool.build().unwrap().install(work).unwrap(), losses)
    };
    let (weights, losses) = run(1);
    assert!(losses[2] < losses[0], "{losses:?}");
    assert!(run(3).0 == weights);
}
