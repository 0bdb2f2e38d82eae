//! Writes scenes as the pages of a PDF, with krilla. What PDF cannot express goes in as pixels.

use std::iter::Peekable;
use std::num::NonZeroU16;

use krilla::action::LinkAction;
use krilla::annotation::{LinkAnnotation, Target};
use krilla::destination::XyzDestination;
use krilla::geom::{self, Transform};
use krilla::mask::{Mask, MaskType};
use krilla::num::NormalizedF32;
use krilla::outline::{Outline, OutlineNode};
use krilla::paint::{self, Paint};
use krilla::surface::Surface;
use krilla::tagging::{self, ContentTag, SpanTag, TagGroup, TagTree};
use krilla::text::{Font, GlyphId, KrillaGlyph, Tag};
use krilla::{color::rgb, image::Image, metadata::Metadata, page::PageSettings};
use kurbo::{Affine, BezPath, Cap, Join, PathEl, Rect, Size, Stroke};
use peniko::{Color, Extend, Fill, Gradient, GradientKind};
use rustc_hash::FxHashMap;

use super::{Bitmap, Brush, Effects, Figure, Group, Ink, Item, Mark, Scene, onto, raster};
use crate::fonts::{GlyphRun, Typeface};

pub(crate) struct Pdf {
    document: krilla::Document,
    shared: Shared,
    is_tagged: bool,
}

/// An entry of the outline.
pub(crate) struct Heading {
    pub level: u16,
    pub text: String,
    pub page: usize,
    /// In points.
    pub at: kurbo::Point,
}

/// What the pages have in common.
#[derive(Default)]
struct Shared {
    fonts: FxHashMap<(u64, u32, Vec<i16>), Option<Font>>,
    /// By the address of the pixels, which the bitmap keeps from being used again.
    images: FxHashMap<usize, (Bitmap, Image)>,
    /// In reading order, by block.
    paragraphs: Vec<(u64, TagGroup)>,
    /// Of the current page's scene.
    area: Rect,
}

impl Pdf {
    pub fn new(title: &str, is_tagged: bool) -> Pdf {
        let mut document = krilla::Document::new();
        document.set_metadata(Metadata::new().title(title.into()).producer("Tine".into()));
        Pdf { document, shared: Shared::default(), is_tagged }
    }

    /// Shows `area` of a scene on paper whose size is in points. The links lie in the scene too.
    pub fn add_page(&mut self, paper: Size, scene: &Scene, area: Rect, links: Vec<(Rect, String)>) {
        let Some(settings) = PageSettings::from_wh(paper.width as f32, paper.height as f32) else { return };
        let (mut page, view) = (self.document.start_page_with(settings), onto(paper, area).inverse());
        for (rect, url) in links {
            let Rect { x0, y0, x1, y1 } = view.transform_rect_bbox(rect);
            let Some(rect) = geom::Rect::from_ltrb(x0 as f32, y0 as f32, x1 as f32, y1 as f32) else { continue };
            page.add_annotation(LinkAnnotation::new(rect, Target::Action(LinkAction::new(url).into())).into());
        }
        let mut surface = page.surface();
        self.shared.area = area;
        surface.push_transform(&transform(view));
        self.shared.draw_items(&mut surface, &scene.items);
        surface.pop();
    }

    pub fn finish(mut self, headings: Vec<Heading>) -> Result<Vec<u8>, String> {
        if self.is_tagged {
            let mut tree = TagTree::new();
            self.shared.paragraphs.into_iter().for_each(|(_, paragraph)| tree.push(paragraph));
            self.document.set_tag_tree(tree);
        }
        if !headings.is_empty() {
            let mut outline = Outline::new();
            sections(&mut headings.into_iter().peekable(), 0).into_iter().for_each(|node| outline.push_child(node));
            self.document.set_outline(outline);
        }
        self.document.finish().map_err(|error| format!("Cannot write the PDF: {error:?}"))
    }
}

/// Takes the headings up to the next one of some level, and nests them.
fn sections(headings: &mut Peekable<impl Iterator<Item = Heading>>, above: u16) -> Vec<OutlineNode> {
    let mut nodes = Vec::new();
    while let Some(Heading { level, text, page, at }) = headings.next_if(|heading| heading.level > above) {
        let node = nodes.push_mut(OutlineNode::new(
            text,
            XyzDestination::new(page, geom::Point::from_xy(at.x as f32, at.y as f32)),
        ));
        sections(headings, level).into_iter().for_each(|child| node.push_child(child));
    }
    nodes
}

fn transform(affine: Affine) -> Transform {
    let [a, b, c, d, e, f] = affine.as_coeffs().map(|entry| entry as f32);
    Transform::from_row(a, b, c, d, e, f)
}

fn path(path: &BezPath) -> Option<geom::Path> {
    let mut builder = geom::PathBuilder::new();
    for element in path {
        match element {
            PathEl::MoveTo(to) => builder.move_to(to.x as f32, to.y as f32),
            PathEl::LineTo(to) => builder.line_to(to.x as f32, to.y as f32),
            PathEl::QuadTo(a, to) => builder.quad_to(a.x as f32, a.y as f32, to.x as f32, to.y as f32),
            PathEl::CurveTo(a, b, to) => {
                builder.cubic_to(a.x as f32, a.y as f32, b.x as f32, b.y as f32, to.x as f32, to.y as f32)
            }
            PathEl::ClosePath => builder.close(),
        }
    }
    builder.finish()
}

fn share(share: f32) -> NormalizedF32 {
    NormalizedF32::new(share.clamp(0.0, 1.0)).unwrap_or(NormalizedF32::ONE)
}

fn opaque(color: Color) -> rgb::Color {
    let color = color.to_rgba8();
    rgb::Color::new(color.r, color.g, color.b)
}

fn rule(rule: Fill) -> paint::FillRule {
    if rule == Fill::EvenOdd { paint::FillRule::EvenOdd } else { paint::FillRule::NonZero }
}

fn gradient(gradient: &Gradient, space: Affine) -> Option<Paint> {
    let stop = |stop: &peniko::ColorStop| {
        let color: Color = stop.color.to_alpha_color();
        paint::Stop { offset: share(stop.offset), color: opaque(color).into(), opacity: share(color.components[3]) }
    };
    let (stops, transform) = (gradient.stops.iter().map(stop).collect(), transform(space));
    let (spread_method, anti_alias) = (paint::SpreadMethod::Pad, false);
    match gradient.kind {
        _ if gradient.extend != Extend::Pad => None,
        GradientKind::Linear(line) => {
            let [x1, y1, x2, y2] = [line.start.x, line.start.y, line.end.x, line.end.y].map(|length| length as f32);
            Some(paint::LinearGradient { x1, y1, x2, y2, transform, spread_method, stops, anti_alias }.into())
        }
        GradientKind::Radial(cone) => {
            let (start, end, fr, cr) = (cone.start_center, cone.end_center, cone.start_radius, cone.end_radius);
            let [fx, fy, cx, cy] = [start.x, start.y, end.x, end.y].map(|length| length as f32);
            Some(paint::RadialGradient { fx, fy, fr, cx, cy, cr, transform, spread_method, stops, anti_alias }.into())
        }
        GradientKind::Sweep(_) => None,
    }
}

fn stroke(pen: &Stroke, paint: Paint, opacity: NormalizedF32) -> paint::Stroke {
    let array: Vec<f32> = pen.dash_pattern.iter().map(|&length| length as f32).collect();
    paint::Stroke {
        paint,
        opacity,
        width: pen.width as f32,
        miter_limit: pen.miter_limit as f32,
        line_cap: match pen.start_cap {
            Cap::Butt => paint::LineCap::Butt,
            Cap::Round => paint::LineCap::Round,
            Cap::Square => paint::LineCap::Square,
        },
        line_join: match pen.join {
            Join::Miter => paint::LineJoin::Miter,
            Join::Round => paint::LineJoin::Round,
            Join::Bevel => paint::LineJoin::Bevel,
        },
        dash: (!array.is_empty()).then_some(paint::StrokeDash { array, offset: pen.dash_offset as f32 }),
    }
}

fn blend_mode(mix: peniko::Mix) -> krilla::blend::BlendMode {
    macro_rules! same {
        ($($mode:ident)*) => { match mix { $(peniko::Mix::$mode => krilla::blend::BlendMode::$mode,)* } };
    }
    same!(Normal Multiply Screen Overlay Darken Lighten ColorDodge ColorBurn HardLight SoftLight Difference Exclusion
        Hue Saturation Color Luminosity)
}

fn glyphs(run: &GlyphRun) -> Vec<KrillaGlyph> {
    let size = run.typeface.size;
    let convert = |(index, glyph): (usize, &crate::fonts::PlacedGlyph)| {
        let later = &run.glyphs[index + 1..];
        let end = later.iter().map(|next| next.cluster).find(|&next| next > glyph.cluster);
        KrillaGlyph {
            glyph_id: GlyphId::new(glyph.id),
            text_range: glyph.cluster..end.unwrap_or(run.text.len()),
            x_advance: later.first().map_or(0.0, |next| next.x - glyph.x) / size,
            x_offset: 0.0,
            y_offset: -glyph.y / size,
            y_advance: 0.0,
            location: None,
        }
    };
    run.glyphs.iter().enumerate().map(convert).collect()
}

impl Shared {
    fn font(&mut self, face: &Typeface) -> Option<Font> {
        let open = || {
            let axes: Vec<(Tag, f32)> = face.axes.iter().map(|(tag, value)| (Tag::new(tag), *value)).collect();
            Font::new_variable(face.data.data.clone().into_raw_parts().0.into(), face.data.index, &axes)
        };
        self.fonts.entry((face.data.data.id(), face.data.index, face.coordinates.clone())).or_insert_with(open).clone()
    }

    fn draw_items(&mut self, surface: &mut Surface, items: &[Item]) {
        for item in items {
            let is_drawn = match item {
                Item::Mark(mark) => self.draw_mark(surface, mark),
                Item::Group(group) => group.effects.filters.is_empty().then(|| self.draw_group(surface, group)),
            };
            if is_drawn.is_none() {
                let area = item.bounds().intersect(self.area).expand();
                let Some(bitmap) = raster::render(std::slice::from_ref(item), area, None) else { continue };
                self.draw_image(surface, &bitmap, Affine::translate(area.origin().to_vec2()));
            }
        }
    }

    fn draw_group(&mut self, surface: &mut Surface, group: &Group) {
        let effects = &group.effects;
        let clips = effects.clips.iter().map(|clip| Some((path(&clip.0.0)?, rule(clip.0.1))));
        let Some(clips) = clips.collect::<Option<Vec<_>>>() else { return };
        clips.iter().for_each(|(path, rule)| surface.push_clip_path(path, rule));
        let (mut items, mut depth) = (&group.items[..], clips.len());
        if effects.needs_layer() {
            surface.push_blend_mode(blend_mode(effects.blend.mix));
            surface.push_opacity(share(effects.opacity));
            surface.push_isolated();
            depth += 3;
        }
        while let [rest @ .., Item::Group(mask)] = items
            && mask.effects.blend == Effects::mask().blend
        {
            let mut builder = surface.stream_builder();
            self.draw_items(&mut builder.surface(), &mask.items);
            let stream = builder.finish();
            surface.push_mask(Mask::new(stream, MaskType::Alpha));
            (items, depth) = (rest, depth + 1);
        }
        effects.tag.into_iter().for_each(|tag| self.begin_tag(surface, tag));
        self.draw_items(surface, items);
        effects.tag.into_iter().for_each(|_| surface.end_tagged());
        (0..depth).for_each(|_| surface.pop());
    }

    fn begin_tag(&mut self, surface: &mut Surface, tag: super::Tag) {
        if self.paragraphs.last().is_none_or(|last| last.0 != tag.block) {
            let group = match tag.heading.and_then(NonZeroU16::new) {
                Some(level) => TagGroup::new(tagging::Tag::Hn(level, None)),
                None => TagGroup::new(tagging::Tag::P),
            };
            self.paragraphs.push((tag.block, group));
        }
        let content = surface.start_tagged(ContentTag::Span(SpanTag::empty()));
        self.paragraphs.last_mut().into_iter().for_each(|last| last.1.push(content));
    }

    fn draw_image(&mut self, surface: &mut Surface, bitmap: &Bitmap, space: Affine) {
        let Size { width, height } = bitmap.size();
        let Some(size) = geom::Size::from_wh(width as f32, height as f32) else { return };
        let convert = || (bitmap.clone(), Image::from_rgba8(bitmap.to_rgba(), width as u32, height as u32));
        let image = self.images.entry(bitmap.address()).or_insert_with(convert).1.clone();
        surface.push_transform(&transform(space));
        surface.draw_image(image, size);
        surface.pop();
    }

    /// `None` if PDF has no such mark.
    fn draw_mark(&mut self, surface: &mut Surface, mark: &Mark) -> Option<()> {
        let (paint, opacity) = match (&mark.brush, &mark.figure, &mark.ink) {
            (_, Figure::Blurred { .. }, _) => return None,
            (Brush::Color(color), ..) => (opaque(*color).into(), share(color.components[3])),
            (Brush::Gradient(own, space), ..) => (gradient(own, *space)?, NormalizedF32::ONE),
            (Brush::Image(bitmap, sampler, space), Figure::Path(shape), Ink::Fill(fill))
                if sampler.x_extend == Extend::Pad =>
            {
                surface.push_clip_path(&path(&(mark.transform * shape))?, &rule(*fill));
                self.draw_image(surface, bitmap, mark.transform * *space);
                surface.pop();
                return Some(());
            }
            (Brush::Image(..), ..) => return None,
        };
        let (fill, pen) = match &mark.ink {
            Ink::Fill(fill) => (Some(paint::Fill { paint, opacity, rule: rule(*fill) }), None),
            Ink::Stroke(pen) => (None, Some(stroke(pen, paint, opacity))),
        };
        surface.set_fill(fill);
        surface.set_stroke(pen);
        if let Figure::Text(run) = &mark.figure {
            let (font, face) = (self.font(&run.typeface)?, &run.typeface);
            let start = geom::Point::from_xy(run.glyphs.first()?.x, 0.0);
            surface.push_transform(&transform(mark.transform * Affine::skew(face.slant, 0.0)));
            surface.draw_glyphs(start, &glyphs(run), font, &run.text, face.size, false);
        } else {
            surface.push_transform(&transform(mark.transform));
            let shape = if let Figure::Path(shape) = &mark.figure { path(shape) } else { None };
            shape.into_iter().for_each(|shape| surface.draw_path(&shape));
        }
        surface.pop();
        Some(())
    }
}
