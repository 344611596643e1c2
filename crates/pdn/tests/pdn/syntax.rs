use crownhead_pdn::{Cause, Item, PrintedResult};

use crate::{comments, moves, one, read, records};

#[test]
fn every_element_of_the_standard_is_kept() {
    let record = one("% a line comment\n[Event \"A \\\"B\\\"\"]\n\
         1.32-28!? $3 {why} 19-23(?!) (1... 18-23 (17-21 {deep}) 2. 38-32) /FEN \"W:W31:B1\"/ 1-1");
    assert_eq!(
        record.to_string().replace('\n', " ").trim(),
        "[Event \"A \\\"B\\\"\"] [Result \"1/2-1/2\"]  {a line comment} 1. 32-28!? $3 {why} 19-23(?!) \
         (1... 18-23 (17-21 {deep}) 2. 38-32) /FEN \"W:W31:B1\"/ *"
    );
    assert_eq!((record.line, record.tag("EVENT")), (2, Some("A \"B\"")));
}

#[test]
fn moves_are_read_however_they_are_spelled() {
    for (text, expected) in [
        ("1- 6 16x 7 11 - 15 9-\n14", "1-6 16x7 11-15 9-14"),
        ("1.a3b4 B6-A5 c3:e5:g7", "a3-b4 b6-a5 c3:e5:g7"),
        ("11–15 22×15 8X11 c3хe5", "11-15 22x15 8x11 c3xe5"),
        ("1. ... 01-05 2...1-10", "01-05 1-10"),
        ("11-15* 23-19 ! 8-11, 22-17;", "11-15 23-19 8-11 22-17"),
    ] {
        assert_eq!(moves(&one(text)), expected, "{text}");
    }
}

#[test]
fn every_terminator_ends_a_record() {
    let file = "9-13 1-0 9-14 0-2 10-14 ½-½ 10-15 1/2 - 1/2 11-15 0-0 11-16* 1. 12-16 1 - 0 *";
    let scores: Vec<_> = records(file).iter().map(|game| game.terminator).collect();
    let [first, draw, second] = [
        PrintedResult::FirstWins,
        PrintedResult::Draw,
        PrintedResult::SecondWins,
    ]
    .map(Some);
    let forfeit = Some(PrintedResult::BothForfeit);
    assert_eq!(scores, [first, second, draw, draw, forfeit, None, first]);
}

#[test]
fn prose_becomes_comments() {
    let record = one("[A \"b\"]\n9-13 (10-14 is 50% better (they say)) 22-18Timeout. in 2 ways");
    assert_eq!(moves(&record), "9-13 22-18");
    let expected = ["10-14 is 50% better (they say)", "Timeout. in 2 ways"];
    assert_eq!(comments(&record), expected);
    assert!(matches!(one("9-13 (9-14 1-0)").body[1], Item::Variation(_)));
}

#[test]
fn titles_and_closing_remarks_are_no_records() {
    let file = "Problems 1-20\n====\n\n[Event \"a\"]\n9-13 * {mine}\n[Event \"b\"] 9-14 *\nThe end";
    let [first, second] = records(file).try_into().unwrap();
    assert_eq!((first.line, moves(&first)), (4, "9-13".to_owned()));
    assert_eq!(comments(&first), ["Problems 1-20", "====", "mine"]);
    assert_eq!(comments(&second), ["The end"]);
    assert!(records("Only a title\n").is_empty() && records("").is_empty());
}

#[test]
fn records_part_without_terminators() {
    let events = |file: &str| -> Vec<String> {
        let event = |record: &crownhead_pdn::Record| record.tag("Event").unwrap().to_owned();
        records(file).iter().map(event).collect()
    };
    let (a, b, fen) = ("[Event \"a\"]", "[Event \"b\"]", "[FEN \"W:W9:B1\"]");
    for file in [
        format!("{a} 9-13 0-1{b} 9-14"),
        format!("{a}\n9-13\n{b}\n9-14"),
        format!("{a}\n{fen}\n{b}\n{fen}"),
        format!("{a}\n{a}\n{fen}\n{b}\n{b}\n{fen}"),
        format!("{a}\n\n{fen}\n\n{{White wins}}\n\n{b}\n\n{fen}"),
        format!("{a}\n\n{b}\n9-14"),
    ] {
        assert_eq!(events(&file), ["a", "b"], "{file}");
    }
    assert_eq!(events(&format!("{a}\n{fen}\n{b}\n9-13")), ["a"]);
    assert_eq!(events(&format!("{a}\n\n{fen}\n\n{b}\n\n9-13")), ["a"]);
}

#[test]
fn tags_keep_stray_quotes_and_backslashes() {
    for (tag, value) in [
        (r#"[A "C:\new\games.xml"]"#, r"C:\new\games.xml"),
        (r#"[A "C:\games\"]"#, r"C:\games\"),
        (r#"[A "the "Big" match"]"#, r#"the "Big" match"#),
        (r#"[ a  "x\"] y" ]"#, r#"x"] y"#),
        ("[A “curly”]", "curly"),
        ("[A \"two\nlines\"]", "two lines"),
    ] {
        assert_eq!(one(format!("{tag}\n9-13")).tag("A"), Some(value));
    }
}

#[test]
fn a_damaged_record_spares_the_next() {
    for (damage, cause) in [
        ("9-13 {open", Cause::UnclosedComment),
        ("9-13 (9-14", Cause::UnclosedVariation),
        ("9-13 (so it goes", Cause::UnclosedVariation),
        ("9-13 9-14)", Cause::UnopenedVariation),
        ("/FEN \"W:W9:B1\"", Cause::UnclosedSetup),
        ("[FEN W:W9:B1 *", Cause::MalformedTag),
        ("[White \"x]", Cause::MalformedTag),
    ] {
        let file = format!("[Event \"a\"]\n{damage}\n\n[Event \"b\"]\n9-14 {{fine}} *");
        let [first, second] = read(&file).try_into().expect(damage);
        let fault = first.unwrap_err();
        assert_eq!((fault.record, fault.line, *fault.cause), (1, 2, cause));
        let second = second.unwrap();
        assert_eq!(
            (second.number, second.line, &*moves(&second)),
            (2, 4, "9-14")
        );
    }
}

#[test]
fn a_comment_may_quote_a_tag() {
    let record = one("9-13 {compare\n[FEN \"W:W9:B1\"]\n} 22-18");
    assert_eq!((&*moves(&record), record.tags.len()), ("9-13 22-18", 0));
}
