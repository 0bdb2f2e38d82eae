//! What it takes for a process with a VM to fork, and for the child to go on.

use std::ffi::{CStr, c_void};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::sys::{self, Ptr};
use crate::{Realm, Vm};

pub(crate) fn set_flag(name: &CStr, on: bool) {
    // SAFETY: a terminated name. Options stay writable, as `configure_process` asked.
    let known = unsafe { sys::jsc_options_set_boolean(name.as_ptr(), on.into()) };
    assert!(known != 0, "JavaScriptCore has no option {name:?}");
}

fn set_count(name: &CStr, count: u32) {
    // SAFETY: as in `set_flag`.
    let known = unsafe { sys::jsc_options_set_uint(name.as_ptr(), count) };
    assert!(known != 0, "JavaScriptCore has no option {name:?}");
}

fn set_int(name: &CStr, number: i32) {
    // SAFETY: as in `set_flag`.
    let known = unsafe { sys::jsc_options_set_int(name.as_ptr(), number) };
    assert!(known != 0, "JavaScriptCore has no option {name:?}");
}

/// Runs before the first VM. It leaves the engine with no thread that `retire_threads` cannot end.
pub(crate) fn configure_process() {
    sys::keep_options_writable();
    sys::JSDisableGCTimer();
    sys::pas_scavenger_suspend();
    // Tail calls would drop frames from stack traces, which V8 keeps.
    for name in [c"useFTLJIT", c"useConcurrentGC", c"useTailCalls"] {
        set_flag(name, false);
    }
    // Code that a template compiled must not age out before a fork can use it.
    for name in [c"usePollingTraps", c"forceCodeBlockLiveness", c"exposeInternalModuleLoader", c"useSharedArrayBuffer"]
    {
        set_flag(name, true);
    }
    set_count(c"numberOfGCMarkers", 1);
    // A full collection makes a fork copy every page of its template's heap.
    set_count(c"smallHeapSize", 64 << 20);
    // A test ends before it would pay to optimise any but its very hottest code.
    optimise_after(150_000, 30_000);
    // Unoptimised arithmetic is slow, and a loop of it, such as a hash, repays the compiler soonest.
    set_int(c"executionCounterIncrementForLoop", 20);
}

/// Ends the engine's helper threads, which come back on demand, and waits until the process has one thread.
/// The caller must have stopped its own.
pub fn retire_threads() -> io::Result<()> {
    unsafe extern "C" fn note_address(addresses: Ptr, _thread: Ptr, address: *const c_void) {
        // SAFETY: the argument is the vector below.
        unsafe { (*addresses.cast::<Vec<*const c_void>>()).push(address) }
    }

    sys::release_free_memory();
    let deadline = Instant::now() + Duration::from_secs(20);
    while std::fs::read_dir("/proc/self/task")?.count() > 1 {
        if Instant::now() > deadline {
            return Err(io::Error::other("a thread did not stop, so the process cannot fork"));
        }
        let mut addresses: Vec<*const c_void> = Vec::new();
        let visitor = sys::ParkedThreadVisitor { visit: note_address, argument: (&raw mut addresses).cast() };
        // SAFETY: an idle helper that is woken with no work takes that for its time-out, and exits.
        unsafe {
            sys::for_each_parked_thread(&visitor);
            addresses.into_iter().for_each(|address| sys::unpark_all(address));
        }
        std::thread::sleep(Duration::from_micros(100));
    }
    Ok(())
}

/// Runs in a child: parts it from its siblings' wake-ups and random numbers.
pub fn separate_from_parent() -> io::Result<()> {
    // SAFETY: the new descriptor is ours, and replaces one that only GLib's context uses.
    unsafe {
        let fresh = match libc::eventfd(1, libc::EFD_CLOEXEC | libc::EFD_NONBLOCK) {
            -1 => return Err(io::Error::last_os_error()),
            fresh => OwnedFd::from_raw_fd(fresh),
        };
        if libc::dup3(fresh.as_raw_fd(), Vm::current().wake_fd, libc::O_CLOEXEC) < 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Realm::all().into_iter().for_each(Realm::reseed);
    Ok(())
}

/// Set in a process that will not fork again, and so may have threads that never stop.
pub(crate) static IS_LEAF: AtomicBool = AtomicBool::new(false);

/// Runs in a fork that will serve a client. A long-lived one gets all compilers, and uses them as a browser would.
pub fn become_leaf(is_long_lived: bool) {
    IS_LEAF.store(true, Ordering::Relaxed);
    if is_long_lived {
        optimise_after(1000, 1000);
        set_int(c"executionCounterIncrementForLoop", 1);
        return set_flag(c"useFTLJIT", true);
    }
    // A compiler thread costs more to start and to wake than the baseline compiler's work.
    set_flag(c"useConcurrentJIT", false);
    // Most tests end before they have allocated this much. Others then collect only what is new.
    set_count(c"gcMaxHeapSize", 12 << 20);
}

/// Sets how hot a function must be to be optimised, and how often it stops to note the types that it has seen.
/// A call counts 15.
fn optimise_after(threshold: i32, interval: i32) {
    set_int(c"thresholdForOptimizeAfterWarmUp", threshold);
    set_int(c"thresholdForOptimizeAfterLongWarmUp", threshold);
    set_int(c"maximumExecutionCountsBetweenCheckpointsForBaseline", interval);
}
