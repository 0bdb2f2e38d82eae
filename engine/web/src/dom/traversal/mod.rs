//! <https://dom.spec.whatwg.org/#traversal>

mod node_iterator;
mod tree_walker;

pub use node_iterator::NodeIterator;
pub use tree_walker::TreeWalker;

use crate::prelude::*;

const ACCEPT: u16 = 1;
const REJECT: u16 = 2;
const SKIP: u16 = 3;

#[derive(Native)]
pub struct NodeFilter {}

#[rustfmt::skip]
const SHOW: [&str; 12] = [
    "SHOW_ELEMENT", "SHOW_ATTRIBUTE", "SHOW_TEXT", "SHOW_CDATA_SECTION", "SHOW_ENTITY_REFERENCE", "SHOW_ENTITY",
    "SHOW_PROCESSING_INSTRUCTION", "SHOW_COMMENT", "SHOW_DOCUMENT", "SHOW_DOCUMENT_TYPE", "SHOW_DOCUMENT_FRAGMENT",
    "SHOW_NOTATION",
];

extend!(NodeFilter, |members| {
    for (name, value) in [("FILTER_ACCEPT", ACCEPT), ("FILTER_REJECT", REJECT), ("FILTER_SKIP", SKIP)] {
        members.constant(name, value.into());
    }
    members.constant("SHOW_ALL", u32::MAX.into());
    (0..).zip(SHOW).for_each(|(bit, name)| members.constant(name, (1u32 << bit).into()));
});

/// What both ways of traversing share.
#[derive(Native)]
#[native(transparent)]
pub struct Traversal {
    root: Gc<Node>,
    shown: u32,
    filter: Option<Held<Object>>,
    is_active: Cell<bool>,
}

impl Traversal {
    fn new(root: Gc<Node>, shown: Option<u32>, filter: Option<Nullable<Held<Object>>>) -> Traversal {
        Traversal {
            root,
            shown: shown.unwrap_or(u32::MAX),
            filter: filter.unwrap_or_default().0,
            is_active: false.into(),
        }
    }

    /// <https://dom.spec.whatwg.org/#concept-node-filter>
    fn judge(&self, id: NodeId) -> Result<u16> {
        if self.is_active.get() {
            return Err(Throw::dom("InvalidStateError", "Filter function can't be recursive"));
        }
        if self.shown & 1 << (super::node::type_of(&dom()[id]) - 1) == 0 {
            return Ok(SKIP);
        }
        let Some(filter) = self.filter() else { return Ok(ACCEPT) };
        let realm = filter.realm();
        if !realm.global_native::<GlobalScope>().is_some_and(|scope| scope.is_active()) {
            return Err(Throw::Error("The provided callback is no longer runnable.".into()));
        }
        let arguments = [node(id).to_js(realm)];
        self.is_active.set(true);
        let verdict = match filter.is_callable() {
            true => filter.call(realm, Value::UNDEFINED, &arguments),
            false => filter.call_method(realm, "acceptNode", &arguments),
        };
        self.is_active.set(false);
        u16::from_js(realm, verdict.map_err(|thrown| Throw::value(thrown.to_value(realm)))?)
    }
}

#[interface(on(TreeWalker, NodeIterator))]
impl Traversal {
    #[get]
    fn root(&self) -> &Gc<Node> {
        &self.root
    }

    #[get]
    fn what_to_show(&self) -> u32 {
        self.shown
    }

    #[get]
    fn filter(&self) -> Option<Object> {
        self.filter.as_ref().map(Held::get)
    }
}

#[interface]
impl Document {
    fn create_tree_walker(
        &self,
        root: Gc<Node>,
        shown: Option<u32>,
        filter: Option<Nullable<Held<Object>>>,
    ) -> TreeWalker {
        TreeWalker::new(Traversal::new(root, shown, filter))
    }

    fn create_node_iterator(
        &self,
        root: Gc<Node>,
        shown: Option<u32>,
        filter: Option<Nullable<Held<Object>>>,
    ) -> NodeIterator {
        NodeIterator::new(Traversal::new(root, shown, filter))
    }
}
