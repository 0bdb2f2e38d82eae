//! Which font draws a character: <https://drafts.csswg.org/css-fonts/#font-matching-algorithm>

mod face;
mod run;
mod system;

use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

use fontique::FontStyle;
use rustc_hash::FxHashMap;
use style::device::servo::FontMetricsProvider;
use style::font_metrics::FontMetrics;
use style::properties::style_structs;
use style::values::computed::font::{GenericFontFamily, QueryFontMetricsFlags, SingleFontFamily};
use style::values::computed::{self, Length};

pub use self::face::{Face, Font, Glyph, Metrics};
pub use self::run::{GlyphRun, PlacedGlyph, Setting, TextLine, Typeface, is_invisible};
use self::system::SYSTEM;

/// What text is drawn in when none of its families exists.
const STANDARD_FAMILY: &str = "times new roman";

/// A face that a page has declared.
pub struct WebFace {
    /// In lower case.
    pub family: String,
    pub weights: RangeInclusive<f32>,
    pub is_italic: bool,
    pub characters: Vec<RangeInclusive<u32>>,
    /// `None` until it has loaded.
    pub face: RefCell<Option<Arc<Face>>>,
    /// Set when text would be drawn with it.
    pub is_wanted: Cell<bool>,
}

impl WebFace {
    pub fn is_for(&self, character: char) -> bool {
        self.characters.is_empty() || self.characters.iter().any(|range| range.contains(&character.into()))
    }

    /// The faces of a family that suit a weight and slant best, the last declared first.
    pub fn best<'a>(faces: &'a [Rc<WebFace>], family: &str, weight: f32, is_italic: bool) -> Vec<&'a Rc<WebFace>> {
        let distance = |face: &WebFace| {
            let nearest = weight.max(*face.weights.start()).min(*face.weights.end());
            let is_preferred = if weight > 500.0 { nearest >= weight } else { nearest <= weight };
            let is_regular = (400.0..=500.0).contains(&weight) && (weight..=500.0).contains(&nearest);
            (face.is_italic != is_italic, !is_regular, !is_preferred, (nearest - weight).abs() as u32)
        };
        let members = faces.iter().rev().filter(|face| face.family == family);
        let least = members.clone().map(|face| distance(face)).min();
        members.filter(|face| Some(distance(face)) == least).collect()
    }
}

/// The fonts of one style, in order of preference.
pub struct FontList {
    candidates: Vec<Candidate>,
    /// Gives lines their height. `None` on a machine without fonts.
    pub primary: Option<Rc<Font>>,
    fallbacks: RefCell<FxHashMap<char, Option<Rc<Font>>>>,
    size: f32,
    weight: f32,
    slant: FontStyle,
}

struct Candidate {
    font: Option<Rc<Font>>,
    web: Option<Rc<WebFace>>,
}

impl FontList {
    fn new(style: &style_structs::Font, size: f32, web_faces: &[Rc<WebFace>]) -> FontList {
        let (weight, is_italic) = (style.font_weight.value(), style.font_style != computed::FontStyle::NORMAL);
        let slant = if is_italic { FontStyle::Italic } else { FontStyle::Normal };
        let mut candidates = Vec::new();
        for name in style.font_family.families.iter().map(family_name).chain([STANDARD_FAMILY.into(), "sans".into()]) {
            let declared = WebFace::best(web_faces, &name, weight, is_italic);
            if declared.is_empty() {
                let face = SYSTEM.family(&name).and_then(|family| family.face(weight, slant));
                let font = face.and_then(|face| Font::new(face, size, weight, slant));
                candidates.extend(font.map(|font| Candidate { font: Some(Rc::new(font)), web: None }));
            }
            candidates.extend(declared.into_iter().map(|web| {
                let slant = if web.is_italic { FontStyle::Normal } else { slant };
                let font = web.face.borrow().as_ref().and_then(|face| Font::new(face, size, weight, slant));
                Candidate { font: font.map(Rc::new), web: Some(web.clone()) }
            }));
        }
        let with_space = |candidate: &&Candidate| candidate.web.as_ref().is_none_or(|web| web.is_for(' '));
        let primary = candidates.iter().filter(with_space).find_map(|candidate| candidate.font.clone());
        FontList { candidates, primary, fallbacks: RefCell::default(), size, weight, slant }
    }

    pub fn metrics(&self) -> Metrics {
        self.primary.as_ref().map(|font| font.metrics).unwrap_or_default()
    }

    pub fn font_for(&self, character: char) -> Option<Rc<Font>> {
        for Candidate { font, web } in &self.candidates {
            match web {
                Some(web) if !web.is_for(character) => continue,
                Some(web) => web.is_wanted.set(true),
                None => {}
            }
            if let Some(font) = font.as_ref().filter(|font| font.covers(character)) {
                return Some(font.clone());
            }
        }
        let mut fallbacks = self.fallbacks.borrow_mut();
        if let Some(known) = fallbacks.get(&character) {
            return known.clone();
        }
        let mut faces = SYSTEM.families().iter().filter_map(|family| family.face(self.weight, self.slant));
        let font = faces.find(|face| face.covers(character)).and_then(|face| {
            let made = Font::new(face, self.size, self.weight, self.slant)?;
            let same = fallbacks.values().flatten().find(|font| font.typeface.data == made.typeface.data).cloned();
            Some(same.unwrap_or_else(|| Rc::new(made)))
        });
        fallbacks.entry(character).or_insert(font.or_else(|| self.primary.clone())).clone()
    }
}

fn family_name(family: &SingleFontFamily) -> String {
    match family {
        SingleFontFamily::FamilyName(family) => family.name.to_lowercase(),
        SingleFontFamily::Generic(GenericFontFamily::SansSerif) => "arial".into(),
        SingleFontFamily::Generic(GenericFontFamily::Monospace) => "monospace".into(),
        SingleFontFamily::Generic(GenericFontFamily::SystemUi) => "sans".into(),
        SingleFontFamily::Generic(_) => STANDARD_FAMILY.into(),
    }
}

/// The installed families that a style names, as a CSS list of their own names.
pub(crate) fn installed_families(style: &style_structs::Font) -> String {
    let names = style.font_family.families.iter().map(family_name).chain([STANDARD_FAMILY.into()]);
    names.filter_map(|name| Some(format!("'{}'", SYSTEM.family(&name)?.name()))).collect::<Vec<_>>().join(",")
}

/// The regular face of an installed family, for `local()`.
pub fn installed_face(family: &str) -> Option<Arc<Face>> {
    SYSTEM.family(&family.to_lowercase())?.face(400.0, FontStyle::Normal).cloned()
}

/// The fonts of one document.
#[derive(Default)]
pub struct Fonts {
    web_faces: Vec<Rc<WebFace>>,
    lists: RefCell<FxHashMap<(u64, u32), Rc<FontList>>>,
}

impl Fonts {
    pub fn new(web_faces: Vec<Rc<WebFace>>) -> Fonts {
        Fonts { web_faces, lists: RefCell::default() }
    }

    pub fn list(&self, style: &style_structs::Font) -> Rc<FontList> {
        let size = style.font_size.used_size().px().min(10_000.0);
        let mut lists = self.lists.borrow_mut();
        let create = || Rc::new(FontList::new(style, size, &self.web_faces));
        lists.entry((style.hash, size.to_bits())).or_insert_with(create).clone()
    }
}

#[derive(Debug)]
struct SystemMetrics;

impl FontMetricsProvider for SystemMetrics {
    fn query_font_metrics(
        &self,
        _is_vertical: bool,
        style: &style_structs::Font,
        size: Length,
        _: QueryFontMetricsFlags,
    ) -> FontMetrics {
        let list = FontList::new(style, size.px(), &[]);
        let metrics = list.metrics();
        FontMetrics {
            ascent: Length::new(metrics.ascent),
            x_height: Some(Length::new(metrics.x_height)),
            cap_height: Some(Length::new(metrics.cap_height)),
            zero_advance_measure: list.primary.map(|font| Length::new(font.width_of("0"))),
            ..FontMetrics::default()
        }
    }

    fn base_size_for_generic(&self, generic: GenericFontFamily) -> Length {
        Length::new(if generic == GenericFontFamily::Monospace { 13.0 } else { 16.0 })
    }
}

/// Measures the installed fonts for the cascade's `ex`, `ch` and `cap` units.
pub fn font_metrics() -> Box<dyn FontMetricsProvider> {
    Box::new(SystemMetrics)
}

/// Finds the installed fonts and readies the usual ones, so that forks inherit the work. Starts no thread.
pub fn preload() {
    for family in ["arial", STANDARD_FAMILY, "monospace", "sans"].into_iter().filter_map(|name| SYSTEM.family(name)) {
        for weight in [400.0, 700.0] {
            let font = family
                .face(weight, FontStyle::Normal)
                .and_then(|face| Font::new(face, 16.0, weight, FontStyle::Normal));
            font.map(|font| font.width_of("Tine"));
        }
    }
}
