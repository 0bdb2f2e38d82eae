//! <https://html.spec.whatwg.org/#custom-element-definition>

use tine_dom::Registry;

use crate::prelude::*;

const LIFECYCLE: [&str; 5] = [
    "connectedCallback",
    "disconnectedCallback",
    "connectedMoveCallback",
    "adoptedCallback",
    "attributeChangedCallback",
];
const FORM_CALLBACKS: [&str; 4] =
    ["formAssociatedCallback", "formResetCallback", "formDisabledCallback", "formStateRestoreCallback"];

#[derive(Native)]
#[native(hidden)]
pub struct Definition {
    pub registry: Registry,
    pub name: LocalName,
    pub local_name: LocalName,
    pub constructor: Held<Object>,
    callbacks: Vec<(&'static str, Callback)>,
    pub observed: Vec<LocalName>,
    pub is_form_associated: bool,
    pub disables_internals: bool,
    pub disables_shadow: bool,
    /// The elements that are being upgraded. An entry is emptied once the constructor has claimed it.
    pub upgrading: RefCell<Vec<Option<Gc<Element>>>>,
}

static RUNNING: Local<RefCell<Vec<Gc<Definition>>>> = Local::new(RefCell::default);

impl Definition {
    /// Reads a class, in the order that its getters can see.
    pub fn read(
        realm: Realm,
        registry: Registry,
        name: LocalName,
        local_name: LocalName,
        constructor: Object,
    ) -> Result<Definition> {
        let prototype: Object = constructor.get(realm, "prototype")?;
        let read_callbacks = |names: &[&'static str]| -> Result<Vec<(&'static str, Callback)>> {
            let read =
                |&name| Some(prototype.get::<Option<Callback>>(realm, name).transpose()?.map(|found| (name, found)));
            names.iter().filter_map(read).collect()
        };
        let list = |name| constructor.get::<Option<Vec<String>>>(realm, name).map(Option::unwrap_or_default);
        let mut callbacks = read_callbacks(&LIFECYCLE)?;
        let observes = callbacks.iter().any(|entry| entry.0 == "attributeChangedCallback");
        let observed = if observes { list("observedAttributes")? } else { Vec::new() };
        let disabled = list("disabledFeatures")?;
        let is_form_associated = constructor.get(realm, "formAssociated")?;
        if is_form_associated {
            callbacks.extend(read_callbacks(&FORM_CALLBACKS)?);
        }
        Ok(Definition {
            registry,
            name,
            local_name,
            constructor: Held::new(constructor),
            callbacks,
            observed: observed.into_iter().map(Into::into).collect(),
            is_form_associated,
            disables_internals: disabled.iter().any(|feature| feature == "internals"),
            disables_shadow: disabled.iter().any(|feature| feature == "shadow"),
            upgrading: RefCell::default(),
        })
    }

    /// Runs the constructor. Several registries may share a class, so the running one is noted.
    pub fn construct(this: &Gc<Definition>) -> Result<Value> {
        let constructor = this.constructor.get();
        RUNNING.get().borrow_mut().push(this.clone());
        let result = constructor.construct(constructor.realm(), &[]);
        RUNNING.get().borrow_mut().pop();
        result.map(Object::value)
    }

    pub fn running(constructor: Object) -> Option<Gc<Definition>> {
        RUNNING.get().borrow().iter().rfind(|own| own.constructor.get() == constructor).cloned()
    }

    pub fn callback(&self, name: &str) -> Option<Callback> {
        self.callbacks.iter().find(|entry| entry.0 == name).map(|entry| entry.1.clone())
    }

    pub fn is_autonomous(&self) -> bool {
        self.name == self.local_name
    }
}
