//! <https://svgwg.org/svg2-draft/struct.html#InterfaceSVGSVGElement>

use super::DOMRect;
use super::matrix::DOMMatrix;
use super::point::DOMPoint;
use crate::prelude::*;
use crate::svg::SVGSVGElement;

#[interface]
impl SVGSVGElement {
    #[method("createSVGRect")]
    fn create_svg_rect(&self) -> DOMRect {
        DOMRect::construct(None, None, None, None)
    }

    #[method("createSVGPoint")]
    fn create_svg_point(&self) -> DOMPoint {
        DOMPoint::new([0.0, 0.0, 0.0, 1.0])
    }

    #[method("createSVGMatrix")]
    fn create_svg_matrix(&self, realm: Realm) -> Result<Object> {
        realm.constructor::<DOMMatrix>().construct(realm, &[])
    }
}
