//! Prose neither hides a record nor gives a false verdict.

use crownhead_core::Color;
use crownhead_pdn::{Cause, Record, RecordFault};

use crate::{moves, one, played, read, records};

const PROBLEM: &str = "[FEN \"W:WK6,K9:BK15\"]";

/// The first position of each record, or its fault.
fn starts(file: &str) -> Vec<Result<String, Cause>> {
    let start = |record: Result<Record, RecordFault>| Ok(record?.replay(None)?.start.fen());
    let starts = read(file).into_iter().map(start);
    starts
        .map(|start| start.map_err(|fault: RecordFault| *fault.cause))
        .collect()
}

fn has_claim(record: &Record) -> bool {
    record
        .replay(None)
        .unwrap()
        .claim_for(Color::White)
        .is_some()
}

#[test]
fn a_forfeit_claims_nothing_and_spares_the_next_record() {
    for ending in [
        "1-0 White forfeits",
        "1-0 on time",
        "1-0 (time)",
        "1-0\n{forfeit}",
        "1-0\n\n{forfeit}\n",
        "{Time} 1-0",
        "{White's flag} 1-0",
        "*\nWhite lost the game on time",
        "1-0 ff",
        "Whiteoversteppedthetimecontrol. 1-0",
    ] {
        let game = format!("[Result \"1-0\"] {PROBLEM} 1. 6-1 {ending}");
        assert!(!has_claim(&one(&game)), "{ending}");
        for gap in ["\n", "\n\n"] {
            let file = records(format!("{game}{gap}{PROBLEM} 0-1"));
            assert_eq!(
                Vec::from_iter(file.iter().map(has_claim)),
                [false, true],
                "{ending}"
            );
        }
    }
    for ending in [
        "1-0 White resigns",
        "{a common time to resign} 1-0",
        "1-0\n\n{forfeit}\n[Event \"b\"] *",
    ] {
        assert!(
            has_claim(&records(format!("{PROBLEM} 1. 6-1 {ending}"))[0]),
            "{ending}"
        );
    }
}

#[test]
fn a_termination_is_read_by_its_words() {
    let claims = |reason| has_claim(&one(format!("[Termination \"{reason}\"] {PROBLEM} 1-0")));
    for reason in [
        "Abnormal",
        "not normal",
        "Disagreement",
        "Withdrawn",
        "Technical win",
    ] {
        assert!(!claims(reason), "{reason}");
    }
    assert!(claims("Stalemate") && claims("No legal moves"));
}

#[test]
fn a_bare_fen_behind_a_tagged_problem_is_the_next() {
    for between in ["wins\nNo. 2\n", "\n\n", "\n2) ", "15-10 (15-11)\n"] {
        for after in ["", "\n6-1 1-0", "\n1. 6-1"] {
            let file = format!("{PROBLEM} 1. 6-1 {between}W:WK6:BK14,K15{after}");
            let expected = ["W:WK6,K9:BK15", "W:WK6:BK14,K15"].map(|fen| Ok(fen.to_owned()));
            assert_eq!(starts(&file), expected, "{file}");
        }
    }
    let diagrams = format!("{PROBLEM} 6-1\n\nDiagram\nB:WK1,K9:BK15\n15-10\nW:WK1,K9:BK10 1-5");
    assert_eq!(moves(&one(diagrams)), "6-1 15-10 1-5");
}

#[test]
fn a_problem_in_words_is_reported_between_others() {
    let file = format!("{PROBLEM} 6-1\n\nNo. 2\nWhite K19 K23, Black 12 K28\n\nNo. 3\nW:WK6:BK16");
    let found = starts(&file);
    assert!(
        matches!(found[..], [Ok(_), Err(Cause::PositionInProse(_)), Ok(_)]),
        "{found:?}"
    );
    for title in ["White K6 K9, Black K15", "White 5, Black 3\nThe match"] {
        one(format!("{title}\n{PROBLEM} 6-1"));
    }
}

#[test]
fn moves_without_separators_are_reported() {
    for game in [
        "1. 11 15 23 19 2. 8 11 22 17 *",
        "1. 1115 2319 *",
        "11 15 23 19",
        "Game two: 1. 11 15",
    ] {
        let found = starts(&format!("[Event \"a\"] 9-13 *\n\n{game}"));
        assert!(
            matches!(found[..], [Ok(_), Err(Cause::Move(_))]),
            "{game}: {found:?}"
        );
    }
    for title in ["27.12.2026 14 games", "1. 100 problems"] {
        assert_eq!(moves(&one(format!("{title}\n[Event \"a\"] 9-13"))), "9-13");
    }
}

#[test]
fn a_mistyped_fen_is_reported() {
    for fen in [
        "W;WK6,K9;BK14",
        "W WK6,K9 BK14",
        "w.w21-32.b1-12",
        "X:WK6:BK14",
        "W;Wc3;Bf6",
    ] {
        let found = starts(&format!("W:WK6,K9:BK15\n{fen}\nW:WK6,K9:BK16"));
        assert!(
            matches!(found[..], [Ok(_), Err(Cause::Fen(_)), Ok(_)]),
            "{fen}: {found:?}"
        );
        let found = starts(&format!("[Event \"x\"]\n{fen}\n0-1"));
        assert!(
            matches!(found[..], [Err(Cause::Fen(_))]),
            "{fen}: {found:?}"
        );
    }
}

#[test]
fn a_move_inside_a_sentence_is_reported() {
    for (text, mentioned) in [
        ("White wins, but not by 6-10.", "6-10"),
        ("White wins, but not by 1. 6-10", "6-10"),
        ("White wins, but not\n6-10", "6-10"),
        ("Not: 6-10", "6-10"),
        ("White wins. 6-10 would lose", "6-10"),
        ("1. 6-1 15-10 and White wins, but not 1-6", "1-6"),
        ("1. 6-1 expecting 15-10", "15-10"),
    ] {
        let found = starts(&format!("{PROBLEM} {text} 0-1\n{PROBLEM}"));
        assert_eq!(
            found[0],
            Err(Cause::MoveInProse(mentioned.to_owned())),
            "{text}"
        );
        assert!(matches!(found[1..], [Ok(_)]), "{text}");
    }
    for text in [
        "Solution: 6-1 15-10",
        "White to win\n6-1 15-10",
        "White to win 1. 6-1 15-10",
        "6-1 Not bad. 15-10",
        "6-1 {but not} 15-10",
        "6-1a 15-10",
    ] {
        let game = one(format!("{PROBLEM} {text}")).replay(None).unwrap();
        assert_eq!(played(&game.plies), "6-1 15-10", "{text}");
    }
}

#[test]
fn numbered_openings_of_two_moves_are_records() {
    let openings = ["11-15 23-19", "9-13 22-18", "10-14 24-20"];
    for labels in [
        ["1", "2", "3"],
        ["1)", "2)", "3)"],
        ["#1:", "#2:", "#3:"],
        ["002", "3)", "#4:"],
    ] {
        let lines = labels
            .iter()
            .zip(openings)
            .map(|(label, line)| format!("{label} {line}\n"));
        let file: String = lines.collect();
        assert_eq!(
            Vec::from_iter(records(&file).iter().map(moves)),
            openings,
            "{file}"
        );
    }
    let game = one("1 11-15 23-19\n2 9-13 22-18\n3 15x22 25x18");
    assert_eq!(game.replay(None).unwrap().plies.len(), 6);
    assert!(one("1. 11-15 22-18\n2. 9-13 24-20").replay(None).is_err());
}
