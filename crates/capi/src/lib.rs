//! Probes crownhead's tables from C. The comments on public items are those of the generated header.

#![allow(unsafe_code, reason = "C passes pointers")]
#![allow(
    clippy::missing_safety_doc,
    reason = "each comment says it in C's terms"
)]

mod kingsrow;
mod last_error;

use std::ffi::{c_char, c_int};
use std::ptr;

use crownhead_boundary::{CrownheadResult, null, text};
use crownhead_database::advice::Advisor;
use crownhead_database::{Bitboards, Database, Error, ErrorKind, Prober, Settings};

use crate::last_error::{guarded, last_error};

/// The tables of one game. Any number of threads may probe them at once.
pub struct CrownheadTables {
    prober: Prober,
    advisor: Advisor,
}

/// A position. Bit 0 is the first playable square of the top row, as White sees the board, and the
/// bits go on in reading order with no gaps. In English checkers, bit i is square i + 1.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CrownheadPosition {
    /// All of Black's pieces.
    pub black: u64,
    /// All of White's pieces.
    pub white: u64,
    /// The kings of both sides.
    pub kings: u64,
    /// The royal pieces of philosophy shogi checkers, and 0 in every other game.
    pub royals: u64,
    /// 1 if White is to move, and 0 if Black is.
    pub white_to_move: u32,
}

impl From<&CrownheadPosition> for Bitboards {
    #[inline]
    fn from(position: &CrownheadPosition) -> Bitboards {
        Bitboards {
            white: position.white,
            black: position.black,
            kings: position.kings,
            royals: position.royals,
            white_to_move: position.white_to_move.into(),
        }
    }
}

/// Maps the tables that this process opens from now on, which speeds up probes that miss the cache.
///
/// By default they are read, and the library touches no signal. On Unix, this installs a handler of
/// SIGBUS for good, so that a table that is cut short still gives an error, and `dlclose` no longer
/// unloads the library. Any other SIGBUS goes to the handler that was there before, so install your
/// own first.
#[unsafe(no_mangle)]
pub extern "C" fn crownhead_map_tables() {
    // The handler must outlive `dlclose`.
    crownhead_boundary::stay_loaded();
    crownhead_database::map_tables();
}

/// Opens the tables that a directory has now for a game, such as "english".
///
/// A null directory is that of the `crownhead` command, and a null variant is English. The cache
/// takes up to `cache_mib` MiB, or 256 if that is 0.
///
/// It returns null, with the cause in `crownhead_last_error`, if that fails or finds no table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crownhead_open(
    directory: *const c_char,
    variant: *const c_char,
    cache_mib: u32,
) -> *mut CrownheadTables {
    #[cfg(windows)]
    crownhead_boundary::stay_loaded();
    let opened = guarded(None, || {
        // SAFETY: the caller passes null or a C string for each.
        let (named, variant) = unsafe { (text(directory)?, text(variant)?) };
        open(named, variant, cache_mib)
    });
    opened.map_or(ptr::null_mut(), |tables| Box::into_raw(Box::new(tables)))
}

fn open(
    named: Option<&str>,
    variant: Option<&str>,
    cache_mib: u32,
) -> Result<CrownheadTables, Error> {
    let variant = variant.map(str::parse).transpose()?;
    let directory = named.map(Into::into).or_else(Database::default_directory);
    let directory = directory.ok_or_else(|| null("directory"))?;
    let mut settings = Settings::default();
    settings.cache = (cache_mib > 0).then_some(u64::from(cache_mib) << 20);
    let db = Database::open_with(&directory, variant.unwrap_or_default(), settings)?;
    let (prober, advisor) = (db.prober()?, Advisor::new(named.map(AsRef::as_ref)));
    // An engine with a mistyped directory would otherwise play on without tables, and never know.
    if prober.tables().max_bounded_pieces() == 0 {
        return Err(ErrorKind::MissingTable.because(advisor.no_tables(&db)));
    }
    Ok(CrownheadTables { prober, advisor })
}

/// Frees the tables, which no other thread may still be using. Null does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crownhead_close(tables: *mut CrownheadTables) {
    if !tables.is_null() {
        // SAFETY: it came from `Box::into_raw` in `crownhead_open`, and is closed only once.
        let tables = unsafe { Box::from_raw(tables) };
        let _ = guarded(None, || {
            drop(tables);
            Ok(())
        });
    }
}

/// The most pieces in any of the tables, exact or of bounds. Some materials of that size may have
/// none. For null tables it is the negative `CROWNHEAD_BAD_ARGUMENT`.
#[unsafe(no_mangle)]
pub extern "C" fn crownhead_max_pieces(tables: Option<&CrownheadTables>) -> c_int {
    let pieces = with_tables(tables, |prober| Ok(prober.tables().max_bounded_pieces()));
    pieces.map_or_else(|failure| failure as c_int, |pieces| pieces as c_int)
}

/// What the tables prove for the side to move. Any legal position may be probed: captures are played
/// out, and a finished game needs no table. It reads the disk if it has to.
#[unsafe(no_mangle)]
pub extern "C" fn crownhead_probe(
    tables: Option<&CrownheadTables>,
    position: Option<&CrownheadPosition>,
) -> CrownheadResult {
    let bounds = with_tables(tables, |prober| {
        prober.probe(position.ok_or_else(|| null("position"))?.into())
    });
    bounds.map_or_else(|failure| failure, CrownheadResult::from)
}

/// As `crownhead_probe`, but it gives `CROWNHEAD_NOT_IN_CACHE` where that would touch a file.
/// Only `crownhead_probe` fills the cache.
#[unsafe(no_mangle)]
pub extern "C" fn crownhead_probe_cached(
    tables: Option<&CrownheadTables>,
    position: Option<&CrownheadPosition>,
) -> CrownheadResult {
    let bounds = with_tables(tables, |prober| {
        prober.probe_cached(position.ok_or_else(|| null("position"))?.into())
    });
    match bounds {
        Ok(bounds) => bounds.map_or(CrownheadResult::CrownheadNotInCache, Into::into),
        Err(failure) => failure,
    }
}

/// Reads a FEN, "start" or a line of moves, in the tables' game, into `position`.
/// It returns 0, or else a negative `CrownheadResult` and leaves `position` alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crownhead_parse(
    tables: Option<&CrownheadTables>,
    fen: *const c_char,
    position: *mut CrownheadPosition,
) -> c_int {
    let parsed = with_tables(tables, |prober| {
        // SAFETY: the caller passes null or a C string.
        let fen = unsafe { text(fen) }?.ok_or_else(|| null("fen"))?;
        let target = ptr::NonNull::new(position).ok_or_else(|| null("position"))?;
        let variant = prober.tables().variant();
        let read = Bitboards::from(&crownhead_database::Position::parse(variant, fen)?);
        let read = CrownheadPosition {
            black: read.black,
            white: read.white,
            kings: read.kings,
            royals: read.royals,
            white_to_move: read.white_to_move as u32,
        };
        // SAFETY: the caller passes room for a position, which need not be initialised.
        unsafe { target.write(read) };
        Ok(())
    });
    parsed.map_or_else(|failure| failure as c_int, |()| 0)
}

/// The cause and the remedy of this thread's latest error, in UTF-8, or "" if it has had none.
/// The text lasts until the thread's next error.
#[unsafe(no_mangle)]
pub extern "C" fn crownhead_last_error() -> *const c_char {
    last_error()
}

#[inline]
fn with_tables<T>(
    tables: Option<&CrownheadTables>,
    work: impl FnOnce(&Prober) -> Result<T, Error>,
) -> Result<T, CrownheadResult> {
    guarded(tables.map(|tables| &tables.advisor), || {
        work(&tables.ok_or_else(|| null("tables"))?.prober)
    })
}
