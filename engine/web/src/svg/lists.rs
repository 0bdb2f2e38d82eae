//! <https://svgwg.org/svg2-draft/types.html#ListInterfaces>. Of the items, only transforms write their changes back.

use tine_js::AnyGc;

use super::animated::animated;
use super::length::SVGLength;
use super::transform::SVGTransform;
use super::*;
use crate::geometry::DOMPoint;

/// How the items of one kind of list are read and written.
struct Format {
    parse: fn(&Gc<SVGList>, &str) -> Vec<AnyGc>,
    /// `None` for an object of another kind.
    write: fn(&Gc<SVGList>, &AnyGc) -> Option<String>,
}

#[derive(Native)]
#[native(transparent)]
pub struct SVGList {
    element: Gc<Element>,
    attribute: &'static str,
    format: &'static Format,
    items: RefCell<Vec<AnyGc>>,
    /// The value of the attribute that the items stand for.
    text: RefCell<String>,
}

fn erased<T: tine_js::Interface>(item: T) -> AnyGc {
    Gc::new(item).as_any().clone()
}

impl SVGList {
    fn new(element: Gc<Element>, attribute: &'static str, format: &'static Format) -> SVGList {
        SVGList { element, attribute, format, items: RefCell::default(), text: RefCell::default() }
    }

    pub(super) fn items(this: &Gc<Self>) -> Vec<AnyGc> {
        let text = this.element.attribute(&this.attribute.into()).unwrap_or_default();
        if *this.text.borrow() != text {
            this.items.replace((this.format.parse)(this, &text));
            this.text.replace(text);
        }
        this.items.borrow().clone()
    }

    /// Changes the items, and the attribute with them.
    pub(super) fn edit<T>(this: &Gc<Self>, change: impl FnOnce(&mut Vec<AnyGc>) -> Result<T>) -> Result<T> {
        let mut items = SVGList::items(this);
        let outcome = change(&mut items)?;
        let texts: Option<Vec<String>> = items.iter().map(|item| (this.format.write)(this, item)).collect();
        let text = texts.ok_or_else(|| Throw::type_error("The item is not of the list's type."))?.join(" ");
        drop((this.items.replace(items), this.text.replace(text.clone())));
        this.element.put(this.attribute.into(), Some(text));
        Ok(outcome)
    }
}

fn existing(items: &[AnyGc], index: u32) -> Result<usize> {
    let refusal = || Throw::dom("IndexSizeError", format!("The index provided ({index}) is out of range."));
    Some(index as usize).filter(|&index| index < items.len()).ok_or_else(refusal)
}

fn item(value: Value) -> Result<AnyGc> {
    AnyGc::from_value(value).ok_or_else(|| Throw::type_error("The item is not of the list's type."))
}

#[interface]
impl SVGList {
    #[get]
    fn length(this: Gc<Self>) -> usize {
        SVGList::items(&this).len()
    }

    #[get]
    fn number_of_items(this: Gc<Self>) -> usize {
        SVGList::length(this)
    }

    fn clear(this: Gc<Self>) -> Result<()> {
        SVGList::edit(&this, |items| {
            items.clear();
            Ok(())
        })
    }

    fn initialize(this: Gc<Self>, new: Value) -> Result<Value> {
        SVGList::edit(&this, |items| item(new).map(|item| *items = vec![item])).map(|()| new)
    }

    fn get_item(this: Gc<Self>, index: u32) -> Result<AnyGc> {
        let mut items = SVGList::items(&this);
        existing(&items, index).map(|index| items.swap_remove(index))
    }

    fn insert_item_before(this: Gc<Self>, new: Value, index: u32) -> Result<Value> {
        SVGList::edit(&this, |items| item(new).map(|item| items.insert(items.len().min(index as usize), item)))
            .map(|()| new)
    }

    fn replace_item(this: Gc<Self>, new: Value, index: u32) -> Result<Value> {
        let item = item(new)?;
        SVGList::edit(&this, |items| existing(items, index).map(|index| items[index] = item)).map(|()| new)
    }

    fn remove_item(this: Gc<Self>, index: u32) -> Result<AnyGc> {
        SVGList::edit(&this, |items| existing(items, index).map(|index| items.remove(index)))
    }

    fn append_item(this: Gc<Self>, new: Value) -> Result<Value> {
        SVGList::insert_item_before(this, new, u32::MAX)
    }
}

/// Declares kinds of list, each with its [`Format`].
macro_rules! lists {
    ($($name:ident: $format:expr;)*) => {$(
        #[derive(Native)]
        #[native(exotic)]
        pub struct $name {
            base: SVGList,
        }

        impl $name {
            fn new(element: Gc<Element>, attribute: &'static str) -> $name {
                $name { base: SVGList::new(element, attribute, &$format) }
            }

            /// A list is attached to its element under the name of its attribute.
            fn current(&self) -> Vec<AnyGc> {
                self.element.attachment::<$name>(self.attribute).map(|this| SVGList::items(&this.upcast())).unwrap_or_default()
            }
        }

        impl tine_js::Exotic for $name {
            fn kinds(&self) -> u8 {
                tine_js::exotic::INDEXED
            }

            fn index_count(&self) -> u32 {
                self.current().len() as u32
            }

            fn get_index(&self, realm: Realm, index: u32) -> Option<Value> {
                Some(self.current().get(index as usize)?.to_js(realm))
            }
        }

        extend!($name, Members::indexed_iterator);
    )*};
}

lists! {
    SVGLengthList: Format {
        parse: |list, text| {
            let lengths = svgtypes::LengthListParser::from(text).map_while(Result::ok);
            lengths.map(|length| erased(SVGLength::detached(list.element.clone(), list.attribute, length))).collect()
        },
        write: |_, item| Some(item.cast::<SVGLength>()?.value_as_string()),
    };
    SVGPointList: Format {
        parse: |_, text| {
            svgtypes::PointsParser::from(text).map(|point| erased(DOMPoint::from(kurbo::Point::from(point)))).collect()
        },
        write: |_, item| item.cast::<DOMPoint>().map(|point| format!("{} {}", point.flat().x, point.flat().y)),
    };
    SVGTransformList: Format {
        parse: |list, text| SVGTransform::parse_list(list, text).into_iter().map(erased).collect(),
        write: |list, item| Some(item.cast::<SVGTransform>()?.join(list)),
    };
}

animated!(SVGAnimatedLengthList(SVGLengthList), SVGLengthList::new, { SVGTextPositioningElement: x y dx dy; });
animated!(SVGAnimatedTransformList(SVGTransformList), SVGTransformList::new, {
    SVGGraphicsElement: transform;
    SVGGradientElement: gradientTransform;
    SVGPatternElement: patternTransform;
});

#[interface(on(SVGPolygonElement, SVGPolylineElement))]
impl SVGElement {
    #[get]
    fn points(this: Gc<Self>) -> Gc<SVGPointList> {
        this.attached("points", || SVGPointList::new(this.clone().upcast(), "points"))
    }

    #[get]
    fn animated_points(this: Gc<Self>) -> Gc<SVGPointList> {
        SVGElement::points(this)
    }
}
