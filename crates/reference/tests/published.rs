//! The reference against figures that other programs computed.

use std::collections::HashMap;

use crownhead_reference::{Position, Rulebook, Solution, Value};

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().skip(2).map(|line| line.split('\t').collect())
}

/// Reads a numeric FEN of a game whose squares are numbered in reading order.
fn read(game: &Rulebook, fen: &str) -> Position {
    if fen == "start" {
        return game.start();
    }
    let mut position = Position {
        white_to_move: fen.starts_with('W'),
        white: 0,
        black: 0,
        kings: 0,
        royals: 0,
    };
    for side in fen.split(':').skip(1) {
        for piece in side[1..].split(',') {
            let set = 1 << (piece.trim_start_matches('K').parse::<u32>().unwrap() - 1);
            *(if side.starts_with('W') {
                &mut position.white
            } else {
                &mut position.black
            }) |= set;
            position.kings |= if piece.starts_with('K') { set } else { 0 };
        }
    }
    position
}

fn perft(game: &Rulebook, position: &Position, depth: u32, merged: bool) -> u64 {
    if depth == 0 {
        return 1;
    }
    let next = if merged {
        game.successors(position)
    } else {
        game.moves(position)
            .iter()
            .map(|legal| legal.result)
            .collect()
    };
    next.iter()
        .map(|next| perft(game, next, depth - 1, merged))
        .sum()
}

/// For each material: wins, draws, losses and the longest win.
fn census(variant: &str, pieces: usize) -> HashMap<String, [u64; 4]> {
    let mut census = HashMap::new();
    for (position, outcome) in Solution::new(&Rulebook::named(variant).unwrap(), pieces).iter() {
        let Position {
            white,
            black,
            kings,
            ..
        } = position;
        let material =
            [white & !kings, white & kings, black & !kings, black & kings].map(u64::count_ones);
        let counts: &mut [u64; 4] = census.entry(material).or_default();
        counts[2 - outcome.value as usize] += 1;
        if outcome.value == Value::Win {
            counts[3] = counts[3].max(outcome.plies_to_end.unwrap().into());
        }
    }
    census
        .into_iter()
        .map(|([a, b, c, d], counts)| (format!("{a}{b}{c}{d}"), counts))
        .collect()
}

fn numbers(fields: &[&str]) -> Vec<u64> {
    fields.iter().map(|field| field.parse().unwrap()).collect()
}

#[test]
fn move_paths() {
    for row in rows(include_str!("perft.tsv")) {
        let game = Rulebook::named(row[0]).unwrap();
        let nodes = perft(
            &game,
            &read(&game, row[1]),
            row[2].parse().unwrap(),
            row[4] == "merged",
        );
        assert_eq!(nodes.to_string(), row[3], "{row:?}");
    }
}

#[test]
fn english_counts_and_longest_wins_to_four_pieces() {
    let census = census("english", 4);
    assert_eq!(
        census.len(),
        rows(include_str!("english-counts.tsv")).count()
    );
    for row in rows(include_str!("english-counts.tsv")) {
        assert_eq!(census[row[0]], *numbers(&row[1..]), "{row:?}");
    }
}

#[test]
fn variant_counts_to_three_pieces() {
    let mut solved = HashMap::new();
    for row in rows(include_str!("variant-counts.tsv")) {
        let census = solved.entry(row[0]).or_insert_with(|| census(row[0], 3));
        assert_eq!(census[row[1]][..3], numbers(&row[2..5]), "{row:?}");
    }
}

#[test]
fn distance_to_conversion_follows_from_the_successors() {
    for variant in ["english-6x6", "philosophy", "turkish"] {
        let game = Rulebook::named(variant).unwrap();
        let solution = Solution::new(&game, 3);
        for (position, outcome) in solution
            .iter()
            .filter(|(_, outcome)| outcome.value != Value::Draw)
            .step_by(7)
        {
            let moves = game.moves(&position);
            let plies = moves.iter().filter_map(|legal| {
                let next = solution.get(&legal.result);
                let keeps = outcome.value == Value::Loss
                    || next.is_none_or(|next| next.value == Value::Loss);
                keeps.then(|| {
                    if legal.converts {
                        1
                    } else {
                        1 + next.unwrap().plies_to_conversion.unwrap()
                    }
                })
            });
            let best = if outcome.value == Value::Win {
                plies.min()
            } else {
                plies.max().or(Some(0))
            };
            assert_eq!(outcome.plies_to_conversion, best, "{variant} {position:?}");
        }
    }
}
