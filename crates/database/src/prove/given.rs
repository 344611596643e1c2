//! Reads and checks the certificates that a job is to build on.

use std::fs;
use std::path::{Path, PathBuf};

use crownhead_certificate::{Certificate, Proof};
use crownhead_core::Variant;

use crate::{Database, Error, ErrorKind, Monitor, Progress};

/// Certificates that have passed their check, for any number of proofs to build on.
#[derive(Clone, Debug, Default)]
pub struct Given(pub(super) Vec<Proof>);

impl Database {
    /// Checks certificates, or directories of them, once for [many proofs](crate::ProveOptions::given).
    ///
    /// # Errors
    /// If one cannot be read, is false, or cannot be checked to its end.
    pub fn given(&self, paths: &[PathBuf], monitor: &Monitor) -> Result<Given, Error> {
        let proofs = self.accept_given(&self.read_given(paths, monitor)?, None, monitor)?;
        monitor.go_on().map(|()| Given(proofs))
    }

    /// The certificates at some paths, each with its file. Of a directory it takes the files that are
    /// certificates, and refuses any other that is named as one.
    pub(crate) fn read_given(
        &self,
        paths: &[PathBuf],
        monitor: &Monitor,
    ) -> Result<Vec<(PathBuf, Certificate)>, Error> {
        let mut given = Vec::new();
        for path in paths {
            let before = given.len();
            for file in files_of(path)? {
                let read = match file.is_file() || file == *path {
                    true => self.read_certificate(&file)?,
                    false => Err(ErrorKind::BadRequest
                        .because("it is not a file")
                        .at(file.display())),
                };
                match read {
                    Ok(certificate) => given.push((file, certificate)),
                    Err(error) if file == *path || is_named_as_certificate(&file) => {
                        return Err(error);
                    }
                    Err(error) => monitor.report(Progress::PassedOver(&error)),
                }
            }
            if given.len() == before {
                return Err(ErrorKind::BadRequest
                    .because("it holds no certificate")
                    .at(path.display()));
            }
        }
        Ok(given)
    }

    /// Checks certificates in turn. If it is cancelled, it gives those that have passed.
    pub(crate) fn accept_given(
        &self,
        given: &[(PathBuf, Certificate)],
        variant: Option<Variant>,
        monitor: &Monitor,
    ) -> Result<Vec<Proof>, Error> {
        let mut proofs = Vec::new();
        for (file, certificate) in given {
            match self.accept(certificate, variant, monitor) {
                Err(error) if error.kind() == ErrorKind::Cancelled => break,
                proof => proofs.push(proof.map_err(|error| error.at(file.display()))?),
            }
        }
        Ok(proofs)
    }
}

/// A hidden file is not, such as the `._a.cert` that macOS leaves beside `a.cert`.
fn is_named_as_certificate(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().as_encoded_bytes();
    name.ends_with(b".cert") && !name.starts_with(b".")
}

fn files_of(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let listing =
        fs::read_dir(path).and_then(|listing| listing.map(|file| Ok(file?.path())).collect());
    let mut files: Vec<PathBuf> = listing.map_err(|error| Error::io(path, &error))?;
    files.sort();
    Ok(files)
}
