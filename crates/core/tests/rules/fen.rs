//! Squares and positions as people type them.

use crownhead_core::Variant::{self, *};
use crownhead_core::{FenFault, Position};

use crate::position;

#[test]
fn harmless_spellings_give_the_same_position() {
    let clean = "W:WK19,K23:B12,K28";
    for typed in [
        "W:WK19,K23:B12,K28.",
        "w:wk19,k23:b12,k28",
        " W : W K19, K23 : B 12, K28 ",
        "W:BK28,12:WK23,K19",
        "[FEN \"W:WK19,K23:B12,K28\"]",
        "FEN: “W:WK19,K23:B12,K28”",
        "W:WK19,K23:R12,K28",
        "W:W:WK19,K23:B12,K28",
        "w:w:B12,K28:WK19,K23:H0:F1",
        "W:WК19,К23:В12,К28",
        "Ｗ：ＷＫ１９，Ｋ２３：Ｂ１２，Ｋ２８",
        "[FEN \"W:WK19,K23:B12,K28\"] *",
        "W:WK19,K23:B12,K28. 0-1",
        "B:WK19,K23:B12,K32 32-28",
        "[FEN \"W:WK19,K27:B12,K32\"] 1. K27-23 32-28 1/2-1/2",
        "W:WK19,K23,:B12,K28",
        "W:WK19,K23:B12,K28:H0:F1",
        "W:WK 019 ,K23:B12–12,K28",
        "\u{feff}W:WK19,K23:B12,K28\r\n",
    ] {
        let read = Position::parse(English, typed).map(|position| position.fen());
        assert_eq!(read.as_deref(), Ok(clean), "{typed}");
    }
}

#[test]
fn an_empty_list_is_no_doubled_side() {
    for fen in ["W:W:B10", "B:W22:B"] {
        assert_eq!(position(English, fen).fen(), fen);
    }
    assert_eq!(position(English, "B:B:W22").fen(), "B:W22:B");
    assert_eq!(position(English, "W:W:W:B10").fen(), "W:W:B10");
}

#[test]
fn ranges_are_expanded() {
    let fen = |text| position(English, text).fen();
    assert_eq!(fen("B:W14-15,K22-23:BK1-K2"), "B:W14,15,K22,K23:BK1,K2");
}

#[test]
fn each_game_starts_in_its_own_notation() {
    for (variant, fen) in [
        (English, "B:W21-32:B1-12"),
        (Pool, "B:W21-32:B1-12"),
        (Spanish, "W:W1-12:B21-32"),
        (Italian, "W:W21-32:B1-12"),
        (Russian, "W:W21-32:B1-12"),
        (International, "W:W31-50:B1-20"),
        (English6x6, "B:W13-18:B1-6"),
    ] {
        assert_eq!(position(variant, fen), Position::start(variant));
    }
    let start = |variant| Position::start(variant).fen();
    assert!(start(Russian).starts_with("W:Wa1,c1,e1,g1,b2,"));
    assert!(start(Turkish).starts_with("W:Wa2,b2,"));
    assert!(start(Philosophy).starts_with("W:Wa1,c1,Re1,g1,i1,b2,"));
}

#[test]
fn square_one_lies_where_each_game_puts_it() {
    for (variant, corner) in [
        (English, "b8"),
        (Italian, "a8"),
        (Spanish, "h1"),
        (International, "b10"),
        (International6x6, "b6"),
    ] {
        let square = variant.parse_square(corner).unwrap();
        assert_eq!(variant.square_name(square).to_string(), "1", "{variant}");
    }
}

#[test]
fn errors_name_the_cause_in_the_notation_of_the_game() {
    for (variant, typed, cause) in [
        (English, "W:WK4,WK5,55:B4", "stray letter 'W'"),
        (English, "W:W19K:B4", "stray letter 'K'"),
        (English, "W:W30:B1 2", "without a comma"),
        (English, "W:W33:B4", "no square 33"),
        (English, "W:W0:B4", "no square 0"),
        (English, "W:W18:B18", "square 18 is used twice"),
        (English, "W:W18,K18:B1", "square 18 is used twice"),
        (English, "W:W2:B12", "write K2"),
        (English, "?:W29,13:B22,4", "side to move is missing"),
        (English, "W29,13:B22,4", "side to move is missing"),
        (English, "B22,4:W29,13", "side to move is missing"),
        (English, "W:W20-32:B1", "White has 13 pieces"),
        (English, "W::.", "board is empty"),
        (English, "B:W18", "Black's pieces are missing"),
        (English, "B:W18:B1:W19", "White's pieces are listed twice"),
        (English, "W:B:W22:B10", "both W: and B:"),
        (
            English,
            "W:W22:B10 11-12",
            "first move: \"11-12\" is illegal",
        ),
        (English, "B:18:B1", "must begin with its colour"),
        (English, "B:W18,K:B1", "square is missing after \"K\""),
        (English, "B:W20-18:B1", "range \"20-18\""),
        (English, "B:WR18:B1", "english has none"),
        (English, "11-15 11-16", "second move: \"11-16\" is illegal"),
        (English, "11-15 {22-18", "second move"),
        (English, "hello", "not a position"),
        (English, "", "not a position"),
        (Spanish, "W:W30:B12", "write K30"),
        (Russian, "W:Wb8:Bc7", "write Kb8"),
        (Russian, "W:Wa2:Bc7", "no square a2"),
        (Russian, "W:Wa1:b8", "mixed"),
        (Turkish, "W:W20:B9", "a1 to h8"),
        (Philosophy, "W:WRe1:Ba9", "Black has no royal piece"),
    ] {
        let message = Position::parse(variant, typed).unwrap_err().to_string();
        assert!(message.contains(cause), "{typed}: {message}");
    }
}

#[test]
fn a_position_of_another_board_suggests_its_game() {
    for (fen, home) in [
        ("W:W31-50:B1-20", Some(International)),
        ("W:Wa2:Bh7", Some(Turkish)),
        ("W:WRe1:BRe9", Some(Philosophy)),
        ("W:W51:B1", None),
    ] {
        let error = Position::from_fen(English, fen).unwrap_err();
        assert!(matches!(error.fault(), FenFault::NoSuchSquare(_)), "{fen}");
        assert_eq!(error.suggested_variant(), home, "{fen}");
    }
}

#[test]
fn game_types_are_those_of_the_pdn_standard() {
    let games: Vec<_> = (0..50).filter_map(Variant::from_game_type).collect();
    let standard = [
        International,
        English,
        Italian,
        Pool,
        Spanish,
        Russian,
        Brazilian,
        Czech,
        Turkish,
    ];
    assert_eq!(games, standard);
    assert_eq!(Czech.game_type(), Some(29));
}
