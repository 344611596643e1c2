//! Puts certificates into files so that no proof is ever lost. A file gives way only to a certificate that
//! proves all that it did; any other is kept, or set aside under a name of its own.

use std::fs;
use std::path::{Path, PathBuf};

use crownhead_certificate::{Certificate, Conclusion, Error as Rejection, Proof};
use crownhead_core::{Bounds, Position};
use crownhead_prover::Outcome;

use crate::out_file::first_bytes;
use crate::{Database, Error, ErrorKind, Monitor, OutFile, Progress};

/// What a file is, by its first bytes alone.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Occupant {
    NoProof,
    Proof(Position, Conclusion),
    /// A file that cannot be read, or a certificate that is damaged or of a later release.
    Unreadable,
}

impl Occupant {
    pub fn of(path: &Path) -> Occupant {
        let beginning = first_bytes(path, Certificate::SUBJECT_BYTES).map_err(Rejection::Io);
        match beginning.and_then(|bytes| Certificate::subject(&bytes)) {
            Ok((root, conclusion)) => Occupant::Proof(root, conclusion),
            Err(Rejection::NotACertificate) => Occupant::NoProof,
            Err(_) => Occupant::Unreadable,
        }
    }

    pub fn root(self) -> Option<Position> {
        match self {
            Occupant::Proof(root, _) => Some(root),
            _ => None,
        }
    }
}

/// A position as the stem of a file's name, the same on every machine.
pub(super) fn stem_of(position: &Position) -> String {
    let hash = xxhash_rust::xxh3::xxh3_64(position.fen().as_bytes());
    format!("{}-{hash:016x}", position.variant())
}

/// The first name beside a file that is free for a certificate of a position.
fn free_name(beside: &Path, root: Option<Position>) -> PathBuf {
    let stem = root.as_ref().map_or("unreadable".to_owned(), stem_of);
    let names = (2..).map(|nth| format!("{stem}-{nth}.cert"));
    let mut paths =
        ([format!("{stem}.cert")].into_iter().chain(names)).map(|name| beside.with_file_name(name));
    let free = paths.find(|path| fs::symlink_metadata(path).is_err());
    free.expect("the names have no end")
}

pub(super) fn set_aside(
    path: &Path,
    occupant: Occupant,
    monitor: &Monitor,
) -> Result<PathBuf, Error> {
    let aside = free_name(path, occupant.root());
    fs::rename(path, &aside).map_err(|error| Error::io(path, &error))?;
    monitor.report(Progress::SetAside(path, &aside));
    Ok(aside)
}

/// A file that holds a certificate of the position.
#[derive(Clone, Debug)]
pub(super) struct Filed {
    pub path: PathBuf,
    /// What it was checked to prove, if that is more than the search did.
    pub proves_more: Option<Bounds>,
}

impl Database {
    /// Writes what a search has proved of a position, together with what the file proves of it already.
    pub(super) fn file_certificate(
        &self,
        out: OutFile,
        root: &Position,
        outcome: &Outcome,
        monitor: &Monitor,
    ) -> Result<Option<Filed>, Error> {
        let (path, target) = (out.path().to_owned(), out.target().map(Path::to_owned));
        let occupant = target.as_deref().map_or(Occupant::NoProof, Occupant::of);
        let target = target.unwrap_or_default();
        let filed = |path, proves_more| Ok(Some(Filed { path, proves_more }));
        let check_older = || {
            let older = self.read_certificate(&target).flatten()?;
            let older = self.accept(&older, None, &monitor.renewed());
            older.map_err(|error| error.at(path.display()))
        };
        let Some(certificate) = outcome.certificate() else {
            return match (occupant.root() == Some(*root)).then(check_older) {
                Some(Ok(older)) => filed(path, Some(older.certificate.conclusion().into())),
                Some(Err(error)) => {
                    monitor.report(Progress::PassedOver(&error));
                    Ok(None)
                }
                None => Ok(None),
            };
        };
        let write = |mut out: OutFile, certificate: &Certificate, is_implied: bool| {
            out.write_with(|file| certificate.write_to(file))?;
            if !is_implied {
                set_aside(&target, occupant, monitor)?;
            }
            out.finish()
        };
        let new = Bounds::from(certificate.conclusion());
        let old = match occupant {
            Occupant::Proof(own, conclusion) if own == *root => Bounds::from(conclusion),
            _ => {
                write(out, certificate, occupant == Occupant::NoProof)?;
                return filed(path, None);
            }
        };
        let both = new.both(old);
        if both == Some(new) && outcome.proof.is_some() {
            write(out, certificate, true)?;
            return filed(path, None);
        }
        match (check_older(), &outcome.proof) {
            (Ok(_), _) if both == Some(old) => return filed(path, both),
            (Ok(older), Some(proof)) if both.is_some() => {
                if let Ok(Some(joined)) = self.join(root, &[older, proof.clone()], monitor) {
                    write(out, &joined.certificate, true)?;
                    return filed(path, both);
                }
            }
            (Err(error), _) if error.kind() == ErrorKind::BadCertificate => {
                write(out, certificate, false)?;
                return filed(path, None);
            }
            (Err(error), _) => {
                let kept = error.at("an earlier certificate stays, though it cannot be checked");
                monitor.report(Progress::Warning(&kept));
            }
            _ => {}
        }
        // One of the two is unchecked, so neither may take the place of the other.
        let beside = free_name(&target, Some(*root));
        write(OutFile::for_certificate(&beside)?, certificate, true)?;
        filed(beside, None)
    }

    /// The strongest proof of a position that these give with no search.
    pub(super) fn join(
        &self,
        root: &Position,
        proofs: &[Proof],
        monitor: &Monitor,
    ) -> Result<Option<Proof>, Error> {
        self.with_checker(root.variant(), &monitor.renewed(), |checker| {
            checker.join(root, proofs)
        })
    }
}

/// Refuses a file for the certificate that would cost a proof that was given, or a saved search.
pub(super) fn refuse_conflicts(
    out: &OutFile,
    root: &Position,
    given: &[(PathBuf, Certificate)],
    state: Option<&Path>,
) -> Result<(), Error> {
    let Some(target) = out.target() else {
        return Ok(());
    };
    let refuse = |cause| {
        Err(ErrorKind::BadRequest
            .because(cause)
            .at(out.path().display()))
    };
    let real = |path: &Path| fs::canonicalize(path).ok();
    let is_target = |file: &Path| real(file).is_some_and(|file| Some(file) == real(target));
    if (given.iter()).any(|(file, given)| given.root() != *root && is_target(file)) {
        return refuse("this proof of another position is an input; give another name");
    }
    let absolute = std::path::absolute(target).unwrap_or_default();
    let place = absolute.parent().and_then(real).zip(absolute.file_name());
    let place = place.map(|(directory, name)| directory.join(name));
    if let Some((place, state)) = place.zip(state.and_then(real))
        && (crownhead_prover::STATE_NAMES.iter()).any(|name| place.starts_with(state.join(name)))
    {
        return refuse("the saved search needs this name; give another");
    }
    Ok(())
}
