//! <https://html.spec.whatwg.org/#custom-element-reactions>
//!
//! Each write to the tree has its own element queue, which runs before the write returns.

use std::collections::VecDeque;

use tine_dom::{Change, ElementState, NodeFlags, QualName};

use super::definition::Definition;
use crate::dom::tree::{ChangeListener, Phase};
use crate::html::forms::{CustomControl, states};
use crate::html::script;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Default)]
pub enum Stage {
    #[default]
    Undefined,
    Failed,
    /// Its constructor is running.
    Precustomized,
    Custom,
}

#[derive(Trace)]
enum Reaction {
    Upgrade(Gc<Definition>),
    Call(Callback, Vec<Held>),
}

#[derive(Native, Default)]
#[native(hidden)]
pub struct CustomState {
    pub stage: Cell<Stage>,
    pub definition: RefCell<Option<Gc<Definition>>>,
    reactions: RefCell<VecDeque<Reaction>>,
}

impl CustomState {
    pub fn of(element: NodeId) -> Gc<CustomState> {
        node(element).attached("custom element", CustomState::default)
    }

    pub fn definition(&self) -> Option<Gc<Definition>> {
        self.definition.borrow().clone()
    }

    pub fn begin(element: NodeId, definition: &Gc<Definition>) {
        CustomState::of(element).definition.replace(Some(definition.clone()));
        if definition.is_form_associated && definition.is_autonomous() {
            CustomControl::enlist(element);
        }
    }

    /// Ends a construction that went well.
    pub fn make_custom(element: NodeId) {
        CustomState::of(element).stage.set(Stage::Custom);
        write(|dom| {
            dom[element].set(NodeFlags::CUSTOM, true);
            dom.set_state(element, ElementState::DEFINED, true);
        });
        states::refresh(element);
    }
}

pub fn look_up(element: NodeId) -> Option<Gc<Definition>> {
    let dom = dom();
    super::scoping::registry_of(element)?.look_up(dom[element].html_tag()?, dom.element(element).is_value())
}

/// Whether an element is custom, or its constructor is making it so.
pub fn is_constructed(element: NodeId) -> bool {
    CustomState::of(element).definition().is_some()
}

pub fn is_shadow_disabled(element: NodeId) -> bool {
    look_up(element).is_some_and(|definition| definition.disables_shadow)
}

/// <https://html.spec.whatwg.org/#element-queue>
#[derive(Default)]
pub struct Batch(Vec<Gc<Element>>);

impl Batch {
    fn push(&mut self, element: NodeId, reaction: Reaction) {
        CustomState::of(element).reactions.borrow_mut().push_back(reaction);
        self.0.push(node(element).upcast());
    }

    pub fn try_upgrade(&mut self, element: NodeId) {
        if !dom().element(element).state.contains(ElementState::DEFINED) {
            look_up(element).into_iter().for_each(|definition| self.push(element, Reaction::Upgrade(definition)));
        }
    }

    /// Returns whether the element has the callback.
    pub fn call<const N: usize>(
        &mut self,
        element: NodeId,
        name: &str,
        arguments: impl FnOnce(Realm) -> [Value; N],
    ) -> bool {
        let Some(callback) = CustomState::of(element).definition().and_then(|own| own.callback(name)) else {
            return false;
        };
        let arguments = arguments(callback.get().realm()).map(Held::new);
        self.push(element, Reaction::Call(callback, arguments.into()));
        true
    }

    fn attribute_changed(&mut self, element: NodeId, name: &QualName, old: Option<&str>) {
        if CustomState::of(element).definition().is_some_and(|own| own.observed.contains(&name.local)) {
            let dom = dom();
            let (new, namespace) = (dom.element(element).attribute_ns(&name.ns, &name.local), Some(&*name.ns));
            let texts = [Some(&*name.local), old, new, namespace.filter(|namespace| !namespace.is_empty())];
            self.call(element, "attributeChangedCallback", |realm| texts.map(|text| text.to_js(realm)));
        }
    }

    fn note(&mut self, change: &Change) {
        let is_custom = |element: NodeId| dom()[element].has(NodeFlags::CUSTOM);
        match *change {
            Change::Connected(element) if is_custom(element) => _ = self.call(element, "connectedCallback", |_| []),
            Change::Created(element) | Change::Connected(element) => self.try_upgrade(element),
            Change::Disconnected(element) if is_custom(element) => {
                _ = self.call(element, "disconnectedCallback", |_| [])
            }
            Change::Moved(element) if is_custom(element) => {
                let has_own_callback = self.call(element, "connectedMoveCallback", |_| []);
                if !has_own_callback {
                    self.call(element, "disconnectedCallback", |_| []);
                    self.call(element, "connectedCallback", |_| []);
                }
            }
            Change::Adopted { element, from } if is_custom(element) => {
                self.call(element, "adoptedCallback", |realm| {
                    [node(from).to_js(realm), Document::of(element).to_js(realm)]
                });
            }
            Change::Attribute { element, ref name, ref old } if is_custom(element) => {
                self.attribute_changed(element, name, old.as_deref());
            }
            _ => {}
        }
    }

    pub fn run(self) {
        for element in self.0 {
            let state = CustomState::of(element.id);
            for reaction in std::iter::from_fn(|| state.reactions.borrow_mut().pop_front()) {
                match reaction {
                    Reaction::Upgrade(definition) => upgrade(&element, &definition),
                    Reaction::Call(callback, held) => {
                        let realm = callback.get().realm();
                        let arguments: smallvec::SmallVec<[Value; 4]> = held.iter().map(Held::get).collect();
                        script::run(realm, || callback.get().call(realm, (&element).to_js(realm), &arguments));
                    }
                }
            }
        }
    }
}

static BATCHES: Local<RefCell<Vec<Batch>>> = Local::new(RefCell::default);

submit!(ChangeListener {
    phase: Phase::Observe,
    listen: |changes| {
        let mut batch = Batch::default();
        changes.iter().for_each(|change| batch.note(change));
        BATCHES.get().borrow_mut().push(batch);
    }
});

submit!(ChangeListener {
    phase: Phase::CustomElements,
    listen: |_| {
        let batch = BATCHES.get().borrow_mut().pop();
        batch.into_iter().for_each(Batch::run);
    }
});

/// <https://html.spec.whatwg.org/#concept-upgrade-an-element>. The reactions that it queues run after it.
fn upgrade(element: &Gc<Element>, definition: &Gc<Definition>) {
    let state = CustomState::of(element.id);
    if state.stage.get() != Stage::Undefined {
        return;
    }
    CustomState::begin(element.id, definition);
    state.stage.set(Stage::Precustomized);
    let mut batch = Batch::default();
    dom().element(element.id).attributes.iter().for_each(|own| batch.attribute_changed(element.id, &own.name, None));
    if element.is_connected() {
        batch.call(element.id, "connectedCallback", |_| []);
    }
    let realm = definition.constructor.get().realm();
    script::run(realm, || {
        definition.upgrading.borrow_mut().push(Some(element.clone()));
        let outcome = construct_for(element, definition);
        definition.upgrading.borrow_mut().pop();
        if outcome.is_ok() {
            CustomState::make_custom(element.id);
            CustomControl::note_changes(element.id, &mut batch);
        } else {
            state.stage.set(Stage::Failed);
            state.definition.take();
            state.reactions.take();
        }
        outcome
    });
}

fn construct_for(element: &Gc<Element>, definition: &Gc<Definition>) -> Result<Value> {
    if definition.disables_shadow && dom()[element.id].shadow_root().is_some() {
        return Err(Throw::dom("NotSupportedError", "The element has a shadow root, which its definition disables."));
    }
    let result = Definition::construct(definition)?;
    match Gc::<Element>::from_value(result).as_ref() == Some(element) {
        true => Ok(result),
        false => Err(Throw::type_error(
            "custom element constructors must call super() first and must not return a different object",
        )),
    }
}
