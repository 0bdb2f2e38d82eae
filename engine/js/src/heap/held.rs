use crate::sys::Bits;
use crate::{Object, Promise, Realm, Value, Vm};

/// Keeps a JS value alive from the Rust heap: as long as the native that owns it, or else until it is dropped.
#[derive(Debug)]
pub struct Held<T: Holdable = Value> {
    value: T,
    pub(super) slot: Option<u32>,
}

pub trait Holdable: Copy {
    #[doc(hidden)]
    fn as_value(self) -> Value;
}

impl Holdable for Value {
    fn as_value(self) -> Value {
        self
    }
}

impl Holdable for Object {
    fn as_value(self) -> Value {
        self.into()
    }
}

impl Holdable for Promise {
    fn as_value(self) -> Value {
        self.into()
    }
}

impl Holdable for Realm {
    fn as_value(self) -> Value {
        Value::from_bits(self.0 as Bits)
    }
}

impl<T: Holdable> Held<T> {
    pub fn new(value: T) -> Held<T> {
        let cell = value.as_value();
        let slot = cell.is_cell().then(|| Vm::current().heap.held.borrow_mut().insert(cell.0) as u32);
        Held { value, slot }
    }

    #[inline]
    pub fn get(&self) -> T {
        self.value
    }
}

impl<T: Holdable> Clone for Held<T> {
    fn clone(&self) -> Self {
        Held::new(self.value)
    }
}

impl Default for Held<Value> {
    fn default() -> Self {
        Held::new(Value::UNDEFINED)
    }
}

impl<T: Holdable + PartialEq> PartialEq for Held<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Holdable> Drop for Held<T> {
    fn drop(&mut self) {
        if let Some(slot) = self.slot {
            Vm::current().heap.held.borrow_mut().remove(slot as usize);
        }
    }
}
