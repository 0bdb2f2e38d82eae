//! <https://webidl.spec.whatwg.org/>

mod byte_string;
mod dom_exception;
mod enforce_range;

pub use byte_string::ByteString;
pub use dom_exception::DOMException;
pub use enforce_range::{EnforcedU32, EnforcedU64};

use crate::prelude::*;

/// Fails with a `DOMException` unless `condition` holds.
pub fn require(condition: bool, name: &'static str, message: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(Throw::dom(name, message)) }
}

/// A `double`, as against an `unrestricted double`.
pub fn finite(number: f64) -> Result<f64> {
    if number.is_finite() { Ok(number) } else { Err(Throw::type_error("The provided double value is non-finite.")) }
}

pub fn invalid_state<T>(message: &str) -> Result<T> {
    Err(Throw::dom("InvalidStateError", message))
}

/// What an `item` method returns.
pub trait Item {
    type Found;

    /// `None` if the index was past the end.
    fn within(self) -> Option<Self::Found>;
}

impl<T> Item for Option<T> {
    type Found = T;

    fn within(self) -> Option<T> {
        self
    }
}

impl Item for String {
    type Found = String;

    fn within(self) -> Option<String> {
        Some(self).filter(|item| !item.is_empty())
    }
}

/// Gives an interface that has `length` and `item` its indexed properties. A block of further methods of `Exotic`
/// gives it named properties too.
macro_rules! indexed_getter {
    ($name:ty) => {
        $crate::webidl::indexed_getter!($name, tine_js::exotic::INDEXED, {});
    };
    ($name:ty, { $($named:item)* }) => {
        $crate::webidl::indexed_getter!($name, tine_js::exotic::INDEXED | tine_js::exotic::NAMED, { $($named)* });
    };
    ($name:ty, $kinds:expr, { $($own:item)* }) => {
        impl tine_js::Exotic for $name {
            fn kinds(&self) -> u8 {
                $kinds
            }

            fn index_count(&self) -> u32 {
                self.length()
            }

            fn get_index(&self, realm: tine_js::Realm, index: u32) -> Option<tine_js::Value> {
                $crate::webidl::Item::within(self.item(index)).map(|item| tine_js::ToJs::to_js(item, realm))
            }

            $($own)*
        }
    };
}

pub(crate) use indexed_getter;

/// Adds read-only attributes: `getters!(WheelEvent, |event| { deltaX: event.delta.0 })`.
macro_rules! getters {
    ($interface:ty, |$this:ident| { $($name:ident: $value:expr),* $(,)? }) => {
        tine_js::extend!($interface, |members| {$(
            members.getter(stringify!($name), |call| {
                let $this = call.this::<$interface>()?;
                let _ = &$this;
                Ok(tine_js::ToJs::to_js($value, call.realm()))
            });
        )*});
    };
}

pub(crate) use getters;
