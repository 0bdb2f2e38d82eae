//! <https://w3c.github.io/clipboard-apis/#async-clipboard-api>, for text.

use super::CONTENTS;
use crate::html::drag_and_drop::Item;
use crate::html::navigator::Navigator;
use crate::prelude::*;

#[derive(Native, Default)]
pub struct Clipboard {
    base: EventTarget,
}

/// The permissions that the client has granted in a context, each for one origin or for all.
#[derive(Default)]
pub struct Permissions(pub RefCell<Vec<(Option<String>, String)>>);

fn may_read(window: &Window) -> bool {
    let (granted, own) = (window.context.state.get::<Permissions>(), window.origin.ascii_serialization());
    let granted = granted.0.borrow();
    granted
        .iter()
        .any(|(origin, name)| name == "clipboardReadWrite" && origin.as_ref().is_none_or(|origin| *origin == own))
}

fn refusal(access: &str) -> Throw {
    Throw::dom("NotAllowedError", format!("{access} permission denied."))
}

#[interface]
impl Clipboard {
    fn read_text(&self, realm: Realm) -> Result<Promise> {
        if !may_read(&Window::of(realm)) {
            return Err(refusal("Read"));
        }
        let contents = CONTENTS.get().borrow();
        let text = contents.iter().filter(|item| item.kind == "text/plain").find_map(Item::as_text);
        Ok(Promise::settled(realm, Ok(text.unwrap_or_default())))
    }

    fn write_text(&self, realm: Realm, text: String) -> Result<Promise> {
        let window = Window::of(realm);
        if !window.user_activation().is_active() && !may_read(&window) {
            return Err(refusal("Write"));
        }
        CONTENTS.get().replace(vec![Item::text("text/plain", text)]);
        Ok(Promise::settled(realm, Ok(())))
    }
}

#[interface]
impl Navigator {
    #[get]
    fn clipboard(&self) -> Gc<Clipboard> {
        self.window.attached("clipboard", Clipboard::default)
    }
}
