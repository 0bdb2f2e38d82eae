//! Glyphs that are ready to draw.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use harfrust::Feature;
use kurbo::{Rect, Vec2};
use unicode_bidi::{Level, ParagraphBidiInfo};

use super::{Font, FontList};

/// What drawing needs to know of a font.
pub struct Typeface {
    pub data: peniko::FontData,
    pub size: f32,
    /// Its place on the axes of a variable font, as given and normalised.
    pub axes: Vec<([u8; 4], f32)>,
    pub coordinates: Vec<i16>,
    /// What fakes a bold and an italic face.
    pub boldening: f64,
    pub slant: f64,
}

#[derive(Clone, Copy)]
pub struct PlacedGlyph {
    pub id: u32,
    pub x: f32,
    pub y: f32,
    /// The offset of its first character in the run's text.
    pub cluster: usize,
}

/// Glyphs in logical order, whose baseline is at zero.
#[derive(Clone)]
pub struct GlyphRun {
    pub typeface: Arc<Typeface>,
    pub glyphs: Vec<PlacedGlyph>,
    pub text: String,
}

impl GlyphRun {
    /// A generous guess at what it covers.
    pub fn reach(&self) -> Rect {
        let origins = self.glyphs.iter().map(|glyph| Rect::ZERO + Vec2::new(glyph.x.into(), glyph.y.into()));
        let size = f64::from(self.typeface.size);
        origins.reduce(|a, b| a.union(b)).unwrap_or_default().inflate(size * 3.0, size * 1.5)
    }

    /// What its outlines cover.
    pub fn ink(&self) -> Option<Rect> {
        use skrifa::{FontRef, MetadataProvider, instance};
        let face = &self.typeface;
        let font = FontRef::from_index(face.data.data.as_ref(), face.data.index).ok()?;
        let metrics = font.glyph_metrics(instance::Size::new(face.size), instance::LocationRef::default());
        let boxes = self.glyphs.iter().filter_map(|glyph| {
            let own = metrics.bounds(glyph.id.into()).filter(|own| own.x_max > own.x_min)?;
            let own = Rect::new(own.x_min.into(), (-own.y_max).into(), own.x_max.into(), (-own.y_min).into());
            Some(own.expand() + Vec2::new(glyph.x.into(), glyph.y.into()))
        });
        boxes.reduce(|a, b| a.union(b))
    }
}

/// How a text that is not in a box is set.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Setting {
    pub is_rtl: bool,
    pub letter_spacing: f32,
    pub word_spacing: f32,
    pub skips_kerning: bool,
}

/// A text on one line, which starts at zero on the left.
#[derive(Clone, Default)]
pub struct TextLine {
    pub runs: Vec<GlyphRun>,
    pub width: f32,
}

/// Controls, joiners and variation selectors, which need no font of their own.
pub fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

impl FontList {
    /// Cuts a part of a text where its font changes, and where `is_rtl` does.
    pub fn segments(
        &self,
        text: &str,
        part: Range<usize>,
        is_rtl: impl Fn(usize) -> bool,
    ) -> Vec<(Rc<Font>, Range<usize>)> {
        let mut segments: Vec<(Rc<Font>, Range<usize>)> = Vec::new();
        for (offset, character) in text[part.clone()].char_indices() {
            let bytes = part.start + offset..part.start + offset + character.len_utf8();
            let joined = segments.last().filter(|_| is_invisible(character)).map(|last| last.0.clone());
            let own = || self.font_for(if is_invisible(character) { ' ' } else { character });
            let Some(font) = joined.or_else(own) else { continue };
            match segments.last_mut() {
                Some(last) if Rc::ptr_eq(&last.0, &font) && is_rtl(last.1.start) == is_rtl(bytes.start) => {
                    last.1.end = bytes.end
                }
                _ => segments.push((font, bytes)),
            }
        }
        segments
    }

    pub fn set_line(&self, text: &str, setting: Setting) -> TextLine {
        let is_spaced = setting.letter_spacing != 0.0;
        let unwanted = [(is_spaced, b"liga"), (is_spaced, b"clig"), (setting.skips_kerning, b"kern")];
        let unwanted = unwanted.into_iter().filter(|feature| feature.0);
        let features: Vec<Feature> = unwanted.map(|(_, tag)| Feature::new(harfrust::Tag::new(tag), 0, ..)).collect();
        let mut line = TextLine::default();
        for (part, is_rtl) in visual_parts(text, setting.is_rtl) {
            let mut segments = self.segments(text, part, |_| is_rtl);
            if is_rtl {
                segments.reverse();
            }
            for (font, part) in segments {
                let (text, mut glyphs) = (&text[part], Vec::new());
                let mut shaped = font.shape(text, 0..text.len(), is_rtl, &features);
                if is_rtl {
                    shaped.reverse();
                }
                for cluster in shaped.chunk_by(|a, b| a.cluster == b.cluster) {
                    for glyph in cluster {
                        let [x, y] = glyph.offset;
                        glyphs.push(PlacedGlyph { id: glyph.id, x: line.width + x, y, cluster: glyph.cluster });
                        line.width += glyph.advance;
                    }
                    let is_gap = text[cluster[0].cluster..].starts_with([' ', '\u{a0}']);
                    line.width += setting.letter_spacing + if is_gap { setting.word_spacing } else { 0.0 };
                }
                if is_rtl {
                    glyphs.reverse();
                }
                line.runs.push(GlyphRun { typeface: font.typeface.clone(), glyphs, text: text.into() });
            }
        }
        line
    }
}

/// The parts of a text that each run one way, from left to right.
fn visual_parts(text: &str, is_rtl: bool) -> Vec<(Range<usize>, bool)> {
    if text.is_empty() || (text.is_ascii() && !is_rtl) {
        return vec![(0..text.len(), false)];
    }
    let info = ParagraphBidiInfo::new(text, Some(if is_rtl { Level::rtl() } else { Level::ltr() }));
    let (levels, parts) = info.visual_runs(0..text.len());
    parts.into_iter().map(|part| (part.clone(), levels[part.start].is_rtl())).collect()
}
