//! What a process has inherited of its parent's handling of signals.
#![allow(unsafe_code)]

/// Whether the process ignores a signal, as it does SIGHUP under `nohup`.
#[cfg(unix)]
pub fn is_signal_ignored(signal: i32) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reads the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Only Unix passes that on.
#[cfg(not(unix))]
pub fn is_signal_ignored(_: i32) -> bool {
    false
}
