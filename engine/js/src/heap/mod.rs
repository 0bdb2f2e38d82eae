//! The ties between Rust and the JS heap.
//!
//! The engine's own collections may start at any allocation, in the middle of Rust code. They treat every wrapper and
//! every [`Held`](held::Held) as a root, which needs no look inside a native. Only a [`collect::Collector`] follows
//! references through natives, and it runs when no native is in use.

pub mod collect;
pub mod gc;
pub mod held;
pub mod trace;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use slab::Slab;

use crate::realm::RealmData;
use crate::sys::{self, Bits, Marker, Ptr};
use crate::{AnyGc, Gc, Native, Object, Realm, Value, World};

/// Gives the cells of one page places side by side, so that a fork which adds some copies few pages of the table.
#[derive(Default)]
struct CellHasher(u64);

impl Hasher for CellHasher {
    fn write(&mut self, _: &[u8]) {
        unreachable!("the key is an address");
    }

    #[inline]
    fn write_u64(&mut self, cell: Bits) {
        let scatter = |bits: u64| bits.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        // The table picks a place by the low bits, and tells neighbours apart by the highest.
        self.0 = ((scatter(cell >> 12) >> 32) + (cell >> 4 & 0xff)) | scatter(cell) & 0xff << 56;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

#[derive(Default)]
pub(crate) struct Heap {
    /// The native behind each wrapper, by the wrapper's address: the engine never moves an object.
    natives: RefCell<HashMap<Bits, AnyGc, BuildHasherDefault<CellHasher>>>,
    /// The cell of each `Held`, or zero once its owner is found dead.
    held: RefCell<Slab<Bits>>,
    pub realms: RefCell<Vec<Realm>>,
    marking: RefCell<Option<collect::Marking>>,
    survivors: Cell<usize>,
    surviving_realms: Cell<usize>,
}

impl Heap {
    pub fn attach(&'static self, vm: Ptr) {
        // SAFETY: the heap lives as long as the VM.
        unsafe { sys::JSContextGroupAddMarkingConstraint(vm, mark, std::ptr::from_ref(self).cast_mut().cast()) }
    }

    /// Makes `wrapper` the object that stands for `native` in `world`.
    pub fn bind(&self, wrapper: Object, world: World, native: &AnyGc) {
        native.header().wrappers.borrow_mut().push((world, wrapper));
        if native.is::<RealmData>() {
            self.realms.borrow_mut().push(wrapper.realm());
        }
        self.alias(wrapper, native);
    }

    /// Lets `object` lead to `native` and keep it alive, without being its wrapper.
    pub fn alias(&self, object: Object, native: &AnyGc) {
        let replaced = self.natives.borrow_mut().insert(object.bits(), native.clone());
        drop(replaced);
    }

    #[inline]
    pub fn native<T: Native>(&self, value: Value) -> Option<Gc<T>> {
        self.natives.borrow().get(&value.0)?.cast()
    }

    /// Lets go of every native, before the VM ends.
    pub fn release_natives(&self) {
        let natives = self.natives.take();
        natives
            .values()
            .for_each(|native| native.native().trace(&mut trace::Tracer { empties_cells: true, ..Default::default() }));
    }

    pub fn any_native(&self, value: Value) -> Option<AnyGc> {
        self.natives.borrow().get(&value.0).cloned()
    }
}

/// The engine calls this, with script stopped, until a call marks nothing new.
unsafe extern "C" fn mark(marker: *mut Marker, heap: Ptr) {
    // SAFETY: `attach` passed the heap. Its cells are free, as nothing allocates in the JS heap while it borrows one.
    let heap = unsafe { &*heap.cast::<Heap>() };
    // SAFETY: the marker is valid during the call, and each address is a cell that survived the last collection.
    let mut mark = |cell| unsafe { ((*marker).mark)(marker, cell) };
    if let Some(marking) = heap.marking.borrow_mut().as_mut() {
        // SAFETY: as above.
        return marking.advance(|cell| unsafe { ((*marker).is_marked)(marker, cell) }, &mut mark);
    }
    heap.natives.borrow().keys().copied().for_each(&mut mark);
    heap.held.borrow().iter().for_each(|(_, &cell)| mark(cell));
}
