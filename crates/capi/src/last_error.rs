//! Turns errors and panics into codes, and keeps each thread's message.

use std::cell::RefCell;
use std::ffi::{CString, c_char};

use crownhead_boundary::{CrownheadResult, caught};
use crownhead_database::Error;
use crownhead_database::advice::Advisor;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Does the work of a call from C. A failure or a panic becomes a code, and leaves its message.
#[inline]
pub fn guarded<T>(
    advisor: Option<&Advisor>,
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<T, CrownheadResult> {
    caught(work).map_err(|error| record(advisor, &error))
}

#[cold]
fn record(advisor: Option<&Advisor>, error: &Error) -> CrownheadResult {
    let message = advisor.unwrap_or(&Advisor::default()).explain(error);
    let message = CString::new(message.replace('\0', r"\0")).unwrap_or_default();
    // A thread that is ending may have dropped its message already.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    error.kind().into()
}

/// This thread's message, which stays where it is until the next one.
pub fn last_error() -> *const c_char {
    let message = LAST_ERROR.try_with(|last| last.borrow().as_ptr());
    message.unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use crownhead_boundary::text;

    use super::*;

    #[test]
    fn a_panic_becomes_a_code_and_a_message() {
        let result = guarded::<()>(None, || panic!("index {} is too large", 7));
        assert_eq!(result, Err(CrownheadResult::CrownheadInternalError));
        // SAFETY: the message is a C string, and no other error follows.
        let message = unsafe { text(last_error()) }.unwrap();
        assert_eq!(message, Some("a bug in crownhead: index 7 is too large"));
    }
}
