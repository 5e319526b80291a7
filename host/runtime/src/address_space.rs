//! The cap that `ulimit -v` sets.

/// The bytes that the process may map, if they are limited.
#[cfg(target_os = "linux")]
pub fn cap() -> Option<usize> {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the call only writes to `limit`.
    #[allow(unsafe_code)]
    unsafe {
        libc::getrlimit(libc::RLIMIT_AS, &raw mut limit)
    };
    usize::try_from(limit.rlim_cur).ok().filter(|_| limit.rlim_cur != libc::RLIM_INFINITY)
}

#[cfg(not(target_os = "linux"))]
pub fn cap() -> Option<usize> {
    None
}
