//! Text that looks like a move or a position is played or reported, never taken for prose.

use crownhead_core::Variant::{self, English, Russian};
use crownhead_pdn::Record;

use crate::{moves, one, played, records};

fn line(variant: Variant, text: &str) -> String {
    played(&one(text).replay(variant).expect(text).plies)
}

fn refusal(text: &str) -> String {
    one(text).replay(English).expect_err(text).to_string()
}

/// The first position and the moves of each record.
fn summaries(file: &str) -> Vec<String> {
    let summary = |record: &Record| {
        let game = record.replay(English).expect(file);
        format!("{} {}", game.start, played(&game.plies))
            .trim_end()
            .to_owned()
    };
    records(file).iter().map(summary).collect()
}

#[test]
fn short_and_cyrillic_moves_are_played() {
    for text in [
        "1. cd4 bc5 2. d:b6 a:c5",
        "1.cd4 bc5! 2.dxb6 axc5?",
        "cd4 b-c5 db6 a7c5",
        "[Event \"x\"] сd4 bс5 d:b6 а:с5",
        "1. с3-d4 b6-с5 2. d4хb6 А7:С5",
        "Партия 1: с3-d4 b6-с5 d4:b6 а7:с5",
    ] {
        assert_eq!(line(Russian, text), "c3-d4 b6-c5 d4xb6 a7xc5", "{text}");
    }
    assert_eq!(line(English, "cd4 bc5"), "11-15 24-19");
}

#[test]
fn a_later_move_settles_a_short_one() {
    let start = "[FEN \"W:Wc3,Kc5:Bh6\"] cd4";
    let fault = one(start).replay(Russian).unwrap_err().to_string();
    assert!(fault.contains("ambiguous"), "{fault}");
    assert_eq!(
        line(Russian, &format!("{start} hg5 c3-b4")),
        "c5-d4 h6-g5 c3-b4"
    );
}

#[test]
fn a_letter_for_the_piece_hides_no_move() {
    for text in [
        "K18-14 K9xK18",
        "1.k18-14 k9x18",
        "К18-14 К9:18",
        "D18-14 9x18K",
        "W18-14 B9x18",
        "Kd4-c5 Kb6xd4",
        "K 18-14 K 9x18",
    ] {
        let record = format!("[FEN \"W:WK18:BK9\"] {text}");
        assert_eq!(line(English, &record), "18-14 9x18", "{text}");
    }
}

#[test]
fn what_stands_around_a_move_does_not_hide_it() {
    for text in [
        "11-15,23-19,8-11",
        "11-15;23-19;8-11.",
        "Moves:1.11-15 23-19 2.8-11",
        "11-15 - 23-19 - 8-11",
        "Game 1: 11-15 23-19 8-11",
        "Game 12. 11-15 23-19 8-11",
        "Black: 11-15\nWhite: 23-19\nBlack: 8-11",
        "11-15 then23-19 «8-11»",
        "11-15 →23-19 /8-11",
        "1 11-15 23-19\n2 8-11",
        "1) 11-15 23-19 2) 8-11",
        "１１－１５ ２３－１９ ８－１１",
        "Games 1-20\n1. 11-15 23-19 2. 8-11",
        "Games 11-15\n[Event \"x\"] 11-15 23-19 8-11",
        "[Event \"x\"] 11-15 as on 2024-01-02, a 3-move game in 1946. Then 23-19 8-11",
    ] {
        assert_eq!(line(English, text), "11-15 23-19 8-11", "{text}");
    }
}

#[test]
fn what_may_be_a_move_is_reported() {
    for word in [
        "Z3-19", "l3-l9", "23=19", "23_19", "23-", "zf4", "f4", "ж3-d4", "f:g", "#2/23-19",
    ] {
        let message = refusal(&format!("[Event \"x\"] 1. 11-15 {word} *"));
        assert!(
            message.contains("ply 2") && message.contains(word),
            "{message}"
        );
    }
    for text in [
        "1. ll-l5",
        "1. cd",
        "[Event \"x\"] 1. 11-15 best is 23-l9",
        "11-l5 23-19",
    ] {
        assert!(refusal(text).contains("is not a move"), "{text}");
    }
}

#[test]
fn a_fen_in_no_tag_is_the_position() {
    for text in [
        "W:W22,23:B10 22-18",
        "[Event \"x\"]\n\nW:W22,23:B10.\n\n1. 22-18 0-1",
        "w: w22, 23 : b10\n22-18",
        "FEN: W:W22,23:B10\n22-18",
        "[Event \"x\"] FEN \"W:W22,23:B10\" 22-18",
        "[Event \"x\"] (W:W22,23:B10) 22-18",
        "[W:W22,23:B10] 22-18",
        "Problem 3. W:W22,23:B10, White to play\n22-18",
        "Problem 3) W:W:W22,23:B10\n22-18",
        "12 W:W22,23:B10 22-18",
        "W:W22,23:B10\n[Event \"x\"]\n22-18",
        "[FEN \"W:W23,22:B10\"]\nW:W22,23:B10\n22-18",
        "[Setup \"W:W22,23:B10\"] 22-18",
    ] {
        assert_eq!(summaries(text), ["W:W22,23:B10 22-18"], "{text}");
    }
}

#[test]
fn a_faulty_position_is_no_prose() {
    for (text, cause) in [
        ("W:W22:B22", "used twice"),
        ("W:W22", "Black's pieces are missing"),
        ("W22:B10", "side to move is missing"),
        ("?:W22:B10", "side to move is missing"),
        ("W:W22:B10 11", "is not a move"),
        ("{W:W22:B10}", "seems to give a position"),
        (
            "White: 22, K23\nBlack men on 10",
            "seems to give a position",
        ),
        ("[FEN \"W:W22:B10\"] [FEN \"W:W23:B10\"]", "two positions"),
    ] {
        let message = refusal(&format!("[Event \"x\"]\n{text}\n0-1"));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn each_position_of_a_list_is_a_record() {
    for file in [
        "W:W22:B10\nB:W23:B11",
        "[FEN \"W:W22:B10\"] *\n[FEN \"B:W23:B11\"] *",
        "[FEN \"W:W22:B10\"]\n[FEN \"B:W23:B11\"]",
        "Endings\n1) W:W22:B10 White wins\n2) B:W23:B11 draws",
        "No. 1: W:W22:B10\n\nNo. 2: B:W23:B11",
        "W:W22:B10\n\n[Event \"x\"] [FEN \"B:W23:B11\"]",
    ] {
        assert_eq!(summaries(file), ["W:W22:B10", "B:W23:B11"], "{file}");
    }
    let solved = summaries("[Event \"x\"]\nW:W22:B10\n22-18\nB:W23:B11\n11-15");
    assert_eq!(solved, ["W:W22:B10 22-18", "B:W23:B11 11-15"]);
}

#[test]
fn a_diagram_does_not_end_a_game() {
    let game = line(
        English,
        "[Event \"x\"] 1. 11-15\nW:W21-32:B1-10,12,15\n23-19",
    );
    assert_eq!(game, "11-15 23-19");
}

#[test]
fn each_opening_of_a_list_is_a_record() {
    for file in [
        "001 11-15 23-19 8-11\n002 10-14 24-20 7-10\n12-16 21-17 9-14",
        "Ballots\n1. 11-15 23-19 8-11\n2. 10-14 24-20 7-10\n3. 12-16 21-17 9-14",
        "#1 11-15 23-19 8-11 Old Fourteenth\n#2 10-14 24-20 7-10\n\n#3 12-16 21-17 9-14",
        "11-15 23-19 8-11\n10-14 24-20 7-10\n12-16 21-17 9-14",
    ] {
        let lines: Vec<_> = records(file).iter().map(moves).collect();
        assert_eq!(
            lines,
            ["11-15 23-19 8-11", "10-14 24-20 7-10", "12-16 21-17 9-14"],
            "{file}"
        );
    }
    for game in [
        "11-15 23-19 8-11\n22-17 9-13",
        "1. 11-15 23-19\n2. 9-13 22-17\n3. 13x22",
    ] {
        assert_eq!(one(game).replay(English).unwrap().plies.len(), 5);
    }
}

#[test]
fn a_repeated_fen_tag_is_one_record() {
    let (tags, fen) = ("[Event \"a\"]\n[GameType \"25\"]", "[FEN \"W:Wc3:Bb6\"]");
    for header in [
        format!("{tags}\n{fen}\n[Annotator \"b\"]\n{fen}\n[SetUp \"1\"]"),
        format!("{tags}\n[SetUp \"1\"]\n{fen}\n[SetUp \"1\"]\n{fen}"),
        format!("{fen}\n{tags}\n[fen \"W:W22:B9.\"]"),
        format!("{tags}\n{fen}\n\n{fen}"),
        format!("{tags}\n{fen}\n{tags}\n{fen}"),
        format!("{tags}\n[FEN \"\"]\n{fen}"),
    ] {
        let game = one(format!("{header}\n1. c3-d4 2-0"))
            .replay(None)
            .expect(&header);
        assert_eq!(
            (game.start.variant(), &*game.end.fen()),
            (Russian, "B:Wd4:Bb6")
        );
    }
}

#[test]
fn spaces_in_a_short_move_do_not_hide_it() {
    for capture in [
        "d : f6",
        "d: f6",
        "d :f6",
        "d x f6",
        "d - f6",
        "a: d4:f6",
        "b - d4-f6",
    ] {
        let text = format!("1. cd4 fe5 2. {capture} g : e5");
        assert_eq!(line(Russian, &text), "c3-d4 f6-e5 d4xf6 g7xe5", "{text}");
    }
    for split in ["d f6", "d ; f6"] {
        let record = one(format!("1. cd4 fe5 2. {split} *"));
        assert_eq!(record.replay(Russian).unwrap_err().ply, Some(3), "{split}");
    }
}

#[test]
fn replies_in_brackets_are_played_only_where_they_can_be_no_variations() {
    for (text, expected) in [
        (
            "11-15 (23-19) 8-11 (22-17!) 4-8",
            "11-15 23-19 8-11 22-17 4-8",
        ),
        (
            "1. 11-15 (23-19) 2. 8-11 (9-13 22-17) (22-17)",
            "11-15 23-19 8-11 22-17",
        ),
        (
            "[FEN \"W:W22,23:B1,2\"] (22-18) 1-5 (23-19)",
            "22-18 1-5 23-19",
        ),
        ("11-15 (9-13) 23-19 (22-18)", "11-15 23-19"),
    ] {
        assert_eq!(line(English, text), expected);
    }
    let slip = refusal("[GameType \"21\"] 11-15 (23-19) 8-11 (22-17) 4-9");
    assert!(slip.contains("ply 5"), "{slip}");
}

#[test]
fn a_capture_may_list_its_victims() {
    let fork = "[FEN \"B:W14,15,22,23:B10\"]";
    assert_eq!(line(English, &format!("{fork} 10x26x23x15")), "10x19x26");
    assert!(refusal(&format!("{fork} 10x26x14x23")).contains("illegal"));
}

#[test]
fn a_tag_needs_no_quotes_but_a_remark_in_brackets_is_no_tag() {
    let file = "[White Doe, Jan]\n[FEN W:W22:B10]\n[Black 'Roe']\n22-18\n[Black resigns]\n\n[Event b]\n9-13";
    let [first, second] = records(file).try_into().unwrap();
    let tags = Vec::from_iter(first.tags.iter().map(|tag| &*tag.value));
    assert_eq!(tags, ["Doe, Jan", "W:W22:B10", "Roe"]);
    assert_eq!((second.tag("Event"), second.tags.len()), (Some("b"), 1));
}

#[test]
fn a_declared_numbering_is_followed_unless_the_moves_belie_it() {
    for (text, start, expected) in [
        (
            "[GameType \"23,W,8,8,N2,0\"] 22-18 11-15 18x11",
            None,
            "11-15 22-18 15x22",
        ),
        (
            "[GameType \"24,W,8,8,N2,0\"] 23-19 10-15 19x10",
            None,
            "11-15 22-19 15x22",
        ),
        (
            "[GameType \"24,W,8,8,N2,0\"] [FEN \"W:W23,K3-5:B1\"] 23-19",
            Some("W:W11,K25,K31,K32:B29"),
            "11-15",
        ),
        ("[GameType \"23,W,8,8,N2,0\"] 11-15", None, "11-15"),
        (
            "[GameType \"20,W,10,10,N1,0\"] [FEN \"W:WK28:BK5\"]",
            Some("W:WK28:BK5"),
            "",
        ),
    ] {
        let mut record = one(text);
        let game = record.replay(None).expect(text);
        assert_eq!(played(&game.plies), expected);
        assert!(
            start.is_none_or(|start| start == game.start.fen()),
            "{}",
            game.start
        );
        record.standardize(English);
        assert_eq!(one(record.to_string()).replay(None).unwrap().end, game.end);
    }
}
