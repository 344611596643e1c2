//! Variations and move numbers.

use crate::{one, played};

/// Each variation's ply in the main line, its moves and any fault.
fn variations(text: &str) -> Vec<String> {
    let record = one(text);
    let game = record.replay(None).expect(text);
    let describe = |variation: &crownhead_pdn::ReplayedVariation| {
        let fault = variation
            .fault
            .as_ref()
            .map(|fault| format!(" {}", fault.cause));
        format!(
            "{}: {}{}",
            variation.main_ply,
            played(&variation.plies),
            fault.unwrap_or_default()
        )
    };
    record.variations(&game).iter().map(describe).collect()
}

#[test]
fn a_variation_replaces_the_move_before_it() {
    let nested = variations("11-15 23-19 (22-18 15x22 25x18 (26x17)) (24-20) 8-11 (9-14)");
    assert_eq!(
        nested,
        ["2: 22-18 15x22 25x18", "2: 26x17", "2: 24-20", "3: 9-14"]
    );
    assert_eq!(
        variations("(9-13) 11-15 (/FEN \"W:W22:B10\"/ 22-18)"),
        ["1: 9-13", "1: 22-18"]
    );
}

#[test]
fn a_variation_may_go_on_from_the_end_or_from_its_number() {
    assert_eq!(variations("11-15 23-19 (8-11 22-17)"), ["3: 8-11 22-17"]);
    assert_eq!(
        variations("1. 11-15 23-19 (1. 9-13) (2. 9-14) 2. 8-11"),
        ["1: 9-13", "3: 9-14"]
    );
}

#[test]
fn a_faulty_variation_is_named_and_spares_the_rest() {
    let found = variations("11-15 23-19 (22-18 9-13 (9-14)) (9-14) (2l-17) (21-17) 8-11");
    assert_eq!(found.len(), 4, "{found:?}");
    assert_eq!(
        found[0],
        "2: 22-18 \"9-13\" is illegal; the only legal move is 15x22"
    );
    assert!(found[1].contains("\"9-14\" is illegal"));
    assert!(found[2].contains("\"2l-17\" is not a move"));
    assert_eq!(found[3], "2: 21-17");
}

#[test]
fn moves_are_cited_by_their_printed_numbers() {
    let numbers = |text: &str| {
        let plies = one(text).replay(None).unwrap().plies;
        Vec::from_iter(plies.iter().map(|ply| ply.number.to_string())).join(" ")
    };
    let ending = "[FEN \"W:W30:B3\"]";
    assert_eq!(numbers("11-15 23-19 8-11"), "1. 1... 2.");
    assert_eq!(numbers(&format!("{ending} 30-26 3-7")), "1... 2.");
    assert_eq!(
        numbers(&format!("{ending} 1. 30-26 1. 3-7 26-22")),
        "1. 1... 2."
    );
    assert_eq!(numbers(&format!("{ending} 41. ... 30-26 3-7")), "41... 42.");
}
