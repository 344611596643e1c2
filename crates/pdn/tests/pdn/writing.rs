use crownhead_core::{Position, Value, Variant};
use crownhead_pdn::{Item, Notation, ReadError, Reader, Record};

use crate::grammar::check;
use crate::{comments, moves, one};

#[test]
fn random_games_of_every_variant_read_back() {
    let mut random = fastrand::Rng::with_seed(1);
    for &variant in Variant::ALL.iter().cycle().take(30 * Variant::ALL.len()) {
        let mut position = Position::start(variant);
        let mut record = Record::of_position("Random", &position, Some(Value::Loss));
        let mut played = Vec::new();
        while let Some(&chosen) = random
            .choice(position.moves().iter())
            .filter(|_| played.len() < 150)
        {
            record
                .body
                .push(Notation::of(variant).item(&position, chosen));
            position = position.play(chosen);
            played.push(chosen);
        }
        let text = record.to_string();
        check(&text);
        let game = one(&text).replay(Variant::English).expect(&text);
        assert!(game.plies.iter().map(|ply| ply.played).eq(played), "{text}");
        assert_eq!(game.result_for(game.start.turn()), Some(Value::Loss));
        assert!(
            text.lines()
                .all(|line| line.len() < 80 || line.starts_with("[FEN"))
        );
    }
}

#[test]
fn no_text_breaks_out_of_its_place() {
    let pieces = [
        "\"",
        "]",
        "[",
        "\\",
        "}",
        "{",
        "\n",
        "\r",
        " ",
        "%",
        "”",
        "*",
        ")",
        "\u{1b}",
        " 9-14 ",
        "\n[Event \"x\"]\n",
    ];
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..5000 {
        let text: String = (0..6)
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        let mut record = one("9-13 22-18");
        record.set_tag("Event", &text);
        record.set_tag(&text, "y");
        record.body.insert(1, Item::Comment(text.clone()));
        let written = record.to_string();
        let again = one(&written);
        let expected = text
            .replace(['\n', '\r'], " ")
            .replace('\u{1b}', "\u{fffd}");
        assert_eq!(again.tag("Event"), Some(&*expected), "{written}");
        assert_eq!(
            (again.tags.len(), comments(&again).len()),
            (2, 1),
            "{written}"
        );
        assert_eq!(moves(&again), "9-13 22-18", "{written}");
        assert_eq!(
            written.lines().filter(|line| line.starts_with('[')).count(),
            2
        );
        assert!(!written.contains(['\u{1b}', '\r']));
    }
}

#[test]
fn a_result_is_written_once() {
    let tagged = one("[Result \"2-0\"] 32-28 2-0").to_string();
    assert_eq!(tagged, "[Result \"2-0\"]\n\n32-28 *\n\n");
    assert_eq!(
        one("11-15 0-1").to_string(),
        "[Result \"0-1\"]\n\n11-15 *\n\n"
    );
    let open = one("[GameType \"20\"] [Result \"*\"] 32-28 2-0").to_string();
    assert_eq!(open, "[GameType \"20\"]\n[Result \"2-0\"]\n\n32-28 *\n\n");
}

/// Found by fuzzing.
#[test]
fn writing_neither_mends_nor_breaks_a_record() {
    for (text, is_sound) in [
        ("11-15 /FEN \"W:WK1\":BK32\"/ 1-5", false),
        ("11-15 /FEN \"W:WK1:BK32\"./ 1-5", true),
        ("11-15 22- .18", false),
        ("11-15 22- ½", false),
    ] {
        let record = one(text);
        assert_eq!(record.replay(Variant::English).is_ok(), is_sound, "{text}");
        let again = one(record.to_string());
        assert_eq!(again.replay(Variant::English).is_ok(), is_sound, "{text}");
        let result = record.terminator.map(|score| score.to_string());
        assert_eq!(again.tag("Result"), result.as_deref());
    }
}

/// Found by fuzzing.
#[test]
fn the_remains_of_a_damaged_record_read_back_as_one() {
    for text in ["[Event \"A\n\n5! (9-14\n9-13) *", "{open"] {
        let Some(Err(ReadError::Damaged { salvage, .. })) = Reader::new(text.as_bytes()).next()
        else {
            panic!("{text} is damaged");
        };
        assert_eq!(moves(&one(salvage.to_string())), moves(&salvage));
    }
}
