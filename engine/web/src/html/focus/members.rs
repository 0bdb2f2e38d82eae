//! <https://html.spec.whatwg.org/#focus-management-apis>

use super::{Cause, areas};
use crate::cssom_view;
use crate::dom::ShadowRoot;
use crate::prelude::*;
use crate::svg::{MathMLElement, SVGElement};

#[derive(Dictionary)]
struct FocusOptions {
    prevent_scroll: bool,
    focus_visible: Option<bool>,
}

#[interface(on(HTMLElement, SVGElement, MathMLElement))]
impl Element {
    fn focus(&self, options: FocusOptions) {
        let Some(area) = super::focus_in_place(areas::forwarded(self.id), Cause::Script) else { return };
        if super::focused(&self.document()).is_some_and(|focused| focused.id == area) {
            options.focus_visible.into_iter().for_each(|is_shown| super::show_ring(area, is_shown));
            if !options.prevent_scroll {
                cssom_view::scroll_into_view_if_needed(area);
            }
        }
    }

    fn blur(&self) {
        let focused = super::focused(&self.document());
        if focused.is_some_and(|focused| dom().retarget(focused.id, Some(self.id)) == self.id) {
            super::blur(&self.document());
        }
    }

    #[get]
    fn tab_index(&self) -> i32 {
        let dom = dom();
        let is_stop = matches!(&*dom.element(self.id).name.local, "a" | "area" | "frame" | "input" | "object")
            || areas::is_natively_focusable(&dom, self.id);
        areas::explicit_tab_index(&dom, self.id).unwrap_or(if is_stop { 0 } else { -1 })
    }

    #[set]
    fn set_tab_index(&self, index: i32) {
        self.put(local_name!("tabindex"), Some(index.to_string()));
    }
}

#[interface(on(Document, ShadowRoot))]
impl Node {
    #[get]
    fn active_element(&self) -> Option<Gc<Node>> {
        let (focused, dom) = (super::focused(&self.document()), dom());
        let seen = focused.map(|focused| dom.retarget(focused.id, Some(self.id))).filter(|&id| dom[id].root == self.id);
        seen.or_else(|| dom.body(self.id)).map(node)
    }
}

#[interface]
impl Document {
    pub fn has_focus(&self) -> bool {
        self.frame().is_some_and(|own| {
            std::iter::successors(Some(super::focused_frame(&own.page())), |frame| frame.parent())
                .any(|frame| frame.id == own.id)
        })
    }
}
