//! The deep check of a bound table: the positions that a side is said to hold must be a closed set.
//! Unlike a win, a hold is proved by that, since play that stays in the set for ever is a draw.

use crownhead_core::{Color, Material, Position};
use crownhead_reference::Rulebook;
use crownhead_tables::{Metric, Tables};

use super::successors::{successors, wrong_values};
use crate::{Error, ErrorKind, Remedy};

/// Fails unless the tables that a bound table was solved over are there, and prove as much.
pub fn require_support(tables: &Tables, material: Material) -> Result<(), Error> {
    let limits = tables.info(material, Metric::Wdl)?.and_then(|it| it.limits);
    let Some((lacking, limits)) = tables.lacking_support(material).zip(limits) else {
        return Ok(());
    };
    let cause = format!(
        "it leads to {lacking}, whose table is missing or proves less, so it cannot be checked"
    );
    let remedy = Remedy::BuildBounds(tables.variant(), vec![material], limits);
    Err(ErrorKind::MissingTable.because(cause).with([remedy]))
}

/// A side that holds must have a move that holds, and must hold after every move of its opponent.
pub fn check(tables: &Tables, rules: &Rulebook, position: &Position) -> Result<(), Error> {
    let (next, is_drawn_if_over) = successors(rules, position)?;
    for side in Color::ALL {
        if !tables.holds(position, side)? {
            continue;
        }
        let held = next.iter().map(|next| tables.holds(next, side));
        let held = held.collect::<Result<Vec<_>, _>>()?;
        let is_closed = match side == position.turn() {
            true => held.contains(&true) || held.is_empty() && is_drawn_if_over,
            false => !held.contains(&false),
        };
        if !is_closed {
            return Err(wrong_values(&format!(
                "{side} is said to hold {position}, but its moves give no such thing"
            )));
        }
    }
    Ok(())
}
