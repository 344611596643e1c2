//! A file of games as an opening book, its search, and the names of openings.

use std::collections::{BTreeMap, BTreeSet};

use crownhead_core::{Position, Variant, random};
use serde_json::json;

use super::games::open_file;
use super::page::Page;

const GAMES: &str = r#"[Black "Anderson"] 1. 11-15 22-18 2. 15x22 25x18 1-0
[Black "Wyllie"] [Result "0-1"] 1. 11-15 23-19 2. 8-11 22-18 0-1
[Black "Yates"] 1. 11-15 22-17 2. 8-11 23-19 3. 4-8 1/2-1/2
[Black "Ferrie"] 1. 11-15 23-19 2. 8-11 22-17 3. 4-8 1-0
[Black "Jordan"] 1. 10-14 22-18 2. 11-15 1/2-1/2
"#;

fn found(page: &mut Page, text: &str) -> Vec<String> {
    page.fill("#game-search", text);
    page.settle();
    page.texts("#paste-games .count")
}

#[test]
fn a_search_finds_the_games_that_reach_a_position() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    open_file(&mut page, "club.pdn", GAMES);
    page.shows("#file-name", "5 games");
    let fen = Position::parse(Variant::English, "Old Fourteenth")
        .unwrap()
        .fen();
    for (text, numbers) in [
        ("11-15 22-18", &["1"][..]),
        ("1. 11-15 22-18", &["1"]),
        ("1.11-15 23-19 2.8-11 22-17", &["3", "4"]),
        ("yates 11-15", &["3"]),
        ("old fourteenth", &["3", "4"]),
        ("Old Faithful", &["1", "2", "3", "4"]),
        ("opening 126", &["2", "4"]),
        ("opening 1", &[]),
        ("old faithful 22-18", &["1"]),
        ("0-1", &["2"]),
        ("2.", &["2"]),
        ("11-18", &[]),
        (&fen, &["3", "4"]),
    ] {
        assert_eq!(found(&mut page, text), numbers, "{text}");
    }

    found(&mut page, "");
    page.fill("#fen", "11-15");
    page.press(&["Enter"]);
    page.shows("#opening", "Old Faithful");
    assert_eq!(page.texts("#book-moves .move"), ["23-19", "22-17", "22-18"]);
    page.click("[data-book-move='23-19'] .tally");
    assert_eq!(page.texts("#paste-games .count"), ["2", "4"]);
    page.click("[data-game='4']");
    assert_eq!(page.texts("#move-list [aria-current]"), ["11-15"]);
    page.press(&["End"]);
    page.shows("#opening", "Old Fourteenth (opening 126)");
    page.click("#open-paste");
    page.reload();
    page.shows("#book-heading", "2 games");
    page.paste("Laird and Lady");
    assert_eq!(page.moves().len(), 5);
    page.paste("Old Faithful 22-18");
    assert_eq!(page.moves(), ["11-15", "22-18"]);
    page.shows("#book-heading", "1 game");
    page.paste("glasgo");
    page.shows("#paste-error", "Glasgow");
}

#[test]
fn the_books_counts_are_those_of_a_plain_replay_and_a_new_file_starts_at_its_top() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    let (mut rng, start) = (
        fastrand::Rng::with_seed(1),
        Position::start(Variant::English),
    );
    let (mut file, mut plain) = (
        String::new(),
        BTreeMap::<_, BTreeMap<_, BTreeSet<_>>>::new(),
    );
    for number in 0..2000 {
        file += "[Event \"Random\"]";
        for pair in random::game(start, 8, &mut rng).windows(2) {
            let played = pair[0]
                .moves()
                .into_iter()
                .find(|&it| pair[0].play(it) == pair[1]);
            let text = pair[0].move_text(played.unwrap());
            file += &format!(" {text}");
            plain
                .entry(pair[0])
                .or_default()
                .entry(text)
                .or_default()
                .insert(number);
        }
        file += [" 1-0\n", " 1/2-1/2\n", " 0-1\n"][number % 3];
    }
    open_file(&mut page, "random.pdn", &file);
    page.shows("#file-name", "2,000 games");
    page.press(&["Home"]);
    let mut position = start;
    while let Some(moves) = plain.get(&position) {
        assert_eq!(page.texts("#book-moves li").len(), moves.len());
        for (text, games) in moves {
            let row = format!("[data-book-move='{text}']");
            let results = (0..3).map(|kind| games.iter().filter(|&it| it % 3 == kind).count());
            let results = Vec::from_iter(results.filter(|&it| it > 0).map(|it| it.to_string()));
            assert_eq!(page.texts(&format!("{row} b")), results);
            assert!(
                page.text(&format!("{row} .games-count"))
                    .starts_with(&format!("{} game", games.len()))
            );
        }
        position = position.play_line(&page.text("#book-moves .move")).unwrap();
        page.click("#book-moves .move");
    }
    page.eval("document.querySelector('#file-games').scrollTop = 900");
    open_file(&mut page, "again.pdn", &file);
    page.shows("#file-name", "again.pdn");
    assert_eq!(
        page.eval("document.querySelector('#file-games').scrollTop"),
        json!(0)
    );
}

#[test]
fn the_book_says_how_many_games_it_leaves_out() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.paste("[Event \"a\"] 11-15 * [Event \"b\"] 11-15 24-15 * [Event \"c\"] 9-13 *");
    page.shows("#book-moves", "Without 1 game that cannot be replayed");
}
