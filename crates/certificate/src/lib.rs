//! Certificates of checkers positions, and their checker.
//!
//! A [`Certificate`] holds one proof for each [`Claim`] behind its [`Conclusion`]. A [`Checker`]
//! replays them by the reference rules: it shares no move generation or search with the prover.
//!
//! ```
//! use crownhead_core::{Position, Variant};
//! use crownhead_certificate::lemmas::{LemmaScratch, LemmaSet, Topic};
//! use crownhead_certificate::{Certificate, Checker, Claim, Conclusion};
//! use crownhead_tables::Tables;
//!
//! // White takes the last black piece, which needs no lemma and no table.
//! let (variant, claim) = (Variant::English, Claim::named("white-wins").unwrap());
//! let root = Position::from_fen(variant, "W:W18:B14")?;
//! let none = LemmaSet::collect(Topic { variant, claim }, [].into_iter(), &LemmaScratch::default())?;
//! let bytes = Certificate::in_parts(root, Conclusion::Win, vec![none]).to_bytes();
//!
//! let tables = Tables::open("tables", variant)?;
//! let report = Checker::new(&tables, 64 << 20).check(&Certificate::from_bytes(&bytes)?)?;
//! assert!(report.tables.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod certificate;
mod check;
mod claim;
mod error;
mod follow;
mod guide;
pub mod lemmas;
mod named_table;
mod piece;
mod proof;
mod strategy;

pub use certificate::Certificate;
pub use check::{CheckReport, Checker};
pub use claim::{Aim, Claim, Conclusion};
pub use error::{Error, Flaw, FlawSite};
pub use guide::Guide;
pub use named_table::NamedTable;
pub use piece::{CheckedPiece, LedgerEntry, Piece, Support, WholePiece, open_premises, supported};
pub use proof::Proof;
