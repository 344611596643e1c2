//! What recent probes found, by whole position. A search asks for the same positions again and
//! again, and this spares it their index, and the successors of a capture or a threat.

use crownhead_core::{Bounds, Color, Position, Value};

use super::cells::{CellCache, CellKey};

/// The answer is kept above the kings.
const ANSWER_SHIFT: u32 = 60;

/// A position and the kind of its probe. Together with its key, it names the position exactly.
#[derive(Clone, Copy)]
pub(crate) struct Question {
    key: CellKey,
    black: u64,
    kings: u64,
}

impl Question {
    #[inline]
    pub(crate) fn new(position: &Position, uses_bounds: bool) -> Question {
        let [white, black] = [Color::White, Color::Black].map(|color| position.pieces(color).0);
        let (kings, royals) = (position.kings().0, position.royals().0);
        // There are at most two royal pieces.
        let tag = royals.leading_zeros() << 16
            | royals.trailing_zeros() << 8
            | (position.variant() as u32) << 2
            | (position.turn() as u32) << 1
            | u32::from(uses_bounds);
        let others = (black ^ kings.rotate_left(32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Question {
            key: CellKey::of_words(tag, white ^ others),
            black,
            kings,
        }
    }
}

pub(crate) struct AnswerCache(CellCache);

impl AnswerCache {
    pub(crate) fn new(bytes: usize) -> AnswerCache {
        AnswerCache(CellCache::new(bytes))
    }

    #[inline]
    pub(crate) fn get(&self, question: Question) -> Option<Bounds> {
        let [black, word] = self.0.words(question.key)?;
        let kings = word & !(u64::MAX << ANSWER_SHIFT);
        let value = |bits: u64| [Value::Loss, Value::Draw, Value::Win][bits as usize % 4];
        ((black == question.black) & (kings == question.kings)).then(|| Bounds {
            least: value(word >> ANSWER_SHIFT),
            most: value(word >> (ANSWER_SHIFT + 2)),
        })
    }

    /// Keeps nothing if a king stands in the answer's bits, which only the Turkish board allows.
    #[inline]
    pub(crate) fn keep(&self, question: Question, Bounds { least, most }: Bounds) {
        if question.kings >> ANSWER_SHIFT == 0 {
            let answer = (least as u64 | (most as u64) << 2) << ANSWER_SHIFT;
            (self.0).insert(question.key, [question.black, question.kings | answer]);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use crownhead_core::{Variant, random};

    use super::*;

    #[test]
    fn an_answer_is_given_only_to_the_question_that_it_was_kept_for() {
        let (cache, mut rng) = (AnswerCache::new(1 << 16), fastrand::Rng::with_seed(1));
        let (mut kept, mut hits) = (HashMap::new(), 0);
        for _ in 0..400_000 {
            let variant = *rng.choice(Variant::ALL).unwrap();
            let turn = rng.choice(Color::ALL).unwrap();
            let Some(position) = random::strewn(variant, turn, Color::ALL, 0.5, &mut rng) else {
                continue;
            };
            let uses_bounds = rng.bool();
            let question = Question::new(&position, uses_bounds);
            if let Some(found) = cache.get(question) {
                assert_eq!(Some(&found), kept.get(&(position, uses_bounds)));
                hits += 1;
            }
            let mut ends = [(); 2].map(|()| rng.choice([Value::Loss, Value::Draw, Value::Win]));
            ends.sort();
            let [least, most] = ends.map(Option::unwrap);
            cache.keep(question, Bounds { least, most });
            kept.insert((position, uses_bounds), Bounds { least, most });
        }
        assert!(hits > 1000, "{hits}");
    }
}
