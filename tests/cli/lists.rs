//! Lists of positions, however they were saved.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::common::Db;

const QUERY: &str = "query --json --file -";
const ONE: &str = "W:WK6,K9:BK15";
const TWO: &str = "B:W30:B12,K25";

/// A list in which `ONE` and `TWO` stand for the positions.
fn list(form: &str) -> String {
    form.replace("ONE", ONE).replace("TWO", TWO)
}

#[test]
fn every_form_of_a_list_gives_the_same_answers() {
    let db = Db::with_tables("--pieces 3");
    let expected = db.answers("", &[ONE, TWO]);
    let forms = [
        "ONE\nTWO\n",
        "\u{feff}ONE\r\nTWO\r\n",
        "ONE\rTWO\r",
        "\n  ONE \n\n;;\n\t\nTWO\n\n",
        "# endings\nONE # easy\n% more\nTWO",
        "Endings: White to move, 2024-01-02\n\nONE\nTWO",
        "fen\nONE\nFEN\nTWO",
        "fen\tvalue\tplies\nONE\twin\t9\nTWO\twin\t7",
        "7\tONE\t1-0\n8\tTWO\t0-1",
        "Name;FEN;Plies\nA, first;ONE;9\nB;TWO;7",
        "name,fen,plies\nA,\"ONE\",9\n\"B, \"\"2\"\"\",\"TWO\",7",
        "name,fen,value,plies\nA,ONE,win,9\nB,TWO,win,7",
        "name\tfen\nA\0\tONE\0\nB\tTWO",
        "id,fen\n1,ONE\n2,TWO",
        "\"ONE\",9\n\"TWO\",7",
        "ONE,win\nTWO,win",
        "1. ONE White wins\n#2 TWO (Black wins)",
        "| fen | note |\n|---|---|\n| ONE | 7 |\n| TWO | 8 |",
        "```text\nONE\nTWO\n```",
        "[FEN \"ONE\"]\n[FEN \"TWO\"]",
        "[FEN \"ONE\"] *\n[FEN \"TWO\"]*",
        "[FEN \"ONE\"] 0-1\n[Event \"x\"] [FEN \"TWO.\"] [Result \"1-0\"] {why} 1/2-1/2",
        "[Event \"11-15\"]\n[GameType \"21\"]\n[FEN \"ONE\"]\n0-1\n\n[Event \"b\"]\nTWO\n*",
        "W:ONE\n2. B:TWO",
        "W:WК6,К9:ВК15\nВ:W30:В12,К25",
        "B:WK6,K9:BK11 K11-15\nTWO",
        "id,fen,note\n1,\"ONE\",\"arises from\r\n\r\n11-15 23-19\"\n2,\"TWO\",ok",
        "\"a\nb\";fen\n\"W:W22:B10\n\"\"or\"\"\nW:W23:B10\";ONE\n5\" board;TWO",
        "ONE\t\"after\n11-15\"\nTWO",
        "name, fen, plies\nA,  \"ONE\", 9\nB, \"TWO\", 7",
        "fen,note\nONE,\"a, b\"\nTWO,c",
        "note,fen\n\"from TWO\",ONE\n\"from ONE\",\"TWO\"",
        "variant,fen\nEnglish,ONE\n,TWO",
        "fen\tnext\nONE\tTWO\nTWO\tONE",
    ];
    let mut files = Vec::from(forms.map(|form| list(form).into_bytes()));
    files.push(list("ONE\nTWO").to_lowercase().into_bytes());
    files.push([b"Probl\xe8mes\n", list("ONE\nTWO").as_bytes()].concat());
    let marked = Vec::from_iter(list("\u{feff}ONE\r\nTWO").encode_utf16());
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        files.push(marked.iter().copied().flat_map(order).collect());
    }
    for file in files {
        let run = db.run_with_input(QUERY, file.clone());
        assert_eq!(run.json(), expected, "{}", String::from_utf8_lossy(&file));
        run.exits(0);
    }
}

#[test]
fn lines_of_moves_and_algebraic_positions_are_found_too() {
    let file = "Openings\nstart\n1. c3-d4 b6-c5 2. d4:b6\tan exchange\n3\tB: WKa1, c3: BKh6\tdraw";
    let run = Db::empty().run_with_input(&format!("{QUERY} --variant russian --no-build"), file);
    let answers = run.exits(3).json();
    let pieces = |answer: &serde_json::Value| answer["fen"].to_string().matches(',').count() + 2;
    assert_eq!(Vec::from_iter(answers.iter().map(pieces)), [24, 23, 3]);
}

#[test]
fn each_entry_in_a_list_of_openings_is_a_position() {
    let fens = |options: &str, file: &str| -> Vec<_> {
        let run = Db::empty().run_with_input(&format!("{QUERY} --no-build {options}"), file);
        let answers = run.exits(3).json().into_iter();
        answers.map(|answer| answer["fen"].clone()).collect()
    };
    let expected = fens("", "11-15 23-19 8-11\n10-14 24-20 7-10");
    assert_eq!(expected.len(), 2);
    for file in [
        "001 11-15 23-19 08-11\n002 10-14 24-20 07-10",
        "Openings 1-20\n1. 11-15 23-19 8-11\n2. 10-14 24-20 7-10",
        "1) 11-15, 23-19, 8-11\n2: 10-14 24-20 7-10 *",
        "#1 11-15 23-19 8-11\nNo. 2A 1.10-14 24-20 2.7-10",
        "Old Fourteenth: 11-15 23-19 8-11\n002 10-14 24-20 7-10 Denny (hard)",
        "001\t11-15 23-19 8-11\tOld Fourteenth\n002;10-14 24-20 7-10;Denny",
        "11-15 23-19; 8-11\n002;1. 10-14; 24-20; 2. 7-10;Denny",
        "1,\"11-15, 23-19, 8-11\"\nname,moves\nDenny,\"10-14 24-20 7-10\"",
        "001,11-15 23-19 8-11\n[FEN \"B:W21-32:B1-12\"] 1. 10-14 {Denny} 24-20 2. 7-10 *",
    ] {
        assert_eq!(fens("", file), expected, "{file}");
    }
    let russian = |file| fens("--variant russian", file);
    assert_eq!(
        russian("1. gf4 fg5\n02 с3-d4 bа5"),
        russian("g3-f4 f6-g5\nc3-d4 b6-a5")
    );
}

#[test]
fn a_faulty_opening_is_no_title() {
    for (file, cause) in [
        ("001 11-15 23-l9 8-11", "\"23-l9\" is not a move"),
        ("001 11-l5 23-19 8-11", "is not a move"),
        ("001 33-28 18-23", "no square 33"),
        ("Cross 11-19 23-18", "illegal"),
        ("11-15 (23-19)", "is not a move"),
        ("english-6x6\tW:W14:B5", "names the game english-6x6"),
        ("11-15 then 23-19", "\"then\" is not a move"),
        (
            "[GameType \"25\"] [FEN \"W:W22:B10\"] *",
            "try --variant russian",
        ),
    ] {
        let run =
            Db::empty().run_with_input(&format!("{QUERY} --no-build"), format!("{file}\nstart"));
        run.exits(2).says("line 1: ").says(cause);
    }
}

#[test]
fn an_ambiguous_line_is_refused_with_its_number_and_cause() {
    let db = Db::with_tables("--pieces 3");
    for (form, cause) in [
        (
            "ONE\nW:WK6:B12;K28",
            "\"K28\" may be a piece or another column",
        ),
        ("fen,plies\nONE,9", "\"9\" may be a piece or another column"),
        ("fen,plies\nTWO", "\"K25\" may be a piece or another column"),
        ("ONE\nONE 9", "without a comma"),
        ("ONE\nONE\tTWO", "several columns"),
        ("ONE\nW:WK6:B12, king 28", "stray"),
        ("ONE\nhello", "not a position"),
        ("Endings\nW6,9:B15", "side to move is missing"),
    ] {
        let run = db.run_with_input(QUERY, list(&format!("{form}\n\"TWO\",7")));
        let answers = run.exits(2).says("line 2: ").says(cause).json();
        assert_eq!(answers.last().unwrap()["fen"], TWO);
    }
}

#[test]
fn what_is_no_list_is_refused() {
    let db = Db::empty();
    db.run_with_input(QUERY, "Dear Sir,\nhello")
        .exits(2)
        .says("line 1");
    db.run_with_input(QUERY, *b"PK\x03\x04\0\0\0\0")
        .exits(2)
        .says("binary");
    db.run("query --file missing.txt")
        .exits(1)
        .says("missing.txt");
    let long = format!("{}\nB:W32:B28", "W:W".repeat(1 << 18));
    let answers = db
        .run_with_input(QUERY, long)
        .exits(2)
        .says("over 65536 bytes")
        .json();
    assert_eq!(answers[1]["value"], "loss");
}

#[test]
fn a_pipe_is_answered_line_by_line() {
    let db = Db::empty();
    let mut command = db.command(QUERY);
    let mut query = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut questions = query.stdin.take().unwrap();
    let mut answers = BufReader::new(query.stdout.take().unwrap()).lines();
    for fen in ["B:W32:B28", "B:W18:B"] {
        writeln!(questions, "{fen}").unwrap();
        assert!(answers.next().unwrap().unwrap().contains(fen));
    }
    drop(questions);
    assert!(query.wait().unwrap().success());
}

#[test]
fn a_file_whose_encoding_is_in_doubt_needs_it_named() {
    let db = Db::empty();
    let western = b"B:W32:B28\nB:W18:B probl\xe8me \xe91".to_vec();
    let unmarked = "B:W32:B28\nB:W18:B"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    for (file, line, encoding) in [
        (western, 1, "windows-1252"),
        (unmarked.collect(), 1, "utf-16le"),
    ] {
        for command in [QUERY, "prove --json --file -"] {
            let refused = db.run_with_input(command, file.clone());
            refused
                .exits(2)
                .says(&format!("line {line} "))
                .says("--encoding");
            let run = db.run_with_input(&format!("{command} --encoding {encoding}"), file.clone());
            assert_eq!(run.exits(0).json()[1]["fen"], "B:W18:B");
        }
    }
}

#[test]
fn a_variant_column_is_obeyed_or_the_row_is_refused() {
    let db = Db::empty();
    // Only in Russian draughts does the man capture backward, and so win.
    let file = "name,variant,fen\na,english,W:W14:B18\nb,russian,W:W14:B18\nc,25,W:W14:B18";
    for command in [QUERY, "prove --json --file -"] {
        let answers = db.run_with_input(command, file).exits(0).json();
        let fens = Vec::from_iter(answers.iter().map(|answer| &answer["fen"]));
        assert_eq!(fens, ["W:W14:B18", "W:Wc5:Bd4", "W:Wc5:Bd4"]);
        assert!(answers[0]["value"] == "draw" && answers[1]["value"] == "win");
        db.run_with_input(&format!("{command} --variant russian"), file)
            .exits(2)
            .says("line 2: the row is in the game english");
        db.run_with_input(command, "fen\tvariant\nW:W14:B18\tfrisian")
            .exits(2)
            .says("\"frisian\" is not a game");
    }
}

#[test]
fn a_quote_that_is_never_closed_is_reported() {
    Db::empty()
        .run_with_input(QUERY, "fen,note\nB:W32:B28,\"open\nB:W18:B,ok")
        .exits(2)
        .says("line 2: a quote opens a cell");
}
