//! A stand-in for `egdb64.dll`, Ed Gilbert's driver of English and Italian endgame databases.
//! `include/egdb64.h` declares it, and `docs/checkerboard.md` is the manual.

#![allow(unsafe_code, reason = "C passes pointers")]

mod handle;
mod layout;

use std::ffi::{c_char, c_int, c_uint};
use std::path::Path;
use std::ptr;

use crownhead_boundary::{caught, directory_of_all_games, native, typed_path};
use crownhead_database::advice::Advisor;
use crownhead_database::{Database, Error, ErrorKind, Settings, Variant};

use crate::handle::{Handle, Messages};
use crate::layout::Layout;

/// The games, with the types of Kingsrow's databases of wins, draws and losses. Callers switch on the
/// type, so it must be one that they know.
const TYPES: [(Variant, c_int); 2] = [(Variant::English, 9), (Variant::Italian, 10)];

/// The version of the interface.
#[unsafe(no_mangle)]
#[allow(non_upper_case_globals, reason = "the interface names it")]
pub static egdb_version: c_uint = 1;

/// Tells the game of a directory's tables, and their most pieces. It returns 0 if there are any.
///
/// # Safety
/// `directory` must be null or a C string, and the others null or room for an `int`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn egdb_identify(
    directory: *const c_char,
    kind: *mut c_int,
    max_pieces: *mut c_int,
) -> c_int {
    let identified = caught(|| {
        // SAFETY: the caller's promise.
        let directory = unsafe { native::read(directory, "directory") }?;
        let (db, number) = find_tables(&typed_path(&directory), Settings::default())?;
        let pieces = db.tables()?.max_bounded_pieces() as c_int;
        for (target, found) in [(kind, number), (max_pieces, pieces)] {
            if !target.is_null() {
                // SAFETY: the caller's promise.
                unsafe { target.write(found) };
            }
        }
        Ok(())
    });
    identified.is_err().into()
}

/// Opens the tables of up to so many pieces, or all if that is 0. On failure it tells `message` why, and
/// returns null.
///
/// # Safety
/// `directory` must be null or a C string, and `message` callable until the handle is closed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn egdb_open(
    layout: c_int,
    pieces: c_int,
    cache_mib: c_int,
    directory: *const c_char,
    message: Option<unsafe extern "C" fn(*mut c_char)>,
) -> *mut Handle {
    let messages = Messages(message);
    let opened = caught(|| {
        // SAFETY: the caller's promise.
        let directory = unsafe { native::read(directory, "directory") }?;
        let positive = |number: c_int| u32::try_from(number).ok().filter(|&it| it > 0);
        let mut settings = Settings::default();
        settings.table_pieces = positive(pieces);
        settings.cache = positive(cache_mib).map(|mib| u64::from(mib) << 20);
        let (db, _) = find_tables(&typed_path(&directory), settings)?;
        Handle::open(Layout::new(layout, db.variant())?, db, messages)
    });
    let opened = opened.inspect_err(|error| messages.say(error));
    opened.map_or(ptr::null_mut(), Box::into_raw)
}

/// The tables and their type. Of a directory that has both games, it takes English.
fn find_tables(named: &Path, settings: Settings) -> Result<(Database, c_int), Error> {
    #[cfg(windows)]
    crownhead_boundary::stay_loaded();
    let (directory, named_game) = directory_of_all_games(named);
    let db = Database::open_with(&directory, named_game.unwrap_or_default(), settings)?;
    for (game, number) in TYPES {
        let db = db.for_variant(game);
        if named_game.is_none_or(|named| named == game) && db.tables()?.max_bounded_pieces() > 0 {
            return Ok((db, number));
        }
    }
    let game = named_game.filter(|named| TYPES.iter().any(|known| known.0 == *named));
    let advisor = Advisor::new(Some(&directory));
    let command = advisor.command_line(game.unwrap_or_default(), "generate --pieces 6");
    let cause = format!(
        "{} has no English or Italian tables; run: {command}",
        named.display()
    );
    Err(ErrorKind::MissingTable.because(cause))
}
