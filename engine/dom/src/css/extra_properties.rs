//! Properties that Stylo knows only in Gecko. They reach it as registered custom properties with reserved names.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use style::Atom;
use style::properties::ComputedValues;
use style_traits::ToCss;

pub const EXTRA_PREFIX: &str = "--tine-";

const ANY: &str = "*";
const LENGTH: &str = "<length>";
const INSET: &str = "<length-percentage> | auto";

/// Each is `Variant: name, initial value, syntax, whether it is inherited;`.
macro_rules! extras {
    ($($variant:ident: $name:literal, $initial:literal, $syntax:expr, $inherits:literal;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Extra { $($variant),* }

        const LONGHANDS: &[(Extra, &str, &str, &str, bool)] = &[$((Extra::$variant, $name, $initial, $syntax, $inherits)),*];
    };
}

extras! {
    AccentColor: "accent-color", "auto", ANY, true;
    BreakAfter: "break-after", "auto", ANY, false;
    BreakBefore: "break-before", "auto", ANY, false;
    BreakInside: "break-inside", "auto", ANY, false;
    ContainIntrinsicHeight: "contain-intrinsic-height", "none", ANY, false;
    ContainIntrinsicWidth: "contain-intrinsic-width", "none", ANY, false;
    ContentVisibility: "content-visibility", "visible", ANY, false;
    FieldSizing: "field-sizing", "fixed", ANY, false;
    LineClamp: "-webkit-line-clamp", "none", ANY, false;
    OverflowAnchor: "overflow-anchor", "auto", ANY, false;
    PrintColorAdjust: "print-color-adjust", "economy", ANY, true;
    ScrollMarginBottom: "scroll-margin-bottom", "0px", LENGTH, false;
    ScrollMarginLeft: "scroll-margin-left", "0px", LENGTH, false;
    ScrollMarginRight: "scroll-margin-right", "0px", LENGTH, false;
    ScrollMarginTop: "scroll-margin-top", "0px", LENGTH, false;
    ScrollPaddingBottom: "scroll-padding-bottom", "auto", INSET, false;
    ScrollPaddingLeft: "scroll-padding-left", "auto", INSET, false;
    ScrollPaddingRight: "scroll-padding-right", "auto", INSET, false;
    ScrollPaddingTop: "scroll-padding-top", "auto", INSET, false;
    ScrollSnapAlign: "scroll-snap-align", "none", ANY, false;
    ScrollSnapType: "scroll-snap-type", "none", ANY, false;
    TextFillColor: "-webkit-text-fill-color", "currentcolor", ANY, true;
    // Of SVG.
    ClipRule: "clip-rule", "nonzero", ANY, true;
    DominantBaseline: "dominant-baseline", "auto", ANY, true;
    MarkerEnd: "marker-end", "none", ANY, true;
    MarkerMid: "marker-mid", "none", ANY, true;
    MarkerStart: "marker-start", "none", ANY, true;
    PaintOrder: "paint-order", "normal", ANY, true;
    StopColor: "stop-color", "rgb(0, 0, 0)", ANY, false;
    StopOpacity: "stop-opacity", "1", ANY, false;
    TextAnchor: "text-anchor", "start", ANY, true;
    TransformBox: "transform-box", "view-box", ANY, false;
    // The values of these that Stylo lacks.
    SvgPointerEvents: "+pointer-events", "auto", ANY, true;
    BackgroundClip: "+background-clip", "border-box", ANY, false;
    // The descriptors of `@page`, which the root element takes.
    PageSize: "+size", "auto", ANY, false;
    PageMarginBottom: "+margin-bottom", "auto", INSET, false;
    PageMarginLeft: "+margin-left", "auto", INSET, false;
    PageMarginRight: "+margin-right", "auto", INSET, false;
    PageMarginTop: "+margin-top", "auto", INSET, false;
}

/// Shorthands and aliases. Logical sides are those of text that runs from left to right.
#[rustfmt::skip]
const SHORTHANDS: &[(&str, &[&str])] = &[
    ("container", &["container-name", "container-type"]),
    ("contain-intrinsic-size", &["contain-intrinsic-width", "contain-intrinsic-height"]),
    ("page-break-after", &["break-after"]),
    ("page-break-before", &["break-before"]),
    ("page-break-inside", &["break-inside"]),
    ("scroll-margin", &["scroll-margin-top", "scroll-margin-right", "scroll-margin-bottom", "scroll-margin-left"]),
    ("scroll-margin-block", &["scroll-margin-top", "scroll-margin-bottom"]),
    ("scroll-margin-block-end", &["scroll-margin-bottom"]),
    ("scroll-margin-block-start", &["scroll-margin-top"]),
    ("scroll-margin-inline", &["scroll-margin-left", "scroll-margin-right"]),
    ("scroll-margin-inline-end", &["scroll-margin-right"]),
    ("scroll-margin-inline-start", &["scroll-margin-left"]),
    ("scroll-padding", &["scroll-padding-top", "scroll-padding-right", "scroll-padding-bottom", "scroll-padding-left"]),
    ("scroll-padding-block", &["scroll-padding-top", "scroll-padding-bottom"]),
    ("scroll-padding-block-end", &["scroll-padding-bottom"]),
    ("scroll-padding-block-start", &["scroll-padding-top"]),
    ("scroll-padding-inline", &["scroll-padding-left", "scroll-padding-right"]),
    ("scroll-padding-inline-end", &["scroll-padding-right"]),
    ("scroll-padding-inline-start", &["scroll-padding-left"]),
    ("text-wrap", &["text-wrap-mode"]),
    ("-webkit-print-color-adjust", &["print-color-adjust"]),
];

const PAGE_MARGINS: [&str; 4] = ["+margin-top", "+margin-right", "+margin-bottom", "+margin-left"];

/// A name that starts with `+` is not that of a property of its own.
fn reserved(name: &str) -> String {
    format!("{EXTRA_PREFIX}{}", name.replace('+', "_"))
}

impl Extra {
    pub fn named(name: &str) -> Option<Extra> {
        LONGHANDS.iter().find(|entry| entry.1 == name).map(|entry| entry.0)
    }

    pub fn name(self) -> &'static str {
        LONGHANDS[self as usize].1
    }

    pub fn initial(self) -> &'static str {
        LONGHANDS[self as usize].2
    }

    /// Its computed value.
    pub fn of(self, style: &ComputedValues) -> Cow<'_, str> {
        static NAMES: LazyLock<Vec<Atom>> =
            LazyLock::new(|| LONGHANDS.iter().map(|entry| reserved(entry.1)[2..].into()).collect());
        let all = style.custom_properties();
        let map = if LONGHANDS[self as usize].4 { &all.inherited } else { &all.non_inherited };
        match map.get(&NAMES[self as usize]).map(|value| (value, value.as_universal())) {
            Some((_, Some(text))) => text.css.trim_ascii().into(),
            Some((value, None)) => value.to_css_string().into(),
            None => self.initial().into(),
        }
    }
}

/// The names that script can use, of longhands and then of shorthands.
pub fn extra_names() -> impl Iterator<Item = &'static str> {
    let longhands = LONGHANDS.iter().map(|entry| entry.1).filter(|name| !name.starts_with('+'));
    longhands.chain(SHORTHANDS.iter().map(|entry| entry.0))
}

/// The names that Stylo has for the longhands of a property, if it does not know the property.
pub fn stand_ins(name: &str) -> Option<&'static [String]> {
    static ALL: LazyLock<FxHashMap<&str, Vec<String>>> = LazyLock::new(|| {
        let own = |name: &&str| Extra::named(name).map_or_else(|| (*name).into(), |_| reserved(name));
        let shorthands = SHORTHANDS.iter().copied().chain([("+margin", &PAGE_MARGINS[..])]);
        let longhands = LONGHANDS.iter().map(|entry| (entry.1, vec![reserved(entry.1)]));
        longhands.chain(shorthands.map(|(name, parts)| (name, parts.iter().map(own).collect()))).collect()
    });
    ALL.get(name).map(Vec::as_slice)
}

/// The declarations that have the effect of one that Stylo would drop.
pub fn expand<'a>(name: &str, value: &'a str) -> Option<Vec<(&'static str, &'a str)>> {
    let value = value.trim_ascii();
    let names = match (name, value) {
        ("writing-mode", "sideways-rl") => return Some(vec![("writing-mode", "vertical-rl")]),
        ("word-break", "break-word") => return Some(vec![("overflow-wrap", "anywhere")]),
        ("pointer-events", "" | "auto" | "none" | "inherit" | "initial" | "unset" | "revert") => return None,
        ("pointer-events", _) if !value.contains('(') => {
            return Some(vec![("pointer-events", "auto"), (partial_stand_in(name)?, value)]);
        }
        ("background-clip" | "-webkit-background-clip", "text") => stand_ins("+background-clip")?,
        _ => stand_ins(name)?,
    };
    let values = match (name, value) {
        ("container", _) => value.split_once('/').map_or(vec![value, "normal"], |(name, kind)| vec![name, kind]),
        ("contain-intrinsic-size", _) => components(value).into_iter().filter(|&part| part != "auto").collect(),
        ("text-wrap", "balance" | "pretty" | "stable" | "auto") => vec!["wrap"],
        ("page-break-after" | "page-break-before", "always") => vec!["page"],
        _ if names.len() == 1 => vec![value],
        _ => components(value),
    };
    let nth = |index: usize| values.get(index).or(values.get(index % 2)).or(values.first()).copied().unwrap_or("");
    Some(names.iter().enumerate().map(|(index, name)| (&**name, nth(index))).collect())
}

/// The stand-in for those values of a property that Stylo lacks, which goes with the property itself.
pub fn partial_stand_in(name: &str) -> Option<&'static str> {
    let own = match name {
        "pointer-events" => "+pointer-events",
        "background-clip" | "-webkit-background-clip" => "+background-clip",
        _ => return None,
    };
    Some(&stand_ins(own)?[0])
}

/// The value of a shorthand, from those of its longhands.
pub fn contract(name: &str, mut values: Vec<String>) -> String {
    while values.len() > 1 && values.last() == values.get(values.len().saturating_sub(3)) {
        values.pop();
    }
    match name {
        _ if values.iter().any(String::is_empty) => String::new(),
        "container" => values.join(" / ").trim_end_matches(" / normal").into(),
        "page-break-after" | "page-break-before" if values == ["page"] => "always".into(),
        _ => values.join(" "),
    }
}

/// Splits a value at the spaces outside brackets.
fn components(value: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_gap = |character: char| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0 && character.is_ascii_whitespace()
    };
    value.split(is_gap).filter(|part| !part.is_empty()).collect()
}

/// Gives the properties their own names back in what Stylo has serialised.
pub fn restore_names(css: String) -> String {
    if css.contains(EXTRA_PREFIX) {
        css.replace(&format!("pointer-events: auto; {}", reserved("+pointer-events")), "pointer-events")
            .replace(&reserved("+"), "")
            .replace(EXTRA_PREFIX, "")
    } else {
        css
    }
}

pub(super) fn registrations() -> String {
    LONGHANDS.iter().fold(String::new(), |mut css, &(_, name, initial, syntax, inherits)| {
        let initial = if syntax == ANY { String::new() } else { format!("initial-value:{initial}") };
        let _ = write!(css, "@property {}{{syntax:'{syntax}';inherits:{inherits};{initial}}}", reserved(name));
        css
    })
}
