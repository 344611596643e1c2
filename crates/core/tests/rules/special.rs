//! A small position for each rule in which the games differ.

use crownhead_core::Variant::{self, *};
use crownhead_core::{Duplicates, Value};

use crate::{legal_moves, position};

#[track_caller]
fn assert_moves(variant: Variant, fen: &str, expected: &[&str]) {
    assert_eq!(legal_moves(&position(variant, fen)), expected, "{variant}");
}

#[track_caller]
fn assert_only_result(variant: Variant, fen: &str, expected: &str) {
    let results = Duplicates::Merged.successors(&position(variant, fen));
    assert_eq!(results, [position(variant, expected)], "{variant}");
}

#[test]
fn men_capture_backward_only_in_some_games() {
    let fen = "W:Wd4:Bc3";
    for variant in [Russian, Brazilian, GermanMajority] {
        assert_moves(variant, fen, &["d4xb2"]);
    }
    for variant in [German, Czech] {
        assert_moves(variant, fen, &["d4-c5", "d4-e5"]);
    }
    assert_moves(Pool, fen, &["18x25"]);
    assert_moves(English, fen, &["18-14", "18-15"]);
}

#[test]
fn kings_step_fly_or_halt() {
    let fen = "W:WKa1:Be5";
    assert_moves(English, fen, &["29-25"]);
    assert_moves(German, fen, &["a1xf6"]);
    assert_moves(Russian, fen, &["a1xf6", "a1xg7", "a1xh8"]);
}

#[test]
fn a_flying_king_must_land_where_it_can_go_on() {
    assert_moves(Russian, "W:WKa1:Bc3,f4", &["a1xe5xg3", "a1xe5xh2"]);
}

#[test]
fn a_jumped_piece_blocks_until_the_move_ends() {
    // From f2 the king would go on to take b6, were the first victim not still on d4.
    let moves = legal_moves(&position(Brazilian, "W:WKa1:Bd4,g5,g3,b6"));
    assert_eq!(moves, ["a1xf6xh4xe1", "a1xf6xh4xf2"]);
}

#[test]
fn the_majority_rule_holds_only_in_some_games() {
    let fen = "W:Wa1,h2:Bb2,d4,g3";
    for variant in [Russian, German, Czech] {
        assert_moves(variant, fen, &["a1xc3xe5", "h2xf4"]);
    }
    for variant in [Brazilian, GermanMajority] {
        assert_moves(variant, fen, &["a1xc3xe5"]);
    }
    assert_moves(International, "W:W45,46:B32,40,41", &["46x37x28"]);
}

#[test]
fn a_man_on_the_far_row_stops_passes_or_goes_on_as_a_king() {
    let fen = "W:Wb6:Bc7,e7";
    for variant in [English, German, GermanMajority, Czech] {
        assert_only_result(variant, fen, "B:WKd8:Be7");
    }
    for variant in [Brazilian, Pool] {
        assert_only_result(variant, fen, "B:Wf6:B");
    }
    assert_only_result(Russian, "W:Wb6:Bc7,g5", "B:WKh4:B");
    assert_only_result(Brazilian, "W:Wb6:Bc7,g5", "B:WKd8:Bg5");
}

#[test]
fn a_czech_king_captures_before_a_man_does() {
    assert_moves(Czech, "W:Wa1,Kh6:Bb2,d4,g7", &["h6xf8"]);
}

#[test]
fn spanish_takes_most_pieces_and_then_most_kings() {
    assert_only_result(Spanish, "W:Wd3:BKc4,e4", "B:Wb5:Be4");
    assert_only_result(Spanish, "W:Wd3:BKc4,e4,g6", "B:Wh7:BKc4");
}

#[test]
fn an_italian_man_never_takes_a_king() {
    assert_only_result(Italian, "W:Wd3:BKc4,e4", "B:Wf5:BKc4");
}

#[test]
fn italian_prefers_pieces_then_a_king_then_kings_then_the_earliest_king() {
    assert_only_result(Italian, "W:WKb1,h1:Bc2,g2,g4", "B:WKb1,h5:Bc2");
    assert_only_result(Italian, "W:WKb1,h1:Bc2,g2", "B:WKd3,h1:Bg2");
    assert_only_result(Italian, "W:WKd3:BKc4,e4", "B:WKb5:Be4");
    assert_only_result(Italian, "W:WKd1:BKc2,c4,e2,Kg4", "B:WKd5:Be2,Kg4");
}

#[test]
fn turkish_men_go_forward_and_sideways() {
    assert_moves(Turkish, "W:Wd4:Bd3,h7", &["d4-c4", "d4-d5", "d4-e4"]);
    assert_moves(Turkish, "W:Wd4:Be4,h7", &["d4xf4"]);
}

#[test]
fn a_turkish_victim_leaves_at_once() {
    // The last jump passes over c2, where the first victim stood.
    assert_only_result(Turkish, "W:WKc1:Bc2,d4,e3,b2", "B:WKa2:B");
}

#[test]
fn a_turkish_king_does_not_turn_straight_back() {
    assert_moves(Turkish, "W:WKd4:Bb4,g4", &["d4xa4", "d4xh4"]);
}

#[test]
fn a_turkish_man_finishes_its_capture_before_it_is_crowned() {
    assert_only_result(Turkish, "W:Wc6:Bc7,d8,e5", "B:WKe8:Be5");
}

#[test]
fn turkish_one_against_one_is_drawn_unless_the_mover_captures() {
    let level = position(Turkish, "W:WKa1:Bh7");
    assert!(level.moves().is_empty());
    assert_eq!(level.value_without_moves(), Value::Draw);
    assert_moves(Turkish, "W:WKa1:Ba7", &["a1xa8"]);
}

#[test]
fn the_royal_piece_moves_as_a_king_and_its_loss_ends_the_game() {
    assert_moves(Philosophy, "W:WRa3:BRe9", &["a3-b2", "a3-b4"]);
    assert_only_result(Philosophy, "W:WRe1,c5:BRd6,a9", "B:WRe1,e7:Ba9");
    let lost = position(Philosophy, "B:WRe1,e7:Ba9");
    assert!(lost.moves().is_empty());
    assert_eq!(lost.value_without_moves(), Value::Loss);
}

#[test]
fn a_loop_is_one_move_with_two_routes() {
    let circle = position(English, "B:W6,7,14,15:BK2");
    assert_eq!(Duplicates::Kept.successors(&circle).len(), 2);
    assert_only_result(English, &circle.fen(), "W:W:BK2");
}
