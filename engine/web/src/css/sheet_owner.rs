//! What `<style>` and `<link>` share: <https://html.spec.whatwg.org/#interactions-of-styling-and-scripting>

use style::stylesheets::AllowImportRules;
use tine_dom::NodeFlags;

use super::loader::{Fetched, Import, Loader, new_sheet};
use super::media_matches;
use super::scope::StyleScope;
use super::sheet::{CSSStyleSheet, StyleSheet};
use super::syntax::wrap;
use super::update::DocumentStyles;
use crate::event_loop::Spawned;
use crate::prelude::*;

#[derive(Native, Default)]
#[native(hidden)]
pub(super) struct SheetOwner {
    sheet: RefCell<Option<Gc<CSSStyleSheet>>>,
    /// The text of a `<style>` is parsed when it is needed, since pages append to it piece by piece.
    pub is_unparsed: Cell<bool>,
    /// The document or shadow root that lists the element.
    root: RefCell<Option<Gc<Node>>>,
    load: RefCell<Option<Spawned>>,
}

impl SheetOwner {
    pub fn of(element: &Element) -> Gc<SheetOwner> {
        element.attached("sheet", SheetOwner::default)
    }

    pub fn sheet(element: &Gc<Element>) -> Option<Gc<CSSStyleSheet>> {
        let owner = SheetOwner::of(element);
        if owner.is_unparsed.get() {
            SheetOwner::parse(element, None);
        }
        owner.sheet.borrow().clone()
    }

    pub fn is_alternate(sheet: &CSSStyleSheet) -> bool {
        sheet.owner_node().is_some_and(|owner| super::link_element::has_relation(&owner, "alternate"))
    }

    pub fn is_explicitly_enabled(sheet: &CSSStyleSheet) -> bool {
        let link = sheet.owner_node().and_then(|owner| owner.cast::<super::link_element::HTMLLinkElement>());
        link.is_some_and(|link| link.is_explicitly_enabled.get())
    }

    /// Lists the element among those of its tree that have a sheet.
    pub fn enlist(element: &Gc<Element>) {
        let root = node(dom()[element.id].root);
        match SheetOwner::of(element).root.replace(Some(root.clone())) {
            Some(_) => StyleScope::list_changed(root.id),
            None => StyleScope::add_owner(root.id, element.clone()),
        }
    }

    /// Drops the element's sheet, and any that is on its way.
    pub fn clear(element: &Element) {
        let owner = SheetOwner::of(element);
        owner.is_unparsed.set(false);
        owner.load.take().into_iter().for_each(|load| load.cancel());
        owner.sheet.take().iter().for_each(|sheet| drop(sheet.owner_node.take()));
        owner.root.take().iter().for_each(|root| StyleScope::remove_owner(root.id, element.id));
    }

    /// Makes the element's sheet from what was fetched, or else from its own text.
    pub fn parse(element: &Gc<Element>, fetched: Option<(Url, Fetched)>) -> (Gc<CSSStyleSheet>, Vec<Import>) {
        let (owner, document) = (SheetOwner::of(element), element.document());
        let loader = Loader::new(document.id);
        let (href, is_origin_clean, contents) = match fetched {
            Some((href, fetched)) => (Some(href), fetched.is_origin_clean, loader.parse_fetched(fetched)),
            None => {
                let (css, base) = (dom().child_text(element.id), dom().document(element.id).base_url.clone());
                (None, true, loader.parse(&css, base, AllowImportRules::Yes))
            }
        };
        let media = DocumentStyles::of(document.id).preferences.get().parse(&media_of(element));
        let inner = new_sheet(contents, wrap(media));
        let sheet = Gc::new(CSSStyleSheet::new(document, inner, href));
        sheet.is_origin_clean.set(is_origin_clean);
        sheet.owner_node.replace(Some(element.clone()));
        owner.is_unparsed.set(false);
        owner.sheet.replace(Some(sheet.clone())).iter().for_each(|old| drop(old.owner_node.take()));
        (sheet, loader.imports.take())
    }

    /// Runs a load in the place of any earlier one, and fires `load` or `error` for it.
    pub fn start_load(
        element: &Gc<Element>,
        window: &Window,
        is_sheet: bool,
        load: impl Future<Output = bool> + 'static,
    ) {
        let (document, target) = (window.document(), element.clone());
        let blocks_scripts = is_sheet
            && dom()[element.id].has(NodeFlags::PARSER_CREATED)
            && document.ready_state.get() == crate::dom::ReadyState::Loading
            && media_matches(window, &media_of(element));
        let holds = (document.load_gate.hold(), blocks_scripts.then(|| document.script_gate.hold()));
        let spawned = window.spawn(async move {
            let kind = if load.await { "load" } else { "error" };
            SheetOwner::of(&target).load.take();
            crate::html::rendering::request_frame();
            Event::fire(&target, kind, EventInit::PLAIN);
            drop(holds);
        });
        SheetOwner::of(element).load.replace(Some(spawned)).into_iter().for_each(|earlier| earlier.cancel());
    }

    /// Follows the attributes that change a sheet without replacing it.
    pub fn attribute_changed(element: &Element, name: &str) {
        let Some(sheet) = SheetOwner::of(element).sheet.borrow().clone() else { return };
        match name {
            "media" => StyleSheet::media(sheet.upcast()).set_media_text(NullAsEmpty(media_of(element))),
            "title" => StyleScope::list_changed(dom()[element.id].root),
            _ => {}
        }
    }
}

fn media_of(element: &Element) -> String {
    element.attribute(&local_name!("media")).unwrap_or_default()
}
