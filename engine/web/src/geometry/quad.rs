//! <https://drafts.fxtf.org/geometry/#DOMQuad>

use super::DOMRect;
use super::point::{DOMPoint, DOMPointInit};
use super::rect::DOMRectInit;
use crate::prelude::*;

#[derive(Dictionary)]
struct DOMQuadInit {
    p1: Option<DOMPointInit>,
    p2: Option<DOMPointInit>,
    p3: Option<DOMPointInit>,
    p4: Option<DOMPointInit>,
}

#[derive(Native)]
pub struct DOMQuad {
    corners: Vec<Gc<DOMPoint>>,
}

impl DOMQuad {
    fn new(corners: [[f64; 4]; 4]) -> DOMQuad {
        DOMQuad { corners: corners.map(|corner| Gc::new(DOMPoint::new(corner))).into() }
    }
}

getters!(DOMQuad, |quad| { p1: quad.corners[0].clone(), p2: quad.corners[1].clone(), p3: quad.corners[2].clone(), p4: quad.corners[3].clone() });

#[interface]
impl DOMQuad {
    #[constructor]
    fn construct(p1: DOMPointInit, p2: DOMPointInit, p3: DOMPointInit, p4: DOMPointInit) -> Self {
        DOMQuad::new([p1, p2, p3, p4].map(|corner| corner.numbers()))
    }

    fn from_rect(other: DOMRectInit) -> Self {
        let DOMRectInit { x, y, width, height } = other;
        DOMQuad::new([(x, y), (x + width, y), (x + width, y + height), (x, y + height)].map(|(x, y)| [x, y, 0.0, 1.0]))
    }

    fn from_quad(other: DOMQuadInit) -> Self {
        DOMQuad::new(
            [other.p1, other.p2, other.p3, other.p4]
                .map(|corner| corner.map_or([0.0, 0.0, 0.0, 1.0], |corner| corner.numbers())),
        )
    }

    fn get_bounds(&self) -> DOMRect {
        let edge = |axis: usize, pick: fn(f64, f64) -> f64| {
            let values = self.corners.iter().map(|corner| corner.numbers.get()[axis]);
            values.reduce(|a, b| if a.is_nan() || b.is_nan() { f64::NAN } else { pick(a, b) })
        };
        let extent = |axis| Some(edge(axis, f64::max)? - edge(axis, f64::min)?);
        DOMRect::construct(edge(0, f64::min), edge(1, f64::min), extent(0), extent(1))
    }

    #[method("toJSON")]
    fn json(&self, realm: Realm) -> Object {
        let corners = ["p1", "p2", "p3", "p4"].into_iter().zip(&self.corners);
        corners.fold(Object::new(realm), |json, (name, corner)| json.with(realm, name, corner.clone()))
    }
}

submit!(crate::html::structured_clone::Serializable {
    capture: |native| {
        let quad = native.cast::<DOMQuad>()?;
        let corners = std::array::from_fn(|index| quad.corners[index].numbers.get());
        Some(std::sync::Arc::new(move |realm| DOMQuad::new(corners).to_js(realm)))
    },
});
