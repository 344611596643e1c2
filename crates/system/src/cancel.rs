//! Asks work on other threads to end.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Asks jobs to end soon. Its clones share one state, so keep one for another thread.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    once: Arc<AtomicBool>,
    twice: Arc<AtomicBool>,
}

impl Cancel {
    /// Ends the job. A proof still checks the bound that it has, unless it is cancelled again.
    pub fn cancel(&self) {
        if self.once.swap(true, Relaxed) {
            self.twice.store(true, Relaxed);
        }
    }

    /// Whether [`cancel`](Self::cancel) was called.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.once.load(Relaxed)
    }

    /// For the work that winds a job up: a cancellation that has come already does not end it, but
    /// the next one does.
    #[must_use]
    pub fn renewed(&self) -> Cancel {
        match self.is_cancelled() {
            true => Cancel {
                once: Arc::clone(&self.twice),
                twice: Arc::default(),
            },
            false => self.clone(),
        }
    }

    /// A guard that cancels when it is dropped, as it is even by a panic.
    #[must_use]
    pub fn on_drop(&self) -> impl Drop + use<> {
        CancelOnDrop(self.clone())
    }
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
