//! `<a>`, `<area>` and `<map>`: <https://html.spec.whatwg.org/#links>

use crate::dom::HTMLCollection;
use crate::dom::events::{Activation, ActivationPhase};
use crate::fetch::api::send_ping;
use crate::fetch::{Destination, Request};
use crate::html::navigation::{Navigation, navigate_target};
use crate::html::{html_element, reflect};
use crate::prelude::*;
use crate::ui_events::{Modifiers, MouseEvent};
use crate::url_api::{PARTS, Part};

html_element!(HTMLAnchorElement, ["a"]);
html_element!(HTMLAreaElement, ["area"]);
html_element!(HTMLMapElement, ["map"]);

reflect!(HTMLAnchorElement { hreflang: Text, type: Text, charset: Text, name: Text, rev: Text });
reflect!(HTMLAreaElement { alt: Text, noHref: Boolean });
reflect!(HTMLMapElement { name: Text });

macro_rules! hyperlinks {
    ($($interface:ty),*) => {$(
        reflect!($interface {
            href: Url,
            target: Text,
            download: Text,
            ping: Text,
            rel: Text,
            relList("rel"): LINK_RELATIONS,
            referrerPolicy: REFERRER_POLICY,
            coords: Text,
            shape: Text,
        });
        extend!($interface, |members| url_members(members, |call| Ok(call.this::<$interface>()?.upcast())));
    )*};
}

hyperlinks!(HTMLAnchorElement, HTMLAreaElement);

#[interface]
impl HTMLAnchorElement {
    #[get]
    fn text(&self) -> String {
        dom().descendant_text(self.id)
    }

    #[set]
    fn set_text(&self, text: String) {
        write(|dom| dom.replace_all_with_text(self.id, text));
    }
}

#[interface]
impl HTMLMapElement {
    #[get]
    fn areas(&self) -> Gc<HTMLCollection> {
        self.attached("areas", || HTMLCollection::descendants(self.id, |node| node.is_html(&local_name!("area"))))
    }
}

fn url_of(link: &Element) -> Option<Url> {
    let (dom, href) = (dom(), local_name!("href"));
    link.document().parse_url(dom[link.id].attribute(&href).or(dom.element(link.id).attribute_ns(&ns!(xlink), &href))?)
}

/// <https://html.spec.whatwg.org/#htmlhyperlinkelementutils>
fn url_members(members: &mut Members, this: fn(&Call) -> Result<Gc<Element>>) {
    for Part { name, get, set } in PARTS {
        let fallback = if name == "protocol" { ":" } else { "" };
        members.getter(name, move |call| {
            Ok(Value::string(url_of(&*this(call)?).as_ref().map(get).as_deref().unwrap_or(fallback)))
        });
        let Some(set) = set else { continue };
        members.setter(name, move |call| {
            let (link, value) = (this(call)?, call.convert::<String>(0)?);
            if let Some(mut url) = url_of(&link) {
                set(&mut url, &value);
                link.put(local_name!("href"), Some(url.into()));
            }
            Ok(())
        });
    }
    members.method("toString", 0, move |call| {
        let link = this(call)?;
        Ok(Value::string(
            &url_of(&link).map(String::from).or_else(|| link.attribute(&local_name!("href"))).unwrap_or_default(),
        ))
    });
}

/// Navigates for a link or a form, as its target and `rel` say.
pub fn navigate_from(element: &Element, target: Option<String>, mut navigation: Navigation) -> Option<()> {
    let target = target.or_else(|| {
        let dom = dom();
        let head = dom.head(dom[element.id].owner)?;
        let mut bases = dom.descendants(head).filter(|&id| dom[id].is_html(&local_name!("base")));
        bases.find_map(|base| dom[base].attribute(&local_name!("target"))).map(String::from)
    });
    let (target, relations) = (target.unwrap_or_default(), element.attribute(&local_name!("rel")).unwrap_or_default());
    let has = |relation: &str| relations.split_ascii_whitespace().any(|own| own.eq_ignore_ascii_case(relation));
    navigation.details.source.get_or_insert_with(|| node(element.id).upcast());
    navigation.request = navigation.request.with_referrer_policy_of(element);
    navigation.request.referrer.take_if(|_| has("noreferrer"));
    let no_opener = has("noopener") || has("noreferrer") || target.eq_ignore_ascii_case("_blank") && !has("opener");
    navigate_target(&*element.window()?, &target, no_opener, navigation);
    Some(())
}

/// <https://html.spec.whatwg.org/#hyperlink-auditing>
fn send_pings(link: &Element) -> Option<()> {
    let (urls, window, target) = (link.attribute(&local_name!("ping"))?, link.window()?, url_of(link)?);
    let own = link.document().current_url();
    let urls = urls.split_ascii_whitespace().filter_map(|url| link.document().parse_url(url));
    for url in urls.filter(|url| matches!(url.scheme(), "http" | "https")) {
        let from = (url.origin() == window.origin || own.scheme() != "https").then_some(("ping-from", own.as_str()));
        let mut request = Request::new(url, Destination::Ping);
        (request.method, request.body) = (http::Method::POST, Some("PING".into()));
        for (name, value) in [("content-type", "text/ping"), ("ping-to", target.as_str())].into_iter().chain(from) {
            request.headers.insert(name, value.parse().ok()?);
        }
        send_ping(&window, request);
    }
    Some(())
}

/// <https://html.spec.whatwg.org/#following-hyperlinks-2>
pub fn follow(link: &Element, in_new_page: bool) -> Option<()> {
    let navigation = Navigation::from_window(url_of(link)?, &link.window()?);
    let target = if in_new_page { Some("_blank".into()) } else { link.attribute(&local_name!("target")) };
    navigate_from(link, target, navigation)
}

fn activate(link: NodeId, event: &Gc<Event>, phase: ActivationPhase) {
    let link: Gc<Element> = node(link).upcast();
    let modifiers = event.cast::<MouseEvent>().map(|click| click.modifiers.get()).unwrap_or_default();
    if phase != ActivationPhase::Activate || crate::editing::is_editable(&dom(), link.id) {
        return;
    }
    send_pings(&link);
    let download = link.attribute(&local_name!("download")).zip(url_of(&link)).zip(link.window());
    if !download.is_some_and(|((name, url), window)| crate::html::navigation::download_link(&window, url, name)) {
        follow(&link, modifiers.intersects(Modifiers::CONTROL | Modifiers::SHIFT));
    }
}

submit!(Activation { applies: |dom, id| dom[id].as_element().is_some_and(|element| element.is_link()), run: activate });
