//! <https://playwright.dev/docs/api/class-jshandle>

use tine_driver::selectors::Selector;
use tine_web::dom::Node;
use tine_web::dom::tree::dom;
use tine_web::html::{GlobalScope, Window};

use super::{describe, thrown_in, values};
use crate::prelude::*;

methods!(["JSHandle", "ElementHandle"] {
    "dispose" => async |call: &Call, _: NoParams| Ok(call.guid.dispose()),
    "jsonValue" => async |call: &Call, _: NoParams| call.subject::<Handle>()?.get().and_then(|(realm, value)| values::reply(realm, value)),
    "getProperty" => get_property,
    "getPropertyList" => get_property_list,
});

// A handle outlives its document, and must not keep that alive.
submit!(Listener(|_, event| {
    if let BrowserEvent::DocumentUnloaded(frame) = event {
        FrameState::of(frame)
            .known_guid()
            .iter()
            .flat_map(Guid::children::<Handle>)
            .for_each(|handle| drop(handle.held.take()));
    }
}));

pub struct Handle {
    held: RefCell<Option<(Held<Realm>, Held)>>,
    /// `None` in a worker.
    pub frame: Option<Rc<Frame>>,
}

impl Handle {
    pub fn create(realm: Realm, value: Value) -> Guid {
        let frame = realm.global_native::<Window>().and_then(|window| window.frame());
        let parent = frame.as_ref().map_or_else(crate::objects::root, crate::frame::guid);
        let (kind, preview) = match Gc::<Node>::from_value(value).filter(|_| frame.is_some()) {
            Some(node) => ("ElementHandle", format!("JSHandle@{}", tine_driver::preview(&dom(), node.id))),
            None => ("JSHandle", describe::briefly(realm, value)),
        };
        let held = RefCell::new(GlobalScope::of(realm).is_active().then(|| (Held::new(realm), Held::new(value))));
        parent.create(kind, Rc::new(Handle { held, frame }), json!({ "preview": preview }))
    }

    /// In the frame that shows the node.
    pub fn for_node(node: &Gc<Node>) -> Option<Guid> {
        let realm = node.window()?.main_realm();
        Some(Handle::create(realm, node.to_js(realm)))
    }

    pub fn get(&self) -> Result<(Realm, Value)> {
        let is_detached = self.frame.as_ref().is_some_and(|frame| !frame.window().is_active());
        let ending = if is_detached { tine_driver::Error::DETACHED } else { tine_driver::Error::NAVIGATED };
        self.held.borrow().as_ref().map(|(realm, value)| (realm.get(), value.get())).ok_or_else(|| ending.into())
    }

    pub fn node(&self) -> Result<Gc<Node>> {
        Gc::from_value(self.get()?.1).ok_or_else(|| "The handle is not of a node".into())
    }

    /// Only a node can be passed to another frame, and only to one of its origin.
    pub(super) fn value_in(&self, realm: Realm) -> Result<Value> {
        let (own, value) = self.get()?;
        match Gc::<Node>::from_value(value) {
            _ if own == realm || value.as_object().is_none() => Ok(value),
            Some(_) if GlobalScope::of(own).origin == GlobalScope::of(realm).origin => Ok(value),
            Some(_) => Err("Unable to adopt element handle from a different document".into()),
            None => Err("JSHandles can be evaluated only in the context they were created!".into()),
        }
    }

    /// One that looks inside the node.
    pub fn locator(&self, selector: Selector) -> Result<Locator> {
        let (node, window) = (self.node()?, Window::of(self.get()?.0));
        // The node may have come from another frame's document.
        let window = node.window().filter(|own| own.is_active()).unwrap_or(window);
        let frame = window.frame().ok_or(tine_driver::Error::DETACHED)?;
        Ok(Locator { root: Some((node, window)), ..Locator::new(&frame, selector) })
    }
}

#[derive(Deserialize)]
struct Property {
    name: String,
}

async fn get_property(call: &Call, Property { name }: Property) -> Result<Json> {
    let (realm, value) = call.subject::<Handle>()?.get()?;
    let property = value.as_object().map_or(Ok(Value::UNDEFINED), |object| object.get_key(realm, Value::string(&name)));
    Ok(json!({ "handle": Handle::create(realm, property.map_err(thrown_in(realm))?) }))
}

async fn get_property_list(call: &Call, _: NoParams) -> Result<Json> {
    let (realm, value) = call.subject::<Handle>()?.get()?;
    let describe =
        |pair: &Vec<Held>| json!({ "name": pair[0].get().as_string(), "value": Handle::create(realm, pair[1].get()) });
    let entries = tine_driver::values::entries(realm, value).map_err(super::thrown_in(realm))?;
    Ok(json!({ "properties": entries.iter().map(describe).collect::<Json>() }))
}
