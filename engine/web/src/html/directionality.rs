//! <https://html.spec.whatwg.org/#the-directionality>

use crate::prelude::*;

/// `"ltr"` or `"rtl"`.
pub fn of(element: NodeId) -> &'static str {
    if dom().is_right_to_left(element) { "rtl" } else { "ltr" }
}
