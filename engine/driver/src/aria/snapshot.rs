//! <https://playwright.dev/docs/aria-snapshots>

use tine_web::dom::Document;

use super::references::References;
use super::tree::{Builder, Entry, Item};
use crate::prelude::*;

#[derive(Clone, Copy, Default)]
pub struct SnapshotOptions {
    /// Adds references, frames, and what can be seen but has no role.
    pub is_for_agent: bool,
    /// The level of the deepest entries, where the first is 0.
    pub depth: Option<usize>,
    pub has_boxes: bool,
}

/// A list of entries, each an object with a `role`.
pub struct Snapshot(pub Vec<Json>);

/// The accessibility tree of an element, in YAML.
pub fn snapshot(element: NodeId) -> String {
    Snapshot::of(element, SnapshotOptions::default()).to_yaml()
}

impl Snapshot {
    pub fn of(element: NodeId, options: SnapshotOptions) -> Snapshot {
        let references =
            Document::of(element).frame().filter(|_| options.is_for_agent).map(|frame| References::renew(&frame));
        Snapshot::of_tree(&Builder::build(element, references.as_deref(), options.depth), options)
    }

    /// Of a frame's body. `None` while it has none.
    pub fn of_frame(frame: &Frame, options: SnapshotOptions) -> Option<Snapshot> {
        let body = dom().body(frame.document().id)?;
        Some(Snapshot::of(body, options))
    }

    pub(super) fn of_tree(top: &Entry, options: SnapshotOptions) -> Snapshot {
        let to_json = |item: &Item| match item {
            Item::Text(text) => json!({ "role": "text", "text": text }),
            Item::Element(entry) => entry.to_json(options, false),
        };
        Snapshot(top.children.iter().map(to_json).collect())
    }
}

impl Entry {
    fn to_json(&self, options: SnapshotOptions, is_inside_pointer: bool) -> Json {
        let mut json = json!({ "role": self.role });
        let mut add = |key: &str, value: Option<Json>| value.into_iter().for_each(|value| json[key] = value);
        add("name", (!self.name.is_empty()).then(|| self.name.clone().into()));
        for (name, value) in self.states.iter().filter(|(_, value)| !matches!(&**value, "false" | "0")) {
            add(name, Some(value.parse().unwrap_or_else(|_| value.clone().into())));
        }
        add("active", self.is_active.then_some(true.into()));
        add("ariaHidden", self.is_aria_hidden.then_some(true.into()));
        add("ref", self.reference.clone().map(Into::into));
        add("cursor", (self.has_pointer && !is_inside_pointer).then(|| "pointer".into()));
        let [x, y, width, height] = [self.bounds.x0, self.bounds.y0, self.bounds.width(), self.bounds.height()]
            .map(|length| (length + 0.5).floor() as i64);
        add("box", options.has_boxes.then(|| json!({ "x": x, "y": y, "width": width, "height": height })));
        self.properties.iter().for_each(|(name, value)| add(name, Some(value.clone().into())));
        add("text", self.only_text().map(Into::into));
        if self.only_text().is_none() && options.depth != Some(0) {
            let inner = SnapshotOptions { depth: options.depth.map(|depth| depth - 1), ..options };
            let children = self.children_to_json(inner, is_inside_pointer || self.has_pointer);
            add("children", (!children.is_empty()).then(|| children.into()));
        }
        json
    }

    fn children_to_json(&self, options: SnapshotOptions, is_inside_pointer: bool) -> Vec<Json> {
        if let Some(frame) = self.element.filter(|_| self.reference.is_some()).and_then(Frame::held_by) {
            return Snapshot::of_frame(&frame, options).map_or_else(Vec::new, |snapshot| snapshot.0);
        }
        let to_json = |item: &Item| match item {
            Item::Text(text) => text.clone().into(),
            Item::Element(entry) => entry.to_json(options, is_inside_pointer),
        };
        self.children.iter().map(to_json).collect()
    }
}
