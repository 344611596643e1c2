//! What the tables say about a position and each of its moves.

use std::cmp::Reverse;

use crownhead_core::{Move, Position, Value};
use crownhead_play::{BestPlay, Measure};
use crownhead_tables::{Distance, Metric, Tables};

use crate::bounds::Bounds;
use crate::failure::Failure;

/// What is known of a position or a move. The better compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Verdict {
    /// The value, for the side to move or the side that makes the move.
    pub bounds: Bounds,
    /// The plies by [`Answer::measure`], where they are known. A move counts itself.
    pub distance: Option<Distance>,
}

impl Verdict {
    /// The plies of a win or a loss.
    pub fn plies(self) -> Option<u32> {
        self.distance?.plies()
    }
}

/// A legal move and its worth.
pub struct RatedMove {
    /// The move.
    pub played: Move,
    /// Its worth to the side that makes it.
    pub verdict: Verdict,
}

/// All that `query` reports of one position.
pub struct Answer {
    /// The position.
    pub position: Position,
    /// Its worth to the side to move.
    pub verdict: Verdict,
    /// Every legal move, best first.
    pub moves: Vec<RatedMove>,
    /// Best play, if it was asked for and the tables settle the position.
    pub play: Option<BestPlay>,
}

impl Answer {
    /// What the distances count, if there are any.
    pub fn measure(&self) -> Option<Measure> {
        let from_tables = self.verdict.distance.map(|_| Measure::ToWin);
        self.play.as_ref().map(|play| play.measure).or(from_tables)
    }

    /// Takes over the distances of best play, and its order of the moves.
    pub fn follow(&mut self, play: BestPlay) {
        let distance = |value, plies: Option<u32>| match value? {
            Value::Win => plies.map(Distance::Win),
            Value::Draw => Some(Distance::Draw),
            Value::Loss => plies.map(Distance::Loss),
        };
        self.verdict.distance = distance(Some(play.value), play.plies);
        let place = |played| play.moves.iter().position(|ranked| ranked.played == played);
        self.moves.sort_by_key(|rated| place(rated.played));
        for (rated, ranked) in self.moves.iter_mut().zip(&play.moves) {
            rated.verdict.distance = distance(ranked.value, ranked.plies);
        }
        self.play = Some(play);
    }

    /// Whether the position and every move have a value.
    pub fn is_complete(&self) -> bool {
        let mut verdicts = self.moves.iter().map(|rated| rated.verdict);
        verdicts.all(|verdict| verdict.bounds.exact().is_some())
    }

    /// The best move, if there are others and every one of them is known to be worth less.
    pub fn only_move(&self) -> Option<Move> {
        let (best, others) = self.moves.split_first()?;
        let is_worse = |other: &RatedMove| other.verdict.bounds.most < best.verdict.bounds.least;
        (!others.is_empty() && others.iter().all(is_worse)).then_some(best.played)
    }
}

/// Answers from a set of tables.
pub struct Oracle<'a> {
    tables: &'a Tables,
    has_distances: bool,
}

impl<'a> Oracle<'a> {
    /// Uses these tables, distance tables included.
    pub fn new(tables: &'a Tables) -> Oracle<'a> {
        Oracle {
            tables,
            has_distances: !tables.materials(Metric::Dtw).is_empty(),
        }
    }

    /// Values a position and its moves. Beyond the tables, the moves may still give a bound.
    pub fn answer(&self, position: &Position) -> Result<Answer, Failure> {
        let mut verdict = self.verdict(position)?;
        let mut moves = Vec::new();
        for played in &position.moves() {
            let reply = self.verdict(&position.play(played))?;
            let verdict = Verdict {
                bounds: -reply.bounds,
                // Distances are given for all moves or none, as one metric names them all.
                distance: verdict
                    .distance
                    .and(reply.distance)
                    .map(Distance::one_ply_earlier),
            };
            moves.push(RatedMove { played, verdict });
        }
        let numbers = |played: Move| {
            let number = |square| (position.variant().square_number(square), square);
            (number(played.from()), number(played.to()))
        };
        moves.sort_by_key(|rated| (Reverse(rated.verdict), numbers(rated.played)));

        let of_moves = moves.iter().map(|rated| rated.verdict.bounds);
        match (verdict.bounds.exact(), of_moves.reduce(Bounds::either)) {
            (None, Some(best)) => verdict.bounds = best,
            (Some(value), Some(best)) if !(best.least..=best.most).contains(&value) => {
                return Err(Failure::fault(format!(
                    "the tables call {position} a {value}, but its moves disagree; run `crownhead \
                     verify --full`"
                )));
            }
            _ => {}
        }
        Ok(Answer {
            position: *position,
            verdict,
            moves,
            play: None,
        })
    }

    fn verdict(&self, position: &Position) -> Result<Verdict, Failure> {
        let distance = match self.has_distances {
            true => self.tables.probe_distance(position)?,
            false => None,
        };
        let bounds = match distance {
            Some(distance) => distance.value().into(),
            None => self.bounds(position)?,
        };
        Ok(Verdict { bounds, distance })
    }

    /// A probe, or else what the captures that reach the tables show.
    fn bounds(&self, position: &Position) -> Result<Bounds, Failure> {
        if let Some(value) = self.tables.probe(position)? {
            return Ok(value.into());
        }
        if !position.can_capture(position.turn()) {
            return Ok(Bounds::UNKNOWN);
        }
        let mut best = Bounds::from(Value::Loss);
        for capture in &position.moves() {
            let reply = self.tables.probe(&position.play(capture))?;
            best = best.either(reply.map_or(Bounds::UNKNOWN, |value| (-value).into()));
        }
        Ok(best)
    }
}
