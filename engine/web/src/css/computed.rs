//! <https://drafts.csswg.org/cssom/#dom-window-getcomputedstyle>

use std::borrow::Cow;
use std::sync::LazyLock;

use style::properties::{ComputedValues, Importance, LonghandId, NonCustomPropertyId};
use style::properties::{PropertyDeclarationBlock, PropertyDeclarationId, PropertyId, ShorthandId};
use style::selector_parser::PseudoElement;
use style::servo_arc::Arc;
use style::values::resolved;

use super::declaration::{CSSStyleDeclaration, Source, property_named};
use super::syntax::written;
use super::update_style;
use crate::prelude::*;

#[derive(Trace)]
pub(super) struct ComputedStyle {
    /// `None` if the pseudo-element is not known, which makes the style empty.
    element: Option<Gc<Element>>,
    pseudo: Option<PseudoElement>,
}

fn pseudo_named(text: &str) -> Option<PseudoElement> {
    Some(match &*text.to_ascii_lowercase() {
        "::before" | ":before" | "before" => PseudoElement::Before,
        "::after" | ":after" | "after" => PseudoElement::After,
        "::first-letter" | ":first-letter" => PseudoElement::FirstLetter,
        "::backdrop" => PseudoElement::Backdrop,
        "::details-content" => PseudoElement::DetailsContent,
        "::file-selector-button" => PseudoElement::FileSelectorButton,
        "::marker" => PseudoElement::Marker,
        "::placeholder" => PseudoElement::Placeholder,
        "::selection" => PseudoElement::Selection,
        _ => return None,
    })
}

/// As `getComputedStyle(element, pseudo)` gives it.
pub fn computed_pseudo_value(element: &Gc<Element>, pseudo: &str, property: &str) -> String {
    let style = ComputedStyle { element: Some(element.clone()), pseudo: pseudo_named(pseudo) };
    property_named(property).map(|property| style.value_of(&property)).unwrap_or_default()
}

pub fn computed_value(element: &Gc<Element>, property: &str) -> String {
    computed_pseudo_value(element, "", property)
}

type Names = Rc<[Cow<'static, str>]>;
type NamedStyle = (Arc<ComputedValues>, Names);

fn names_in(values: &ComputedValues) -> Names {
    static LONGHANDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let names = NonCustomPropertyId::iter().filter_map(|id| Some(id.as_longhand()?.name()));
        let mut names: Vec<_> = names.filter(|name| property_named(name).is_some()).collect();
        names.sort_by_key(|name| (name.starts_with('-'), *name));
        names
    });
    let custom = (0..).map_while(|index| values.custom_properties().property_at(index));
    let custom = custom.filter(|(_, value)| value.is_some()).map(|(name, _)| format!("--{name}"));
    let custom = custom.filter(|name| !name.starts_with(tine_dom::css::EXTRA_PREFIX));
    LONGHANDS.iter().map(|&name| name.into()).chain(custom.map(Into::into)).collect()
}

impl ComputedStyle {
    fn values(&self) -> Option<Arc<ComputedValues>> {
        let element = self.element.as_ref().filter(|element| element.is_connected())?;
        update_style(element.document().id);
        dom().resolved_style(element.id, self.pseudo.as_ref())
    }

    /// The longhands, and then the custom properties.
    pub fn names(&self) -> Names {
        /// Script reads the names one by one, so those of the last style are kept.
        static LAST: Local<RefCell<Option<NamedStyle>>> = Local::new(RefCell::default);
        let Some(values) = self.values() else { return Names::default() };
        let mut last = LAST.get().borrow_mut();
        last.take_if(|(known, _)| !Arc::ptr_eq(known, &values));
        last.get_or_insert_with(|| (values.clone(), names_in(&values))).1.clone()
    }

    pub fn value_of(&self, property: &PropertyId) -> String {
        let Some(values) = self.values() else { return String::new() };
        match property.as_shorthand() {
            Ok(shorthand) => self.shorthand_value(&values, shorthand),
            Err(id) => id
                .as_longhand()
                .and_then(|id| self.used_value(&values, id))
                .unwrap_or_else(|| values.computed_value_to_string(id)),
        }
    }

    /// The resolved value of a property for which that is not the computed one.
    fn used_value(&self, values: &ComputedValues, property: LonghandId) -> Option<String> {
        let computed = || values.computed_value_to_string(PropertyDeclarationId::Longhand(property));
        match property.to_physical(values.writing_mode) {
            LonghandId::Content if matches!(self.pseudo, Some(PseudoElement::Before | PseudoElement::After)) => {
                (computed() == "normal").then(|| "none".into())
            }
            LonghandId::MinWidth | LonghandId::MinHeight if computed() == "auto" => {
                let dom = dom();
                let parent = dom.flat_parent(self.element.as_ref()?.id).and_then(|parent| dom.style(parent));
                let is_item = parent.is_some_and(|parent| parent.clone_display().is_item_container());
                (!is_item && values.clone_aspect_ratio().auto || values.clone_display().is_none()).then(|| "0px".into())
            }
            physical => {
                let element = self.element.as_ref().filter(|_| self.pseudo.is_none());
                crate::cssom_view::used_value(element.map(|element| element.id), values, physical)
            }
        }
    }

    fn shorthand_value(&self, values: &ComputedValues, shorthand: ShorthandId) -> String {
        let mut block = PropertyDeclarationBlock::new();
        for longhand in shorthand.longhands() {
            let used = self.used_value(values, longhand).map(|value| format!("{}: {value}", longhand.name()));
            let used = used.zip(self.element.as_ref()).map(|(css, element)| dom().parse_declarations(element.id, &css));
            let declaration =
                used.and_then(|block| super::syntax::read(&block, |block| block.declarations().first().cloned()));
            let for_property = PropertyId::NonCustom(shorthand.into());
            let mut context = resolved::Context { style: values, for_property, current_longhand: Some(longhand) };
            let declaration =
                declaration.unwrap_or_else(|| values.computed_or_resolved_declaration(longhand, Some(&mut context)));
            block.push(declaration, Importance::Normal);
        }
        written(|out| block.shorthand_to_css(shorthand, out))
    }
}

#[interface]
impl Window {
    fn get_computed_style(&self, element: Gc<Element>, pseudo: Option<Nullable<String>>) -> CSSStyleDeclaration {
        let name = pseudo.unwrap_or_default().0.unwrap_or_default();
        let pseudo = pseudo_named(&name);
        let element = (pseudo.is_some() || !name.starts_with(':')).then_some(element);
        CSSStyleDeclaration { source: Source::Computed(ComputedStyle { element, pseudo }) }
    }
}
