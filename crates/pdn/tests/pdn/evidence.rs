//! The game of a file whose tags name none.

use crownhead_core::Variant::{self, *};
use crownhead_pdn::{Reader, RecordFault};

/// Legal wherever the board is English.
const ANY: &str = "[FEN \"W:WK29:BK3\"] 29-25 3-7 *\n";
/// A king flies, once.
const SLIP: &str = "[FEN \"W:WK29:BK3\"] 29-18 *\n";
const FLIGHT: &str = "[FEN \"W:WK29:BK3\"] 29-18 3-12 18-4 *\n";

fn games(file: &str) -> Vec<Result<Vec<Variant>, RecordFault>> {
    let mut reader = Reader::new(file.as_bytes());
    let mut evidence = reader.evidence().unwrap();
    let replay = |record| {
        evidence.add(&record);
        let games = evidence.replay(&record)?;
        Ok(games.iter().map(|game| game.start.variant()).collect())
    };
    reader.map(Result::unwrap).map(replay).collect()
}

fn first(file: &str) -> Vec<Variant> {
    games(file).remove(0).expect(file)
}

#[test]
fn numbered_squares_are_english_until_that_fails() {
    assert_eq!(first(ANY), [English]);
    assert_eq!(first("11-15 23-19"), [English]);
    assert_eq!(first("1. 32-28 19-23"), [International]);
    assert_eq!(first("W:W30:B3\nW:W31-50:B1-20"), [International]);
    assert_eq!(first("1. 21-18 10-14 2. 23-19")[0], Italian);
    for file in [format!("{ANY}{FLIGHT}"), format!("{ANY}{SLIP}{SLIP}")] {
        let games = first(&file);
        assert!(
            games.contains(&Pool) && !games.contains(&English),
            "{games:?}"
        );
    }
}

#[test]
fn one_slip_is_reported_and_casts_doubt() {
    let [sound, slip] = games(&format!("{ANY}{SLIP}")).try_into().unwrap();
    let sound = sound.unwrap();
    assert!(sound[0] == English && sound.contains(&Pool));
    assert!(slip.unwrap_err().replays_as.contains(&Pool));
}

#[test]
fn a_mistyped_position_does_not_move_a_file_to_another_board() {
    let many = ANY.repeat(10);
    for slip in ["W:W33:B4", "W:W30:B29"] {
        assert_eq!(first(&format!("{many}[FEN \"{slip}\"]")), [English]);
    }
    let lettered = "[FEN \"W:Wc3:Bf6\"] *\n".repeat(10);
    for slip in ["W:Wc4:Bf6", "W:Wb8:Bf6"] {
        assert_eq!(
            first(&format!("{lettered}[FEN \"{slip}\"]")),
            first(&lettered)
        );
    }
}

#[test]
fn coordinates_leave_every_game_that_fits() {
    let step = "[FEN \"W:WKc1,Ke1:BKh8\"] c1-d2 h8-g7 *\n";
    let flight = "[FEN \"W:WKc1,Ke1:BKh8\"] c1-h6 h8-a1 *\n";
    let no_backward_capture = "[FEN \"W:Wd4:Bc3,h8\"] d4-e5 *\n";
    let far_landing = "[FEN \"W:WKa1:Bc3,h6\"] a1xf6 *\n";
    assert!(first(step).contains(&English) && first(step).contains(&Czech));
    let flying = [Russian, German, GermanMajority, Brazilian, Czech, Pool];
    assert_eq!(first(&format!("{step}{flight}")), flying);
    assert_eq!(
        first(&format!("{step}{no_backward_capture}{far_landing}")),
        [Czech]
    );
    assert!(!first("1. c3-d4 b6-c5 2. d4:b6").contains(&English));
    assert_eq!(first("1. a3-a4 h6-h5"), [Turkish]);
}

#[test]
fn the_tag_of_the_first_record_is_evidence() {
    let lettered = games("[GameType \"29\"] c3-d4 *\n[Event \"b\"] e3-f4 *");
    assert_eq!(lettered[1], Ok(vec![Czech]));
    let numbered = games(&format!("[GameType \"22\"] 22-18 *\n{ANY}"));
    assert_eq!(numbered[1], Ok(vec![English, Italian]));
    assert_eq!(
        games(&format!("[GameType \"25\"] *\n{ANY}"))[1],
        Ok(vec![English])
    );
}

#[test]
fn a_fault_is_found_in_the_game_that_goes_furthest() {
    for (text, variant) in [
        ("32-28 19-23 28-22", International),
        ("a3-a4 h6-h5 a4-a6", Turkish),
    ] {
        let fault = games(text).remove(0).unwrap_err();
        assert_eq!((fault.read_as, fault.ply), (Some(variant), Some(3)));
    }
}

#[test]
fn records_beyond_the_look_ahead_count_as_they_come() {
    let tagged = format!("[GameType \"25\"] {{{}}} *\n", "a".repeat(1 << 19));
    let games = games(&format!("{}32-28 19-23", tagged.repeat(4)));
    assert_eq!(games[4], Ok(vec![International]));
}
