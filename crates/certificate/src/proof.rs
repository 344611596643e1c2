//! A certificate that has passed its check, as lemmas to build on or to look into.

use std::collections::BTreeMap;

use crownhead_core::{Move, Position};

use crate::check::{FirstSets, Passed};
use crate::follow::main_line;
use crate::lemmas::{LemmaKey, LemmaScratch, LemmaSet, LemmaSorter, Topic};
use crate::strategy::StrategyNode;
use crate::{Certificate, CheckReport, Checker, Claim, Conclusion, Error, NamedTable};

/// The lemmas of a strategy get one part in this many of the memory. They are few of its positions,
/// and far smaller than the checker's record of those.
const LEMMAS_PART: u64 = 16;
/// The lemmas that change their colour are sorted in one part in this many.
const SORTER_PART: u64 = 4;

/// A certificate that the checker has accepted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Proof {
    /// The certificate.
    pub certificate: Certificate,
    /// What the checker found in it.
    pub report: CheckReport,
    /// The lemmas of each claim, picked out of its strategies if it has no parts.
    pub sets: Vec<LemmaSet>,
}

/// Picks the lemmas out of a strategy, and ranks them as their nodes end.
struct Picker {
    claim: Claim,
    sorter: LemmaSorter,
    /// For each unfinished node, the moves that it has left, and its position if that is a lemma.
    unfinished: Vec<(u32, Option<Position>)>,
    rank: u64,
}

impl Picker {
    fn read(&mut self, position: &Position, node: StrategyNode) -> Result<(), Error> {
        if let Some((left, _)) = self.unfinished.last_mut() {
            *left -= 1;
        }
        if let StrategyNode::Moves(count) = node {
            let turn = position.turn();
            let is_lemma = turn != self.claim.side && !position.can_capture(turn);
            self.unfinished.push((count, is_lemma.then_some(*position)));
        }
        while let Some((_, lemma)) = self.unfinished.pop_if(|(left, _)| *left == 0) {
            if let Some(lemma) = lemma {
                self.rank += 1;
                self.sorter.add(&LemmaKey::of(&lemma), self.rank)?;
            }
        }
        Ok(())
    }
}

impl Checker<'_> {
    /// [Checks](Self::check) a certificate, and keeps its lemmas.
    ///
    /// # Errors
    /// Those of the check.
    pub fn accept(&mut self, certificate: &Certificate) -> Result<Proof, Error> {
        let (variant, own_memory) = (certificate.root().variant(), self.memory / LEMMAS_PART);
        let picker = |(claim, _)| Picker {
            claim,
            sorter: LemmaSorter::new(
                Topic { variant, claim },
                LemmaScratch::default(),
                own_memory as usize / 2,
            ),
            unfinished: Vec::new(),
            rank: 0,
        };
        let mut pickers = Vec::from_iter(certificate.strategies().map(picker));
        let mut pick = |claim, position: &Position, node| {
            let mut own = pickers.iter_mut().filter(|picker| picker.claim == claim);
            own.try_for_each(|picker| picker.read(position, node))
        };
        let report = self.check_within(certificate, self.memory - own_memory, &mut pick);
        let report = report.map_err(|error| match error {
            Error::Memory(_) => Error::Memory(self.memory),
            other => other,
        })?;
        let picked = pickers.into_iter().map(|picker| picker.sorter.finish());
        let sets = picked.chain(certificate.sets().iter().cloned().map(Ok));
        Ok(Proof {
            certificate: certificate.clone(),
            report,
            sets: sets.collect::<Result<_, _>>()?,
        })
    }

    /// Makes a certificate of those lemmas that a root needs, and checks each of them on the way. The
    /// sets may be of either colour. Where one of the `checked` proofs is needed whole, it is not checked again.
    ///
    /// # Errors
    /// If the root or a lemma that it needs does not follow, and otherwise as a check.
    pub fn certify(
        &mut self,
        (root, conclusion): (Position, Conclusion),
        sets: &[LemmaSet],
        checked: &[Proof],
        scratch: &LemmaScratch,
    ) -> Result<Proof, Error> {
        let (mut tally, mut own_sets, mut named) = (Passed::default(), Vec::new(), Vec::new());
        for claim in conclusion.claims(root.turn()) {
            let variant = root.variant();
            let topic = Topic { variant, claim };
            // The lemmas that are picked out of a strategy have not been checked as lemmas.
            let pieces = checked.iter().flat_map(|proof| {
                let sets = proof.certificate.sets().iter();
                let alike = sets.filter(|set| set.topic().serves(topic));
                alike.map(move |set| (proof, set.clone()))
            });
            let (pieces, mut all): (Vec<&Proof>, Vec<LemmaSet>) = pieces.unzip();
            all.extend_from_slice(sets);
            let index = self.index(topic, &all);
            let roots = Vec::from_iter(pieces.iter().map(|it| it.certificate.root()));
            let gathered = self.gather(&root, &index, FirstSets::Checked(&roots), scratch)?;
            let room = (scratch, self.memory / SORTER_PART);
            own_sets.push(index.unite(|place| gathered.needed.has(place), room)?);
            tally.add(gathered.passed);
            for (piece, _) in pieces.iter().zip(gathered.is_taken).filter(|it| it.1) {
                tally.table_leaves += piece.report.table_leaves;
                named.extend(&piece.report.tables);
            }
        }
        let (certificate, mut report) = (
            Certificate::in_parts(root, conclusion, own_sets.clone()),
            self.report_of(tally)?,
        );
        report.positions = certificate.lemmas();
        report.tables = NamedTable::in_order([report.tables, named].concat());
        Ok(Proof {
            certificate: certificate.naming(report.tables.clone()),
            report,
            sets: own_sets,
        })
    }

    /// The strongest proof of a position that some proofs give, alone or together. It is in parts, and
    /// only what was not in parts before is checked again.
    ///
    /// # Errors
    /// Those of that check.
    pub fn join(&mut self, root: &Position, proofs: &[Proof]) -> Result<Option<Proof>, Error> {
        let source = |claim| {
            let own = proofs.iter().filter(|it| it.certificate.root() == *root);
            let mut sets = own.flat_map(|proof| proof.sets.iter().map(move |set| (proof, set)));
            sets.find(|(_, set)| set.topic().claim == claim)
        };
        let Some(conclusion) = Conclusion::strongest(root.turn(), |claim| source(claim).is_some())
        else {
            return Ok(None);
        };
        let claims = conclusion.claims(root.turn()).into_iter();
        let (mut sources, sets): (Vec<&Proof>, Vec<&LemmaSet>) = claims.filter_map(source).unzip();
        sources.dedup_by(|one, other| std::ptr::eq(*one, *other));
        let sets = Vec::from_iter(sets.into_iter().cloned());
        let certificate = Certificate::in_parts(*root, conclusion, sets.clone());
        if sources.iter().any(|it| it.certificate.sets().is_empty()) {
            let mut proof = self.accept(&certificate)?;
            proof.certificate = certificate.naming(proof.report.tables.clone());
            return Ok(Some(proof));
        }
        let reports = || sources.iter().map(|proof| &proof.report);
        let report = CheckReport {
            positions: certificate.lemmas(),
            table_leaves: reports().map(|report| report.table_leaves).sum(),
            tables: NamedTable::in_order(reports().flat_map(|it| &it.tables).copied().collect()),
        };
        // A check reads the largest tables that it has, where those that were named would do.
        let named = sources.iter().flat_map(|proof| proof.certificate.tables());
        Ok(Some(Proof {
            certificate: certificate.naming(NamedTable::in_order(named.copied().collect())),
            report,
            sets,
        }))
    }

    /// A line from the root to the tables, the end of the game or a repetition. A side with a claim
    /// follows its proof, and one with none stays out of the tables for as long as it can.
    ///
    /// # Errors
    /// If a table is damaged, or the work is cancelled.
    pub fn main_line(&self, proof: &Proof) -> Result<Vec<Move>, Error> {
        let allowance = self.allowance(proof.certificate.size());
        main_line(proof, self.tables, &allowance)
    }

    /// The number of lemmas first reached after each number of quiet moves by the claimant's opponent.
    /// It takes as long as the check.
    ///
    /// # Errors
    /// If a table is damaged, or the work is cancelled.
    pub fn lemmas_by_depth(&mut self, proof: &Proof) -> Result<Vec<u64>, Error> {
        let root = proof.certificate.root();
        let scratch = LemmaScratch::at(std::env::temp_dir());
        let mut counts = Vec::new();
        for set in &proof.sets {
            let index = self.index(set.topic(), std::slice::from_ref(set));
            let own = self.gather(&root, &index, FirstSets::Premises(0), &scratch)?;
            counts.resize(counts.len().max(own.by_depth.len()), 0);
            for (total, count) in counts.iter_mut().zip(own.by_depth) {
                *total += count;
            }
        }
        Ok(counts)
    }
}

impl Proof {
    /// The proof of a certificate in parts, all of whose lemmas the caller knows to have passed a check
    /// with the tables that it names. Its leaves are not counted.
    #[doc(hidden)]
    pub fn checked_before(certificate: &Certificate) -> Proof {
        Proof {
            certificate: certificate.clone(),
            report: CheckReport {
                positions: certificate.lemmas(),
                table_leaves: 0,
                tables: certificate.tables().to_vec(),
            },
            sets: certificate.sets().to_vec(),
        }
    }

    /// The number of lemmas with each number of pieces.
    pub fn lemmas_by_pieces(&self) -> BTreeMap<u32, u64> {
        let mut counts = BTreeMap::new();
        for lemma in self.sets.iter().flat_map(LemmaSet::iter) {
            *counts.entry(lemma.key.pieces()).or_default() += 1;
        }
        counts
    }
}
