//! The position from which a record starts.

use crownhead_core::scan::leading_fen;
use crownhead_core::{Position, Variant};

use crate::numbering::SquareNumbering;
use crate::prose::position_among;
use crate::text::excerpt;
use crate::{Cause, Item, Record, RecordFault, Tag};

impl Tag {
    /// Some programs put the FEN itself where others put `[SetUp "1"]`.
    pub(crate) fn gives_position(&self) -> bool {
        let is_other_name = self.is_named("SetUp") || self.is_named("Position");
        self.is_named("FEN") && self.is_given()
            || is_other_name && leading_fen(self.value.trim()).is_some()
    }
}

/// Whether two FENs give one position, however each is spelled.
pub(crate) fn is_same_position(one: &str, other: &str) -> bool {
    let agree = |&variant: &Variant| {
        let [one, other] = [one, other].map(|fen| Position::from_fen(variant, fen).ok());
        one.is_some() && one == other
    };
    one == other
        || [
            Variant::English,
            Variant::International,
            Variant::Italian,
            Variant::Turkish,
            Variant::Philosophy,
        ]
        .iter()
        .any(agree)
}

impl Record {
    /// The FEN and the line of a setup command before the first move, or else of each FEN tag.
    pub(crate) fn first_fens(&self) -> Vec<(&str, u64)> {
        match self.body.iter().find(|item| item.is_play()) {
            Some(Item::Setup { fen, line }) => vec![(fen, *line)],
            _ => {
                let tags = self.tags.iter().filter(|tag| tag.gives_position());
                tags.map(|tag| (&*tag.value, tag.line)).collect()
            }
        }
    }

    /// The position that the record sets, if it sets one.
    pub(crate) fn set_position(
        &self,
        variant: Variant,
        numbering: SquareNumbering,
    ) -> Result<Option<Position>, RecordFault> {
        let mut agreed: Option<(Position, &str)> = None;
        for (fen, line) in self.first_fens() {
            let fault = |cause| RecordFault::new(self, line, cause);
            let position = Position::from_fen(variant, &numbering.own_fen(variant, fen))
                .map_err(|error| fault(Cause::Fen(error)))?;
            if let Some((_, earlier)) = agreed.filter(|&(earlier, _)| earlier != position) {
                return Err(fault(Cause::TwoPositions(excerpt(earlier), excerpt(fen))));
            }
            agreed = Some((position, fen));
        }
        if agreed.is_none()
            && self.moves().next().is_none()
            && let Some(text) =
                position_among(&Vec::from_iter(self.body.iter().filter_map(Item::comment)))
        {
            return Err(RecordFault::new(
                self,
                self.line,
                Cause::PositionInProse(excerpt(text)),
            ));
        }
        Ok(agreed.map(|(position, _)| position))
    }

    /// Whether the squares of the first move, or else of the FEN, are coordinates.
    pub(crate) fn is_lettered(&self) -> Option<bool> {
        let first_move = self.moves().next().map(|written| written.is_lettered());
        first_move.or_else(|| self.has_lettered_fen())
    }

    pub(crate) fn has_lettered_fen(&self) -> Option<bool> {
        let is_lettered = |list: &str| {
            let mut pieces = list.trim_start().chars().skip(1);
            pieces.any(|c| c.is_alphabetic() && !"KkКкRr".contains(c))
        };
        let (fen, _) = *self.first_fens().first()?;
        Some(fen.split(':').skip(1).any(is_lettered))
    }
}
