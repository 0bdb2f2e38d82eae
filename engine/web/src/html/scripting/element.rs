//! <https://html.spec.whatwg.org/#the-script-element>

use tine_dom::{Change, NodeFlags};

use super::processing;
use crate::dom::tree::{ChangeListener, Phase};
use crate::html::{html_element, reflect};
use crate::prelude::*;
use crate::security::trusted_types::{Trusted, are_required};

html_element!(HTMLScriptElement, ["script"], {
    /// A script that script inserts runs as soon as it arrives, unless its `async` was set to false.
    pub(super) has_async_set: Cell<bool>,
    /// The last text that met the demand for Trusted Types.
    approved_text: RefCell<String>,
});

reflect!(HTMLScriptElement {
    src: Url,
    type: Text,
    noModule: Boolean,
    defer: Boolean,
    crossOrigin: CROSS_ORIGIN,
    integrity: Text,
    referrerPolicy: REFERRER_POLICY,
    fetchPriority: FETCH_PRIORITY,
    charset: Text,
    event: Text,
    htmlFor("for"): Text,
    blocking: Tokens(Some(&["render"])),
});

#[interface]
impl HTMLScriptElement {
    #[get]
    fn r#async(&self) -> bool {
        self.has(&local_name!("async")) || !(self.has_async_set.get() || dom()[self.id].has(NodeFlags::PARSER_CREATED))
    }

    #[set("async")]
    fn set_async(&self, is_async: bool) {
        self.has_async_set.set(true);
        self.put(local_name!("async"), is_async.then(String::new));
    }

    fn supports(kind: &str) -> bool {
        matches!(kind, "classic" | "module" | "importmap")
    }
}

extend!(HTMLScriptElement, |members| {
    for name in ["text", "textContent", "innerText"] {
        members.getter(name, |call| Ok(dom().child_text(call.this::<HTMLScriptElement>()?.id).to_js(call.realm())));
        members.setter(name, move |call| {
            let (script, sink) = (call.this::<HTMLScriptElement>()?, format!("HTMLScriptElement {name}"));
            let text = match name {
                "text" => Trusted::Script.require(call.realm(), call.argument(0), &sink),
                _ => Trusted::Script.require_or_empty(call.realm(), call.argument(0), &sink),
            }?;
            script.approved_text.replace(if are_required(&GlobalScope::of(call.realm())) {
                text.clone()
            } else {
                String::new()
            });
            write(|dom| dom.replace_all_with_text(script.id, text));
            Ok(())
        });
    }
});

/// <https://w3c.github.io/trusted-types/dist/spec/#prepare-script-text>, for a script that the parser did not make.
pub(super) fn script_text(window: &Window, script: &Element, text: String) -> Option<String> {
    let is_approved =
        || native::<HTMLScriptElement>(script.id).is_some_and(|script| *script.approved_text.borrow() == text);
    if !are_required(window) || text.is_empty() || is_approved() {
        return Some(text);
    }
    Trusted::Script.require(window.main_realm(), Value::string(&text), "HTMLScriptElement text").ok()
}

submit!(ChangeListener { phase: Phase::React, listen: |changes| changes.iter().for_each(run_if_inserted) });

fn run_if_inserted(change: &Change) {
    let script = match change {
        Change::Connected(element) => *element,
        Change::Children { parent, added, .. } if !added.is_empty() => *parent,
        Change::Attribute { element, name, old: None } if name.local == local_name!("src") => *element,
        _ => return,
    };
    let is_waiting = |node: &tine_dom::Node| {
        node.as_element().is_some_and(|element| {
            element.name.local == local_name!("script") && matches!(element.name.ns, ns!(html) | ns!(svg))
        }) && !node.has(NodeFlags::PARSER_CREATED)
    };
    if is_waiting(&dom()[script]) {
        processing::prepare(node(script).upcast(), None);
    }
}
