//! Visits every live cell, by standing in for the engine's heap profiler during one collection.

use std::sync::OnceLock;

use crate::probe::is_in_library;
use crate::sys::{self, Bits, Ptr};
use crate::{Object, Realm, Vm};

#[repr(C)]
struct Profiler<'a> {
    vm: Ptr,
    snapshots: [usize; 2],
    analyser: *mut Analyser<'a>,
}

#[repr(C)]
struct Analyser<'a> {
    methods: *const usize,
    profiler: *mut Profiler<'a>,
    visit: &'a mut dyn FnMut(Bits),
}

/// Where a VM keeps its profiler, in words.
static FIELD: OnceLock<Option<usize>> = OnceLock::new();

/// The profiler is the second of three fields in a row that a VM fills on first use. Until then, each holds a tagged
/// address in the library.
/// Returns its place.
pub(super) fn probe() -> Option<usize> {
    const VM_WORDS: usize = 17_000;
    let field = FIELD.get_or_init(|| {
        let words = super::executable::peek::<VM_WORDS>(Vm::current().raw as Bits)?;
        let is_unfilled = |&word: &Bits| word % 8 == 1 && is_in_library(word);
        Some(words.windows(3).position(|fields| fields.iter().all(is_unfilled))? + 1)
    });
    field.filter(|_| {
        let (object, mut is_seen) = (crate::Held::new(Object::new(Realm::pristine())), false);
        for_each_cell(|cell| is_seen |= cell == object.get().bits());
        is_seen
    })
}

/// Collects, and calls `visit` at least once for each cell that survives. `visit` must not allocate in the JS heap.
pub(super) fn for_each_cell(mut visit: impl FnMut(Bits)) {
    /// It follows the two destructors.
    const ANALYSE_NODE: usize = 2;

    extern "C" fn ignore() {}
    unsafe extern "C" fn analyse_node(analyser: *mut Analyser, cell: Bits) {
        // SAFETY: the analyser below. There is one marker, so calls do not overlap.
        unsafe {
            // The marker has its own copy by now. Without this one, the engine skips a walk over all properties.
            (*(*analyser).profiler).analyser = std::ptr::null_mut();
            ((*analyser).visit)(cell);
        }
    }

    let mut methods = [ignore as *const () as usize; 16];
    methods[ANALYSE_NODE] = analyse_node as *const () as usize;
    let (vm, index) = (Vm::current().raw, FIELD.get().copied().flatten().expect("the self-test has run"));
    let mut profiler = Profiler { vm, snapshots: [0; 2], analyser: std::ptr::null_mut() };
    let profiler = &raw mut profiler;
    let mut analyser = Analyser { methods: methods.as_ptr(), profiler, visit: &mut visit };
    // SAFETY: a profiler is a VM, a vector and an analyser, of which the collector calls only virtual methods that
    // return nothing.
    unsafe {
        (*profiler).analyser = &raw mut analyser;
        let field = vm.cast::<Ptr>().add(index);
        let unfilled = field.replace(profiler.cast());
        sys::JSSynchronousGarbageCollectForDebugging(Realm::pristine().0);
        field.write(unfilled);
    }
}
