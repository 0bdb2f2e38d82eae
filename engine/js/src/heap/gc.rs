use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::rc::{Rc, Weak};

use smallvec::SmallVec;

use crate::{Native, Object, Value, Vm, World};

#[derive(Default)]
pub(crate) struct Header {
    pub wrappers: RefCell<SmallVec<[(World, Object); 1]>>,
    pub dead: Cell<bool>,
}

struct Allocation<T: ?Sized> {
    header: Header,
    native: T,
}

/// A shared native of any interface.
#[derive(Clone)]
pub struct AnyGc(Rc<Allocation<dyn Native>>);

/// A shared native, seen as the interface `T` or one derived from it. Equality is identity.
pub struct Gc<T> {
    any: AnyGc,
    /// The `T` within the native.
    part: NonNull<T>,
}

/// A reference that keeps nothing alive. A cycle of `Gc`s needs none if it passes through a `RefCell` that holds an
/// `Option`, a `Vec` or a map.
pub struct WeakGc<T>(Weak<Allocation<dyn Native>>, std::marker::PhantomData<T>);

impl AnyGc {
    /// The native that a value wraps.
    pub fn from_value(value: Value) -> Option<AnyGc> {
        Vm::current().heap.any_native(value)
    }

    pub(crate) fn header(&self) -> &Header {
        &self.0.header
    }

    pub(crate) fn native(&self) -> &dyn Native {
        &self.0.native
    }

    pub(crate) fn reference_count(&self) -> usize {
        Rc::strong_count(&self.0)
    }

    /// Unique among living natives.
    #[inline]
    pub fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    /// The name of its most derived interface.
    pub fn interface_name(&self) -> &'static str {
        self.native().class().name
    }

    #[inline]
    pub fn is<T: Native>(&self) -> bool {
        self.native().part(TypeId::of::<T>()).is_some()
    }

    #[inline]
    pub fn cast<T: Native>(&self) -> Option<Gc<T>> {
        let part = self.native().part(TypeId::of::<T>())?.downcast_ref::<T>()?;
        Some(Gc { part: NonNull::from(part), any: self.clone() })
    }

    /// The wrapper in `world`, if script there has seen the native.
    #[inline]
    pub fn existing_wrapper(&self, world: World) -> Option<Object> {
        self.header().wrappers.borrow().iter().find(|entry| entry.0 == world).map(|entry| entry.1)
    }

    /// Whether the last [`Collector`](crate::Collector) found it unreachable.
    pub fn is_dead(&self) -> bool {
        self.header().dead.get()
    }
}

impl<T: Native> Gc<T> {
    pub fn new(native: T) -> Gc<T> {
        let allocation = Rc::new(Allocation { header: Header::default(), native });
        Gc { part: NonNull::from(&allocation.native), any: AnyGc(allocation) }
    }

    /// The native that a value wraps, if it is a `T`.
    #[inline]
    pub fn from_value(value: Value) -> Option<Gc<T>> {
        Vm::current().heap.native(value)
    }

    /// The same native as one of the interfaces that `T` derives from.
    #[track_caller]
    pub fn upcast<U: Native>(&self) -> Gc<U> {
        self.any.cast().expect("not a base interface")
    }

    #[inline]
    pub fn cast<U: Native>(&self) -> Option<Gc<U>> {
        self.any.cast()
    }

    #[inline]
    pub fn is<U: Native>(&self) -> bool {
        self.any.is::<U>()
    }

    pub fn downgrade(&self) -> WeakGc<T> {
        WeakGc(Rc::downgrade(&self.any.0), std::marker::PhantomData)
    }
}

impl<T> Gc<T> {
    #[inline]
    pub fn as_any(&self) -> &AnyGc {
        &self.any
    }

    pub fn erase(&self) -> AnyGc {
        self.any.clone()
    }
}

impl<T: Native> WeakGc<T> {
    pub fn upgrade(&self) -> Option<Gc<T>> {
        self.0.upgrade().map(AnyGc).filter(|native| !native.is_dead())?.cast()
    }
}

impl<T> Clone for WeakGc<T> {
    fn clone(&self) -> Self {
        WeakGc(self.0.clone(), std::marker::PhantomData)
    }
}

impl<T> Clone for Gc<T> {
    #[inline]
    fn clone(&self) -> Self {
        Gc { any: self.any.clone(), part: self.part }
    }
}

impl<T> std::ops::Deref for Gc<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: `part` was borrowed from the allocation that `any` keeps, which is never mutably borrowed.
        unsafe { self.part.as_ref() }
    }
}

impl<T, U> PartialEq<Gc<U>> for Gc<T> {
    #[inline]
    fn eq(&self, other: &Gc<U>) -> bool {
        self.any.address() == other.any.address()
    }
}

impl<T> Eq for Gc<T> {}
