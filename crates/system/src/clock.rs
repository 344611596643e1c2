//! How much of a processor some work takes.
#![cfg_attr(unix, allow(unsafe_code))]

use std::time::Duration;

/// Does some work on this thread, and gives its CPU time too. On Windows that is the time that passed.
pub fn with_cpu_time<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let before = now();
    (work(), now().saturating_sub(before))
}

#[cfg(unix)]
fn now() -> Duration {
    // SAFETY: zeros are a valid time, and the call writes only there.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time);
        time
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(not(unix))]
fn now() -> Duration {
    use std::sync::LazyLock;
    use std::time::Instant;

    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}
