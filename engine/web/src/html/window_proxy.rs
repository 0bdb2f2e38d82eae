//! References to other frames' windows: <https://html.spec.whatwg.org/#the-windowproxy-exotic-object>
//!
//! A frame has one proxy for each origin that looks at it. While the frame shows that origin, the proxy stands for its
//! window. Otherwise it stands for a [`CrossOriginWindow`], so no access to a real window needs a check.

use std::rc::Weak;

use tine_js::World;
use url::Origin;

use super::navigation::CrossOriginLocation;
use crate::browser::{self, Frame};
use crate::dom::HTMLCollection;
use crate::prelude::*;

struct Proxy {
    world: World,
    viewer: Origin,
    object: Held<Object>,
    shows_window: bool,
}

#[derive(Default)]
pub(crate) struct WindowProxies(RefCell<Vec<Proxy>>);

impl WindowProxies {
    pub fn find(&self, world: World, viewer: &Origin) -> Option<Object> {
        self.0
            .borrow()
            .iter()
            .find(|proxy| proxy.world == world && proxy.viewer == *viewer)
            .map(|proxy| proxy.object.get())
    }

    pub fn keep(&self, world: World, viewer: &Origin, object: Object, shows_window: bool) {
        let mut proxies = self.0.borrow_mut();
        proxies.retain(|proxy| proxy.object.get() != object);
        proxies.push(Proxy { world, viewer: viewer.clone(), object: Held::new(object), shows_window });
    }
}

/// Points a frame's proxies at its new window.
pub(crate) fn follow_navigation(frame: &Rc<Frame>) {
    let has_viewers = frame.owner().is_some() || browser::pages().iter().any(|page| page.opener.strong_count() > 0);
    if !has_viewers {
        return frame.proxies.0.borrow_mut().clear();
    }
    let window = frame.window();
    let proxies: Vec<_> =
        frame.proxies.0.borrow().iter().map(|proxy| (proxy.world, proxy.viewer.clone(), proxy.shows_window)).collect();
    for (world, viewer, showed_window) in proxies {
        if viewer == window.origin {
            window.realm(world);
        } else if showed_window {
            show_cross_origin(frame, world, viewer);
        }
    }
}

fn show_cross_origin(frame: &Rc<Frame>, world: World, viewer: Origin) -> Object {
    let stand_in = Gc::new(CrossOriginWindow { base: Opaque, frame: Rc::downgrade(frame), viewer: viewer.clone() });
    let proxy = Realm::bare(world, &stand_in, frame.proxies.find(world, &viewer)).global();
    frame.proxies.keep(world, &viewer, proxy, false);
    proxy
}

/// A frame's window, as the realm that gets it may see it.
#[derive(Clone)]
pub struct WindowProxy(pub Rc<Frame>);

impl ToJs for WindowProxy {
    fn to_js(self, realm: Realm) -> Value {
        let viewer = realm
            .global_native::<CrossOriginWindow>()
            .map_or_else(|| GlobalScope::of(realm).origin.clone(), |stand_in| stand_in.viewer.clone());
        let (window, world) = (self.0.window(), realm.world());
        if window.origin == viewer {
            self.0.adopt_placeholder();
            return window.realm(world).global().value();
        }
        self.0.proxies.find(world, &viewer).unwrap_or_else(|| show_cross_origin(&self.0, world, viewer)).value()
    }
}

pub(crate) fn blocked(viewer: &Origin) -> Throw {
    let origin = viewer.ascii_serialization();
    Throw::dom(
        "SecurityError",
        format!("Blocked a frame with origin \"{origin}\" from accessing a cross-origin frame."),
    )
}

#[derive(Native)]
#[native(hidden, name = "Object")]
struct Opaque;

/// <https://html.spec.whatwg.org/#crossoriginproperties-(-o-)>
#[derive(Native)]
#[native(global, hidden)]
struct CrossOriginWindow {
    base: Opaque,
    frame: Weak<Frame>,
    viewer: Origin,
}

/// The frame behind either kind of window.
pub(super) fn frame_of(call: &Call) -> Result<Option<Rc<Frame>>> {
    match call.this::<CrossOriginWindow>() {
        Ok(stand_in) => {
            let is_cut_off = |frame: &Frame| {
                let page = frame.page();
                let viewer = call.caller().global_native::<Window>().and_then(|window| window.page());
                page.state.get::<Severed>().0.get() && viewer.is_none_or(|viewer| viewer.id != page.id)
            };
            Ok(stand_in.frame.upgrade().filter(|frame| frame.window().is_active() && !is_cut_off(frame)))
        }
        Err(_) => Ok(call.this::<Window>()?.frame()),
    }
}

/// Kept in a page's state once an opener policy has cut it off from the window that opened it.
#[derive(Default)]
struct Severed(Cell<bool>);

pub(crate) fn sever(page: &browser::Page) {
    page.state.get::<Severed>().0.set(true);
    page.knows_opener.set(false);
    let is_popup = |other: &Rc<browser::Page>| other.opener.upgrade().is_some_and(|opener| opener.id == page.id);
    browser::pages().into_iter().filter(is_popup).for_each(|popup| popup.knows_opener.set(false));
}

fn opener_of(frame: &Frame) -> Option<Rc<Frame>> {
    let page = frame.page();
    page.opener.upgrade().filter(|opener| frame.id == page.id && page.knows_opener.get() && opener.window().is_active())
}

/// Those in the document tree, in its order.
fn listed_children(frame: &Frame) -> Vec<Rc<Frame>> {
    let dom = dom();
    let mut children: Vec<_> =
        frame.children().into_iter().filter_map(|child| Some((child.owner()?.id, child))).collect();
    children.retain(|(owner, _)| dom.containing_shadow(*owner).is_none());
    children.sort_by(|a, b| dom.tree_order(a.0, b.0));
    children.into_iter().map(|(_, child)| child).collect()
}

/// Adds the members that both kinds of window have.
fn add_shared_members(members: &mut Members) {
    type Relative = fn(Rc<Frame>) -> Option<Rc<Frame>>;
    let relatives: [(&str, Relative); 4] = [
        ("frames", Some),
        ("top", |frame| Some(frame.page().main_frame.clone())),
        ("parent", |frame| frame.parent().or(Some(frame))),
        ("opener", |frame| opener_of(&frame)),
    ];
    for (name, relative) in relatives {
        members.getter(name, move |call| Ok(frame_of(call)?.and_then(relative).map(WindowProxy).to_js(call.realm())));
    }
    members.getter("length", |call| {
        Ok(frame_of(call)?.map_or(0, |frame| listed_children(&frame).len()).to_js(call.realm()))
    });
    members
        .getter("closed", |call| Ok(frame_of(call)?.is_none_or(|frame| super::navigation::is_closing(&frame)).into()));
    members.method("close", 0, |call| {
        frame_of(call)?.iter().for_each(super::navigation::close_by_script);
        Ok(Value::UNDEFINED)
    });
    members.method("postMessage", 1, |call| {
        super::messaging::post_to_window(frame_of(call)?, call).map(|()| Value::UNDEFINED)
    });
    members.method("focus", 0, |call| {
        frame_of(call)?.iter().for_each(super::focus::focus_frame);
        Ok(Value::UNDEFINED)
    });
    // The standard has it do nothing.
    members.method("blur", 0, |call| frame_of(call).map(|_| Value::UNDEFINED));
}

extend!(Window, |members| {
    add_shared_members(members);
    ["frames", "parent", "length"].into_iter().for_each(|name| members.replaceable(name));
    members.setter("opener", |call| {
        match frame_of(call)?.filter(|_| call.argument(0).is_null()) {
            Some(frame) => frame.page().knows_opener.set(false),
            None => call.realm().global().define("opener", call.argument(0), tine_js::Attributes::NONE),
        }
        Ok(())
    });
});

extend!(CrossOriginWindow, |members| {
    add_shared_members(members);
    for name in ["window", "self"] {
        members.getter(name, |call| Ok(call.realm().global().value()));
    }
    members.getter("location", |call| {
        let this = call.this::<CrossOriginWindow>()?;
        Ok(CrossOriginLocation { frame: this.frame.clone(), viewer: this.viewer.clone() }.to_js(call.realm()))
    });
    members.forward_setter("location", "href");
});

/// <https://html.spec.whatwg.org/#named-access-on-the-window-object>, and child frames by index.
pub(crate) fn named_property(realm: Realm, name: &str) -> Result<Option<Value>> {
    let stand_in = realm.global_native::<CrossOriginWindow>();
    let window = realm.global_native::<Window>();
    let frame = stand_in.as_ref().map_or_else(|| window.as_ref()?.frame(), |stand_in| stand_in.frame.upgrade());
    let children = frame.as_deref().map(listed_children).unwrap_or_default();
    let by_index = name.parse().ok().and_then(|index: usize| children.get(index));
    if let Some(child) = by_index.or(children.iter().find(|child| !name.is_empty() && *child.name.borrow() == name)) {
        return Ok(Some(WindowProxy(child.clone()).to_js(realm)));
    }
    match (stand_in, window) {
        (Some(_), _) if name == "then" || name.starts_with("Symbol.") => Ok(Some(Value::UNDEFINED)),
        (Some(stand_in), _) => Err(blocked(&stand_in.viewer)),
        (None, window) => Ok(window.and_then(|window| named_element(realm, window.document().id, name))),
    }
}

fn named_element(realm: Realm, document: NodeId, name: &str) -> Option<Value> {
    let wanted = name.to_owned();
    let find = move |dom: &tine_dom::Dom, document| dom.elements_named(document, &wanted);
    let found = find(&dom(), document);
    match found[..] {
        [] => None,
        [element] => Some(node(element).to_js(realm)),
        _ => Some(HTMLCollection::from(crate::dom::LiveNodes::new(document, find)).to_js(realm)),
    }
}
