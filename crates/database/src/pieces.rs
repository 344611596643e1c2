//! Checks the pieces of a large proof: each by itself, and then that they prove each other's premises.

use std::fs::File;
use std::path::{Path, PathBuf};

use crownhead_certificate::lemmas::{union, without};
use crownhead_certificate::{CheckedPiece, Error as Rejection, Piece, open_premises};
use crownhead_core::{Bounds, Variant};
use crownhead_prover::ProofPlan;

use crate::prove::{is_piece, proof_files};
use crate::receipts::Receipt;
use crate::{Checked, Database, Error, ErrorKind, Monitor, Remedy};

/// What a check of several files may take for granted.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// A file of any other game is rejected.
    pub variant: Option<Variant>,
    /// Pieces may rest on the record. They then have a [`value_on_record`](Checked::value_on_record).
    pub trusts_record: bool,
}

impl Database {
    /// Checks certificates, pieces, saved searches, or directories of certificates, and gives the result
    /// of each file. The pieces come last, since none has a value until all their premises are proved.
    ///
    /// # Errors
    /// If a file cannot be read, or a directory has no proof.
    pub fn check_files(
        &self,
        paths: &[PathBuf],
        options: CheckOptions,
        monitor: &Monitor,
    ) -> Result<Vec<(PathBuf, Checked)>, Error> {
        let (mut results, mut pieces, mut of_pieces) = (Vec::new(), Vec::new(), Vec::new());
        for file in proof_files(paths, monitor)? {
            if !is_piece(&file) {
                results.push((
                    file.clone(),
                    self.check_file(&file, options.variant, monitor)?,
                ));
                continue;
            }
            let passed = self.read_piece(&file)?.and_then(|piece| {
                let variant = options.variant.unwrap_or(piece.root().variant());
                let passed = self.with_checker(variant, monitor, |it| it.check_piece(&piece));
                passed.map_err(|error| error.at(file.display()))
            });
            match passed {
                Ok((piece, report)) => {
                    of_pieces.push((file, Checked::of_piece(&piece, &report)));
                    pieces.push(piece);
                }
                Err(error) => results.push((file, Checked::new(None, Err(error)))),
            }
        }
        let support = self.require_support(&pieces, options.trusts_record);
        for (file, mut checked) in of_pieces {
            match &support {
                Ok(Ground::Pieces) => checked.value = checked.claimed.unwrap_or(Bounds::UNKNOWN),
                Ok(Ground::Record) => checked.value_on_record = checked.claimed,
                Err(error) => checked.error = Some(error.clone()),
            }
            checked.valid = support.is_ok();
            results.push((file, checked));
        }
        Ok(results)
    }

    /// How far the search that is saved in a directory is. It may be running.
    ///
    /// # Errors
    /// If there is none, or its plan cannot be read.
    pub fn inspect_search(&self, state: &Path) -> Result<ProofPlan, Error> {
        ProofPlan::read(state)?.ok_or_else(|| {
            let cause = "it has no plan; a search writes one when it is run with this directory as its --state";
            ErrorKind::BadRequest.because(cause).at(state.display())
        })
    }

    /// The outer error is the system's, and the inner one the file's.
    pub(crate) fn read_piece(&self, path: &Path) -> Result<Result<Piece, Error>, Error> {
        let mut file = File::open(path).map_err(|error| Error::io(path, &error))?;
        match Piece::read(
            &mut file,
            &std::env::temp_dir(),
            self.settings.work_memory() / 4,
        ) {
            Err(Rejection::Io(error)) => Err(Error::io(path, &error)),
            read => {
                Ok(read
                    .map_err(|fault| ErrorKind::BadCertificate.because(fault).at(path.display())))
            }
        }
    }

    /// Checks a piece to build on, unless it has a [receipt](crate::receipts).
    pub(crate) fn accept_piece(
        &self,
        piece: &Piece,
        variant: Option<Variant>,
        monitor: &Monitor,
    ) -> Result<CheckedPiece, Error> {
        let variant = variant.unwrap_or(piece.root().variant());
        let receipt = Receipt::of_piece(piece, &*self.tables_of(variant)?);
        if receipt.as_ref().is_some_and(Receipt::exists) {
            return Ok(CheckedPiece::checked_before(piece.clone()));
        }
        self.admit(&piece.root())?;
        let (checked, report) = self.with_checker(variant, monitor, |it| it.check_piece(piece))?;
        receipt.inspect(|receipt| receipt.write(&report.tables));
        Ok(checked)
    }

    /// Finds what proves the premises of some pieces.
    pub(crate) fn require_support(
        &self,
        pieces: &[CheckedPiece],
        trusts_record: bool,
    ) -> Result<Ground, Error> {
        let mut ground = Ground::Pieces;
        for &variant in Variant::ALL {
            let of_game = pieces.iter().map(|piece| &**piece);
            let of_game = Vec::from_iter(of_game.filter(|it| it.root().variant() == variant));
            let mut open = open_premises(&of_game).peekable();
            if open.peek().is_none() {
                continue;
            }
            let tops = self.record_of(variant)?;
            let recorded = tops
                .iter()
                .flat_map(|top| [top.lemmas().iter(), top.premises().iter()]);
            ground = match (without(open, union(recorded)).count(), trusts_record) {
                (0, true) => Ground::Record,
                (0, false) => {
                    let cause = "these pieces rest on the record, which has not been checked here";
                    return Err(ErrorKind::BadRequest
                        .because(cause)
                        .with([Remedy::TrustRecord]));
                }
                (count, _) => {
                    return Err(ErrorKind::BadCertificate.because(format!(
                        "a piece is missing: neither these pieces nor the record prove {count} of their premises"
                    )));
                }
            };
        }
        Ok(ground)
    }
}

/// What proves the premises of some pieces.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Ground {
    Pieces,
    Record,
}
