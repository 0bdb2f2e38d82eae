//! Array buffers and their views. The C API's pointer accessors would pin a buffer, so that it could never be
//! transferred: the bytes are reached through the view instead.

use crate::error::catching;
use crate::sys;
use crate::{FromJs, Object, Realm, Result, Throw, Value, Vm};

/// A copy of the bytes of an `ArrayBuffer` or a view.
#[derive(Clone, Default, Debug)]
pub struct BufferSource(pub Vec<u8>);

macro_rules! view_kinds {
    ($($kind:ident)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum ViewKind { $($kind),* }

        const VIEW_KINDS: &[ViewKind] = &[$(ViewKind::$kind),*];
    };
}

// In the order of JavaScriptCore's cell types.
view_kinds!(Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64 DataView);

const API_UINT8_ARRAY: u32 = 3;
const API_UINT8_CLAMPED_ARRAY: u32 = 4;

impl Object {
    fn zeroed_array(realm: Realm, kind: u32, length: usize) -> Result<Object> {
        // SAFETY: a live realm.
        catching(|thrown| unsafe { sys::JSObjectMakeTypedArray(realm.0, kind, length, thrown) }).map(Object::from_bits)
    }

    /// A `Uint8ClampedArray` of zeros.
    pub fn clamped_array(realm: Realm, length: usize) -> Result<Object> {
        Object::zeroed_array(realm, API_UINT8_CLAMPED_ARRAY, length)
    }

    pub fn uint8_array(realm: Realm, bytes: &[u8]) -> Result<Object> {
        let array = Object::zeroed_array(realm, API_UINT8_ARRAY, bytes.len())?;
        array.with_bytes(|target| target.copy_from_slice(bytes));
        Ok(array)
    }

    pub fn array_buffer(realm: Realm, bytes: &[u8]) -> Result<Object> {
        let view = Object::uint8_array(realm, bytes)?;
        // SAFETY: a live view and realm.
        catching(|thrown| unsafe { sys::JSObjectGetTypedArrayBuffer(realm.0, view.bits(), thrown) })
            .map(Object::from_bits)
    }

    pub fn is_array_buffer(self) -> bool {
        self.0.cell_type() == Some(Vm::current().types.array_buffer)
    }

    pub fn view_kind(self) -> Option<ViewKind> {
        let index = self.0.cell_type()?.checked_sub(Vm::current().types.array_buffer + 1)?;
        VIEW_KINDS.get(usize::from(index)).copied()
    }

    /// Lends the bytes of a buffer or view, and returns `None` for any other object. `access` must not run script.
    pub fn with_bytes<T>(self, access: impl FnOnce(&mut [u8]) -> T) -> Option<T> {
        let context = Realm::pristine().0;
        let view = if self.is_array_buffer() {
            // The C API's constructor aborts on a resizable buffer.
            let constructor = Realm::shared_glue("Uint8Array").expect("the pristine realm has its built-ins");
            match constructor.construct(Realm::pristine(), &[self.value()]) {
                Ok(view) => view.bits(),
                Err(_detached) => return Some(access(&mut [])),
            }
        } else {
            self.view_kind().map(|_| self.bits())?
        };
        // SAFETY: a view's third word points at its bytes, which stay in place while no script runs.
        let bytes = unsafe {
            match sys::JSObjectGetTypedArrayByteLength(context, view, std::ptr::null_mut()) {
                0 => &mut [],
                length => std::slice::from_raw_parts_mut(*(view as *const *mut u8).add(2), length),
            }
        };
        let result = access(bytes);
        std::hint::black_box(view);
        Some(result)
    }
}

impl FromJs for BufferSource {
    fn from_js(_: Realm, value: Value) -> Result<Self> {
        let bytes = value.as_object().and_then(|object| object.with_bytes(|bytes| bytes.to_vec()));
        let message = "The provided value is not of type '(ArrayBuffer or ArrayBufferView)'.";
        bytes.map(BufferSource).ok_or_else(|| Throw::type_error(message))
    }

    fn matches(value: Value) -> bool {
        value.as_object().is_some_and(|object| object.is_array_buffer() || object.view_kind().is_some())
    }
}
