//! <https://svgwg.org/svg2-draft/coords.html#InterfaceSVGTransform>

use kurbo::Affine;

use super::SVGSVGElement;
use super::lists::{SVGList, SVGTransformList};
use crate::geometry::{DOMMatrix, FlatMatrixInit};
use crate::prelude::*;

/// In the order of their constants, from 1.
const FUNCTIONS: [&str; 6] = ["matrix", "translate", "scale", "rotate", "skewX", "skewY"];

#[derive(Native)]
pub struct SVGTransform {
    /// As in the attribute, such as `rotate(45 10 10)`.
    text: RefCell<String>,
    list: RefCell<Option<Gc<SVGList>>>,
}

fn text_of(function: &str, arguments: &[f64]) -> String {
    format!("{function}({})", arguments.iter().map(|&number| (number as f32).to_string()).collect::<Vec<_>>().join(" "))
}

impl SVGTransform {
    fn from_matrix(matrix: Affine) -> SVGTransform {
        SVGTransform { text: text_of("matrix", &matrix.as_coeffs()).into(), list: RefCell::default() }
    }

    /// A list with an error in it is empty.
    pub(super) fn parse_list(list: &Gc<SVGList>, text: &str) -> Vec<SVGTransform> {
        let is_valid = text.parse::<svgtypes::Transform>().is_ok();
        let parts = text.split_inclusive(')').filter(|part| is_valid && part.ends_with(')'));
        let parts = parts.map(|part| part.trim_start_matches(|own: char| !own.is_ascii_alphabetic()).to_owned());
        parts.map(|part| SVGTransform { text: part.into(), list: Some(list.clone()).into() }).collect()
    }

    /// Makes it an item of a list, and returns its text.
    pub(super) fn join(&self, list: &Gc<SVGList>) -> String {
        self.list.replace(Some(list.clone()));
        self.text.borrow().clone()
    }

    fn affine(&self) -> Affine {
        let svgtypes::Transform { a, b, c, d, e, f } = self.text.borrow().parse().unwrap_or_default();
        Affine::new([a, b, c, d, e, f])
    }

    fn put(&self, function: &str, arguments: &[f64]) -> Result<()> {
        self.text.replace(text_of(function, arguments));
        let list = self.list.borrow().clone();
        list.map_or(Ok(()), |list| SVGList::edit(&list, |_| Ok(())))
    }
}

#[interface]
impl SVGTransform {
    const SVG_TRANSFORM_UNKNOWN: u16 = 0;
    const SVG_TRANSFORM_MATRIX: u16 = 1;
    const SVG_TRANSFORM_TRANSLATE: u16 = 2;
    const SVG_TRANSFORM_SCALE: u16 = 3;
    const SVG_TRANSFORM_ROTATE: u16 = 4;
    const SVG_TRANSFORM_SKEWX: u16 = 5;
    const SVG_TRANSFORM_SKEWY: u16 = 6;

    #[get("type")]
    fn kind(&self) -> usize {
        FUNCTIONS.iter().position(|name| self.text.borrow().starts_with(name)).map_or(0, |index| index + 1)
    }

    /// A copy: changing it does not change the transform.
    #[get]
    fn matrix(&self) -> DOMMatrix {
        self.affine().into()
    }

    #[get]
    fn angle(&self) -> f64 {
        let text = self.text.borrow();
        let first = text.split_once('(').and_then(|(_, rest)| svgtypes::NumberListParser::from(rest).next()?.ok());
        first.filter(|_| self.kind() >= Self::SVG_TRANSFORM_ROTATE.into()).unwrap_or(0.0)
    }

    fn set_matrix(&self, matrix: FlatMatrixInit) -> Result<()> {
        self.put("matrix", &matrix.0.as_coeffs())
    }

    fn set_translate(&self, x: f64, y: f64) -> Result<()> {
        self.put("translate", &[x, y])
    }

    fn set_scale(&self, x: f64, y: f64) -> Result<()> {
        self.put("scale", &[x, y])
    }

    fn set_rotate(&self, angle: f64, x: f64, y: f64) -> Result<()> {
        self.put("rotate", &[angle, x, y][..if (x, y) == (0.0, 0.0) { 1 } else { 3 }])
    }

    fn set_skew_x(&self, angle: f64) -> Result<()> {
        self.put("skewX", &[angle])
    }

    fn set_skew_y(&self, angle: f64) -> Result<()> {
        self.put("skewY", &[angle])
    }
}

#[interface]
impl SVGTransformList {
    #[method("createSVGTransformFromMatrix")]
    fn create_from_matrix(&self, matrix: FlatMatrixInit) -> SVGTransform {
        SVGTransform::from_matrix(matrix.0)
    }

    fn consolidate(this: Gc<Self>) -> Result<Option<Gc<SVGTransform>>> {
        let list = this.upcast();
        let all = SVGList::items(&list).into_iter().filter_map(|item| item.cast::<SVGTransform>());
        let Some(product) = all.map(|item| item.affine()).reduce(|outer, inner| outer * inner) else { return Ok(None) };
        let single = Gc::new(SVGTransform::from_matrix(product));
        SVGList::edit(&list, |items| {
            *items = vec![single.as_any().clone()];
            Ok(Some(single))
        })
    }
}

#[interface]
impl SVGSVGElement {
    #[method("createSVGTransform")]
    fn create_transform(&self) -> SVGTransform {
        SVGTransform::from_matrix(Affine::IDENTITY)
    }

    #[method("createSVGTransformFromMatrix")]
    fn create_transform_from_matrix(&self, matrix: FlatMatrixInit) -> SVGTransform {
        SVGTransform::from_matrix(matrix.0)
    }
}
