//! A record that may be in several games gets only the findings that hold in all of them.

use crownhead_core::{Bounds, Move, Position};
use crownhead_pdn::{Record, ReplayedGame};

use super::audit::{Audit, Ruling};
use super::findings::Mistake;
use super::judge::Judge;
use crate::Error;

/// Audits a record in each of its games, and reports in the first.
pub fn audit<'a>(
    record: &Record,
    games: &'a [ReplayedGame],
    judge: &mut Judge,
) -> Result<Audit<'a>, Error> {
    let mut agreed = Audit::of(record, &games[0], judge)?;
    for game in &games[1..] {
        if has_findings(&agreed) {
            keep_common(&mut agreed, &Audit::of(record, game, judge)?);
        }
        let side_to_move = if agreed.is_problem {
            game.start
        } else {
            game.end
        }
        .turn();
        if agreed.verdict == Ruling::Unknown && game.claim_for(side_to_move) != agreed.claimed {
            agreed.claimed = None;
        }
    }
    if games.len() > 1 {
        agreed.possible_variants = games.iter().map(|game| game.start.variant()).collect();
    }
    Ok(agreed)
}

fn has_findings(audit: &Audit) -> bool {
    let mut variations = audit.variations.iter();
    audit.worth != Bounds::UNKNOWN
        || !audit.mistakes.is_empty()
        || !audit.likely_mistakes.is_empty()
        || variations.any(|line| line.fault.is_some() || !line.mistakes.is_empty())
}

fn keep_common(ours: &mut Audit, theirs: &Audit) {
    if ours.verdict != theirs.verdict {
        (ours.verdict, ours.is_disputed) = (Ruling::Unknown, true);
    }
    ours.worth = Bounds {
        least: ours.worth.least.min(theirs.worth.least),
        most: ours.worth.most.max(theirs.worth.most),
    };
    let games = [ours.game, theirs.game];
    let is_among =
        |played, moves: &[Move]| is_among(games, [ours.judged, theirs.judged], played, moves);
    let is_settled = ours.worth.exact().is_some();
    let (common, doubtful): (Vec<_>, Vec<_>) = (ours.solutions.iter())
        .partition(|&&played| is_settled && is_among(played, &theirs.solutions));
    let open_there = [&theirs.solutions[..], &theirs.unsettled_moves].concat();
    let is_open = |played: &Move| {
        let is_open = doubtful.contains(played)
            || ours.unsettled_moves.contains(played)
            || is_among(*played, &open_there);
        is_open && !common.contains(played)
    };
    ours.unsettled_moves = ours
        .judged
        .moves()
        .iter()
        .copied()
        .filter(is_open)
        .collect();
    ours.solutions = common;
    ours.duals.retain_mut(|dual| {
        let twin = theirs.duals.iter().find(|twin| twin.number == dual.number);
        let is_common = |&played: &Move| {
            twin.is_some_and(|twin| {
                self::is_among(
                    games,
                    [dual.ply.before, twin.ply.before],
                    played,
                    &twin.others,
                )
            })
        };
        dual.others = dual.others.iter().copied().filter(is_common).collect();
        !dual.others.is_empty()
    });
    keep_common_mistakes(games, &mut ours.mistakes, &theirs.mistakes);
    let is_suspect_there = |number| {
        theirs
            .likely_mistakes
            .iter()
            .any(|twin| twin.number == number)
    };
    ours.likely_mistakes
        .retain(|suspect| is_suspect_there(suspect.number));
    for line in &mut ours.variations {
        let path = &line.variation.path;
        let twin = theirs
            .variations
            .binary_search_by_key(&path, |twin| &twin.variation.path);
        let twin = twin.ok().map(|index| &theirs.variations[index]);
        keep_common_mistakes(
            games,
            &mut line.mistakes,
            twin.map_or(&[], |twin| &twin.mistakes),
        );
        line.fault
            .take_if(|_| twin.is_some_and(|twin| twin.fault.is_none()));
    }
}

fn keep_common_mistakes(games: [&ReplayedGame; 2], ours: &mut Vec<Mistake>, theirs: &[Mistake]) {
    ours.retain_mut(|mistake| {
        let Ok(index) = theirs.binary_search_by_key(&mistake.number, |twin| twin.number) else {
            return false;
        };
        let twin = &theirs[index];
        let positions = [mistake.ply.before, twin.ply.before];
        mistake
            .better
            .retain(|&played| is_among(games, positions, played, &twin.better));
        (mistake.avoid_loss).retain(|&played| is_among(games, positions, played, &twin.avoid_loss));
        let pairs = mistake.punishment.iter().zip(&twin.punishment);
        let common = pairs.take_while(|(own, other)| own == other).count();
        mistake.punishment.truncate(common);
        (mistake.before, mistake.after) == (twin.before, twin.after)
    });
}

/// Whether a move of one game is among some of another. The record's notation is what they share.
fn is_among(
    games: [&ReplayedGame; 2],
    positions: [Position; 2],
    played: Move,
    moves: &[Move],
) -> bool {
    let text = |side: usize, played| {
        games[side]
            .notation
            .text(&positions[side], played)
            .replace(':', "x")
    };
    moves.iter().any(|&other| text(1, other) == text(0, played))
}
