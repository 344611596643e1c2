//! Reads and checks the certificates and the pieces that a job is to build on.

use std::fs;
use std::path::{Path, PathBuf};

use crownhead_certificate::{Certificate, CheckedPiece, Piece, Proof};
use crownhead_core::Variant;
use crownhead_prover::{PIECES, ProofPlan};

use crate::out_file::first_bytes;
use crate::{Database, Error, ErrorKind, Monitor, Progress};

/// Certificates and pieces that have passed their check, for any number of proofs to build on.
#[derive(Clone, Debug, Default)]
pub struct Given {
    pub(crate) proofs: Vec<Proof>,
    pub(crate) pieces: Vec<CheckedPiece>,
}

impl Given {
    /// Adds what another has of a game, and this has not.
    pub(super) fn extend(&mut self, other: &Given, variant: Variant) {
        let is_of_game = |proof: &&Proof| proof.certificate.root().variant() == variant;
        self.proofs
            .extend(other.proofs.iter().filter(is_of_game).cloned());
        for piece in other
            .pieces
            .iter()
            .filter(|it| it.root().variant() == variant)
        {
            let is_same =
                |own: &CheckedPiece| own.entry() == piece.entry() && own.lemmas() == piece.lemmas();
            if !self.pieces.iter().any(is_same) {
                self.pieces.push(piece.clone());
            }
        }
    }
}

/// The same before their check, each with its file.
#[derive(Default)]
pub(crate) struct GivenFiles {
    pub certificates: Vec<(PathBuf, Certificate)>,
    pub pieces: Vec<(PathBuf, Piece)>,
}

impl Database {
    /// Checks certificates, saved searches, or directories of certificates, once for
    /// [many proofs](crate::ProveOptions::given).
    ///
    /// # Errors
    /// If one cannot be read, is false, or cannot be checked to its end.
    pub fn given(&self, paths: &[PathBuf], monitor: &Monitor) -> Result<Given, Error> {
        let given = self.accept_given(&self.read_given(paths, monitor)?, None, monitor)?;
        monitor.go_on().map(|()| given)
    }

    /// The certificates and the pieces at some paths.
    pub(crate) fn read_given(
        &self,
        paths: &[PathBuf],
        monitor: &Monitor,
    ) -> Result<GivenFiles, Error> {
        let mut given = GivenFiles::default();
        for file in proof_files(paths, monitor)? {
            self.read_into(&file, &mut given)?;
        }
        Ok(given)
    }

    /// The same for one directory, which may have none.
    pub(crate) fn read_folder(
        &self,
        folder: &Path,
        monitor: &Monitor,
    ) -> Result<GivenFiles, Error> {
        let mut given = GivenFiles::default();
        for file in proof_files_in(folder, monitor)? {
            self.read_into(&file, &mut given)?;
        }
        Ok(given)
    }

    fn read_into(&self, file: &Path, given: &mut GivenFiles) -> Result<(), Error> {
        match is_piece(file) {
            true => given
                .pieces
                .push((file.to_owned(), self.read_piece(file)??)),
            false => (given.certificates).push((file.to_owned(), self.read_certificate(file)??)),
        }
        Ok(())
    }

    /// Checks them in turn. If it is cancelled, it gives the certificates that have passed.
    pub(crate) fn accept_given(
        &self,
        files: &GivenFiles,
        variant: Option<Variant>,
        monitor: &Monitor,
    ) -> Result<Given, Error> {
        let mut given = Given::default();
        for (file, piece) in &files.pieces {
            let accepted = self.accept_piece(piece, variant, monitor);
            given
                .pieces
                .push(accepted.map_err(|error| error.at(file.display()))?);
        }
        for (file, certificate) in &files.certificates {
            match self.accept(certificate, variant, monitor) {
                Err(error) if error.kind() == ErrorKind::Cancelled => break,
                proof => given
                    .proofs
                    .push(proof.map_err(|error| error.at(file.display()))?),
            }
        }
        Ok(given)
    }
}

pub(crate) fn is_piece(file: &Path) -> bool {
    first_bytes(file, Piece::MAGIC.len() as u64).is_ok_and(|bytes| bytes == Piece::MAGIC)
}

/// Some files, and the certificates and pieces in some directories. A saved search stands for its pieces.
pub(crate) fn proof_files(paths: &[PathBuf], monitor: &Monitor) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        let (found, lack) = match path.join(PIECES) {
            _ if !path.is_dir() => (vec![path.clone()], ""),
            pieces if pieces.is_dir() => (proof_files_in(&pieces, monitor)?, "finished piece"),
            _ if ProofPlan::read(path).is_ok_and(|it| it.is_some()) => {
                (proof_files_in(path, &Monitor::default())?, "finished piece")
            }
            _ => (proof_files_in(path, monitor)?, "certificate"),
        };
        if found.is_empty() {
            let cause = format!("it holds no {lack}");
            return Err(ErrorKind::BadRequest.because(cause).at(path.display()));
        }
        files.extend(found);
    }
    Ok(files)
}

/// The files that begin as a certificate or a piece does, or are named as one.
pub(crate) fn proof_files_in(folder: &Path, monitor: &Monitor) -> Result<Vec<PathBuf>, Error> {
    let listing =
        fs::read_dir(folder).and_then(|listing| listing.map(|file| Ok(file?.path())).collect());
    let listed: Vec<PathBuf> = listing.map_err(|error| Error::io(folder, &error))?;
    let mut files = Vec::new();
    for file in std::collections::BTreeSet::from_iter(listed) {
        let first = first_bytes(&file, Certificate::MAGIC.len() as u64);
        let first = first.map_err(|error| Error::io(&file, &error))?;
        let refusal = match file.is_file() {
            true if is_named_as_proof(&file) || first == Certificate::MAGIC => {
                files.push(file);
                continue;
            }
            true => {
                ErrorKind::BadCertificate.because(crownhead_certificate::Error::NotACertificate)
            }
            false => ErrorKind::BadRequest.because("it is not a file"),
        };
        match is_named_as_proof(&file) {
            true => return Err(refusal.at(file.display())),
            false => monitor.report(Progress::PassedOver(&refusal.at(file.display()))),
        }
    }
    Ok(files)
}

/// A hidden file is not, such as the `._a.cert` that macOS leaves beside `a.cert`.
fn is_named_as_proof(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().as_encoded_bytes();
    let extension = file.extension().unwrap_or_default();
    (extension == "cert" || extension == Piece::EXTENSION) && !name.starts_with(b".")
}
