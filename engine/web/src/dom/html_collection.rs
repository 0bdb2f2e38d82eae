//! <https://dom.spec.whatwg.org/#interface-htmlcollection>

use super::{LiveNodes, Reads};
use crate::prelude::*;
use crate::webidl::indexed_getter;

#[derive(Native)]
#[native(exotic)]
pub struct HTMLCollection {
    pub elements: LiveNodes,
}

impl From<LiveNodes> for HTMLCollection {
    fn from(elements: LiveNodes) -> HTMLCollection {
        HTMLCollection { elements }
    }
}

impl HTMLCollection {
    /// The elements below `root` that pass `filter`.
    pub fn descendants(root: NodeId, filter: impl Fn(&tine_dom::Node) -> bool + 'static) -> HTMLCollection {
        LiveNodes::descendants(root, move |dom, id| filter(&dom[id])).into()
    }

    pub fn reading(self, reads: Reads) -> HTMLCollection {
        self.elements.reading(reads).into()
    }
}

fn names_of(element: &tine_dom::Node) -> impl Iterator<Item = &str> {
    let name = element.html_tag().and(element.attribute(&local_name!("name")));
    element.attribute(&local_name!("id")).into_iter().chain(name).filter(|name| !name.is_empty())
}

#[interface]
impl HTMLCollection {
    #[get]
    pub fn length(&self) -> u32 {
        self.elements.get().len() as u32
    }

    pub fn item(&self, index: u32) -> Option<Gc<Node>> {
        self.elements.get().get(index as usize).copied().map(node)
    }

    pub fn named_item(&self, name: &str) -> Option<Gc<Node>> {
        let dom = dom();
        self.elements.get().iter().copied().find(|&id| names_of(&dom[id]).any(|own| own == name)).map(node)
    }
}

indexed_getter!(HTMLCollection, {
    fn names(&self) -> Vec<String> {
        let dom = dom();
        self.elements.get().iter().flat_map(|&id| names_of(&dom[id])).map(Into::into).collect()
    }

    fn get_named(&self, realm: Realm, name: &str) -> Option<Value> {
        Some(self.named_item(name)?.to_js(realm))
    }
});

extend!(HTMLCollection, Members::indexed_iterator);
