use std::collections::HashSet;

use crownhead_core::{Color, Force, Square, SquareSet, Variant};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::count::choose;

fn side(variant: Variant, men: u8, kings: u8) -> SideIndex {
    SideIndex::new(
        variant,
        Force::new(men, kings).with_royal(variant.rules().royal),
    )
}

fn pick(from: SquareSet, count: u8, random: &mut fastrand::Rng) -> SquareSet {
    let squares: Vec<Square> = from.into_iter().collect();
    random
        .choose_multiple(squares, count.into())
        .into_iter()
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn placements_come_back_from_their_index(variant in prop::sample::select(Variant::ALL), men in 0..=9u8, kings in 0..=9u8, seed: u64) {
        let (board, random, kings) = (variant.board(), &mut fastrand::Rng::with_seed(seed), kings.min(9 - men));
        let index = side(variant, men, kings);
        let men = pick(board.squares() & !board.crowning_row(Color::White), men, random);
        let (level, frame) = index.locate(men);
        prop_assert!(index.levels().contains(&level) && frame < index.frames(level));
        prop_assert_eq!(index.men_at(level, frame), men);
        let (kings, royal) = (pick(board.squares(), kings, random), pick(board.squares(), index.force().royals, random));
        let rank = index.kings().rank(kings, royal);
        prop_assert!(rank < index.kings().count() && index.kings().count() <= index.kings().stride());
        prop_assert_eq!(index.kings().unrank(rank), (kings, royal));
    }

    #[test]
    fn rectangles_visit_cells_in_the_order_of_their_numbers(forces in prop::array::uniform4(0..=2u8), seed: u64) {
        let random = &mut fastrand::Rng::with_seed(seed);
        let sides = [side(Variant::English, forces[0] + 1, forces[1]), side(Variant::English, forces[2], forces[3])];
        let levels = sides.each_ref().map(|side| random.u32(side.levels()));
        let chunkings = [0, 1].map(|own| Chunking::new(&sides[own], levels[own], sides[1 - own].slots(levels[1 - own])));
        let chunks = chunkings.map(|chunking| random.u64(..chunking.count()));
        let order = PageOrder::new((&chunkings[0], chunks[0]), (&chunkings[1], chunks[1]));
        let start = random.u64(..order.cells());
        let (end, mut expected) = (order.cells().min(start + random.u64(1..3000)), start);
        let place = |slot: usize, side: usize| (slot as u64 / chunkings[side].stride(), slot as u64 % chunkings[side].stride());
        order.for_each_rectangle(start..end, |rows, columns| {
            for (row, column) in rows.flat_map(|row| columns.clone().map(move |column| (row, column))) {
                assert_eq!(order.cell(place(row, 0), place(column, 1)), expected);
                expected += 1;
            }
        });
        prop_assert_eq!(expected, end);
    }
}

#[test]
fn every_frame_of_a_small_board_is_a_different_placement() {
    for men in 0..=6 {
        let index = side(Variant::English6x6, men, 1);
        let frames = index
            .levels()
            .flat_map(|level| (0..index.frames(level)).map(move |frame| (level, frame)));
        let placements: HashSet<_> = frames
            .inspect(|&(level, frame)| {
                assert_eq!(index.locate(index.men_at(level, frame)), (level, frame))
            })
            .map(|(level, frame)| index.men_at(level, frame))
            .collect();
        assert_eq!(placements.len() as u128, choose(15, men.into()));
    }
}

#[test]
fn the_levels_of_nine_pieces_hold_every_placement() {
    for men in 0..=9 {
        let index = side(Variant::English, men, 9 - men);
        let frames: u64 = index.levels().map(|level| index.frames(level)).sum();
        assert_eq!(
            u128::from(frames * index.kings().count()),
            choose(28, men.into()) * choose(32, 9 - u32::from(men))
        );
    }
}
