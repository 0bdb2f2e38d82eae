//! The tree of what an element exposes.

use style::computed_values::pointer_events::T as PointerEvents;
use style::selector_parser::PseudoElement;
use style::values::computed::Display;
use style::values::specified::ui::CursorKind;
use tine_layout::Rect;
use tine_web::html::forms::InputType;

use super::references::References;
use super::roles::is_presentational;
use super::states::{Toggle, holders};
use crate::prelude::*;

/// Deeper elements are left out.
const MAX_DEPTH: usize = 512;

pub(super) enum Item {
    Text(String),
    Element(Box<Entry>),
}

#[derive(Default)]
pub(super) struct Entry {
    /// `None` at the top.
    pub element: Option<NodeId>,
    pub role: &'static str,
    pub name: String,
    /// Those that its role has, such as `("checked", "false")`.
    pub states: Vec<(&'static str, String)>,
    pub properties: Vec<(&'static str, String)>,
    pub children: Vec<Item>,
    pub bounds: Rect,

    // The rest is only in a tree for an agent.
    pub reference: Option<String>,
    /// The other elements whose text is in its name.
    pub name_sources: Vec<NodeId>,
    pub is_active: bool,
    pub is_aria_hidden: bool,
    pub has_pointer: bool,
}

impl Entry {
    /// Joins and trims its texts, and drops one that only repeats its name.
    pub fn tidy_texts(&mut self) {
        self.children.dedup_by(|next, last| match (last, next) {
            (Item::Text(last), Item::Text(next)) => {
                last.push_str(next);
                true
            }
            _ => false,
        });
        self.children.retain_mut(|child| match child {
            Item::Text(text) => {
                *text = collapse(text);
                !text.is_empty()
            }
            Item::Element(_) => true,
        });
        if self.only_text() == Some(&self.name) {
            self.children.clear();
        }
    }

    pub fn only_text(&self) -> Option<&str> {
        if let [Item::Text(text)] = &self.children[..] { Some(text) } else { None }
    }

    fn add_text(&mut self, text: String) {
        self.children.extend((!text.is_empty()).then_some(Item::Text(text)));
    }
}

/// With `references` it is for an agent, which also gets what can be seen and has no role.
pub(super) struct Builder<'a, 'b> {
    page: &'a Inspector<'b>,
    references: Option<&'a References>,
    active: Option<NodeId>,
    visited: FxHashSet<NodeId>,
}

impl Builder<'_, '_> {
    /// An entry without a role, which holds all that is exposed of `root`.
    pub fn build(root: NodeId, references: Option<&References>, depth: Option<usize>) -> Entry {
        let has_focus = references.is_some() && tine_web::dom::Document::of(root).has_focus();
        let active = has_focus.then(|| crate::states::active_element(node(root).document().id)).flatten();
        let mut top = Entry::default();
        inspect(root, |page| {
            Builder { page, references, active, visited: FxHashSet::default() }.add(&mut top, root, true, 0)
        });
        super::condensing::condense(&mut top, references.is_some(), depth);
        top
    }

    fn add(&mut self, parent: &mut Entry, node: NodeId, is_parent_shown: bool, depth: usize) {
        let page = self.page;
        if depth > MAX_DEPTH || !self.visited.insert(node) {
            return;
        }
        if let Some(text) = page.dom[node].as_text().filter(|_| is_parent_shown && parent.role != "textbox") {
            parent.add_text(text.into());
        }
        if !page.dom[node].is_element() || self.references.is_none() && page.is_hidden(node) {
            return;
        }
        let is_shown = self.references.is_none() || !page.is_hidden(node) || page.is_visible(node);
        let mut own = is_shown.then(|| self.entry_for(node)).flatten();
        let (entry, gap) = (own.as_mut().unwrap_or(parent), if page.breaks_text(node) { " " } else { "" });
        let generated =
            |pseudo| is_shown.then(|| page.generated_text(node, Some(pseudo))).flatten().unwrap_or_default();
        entry.add_text(gap.to_owned() + &generated(PseudoElement::Before));
        for child in page.shown_children(node).into_iter().chain(page.referenced(node, "aria-owns")) {
            self.add(entry, child, is_shown, depth + 1);
        }
        entry.add_text(generated(PseudoElement::After) + gap);
        parent.children.extend(own.map(|own| Item::Element(Box::new(own))));
    }

    fn entry_for(&self, element: NodeId) -> Option<Entry> {
        let page = self.page;
        let role = match page.role(element) {
            _ if matches!(page.tag(element), "iframe" | "frame") => "iframe",
            "" => self.references.map(|_| "generic")?,
            role => role,
        };
        if is_presentational(role) || role == "generic" && page.is_plain_run(element) {
            return None;
        }
        let mut entry = Entry { element: Some(element), role, bounds: page.bounds(element), ..Entry::default() };
        if role != "iframe" {
            page.describe(&mut entry, element);
        }
        let (Some(references), Some(style)) = (self.references, page.style(element)) else { return Some(entry) };
        let takes_pointer = role == "iframe" || style.clone_pointer_events() != PointerEvents::None;
        entry.reference =
            (takes_pointer && page.is_visible(element)).then(|| references.give(element, role, &entry.name));
        entry.has_pointer = entry.reference.is_some() && style.get_inherited_ui().cursor.keyword == CursorKind::Pointer;
        entry.is_active = self.active == Some(element);
        entry.is_aria_hidden =
            page.attribute(element, "aria-hidden").is_some_and(|text| text.eq_ignore_ascii_case("true"));
        Some(entry)
    }
}

impl Inspector<'_> {
    /// Whether an element is inline, and has nothing but one text.
    fn is_plain_run(&self, element: NodeId) -> bool {
        let mut children = self.dom.children(element);
        children.next().is_some_and(|child| self.dom[child].as_text().is_some() && children.next().is_none())
            && self.display(element).is_some_and(|display| display == Display::Inline || display.is_contents())
    }

    fn describe(&self, entry: &mut Entry, element: NodeId) {
        let states: [(_, _, &dyn Fn() -> Option<String>); 7] = [
            ("checked", holders::CHECKED, &|| Some(self.checked(element).unwrap_or(Toggle::Off).as_str().into())),
            ("disabled", holders::DISABLED, &|| Some(self.is_disabled(element).to_string())),
            ("expanded", holders::EXPANDED, &|| Some(self.is_expanded(element)?.to_string())),
            ("invalid", holders::INVALID, &|| Some(self.invalidity(element).into())),
            ("level", holders::LEVEL, &|| Some(self.level(element).to_string())),
            ("pressed", holders::PRESSED, &|| Some(self.pressed(element).as_str().into())),
            ("selected", holders::SELECTED, &|| Some(self.is_selected(element).to_string())),
        ];
        let states = states.into_iter().filter(|state| state.1.contains(&entry.role));
        entry.states = states.filter_map(|(name, _, read)| Some((name, read()?))).collect();
        (entry.name, entry.name_sources) = self.name_with_sources(element, false);
        entry.properties.extend(match entry.role {
            "link" => self.attribute(element, "href").map(|url| {
                match url.split_once(',').filter(|_| url.starts_with("data:")) {
                    Some((kind, _)) => ("url", format!("{kind},…")),
                    None => ("url", url.into()),
                }
            }),
            "textbox" => {
                let placeholder = self.attribute(element, "placeholder").filter(|text| *text != entry.name);
                placeholder.map(|text| ("placeholder", text.into()))
            }
            _ => None,
        });
        let shows_value = self.tag(element) != "select"
            && !matches!(self.input_type(element), Some(InputType::Checkbox | InputType::Radio | InputType::File));
        entry.children.extend(crate::read::field_value(element).filter(|_| shows_value).map(Item::Text));
    }
}
