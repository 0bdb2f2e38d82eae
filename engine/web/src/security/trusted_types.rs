//! <https://w3c.github.io/trusted-types/dist/spec/>

use tine_js::World;

use super::violation::report;
use crate::prelude::*;

const SINK_GROUP: &str = "'script'";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trusted {
    Html,
    Script,
    ScriptUrl,
}

const KINDS: [Trusted; 3] = [Trusted::Html, Trusted::Script, Trusted::ScriptUrl];

impl Trusted {
    /// What follows `Trusted`, `create` and `is` in the names of the API.
    fn suffix(self) -> &'static str {
        ["HTML", "Script", "ScriptURL"][self as usize]
    }

    fn wrap(self, realm: Realm, text: String) -> Value {
        let base = TrustedValue { kind: self, text };
        match self {
            Trusted::Html => TrustedHTML { base }.to_js(realm),
            Trusted::Script => TrustedScript { base }.to_js(realm),
            Trusted::ScriptUrl => TrustedScriptURL { base }.to_js(realm),
        }
    }

    pub fn text_of(self, value: Value) -> Option<String> {
        Gc::<TrustedValue>::from_value(value).filter(|trusted| trusted.kind == self).map(|trusted| trusted.text.clone())
    }

    /// <https://w3c.github.io/trusted-types/dist/spec/#get-trusted-type-compliant-string-algorithm>
    pub fn require(self, realm: Realm, value: Value, sink: &str) -> Result<String> {
        let scope = GlobalScope::of(realm);
        if let Some(text) = self.text_of(value) {
            return Ok(text);
        }
        let text = value.to_text(realm)?;
        if realm.world() != World::MAIN || !are_required(&scope) {
            return Ok(text);
        }
        let name = format!("Trusted{}", self.suffix());
        let default = factory_of(&scope).default_policy.borrow().clone();
        let arguments = [&text, &name, sink].map(Value::string);
        let converted = default.map(|policy| policy.run(realm, self, &arguments)).transpose()?.flatten();
        if let Some(converted) = converted.filter(|value| !value.is_nullish()) {
            return converted.to_text(realm);
        }
        let verdict =
            scope.policies().csp.should_sink_type_mismatch_violation_be_blocked_by_csp(sink, SINK_GROUP, &text);
        let is_allowed = report(&scope, &format!("Passing a string to {sink}"), verdict);
        is_allowed
            .then_some(text)
            .ok_or_else(|| Throw::type_error(format!("This document requires '{name}' assignment.")))
    }

    /// For a member that takes `null` as the empty string.
    pub fn require_or_empty(self, realm: Realm, value: Value, sink: &str) -> Result<String> {
        self.require(realm, if value.is_null() { Value::string("") } else { value }, sink)
    }

    fn for_attribute(tag: &str, attribute: &str) -> Option<Trusted> {
        let is = |name: &str, known: &str| name.eq_ignore_ascii_case(known);
        if is(attribute, "srcdoc") && is(tag, "iframe") {
            return Some(Trusted::Html);
        }
        if is(tag, "script") && (is(attribute, "src") || is(attribute, "href")) {
            return Some(Trusted::ScriptUrl);
        }
        let event = attribute.get(..2).filter(|prefix| is(prefix, "on")).map(|_| attribute[2..].to_ascii_lowercase());
        event.filter(|event| crate::html::event_handlers::is_known(event)).map(|_| Trusted::Script)
    }
}

pub(crate) fn are_required(scope: &GlobalScope) -> bool {
    scope.policies.borrow().csp.does_sink_type_require_trusted_types(SINK_GROUP, true)
}

/// The text that script may give an attribute.
pub(crate) fn attribute_value(realm: Realm, element: NodeId, name: &str, value: Value) -> Result<String> {
    let kind = Trusted::for_attribute(&dom().element(element).name.local, name);
    kind.map_or_else(|| value.to_text(realm), |kind| kind.require(realm, value, &format!("Element {name}")))
}

#[derive(Native)]
#[native(transparent)]
struct TrustedValue {
    kind: Trusted,
    text: String,
}

#[interface]
impl TrustedValue {
    fn to_string(&self) -> &str {
        &self.text
    }

    #[method("toJSON")]
    fn to_json(&self) -> &str {
        &self.text
    }
}

#[derive(Native)]
struct TrustedHTML {
    base: TrustedValue,
}

#[derive(Native)]
struct TrustedScript {
    base: TrustedValue,
}

#[derive(Native)]
struct TrustedScriptURL {
    base: TrustedValue,
}

#[derive(Dictionary)]
struct TrustedTypePolicyOptions {
    #[member(name = "createHTML")]
    create_html: Option<Callback>,
    create_script: Option<Callback>,
    #[member(name = "createScriptURL")]
    create_script_url: Option<Callback>,
}

#[derive(Native)]
struct TrustedTypePolicy {
    name: String,
    /// In the order of [`KINDS`].
    callbacks: Vec<Option<Callback>>,
}

impl TrustedTypePolicy {
    fn run(&self, realm: Realm, kind: Trusted, arguments: &[Value]) -> Result<Option<Value>> {
        self.callbacks[kind as usize]
            .as_ref()
            .map(|callback| callback.get().call(realm, Value::NULL, arguments))
            .transpose()
    }
}

getters!(TrustedTypePolicy, |policy| { name: &policy.name });

extend!(TrustedTypePolicy, |members| {
    for (kind, name) in KINDS.into_iter().zip(["createHTML", "createScript", "createScriptURL"]) {
        members.method(name, 1, move |call| {
            let (policy, realm, mut arguments) =
                (call.this::<TrustedTypePolicy>()?, call.realm(), call.arguments().to_vec());
            let input = Value::string(&call.convert::<String>(0)?);
            arguments.splice(..1.min(arguments.len()), [input]);
            let missing = || Throw::type_error(format!("The policy '{}' has no '{name}' member.", policy.name));
            let made = policy.run(realm, kind, &arguments)?.ok_or_else(missing)?;
            Ok(kind.wrap(realm, if made.is_nullish() { String::new() } else { made.to_text(realm)? }))
        });
    }
});

#[derive(Native, Default)]
struct TrustedTypePolicyFactory {
    names: RefCell<Vec<String>>,
    default_policy: RefCell<Option<Gc<TrustedTypePolicy>>>,
}

fn factory_of(scope: &GlobalScope) -> Gc<TrustedTypePolicyFactory> {
    scope.attached("trustedTypes", TrustedTypePolicyFactory::default)
}

#[interface]
impl GlobalScope {
    #[get]
    fn trusted_types(&self) -> Gc<TrustedTypePolicyFactory> {
        factory_of(self)
    }
}

#[interface]
impl TrustedTypePolicyFactory {
    fn create_policy(
        &self,
        realm: Realm,
        name: String,
        options: TrustedTypePolicyOptions,
    ) -> Result<Gc<TrustedTypePolicy>> {
        let (scope, mut names) = (GlobalScope::of(realm), self.names.borrow_mut());
        let known: Vec<&str> = names.iter().map(String::as_str).collect();
        let verdict = scope.policies().csp.is_trusted_type_policy_creation_allowed(&name, &known);
        if !report(&scope, &format!("Creating the policy '{name}'"), verdict) {
            return Err(Throw::type_error(format!("Policy \"{name}\" disallowed.")));
        }
        if name == "default" && self.default_policy.borrow().is_some() {
            return Err(Throw::type_error("Policy with name \"default\" already exists."));
        }
        names.push(name.clone());
        let callbacks = vec![options.create_html, options.create_script, options.create_script_url];
        let policy = Gc::new(TrustedTypePolicy { name, callbacks });
        if policy.name == "default" {
            self.default_policy.replace(Some(policy.clone()));
        }
        Ok(policy)
    }

    fn get_attribute_type(&self, tag: &str, attribute: &str) -> Option<String> {
        Trusted::for_attribute(tag, attribute).map(|kind| format!("Trusted{}", kind.suffix()))
    }

    fn get_property_type(&self, tag: &str, property: &str) -> Option<String> {
        let kind = match (&*tag.to_ascii_lowercase(), property) {
            (_, "innerHTML" | "outerHTML") | ("iframe", "srcdoc") => Trusted::Html,
            ("script", "text" | "textContent" | "innerText") => Trusted::Script,
            ("script", "src") => Trusted::ScriptUrl,
            _ => return None,
        };
        Some(format!("Trusted{}", kind.suffix()))
    }
}

extend!(TrustedTypePolicyFactory, |members| {
    members.getter("defaultPolicy", |call| {
        Ok(call.this::<TrustedTypePolicyFactory>()?.default_policy.borrow().clone().to_js(call.realm()))
    });
    members.getter("emptyHTML", |call| Ok(Trusted::Html.wrap(call.realm(), String::new())));
    members.getter("emptyScript", |call| Ok(Trusted::Script.wrap(call.realm(), String::new())));
    for (kind, name) in KINDS.into_iter().zip(["isHTML", "isScript", "isScriptURL"]) {
        members.method(name, 1, move |call| Ok(kind.text_of(call.argument(0)).is_some().into()));
    }
});

/// For `eval` and `Function`. A default policy may let the text through, but not change it.
pub(crate) fn may_compile(realm: Realm, source: &str) -> bool {
    let convert = || Trusted::Script.require(realm, Value::string(source), "eval");
    !super::csp::is_eval_guarded(realm) || convert().is_ok_and(|converted| converted == source)
}
