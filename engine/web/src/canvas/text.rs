//! <https://html.spec.whatwg.org/#drawing-text-to-the-bitmap>

use kurbo::{Affine, Rect, Vec2};
use peniko::Fill;
use rustc_hash::FxHashMap;
use style::properties::{PropertyDeclaration, parse_style_attribute, style_structs};
use style::stylesheets::CssRuleType;
use style::values::{computed, specified};
use style_traits::ToCss;
use tine_layout::fonts::{Fonts, Metrics, Setting, TextLine};
use tine_layout::scene::Figure;

use super::context::Context2D;
use super::styles::style_of;
use crate::font_loading::FontFaceSet;
use crate::prelude::*;

const DEFAULT_SIZE: f32 = 10.0;
const MAX_KNOWN_FONTS: usize = 256;

#[derive(Enumeration, Clone, Copy, Default, PartialEq)]
pub(super) enum CanvasTextAlign {
    #[default]
    Start,
    End,
    Left,
    Right,
    Center,
}

#[derive(Enumeration, Clone, Copy, Default)]
pub(super) enum CanvasTextBaseline {
    Top,
    Hanging,
    Middle,
    #[default]
    Alphabetic,
    Ideographic,
    Bottom,
}

#[derive(Enumeration, Clone, Copy, Default)]
pub(super) enum CanvasDirection {
    Ltr,
    Rtl,
    #[default]
    Inherit,
}

#[derive(Enumeration, Clone, Copy, Default, PartialEq)]
pub(super) enum CanvasFontKerning {
    #[default]
    Auto,
    Normal,
    None,
}

/// The pixels in each unit, and the font sizes in it.
#[rustfmt::skip]
const UNITS: [(&str, f32, f32); 12] = [
    ("px", 1.0, 0.0), ("pt", 4.0 / 3.0, 0.0), ("pc", 16.0, 0.0), ("in", 96.0, 0.0), ("cm", 96.0 / 2.54, 0.0),
    ("mm", 9.6 / 2.54, 0.0), ("q", 2.4 / 2.54, 0.0), ("rem", 16.0, 0.0), ("em", 0.0, 1.0), ("ex", 0.0, 0.5),
    ("ch", 0.0, 0.5), ("%", 0.0, 0.01),
];

#[rustfmt::skip]
const SIZE_KEYWORDS: [(&str, &str); 10] = [
    ("xx-small", "9px"), ("x-small", "10px"), ("small", "13px"), ("medium", "16px"), ("large", "18px"),
    ("x-large", "24px"), ("xx-large", "32px"), ("xxx-large", "48px"), ("larger", "120%"), ("smaller", "83.333%"),
];

/// A number, and the index of its unit.
#[derive(Clone, Copy, Default)]
pub(super) struct Spacing(f32, usize);

impl Spacing {
    pub fn parse(text: &str) -> Option<Spacing> {
        let text = text.trim_ascii().to_ascii_lowercase();
        let mut units = UNITS.iter().enumerate();
        let found = units.find_map(|(index, unit)| Some(Spacing(text.strip_suffix(unit.0)?.parse().ok()?, index)));
        found.filter(|length| length.0.is_finite())
    }

    pub fn text(self) -> String {
        format!("{}{}", self.0, UNITS[self.1].0)
    }

    fn is_relative(self) -> bool {
        UNITS[self.1].2 != 0.0
    }

    fn pixels(self, font_size: f32) -> f32 {
        self.0 * (UNITS[self.1].1 + UNITS[self.1].2 * font_size)
    }
}

pub(super) struct CanvasFont {
    /// As `font` shows it.
    pub text: String,
    style: style_structs::Font,
    depends_on_element: bool,
}

impl CanvasFont {
    fn parse(text: &str, inherited_size: impl FnOnce() -> f32) -> Option<CanvasFont> {
        let (context, quirks) = (crate::css::syntax::context(), tine_dom::QuirksMode::NoQuirks);
        let block = parse_style_attribute(&format!("font:{text}"), context.url_data, None, quirks, CssRuleType::Style);
        let (mut style, mut size) = (style_structs::Font::initial_values(), None);
        for declaration in block.declarations().iter().filter(|_| !text.contains([';', '!'])) {
            match declaration {
                PropertyDeclaration::FontFamily(specified::FontFamily::Values(list)) => {
                    style.font_family.families = list.clone()
                }
                PropertyDeclaration::FontWeight(specified::FontWeight::Absolute(weight)) => {
                    style.font_weight = weight.compute()?
                }
                PropertyDeclaration::FontWeight(specified::FontWeight::Bolder) => {
                    style.font_weight = computed::FontWeight::BOLD
                }
                PropertyDeclaration::FontStyle(slant) if *slant != specified::FontStyle::normal() => {
                    style.font_style = computed::FontStyle::ITALIC
                }
                PropertyDeclaration::FontSize(given) => {
                    let given = given.to_css_string();
                    let keyword = SIZE_KEYWORDS.iter().find(|keyword| keyword.0 == given);
                    size = Spacing::parse(
                        keyword.map_or(given.trim_start_matches("calc(").trim_end_matches(')'), |own| own.1),
                    );
                }
                _ => {}
            }
        }
        let depends_on_element = size?.is_relative();
        let size =
            computed::NonNegativeLength::new(size?.pixels(if depends_on_element { inherited_size() } else { 0.0 }));
        (style.font_size.computed_size, style.font_size.used_size) = (size, size);
        style.compute_font_hash();
        let weight = match style.font_weight.value() {
            400.0 => String::new(),
            700.0 => "bold ".into(),
            weight => format!("{weight} "),
        };
        let slant = if style.font_style == computed::FontStyle::ITALIC { "italic " } else { "" };
        let text = format!("{slant}{weight}{} {}", size.to_css_string(), style.font_family.to_css_string());
        Some(CanvasFont { text, style, depends_on_element })
    }
}

#[derive(Clone, Default)]
pub(super) struct TextState {
    pub font: Option<Rc<CanvasFont>>,
    pub align: CanvasTextAlign,
    pub baseline: CanvasTextBaseline,
    pub direction: CanvasDirection,
    pub kerning: CanvasFontKerning,
    pub letter_spacing: Spacing,
    pub word_spacing: Spacing,
}

impl TextState {
    pub fn font(&self) -> Rc<CanvasFont> {
        static DEFAULT: Local<Rc<CanvasFont>> =
            Local::new(|| Rc::new(CanvasFont::parse("10px sans-serif", || DEFAULT_SIZE).expect("the font is valid")));
        self.font.clone().unwrap_or_else(|| DEFAULT.get().clone())
    }
}

/// A text that has been set, with the way from the point that it is aligned at to its start on the baseline.
#[derive(Native)]
pub struct TextMetrics {
    line: TextLine,
    font: Metrics,
    offset: Vec2,
}

impl TextMetrics {
    fn ink(&self) -> Rect {
        self.line.runs.iter().filter_map(|run| run.ink()).reduce(|a, b| a.union(b)).unwrap_or_default() + self.offset
    }
}

getters!(TextMetrics, |text| {
    width: text.line.width,
    actualBoundingBoxLeft: -text.ink().x0,
    actualBoundingBoxRight: text.ink().x1,
    actualBoundingBoxAscent: -text.ink().y0,
    actualBoundingBoxDescent: text.ink().y1,
    fontBoundingBoxAscent: f64::from(text.font.ascent) - text.offset.y,
    fontBoundingBoxDescent: f64::from(text.font.descent) + text.offset.y,
    hangingBaseline: f64::from(text.font.ascent * 0.8) - text.offset.y,
    alphabeticBaseline: -text.offset.y,
    ideographicBaseline: -f64::from(text.font.descent) - text.offset.y,
});

impl Context2D {
    pub(super) fn parse_font(&self, text: String) -> Option<Rc<CanvasFont>> {
        static KNOWN: Local<RefCell<FxHashMap<String, Rc<CanvasFont>>>> = Local::new(RefCell::default);
        if let Some(known) = KNOWN.get().borrow().get(&text) {
            return Some(known.clone());
        }
        let inherited = || self.element().and_then(|element| style_of(&element));
        let size = || inherited().map_or(DEFAULT_SIZE, |style| style.get_font().font_size.computed_size().px());
        let (font, mut known) = (Rc::new(CanvasFont::parse(&text, size)?), KNOWN.get().borrow_mut());
        if known.len() == MAX_KNOWN_FONTS {
            known.clear();
        }
        known.extend((!font.depends_on_element).then(|| (text, font.clone())));
        Some(font)
    }

    pub(super) fn is_rtl(&self) -> bool {
        match self.state.borrow().text.direction {
            CanvasDirection::Ltr => false,
            CanvasDirection::Rtl => true,
            CanvasDirection::Inherit => {
                let style = self.element().and_then(|element| dom().style(element.id));
                style.is_some_and(|style| !style.writing_mode.is_bidi_ltr())
            }
        }
    }

    fn draw_text(&self, realm: Realm, text: &str, at: Vec2, max_width: Option<f64>, rule: Option<Fill>) {
        if at.is_finite() && max_width.is_none_or(|width| width > 0.0) {
            let TextMetrics { line, offset, .. } = self.measure_text(realm, text);
            let squeeze = max_width.map_or(1.0, |width| (width / f64::from(line.width)).min(1.0));
            let space = Affine::translate(at) * Affine::scale_non_uniform(squeeze, 1.0) * Affine::translate(offset);
            self.paint(line.runs.into_iter().map(Figure::Text), rule, space);
        }
    }
}

#[interface]
impl Context2D {
    fn fill_text(&self, realm: Realm, text: &str, x: f64, y: f64, max_width: Option<f64>) {
        self.draw_text(realm, text, Vec2::new(x, y), max_width, Some(Fill::NonZero));
    }

    fn stroke_text(&self, realm: Realm, text: &str, x: f64, y: f64, max_width: Option<f64>) {
        self.draw_text(realm, text, Vec2::new(x, y), max_width, None);
    }

    /// <https://html.spec.whatwg.org/#text-preparation-algorithm>
    fn measure_text(&self, realm: Realm, text: &str) -> TextMetrics {
        static INSTALLED: Local<Rc<Fonts>> = Local::new(Rc::default);
        let faces = realm.global_native::<Window>().map(|window| FontFaceSet::of(&window));
        let fonts = faces.as_ref().map_or_else(|| INSTALLED.get().clone(), |faces| faces.fonts());
        let (state, is_rtl) = (self.state.borrow().text.clone(), self.is_rtl());
        let style = &state.font().style;
        let (list, size) = (fonts.list(style), style.font_size.used_size().px());
        let setting = Setting {
            is_rtl,
            letter_spacing: state.letter_spacing.pixels(size),
            word_spacing: state.word_spacing.pixels(size),
            skips_kerning: state.kerning == CanvasFontKerning::None,
        };
        let (line, font) =
            (list.set_line(&text.replace(|c: char| c.is_ascii_whitespace(), " "), setting), list.metrics());
        faces.into_iter().for_each(|faces| faces.load_wanted());
        let share = match state.align {
            CanvasTextAlign::Left => 0.0,
            CanvasTextAlign::Center => 0.5,
            CanvasTextAlign::Right => 1.0,
            side => f32::from((side == CanvasTextAlign::Start) == is_rtl),
        };
        let drop = match state.baseline {
            CanvasTextBaseline::Top => font.em_ascent,
            CanvasTextBaseline::Hanging => font.ascent * 0.8,
            CanvasTextBaseline::Middle => font.em_ascent - size / 2.0,
            CanvasTextBaseline::Alphabetic => 0.0,
            CanvasTextBaseline::Ideographic => -font.descent,
            CanvasTextBaseline::Bottom => font.em_ascent - size,
        };
        TextMetrics { offset: Vec2::new((-line.width * share).into(), drop.into()), line, font }
    }
}
