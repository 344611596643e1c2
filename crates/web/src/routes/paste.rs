//! Reads what a user pastes or opens: a FEN, a line of moves, a FEN and then moves, or PDN.

use std::collections::BTreeMap;

use axum::body::Body;
use axum::extract::State;
use axum::response::Response;
use crownhead_core::scan::leading_fen;
use crownhead_core::{Move, Position, Variant};
use crownhead_database::Monitor;
use crownhead_pdn::{GameEvidence, Item, Ply, ReadError, Reader, Record, RecordFault, decode_text};
use serde::Serialize;

use crate::app::Shared;
use crate::error::{Code, Result};
use crate::request::{self, NamedGame};
use crate::{limits, position, response};

#[derive(Serialize)]
struct Pasted {
    games: Vec<PastedGame>,
    /// Whether the text goes on beyond the limit on games.
    is_cut: bool,
}

impl Pasted {
    fn is_one_game_of(&self, variant: Variant) -> bool {
        matches!(&self.games[..], [game] if game.variant == variant.name())
    }
}

/// A game that cannot be played has only its tags and an `error`.
#[derive(Default, Serialize)]
struct PastedGame {
    tags: Vec<(String, String)>,
    error: Option<String>,
    variant: &'static str,
    fen: String,
    moves: Vec<String>,
    /// By the number of moves that stand before them.
    comments: BTreeMap<usize, Vec<String>>,
}

pub async fn read(
    State(app): Shared,
    NamedGame(variant): NamedGame,
    body: Body,
) -> Result<Response> {
    let bytes = request::bytes(body, limits::BODY_BYTES).await?;
    let work = move |monitor: &Monitor| {
        let text = decode_text(&bytes).map_err(|error| Code::BadPosition.because(error))?;
        let pasted = match plain_text(&text).map(|plain| read_plain(variant, plain)) {
            Some(Ok(game)) => Pasted {
                games: vec![game],
                is_cut: false,
            },
            // It may still be PDN, with a title or tags, variations or prose.
            Some(Err(error)) => read_pdn(variant, &text, monitor)
                .ok()
                .filter(|pasted| pasted.is_one_game_of(variant))
                .ok_or(error)?,
            None => read_pdn(variant, &text, monitor)?,
        };
        Ok(response::json(&pasted))
    };
    app.searches.run(work).await
}

/// The text, if it begins with a FEN or with `start`. Moves alone are PDN too.
fn plain_text(text: &str) -> Option<&str> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{1a}".contains(c));
    let first_line = text.lines().next()?.to_ascii_lowercase();
    let opening =
        first_line.trim_start_matches(|c: char| !c.is_alphanumeric() && !"[{%(".contains(c));
    let (word, rest) = opening.split_at(
        opening
            .find(|c: char| !c.is_alphanumeric())
            .unwrap_or(opening.len()),
    );
    let is_plain = match word {
        "start" | "fen" => !first_line.starts_with('/'),
        "w" | "b" | "r" => rest.trim_start().starts_with(':'),
        _ => false,
    };
    is_plain.then_some(text)
}

/// A position, and any moves behind it.
fn read_plain(variant: Variant, text: &str) -> Result<PastedGame> {
    if let Ok(whole) = Position::from_fen(variant, text) {
        return Ok(game_of(&whole, &[]));
    }
    let (first, rest) = match text.split_at_checked("start".len()) {
        Some((word, rest)) if word.eq_ignore_ascii_case("start") => (word, rest),
        _ => leading_fen(text)
            .or_else(|| text.split_once('\n'))
            .unwrap_or((text, "")),
    };
    let start = position::parse(variant, first)?;
    let has_fen = |line: &str| {
        let mut words = line.split_whitespace();
        Position::from_fen(variant, line).is_ok()
            || leading_fen(line.trim_start()).is_some()
            || words.any(|word| leading_fen(word).is_some())
    };
    if rest.lines().any(has_fen) {
        return Err(Code::BadPosition.because("give one position at a time, or a PDN file"));
    }
    let moves = start
        .parse_line(rest)
        .map_err(|error| Code::BadPosition.because(error))?;
    Ok(game_of(&start, &moves))
}

fn read_pdn(variant: Variant, text: &str, monitor: &Monitor) -> Result<Pasted> {
    let (mut reader, mut games) = (Reader::new(text.as_bytes()), Vec::new());
    // English is also what the page shows when no game was chosen, so it does not count as named.
    let evidence = (variant == Variant::English)
        .then(|| reader.evidence())
        .transpose();
    let evidence = evidence.map_err(|error| Code::BadPosition.because(error))?;
    for record in reader.by_ref().take(limits::PASTED_GAMES) {
        games.push(match record {
            Ok(record) if is_prose(&record) => continue,
            Ok(record) => replay(variant, evidence.as_ref(), &record),
            Err(ReadError::Damaged { fault, salvage }) => refuse(&salvage, &fault),
            Err(error) => return Err(Code::BadPosition.because(error)),
        });
        if monitor.cancel().is_cancelled() {
            break;
        }
    }
    if games.is_empty() {
        return Err(Code::BadPosition.because("the text holds no FEN, no moves and no PDN game"));
    }
    let is_cut = reader.next().is_some();
    Ok(Pasted { games, is_cut })
}

fn is_prose(record: &Record) -> bool {
    record.tags.is_empty()
        && record
            .body
            .iter()
            .all(|item| matches!(item, Item::Comment(_)))
}

fn replay(variant: Variant, evidence: Option<&GameEvidence>, record: &Record) -> PastedGame {
    let games = match evidence {
        Some(evidence) => evidence.replay(record),
        None => record.replay(variant).map(|game| vec![game]),
    };
    let games = match games {
        Ok(games) => games,
        Err(fault) => return refuse(record, &fault),
    };
    // The game on the board is kept if it fits.
    let game = games
        .iter()
        .find(|game| game.start.variant() == variant)
        .unwrap_or(&games[0]);
    let follow =
        |position: Position, ply: &Ply| (ply.before == position).then(|| position.play(ply.played));
    if game.plies.iter().try_fold(game.start, follow) != Some(game.end) {
        let reason = "sets up another position in mid-game, which the board cannot follow";
        return unplayable(record, format!("game {} {reason}", record.number));
    }
    let mut comments = BTreeMap::<_, Vec<_>>::new();
    for (index, item) in record.body.iter().enumerate() {
        if let Item::Comment(text) = item {
            let played = game.plies.partition_point(|ply| ply.item < index);
            comments.entry(played).or_default().push(text.clone());
        }
    }
    if games.len() > 1 {
        let others = games.iter().map(|other| other.start.variant());
        let others = others.filter(|&other| other != game.start.variant());
        let names: Vec<_> = others.map(Variant::name).collect();
        let doubt = format!(
            "No tag names the game. It is shown as {}, and also fits {}.",
            game.start.variant(),
            names.join(", ")
        );
        comments.entry(0).or_default().push(doubt);
    }
    let moves: Vec<_> = game.plies.iter().map(|ply| ply.played).collect();
    PastedGame {
        tags: tags(record),
        comments,
        ..game_of(&game.start, &moves)
    }
}

fn game_of(start: &Position, moves: &[Move]) -> PastedGame {
    let texts = moves.iter().scan(*start, |position, &played| {
        let before = std::mem::replace(position, position.play(played));
        Some(before.move_text(played))
    });
    PastedGame {
        variant: start.variant().name(),
        fen: start.fen(),
        moves: texts.collect(),
        ..PastedGame::default()
    }
}

fn refuse(record: &Record, fault: &RecordFault) -> PastedGame {
    let advice = fault
        .suggested_variant()
        .map(|other| format!("; try the variant {other}"));
    unplayable(record, format!("{fault}{}", advice.unwrap_or_default()))
}

fn unplayable(record: &Record, error: String) -> PastedGame {
    PastedGame {
        tags: tags(record),
        error: Some(error),
        ..PastedGame::default()
    }
}

fn tags(record: &Record) -> Vec<(String, String)> {
    let tags = record.tags.iter();
    tags.map(|tag| (tag.name.clone(), tag.value.clone()))
        .collect()
}
