//! What a binary needs that has glibc linked in, as the released one has.

use std::ffi::{c_char, c_int};

/// Looks names up only in files and DNS. Any other source in `nsswitch.conf` is a module of the machine's
/// own glibc, which can crash another version.
#[allow(unsafe_code)]
pub fn use_built_in_lookups() {
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, sources: *const c_char) -> c_int;
    }
    for (database, sources) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
        // SAFETY: both strings end with a NUL and live forever, and no other thread has started.
        unsafe { __nss_configure_lookup(database.as_ptr(), sources.as_ptr()) };
    }
}
