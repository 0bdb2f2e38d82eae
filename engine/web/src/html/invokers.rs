//! Buttons that act on popovers and dialogs: <https://html.spec.whatwg.org/#the-popover-target-attributes> and
//! <https://html.spec.whatwg.org/#attr-button-command>

use tine_dom::Dom;

use super::elements::HTMLDialogElement;
use super::forms::{FormControl, HTMLButtonElement, HTMLInputElement};
use super::reflect::Keywords;
use super::{element_references, popover, reflect};
use crate::dom::events::{dispatch, event_constructor};
use crate::prelude::*;

const ACTIONS: Keywords = Keywords::new(&["show", "hide"], "toggle");
const COMMANDS: Keywords =
    Keywords::new(&["toggle-popover", "show-popover", "hide-popover", "close", "request-close", "show-modal"], "");

reflect!(HTMLInputElement { popoverTargetElement("popovertarget"): Reference, popoverTargetAction: Enumerated(ACTIONS) });
reflect!(HTMLButtonElement {
    popoverTargetElement("popovertarget"): Reference,
    popoverTargetAction: Enumerated(ACTIONS),
    commandForElement("commandfor"): Reference,
});

#[interface]
impl HTMLButtonElement {
    #[get]
    fn command(&self) -> String {
        let value = self.attribute(&"command".into()).unwrap_or_default();
        if value.starts_with("--") { value } else { COMMANDS.state(Some(&value)).unwrap_or_default().into() }
    }

    #[set]
    fn set_command(&self, command: String) {
        self.put("command".into(), Some(command));
    }
}

#[derive(Dictionary, Default)]
struct CommandEventInit {
    base: EventInit,
    source: Nullable<Gc<Element>>,
    command: String,
}

#[derive(Native)]
pub struct CommandEvent {
    base: Event,
    source: Option<Gc<Element>>,
    command: String,
}

impl CommandEvent {
    fn new(kind: &str, init: CommandEventInit) -> CommandEvent {
        CommandEvent { base: Event::new(kind, init.base), source: init.source.0, command: init.command }
    }
}

event_constructor!(CommandEvent, CommandEventInit);
getters!(CommandEvent, |event| { source: event.source.clone(), command: &event.command });

/// The popover that a button controls.
pub(super) fn popover_of(dom: &Dom, button: NodeId) -> Option<NodeId> {
    matches!(dom[button].html_tag()?, &local_name!("button") | &local_name!("input")).then_some(())?;
    let mut targets =
        ["commandfor", "popovertarget"].into_iter().filter_map(|name| element_references::single(button, &name.into()));
    targets.find(|&target| popover::mode_of(dom, target).is_some())
}

fn toggle_popover(target: &Gc<Element>, action: &str, source: Gc<Element>) {
    // A button has no one to throw to.
    target
        .cast::<HTMLElement>()
        .map(|target| target.toggle((action != "toggle").then_some(action == "show"), Some(source)));
}

fn run_command(button: &Gc<HTMLButtonElement>, target: &Gc<Element>) {
    let (command, dialog) = (button.command(), target.cast::<HTMLDialogElement>());
    let is_known =
        command.starts_with("--") || command.ends_with("-popover") || dialog.is_some() && !command.is_empty();
    let init =
        CommandEventInit { base: EventInit::CANCELABLE, source: Nullable(button.cast()), command: command.clone() };
    if !is_known || !dispatch(target, &Gc::new(CommandEvent::new("command", init))) {
        return;
    }
    let value = button.attribute(&local_name!("value"));
    match (command.as_str(), dialog) {
        ("close", Some(dialog)) => dialog.close(value),
        ("request-close", Some(dialog)) => dialog.request_close(value),
        ("show-modal", Some(dialog)) => drop(dialog.show_modal()),
        (command, _) if !command.starts_with("--") => {
            toggle_popover(target, command.trim_end_matches("-popover"), button.upcast())
        }
        _ => {}
    }
}

/// What a click does to the element that a button names.
pub(super) fn invoke(button: &Gc<FormControl>) {
    let target = |name: &str| native::<Element>(element_references::single(button.id, &name.into())?);
    if let Some((button, target)) = button.cast().zip(target("commandfor")) {
        run_command(&button, &target);
    } else if let Some(target) = target("popovertarget") {
        let action = ACTIONS.state(button.attribute(&"popovertargetaction".into()).as_deref());
        toggle_popover(&target, action.unwrap_or_default(), button.upcast());
    }
}
