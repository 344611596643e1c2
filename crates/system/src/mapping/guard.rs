//! Turns SIGBUS in one of our mappings into pages of zeros, and passes any other on.
//!
//! The handler is installed with the first guard, and the host's is put back after the last.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};
use std::{mem, ptr};

type InformedHandler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// The addresses of one mapping. The handler can take no lock, so these are reused and never freed.
#[derive(Debug, Default)]
struct Span {
    start: AtomicUsize,
    /// Zero while the span is spare.
    length: AtomicUsize,
    is_torn: AtomicBool,
    older: Option<&'static Span>,
}

struct Registry {
    guards: usize,
    spare: Vec<&'static Span>,
    /// The host's action, for as long as ours stands in its place.
    displaced: Option<libc::sigaction>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    guards: 0,
    spare: Vec::new(),
    displaced: None,
});
static NEWEST: AtomicPtr<Span> = AtomicPtr::new(ptr::null_mut());
/// What the handler needs of the displaced action.
static HOST_HANDLER: AtomicUsize = AtomicUsize::new(libc::SIG_DFL);
static HOST_FLAGS: AtomicI32 = AtomicI32::new(0);

/// Watches a mapping, which must outlive it.
#[derive(Debug)]
pub(super) struct Guard(&'static Span);

impl Guard {
    pub(super) fn new(mapped: &[u8]) -> Guard {
        let mut registry = REGISTRY.lock().unwrap_or_else(PoisonError::into_inner);
        registry.guards += 1;
        registry.displaced.get_or_insert_with(install);
        let span = registry.spare.pop().unwrap_or_else(|| {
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
        let mut registry = REGISTRY.lock().unwrap_or_else(PoisonError::into_inner);
        registry.spare.push(self.0);
        registry.guards -= 1;
        // A handler that the host has put over ours stays. It may pass signals on to ours, so ours
        // is not put over it again either.
        if registry.guards == 0
            && exchange(None).sa_sigaction == our_handler()
            && let Some(displaced) = registry.displaced.take()
        {
            exchange(Some(&displaced));
        }
    }
}

fn newest() -> Option<&'static Span> {
    // SAFETY: the pointer is null, or to a span that is never freed.
    unsafe { NEWEST.load(SeqCst).as_ref() }
}

fn our_handler() -> libc::sighandler_t {
    on_bus_error as InformedHandler as libc::sighandler_t
}

/// Gives the action for SIGBUS, and sets any new one.
fn exchange(new: Option<&libc::sigaction>) -> libc::sigaction {
    // SAFETY: zeros are a valid `sigaction`, and a new one is ours or came from the system.
    unsafe {
        let mut old = mem::zeroed();
        libc::sigaction(
            libc::SIGBUS,
            new.map_or(ptr::null(), ptr::from_ref),
            &mut old,
        );
        old
    }
}

fn install() -> libc::sigaction {
    let mut action = exchange(None);
    HOST_HANDLER.store(action.sa_sigaction, SeqCst);
    HOST_FLAGS.store(action.sa_flags, SeqCst);
    // The host's mask and other flags stay, since its handler runs inside ours.
    action.sa_sigaction = our_handler();
    action.sa_flags = action.sa_flags & !libc::SA_RESETHAND | libc::SA_SIGINFO;
    exchange(Some(&action))
}

// Its address is compared, so there must be only one copy.
#[inline(never)]
extern "C" fn on_bus_error(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes a valid `info`.
    if zero_mapping_at(unsafe { (*info).si_addr() } as usize) {
        return;
    }
    let (handler, flags) = (HOST_HANDLER.load(SeqCst), HOST_FLAGS.load(SeqCst));
    // SAFETY: these calls are allowed in a handler, and the flags give the type of the host's.
    unsafe {
        if matches!(handler, libc::SIG_DFL | libc::SIG_IGN) {
            libc::signal(signal, handler);
            libc::raise(signal);
            return;
        }
        if flags & libc::SA_RESETHAND != 0 {
            libc::signal(signal, libc::SIG_DFL);
        }
        match flags & libc::SA_SIGINFO {
            0 => mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
            _ => mem::transmute::<usize, InformedHandler>(handler)(signal, info, context),
        }
    }
}

/// Tells whether the address is in one of our mappings, and can now be read.
fn zero_mapping_at(address: usize) -> bool {
    std::iter::successors(newest(), |span| span.older).any(|span| {
        let (start, length) = (span.start.load(SeqCst), span.length.load(SeqCst));
        // The second reading shows that both numbers belong to one mapping.
        if address.wrapping_sub(start) >= length || span.start.load(SeqCst) != start {
            return false;
        }
        span.is_torn.store(true, SeqCst);
        let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
        // SAFETY: the faulting thread borrows this mapping, so these addresses are still ours.
        unsafe { libc::mmap(start as _, length, libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED }
    })
}
