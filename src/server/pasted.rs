//! Reads what a user pastes or opens: a FEN, a line of moves, a FEN and then moves, or PDN.

use crownhead::{Move, Position, Variant};
use crownhead_core::ParsePositionError;
use crownhead_core::scan::leading_fen;
use crownhead_pdn::{
    GameEvidence, GameTree, ReadError, Reader, Record, RecordFault, ReplayedGame, decode_text,
};

use crate::server::error::{Code, Result};

/// Where in its file a text begins.
#[derive(Clone, Copy)]
pub struct Bookmark {
    /// The records before it.
    pub records: u64,
    pub line: u64,
}

/// A record as far as it could be read.
pub struct PastedRecord {
    pub record: Record,
    damage: Option<RecordFault>,
}

/// The games of a text, none of which is replayed until it is asked for.
pub struct Pasted {
    pub entries: Vec<PastedRecord>,
    /// The line on which the text ends.
    pub last_line: u64,
    variant: Variant,
    evidence: Option<GameEvidence>,
}

impl Pasted {
    /// Reads records that name no game as this variant. English is also what the page shows when no
    /// game was chosen, so there the text's own evidence decides.
    pub fn read(variant: Variant, bytes: &[u8], from: Bookmark) -> Result<Pasted> {
        let text = decode_text(bytes).map_err(|error| Code::BadPosition.because(error))?;
        if let Some(line) = named_opening(variant, &text).filter(|_| from.records == 0) {
            return Pasted::of_line(line?);
        }
        let Some(plain) = plain_text(&text).filter(|_| from.records == 0) else {
            return Pasted::read_pdn(variant, &text, from);
        };
        let annotated = Pasted::read_pdn(variant, without_start(plain), from).ok();
        let annotated = annotated.filter(|pasted| pasted.entries.len() == 1);
        let game = annotated.as_ref().and_then(|pasted| {
            let game = pasted.replay(&pasted.entries[0]).ok()?.swap_remove(0);
            let moves = Vec::from_iter(game.plies.iter().map(|ply| ply.played));
            (game.start.variant() == variant).then_some((game.start, moves))
        });
        match (read_plain(variant, plain), annotated.zip(game)) {
            // As PDN it keeps its marks and comments, and may have a title, tags or variations.
            (Ok(line), Some((pasted, game))) if line == game && !line.1.is_empty() => Ok(pasted),
            (Err(_), Some((pasted, _))) => Ok(pasted),
            (line, _) => Pasted::of_line(line?),
        }
    }

    /// The record in each game that it may be in, with the one to show first.
    pub fn replay(&self, entry: &PastedRecord) -> Result<Vec<ReplayedGame>, RecordFault> {
        let mut games = match (&entry.damage, &self.evidence) {
            (Some(fault), _) => return Err(fault.clone()),
            (None, Some(evidence)) => evidence.replay(&entry.record)?,
            (None, None) => vec![entry.record.replay(self.variant)?],
        };
        // The game on the board is kept if it fits.
        games.sort_by_key(|game| game.start.variant() != self.variant);
        Ok(games)
    }

    fn read_pdn(variant: Variant, text: &str, from: Bookmark) -> Result<Pasted> {
        let mut reader = Reader::new(text.as_bytes()).resuming(from.records, from.line);
        let evidence = (variant == Variant::English).then(|| reader.evidence());
        let evidence = evidence.transpose();
        let evidence = evidence.map_err(|error| Code::BadPosition.because(error))?;
        let entry = |read| {
            let (record, damage) = match read {
                Ok(record) => (record, None),
                Err(ReadError::Damaged { fault, salvage }) => (*salvage, Some(fault)),
                Err(error) => return Err(Code::BadPosition.because(error)),
            };
            Ok(PastedRecord { record, damage })
        };
        Ok(Pasted {
            entries: reader.by_ref().map(entry).collect::<Result<_>>()?,
            last_line: reader.line(),
            variant,
            evidence,
        })
    }

    fn of_line((start, moves): (Position, Vec<Move>)) -> Result<Pasted> {
        let mut tree = GameTree::new(start);
        let mut moves = moves.into_iter().enumerate();
        let grown = moves.try_for_each(|(parent, played)| tree.add(parent, played).map(drop));
        let record = grown.and_then(|()| tree.record());
        let mut record = record.map_err(|error| Code::Internal.because(error))?;
        record.number = 1;
        Ok(Pasted {
            entries: vec![PastedRecord {
                record,
                damage: None,
            }],
            last_line: 1,
            variant: start.variant(),
            evidence: None,
        })
    }
}

/// The moves of an opening's name and of any behind it, or the fault of a name alone. Other words before
/// moves are a title.
fn named_opening(variant: Variant, text: &str) -> Option<Result<(Position, Vec<Move>)>> {
    let first_word = text.split_whitespace().next()?;
    let is_word = first_word.chars().take(2).all(char::is_alphabetic);
    if !is_word || plain_text(text).is_some() || text.contains([':', '{', '[']) {
        return None;
    }
    match Position::parse_game(variant, text) {
        Ok(line) => (variant == Variant::English).then_some(Ok(line)),
        Err(error @ ParsePositionError::Opening(_)) if !text.contains(['-', 'x']) => {
            Some(Err(error.into()))
        }
        Err(_) => None,
    }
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

fn split_start(text: &str) -> Option<(&str, &str)> {
    let parts = text.split_at_checked("start".len());
    parts.filter(|(word, _)| word.eq_ignore_ascii_case("start"))
}

fn without_start(text: &str) -> &str {
    split_start(text).map_or(text, |(_, rest)| rest)
}

/// A position, and any moves behind it.
fn read_plain(variant: Variant, text: &str) -> Result<(Position, Vec<Move>)> {
    if let Ok(whole) = Position::from_fen(variant, text) {
        return Ok((whole, Vec::new()));
    }
    let (first, rest) = (split_start(text).or_else(|| leading_fen(text)))
        .or_else(|| text.split_once('\n'))
        .unwrap_or((text, ""));
    let start = Position::parse(variant, first)?;
    let has_fen = |line: &str| {
        let mut words = line.split_whitespace();
        Position::from_fen(variant, line).is_ok()
            || leading_fen(line.trim_start()).is_some()
            || words.any(|word| leading_fen(word).is_some())
    };
    if rest.lines().any(has_fen) {
        return Err(Code::BadPosition.because("give one position at a time, or a PDN file"));
    }
    Ok((start, start.parse_line(rest)?))
}
