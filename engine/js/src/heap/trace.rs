use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, VecDeque};

use super::held::Holdable;
use crate::{AnyGc, Gc, Held};

/// Names the [`Gc`]s and [`Held`]s that a value alone owns. Derive it: fields that cannot be traced are skipped.
///
/// `Rc` has no implementation, since each of its owners would claim the same references.
pub trait Trace {
    fn trace(&self, tracer: &mut Tracer);

    /// Lets go of what a container holds, which breaks cycles among dead natives.
    #[doc(hidden)]
    fn empty(&mut self) {}
}

#[derive(Default)]
pub struct Tracer {
    pub(super) natives: Vec<AnyGc>,
    pub(super) held: Vec<u32>,
    /// Set for a dead native.
    pub(super) empties_cells: bool,
}

impl Trace for AnyGc {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.natives.push(self.clone());
    }
}

impl<T> Trace for Gc<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.as_any().trace(tracer);
    }
}

impl<T: Holdable> Trace for Held<T> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.held.extend(self.slot);
    }
}

impl<T: Trace> Trace for RefCell<T> {
    fn trace(&self, tracer: &mut Tracer) {
        if let Ok(mut inner) = self.try_borrow_mut() {
            inner.trace(tracer);
            if tracer.empties_cells {
                inner.empty();
            }
        }
    }
}

impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&self, tracer: &mut Tracer) {
        T::trace(self, tracer);
    }
}

impl<A: Trace, B: Trace> Trace for (A, B) {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
        self.1.trace(tracer);
    }
}

macro_rules! trace_items {
    ($([$($parameter:ident $(: $bound:ident)?),*] $container:ty => $items:ident,)*) => {$(
        impl<T: Trace, $($parameter $(: $bound)?),*> Trace for $container {
            fn trace(&self, tracer: &mut Tracer) {
                self.$items().into_iter().for_each(|item| item.trace(tracer));
            }

            fn empty(&mut self) {
                *self = Self::default();
            }
        }
    )*};
}

trace_items! {
    [] Option<T> => iter,
    [] OnceCell<T> => get,
    [] Vec<T> => iter,
    [] VecDeque<T> => iter,
    [K] BTreeMap<K, T> => values,
    [K, S: Default] HashMap<K, T, S> => values,
}

macro_rules! trace_nothing {
    ($($plain:ty),*) => {$(
        impl Trace for $plain {
            fn trace(&self, _: &mut Tracer) {}
        }
    )*};
}

trace_nothing!(String, &'static str, bool, u32, u64, usize, f64, crate::World);

/// Lets derived code trace a field if its type can be traced: method look-up tries [`TracedField`] first.
pub struct Field<'a, T>(pub &'a T);

pub trait TracedField {
    fn trace_field(&self, tracer: &mut Tracer);
}

impl<T: Trace> TracedField for Field<'_, T> {
    fn trace_field(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

pub trait UntracedField {
    fn trace_field(&self, _: &mut Tracer) {}
}

impl<T> UntracedField for &Field<'_, T> {}
