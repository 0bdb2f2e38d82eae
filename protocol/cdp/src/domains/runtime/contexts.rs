//! Execution contexts: the ids that clients know realms by.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tine_js::{Local, World};
use tine_web::event_loop::{Gate, GateHold};
use tine_web::html::{GlobalScope, Window};

use super::objects::Handle;
use crate::prelude::*;

pub struct ExecutionContext {
    pub id: u64,
    pub realm: Held<Realm>,
    pub frame: Option<Id>,
    pub(super) handles: RefCell<FxHashMap<u64, Rc<Handle>>>,
    /// Opens when the context is destroyed.
    pub(super) end: Gate,
    alive: RefCell<Option<GateHold>>,
}

#[derive(Default)]
struct Registry {
    contexts: RefCell<BTreeMap<u64, Rc<ExecutionContext>>>,
    /// Of the isolated worlds, which count from 1.
    world_names: RefCell<Vec<String>>,
}

static REGISTRY: Local<Registry> = Local::new(Registry::default);

/// The main world has no name.
pub fn world_named(name: Option<&str>) -> World {
    let Some(name) = name else { return World::MAIN };
    let mut names = REGISTRY.get().world_names.borrow_mut();
    let index = names.iter().position(|known| known == name && !name.is_empty()).unwrap_or_else(|| {
        names.push(name.into());
        names.len() - 1
    });
    World(index as u32 + 1)
}

pub(super) fn world_name(world: World) -> String {
    world
        .0
        .checked_sub(1)
        .and_then(|index| REGISTRY.get().world_names.borrow().get(index as usize).cloned())
        .unwrap_or_default()
}

pub(super) fn all() -> Vec<Rc<ExecutionContext>> {
    REGISTRY.get().contexts.borrow().values().cloned().collect()
}

pub fn context_of(realm: Realm) -> Rc<ExecutionContext> {
    let mut contexts = REGISTRY.get().contexts.borrow_mut();
    contexts.values().rev().find(|context| context.realm.get() == realm).cloned().unwrap_or_else(|| {
        let (id, end) = (Id::next().0, Gate::default());
        let frame = realm.global_native::<Window>().and_then(|window| window.frame()).map(|frame| frame.id);
        let alive = RefCell::new(Some(end.hold()));
        let context = ExecutionContext { id, realm: Held::new(realm), frame, handles: RefCell::default(), end, alive };
        contexts.entry(id).or_insert(Rc::new(context)).clone()
    })
}

pub fn find_context(id: u64) -> Result<Rc<ExecutionContext>> {
    REGISTRY.get().contexts.borrow().get(&id).cloned().ok_or_else(|| "Cannot find context with specified id".into())
}

/// Drops the contexts and handles of a document that has ended, after the sessions have heard of it.
pub fn forget_unloaded(event: BrowserEvent) {
    if let BrowserEvent::DocumentUnloaded(frame) = event {
        for (_, context) in
            REGISTRY.get().contexts.borrow_mut().extract_if(.., |_, context| context.frame == Some(frame.id))
        {
            context.alive.take();
            context.handles.take();
        }
    }
}

impl ExecutionContext {
    pub fn scope(&self) -> Gc<GlobalScope> {
        GlobalScope::of(self.realm.get())
    }

    pub(super) fn description(&self) -> Json {
        let (world, origin) = (self.realm.get().world(), self.scope().origin.clone());
        json!({
            "id": self.id,
            "uniqueId": self.id.to_string(),
            "origin": if origin.is_tuple() { origin.ascii_serialization() } else { "://".into() },
            "name": world_name(world),
            "auxData": {
                "isDefault": world == World::MAIN,
                "type": if world == World::MAIN { "default" } else { "isolated" },
                "frameId": self.frame.map(format_id),
            },
        })
    }
}
