//! Bound tables: against the slow solver, and as a directory is improved.

use std::collections::HashMap;
use std::path::Path;

use crownhead_core::{Bounds, Color, Position, Value, Variant};
use crownhead_generator::{
    Goal, JobGraph, Options, estimate, generate, missing_positions, recount,
};
use crownhead_reference::{BoundSolution, Layers, Rulebook};
use crownhead_tables::{BoundLimits, Counts, Metric, Stored, Tables};

use crate::against_reference::position_of;
use crate::resuming::build_until;
use crate::{built, files};

fn bounded(variant: Variant, pieces: u32, max_kings: u8, exact_pieces: u8) -> Goal {
    let all = Goal::pieces(variant, pieces, None).unwrap();
    all.with_bounds(BoundLimits::new(max_kings, exact_pieces))
}

fn build(db: &Path, goal: &Goal) -> usize {
    let report = generate(db, goal, &Options::default(), &|_| {});
    report.unwrap().tables_built
}

/// In the order of a table's cells.
fn in_order(counts: Counts) -> [u64; 4] {
    [counts.losses, counts.draws, counts.wins, counts.unknown]
}

fn assert_closed(tables: &Tables, position: &Position) {
    let after = |color| {
        let moves = position.moves();
        let each = moves
            .iter()
            .map(|&chosen| tables.holds(&position.play(chosen), color));
        each.map(Result::unwrap).collect::<Vec<_>>()
    };
    let mover = position.turn();
    if tables.holds(position, mover).unwrap() && !position.moves().is_empty() {
        assert!(after(mover).contains(&true), "{position}");
    }
    if tables.holds(position, !mover).unwrap() {
        assert!(!after(!mover).contains(&false), "{position}");
    }
}

/// Compares every position. Returns how many have each kind of bound.
fn check(variant: Variant, pieces: u32, max_kings: u8, exact_pieces: u8) -> [u64; 4] {
    check_layers(variant, pieces, BoundLimits::new(max_kings, exact_pieces))
}

fn check_layers(variant: Variant, pieces: u32, limits: BoundLimits) -> [u64; 4] {
    let db = built(
        &Goal::pieces(variant, pieces, None)
            .unwrap()
            .with_bounds(limits),
    );
    let exact = built(&Goal::pieces(variant, pieces, None).unwrap());
    let [tables, exact] = [&db, &exact].map(|db| Tables::open(db.path(), variant).unwrap());
    let game = Rulebook::named(variant.name()).unwrap();
    let layers = Layers {
        exact: limits.exact_pieces.into(),
        two_sided: limits.two_sided_pieces.into(),
        one_sided: limits.one_sided_pieces.into(),
        max_kings: limits.max_kings.into(),
    };
    let solution = BoundSolution::new(&game, pieces as usize, layers);
    let mut totals = HashMap::<_, [[u64; 4]; 2]>::new();
    for (number, (position, holders)) in solution.iter().enumerate() {
        let position = position_of(variant, position);
        let position = [position, position.mirrored()][number % 2];
        let (kind, expected) = match (holders.mover, holders.opponent) {
            (false, true) => (0, Bounds::at_most(Value::Draw)),
            (true, true) => (1, Value::Draw.into()),
            (true, false) => (2, Bounds::at_least(Value::Draw)),
            (false, false) => (3, Bounds::UNKNOWN),
        };
        let counts = totals.entry(position.material()).or_default();
        counts[0][kind] += 1;
        counts[1][kind] += u64::from(!position.can_capture(position.turn()));
        let is_hole = exact.probe_raw(&position).unwrap() == Stored::Hole;
        assert_eq!(
            tables.probe_raw_bounds(&position).unwrap(),
            (!is_hole).then_some(expected),
            "{variant} {position}"
        );
        assert_eq!(tables.probe_raw(&position).unwrap(), Stored::NoTable);
        // Playing captures out can only add to what the cell of a hole would have said.
        let (found, truth) = (
            tables.probe_bounds(&position).unwrap(),
            exact.probe(&position).unwrap(),
        );
        assert!(
            expected.contains(found.least) && expected.contains(found.most),
            "{variant} {position}"
        );
        assert!(found.contains(truth.unwrap()), "{variant} {position}");
        if number % 7 == 0 {
            let holds = [position.turn(), !position.turn()]
                .map(|color| tables.holds(&position, color).unwrap());
            let is_held = tables.probe_hold(&position, position.turn()).unwrap();
            assert!(is_held.is_none_or(|is_held| is_held == (truth != Some(Value::Loss))));
            let is_held = exact.probe_hold(&position, !position.turn()).unwrap();
            assert_eq!(
                is_held,
                Some(truth != Some(Value::Win)),
                "{variant} {position}"
            );
            assert_eq!(
                holds,
                [found.least >= Value::Draw, found.most <= Value::Draw],
                "{variant} {position}"
            );
            assert!(
                tables
                    .probe(&position)
                    .unwrap()
                    .is_none_or(|value| found == value.into())
            );
            assert_closed(&tables, &position);
        }
    }
    assert_eq!(totals.len(), tables.bounded_materials().len());
    for (&material, &counts) in &totals {
        let info = tables.info(material, Metric::Wdl).unwrap().unwrap();
        assert_eq!(
            [info.census.counts, info.census.no_capture].map(in_order),
            counts,
            "{variant} {material}"
        );
        assert_eq!(tables.lacking_support(material), None);
        assert!(info.limits.is_some() && !tables.has(material, Metric::Wdl));
    }
    [0, 1, 2, 3].map(|kind| totals.values().map(|counts| counts[0][kind]).sum())
}

#[test]
fn english_and_flying_kings_agree_with_the_slow_solver_on_four_pieces() {
    for (variant, exact_pieces) in [
        (Variant::English, 3),
        (Variant::Russian, 2),
        (Variant::Spanish, 2),
    ] {
        let counts = check(variant, 4, 1, exact_pieces);
        assert!(
            counts.iter().all(|&count| count > 10_000),
            "{variant} {counts:?}"
        );
    }
}

#[test]
fn the_small_boards_agree_with_the_slow_solver_at_any_limits() {
    for variant in [Variant::English6x6, Variant::International6x6] {
        check(variant, 4, 0, 2);
        check(variant, 4, 1, 0);
        check(variant, 4, 2, 3);
    }
}

#[test]
fn every_variant_agrees_with_the_slow_solver_on_three_pieces() {
    for &variant in Variant::ALL {
        check(variant, 3, 0, 0);
        check(variant, 3, 1, 2);
    }
}

fn layers(exact: u8, two_sided: u8, one_sided: u8) -> BoundLimits {
    BoundLimits::new(1, exact).with_layers(Some(two_sided), Some(one_sided))
}

fn layered(pieces: u32, limits: BoundLimits) -> Goal {
    let all = Goal::pieces(Variant::English, pieces, None).unwrap();
    all.with_bounds(limits)
}

#[test]
fn one_sided_tables_and_those_of_men_agree_with_the_slow_solver() {
    for (variant, pieces, limits) in [
        (Variant::English6x6, 6, layers(3, 4, 5)),
        (Variant::International6x6, 5, layers(2, 2, 4)),
        (Variant::English, 4, layers(2, 3, 4)),
        (Variant::Russian, 4, layers(2, 2, 3)),
        (Variant::Philosophy, 4, layers(2, 2, 3)),
    ] {
        let counts = check_layers(variant, pieces, limits);
        assert!(
            counts.iter().all(|&count| count > 100),
            "{variant} {counts:?}"
        );
    }
}

#[test]
fn layers_improve_a_directory_and_leave_the_tables_below_them() {
    let db = built(&bounded(Variant::English, 3, 1, 2));
    for limits in [
        layers(2, 3, 3),
        layers(2, 3, 4),
        layers(2, 3, 5),
        layers(2, 5, 5),
    ] {
        let (goal, below) = (layered(5, limits), db.path().join("english/1110.wdl"));
        let written = std::fs::metadata(&below).unwrap().modified().unwrap();
        assert!(build(db.path(), &goal) > 0);
        assert_eq!(build(db.path(), &layered(5, layers(2, 3, 3))), 0);
        assert_eq!(
            std::fs::metadata(&below).unwrap().modified().unwrap(),
            written
        );
        assert!(files(db.path()) == files(built(&goal).path()));
    }
}

#[test]
fn the_set_for_proofs_asks_for_under_50_gb_of_disk() {
    let goal = Goal::for_proofs(Variant::English).unwrap();
    let (forecast, _) = estimate("no-tables", &goal, &Options::default()).unwrap();
    assert!(forecast.peak_disk_bytes < 50_000_000_000, "{forecast:?}");
}

#[test]
fn layers_resume_run_as_jobs_and_recount() {
    let goal = layered(5, layers(2, 3, 4));
    let [stopped, by_jobs] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut work = vec![u64::MAX];
    while work.last() != Some(&0) {
        work.push(build_until(stopped.path(), &goal, 150));
    }
    assert!(work.is_sorted_by(|one, next| next < one), "{work:?}");
    let (graph, options) = (JobGraph::new(&goal, 300_000), Options::default());
    for job in graph.jobs(1) {
        graph
            .run(by_jobs.path(), &job.id, &options, &|_| {})
            .unwrap();
    }
    let whole = files(built(&goal).path());
    assert!(files(stopped.path()) == whole && files(by_jobs.path()) == whole);
    let found = recount(
        stopped.path(),
        Variant::English,
        Metric::Wdl,
        &options,
        &|_| {},
    )
    .unwrap();
    assert_eq!(found.len(), goal.all_materials().len());
    assert!(found.iter().all(|table| table.fault.is_none()));
}

#[test]
fn the_narrowest_limits_of_some_tables_ask_for_no_more_kings_than_they_have() {
    let goal = Goal::for_proofs(Variant::English).unwrap();
    let limits = goal.bound_limits().unwrap();
    let narrowest = |labels: &[&str]| {
        let materials = labels.iter().map(|label| label.parse().unwrap());
        BoundLimits::narrowest(materials.map(|material| (material, limits.of(material))))
    };
    assert_eq!(narrowest(&["0404", "4141"]), BoundLimits::new(1, 8));
    assert_eq!(narrowest(&["0404", "4141", "5150"]), limits);
    assert_eq!(narrowest(&["4141", "6060"]), limits);
}

#[test]
fn the_ten_piece_set_has_its_published_size() {
    let goal = bounded(Variant::English, 10, 1, 8);
    assert_eq!(goal.positions(), 1_264_418_639_805);
    assert_eq!(
        bounded(Variant::English, 8, 1, 8),
        Goal::pieces(Variant::English, 8, None).unwrap()
    );
}

#[test]
fn wider_limits_improve_a_directory_and_narrower_ones_leave_it() {
    let english = |max_kings, exact_pieces| bounded(Variant::English, 4, max_kings, exact_pieces);
    let db = built(&english(0, 2));
    for goal in [english(1, 2), english(1, 3), english(2, 3), english(0, 4)] {
        let (forecast, _) = estimate(db.path(), &goal, &Options::default()).unwrap();
        assert_eq!(
            missing_positions(db.path(), &goal).unwrap(),
            forecast.missing_positions
        );
        assert_eq!(build(db.path(), &goal), forecast.missing_tables);
        assert_eq!(build(db.path(), &english(1, 2)), 0);
        assert!(files(db.path()) == files(built(&goal).path()));
    }
}

#[test]
fn limits_that_cross_are_joined() {
    let db = built(&bounded(Variant::English, 4, 2, 2));
    build(db.path(), &bounded(Variant::English, 4, 1, 3));
    let tables = Tables::open(db.path(), Variant::English).unwrap();
    let info = tables
        .info("1111".parse().unwrap(), Metric::Wdl)
        .unwrap()
        .unwrap();
    assert_eq!(info.limits, Some(BoundLimits::new(2, 3)));
    for material in tables.bounded_materials() {
        assert_eq!(tables.lacking_support(material), None);
    }
}

#[test]
fn a_stopped_improvement_is_sound_and_resumes() {
    let (db, wider) = (
        built(&bounded(Variant::English, 4, 1, 2)),
        bounded(Variant::English, 4, 2, 3),
    );
    let (mut work, mut checked) = (vec![build_until(db.path(), &wider, 90)], 0);
    while work.last() != Some(&0) {
        // Neither this build nor a recount may take the stopped one's scratch for spent.
        assert_eq!(build(db.path(), &bounded(Variant::English, 4, 1, 2)), 0);
        let found = recount(
            db.path(),
            Variant::English,
            Metric::Wdl,
            &Options::default(),
            &|_| {},
        )
        .unwrap();
        assert!(found.iter().all(|table| table.fault.is_none()));
        let tables = Tables::open(db.path(), Variant::English).unwrap();
        checked += found
            .iter()
            .filter(|it| tables.has_bounds(it.material))
            .count();
        work.push(build_until(db.path(), &wider, 90));
    }
    assert!(
        checked > 50 && work.is_sorted_by(|before, after| after < before),
        "{work:?}"
    );
    assert!(files(db.path()) == files(built(&wider).path()));
}

#[test]
fn a_missing_table_is_named_as_lacking_support() {
    let db = built(&bounded(Variant::English, 4, 1, 2));
    std::fs::remove_file(db.path().join("english/1011.wdl")).unwrap();
    let tables = Tables::open(db.path(), Variant::English).unwrap();
    let lacking = |label: &str| tables.lacking_support(label.parse().unwrap());
    assert_eq!(
        (lacking("2020"), lacking("1101")),
        ("1011".parse().ok(), None)
    );
}

#[test]
fn a_hold_rests_on_a_bound_table_or_on_a_capture_out_of_one() {
    let db = built(&bounded(Variant::English, 4, 1, 3));
    let tables = Tables::open(db.path(), Variant::English).unwrap();
    for fen in ["W:WK14,29,30:B4", "W:W18,29,30:B14"] {
        let position = Position::from_fen(Variant::English, fen).unwrap();
        assert!(tables.holds(&position, Color::White).unwrap(), "{fen}");
    }
}

#[test]
fn jobs_build_and_improve_the_same_files() {
    let db = tempfile::tempdir().unwrap();
    for (max_kings, exact_pieces) in [(1, 2), (2, 3)] {
        let goal = bounded(Variant::Russian, 4, max_kings, exact_pieces).with_metric(Metric::Dtw);
        let graph = JobGraph::new(&goal, 300_000);
        for job in graph.jobs(1) {
            graph
                .run(db.path(), &job.id, &Options::default(), &|_| {})
                .unwrap();
        }
        assert!(files(db.path()) == files(built(&goal).path()));
    }
}

#[test]
fn jobs_refuse_limits_that_cross() {
    let db = built(&bounded(Variant::English, 4, 2, 2));
    let graph = JobGraph::new(&bounded(Variant::English, 4, 1, 3), 300_000);
    let refusal = graph
        .run(db.path(), "start-wdl", &Options::default(), &|_| {})
        .unwrap_err();
    assert!(
        matches!(refusal, crownhead_generator::Error::CrossingLimits(joined) if joined == BoundLimits::new(2, 3))
    );
}

#[test]
fn bounds_recount_to_their_headers() {
    let db = built(&bounded(Variant::English, 4, 1, 2));
    let tables = Tables::open(db.path(), Variant::English).unwrap();
    let found = recount(
        db.path(),
        Variant::English,
        Metric::Wdl,
        &Options::default(),
        &|_| {},
    )
    .unwrap();
    let bounded = found.iter().filter(|it| tables.has_bounds(it.material));
    assert_eq!((found.len(), bounded.count()), (24, 20));
    for table in found {
        let info = tables.info(table.material, Metric::Wdl).unwrap().unwrap();
        assert_eq!(table.census, info.census);
        assert!(table.fault.is_none());
    }
}
