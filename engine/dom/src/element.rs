use std::cell::OnceCell;

use smallvec::SmallVec;
use style::data::ElementDataWrapper;
use style::values::AtomIdent;

use crate::css::Declarations;
use crate::{Content, ElementState, LocalName, Namespace, NodeId, QualName, local_name, ns};

#[derive(Clone, PartialEq, Debug)]
pub struct Attribute {
    pub name: QualName,
    pub value: String,
}

pub struct Element {
    pub name: QualName,
    pub attributes: Vec<Attribute>,
    pub state: ElementState,
    pub id: Option<style::Atom>,
    pub classes: SmallVec<[AtomIdent; 2]>,
    pub inline_style: Option<Declarations>,
    pub(crate) rare: Option<Box<RareData>>,
    /// Stylo's results, which are empty while the element is not styled.
    pub(crate) style_data: OnceCell<ElementDataWrapper>,
    pub(crate) is_styled: std::cell::Cell<bool>,
}

/// What few elements have.
#[derive(Default)]
pub(crate) struct RareData {
    pub shadow_root: Option<NodeId>,
    pub template_contents: Option<NodeId>,
    pub parser_form: Option<NodeId>,
    pub assigned_nodes: Vec<NodeId>,
    pub manually_assigned: Vec<NodeId>,
    pub attr_nodes: Vec<NodeId>,
    pub custom_states: Vec<AtomIdent>,
    pub presentational_hints: Option<Declarations>,
    pub content: Option<Content>,
    pub is_value: Option<LocalName>,
    /// With `dir=auto`, as of the last change within it.
    pub was_right_to_left: Option<bool>,
    pub animated_style: Option<Declarations>,
}

impl Element {
    pub(crate) fn new(name: QualName, attributes: Vec<Attribute>) -> Element {
        let mut state = ElementState::READONLY;
        state.set(ElementState::DEFINED, name.ns != ns!(html) || !is_custom_element_name(&name.local));
        Element {
            name,
            attributes,
            state,
            id: None,
            classes: SmallVec::new(),
            inline_style: None,
            rare: None,
            style_data: OnceCell::new(),
            is_styled: false.into(),
        }
    }

    /// An attribute in no namespace.
    #[inline]
    pub fn attribute(&self, name: &LocalName) -> Option<&str> {
        self.attribute_ns(&ns!(), name)
    }

    #[inline]
    pub fn attribute_ns(&self, namespace: &Namespace, name: &LocalName) -> Option<&str> {
        self.position(namespace, name).map(|index| &*self.attributes[index].value)
    }

    #[inline]
    pub fn has_attribute(&self, name: &LocalName) -> bool {
        self.attribute(name).is_some()
    }

    /// The first attribute with this `prefix:local` name.
    pub fn attribute_by_qualified_name(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| crate::qualified_name(&attribute.name) == name)
    }

    #[inline]
    pub(crate) fn position(&self, namespace: &Namespace, name: &LocalName) -> Option<usize> {
        self.attributes.iter().position(|attribute| attribute.name.local == *name && attribute.name.ns == *namespace)
    }

    pub fn template_contents(&self) -> Option<NodeId> {
        self.rare.as_ref()?.template_contents
    }

    /// <https://dom.spec.whatwg.org/#concept-element-is-value>
    pub fn is_value(&self) -> Option<&LocalName> {
        self.rare.as_ref()?.is_value.as_ref()
    }

    /// The form that was open when the parser made this control outside it, as happens in tables. It may be gone.
    pub fn parser_form(&self) -> Option<NodeId> {
        self.rare.as_ref()?.parser_form
    }

    /// Of a slot.
    pub fn assigned_nodes(&self) -> &[NodeId] {
        self.rare.as_ref().map_or(&[], |rare| &rare.assigned_nodes)
    }

    pub fn content(&self) -> Option<&Content> {
        self.rare.as_ref()?.content.as_ref()
    }

    pub fn custom_states(&self) -> &[AtomIdent] {
        self.rare.as_ref().map_or(&[], |rare| &rare.custom_states)
    }

    /// Whether `:any-link` matches.
    pub fn is_link(&self) -> bool {
        self.state.contains(ElementState::UNVISITED)
    }

    pub(crate) fn has_link_target(&self) -> bool {
        let href = local_name!("href");
        match (&self.name.ns, &self.name.local) {
            (&ns!(html), &local_name!("a") | &local_name!("area")) => self.has_attribute(&href),
            (&ns!(svg), &local_name!("a")) => {
                self.has_attribute(&href) || self.attribute_ns(&ns!(xlink), &href).is_some()
            }
            _ => false,
        }
    }

    pub(crate) fn rare_mut(&mut self) -> &mut RareData {
        self.rare.get_or_insert_default()
    }
}

/// <https://html.spec.whatwg.org/#valid-custom-element-name>
pub fn is_custom_element_name(name: &str) -> bool {
    const RESERVED: [&str; 8] = [
        "annotation-xml",
        "color-profile",
        "font-face",
        "font-face-src",
        "font-face-uri",
        "font-face-format",
        "font-face-name",
        "missing-glyph",
    ];
    name.contains('-')
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && !name.contains(|c: char| c.is_ascii_uppercase() || c.is_ascii_whitespace() || matches!(c, '\0' | '/' | '>'))
        && !RESERVED.contains(&name)
}
