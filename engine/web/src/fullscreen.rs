//! <https://fullscreen.spec.whatwg.org/>. A headless screen is as large as the viewport, which therefore keeps its size.

use tine_dom::{Change, ElementState};

use crate::dom::ShadowRoot;
use crate::dom::tree::{ChangeListener, Phase, has_state};
use crate::html::event_handlers::event_handlers;
use crate::prelude::*;

fn stack_of(document: NodeId) -> Vec<NodeId> {
    let dom = dom();
    dom.document(document)
        .top_layer()
        .iter()
        .copied()
        .filter(|&id| has_state(&dom, id, ElementState::FULLSCREEN))
        .collect()
}

fn set_fullscreen(element: NodeId, is_on: bool) {
    write(|dom| {
        dom.set_state(element, ElementState::FULLSCREEN, is_on);
        dom.set_in_top_layer(element, is_on);
    });
}

/// The event goes to the document if the element has left it.
fn announce(window: &Window, element: Gc<Node>, kind: &'static str) {
    let document = window.document();
    window.queue_task(move || {
        let target = if element.is_connected() && element.document() == document { element } else { document.upcast() };
        Event::fire(&target, kind, EventInit { composed: true, ..EventInit::BUBBLES });
    });
}

/// The `<iframe>` elements around a window, innermost first.
fn containers(window: &Window) -> impl Iterator<Item = Gc<Element>> + use<> {
    std::iter::successors(window.frame(), |frame| frame.parent()).filter_map(|frame| frame.owner())
}

/// Takes a document, and those inside its fullscreen frames, out of fullscreen.
fn exit_fully(document: &Document) {
    let frames = document.frame().map(|frame| frame.inclusive_descendants()).unwrap_or_default();
    for window in frames.iter().map(|frame| frame.window()) {
        let stack = stack_of(window.document().id);
        stack.last().into_iter().for_each(|&top| announce(&window, node(top), "fullscreenchange"));
        stack.into_iter().for_each(|element| set_fullscreen(element, false));
    }
}

/// Those of the frames around it follow a document that has no fullscreen element left.
fn exit_if_empty(window: &Window) {
    if let Some(outermost) = containers(window).last().filter(|_| stack_of(window.document().id).is_empty()) {
        exit_fully(&outermost.document());
    }
}

#[interface]
impl Element {
    fn request_fullscreen(this: Gc<Self>, realm: Realm) -> Result<Promise> {
        let window = this.window().ok_or_else(|| Throw::type_error("Document not active"))?;
        let is_allowed = this.document().fullscreen_enabled() && window.user_activation().is_active();
        Ok(GlobalScope::promise(realm, async move {
            if !is_allowed || !this.is_connected() || dom()[this.id].is_html(&local_name!("dialog")) {
                announce(&window, this.upcast(), "fullscreenerror");
                return Err(Throw::type_error("Permissions check failed"));
            }
            for element in std::iter::once(this).chain(containers(&window)) {
                if let Some(window) =
                    element.window().filter(|_| stack_of(element.document().id).last() != Some(&element.id))
                {
                    set_fullscreen(element.id, true);
                    announce(&window, element.upcast(), "fullscreenchange");
                }
            }
            Ok(())
        }))
    }
}

#[interface]
impl Document {
    #[get]
    fn fullscreen_enabled(&self) -> bool {
        self.default_window().is_some_and(|window| crate::security::permissions_policy::allows(&window, "fullscreen"))
    }

    #[get]
    fn fullscreen(&self) -> bool {
        !stack_of(self.id).is_empty()
    }

    fn exit_fullscreen(this: Gc<Self>, realm: Realm) -> Result<Promise> {
        let window = this
            .default_window()
            .filter(|_| this.fullscreen())
            .ok_or_else(|| Throw::type_error("Document not active"))?;
        Ok(GlobalScope::promise(realm, async move {
            match stack_of(this.id)[..] {
                [_, .., top] => {
                    set_fullscreen(top, false);
                    announce(&window, node(top), "fullscreenchange");
                }
                _ => exit_fully(&this),
            }
            exit_if_empty(&window);
            Ok(())
        }))
    }
}

#[interface(on(Document, ShadowRoot))]
impl Node {
    #[get]
    fn fullscreen_element(&self) -> Option<Gc<Node>> {
        let top = dom().retarget(*stack_of(self.document().id).last()?, Some(self.id));
        (dom()[top].root == self.id).then(|| node(top))
    }
}

extend!(Element, |members| event_handlers(members, &["fullscreenchange", "fullscreenerror"]));
extend!(Document, |members| event_handlers(members, &["fullscreenchange", "fullscreenerror"]));

fn exit_for_removed(change: &Change) {
    let Change::Disconnected(element) = *change else { return };
    if has_state(&dom(), element, ElementState::FULLSCREEN) {
        set_fullscreen(element, false);
        if let Some(window) = node(element).window() {
            announce(&window, node(element), "fullscreenchange");
            exit_if_empty(&window);
        }
    }
}

submit!(ChangeListener { phase: Phase::Update, listen: |changes| changes.iter().for_each(exit_for_removed) });
