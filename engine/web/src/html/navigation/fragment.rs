//! The element that a URL's fragment names.

use percent_encoding::percent_decode_str;
use tine_dom::ElementState;

use crate::html::elements::details::summarized_by;
use crate::prelude::*;

#[derive(Native, Default)]
#[native(hidden)]
struct FragmentTarget {
    element: RefCell<Option<Gc<Node>>>,
}

/// Makes `:target` match the element that the URL names, and returns it.
pub(super) fn mark_target(document: &Document) -> Option<NodeId> {
    let url = document.current_url();
    let find = |name: &str| {
        let dom = dom();
        let is_anchor =
            |&id: &NodeId| dom[id].is_html(&local_name!("a")) && dom[id].attribute(&local_name!("name")) == Some(name);
        dom.element_by_id(document.id, name).or_else(|| dom.descendants(document.id).find(is_anchor))
    };
    let fragment = url.fragment().filter(|fragment| !fragment.is_empty());
    let element = fragment
        .and_then(|fragment| find(fragment).or_else(|| find(&percent_decode_str(fragment).decode_utf8_lossy())));
    let old = document.attached("target", FragmentTarget::default).element.replace(element.map(node));
    write(|dom| {
        old.into_iter().for_each(|old| dom.set_state(old.id, ElementState::URLTARGET, false));
        element.into_iter().for_each(|element| dom.set_state(element, ElementState::URLTARGET, true));
    });
    element
}

/// <https://html.spec.whatwg.org/#scroll-to-the-fragment-identifier>
pub(super) fn scroll_to_fragment(document: &Document) {
    let url = document.current_url();
    match mark_target(document) {
        Some(element) => {
            reveal_ancestors(element);
            crate::cssom_view::scroll_to_anchor(element)
        }
        None if url.fragment().is_some_and(|name| name.is_empty() || name.eq_ignore_ascii_case("top")) => {
            crate::cssom_view::scroll_to_top(document.id)
        }
        None => {}
    }
}

/// <https://html.spec.whatwg.org/#ancestor-revealing-algorithm>
fn reveal_ancestors(target: NodeId) {
    let ancestors: Vec<NodeId> = dom().flat_ancestors(target).collect();
    for ancestor in ancestors.into_iter().filter_map(native::<Element>) {
        if ancestor.attribute(&local_name!("hidden")).is_some_and(|mode| mode.eq_ignore_ascii_case("until-found")) {
            Event::fire(&ancestor, "beforematch", EventInit::BUBBLES);
            write(|dom| dom.set_attribute(ancestor.id, "hidden", None));
        }
        write(|dom| {
            let is_closed = |&id: &NodeId| {
                dom[id].is_html(&local_name!("details")) && dom[id].attribute(&local_name!("open")).is_none()
            };
            let details =
                dom[ancestor.id].parent.filter(is_closed).filter(|_| summarized_by(dom, ancestor.id).is_none());
            details.into_iter().for_each(|details| dom.set_attribute(details, "open", Some(String::new())));
        });
    }
}
