//! <https://html.spec.whatwg.org/#customelementregistry>

use rustc_hash::FxHashMap;
use tine_dom::{ElementState, html_name, is_custom_element_name};

use super::definition::Definition;
use super::reactions::Batch;
use crate::prelude::*;

#[derive(Native)]
pub struct CustomElementRegistry {
    document: Gc<Document>,
    definitions: RefCell<FxHashMap<LocalName, Gc<Definition>>>,
    awaited: RefCell<FxHashMap<LocalName, Held<Promise>>>,
    is_defining: Cell<bool>,
}

#[derive(Dictionary)]
struct ElementDefinitionOptions {
    extends: Option<String>,
}

const REGISTRY: &str = "customElements";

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
    pub(super) fn of(window: &Window) -> Option<Gc<CustomElementRegistry>> {
        window.attachment(REGISTRY)
    }

    /// <https://html.spec.whatwg.org/#look-up-a-custom-element-definition>
    pub(super) fn look_up(document: &Document, local: &LocalName, is: Option<&LocalName>) -> Option<Gc<Definition>> {
        let registry = CustomElementRegistry::of(&*document.default_window()?)?;
        let definitions = registry.definitions.borrow();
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

    fn upgrade_within(root: NodeId, picks: impl Fn(&tine_dom::Element) -> bool) {
        let (mut batch, dom) = (Batch::default(), dom());
        let is_candidate =
            |element: &tine_dom::Element| !element.state.contains(ElementState::DEFINED) && picks(element);
        let candidates =
            dom.shadow_including_descendants(root).filter(|&id| dom[id].as_element().is_some_and(is_candidate));
        candidates.for_each(|id| batch.try_upgrade(id));
        drop(dom);
        batch.run();
    }
}

#[interface]
impl CustomElementRegistry {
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
        if options.extends.is_some() && !crate::dom::has_own_interface(&html_name(local.clone())) {
            return refuse(format!("\"{local}\" is not an element that can be extended"));
        }
        if self.is_defining.replace(true) {
            return refuse("an element is already being defined".into());
        }
        let definition = Definition::read(realm, name.clone(), local.clone(), constructor.get());
        self.is_defining.set(false);
        self.definitions.borrow_mut().insert(name.clone(), Gc::new(definition?));
        let awaited = self.awaited.borrow_mut().remove(&name);
        awaited.iter().for_each(|promise| promise.get().resolve(constructor.get()));
        CustomElementRegistry::upgrade_within(self.document.id, |element| {
            element.name.local == local && (local == name || element.is_value() == Some(&name))
        });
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
        CustomElementRegistry::upgrade_within(root.id, |_| true);
    }
}

#[interface]
impl Window {
    #[get]
    fn custom_elements(&self) -> Gc<CustomElementRegistry> {
        let (definitions, awaited, is_defining) = Default::default();
        self.attached(REGISTRY, || CustomElementRegistry {
            document: self.document(),
            definitions,
            awaited,
            is_defining,
        })
    }
}
