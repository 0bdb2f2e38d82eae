//! <https://html.spec.whatwg.org/#the-popover-attribute>

use tine_dom::{Dom, ElementState};

use super::reflect::Keywords;
use super::{focus, invokers, reflect, toggle_event};
use crate::dom::tree::{ElementSteps, Step, has_state};
use crate::prelude::*;

const MODES: Keywords = Keywords { known: &["auto", "hint"], missing: None, empty: "auto", invalid: "manual" };

reflect!(HTMLElement { popover: Enumerated(MODES) });

#[derive(Native, Default)]
#[native(hidden)]
struct Shown {
    focused_before: RefCell<Option<Gc<Element>>>,
    is_hiding: Cell<bool>,
}

pub fn mode_of(dom: &Dom, id: NodeId) -> Option<&'static str> {
    MODES.state(dom[id].html_tag().and(dom[id].attribute(&"popover".into())))
}

pub fn is_open(dom: &Dom, id: NodeId) -> bool {
    has_state(dom, id, ElementState::POPOVER_OPEN)
}

pub fn is_light_dismissable(dom: &Dom, id: NodeId) -> bool {
    is_open(dom, id) && mode_of(dom, id) != Some("manual")
}

/// The open popovers that close by themselves, bottom first.
fn stack(document: NodeId) -> Vec<NodeId> {
    let dom = dom();
    dom.document(document).top_layer().iter().copied().filter(|&id| is_light_dismissable(&dom, id)).collect()
}

/// The topmost popover of the stack that holds one of the nodes.
fn topmost_around(document: NodeId, nodes: &[NodeId]) -> Option<NodeId> {
    let holds = |popover: &NodeId| nodes.iter().any(|&node| dom().flat_ancestors(node).any(|id| id == *popover));
    stack(document).into_iter().rfind(holds)
}

/// <https://html.spec.whatwg.org/#hide-all-popovers-until>
fn hide_above(document: NodeId, kept: Option<NodeId>, only_hints: bool) {
    for popover in stack(document).into_iter().rev().take_while(|&id| Some(id) != kept) {
        if !only_hints || mode_of(&dom(), popover) == Some("hint") {
            node(popover).upcast::<HTMLElement>().hide(false, None);
        }
    }
}

/// Closes the popovers that do not hold an element which is about to open.
pub fn hide_unrelated(element: NodeId) {
    let document = dom()[element].owner;
    hide_above(document, topmost_around(document, &[element]), false);
}

/// The popover that a click on a node keeps open: <https://html.spec.whatwg.org/#topmost-clicked-popover>
pub fn clicked_by(target: NodeId) -> Option<NodeId> {
    let dom = dom();
    let invoked =
        dom.flat_ancestors(target).find_map(|id| invokers::popover_of(&dom, id).filter(|&id| is_open(&dom, id)));
    topmost_around(dom[target].owner, &[target, invoked.unwrap_or(target)])
}

pub fn light_dismiss(document: NodeId, kept: Option<NodeId>) {
    hide_above(document, kept, false);
}

impl HTMLElement {
    fn shown(&self) -> Gc<Shown> {
        self.attached("popover", Shown::default)
    }

    /// <https://html.spec.whatwg.org/#check-popover-validity>
    fn may_toggle(&self, opens: bool) -> Result<bool> {
        let dom = dom();
        if mode_of(&dom, self.id).is_none() {
            return Err(Throw::dom("NotSupportedError", "Not supported on elements that are not popovers."));
        }
        let is_needed = is_open(&dom, self.id) != opens;
        if is_needed && (!dom[self.id].is_connected() || has_state(&dom, self.id, ElementState::MODAL)) {
            return Err(Throw::dom("InvalidStateError", "Invalid on disconnected popovers and modal dialogs."));
        }
        Ok(is_needed)
    }

    fn set_popover_open(&self, is_open: bool) {
        write(|dom| {
            dom.set_in_top_layer(self.id, is_open);
            dom.set_state(self.id, ElementState::POPOVER_OPEN, is_open);
        });
    }

    /// <https://html.spec.whatwg.org/#show-popover>
    fn show(&self, invoker: Option<Gc<Element>>) -> Result<()> {
        if !self.may_toggle(true)? || !toggle_event::fire_before(self.id, true, invoker.clone()) {
            return Ok(());
        }
        let (document, mode) = (self.document(), mode_of(&dom(), self.id));
        if mode != Some("manual") {
            let anchors = [self.id, invoker.as_ref().map_or(self.id, |invoker| invoker.id)];
            hide_above(document.id, topmost_around(document.id, &anchors), mode == Some("hint"));
        }
        if self.may_toggle(true)? {
            let restores_focus = mode != Some("manual") && stack(document.id).is_empty();
            self.shown().focused_before.replace(focus::focused(&document).filter(|_| restores_focus));
            self.set_popover_open(true);
            let own = self.has(&local_name!("autofocus")).then_some(self.id);
            let is_dialog = dom()[self.id].is_html(&local_name!("dialog"));
            own.or_else(|| focus::delegate_in(self.id, !is_dialog)).into_iter().for_each(focus::focus);
            toggle_event::queue(self.id, true, invoker);
        }
        Ok(())
    }

    /// <https://html.spec.whatwg.org/#hide-popover-algorithm>
    pub(crate) fn hide(&self, restores_focus: bool, source: Option<Gc<Element>>) {
        let (document, shown) = (self.document(), self.shown());
        if !is_open(&dom(), self.id) || shown.is_hiding.replace(true) {
            return;
        }
        if is_light_dismissable(&dom(), self.id) {
            hide_above(document.id, Some(self.id), false);
        }
        toggle_event::fire_before(self.id, false, source.clone());
        let had_focus = has_state(&dom(), self.id, ElementState::FOCUS_WITHIN);
        self.set_popover_open(false);
        shown.is_hiding.set(false);
        toggle_event::queue(self.id, false, source);
        if let Some(previous) = shown.focused_before.take().filter(|_| restores_focus && had_focus) {
            focus::focus_in_place(previous.id, focus::Cause::Script);
        }
    }

    /// Returns whether it is open afterwards.
    pub(super) fn toggle(&self, force: Option<bool>, source: Option<Gc<Element>>) -> Result<bool> {
        if force.unwrap_or_else(|| !is_open(&dom(), self.id)) {
            self.show(source)?;
        } else if self.may_toggle(false)? {
            self.hide(true, source);
        }
        Ok(is_open(&dom(), self.id))
    }
}

#[derive(Dictionary)]
struct TogglePopoverOptions {
    force: Option<bool>,
    source: Option<Gc<Element>>,
}

#[interface]
impl HTMLElement {
    fn show_popover(&self, options: TogglePopoverOptions) -> Result<()> {
        self.show(options.source)
    }

    fn hide_popover(&self) -> Result<()> {
        self.toggle(Some(false), None).map(drop)
    }

    fn toggle_popover(&self, options: Either<TogglePopoverOptions, bool>) -> Result<bool> {
        match options {
            Either::Left(options) => self.toggle(options.force, options.source),
            Either::Right(force) => self.toggle(Some(force), None),
        }
    }
}

fn follow(element: NodeId, step: Step) {
    match step {
        Step::Disconnected if is_open(&dom(), element) => node(element).upcast::<HTMLElement>().set_popover_open(false),
        Step::Attribute { name, old } if &*name.local == "popover" && MODES.state(old) != mode_of(&dom(), element) => {
            node(element).upcast::<HTMLElement>().hide(true, None)
        }
        _ => {}
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["*"], run: follow });
