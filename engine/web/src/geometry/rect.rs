//! <https://drafts.fxtf.org/geometry/#DOMRect>

use tine_layout::Rect;

use super::{numbers, to_json};
use crate::html::structured_clone::serializable_by_copy;
use crate::prelude::*;

const NAMES: [(&str, usize); 4] = [("x", 0), ("y", 1), ("width", 2), ("height", 3)];

#[derive(Dictionary)]
pub(super) struct DOMRectInit {
    pub height: f64,
    pub width: f64,
    pub x: f64,
    pub y: f64,
}

#[derive(Native, Clone)]
pub struct DOMRectReadOnly {
    numbers: Cell<[f64; 4]>,
}

#[derive(Native, Clone)]
pub struct DOMRect {
    base: DOMRectReadOnly,
}

impl From<Rect> for DOMRectReadOnly {
    fn from(rect: Rect) -> DOMRectReadOnly {
        // Chromium measures in single precision.
        DOMRectReadOnly {
            numbers: Cell::new(
                [rect.x0, rect.y0, rect.width(), rect.height()].map(|number| (number as f32 + 0.0).into()),
            ),
        }
    }
}

impl From<Rect> for DOMRect {
    fn from(rect: Rect) -> DOMRect {
        DOMRect { base: rect.into() }
    }
}

impl DOMRectReadOnly {
    fn put(&self, index: usize, number: f64) {
        self.numbers.as_array_of_cells()[index].set(number);
    }

    /// The lesser and the greater edge along an axis.
    fn edges(&self, axis: usize) -> (f64, f64) {
        let numbers = self.numbers.get();
        let (start, end) = (numbers[axis], numbers[axis] + numbers[axis + 2]);
        if start < end {
            (start, end)
        } else if end.is_nan() {
            (end, end)
        } else {
            (end, start)
        }
    }
}

numbers!(DOMRectReadOnly, DOMRect, NAMES);
getters!(DOMRectReadOnly, |rect| { top: rect.edges(1).0, right: rect.edges(0).1, bottom: rect.edges(1).1, left: rect.edges(0).0 });

#[interface]
impl DOMRectReadOnly {
    #[constructor]
    fn construct(x: Option<f64>, y: Option<f64>, width: Option<f64>, height: Option<f64>) -> Self {
        DOMRectReadOnly { numbers: Cell::new([x, y, width, height].map(Option::unwrap_or_default)) }
    }

    fn from_rect(other: DOMRectInit) -> Self {
        DOMRectReadOnly { numbers: Cell::new([other.x, other.y, other.width, other.height]) }
    }

    #[method("toJSON")]
    fn json(&self, realm: Realm) -> Object {
        let ((left, right), (top, bottom)) = (self.edges(0), self.edges(1));
        let own = NAMES.map(|(name, index)| (name, self.numbers.get()[index]));
        to_json(realm, own.into_iter().chain([("top", top), ("right", right), ("bottom", bottom), ("left", left)]))
    }
}

#[interface]
impl DOMRect {
    #[constructor]
    pub(super) fn construct(x: Option<f64>, y: Option<f64>, width: Option<f64>, height: Option<f64>) -> Self {
        DOMRect { base: DOMRectReadOnly::construct(x, y, width, height) }
    }

    fn from_rect(other: DOMRectInit) -> Self {
        DOMRect { base: DOMRectReadOnly::from_rect(other) }
    }
}

#[derive(Native)]
#[native(exotic)]
pub struct DOMRectList {
    rects: Vec<Gc<DOMRect>>,
}

impl DOMRectList {
    pub fn new(rects: impl Iterator<Item = Rect>) -> DOMRectList {
        DOMRectList { rects: rects.map(|rect| Gc::new(rect.into())).collect() }
    }
}

#[interface]
impl DOMRectList {
    #[get]
    fn length(&self) -> u32 {
        self.rects.len() as u32
    }

    fn item(&self, index: u32) -> Option<Gc<DOMRect>> {
        self.rects.get(index as usize).cloned()
    }
}

crate::webidl::indexed_getter!(DOMRectList);
extend!(DOMRectList, Members::indexed_iterator);

serializable_by_copy!(DOMRect, DOMRectReadOnly);
