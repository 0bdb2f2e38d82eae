//! Questions that several parts of layout ask of a computed style.

use std::sync::LazyLock;

use kurbo::{Affine, Size};
use peniko::Color;
use style::color::ColorSpace;
use style::computed_values::direction::T as Direction;
use style::computed_values::position::T as Position;
use style::computed_values::visibility::T as Visibility;
use style::properties::{ComputedValues, style_structs};
use style::servo_arc::Arc;
use style::values::computed::{Length, LengthPercentage, Overflow, Rotate};
use style::values::generics::font::LineHeight;
use style::values::generics::transform::{Scale, Translate};
use style::values::specified::box_::{Contain, WillChangeBits};
use stylo_taffy::convert::resolve_calc_value;
use stylo_taffy::{StyleFlags, TaffyStyloStyle};
use taffy::{CoreStyle, MaybeResolve, ResolveOrZero};

use tine_dom::css::Extra;

use crate::fonts::Metrics;

pub type Style = Arc<ComputedValues>;
pub type Edges = taffy::Rect<f32>;

/// The style of anonymous boxes.
pub static INITIAL: LazyLock<Style> =
    LazyLock::new(|| ComputedValues::initial_values_with_font_override(style_structs::Font::initial_values()));

pub fn resolve(value: &LengthPercentage, basis: f64) -> f64 {
    value.resolve(Length::new(basis as f32)).px().into()
}

/// The pixels in a length whose unit does not depend on a font or the viewport.
pub fn absolute_length(text: &str) -> Option<f64> {
    const UNITS: [(&str, f64); 8] = [
        ("px", 1.0),
        ("in", 96.0),
        ("cm", 96.0 / 2.54),
        ("mm", 9.6 / 2.54),
        ("q", 2.4 / 2.54),
        ("pt", 4.0 / 3.0),
        ("pc", 16.0),
        ("", 1.0),
    ];
    let pixels =
        UNITS.into_iter().find_map(|(unit, worth)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * worth));
    pixels.filter(|pixels| pixels.is_finite())
}

/// The pixels in the text of a computed length or percentage. `None` for a keyword.
pub fn length_of(text: &str, basis: f64) -> Option<f64> {
    let sum = text.trim_start_matches("calc(").trim_end_matches(')').replace(" - ", " + -");
    let term = |term: &str| match term.strip_suffix('%') {
        Some(share) => Some(absolute_length(share)? * basis / 100.0),
        None => absolute_length(term),
    };
    sum.split(" + ").map(term).sum()
}

/// Chromium keeps lengths in 64ths of a pixel.
pub fn floor_to_unit(length: f32) -> f32 {
    (length * 64.0 + 0.01).floor() / 64.0
}

pub fn ceil_to_unit(length: f32) -> f32 {
    (length * 64.0 - 0.01).ceil() / 64.0
}

/// Perspective is taken into account only as it scales the origin.
fn flatten(all: euclid::default::Transform3D<f32>) -> Affine {
    Affine::new([all.m11, all.m12, all.m21, all.m22, all.m41, all.m42].map(|entry| f64::from(entry / all.m44)))
}

pub trait StyleExt {
    fn values(&self) -> &ComputedValues;

    fn plain(&self) -> TaffyStyloStyle<&ComputedValues> {
        TaffyStyloStyle::new_in(
            self.values(),
            StyleFlags::empty(),
            style::logical_geometry::WritingMode::horizontal_tb(),
        )
    }

    fn position(&self) -> Position {
        self.values().get_box().position
    }

    fn is_out_of_flow(&self) -> bool {
        matches!(self.position(), Position::Absolute | Position::Fixed)
    }

    fn is_float(&self) -> bool {
        self.values().get_box().float.is_floating() && !self.is_out_of_flow()
    }

    fn is_rtl(&self) -> bool {
        self.values().get_inherited_box().direction == Direction::Rtl
    }

    fn is_visible(&self) -> bool {
        self.values().get_inherited_box().visibility == Visibility::Visible
    }

    fn scrolls(&self) -> bool {
        self.values().get_box().overflow_x.is_scrollable()
    }

    /// Whether what overflows is cut off, across and down.
    fn clips(&self) -> [bool; 2] {
        let own = self.values().get_box();
        [own.overflow_x, own.overflow_y].map(|axis| axis != Overflow::Visible || self.contains_paint())
    }

    fn contains_paint(&self) -> bool {
        self.values().get_box().contain.contains(Contain::PAINT) || Extra::ContentVisibility.of(self.values()) == "auto"
    }

    fn line_clamp(&self) -> Option<i32> {
        Extra::LineClamp.of(self.values()).parse().ok()
    }

    fn hides_content(&self) -> bool {
        Extra::ContentVisibility.of(self.values()) == "hidden"
    }

    fn has_mask(&self) -> bool {
        self.values().get_svg().mask_image.0.iter().any(|image| !matches!(image, style::values::computed::Image::None))
    }

    fn font_size_px(&self) -> f32 {
        self.values().get_font().font_size.used_size().px()
    }

    /// `None` for `normal`.
    fn fixed_line_height(&self) -> Option<f32> {
        match self.values().get_font().line_height {
            LineHeight::Normal => None,
            LineHeight::Number(factor) => Some(floor_to_unit(factor.0 * self.font_size_px())),
            LineHeight::Length(length) => Some(floor_to_unit(length.0.px())),
        }
    }

    fn used_line_height(&self, font: Metrics) -> f32 {
        self.fixed_line_height().unwrap_or(font.ascent + font.descent + font.line_gap)
    }

    /// Automatic margins count as zero.
    fn margins(&self, basis: Option<f32>) -> Edges {
        self.plain().margin().resolve_or_zero(basis, resolve_calc_value)
    }

    fn paddings(&self, basis: Option<f32>) -> Edges {
        self.plain().padding().resolve_or_zero(basis, resolve_calc_value)
    }

    fn borders(&self) -> Edges {
        self.plain().border().resolve_or_zero(None, resolve_calc_value)
    }

    fn insets(&self, basis: taffy::Size<Option<f32>>) -> taffy::Rect<Option<f32>> {
        let inset = self.plain().inset();
        taffy::Rect {
            left: inset.left.maybe_resolve(basis.width, resolve_calc_value),
            right: inset.right.maybe_resolve(basis.width, resolve_calc_value),
            top: inset.top.maybe_resolve(basis.height, resolve_calc_value),
            bottom: inset.bottom.maybe_resolve(basis.height, resolve_calc_value),
        }
    }

    fn relative_offset(&self, basis: taffy::Size<Option<f32>>) -> taffy::Point<f32> {
        if self.position() != Position::Relative {
            return taffy::Point::ZERO;
        }
        let inset = self.insets(basis);
        let offset = |start: Option<f32>, end: Option<f32>| start.or(end.map(|end| -end)).unwrap_or(0.0);
        taffy::Point { x: offset(inset.left, inset.right), y: offset(inset.top, inset.bottom) }
    }

    /// The preferred, least and greatest size of the border box, given the room that padding and borders take.
    fn size_limits(&self, basis: taffy::Size<Option<f32>>, frame: taffy::Size<f32>) -> [taffy::Size<Option<f32>>; 3] {
        use taffy::MaybeMath;
        let style = self.plain();
        let extra = if style.box_sizing() == taffy::BoxSizing::ContentBox { frame } else { taffy::Size::ZERO };
        let sizes: [taffy::Size<Option<f32>>; 3] = [
            CoreStyle::size(&style).maybe_resolve(basis, resolve_calc_value),
            style.min_size().maybe_resolve(basis, resolve_calc_value),
            style.max_size().maybe_resolve(basis, resolve_calc_value),
        ];
        sizes.map(|size| size.maybe_add(extra).maybe_max(frame))
    }

    /// Leaves out `z-index`, which counts only on some boxes.
    fn forces_stacking_context(&self) -> bool {
        let (values, own) = (self.values(), self.values().get_box());
        let promised =
            WillChangeBits::STACKING_CONTEXT_UNCONDITIONAL | WillChangeBits::OPACITY | WillChangeBits::TRANSFORM;
        values.guarantees_stacking_context()
            || matches!(own.position, Position::Fixed | Position::Sticky)
            || own.has_transform_or_perspective()
            || own.isolation == style::computed_values::isolation::T::Isolate
            || own.contain.contains(Contain::LAYOUT)
            || self.contains_paint()
            || tine_dom::css::is_kept_stacking(values)
            || own.will_change.bits.intersects(promised)
            || self.has_mask()
            || !values.get_effects().filter.0.is_empty()
            || !values.get_effects().backdrop_filter.0.is_empty()
    }

    /// The transform of a border box of this size. One in three dimensions is flattened.
    fn transform(&self, size: Size) -> Option<Affine> {
        let own = self.values().get_box();
        if !own.has_transform_or_perspective() {
            return None;
        }
        let (origin, mut matrix) = (&own.transform_origin, Affine::IDENTITY);
        if let Translate::Translate(x, y, _) = &own.translate {
            matrix *= Affine::translate((resolve(x, size.width), resolve(y, size.height)));
        }
        match own.rotate {
            Rotate::Rotate(angle) => matrix *= Affine::rotate(angle.radians64()),
            Rotate::Rotate3D(x, y, z, angle) => {
                let axis =
                    euclid::default::Vector3D::new(x, y, z).try_normalize().unwrap_or(euclid::vec3(0.0, 0.0, 1.0));
                matrix *= flatten(euclid::Transform3D::rotation(
                    axis.x,
                    axis.y,
                    axis.z,
                    euclid::Angle::radians(angle.radians()),
                ));
            }
            Rotate::None => {}
        }
        if let Scale::Scale(x, y, _) = own.scale {
            matrix *= Affine::scale_non_uniform(x.into(), y.into());
        }
        let [zero, width, height] = [0.0, size.width, size.height].map(|length| Length::new(length as f32));
        if let Ok((list, _)) = own.transform.to_transform_3d_matrix(Some(&euclid::rect(zero, zero, width, height))) {
            matrix *= flatten(list);
        }
        let origin = kurbo::Vec2::new(resolve(&origin.horizontal, size.width), resolve(&origin.vertical, size.height));
        Some(Affine::translate(origin) * matrix * Affine::translate(-origin))
    }
}

impl StyleExt for ComputedValues {
    fn values(&self) -> &ComputedValues {
        self
    }
}

pub fn color(style: &ComputedValues, color: &style::values::computed::Color) -> Color {
    srgb(color.resolve_to_absolute(&style.get_inherited_text().color))
}

pub fn srgb(color: style::color::AbsoluteColor) -> Color {
    let srgb = color.to_color_space(ColorSpace::Srgb);
    Color::new(srgb.raw_components().map(|component| if component.is_nan() { 0.0 } else { component.clamp(0.0, 1.0) }))
}
