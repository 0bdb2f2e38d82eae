//! Writes an `<svg>` as markup for usvg, with the cascade already applied.

use std::fmt::Write;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use style::properties::{ComputedValues, LonghandId, PropertyDeclarationId};
use style::values::generics::svg::SVGPaintKind;
use tine_dom::css::Extra;
use tine_dom::{NodeId, ns};

use super::{MAX_DEPTH, Survey};
use crate::fonts::installed_families;
use crate::styles::color;

#[rustfmt::skip]
const EXTRAS: [Extra; 9] = [
    Extra::ClipRule, Extra::DominantBaseline, Extra::MarkerEnd, Extra::MarkerMid, Extra::MarkerStart, Extra::PaintOrder,
    Extra::StopColor, Extra::StopOpacity, Extra::TextAnchor,
];

const INHERITED: [LonghandId; 15] = [
    LonghandId::Color,
    LonghandId::FillOpacity,
    LonghandId::FillRule,
    LonghandId::FontFamily,
    LonghandId::FontSize,
    LonghandId::FontStyle,
    LonghandId::FontWeight,
    LonghandId::LetterSpacing,
    LonghandId::StrokeDasharray,
    LonghandId::StrokeDashoffset,
    LonghandId::StrokeLinecap,
    LonghandId::StrokeLinejoin,
    LonghandId::StrokeOpacity,
    LonghandId::StrokeWidth,
    LonghandId::Visibility,
];

pub(crate) fn parse(markup: &str) -> Option<usvg::Tree> {
    static FONTS: LazyLock<Arc<usvg::fontdb::Database>> = LazyLock::new(|| {
        let mut fonts = usvg::fontdb::Database::new();
        fonts.load_system_fonts();
        fonts.set_sans_serif_family("Liberation Sans");
        fonts.set_serif_family("Liberation Serif");
        fonts.set_monospace_family("Liberation Mono");
        Arc::new(fonts)
    });
    let mut options = usvg::Options::default();
    // By default usvg reads the file that an `<image>` names.
    options.image_href_resolver.resolve_string = Box::new(|_, _| None);
    if markup.contains("<text") {
        options.fontdb = FONTS.clone();
    }
    usvg::Tree::from_str(markup, &options).ok()
}

pub(super) fn write(survey: &Survey) -> String {
    let mut writer = Writer { survey, markup: String::new(), references: Vec::new() };
    writer.write(survey.root, None, true, 0);
    writer.markup
}

struct Writer<'a> {
    survey: &'a Survey<'a>,
    markup: String,
    /// The elements outside the subtree that it refers to.
    references: Vec<NodeId>,
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace(char::is_control, " ")
}

fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

impl Writer<'_> {
    /// What is only referred to takes its style from where it is used, so it is not `styled`.
    fn write(&mut self, id: NodeId, parent: Option<&ComputedValues>, is_styled: bool, depth: usize) {
        let dom = self.survey.dom;
        self.markup.extend(dom[id].as_text().map(escape));
        let Some(element) = dom[id].as_element().filter(|element| element.name.ns == ns!(svg) && depth < MAX_DEPTH)
        else {
            return;
        };
        let (tag, is_root) = (&*element.name.local, id == self.survey.root);
        let is_paint = matches!(tag, "linearGradient" | "marker" | "pattern" | "radialGradient");
        let is_styled = is_paint || (is_styled && !matches!(tag, "defs" | "symbol"));
        let style = dom.style(id).filter(|_| is_styled);
        if !is_name(tag)
            || matches!(tag, "foreignObject" | "script" | "style")
            || style.as_ref().is_some_and(|style| style.get_box().display.is_none())
        {
            return;
        }
        let mut attributes: FxHashMap<&str, String> = FxHashMap::default();
        for attribute in element.attributes.iter().filter(|attribute| is_name(&attribute.name.local)) {
            let target = attribute.value.trim_start_matches("url(").trim_end_matches(')').strip_prefix('#');
            let target = target.and_then(|target| dom.element_by_id(dom[id].root, target));
            self.references.extend(
                target.filter(|target| !dom.contains(self.survey.root, *target) && !self.references.contains(target)),
            );
            attributes.insert(&attribute.name.local, attribute.value.clone());
        }
        attributes.remove("xmlns");
        if let Some(style) = &style {
            self.apply_style(id, style, parent, &mut attributes);
        }
        let _ = write!(self.markup, "<{tag}");
        attributes.iter().for_each(|(name, value)| _ = write!(self.markup, " {name}=\"{}\"", escape(value)));
        self.markup.push('>');
        dom.children(id).for_each(|child| self.write(child, style.as_deref(), is_styled, depth + 1));
        let mut written = 0;
        while let Some(&reference) = self.references.get(written).filter(|_| is_root) {
            self.markup.push_str("<defs>");
            self.write(reference, None, false, 1);
            self.markup.push_str("</defs>");
            written += 1;
        }
        let _ = write!(self.markup, "</{tag}>");
    }

    fn apply_style(
        &self,
        id: NodeId,
        style: &ComputedValues,
        parent: Option<&ComputedValues>,

        attributes: &mut FxHashMap<&str, String>,
    ) {
        let is_root = id == self.survey.root;
        let mut css = attributes.remove("style").filter(|_| !is_root).unwrap_or_default();
        for property in INHERITED {
            let value_in =
                |style: &ComputedValues| style.computed_value_to_string(PropertyDeclarationId::Longhand(property));
            let value = value_in(style);
            if attributes.contains_key(property.name()) || parent.is_none_or(|parent| value_in(parent) != value) {
                let value =
                    if property == LonghandId::FontFamily { installed_families(style.get_font()) } else { value };
                let _ = write!(css, ";{}:{value}", property.name());
            }
        }
        for property in EXTRAS.into_iter().filter(|property| property.of(style) != property.initial()) {
            let is_inherited = parent.is_some_and(|parent| property.of(parent) == property.of(style));
            if !is_inherited || property == Extra::DominantBaseline {
                let _ = write!(css, ";{}:{}", property.name(), property.of(style).replace(['"', '\''], ""));
            }
        }
        for (property, paint) in
            [("fill", &style.get_inherited_svg().fill), ("stroke", &style.get_inherited_svg().stroke)]
        {
            match &paint.kind {
                SVGPaintKind::None => _ = write!(css, ";{property}:none"),
                SVGPaintKind::Color(own) => _ = write!(css, ";{property}:{:x}", color(style, own).to_rgba8()),
                _ => {}
            }
        }
        if is_root {
            attributes.retain(|name, _| !matches!(*name, "transform" | "opacity" | "x" | "y"));
            attributes.insert("xmlns", "http://www.w3.org/2000/svg".into());
            attributes.extend([
                ("width", self.survey.size.width.to_string()),
                ("height", self.survey.size.height.to_string()),
            ]);
        } else {
            let _ = write!(css, ";opacity:{}", style.get_effects().opacity);
            if style.get_box().has_transform_or_perspective() {
                let [a, b, c, d, e, f] = self.survey.given_transform(id, 0).as_coeffs();
                let _ = write!(css, ";transform-origin:0 0;transform:matrix({a} {b} {c} {d} {e} {f})");
            }
        }
        attributes.insert("style", css.trim_start_matches(';').replace(";;", ";"));
    }
}
