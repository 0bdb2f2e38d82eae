//! A font file, and one use of it at a size.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use fontique::{Blob, FontInfo, FontStyle, FontWeight, FontWidth, SourceId, SourceInfo, SourceKind};
use harfrust::{Direction, Feature, Script, ShapeOptions, ShapePlan, ShaperData, ShaperInstance, UnicodeBuffer};
use skrifa::instance::{LocationRef, Size};
use skrifa::raw::TableProvider;
use skrifa::{FontRef, MetadataProvider};

use super::Typeface;

/// One face of a font file, which is read on first use.
pub struct Face {
    pub(super) info: FontInfo,
    tables: OnceLock<Option<Tables>>,
    /// Chromium gives the glyphs of a web font advances of whole pixels.
    rounds_advances: bool,
}

struct Tables {
    data: Blob<u8>,
    shaper: ShaperData,
    /// A bit for each ASCII character that has a glyph.
    ascii: u128,
    plans: Mutex<Vec<(PlanKey, Arc<ShapePlan>)>>,
}

type PlanKey = (Direction, Script, Vec<Feature>);

impl Face {
    pub(super) fn new(info: FontInfo) -> Face {
        Face { info, tables: OnceLock::new(), rounds_advances: false }
    }

    /// Reads a TrueType, OpenType, WOFF or WOFF2 file.
    pub fn decode(bytes: &[u8]) -> Option<Face> {
        let data = match bytes.get(..4)? {
            b"wOFF" => wuff::decompress_woff1(bytes).ok()?,
            b"wOF2" => wuff::decompress_woff2(bytes).ok()?,
            _ => bytes.to_vec(),
        };
        let source = SourceInfo::new(SourceId::new(), SourceKind::Memory(Blob::new(Arc::new(data))));
        Some(Face { rounds_advances: true, ..Face::new(FontInfo::from_source(source, 0)?) })
            .filter(|face| face.tables().is_some())
    }

    fn tables(&self) -> Option<&Tables> {
        let read = || {
            let data = self.info.load(None)?;
            let font = FontRef::from_index(data.as_ref(), self.info.index()).ok()?;
            font.head().ok().filter(|head| head.units_per_em() > 0)?;
            let charmap = font.charmap();
            let ascii = (0..128u32).filter(|&code| charmap.map(code).is_some()).map(|code| 1 << code).sum();
            Some(Tables { shaper: ShaperData::new(&font), ascii, plans: Mutex::default(), data: data.clone() })
        };
        self.tables.get_or_init(read).as_ref()
    }

    pub(super) fn covers(&self, character: char) -> bool {
        self.tables().is_some_and(|tables| match character.is_ascii() {
            true => tables.ascii >> character as u32 & 1 == 1,
            false => {
                let charmap = self.info.charmap_index().charmap(tables.data.as_ref());
                charmap.and_then(|charmap| charmap.map(character)).is_some_and(|glyph| glyph != 0)
            }
        })
    }
}

/// In pixels. The vertical ones that size lines are whole numbers, as in Chromium.
#[derive(Clone, Copy, Default, Debug)]
pub struct Metrics {
    pub ascent: f32,
    pub descent: f32,
    pub line_gap: f32,
    /// How much of the em square lies above the baseline.
    pub em_ascent: f32,
    pub x_height: f32,
    pub cap_height: f32,
    pub average_width: f32,
    pub max_width: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Glyph {
    pub id: u32,
    /// The offset of its first character in the shaped text.
    pub cluster: usize,
    pub advance: f32,
    pub offset: [f32; 2],
}

/// A face at one size, weight and slant.
pub struct Font {
    face: Arc<Face>,
    pub typeface: Arc<Typeface>,
    pub metrics: Metrics,
    instance: ShaperInstance,
}

impl Font {
    pub(super) fn new(face: &Arc<Face>, size: f32, weight: f32, slant: FontStyle) -> Option<Font> {
        let data = peniko::FontData::new(face.tables()?.data.clone(), face.info.index());
        let font = FontRef::from_index(data.data.as_ref(), data.index).ok()?;
        // Only a bold weight is worth faking.
        let is_plain = weight < 600.0 && !face.info.has_weight_axis();
        let weight = if is_plain { face.info.weight() } else { FontWeight::new(weight) };
        let synthesis = face.info.synthesis(FontWidth::NORMAL, slant, weight);
        let axes = synthesis.variation_settings().iter();
        let axes = axes.map(|&(tag, value)| harfrust::Variation { tag: harfrust::Tag::new(&tag.to_be_bytes()), value });
        let instance = ShaperInstance::from_variations(&font, axes);
        let own = font.metrics(Size::new(size), LocationRef::new(instance.coords()));
        let x_glyph = || font.glyph_metrics(Size::new(size), LocationRef::default()).bounds(font.charmap().map('x')?);
        let typographic = font.os2().map(|table| [table.s_typo_ascender(), table.s_typo_descender()].map(f32::from));
        let [above, below] =
            typographic.ok().filter(|[above, below]| above > below).unwrap_or([own.ascent, own.descent]);
        let metrics = Metrics {
            em_ascent: (size * above / (above - below) * 64.0).round() / 64.0,
            ascent: own.ascent.round(),
            descent: (-own.descent).round(),
            line_gap: own.leading.round(),
            x_height: own.x_height.or_else(|| Some(x_glyph()?.y_max)).unwrap_or(size / 2.0),
            cap_height: own.cap_height.unwrap_or(own.ascent),
            average_width: own.average_width.unwrap_or(size / 2.0),
            max_width: own.bounds.map_or(size, |bounds| bounds.x_max - bounds.x_min).round(),
        };
        let typeface = Typeface {
            data,
            size,
            axes: synthesis.variation_settings().iter().map(|&(tag, value)| (tag.to_be_bytes(), value)).collect(),
            coordinates: instance.coords().iter().map(|coordinate| coordinate.to_bits()).collect(),
            boldening: if synthesis.embolden() { f64::from(size) / 48.0 } else { 0.0 },
            slant: synthesis.skew().map_or(0.0, |degrees| -f64::from(degrees).to_radians().tan()),
        };
        Some(Font { face: face.clone(), typeface: Arc::new(typeface), metrics, instance })
    }

    pub fn covers(&self, character: char) -> bool {
        self.face.covers(character)
    }

    /// The glyphs of a part of `text`, in logical order.
    pub fn shape(&self, text: &str, part: Range<usize>, is_rtl: bool, features: &[Feature]) -> Vec<Glyph> {
        let (Some(tables), Ok(font)) =
            (self.face.tables(), FontRef::from_index(self.typeface.data.data.as_ref(), self.typeface.data.index))
        else {
            return Vec::new();
        };
        let shaper = tables.shaper.shaper(&font).instance(Some(&self.instance)).build();
        let direction = if is_rtl { Direction::RightToLeft } else { Direction::LeftToRight };
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(&text[part.clone()]);
        buffer.set_direction(direction);
        buffer.guess_segment_properties();
        if buffer.script() == harfrust::script::UNKNOWN {
            buffer.set_script(harfrust::script::LATIN);
        }
        let key = (direction, buffer.script(), features.to_vec());
        let mut plans = tables.plans.lock().unwrap_or_else(PoisonError::into_inner);
        let plan = plans.iter().find(|entry| entry.0 == key).map(|entry| entry.1.clone()).unwrap_or_else(|| {
            let plan = Arc::new(ShapePlan::new(&shaper, direction, Some(key.1), None, features));
            plans.push((key, plan.clone()));
            plan
        });
        drop(plans);
        let shaped = shaper.shape(buffer, ShapeOptions::new().plan(Some(&plan)).features(features));
        let scale = self.typeface.size / shaper.units_per_em() as f32;
        let at = |size: f32| font.glyph_metrics(Size::new(size), LocationRef::new(self.instance.coords()));
        let is_hinted = || {
            font.head().is_ok_and(|head| head.flags().contains(skrifa::raw::tables::head::Flags::FORCE_INTEGER_PPEM))
        };
        let size = self.typeface.size;
        let nominal = self.face.rounds_advances.then(|| [at(size), at(if is_hinted() { size.round() } else { size })]);
        let fit = |id: u32, advance: f32| match nominal
            .as_ref()
            .map(|both| both.each_ref().map(|all| all.advance_width(id.into())))
        {
            Some([Some(exact), Some(hinted)]) if advance != 0.0 => hinted.round() + (advance - exact).round(),
            _ => advance,
        };
        let glyphs = shaped.glyph_infos().iter().zip(shaped.glyph_positions()).map(|(info, position)| Glyph {
            id: info.glyph_id,
            cluster: part.start + info.cluster as usize,
            advance: fit(info.glyph_id, position.x_advance as f32 * scale),
            offset: [position.x_offset as f32 * scale, -position.y_offset as f32 * scale],
        });
        if is_rtl { glyphs.rev().collect() } else { glyphs.collect() }
    }

    pub fn width_of(&self, text: &str) -> f32 {
        self.shape(text, 0..text.len(), false, &[]).iter().map(|glyph| glyph.advance).sum()
    }
}
