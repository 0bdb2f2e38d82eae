//! Turns a scene into pixels, with vello_cpu.

use std::ops::ControlFlow;

use glifo::FontEmbolden;
use kurbo::{Affine, Diagonal2, Rect, Shape};
use peniko::{ImageBrush, ImageSampler};
use vello_cpu::{ImageSource, PaintType, RasterizerSettings, RenderContext, Resources, TargetInit};

use super::shapes::bounded;
use super::{Bitmap, Brush, Figure, Group, Ink, Item, Mark, Scene, TOLERANCE, filters};

struct Raster<'a> {
    context: RenderContext,
    resources: Resources,
    /// Of the scene, in whole pixels.
    area: Rect,
    all: &'a [Item],
    /// The group whose backdrop is being drawn.
    until: Option<&'a Group>,
}

impl Scene {
    /// `None` if the area, which is in whole pixels, is empty or too large.
    pub fn render(&self, area: Rect) -> Option<Bitmap> {
        render(&self.items, area, None)
    }

    /// Draws over a bitmap. Blend modes do not see what it held before.
    pub(super) fn render_over(&self, bitmap: &mut Bitmap) {
        draw(&self.items, bitmap.size().to_rect(), None, bitmap, TargetInit::SrcOver);
    }
}

pub(super) fn render(items: &[Item], area: Rect, until: Option<&Group>) -> Option<Bitmap> {
    let mut bitmap = Bitmap::blank(area.size())?;
    draw(items, area, until, &mut bitmap, RasterizerSettings::default().target_init);
    Some(bitmap)
}

fn draw(all: &[Item], area: Rect, until: Option<&Group>, target: &mut Bitmap, target_init: TargetInit) {
    let context = RenderContext::new(area.width() as u16, area.height() as u16);
    let mut raster = Raster { context, resources: Resources::new(), area, all, until };
    let _ = raster.draw_items(all);
    raster.context.flush();
    let settings = RasterizerSettings { target_init, ..RasterizerSettings::default() };
    raster.context.render_with(target.pixmap_mut(), &mut raster.resources, settings);
}

fn image(bitmap: &Bitmap, sampler: ImageSampler) -> PaintType {
    PaintType::Image(ImageBrush { image: ImageSource::Pixmap(bitmap.0.clone()), sampler })
}

impl Raster<'_> {
    fn view(&self) -> Affine {
        Affine::translate(-self.area.origin().to_vec2())
    }

    fn draw_items(&mut self, items: &[Item]) -> ControlFlow<()> {
        items.iter().try_for_each(|item| match item {
            Item::Group(group) if self.until.is_some_and(|until| std::ptr::eq(until, &**group)) => {
                ControlFlow::Break(())
            }
            Item::Group(group) => self.draw_group(group),
            Item::Mark(mark) => {
                if mark.bounds().overlaps(self.area) {
                    self.draw_mark(mark);
                }
                ControlFlow::Continue(())
            }
        })
    }

    fn draw_group(&mut self, group: &Group) -> ControlFlow<()> {
        let effects = &group.effects;
        self.context.set_transform(self.view());
        // A layer's own clip also holds back the modes that erase what lies outside the source.
        let (own, outer) = match effects.clips.split_last().filter(|_| effects.needs_layer()) {
            Some((own, outer)) => (Some(own), outer),
            None => (None, &effects.clips[..]),
        };
        for clip in outer {
            self.context.set_fill_rule(clip.0.1);
            self.context.push_clip_path(&clip.0.0);
        }
        if effects.needs_layer() {
            let everything = self.area.to_path(TOLERANCE);
            let (path, rule) = own.map_or((&everything, Default::default()), |own| (&own.0.0, own.0.1));
            self.context.set_fill_rule(rule);
            self.context.push_layer(Some(path), Some(effects.blend), Some(effects.opacity), None, None);
        }
        let flow = self.draw_filtered(group);
        if effects.needs_layer() {
            self.context.pop_layer();
        }
        outer.iter().for_each(|_| self.context.pop_clip());
        flow
    }

    fn draw_filtered(&mut self, group: &Group) -> ControlFlow<()> {
        let effects = &group.effects;
        if !effects.backdrop.is_empty() {
            let filter = || {
                let area = group.clipped(self.area).expand();
                let behind = render(self.all, area, Some(group))?;
                Some((filters::apply(&effects.backdrop, area, &|part| filters::crop(&behind, area, part))?, area))
            };
            if let Some((bitmap, area)) = group.behind.get_or_init(filter) {
                self.draw_bitmap(bitmap, *area);
            }
        }
        if effects.filters.is_empty() {
            return self.draw_items(&group.items);
        }
        let area = group.bounds().intersect(self.area).expand();
        let source = |part| render(&group.items, part, None);
        if let Some(bitmap) = filters::apply(&effects.filters, area, &source).filter(|_| !area.is_zero_area()) {
            self.draw_bitmap(&bitmap, area);
        }
        ControlFlow::Continue(())
    }

    fn draw_bitmap(&mut self, bitmap: &Bitmap, area: Rect) {
        self.context.set_transform(self.view() * Affine::translate(area.origin().to_vec2()));
        self.context.set_paint(image(bitmap, ImageSampler::default()));
        self.context.reset_paint_transform();
        self.context.fill_rect(&bitmap.size().to_rect());
    }

    fn draw_mark(&mut self, mark: &Mark) {
        let (transform, context) = (self.view() * mark.transform, &mut self.context);
        let (paint, space) = match &mark.brush {
            Brush::Color(color) => (PaintType::Solid(*color), Affine::IDENTITY),
            Brush::Gradient(gradient, space) => (PaintType::Gradient((**gradient).clone()), *space),
            Brush::Image(bitmap, sampler, space) => (image(bitmap, *sampler), *space),
        };
        if !space.is_finite() || !space.determinant().is_normal() {
            return;
        }
        context.set_transform(transform);
        context.set_paint(paint);
        context.set_paint_transform(space);
        if let Ink::Fill(rule) = mark.ink {
            context.set_fill_rule(rule);
        }
        match (&mark.figure, &mark.ink) {
            (Figure::Path(path), Ink::Fill(_)) => context.fill_path(path),
            (Figure::Path(path), Ink::Stroke(pen)) => {
                context.set_stroke(bounded(pen, path));
                context.stroke_path(path);
            }
            (&Figure::Blurred { rect, radius, deviation, is_inverted }, _) => {
                context.fill_blurred_rounded_rect(&rect, radius as f32, deviation as f32, is_inverted)
            }
            (Figure::Text(run), ink) => {
                if let Ink::Stroke(pen) = ink {
                    context.set_stroke((**pen).clone());
                }
                let face = &run.typeface;
                let builder = context
                    .glyph_run(&mut self.resources, &face.data)
                    .font_size(face.size)
                    .hint(true)
                    .normalized_coords(&face.coordinates)
                    .font_embolden(FontEmbolden::new(Diagonal2::new(face.boldening, face.boldening)))
                    .glyph_transform(Affine::skew(face.slant, 0.0));
                let glyphs = run.glyphs.iter().map(|glyph| vello_cpu::Glyph { id: glyph.id, x: glyph.x, y: glyph.y });
                // A glyph that cannot be drawn is left out.
                let _ = match ink {
                    Ink::Fill(_) => builder.fill_glyphs(glyphs),
                    Ink::Stroke(_) => builder.stroke_glyphs(glyphs),
                };
            }
        }
    }
}
