//! The positions from which proofs are learned: mostly from the engine's games, with some as unnatural
//! as problems are.

use std::collections::HashMap;

use crownhead_core::{Color, Position, Variant, random};
use crownhead_engine::Network;
use crownhead_engine::learn::{SelfPlay, self_play};
use crownhead_tables::Tables;
use fastrand::Rng;

use super::{FitSetting, FitStage};

/// A proof leaves the lines of a game at once, so few games give enough variety.
const GAMES_A_ROUND: u64 = 8;
const NODES_A_MOVE: u64 = 100;
const SCATTERED_CHANCE: f32 = 0.15;
/// Games have few different positions of so few pieces, so half of these are scattered.
const FEW_PIECES: u32 = 7;
/// With more pieces than this, a scattered position is like nothing that anybody asks about.
const MOST_SCATTERED: u32 = 14;

/// The positions of each game, by their pieces.
pub(super) struct Roots(HashMap<(Variant, u32), Vec<Position>>);

impl Roots {
    pub fn of_games(settings: &[FitSetting], stage: FitStage) -> Roots {
        let mut variants = Vec::from_iter(settings.iter().map(|setting| setting.tables.variant()));
        variants.dedup();
        let plan = SelfPlay {
            seed: stage.seed,
            games: (GAMES_A_ROUND * stage.rounds as u64).div_ceil(variants.len() as u64),
            nodes: NODES_A_MOVE,
        };
        let mut roots = HashMap::<_, Vec<_>>::new();
        for variant in variants {
            // With tables, the engine's moves would depend on what their cache holds.
            let none = Tables::none(variant);
            let games =
                self_play(&none, Network::shipped(variant), plan).expect("no table is read");
            for position in games.into_iter().map(|sample| sample.position) {
                roots
                    .entry((variant, position.occupied().len()))
                    .or_default()
                    .push(position);
            }
        }
        Roots(roots)
    }

    /// A position beyond the exact tables. Smaller ones are likelier, since all else rests on them.
    pub fn pick(&self, setting: &FitSetting, rng: &mut Rng) -> Position {
        let variant = setting.tables.variant();
        let sizes = setting.tables.max_pieces() + 1..=setting.most_pieces;
        loop {
            let pieces = match rng.bool() {
                true => rng.u32(sizes.clone()),
                false => rng.u32(sizes.clone()).min(rng.u32(sizes.clone())),
            };
            let chance = if pieces <= FEW_PIECES {
                0.5
            } else {
                SCATTERED_CHANCE
            };
            let root = match self.0.get(&(variant, pieces)) {
                _ if pieces <= MOST_SCATTERED && rng.f32() < chance => {
                    scattered(variant, pieces, rng)
                }
                Some(played) => Some(pick(played, rng)),
                None => None,
            };
            if let Some(root) = root {
                return root;
            }
        }
    }
}

/// A random placement with about as many pieces for each side, unless it is not a position.
fn scattered(variant: Variant, pieces: u32, rng: &mut Rng) -> Option<Position> {
    let (turn, king_chance) = (pick(&Color::ALL, rng), rng.f32() * rng.f32().sqrt());
    let owners = Color::ALL.into_iter().cycle().take(pieces as usize);
    random::strewn(variant, turn, owners, king_chance, rng)
}

pub(super) fn pick<T: Copy>(choices: &[T], rng: &mut Rng) -> T {
    choices[rng.u32(..choices.len() as u32) as usize]
}
