//! Checks certificates.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crownhead_certificate::{
    Certificate, CheckReport, Checker, Conclusion, Error as Rejection, Guide, NamedTable, Piece,
    Proof,
};
use crownhead_core::{Bounds, Material, Position, Variant};
use crownhead_tables::{BoundLimits, Metric};
use serde::Serialize;

use crate::json::{as_limits, as_optional_text, hex};
use crate::pieces::Ground;
use crate::receipts::Receipt;
use crate::{Database, Error, ErrorKind, Monitor, Progress, Remedy};

/// Enough to tell a certificate from another file before reading it all.
const FIRST_BYTES: u64 = 64;

/// A table from which a check read a value.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TableUsed {
    /// Its label.
    pub material: String,
    /// Its number of pieces.
    #[serde(skip)]
    pub pieces: u32,
    /// The hash of its values as they are here, in hexadecimal. None if the table is missing.
    pub digest: Option<String>,
    /// The hash that the certificate gives for this table, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub named_digest: Option<String>,
    /// What it was solved over, if it is a bound table.
    #[serde(flatten, serialize_with = "as_limits")]
    pub limits: Option<BoundLimits>,
}

impl TableUsed {
    /// A table that is here, beside what a certificate says of the same one.
    pub(crate) fn read(table: &NamedTable, named: &[NamedTable]) -> TableUsed {
        let differs = |named: &&NamedTable| {
            (named.material, named.limits) == (table.material, table.limits)
                && named.digest != table.digest
        };
        let other = named.iter().find(differs);
        TableUsed {
            digest: Some(hex(table.digest)),
            named_digest: other.map(|named| hex(named.digest)),
            ..TableUsed::missing(table)
        }
    }

    pub(crate) fn missing(named: &NamedTable) -> TableUsed {
        TableUsed {
            material: named.material.to_string(),
            pieces: named.material.pieces(),
            digest: None,
            named_digest: Some(hex(named.digest)),
            limits: named.limits,
        }
    }
}

/// What a check found. What the file says is `None` if it cannot be read.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Checked {
    /// The position that the certificate is about.
    #[serde(rename = "fen", serialize_with = "as_optional_text")]
    pub position: Option<Position>,
    /// What the certificate proves, which is nothing unless it is valid.
    pub value: Bounds,
    /// What a piece proves if the record is right. That has not been checked here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_on_record: Option<Bounds>,
    /// The moves that lead to a piece from the position of its whole proof.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<String>,
    /// Whether it proves what it claims, if need be from the record.
    pub valid: bool,
    /// Its game.
    #[serde(serialize_with = "as_optional_text")]
    pub variant: Option<Variant>,
    /// What it says.
    pub claimed: Option<Bounds>,
    /// The number of its lemmas; in version 1, the distinct positions of each strategy, added up.
    pub positions: Option<u64>,
    /// The tables relied on.
    pub tables: Vec<TableUsed>,
    /// Why it is false, or could not be checked to its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// The size of its file.
    #[serde(skip)]
    pub bytes: u64,
    /// The number of its parts; None in version 1.
    #[serde(skip)]
    pub parts: Option<u64>,
}

impl Checked {
    pub(crate) fn new(
        certificate: Option<&Certificate>,
        result: Result<CheckReport, Error>,
    ) -> Checked {
        let claimed = certificate.map(|certificate| certificate.conclusion().into());
        let read = result.iter().flat_map(|report| &report.tables);
        let used = read.filter_map(|table| Some(TableUsed::read(table, certificate?.tables())));
        Checked {
            position: certificate.map(Certificate::root),
            value: claimed
                .filter(|_| result.is_ok())
                .unwrap_or(Bounds::UNKNOWN),
            value_on_record: None,
            moves: None,
            valid: result.is_ok(),
            variant: certificate.map(|certificate| certificate.root().variant()),
            claimed,
            positions: result.as_ref().ok().map(|report| report.positions),
            tables: used.collect(),
            error: result.as_ref().err().cloned(),
            bytes: certificate.map_or(0, Certificate::size),
            parts: certificate
                .filter(|it| !it.sets().is_empty())
                .map(Certificate::parts),
        }
    }

    /// A piece that has passed its own check, and so far proves nothing.
    pub(crate) fn of_piece(piece: &Piece, report: &CheckReport) -> Checked {
        let (position, claim) = (piece.entry().position(), piece.entry().claim());
        let claimed = Conclusion::strongest(position.turn(), |other| other == claim);
        let used = report
            .tables
            .iter()
            .map(|it| TableUsed::read(it, piece.tables()));
        Checked {
            position: Some(position),
            value: Bounds::UNKNOWN,
            value_on_record: None,
            moves: Some(piece.entry().moves()),
            valid: false,
            variant: Some(position.variant()),
            claimed: claimed.map(Bounds::from),
            positions: Some(report.positions),
            tables: used.collect(),
            error: None,
            bytes: piece.size(),
            parts: Some(piece.lemmas().parts()),
        }
    }
}

impl Database {
    /// Checks a certificate by the reference rules. A false one is a result, not an error.
    pub fn check(&self, certificate: &crate::Certificate, monitor: &Monitor) -> Checked {
        let certificate = &certificate.0;
        let report = self.examine(certificate, None, monitor, |it| it.check(certificate));
        Checked::new(Some(certificate), report)
    }

    /// As [`check`](Self::check), from a file. Given a game, it rejects a certificate of any other.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn check_file(
        &self,
        path: &Path,
        variant: Option<Variant>,
        monitor: &Monitor,
    ) -> Result<Checked, Error> {
        let certificate = self.read_certificate(path)?;
        let check = |certificate| {
            let report = self.examine(certificate, variant, monitor, |it| it.check(certificate));
            let report = report.inspect(|report| self.note_checked(certificate, report));
            report.map_err(|error| error.at(path.display()))
        };
        let result = certificate.as_ref().map_err(Error::clone).and_then(check);
        Ok(Checked::new(certificate.as_ref().ok(), result))
    }

    /// Checks a certificate, so that queries and play can follow it.
    ///
    /// # Errors
    /// If it is false, or cannot be checked to its end.
    pub fn guide(
        &self,
        certificate: &crate::Certificate,
        monitor: &Monitor,
    ) -> Result<Guide, Error> {
        let certificate = &certificate.0;
        let proof = self.examine(certificate, None, monitor, |it| it.accept(certificate))?;
        Ok(Guide::new(
            &proof,
            self.tables_of(certificate.root().variant())?,
        ))
    }

    /// As [`guide`](Self::guide), for certificates, saved searches and directories of certificates.
    ///
    /// # Errors
    /// If one cannot be read, is false, or cannot be checked to its end.
    pub fn guides(&self, paths: &[PathBuf], monitor: &Monitor) -> Result<Vec<Guide>, Error> {
        let (given, mut guides) = (self.given(paths, monitor)?, Vec::new());
        for proof in &given.proofs {
            guides.push(Guide::new(
                proof,
                self.tables_of(proof.certificate.root().variant())?,
            ));
        }
        for pieces in given
            .pieces
            .chunk_by(|one, next| one.root().variant() == next.root().variant())
        {
            let tables = self.tables_of(pieces[0].root().variant())?;
            guides.push(match self.require_support(pieces, true)? {
                Ground::Pieces => Guide::of_pieces(pieces, tables),
                _ => Guide::of_record(
                    &Vec::from_iter(pieces.iter().map(|it| Piece::clone(it))),
                    tables,
                ),
            });
        }
        Ok(guides)
    }

    /// As [`accept`](Self::accept), from a file.
    pub(crate) fn accept_file(&self, file: &Path, monitor: &Monitor) -> Result<Proof, Error> {
        let certificate = self.read_certificate(file)??;
        (self.accept(&certificate, None, monitor)).map_err(|error| error.at(file.display()))
    }

    /// Checks a certificate to build on, unless it has a [receipt](crate::receipts).
    pub(crate) fn accept(
        &self,
        certificate: &Certificate,
        variant: Option<Variant>,
        monitor: &Monitor,
    ) -> Result<Proof, Error> {
        let tables = self.tables_of(variant.unwrap_or(certificate.root().variant()))?;
        let receipt = Receipt::of(certificate, &tables);
        if receipt.as_ref().is_some_and(Receipt::exists) {
            return Ok(Proof::checked_before(certificate));
        }
        let proof = self.examine(certificate, variant, monitor, |it| it.accept(certificate))?;
        receipt.inspect(|receipt| receipt.write(&proof.report.tables));
        Ok(proof)
    }

    /// Spares a certificate that has passed its check another when a proof builds on it.
    pub(crate) fn note_checked(&self, certificate: &Certificate, report: &CheckReport) {
        let tables = self.tables_of(certificate.root().variant()).ok();
        let receipt = tables.and_then(|tables| Receipt::of(certificate, &tables));
        receipt.inspect(|receipt| receipt.write(&report.tables));
    }

    /// Gives a checker a certificate to work on, in its own game unless another is named.
    pub(crate) fn examine<T>(
        &self,
        certificate: &Certificate,
        variant: Option<Variant>,
        monitor: &Monitor,
        work: impl FnOnce(&mut Checker) -> Result<T, Rejection>,
    ) -> Result<T, Error> {
        self.admit(&certificate.root())?;
        let variant = variant.unwrap_or(certificate.root().variant());
        // Strategies are in memory, and parts are mapped.
        let held = u64::from(certificate.sets().is_empty()) * certificate.size();
        self.with_checker(variant, monitor, |checker| work(checker.sparing(held)))
    }

    /// Runs a checker with a game's tables, the memory and the monitor.
    pub(crate) fn with_checker<T>(
        &self,
        variant: Variant,
        monitor: &Monitor,
        work: impl FnOnce(&mut Checker) -> Result<T, Rejection>,
    ) -> Result<T, Error> {
        let tables = self.tables_of(variant)?;
        let report = |done, total| monitor.report(Progress::Checking(done, total));
        let checker = Checker::new(&tables, self.settings.work_memory());
        let done = work(&mut checker.watched(monitor.cancel().clone(), report));
        done.map_err(|rejection| self.rejected(rejection, variant))
    }

    /// The outer error is the system's, and the inner one the file's. Only the beginning is read of a
    /// file that is no certificate.
    pub(crate) fn read_certificate(
        &self,
        path: &Path,
    ) -> Result<Result<Certificate, Error>, Error> {
        // Strategies are held twice while they are parsed, and once beside the checker.
        let (memory, mut bytes) = (self.settings.work_memory(), Vec::new());
        let mut read = || {
            let file = File::open(path)?;
            (&file).take(FIRST_BYTES).read_to_end(&mut bytes)?;
            if Certificate::is_in_parts(&bytes) {
                let scratch = std::env::temp_dir();
                return match Certificate::read(
                    &mut bytes.as_slice().chain(file),
                    &scratch,
                    memory / 4,
                ) {
                    Err(Rejection::Io(error)) => {
                        let place =
                            format!("copying it to {}, which TMPDIR moves", scratch.display());
                        Err(io::Error::new(error.kind(), format!("{place}: {error}")))
                    }
                    parsed => Ok(parsed),
                };
            }
            if !matches!(
                Certificate::from_bytes(&bytes),
                Err(Rejection::NotACertificate)
            ) {
                file.take(memory / 4).read_to_end(&mut bytes)?;
            }
            Ok(match bytes.len() as u64 > memory / 4 {
                true => Err(Rejection::Memory(memory)),
                false => Certificate::from_bytes(&bytes),
            })
        };
        let parsed = read().map_err(|error| Error::io(path, &error))?;
        Ok(parsed.map_err(|rejection| self.rejected(rejection, self.variant()).at(path.display())))
    }

    fn rejected(&self, rejection: Rejection, variant: Variant) -> Error {
        match rejection {
            Rejection::MissingTables(ref lacking) => self.with_builds(
                ErrorKind::MissingTable.because(&rejection),
                variant,
                lacking,
            ),
            Rejection::Tables(error) => error.into(),
            Rejection::Io(_) => ErrorKind::Io.because(rejection),
            Rejection::Stopped => ErrorKind::Cancelled.because(rejection),
            Rejection::TooManyCaptures(_) => ErrorKind::TooComplex.because(rejection),
            Rejection::Memory(_) => ErrorKind::OutOfMemory
                .because(rejection)
                .with([Remedy::MoreMemory]),
            _ => ErrorKind::BadCertificate.because(rejection),
        }
    }

    /// One remedy covers all the tables that are lacking, since a build may take hours.
    fn with_builds(
        &self,
        error: Error,
        variant: Variant,
        lacking: &[(Material, Option<BoundLimits>)],
    ) -> Error {
        let most = self.settings.table_pieces.unwrap_or(u32::MAX);
        let is_ignored = lacking.iter().any(|(material, _)| material.pieces() > most);
        let error = error.with(is_ignored.then_some(Remedy::MoreTablePieces));
        let materials = Vec::from_iter(lacking.iter().map(|&(material, _)| material));
        let has_bounds = lacking.iter().any(|(_, limits)| limits.is_some());
        error.with([match has_bounds {
            true => {
                Remedy::BuildBounds(variant, materials, BoundLimits::narrowest(lacking.to_vec()))
            }
            false => Remedy::BuildMaterials(variant, materials, Metric::Wdl),
        }])
    }
}
