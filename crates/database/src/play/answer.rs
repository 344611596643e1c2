//! What the tables say about a position and each of its moves.

use crate::play::best_play::is_cut_short;
use crownhead_core::{Bounds, History, Material, Move, OpeningName, Position, Value};
use crownhead_tables::{Distance, Metric};
use serde::Serialize;

use crate::Remedy;
use crate::play::needs::{PRACTICAL_PIECES, materials_needed};
use crate::play::{BestPlay, Measure};

/// What is known of a position or a move. The better compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Worth {
    /// The value, for the side to move or the side that makes the move.
    pub bounds: Bounds,
    /// The plies by [`Answer::measure`], where they are known. A move counts itself.
    pub distance: Option<Distance>,
}

impl Worth {
    /// The plies of a win or a loss.
    pub fn plies(self) -> Option<u32> {
        self.distance?.plies()
    }
}

/// What a value rests on. One that needs several is given the last of them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ValueSource {
    /// The tables, or the rules.
    Tables,
    /// A certificate that has passed its check here.
    Certificate,
    /// The record, which was proved and checked elsewhere.
    Record,
}

/// A legal move and its worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ValuedMove {
    /// The move.
    pub played: Move,
    /// Its worth to the side that makes it.
    pub worth: Worth,
    /// What that rests on, if anything is known.
    pub source: Option<ValueSource>,
    /// For a move that draws a drawn position, if they were asked for and are all settled.
    pub replies: Option<Replies>,
}

/// How hard a move makes it for the opponent to hold the draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Replies {
    /// The opponent's legal replies.
    #[serde(rename = "replies")]
    pub all: u32,
    /// Those that do not lose.
    #[serde(rename = "holding_replies")]
    pub holding: u32,
}

/// All that is known of one position and its moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// The position.
    pub position: Position,
    /// Its worth to the side to move.
    pub worth: Worth,
    /// What that rests on, if anything is known.
    pub source: Option<ValueSource>,
    /// Every legal move, best first.
    pub moves: Vec<ValuedMove>,
    /// The opening that it is, or that the moves to it have passed through.
    pub opening: Option<OpeningName>,
    /// Best play, if it was asked for and the tables settle the position.
    pub play: Option<BestPlay>,
    /// Where the position has a distance table: those that its play needs too, and that are missing.
    pub lacking_distances: Vec<Material>,
}

impl Answer {
    /// Takes in the moves that led to the position. They name its opening, and may leave a win too few moves.
    pub fn recall(&mut self, history: History) {
        self.opening = history.opening.or(self.opening);
        let Some(play) = self.play.as_mut() else {
            return;
        };
        play.exceeds_move_limit |= play.is_too_slow_after(history.counts);
        if is_cut_short(history.counts, &play.line_in_time) {
            play.line_in_time.clear();
        }
    }

    /// What the distances count, if there are any.
    pub fn measure(&self) -> Option<Measure> {
        let from_tables = self.worth.distance.map(|_| Measure::ToWin);
        self.play.as_ref().map(|play| play.measure).or(from_tables)
    }

    /// Takes over the distances of best play, and its order of the moves.
    pub(crate) fn follow(&mut self, play: BestPlay) {
        let distance = |value, plies: Option<u32>| match value? {
            Value::Win => plies.map(Distance::Win),
            Value::Draw => Some(Distance::Draw),
            Value::Loss => plies.map(Distance::Loss),
        };
        self.worth.distance = distance(Some(play.value), play.plies);
        let place = |played| play.moves.iter().position(|ranked| ranked.played == played);
        self.moves.sort_by_key(|rated| place(rated.played));
        for (rated, ranked) in self.moves.iter_mut().zip(&play.moves) {
            rated.worth.distance = distance(ranked.value, ranked.plies);
        }
        self.play = Some(play);
    }

    /// Whether every move has a value, and so the position too.
    pub fn is_complete(&self) -> bool {
        let mut worths = self.moves.iter().map(|rated| rated.worth);
        worths.all(|worth| worth.bounds.exact().is_some())
    }

    /// The best move, if there are others and every one of them is known to be worth less.
    pub fn only_move(&self) -> Option<Move> {
        let (best, others) = self.moves.split_first()?;
        let is_worse = |other: &ValuedMove| other.worth.bounds.is_below(best.worth.bounds);
        (!others.is_empty() && others.iter().all(is_worse)).then_some(best.played)
    }

    /// The value for the side to move, as far as it is known.
    pub fn value(&self) -> Bounds {
        self.worth.bounds
    }

    /// Ways to settle the position, or else its moves, any one of which will do; none if all is settled.
    pub fn remedies(&self) -> Vec<Remedy> {
        let position = self.position;
        let prove = match self.value().exact() {
            Some(_) if self.is_complete() => return Vec::new(),
            Some(_) => Remedy::ProveMoves(position),
            None => Remedy::Prove(position),
        };
        let build = materials_needed(&position).map(|materials| {
            match position.occupied().len() <= PRACTICAL_PIECES {
                true => Remedy::BuildFor(position),
                false => Remedy::BuildMaterials(position.variant(), materials, Metric::Wdl),
            }
        });
        build.into_iter().chain([prove]).collect()
    }

    /// What restores the distances to the end of the game, where only some of their tables are there.
    pub fn remedy_for_distances(&self) -> Option<Remedy> {
        let (variant, lacking) = (self.position.variant(), &self.lacking_distances);
        (!lacking.is_empty()).then(|| Remedy::BuildMaterials(variant, lacking.clone(), Metric::Dtw))
    }
}
