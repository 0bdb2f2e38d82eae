//! <https://svgwg.org/svg2-draft/types.html#InterfaceSVGAnimatedString>

use crate::prelude::*;

#[derive(Native)]
pub struct SVGAnimatedString {
    element: Gc<Element>,
    attribute: LocalName,
}

impl SVGAnimatedString {
    pub(super) fn of(element: Gc<Element>, attribute: &'static str) -> Gc<SVGAnimatedString> {
        element.attached(attribute, || SVGAnimatedString { element: element.clone(), attribute: attribute.into() })
    }
}

#[interface]
impl SVGAnimatedString {
    #[get]
    fn base_val(&self) -> Value {
        let dom = dom();
        let (element, name) = (dom.element(self.element.id), &self.attribute);
        Value::string(element.attribute(name).or(element.attribute_ns(&ns!(xlink), name)).unwrap_or_default())
    }

    #[set]
    fn set_base_val(&self, value: String) {
        self.element.put(self.attribute.clone(), Some(value));
    }

    #[get]
    fn anim_val(&self) -> Value {
        self.base_val()
    }
}
