//! <https://html.spec.whatwg.org/#the-location-interface>

use std::rc::Weak;

use url::Origin;

use super::{HistoryMode, Navigation};
use crate::browser::{Frame, Milestone};
use crate::html::window_proxy::blocked;
use crate::prelude::*;
use crate::url_api::PARTS;

#[derive(Native)]
pub struct Location {
    window: Gc<Window>,
}

/// <https://html.spec.whatwg.org/#location-object-navigate>
fn navigate(frame: Option<Rc<Frame>>, call: &Call, url: Url, mut mode: HistoryMode) {
    let (Some(frame), Some(caller)) = (frame, call.caller().global_native::<Window>()) else { return };
    if frame.loading.milestone.get() < Milestone::Load && !frame.window().has_been_activated() {
        mode = HistoryMode::Replace;
    }
    super::navigate(&frame, Navigation::from_window(url, &caller).with_history(mode));
}

fn navigate_to_text(frame: Option<Rc<Frame>>, call: &Call, text: &str, mode: HistoryMode) -> Result<()> {
    let url = call.caller().global_native::<Window>().and_then(|caller| caller.document().parse_url(text));
    navigate(frame, call, url.ok_or_else(|| Throw::dom("SyntaxError", format!("'{text}' is not a valid URL.")))?, mode);
    Ok(())
}

impl Location {
    pub(crate) fn of(window: &Gc<Window>) -> Gc<Location> {
        window.attached("location", || Location { window: window.clone() })
    }

    fn url(&self) -> Url {
        self.window.document().current_url()
    }
}

#[interface]
impl Location {
    #[get]
    fn href(&self) -> String {
        self.url().into()
    }

    #[set]
    fn set_href(&self, call: &Call, url: &str) -> Result<()> {
        self.assign(call, url)
    }

    fn assign(&self, call: &Call, url: &str) -> Result<()> {
        navigate_to_text(self.window.frame(), call, url, HistoryMode::Auto)
    }

    fn replace(&self, call: &Call, url: &str) -> Result<()> {
        navigate_to_text(self.window.frame(), call, url, HistoryMode::Replace)
    }

    fn reload(&self) {
        if let Some(frame) = self.window.frame() {
            super::reload(&frame, Some(self.window.clone()));
        }
    }

    fn to_string(&self) -> String {
        self.href()
    }
}

extend!(Location, |members| {
    for part in PARTS.iter().filter(|part| !matches!(part.name, "username" | "password")) {
        members.getter(part.name, |call| Ok(Value::string(&(part.get)(&call.this::<Location>()?.url()))));
        let Some(set) = part.set else { continue };
        members.setter(part.name, move |call| {
            let (this, value) = (call.this::<Location>()?, call.convert::<String>(0)?);
            let mut url = this.url();
            set(&mut url, if part.name == "hash" && value.is_empty() { "#" } else { &value });
            if part.name != "hash" || url.fragment() != Some(this.url().fragment().unwrap_or_default()) {
                navigate(this.window.frame(), call, url, HistoryMode::Auto);
            }
            Ok(())
        });
    }
});

#[interface]
impl Window {
    #[get]
    fn location(this: Gc<Self>) -> Gc<Location> {
        Location::of(&this)
    }
}

extend!(Window, |members| members.forward_setter("location", "href"));

/// What another origin sees of a frame's location: it can be set, but not read.
#[derive(Native)]
#[native(hidden, name = "Object")]
pub struct CrossOriginLocation {
    pub frame: Weak<Frame>,
    pub viewer: Origin,
}

#[interface]
impl CrossOriginLocation {
    #[set]
    fn set_href(&self, call: &Call, url: &str) -> Result<()> {
        navigate_to_text(self.frame.upgrade(), call, url, HistoryMode::Auto)
    }

    fn replace(&self, call: &Call, url: &str) -> Result<()> {
        navigate_to_text(self.frame.upgrade(), call, url, HistoryMode::Replace)
    }
}

extend!(CrossOriginLocation, |members| {
    for name in PARTS.iter().map(|part| part.name).chain(["href", "assign", "reload", "toString"]) {
        members.getter(name, |call| Err(blocked(&call.this::<CrossOriginLocation>()?.viewer)));
    }
});
