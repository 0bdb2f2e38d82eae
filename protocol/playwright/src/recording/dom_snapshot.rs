//! A document as the trace viewer rebuilds it. A text is a string, an element is `[name, attributes, ...children]`, and
//! `[[snapshots ago, index]]` stands for an element of an earlier snapshot, whose nodes are counted children first.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use tine_dom::{Dom, ElementState, NodeData, NodeId, ns, qualified_name};
use tine_js::{FromJs, Object};
use tine_layout::Layout;
use tine_web::cssom_view;
use tine_web::dom::Node;
use tine_web::dom::tree::{dom, node};
use tine_web::event_loop::clock;

use super::trace::{Chunk, recorded_sheets};
use crate::prelude::*;

/// Deeper nodes are left out.
const MAX_DEPTH: usize = 400;

pub struct Moment<'a> {
    pub call: &'a str,
    pub name: &'a str,
    pub target: Option<NodeId>,
}

/// The snapshots of one frame.
#[derive(Default)]
pub struct History {
    count: usize,
    /// By the hash of an element and all in it, its snapshot and its index there.
    places: FxHashMap<u64, (usize, usize)>,
}

pub(super) fn record(chunk: &Chunk, page: &Rc<Page>, moment: &Moment) {
    for frame in page.frames() {
        let (started_at, document, sheets) = (clock::wall(), frame.document(), unrecorded_sheets(&frame));
        let (width, height) = cssom_view::viewport_size(&frame.window());
        let mut histories = chunk.histories.borrow_mut();
        let history = histories.entry(crate::frame::guid(&frame)).or_default();
        let tree = cssom_view::with_layout(document.id, |layout, dom| {
            let (base, defined) = (document.base_url(), BTreeSet::new());
            let mut writer = Writer { dom, layout, moment, history, sheets, base, defined, written: 0 };
            let doctype = dom.children(document.id).find_map(|child| match &dom[child].data {
                NodeData::Doctype(doctype) => Some(doctype.name.clone()),
                _ => None,
            });
            Some((doctype.unwrap_or_default(), writer.write(dom.document_element(document.id)?, 0)?.0))
        });
        let (doctype, html) = tree.unwrap_or((String::new(), json!(["HTML"])));
        history.count += 1;
        let mut event = json!({ "type": "frame-snapshot", "snapshot": {
            "callId": moment.call,
            "snapshotName": moment.name,
            "pageId": crate::page::guid(page).guid,
            "frameId": crate::frame::guid(&frame).guid,
            "frameUrl": document.current_url(),
            "isMainFrame": frame.id == page.id,
            "doctype": doctype,
            "viewport": { "width": width, "height": height },
            "timestamp": clock::wall(),
            "wallTime": clock::wall(),
            "collectionTime": clock::wall() - started_at,
            "resourceOverrides": [],
        } });
        event["snapshot"]["html"] = html;
        chunk.add(event);
    }
}

/// The rules that are in neither the markup nor a recorded response, by the element or the tree that they belong to.
fn unrecorded_sheets(frame: &Frame) -> FxHashMap<NodeId, Vec<String>> {
    let (mut trees, mut sheets) = (vec![frame.document().id], FxHashMap::<_, Vec<_>>::default());
    let realm = tine_driver::script::own_realm(&frame.window());
    let recorded = Held::new(Object::array(realm, recorded_sheets()));
    while let Some(tree) = trees.pop() {
        trees.extend(
            Some(dom()).iter().flat_map(|dom| dom.descendant_elements(tree).filter_map(|host| dom[host].shadow_root())),
        );
        let arguments = [node(tree).to_js(realm), recorded.get().value()];
        let found =
            realm.glue(include_str!("sheets.js")).and_then(|glue| glue.call_method(realm, "unrecorded", &arguments));
        for sheet in found.and_then(|list| Vec::<Held<Object>>::from_js(realm, list)).unwrap_or_default() {
            if let (Ok(owner), Ok(text)) = (sheet.get().get::<Gc<Node>>(realm, "owner"), sheet.get().get(realm, "text"))
            {
                sheets.entry(owner.id).or_default().push(text);
            }
        }
    }
    sheets
}

type Attributes = Vec<(String, String)>;

/// A node as it is written, and the hash of what it stands for.
type Written = (Json, u64);

struct Writer<'a> {
    dom: &'a Dom,
    layout: &'a Layout,
    moment: &'a Moment<'a>,
    history: &'a mut History,
    sheets: FxHashMap<NodeId, Vec<String>>,
    base: Url,
    /// The names of the custom elements so far.
    defined: BTreeSet<String>,
    /// How many nodes this snapshot has spelled out.
    written: usize,
}

impl Writer<'_> {
    fn text(&mut self, text: &str) -> Written {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        self.written += 1;
        (text.into(), hasher.finish())
    }

    /// `start` is what had been written before its children.
    fn element(&mut self, name: &str, attributes: Attributes, children: Vec<Written>, start: usize) -> Written {
        let mut hasher = DefaultHasher::new();
        (name, &attributes).hash(&mut hasher);
        children.iter().for_each(|(_, hash)| hash.hash(&mut hasher));
        let hash = hasher.finish();
        if let Some((snapshot, index)) = self.history.places.get(&hash) {
            self.written = start;
            return (json!([[self.history.count - snapshot, index]]), hash);
        }
        self.history.places.insert(hash, (self.history.count, self.written));
        self.written += 1;
        let head = [name.into(), attributes.into_iter().collect::<Json>()];
        (head.into_iter().chain(children.into_iter().map(|(child, _)| child)).collect(), hash)
    }

    fn marker(&mut self, name: &str, attribute: &str, value: String) -> Written {
        self.element(name, vec![(attribute.into(), value)], Vec::new(), self.written)
    }

    fn adopted_sheets(&mut self, tree: NodeId) -> Vec<Written> {
        let texts = self.sheets.remove(&tree).unwrap_or_default();
        texts.into_iter().map(|text| self.marker("template", "__playwright_style_sheet_", text)).collect()
    }

    /// Whether the viewer would run it, fetch it for nothing, or be restricted by it.
    fn is_left_out(&self, id: NodeId, tag: &str) -> bool {
        let is_any = |name: &str, words: &[&str]| {
            self.dom[id]
                .attribute(&name.into())
                .is_some_and(|value| words.iter().any(|word| value.eq_ignore_ascii_case(word)))
        };
        match tag {
            "script" | "noscript" => true,
            "link" => is_any("rel", &["preload", "modulepreload", "prefetch"]),
            "meta" => {
                self.dom[id].attribute(&"charset".into()).is_some()
                    || is_any("http-equiv", &["content-security-policy", "refresh", "set-cookie", "content-type"])
            }
            _ => false,
        }
    }

    fn write(&mut self, id: NodeId, depth: usize) -> Option<Written> {
        let (dom, start, mut children) = (self.dom, self.written, Vec::new());
        if let Some(text) = dom[id].as_text() {
            return Some(self.text(text));
        }
        let element = dom[id].as_element();
        let tag = element.map_or("", |element| &element.name.local);
        if depth > MAX_DEPTH || element.is_none() && dom[id].as_shadow_root().is_none() || self.is_left_out(id, tag) {
            return None;
        }
        if let Some(rules) = element.and_then(|_| self.sheets.remove(&id)) {
            let media = dom[id].attribute(&"media".into()).map(|media| ("media".into(), media.into()));
            children.push(self.text(&rules.concat()));
            return Some(self.element("STYLE", Vec::from_iter(media), children, start));
        }
        if tag == "head" {
            children.push(self.marker("BASE", "href", self.base.to_string()));
        }
        children.extend(
            dom[id].shadow_root().into_iter().chain(dom.children(id)).filter_map(|child| self.write(child, depth + 1)),
        );
        let Some(element) = element else {
            children.extend(self.adopted_sheets(id));
            return Some(self.element(
                "template",
                vec![("__playwright_shadow_root_".into(), "open".into())],
                children,
                start,
            ));
        };
        if depth == 0 {
            children.extend(self.adopted_sheets(dom[id].owner));
        }
        if tag.contains('-') && element.state.contains(ElementState::DEFINED) {
            self.defined.insert(tag.into());
        }
        let name = if element.name.ns == ns!(html) { tag.to_ascii_uppercase() } else { tag.into() };
        Some(self.element(&name, self.attributes(id, tag, depth == 0), children, start))
    }

    /// With those by which the viewer restores an element's state.
    fn attributes(&self, id: NodeId, tag: &str, is_root: bool) -> Attributes {
        let (element, is_frame) = (self.dom.element(id), matches!(tag, "iframe" | "frame"));
        let has = |state| element.state.contains(state);
        let is_open = tag == "dialog" && element.has_attribute(&"open".into());
        let scroll = self.layout.scroll_offset(if is_root { self.dom[id].owner } else { id });
        let value = || tine_driver::read::field_value(id);
        let is_toggle = tag == "input"
            && element.attribute(&"type".into()).is_some_and(|kind| matches!(kind, "checkbox" | "radio"));
        let states = [
            ("__playwright_value_", matches!(tag, "input" | "textarea").then(value).flatten()),
            ("__playwright_checked_", is_toggle.then(|| has(ElementState::CHECKED).to_string())),
            ("__playwright_selected_", (tag == "option").then(|| has(ElementState::CHECKED).to_string())),
            ("__playwright_popover_open_", has(ElementState::POPOVER_OPEN).then(|| "true".into())),
            (
                "__playwright_dialog_open_",
                is_open.then(|| if has(ElementState::MODAL) { "modal" } else { "true" }.into()),
            ),
            ("__playwright_scroll_top_", (scroll.y != 0.0).then(|| scroll.y.to_string())),
            ("__playwright_scroll_left_", (scroll.x != 0.0).then(|| scroll.x.to_string())),
            ("__playwright_target__", (self.moment.target == Some(id)).then(|| self.moment.call.into())),
            (
                "__playwright_custom_elements__",
                (tag == "body" && !self.defined.is_empty()).then(|| Vec::from_iter(self.defined.clone()).join(",")),
            ),
            (
                "src",
                is_frame
                    .then(|| Frame::held_by(id))
                    .flatten()
                    .map(|frame| format!("/snapshot/{}", crate::frame::guid(&frame).guid)),
            ),
        ];
        let is_kept = |name: &str| match name {
            "src" | "srcdoc" | "sandbox" => !is_frame,
            "open" => !is_open,
            _ => name != "integrity" && !name.starts_with("on") && !name.starts_with("__playwright"),
        };
        let own = element.attributes.iter().map(|own| (qualified_name(&own.name).into_owned(), own.value.clone()));
        let states = states.into_iter().filter_map(|(name, value)| Some((name.into(), value?)));
        own.filter(|(name, _)| is_kept(name)).chain(states).collect()
    }
}
