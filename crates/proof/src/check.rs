//! The checker. Moves come from the reference rules alone; the core crate only carries positions to
//! the tables and into messages.

mod leaf;
mod referee;
mod seen;
mod walk;

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use crownhead_core::Position;
use crownhead_tables::{Metric, TableInfo, Tables};

use self::referee::Referee;
use self::walk::Walk;
use crate::{Certificate, Claim, Error, Node};

const REPORT_NODES: u64 = 1 << 12;

/// Is shown each node once it has passed, in the order of the file. An error ends the check.
pub(crate) type Watcher<'a> = &'a mut dyn FnMut(Claim, &Position, Node) -> Result<(), Error>;

/// What an accepted certificate turned out to hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The distinct positions of each strategy, leaves included, added up.
    pub positions: u64,
    /// How many of them are leaves that the tables settle.
    pub table_leaves: u64,
    /// The tables whose values were relied on. The conclusion is true if they are right.
    pub tables: Vec<TableInfo>,
}

/// Checks that a certificate proves its conclusion, given the tables.
///
/// Whatever the certificate says, this allocates at most `memory` bytes, apart from the tables'
/// own cache.
///
/// # Errors
/// If the certificate is wrong, with the first place where it fails; or if it cannot be checked
/// for want of a table or of memory.
pub fn check(certificate: &Certificate, tables: &Tables, memory: u64) -> Result<Report, Error> {
    check_watched(certificate, tables, memory, None)
}

/// As [`check()`], and several times a second tells `report` how many nodes it has read.
///
/// # Errors
/// Those of the check, and [`Error::Stopped`] once `report` breaks.
pub fn check_reporting(
    certificate: &Certificate,
    tables: &Tables,
    memory: u64,
    report: &mut dyn FnMut(u64) -> ControlFlow<()>,
) -> Result<Report, Error> {
    let mut nodes = 0u64;
    let mut watch = |_: Claim, _: &Position, _: Node| {
        let is_stopped = nodes.is_multiple_of(REPORT_NODES) && report(nodes).is_break();
        nodes += 1;
        if is_stopped {
            Err(Error::Stopped)
        } else {
            Ok(())
        }
    };
    check_watched(certificate, tables, memory, Some(&mut watch))
}

pub(crate) fn check_watched(
    certificate: &Certificate,
    tables: &Tables,
    memory: u64,
    mut watcher: Option<Watcher<'_>>,
) -> Result<Report, Error> {
    let root = certificate.root();
    if root.variant() != tables.variant() {
        return Err(Error::WrongVariant {
            certificate: root.variant(),
            tables: tables.variant(),
        });
    }
    let referee = Referee::new(root.variant());
    let mut report = Report {
        positions: 0,
        table_leaves: 0,
        tables: Vec::new(),
    };
    let mut materials = BTreeSet::new();
    for (claim, strategy) in certificate.strategies() {
        let walk = Walk::new(&referee, tables, claim, memory);
        let tally = walk.run(Referee::import(&root), strategy, |position, node| {
            let watcher = watcher.as_mut();
            watcher.map_or(Ok(()), |watch| {
                watch(claim, &referee.export(position), node)
            })
        })?;
        report.positions += tally.positions;
        report.table_leaves += tally.table_leaves;
        materials.extend(
            tally
                .materials
                .into_iter()
                .map(|material| (material.pieces(), material)),
        );
    }
    for (_, material) in materials {
        report.tables.extend(tables.info(material, Metric::Wdl)?);
    }
    Ok(report)
}
