//! The members with which script scrolls elements and windows.

use style::logical_geometry::WritingMode;
use tine_dom::QuirksMode;
use tine_layout::Vec2;

use super::scrolling::{Alignment, ScrollLogicalPosition, align, scroll_by, scroll_offset, scroll_to};
use super::with_layout;
use crate::prelude::*;

#[derive(Enumeration, Clone, Copy)]
enum ScrollBehavior {
    Auto,
    Instant,
    Smooth,
}

#[derive(Dictionary)]
struct ScrollToOptions {
    #[member(name = "behavior")]
    _behavior: Option<ScrollBehavior>,
    left: Option<f64>,
    top: Option<f64>,
}

#[derive(Dictionary)]
struct ScrollIntoViewOptions {
    #[member(name = "behavior")]
    _behavior: Option<ScrollBehavior>,
    block: Option<ScrollLogicalPosition>,
    inline: Option<ScrollLogicalPosition>,
}

/// <https://drafts.csswg.org/cssom-view/#dom-document-scrollingelement>
pub(super) fn scrolling_element(document: NodeId) -> Option<NodeId> {
    if dom().document(document).quirks_mode != QuirksMode::Quirks {
        return dom().document_element(document);
    }
    crate::css::update_style(document);
    let dom = dom();
    let scrolls = |element: Option<NodeId>| {
        element.and_then(|element| dom.style(element)).is_some_and(|style| style.get_box().overflow_x.is_scrollable())
    };
    dom.body(document).filter(|&body| !scrolls(Some(body)) || !scrolls(dom[body].parent))
}

/// The document if the element stands for its viewport, or else the element.
pub(super) fn scrolled_node(element: NodeId) -> NodeId {
    let document = dom()[element].owner;
    let is_top =
        matches!(dom()[element].html_tag(), Some(&local_name!("body"))) || dom()[element].parent == Some(document);
    if is_top && scrolling_element(document) == Some(element) { document } else { element }
}

fn scroll(node: NodeId, left: Option<f64>, top: Option<f64>, is_relative: bool) {
    let unchanged = if is_relative { Vec2::ZERO } else { scroll_offset(node) };
    let side =
        |given: Option<f64>, unchanged| given.map_or(unchanged, |given| if given.is_finite() { given } else { 0.0 });
    let target = Vec2::new(side(left, unchanged.x), side(top, unchanged.y));
    if is_relative {
        scroll_by(node, target)
    } else {
        scroll_to(node, target)
    };
}

fn define_methods(members: &mut Members, node: fn(&Call) -> Result<NodeId>) {
    for name in ["scroll", "scrollTo", "scrollBy"] {
        members.method(name, 0, move |call| {
            let scroll_now = || {
                let (node, is_relative) = (node(call)?, name == "scrollBy");
                if call.count() >= 2 {
                    scroll(node, Some(call.convert(0)?), Some(call.convert(1)?), is_relative);
                } else {
                    let options: ScrollToOptions = call.convert(0)?;
                    scroll(node, options.left, options.top, is_relative);
                }
                Ok(())
            };
            scroll_now().map(|()| Value::UNDEFINED)
        });
    }
}

extend!(Element, |members| define_methods(members, |call| Ok(scrolled_node(call.this::<Element>()?.id))));
extend!(Window, |members| define_methods(members, |call| Ok(call.this::<Window>()?.document().id)));

impl Element {
    fn scroll_size(&self) -> tine_layout::Size {
        let node = scrolled_node(self.id);
        with_layout(node, |layout, _| layout.scroll_size(node)).unwrap_or_default()
    }
}

#[interface]
impl Element {
    #[get]
    fn scroll_top(&self) -> f64 {
        scroll_offset(scrolled_node(self.id)).y
    }

    #[set]
    fn set_scroll_top(&self, top: f64) {
        scroll(scrolled_node(self.id), None, Some(top), false);
    }

    #[get]
    fn scroll_left(&self) -> f64 {
        scroll_offset(scrolled_node(self.id)).x
    }

    #[set]
    fn set_scroll_left(&self, left: f64) {
        scroll(scrolled_node(self.id), Some(left), None, false);
    }

    #[get]
    fn scroll_width(&self) -> i32 {
        self.whole(self.scroll_size().width)
    }

    #[get]
    fn scroll_height(&self) -> i32 {
        self.whole(self.scroll_size().height)
    }

    fn scroll_into_view(&self, realm: Realm, how: Option<Value>) -> Result<()> {
        let (block, inline) = match how.filter(|how| !how.is_null()) {
            Some(how) if how.as_object().is_none() => ((!how.to_boolean()).then_some(ScrollLogicalPosition::End), None),
            how => {
                let options = ScrollIntoViewOptions::from_js(realm, how.unwrap_or(Value::UNDEFINED))?;
                (options.block, options.inline)
            }
        };
        crate::css::update_style(self.document().id);
        let mode = dom().style(self.id).map_or(WritingMode::horizontal_tb(), |style| style.writing_mode);
        let physical = |position, is_reversed: bool| match position {
            ScrollLogicalPosition::Start if is_reversed => ScrollLogicalPosition::End,
            ScrollLogicalPosition::End if is_reversed => ScrollLogicalPosition::Start,
            position => position,
        };
        let inline = physical(inline.unwrap_or(ScrollLogicalPosition::Nearest), !mode.is_bidi_ltr());
        let block = physical(block.unwrap_or(ScrollLogicalPosition::Start), mode.is_vertical_rl());
        let positions = if mode.is_vertical() { [block, inline] } else { [inline, block] };
        align(self.id, positions.map(Alignment::Always));
        Ok(())
    }

    fn scroll_into_view_if_needed(&self, centers: Option<bool>) {
        let nearest = Alignment::Always(ScrollLogicalPosition::Nearest);
        align(self.id, [if centers.unwrap_or(true) { Alignment::IfNeeded } else { nearest }; 2]);
    }
}
