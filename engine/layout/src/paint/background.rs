//! <https://drafts.csswg.org/css-backgrounds/#backgrounds>, and shadows.

use kurbo::{Affine, Insets, Rect, Size, Vec2};
use peniko::Fill;
use style::computed_values::background_blend_mode::single_value::T as BlendMode;
use style::computed_values::background_clip::single_value::T as Clip;
use style::computed_values::background_origin::single_value::T as Origin;
use style::properties::ComputedValues;
use style::values::computed::{
    BackgroundRepeat, BackgroundSize, Image, LengthPercentage, NonNegativeLengthPercentageOrAuto,
};
use style::values::specified::background::BackgroundRepeatKeyword;
use tine_dom::css::{Extra, chosen_image, image_url};

use super::{Painter, color, ring};
use crate::boxes::{BoxId, VIEWPORT};
use crate::geometry::{Rounded, insets};
use crate::scene::{Brush, Effects, Figure, Ink};
use crate::styles::resolve;
use crate::{Layout, Picture};

/// More tiles than this are left out.
const MAX_TILES: usize = 20_000;

/// The value for a layer, from a list that repeats.
fn nth<T>(values: &[T], layer: usize) -> &T {
    &values[layer % values.len()]
}

/// One image of a background or a mask.
struct Layer<'a> {
    image: &'a Image,
    size: &'a BackgroundSize,
    x: &'a LengthPercentage,
    y: &'a LengthPercentage,
    repeat: &'a BackgroundRepeat,
}

impl Layer<'_> {
    fn of_background(style: &ComputedValues, index: usize) -> Layer<'_> {
        let own = style.get_background();
        let (x, y) = (nth(&own.background_position_x.0, index), nth(&own.background_position_y.0, index));
        let (size, repeat) = (nth(&own.background_size.0, index), nth(&own.background_repeat.0, index));
        Layer { image: &own.background_image.0[index], size, x, y, repeat }
    }

    fn of_mask(style: &ComputedValues, index: usize) -> Layer<'_> {
        let own = style.get_svg();
        let (x, y) = (nth(&own.mask_position_x.0, index), nth(&own.mask_position_y.0, index));
        let (size, repeat) = (nth(&own.mask_size.0, index), nth(&own.mask_repeat.0, index));
        Layer { image: &own.mask_image.0[index], size, x, y, repeat }
    }
}

impl Layout {
    /// The box whose background covers the canvas: <https://drafts.csswg.org/css-backgrounds/#special-backgrounds>
    pub(super) fn canvas_source(&self) -> Option<BoxId> {
        let style = &self.tree[self.tree.root?].style;
        let background = style.get_background();
        let is_bare = color(style, &background.background_color).components[3] == 0.0
            && background.background_image.0.iter().all(|image| matches!(image, Image::None));
        if is_bare { self.tree.body } else { self.tree.root }
    }
}

impl Painter<'_> {
    fn shows_background(&self, style: &ComputedValues) -> bool {
        !self.resources.omits_backgrounds || Extra::PrintColorAdjust.of(style) == "exact"
    }

    pub(super) fn draw_canvas(&mut self) {
        let tree = &self.layout.tree;
        let Some((source, root)) = self.layout.canvas_source().zip(tree.root) else { return };
        if !self.shows_background(&tree[source].style) {
            return;
        }
        self.transform = self.base * Affine::translate(-tree[VIEWPORT].scroll);
        let (style, everything) = (&tree[source].style, self.transform.inverse().transform_rect_bbox(self.canvas));
        self.fill(&everything, color(style, &style.get_background().background_color));
        for layer in (0..style.get_background().background_image.0.len()).rev() {
            self.draw_layer(
                style,
                Layer::of_background(style, layer),
                tree[root].padding_box() + tree[root].location(),
                everything,
            );
        }
    }

    pub(super) fn draw_background(&mut self, style: &ComputedValues, rect: Rect, border: Insets, padding: Insets) {
        let background = style.get_background();
        let padded =
            Insets::new(border.x0 + padding.x0, border.y0 + padding.y0, border.x1 + padding.x1, border.y1 + padding.y1);
        let shape = |layer: usize| {
            let inset = match nth(&background.background_clip.0, layer) {
                Clip::PaddingBox => border,
                Clip::ContentBox => padded,
                _ => Insets::ZERO,
            };
            Rounded::of(style, rect).inset(inset).path()
        };
        let layers = background.background_image.0.len();
        let isolates = background.background_blend_mode.0.iter().any(|mode| *mode != BlendMode::Normal);
        self.scene.push(Effects { isolates, ..Effects::default() });
        self.fill(&shape(layers - 1), color(style, &background.background_color));
        for layer in (0..layers).rev().filter(|&layer| !matches!(background.background_image.0[layer], Image::None)) {
            let area = match nth(&background.background_origin.0, layer) {
                Origin::BorderBox => rect,
                Origin::PaddingBox => rect - border,
                Origin::ContentBox => rect - padded,
            };
            let clip = crate::scene::Clip::new(&shape(layer), self.transform, Fill::NonZero);
            let blend = super::effects::blend(nth(&background.background_blend_mode.0, layer));
            self.grouped(Effects { blend, ..Effects::clip(clip) }, |painter| {
                painter.draw_layer(style, Layer::of_background(style, layer), area, rect)
            });
        }
        self.scene.pop();
    }

    /// Cuts what has been drawn of a box down to its mask: <https://drafts.csswg.org/css-masking/#the-mask-image>
    pub(super) fn apply_mask(&mut self, id: BoxId) {
        let (style, rect) = (&self.layout.tree[id].style, self.layout.tree[id].border_box());
        self.transform = self.space_of(id);
        self.scene.push(Effects::mask());
        if self.transform.determinant().is_normal() {
            self.clipped(&rect, |painter| {
                for layer in 0..style.get_svg().mask_image.0.len() {
                    painter.draw_layer(style, Layer::of_mask(style, layer), rect, rect);
                }
            });
        }
        self.scene.pop();
    }

    /// Tiles `cover` with an image that is sized and placed in `area`.
    fn draw_layer(&mut self, style: &ComputedValues, layer: Layer, area: Rect, cover: Rect) {
        let image = chosen_image(layer.image);
        let picture = image_url(image).and_then(|url| self.resources.images.get(url));
        let size = tile_size(layer.size, picture.map(|picture| &**picture), area.size());
        let x = resolve(layer.x, area.width() - size.width);
        let y = resolve(layer.y, area.height() - size.height);
        let first = self.snap(Rect::from_origin_size(area.origin() + Vec2::new(x, y), size));
        if first.is_zero_area() || (picture.is_none() && !matches!(image, Image::Gradient(_))) {
            return;
        }
        let cover = cover.intersect(self.transform.inverse().transform_rect_bbox(self.canvas));
        let steps = |repeat: BackgroundRepeatKeyword, from: f64, to: f64, length: f64| match repeat {
            BackgroundRepeatKeyword::NoRepeat => 0..1,
            _ => (from / length).floor() as i32..(to / length).ceil() as i32,
        };
        let repeat = layer.repeat;
        let columns = steps(repeat.0, cover.x0 - first.x0, cover.x1 - first.x0, first.width());
        let rows = steps(repeat.1, cover.y0 - first.y0, cover.y1 - first.y0, first.height());
        for (column, row) in rows.flat_map(|row| columns.clone().map(move |column| (column, row))).take(MAX_TILES) {
            let tile = first + Vec2::new(first.width() * f64::from(column), first.height() * f64::from(row));
            match (picture, image) {
                (Some(picture), _) => self.draw_picture(style, picture, tile),
                (None, Image::Gradient(gradient)) => self.draw_gradient(style, gradient, tile),
                _ => {}
            }
        }
    }

    pub(super) fn draw_shadows(&mut self, style: &ComputedValues, edge: Rounded, are_inset: bool) {
        for shadow in style.get_effects().box_shadow.0.iter().rev().filter(|shadow| shadow.inset == are_inset) {
            let [x, y, blur, spread] =
                [shadow.base.horizontal, shadow.base.vertical, shadow.base.blur.0, shadow.spread]
                    .map(|length| f64::from(length.px()));
            let grown = edge.inset(Insets::uniform(if are_inset { spread } else { -spread }));
            let (tint, rect) = (color(style, &shadow.base.color), grown.rect + Vec2::new(x, y));
            let (shape, cast) = (edge.path(), Rounded { rect, ..grown }.path());
            let around = rect.union(edge.rect).inflate(blur * 2.0 + 1.0, blur * 2.0 + 1.0);
            let (radius, deviation) = (grown.radii[0].x.min(grown.radii[0].y), blur / 2.0);
            let draw = |painter: &mut Self| match (blur > 0.0 && !rect.is_zero_area(), are_inset) {
                (false, false) => painter.fill(&cast, tint),
                (false, true) => painter.fill(&ring(&around, &cast), tint),
                (true, is_inverted) => {
                    let figure = Figure::Blurred { rect, radius, deviation, is_inverted };
                    painter.add(figure, Ink::Fill(Fill::NonZero), Brush::Color(tint));
                    // The blur is drawn only as far as it fades.
                    if is_inverted {
                        painter.fill(&ring(&around, &rect.inflate(deviation * 2.5, deviation * 2.5)), tint);
                    }
                }
            };
            if are_inset { self.clipped(&shape, draw) } else { self.clipped(&ring(&around, &shape), draw) }
        }
    }

    /// Draws a box or a span: its shadows, its background unless the canvas has taken that, and its border.
    pub(super) fn draw_decorations(&mut self, id: BoxId, rect: Rect, border: Insets) {
        let own = &self.layout.tree[id];
        let (style, edge) = (&*own.style, Rounded::of(&own.style, rect));
        self.draw_shadows(style, edge, false);
        if Some(id) != self.layout.canvas_source() && self.shows_background(style) {
            let is_cut = Extra::BackgroundClip.of(style) == "text";
            self.grouped(Effects { isolates: is_cut, ..Effects::default() }, |painter| {
                painter.draw_background(style, rect, border, insets(own.layout.padding));
                if is_cut {
                    painter.grouped(Effects::mask(), |painter| painter.draw_text_mask(id));
                }
            });
        }
        self.draw_shadows(style, edge.inset(border), true);
        self.draw_border(own, rect, border);
    }
}

fn tile_size(size: &BackgroundSize, picture: Option<&Picture>, area: Size) -> Size {
    let (natural, ratio) =
        picture.map_or((area, None), |picture| (picture.size_in(area), picture.natural.ratio.map(f64::from)));
    let length =
        |length: &NonNegativeLengthPercentageOrAuto, basis| length.non_auto().map(|length| resolve(&length.0, basis));
    match (size, ratio) {
        (BackgroundSize::Cover, Some(ratio)) => Size::new(ratio, 1.0) * area.height.max(area.width / ratio),
        (BackgroundSize::Contain, Some(ratio)) => Size::new(ratio, 1.0) * area.height.min(area.width / ratio),
        (BackgroundSize::ExplicitSize { width, height }, _) => {
            let (width, height) = (length(width, area.width), length(height, area.height));
            Size::new(
                width.or(height.zip(ratio).map(|(height, ratio)| height * ratio)).unwrap_or(natural.width),
                height.or(width.zip(ratio).map(|(width, ratio)| width / ratio)).unwrap_or(natural.height),
            )
        }
        _ => area,
    }
}
