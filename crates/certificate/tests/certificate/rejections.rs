//! Certificates of version 1, written by hand: sound ones pass, and each kind of forgery fails at its place.

use crownhead_certificate::{Certificate, CheckReport, Checker, Conclusion, Error, Flaw};
use crownhead_core::{Color, Position, Variant};
use crownhead_generator::Goal;
use crownhead_system::Cancel;
use crownhead_tables::Tables;

const MEMORY: u64 = 64 << 20;
/// Black's king on 29 has one move, after which White takes it.
const TRAP: &str = "B:WK22:BK29";
const TRAP_PROOF: &str = "1 29-25 1 22x29 end";
/// Two kings in their double corners.
const CORNERS: &str = "W:WK32:BK1";
const CORNERS_PROOF: &str = "1 32-28 2 1-5 table 1-6 table";

fn english(fen: &str) -> Position {
    Position::from_fen(Variant::English, fen).unwrap()
}

fn checked_in(variant: Variant, certificate: &Certificate) -> Result<CheckReport, Error> {
    let db = crownhead_fixtures::tables(&Goal::pieces(Variant::English, 3, None).unwrap());
    let tables = Tables::open(db.path(), variant).unwrap();
    Checker::new(&tables, MEMORY).check(certificate)
}

/// Writes words as they come: a leaf's kind, a number of moves, or a move in English numbers.
fn strategy(words: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for word in words.split(' ') {
        match (word, word.split_once(['-', 'x'])) {
            ("end", _) => bytes.push(0),
            ("table", _) => bytes.push(1),
            ("seen", _) => bytes.push(2),
            (count, None) => match count.parse::<u32>().unwrap() {
                few @ ..240 => bytes.push(16 + few as u8),
                many => bytes.extend([15].into_iter().chain(many.to_le_bytes())),
            },
            (_, Some((from, to))) => {
                let [from, to] = [from, to].map(|number| number.parse::<u8>().unwrap() - 1);
                match word.contains('x') {
                    true => bytes.extend([from | 0x80, to, (from + to + 1 - from / 4 % 2) / 2]),
                    false => bytes.extend([from, to]),
                }
            }
        }
    }
    zstd::bulk::compress(&bytes, 7).unwrap()
}

fn of_strategies(root: Position, conclusion: Conclusion, strategies: Vec<Vec<u8>>) -> Certificate {
    use Conclusion::*;
    let (setup, name) = (root.setup(), root.variant().name());
    let mut bytes = [
        b"CROWNPRF\x01\x00",
        &[name.len() as u8][..],
        name.as_bytes(),
    ]
    .concat();
    bytes.push(u8::from(setup.turn == Color::Black));
    for set in [setup.white, setup.black, setup.kings, setup.royals] {
        bytes.extend(set.0.to_le_bytes());
    }
    let codes = [Win, Draw, Loss, AtLeastDraw, AtMostDraw];
    bytes.push(codes.iter().position(|&it| it == conclusion).unwrap() as u8);
    for frame in strategies {
        bytes.extend((frame.len() as u64).to_le_bytes().into_iter().chain(frame));
    }
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Certificate::from_bytes(&bytes).unwrap()
}

fn certificate(fen: &str, conclusion: Conclusion, words: &str) -> Certificate {
    of_strategies(english(fen), conclusion, vec![strategy(words)])
}

fn checked(certificate: &Certificate) -> Result<CheckReport, Error> {
    let read = Certificate::from_bytes(&certificate.to_bytes())?;
    checked_in(read.root().variant(), &read)
}

#[track_caller]
fn assert_flaw(certificate: &Certificate, expected: &Flaw, fen: &str, plies: usize) {
    let error = checked(certificate).unwrap_err();
    let Error::Invalid { place, flaw } = &error else {
        panic!("{error}")
    };
    assert_eq!(
        (flaw, place.fen.as_str(), place.plies),
        (expected, fen, plies)
    );
    assert!(error.to_string().contains(fen));
}

#[test]
fn sound_certificates_pass_and_name_their_tables() {
    let trap = checked(&certificate(TRAP, Conclusion::Loss, TRAP_PROOF)).unwrap();
    assert_eq!((trap.positions, trap.tables.len()), (3, 0));
    let corners = checked(&certificate(
        CORNERS,
        Conclusion::AtLeastDraw,
        CORNERS_PROOF,
    ))
    .unwrap();
    assert_eq!((corners.positions, corners.table_leaves), (4, 2));
    assert_eq!(
        Vec::from_iter(
            corners
                .tables
                .iter()
                .map(|table| table.material.to_string())
        ),
        ["0101"]
    );
}

#[test]
fn a_missing_reply() {
    let forged = certificate(CORNERS, Conclusion::AtLeastDraw, "1 32-28 1 1-5 table");
    assert_flaw(&forged, &Flaw::MissingReply("1-6".into()), "B:WK28:BK1", 1);
    let forged = certificate(CORNERS, Conclusion::Win, "1 32-28 0");
    assert_flaw(&forged, &Flaw::MissingReply("1-5".into()), "B:WK28:BK1", 1);
}

#[test]
fn an_illegal_move() {
    for (words, illegal, fen, plies) in [
        ("1 32-23 table", "32-23", CORNERS, 0),
        ("1 32-64 table", "32-?", CORNERS, 0),
        ("1 32-28 2 1-5 table 1-5 seen", "1-5", "B:WK28:BK1", 1),
    ] {
        assert_flaw(
            &certificate(CORNERS, Conclusion::AtLeastDraw, words),
            &Flaw::IllegalMove(illegal.into()),
            fen,
            plies,
        );
    }
    let declines_a_capture = certificate(TRAP, Conclusion::AtMostDraw, "1 29-25 1 22-18 table");
    assert_flaw(
        &declines_a_capture,
        &Flaw::IllegalMove("22-18".into()),
        "W:WK22:BK25",
        1,
    );
}

#[test]
fn the_claimant_must_move() {
    assert_flaw(
        &certificate(CORNERS, Conclusion::Win, "0"),
        &Flaw::NotOneChoice(0),
        CORNERS,
        0,
    );
}

#[test]
fn a_cycle_holds_but_does_not_win() {
    let (root, shuffle) = (
        "W:WK28,K32:BK1",
        "1 28-24 2 1-5 1 24-28 2 5-1 seen 5-9 table 1-6 table",
    );
    checked(&certificate(root, Conclusion::AtLeastDraw, shuffle)).unwrap();
    assert_flaw(
        &certificate(root, Conclusion::Win, shuffle),
        &Flaw::Cycle,
        root,
        4,
    );
    let spelt_out_again = shuffle.replace("seen", "1 28-24 seen");
    assert_flaw(
        &certificate(root, Conclusion::Win, &spelt_out_again),
        &Flaw::Cycle,
        root,
        4,
    );
}

#[test]
fn a_false_leaf() {
    assert_flaw(
        &certificate(TRAP, Conclusion::AtLeastDraw, "table"),
        &Flaw::FalseLeaf,
        TRAP,
        0,
    );
    // The tables leave this leaf out, since White captures.
    assert_flaw(
        &certificate(TRAP, Conclusion::AtLeastDraw, "1 29-25 table"),
        &Flaw::FalseLeaf,
        "W:WK22:BK25",
        1,
    );
    assert_flaw(
        &certificate(TRAP, Conclusion::Loss, "end"),
        &Flaw::FalseEnd,
        TRAP,
        0,
    );
    assert_flaw(
        &certificate(TRAP, Conclusion::AtLeastDraw, TRAP_PROOF),
        &Flaw::FalseEnd,
        "B:WK29:B",
        2,
    );
    assert_flaw(
        &certificate(TRAP, Conclusion::AtLeastDraw, "1 29-25 seen"),
        &Flaw::NotSeen,
        "W:WK22:BK25",
        1,
    );
}

#[test]
fn a_game_drawn_by_rule_is_not_won() {
    let root = Position::from_fen(Variant::Turkish, "B:WKa1:Bh7").unwrap();
    for words in ["end", "0"] {
        assert_flaw(
            &of_strategies(root, Conclusion::Loss, vec![strategy(words)]),
            &Flaw::FalseEnd,
            &root.fen(),
            0,
        );
    }
    checked(&of_strategies(
        root,
        Conclusion::Draw,
        vec![strategy("end"); 2],
    ))
    .unwrap();
}

#[test]
fn a_leaf_beyond_the_tables() {
    let error = checked(&certificate(
        "W:WK31,K32:BK1,K2",
        Conclusion::AtLeastDraw,
        "table",
    ))
    .unwrap_err();
    assert!(
        matches!(&error, Error::MissingTables(lacking) if lacking.len() == 1 && lacking[0].0.to_string() == "0202"),
        "{error}"
    );
}

#[test]
fn a_changed_root_or_claim() {
    let moved = certificate("W:WK32:BK2", Conclusion::AtLeastDraw, CORNERS_PROOF);
    assert_flaw(&moved, &Flaw::IllegalMove("1-5".into()), "B:WK28:BK2", 1);
    assert_flaw(
        &certificate(CORNERS, Conclusion::Win, CORNERS_PROOF),
        &Flaw::FalseLeaf,
        "W:WK28:BK5",
        2,
    );
    let one_half_twice = of_strategies(
        english(CORNERS),
        Conclusion::Draw,
        vec![strategy(CORNERS_PROOF); 2],
    );
    assert_flaw(&one_half_twice, &Flaw::NotOneChoice(2), "B:WK28:BK1", 1);
}

#[test]
fn the_wrong_variant() {
    let error = checked_in(
        Variant::Russian,
        &certificate(TRAP, Conclusion::Loss, TRAP_PROOF),
    )
    .unwrap_err();
    assert_eq!(
        error.to_string(),
        "the certificate's variant is english, not russian"
    );

    // In Russian the cornered king captures from afar.
    let mut relabelled = english("B:WK22:BK29").setup();
    relabelled.variant = Variant::Russian;
    let forged = of_strategies(
        relabelled.position().unwrap(),
        Conclusion::Loss,
        vec![strategy(TRAP_PROOF)],
    );
    assert_flaw(
        &forged,
        &Flaw::IllegalMove("a1-b2".into()),
        "B:WKc3:BKa1",
        0,
    );
}

#[test]
fn a_truncated_or_damaged_file() {
    let bytes = certificate(CORNERS, Conclusion::AtLeastDraw, CORNERS_PROOF).to_bytes();
    for length in 1..bytes.len() {
        let error = Certificate::from_bytes(&bytes[..length]).unwrap_err();
        assert!(
            error
                .to_string()
                .contains(&format!("truncated: it ends at byte {length}")),
            "{error}"
        );
    }
    for bit in 0..8 * bytes.len() {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(Certificate::from_bytes(&damaged).is_err(), "bit {bit}");
    }
    assert!(matches!(
        Certificate::from_bytes(&[bytes.as_slice(), b"\n"].concat()),
        Err(Error::Damaged { .. })
    ));
}

#[test]
fn a_strategy_that_stops_early_or_runs_on() {
    let unreadable = |reason: &str| Flaw::Unreadable(reason.into());
    assert_flaw(
        &certificate(TRAP, Conclusion::Loss, "1 29-25 1"),
        &unreadable("it ends too soon"),
        "W:WK22:BK25",
        1,
    );
    let runs_on = certificate(TRAP, Conclusion::Loss, &format!("{TRAP_PROOF} end"));
    assert_flaw(
        &runs_on,
        &unreadable("it goes on after its last node"),
        TRAP,
        0,
    );
}

#[test]
fn memory_is_bounded_whatever_the_file_claims() {
    let countless = certificate(TRAP, Conclusion::Loss, "4294967295 29-25 1 22x29 end");
    assert_flaw(
        &countless,
        &Flaw::Unreadable("it ends too soon".into()),
        TRAP,
        0,
    );

    // A few hundred bytes that unpack to a path of a million legal moves.
    let endless = certificate(
        CORNERS,
        Conclusion::AtLeastDraw,
        ["1 32-28 2 1-5 1 28-32 2 5-1"; 250_000].join(" ").as_str(),
    );
    assert!(endless.to_bytes().len() < 2000);
    assert!(matches!(checked(&endless), Err(Error::Memory(MEMORY))));
}

#[test]
fn a_certificate_of_the_first_release_still_passes() {
    let stored = Certificate::from_bytes(include_bytes!("../fixtures/draw-v1.cert")).unwrap();
    assert_eq!(
        (stored.root().fen().as_str(), stored.conclusion()),
        ("W:WK18:BK29,K30", Conclusion::Draw)
    );
    assert!(checked(&stored).unwrap().table_leaves > 0);
}

/// Ten flying kings a side have billions of ways to play their captures out.
#[test]
fn a_crowded_leaf_passes_the_limit_and_can_be_cancelled() {
    let fen = "W:WK15,K16,K17,K18,K22,K25,K30,K31,K7,K9:BK11,K14,K2,K23,K29,K3,K32,K5,K6,K8";
    let root = Position::from_fen(Variant::Russian, fen).unwrap();
    let crowded = of_strategies(root, Conclusion::Win, vec![strategy("table")]);
    let (tables, cancel) = (
        Tables::open("none", Variant::Russian).unwrap(),
        Cancel::default(),
    );
    let refusal = Checker::new(&tables, MEMORY).check(&crowded);
    assert!(
        matches!(refusal, Err(Error::TooManyCaptures(_))),
        "{refusal:?}"
    );
    cancel.cancel();
    let stopped = (Checker::new(&tables, MEMORY).watched(cancel, |_, _| {})).check(&crowded);
    assert!(matches!(stopped, Err(Error::Stopped)), "{stopped:?}");
}
