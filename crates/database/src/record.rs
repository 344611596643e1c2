//! The record: the tops of pieces that were proved and checked elsewhere. What follows from it has not
//! been checked here, and every result says so.

mod audit;
mod writing;

use std::path::PathBuf;
use std::sync::Arc;

use crownhead_certificate::{Piece, WholePiece};
use crownhead_core::Variant;
use crownhead_prover::PlannedPiece;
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
    /// The position from which its moves are played.
    pub start: String,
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
        Some(RecordedPiece {
            piece: PlannedPiece::of_finished(top),
            start: top.entry().start.fen(),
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

    fn read_record(&self, folder: &std::path::Path) -> Result<Vec<Piece>, Error> {
        let mut tops = Vec::new();
        for (file, top) in self.read_folder(folder, &Monitor::default())?.pieces {
            if top.entry().whole.is_none() {
                let cause = "this is a whole piece, and a record has only the tops of pieces";
                return Err(ErrorKind::BadRequest.because(cause).at(file.display()));
            }
            tops.push(top);
        }
        Ok(tops)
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
