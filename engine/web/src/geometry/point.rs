//! <https://drafts.fxtf.org/geometry/#DOMPoint>

use tine_layout::Point;

use super::matrix::MatrixInit;
use super::{numbers, to_json};
use crate::html::structured_clone::serializable_by_copy;
use crate::prelude::*;

const NAMES: [(&str, usize); 4] = [("x", 0), ("y", 1), ("z", 2), ("w", 3)];

#[derive(Dictionary)]
pub struct DOMPointInit {
    #[member(default = 1.0)]
    w: f64,
    x: f64,
    y: f64,
    z: f64,
}

impl DOMPointInit {
    pub fn flat(&self) -> Point {
        Point::new(self.x, self.y)
    }

    pub fn numbers(&self) -> [f64; 4] {
        [self.x, self.y, self.z, self.w]
    }
}

#[derive(Native, Clone)]
pub struct DOMPointReadOnly {
    pub(super) numbers: Cell<[f64; 4]>,
}

#[derive(Native, Clone)]
pub struct DOMPoint {
    base: DOMPointReadOnly,
}

impl From<Point> for DOMPoint {
    fn from(point: Point) -> DOMPoint {
        DOMPoint::new([point.x, point.y, 0.0, 1.0])
    }
}

impl DOMPoint {
    pub fn flat(&self) -> Point {
        Point::new(self.numbers.get()[0], self.numbers.get()[1])
    }

    pub fn new(numbers: [f64; 4]) -> DOMPoint {
        DOMPoint { base: DOMPointReadOnly { numbers: numbers.into() } }
    }

    fn put(&self, index: usize, number: f64) {
        self.numbers.as_array_of_cells()[index].set(number);
    }
}

numbers!(DOMPointReadOnly, DOMPoint, NAMES);

#[interface]
impl DOMPointReadOnly {
    #[constructor]
    fn construct(x: Option<f64>, y: Option<f64>, z: Option<f64>, w: Option<f64>) -> Self {
        DOMPointReadOnly { numbers: [x, y, z, w.or(Some(1.0))].map(Option::unwrap_or_default).into() }
    }

    fn from_point(other: DOMPointInit) -> Self {
        DOMPointReadOnly { numbers: other.numbers().into() }
    }

    fn matrix_transform(&self, matrix: MatrixInit) -> DOMPoint {
        matrix.0.apply(self.numbers.get())
    }

    #[method("toJSON")]
    pub(super) fn json(&self, realm: Realm) -> Object {
        to_json(realm, NAMES.map(|(name, index)| (name, self.numbers.get()[index])))
    }
}

#[interface]
impl DOMPoint {
    #[constructor]
    fn construct(x: Option<f64>, y: Option<f64>, z: Option<f64>, w: Option<f64>) -> Self {
        DOMPoint { base: DOMPointReadOnly::construct(x, y, z, w) }
    }

    fn from_point(other: DOMPointInit) -> Self {
        DOMPoint::new(other.numbers())
    }
}

serializable_by_copy!(DOMPoint, DOMPointReadOnly);
