//! <https://html.spec.whatwg.org/#the-style-element>

use super::loader::load_imports;
use super::sheet::{CSSStyleSheet, StyleSheet};
use super::sheet_owner::SheetOwner;
use crate::dom::tree::{ElementSteps, Step};
use crate::html::{html_element, reflect};
use crate::prelude::*;
use crate::security::csp::{Inline, allows_inline};

html_element!(HTMLStyleElement, ["style"]);
reflect!(HTMLStyleElement { media: Text, type: Text, blocking: Tokens(Some(&["render"])) });

#[interface(on(HTMLStyleElement, crate::svg::SVGStyleElement))]
impl Element {
    #[get("sheet")]
    fn own_sheet(this: Gc<Self>) -> Option<Gc<CSSStyleSheet>> {
        SheetOwner::sheet(&this)
    }

    #[get("disabled")]
    fn is_sheet_disabled(this: Gc<Self>) -> bool {
        SheetOwner::sheet(&this).is_some_and(|sheet| sheet.disabled())
    }

    #[set("disabled")]
    fn set_sheet_disabled(this: Gc<Self>, disabled: bool) {
        SheetOwner::sheet(&this).iter().for_each(|sheet| StyleSheet::set_disabled(sheet.upcast(), disabled));
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["style"], run: follow });
submit!(ElementSteps { namespace: ns!(svg), tags: &["style"], run: follow });

fn follow(id: NodeId, step: Step) {
    let element: Gc<Element> = node(id).upcast();
    match (step, step.attribute().map(|name| &**name)) {
        (Step::Disconnected, _) => SheetOwner::clear(&element),
        (Step::Connected | Step::Children, _) | (_, Some("type")) if element.is_connected() => update(&element),
        (_, Some(name)) => SheetOwner::attribute_changed(&element, name),
        _ => {}
    }
}

/// <https://html.spec.whatwg.org/#update-a-style-block>
fn update(element: &Gc<Element>) {
    let kind = element.attribute(&local_name!("type")).unwrap_or_default();
    let is_allowed = |window: Gc<Window>| {
        allows_inline(&window, Inline::Style, element.attribute(&local_name!("nonce")), || dom().child_text(element.id))
    };
    if !(kind.is_empty() || kind.eq_ignore_ascii_case("text/css")) || !element.window().is_none_or(is_allowed) {
        return SheetOwner::clear(element);
    }
    SheetOwner::of(element).is_unparsed.set(true);
    SheetOwner::enlist(element);
    let Some(window) = element.window() else { return };
    let imports = |text: &str| {
        text.match_indices('@')
            .any(|(at, _)| text.as_bytes()[at + 1..].get(..6).is_some_and(|word| word.eq_ignore_ascii_case(b"import")))
    };
    let has_imports =
        Some(dom()).is_some_and(|dom| dom.children(element.id).filter_map(|id| dom[id].as_text()).any(imports));
    let (parsed, scope) = (has_imports.then(|| SheetOwner::parse(element, None)), window.clone());
    SheetOwner::start_load(element, &scope, has_imports, async move {
        match parsed {
            Some((sheet, imports)) => load_imports(&window, &sheet, imports).await,
            None => true,
        }
    });
}
