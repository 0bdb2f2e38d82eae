//! A node on one line, for logs and errors.

use tine_dom::qualified_name;

use crate::prelude::*;

const MAX_ATTRIBUTE_CHARACTERS: usize = 500;
const MAX_TEXT_CHARACTERS: usize = 50;

#[rustfmt::skip]
const VOID_TAGS: [&str; 14] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "keygen", "link", "meta", "source", "track", "wbr"];

fn shorten(text: String, limit: usize) -> String {
    if text.chars().nth(limit).is_some() { text.chars().take(limit - 1).chain(['…']).collect() } else { text }
}

pub fn preview(dom: &Dom, node: NodeId) -> String {
    let line = match (dom[node].as_element(), dom[node].as_text()) {
        (Some(element), _) => {
            let write = |attribute: &tine_dom::Attribute| match (&*qualified_name(&attribute.name), &*attribute.value) {
                ("style", _) => String::new(),
                (name @ ("checked" | "selected" | "disabled" | "readonly" | "multiple"), "") => format!(" {name}"),
                (name, value) => format!(" {name}=\"{value}\""),
            };
            let mut attributes: Vec<String> = element.attributes.iter().map(write).collect();
            attributes.sort_by_key(|attribute| attribute.encode_utf16().count());
            let tag = qualified_name(&element.name).to_lowercase();
            let start = format!("<{tag}{}", shorten(attributes.concat(), MAX_ATTRIBUTE_CHARACTERS));
            let is_text = dom[node].child_count <= 5 && dom.children(node).all(|child| dom[child].as_text().is_some());
            let text = if is_text { shorten(dom.child_text(node), MAX_TEXT_CHARACTERS) } else { "…".into() };
            if VOID_TAGS.contains(&&*tag) { start + "/>" } else { format!("{start}>{text}</{tag}>") }
        }
        (_, Some(text)) => format!("#text={text}"),
        _ => "<#document />".into(),
    };
    line.replace('\n', "↵").replace('\t', "⇆")
}
