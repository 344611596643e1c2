//! Checks certificates.

use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

use crownhead_core::{Position, Variant};
use crownhead_play::Bounds;
use crownhead_proof::{Certificate, Error as Rejection, Guide, Report, check_reporting};
use serde::Serialize;

use crate::json::{as_optional_text, hex};
use crate::{Database, Error, ErrorKind, Monitor, Progress, Remedy};

/// Enough to tell a certificate from another file before reading it all.
const FIRST_BYTES: u64 = 64;

/// A table from which a check read a value.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TableUsed {
    /// Its label.
    pub material: String,
    /// The hash of its values, in hexadecimal.
    pub digest: String,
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
    /// Whether it proves what it claims.
    pub valid: bool,
    /// Its game.
    #[serde(serialize_with = "as_optional_text")]
    pub variant: Option<Variant>,
    /// What it says.
    pub claimed: Option<Bounds>,
    /// The distinct positions of each strategy, added up.
    pub positions: Option<u64>,
    /// The tables relied on.
    pub tables: Vec<TableUsed>,
    /// Why it is false, or could not be checked to its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// The size of its file.
    #[serde(skip)]
    pub bytes: usize,
    /// The checker's own account.
    #[serde(skip)]
    pub report: Option<Report>,
}

impl Checked {
    fn new(
        certificate: Option<&Certificate>,
        bytes: usize,
        result: Result<Report, Error>,
    ) -> Checked {
        let claimed = certificate.map(|certificate| certificate.conclusion().into());
        let tables = result.iter().flat_map(|report| &report.tables);
        let used = tables.map(|table| TableUsed {
            material: table.material.to_string(),
            digest: hex(table.digest),
        });
        Checked {
            position: certificate.map(Certificate::root),
            value: claimed
                .filter(|_| result.is_ok())
                .unwrap_or(Bounds::UNKNOWN),
            valid: result.is_ok(),
            variant: certificate.map(|certificate| certificate.root().variant()),
            claimed,
            positions: result.as_ref().ok().map(|report| report.positions),
            tables: used.collect(),
            error: result.as_ref().err().cloned(),
            bytes,
            report: result.ok(),
        }
    }
}

impl Database {
    /// Checks a certificate by the reference rules. A false one is a result, not an error.
    pub fn check(&self, certificate: &Certificate, monitor: &Monitor) -> Checked {
        let (variant, memory) = (certificate.root().variant(), self.settings.work_memory());
        let result = self.run_checker(certificate, variant, memory, monitor);
        Checked::new(Some(certificate), certificate.to_bytes().len(), result)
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
        // The file is held twice while it is parsed, and once beside the checker.
        let memory = self.settings.work_memory();
        let bytes = read(path, memory / 4).map_err(|error| Error::io(path, &error))?;
        let size = bytes.len();
        let parsed = match size as u64 > memory / 4 {
            true => Err(Rejection::Memory(memory)),
            false => Certificate::from_bytes(&bytes),
        };
        drop(bytes);
        let parsed = parsed.map_err(|rejection| self.rejected(rejection, self.variant()));
        let result = parsed
            .as_ref()
            .map_err(Error::clone)
            .and_then(|certificate| {
                let variant = variant.unwrap_or(certificate.root().variant());
                self.run_checker(certificate, variant, memory - size as u64, monitor)
            });
        Ok(Checked::new(
            parsed.as_ref().ok(),
            size,
            result.map_err(|error| error.at(path.display())),
        ))
    }

    /// Checks a certificate and indexes it, so that queries and play can follow it.
    ///
    /// # Errors
    /// If it is false, or cannot be checked to its end.
    pub fn guide(&self, certificate: &Certificate, monitor: &Monitor) -> Result<Guide, Error> {
        self.admit(&certificate.root())?;
        let (variant, memory) = (certificate.root().variant(), self.settings.work_memory());
        Guide::new(
            certificate,
            &*self.tables_of(variant)?,
            memory,
            monitor.cancel().flag(),
        )
        .map_err(|rejection| self.rejected(rejection, variant))
    }

    fn run_checker(
        &self,
        certificate: &Certificate,
        variant: Variant,
        memory: u64,
        monitor: &Monitor,
    ) -> Result<Report, Error> {
        self.admit(&certificate.root())?;
        let mut report = |nodes| {
            monitor.report(Progress::Checking(nodes));
            monitor
                .go_on()
                .map_or(ControlFlow::Break(()), ControlFlow::Continue)
        };
        check_reporting(certificate, &*self.tables_of(variant)?, memory, &mut report)
            .map_err(|rejection| self.rejected(rejection, variant))
    }

    fn rejected(&self, rejection: Rejection, variant: Variant) -> Error {
        match rejection {
            Rejection::Tables(error) => error.into(),
            Rejection::Stopped => ErrorKind::Cancelled.because(rejection),
            Rejection::Memory(_) => ErrorKind::OutOfMemory
                .because(rejection)
                .with([Remedy::MoreMemory]),
            Rejection::MissingTable { material, .. } => {
                let ignored = self
                    .settings
                    .table_pieces
                    .filter(|&most| most < material.pieces());
                let error = ErrorKind::MissingTable.because(rejection);
                error
                    .with(ignored.map(|_| Remedy::MoreTablePieces))
                    .lacking(variant, material)
            }
            _ => ErrorKind::BadCertificate.because(rejection),
        }
    }
}

/// At most one byte more than `limit`, and only the beginning of a file that is no certificate.
fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?.take(limit + 1), Vec::new());
    file.by_ref().take(FIRST_BYTES).read_to_end(&mut bytes)?;
    if !matches!(
        Certificate::from_bytes(&bytes),
        Err(Rejection::NotACertificate)
    ) {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
