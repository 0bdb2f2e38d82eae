//! Attributes that stand for CSS declarations: <https://html.spec.whatwg.org/#presentational-hints> and
//! <https://svgwg.org/svg2-draft/styling.html#PresentationAttributes>

use style::context::QuirksMode;
use style::invalidation::element::restyle_hints::RestyleHint;
use style::properties::{Importance, PropertyDeclarationBlock, PropertyId, SourcePropertyDeclaration};
use style::servo_arc::Arc;
use style::stylesheets::{CssRuleType, Origin};
use style_traits::ParsingMode;

use super::Declarations;
use crate::{Dom, Element, NodeId, QualName, local_name, ns};

/// Reads an attribute's value as a CSS value.
type Reader = fn(&str) -> Option<String>;

/// The elements (all, if there are none), the attribute, the properties that it sets, and how.
type Hint = (&'static [&'static str], &'static str, &'static [&'static str], Reader);

const EMBEDDED: &[&str] = &["embed", "iframe", "img", "input", "marquee", "object", "video"];
const TABLE_PARTS: &[&str] = &["col", "colgroup", "tbody", "td", "tfoot", "th", "thead", "tr"];
const WITH_BACKGROUND: &[&str] = &["body", "marquee", "table", "tbody", "td", "tfoot", "th", "thead", "tr"];
const HEADINGS: &[&str] = &["h1", "h2", "h3", "h4", "h5", "h6"];

const HTML_HINTS: &[Hint] = &[
    (&[], "hidden", &["display"], |_| verbatim("none")),
    (&[], "dir", &["direction"], |value| keyword(value, &[("ltr", "ltr"), ("rtl", "rtl")])),
    (&[], "contenteditable", &["overflow-wrap"], |value| keyword(value, &[("", "break-word"), ("true", "break-word")])),
    (&[], "draggable", &["user-select"], |value| keyword(value, &[("true", "none")])),
    (EMBEDDED, "width", &["width"], dimension),
    (EMBEDDED, "height", &["height"], dimension),
    (EMBEDDED, "hspace", &["margin-left", "margin-right"], dimension),
    (EMBEDDED, "vspace", &["margin-top", "margin-bottom"], dimension),
    (EMBEDDED, "align", &["float"], side),
    (EMBEDDED, "align", &["vertical-align"], embedded_alignment),
    (&["img", "object"], "border", &["border"], |value| Some(format!("{} solid", pixels(value)?))),
    (&["iframe"], "frameborder", &["border-width"], |value| integer(value).is_none_or(|n| n == 0).then(|| "0".into())),
    (&["col", "colgroup", "hr"], "width", &["width"], dimension),
    (&["table", "td", "th"], "width", &["width"], nonzero_dimension),
    (&["table", "tbody", "td", "tfoot", "th", "thead", "tr"], "height", &["height"], nonzero_dimension),
    (&["table"], "cellspacing", &["border-spacing"], pixels),
    (&["table"], "border", &["border"], |value| Some(format!("{}px outset gray", integer(value).unwrap_or(1)))),
    (&["table"], "bordercolor", &["border-color"], color),
    (&["table"], "rules", &["border-collapse"], |_| Some("collapse".into())),
    (&["table"], "align", &["float"], side),
    (&["table"], "align", &["margin-inline"], |value| keyword(value, &[("center", "auto")])),
    (&["td", "th"], "nowrap", &["white-space"], |_| Some("nowrap".into())),
    (&["caption"], "align", &["caption-side"], |value| keyword(value, &[("bottom", "bottom")])),
    (TABLE_PARTS, "valign", &["vertical-align"], verbatim),
    (TABLE_PARTS, "align", &["text-align"], block_alignment),
    (&["div", "p"], "align", &["text-align"], block_alignment),
    (HEADINGS, "align", &["text-align"], verbatim),
    (WITH_BACKGROUND, "bgcolor", &["background-color"], color),
    (WITH_BACKGROUND, "background", &["background-image"], |url| (!url.is_empty()).then(|| format!("url({url:?})"))),
    (&["frameset"], "cols", &["grid-template-columns"], tracks),
    (&["frameset"], "rows", &["grid-template-rows"], tracks),
    (&["body"], "text", &["color"], color),
    (&["body"], "marginwidth", &["margin-left", "margin-right"], pixels),
    (&["body"], "leftmargin", &["margin-left", "margin-right"], pixels),
    (&["body"], "marginheight", &["margin-top", "margin-bottom"], pixels),
    (&["body"], "topmargin", &["margin-top", "margin-bottom"], pixels),
    (&["font"], "color", &["color"], color),
    (&["font"], "face", &["font-family"], verbatim),
    (&["font"], "size", &["font-size"], font_size),
    (&["br"], "clear", &["clear"], |value| {
        side(value).or_else(|| keyword(value, &[("all", "both"), ("both", "both")]))
    }),
    (&["hr"], "align", &["margin-inline"], |value| keyword(value, &[("left", "0 auto"), ("right", "auto 0")])),
    (&["hr"], "color", &["border-color", "background-color"], color),
    (&["hr"], "color", &["border-style"], |_| Some("solid".into())),
    (&["hr"], "noshade", &["border-style"], |_| Some("solid".into())),
    (&["hr"], "size", &["height"], |value| Some(format!("{}px", integer(value)?.saturating_sub(2)))),
    (&["li", "ol", "ul"], "type", &["list-style-type"], list_style),
    (&["pre"], "wrap", &["white-space"], |_| Some("pre-wrap".into())),
    (&["textarea"], "wrap", &["white-space"], |value| keyword(value, &[("off", "pre")])),
];

const SVG_PROPERTIES: &str = "color direction display fill fill-opacity fill-rule font-family font-size font-style \
    font-weight letter-spacing opacity overflow pointer-events stroke stroke-dasharray stroke-dashoffset stroke-linecap \
    stroke-linejoin stroke-miterlimit stroke-opacity stroke-width visibility \
    alignment-baseline dominant-baseline text-anchor word-spacing";

fn html_hints<'a>(tag: &'a str, attribute: &'a str) -> impl Iterator<Item = &'static Hint> + 'a {
    HTML_HINTS.iter().filter(move |hint| hint.1 == attribute && (hint.0.is_empty() || hint.0.contains(&tag)))
}

fn is_hint(element: &Element, attribute: &str) -> bool {
    match element.name.ns {
        ns!(html) => html_hints(&element.name.local, attribute).next().is_some(),
        ns!(svg) if matches!(attribute, "width" | "height") => element.name.local == local_name!("svg"),
        ns!(svg) => SVG_PROPERTIES.split(' ').any(|property| property == attribute),
        _ => false,
    }
}

fn own_hints(element: &Element) -> Vec<(&str, String)> {
    let mut hints = Vec::new();
    let is_image_button =
        element.attribute(&local_name!("type")).is_some_and(|kind| kind.eq_ignore_ascii_case("image"));
    for attribute in element.attributes.iter().filter(|attribute| attribute.name.ns == ns!()) {
        let name = &*attribute.name.local;
        if element.name.ns == ns!(svg) {
            hints.extend(is_hint(element, name).then(|| (name, attribute.value.clone())));
            continue;
        }
        for &(tags, _, properties, read) in html_hints(&element.name.local, name) {
            let applies = tags.is_empty() || element.name.local != local_name!("input") || is_image_button;
            if let Some(value) = read(attribute.value.trim_ascii()).filter(|_| applies) {
                hints.extend(properties.iter().map(|&property| (property, value.clone())));
            }
        }
    }
    if matches!(element.name.local, local_name!("img") | local_name!("video")) {
        let size = |name| dimension(element.attribute(&name)?)?.strip_suffix("px").map(String::from);
        let ratio = size(local_name!("width")).zip(size(local_name!("height")));
        hints.extend(ratio.map(|(width, height)| ("aspect-ratio", format!("auto {width} / {height}"))));
    }
    hints
}

impl Dom {
    pub(crate) fn update_presentational_hints(&mut self, id: NodeId, changed: &QualName) {
        if self[id].is_html(&local_name!("table")) && matches!(&*changed.local, "border" | "cellpadding") {
            self.hint_restyle(id, RestyleHint::restyle_subtree());
        }
        if changed.ns == ns!() && is_hint(self.element(id), &changed.local) {
            let declarations = self.parse_hints(id, own_hints(self.element(id)));
            self.element_mut(id).rare_mut().presentational_hints = declarations;
            self.hint_restyle(id, RestyleHint::RESTYLE_SELF);
        }
    }

    pub(super) fn presentational_hints(&self, id: NodeId) -> impl Iterator<Item = Declarations> {
        let own = self.element(id).rare.as_ref().and_then(|rare| rare.presentational_hints.clone());
        let direction =
            (self.direction_keyword(id) == Some("auto")).then(|| if self.is_right_to_left(id) { "rtl" } else { "ltr" });
        let direction = direction.and_then(|direction| self.parse_hints(id, vec![("direction", direction.into())]));
        self.hints_from_table(id).into_iter().chain(own).chain(direction)
    }

    fn hints_from_table(&self, cell: NodeId) -> Option<Declarations> {
        self[cell].html_tag().filter(|&tag| matches!(*tag, local_name!("td") | local_name!("th")))?;
        let table = &self[self.ancestors(cell).find(|&ancestor| self[ancestor].is_html(&local_name!("table")))?];
        let padding = table.attribute(&local_name!("cellpadding")).and_then(pixels).map(|value| ("padding", value));
        let border = table.attribute(&local_name!("border")).filter(|&width| integer(width) != Some(0));
        self.parse_hints(cell, padding.into_iter().chain(border.map(|_| ("border", "1px inset gray".into()))).collect())
    }

    /// Parses each value on its own, so that one cannot declare a second property.
    fn parse_hints(&self, id: NodeId, hints: Vec<(&str, String)>) -> Option<Declarations> {
        let mut block = PropertyDeclarationBlock::new();
        let lowered =
            hints.iter().flat_map(|(name, value)| super::expand(name, value).unwrap_or_else(|| vec![(name, value)]));
        for (property, value) in lowered {
            let mut parsed = SourcePropertyDeclaration::default();
            let outcome = style::properties::parse_one_declaration_into(
                &mut parsed,
                PropertyId::parse_enabled_for_all_content(property).ok()?,
                value,
                Origin::Author,
                &self.document(id).base_url,
                None,
                ParsingMode::ALLOW_UNITLESS_LENGTH,
                QuirksMode::NoQuirks,
                CssRuleType::Style,
            );
            if outcome.is_ok() {
                block.extend(parsed.drain(), Importance::Normal);
            }
        }
        (!block.is_empty()).then(|| Arc::new(self.style_lock().wrap(block)))
    }
}

/// <https://html.spec.whatwg.org/#rules-for-parsing-a-list-of-dimensions>
fn tracks(text: &str) -> Option<String> {
    let track = |part: &str| match (integer(part), part.trim_ascii().chars().last()) {
        (share, Some('*')) => format!("{}fr", share.unwrap_or(1)),
        (share, Some('%')) => format!("minmax(0, {}%)", share.unwrap_or(0)),
        (length, _) => format!("{}px", length.unwrap_or(0)),
    };
    Some(text.split(',').map(track).collect::<Vec<_>>().join(" "))
}

fn verbatim(text: &str) -> Option<String> {
    Some(text.into())
}

fn keyword(text: &str, values: &[(&str, &str)]) -> Option<String> {
    values.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, value)| value.into())
}

fn side(text: &str) -> Option<String> {
    keyword(text, &[("left", "left"), ("right", "right")])
}

fn block_alignment(text: &str) -> Option<String> {
    let legacy = side(text).or_else(|| keyword(text, &[("center", "center"), ("middle", "center")]));
    legacy.map(|side| format!("-webkit-{side}")).or_else(|| verbatim(text))
}

fn embedded_alignment(text: &str) -> Option<String> {
    let middle = ["middle", "center", "absmiddle", "abscenter"].map(|name| (name, "middle"));
    keyword(text, &middle)
        .or_else(|| keyword(text, &[("top", "top"), ("texttop", "text-top"), ("absbottom", "bottom")]))
}

fn list_style(text: &str) -> Option<String> {
    match text {
        "1" => verbatim("decimal"),
        "a" => verbatim("lower-alpha"),
        "A" => verbatim("upper-alpha"),
        "i" => verbatim("lower-roman"),
        "I" => verbatim("upper-roman"),
        _ => keyword(text, &["none", "disc", "circle", "square"].map(|name| (name, name))),
    }
}

/// <https://html.spec.whatwg.org/#rules-for-parsing-non-negative-integers>
fn integer(text: &str) -> Option<u32> {
    let digits = text.trim_ascii_start().trim_start_matches('+');
    digits[..digits.find(|c: char| !c.is_ascii_digit()).unwrap_or(digits.len())].parse().ok()
}

fn pixels(text: &str) -> Option<String> {
    Some(format!("{}px", integer(text)?))
}

/// <https://html.spec.whatwg.org/#rules-for-parsing-dimension-values>
fn dimension(text: &str) -> Option<String> {
    let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    Some(format!("{}{}", number.parse::<f32>().ok()?, if rest.starts_with('%') { "%" } else { "px" }))
}

fn nonzero_dimension(text: &str) -> Option<String> {
    dimension(text).filter(|value| !matches!(&**value, "0px" | "0%"))
}

/// <https://html.spec.whatwg.org/#rules-for-parsing-a-legacy-font-size>
fn font_size(text: &str) -> Option<String> {
    const SIZES: [&str; 7] = ["x-small", "small", "medium", "large", "x-large", "xx-large", "xxx-large"];
    let size = match text.strip_prefix('-') {
        Some(steps) => 3u32.saturating_sub(integer(steps)?),
        None => integer(text)?.saturating_add(if text.starts_with('+') { 3 } else { 0 }),
    };
    verbatim(SIZES[size.clamp(1, 7) as usize - 1])
}

/// <https://html.spec.whatwg.org/#rules-for-parsing-a-legacy-colour-value>
fn color(text: &str) -> Option<String> {
    if text.is_empty() || text.eq_ignore_ascii_case("transparent") {
        return None;
    }
    let digits = text.strip_prefix('#').unwrap_or(text);
    let is_short = text.len() == 4 && digits.len() == 3 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    if is_short || cssparser::color::parse_named_color(text).is_ok() {
        return verbatim(text);
    }
    let digit = |unit: u16| char::from_u32(unit.into()).and_then(|c| c.to_digit(16)).unwrap_or(0);
    let mut digits: Vec<u32> = digits.encode_utf16().take(128).map(digit).collect();
    let length = digits.len().div_ceil(3).max(1);
    digits.resize(length * 3, 0);
    let mut start = length.saturating_sub(8);
    while length - start > 2 && digits.chunks(length).all(|channel| channel[start] == 0) {
        start += 1;
    }
    let channel =
        |digits: &[u32]| digits[start..].iter().take(2).fold(0, |value, digit| value * 16 + digit).to_string();
    Some(format!("rgb({})", digits.chunks(length).map(channel).collect::<Vec<_>>().join(",")))
}
