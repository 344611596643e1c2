//! Settles the positions that the tables leave out, by a small search of their successors.

use crownhead_core::{Position, Value};

use crate::{Distance, Error, Metric, Tables};

/// What a position's value takes to find.
#[derive(Clone, Copy)]
enum Lookup {
    /// A cell of the table with this number.
    Stored(usize),
    /// The mover captures, so every successor has fewer pieces.
    Capture,
    /// Only the opponent could capture. Successors have the same pieces, and may be threats again.
    Threat,
    /// No table has these pieces.
    Outside,
}

/// The threats that led to a position, latest first.
struct Path<'a> {
    position: &'a Position,
    earlier: Option<&'a Path<'a>>,
}

impl Path<'_> {
    fn contains(&self, position: &Position) -> bool {
        self.position == position || self.earlier.is_some_and(|path| path.contains(position))
    }
}

impl Tables {
    /// The value of any position for its side to move, or `None` if the tables do not settle it.
    ///
    /// Captures are played out even from a material with no table. A finished game needs none.
    ///
    /// # Errors
    /// If a part of a file that it reads is damaged.
    #[inline]
    pub fn probe(&self, position: &Position) -> Result<Option<Value>, Error> {
        self.search(position, self.kind(position), Value::Loss, Value::Win, None)
    }

    #[inline]
    fn kind(&self, position: &Position) -> Lookup {
        if position.can_capture(position.turn()) {
            return Lookup::Capture;
        }
        match self.table_of(position, Metric::Wdl) {
            None => Lookup::Outside,
            Some(_) if self.is_left_out_as_threat(position) => Lookup::Threat,
            Some(number) => Lookup::Stored(number),
        }
    }

    /// Alpha-beta: a result at or beyond `floor` or `ceiling` is only a bound on that side.
    ///
    /// Threats can answer each other for ever, so a repetition counts as a draw. That is exact at
    /// the root, because a forced win never needs one and nothing found on one path is kept.
    fn search(
        &self,
        position: &Position,
        kind: Lookup,
        floor: Value,
        ceiling: Value,
        path: Option<&Path<'_>>,
    ) -> Result<Option<Value>, Error> {
        let here = Path {
            position,
            earlier: path,
        };
        let path = match kind {
            Lookup::Stored(number) => return self.stored_value(number, position).map(Some),
            Lookup::Outside => return Ok(value_at_end(position)),
            Lookup::Threat if path.is_some_and(|path| path.contains(position)) => {
                return Ok(Some(Value::Draw));
            }
            Lookup::Threat => Some(&here),
            Lookup::Capture => None,
        };
        let (moves, mut best, mut complete) = (position.moves(), floor, true);
        // Further threats are searched last, when a cheaper move may have made them needless.
        for threats in [false, true] {
            let mut postponed = false;
            for next in moves.iter().map(|&chosen| position.play(chosen)) {
                let kind = self.kind(&next);
                if matches!(kind, Lookup::Threat) != threats {
                    postponed = true;
                    continue;
                }
                match self.search(&next, kind, -ceiling, -best, path)? {
                    Some(reply) if -reply >= ceiling => return Ok(Some(ceiling)),
                    Some(reply) => best = best.max(-reply),
                    None => complete = false,
                }
            }
            if !postponed {
                break;
            }
        }
        Ok(complete.then_some(best))
    }

    /// The value of any position with the plies to the end of the game, or `None` if the distance
    /// tables do not settle it.
    ///
    /// # Errors
    /// If a part of a file that it reads is damaged.
    pub fn probe_distance(&self, position: &Position) -> Result<Option<Distance>, Error> {
        let captures = position.can_capture(position.turn());
        if let Some(number) = self.table_of(position, Metric::Dtw).filter(|_| !captures) {
            return Ok(Some(Distance::from_cell(
                self.stored_cell(number, position)?,
            )));
        }
        if !captures {
            let plies = u32::from(!position.moves().is_empty());
            return Ok(value_at_end(position).map(|value| match value {
                Value::Win => Distance::Win(plies),
                Value::Draw => Distance::Draw,
                Value::Loss => Distance::Loss(plies),
            }));
        }
        let mut best = Distance::Loss(0);
        for capture in &position.moves() {
            let Some(reply) = self.probe_distance(&position.play(capture))? else {
                return Ok(None);
            };
            best = best.max(reply.one_ply_earlier());
        }
        Ok(Some(best))
    }
}

/// The value of a position in which the game is over, or ends with any move.
fn value_at_end(position: &Position) -> Option<Value> {
    if position.moves().is_empty() {
        Some(position.value_without_moves())
    } else {
        position
            .pieces(!position.turn())
            .is_empty()
            .then_some(Value::Win)
    }
}
