//! <https://html.spec.whatwg.org/#tracking-user-activation>

use crate::event_loop::clock;
use crate::prelude::*;

/// How long an activation lets a page do what needs a gesture, as in Chromium.
const ACTIVATION_MS: f64 = 5000.0;

#[derive(Native, Default)]
pub struct UserActivation {
    last: Cell<Option<f64>>,
}

#[interface]
impl UserActivation {
    #[get]
    pub fn has_been_active(&self) -> bool {
        self.last.get().is_some()
    }

    #[get]
    pub fn is_active(&self) -> bool {
        self.last.get().is_some_and(|last| clock::running() - last < ACTIVATION_MS)
    }
}

impl Window {
    pub fn user_activation(&self) -> Gc<UserActivation> {
        self.attached("userActivation", UserActivation::default)
    }

    /// Notes a gesture of the user's, here and in the frames above.
    pub fn activate(&self) {
        for frame in std::iter::successors(self.frame(), |frame| frame.parent()) {
            frame.window().user_activation().last.set(Some(clock::running()));
        }
    }

    pub fn has_been_activated(&self) -> bool {
        self.user_activation().has_been_active()
    }
}
