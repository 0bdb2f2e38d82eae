//! `document.all`, and the elements that show as properties of their document:
//! <https://html.spec.whatwg.org/#dom-document-nameditem>

use tine_dom::Dom;
use tine_js::{Attributes, Exotic, World, exotic};

use super::tree::{ElementSteps, Step};
use super::{HTMLCollection, LiveNodes};
use crate::prelude::*;

type IsNamed = fn(&tine_dom::Node, &str) -> bool;

/// The one element with a name, or a collection of several.
fn named(realm: Realm, document: NodeId, name: &str, is_named: IsNamed) -> Option<Value> {
    let name = name.to_owned();
    let found = HTMLCollection::descendants(document, move |element| !name.is_empty() && is_named(element, &name));
    if found.length() > 1 { Some(found.to_js(realm)) } else { Some(found.item(0)?.to_js(realm)) }
}

fn shows_on_document(element: &tine_dom::Node, wanted: &str) -> bool {
    let [name, id] = [local_name!("name"), local_name!("id")].map(|attribute| element.attribute(&attribute));
    match element.html_tag().map_or("", |tag| tag) {
        "embed" | "form" | "iframe" => name == Some(wanted),
        "img" => name == Some(wanted) || id == Some(wanted) && name.is_some_and(|name| !name.is_empty()),
        "object" => name == Some(wanted) || id == Some(wanted),
        _ => false,
    }
}

/// The names that an element has put on its document. A proxy would make every use of `document` slow.
#[derive(Native, Default)]
#[native(hidden)]
struct ShownNames {
    names: RefCell<Vec<String>>,
}

submit!(ElementSteps { namespace: ns!(html), tags: &["embed", "form", "iframe", "img", "object"], run: follow });

fn follow(element: NodeId, step: Step) {
    let is_renamed = matches!(step.attribute(), Some(&local_name!("name") | &local_name!("id")));
    if !is_renamed && !matches!(step, Step::Connected | Step::Disconnected) {
        return;
    }
    let names = current_names(&dom(), element);
    let known = super::tree::existing_node(element).and_then(|own| own.attachment::<ShownNames>("shown names"));
    if names.is_empty() && known.is_none() {
        return;
    }
    let old = node(element).attached("shown names", ShownNames::default).names.replace(names.clone());
    let Some(window) = Document::of(element).default_window() else { return };
    let (document, realm) = (window.document(), window.realm(World::MAIN));
    let Some(wrapper) = (&document).to_js(realm).as_object() else { return };
    let is_gone = |name: &&String| named(realm, document.id, name, shows_on_document).is_none();
    old.iter().filter(is_gone).for_each(|name| drop(wrapper.delete(realm, name)));
    for name in names.into_iter().filter(|name| name != "location") {
        let key = name.clone();
        let getter = realm.function("", 0, move |call| {
            let found = named(call.realm(), call.this::<Document>()?.id, &name, shows_on_document).unwrap_or_default();
            let frame = found.as_object().filter(|_| {
                Gc::<Node>::from_value(found).is_some_and(|own| dom()[own.id].is_html(&local_name!("iframe")))
            });
            frame.map_or(Ok(found), |frame| frame.get(call.realm(), "contentWindow"))
        });
        wrapper.define_accessor(&*key, getter, None, Attributes::NONE);
    }
}

fn current_names(dom: &Dom, element: NodeId) -> Vec<String> {
    let own = &dom[element];
    let candidates = [local_name!("name"), local_name!("id")].map(|attribute| own.attribute(&attribute));
    let is_shown = |name: &&str| own.root == own.owner && !name.is_empty() && shows_on_document(own, name);
    candidates.into_iter().flatten().filter(is_shown).map(Into::into).collect()
}

/// <https://html.spec.whatwg.org/#the-htmlallcollection-interface>
#[derive(Native)]
#[native(exotic)]
pub struct HTMLAllCollection {
    elements: LiveNodes,
    /// What `document.all` gives in each world.
    disguises: RefCell<Vec<(World, Held<Object>)>>,
}

#[rustfmt::skip]
const NAMED_IN_ALL: [&str; 14] = [
    "a", "button", "embed", "form", "frame", "frameset", "iframe", "img", "input", "map", "meta", "object", "select",
    "textarea",
];

fn names_in_all(element: &tine_dom::Node) -> impl Iterator<Item = &str> {
    let name =
        element.html_tag().filter(|tag| NAMED_IN_ALL.contains(&&***tag)).and(element.attribute(&local_name!("name")));
    element.attribute(&local_name!("id")).into_iter().chain(name).filter(|name| !name.is_empty())
}

#[interface]
impl HTMLAllCollection {
    #[get]
    fn length(&self) -> u32 {
        self.elements.get().len() as u32
    }

    fn named_item(&self, realm: Realm, name: &str) -> Option<Value> {
        named(realm, self.elements.root.id, name, |element, name| names_in_all(element).any(|own| own == name))
    }

    fn item(&self, realm: Realm, key: Option<String>) -> Option<Value> {
        let key = key?;
        match key.parse::<u32>().ok().filter(|index| index.to_string() == key) {
            Some(index) => self.get_index(realm, index),
            None => self.named_item(realm, &key),
        }
    }
}

impl Exotic for HTMLAllCollection {
    fn kinds(&self) -> u8 {
        exotic::INDEXED | exotic::NAMED
    }

    fn index_count(&self) -> u32 {
        self.length()
    }

    fn get_index(&self, realm: Realm, index: u32) -> Option<Value> {
        let element = *self.elements.get().get(index as usize)?;
        Some(node(element).to_js(realm))
    }

    fn get_named(&self, realm: Realm, name: &str) -> Option<Value> {
        self.named_item(realm, name)
    }
}

extend!(HTMLAllCollection, Members::indexed_iterator);

struct CallAll;

impl tine_js::private::HostFn for CallAll {
    const CONTEXT: &'static str = "";
    const LENGTH: usize = 0;
    const REJECTS: bool = false;

    fn call(call: &Call) -> Result<Value> {
        let all = Gc::<HTMLAllCollection>::from_js(call.realm(), call.callee().value())?;
        Ok(all.item(call.realm(), call.convert(0)?).to_js(call.realm()))
    }
}

#[interface]
impl Document {
    #[get]
    fn all(&self, realm: Realm) -> Object {
        let all = self.attached("all", || HTMLAllCollection {
            elements: LiveNodes::descendants(self.id, |_, _| true).reading(super::Reads::Elements),
            disguises: RefCell::default(),
        });
        let known = all.disguises.borrow().iter().find(|entry| entry.0 == realm.world()).map(|entry| entry.1.get());
        known.unwrap_or_else(|| {
            let disguise = realm.undetectable::<CallAll>(all.as_any());
            all.disguises.borrow_mut().push((realm.world(), Held::new(disguise)));
            disguise
        })
    }
}
