//! Open tables, and the functions that an engine calls through them.

use std::ffi::{c_char, c_int, c_void};
use std::fmt::Display;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crownhead_boundary::{CrownheadResult, caught, native, null};
use crownhead_database::advice::Advisor;
use crownhead_database::{
    Bitboards, Database, Error, Monitor, Prober, VerifyOptions, on_own_threads,
};

use crate::layout::Layout;

/// What a look-up gives for any error. No engine takes it for a value.
const UNAVAILABLE: c_int = -2;
/// A search meets the same damaged block many times a second.
const MOST_REPORTS: u32 = 10;
/// Engines copy a message into a buffer of their own.
const MESSAGE_BYTES: usize = 500;

/// The host's function that takes a line for its log.
#[derive(Clone, Copy)]
pub struct Messages(pub Option<unsafe extern "C" fn(*mut c_char)>);

impl Messages {
    pub fn say(self, text: impl Display) {
        let mut line = native::terminated(&format!("crownhead: {text}\n"), MESSAGE_BYTES);
        if let Some(message) = self.0 {
            // SAFETY: `egdb_open` was promised that it may be called with a C string.
            unsafe { message(line.as_mut_ptr().cast()) };
        }
    }
}

/// Threads may lose each other's counts, since an exact count would slow every look-up.
#[repr(transparent)]
#[derive(Default)]
struct Count(AtomicU32);

impl Count {
    #[inline]
    fn raise(&self) {
        self.0.store(self.0.load(Relaxed).wrapping_add(1), Relaxed);
    }
}

/// On a cache line of its own, since all threads write it.
#[repr(C, align(64))]
#[derive(Default)]
struct Stats {
    cache_hits: Count,
    cache_loads: Count,
    /// Always 0, since nothing is loaded ahead.
    autoload_hits: Count,
    requests: Count,
    returns: Count,
    not_present: Count,
}

/// C sees the fields up to `internal`.
#[repr(C)]
pub struct Handle {
    lookup: unsafe extern "C" fn(&Handle, *const u32, c_int, c_int) -> c_int,
    reset_stats: extern "C" fn(&Handle),
    get_stats: extern "C" fn(&Handle) -> &Stats,
    verify: extern "C" fn(&Handle) -> c_int,
    close: extern "C" fn(Option<Box<Handle>>) -> c_int,
    internal: *mut c_void,
    layout: Layout,
    prober: Prober,
    db: Database,
    messages: Messages,
    errors: AtomicU32,
    stats: Stats,
}

impl Handle {
    pub(crate) fn open(
        layout: Layout,
        db: Database,
        messages: Messages,
    ) -> Result<Box<Handle>, Error> {
        let prober = db.prober()?;
        let (game, pieces) = (db.variant(), prober.tables().max_bounded_pieces());
        let folder = db.directory().join(game.name());
        messages.say(format_args!(
            "{game} tables of up to {pieces} pieces, in {}",
            folder.display()
        ));
        Ok(Box::new(Handle {
            lookup,
            reset_stats,
            get_stats,
            verify,
            close,
            internal: ptr::null_mut(),
            layout,
            prober,
            db,
            messages,
            errors: AtomicU32::new(0),
            stats: Stats::default(),
        }))
    }

    #[inline]
    fn probe(&self, position: Bitboards, is_conditional: bool) -> Result<CrownheadResult, Error> {
        let (bounds, source) = match self.prober.probe_cached(position)? {
            Some(bounds) => (bounds, &self.stats.cache_hits),
            None if is_conditional => return Ok(CrownheadResult::CrownheadNotInCache),
            None => (self.prober.probe(position)?, &self.stats.cache_loads),
        };
        let result = bounds.into();
        if result == CrownheadResult::CrownheadUnknown {
            self.stats.not_present.raise();
        } else {
            source.raise();
            self.stats.returns.raise();
        }
        Ok(result)
    }

    #[cold]
    fn report(&self, error: &Error) {
        if self.errors.load(Relaxed) < MOST_REPORTS {
            self.errors.fetch_add(1, Relaxed);
            self.explain(error);
        }
    }

    fn explain(&self, error: &Error) {
        self.messages
            .say(Advisor::new(Some(self.db.directory())).explain(error));
    }
}

/// # Safety
/// `position` must be null, or a position in the handle's layout.
unsafe extern "C" fn lookup(
    handle: &Handle,
    position: *const u32,
    color: c_int,
    conditional: c_int,
) -> c_int {
    handle.stats.requests.raise();
    let found = caught(|| {
        if position.is_null() {
            return Err(null("position"));
        }
        // SAFETY: the caller's promise.
        handle.probe(
            unsafe { handle.layout.read(position, color) },
            conditional != 0,
        )
    });
    let found = found.inspect_err(|error| handle.report(error));
    found.map_or(UNAVAILABLE, |result| result as c_int)
}

extern "C" fn reset_stats(Handle { stats, .. }: &Handle) {
    let Stats {
        cache_hits,
        cache_loads,
        autoload_hits,
        requests,
        returns,
        not_present,
    } = stats;
    for count in [
        cache_hits,
        cache_loads,
        autoload_hits,
        requests,
        returns,
        not_present,
    ] {
        count.0.store(0, Relaxed);
    }
}

extern "C" fn get_stats(handle: &Handle) -> &Stats {
    &handle.stats
}

/// Checks every checksum, and returns 0 if all hold.
extern "C" fn verify(handle: &Handle) -> c_int {
    let db = &handle.db;
    let check = || db.verify(&VerifyOptions::default(), &Monitor::default());
    let faults = match caught(|| on_own_threads(0, check)?) {
        Ok(files) => Vec::from_iter(files.into_iter().filter_map(|file| file.error)),
        Err(error) => vec![error],
    };
    faults.iter().for_each(|fault| handle.explain(fault));
    (!faults.is_empty()).into()
}

extern "C" fn close(handle: Option<Box<Handle>>) -> c_int {
    let free = || {
        drop(handle);
        Ok(())
    };
    caught(free).is_err().into()
}
