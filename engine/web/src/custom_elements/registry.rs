//! <https://html.spec.whatwg.org/#customelementregistry>

use rustc_hash::FxHashMap;
use tine_dom::{ElementState, Registry, html_name, is_custom_element_name};

use super::definition::Definition;
use super::reactions::Batch;
use super::scoping;
use crate::prelude::*;

#[derive(Native)]
pub struct CustomElementRegistry {
    pub(super) document: Gc<Document>,
    pub(super) scope: Registry,
    definitions: RefCell<FxHashMap<LocalName, Gc<Definition>>>,
    awaited: RefCell<FxHashMap<LocalName, Held<Promise>>>,
    is_defining: Cell<bool>,
}

#[derive(Dictionary)]
struct ElementDefinitionOptions {
    extends: Option<String>,
}

fn check_name(name: &str) -> Result<LocalName> {
    match is_custom_element_name(name) {
        true => Ok(name.into()),
        false => Err(Throw::dom("SyntaxError", format!("\"{name}\" is not a valid custom element name"))),
    }
}

fn refuse<T>(message: String) -> Result<T> {
    Err(Throw::dom("NotSupportedError", message))
}

impl CustomElementRegistry {
    fn new(document: Gc<Document>, scope: Registry) -> CustomElementRegistry {
        let (definitions, awaited, is_defining) = Default::default();
        CustomElementRegistry { document, scope, definitions, awaited, is_defining }
    }

    /// <https://html.spec.whatwg.org/#look-up-a-custom-element-definition>
    pub(super) fn look_up(&self, local: &LocalName, is: Option<&LocalName>) -> Option<Gc<Definition>> {
        let definitions = self.definitions.borrow();
        [local]
            .into_iter()
            .chain(is)
            .filter_map(|name| definitions.get(name))
            .find(|found| found.local_name == *local)
            .cloned()
    }

    pub(super) fn by_constructor(&self, constructor: Object) -> Option<Gc<Definition>> {
        self.definitions.borrow().values().find(|definition| definition.constructor.get() == constructor).cloned()
    }

    /// Those that may hold its elements.
    fn documents(&self) -> Vec<NodeId> {
        match self.scope {
            Registry::Global => vec![self.document.id],
            _ => dom().nodes().filter(|node| node.is_document()).map(|node| node.id).collect(),
        }
    }

    fn upgrade_within(&self, root: NodeId, picks: impl Fn(&tine_dom::Element) -> bool) {
        let (mut batch, dom) = (Batch::default(), dom());
        let is_candidate =
            |element: &tine_dom::Element| !element.state.contains(ElementState::DEFINED) && picks(element);
        let candidates =
            dom.shadow_including_descendants(root).filter(|&id| dom[id].as_element().is_some_and(is_candidate));
        candidates.filter(|&id| dom[id].registry.get() == self.scope).for_each(|id| batch.try_upgrade(id));
        drop(dom);
        batch.run();
    }
}

#[interface]
impl CustomElementRegistry {
    #[constructor]
    fn construct(realm: Realm) -> Result<Gc<CustomElementRegistry>> {
        scoping::add_scoped(|scope| CustomElementRegistry::new(Window::of(realm).document(), scope))
    }

    fn initialize(&self, root: Gc<Node>) -> Result<()> {
        if self.scope == Registry::Global && (root.is::<Document>() || root.document() != self.document) {
            return refuse("A window's registry can only be given to nodes in its document.".into());
        }
        let unassigned: Vec<NodeId> =
            dom().inclusive_descendants(root.id).filter(|&id| scoping::registry_of(id).is_none()).collect();
        unassigned.into_iter().for_each(|id| dom()[id].registry.set(self.scope));
        self.upgrade(root);
        Ok(())
    }

    fn define(&self, realm: Realm, name: &str, constructor: Callback, options: ElementDefinitionOptions) -> Result<()> {
        if !constructor.get().is_constructor() {
            return Err(Throw::type_error("The provided value cannot be used as a constructor."));
        }
        let name = check_name(name)?;
        if self.definitions.borrow().contains_key(&name) {
            return refuse(format!("the name \"{name}\" has already been used with this registry"));
        }
        if self.by_constructor(constructor.get()).is_some() {
            return refuse("this constructor has already been used with this registry".into());
        }
        let local = options.extends.as_deref().map_or(name.clone(), Into::into);
        if options.extends.is_some()
            && (self.scope != Registry::Global || !crate::dom::has_own_interface(&html_name(local.clone())))
        {
            return refuse(format!("\"{local}\" is not an element that can be extended"));
        }
        if self.is_defining.replace(true) {
            return refuse("an element is already being defined".into());
        }
        let definition = Definition::read(realm, self.scope, name.clone(), local.clone(), constructor.get());
        self.is_defining.set(false);
        self.definitions.borrow_mut().insert(name.clone(), Gc::new(definition?));
        let awaited = self.awaited.borrow_mut().remove(&name);
        awaited.iter().for_each(|promise| promise.get().resolve(constructor.get()));
        for document in self.documents() {
            self.upgrade_within(document, |element| {
                element.name.local == local && (local == name || element.is_value() == Some(&name))
            });
        }
        Ok(())
    }

    fn get(&self, name: &str) -> Value {
        self.definitions.borrow().get(&name.into()).map_or(Value::UNDEFINED, |found| found.constructor.get().value())
    }

    fn get_name(&self, constructor: Callback) -> Option<String> {
        self.by_constructor(constructor.get()).map(|definition| definition.name.to_string())
    }

    fn when_defined(&self, realm: Realm, name: &str) -> Result<Promise> {
        Ok(match self.get(name) {
            constructor if !constructor.is_undefined() => Promise::settled(realm, Ok(constructor)),
            _ => self
                .awaited
                .borrow_mut()
                .entry(check_name(name)?)
                .or_insert_with(|| Held::new(Promise::new(realm)))
                .get(),
        })
    }

    fn upgrade(&self, root: Gc<Node>) {
        self.upgrade_within(root.id, |_| true);
    }
}

#[interface]
impl Window {
    #[get]
    pub(crate) fn custom_elements(&self) -> Gc<CustomElementRegistry> {
        self.attached("customElements", || CustomElementRegistry::new(self.document(), Registry::Global))
    }
}
