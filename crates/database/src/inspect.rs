//! Describes a certificate.

use std::collections::BTreeMap;
use std::path::Path;

use crownhead_certificate::Certificate;
use serde::Serialize;

use crate::json::move_texts;
use crate::{Checked, Database, Error, Monitor, TableUsed};

/// What a certificate claims, needs and holds. Its line and its shape are known only if it is valid.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Inspected {
    /// Its check. If it names tables, those are the ones listed.
    #[serde(flatten)]
    pub checked: Checked,
    /// The claims behind its conclusion, such as `black-holds`.
    pub claims: Vec<&'static str>,
    /// The size of its file.
    pub bytes: u64,
    /// The number of its parts, which is 0 if it has no lemmas or is of version 1.
    pub parts: u64,
    /// Its main line.
    pub line: Vec<String>,
    /// Its lemmas, by the number of quiet moves that the claimant's opponent makes before them.
    pub lemmas_by_depth: Vec<u64>,
    /// Its lemmas, by their number of pieces.
    pub lemmas_by_pieces: BTreeMap<u32, u64>,
}

impl Database {
    /// Checks a certificate, and describes it. That takes about twice as long as the check alone.
    ///
    /// # Errors
    /// If the file cannot be read, or is no whole certificate.
    pub fn inspect(&self, path: &Path, monitor: &Monitor) -> Result<Inspected, Error> {
        let certificate = self.read_certificate(path)??;
        let root = certificate.root();
        let examined = self
            .examine(&certificate, None, monitor, |it| it.accept(&certificate))
            .and_then(|proof| {
                self.with_checker(root.variant(), monitor, |checker| {
                    let by_depth = checker.lemmas_by_depth(&proof)?;
                    Ok((checker.main_line(&proof)?, by_depth, proof))
                })
            });
        let report = examined.as_ref().map(|(.., proof)| proof.report.clone());
        let report = report.map_err(|error| error.clone().at(path.display()));
        let mut checked = Checked::new(Some(&certificate), report);
        // A check reads the largest tables that it has, where smaller ones would do.
        if !certificate.tables().is_empty() {
            checked.tables = self.tables_named_by(&certificate)?;
        }
        let shape =
            examined.map(|(line, by_depth, proof)| (line, by_depth, proof.lemmas_by_pieces()));
        let (line, lemmas_by_depth, lemmas_by_pieces) = shape.unwrap_or_default();
        let claims = certificate.conclusion().claims(root.turn());
        Ok(Inspected {
            checked,
            claims: claims.into_iter().map(|claim| claim.label()).collect(),
            bytes: certificate.size(),
            parts: certificate.parts(),
            line: move_texts(&root, &line),
            lemmas_by_depth,
            lemmas_by_pieces,
        })
    }

    fn tables_named_by(&self, certificate: &Certificate) -> Result<Vec<TableUsed>, Error> {
        let tables = self.tables_of(certificate.root().variant())?;
        let describe = |named: &crownhead_certificate::NamedTable| {
            // A table that cannot be read has no digest to give, and the check names its fault.
            let here =
                crownhead_certificate::NamedTable::of(named.material, &tables).unwrap_or(None);
            match here.filter(|_| named.is_in(&tables)) {
                Some(here) => TableUsed::read(&here, certificate.tables()),
                None => TableUsed::missing(named),
            }
        };
        Ok(certificate.tables().iter().map(describe).collect())
    }
}
