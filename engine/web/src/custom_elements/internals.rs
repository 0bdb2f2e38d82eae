//! <https://html.spec.whatwg.org/#element-internals>

use tine_js::Pairs;

use super::reactions::CustomState;
use crate::prelude::*;

#[derive(Native)]
pub struct ElementInternals {
    pub element: Gc<HTMLElement>,
    states: Gc<CustomStateSet>,
}

const INTERNALS: &str = "internals";

#[interface]
impl HTMLElement {
    fn attach_internals(this: Gc<Self>) -> Result<Gc<ElementInternals>> {
        let definition = CustomState::of(this.id).definition();
        if !definition.is_some_and(|own| own.is_autonomous() && !own.disables_internals) {
            return Err(Throw::dom("NotSupportedError", "Unable to attach ElementInternals to this element."));
        }
        if this.attachment::<ElementInternals>(INTERNALS).is_some() {
            return Err(Throw::dom("NotSupportedError", "ElementInternals for the element was already attached."));
        }
        let states = Gc::new(CustomStateSet { element: this.clone() });
        Ok(this.attached(INTERNALS, || ElementInternals { element: this.clone(), states }))
    }
}

#[interface]
impl ElementInternals {
    #[get]
    fn shadow_root(&self) -> Option<Gc<Node>> {
        let dom = dom();
        dom[self.element.id].shadow_root().filter(|&root| dom.shadow(root).options.available_to_internals).map(node)
    }

    #[get]
    fn states(&self) -> &Gc<CustomStateSet> {
        &self.states
    }
}

// Default ARIA values reflect the attributes of an element that nothing else can reach.
extend!(ElementInternals, |members| crate::html::aria::define_all(members, |call| {
    let element = &call.this::<ElementInternals>()?.element;
    let create = || write(|dom| dom.create_element(dom[element.id].owner, tine_dom::html_name("span"), Vec::new()));
    Ok(element.attached("default ARIA", || DefaultAria { holder: node(create()) }).holder.id)
}));

#[derive(Native)]
#[native(hidden)]
struct DefaultAria {
    holder: Gc<Node>,
}

#[derive(Native)]
pub struct CustomStateSet {
    element: Gc<HTMLElement>,
}

impl CustomStateSet {
    fn names(&self) -> Vec<String> {
        dom().element(self.element.id).custom_states().iter().map(|state| state.0.to_string()).collect()
    }

    fn replace(&self, names: &[String]) {
        write(|dom| dom.set_custom_states(self.element.id, names.iter().map(String::as_str)));
    }
}

#[interface]
impl CustomStateSet {
    #[get]
    fn size(&self) -> usize {
        self.names().len()
    }

    fn has(&self, name: String) -> bool {
        self.names().contains(&name)
    }

    fn add(this: Gc<Self>, name: String) -> Gc<CustomStateSet> {
        if !this.has(name.clone()) {
            this.replace(&[this.names(), vec![name]].concat());
        }
        this
    }

    fn delete(&self, name: String) -> bool {
        let (removed, kept): (Vec<_>, Vec<_>) = self.names().into_iter().partition(|own| *own == name);
        if !removed.is_empty() {
            self.replace(&kept);
        }
        !removed.is_empty()
    }

    fn clear(&self) {
        self.replace(&[]);
    }
}

impl Pairs for CustomStateSet {
    fn pair(&self, realm: Realm, index: usize) -> Option<(Value, Value)> {
        let name = self.names().get(index)?.to_js(realm);
        Some((name, name))
    }
}

extend!(CustomStateSet, |members| {
    members.pair_iterable::<CustomStateSet>();
    members.finish_with(|realm, prototype| {
        let values = prototype.get(realm, "values").unwrap_or_default();
        prototype.define(tine_js::WellKnown::Iterator, values, tine_js::Attributes::HIDDEN);
    });
});
