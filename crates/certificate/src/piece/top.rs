//! The top of a piece: its largest lemmas, with the rest left as premises, its *frontier*.

use std::collections::{BTreeMap, BinaryHeap};

use crownhead_core::Position;
use sha2::{Digest, Sha256};

use super::{CheckedPiece, Piece, WholePiece};
use crate::check::{ABOVE_ALL, Closure, Ground, Lemmas, Referee};
use crate::lemmas::{Found, Lemma, LemmaIndex, LemmaKey, LemmaScratch, LemmaSet, Placement};
use crate::{Checker, Error};

/// The lemmas of a piece, of which those in its top so far are preferred.
struct Growing {
    index: LemmaIndex,
    /// By their places: each lemma of the top, and whether it has been followed.
    top: BTreeMap<u64, (Position, bool)>,
    /// What the last answer rests on.
    reached: Vec<(crownhead_reference::Position, Ground)>,
}

impl Lemmas for Growing {
    fn first_of(
        &self,
        placements: impl Iterator<Item = Placement>,
        below: u64,
    ) -> Option<(usize, Found)> {
        let found = (placements.enumerate())
            .filter_map(|(index, placement)| Some((index, self.index.find(placement, below)?)));
        found.min_by_key(|(_, found)| !self.top.contains_key(&found.place))
    }

    fn note(&mut self, position: &crownhead_reference::Position, ground: Ground) -> usize {
        self.reached.push((*position, ground));
        self.reached.len() - 1
    }

    fn retract(&mut self, mark: usize) {
        self.reached.truncate(mark);
    }
}

impl Checker<'_> {
    /// Follows a piece from its root, the lemma with the greatest `size` first, until it has reached
    /// about `lemmas` of them. The result has passed its own check.
    ///
    /// # Errors
    /// Those of a check.
    pub fn top_of(
        &mut self,
        piece: &CheckedPiece,
        lemmas: usize,
        mut size: impl FnMut(&Position) -> f32,
    ) -> Result<CheckedPiece, Error> {
        let (own, allowance) = (piece.lemmas(), self.allowance(piece.size()));
        let referee = Referee::new(own.topic().variant, &allowance);
        let growing = Growing {
            index: LemmaIndex::new(own.topic(), &[own.clone(), piece.premises().clone()], 0),
            top: BTreeMap::new(),
            reached: Vec::new(),
        };
        let mut closure = Closure::new(&referee, self.tables, Piece::CLAIM, growing);
        closure.flaw_at(&Referee::import(&piece.root()), ABOVE_ALL)?;
        // Sizes are not negative, so their bits sort as they do.
        let mut frontier = BinaryHeap::new();
        loop {
            let Growing { top, reached, .. } = &mut closure.lemmas;
            for &(position, ground) in &*reached {
                if let Ground::Lemma(Found { place, .. }) = ground
                    && !top.contains_key(&place)
                {
                    let position = referee.export(&position);
                    top.insert(place, (position, false));
                    frontier
                        .extend((place < own.len()).then(|| (size(&position).to_bits(), place)));
                }
            }
            let Some((_, place)) = frontier.pop().filter(|_| top.len() < lemmas) else {
                break;
            };
            let (position, _) = top[&place];
            top.insert(place, (position, true));
            closure.flaw_of_lemma(&Referee::import(&position), 0)?;
        }
        let set = |is_inner: bool| {
            let positions = closure.lemmas.top.values().filter(|it| it.1 == is_inner);
            let mut keys = Vec::from_iter(positions.map(|(position, _)| LemmaKey::of(position)));
            keys.sort_unstable();
            let lemmas = keys.into_iter().map(|key| Lemma { key, rank: 0 });
            LemmaSet::collect(own.topic(), lemmas, &LemmaScratch::default())
        };
        let (sets, mut entry) = ([set(true)?, set(false)?], piece.entry().clone());
        let mut tables = Sha256::new();
        for table in piece.tables() {
            tables.update(format!("{} {:016x}\n", table.material, table.digest));
        }
        entry.whole = Some(WholePiece {
            lemmas: own.len(),
            digest: piece.digest(),
            tables_digest: format!("{:x}", tables.finalize()),
        });
        let (_, report) = self.check_piece(&Piece::new(entry.clone(), sets.clone(), Vec::new()))?;
        Ok(CheckedPiece(Piece::new(entry, sets, report.tables)))
    }
}
