//! What crownhead's crates ask of the processor and the operating system.
#![doc(hidden)]

mod cancel;
mod clock;
mod draft;
mod machine;
mod mapping;
mod reading;
mod signal;
pub mod vector;
mod zeroed;

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cancel::Cancel;
pub use clock::with_cpu_time;
pub use draft::Draft;
pub use machine::{free_disk, total_memory};
pub use mapping::{Mapping, allow_mapping, is_mapping_allowed};
pub use reading::{KeptFile, open_regular, read_exact_at};
pub use signal::is_signal_ignored;
pub use zeroed::Zeroed;

/// Locks a mutex even after a panic of its last holder, which is reported where it happened.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Opens or makes a file that is only there to be locked.
pub fn lock_file(path: &Path) -> io::Result<File> {
    // Windows refuses to lock a file that is open only to append.
    let mut options = File::options();
    options.create(true).read(true).append(true).open(path)
}
