//! <https://svgwg.org/svg2-draft/types.html#InterfaceSVGLength>

use svgtypes::{Length, LengthUnit};

use super::animated::animated;
use super::geometry::with_lengths;
use super::*;

/// In the order of their constants, from 1.
#[rustfmt::skip]
const UNITS: [(LengthUnit, &str); 10] = [
    (LengthUnit::None, ""), (LengthUnit::Percent, "%"), (LengthUnit::Em, "em"), (LengthUnit::Ex, "ex"),
    (LengthUnit::Px, "px"), (LengthUnit::Cm, "cm"), (LengthUnit::Mm, "mm"), (LengthUnit::In, "in"),
    (LengthUnit::Pt, "pt"), (LengthUnit::Pc, "pc"),
];

#[derive(Native)]
pub struct SVGLength {
    element: Gc<Element>,
    attribute: &'static str,
    /// `None` while it reflects the attribute.
    own: Cell<Option<Length>>,
}

fn unit_of(constant: u16) -> Result<LengthUnit> {
    let unit = UNITS.get(usize::from(constant).wrapping_sub(1)).map(|unit| unit.0);
    unit.ok_or_else(|| Throw::dom("NotSupportedError", format!("Cannot use the unit type {constant}.")))
}

impl SVGLength {
    pub(super) fn detached(element: Gc<Element>, attribute: &'static str, length: Length) -> SVGLength {
        SVGLength { element, attribute, own: Some(length).into() }
    }

    fn get(&self) -> Length {
        let given = || self.element.attribute(&self.attribute.into())?.trim_ascii().parse().ok();
        let fills = self.element.is::<SVGSVGElement>() && matches!(self.attribute, "width" | "height");
        self.own.get().or_else(given).unwrap_or(if fills {
            Length::new(100.0, LengthUnit::Percent)
        } else {
            Length::zero()
        })
    }

    fn put(&self, length: Length) {
        match self.own.get() {
            Some(_) => self.own.set(Some(length)),
            None => self.element.put(self.attribute.into(), Some(text_of(length))),
        }
    }

    /// In user units.
    fn resolve(&self, length: Length) -> f64 {
        let is_relative = matches!(length.unit, LengthUnit::Percent | LengthUnit::Em | LengthUnit::Ex);
        with_lengths(self.element.id, is_relative, |lengths| lengths.resolve(self.attribute, length))
    }

    fn put_in(&self, unit: LengthUnit, value: f64) {
        self.put(Length::new(value / self.resolve(Length::new(1.0, unit)), unit));
    }
}

fn text_of(length: Length) -> String {
    format!("{}{}", length.number as f32, UNITS.iter().find(|unit| unit.0 == length.unit).map_or("", |unit| unit.1))
}

extend!(SVGLength, |members| {
    #[rustfmt::skip]
    const NAMES: [&str; 11] = [
        "SVG_LENGTHTYPE_UNKNOWN", "SVG_LENGTHTYPE_NUMBER", "SVG_LENGTHTYPE_PERCENTAGE", "SVG_LENGTHTYPE_EMS",
        "SVG_LENGTHTYPE_EXS", "SVG_LENGTHTYPE_PX", "SVG_LENGTHTYPE_CM", "SVG_LENGTHTYPE_MM", "SVG_LENGTHTYPE_IN",
        "SVG_LENGTHTYPE_PT", "SVG_LENGTHTYPE_PC",
    ];
    NAMES.into_iter().zip(0..).for_each(|(name, value)| members.constant(name, value.into()));
});

#[interface]
impl SVGLength {
    #[get]
    fn unit_type(&self) -> usize {
        UNITS.iter().position(|unit| unit.0 == self.get().unit).map_or(0, |index| index + 1)
    }

    #[get]
    fn value(&self) -> f32 {
        self.resolve(self.get()) as f32
    }

    #[set]
    fn set_value(&self, value: f64) {
        self.put(Length::new_number(value));
    }

    #[get]
    fn value_in_specified_units(&self) -> f32 {
        self.get().number as f32
    }

    #[set]
    fn set_value_in_specified_units(&self, number: f64) {
        self.put(Length { number, ..self.get() });
    }

    #[get]
    pub(super) fn value_as_string(&self) -> String {
        text_of(self.get())
    }

    #[set]
    fn set_value_as_string(&self, text: &str) -> Result<()> {
        let invalid = |_| Throw::dom("SyntaxError", format!("The value provided ('{text}') is invalid."));
        text.parse().map(|length| self.put(length)).map_err(invalid)
    }

    fn new_value_specified_units(&self, unit: u16, number: f64) -> Result<()> {
        unit_of(unit).map(|unit| self.put(Length::new(number, unit)))
    }

    fn convert_to_specified_units(&self, unit: u16) -> Result<()> {
        unit_of(unit).map(|unit| self.put_in(unit, self.value().into()))
    }
}

#[interface]
impl SVGSVGElement {
    #[method("createSVGLength")]
    fn create_length(this: Gc<Self>) -> SVGLength {
        SVGLength::detached(this.upcast(), "", Length::zero())
    }
}

animated!(SVGAnimatedLength(SVGLength), |element, attribute| SVGLength { element, attribute, own: Cell::new(None) }, {
    SVGCircleElement: cx cy r;
    SVGEllipseElement: cx cy rx ry;
    SVGForeignObjectElement: x y width height;
    SVGImageElement: x y width height;
    SVGLineElement: x1 y1 x2 y2;
    SVGRectElement: x y width height rx ry;
    SVGSVGElement: x y width height;
    SVGUseElement: x y width height;
});
