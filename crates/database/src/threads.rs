//! Pools whose threads have ended when the work has, so that a host may unload the library.

use std::thread;

use rayon::ThreadPoolBuilder;

use crate::{Error, ErrorKind};

/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Does some work on a rayon pool of its own. With 0 threads, that has one for each core.
///
/// # Errors
/// If the system refuses the threads.
pub fn on_own_threads<T: Send>(
    threads: usize,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Error> {
    let mut workers = Vec::new();
    let builder = ThreadPoolBuilder::new()
        .num_threads(threads)
        .spawn_handler(|worker| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder
                .spawn(|| worker.run())
                .map(|started| workers.push(started))
        });
    let result = builder.build().map(|pool| pool.install(work));
    // A scope would wait only for their work, and not for the threads themselves.
    workers.into_iter().for_each(|worker| drop(worker.join()));
    result.map_err(|error| ErrorKind::OutOfMemory.because(error).at("the threads"))
}
