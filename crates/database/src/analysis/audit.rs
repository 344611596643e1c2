//! What the values of its positions say about one record.

use crownhead_core::{Move, Position, Value};
use crownhead_pdn::{Ply, ReplayedGame};
use crownhead_play::Bounds;

use super::judge::Judge;
use crate::Error;

/// How the printed result compares with the true value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    Confirmed,
    Refuted,
    Unknown,
}

impl Ruling {
    pub fn name(self) -> &'static str {
        match self {
            Ruling::Confirmed => "confirmed",
            Ruling::Refuted => "refuted",
            Ruling::Unknown => "unknown",
        }
    }
}

/// A move that is proved to lower the value for the side that made it.
pub struct Mistake {
    /// From 1.
    pub number: usize,
    pub ply: Ply,
    pub before: Bounds,
    pub after: Bounds,
    /// The moves that are proved to keep the value.
    pub better: Vec<Move>,
}

pub struct Audit<'a> {
    pub game: &'a ReplayedGame,
    pub is_problem: bool,
    /// The position of which the result speaks: a problem's first, or a game's last.
    pub judged: Position,
    /// For the side to move in `judged`, as is `worth`.
    pub claimed: Option<Value>,
    pub worth: Bounds,
    /// In a problem that is not lost, the first moves that are proved to keep the value.
    pub solutions: Vec<Move>,
    pub mistakes: Vec<Mistake>,
}

impl Audit<'_> {
    pub fn of<'a>(game: &'a ReplayedGame, judge: &mut Judge) -> Result<Audit<'a>, Error> {
        judge.start_record();
        // Files of games may give the first position, or a balloted opening, as a FEN.
        let everybody = 2 * game.start.variant().pieces_per_side();
        let is_problem = game.start.occupied().len() < everybody;
        let judged = if is_problem { game.start } else { game.end };
        let worth = judge.settle(&judged)?;
        let solutions = match worth.exact() {
            Some(value) if is_problem && value > Value::Loss => {
                moves_that_keep(&judged, value, judge)?
            }
            _ => Vec::new(),
        };
        Ok(Audit {
            game,
            is_problem,
            judged,
            claimed: game.result_for(judged.turn()),
            worth,
            solutions,
            mistakes: mistakes(game, judge)?,
        })
    }

    pub fn verdict(&self) -> Ruling {
        match self.claimed {
            Some(claimed) if self.worth.exact() == Some(claimed) => Ruling::Confirmed,
            Some(claimed) if claimed < self.worth.least || claimed > self.worth.most => {
                Ruling::Refuted
            }
            _ => Ruling::Unknown,
        }
    }

    /// The solutions besides the printed one, or all of them if there are several and none is printed.
    pub fn second_solutions(&self) -> Vec<Move> {
        let printed = self.game.plies.first().map(|ply| ply.played);
        let is_sound = printed.is_some_and(|key| self.solutions.contains(&key));
        if self.verdict() != Ruling::Confirmed
            || self.solutions.len() < 2
            || printed.is_some() && !is_sound
        {
            return Vec::new();
        }
        let others = self.solutions.iter().copied();
        others
            .filter(|&solution| Some(solution) != printed)
            .collect()
    }
}

fn moves_that_keep(
    position: &Position,
    value: Value,
    judge: &mut Judge,
) -> Result<Vec<Move>, Error> {
    let mut moves = position.moves();
    moves.sort_by_key(|played| (played.from(), played.to()));
    let mut keeping = Vec::new();
    for played in &moves {
        if moves.len() == 1 || (-judge.settle(&position.play(played))?).least >= value {
            keeping.push(played);
        }
    }
    Ok(keeping)
}

/// Works back from the end. Proofs get harder that way, so the prover stops at its first failure.
fn mistakes(game: &ReplayedGame, judge: &mut Judge) -> Result<Vec<Mistake>, Error> {
    let (mut mistakes, mut may_prove) = (Vec::new(), true);
    let mut worth_of = |position: &Position, judge: &mut Judge| {
        let worth = if may_prove {
            judge.settle(position)?
        } else {
            judge.look_up(position)?
        };
        may_prove &= worth.exact().is_some();
        Ok::<_, Error>(worth)
    };
    for (index, &ply) in game.plies.iter().enumerate().rev() {
        if ply.before.moves().len() == 1 {
            continue;
        }
        let after = -worth_of(&ply.before.play(ply.played), judge)?;
        if after.most == Value::Win {
            continue;
        }
        let before = worth_of(&ply.before, judge)?;
        if after.most < before.least {
            mistakes.push(Mistake {
                number: index + 1,
                ply,
                before,
                after,
                better: moves_that_keep(&ply.before, before.least, judge)?,
            });
        }
    }
    mistakes.reverse();
    Ok(mistakes)
}
