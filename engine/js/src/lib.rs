//! JavaScriptCore, and the machinery that shows Rust structs to it as Web interfaces.
//!
//! # The object model
//! A *native* is a Rust struct with `#[derive(Native)]`, shared as a [`Gc`]. A field named `base` holds its parent
//! interface. A native gets a *wrapper*, a plain JS object, when script first sees it: one for each [`World`].
//!
//! [`Value`], [`Object`], [`Promise`] and [`Realm`] are bare pointers that the collector finds only on the stack. To
//! keep one in a struct, a closure, a `Vec` or across an `.await`, put it in a [`Held`].
//!
//! Natives and their wrappers are freed only by a [`Collector`], which the event loop runs between tasks. Whatever it
//! cannot trace counts as alive, so a reference that is hidden from it (in a closure, say) leaks and never dangles.
//!
//! # Adding an interface
//! ```ignore
//! #[derive(Native)]
//! pub struct Counter { base: EventTarget, count: Cell<u32> }
//!
//! #[interface]
//! impl Counter {
//!     const LIMIT: u32 = 10;
//!     #[constructor]
//!     fn construct(start: Option<u32>) -> Self { /* … */ }
//!     #[get]
//!     fn count(&self) -> u32 { self.count.get() }
//!     #[set]
//!     fn set_count(&self, count: u32) { self.count.set(count) }
//!     fn add_all(&self, steps: Vec<u32>) -> Result<()> { /* … */ }
//! }
//! ```
//! See [`interface`] and [`Native`](macro@Native) for the attributes, and [`FromJs`] for the argument types.

extern crate self as tine_js;

mod binding;
mod buffer;
mod canadian_dates;
mod code_policy;
mod date_text;
mod error;
pub mod fork;
mod heap;
pub mod huge_pages;
mod module;
mod object;
pub mod precompile;
mod probe;
mod promise;
mod realm;
pub mod regional;
mod shared_memory;
mod sharing;
mod sorting;
mod string;
mod sys;
mod threads;
mod value;
mod vm;
pub mod wall_clock;

pub use binding::call::Call;
pub use binding::class::{Interface, Members, Native, has_member};
pub use binding::convert::{Callback, Either, FromJs, NullAsEmpty, Nullable, OrUndefined, Rest, ToJs};
pub use binding::exotic::{Exotic, kinds as exotic};
pub use binding::globals::LazyGlobal;
pub use binding::iterable::Pairs;
pub use buffer::{BufferSource, ViewKind};
pub use error::{Result, Throw};
pub use heap::collect::Collector;
pub use heap::gc::{AnyGc, Gc, WeakGc};
pub use heap::held::Held;
pub use heap::trace::{Trace, Tracer};
pub use inventory::submit;
pub use object::{Attributes, Key, Object};
pub use probe::StartError;
pub use promise::{Promise, PromiseState};
pub use realm::{Realm, StackFrame, World};
pub use shared_memory::share_with_forks;
pub use sharing::SharedContents;
pub use string::Utf16;
pub use threads::ParkedVm;
pub use tine_js_macros::{Dictionary, Enumeration, Native, Trace, interface};
pub use value::{Kind, Value};
pub use vm::{Host, Local, Rejection, Vm, WellKnown};

/// What the macros expand to.
#[doc(hidden)]
pub mod private {
    pub use crate::binding::call::{Constructed, HostFn, RawFn, required_count};
    pub use crate::binding::class::{Class, Declared, Extension, Placement};
    pub use crate::binding::convert::{dictionary_member, dictionary_source, invalid_enum_value, required_member};
    pub use crate::heap::trace::{Field, TracedField, UntracedField};
}
