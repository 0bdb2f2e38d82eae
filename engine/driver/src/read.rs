//! What can be read from an element.

use tine_layout::Rect;
use tine_web::cssom_view::{bounding_rect, viewport_to_page};
use tine_web::html::HTMLElement;
use tine_web::html::forms::{HTMLInputElement, HTMLSelectElement, TextControl};

use crate::inspector::inspect_tree;
use crate::prelude::*;
use crate::states::control_of;

#[derive(Clone, Debug)]
pub enum Reading {
    /// As locators see it: with shadow trees, and without scripts.
    Text,
    TextContent,
    InnerText,
    InnerHtml,
    Value,
    Attribute(String),
    /// An attribute as its property has it, which is empty while it is missing.
    Reflected(&'static str),
    /// A property's computed value.
    Css(String),
    /// The same for a pseudo-element, which is named first.
    PseudoCss(String, String),
    Name,
    Description,
    ErrorMessage,
    Role,
    AriaSnapshot,
}

impl Reading {
    /// `None` for a missing attribute.
    pub fn of(&self, element: NodeId) -> Result<Option<String>> {
        Ok(Some(match self {
            Reading::Text => inspect_tree(|page| page.with_text(element, str::to_owned)),
            Reading::TextContent => Some(dom())
                .map(|dom| dom[element].as_text().map_or_else(|| dom.descendant_text(element), |text| text.to_string()))
                .unwrap_or_default(),
            Reading::Reflected(name) => inspect_tree(|page| page.attribute(element, name).unwrap_or_default().into()),
            Reading::InnerText => {
                native::<HTMLElement>(element).ok_or(Error::unsuitable("Node is not an HTMLElement"))?.inner_text()
            }
            Reading::InnerHtml => node(element).inner_html(),
            Reading::Value => field_value(control_of(element)).ok_or("Not an input element")?,
            Reading::Attribute(name) => {
                return Ok(inspect_tree(|page| {
                    page.attribute(element, name)
                        .or(page.attribute(element, &name.to_ascii_lowercase()))
                        .map(Into::into)
                }));
            }
            Reading::Css(property) => tine_web::css::computed_value(&node(element).upcast(), property),
            Reading::PseudoCss(pseudo, property) => {
                tine_web::css::computed_pseudo_value(&node(element).upcast(), pseudo, property)
            }
            Reading::Name => inspect(element, |page| page.name(element, false)),
            Reading::Description => inspect(element, |page| page.description(element, false)),
            Reading::ErrorMessage => inspect(element, |page| page.error_message(element)),
            Reading::Role => inspect_tree(|page| page.role(element).into()),
            Reading::AriaSnapshot => crate::aria::snapshot(element),
        }))
    }
}

/// Of an `<input>`, a `<textarea>` or a `<select>`.
pub fn field_value(element: NodeId) -> Option<String> {
    (native::<HTMLInputElement>(element).map(|input| input.value()))
        .or_else(|| native::<HTMLSelectElement>(element).map(|select| select.value()))
        .or_else(|| native::<TextControl>(element).map(|area| area.current_value()))
}

/// In the viewport of the page. `None` for an element without a box.
pub fn bounding_box(element: NodeId) -> Option<Rect> {
    Some(viewport_to_page(element)?.transform_rect_bbox(bounding_rect(element)?))
}

/// The element, and then the `<iframe>` of each frame that it is in.
pub fn with_frame_owners(element: NodeId) -> impl Iterator<Item = NodeId> {
    std::iter::successors(Some(element), |&inner| Some(tine_web::dom::Document::of(inner).frame()?.owner()?.id))
}

/// As clients know it: without a name, by its element's id.
pub fn frame_name(frame: &Frame) -> String {
    let own = Some(frame.name.borrow().clone()).filter(|name| !name.is_empty());
    own.or_else(|| frame.owner()?.attribute(&local_name!("id"))).unwrap_or_default()
}
