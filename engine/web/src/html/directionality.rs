//! <https://html.spec.whatwg.org/#the-directionality>

use unicode_bidi::{Direction, get_base_direction_full};

use super::forms::TextControl;
use crate::prelude::*;

fn of_text(text: &str) -> Option<&'static str> {
    match get_base_direction_full(text) {
        Direction::Ltr => Some("ltr"),
        Direction::Rtl => Some("rtl"),
        Direction::Mixed => None,
    }
}

/// `"ltr"` or `"rtl"`.
pub fn of(element: NodeId) -> &'static str {
    let dom = dom();
    let own = |id: NodeId| match dom[id].attribute(&local_name!("dir"))?.to_ascii_lowercase().as_str() {
        "ltr" => Some("ltr"),
        "rtl" => Some("rtl"),
        "auto" => {
            let text =
                native::<TextControl>(id).map_or_else(|| dom.descendant_text(id), |control| control.current_value());
            of_text(&text).or(Some("ltr"))
        }
        _ => None,
    };
    dom.shadow_including_ancestors(element).find_map(own).unwrap_or("ltr")
}
