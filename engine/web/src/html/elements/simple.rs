//! The interfaces that do no more than reflect attributes.

use crate::html::event_handlers::{WINDOW_EVENTS, event_handlers};
use crate::html::{html_element, reflect};
use crate::prelude::*;

macro_rules! elements {
    ($($name:ident $(: $base:ty)?, $tags:expr => $attributes:tt)*) => {$(
        html_element!($name $(: $base)?, $tags);
        reflect!($name $attributes);
    )*};
}

elements! {
    HTMLHtmlElement, ["html"] => { version: Text }
    HTMLHeadElement, ["head"] => {}
    HTMLTitleElement, ["title"] => {}
    HTMLMetaElement, ["meta"] => { name: Text, httpEquiv("http-equiv"): Text, content: Text, media: Text, scheme: Text }
    HTMLBodyElement, ["body"] => {
        text: TextOrEmpty, link: TextOrEmpty, vLink: TextOrEmpty, aLink: TextOrEmpty, bgColor: TextOrEmpty,
        background: Text,
    }
    HTMLHeadingElement, ["h1", "h2", "h3", "h4", "h5", "h6"] => { align: Text }
    HTMLParagraphElement, ["p"] => { align: Text }
    HTMLHRElement, ["hr"] => { align: Text, color: Text, noShade: Boolean, size: Text, width: Text }
    HTMLPreElement, ["pre", "listing", "xmp"] => { width: Long(0) }
    HTMLQuoteElement, ["blockquote", "q"] => { cite: Url }
    HTMLOListElement, ["ol"] => { reversed: Boolean, start: Long(1), type: Text, compact: Boolean }
    HTMLUListElement, ["ul"] => { type: Text, compact: Boolean }
    HTMLMenuElement, ["menu"] => { compact: Boolean }
    HTMLLIElement, ["li"] => { value: Long(0), type: Text }
    HTMLDListElement, ["dl"] => { compact: Boolean }
    HTMLDivElement, ["div"] => { align: Text }
    HTMLDataElement, ["data"] => { value: Text }
    HTMLTimeElement, ["time"] => { dateTime: Text }
    HTMLSpanElement, ["span"] => {}
    HTMLBRElement, ["br"] => { clear: Text }
    HTMLModElement, ["ins", "del"] => { cite: Url, dateTime: Text }
    HTMLPictureElement, ["picture"] => {}
    HTMLSourceElement, ["source"] => {
        src: Url, type: Text, srcset: Text, sizes: Text, media: Text, width: Unsigned(0), height: Unsigned(0),
    }
    HTMLEmbedElement, ["embed"] => { src: Url, type: Text, width: Text, height: Text, align: Text, name: Text }
    HTMLParamElement, ["param"] => { name: Text, value: Text, type: Text, valueType: Text }
    HTMLVideoElement: HTMLMediaElement, ["video"] => {
        width: Unsigned(0), height: Unsigned(0), poster: Url, playsInline: Boolean,
    }
    HTMLAudioElement: HTMLMediaElement, ["audio"] => {}
    HTMLTrackElement, ["track"] => {
        kind: Enumerated(Keywords {
            missing: Some("subtitles"),
            ..Keywords::new(&["subtitles", "captions", "descriptions", "chapters"], "metadata")
        }),
        src: Url, srclang: Text, label: Text, default: Boolean,
    }
    HTMLMarqueeElement, ["marquee"] => {
        behavior: Text, bgColor: Text, direction: Text, height: Text, hspace: Unsigned(0), scrollAmount: Unsigned(6),
        scrollDelay: Unsigned(85), trueSpeed: Boolean, vspace: Unsigned(0), width: Text,
    }
    HTMLFrameSetElement, ["frameset"] => { cols: Text, rows: Text }
    HTMLDirectoryElement, ["dir"] => { compact: Boolean }
    HTMLFontElement, ["font"] => { color: TextOrEmpty, face: Text, size: Text }
}

extend!(HTMLBodyElement, |members| event_handlers(members, WINDOW_EVENTS));
extend!(HTMLFrameSetElement, |members| event_handlers(members, WINDOW_EVENTS));

/// Nothing is decoded or played, so the members for that are absent.
#[derive(Native)]
pub struct HTMLMediaElement {
    base: HTMLElement,
}

impl HTMLMediaElement {
    fn new(id: NodeId) -> HTMLMediaElement {
        HTMLMediaElement { base: HTMLElement::new(id) }
    }
}

reflect!(HTMLMediaElement {
    src: Url,
    crossOrigin: CROSS_ORIGIN,
    preload: Enumerated(Keywords { empty: "auto", ..Keywords::new(&["none", "auto"], "metadata") }),
    autoplay: Boolean,
    loop: Boolean,
    controls: Boolean,
    defaultMuted("muted"): Boolean,
});

#[interface]
impl HTMLMediaElement {
    fn can_play_type(&self, _kind: &str) -> &'static str {
        ""
    }
}

#[interface]
impl HTMLTitleElement {
    #[get]
    fn text(&self) -> String {
        dom().child_text(self.id)
    }

    #[set]
    fn set_text(&self, text: String) {
        write(|dom| dom.replace_all_with_text(self.id, text));
    }
}
