//! Memory that a process shares with all its later forks.

/// A `T` of zeroes, which takes room only where it is used and is never freed.
///
/// # Safety
/// `T` must consist of atomic integers.
pub unsafe fn share_with_forks<T>() -> std::io::Result<&'static T> {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
    // SAFETY: a new mapping is zeroed and aligned to a page.
    unsafe {
        match libc::mmap(std::ptr::null_mut(), size_of::<T>(), access, kind | libc::MAP_NORESERVE, -1, 0) {
            libc::MAP_FAILED => Err(std::io::Error::last_os_error()),
            start => Ok(&*start.cast()),
        }
    }
}
