//! Keeps a library in its host for good. In a program that is linked statically, this does nothing.
//!
//! On Windows every library needs it: Rust's standard library never frees its thread-local slots, of which
//! a process has 1,088, so about a hundred loads would end the host.

/// Makes the host's `dlclose` or `FreeLibrary` leave this library where it is.
pub fn stay_loaded() {
    let inside = stay_loaded as *const ();
    // SAFETY: zeros are a valid `Dl_info`, and a successful `dladdr` puts a C string in it.
    #[cfg(unix)]
    unsafe {
        let mut object = std::mem::zeroed();
        if libc::dladdr(inside.cast(), &mut object) != 0 {
            let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
            libc::dlopen(object.dli_fname, flags);
        }
    }
    // SAFETY: with these flags, the name is any address in the library.
    #[cfg(windows)]
    unsafe {
        use windows_sys::Win32::System::LibraryLoader::*;
        let flags = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
        GetModuleHandleExW(flags, inside.cast(), &mut std::ptr::null_mut());
    }
}
