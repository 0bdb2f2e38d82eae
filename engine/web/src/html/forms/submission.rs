//! <https://html.spec.whatwg.org/#form-submission-2>

use encoding_rs::Encoding;
use tine_dom::{Dom, ElementState};

use super::events::{SubmitEvent, SubmitEventInit};
use super::owner::{ancestor_with_tag, form_owner};
use super::{FormControl, HTMLButtonElement, HTMLFormElement, HTMLInputElement, InputType, button, states};
use crate::dom::events::dispatch;
use crate::html::elements::{HTMLDialogElement, hyperlink};
use crate::html::navigation::Navigation;
use crate::html::reflect;
use crate::html::reflect::Keywords;
use crate::input::synthetic;
use crate::prelude::*;
use crate::security::sandbox::{self, Ability};

const URL_ENCODED: &str = "application/x-www-form-urlencoded";
pub(super) const ENCODINGS: Keywords = Keywords::new(&["multipart/form-data", "text/plain"], URL_ENCODED);
pub(super) const METHODS: Keywords = Keywords::new(&["post", "dialog"], "get");

macro_rules! submitter_attributes {
    ($($interface:ty),*) => {$(
        reflect!($interface {
            formAction: ActionUrl,
            formEnctype: Enumerated(Keywords { missing: Some(""), ..ENCODINGS }),
            formMethod: Enumerated(Keywords { missing: Some(""), ..METHODS }),
            formNoValidate: Boolean,
            formTarget: Text,
        });
    )*};
}

submitter_attributes!(HTMLButtonElement, HTMLInputElement);

pub fn is_submit_button(dom: &Dom, id: NodeId) -> bool {
    match dom[id].html_tag() {
        Some(&local_name!("button")) => button::type_of(dom, id) == "submit",
        Some(&local_name!("input")) => matches!(InputType::of(dom, id), InputType::Submit | InputType::Image),
        _ => false,
    }
}

/// Also takes `:default` from the button that had it before.
pub(super) fn is_default_button(button: NodeId) -> bool {
    let form = is_submit_button(&dom(), button).then(|| form_owner(&dom(), button)).flatten();
    let Some(form) = form.and_then(native::<HTMLFormElement>) else { return false };
    let marked = form.marked_button.borrow().as_ref().map(|marked| marked.id).filter(|&marked| {
        let dom = dom();
        is_submit_button(&dom, marked) && form_owner(&dom, marked) == Some(form.id)
    });
    let is_first = marked.is_none_or(|marked| dom().tree_order(button, marked).is_le());
    if is_first && marked != Some(button) {
        form.marked_button.replace(Some(node(button)));
        marked.into_iter().for_each(|marked| write(|dom| dom.set_state(marked, ElementState::DEFAULT, false)));
    }
    is_first
}

/// What a click on a button does to its form.
pub(super) fn press(button: &Gc<FormControl>, resets: bool) {
    match button.form() {
        Some(form) if resets => form.reset(),
        Some(form) if is_submit_button(&dom(), button.id) => form.request(Some(button.id)),
        _ => crate::html::invokers::invoke(button),
    }
}

impl HTMLFormElement {
    pub(super) fn check_submitter(&self, submitter: Option<Nullable<Gc<HTMLElement>>>) -> Result<Option<NodeId>> {
        match submitter.and_then(|submitter| submitter.0).map(|submitter| submitter.id) {
            Some(id) if !is_submit_button(&dom(), id) => {
                Err(Throw::type_error("The specified element is not a submit button."))
            }
            Some(id) if form_owner(&dom(), id) != Some(self.id) => {
                Err(Throw::dom("NotFoundError", "The specified element is not owned by this form element."))
            }
            submitter => Ok(submitter),
        }
    }

    /// <https://html.spec.whatwg.org/#implicit-submission>
    pub fn submit_implicitly(&self) {
        let blocks = |control: &NodeId| {
            native::<HTMLInputElement>(*control).is_some_and(|input| input.kind().may_be_read_only())
        };
        match self.default_button() {
            Some(button) => synthetic::click(button, None),
            None if self.controls().into_iter().filter(blocks).count() <= 1 => self.request(None),
            None => {}
        }
    }

    /// An attribute of the form, which the submitter may override.
    fn setting(&self, submitter: Option<NodeId>, name: &str) -> Option<String> {
        let own = submitter.and_then(|id| dom()[id].attribute(&format!("form{name}").into()).map(String::from));
        own.or_else(|| self.attribute(&name.into()))
    }

    fn can_navigate(&self) -> bool {
        dom()[self.id].is_connected()
            && self.window().is_some_and(|window| window.is_active() && sandbox::allows(&window, Ability::Forms))
    }

    fn request(&self, submitter: Option<NodeId>) {
        if !self.can_navigate() || self.is_building_entries.get() || self.is_firing_submit.replace(true) {
            return;
        }
        for control in self.controls().into_iter().filter_map(native::<FormControl>) {
            control.is_user_validated.set(true);
            states::refresh(control.id);
        }
        let init = SubmitEventInit {
            base: EventInit { composed: false, ..EventInit::ALL },
            submitter: Nullable(submitter.and_then(native)),
        };
        let goes_on = (self.setting(submitter, "novalidate").is_some() || self.report_validity())
            && dispatch(&node(self.id), &Gc::new(SubmitEvent::new("submit", init)));
        self.is_firing_submit.set(false);
        if goes_on {
            self.send(submitter);
        }
    }

    /// <https://html.spec.whatwg.org/#picking-an-encoding-for-the-form>
    fn encoding(&self) -> &'static Encoding {
        let labels = self.attribute(&local_name!("accept-charset")).unwrap_or_default();
        let named = labels.split([' ', ',']).find_map(|label| Encoding::for_label(label.as_bytes()));
        named.unwrap_or(self.document().encoding.get()).output_encoding()
    }

    fn send(&self, submitter: Option<NodeId>) -> Option<()> {
        let encoding = self.encoding();
        let data =
            self.can_navigate().then(|| self.entry_list(submitter, encoding))?.filter(|_| self.can_navigate())?;
        let method = METHODS.state(self.setting(submitter, "method").as_deref())?;
        if method == "dialog" {
            let dialog = native::<HTMLDialogElement>(ancestor_with_tag(&dom(), self.id, local_name!("dialog"))?)?;
            dialog.close(submitter.and_then(|id| dom()[id].attribute(&local_name!("value")).map(String::from)));
            return Some(());
        }
        let mut url = match self.setting(submitter, "action").filter(|action| !action.is_empty()) {
            Some(action) => self.document().parse_url(&action)?,
            None => self.document().current_url(),
        };
        if method == "get" && url.scheme() != "javascript" {
            url.set_query(Some(&data.encode_for_url(encoding)));
        }
        let mut navigation = Navigation::from_window(url, &self.window()?);
        navigation.request.requester = crate::fetch::Requester::Form;
        if method == "post" && navigation.request.url.scheme().starts_with("http") {
            let (body, kind) = match ENCODINGS.state(self.setting(submitter, "enctype").as_deref())? {
                URL_ENCODED => (data.encode_for_url(encoding).into_bytes(), URL_ENCODED.into()),
                "text/plain" => (data.encode_as_text(encoding), "text/plain".into()),
                _ => data.encode_multipart(encoding),
            };
            navigation = navigation.with_post(&kind, body.into());
            navigation.details.form_data = Some(Gc::new(data));
        }
        navigation.details.source = submitter.and_then(native);
        hyperlink::navigate_from(self, self.setting(submitter, "target"), navigation)
    }
}

#[interface]
impl HTMLFormElement {
    fn submit(&self) {
        self.send(None);
    }

    fn request_submit(&self, submitter: Option<Nullable<Gc<HTMLElement>>>) -> Result<()> {
        self.check_submitter(submitter).map(|submitter| self.request(submitter))
    }
}
