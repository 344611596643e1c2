//! How to choose among moves of equal worth, above all those that draw.

use std::cmp::Reverse;

use crownhead_core::{Color, Move, Position, Value};
use crownhead_tables::Tables;

use crate::Error;
use crate::play::LineMove;

const MAN: i64 = 2;

/// A key by which the better try for a drawn game is the lesser.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Preference {
    /// The men, or their worth, that the move lets the opponent win.
    concedes: i64,
    /// No reply loses.
    is_harmless: bool,
    /// The replies that hold the draw.
    defences: usize,
    repeats: bool,
    merit: Reverse<usize>,
}

/// A side that is not behind in material keeps its material, and plays a move to which some reply
/// loses and few draw. The weaker side avoids giving up a piece, and pushes its men.
pub(crate) fn preference(
    tables: &Tables,
    position: &Position,
    played: Move,
    line: &[LineMove],
) -> Result<Preference, Error> {
    let after = position.play(played);
    let repeats = line.iter().any(|step| step.before == after);
    let exposes = after.can_capture(after.turn());
    if lead(position) < 0 {
        let gain = usize::from(position.is_conversion(played)) + played.captured().len() as usize;
        let (concedes, merit) = (exposes.into(), Reverse(gain));
        return Ok(Preference {
            concedes,
            repeats,
            merit,
            ..Preference::default()
        });
    }
    let (mut losing, mut defences, mut kept) = (0, 0, lead(position));
    for reply in &after.moves() {
        let next = after.play(reply);
        if tables.probe(&next)? == Some(Value::Win) {
            losing += 1;
        } else {
            defences += 1;
            kept = kept.min(lead_after_captures(&next));
        }
    }
    // A forced capture or the end of the game leaves few replies, but is no try at all.
    let is_simplifying = losing == 0 && (exposes || defences == 0);
    Ok(Preference {
        concedes: (lead(position) - kept) / MAN,
        is_harmless: losing == 0,
        defences: if is_simplifying { usize::MAX } else { defences },
        repeats,
        merit: Reverse(losing),
    })
}

/// The mover's lead in material.
fn lead(position: &Position) -> i64 {
    strength(position, position.turn()) - strength(position, !position.turn())
}

/// The same, once the forced captures are played out.
fn lead_after_captures(position: &Position) -> i64 {
    let moves = position.moves();
    let captures = moves.into_iter().filter(|it| it.is_capture());
    let leads = captures.map(|played| -lead_after_captures(&position.play(played)));
    leads.max().unwrap_or(lead(position))
}

/// A side's material: 2 for a man, and 3 for a king, or 6 if it flies.
fn strength(position: &Position, color: Color) -> i64 {
    let pieces = position.pieces(color);
    let bonus = if position.variant().rules().kings_fly() {
        4
    } else {
        1
    };
    MAN * i64::from(pieces.len()) + bonus * i64::from((pieces & position.kings()).len())
}

/// The mover's lead in material after a move and the best capture in reply.
pub(crate) fn balance_after(position: &Position, played: Move) -> i64 {
    let after = position.play(played);
    let replies = after.moves();
    let captures = replies.into_iter().filter(|reply| reply.is_capture());
    match replies.is_empty() {
        true => i64::MAX,
        false => captures
            .map(|reply| lead(&after.play(reply)))
            .min()
            .unwrap_or(-lead(&after)),
    }
}
