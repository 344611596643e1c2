use crownhead_core::{Color, Material, Variant};

/// The ways to choose `chosen` of `items`, saturating.
pub(crate) fn choose(items: u32, chosen: u32) -> u128 {
    if chosen > items {
        return 0;
    }
    (0..chosen).fold(1, |ways: u128, i| {
        ways.saturating_mul(u128::from(items - i)) / u128::from(i + 1)
    })
}

/// The number of positions of a material: every placement once, with no man on its crowning row.
///
/// ```
/// use crownhead_core::Variant;
/// use crownhead_tables::position_count;
///
/// assert_eq!(position_count(Variant::English, "0101".parse()?), 32 * 31);
/// # Ok::<(), crownhead_core::ParseMaterialError>(())
/// ```
pub fn position_count(variant: Variant, material: Material) -> u128 {
    let board = variant.board();
    let squares = board.squares().len();
    let end_row = board.crowning_row(Color::White).len();
    if material.pieces() > squares {
        return 0;
    }
    let (mover, opponent) = (material.mover, material.opponent);
    let (men, other_men) = (u32::from(mover.men), u32::from(opponent.men));
    // The mover's men on its own back row stand where the opponent's men never do.
    let with_men_in_the_middle = |middle: u32| {
        let own = choose(end_row, men - middle) * choose(squares - 2 * end_row, middle);
        own * choose((squares - end_row).saturating_sub(middle), other_men)
    };
    let mut ways: u128 = (0..=men).map(with_men_in_the_middle).sum();
    let mut free = squares - men - other_men;
    for group in [mover.kings, mover.royals, opponent.kings, opponent.royals] {
        ways = ways.saturating_mul(choose(free, group.into()));
        free -= u32::from(group);
    }
    ways
}
