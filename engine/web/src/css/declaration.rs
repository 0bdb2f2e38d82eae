//! <https://drafts.csswg.org/cssom/#the-cssstyledeclaration-interface>

use std::sync::LazyLock;

use cssparser::Parser;
use rustc_hash::FxHashMap;
use style::font_face::{DescriptorId, FontFaceRule, parse_font_face_block};
use style::properties::{Importance, NonCustomPropertyId, PropertyDeclarationBlock, PropertyId};
use style::properties::{SourcePropertyDeclaration, parse_one_declaration_into, parse_style_attribute};
use style::shared_lock::Locked;
use style::stylesheets::{CssRule, CssRuleType, Origin, UrlExtraData};
use style_traits::ParsingMode;
use tine_dom::QuirksMode;
use tine_dom::css::{
    Declarations, Extra, contract, expand, extra_names, lower, partial_stand_in, restore_names, stand_ins,
};

use tine_js::exotic::{ENUMERABLE, FIXED, INDEXED, NAMED, WRITABLE};

use super::computed::ComputedStyle;
use super::rule::{CSSRule, Rule};
use super::syntax::{context_at, modify, read, wrap, written};
use crate::prelude::*;

#[derive(Trace)]
pub(super) enum Source {
    Inline(Gc<Element>),
    Rule(Gc<CSSRule>),
    Computed(ComputedStyle),
}

#[derive(Native)]
#[native(exotic)]
pub struct CSSStyleDeclaration {
    pub(super) source: Source,
}

/// Whether Chromium would know a property that Stylo knows.
pub(super) fn is_exposed(name: &str) -> bool {
    !["-moz-", "-servo-", "-x-"].iter().any(|prefix| name.starts_with(prefix))
}

pub(super) fn property_named(name: &str) -> Option<PropertyId> {
    PropertyId::parse_enabled_for_all_content(name).ok().filter(|_| is_exposed(name))
}

impl CSSStyleDeclaration {
    fn block(&self) -> Option<Declarations> {
        match &self.source {
            Source::Inline(element) => dom().element(element.id).inline_style.clone(),
            Source::Rule(rule) => match &rule.rule {
                Rule::Css(CssRule::Style(rule)) => Some(read(rule, |rule| rule.block.clone())),
                Rule::Css(CssRule::NestedDeclarations(rule)) => Some(read(rule, |rule| rule.block.clone())),
                Rule::Keyframe(keyframe) => Some(read(keyframe, |keyframe| keyframe.block.clone())),
                Rule::Css(_) => None,
            },
            Source::Computed(_) => None,
        }
    }

    /// A `@font-face` rule holds descriptors, and no block.
    fn font_face(&self) -> Option<&Locked<FontFaceRule>> {
        let Source::Rule(rule) = &self.source else { return None };
        if let Rule::Css(CssRule::FontFace(face)) = &rule.rule { Some(face) } else { None }
    }

    fn look<T: Default>(&self, look: impl FnOnce(&PropertyDeclarationBlock) -> T) -> T {
        self.block().map(|block| read(&block, look)).unwrap_or_default()
    }

    /// What text is parsed with. Fails for a computed style, which takes none.
    fn parsing(&self) -> Result<(UrlExtraData, QuirksMode, CssRuleType)> {
        match &self.source {
            Source::Inline(element) => {
                let dom = dom();
                Ok((
                    dom.document(element.id).base_url.clone(),
                    dom.document(element.id).quirks_mode,
                    CssRuleType::Style,
                ))
            }
            Source::Rule(rule) => {
                let kind = Some(rule.kind()).filter(|&kind| kind != CssRuleType::NestedDeclarations);
                let contents = rule.origin.contents();
                Ok((contents.url_data.clone(), contents.quirks_mode, kind.unwrap_or(CssRuleType::Style)))
            }
            Source::Computed(_) => {
                Err(Throw::dom("NoModificationAllowedError", "These styles are computed, and read-only."))
            }
        }
    }

    /// Changes a copy of the block, since the cascade may still look at the old one.
    pub(super) fn edit(&self, change: impl FnOnce(&mut PropertyDeclarationBlock)) {
        let mut block = self.look(Clone::clone);
        change(&mut block);
        match &self.source {
            Source::Inline(element) => write(|dom| dom.set_inline_style(element.id, wrap_in(dom, block))),
            Source::Rule(rule) => {
                self.block().iter().zip([block]).for_each(|(own, new)| modify(own, |own| *own = new));
                rule.changed();
            }
            Source::Computed(_) => {}
        }
    }

    fn value_of(&self, property: &PropertyId) -> String {
        match &self.source {
            Source::Computed(style) => style.value_of(property),
            _ => self.look(|block| written(|out| block.property_value_to_css(property, out))),
        }
    }

    fn stand_in_value(&self, name: &str) -> String {
        let (value, extra) = (self.get_property_value(name), Extra::named(&restore_names(name.into())));
        extra
            .filter(|_| value.is_empty() && matches!(self.source, Source::Computed(_)))
            .map_or(value, |extra| extra.initial().into())
    }

    fn set(&self, property: PropertyId, value: &str, importance: Importance) -> Result<()> {
        let (base, quirks, kind) = self.parsing()?;
        if value.is_empty() {
            if let Some(first) = self.look(|block| block.first_declaration_to_remove(&property)) {
                self.edit(|block| block.remove_property(&property, first));
            }
            return Ok(());
        }
        let (mut parsed, mut updates) = (SourcePropertyDeclaration::default(), Default::default());
        let mode = ParsingMode::DEFAULT;
        if parse_one_declaration_into(&mut parsed, property, value, Origin::Author, &base, None, mode, quirks, kind)
            .is_ok()
        {
            let mut differs =
                |block: &PropertyDeclarationBlock| block.prepare_for_update(&parsed, importance, &mut updates);
            if read(&self.block().unwrap_or_else(|| wrap(Default::default())), &mut differs) {
                self.edit(|block| block.update(parsed.drain(), importance, &mut updates));
            }
        }
        Ok(())
    }

    fn edit_font_face(
        &self,
        face: &Locked<FontFaceRule>,
        change: impl FnOnce(&mut FontFaceRule, &style::parser::ParserContext),
    ) -> Result<()> {
        let (base, _, kind) = self.parsing()?;
        modify(face, |face| change(face, &context_at(&base, kind)));
        self.parent_rule().iter().for_each(|rule| rule.changed());
        Ok(())
    }
}

fn wrap_in(dom: &tine_dom::Dom, block: PropertyDeclarationBlock) -> Declarations {
    style::servo_arc::Arc::new(dom.style_lock().wrap(block))
}

#[interface]
impl CSSStyleDeclaration {
    #[get]
    fn css_text(&self) -> String {
        match self.font_face() {
            Some(_) => {
                let names = (0..self.length()).map(|index| self.item(index));
                names.map(|name| format!("{name}: {};", self.get_property_value(&name))).collect::<Vec<_>>().join(" ")
            }
            None => restore_names(self.look(|block| written(|out| block.to_css(out)))),
        }
    }

    #[set]
    pub(super) fn set_css_text(&self, text: NullAsEmpty) -> Result<()> {
        if let Some(face) = self.font_face() {
            return self.edit_font_face(face, |face, context| {
                *face = parse_font_face_block(context, &mut Parser::new(&text.0), face.source_location);
            });
        }
        let (base, quirks, kind) = self.parsing()?;
        self.edit(|block| *block = parse_style_attribute(&lower(&text.0), &base, None, quirks, kind));
        Ok(())
    }

    #[get]
    fn length(&self) -> u32 {
        (match (&self.source, self.font_face()) {
            (Source::Computed(style), _) => style.names().len(),
            (_, Some(face)) => read(face, |face| face.descriptors.len()),
            _ => self.look(PropertyDeclarationBlock::len),
        }) as u32
    }

    fn item(&self, index: u32) -> String {
        let index = index as usize;
        let name = match (&self.source, self.font_face()) {
            (Source::Computed(style), _) => style.names().get(index).map(ToString::to_string),
            (_, Some(face)) => read(face, |face| Some(face.descriptors.at(index)?.name().into())),
            _ => self.look(|block| Some(block.declarations().get(index)?.id().name().into_owned())),
        };
        restore_names(name.unwrap_or_default())
    }

    fn get_property_value(&self, name: &str) -> String {
        if let Some(longhands) = stand_ins(name) {
            return contract(name, longhands.iter().map(|longhand| self.stand_in_value(longhand)).collect());
        }
        let value = match self.font_face() {
            Some(face) => DescriptorId::from_ident(name)
                .ok()
                .map(|id| read(face, |face| written(|out| face.descriptors.get(id, out)))),
            None => property_named(name).map(|property| self.value_of(&property)),
        };
        let special =
            partial_stand_in(name).filter(|_| value.as_deref() != Some("none")).map(|own| self.get_property_value(own));
        let value = special.filter(|special| !special.is_empty()).or(value);
        value.unwrap_or_default()
    }

    fn get_property_priority(&self, name: &str) -> &str {
        let is_important = |property| self.look(|block| block.property_priority(&property).important());
        if property_named(name).is_some_and(is_important) { "important" } else { "" }
    }

    fn set_property(&self, name: &str, value: NullAsEmpty, priority: Option<NullAsEmpty>) -> Result<()> {
        if let Some((face, id)) = self.font_face().zip(DescriptorId::from_ident(name).ok()) {
            return self.edit_font_face(face, |face, context| match &*value.0 {
                "" => drop(face.descriptors.remove(id)),
                text => drop(face.descriptors.set(id, context, &mut Parser::new(text))),
            });
        }
        partial_stand_in(name)
            .into_iter()
            .try_for_each(|own| self.set_property(own, NullAsEmpty(String::new()), None))?;
        if let Some(parts) = expand(name, &value.0) {
            let priority = || priority.as_ref().map(|priority| NullAsEmpty(priority.0.clone()));
            return parts
                .into_iter()
                .try_for_each(|(name, value)| self.set_property(name, NullAsEmpty(value.into()), priority()));
        }
        let importance = match priority.map(|priority| priority.0.to_ascii_lowercase()).as_deref() {
            Some("important") => Some(Importance::Important),
            Some(other) if !other.is_empty() && !value.0.is_empty() => None,
            _ => Some(Importance::Normal),
        };
        match property_named(name).zip(importance) {
            Some((property, importance)) => self.set(property, &value.0, importance),
            None => self.parsing().map(drop),
        }
    }

    fn remove_property(&self, name: &str) -> Result<String> {
        let old = self.get_property_value(name);
        self.set_property(name, NullAsEmpty(String::new()), None).map(|()| old)
    }

    #[get]
    fn css_float(&self) -> String {
        self.get_property_value("float")
    }

    #[set]
    fn set_css_float(&self, value: NullAsEmpty) -> Result<()> {
        self.set_property("float", value, None)
    }

    #[get]
    fn parent_rule(&self) -> Option<Gc<CSSRule>> {
        if let Source::Rule(rule) = &self.source { Some(rule.clone()) } else { None }
    }
}

extend!(CSSStyleDeclaration, Members::indexed_iterator);

/// <https://drafts.csswg.org/cssom/#css-property-to-idl-attribute>
pub(super) fn camel_case(name: &str) -> String {
    let mut words = name.split('-');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |text, word| {
        text + &word[..word.len().min(1)].to_ascii_uppercase() + word.get(1..).unwrap_or_default()
    })
}

/// The property behind each attribute.
static ATTRIBUTES: LazyLock<FxHashMap<String, &str>> = LazyLock::new(|| {
    let properties =
        NonCustomPropertyId::iter().map(NonCustomPropertyId::name).filter(|name| property_named(name).is_some());
    let attributes_of = |name: &'static str| {
        let attributes = [name.to_owned(), camel_case(name)].into_iter().chain(name.strip_prefix('-').map(camel_case));
        attributes.map(move |attribute| (attribute, name))
    };
    properties.chain(extra_names()).chain(["src", "unicode-range", "font-display"]).flat_map(attributes_of).collect()
});

// As in Chromium, the attributes of properties are each declaration's own. That spares a realm thousands of functions.
crate::webidl::indexed_getter!(CSSStyleDeclaration, INDEXED | NAMED | FIXED | ENUMERABLE | WRITABLE, {
    fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = ATTRIBUTES.keys().filter(|name| !name.contains('-')).cloned().collect();
        names.retain(|name| !name.starts_with(char::is_uppercase));
        names.sort_unstable();
        names
    }

    fn has_named(&self, name: &str) -> bool {
        ATTRIBUTES.contains_key(name)
    }

    fn get_named(&self, _: Realm, name: &str) -> Option<Value> {
        Some(Value::string(&self.get_property_value(ATTRIBUTES.get(name)?)))
    }

    fn set_named(&self, realm: Realm, name: &str, value: Value) -> Result<()> {
        self.set_property(ATTRIBUTES[name], NullAsEmpty::from_js(realm, value)?, None)
    }
});

#[interface(on(HTMLElement, crate::svg::SVGElement, crate::svg::MathMLElement))]
impl Element {
    #[get]
    pub(super) fn style(this: Gc<Self>) -> Gc<CSSStyleDeclaration> {
        this.attached("style", || CSSStyleDeclaration { source: Source::Inline(this.clone()) })
    }

    #[set]
    fn set_style(this: Gc<Self>, text: NullAsEmpty) -> Result<()> {
        Element::style(this).set_css_text(text)
    }
}
