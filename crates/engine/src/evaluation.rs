//! The worth of a position without search: a count of material, and the network's correction.

use crownhead_core::{Color, Position, SquareSet, Variant};
use crownhead_system::vector::layers::{Integers, SCALE_BITS, WideRow, with_integers};

use crate::network::{KINDS, Network, STAGES};
use crate::patterns::{WHOLE_SHARE, Windows};
use crate::score::{LOGIT, MAN, MAX_EVALUATION};

/// Turns the positions of a game into what its network reads.
#[derive(Clone)]
pub(crate) struct Features {
    /// For each mover, the first input of each square. The mover is at the bottom, with a1 played on.
    inputs: [[u8; 64]; 2],
    /// The stage for each number of pieces.
    stages: [u8; 65],
    /// What a king has over a man.
    crown: i32,
    pub windows: Windows,
}

/// The pieces as the mover sees them. A royal piece is a king like any other.
#[derive(Clone, Copy, Default)]
struct Pieces {
    all: SquareSet,
    enemies: SquareSet,
    kings: SquareSet,
}

impl Pieces {
    #[inline]
    fn of(position: &Position) -> Pieces {
        Pieces {
            all: position.occupied(),
            enemies: position.pieces(!position.turn()),
            kings: position.kings(),
        }
    }

    #[inline]
    fn inputs(self, among: SquareSet, firsts: &[u8; 64]) -> impl Iterator<Item = usize> {
        (self.all & among).into_iter().map(move |square| {
            let [enemy, king] = [self.enemies.contains(square), self.kings.contains(square)];
            usize::from(firsts[square.index()]) | usize::from(enemy) << 1 | usize::from(king)
        })
    }
}

impl Features {
    pub fn new(variant: Variant) -> Features {
        let board = variant.board();
        let (last_row, squares) = (board.size() as i32 - 1, board.squares().len() as usize);
        let mut inputs = [[0; 64]; 2];
        for square in board.squares() {
            // A mirrored board has four squares in each row.
            let index = match board.square_at(last_row, 0) {
                Some(_) => square.index(),
                None => square.index() ^ 3,
            };
            inputs[Color::White as usize][square.index()] = (index * KINDS) as u8;
            inputs[Color::Black as usize][square.index()] = ((squares - 1 - index) * KINDS) as u8;
        }
        let everybody = 2 * variant.pieces_per_side() as usize;
        let stage = |pieces: usize| (pieces.saturating_sub(1) * STAGES / everybody).min(STAGES - 1);
        Features {
            inputs,
            stages: std::array::from_fn(|pieces| stage(pieces) as u8),
            crown: match variant.rules().kings_fly() {
                true => MAN,
                false => MAN / 4,
            },
            windows: Windows::new(variant),
        }
    }

    /// The network's inputs that a position turns on.
    #[inline]
    pub fn inputs(&self, position: &Position) -> impl Iterator<Item = usize> {
        let firsts = &self.inputs[position.turn() as usize];
        Pieces::of(position).inputs(position.occupied(), firsts)
    }

    /// The stage of the game, and the mover's lead in points. Counting the lead apart from the
    /// network lets an untrained one play, and keeps the order of positions that are all won.
    #[inline]
    pub fn stage_and_lead(&self, position: &Position) -> (usize, i32) {
        let [own, other] = [position.turn(), !position.turn()].map(|side| position.pieces(side));
        let crowns = |side: SquareSet| (side & position.kings()).len() as i32;
        let mut lead = MAN * (own.len() as i32 - other.len() as i32);
        if !position.kings().is_empty() {
            lead += self.crown * (crowns(own) - crowns(other));
        }
        (self.stages[(own.len() + other.len()) as usize].into(), lead)
    }
}

/// Evaluates the positions of one thread.
pub(crate) struct Evaluator<'a> {
    network: &'a Network,
    features: Features,
    /// For each mover, the last position and its sums. The next one is nearly always a close relative.
    last: [(Pieces, WideRow); 2],
}

impl<'a> Evaluator<'a> {
    pub fn new(variant: Variant, network: &'a Network) -> Evaluator<'a> {
        Evaluator {
            network,
            features: Features::new(variant),
            last: [(Pieces::default(), network.empty_sums()); 2],
        }
    }

    /// The mover's points. It does not depend on what was evaluated before.
    #[inline]
    pub fn evaluate(&mut self, position: &Position) -> i32 {
        with_integers(
            #[inline(always)]
            |integers| self.evaluate_with(integers, position),
        )
    }

    #[inline(always)]
    fn evaluate_with(&mut self, integers: Integers, position: &Position) -> i32 {
        let (turn, new) = (position.turn() as usize, Pieces::of(position));
        let (last, sums) = &mut self.last[turn];
        let old = std::mem::replace(last, new);
        let changed = (old.all ^ new.all) | (old.enemies ^ new.enemies) | (old.kings ^ new.kings);
        let firsts = &self.features.inputs[turn];
        let change = [old.inputs(changed, firsts), new.inputs(changed, firsts)];
        let (stage, lead) = self.features.stage_and_lead(position);
        let (windows, mut of_patterns) = (&self.features.windows, [0; 2]);
        if !self.network.patterns.is_empty() {
            for pattern in windows.patterns(position) {
                let [early, late] = self.network.patterns[pattern].map(i32::from);
                of_patterns = [of_patterns[0] + early, of_patterns[1] + late];
            }
        }
        let [early, late] = windows.shares(position);
        let logit = self.network.logit(integers, sums, change, stage)
            + (early * of_patterns[0] + late * of_patterns[1]) / WHOLE_SHARE;
        (lead + logit * LOGIT / (1 << SCALE_BITS)).clamp(-MAX_EVALUATION, MAX_EVALUATION)
    }
}

#[cfg(test)]
mod tests {
    use crownhead_core::random;

    use super::*;

    #[test]
    fn neither_the_past_nor_the_colour_nor_the_vector_level_changes_an_evaluation() {
        let mut rng = fastrand::Rng::with_seed(1);
        for &variant in Variant::ALL {
            let new = || Evaluator::new(variant, Network::shipped(variant));
            let mut running = new();
            for position in random::game(Position::start(variant), 120, &mut rng) {
                let expected = new().evaluate_with(Integers::PORTABLE, &position);
                assert_eq!(running.evaluate(&position), expected, "{position}");
                assert_eq!(
                    running.evaluate(&position.mirrored()),
                    expected,
                    "{position}"
                );
            }
        }
    }

    #[test]
    fn a_mirrored_board_is_read_as_its_reflection() {
        let inputs = |variant, fen| {
            let position = Position::from_fen(variant, fen).unwrap();
            Vec::from_iter(Features::new(variant).inputs(&position))
        };
        assert_eq!(
            inputs(Variant::Italian, "B:Wh1,Kd3:Ba8"),
            inputs(Variant::English, "B:Wa1,Ke3:Bh8")
        );
    }
}
