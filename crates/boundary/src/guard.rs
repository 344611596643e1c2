//! Turns panics into errors, and C strings into text.

use std::any::Any;
use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crownhead_database::{Error, ErrorKind};

/// Does the work of a call from C, in which a panic becomes an error.
#[inline]
pub fn caught<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    // Nothing that calls share is left half changed: the cache takes only whole blocks.
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(bug(&*panic)))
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
