//! Text as programs for Windows pass it: in the code page of the user's language. Elsewhere it is UTF-8.

use std::ffi::{CStr, c_char};

use crownhead_database::Error;

use crate::null;

/// The text of an argument.
///
/// # Safety
/// The pointer must be null, or to a C string.
pub unsafe fn read(pointer: *const c_char, argument: &str) -> Result<String, Error> {
    if pointer.is_null() {
        return Err(null(argument));
    }
    // SAFETY: the caller's promise.
    Ok(decode(unsafe { CStr::from_ptr(pointer) }.to_bytes()))
}

/// A C string of at most `room` bytes, its final zero included.
pub fn terminated(text: &str, room: usize) -> Vec<u8> {
    let mut bytes = encode(text);
    bytes.retain(|&byte| byte != 0);
    bytes.truncate(room - 1);
    bytes.push(0);
    bytes
}

#[cfg(not(windows))]
fn decode(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[cfg(not(windows))]
fn encode(text: &str) -> Vec<u8> {
    text.into()
}

#[cfg(windows)]
fn decode(bytes: &[u8]) -> String {
    use windows_sys::Win32::Globalization::{CP_ACP, MultiByteToWideChar};
    // No byte becomes more than one unit.
    let (mut wide, length) = (vec![0; bytes.len()], bytes.len() as i32);
    // SAFETY: both buffers have that length.
    let used = unsafe {
        MultiByteToWideChar(CP_ACP, 0, bytes.as_ptr(), length, wide.as_mut_ptr(), length)
    };
    String::from_utf16_lossy(&wide[..used as usize])
}

#[cfg(windows)]
fn encode(text: &str) -> Vec<u8> {
    use std::ptr::{null, null_mut};
    use windows_sys::Win32::Globalization::{CP_ACP, WideCharToMultiByte};
    let wide = Vec::from_iter(text.encode_utf16());
    // No unit becomes more than four bytes.
    let mut bytes = vec![0; 4 * wide.len()];
    let (length, room) = (wide.len() as i32, bytes.len() as i32);
    // SAFETY: each buffer has the length that is given with it.
    let used = unsafe {
        WideCharToMultiByte(
            CP_ACP,
            0,
            wide.as_ptr(),
            length,
            bytes.as_mut_ptr(),
            room,
            null(),
            null_mut(),
        )
    };
    bytes.truncate(used as usize);
    bytes
}
