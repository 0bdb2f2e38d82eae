//! <https://webidl.spec.whatwg.org/#EnforceRange>

use crate::prelude::*;

/// An integer from 0 to `MAX`. Other numbers throw instead of wrapping.
#[derive(Clone, Copy, Default)]
pub struct Enforced<const MAX: u64>(pub u64);

pub type EnforcedU32 = Enforced<{ u32::MAX as u64 }>;
pub type EnforcedU64 = Enforced<{ (1 << 53) - 1 }>;

impl<const MAX: u64> FromJs for Enforced<MAX> {
    fn from_js(realm: Realm, value: Value) -> Result<Self> {
        let number = value.to_number(realm)?.trunc();
        match (0.0..=MAX as f64).contains(&number) {
            true => Ok(Enforced(number as u64)),
            false => Err(Throw::type_error(format!("Value is outside the range from 0 to {MAX}."))),
        }
    }
}
