//! The resolved values that come from layout: <https://drafts.csswg.org/cssom/#resolved-values>

use style::computed_values::{box_sizing, position};
use style::properties::{ComputedValues, LonghandId, PropertyDeclarationId};
use style::values::computed::Length;
use style_traits::ToCss;
use tine_layout::{Insets, Layout, Size};

use super::with_layout;
use crate::prelude::*;

/// `None` where the computed value serves. `element` is `None` for a pseudo-element.
pub(crate) fn used_value(element: Option<NodeId>, style: &ComputedValues, property: LonghandId) -> Option<String> {
    use LonghandId::*;
    let pixels = |length: f64| Length::new(length as f32 / style.effective_zoom.value()).to_css_string();
    let model = || with_layout(element?, |layout, _| layout.box_model(element?));
    let is_length = || {
        let computed = style.computed_value_to_string(PropertyDeclarationId::Longhand(property));
        computed.ends_with("px")
    };
    let side = |edges: Insets| match property {
        MarginLeft | PaddingLeft | Left => edges.x0,
        MarginTop | PaddingTop | Top => edges.y0,
        MarginRight | PaddingRight | Right => edges.x1,
        _ => edges.y1,
    };
    match property {
        Width | Height => {
            let model = model().filter(|model| !model.is_inline)?;
            let is_outer = style.get_position().box_sizing == box_sizing::T::BorderBox;
            let rect =
                if is_outer { model.size.to_rect() } else { model.size.to_rect() - model.border - model.padding };
            Some(pixels(if property == Width { rect.width() } else { rect.height() }.max(0.0)))
        }
        MarginTop | MarginRight | MarginBottom | MarginLeft if !is_length() => Some(pixels(side(model()?.margin))),
        PaddingTop | PaddingRight | PaddingBottom | PaddingLeft if !is_length() => Some(pixels(side(model()?.padding))),
        Top | Right | Bottom | Left if style.get_box().position != position::T::Static && !is_length() => {
            let given = with_layout(element?, |layout, _| layout.given_insets(element?))
                .map(side)
                .filter(|length| !length.is_nan());
            given.or_else(|| with_layout(element?, |layout, _| layout.used_insets(element?)).map(side)).map(pixels)
        }
        GridTemplateColumns | GridTemplateRows => {
            let tracks = with_layout(element?, |layout, _| layout.grid_tracks(element?))?;
            let sizes: Vec<String> =
                tracks[usize::from(property == GridTemplateRows)].iter().map(|&size| pixels(size.into())).collect();
            Some(sizes.join(" ")).filter(|sizes| !sizes.is_empty())
        }
        TransformOrigin => {
            let (origin, size) = (&style.get_box().transform_origin, model()?.size);
            let [x, y] = [(&origin.horizontal, size.width), (&origin.vertical, size.height)]
                .map(|(part, basis)| part.resolve(Length::new(basis as f32)));
            Some(format!("{} {}", x.to_css_string(), y.to_css_string()))
        }
        Transform if !style.get_box().transform.0.is_empty() => {
            let Some(size) = model().map(|model| model.size).or(element.is_none().then_some(Size::ZERO)) else {
                return Some("none".into());
            };
            let all = Layout::transform_matrix(style, size)?;
            let is_flat = euclid::default::Transform3D::from_array(all).is_2d();
            let (name, numbers) = if is_flat {
                ("matrix", [0, 1, 4, 5, 12, 13].map(|index| all[index]).to_vec())
            } else {
                ("matrix3d", all.to_vec())
            };
            let numbers: Vec<String> =
                numbers.iter().map(|&number| if number.abs() < 1e-6 { 0.0 } else { number }.to_css_string()).collect();
            Some(format!("{name}({})", numbers.join(", ")))
        }
        _ => None,
    }
}
