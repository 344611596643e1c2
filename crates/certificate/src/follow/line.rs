//! Plays along checked lemmas, for a main line.

use crownhead_core::{Move, Position};
use crownhead_tables::Tables;

use super::Trail;
use crate::check::{ABOVE_ALL, Allowance, Closure, Ground, Referee};
use crate::lemmas::{Found, LemmaIndex};
use crate::{Aim, Error, Proof};

/// A hold may go on for ever without a repetition in sight.
const MOST_HELD_PLIES: usize = 60;

pub(crate) fn move_to(position: &Position, next: &Position) -> Option<Move> {
    position
        .moves()
        .iter()
        .copied()
        .find(|&played| position.play(played) == *next)
}

/// A line from the root to the tables, the end of the game or a repetition. Each side that has a set
/// follows it, and one that has none stays out of the tables for as long as it can.
pub(crate) fn main_line(
    proof: &Proof,
    tables: &Tables,
    allowance: &Allowance,
) -> Result<Vec<Move>, Error> {
    let (root, sets) = (proof.certificate.root(), &proof.sets);
    let referee = Referee::new(root.variant(), allowance);
    let (mut line, mut passed, mut rank) = (Vec::new(), vec![root], ABOVE_ALL);
    let is_win = sets[0].topic().claim.aim == Aim::Win;
    while let Some(&position) = passed
        .last()
        .filter(|_| is_win || line.len() < MOST_HELD_PLIES)
    {
        let own = sets
            .iter()
            .find(|set| set.topic().claim.side == position.turn());
        let set = own.unwrap_or(&sets[0]);
        let index = LemmaIndex::new(set.topic(), std::slice::from_ref(set), 0);
        let mut closure = Closure::new(&referee, tables, set.topic().claim, Trail::through(&index));
        closure.flaw_at(&Referee::import(&position), rank)?;
        let played = match closure.lemmas.steps.first().map(|step| step.1) {
            Some(Ground::Reply(next)) => move_to(&position, &referee.export(&next)),
            None | Some(Ground::Leaf) => None,
            Some(ground) => {
                if let Ground::Lemma(own) = ground {
                    rank = own.rank;
                }
                let mut best = None;
                for &played in position.moves().iter().rev() {
                    closure.flaw_at(&Referee::import(&position.play(played)), rank)?;
                    let resistance = closure.lemmas.steps.iter().filter_map(|step| match step.1 {
                        Ground::Lemma(Found { rank, .. }) => {
                            let lemma = referee.export(&step.0);
                            Some((!passed.contains(&lemma), lemma.occupied().len(), rank))
                        }
                        _ => None,
                    });
                    let resistance = resistance.max();
                    best = best
                        .filter(|&(most, _)| most > resistance)
                        .or(Some((resistance, played)));
                }
                best.map(|(_, played)| played)
            }
        };
        let Some(played) = played else { break };
        line.push(played);
        if passed.contains(&position.play(played)) && !is_win {
            break;
        }
        passed.push(position.play(played));
    }
    Ok(line)
}
