//! The checker: all that a sceptic has to trust, beside the reference rules, the look-up of a lemma and
//! the tables. The core crate only carries positions to the tables and into messages.

mod allowance;
mod closure;
mod gather;
mod leaf;
mod marks;
mod parts;
mod piece;
mod referee;
mod seen;
mod walk;

use std::collections::BTreeSet;

use crownhead_core::{Position, Variant};
use crownhead_system::Cancel;
use crownhead_tables::Tables;

pub(crate) use self::allowance::Allowance;
pub(crate) use self::closure::{ABOVE_ALL, Closure, Ground, Lemmas};
pub(crate) use self::gather::FirstSets;
pub(crate) use self::marks::Marks;
pub(crate) use self::parts::Passed;
pub(crate) use self::referee::Referee;
use self::walk::Walk;
use crate::lemmas::{LemmaIndex, LemmaSet, Topic};
use crate::strategy::StrategyNode;
use crate::{Certificate, Claim, Error, NamedTable};

const REPORT_NODES: u64 = 1 << 12;
/// The filter in front of the lemmas gets at most one part in this many of the memory.
const FILTER_PART: u64 = 4;

/// Is shown each node of a strategy once it has passed, in the order of the file.
pub(crate) type Watcher<'a> =
    &'a mut dyn FnMut(Claim, &Position, StrategyNode) -> Result<(), Error>;

/// What an accepted certificate turned out to hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckReport {
    /// The lemmas of all parts; or the distinct positions of each strategy, leaves included, added up.
    pub positions: u64,
    /// How many leaves the tables settle.
    pub table_leaves: u64,
    /// The tables that were relied on. The conclusion is true if they are right.
    pub tables: Vec<NamedTable>,
}

/// Checks certificates against a set of tables, on the threads of the current rayon pool.
pub struct Checker<'a> {
    pub(crate) tables: &'a Tables,
    pub(crate) memory: u64,
    cancel: Cancel,
    listener: Box<dyn FnMut(u64, Option<u64>) + 'a>,
}

impl<'a> Checker<'a> {
    /// Whatever a certificate says, this checker allocates at most `memory` bytes, apart from the tables'
    /// own cache. A certificate in parts takes at most three bytes for each lemma, and can do with none.
    pub fn new(tables: &'a Tables, memory: u64) -> Checker<'a> {
        Checker {
            tables,
            memory,
            cancel: Cancel::default(),
            listener: Box::new(|_, _| {}),
        }
    }

    /// Lets `cancel` end the work with [`Error::Stopped`], and several times a second tells `listener`
    /// how many lemmas or positions have passed, and of how many if that is known.
    #[must_use]
    pub fn watched(self, cancel: Cancel, listener: impl FnMut(u64, Option<u64>) + 'a) -> Self {
        Checker {
            cancel,
            listener: Box::new(listener),
            ..self
        }
    }

    /// Leaves so many bytes of its memory to the caller.
    pub fn sparing(&mut self, bytes: u64) -> &mut Self {
        self.memory = self.memory.saturating_sub(bytes);
        self
    }

    pub(crate) fn allowance(&self, bytes: u64) -> Allowance {
        Allowance::for_bytes(bytes, &self.cancel)
    }

    pub(crate) fn index(&self, topic: Topic, sets: &[LemmaSet]) -> LemmaIndex {
        LemmaIndex::new(topic, sets, self.memory / FILTER_PART)
    }

    pub(crate) fn report(&mut self, done: u64, total: Option<u64>) -> Result<(), Error> {
        (self.listener)(done, total);
        match self.cancel.is_cancelled() {
            true => Err(Error::Stopped),
            false => Ok(()),
        }
    }

    /// Checks that a certificate proves its conclusion.
    ///
    /// # Errors
    /// If the certificate is wrong, with the first place where it fails; or if it cannot be checked
    /// for want of a table, of memory or of time.
    pub fn check(&mut self, certificate: &Certificate) -> Result<CheckReport, Error> {
        self.check_within(certificate, self.memory, &mut |_, _, _| Ok(()))
    }

    pub(crate) fn check_within(
        &mut self,
        certificate: &Certificate,
        memory: u64,
        watch: Watcher<'_>,
    ) -> Result<CheckReport, Error> {
        let (root, tables) = (certificate.root(), self.tables);
        self.require_tables(root.variant(), certificate.tables())?;
        let allowance = self.allowance(certificate.size());
        let referee = Referee::new(root.variant(), &allowance);
        let start = Referee::import(&root);
        let (mut tally, mut missing, mut read) = (Passed::default(), BTreeSet::new(), 0u64);
        for (claim, strategy) in certificate.strategies() {
            let mut walk = Walk::new(&referee, tables, claim, memory);
            walk.run(start, strategy, |position, node| {
                if read.is_multiple_of(REPORT_NODES) {
                    self.report(read, None)?;
                }
                read += 1;
                watch(claim, &referee.export(position), node)
            })?;
            missing.append(&mut walk.missing);
            tally.add(walk.into_tally());
        }
        if !missing.is_empty() {
            let mut missing = Vec::from_iter(missing.into_iter().map(|material| (material, None)));
            missing.sort_by_key(|(material, _)| material.pieces());
            return Err(Error::MissingTables(missing));
        }
        for set in certificate.sets() {
            let room = (&allowance, certificate.lemmas());
            self.check_from(&root, std::slice::from_ref(set), room, &mut tally)?;
        }
        self.report_of(tally)
    }

    fn require_tables(&self, variant: Variant, named: &[NamedTable]) -> Result<(), Error> {
        if variant != self.tables.variant() {
            return Err(Error::WrongVariant {
                certificate: variant,
                tables: self.tables.variant(),
            });
        }
        let lacking = named.iter().filter(|it| !it.is_in(self.tables));
        let lacking = Vec::from_iter(lacking.map(|table| (table.material, table.limits)));
        match lacking.is_empty() {
            true => Ok(()),
            false => Err(Error::MissingTables(lacking)),
        }
    }

    /// Checks that a root and the lemmas of the first set follow from those of all the sets.
    fn check_from(
        &mut self,
        root: &Position,
        sets: &[LemmaSet],
        (allowance, total): (&Allowance, u64),
        tally: &mut Passed,
    ) -> Result<(), Error> {
        let (topic, start) = (sets[0].topic(), Referee::import(root));
        let (referee, index) = (
            Referee::new(topic.variant, allowance),
            LemmaIndex::new(topic, sets, 0),
        );
        let mut closure = Closure::new(&referee, self.tables, topic.claim, &index);
        if let Some(flaw) = closure.flaw_at(&start, ABOVE_ALL)? {
            return Err(closure.invalid(&start, None, flaw));
        }
        tally.add(closure.passed);
        self.check_first(sets, allowance, total, tally)
    }

    pub(crate) fn report_of(&self, tally: Passed) -> Result<CheckReport, Error> {
        let mut used = Vec::new();
        for material in tally.materials {
            used.extend(NamedTable::of(material, self.tables)?);
        }
        Ok(CheckReport {
            positions: tally.positions,
            table_leaves: tally.table_leaves,
            tables: NamedTable::in_order(used),
        })
    }
}
