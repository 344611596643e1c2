//! Turns errors and panics into codes and messages, and C strings into text.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crownhead_database::advice::Advisor;
use crownhead_database::{Error, ErrorKind};

use crate::result::CrownheadResult;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Does the work of a call from C. A failure or a panic becomes a code, and leaves its message.
#[inline]
pub fn guarded<T>(
    advisor: Option<&Advisor>,
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<T, CrownheadResult> {
    // Nothing that a probe shares is left half changed: the cache takes only whole blocks.
    let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(bug(&*panic)));
    result.map_err(|error| record(advisor, &error))
}

#[cold]
fn bug(panic: &(dyn Any + Send)) -> Error {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    let cause = owned.or(panic.downcast_ref::<&str>().copied());
    ErrorKind::Internal.because(format!(
        "a bug in crownhead: {}",
        cause.unwrap_or("a panic")
    ))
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

/// The error for an argument that must not be null.
#[cold]
pub fn null(argument: &str) -> Error {
    ErrorKind::BadRequest.because(format!("the argument `{argument}` is null"))
}

/// The text of a C string, or `None` for null.
///
/// # Safety
/// Any other pointer must be to a C string that outlives the text.
pub unsafe fn text<'a>(pointer: *const c_char) -> Result<Option<&'a str>, Error> {
    if pointer.is_null() {
        return Ok(None);
    }
    // SAFETY: the caller's promise.
    let string = unsafe { CStr::from_ptr(pointer) };
    let refusal = |_| ErrorKind::BadRequest.because(format!("{string:?} is not UTF-8"));
    string.to_str().map(Some).map_err(refusal)
}

#[cfg(test)]
mod tests {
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
