//! Which registry a node uses: <https://html.spec.whatwg.org/#scoped-custom-element-registries>

use tine_dom::{Dom, Registry};

use super::CustomElementRegistry;
use crate::dom::ShadowRoot;
use crate::prelude::*;

/// By their number. Nodes refer to them without a trace, so they are kept for good.
static SCOPED: Local<RefCell<Vec<Gc<CustomElementRegistry>>>> = Local::new(RefCell::default);

/// The `customElementRegistry` member of a dictionary.
pub type RegistryOption = Option<Nullable<Gc<CustomElementRegistry>>>;

pub(super) fn add_scoped(create: impl FnOnce(Registry) -> CustomElementRegistry) -> Result<Gc<CustomElementRegistry>> {
    let mut all = SCOPED.get().borrow_mut();
    let number = u16::try_from(all.len()).map_err(|_| Throw::range_error("There are too many registries."))?;
    Ok(all.push_mut(Gc::new(create(Registry::Scoped(number)))).clone())
}

pub(super) fn resolve(document: &Document, registry: Registry) -> Option<Gc<CustomElementRegistry>> {
    match registry {
        Registry::Global => Some(document.default_window()?.custom_elements()),
        Registry::None => None,
        Registry::Scoped(number) => Some(SCOPED.get().borrow()[usize::from(number)].clone()),
    }
}

pub(super) fn registry_of(id: NodeId) -> Option<Gc<CustomElementRegistry>> {
    resolve(&Document::of(id), dom()[id].registry.get())
}

/// The registry for a new node of `document`.
pub fn choose_registry(document: &Document, option: RegistryOption) -> Result<Registry> {
    match option.map(|given| given.0) {
        None => Ok(dom()[document.id].registry.get()),
        Some(None) => Ok(Registry::None),
        Some(Some(given)) if given.scope != Registry::Global || given.document.id == document.id => Ok(given.scope),
        Some(Some(_)) => Err(Throw::dom("NotSupportedError", "The registry belongs to another document.")),
    }
}

/// Gives new nodes that have the default registry another.
pub fn pass_registry(dom: &Dom, top: NodeId, registry: Registry) {
    if registry != Registry::Global {
        let defaults = dom.inclusive_descendants(top).filter(|&id| dom[id].registry.get() == Registry::Global);
        defaults.for_each(|id| dom[id].registry.set(registry));
    }
}

#[interface(on(Element, Document, ShadowRoot))]
impl Node {
    #[get]
    fn custom_element_registry(&self) -> Option<Gc<CustomElementRegistry>> {
        registry_of(self.id)
    }
}
