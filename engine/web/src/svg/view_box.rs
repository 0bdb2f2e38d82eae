//! <https://svgwg.org/svg2-draft/types.html#InterfaceSVGFitToViewBox>

use super::animated::animated;
use super::*;

/// The rectangle of a `viewBox`, which reads and writes the attribute.
#[derive(Native)]
#[native(hidden, name = "SVGRect")]
pub struct ViewBox {
    element: Gc<Element>,
}

impl ViewBox {
    fn numbers(&self) -> [f64; 4] {
        let text = self.element.attribute(&local_name!("viewBox")).unwrap_or_default();
        let numbers: Vec<f64> = svgtypes::NumberListParser::from(&*text).map_while(Result::ok).collect();
        numbers.try_into().unwrap_or_default()
    }
}

extend!(ViewBox, |members| for (index, name) in ["x", "y", "width", "height"].into_iter().enumerate() {
    members.getter(name, move |call| Ok(Value::number(call.this::<ViewBox>()?.numbers()[index])));
    members.setter(name, move |call| {
        let (this, number) = (call.this::<ViewBox>()?, call.convert(0)?);
        let mut numbers = this.numbers();
        numbers[index] = number;
        this.element.put(local_name!("viewBox"), Some(numbers.map(|number| number.to_string()).join(" ")));
        Ok(())
    });
});

animated!(SVGAnimatedRect(ViewBox), |element, _| ViewBox { element }, {
    SVGMarkerElement: viewBox;
    SVGPatternElement: viewBox;
    SVGSVGElement: viewBox;
    SVGSymbolElement: viewBox;
    SVGViewElement: viewBox;
});

/// <https://svgwg.org/svg2-draft/coords.html#InterfaceSVGPreserveAspectRatio>
#[derive(Native)]
pub struct SVGPreserveAspectRatio {
    element: Gc<Element>,
}

impl SVGPreserveAspectRatio {
    fn get(&self) -> svgtypes::AspectRatio {
        self.element
            .attribute(&local_name!("preserveAspectRatio"))
            .and_then(|text| text.parse().ok())
            .unwrap_or_default()
    }
}

getters!(SVGPreserveAspectRatio, |fit| {
    align: fit.get().align as u8 + 1,
    meetOrSlice: u8::from(fit.get().slice) + 1,
});

animated!(SVGAnimatedPreserveAspectRatio(SVGPreserveAspectRatio), |element, _| SVGPreserveAspectRatio { element }, {
    SVGImageElement: preserveAspectRatio;
    SVGSVGElement: preserveAspectRatio;
    SVGSymbolElement: preserveAspectRatio;
});
