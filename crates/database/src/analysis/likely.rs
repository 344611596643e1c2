//! Moves that the engine takes for mistakes. None of this is proved, so it stays apart from what is.

use crownhead_core::Position;
use crownhead_pdn::Ply;

use super::findings::LikelyMistake;
use super::judge::Judge;
use crate::Error;

/// A move is marked if the expected result, from -1 to 1, falls by this much.
const LEAST_FALL: f32 = 0.3;

/// Works back from the end, so that each search has what the later ones found in its hash table.
/// It leaves out the plies, numbered from 1, that are proved to be mistakes.
pub fn likely_mistakes(
    plies: &[Ply],
    is_proved_mistake: impl Fn(usize) -> bool,
    judge: &mut Judge,
) -> Result<Vec<LikelyMistake>, Error> {
    let (mut likely_mistakes, mut known) = (Vec::new(), None::<(Position, Option<f32>)>);
    for (index, &ply) in plies.iter().enumerate().rev() {
        let next = ply.before.play(ply.played);
        let after = match known.filter(|&(position, _)| position == next) {
            Some((_, score)) => score,
            None => judge.opinion(&next)?.map(|opinion| opinion.score),
        };
        let after = after.map(|score| 0.0 - score);
        if ply.before.moves().len() == 1 {
            known = Some((ply.before, after));
            continue;
        }
        let before = judge.opinion(&ply.before)?;
        known = Some((ply.before, before.as_ref().map(|opinion| opinion.score)));
        if let Some((opinion, after)) = before.zip(after)
            && opinion.score - after >= LEAST_FALL
            && opinion
                .line
                .first()
                .is_some_and(|&better| better != ply.played)
            && !is_proved_mistake(index + 1)
        {
            likely_mistakes.push(LikelyMistake {
                number: index + 1,
                ply,
                before: opinion.score,
                after,
                line: opinion.line,
            });
        }
    }
    likely_mistakes.reverse();
    Ok(likely_mistakes)
}
