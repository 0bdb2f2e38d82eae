//! The members that measure SVG elements: <https://svgwg.org/svg2-draft/types.html#InterfaceSVGGraphicsElement>

use kurbo::{Affine, BezPath, ParamCurve, ParamCurveArclen, Point, Rect, Shape, Size};
use style::values::generics::basic_shape::FillRule;
use tine_js::LazyGlobal;
use tine_layout::svg::{Character, Lengths, outline};

use super::{SVGGeometryElement, SVGGraphicsElement, SVGSVGElement, SVGTextContentElement};
use crate::cssom_view::with_layout;
use crate::geometry::{DOMMatrix, DOMPoint, DOMPointInit, DOMRect};
use crate::prelude::*;

const ACCURACY: f64 = 1e-3;

submit!(LazyGlobal { name: "SVGMatrix", create: |realm| Ok(realm.constructor::<DOMMatrix>().value()) });
submit!(LazyGlobal { name: "SVGPoint", create: |realm| Ok(realm.constructor::<DOMPoint>().value()) });
submit!(LazyGlobal { name: "SVGRect", create: |realm| Ok(realm.constructor::<DOMRect>().value()) });

/// Asks for a layout only if `is_relative`.
pub(super) fn with_lengths<T>(element: NodeId, is_relative: bool, read: impl Fn(&Lengths) -> T) -> T {
    let shown = || with_layout(element, |layout, dom| layout.svg_lengths(dom, element).as_ref().map(&read));
    is_relative.then(shown).flatten().unwrap_or_else(|| read(&Lengths::new(&dom(), element, Size::ZERO)))
}

#[interface]
impl SVGGraphicsElement {
    #[method("getBBox")]
    fn get_bbox(&self) -> DOMRect {
        with_layout(self.id, |layout, dom| layout.svg_bounding_box(dom, self.id)).unwrap_or_default().into()
    }

    #[method("getCTM")]
    fn get_ctm(&self) -> DOMMatrix {
        self.transforms()[0].into()
    }

    #[method("getScreenCTM")]
    fn get_screen_ctm(&self) -> DOMMatrix {
        self.transforms()[1].into()
    }
}

impl SVGGraphicsElement {
    fn transforms(&self) -> [Affine; 2] {
        with_layout(self.id, |layout, dom| layout.svg_transforms(dom, self.id)).unwrap_or_default()
    }
}

impl SVGGeometryElement {
    fn path(&self) -> BezPath {
        let is_path = dom().element(self.id).name.local == local_name!("path");
        with_lengths(self.id, !is_path, outline).unwrap_or_default()
    }
}

#[interface]
impl SVGGeometryElement {
    fn get_total_length(&self) -> f32 {
        self.path().perimeter(ACCURACY) as f32 + 0.0
    }

    fn get_point_at_length(&self, distance: f64) -> Result<DOMPoint> {
        let (path, mut left) = (self.path(), crate::webidl::finite(distance)?.max(0.0));
        let on_segment = path.segments().find_map(|segment| {
            let (rest, length) = (left, segment.arclen(ACCURACY));
            left -= length;
            (rest < length).then(|| segment.eval(segment.inv_arclen(rest, ACCURACY)))
        });
        let point = on_segment.or(path.current_position());
        point.map(Into::into).ok_or_else(|| Throw::dom("InvalidStateError", "The element's path is empty."))
    }

    fn is_point_in_fill(&self, point: DOMPointInit) -> bool {
        crate::css::update_style(self.document().id);
        let is_even_odd =
            dom().style(self.id).is_some_and(|style| style.get_inherited_svg().fill_rule == FillRule::Evenodd);
        let rule = if is_even_odd { peniko::Fill::EvenOdd } else { peniko::Fill::NonZero };
        tine_layout::scene::fill_contains(&self.path(), rule, point.flat())
    }

    fn is_point_in_stroke(&self, point: DOMPointInit) -> bool {
        with_layout(self.id, |layout, dom| layout.svg_stroke_contains(dom, self.id, point.flat())) == Some(true)
    }
}

impl SVGTextContentElement {
    fn characters(&self) -> Vec<Character> {
        with_layout(self.id, |layout, dom| layout.svg_characters(dom, self.id)).unwrap_or_default()
    }

    /// Never empty.
    fn characters_from(&self, index: u32) -> Result<Vec<Character>> {
        let rest = self.characters().get(index as usize..).filter(|rest| !rest.is_empty()).map(<[_]>::to_vec);
        rest.ok_or_else(|| Throw::dom("IndexSizeError", format!("The charnum provided ({index}) is out of range.")))
    }
}

fn width_of<'a>(characters: impl Iterator<Item = &'a Character>) -> f32 {
    characters.fold(0.0, |sum, character| sum + character.cell.width()) as f32
}

#[interface]
impl SVGTextContentElement {
    fn get_number_of_chars(&self) -> usize {
        self.characters().len()
    }

    fn get_computed_text_length(&self) -> f32 {
        width_of(self.characters().iter())
    }

    fn get_sub_string_length(&self, first: u32, count: u32) -> Result<f32> {
        Ok(width_of(self.characters_from(first)?.iter().take(count as usize)))
    }

    fn get_start_position_of_char(&self, index: u32) -> Result<DOMPoint> {
        Ok(self.characters_from(index)?[0].origin.into())
    }

    fn get_end_position_of_char(&self, index: u32) -> Result<DOMPoint> {
        self.characters_from(index).map(|rest| Point::new(rest[0].cell.x1, rest[0].origin.y).into())
    }

    fn get_extent_of_char(&self, index: u32) -> Result<DOMRect> {
        Ok(self.characters_from(index)?[0].cell.into())
    }

    fn get_char_num_at_position(&self, point: DOMPointInit) -> i32 {
        self.characters().iter().rposition(|own| own.cell.contains(point.flat())).map_or(-1, |index| index as i32)
    }
}

#[interface]
impl SVGSVGElement {
    #[method("createSVGPoint")]
    fn create_point(&self) -> DOMPoint {
        Point::ZERO.into()
    }

    #[method("createSVGMatrix")]
    fn create_matrix(&self) -> DOMMatrix {
        Affine::IDENTITY.into()
    }

    #[method("createSVGRect")]
    fn create_rect(&self) -> DOMRect {
        Rect::ZERO.into()
    }
}
