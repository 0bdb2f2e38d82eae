//! <https://html.spec.whatwg.org/#the-select-element>

use tine_dom::{Content, Dom, ElementState};
use tine_js::{Exotic, exotic};

use super::collections::HTMLOptionsCollection;
use super::option::{HTMLOptionElement, is_selected, label_of, value_of};
use super::{FormControl, states};
use crate::dom::tree::{ElementSteps, Step};
use crate::dom::{HTMLCollection, LiveNodes};
use crate::html::microsyntax::parse_integer;
use crate::html::{html_element, reflect};
use crate::prelude::*;

html_element!(#[native(exotic)] HTMLSelectElement: FormControl, ["select"], {
    /// Lets options that are not selected come and go without a look at the others.
    has_selection: Cell<bool>,
});

reflect!(HTMLSelectElement { disabled: Boolean, multiple: Boolean, required: Boolean, size: Unsigned(0) });

/// <https://html.spec.whatwg.org/#option-element-nearest-ancestor-select>
pub fn select_of(dom: &Dom, option: NodeId) -> Option<NodeId> {
    let mut groups = 0;
    for ancestor in dom.ancestors(option) {
        match dom[ancestor].html_tag() {
            Some(&local_name!("select")) => return Some(ancestor).filter(|_| groups < 2),
            Some(&local_name!("datalist") | &local_name!("hr") | &local_name!("option")) => return None,
            Some(&local_name!("optgroup")) => groups += 1,
            _ => {}
        }
    }
    None
}

fn options_within(dom: &Dom, scope: NodeId) -> impl Iterator<Item = NodeId> {
    dom.inclusive_descendants(scope).filter(|&id| dom[id].is_html(&local_name!("option")))
}

/// <https://html.spec.whatwg.org/#concept-select-option-list>
pub fn options_of(dom: &Dom, select: NodeId) -> impl Iterator<Item = NodeId> {
    options_within(dom, select).filter(move |&option| select_of(dom, option) == Some(select))
}

impl HTMLSelectElement {
    pub fn list(&self) -> Vec<NodeId> {
        options_of(&dom(), self.id).collect()
    }

    pub fn chosen(&self) -> Vec<NodeId> {
        let dom = dom();
        options_of(&dom, self.id).filter(|&option| is_selected(&dom, option)).collect()
    }

    fn first_chosen(&self) -> Option<NodeId> {
        let dom = dom();
        options_of(&dom, self.id).find(|&option| is_selected(&dom, option))
    }

    pub fn is_multiple(&self) -> bool {
        self.has(&local_name!("multiple"))
    }

    /// Whether it shows one option, and the rest in a popup.
    pub fn is_drop_down(&self) -> bool {
        !self.is_multiple() && dom()[self.id].attribute(&local_name!("size")).and_then(parse_integer).unwrap_or(1) <= 1
    }

    pub fn label_of(option: NodeId) -> String {
        label_of(&dom(), option)
    }

    /// Selects these options and no others.
    fn select_only(&self, chosen: &[NodeId]) {
        let old = self.chosen();
        write(|dom| {
            old.iter()
                .filter(|id| !chosen.contains(id))
                .for_each(|&id| dom.set_state(id, ElementState::CHECKED, false));
            chosen.iter().for_each(|&id| dom.set_state(id, ElementState::CHECKED, true));
        });
        self.show();
    }

    /// Selects as script or the user does, after which the `selected` attribute no longer counts.
    pub fn choose(&self, chosen: &[NodeId]) {
        chosen.iter().for_each(|&option| node(option).upcast::<HTMLOptionElement>().is_dirty.set(true));
        self.select_only(chosen);
    }

    /// <https://html.spec.whatwg.org/#selectedness-setting-algorithm>, in which `preferred` wins over the others.
    pub(super) fn settle(&self, preferred: Option<NodeId>) {
        if self.is_multiple() {
            return self.show();
        }
        let first_enabled = || {
            let dom = dom();
            options_of(&dom, self.id).find(|&option| !states::is_disabled(&dom, option)).filter(|_| self.is_drop_down())
        };
        self.select_only(preferred.or_else(|| self.chosen().pop()).or_else(first_enabled).as_slice());
    }

    pub(super) fn show(&self) {
        let first = self.first_chosen();
        self.has_selection.set(first.is_some());
        let label = self.is_drop_down().then(|| first.map(Self::label_of).unwrap_or_default());
        write(|dom| dom.set_content(self.id, label.map(Content::Text)));
        states::refresh(self.id);
    }

    pub(super) fn reset(&self) {
        for option in self.list().into_iter().filter_map(native::<HTMLOptionElement>) {
            let is_default = option.has(&local_name!("selected"));
            option.is_dirty.set(false);
            write(|dom| dom.set_state(option.id, ElementState::CHECKED, is_default));
        }
        self.settle(None);
    }

    pub(super) fn is_value_missing(&self) -> bool {
        let dom = dom();
        let is_placeholder = |option: NodeId| {
            self.is_drop_down()
                && options_of(&dom, self.id).next() == Some(option)
                && dom[option].parent == Some(self.id)
                && value_of(&dom, option).is_empty()
        };
        self.has(&local_name!("required")) && self.first_chosen().is_none_or(is_placeholder)
    }
}

#[interface]
impl HTMLSelectElement {
    #[get]
    fn r#type(&self) -> &'static str {
        if self.is_multiple() { "select-multiple" } else { "select-one" }
    }

    #[get]
    fn options(&self) -> Gc<HTMLOptionsCollection> {
        self.attached("options", || HTMLOptionsCollection::new(self.id))
    }

    #[get]
    fn selected_options(&self) -> Gc<HTMLCollection> {
        let query = |dom: &Dom, select| options_of(dom, select).filter(|&option| is_selected(dom, option)).collect();
        self.attached("selectedOptions", || LiveNodes::new(self.id, query).into())
    }

    #[get]
    fn length(&self) -> u32 {
        self.options().length()
    }

    #[set]
    fn set_length(&self, length: u32) {
        self.options().set_length(length);
    }

    fn item(&self, index: u32) -> Option<Gc<Node>> {
        self.options().item(index)
    }

    fn named_item(&self, name: &str) -> Option<Gc<Node>> {
        self.options().named_item(name)
    }

    fn add(&self, element: Gc<HTMLElement>, before: Option<Either<Gc<HTMLElement>, Nullable<i32>>>) -> Result<()> {
        self.options().add(element, before)
    }

    fn remove(&self, call: &Call) -> Result<()> {
        match call.count() {
            0 => write(|dom| dom.remove(self.id)),
            _ => self.options().remove(call.convert(0)?),
        }
        Ok(())
    }

    #[get]
    pub fn selected_index(&self) -> i32 {
        let dom = dom();
        options_of(&dom, self.id).position(|option| is_selected(&dom, option)).map_or(-1, |index| index as i32)
    }

    #[set]
    pub fn set_selected_index(&self, index: i32) {
        let option = usize::try_from(index).ok().and_then(|index| options_of(&dom(), self.id).nth(index));
        self.choose(option.as_slice());
    }

    #[get]
    pub fn value(&self) -> String {
        self.first_chosen().map(|option| value_of(&dom(), option)).unwrap_or_default()
    }

    #[set]
    fn set_value(&self, value: String) {
        let option = options_of(&dom(), self.id).find(|&option| value_of(&dom(), option) == value);
        self.choose(option.as_slice());
    }
}

impl Exotic for HTMLSelectElement {
    fn kinds(&self) -> u8 {
        exotic::INDEXED
    }

    fn index_count(&self) -> u32 {
        self.length()
    }

    fn get_index(&self, realm: Realm, index: u32) -> Option<Value> {
        self.options().get_index(realm, index)
    }

    fn set_index(&self, realm: Realm, index: u32, value: Value) -> Result<bool> {
        self.options().set_index(realm, index, value)
    }
}

extend!(HTMLSelectElement, Members::indexed_iterator);

fn follow(element: NodeId, step: Step) {
    let select: Gc<HTMLSelectElement> = node(element).upcast();
    match step.attribute() {
        // A drop-down always has a selection, which a list does not inherit from it.
        Some(&local_name!("multiple") | &local_name!("size")) => select.settle(select.first_chosen()),
        _ if matches!(step, Step::Created) => select.show(),
        _ => {}
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["select"], run: follow });

pub(super) fn children_changed(parent: NodeId, added: &[NodeId], removed: &[NodeId]) {
    let dom = dom();
    // Options sit no deeper than this in practice, and the bound keeps other changes cheap.
    let select = dom.inclusive_ancestors(parent).take(4).find(|&id| dom[id].is_html(&local_name!("select")));
    let Some(select) = select else { return };
    let options = |nodes: &[NodeId]| nodes.iter().flat_map(|&node| options_within(&dom, node)).collect::<Vec<_>>();
    let (added, removed) = (options(added), options(removed));
    let newly_selected =
        added.iter().copied().rfind(|&id| is_selected(&dom, id) && select_of(&dom, id) == Some(select));
    let has_lost_selection = removed.iter().any(|&option| is_selected(&dom, option));
    drop(dom);
    let select: Gc<HTMLSelectElement> = node(select).upcast();
    let needs_selection = !select.has_selection.get() && select.is_drop_down() && added.len() + removed.len() > 0;
    if newly_selected.is_some() || has_lost_selection || needs_selection {
        select.settle(newly_selected);
    } else if select.has(&local_name!("required")) {
        states::refresh(select.id);
    }
}
