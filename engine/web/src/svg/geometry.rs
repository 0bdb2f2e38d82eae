//! <https://svgwg.org/svg2-draft/types.html#InterfaceSVGGraphicsElement>

use tine_layout::Affine;

use super::{SVGGraphicsElement, SVGSVGElement};
use crate::cssom_view::with_layout;
use crate::geometry::{DOMMatrix, DOMPoint, DOMRect};
use crate::prelude::*;

#[interface]
impl SVGGraphicsElement {
    #[method("getBBox")]
    fn get_bbox(&self) -> DOMRect {
        with_layout(self.id, |layout, dom| layout.svg_bounding_box(dom, self.id)).unwrap_or_default().into()
    }

    #[method("getCTM")]
    fn get_ctm(&self) -> Option<DOMMatrix> {
        with_layout(self.id, |layout, dom| layout.svg_transforms(dom, self.id)).map(|[inner, _]| inner.into())
    }

    #[method("getScreenCTM")]
    fn get_screen_ctm(&self) -> Option<DOMMatrix> {
        with_layout(self.id, |layout, dom| layout.svg_transforms(dom, self.id))
            .map(|[inner, outer]| (outer * inner).into())
    }
}

#[interface]
impl SVGSVGElement {
    #[method("createSVGPoint")]
    fn create_point(&self) -> DOMPoint {
        DOMPoint::new([0.0, 0.0, 0.0, 1.0])
    }

    #[method("createSVGMatrix")]
    fn create_matrix(&self) -> DOMMatrix {
        Affine::IDENTITY.into()
    }

    #[method("createSVGRect")]
    fn create_rect(&self) -> DOMRect {
        tine_layout::Rect::ZERO.into()
    }
}
