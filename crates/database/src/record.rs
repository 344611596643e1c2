//! The record: the tops of pieces that were proved and checked elsewhere. What follows from it has not
//! been checked here, and every result says so.

mod audit;
mod writing;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crownhead_certificate::{Piece, WholePiece};
use crownhead_core::{Position, Variant};
use crownhead_prover::{PlannedPiece, ProofPlan};
use include_dir::{Dir, include_dir};
use rayon::prelude::*;
use serde::Serialize;

use crate::{Database, Error, ErrorKind, Monitor};

static SHIPPED: Dir<'_> = include_dir!("$CROWNHEAD_SHIPPED_RECORD");

/// Which record a [`Database`] has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RecordSource {
    /// The one that is compiled in.
    #[default]
    Shipped,
    /// One that [`Database::extend_record`] has written in this directory.
    Directory(PathBuf),
    /// None.
    Ignored,
}

/// A piece in the ledger of the record.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RecordedPiece {
    /// Where it lies, and what it took.
    #[serde(flatten)]
    pub piece: PlannedPiece,
    /// The SHA-256 of the whole piece's file.
    pub digest: String,
    /// The SHA-256 of the labels and digests of the tables that the whole piece relies on.
    pub tables_digest: String,
    /// The lemmas that the record keeps of it, with its frontier.
    pub recorded_lemmas: u64,
}

impl RecordedPiece {
    fn of(top: &Piece) -> Option<RecordedPiece> {
        let WholePiece {
            digest,
            tables_digest,
            ..
        } = top.entry().whole.clone()?;
        let start = Position::start(top.root().variant());
        Some(RecordedPiece {
            piece: PlannedPiece::of_finished(top, &start, true),
            digest,
            tables_digest,
            recorded_lemmas: top.lemmas().len() + top.premises().len(),
        })
    }
}

impl Database {
    /// The ledger of the record for this game, oldest first.
    ///
    /// # Errors
    /// If a file of the record cannot be read.
    pub fn ledger(&self) -> Result<Vec<RecordedPiece>, Error> {
        let tops = self.record_of(self.variant())?;
        Ok(tops.iter().filter_map(RecordedPiece::of).collect())
    }

    /// The tops of a game's pieces, oldest first. They are read once.
    pub(crate) fn record_of(&self, variant: Variant) -> Result<Arc<Vec<Piece>>, Error> {
        self.known.record.get_or_load(
            variant,
            |_| true,
            || {
                let mut tops = match &self.settings.record {
                    RecordSource::Shipped if variant == Variant::English => shipped()?,
                    RecordSource::Directory(folder) => self.read_record(folder)?,
                    _ => Vec::new(),
                };
                tops.retain(|top| top.root().variant() == variant);
                tops.sort_by_key(|top| top.entry().finished);
                Ok(Arc::new(tops))
            },
        )
    }

    fn read_record(&self, folder: &Path) -> Result<Vec<Piece>, Error> {
        let refuse = |path: &Path, what| {
            let cause = format!("this is {what}, and a record has only the tops of pieces");
            Err(ErrorKind::BadRequest.because(cause).at(path.display()))
        };
        let files = self.read_folder(folder, &Monitor::default())?;
        if ProofPlan::read(folder).is_ok_and(|plan| plan.is_some()) {
            return refuse(folder, "a saved search");
        }
        if let Some((file, _)) = files.certificates.first() {
            return refuse(file, "a certificate");
        }
        if let Some((file, _)) = (files.pieces.iter()).find(|it| it.1.entry().whole.is_none()) {
            return refuse(file, "a whole piece");
        }
        Ok(files.pieces.into_iter().map(|(_, top)| top).collect())
    }
}

fn shipped() -> Result<Vec<Piece>, Error> {
    let is_piece = |file: &&include_dir::File| file.contents().starts_with(Piece::MAGIC);
    let files = Vec::from_iter(SHIPPED.files().filter(is_piece));
    let read = |file: &'static include_dir::File<'static>| {
        let top = Piece::from_static(file.contents());
        top.map_err(|fault| ErrorKind::Internal.because(fault).at(file.path().display()))
    };
    files.into_par_iter().map(read).collect()
}
