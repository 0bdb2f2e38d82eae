//! <https://dom.spec.whatwg.org/#concept-create-element>, and the constructors of HTML elements.

use tine_dom::{QualName, Registry, html_name};

use super::definition::Definition;
use super::reactions::{CustomState, Stage};
use super::scoping::resolve;
use crate::dom::tree::{adopt_native, announce_changes, dom_cell};
use crate::html::{HTMLUnknownElement, script};
use crate::prelude::*;

/// The documents whose parser waits, in the middle of a token, for a custom element's code.
static WAITING: Local<RefCell<Vec<NodeId>>> = Local::new(RefCell::default);

pub const FOR_PARSER: tine_dom::html::CustomElements = tine_dom::html::CustomElements {
    construct: construct_for_parser,
    react: |document| while_parser_waits(document, announce_changes),
};

fn while_parser_waits<T>(document: NodeId, run: impl FnOnce() -> T) -> T {
    WAITING.get().borrow_mut().push(document);
    let result = run();
    crate::event_loop::checkpoint();
    WAITING.get().borrow_mut().pop();
    result
}

/// <https://html.spec.whatwg.org/#create-an-element-for-the-token>
fn construct_for_parser(draft: NodeId) -> Option<NodeId> {
    let definition = super::reactions::look_up(draft)?;
    // Without a registry the draft is not upgraded.
    let (document, registry) = (Document::of(draft), dom()[draft].registry.replace(Registry::None));
    while_parser_waits(document.id, announce_changes);
    let (name, is) =
        (html_name(definition.local_name.clone()), (!definition.is_autonomous()).then(|| definition.name.clone()));
    Some(while_parser_waits(document.id, || create_element(&document, name, is, registry).id))
}

/// <https://html.spec.whatwg.org/#throw-on-dynamic-markup-insertion-counter>
pub fn is_parser_waiting(document: NodeId) -> bool {
    WAITING.get().borrow().contains(&document)
}

/// Makes an element, and if it is a defined custom element, constructs it.
pub fn create_element(document: &Document, name: QualName, is: Option<LocalName>, registry: Registry) -> Gc<Node> {
    let may_be_custom = name.ns == ns!(html) && name.local.contains('-') && document.default_window().is_some();
    let Some(definition) = may_be_custom.then(|| resolve(document, registry)?.look_up(&name.local, None)).flatten()
    else {
        return node(write(|dom| {
            let element = dom.create_element(document.id, name, Vec::new());
            dom.set_is_value(element, is);
            dom[element].registry.set(registry);
            element
        }));
    };
    let realm = definition.constructor.get().realm();
    let constructed = construct(document, &definition).inspect_err(|thrown| script::report_exception(realm, thrown));
    match constructed {
        Ok(element) => {
            write(|dom| dom.set_prefix(element.id, name.prefix));
            element.upcast()
        }
        Err(_) => {
            let id = dom_cell().borrow_mut().create_element(document.id, name, Vec::new());
            let element = adopt_native(Gc::new(HTMLUnknownElement::new(id)).upcast());
            dom()[id].registry.set(registry);
            CustomState::of(id).stage.set(Stage::Failed);
            announce_changes();
            element
        }
    }
}

fn construct(document: &Document, definition: &Gc<Definition>) -> Result<Gc<HTMLElement>> {
    let constructor = definition.constructor.get();
    let element = Gc::<HTMLElement>::from_js(constructor.realm(), Definition::construct(definition)?)?;
    let dom = dom();
    let (own, name) = (&dom[element.id], &definition.local_name);
    let fault = match () {
        () if !dom.element(element.id).attributes.is_empty() => "The result must not have attributes",
        () if own.first_child.is_some() => "The result must not have children",
        () if own.parent.is_some() => "The result must not have a parent",
        () if own.owner != document.id => "The result must be in the same document",
        () if !own.is_html(name) => "The result must have the same localName",
        () => return Ok(element),
    };
    Err(Throw::dom("NotSupportedError", fault))
}

/// <https://html.spec.whatwg.org/#htmlconstructor> of the interface for the elements with these local names.
pub fn construct_element(call: &Call, tags: &[&str]) -> Result<Object> {
    let (realm, window) = (call.realm(), Window::of(call.realm()));
    let class = call.this_value().as_object().filter(|&class| class != call.callee());
    let definition =
        class.and_then(|class| Definition::running(class).or_else(|| window.custom_elements().by_constructor(class)));
    let fits = |own: &Gc<Definition>| tags.contains(&if own.is_autonomous() { "*-*" } else { &own.local_name });
    let definition = definition.filter(fits).ok_or_else(|| Throw::type_error("Illegal constructor"))?;
    let prototype = match definition.constructor.get().get::<Value>(realm, "prototype")? {
        prototype if prototype.as_object().is_some() => prototype,
        _ => {
            let (home, name) = (definition.constructor.get().realm(), call.callee().get(realm, "name")?);
            Object::from_js(realm, home.global().get_key(home, name)?)?.get(realm, "prototype")?
        }
    };
    let upgrading = definition.upgrading.borrow_mut().last_mut().map(Option::take);
    let element = match upgrading {
        Some(claimed) => claimed.ok_or_else(|| Throw::type_error("This instance is already constructed"))?.id,
        None => create_custom(&window.document(), &definition),
    };
    let wrapper = Object::from_js(realm, node(element).to_js(realm))?;
    wrapper.set_prototype(prototype);
    Ok(wrapper)
}

fn create_custom(document: &Document, definition: &Gc<Definition>) -> NodeId {
    let element =
        dom_cell().borrow_mut().create_element(document.id, html_name(definition.local_name.clone()), Vec::new());
    dom_cell().borrow_mut().set_is_value(element, (!definition.is_autonomous()).then(|| definition.name.clone()));
    dom()[element].registry.set(definition.registry);
    CustomState::begin(element, definition);
    CustomState::make_custom(element);
    element
}
