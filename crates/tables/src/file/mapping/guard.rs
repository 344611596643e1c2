//! Turns SIGBUS in a mapped table into pages of zeros, which then fail their checksums.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{mem, ptr};

/// The addresses of one mapping. The handler can take no lock, so these are reused and never freed.
#[derive(Debug, Default)]
struct Span {
    start: AtomicUsize,
    /// Zero while the span is spare.
    length: AtomicUsize,
    is_torn: AtomicBool,
    older: Option<&'static Span>,
}

static NEWEST: AtomicPtr<Span> = AtomicPtr::new(ptr::null_mut());
static SPARE: Mutex<Vec<&'static Span>> = Mutex::new(Vec::new());
/// The handler that was there before ours.
static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

/// Watches a mapping, which must outlive it.
#[derive(Debug)]
pub(super) struct Guard(&'static Span);

impl Guard {
    pub(super) fn new(mapped: &[u8]) -> Guard {
        PREVIOUS.get_or_init(install);
        let mut spare = SPARE.lock().unwrap_or_else(PoisonError::into_inner);
        let span = spare.pop().unwrap_or_else(|| {
            let older = newest();
            let span: &Span = Box::leak(Box::new(Span {
                older,
                ..Span::default()
            }));
            NEWEST.store(ptr::from_ref(span).cast_mut(), SeqCst);
            span
        });
        span.is_torn.store(false, SeqCst);
        span.start.store(mapped.as_ptr() as usize, SeqCst);
        span.length.store(mapped.len(), SeqCst);
        Guard(span)
    }

    pub(super) fn is_torn(&self) -> bool {
        self.0.is_torn.load(SeqCst)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.length.store(0, SeqCst);
        let mut spare = SPARE.lock().unwrap_or_else(PoisonError::into_inner);
        spare.push(self.0);
    }
}

fn newest() -> Option<&'static Span> {
    // SAFETY: the pointer is null, or to a span that is never freed.
    unsafe { NEWEST.load(SeqCst).as_ref() }
}

fn install() -> libc::sigaction {
    // SAFETY: zeros are a valid `sigaction`, and the handler has the type that SA_SIGINFO asks for.
    unsafe {
        let [mut ours, mut previous]: [libc::sigaction; 2] = mem::zeroed();
        ours.sa_sigaction = on_bus_error as *const () as usize;
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGBUS, &ours, &mut previous);
        previous
    }
}

extern "C" fn on_bus_error(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the system passes a valid `info`.
    let address = unsafe { (*info).si_addr() } as usize;
    for span in std::iter::successors(newest(), |span| span.older) {
        let (start, length) = (span.start.load(SeqCst), span.length.load(SeqCst));
        // The second reading shows that both numbers belong to one mapping.
        if address.wrapping_sub(start) < length && span.start.load(SeqCst) == start {
            span.is_torn.store(true, SeqCst);
            let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
            // SAFETY: the faulting thread borrows this mapping, so these addresses are still ours.
            let zeros = unsafe { libc::mmap(start as _, length, libc::PROT_READ, flags, -1, 0) };
            if zeros != libc::MAP_FAILED {
                return;
            }
        }
    }
    // SAFETY: both calls are allowed in a handler, and zeros are the default action. The signal is
    // not ours, so it goes to whoever had it before.
    unsafe {
        let previous = PREVIOUS.get().copied().unwrap_or(mem::zeroed());
        libc::sigaction(signal, &previous, ptr::null_mut());
        libc::raise(signal);
    }
}
