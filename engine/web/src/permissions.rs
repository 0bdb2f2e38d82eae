//! <https://w3c.github.io/permissions/>. Nobody is there to ask, so a page has only what the client has granted.

use url::Origin;

use crate::browser::{self, Context};
use crate::html::event_handlers::event_handlers;
use crate::html::navigator::Navigator;
use crate::prelude::*;

#[rustfmt::skip]
const NAMES: &[&str] = &[
    "accelerometer", "background-sync", "camera", "clipboard-read", "clipboard-write", "geolocation", "gyroscope",
    "local-fonts", "magnetometer", "microphone", "midi", "notifications", "payment-handler", "persistent-storage",
    "screen-wake-lock", "storage-access",
];

#[derive(Enumeration, Clone, Copy, PartialEq, Eq)]
pub enum PermissionState {
    Granted,
    Denied,
    Prompt,
}

/// One decision of the client's. `None` stands for any origin, or any permission.
pub struct Decision {
    pub origin: Option<Origin>,
    pub name: Option<String>,
    pub state: PermissionState,
}

/// Later ones win.
#[derive(Default)]
struct Decisions(RefCell<Vec<Decision>>);

/// Changes a context's decisions, and tells its pages.
pub fn decide(context: &Context, change: impl FnOnce(&mut Vec<Decision>)) {
    change(&mut context.state.get::<Decisions>().0.borrow_mut());
    for window in browser::pages().iter().flat_map(|page| page.frames()).map(|frame| frame.window()) {
        let statuses =
            window.attachment::<Permissions>("permissions").map(|permissions| permissions.statuses.borrow().clone());
        for status in statuses.into_iter().flatten() {
            let state = state_of(&window, &status.name);
            if status.state.replace(state) != state {
                window.queue_task(move || _ = Event::fire(&status, "change", EventInit::PLAIN));
            }
        }
    }
}

pub(crate) fn state_of(scope: &GlobalScope, name: &str) -> PermissionState {
    let window = scope.own_realm().and_then(|realm| realm.global_native::<Window>());
    if window.is_some_and(|window| !crate::security::permissions_policy::allows(&window, name)) {
        return PermissionState::Denied;
    }
    let applies = |decision: &&Decision| {
        decision.origin.as_ref().is_none_or(|origin| *origin == scope.origin)
            && decision.name.as_ref().is_none_or(|own| own == name)
    };
    scope
        .context
        .state
        .get::<Decisions>()
        .0
        .borrow()
        .iter()
        .rfind(applies)
        .map_or(PermissionState::Prompt, |decision| decision.state)
}

#[derive(Native, Default)]
struct Permissions {
    statuses: RefCell<Vec<Gc<PermissionStatus>>>,
}

#[derive(Dictionary)]
struct PermissionDescriptor {
    #[member(required)]
    name: String,
}

#[interface]
impl Permissions {
    fn query(&self, realm: Realm, descriptor: PermissionDescriptor) -> Result<Promise> {
        let PermissionDescriptor { name } = descriptor;
        if !NAMES.contains(&&*name) {
            return Err(Throw::type_error(format!(
                "The provided value '{name}' is not a valid enum value of type PermissionName."
            )));
        }
        let state = Cell::new(state_of(&GlobalScope::of(realm), &name));
        let status = Gc::new(PermissionStatus { base: EventTarget::default(), name, state });
        self.statuses.borrow_mut().push(status.clone());
        Ok(Promise::settled(realm, Ok(status)))
    }
}

#[derive(Native)]
struct PermissionStatus {
    base: EventTarget,
    name: String,
    state: Cell<PermissionState>,
}

getters!(PermissionStatus, |status| { name: &status.name, state: status.state.get() });
getters!(Navigator, |navigator| { permissions: navigator.window.attached("permissions", Permissions::default) });
extend!(PermissionStatus, |members| event_handlers(members, &["change"]));
