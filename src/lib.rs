//! A checkers solver: endgame tables, position values and checkable proofs.
//!
//! A [`Database`] is a directory of tables, and each job of the `crownhead` command is one of its
//! methods. Every job takes a [`Monitor`], which hears of its progress and can cancel it. A job that
//! fails gives an [`Error`], which has a [kind](ErrorKind) and may have [remedies](Remedy).
//!
//! ```
//! use crownhead::{Database, Goal, Monitor, Value, Variant};
//!
//! # let directory = tempfile::tempdir().unwrap();
//! # let directory = directory.path();
//! let (db, quiet) = (Database::open(directory, Variant::English)?, Monitor::default());
//! db.build(&Goal::pieces(Variant::English, 3, None)?, &quiet)?;
//! let answer = db.query(&db.position("W:WK6,K9:BK15")?, &Default::default(), &quiet)?;
//! assert_eq!(answer.value(), Value::Win.into());
//! # Ok::<(), crownhead::Error>(())
//! ```
//!
//! | To | Call | With | For |
//! |---|---|---|---|
//! | Build tables | [`Database::build`] | A [`Goal`] | [`Built`] |
//! | Build them on a cluster | [`Database::build_job`] | A [`BuildPlan`] | [`JobReport`] |
//! | Count what they hold | [`Database::stats`] | | [`TableStats`] |
//! | Check their files | [`Database::verify`] | [`VerifyOptions`] | [`Verified`] |
//! | Value a position and its moves | [`Database::query`] | [`QueryOptions`] | [`Answer`] |
//! | See what is proved of the openings | [`Database::openings`] | A name | [`ListedOpening`] |
//! | Value many positions fast | [`Database::prober`] | [`Bitboards`] | [`Bounds`] |
//! | List or sample positions | [`Database::positions`] | [`PositionsOptions`] | [`Selection`] |
//! | Find the best move | [`Database::best`] | A [`Game`] and [`BestOptions`] | [`Best`] |
//! | Prove a position beyond the tables | [`Database::prove`] | [`ProveOptions`] | [`Proved`] |
//! | Check a proof | [`Database::check`] | A [`Certificate`] | [`Checked`] |
//! | Audit games and problems | [`Database::analyze`] | [`AnalyzeOptions`] | [`Analyzed`] |
//!
//! Options are made with `Default::default()`, and their fields are then set.
//!
//! The default feature, `program`, builds the command and its server. Turn it off to get only this
//! library. The `crownhead-*` crates behind it are not an API, and change with any release.

// The directory, and what every job has in common.
#[doc(inline)]
pub use crownhead_database::{
    Cancel, Database, Error, ErrorKind, Monitor, Progress, Remedy, Settings, Work,
};

// Positions and values.
#[doc(inline)]
pub use crownhead_core::{
    Bounds, Color, Diagram, History, Material, Move, Opening, OpeningName, Position, Value, Variant,
};

// Building, counting and verifying tables.
#[doc(inline)]
pub use crownhead_database::{
    BuildPlan, Built, Census, Forecast, Goal, JobReport, Metric, ParseVectorLevelError, PlannedJob,
    Sampled, Sampling, TableStats, VectorLevel, Verified, VerifyOptions,
};

// Queries and probes.
#[doc(inline)]
pub use crownhead_database::{
    Answer, BestPlay, Bitboards, LineEnd, LineMove, ListedOpening, Measure, Prober, QueryOptions,
    RatedMove, Replies, ValueSource, ValuedMove, Worth, map_tables,
};

// Lists of positions.
#[doc(inline)]
pub use crownhead_database::{ExportFormat, FoundPosition, PositionsOptions, RowLayout, Selection};

// The best move.
#[doc(inline)]
pub use crownhead_database::{
    Best, BestOptions, Candidate, Clock, Game, GameEnd, HashTable, MoveSource, Network,
};

// Proofs and their checks.
#[doc(inline)]
pub use crownhead_database::{
    Certificate, CertificateSize, CheckOptions, Checked, Claim, ClaimResult, Conclusion, Given,
    Guide, Inspected, Method, PieceState, PlannedPiece, ProofEstimate, ProofForecast, ProofJob,
    ProofPlan, ProveOptions, Proved, RecordSource, RecordedPiece, Snapshot, Stop, TableUsed,
};

// Audits.
#[doc(inline)]
pub use crownhead_database::{
    Analysis, AnalysisSummary, AnalyzeOptions, Analyzed, Dual, LikelyMistake, Mistake,
    ReportedVariation,
};

/// Boards, squares and rules, and the errors of reading a position or a move.
///
/// Each of the errors converts into [`Error`].
pub mod rules {
    #[doc(inline)]
    pub use crownhead_core::{
        Board, Crowning, Direction, Ending, EndingLimit, FenError, FenFault, Force, KingRange,
        LineError, MoveCountRule, MoveCounts, MoveError, MoveList, ParseMaterialError,
        ParsePositionError, ParseVariantError, Priority, Rules, Setup, SetupError, Square,
        SquareName, SquareSet, Squares, UnknownOpening,
    };
}

/// Probes of the table files with no [`Database`], and what their headers record.
///
/// ```
/// use crownhead::tables::Tables;
/// use crownhead::{Position, Variant};
///
/// let tables = Tables::open("tables", Variant::English)?;
/// // No table holds 24 pieces, so the answer is "unknown".
/// assert_eq!(tables.probe(&Position::start(Variant::English))?, None);
/// # Ok::<(), crownhead::Error>(())
/// ```
pub mod tables {
    #[doc(inline)]
    pub use crownhead_database::{BoundLimits, Counts, Distance, Stored, TableInfo, Tables};
}

/// Game records in Portable Draughts Notation.
///
/// A [`Reader`](pdn::Reader) gives each [`Record`](pdn::Record) as it is written, and a
/// [`GameTree`](pdn::GameTree) holds one as legal moves, to be edited and written back. Each of the
/// errors converts into [`Error`].
///
/// ```
/// use crownhead::Variant;
/// use crownhead::pdn::{GameTree, Reader};
///
/// for record in Reader::new("1. 11-15 22-18 2. 15x22 *".as_bytes()) {
///     let tree = GameTree::read(&record?, Variant::English)?;
///     assert_eq!(tree.main_line().count(), 3);
/// }
/// # Ok::<(), crownhead::Error>(())
/// ```
pub mod pdn {
    #[doc(inline)]
    pub use crownhead_pdn::{
        Annotations, Cause, Disclaimer, GameEvidence, GameTree, Item, MAX_NESTING,
        MAX_RECORD_BYTES, MoveNumber, Notation, Ply, PrintedResult, ReadError, Reader, Record,
        RecordFault, ReplayedGame, ReplayedVariation, Tag, TreeError, TreeNode, UnknownEncoding,
        WrittenMove, whole_records,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadMe;
