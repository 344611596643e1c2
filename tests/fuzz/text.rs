use std::collections::HashSet;

use crownhead_core::{Position, Variant};
use crownhead_pdn::{Ply, ReadError, Reader, Record};

use super::{fuzz, mutate};

const POSITIONS: &[&str] = &[
    "W:WK19,K23:B12,K28",
    "[FEN \"b:w14-15,22-23:r10-11.:H0:F1\"]",
    "W:W31-50:B1-20",
    "B:Wa1,Kc3,Re1:BRe9,h8",
    "W:Wc3,Kd4:Bf6,Kh8",
    "1. 11-15 22-18 {a comment} 2. 15x22 25x18 1-0",
    "start c3d4 f6-e5 d4:f6",
    "001 cd4 fе5 d:f6",
    "[FEN \"W:W:WK18:BК9\"] 1. K18-14 *",
];

const RECORDS: &[&str] = &[
    "Title\r\n[Event \"A \\\"B\\\"\"]\r\n[Result \"1-0\"]\r\n1. 11-15! 22-18 {c} (1... 23-19 \
     (24-20) $3) 2. 15x22 (prose (too)) 25x18* 3. 8-11 1-0[Event \"C:\\\"]\n9-13 *",
    "[FEN \"B:W14,15,22,23:B10,11.\"]\n10x26 14-9 /FEN \"W:WK1:BK32\"/ 1- 5 1/2-1/2 % end\n",
    "[GameType \"20,W,10,10,N2,0\"]\n1.32-28 19-23 2.28x19 14x23 2-0\n\n[FEN \"W:W9:B1\"]\n\
     [FEN \"W:W10:B1\"]",
    "[Variant \"American/English\"] [White \"Сергей\"]\n1. c3-d4 b6-c5 2. d4xb6 a7xc5 0-1",
    "[GameType \"25\"] [FEN \"W:WKa1:Bc3,e5,g5\"] a1:d4 d4:f6 f6:h4 *",
    "[GameType \"25\"] [Result \"3-7\"]\n1. gf4 fg5 (bа5 2. cd4) 2. cb4 {unread move: ba5} 3-7",
    "No. 1) W:WK18:BK9 K18-14 1+ - 1-\n2 B:W22:B10\n\n001 11-15 23-19 08-11\n002 10-14 24-20 1.01-0.99",
];

const WORDS: &[&str] = &[
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "\"",
    "\\",
    "/",
    "%",
    "$",
    "*",
    ".",
    "...",
    "-",
    "x",
    ":",
    ",",
    "K",
    "R",
    "W",
    "B",
    "0",
    "9",
    "64",
    "255",
    "4294967296",
    "j10",
    "a0",
    " ",
    "\n",
    "\n\n",
    "\r",
    "\u{1b}",
    "\u{9b}",
    "\u{feff}",
    "é",
    "高",
    "”",
    "–",
    "…",
    "½",
    "1-0",
    "!?",
    "с",
    "W:W",
    "1.01-0.99",
    "/FEN ",
    "[FEN \"",
    "[Event \"e\"]",
    "[Result ",
];

fn is_inert(text: &str) -> bool {
    !text.contains(|character: char| character.is_control() && character != '\n')
}

#[test]
fn positions() {
    let mutant = |random: &mut fastrand::Rng| {
        let sample = POSITIONS[random.usize(..POSITIONS.len())];
        mutate::edit(sample.as_bytes(), WORDS, random)
    };
    fuzz(20_000, mutant, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        let reads = |&&variant: &&Variant| match Position::parse(variant, &text) {
            Ok(position) => {
                assert_eq!(Position::from_fen(variant, &position.fen()), Ok(position));
                for played in &position.moves() {
                    assert_eq!(position.parse_move(&position.move_text(played)), Ok(played));
                }
                true
            }
            Err(error) => {
                assert!(is_inert(&error.to_string()), "{error}");
                false
            }
        };
        Variant::ALL.iter().filter(reads).count() > 0
    });
}

/// A record must read back as one record, which means the same.
fn check_round_trip(record: &Record) -> bool {
    let meaning = |record: &Record| match record.replay(Variant::English) {
        Ok(game) => {
            let moves = |plies: &[Ply]| Vec::from_iter(plies.iter().map(|ply| ply.played));
            let variations = record.variations(&game).into_iter();
            let variations = variations.map(|line| (moves(&line.plies), line.fault.is_some()));
            Some((
                (game.start, moves(&game.plies), game.end),
                game.claim_for(game.end.turn()),
                HashSet::<_>::from_iter(variations),
            ))
        }
        Err(fault) => {
            assert!(is_inert(&fault.to_string()));
            None
        }
    };
    let mut standard = record.clone();
    standard.standardize(Variant::English);
    let written = standard.to_string();
    assert!(is_inert(&written));
    let again: Vec<_> = Reader::new(written.as_bytes())
        .map(Result::unwrap)
        .collect();
    let [again] = again.try_into().expect(&written);
    let is_rewritten =
        |name: &str| ["fen", "result", "gametype", "setup"].contains(&&*name.to_lowercase());
    let values = |record: &Record| -> HashSet<_> {
        let kept = record.tags.iter().filter(|tag| !is_rewritten(&tag.name));
        kept.map(|tag| tag.value.clone()).collect()
    };
    assert_eq!(values(&again), values(record), "{written}");
    let first = meaning(record);
    assert_eq!(meaning(&again), first, "{written}");
    first.is_some()
}

#[test]
fn game_records() {
    let mutant = |random: &mut fastrand::Rng| {
        let sample = RECORDS[random.usize(..RECORDS.len())];
        match random.u8(..10) {
            0 => {
                let marked = "\u{feff}".encode_utf16().chain(sample.encode_utf16());
                let utf16: Vec<_> = marked.flat_map(u16::to_le_bytes).collect();
                mutate::edit(&utf16, &[], random)
            }
            _ => mutate::edit(sample.as_bytes(), WORDS, random),
        }
    };
    fuzz(20_000, mutant, |bytes| {
        let replays = |item: &Result<Record, ReadError>| match item {
            Ok(record) => check_round_trip(record),
            Err(ReadError::Damaged { fault, salvage }) => {
                let written = salvage.to_string();
                assert!(is_inert(&fault.to_string()) && is_inert(&written));
                assert!(
                    Reader::new(written.as_bytes()).all(|again| again.is_ok()),
                    "{written}"
                );
                false
            }
            Err(_) => false,
        };
        let mut reader = Reader::new(bytes);
        let Ok(evidence) = reader.evidence() else {
            return false;
        };
        let check_games = |item: &Result<Record, ReadError>| {
            if let Ok(Ok(games)) = item.as_ref().map(|record| evidence.replay(record)) {
                assert!(!games.is_empty());
            }
        };
        reader.inspect(check_games).filter(replays).count() > 0
    });
}
