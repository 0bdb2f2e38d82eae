//! Access to the arena, and the one path that all writes take.
//!
//! Read through [`dom`], and never keep its borrow across a write or anything that can run script. Write through
//! [`write`], which then tells each [`ChangeListener`] and the [`ElementSteps`] of the changed elements.
//!
//! A [`NodeId`] is good for the current task. To keep a node longer, keep its native: [`node`] gives it.

use std::cell::Ref;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use tine_dom::{Change, Dom, DomError, ElementState, Namespace, QualName};
use tine_js::Collector;

use crate::prelude::*;

static DOM: Local<RefCell<Dom>> = Local::new(RefCell::default);

/// The natives of the nodes that have one, by index. Most nodes never need one.
static NATIVES: Local<RefCell<Vec<Option<Gc<Node>>>>> = Local::new(RefCell::default);

#[inline]
#[track_caller]
pub fn dom() -> Ref<'static, Dom> {
    DOM.get().borrow()
}

/// For parsers, which borrow the arena step by step. Call [`announce_changes`] afterwards.
pub fn dom_cell() -> &'static RefCell<Dom> {
    DOM.get()
}

/// Changes the tree. Script may have run by the time this returns.
#[track_caller]
pub fn write<T>(change: impl FnOnce(&mut Dom) -> T) -> T {
    let result = change(&mut DOM.get().borrow_mut());
    announce_changes();
    result
}

/// Like [`write`], for a change that the standard may refuse.
#[track_caller]
pub fn try_write<T>(change: impl FnOnce(&mut Dom) -> Result<T, DomError>) -> Result<T> {
    write(change).map_err(|error| Throw::dom(error.name, error.message))
}

/// A node's native, made on first use.
#[inline]
pub fn node(id: NodeId) -> Gc<Node> {
    existing_node(id).unwrap_or_else(|| adopt_native(super::node::create_native(id)))
}

/// A node's native, if the node has the interface `T`.
pub fn native<T: Native>(id: NodeId) -> Option<Gc<T>> {
    node(id).cast()
}

/// `None` for a node that nothing has needed a native for, which therefore has no listeners or other state.
#[inline]
pub fn existing_node(id: NodeId) -> Option<Gc<Node>> {
    NATIVES.get().borrow().get(id.index())?.clone()
}

/// Registers the native of a new node, for a constructor that builds its own.
pub fn adopt_native(native: Gc<Node>) -> Gc<Node> {
    let (mut natives, index) = (NATIVES.get().borrow_mut(), native.id.index());
    if natives.len() <= index {
        natives.resize(index + 1, None);
    }
    natives[index].insert(native).clone()
}

pub fn has_state(dom: &Dom, id: NodeId, state: ElementState) -> bool {
    dom[id].as_element().is_some_and(|element| element.state.intersects(state))
}

pub fn has_tag(dom: &Dom, id: NodeId, tags: &[&str]) -> bool {
    dom[id].html_tag().is_some_and(|tag| tags.contains(&&**tag))
}

/// When a listener hears of a batch of changes. Each phase gets the whole batch before the next begins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Takes notes, and neither writes nor runs script.
    Observe,
    /// May write. [`ElementSteps`] run here.
    Update,
    /// May run script.
    React,
    /// Custom element reactions, which come after the scripts that a change has run.
    CustomElements,
}

/// Hears of every change to any tree. Register it with `submit!`.
pub struct ChangeListener {
    pub phase: Phase,
    pub listen: fn(&[Change]),
}

/// What happened to one element.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    /// An `Attribute` step follows for each attribute that it was made with.
    Created,
    Cloned {
        original: NodeId,
    },
    /// The parser has reached its end tag.
    Parsed,
    Connected,
    Disconnected,
    Adopted,
    /// Read the new value from the element.
    Attribute {
        name: &'a QualName,
        old: Option<&'a str>,
    },
    /// A child came or went, or the text of one changed.
    Children,
}

impl Step<'_> {
    /// The local name of the changed attribute, if it is in no namespace.
    pub fn attribute(&self) -> Option<&LocalName> {
        match self {
            Step::Attribute { name, .. } if name.ns == ns!() => Some(&name.local),
            _ => None,
        }
    }
}

/// The behaviour of the elements with some local names, or with `"*"` of all. Register it with `submit!`.
pub struct ElementSteps {
    pub namespace: Namespace,
    pub tags: &'static [&'static str],
    pub run: fn(NodeId, Step),
}

inventory::collect!(ChangeListener);
inventory::collect!(ElementSteps);

pub fn announce_changes() {
    static LISTENERS: LazyLock<Vec<&ChangeListener>> = LazyLock::new(|| {
        let mut listeners: Vec<_> = inventory::iter::<ChangeListener>().collect();
        listeners.sort_by_key(|listener| listener.phase);
        listeners
    });
    let changes = DOM.get().borrow_mut().take_changes();
    if !changes.is_empty() {
        LISTENERS.iter().for_each(|listener| (listener.listen)(&changes));
    }
}

submit!(ChangeListener { phase: Phase::Update, listen: |changes| changes.iter().for_each(run_steps_for) });

fn run_steps_for(change: &Change) {
    match *change {
        Change::Created(element) => {
            run_steps(element, Step::Created);
            let names: smallvec::SmallVec<[QualName; 4]> =
                dom().element(element).attributes.iter().map(|attribute| attribute.name.clone()).collect();
            names.iter().for_each(|name| run_steps(element, Step::Attribute { name, old: None }));
        }
        Change::Cloned { original, copy } => run_steps(copy, Step::Cloned { original }),
        Change::Parsed(element) => run_steps(element, Step::Parsed),
        Change::Connected(element) => run_steps(element, Step::Connected),
        Change::Disconnected(element) => run_steps(element, Step::Disconnected),
        Change::Adopted { element, .. } => run_steps(element, Step::Adopted),
        Change::Attribute { element, ref name, ref old } => {
            run_steps(element, Step::Attribute { name, old: old.as_deref() })
        }
        Change::Children { parent, .. } => run_steps(parent, Step::Children),
        Change::Data { node, .. } => {
            let parent = dom()[node].parent;
            parent.into_iter().for_each(|parent| run_steps(parent, Step::Children));
        }
        Change::SlotAssignment(_) | Change::Moved(_) => {}
    }
}

fn run_steps(element: NodeId, step: Step) {
    static BY_TAG: LazyLock<FxHashMap<LocalName, Vec<&ElementSteps>>> = LazyLock::new(|| {
        let mut by_tag: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for steps in inventory::iter::<ElementSteps>() {
            steps.tags.iter().for_each(|&tag| by_tag.entry(tag.into()).or_default().push(steps));
        }
        by_tag
    });
    let Some((namespace, own)) =
        dom()[element].as_element().map(|found| (found.name.ns.clone(), BY_TAG.get(&found.name.local)))
    else {
        return;
    };
    for steps in
        BY_TAG.get(&local_name!("*")).into_iter().chain(own).flatten().filter(|steps| steps.namespace == namespace)
    {
        (steps.run)(element, step);
    }
}

/// How many nodes the last collection left.
static SURVIVORS: Local<Cell<usize>> = Local::new(Cell::default);

/// Nodes count apart from wrappers, since a page can make any number of them that script never sees.
pub fn is_collection_due() -> bool {
    const FEWEST_NODES: usize = 200_000;
    Collector::is_due() || dom().node_count() > FEWEST_NODES.max(2 * SURVIVORS.get().get())
}

/// Frees the wrappers, natives and trees that nothing can reach. A tree lives or dies as a whole. Runs between tasks.
pub fn collect_garbage() {
    let mut collector = Collector::default();
    let pinned = tie_trees(&mut collector);
    collector.run();
    drop(pinned);

    let mut natives = NATIVES.get().borrow_mut();
    let dead: Vec<Gc<Node>> =
        natives.iter_mut().filter_map(|slot| slot.take_if(|native| native.as_any().is_dead())).collect();
    drop(natives);
    drop(dead);
    DOM.get().borrow_mut().free_trees(|root| existing_node(root).is_some());
    SURVIVORS.get().set(dom().node_count());
}

/// Returns the natives that must stay although nothing traces them.
fn tie_trees(collector: &mut Collector) -> Vec<Gc<Node>> {
    let dom = dom();
    let pinned: Vec<Gc<Node>> = dom.range_nodes().chain(crate::html::parser::open_nodes()).map(node).collect();
    let mut pending: Vec<Gc<Node>> = NATIVES.get().borrow().iter().flatten().cloned().collect();
    while let Some(member) = pending.pop() {
        let mut keep = |id| {
            let native = existing_node(id).unwrap_or_else(|| pending.push_mut(node(id)).clone());
            collector.tie(member.as_any(), native.as_any());
            native
        };
        keep(dom[member.id].owner);
        dom.document(member.id).inert_document().map(&mut keep);
        let root = keep(dom.ownership_root(member.id));
        collector.tie(root.as_any(), member.as_any());
        collector.claim(member.as_any());
    }
    pinned
}
