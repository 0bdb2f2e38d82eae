//! <https://html.spec.whatwg.org/#htmlelement>

use super::dataset::DOMStringMap;
use super::reflect::reflect;
use crate::custom_elements::construct_element;
use crate::dom::ElementInterface;
use crate::prelude::*;

/// Declares the interface of the HTML elements with some local names. Its fields start as their defaults, and its
/// parent is `HTMLElement` unless another follows a colon.
///
/// ```ignore
/// html_element!(HTMLVideoElement: HTMLMediaElement, ["video"]);
/// html_element!(HTMLOptionElement, ["option"], { is_selected: Cell<bool> });
/// ```
macro_rules! html_element {
    ($(#[$option:meta])* $name:ident, $($rest:tt)*) => {
        $crate::html::html_element!($(#[$option])* $name: $crate::html::HTMLElement, $($rest)*);
    };
    (
        $(#[$option:meta])* $name:ident: $base:ty, $tags:expr
        $(, { $($(#[$doc:meta])* $visibility:vis $field:ident: $type:ty),* $(,)? })?
    ) => {
        #[derive(tine_js::Native)]
        $(#[$option])*
        pub struct $name {
            base: $base,
            $($($(#[$doc])* $visibility $field: $type,)*)?
        }

        impl $name {
            pub fn new(id: tine_dom::NodeId) -> $name {
                $name { base: <$base>::new(id), $($($field: Default::default(),)*)? }
            }
        }

        tine_js::submit!($crate::dom::ElementInterface {
            namespace: tine_dom::ns!(html),
            tags: &$tags,
            create: |id| tine_js::Gc::new($name::new(id)).upcast(),
        });

        const _: () = {
            struct Constructor;
            impl tine_js::private::HostFn for Constructor {
                const CONTEXT: &'static str = concat!("Failed to construct '", stringify!($name), "': ");
                const LENGTH: usize = 0;
                const REJECTS: bool = false;
                fn call(call: &tine_js::Call) -> tine_js::Result<tine_js::Value> {
                    $crate::custom_elements::construct_element(call, &$tags).map(Into::into)
                }
            }
            tine_js::extend!($name, |members| members.raw_constructor(tine_js::private::RawFn::of::<Constructor>()));
        };
    };
}

pub(crate) use html_element;

#[derive(Native)]
pub struct HTMLElement {
    base: Element,
}

impl HTMLElement {
    pub fn new(id: NodeId) -> HTMLElement {
        HTMLElement { base: Element::new(id) }
    }
}

#[rustfmt::skip]
const PLAIN_TAGS: &[&str] = &[
    "*-*", "abbr", "acronym", "address", "article", "aside", "b", "basefont", "bdi", "bdo", "big", "center", "cite",
    "code", "dd", "dfn", "dt", "em", "figcaption", "figure", "footer", "header", "hgroup", "i", "kbd", "main", "mark",
    "nav", "nobr", "noembed", "noframes", "noscript", "plaintext", "rb", "rp", "rt", "rtc", "ruby", "s", "samp",
    "search", "section", "small", "strike", "strong", "sub", "summary", "sup", "tt", "u", "var", "wbr",
];

submit!(ElementInterface {
    namespace: ns!(html),
    tags: PLAIN_TAGS,
    create: |id| Gc::new(HTMLElement::new(id)).upcast()
});

#[derive(Native)]
pub struct HTMLUnknownElement {
    base: HTMLElement,
}

submit!(ElementInterface {
    namespace: ns!(html),
    tags: &["*"],
    create: |id| Gc::new(HTMLUnknownElement::new(id)).upcast()
});

impl HTMLUnknownElement {
    pub fn new(id: NodeId) -> HTMLUnknownElement {
        HTMLUnknownElement { base: HTMLElement::new(id) }
    }
}

reflect!(HTMLElement {
    title: Text,
    lang: Text,
    dir: one_of(&["ltr", "rtl", "auto"], ""),
    inert: Boolean,
    accessKey: Text,
    autofocus: Boolean,
    nonce: Text,
    enterKeyHint: one_of(&["enter", "done", "go", "next", "previous", "search", "send"], ""),
    inputMode: one_of(&["none", "text", "tel", "url", "email", "numeric", "decimal", "search"], ""),
});

impl HTMLElement {
    /// What the nearest ancestor that has a say in an attribute says. An empty value means `yes`.
    fn inherited_flag(&self, name: &str, yes: &str, no: &str) -> bool {
        let (dom, name) = (dom(), LocalName::from(name));
        let mut values =
            dom.inclusive_ancestors(self.id).filter_map(|id| dom[id].html_tag().and(dom[id].attribute(&name)));
        let decisive = values.find(|value| ["", yes, no].iter().any(|keyword| keyword.eq_ignore_ascii_case(value)));
        decisive.is_none_or(|value| !value.eq_ignore_ascii_case(no))
    }
}

#[interface]
impl HTMLElement {
    #[constructor]
    fn construct(call: &Call) -> Result<Object> {
        construct_element(call, PLAIN_TAGS)
    }

    #[get]
    fn dataset(&self) -> Gc<DOMStringMap> {
        DOMStringMap::of(self)
    }

    #[get]
    fn hidden(&self) -> Either<bool, &'static str> {
        match self.attribute(&local_name!("hidden")) {
            Some(value) if value.eq_ignore_ascii_case("until-found") => Either::Right("until-found"),
            value => Either::Left(value.is_some()),
        }
    }

    #[set]
    fn set_hidden(&self, value: Value) {
        let keyword = value.as_string().filter(|text| text.eq_ignore_ascii_case("until-found"));
        let value = value.to_boolean().then(|| keyword.unwrap_or_default().to_ascii_lowercase());
        self.put(local_name!("hidden"), value);
    }

    #[get]
    fn translate(&self) -> bool {
        self.inherited_flag("translate", "yes", "no")
    }

    #[set]
    fn set_translate(&self, on: bool) {
        self.put("translate".into(), Some(if on { "yes" } else { "no" }.into()));
    }

    #[get]
    fn spellcheck(&self) -> bool {
        self.inherited_flag("spellcheck", "true", "false")
    }

    #[set]
    fn set_spellcheck(&self, on: bool) {
        self.put("spellcheck".into(), Some(on.to_string()));
    }

    #[get]
    fn writing_suggestions(&self) -> String {
        self.inherited_flag("writingsuggestions", "true", "false").to_string()
    }

    #[set]
    fn set_writing_suggestions(&self, value: String) {
        self.put("writingsuggestions".into(), Some(value));
    }

    #[get]
    fn autocapitalize(&self) -> &'static str {
        match self.attribute(&"autocapitalize".into()).unwrap_or_default().to_ascii_lowercase().as_str() {
            "" => "",
            "off" | "none" => "none",
            "words" => "words",
            "characters" => "characters",
            _ => "sentences",
        }
    }

    #[set]
    fn set_autocapitalize(&self, value: String) {
        self.put("autocapitalize".into(), Some(value));
    }

    #[get]
    pub fn draggable(&self) -> bool {
        let dom = dom();
        match dom[self.id].attribute(&local_name!("draggable")) {
            Some(value) if value.eq_ignore_ascii_case("true") => true,
            Some(value) if value.eq_ignore_ascii_case("false") => false,
            _ => dom[self.id].is_html(&local_name!("img")) || dom.element(self.id).is_link(),
        }
    }

    #[set]
    fn set_draggable(&self, on: bool) {
        self.put(local_name!("draggable"), Some(on.to_string()));
    }
}
