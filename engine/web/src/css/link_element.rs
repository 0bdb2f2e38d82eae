//! <https://html.spec.whatwg.org/#the-link-element>

use super::loader::{Fetched, fetch_sheet, load_imports};
use super::sheet::CSSStyleSheet;
use super::sheet_owner::SheetOwner;
use crate::dom::tree::{ElementSteps, Step};
use crate::fetch::{self, Attributes, Destination, Request};
use crate::html::{html_element, reflect};
use crate::prelude::*;

html_element!(HTMLLinkElement, ["link"], {
    /// What was last asked for, so that a write which changes nothing loads nothing.
    wanted: RefCell<Option<(Url, Purpose, Option<String>)>>,
    /// Its `disabled` attribute was removed, which turns on even an alternate sheet.
    pub is_explicitly_enabled: Cell<bool>,
});

#[rustfmt::skip]
const RELATIONS: &[&str] = &[
    "alternate", "canonical", "dns-prefetch", "icon", "manifest", "modulepreload", "next", "preconnect", "prefetch",
    "preload", "stylesheet",
];

reflect!(HTMLLinkElement {
    href: Url,
    crossOrigin: CROSS_ORIGIN,
    rel: Text,
    relList("rel"): Tokens(Some(RELATIONS)),
    as: one_of(&["fetch", "audio", "document", "embed", "font", "image", "manifest", "object", "report", "script",
        "sharedworker", "style", "track", "video", "worker", "xslt"], ""),
    media: Text,
    integrity: Text,
    hreflang: Text,
    type: Text,
    sizes: Tokens(None),
    imageSrcset: Text,
    imageSizes: Text,
    referrerPolicy: REFERRER_POLICY,
    blocking: Tokens(Some(&["render"])),
    disabled: Boolean,
    fetchPriority: FETCH_PRIORITY,
    charset: Text,
    rev: Text,
    target: Text,
});

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Sheet,
    Module,
    Preload(Destination),
}

fn lists_relation(attribute: Attributes, relation: &str) -> bool {
    let relations = attribute(&local_name!("rel")).unwrap_or_default();
    relations.split_ascii_whitespace().any(|own| own.eq_ignore_ascii_case(relation))
}

pub(super) fn has_relation(element: &Element, relation: &str) -> bool {
    lists_relation(&|name| element.attribute(name), relation)
}

impl Purpose {
    fn of(attribute: Attributes) -> Option<Purpose> {
        let lower_case = |name: &str| attribute(&name.into()).unwrap_or_default().to_ascii_lowercase();
        if lists_relation(attribute, "stylesheet") {
            let is_css = matches!(lower_case("type").split(';').next().map(str::trim), Some("" | "text/css"));
            return (is_css && attribute(&local_name!("disabled")).is_none()).then_some(Purpose::Sheet);
        }
        Some(Purpose::Preload(match &*lower_case("as") {
            _ if lists_relation(attribute, "modulepreload") => return Some(Purpose::Module),
            _ if lists_relation(attribute, "prefetch") => Destination::Other,
            _ if !lists_relation(attribute, "preload") => return None,
            "script" => Destination::Script,
            "style" => Destination::Style,
            "image" => Destination::Image,
            "font" => Destination::Font,
            "fetch" | "track" => Destination::Other,
            _ => return None,
        }))
    }

    fn request(self, url: Url, attribute: Attributes) -> Request {
        let request = |destination| Request::new(url, destination).for_tag(attribute);
        match self {
            Purpose::Sheet => request(Destination::Style),
            Purpose::Module => request(Destination::Script).for_module(),
            Purpose::Preload(destination) => request(destination),
        }
    }
}

fn target(document: &Document, attribute: Attributes) -> Option<(Url, Purpose)> {
    let href = attribute(&local_name!("href")).filter(|href| !href.trim().is_empty())?;
    Some((document.parse_url(&href)?, Purpose::of(attribute)?))
}

/// What a link from the markup asks for, if that is a style sheet.
pub(crate) fn request_for_link_tag(document: &Document, attribute: Attributes) -> Option<Request> {
    let (url, purpose) = target(document, attribute)?;
    (purpose == Purpose::Sheet).then(|| purpose.request(url, attribute))
}

#[interface]
impl HTMLLinkElement {
    #[get]
    fn sheet(this: Gc<Self>) -> Option<Gc<CSSStyleSheet>> {
        SheetOwner::sheet(&this.upcast())
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["link"], run: follow });

fn follow(id: NodeId, step: Step) {
    let link: Gc<HTMLLinkElement> = node(id).upcast();
    if let Some(name) = step.attribute() {
        SheetOwner::attribute_changed(&link, name);
        if *name == local_name!("disabled") && !link.has(name) {
            link.is_explicitly_enabled.set(true);
        }
    }
    let attribute = |name: &LocalName| link.attribute(name);
    let is_connected = link.is_connected() && !matches!(step, Step::Disconnected);
    let wanted = is_connected.then(|| target(&link.document(), &attribute)).flatten();
    let wanted = wanted.map(|(url, purpose)| (url, purpose, attribute(&local_name!("crossorigin"))));
    if link.wanted.replace(wanted.clone()) == wanted {
        return;
    }
    // A sheet stays in force until the one that replaces it has come.
    if !matches!(wanted, Some((_, Purpose::Sheet, _))) {
        SheetOwner::clear(&link);
    }
    let Some(((url, purpose, _), window)) = wanted.zip(link.window()) else { return };
    let (element, scope) = (link.upcast::<Element>(), window.clone());
    let request = purpose.request(url, &attribute);
    if purpose == Purpose::Sheet {
        let blocks = !has_relation(&link, "alternate");
        SheetOwner::start_load(&element, &scope, blocks, load_sheet(element.clone(), window, request));
    } else if has_relation(&link, "prefetch") {
        // It is for a later page, so this one's load does not wait for it.
        let fetching = fetch::preload(&window, request);
        scope.spawn(
            async move { _ = Event::fire(&link, if fetching.await { "load" } else { "error" }, EventInit::PLAIN) },
        );
    } else {
        SheetOwner::start_load(&element, &scope, false, fetch::preload(&window, request));
    }
}

async fn load_sheet(element: Gc<Element>, window: Gc<Window>, request: Request) -> bool {
    let href = request.url.clone();
    let answer = fetch_sheet(&window, request).await;
    let has_come = answer.is_some();
    // As in Chromium, a link that fails has an empty sheet.
    let fetched = answer.unwrap_or_else(|| Fetched { css: String::new(), url: href.clone(), is_origin_clean: true });
    let (sheet, imports) = SheetOwner::parse(&element, Some((href, fetched)));
    SheetOwner::enlist(&element);
    load_imports(&window, &sheet, imports).await && has_come
}
