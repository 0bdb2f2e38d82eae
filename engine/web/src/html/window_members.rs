//! A window's name, dialogs and small utilities: <https://html.spec.whatwg.org/#webappapis>

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tine_js::Utf16;

use super::script;
use crate::browser::DialogKind;
use crate::prelude::*;
use crate::security::sandbox::{self, Ability};

impl Window {
    fn ask(&self, kind: DialogKind, message: Option<String>, default_text: Option<String>) -> Option<String> {
        self.frame().filter(|_| sandbox::allows(self, Ability::Modals))?.show_dialog(
            kind,
            message.unwrap_or_default(),
            default_text.unwrap_or_default(),
        )
    }
}

/// No browser shows it, but a global variable of that name is always a string.
#[derive(Native, Default)]
#[native(hidden)]
struct StatusText {
    text: RefCell<String>,
}

#[interface]
impl Window {
    #[get]
    fn name(&self) -> String {
        self.frame().map(|frame| frame.name.borrow().clone()).unwrap_or_default()
    }

    #[set]
    fn set_name(&self, name: String) {
        self.frame().map(|frame| frame.name.replace(name));
    }

    #[get]
    fn status(&self) -> String {
        self.attached("status", StatusText::default).text.borrow().clone()
    }

    #[set]
    fn set_status(&self, text: String) {
        self.attached("status", StatusText::default).text.replace(text);
    }

    #[get]
    fn frame_element(&self) -> Option<Gc<Element>> {
        self.frame()?.owner().filter(|owner| owner.window().is_some_and(|parent| parent.origin == self.origin))
    }

    fn alert(&self, message: Option<String>) {
        self.ask(DialogKind::Alert, message, None);
    }

    fn confirm(&self, message: Option<String>) -> bool {
        self.ask(DialogKind::Confirm, message, None).is_some()
    }

    fn prompt(&self, message: Option<String>, default_text: Option<String>) -> Option<String> {
        self.ask(DialogKind::Prompt, message, default_text)
    }

    /// There is no printer, so all that happens is what a cancelled print dialog leaves: the two events.
    fn print(this: Gc<Self>) {
        for kind in ["beforeprint", "afterprint"] {
            Event::fire(&this, kind, EventInit::PLAIN);
        }
    }
}

#[interface]
impl GlobalScope {
    #[get("origin")]
    fn serialized_origin(&self) -> String {
        self.origin.ascii_serialization()
    }

    #[get]
    pub fn is_secure_context(&self) -> bool {
        let policies = self.policies();
        let origin = Url::parse(&policies.own_origin.ascii_serialization());
        policies.may_read_files || origin.is_ok_and(|origin| tine_net::is_trustworthy(&origin))
    }

    #[get]
    pub fn cross_origin_isolated(&self) -> bool {
        self.policies().is_cross_origin_isolated
    }

    fn report_error(&self, realm: Realm, error: Value) {
        script::report_exception(self.existing_realm(realm.world()).unwrap_or(realm), &Throw::value(error));
    }

    fn btoa(&self, text: Utf16) -> Result<String> {
        let bytes: Option<Vec<u8>> = text.0.into_iter().map(|unit| unit.try_into().ok()).collect();
        let message = "The string to be encoded contains characters outside of the Latin1 range.";
        Ok(BASE64_STANDARD.encode(bytes.ok_or_else(|| Throw::dom("InvalidCharacterError", message))?))
    }

    fn atob(&self, text: &str) -> Result<Utf16> {
        let bytes = data_url::forgiving_base64::decode_to_vec(text.as_bytes());
        let bytes = bytes
            .map_err(|_| Throw::dom("InvalidCharacterError", "The string to be decoded is not correctly encoded."))?;
        Ok(Utf16(bytes.into_iter().map(u16::from).collect()))
    }
}

extend!(GlobalScope, |members| members.replaceable("origin"));
