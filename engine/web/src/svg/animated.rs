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

/// Declares the animated form of a type, and gives it to the attributes of some interfaces. `$create` takes an element
/// and an attribute's name. There is no SMIL, so the animated value is the base value.
macro_rules! animated {
    ($name:ident($value:ty), $create:expr, { $($interface:ty: $($attribute:ident)*;)* }) => {
        #[derive(Native)]
        pub struct $name {
            value: Gc<$value>,
        }

        impl $name {
            fn of(element: Gc<Element>, attribute: &'static str, key: &'static str) -> Gc<$name> {
                let value = element.attached(attribute, || ($create)(element.clone(), attribute));
                element.attached(key, || $name { value })
            }
        }

        $crate::webidl::getters!($name, |animated| { baseVal: animated.value.clone(), animVal: animated.value.clone() });
        $($crate::webidl::getters!($interface, |element| {$(
            $attribute: $name::of(element.upcast(), stringify!($attribute), concat!("animated ", stringify!($attribute))),
        )*});)*
    };
}

pub(super) use animated;
