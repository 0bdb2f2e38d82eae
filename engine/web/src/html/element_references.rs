//! Attributes that name elements: <https://html.spec.whatwg.org/#attr-associated-element>

use rustc_hash::FxHashMap;
use tine_js::{WeakGc, World};

use crate::dom::tree::{ElementSteps, Step, existing_node};
use crate::prelude::*;

#[derive(Native, Default)]
#[native(hidden)]
struct References {
    /// What script assigned, which holds until the content attribute changes.
    explicit: RefCell<FxHashMap<LocalName, Vec<WeakGc<Element>>>>,
    /// The last array that was handed out, with the elements in it.
    arrays: RefCell<FxHashMap<(World, LocalName), Array>>,
}

#[derive(Trace)]
struct Array(Held<Object>, Vec<NodeId>);

const KEY: &str = "element references";

fn explicit(element: NodeId, attribute: &LocalName) -> Option<Vec<NodeId>> {
    let (dom, references) = (dom(), existing_node(element)?.attachment::<References>(KEY)?);
    let is_in_scope = |&target: &NodeId| {
        target != dom[target].root && dom.shadow_including_ancestors(element).any(|id| id == dom[target].root)
    };
    let explicit = references.explicit.borrow();
    Some(explicit.get(attribute)?.iter().filter_map(|target| Some(target.upgrade()?.id)).filter(is_in_scope).collect())
}

pub fn single(element: NodeId, attribute: &LocalName) -> Option<NodeId> {
    let dom = dom();
    match explicit(element, attribute) {
        Some(targets) => targets.first().copied(),
        None => dom.element_by_id(dom[element].root, dom[element].attribute(attribute)?),
    }
}

pub fn list(element: NodeId, attribute: &LocalName) -> Option<Vec<NodeId>> {
    explicit(element, attribute).or_else(|| {
        let dom = dom();
        let ids = dom[element].attribute(attribute)?.split_ascii_whitespace();
        Some(ids.filter_map(|id| dom.element_by_id(dom[element].root, id)).collect())
    })
}

pub(super) fn array(realm: Realm, element: NodeId, attribute: &LocalName) -> Option<Object> {
    let (targets, key) = (list(element, attribute)?, (realm.world(), attribute.clone()));
    let references = node(element).attached(KEY, References::default);
    let unchanged = references.arrays.borrow().get(&key).filter(|last| last.1 == targets).map(|last| last.0.get());
    unchanged.or_else(|| {
        let array = Object::array(realm, targets.iter().copied().map(node)).frozen();
        references.arrays.borrow_mut().insert(key, Array(Held::new(array), targets));
        Some(array)
    })
}

pub(super) fn set(element: NodeId, attribute: &LocalName, targets: Option<Vec<Gc<Element>>>) {
    write(|dom| dom.set_attribute(element, attribute.clone(), targets.as_ref().map(|_| String::new())));
    if let Some(targets) = targets {
        let references = node(element).attached(KEY, References::default);
        references.explicit.borrow_mut().insert(attribute.clone(), targets.iter().map(Gc::downgrade).collect());
    }
}

fn forget_explicit(element: NodeId, step: Step) {
    if let Some(name) = step.attribute()
        && let Some(references) = existing_node(element).and_then(|element| element.attachment::<References>(KEY))
    {
        references.explicit.borrow_mut().remove(name);
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["*"], run: forget_explicit });
