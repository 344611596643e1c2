//! Checks the pieces of a large proof: each by itself, and then that they prove each other's premises.

use std::fs::File;
use std::path::{Path, PathBuf};

use crownhead_certificate::{CheckedPiece, Error as Rejection, Piece, supported};
use crownhead_core::{Bounds, Variant};
use crownhead_prover::ProofPlan;

use crate::prove::{is_piece, proof_files, proof_files_in};
use crate::receipts::Receipt;
use crate::{Checked, Database, Error, ErrorKind, Monitor, Progress, Remedy};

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
        for ((file, mut checked), ground) in of_pieces.into_iter().zip(self.grounds(&pieces)?) {
            match ground.require(options.trusts_record) {
                Ok(Ground::Pieces) => checked.value = checked.claimed.unwrap_or(Bounds::UNKNOWN),
                Ok(_) => checked.value_on_record = checked.claimed,
                Err(error) => checked.error = Some(error.at(file.display())),
            }
            checked.valid = checked.error.is_none();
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

    /// The pieces of a search's own folder that pass their check. A damaged one only costs its work again.
    pub(crate) fn own_pieces(
        &self,
        folder: &Path,
        variant: Variant,
        monitor: &Monitor,
    ) -> Result<Vec<CheckedPiece>, Error> {
        let mut pieces = Vec::new();
        for file in proof_files_in(folder, monitor)? {
            match self.read_piece(&file)? {
                Ok(piece) => {
                    let accepted = self.accept_piece(&piece, Some(variant), monitor);
                    pieces.push(accepted.map_err(|error| error.at(file.display()))?);
                }
                Err(damage) => monitor.report(Progress::Warning(&damage)),
            }
        }
        Ok(pieces)
    }

    /// What proves the premises of each of some pieces.
    pub(crate) fn grounds(&self, pieces: &[CheckedPiece]) -> Result<Vec<Ground>, Error> {
        let mut grounds = vec![Ground::Pieces; pieces.len()];
        for &variant in Variant::ALL {
            let is_of_game = |piece: &(&CheckedPiece, _)| piece.0.root().variant() == variant;
            let of_game = pieces.iter().zip(&mut grounds).filter(is_of_game);
            let (of_game, own): (Vec<&Piece>, Vec<_>) = of_game.map(|it| (&**it.0, it.1)).unzip();
            let alone = supported(&of_game, &[]);
            if !alone.contains(&false) {
                continue;
            }
            let tops = self.record_of(variant)?;
            let recorded = tops.iter().flat_map(|top| [top.lemmas(), top.premises()]);
            let on_record = supported(&of_game, &Vec::from_iter(recorded));
            for (ground, is_supported) in own.into_iter().zip(alone.into_iter().zip(on_record)) {
                *ground = match is_supported {
                    (true, _) => Ground::Pieces,
                    (_, true) => Ground::Record,
                    _ => Ground::Nothing,
                };
            }
        }
        Ok(grounds)
    }

    /// The weakest ground of any of some pieces, if that will do.
    pub(crate) fn require_support(
        &self,
        pieces: &[CheckedPiece],
        trusts_record: bool,
    ) -> Result<Ground, Error> {
        let weakest = self.grounds(pieces)?.into_iter().max();
        weakest.unwrap_or(Ground::Pieces).require(trusts_record)
    }
}

/// What proves the premises of a piece, the strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ground {
    Pieces,
    Record,
    Nothing,
}

impl Ground {
    pub(crate) fn require(self, trusts_record: bool) -> Result<Ground, Error> {
        match self {
            Ground::Record if !trusts_record => Err(ErrorKind::BadRequest
                .because("a piece rests on the record, which has not been checked here")
                .with([Remedy::TrustRecord])),
            Ground::Nothing => Err(ErrorKind::BadCertificate.because(
                "a piece is missing or has failed: some premises are proved neither by the others nor by the record",
            )),
            _ => Ok(self),
        }
    }
}
