//! <https://dom.spec.whatwg.org/#mutation-observers>, whose microtask also fires `slotchange`.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tine_dom::{Change, NodeFlags, QualName};
use tine_js::WeakGc;

use super::tree::{ChangeListener, Phase};
use super::{NodeList, names};
use crate::html::script;
use crate::prelude::*;

#[derive(Dictionary)]
struct MutationObserverInit {
    child_list: bool,
    attributes: Option<bool>,
    character_data: Option<bool>,
    subtree: bool,
    attribute_old_value: Option<bool>,
    character_data_old_value: Option<bool>,
    attribute_filter: Option<Vec<String>>,
}

impl MutationObserverInit {
    fn observes_attributes(&self) -> bool {
        self.attributes.unwrap_or(self.attribute_old_value.is_some() || self.attribute_filter.is_some())
    }

    fn observes_data(&self) -> bool {
        self.character_data.unwrap_or(self.character_data_old_value.is_some())
    }

    fn validate(&self) -> Result<()> {
        let details_attributes = self.attribute_old_value == Some(true) || self.attribute_filter.is_some();
        Err(Throw::type_error(if !(self.child_list || self.observes_attributes() || self.observes_data()) {
            "The options object must set at least one of 'attributes', 'characterData', or 'childList' to true."
        } else if details_attributes && !self.observes_attributes() {
            "The options object may only set 'attributeOldValue' or 'attributeFilter' when 'attributes' is true."
        } else if self.character_data_old_value == Some(true) && !self.observes_data() {
            "The options object may only set 'characterDataOldValue' when 'characterData' is true."
        } else {
            return Ok(());
        }))
    }

    /// `None` if the change is of no interest, or else whether its old value is.
    fn interest(&self, change: &Change) -> Option<bool> {
        match change {
            Change::Attribute { name, .. } => {
                let lists = |filter: &Vec<String>| name.ns == ns!() && filter.iter().any(|own| *own == *name.local);
                (self.observes_attributes() && self.attribute_filter.as_ref().is_none_or(lists))
                    .then_some(self.attribute_old_value == Some(true))
            }
            Change::Data { .. } => self.observes_data().then_some(self.character_data_old_value == Some(true)),
            _ => self.child_list.then_some(false),
        }
    }
}

#[derive(Trace, Clone)]
struct Registration {
    observer: Gc<MutationObserver>,
    options: Rc<MutationObserverInit>,
    /// Follows a node that left an observed subtree, until the next delivery.
    is_transient: bool,
}

#[derive(Native, Default)]
#[native(hidden)]
struct Registrations {
    list: RefCell<Vec<Registration>>,
}

fn registrations(id: NodeId) -> Gc<Registrations> {
    dom()[id].set(NodeFlags::OBSERVED, true);
    node(id).attached("mutation observers", Registrations::default)
}

#[derive(Native)]
pub struct MutationObserver {
    callback: Callback,
    serial: u64,
    records: RefCell<Vec<Gc<MutationRecord>>>,
    observed: RefCell<Vec<WeakGc<Registrations>>>,
    transients: RefCell<Vec<WeakGc<Registrations>>>,
}

impl MutationObserver {
    fn unregister(&self, places: Vec<WeakGc<Registrations>>, picks: impl Fn(&Registration) -> bool) {
        for place in places.iter().filter_map(WeakGc::upgrade) {
            place.list.borrow_mut().retain(|entry| entry.observer.serial != self.serial || !picks(entry));
        }
    }
}

#[interface]
impl MutationObserver {
    #[constructor]
    fn construct(callback: Callback) -> MutationObserver {
        let serial = crate::browser::Id::next().0;
        let (records, observed, transients) = Default::default();
        MutationObserver { callback, serial, records, observed, transients }
    }

    fn observe(this: Gc<Self>, target: Gc<Node>, options: MutationObserverInit) -> Result<()> {
        options.validate()?;
        let (place, options) = (registrations(target.id), Rc::new(options));
        let mut list = place.list.borrow_mut();
        if let Some(existing) = list.iter_mut().find(|entry| entry.observer == this && !entry.is_transient) {
            let old = std::mem::replace(&mut existing.options, options);
            drop(list);
            let transients = this.transients.borrow().clone();
            this.unregister(transients, |entry| Rc::ptr_eq(&entry.options, &old));
        } else {
            this.observed.borrow_mut().push(place.downgrade());
            list.push(Registration { observer: this, options, is_transient: false });
        }
        Ok(())
    }

    fn disconnect(&self) {
        self.unregister([self.observed.take(), self.transients.take()].concat(), |_| true);
        self.records.take();
    }

    fn take_records(&self) -> Vec<Gc<MutationRecord>> {
        self.records.take()
    }
}

#[derive(Native)]
pub struct MutationRecord {
    kind: &'static str,
    target: Gc<Node>,
    added: Gc<NodeList>,
    removed: Gc<NodeList>,
    previous: Option<Gc<Node>>,
    next: Option<Gc<Node>>,
    attribute: Option<QualName>,
    old_value: Option<String>,
}

impl MutationRecord {
    fn new(target: NodeId, change: &Change, keeps_old_value: bool) -> MutationRecord {
        let list = |nodes: &[NodeId]| Gc::new(NodeList::fixed(nodes.iter().copied()));
        let (kind, attribute, old) = match change {
            Change::Attribute { name, old, .. } => ("attributes", Some(name.clone()), old),
            Change::Data { old, .. } => ("characterData", None, old),
            _ => ("childList", None, &None),
        };
        let (added, removed, previous, next) = match change {
            Change::Children { added, removed, previous, next, .. } => {
                (list(added), list(removed), previous.map(node), next.map(node))
            }
            _ => (list(&[]), list(&[]), None, None),
        };
        let old_value = old.as_ref().filter(|_| keeps_old_value).cloned();
        MutationRecord { kind, target: node(target), added, removed, previous, next, attribute, old_value }
    }
}

#[interface]
impl MutationRecord {
    #[get]
    fn r#type(&self) -> Value {
        Value::interned(self.kind)
    }

    #[get]
    fn target(&self) -> &Gc<Node> {
        &self.target
    }

    #[get]
    fn added_nodes(&self) -> &Gc<NodeList> {
        &self.added
    }

    #[get]
    fn removed_nodes(&self) -> &Gc<NodeList> {
        &self.removed
    }

    #[get]
    fn previous_sibling(&self) -> Option<&Gc<Node>> {
        self.previous.as_ref()
    }

    #[get]
    fn next_sibling(&self) -> Option<&Gc<Node>> {
        self.next.as_ref()
    }

    #[get]
    fn attribute_name(&self) -> Option<&str> {
        Some(&self.attribute.as_ref()?.local)
    }

    #[get]
    fn attribute_namespace(&self) -> Option<String> {
        names::from_namespace(&self.attribute.as_ref()?.ns)
    }

    #[get]
    fn old_value(&self) -> Option<&str> {
        self.old_value.as_deref()
    }
}

/// What the next microtask delivers.
#[derive(Default)]
struct Pending {
    is_queued: Cell<bool>,
    observers: RefCell<std::collections::BTreeMap<u64, Gc<MutationObserver>>>,
    slots: RefCell<Vec<Gc<Node>>>,
}

static PENDING: Local<Pending> = Local::new(Pending::default);

impl Pending {
    fn add_observer(&self, observer: &Gc<MutationObserver>) {
        self.observers.borrow_mut().entry(observer.serial).or_insert_with(|| observer.clone());
        self.queue();
    }

    fn queue(&self) {
        if !self.is_queued.replace(true) {
            Realm::pristine().queue_microtask(deliver);
        }
    }
}

fn deliver() {
    let pending = PENDING.get();
    pending.is_queued.set(false);
    let slots = pending.slots.take();
    for observer in pending.observers.take().into_values() {
        observer.unregister(observer.transients.take(), |entry| entry.is_transient);
        let records = observer.records.take();
        if !records.is_empty() {
            script::call(&observer.callback, &observer, |realm| [records.to_js(realm), (&observer).to_js(realm)]);
        }
    }
    let mut seen = FxHashSet::default();
    for slot in slots.iter().filter(|slot| seen.insert(slot.id)) {
        Event::fire(slot, "slotchange", EventInit::BUBBLES);
    }
}

submit!(ChangeListener { phase: Phase::Observe, listen: |changes| changes.iter().for_each(record) });

/// <https://dom.spec.whatwg.org/#queue-a-mutation-record>
fn record(change: &Change) {
    let (target, removed) = match change {
        Change::Children { parent, removed, .. } => (*parent, &removed[..]),
        Change::Attribute { element: target, .. } | Change::Data { node: target, .. } => (*target, &[][..]),
        Change::SlotAssignment(slot) => {
            PENDING.get().slots.borrow_mut().push(node(*slot));
            return PENDING.get().queue();
        }
        _ => return,
    };
    let dom = dom();
    let mut reaching: SmallVec<[Registration; 2]> = SmallVec::new();
    for id in dom.inclusive_ancestors(target).filter(|&id| dom[id].has(NodeFlags::OBSERVED)) {
        reaching.extend(
            registrations(id).list.borrow().iter().filter(|entry| entry.options.subtree || id == target).cloned(),
        );
    }
    let mut interested: SmallVec<[(&Gc<MutationObserver>, bool); 2]> = SmallVec::new();
    for entry in &reaching {
        for place in removed.iter().filter(|_| entry.options.subtree).map(|&id| registrations(id)) {
            place.list.borrow_mut().push(Registration { is_transient: true, ..entry.clone() });
            entry.observer.transients.borrow_mut().push(place.downgrade());
            PENDING.get().add_observer(&entry.observer);
        }
        let Some(keeps_old_value) = entry.options.interest(change) else { continue };
        match interested.iter_mut().find(|known| *known.0 == entry.observer) {
            Some(known) => known.1 |= keeps_old_value,
            None => interested.push((&entry.observer, keeps_old_value)),
        }
    }
    for (observer, keeps_old_value) in interested {
        observer.records.borrow_mut().push(Gc::new(MutationRecord::new(target, change, keeps_old_value)));
        PENDING.get().add_observer(observer);
    }
}
