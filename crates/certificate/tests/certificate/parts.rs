//! Certificates in parts: sound ones pass, and each kind of forgery or damage is rejected.

use crownhead_certificate::lemmas::{Lemma, LemmaKey, LemmaScratch, LemmaSet, LemmaSorter, Topic};
use crownhead_certificate::{
    Aim, Certificate, CheckReport, Checker, Claim, Conclusion, Error, Flaw,
};
use crownhead_core::{Color, Force, Material, Position, Value, Variant, random};
use crownhead_tables::{BoundLimits, Tables};
use tempfile::TempDir;

const MEMORY: u64 = 1 << 20;
const WHITE_HOLDS: Claim = Claim {
    side: Color::White,
    aim: Aim::Hold,
};
const WHITE_WINS: Claim = Claim {
    side: Color::White,
    aim: Aim::Win,
};
/// A draw, though Black has a king more.
const TWO_KINGS: &str = "B:WK18:BK29,K30";

fn english(fen: &str) -> Position {
    Position::from_fen(Variant::English, fen).unwrap()
}

fn built(goal: crownhead_generator::Goal) -> (TempDir, Tables) {
    let db = crownhead_fixtures::tables(&goal);
    let tables = Tables::open(db.path(), Variant::English).unwrap();
    (db, tables)
}

fn up_to(pieces: u32) -> (TempDir, Tables) {
    built(crownhead_generator::Goal::pieces(Variant::English, pieces, None).unwrap())
}

fn set_of(claim: Claim, lemmas: impl IntoIterator<Item = (Position, u64)>) -> LemmaSet {
    let topic = Topic {
        variant: Variant::English,
        claim,
    };
    // So little memory makes several runs.
    let mut sorter = LemmaSorter::new(topic, LemmaScratch::default(), 1 << 16);
    for (position, rank) in lemmas {
        sorter.add(&LemmaKey::of(&position), rank).unwrap();
    }
    sorter.finish().unwrap()
}

fn certificate(root: Position, set: LemmaSet) -> Certificate {
    let conclusion = Conclusion::strongest(root.turn(), |claim| claim == set.topic().claim);
    Certificate::in_parts(root, conclusion.unwrap(), vec![set])
}

fn checked(bytes: &[u8], tables: &Tables) -> Result<CheckReport, Error> {
    Checker::new(tables, MEMORY).check(&Certificate::from_bytes(bytes)?)
}

/// Every quiet position with Black to move in which White has two kings and Black one.
fn two_kings_against_one() -> Vec<Position> {
    let pairs = (1..=32).flat_map(|one| (1..one).map(move |other| (one, other)));
    let fens = pairs.flat_map(|(one, other)| {
        (1..=32).map(move |black| format!("B:WK{one},K{other}:BK{black}"))
    });
    let positions = fens.filter_map(|fen| Position::from_fen(Variant::English, &fen).ok());
    positions
        .filter(|position| !position.can_capture(Color::Black))
        .collect()
}

/// White holds all of those, given the tables of 2 pieces, and they make several parts.
fn sound() -> (TempDir, Tables, Certificate) {
    let ((db, tables), (_other, truth)) = (up_to(2), up_to(3));
    let mut held = two_kings_against_one();
    held.retain(|position| truth.probe(position).unwrap() != Some(Value::Win));
    let certificate = certificate(
        english("W:WK6,K9:BK15"),
        set_of(WHITE_HOLDS, held.into_iter().map(|it| (it, 0))),
    );
    assert!(certificate.parts() >= 3);
    (db, tables, certificate)
}

/// The bytes before the first part, each part, and the number of lemmas.
fn taken_apart(certificate: &Certificate) -> (Vec<u8>, Vec<Vec<u8>>, u64) {
    let (bytes, set) = (certificate.to_bytes(), &certificate.sets()[0]);
    let list = &set.bytes()[set.bytes().len() - 8 * (set.parts() as usize + 1)..];
    let ends = list
        .as_chunks()
        .0
        .iter()
        .map(|&end| u64::from_le_bytes(end) as usize);
    let bounds = Vec::from_iter([10].into_iter().chain(ends.take(set.parts() as usize)));
    let parts = bounds
        .windows(2)
        .map(|span| set.bytes()[span[0]..span[1]].to_vec());
    (
        bytes[..bytes.len() - set.bytes().len()].to_vec(),
        parts.collect(),
        set.len(),
    )
}

/// Mends the list of parts, the set's length and the header's checksum, as a forger would.
fn put_together(head: &[u8], parts: &[Vec<u8>], lemmas: u64) -> Vec<u8> {
    let (mut set, mut list) = (b"CROWNLEM\x01\x00".to_vec(), Vec::new());
    for part in parts {
        set.extend(part);
        list.extend((set.len() as u64).to_le_bytes());
    }
    set.extend(list.into_iter().chain(lemmas.to_le_bytes()));
    let mut bytes = [&head[..head.len() - 12], &(set.len() as u64).to_le_bytes()].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    [bytes, set].concat()
}

#[track_caller]
fn assert_bad_part(result: Result<CheckReport, Error>, number: u64) {
    assert!(
        matches!(result, Err(Error::BadPart { part: Some(part), .. }) if part == number),
        "{result:?}"
    );
}

#[track_caller]
fn assert_not_closed(result: Result<CheckReport, Error>) {
    assert!(
        matches!(
            result,
            Err(Error::Invalid {
                flaw: Flaw::NotClosed(_),
                ..
            })
        ),
        "{result:?}"
    );
}

#[test]
fn a_closed_set_passes_and_its_root_needs_few_of_its_lemmas() {
    let (_db, tables, whole) = sound();
    let (head, parts, lemmas) = taken_apart(&whole);
    assert_eq!(put_together(&head, &parts, lemmas), whole.to_bytes());
    assert_eq!(
        checked(&whole.to_bytes(), &tables).unwrap().positions,
        lemmas
    );

    let (mut checker, scratch) = (Checker::new(&tables, MEMORY), LemmaScratch::default());
    let subject = (whole.root(), whole.conclusion());
    let needed = (checker.certify(subject, whole.sets(), &[], &scratch)).unwrap();
    let by_depth = checker.lemmas_by_depth(&needed).unwrap();
    assert!(needed.report.positions < lemmas / 4);
    assert!(by_depth.iter().sum::<u64>() <= needed.report.positions);
    let report = checked(&needed.certificate.to_bytes(), &tables).unwrap();
    assert_eq!(report.positions, needed.report.positions);

    // The same lemmas prove the position with the colours exchanged.
    let turned = (whole.root().mirrored(), whole.conclusion());
    let turned = (checker.certify(turned, whole.sets(), &[], &scratch)).unwrap();
    checked(&turned.certificate.to_bytes(), &tables).unwrap();

    // A checked proof that is needed is taken whole, and half of the lemmas are not enough.
    let before = [checker.accept(&whole).unwrap()];
    let taken = checker.certify(subject, &[], &before, &scratch).unwrap();
    assert_eq!(taken.sets, whole.sets());
    let (topic, all) = (needed.sets[0].topic(), needed.sets[0].iter());
    let half = LemmaSet::collect(topic, all.step_by(2), &scratch).unwrap();
    let refusal = checker.certify(subject, &[half], &[], &scratch);
    assert!(matches!(refusal, Err(Error::Invalid { .. })));

    // A proof in one game says nothing of the same board in another.
    let (variant, fen) = (Variant::Italian, whole.root().fen());
    let alike = (Position::from_fen(variant, &fen).unwrap(), subject.1);
    let other_tables = Tables::open("none", variant).unwrap();
    let refusal = Checker::new(&other_tables, MEMORY).certify(alike, &[], &before, &scratch);
    assert!(matches!(refusal, Err(Error::Invalid { .. })));
}

#[test]
fn a_set_finds_what_it_was_given_and_nothing_else_in_every_game() {
    let mut rng = fastrand::Rng::with_seed(1);
    for &variant in Variant::ALL {
        let mut strew = || {
            let owners = Color::ALL
                .into_iter()
                .cycle()
                .take(rng.usize(4..=2 * variant.pieces_per_side() as usize));
            LemmaKey::of(&random::strewn(variant, Color::Black, owners, 0.3, &mut rng).unwrap())
        };
        let keys = Vec::from_iter(std::collections::BTreeSet::from_iter(
            (0..10_000).map(|_| strew()),
        ));
        let lemmas = keys.iter().step_by(2).zip(0..).map(|(&key, nth)| Lemma {
            key,
            rank: nth * nth,
        });
        let set = LemmaSet::collect(
            Topic {
                variant,
                claim: WHITE_WINS,
            },
            lemmas,
            &LemmaScratch::default(),
        )
        .unwrap();
        for (key, nth) in keys.iter().zip(0u64..) {
            assert_eq!(
                set.find(key),
                (nth % 2 == 0).then_some((nth / 2, nth * nth / 4)),
                "{variant}"
            );
        }
    }
}

#[test]
fn a_missing_swapped_or_truncated_part_is_rejected() {
    let (_db, tables, whole) = sound();
    let (head, parts, lemmas) = taken_apart(&whole);
    let forged = |change: &dyn Fn(&mut Vec<Vec<u8>>), lemmas| {
        let mut parts = parts.clone();
        change(&mut parts);
        checked(&put_together(&head, &parts, lemmas), &tables)
    };
    assert_bad_part(forged(&|parts| drop(parts.remove(1)), lemmas - 4096), 2);
    assert_not_closed(forged(&|parts| parts.truncate(1), 4096));
    assert!(matches!(
        forged(&|parts| drop(parts.pop()), lemmas),
        Err(Error::BadPart { .. })
    ));
    assert_bad_part(forged(&|parts| parts.swap(1, 2), lemmas), 2);
    assert_bad_part(forged(&|parts| parts[1].truncate(1000), lemmas), 2);
    let bytes = whole.to_bytes();
    for length in (9..bytes.len()).step_by(997) {
        assert!(
            matches!(
                checked(&bytes[..length], &tables),
                Err(Error::Truncated { .. })
            ),
            "{length}"
        );
        let mut flipped = bytes.clone();
        flipped[length] ^= 4;
        assert!(checked(&flipped, &tables).is_err(), "{length}");
    }
}

#[test]
fn a_lemma_for_another_claim_or_variant_is_rejected() {
    let (_db, tables, whole) = sound();
    let (head, parts, lemmas) = taken_apart(&whole);
    let other_claim =
        Certificate::in_parts(whole.root(), Conclusion::Win, vec![set_of(WHITE_WINS, [])]);
    assert_bad_part(
        checked(
            &put_together(&taken_apart(&other_claim).0, &parts, lemmas),
            &tables,
        ),
        1,
    );

    let topic = Topic {
        variant: Variant::Pool,
        claim: WHITE_HOLDS,
    };
    let of_pool =
        LemmaSet::collect(topic, whole.sets()[0].iter(), &LemmaScratch::default()).unwrap();
    let of_pool = certificate(
        Position::from_fen(Variant::Pool, "W:WK6,K9:BK15").unwrap(),
        of_pool,
    );
    assert_bad_part(
        checked(
            &put_together(&head, &taken_apart(&of_pool).1, lemmas),
            &tables,
        ),
        1,
    );
    assert!(matches!(
        checked(&of_pool.to_bytes(), &tables),
        Err(Error::WrongVariant { .. })
    ));
}

/// The same lemmas that prove a hold would prove a win, if wins could rest on each other.
#[test]
fn wins_that_rest_on_each_other_across_parts_are_rejected() {
    let (_db, tables, whole) = sound();
    let (_other, truth) = up_to(3);
    let mut won = two_kings_against_one();
    won.retain(|position| truth.probe(position).unwrap() == Some(Value::Loss));
    let rankings: [fn(u64) -> u64; 3] = [|_| 7, |nth| nth, |nth| 1_000_000 - nth];
    for rank in rankings {
        let set = set_of(
            WHITE_WINS,
            won.iter()
                .zip(0..)
                .map(|(&position, nth)| (position, rank(nth))),
        );
        assert!(set.parts() >= 2);
        assert_not_closed(checked(&certificate(whole.root(), set).to_bytes(), &tables));
    }

    // By their distances they are in order.
    let goal = crownhead_generator::Goal::pieces(Variant::English, 3, None).unwrap();
    let (_other, distances) = built(goal.with_metric(crownhead_tables::Metric::Dtw));
    let plies = |position: &Position| {
        distances
            .probe_distance(position)
            .unwrap()
            .unwrap()
            .plies()
            .unwrap()
    };
    let set = set_of(
        WHITE_WINS,
        won.iter()
            .map(|position| (*position, plies(position).into())),
    );
    let mut checker = Checker::new(&tables, MEMORY);
    let proof = checker.accept(&certificate(whole.root(), set)).unwrap();
    let line = checker.main_line(&proof).unwrap();
    assert!(
        line.into_iter()
            .fold(whole.root(), |position, played| position.play(played))
            .occupied()
            .len()
            < 3
    );
}

#[test]
fn a_false_lemma_is_named_with_its_part_and_its_move() {
    let (_db, tables) = up_to(2);
    let root = english(TWO_KINGS);
    let error = checked(
        &certificate(root, set_of(WHITE_HOLDS, [(root, 0)])).to_bytes(),
        &tables,
    )
    .unwrap_err();
    assert!(
        error
            .to_string()
            .contains(&format!("at {TWO_KINGS} (part 1): after ")),
        "{error}"
    );
}

#[test]
fn a_bound_proves_a_hold_and_never_a_win() {
    let goal = crownhead_generator::Goal::pieces(Variant::English, 3, None).unwrap();
    let ((_db, tables), (_other, exact)) =
        (built(goal.with_bounds(BoundLimits::new(2, 2))), up_to(3));
    let root = english("W:WK6,K9:BK15");
    assert_eq!(exact.probe(&root).unwrap(), Some(Value::Win));
    assert_not_closed(checked(
        &certificate(root, set_of(WHITE_WINS, [])).to_bytes(),
        &tables,
    ));

    let held = certificate(root, set_of(WHITE_HOLDS, []));
    let named = checked(&held.to_bytes(), &tables).unwrap().tables;
    let (mover, opponent) = (Force::new(0, 2), Force::new(0, 1));
    assert_eq!(
        (named[0].material, named[0].limits),
        (Material { mover, opponent }, Some(BoundLimits::new(2, 2)))
    );
    let bytes = held.naming(named).to_bytes();
    assert!(
        checked(&bytes, &exact)
            .unwrap()
            .tables
            .iter()
            .all(|it| it.limits.is_none())
    );
    assert!(matches!(
        checked(&bytes, &up_to(2).1),
        Err(Error::MissingTables(_))
    ));
}

#[test]
fn certificates_of_version_2_still_pass() {
    let (_db, tables) = up_to(3);
    let files: [(&[u8], _); 2] = [
        (include_bytes!("../fixtures/win-v2.cert"), Conclusion::Win),
        (
            include_bytes!("../fixtures/hold-v2.cert"),
            Conclusion::AtLeastDraw,
        ),
    ];
    for (bytes, conclusion) in files {
        let stored = Certificate::from_bytes(bytes).unwrap();
        assert_eq!(
            (stored.conclusion(), &stored.to_bytes()[..]),
            (conclusion, bytes)
        );
        assert!(!stored.tables().is_empty());
        Checker::new(&tables, MEMORY).check(&stored).unwrap();
    }
}
