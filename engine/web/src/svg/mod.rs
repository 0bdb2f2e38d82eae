//! The interfaces of SVG and MathML elements: <https://svgwg.org/svg2-draft/types.html>

mod animated;
mod geometry;
mod length;
mod lists;
mod transform;
mod view_box;

use self::animated::SVGAnimatedString;
use crate::dom::ElementInterface;
use crate::html::event_handlers::{GLOBAL_EVENTS, event_handlers};
use crate::html::{DOMStringMap, reflect};
use crate::prelude::*;

/// Declares interfaces as `Name: Parent`, with the namespace and the local names of their elements.
macro_rules! interfaces {
    ($namespace:tt: $($name:ident: $base:ident $tags:expr,)*) => {$(
        #[derive(Native)]
        pub struct $name {
            base: $base,
        }

        impl $name {
            fn new(id: NodeId) -> $name {
                $name { base: $base::new(id) }
            }
        }

        submit!(ElementInterface { namespace: ns!($namespace), tags: &$tags, create: |id| Gc::new($name::new(id)).upcast() });
    )*};
}

interfaces! { mathml: MathMLElement: Element ["*"], }

interfaces! { svg:
    SVGElement: Element ["*"],
    SVGGraphicsElement: SVGElement [],
    SVGGeometryElement: SVGGraphicsElement [],
    SVGTextContentElement: SVGGraphicsElement [],
    SVGTextPositioningElement: SVGTextContentElement [],
    SVGGradientElement: SVGElement [],
    SVGSVGElement: SVGGraphicsElement ["svg"],
    SVGAElement: SVGGraphicsElement ["a"],
    SVGDefsElement: SVGGraphicsElement ["defs"],
    SVGForeignObjectElement: SVGGraphicsElement ["foreignObject"],
    SVGGElement: SVGGraphicsElement ["g"],
    SVGImageElement: SVGGraphicsElement ["image"],
    SVGSwitchElement: SVGGraphicsElement ["switch"],
    SVGSymbolElement: SVGGraphicsElement ["symbol"],
    SVGUseElement: SVGGraphicsElement ["use"],
    SVGCircleElement: SVGGeometryElement ["circle"],
    SVGEllipseElement: SVGGeometryElement ["ellipse"],
    SVGLineElement: SVGGeometryElement ["line"],
    SVGPathElement: SVGGeometryElement ["path"],
    SVGPolygonElement: SVGGeometryElement ["polygon"],
    SVGPolylineElement: SVGGeometryElement ["polyline"],
    SVGRectElement: SVGGeometryElement ["rect"],
    SVGTextElement: SVGTextPositioningElement ["text"],
    SVGTSpanElement: SVGTextPositioningElement ["tspan"],
    SVGTextPathElement: SVGTextContentElement ["textPath"],
    SVGLinearGradientElement: SVGGradientElement ["linearGradient"],
    SVGRadialGradientElement: SVGGradientElement ["radialGradient"],
    SVGClipPathElement: SVGElement ["clipPath"],
    SVGDescElement: SVGElement ["desc"],
    SVGFilterElement: SVGElement ["filter"],
    SVGMarkerElement: SVGElement ["marker"],
    SVGMaskElement: SVGElement ["mask"],
    SVGMetadataElement: SVGElement ["metadata"],
    SVGPatternElement: SVGElement ["pattern"],
    SVGScriptElement: SVGElement ["script"],
    SVGStopElement: SVGElement ["stop"],
    SVGStyleElement: SVGElement ["style"],
    SVGTitleElement: SVGElement ["title"],
    SVGViewElement: SVGElement ["view"],
}

#[interface(on(SVGElement, MathMLElement))]
impl Element {
    #[get("dataset")]
    fn foreign_dataset(&self) -> Gc<DOMStringMap> {
        DOMStringMap::of(self)
    }
}

extend!(SVGElement, |members| event_handlers(members, GLOBAL_EVENTS));
extend!(MathMLElement, |members| event_handlers(members, GLOBAL_EVENTS));
reflect!(SVGElement { autofocus: Boolean, nonce: Text });
reflect!(SVGStyleElement { media: Text, title: Text, type: Text });

#[interface]
impl SVGElement {
    #[get]
    fn class_name(this: Gc<Self>) -> Gc<SVGAnimatedString> {
        SVGAnimatedString::of(this.upcast(), "class")
    }

    #[get("ownerSVGElement")]
    fn owner_svg_element(&self) -> Option<Gc<SVGSVGElement>> {
        dom().ancestors(self.id).map_while(native::<SVGElement>).find_map(|ancestor| ancestor.cast())
    }

    #[get]
    fn viewport_element(&self) -> Option<Gc<SVGSVGElement>> {
        self.owner_svg_element()
    }
}

#[interface(on(SVGAElement, SVGImageElement, SVGUseElement, SVGTextPathElement, SVGGradientElement, SVGScriptElement))]
impl SVGElement {
    #[get]
    fn href(this: Gc<Self>) -> Gc<SVGAnimatedString> {
        SVGAnimatedString::of(this.upcast(), "href")
    }
}

#[interface]
impl SVGSVGElement {
    fn get_element_by_id(&self, id: &str) -> Option<Gc<Node>> {
        let dom = dom();
        dom.descendants(self.id).find(|&found| dom[found].attribute(&local_name!("id")) == Some(id)).map(node)
    }
}
