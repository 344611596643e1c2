//! Values a position and its moves, from the tables and perhaps a proof.

use std::cmp::Reverse;

use crownhead_certificate::Guide;
use crownhead_core::{Bounds, Move, OpeningName, Position, Value};
use crownhead_tables::{Distance, Metric, Tables};

use crate::Error;
use crate::play::needs::lacking_distances;
use crate::play::{Answer, Replies, ValueSource, ValuedMove, Worth};

/// Answers from a set of tables.
pub struct Oracle<'a> {
    tables: &'a Tables,
    has_distances: bool,
    guides: &'a [&'a Guide],
}

/// The positions that [`Oracle::is_out_of_reach`] looks at before it gives up.
const GLANCE_POSITIONS: u32 = 500;

/// Whether the game goes on with more than so many pieces wherever the forced captures end.
fn stays_above(position: &Position, pieces: u32, room: &mut u32) -> bool {
    if !position.can_capture(position.turn()) {
        return position.occupied().len() > pieces && !position.is_over();
    }
    all_stay_above(position, pieces, room)
}

fn all_stay_above(position: &Position, pieces: u32, room: &mut u32) -> bool {
    position.moves().iter().all(|&played| {
        *room = room.saturating_sub(1);
        *room > 0 && stays_above(&position.play(played), pieces, room)
    })
}

impl<'a> Oracle<'a> {
    /// A quick test that is true only if the tables say nothing of a position or of any move, as in
    /// most of a game. Such a position has few captures, too.
    pub fn is_out_of_reach(tables: &Tables, position: &Position) -> bool {
        let (pieces, mut room) = (tables.max_bounded_pieces(), GLANCE_POSITIONS);
        position.occupied().len() > pieces
            && !position.is_over()
            && all_stay_above(position, pieces, &mut room)
    }

    /// Uses these tables, distance tables and bound tables included.
    pub fn new(tables: &'a Tables) -> Oracle<'a> {
        Oracle {
            tables,
            has_distances: !tables.materials(Metric::Dtw).is_empty(),
            guides: &[],
        }
    }

    /// Adds what some certificates prove.
    #[must_use]
    pub fn with_guides(self, guides: &'a [&'a Guide]) -> Oracle<'a> {
        Oracle { guides, ..self }
    }

    /// The value of [`answer`](Self::answer), which looks at the moves only if it has to.
    ///
    /// # Errors
    /// If a table is damaged or wrong.
    pub fn value(&self, position: &Position) -> Result<Bounds, Error> {
        let (own, mut best) = (self.worth(position)?.0.bounds, Bounds::from(Value::Loss));
        if own.exact().is_some() {
            return Ok(own);
        }
        for played in &position.moves() {
            best = best.either(-self.worth(&position.play(played))?.0.bounds);
        }
        own.both(best).ok_or_else(|| Error::contradiction(position))
    }

    /// Values a position and its moves. Beyond the tables, the moves may still give a bound.
    ///
    /// # Errors
    /// If a table is damaged or wrong.
    pub fn answer(&self, position: &Position) -> Result<Answer, Error> {
        let (mut worth, mut source) = self.worth(position)?;
        // A win's distance is in its successors' tables, so its own may be there and give none.
        let has_own = self.has_distances && self.tables.has(position.material(), Metric::Dtw);
        let lacking =
            (has_own || worth.distance.is_some()).then(|| lacking_distances(self.tables, position));
        let lacking_distances = Vec::from_iter(lacking.into_iter().flatten());
        worth.distance = worth.distance.filter(|_| lacking_distances.is_empty());
        let mut moves = Vec::new();
        for played in &position.moves() {
            let (reply, mut own_source) = self.worth(&position.play(played))?;
            let mut bounds = -reply.bounds;
            // The record's frontier has no moves, but none can be better than its position.
            if source > Some(ValueSource::Tables) && bounds.most > worth.bounds.most {
                let capped = bounds.both(Bounds::at_most(worth.bounds.most));
                bounds = capped.ok_or_else(|| Error::contradiction(position))?;
                own_source = own_source.max(source);
            }
            let worth = Worth {
                bounds,
                // Distances are given for all moves or none, as one metric names them all.
                distance: worth
                    .distance
                    .and(reply.distance)
                    .map(Distance::one_ply_earlier),
            };
            moves.push(ValuedMove {
                played,
                worth,
                source: own_source,
                replies: None,
            });
        }
        let numbers = |played: Move| {
            let number = |square| (position.variant().square_number(square), square);
            (number(played.from()), number(played.to()))
        };
        moves.sort_by_key(|rated| (Reverse(rated.worth), numbers(rated.played)));

        let of_moves = moves.iter().map(|rated| rated.worth.bounds);
        if let Some(best) = of_moves.reduce(Bounds::either) {
            let narrowed = worth
                .bounds
                .both(best)
                .ok_or_else(|| Error::contradiction(position))?;
            if narrowed != std::mem::replace(&mut worth.bounds, narrowed) {
                source = moves
                    .iter()
                    .map(|rated| rated.source)
                    .fold(source, Ord::max);
            }
        }
        Ok(Answer {
            position: *position,
            worth,
            source,
            moves,
            opening: OpeningName::of([*position]),
            play: None,
            lacking_distances,
        })
    }

    /// The moves of a drawn position, and those that keep the draw, if that is known of each.
    ///
    /// # Errors
    /// If a table is damaged or wrong.
    pub fn replies(&self, position: &Position) -> Result<Option<Replies>, Error> {
        let (moves, mut holding) = (position.moves(), 0);
        for played in &moves {
            match self.worth(&position.play(played))?.0.bounds {
                reply if reply.most < Value::Win => holding += 1,
                reply if reply.least < Value::Win => return Ok(None),
                _ => {}
            }
        }
        let all = moves.len() as u32;
        Ok((all > 0).then_some(Replies { all, holding }))
    }

    fn worth(&self, position: &Position) -> Result<(Worth, Option<ValueSource>), Error> {
        let distance = match self.has_distances {
            true => self.tables.probe_distance(position)?,
            false => None,
        };
        let mut bounds = match distance {
            Some(distance) => distance.value().into(),
            None => self.tables.probe_bounds(position)?,
        };
        let mut source = (bounds != Bounds::UNKNOWN).then_some(ValueSource::Tables);
        for guide in self.guides {
            let proved = guide
                .conclusion(position)
                .map_or(Bounds::UNKNOWN, Bounds::from);
            let narrowed = bounds
                .both(proved)
                .ok_or_else(|| Error::contradiction(position))?;
            if narrowed != std::mem::replace(&mut bounds, narrowed) {
                source = source.max(Some(match guide.is_record() {
                    true => ValueSource::Record,
                    false => ValueSource::Certificate,
                }));
            }
        }
        Ok((Worth { bounds, distance }, source))
    }
}
