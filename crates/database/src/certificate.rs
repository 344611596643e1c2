//! A certificate as a user keeps and passes it on.

use crownhead_certificate::Conclusion;
use crownhead_core::Position;

use crate::{Error, ErrorKind};

/// What is offered as a proof of a position's value. It proves nothing until it has passed
/// [`Database::check`](crate::Database::check).
#[derive(Clone, Debug)]
pub struct Certificate(pub(crate) crownhead_certificate::Certificate);

impl Certificate {
    /// Reads the content of a file, of any released version.
    ///
    /// # Errors
    /// If it is no certificate, or is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Certificate, Error> {
        let read = crownhead_certificate::Certificate::from_bytes(bytes).map(Certificate);
        read.map_err(|error| ErrorKind::BadCertificate.because(error))
    }

    /// The content of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// The position that it is about.
    pub fn root(&self) -> Position {
        self.0.root()
    }

    /// What it says of that position.
    pub fn conclusion(&self) -> Conclusion {
        self.0.conclusion()
    }

    /// The number of its parts, which is 0 if it has no lemmas or is of version 1.
    pub fn parts(&self) -> u64 {
        self.0.parts()
    }
}
