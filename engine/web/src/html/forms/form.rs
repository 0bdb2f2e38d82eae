//! <https://html.spec.whatwg.org/#the-form-element>

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tine_dom::Dom;
use tine_js::{Exotic, exotic};

use super::collections::{HTMLFormControlsCollection, RadioNodeList, has_name};
use super::grouping::HTMLOutputElement;
use super::owner::{controls_of, form_owner, is_listed};
use super::submission::{ENCODINGS, METHODS, is_submit_button};
use super::{FormControl, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement, states, validity};
use crate::dom::LiveNodes;
use crate::dom::tree::{ElementSteps, Step};
use crate::html::{html_element, reflect};
use crate::prelude::*;

html_element!(#[native(exotic)] HTMLFormElement, ["form"], {
    pub(super) is_building_entries: Cell<bool>,
    pub(super) is_firing_submit: Cell<bool>,
    is_resetting: Cell<bool>,
    /// The button that `:default` was last found to match.
    pub(super) marked_button: RefCell<Option<Gc<Node>>>,
    /// <https://html.spec.whatwg.org/#past-names-map>
    past_names: RefCell<FxHashMap<String, Gc<Node>>>,
    images: std::cell::OnceCell<LiveNodes>,
});

reflect!(HTMLFormElement {
    acceptCharset("accept-charset"): Text,
    action: ActionUrl,
    autocomplete: one_of(&["off"], "on"),
    enctype: Enumerated(ENCODINGS),
    encoding("enctype"): Enumerated(ENCODINGS),
    method: Enumerated(METHODS),
    name: Text,
    noValidate: Boolean,
    target: Text,
    rel: Text,
    relList("rel"): LINK_RELATIONS,
});

/// The hashes of all names that a form may have shown. A use of any of its members asks for a name, and misses here.
static POSSIBLE_NAMES: Local<RefCell<FxHashSet<u64>>> = Local::new(RefCell::default);

fn note_name(element: NodeId, step: Step) {
    let Some(key @ (&local_name!("id") | &local_name!("name"))) = step.attribute() else { return };
    let dom = dom();
    let may_be_custom = dom[element].html_tag().is_some_and(|tag| tag.contains('-'));
    if may_be_custom || is_listed(&dom, element) || dom[element].is_html(&local_name!("img")) {
        POSSIBLE_NAMES.get().borrow_mut().extend(dom[element].attribute(key).map(|name| FxBuildHasher.hash_one(name)));
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["*"], run: note_name });

fn images_in(dom: &Dom, form: NodeId) -> Vec<NodeId> {
    dom.descendants(form).filter(|&id| dom[id].is_html(&local_name!("img"))).collect()
}

impl HTMLFormElement {
    pub fn controls(&self) -> Vec<NodeId> {
        controls_of(&dom(), self.id).collect()
    }

    /// <https://html.spec.whatwg.org/#default-button>
    pub(super) fn default_button(&self) -> Option<NodeId> {
        let dom = dom();
        controls_of(&dom, self.id).find(|&control| is_submit_button(&dom, control))
    }

    /// Passes `:default` on if its button has left.
    pub(super) fn refresh_default_button(&self) {
        let has_left = |button: &mut Gc<Node>| form_owner(&dom(), button.id) != Some(self.id);
        if self.marked_button.borrow_mut().take_if(has_left).is_some() {
            self.default_button().into_iter().for_each(states::refresh);
        }
    }

    fn named(&self, name: &str) -> Option<Either<Gc<Node>, Gc<RadioNodeList>>> {
        if !POSSIBLE_NAMES.get().borrow().contains(&FxBuildHasher.hash_one(name)) {
            return None;
        }
        let found = self.elements().named_item(name).or_else(|| {
            let images = self.images.get_or_init(|| LiveNodes::new(self.id, images_in)).get();
            let found: Vec<NodeId> = images.iter().copied().filter(|&id| has_name(&dom(), id, name)).collect();
            RadioNodeList::or_only(&found, self.id, name, images_in)
        });
        if let Some(Either::Left(only)) = &found {
            self.past_names.borrow_mut().insert(name.into(), only.clone());
        }
        let is_still_owned = |past: &Gc<Node>| form_owner(&dom(), past.id) == Some(self.id);
        found.or_else(|| self.past_names.borrow().get(name).cloned().filter(is_still_owned).map(Either::Left))
    }
}

#[interface]
impl HTMLFormElement {
    #[get]
    fn elements(&self) -> Gc<HTMLFormControlsCollection> {
        self.attached("elements", || HTMLFormControlsCollection::new(self.id))
    }

    #[get]
    fn length(&self) -> u32 {
        self.elements().length()
    }

    pub fn reset(&self) {
        if self.is_resetting.replace(true) {
            return;
        }
        if Event::fire(&node(self.id), "reset", EventInit { composed: false, ..EventInit::ALL }) {
            for control in self.controls().into_iter().map(node) {
                control.cast::<FormControl>().inspect(|control| control.is_user_validated.set(false));
                control.cast::<HTMLInputElement>().inspect(|input| input.reset());
                control.cast::<HTMLTextAreaElement>().inspect(|area| area.reset());
                control.cast::<HTMLSelectElement>().inspect(|select| select.reset());
                control.cast::<HTMLOutputElement>().inspect(|output| output.reset());
            }
            super::CustomControl::reset_all(&self.controls());
        }
        self.is_resetting.set(false);
    }

    fn check_validity(&self) -> bool {
        validity::check(&self.controls(), false)
    }

    pub fn report_validity(&self) -> bool {
        validity::check(&self.controls(), true)
    }
}

impl Exotic for HTMLFormElement {
    fn kinds(&self) -> u8 {
        exotic::INDEXED | exotic::NAMED | exotic::OVERRIDING
    }

    fn index_count(&self) -> u32 {
        self.length()
    }

    fn get_index(&self, realm: Realm, index: u32) -> Option<Value> {
        self.elements().get_index(realm, index)
    }

    fn names(&self) -> Vec<String> {
        self.elements().names()
    }

    fn get_named(&self, realm: Realm, name: &str) -> Option<Value> {
        Some(self.named(name)?.to_js(realm))
    }
}

extend!(HTMLFormElement, Members::indexed_iterator);
