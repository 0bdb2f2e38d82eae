//! <https://html.spec.whatwg.org/#htmlformcontrolscollection> and <https://html.spec.whatwg.org/#htmloptionscollection>

use tine_dom::{Dom, html_name};
use tine_js::Exotic;

use super::option::{HTMLOptGroupElement, HTMLOptionElement};
use super::owner::{self, controls_of};
use super::{HTMLInputElement, HTMLSelectElement, InputType, select::select_of};
use crate::dom::{HTMLCollection, LiveNodes, NodeList, Reads};
use crate::prelude::*;

/// Implements `Exotic` as the base collection does, but for the methods that are given.
macro_rules! collection_properties {
    ($name:ty { $($own:item)* }) => {
        impl Exotic for $name {
            fn kinds(&self) -> u8 {
                self.base.kinds()
            }

            fn index_count(&self) -> u32 {
                self.base.index_count()
            }

            fn get_index(&self, realm: Realm, index: u32) -> Option<Value> {
                self.base.get_index(realm, index)
            }

            fn names(&self) -> Vec<String> {
                self.base.names()
            }

            fn get_named(&self, realm: Realm, name: &str) -> Option<Value> {
                Some(self.named_item(name)?.to_js(realm))
            }

            $($own)*
        }
    };
}

pub(super) fn has_name(dom: &Dom, element: NodeId, name: &str) -> bool {
    !name.is_empty()
        && [local_name!("id"), local_name!("name")].iter().any(|key| dom[element].attribute(key) == Some(name))
}

fn is_image_button(dom: &Dom, id: NodeId) -> bool {
    dom[id].is_html(&local_name!("input")) && InputType::of(dom, id) == InputType::Image
}

fn form_elements(dom: &Dom, form: NodeId) -> Vec<NodeId> {
    controls_of(dom, form).filter(|&id| !is_image_button(dom, id)).collect()
}

#[derive(Native)]
#[native(exotic)]
pub struct HTMLFormControlsCollection {
    base: HTMLCollection,
}

impl HTMLFormControlsCollection {
    pub(super) fn new(form: NodeId) -> HTMLFormControlsCollection {
        let mut elements = LiveNodes::new(form, form_elements)
            .ranked(|dom, form, id| (owner::owns(dom, form, id) && !is_image_button(dom, id)).then_some(0));
        elements.is_rank_valid = || !owner::has_remote_controls() && !super::CustomControl::is_in_use();
        HTMLFormControlsCollection { base: elements.into() }
    }
}

#[interface]
impl HTMLFormControlsCollection {
    pub fn named_item(&self, name: &str) -> Option<Either<Gc<Node>, Gc<RadioNodeList>>> {
        let found: Vec<NodeId> = self.elements.get().iter().copied().filter(|&id| has_name(&dom(), id, name)).collect();
        RadioNodeList::or_only(&found, self.elements.root.id, name, form_elements)
    }
}

collection_properties!(HTMLFormControlsCollection {});

#[derive(Native)]
pub struct RadioNodeList {
    base: NodeList,
}

impl RadioNodeList {
    /// The one element that was `found`, or if there are several, a live list of the `candidates` with the name.
    pub(super) fn or_only(
        found: &[NodeId],
        form: NodeId,
        name: &str,
        candidates: fn(&Dom, NodeId) -> Vec<NodeId>,
    ) -> Option<Either<Gc<Node>, Gc<RadioNodeList>>> {
        if found.len() < 2 {
            return found.first().map(|&only| Either::Left(node(only)));
        }
        let name = name.to_owned();
        let query =
            move |dom: &Dom, form| candidates(dom, form).into_iter().filter(|&id| has_name(dom, id, &name)).collect();
        Some(Either::Right(Gc::new(RadioNodeList { base: NodeList::live(LiveNodes::new(form, query)) })))
    }

    fn radios(&self) -> impl Iterator<Item = Gc<HTMLInputElement>> {
        let inputs = (0..self.length()).filter_map(|index| self.item(index)?.cast::<HTMLInputElement>());
        inputs.filter(|input| input.kind() == InputType::Radio)
    }
}

#[interface]
impl RadioNodeList {
    #[get]
    fn value(&self) -> String {
        self.radios().find(|radio| radio.checked()).map(|radio| radio.value()).unwrap_or_default()
    }

    #[set]
    fn set_value(&self, value: String) {
        self.radios().find(|radio| radio.value() == value).into_iter().for_each(|radio| radio.set_checked(true));
    }
}

const MAX_OPTIONS: u32 = 100_000;

#[derive(Native)]
#[native(exotic)]
pub struct HTMLOptionsCollection {
    base: HTMLCollection,
}

impl HTMLOptionsCollection {
    pub(super) fn new(select: NodeId) -> HTMLOptionsCollection {
        let is_own = move |dom: &Dom, id| dom[id].is_html(&local_name!("option")) && select_of(dom, id) == Some(select);
        HTMLOptionsCollection { base: LiveNodes::descendants(select, is_own).reading(Reads::Elements).into() }
    }

    fn select(&self) -> Gc<HTMLSelectElement> {
        self.elements.root.upcast()
    }
}

#[interface]
impl HTMLOptionsCollection {
    #[get("length")]
    fn own_length(&self) -> u32 {
        self.length()
    }

    #[set]
    pub fn set_length(&self, length: u32) {
        let (select, old_length) = (self.select().id, self.length());
        let surplus = self.elements.get().get(length as usize..).unwrap_or_default().to_vec();
        write(|dom| {
            surplus.into_iter().for_each(|option| dom.remove(option));
            for _ in (old_length..length).take_while(|_| length <= MAX_OPTIONS) {
                let option = dom.create_element(dom[select].owner, html_name("option"), Vec::new());
                dom.append(select, option);
            }
        });
    }

    pub fn add(&self, element: Gc<HTMLElement>, before: Option<Either<Gc<HTMLElement>, Nullable<i32>>>) -> Result<()> {
        if !element.is::<HTMLOptionElement>() && !element.is::<HTMLOptGroupElement>() {
            return Err(Throw::type_error("The provided value is neither an option nor a group of them."));
        }
        let select = self.select().id;
        let before = match before {
            Some(Either::Left(before)) => Some(before.id),
            Some(Either::Right(Nullable(Some(index)))) => self.item(index as u32).map(|option| option.id),
            _ => None,
        };
        let parent = before.and_then(|before| dom()[before].parent).filter(|&parent| dom().contains(select, parent));
        try_write(|dom| dom.pre_insert(parent.unwrap_or(select), element.id, before))
    }

    pub fn remove(&self, index: i32) {
        self.item(index as u32).into_iter().for_each(|option| write(|dom| dom.remove(option.id)));
    }

    #[get]
    fn selected_index(&self) -> i32 {
        self.select().selected_index()
    }

    #[set]
    fn set_selected_index(&self, index: i32) {
        self.select().set_selected_index(index);
    }
}

collection_properties!(HTMLOptionsCollection {
    fn set_index(&self, realm: Realm, index: u32, value: Value) -> Result<bool> {
        match (Nullable::<Gc<HTMLOptionElement>>::from_js(realm, value)?.0, self.item(index)) {
            (None, _) => self.remove(index as i32),
            (Some(new), Some(old)) => try_write(|dom| dom.replace(dom[old.id].parent.unwrap_or(old.id), old.id, new.id))?,
            (Some(new), None) if index < MAX_OPTIONS => {
                self.set_length(index);
                self.add(new.upcast(), None)?;
            }
            _ => {}
        }
        Ok(true)
    }
});
