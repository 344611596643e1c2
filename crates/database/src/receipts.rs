//! Remembers which large certificates and pieces have passed their check on this machine, so that a proof that
//! builds on one need not check it again. `check` itself never looks here.
//!
//! A receipt is an empty file in the user's cache directory. Its name is the SHA-256 of the program's
//! version, the certificate and the digests of the tables that it names, so it outlives no change to those.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use crownhead_certificate::{Certificate, NamedTable, Piece};
use crownhead_tables::Tables;
use sha2::{Digest, Sha256};

/// A smaller certificate is checked in under a second.
const LEAST_LEMMAS: u64 = 100_000;

pub(crate) struct Receipt<'a> {
    named: &'a [NamedTable],
    path: PathBuf,
}

fn folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("crownhead/checked"))
}

impl<'a> Receipt<'a> {
    /// The place for a certificate's receipt, if it is worth one and these tables have all that it names.
    pub fn of(certificate: &'a Certificate, tables: &Tables) -> Option<Receipt<'a>> {
        Receipt::within(
            folder().filter(|_| certificate.lemmas() >= LEAST_LEMMAS)?,
            certificate,
            tables,
        )
    }

    /// The same for a piece.
    pub fn of_piece(piece: &'a Piece, tables: &Tables) -> Option<Receipt<'a>> {
        let is_due =
            piece.lemmas().len() >= LEAST_LEMMAS && piece.root().variant() == tables.variant();
        Receipt::of_file(
            folder().filter(|_| is_due)?,
            |out| piece.write_to(out),
            piece.tables(),
            tables,
        )
    }

    fn within(folder: PathBuf, certificate: &'a Certificate, tables: &Tables) -> Option<Self> {
        if certificate.root().variant() != tables.variant() {
            return None;
        }
        Receipt::of_file(
            folder,
            |out| certificate.write_to(out),
            certificate.tables(),
            tables,
        )
    }

    fn of_file(
        folder: PathBuf,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
        named: &'a [NamedTable],
        tables: &Tables,
    ) -> Option<Self> {
        let mut hasher = Sha256::new_with_prefix(env!("CARGO_PKG_VERSION"));
        write(&mut hasher).ok()?;
        for named in named {
            let here = NamedTable::of(named.material, tables).ok()?;
            hasher.update(here.filter(|_| named.is_in(tables))?.digest.to_le_bytes());
        }
        let path = folder.join(format!("{:x}", hasher.finalize()));
        Some(Receipt { named, path })
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    /// Notes a check that has read these tables, if the file names them all. A failure costs only another
    /// check.
    pub fn write(&self, read: &[NamedTable]) {
        let is_named = |read: &NamedTable| self.named.iter().any(|it| it.material == read.material);
        if let Some(folder) = self.path.parent()
            && read.iter().all(is_named)
        {
            (fs::create_dir_all(folder).and_then(|()| fs::write(&self.path, []))).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use crownhead_core::{Position, Variant};
    use crownhead_generator::Goal;

    use super::*;

    #[test]
    fn a_receipt_holds_only_for_the_same_certificate_with_all_its_tables() {
        let db = crownhead_fixtures::tables(&Goal::pieces(Variant::English, 3, None).unwrap());
        let tables = || Tables::open(db.path(), Variant::English).unwrap();
        let [one, other] = ["W:WK19,K23:B12,K28", "W:WK27,K23:B12,K28"].map(|fen| {
            let root = Position::from_fen(Variant::English, fen).unwrap();
            let proved = crownhead_prover::prove(&root, &tables(), &Default::default(), &mut drop);
            proved.unwrap().proof.unwrap()
        });
        let folder = tempfile::tempdir().unwrap();
        let receipt = |certificate, tables| {
            Receipt::within(folder.path().join("checked"), certificate, &tables)
        };
        let unnamed = one.certificate.clone().naming(Vec::new());
        for certificate in [&one.certificate, &unnamed] {
            assert!(!receipt(certificate, tables()).unwrap().exists());
            receipt(certificate, tables())
                .unwrap()
                .write(&one.report.tables);
        }
        let exists = [&one.certificate, &unnamed, &other.certificate]
            .map(|certificate| receipt(certificate, tables()).unwrap().exists());
        assert_eq!(exists, [true, false, false]);
        assert!(receipt(&one.certificate, tables().with_piece_limit(2)).is_none());
    }
}
