//! Objects whose contents several VMs can have at once: shared buffers, shared memories and WebAssembly modules.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::probe::{self, GLOBAL_WORDS};
use crate::sys::{self, Bits, Ptr};
use crate::{Object, Realm, Result, Throw, Value, Vm};

static GLUE: &str = include_str!("glue/sharing.js");

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Buffer,
    Memory,
    Module,
}

/// One reference to the engine's `SharedArrayBufferContents` or `Wasm::Module`. Both begin with an atomic count.
pub struct SharedContents {
    kind: Kind,
    contents: Ptr,
}

// SAFETY: the engine made both kinds for use from several threads.
unsafe impl Send for SharedContents {}
// SAFETY: as above.
unsafe impl Sync for SharedContents {}

/// # Safety
/// `counted` points at a live object that begins with its count of references.
unsafe fn count_of<'a>(counted: Ptr) -> &'a AtomicU32 {
    // SAFETY: the caller's promise.
    unsafe { AtomicU32::from_ptr(counted.cast()) }
}

/// The first field of a cell, which follows its header and its pointer to further properties.
fn first_field(object: Object) -> Ptr {
    // SAFETY: callers pass buffers and memories, which have such a field.
    unsafe { (object.bits() as *const Ptr).add(2).read() }
}

fn structure_id(cell: Value) -> Bits {
    // SAFETY: a cell's header begins with it.
    unsafe { (cell.0 as *const u32).read().into() }
}

/// An id is the low half of a structure's address, whose high half is the same for all. It is the one that a global
/// object has in its pointers to two structures with known ids.
fn structure_of(sample: Object) -> Option<Ptr> {
    static HIGH_HALF: OnceLock<Option<Bits>> = OnceLock::new();
    let high_half = HIGH_HALF.get_or_init(|| {
        let context = Realm::pristine().0;
        let [first, second] = ["new Date", "new Boolean"].map(|source| structure_id(probe::evaluate(context, source)));
        // SAFETY: a global object is longer than this.
        let words = unsafe { context.cast::<[Bits; GLOBAL_WORDS]>().read() };
        let mut candidates = words.into_iter().map(|word| word ^ first).filter(|rest| *rest as u32 == 0 && *rest != 0);
        candidates.find(|high_half| words.contains(&(high_half | second)))
    });
    Some((high_half.as_ref()? | structure_id(sample.value())) as Ptr)
}

impl SharedContents {
    /// `None` for any other object.
    pub fn of(object: Object) -> Option<SharedContents> {
        if object.is_array_buffer() {
            return SharedContents::of_buffer(object, Kind::Buffer);
        }
        let found = Realm::shared_glue(GLUE).ok()?.call_method(object.realm(), "inspect", &[object.value()]).ok()?;
        if found != Value::TRUE {
            return SharedContents::of_buffer(
                found.as_object().filter(|buffer| buffer.is_array_buffer())?,
                Kind::Memory,
            );
        }
        // SAFETY: the glue has found it to be a module, which keeps its contents alive.
        let contents = unsafe { sys::wasm_module_of(object.bits()) };
        // SAFETY: as above.
        unsafe { count_of(contents) }.fetch_add(1, Ordering::Relaxed);
        Some(SharedContents { kind: Kind::Module, contents })
    }

    fn of_buffer(buffer: Object, kind: Kind) -> Option<SharedContents> {
        let mut fields = sys::ArrayBufferContents::default();
        // SAFETY: a live buffer, and empty contents to fill. They get a reference to the memory's handle too, which
        // is given back at once, and is not the last.
        unsafe {
            sys::share_buffer(first_field(buffer), &mut fields).then_some(())?;
            if !fields.memory_handle.is_null() {
                count_of(fields.memory_handle).fetch_sub(1, Ordering::Release);
            }
        }
        Some(SharedContents { kind, contents: fields.shared })
    }

    /// Whether script can write to it, which only a cross-origin isolated realm may share.
    pub fn is_mutable(&self) -> bool {
        self.kind != Kind::Module
    }

    /// A new object of `realm` with these contents.
    pub fn to_object(&self, realm: Realm) -> Result<Object> {
        let name = match self.kind {
            Kind::Buffer => "blankBuffer",
            Kind::Memory => "blankMemory",
            Kind::Module => "blankModule",
        };
        let blank = Realm::shared_glue(GLUE)?.call_method(realm, name, &[realm.global().value()])?.as_object();
        let failure = || Throw::dom("DataCloneError", "The shared object cannot be restored here.");
        let (blank, structure) = blank.and_then(|blank| Some((blank, structure_of(blank)?))).ok_or_else(failure)?;
        let (vm, mut contents) = (Vm::current().raw, self.contents);
        // SAFETY: each function takes over the reference that is added here. `blank` is a fresh object of the kind that
        // is made, which script has never seen.
        unsafe {
            count_of(contents).fetch_add(1, Ordering::Relaxed);
            Ok(match self.kind {
                Kind::Module => Object::from_bits(sys::create_wasm_module(vm, structure, &mut contents)),
                Kind::Buffer => wrap_buffer(structure, contents),
                Kind::Memory => refill_memory(blank, contents),
            })
        }
    }
}

/// # Safety
/// `structure` is that of a shared buffer, and the caller gives up a reference to `contents`.
unsafe fn wrap_buffer(structure: Ptr, mut contents: Ptr) -> Object {
    /// The lowest bit of a buffer's count says that the collector keeps it.
    const ONE_REFERENCE: u32 = 2;
    let mut buffer = std::ptr::null_mut();
    // SAFETY: the caller's promise. The wrapper keeps the buffer through the collector, so our reference goes.
    unsafe {
        sys::create_shared_buffer(&mut buffer, &mut contents);
        let wrapper = sys::wrap_buffer(Vm::current().raw, structure, &mut buffer);
        if !buffer.is_null() {
            count_of(buffer).fetch_sub(ONE_REFERENCE, Ordering::Relaxed);
        }
        Object::from_bits(wrapper)
    }
}

/// # Safety
/// `blank` is a memory that nothing uses, and the caller gives up a reference to the `contents` of a memory.
unsafe fn refill_memory(blank: Object, mut contents: Ptr) -> Object {
    /// After the count, the handle and the contents.
    const GROWTH_CALLBACK: usize = 3;
    let mut memory = std::ptr::null_mut();
    // SAFETY: the caller's promise. The new memory takes the callback that tells `blank` of growth. `blank` then swaps
    // it for its old one, to which there is no other reference.
    unsafe {
        let callback = first_field(blank).cast::<Ptr>().add(GROWTH_CALLBACK);
        sys::create_wasm_memory(&mut memory, Vm::current().raw, &mut contents, callback);
        sys::adopt_wasm_memory(blank.bits(), &mut memory);
        sys::destroy_wasm_memory(memory);
        sys::fast_free(memory);
    }
    blank
}

impl Drop for SharedContents {
    fn drop(&mut self) {
        let destroy = if self.is_mutable() { sys::destroy_shared_contents } else { sys::destroy_wasm_module };
        // SAFETY: we own one reference, and destroy the contents only if it was the last.
        unsafe {
            if count_of(self.contents).fetch_sub(1, Ordering::AcqRel) == 1 {
                destroy(self.contents);
                sys::fast_free(self.contents);
            }
        }
    }
}
