//! Moves `Date` ahead. JavaScriptCore has no setting for that, so the process gets its own `clock_gettime`.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicI64, AtomicPtr, Ordering};
use std::time::Duration;

const NANOSECONDS: i64 = 1_000_000_000;

static LEAD_NANOSECONDS: AtomicI64 = AtomicI64::new(0);

/// For the whole process, `SystemTime` included.
pub fn advance(by: Duration) {
    LEAD_NANOSECONDS.fetch_add(by.as_nanos() as i64, Ordering::Relaxed);
}

/// # Safety
/// As for the C library's.
#[unsafe(no_mangle)]
unsafe extern "C" fn clock_gettime(clock: libc::clockid_t, time: *mut libc::timespec) -> c_int {
    type Read = unsafe extern "C" fn(libc::clockid_t, *mut libc::timespec) -> c_int;
    static ORIGINAL: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());
    // SAFETY: the next definition is the C library's, which has this signature. On success it has filled `time`.
    unsafe {
        if ORIGINAL.load(Ordering::Relaxed).is_null() {
            ORIGINAL.store(libc::dlsym(libc::RTLD_NEXT, c"clock_gettime".as_ptr()), Ordering::Relaxed);
        }
        let status = std::mem::transmute::<*mut c_void, Read>(ORIGINAL.load(Ordering::Relaxed))(clock, time);
        if status == 0 && clock == libc::CLOCK_REALTIME {
            let nanoseconds = (*time).tv_nsec + LEAD_NANOSECONDS.load(Ordering::Relaxed);
            ((*time).tv_sec, (*time).tv_nsec) = ((*time).tv_sec + nanoseconds / NANOSECONDS, nanoseconds % NANOSECONDS);
        }
        status
    }
}
