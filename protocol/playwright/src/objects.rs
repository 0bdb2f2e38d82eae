//! The tree of objects that the client mirrors.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};

use crate::connection::send;
use crate::prelude::*;
use crate::wire;

/// Of each kind but handles, of which ten times as many are kept. Past this, the oldest is disposed, as in Playwright.
const MAX_OBJECTS: usize = 10_000;

/// Names an object, as `Kind@ADDRESS.SERIAL`. The address is the context's number, with a worker's after it.
#[derive(Serialize, Deserialize, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Debug)]
pub struct Guid {
    pub guid: String,
}

struct Entry {
    kind: &'static str,
    serial: u64,
    subject: Rc<dyn Any>,
    parent: Guid,
    children: BTreeSet<Guid>,
}

#[derive(Default)]
struct Objects {
    address: String,
    /// The object that this connection's others descend from, and that someone else has created.
    root: Guid,
    last_serial: u64,
    entries: FxHashMap<Guid, Entry>,
    by_age: FxHashMap<&'static str, BTreeMap<u64, Guid>>,
}

static OBJECTS: Local<RefCell<Objects>> = Local::new(RefCell::default);

pub fn start(address: String, root: Guid, kind: &'static str) {
    let mut objects = OBJECTS.get().borrow_mut();
    objects.entries.insert(
        root.clone(),
        Entry { kind, serial: 0, subject: Rc::new(()), parent: Guid::default(), children: BTreeSet::new() },
    );
    (objects.address, objects.root) = (address, root);
}

pub fn root() -> Guid {
    OBJECTS.get().borrow().root.clone()
}

pub fn address() -> String {
    OBJECTS.get().borrow().address.clone()
}

pub fn address_of(guid: &str) -> Option<&str> {
    Some(guid.split_once('@')?.1.rsplit_once('.')?.0)
}

impl Guid {
    pub fn new(guid: impl Into<String>) -> Guid {
        Guid { guid: guid.into() }
    }

    /// Makes a child, whose methods get `subject`.
    pub fn create(&self, kind: &'static str, subject: Rc<dyn Any>, initializer: impl Into<Reply>) -> Guid {
        self.create_at(&address(), kind, subject, initializer)
    }

    pub fn create_at(
        &self,
        address: &str,
        kind: &'static str,
        subject: Rc<dyn Any>,
        initializer: impl Into<Reply>,
    ) -> Guid {
        // A client drops its connection if it hears of a parent that it does not know.
        let parent = if self.exists() { self.clone() } else { root() };
        let mut objects = OBJECTS.get().borrow_mut();
        objects.last_serial += 1;
        let (serial, limit) =
            (objects.last_serial, if kind.ends_with("Handle") { 10 * MAX_OBJECTS } else { MAX_OBJECTS });
        let guid = Guid::new(format!("{kind}@{address}.{serial}"));
        send(wire::creation(&parent.guid, kind, &guid.guid, initializer));
        objects.entries.get_mut(&parent).map(|entry| entry.children.insert(guid.clone()));
        objects.entries.insert(guid.clone(), Entry { kind, serial, subject, parent, children: BTreeSet::new() });
        let peers = objects.by_age.entry(kind).or_default();
        peers.insert(serial, guid.clone());
        let oldest = peers.values().next().filter(|_| peers.len() > limit && !kind.starts_with("Frame")).cloned();
        drop(objects);
        oldest.inspect(|oldest| oldest.remove(json!({ "reason": "gc" })));
        guid
    }

    pub fn exists(&self) -> bool {
        OBJECTS.get().borrow().entries.contains_key(self)
    }

    pub fn subject(&self) -> Option<(&'static str, Rc<dyn Any>)> {
        OBJECTS.get().borrow().entries.get(self).map(|entry| (entry.kind, entry.subject.clone()))
    }

    pub fn find<T: Any>(&self) -> Result<Rc<T>> {
        let found = self.subject().and_then(|(_, subject)| subject.downcast().ok());
        found.ok_or_else(|| format!("no object with guid {}", self.guid).into())
    }

    pub fn rebind(&self, subject: Rc<dyn Any>) {
        let old = OBJECTS
            .get()
            .borrow_mut()
            .entries
            .get_mut(self)
            .map(|entry| std::mem::replace(&mut entry.subject, subject));
        drop(old);
    }

    pub fn children<T: Any>(&self) -> Vec<Rc<T>> {
        let objects = OBJECTS.get().borrow();
        objects
            .entries
            .get(self)
            .iter()
            .flat_map(|entry| &entry.children)
            .filter_map(|child| child.find().ok())
            .collect()
    }

    pub fn emit(&self, event: &str, params: impl Into<Reply>) {
        if self.exists() {
            send(wire::event(&self.guid, event, params));
        }
    }

    pub fn adopt(&self, child: &Guid) {
        self.emit("__adopt__", json!(child));
        let entries = &mut OBJECTS.get().borrow_mut().entries;
        let Some(old) = entries.get_mut(child).map(|entry| std::mem::replace(&mut entry.parent, self.clone())) else {
            return;
        };
        entries.get_mut(&old).map(|entry| entry.children.remove(child));
        entries.get_mut(self).map(|entry| entry.children.insert(child.clone()));
    }

    /// With all below it.
    pub fn dispose(&self) {
        self.remove(json!({}));
    }

    fn remove(&self, params: Json) {
        self.emit("__dispose__", params);
        let (mut objects, mut pending, mut removed) = (OBJECTS.get().borrow_mut(), vec![self.clone()], Vec::new());
        while let Some(guid) = pending.pop() {
            let Some(entry) = objects.entries.remove(&guid) else { continue };
            objects.entries.get_mut(&entry.parent).map(|parent| parent.children.remove(&guid));
            objects.by_age.get_mut(entry.kind).map(|peers| peers.remove(&entry.serial));
            pending.extend(entry.children);
            removed.push(entry.subject);
        }
        // A subject's destructor may use the tree.
        drop(objects);
        Watch::Page.note();
    }
}

/// What the client can take back, such as an init script.
struct Disposable(Box<dyn Fn()>);

impl Guid {
    /// The reply of a method whose work `undo` takes back.
    pub fn disposable(&self, undo: impl Fn() + 'static) -> Json {
        json!({ "disposable": self.create("Disposable", Rc::new(Disposable(Box::new(undo))), json!({})) })
    }
}

methods!(["Disposable"] {
    "dispose" => async |call: &Call, _: NoParams| {
        (call.subject::<Disposable>()?.0)();
        call.guid.dispose();
        Ok(())
    },
});
