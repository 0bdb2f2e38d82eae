//! A worker's VM: moving it to another thread, which is how it crosses a fork, interrupting it, and ending it.

use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Vm;
use crate::sys::{self, Ptr};
use crate::vm::CURRENT;

/// Far more thread-local keys than the process ever makes.
const SEARCHED_KEYS: libc::pthread_key_t = 128;

const INTERRUPT_CHECK_SECONDS: f64 = 0.05;

/// A VM between two threads.
pub struct ParkedVm {
    vm: *const Vm,
    /// The engine finishes WebAssembly and finalizer work only on the run loop that the VM was made on. That loop is
    /// a thread-local value, so it moves too.
    run_loop: (libc::pthread_key_t, Ptr),
}

// SAFETY: all that hangs on a VM moves with it, and `park` leaves the old thread no way to reach it.
unsafe impl Send for ParkedVm {}

impl Vm {
    /// Takes the VM off this thread, which must then end. No script may be running.
    pub fn park(&'static self) -> ParkedVm {
        let run_loop = sys::current_run_loop();
        let slots = (0..SEARCHED_KEYS).map(|key| {
            // SAFETY: an unused key reads as null.
            (key, unsafe { libc::pthread_getspecific(key) })
        });
        let holds_run_loop = |&(_, value): &(_, Ptr)| {
            // SAFETY: the values are aligned pointers to live data, and the run loop's holder starts with it.
            value.addr() > 0xffff && value.addr() % 8 == 0 && unsafe { value.cast::<Ptr>().read() } == run_loop
        };
        let slot = slots.into_iter().find(holds_run_loop).expect("the run loop is thread-local");
        // SAFETY: this undoes `start`, and keeps the thread's exit from destroying the run loop.
        unsafe {
            sys::JSUnlock(self.pristine);
            sys::g_main_context_pop_thread_default(self.main_context);
            libc::pthread_setspecific(slot.0, null());
        }
        ParkedVm { vm: CURRENT.replace(null()), run_loop: slot }
    }

    /// Ends running script once `flag` is set. That takes a thread which never stops, so a template goes without.
    pub fn interrupt_when(&self, flag: Arc<AtomicBool>) {
        unsafe extern "C" fn should_end(_: Ptr, flag: Ptr) -> bool {
            // SAFETY: the reference that was leaked below.
            unsafe { &*flag.cast::<AtomicBool>() }.load(Ordering::Relaxed)
        }
        if crate::fork::IS_LEAF.load(Ordering::Relaxed) {
            let flag = Arc::into_raw(flag).cast_mut().cast();
            // SAFETY: a live VM, and a flag that is never freed.
            unsafe { sys::JSContextGroupSetExecutionTimeLimit(self.raw, INTERRUPT_CHECK_SECONDS, should_end, flag) }
        }
    }

    /// Frees the JS heap and the natives. The thread must then end without using either.
    pub fn shut_down(&'static self) {
        self.heap.release_natives();
        // SAFETY: these are the last references to the VM and its context, and the thread can no longer reach them.
        unsafe {
            sys::JSUnlock(self.pristine);
            CURRENT.set(null_mut());
            sys::JSGlobalContextRelease(self.pristine);
            sys::JSContextGroupRelease(self.raw);
            sys::g_main_context_pop_thread_default(self.main_context);
            sys::g_main_context_unref(self.main_context);
        }
    }
}

impl ParkedVm {
    /// Makes the VM this thread's, which must be new.
    pub fn resume(self) -> &'static Vm {
        assert!(CURRENT.replace(self.vm).is_null(), "this thread already has a VM");
        let vm = Vm::current();
        // SAFETY: this undoes `park`, on a thread that has no run loop yet.
        unsafe {
            libc::pthread_setspecific(self.run_loop.0, self.run_loop.1);
            sys::g_main_context_push_thread_default(vm.main_context);
            sys::JSLock(vm.pristine);
        }
        vm
    }
}
