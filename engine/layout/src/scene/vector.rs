//! Adds an SVG picture, as usvg has simplified it, to a scene.

use kurbo::{Affine, BezPath, Cap, Join, PathEl, Point, Rect, Size, Stroke, Vec2};
use peniko::{Color, Extend, Fill, Gradient, ImageSampler, InterpolationAlphaSpace};
use usvg::filter::{ColorMatrixKind, Kind};
use usvg::tiny_skia_path::PathSegment;
use usvg::{ImageKind, Node, Paint};

use super::{Bitmap, Brush, Clip, Effects, Figure, Filter, Ink, Mark, Scene, mix_named, onto, scale_of};

fn affine(usvg::Transform { sx, ky, kx, sy, tx, ty }: usvg::Transform) -> Affine {
    Affine::new([sx, ky, kx, sy, tx, ty].map(f64::from))
}

fn rect(rect: usvg::NonZeroRect) -> Rect {
    Rect::new(rect.left().into(), rect.top().into(), rect.right().into(), rect.bottom().into())
}

fn color(color: usvg::Color, opacity: f32) -> Color {
    Color::from_rgb8(color.red, color.green, color.blue).with_alpha(opacity)
}

fn rule(fill: Option<&usvg::Fill>) -> Fill {
    if fill.is_some_and(|fill| fill.rule() == usvg::FillRule::EvenOdd) { Fill::EvenOdd } else { Fill::NonZero }
}

fn outline(path: &usvg::Path) -> BezPath {
    let point = |point: usvg::tiny_skia_path::Point| Point::new(point.x.into(), point.y.into());
    let segments = path.data().segments().map(|segment| match segment {
        PathSegment::MoveTo(to) => PathEl::MoveTo(point(to)),
        PathSegment::LineTo(to) => PathEl::LineTo(point(to)),
        PathSegment::QuadTo(control, to) => PathEl::QuadTo(point(control), point(to)),
        PathSegment::CubicTo(first, second, to) => PathEl::CurveTo(point(first), point(second), point(to)),
        PathSegment::Close => PathEl::ClosePath,
    });
    segments.collect()
}

fn pen(stroke: &usvg::Stroke) -> Stroke {
    let cap = match stroke.linecap() {
        usvg::LineCap::Butt => Cap::Butt,
        usvg::LineCap::Round => Cap::Round,
        usvg::LineCap::Square => Cap::Square,
    };
    let join = match stroke.linejoin() {
        usvg::LineJoin::Round => Join::Round,
        usvg::LineJoin::Bevel => Join::Bevel,
        _ => Join::Miter,
    };
    let dashes = stroke.dasharray().unwrap_or_default().iter().map(|&length| f64::from(length));
    Stroke::new(stroke.width().get().into())
        .with_caps(cap)
        .with_join(join)
        .with_miter_limit(stroke.miterlimit().get().into())
        .with_dashes(stroke.dashoffset().into(), dashes)
}

fn brush(paint: &Paint, opacity: f32, transform: Affine) -> Option<Brush> {
    let (shape, base): (Gradient, &usvg::BaseGradient) = match paint {
        Paint::Color(own) => return Some(Brush::Color(color(*own, opacity))),
        Paint::LinearGradient(own) => (Gradient::new_linear((own.x1(), own.y1()), (own.x2(), own.y2())), own),
        Paint::RadialGradient(own) => {
            let (focus, center) = ((own.fx(), own.fy()), (own.cx(), own.cy()));
            (Gradient::new_two_point_radial(focus, own.fr().get(), center, own.r().get()), own)
        }
        Paint::Pattern(pattern) => {
            let (tile, space, mut scene) = (rect(pattern.rect()), affine(pattern.transform()), Scene::default());
            let pixels = (tile.size() * scale_of(transform * space)).ceil();
            scene.group(Effects { opacity, ..Effects::default() }, |scene| {
                scene.add_group(pattern.root(), onto(tile.size(), pixels.to_rect()))
            });
            let sampler = ImageSampler::default().with_extend(Extend::Repeat);
            return Some(Brush::Image(scene.render(pixels.to_rect())?, sampler, space * onto(pixels, tile)));
        }
    };
    let stop = |stop: &usvg::Stop| (stop.offset().get(), color(stop.color(), stop.opacity().get() * opacity));
    let extend = match base.spread_method() {
        usvg::SpreadMethod::Pad => Extend::Pad,
        usvg::SpreadMethod::Reflect => Extend::Reflect,
        usvg::SpreadMethod::Repeat => Extend::Repeat,
    };
    let gradient = shape
        .with_stops(&*base.stops().iter().map(stop).collect::<Vec<_>>())
        .with_extend(extend)
        .with_interpolation_alpha_space(InterpolationAlphaSpace::Unpremultiplied);
    Some(Brush::Gradient(Box::new(gradient), affine(base.transform())))
}

/// A filter whose primitives each have a CSS function like them. Any other is left out.
fn filters(filter: &usvg::filter::Filter, scale: f64) -> Option<Vec<Filter>> {
    let length = |length: f32| f64::from(length) * scale;
    let convert = |primitive: &usvg::filter::Primitive| match primitive.kind() {
        Kind::GaussianBlur(blur) => Some(Filter::Blur(length(blur.std_dev_x().get()))),
        Kind::DropShadow(shadow) => Some(Filter::Shadow {
            offset: Vec2::new(length(shadow.dx()), length(shadow.dy())),
            deviation: length(shadow.std_dev_x().get()),
            color: color(shadow.color(), shadow.opacity().get()),
        }),
        Kind::ColorMatrix(matrix) => Some(match matrix.kind() {
            ColorMatrixKind::Matrix(entries) => Filter::Matrix(entries.as_chunks().0.try_into().ok()?),
            ColorMatrixKind::Saturate(amount) => Filter::saturate(amount.get()),
            ColorMatrixKind::HueRotate(degrees) => Filter::rotate_hue(degrees.to_radians()),
            ColorMatrixKind::LuminanceToAlpha => Filter::Luminance,
        }),
        _ => None,
    };
    filter.primitives().iter().map(convert).collect()
}

impl Scene {
    pub(crate) fn add_svg(&mut self, tree: &usvg::Tree, transform: Affine) {
        self.add_group(tree.root(), transform);
    }

    fn add_group(&mut self, group: &usvg::Group, outer: Affine) {
        let transform = outer * affine(group.transform());
        let mut effects = Effects {
            opacity: group.opacity().get(),
            blend: mix_named(&group.blend_mode().to_string()).map(Into::into).unwrap_or_default(),
            filters: group.filters().iter().flat_map(|own| filters(own, scale_of(transform))).flatten().collect(),
            isolates: group.isolate() || group.mask().is_some(),
            ..Effects::default()
        };
        let mut cutters = Vec::new();
        for clip in std::iter::successors(group.clip_path(), |clip| clip.clip_path()) {
            let space = transform * affine(clip.transform());
            match clip.root().children() {
                [Node::Path(path)] => effects.clips.push(Clip::new(&outline(path), space, rule(path.fill()))),
                _ => cutters.push((clip.root(), space)),
            }
        }
        effects.isolates |= !cutters.is_empty();
        self.push(effects);
        group.children().iter().for_each(|node| self.add_node(node, transform));
        for (cutter, space) in cutters {
            self.group(Effects::mask(), |scene| scene.add_group(cutter, space));
        }
        if let Some(mask) = group.mask() {
            let filters = Vec::from_iter((mask.kind() == usvg::MaskType::Luminance).then_some(Filter::Luminance));
            let region = Effects::clip(Clip::new(&rect(mask.rect()), transform, Fill::NonZero));
            self.group(Effects::mask(), |scene| {
                scene.group(Effects { filters, ..region }, |scene| scene.add_group(mask.root(), transform))
            });
        }
        self.pop();
    }

    fn add_node(&mut self, node: &Node, transform: Affine) {
        match node {
            Node::Group(group) => self.add_group(group, transform),
            Node::Text(text) => self.add_group(text.flattened(), transform),
            Node::Path(path) if path.is_visible() => {
                let fill = path.fill().map(|own| (Ink::Fill(rule(Some(own))), own.paint(), own.opacity()));
                let stroke = path.stroke().map(|own| (Ink::Stroke(Box::new(pen(own))), own.paint(), own.opacity()));
                let order =
                    if path.paint_order() == usvg::PaintOrder::FillAndStroke { [fill, stroke] } else { [stroke, fill] };
                for (ink, paint, opacity) in order.into_iter().flatten() {
                    let Some(brush) = brush(paint, opacity.get(), transform) else { continue };
                    self.add(Mark { figure: Figure::Path(outline(path)), ink, brush, transform });
                }
            }
            Node::Image(image) if image.is_visible() => match image.kind() {
                ImageKind::SVG(tree) => self.add_svg(tree, transform),
                ImageKind::JPEG(file) | ImageKind::PNG(file) | ImageKind::GIF(file) | ImageKind::WEBP(file) => {
                    let area = Size::new(image.size().width().into(), image.size().height().into()).to_rect();
                    let Some(bitmap) = Bitmap::decode(file) else { return };
                    let space = onto(bitmap.size(), area);
                    self.fill(&area, transform, Brush::Image(bitmap, ImageSampler::default(), space));
                }
            },
            _ => {}
        }
    }
}
