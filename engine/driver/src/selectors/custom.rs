//! Selector engines that a client writes: <https://playwright.dev/docs/extensibility#custom-selector-engines>
//!
//! No script may run during a query. So a query notes what it would ask an engine, and is run again with the answers.

use tine_js::{FromJs, Local, Object, ToJs, Value};

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct CustomEngine {
    source: &'static str,
    /// Whether it is kept from the page's own scripts.
    is_isolated: bool,
}

/// With a selector's body, and the node to look inside.
type Question = (CustomEngine, String, NodeId);

#[derive(Default)]
struct Engines {
    open: RefCell<Vec<Question>>,
    answers: RefCell<FxHashMap<Question, Vec<Gc<Node>>>>,
}

static ENGINES: Local<Engines> = Local::new(Engines::default);

thread_local! {
    /// Not on the VM, since the supervisor has none and parses a config's selectors.
    static BY_NAME: RefCell<FxHashMap<String, CustomEngine>> = RefCell::default();
}

impl CustomEngine {
    /// `source` is an expression for an object with the method `queryAll`.
    pub fn register(name: &str, source: &str, is_isolated: bool) -> Result<()> {
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) {
            return Err("Selector engine name may only contain [a-zA-Z0-9_] characters".into());
        }
        if CustomEngine::named(name).is_some() {
            return Err(format!("\"{name}\" selector engine has been already registered").into());
        }
        if super::syntax::is_engine(name) {
            return Err(format!("\"{name}\" is a predefined selector engine").into());
        }
        // A realm keeps what it has evaluated by the source's address, and an engine lasts as long as its fork.
        let source = format!("({source}\n)").leak();
        BY_NAME.with_borrow_mut(|engines| engines.insert(name.into(), CustomEngine { source, is_isolated }));
        Ok(())
    }

    pub(super) fn named(name: &str) -> Option<CustomEngine> {
        BY_NAME.with_borrow(|engines| engines.get(name).copied())
    }

    /// Nothing, the first time that it is asked.
    pub(super) fn search(self, body: &str, scope: NodeId) -> Vec<NodeId> {
        let question = (self, body.into(), scope);
        match ENGINES.get().answers.borrow().get(&question) {
            Some(found) => return found.iter().map(|element| element.id).collect(),
            None => ENGINES.get().open.borrow_mut().push(question),
        }
        Vec::new()
    }

    fn ask(self, body: &str, scope: NodeId) -> Result<Vec<Gc<Node>>> {
        let Some(window) = node(scope).window() else { return Ok(Vec::new()) };
        let realm = if self.is_isolated { crate::script::own_realm(&window) } else { window.main_realm() };
        let call =
            |engine: Object| engine.call_method(realm, "queryAll", &[node(scope).to_js(realm), Value::string(body)]);
        let found = realm.glue(self.source).and_then(call).map_err(|thrown| crate::script::describe(realm, &thrown))?;
        Vec::from_js(realm, found).map_err(|_| "Expected a Node from the selector engine's queryAll".into())
    }
}

/// Repeats a query until it has had all its answers.
pub(super) fn with_answers(query: impl Fn() -> Result<Vec<NodeId>>) -> Result<Vec<NodeId>> {
    let engines = ENGINES.get();
    let outcome = loop {
        let (found, open) = (query(), engines.open.take());
        if open.is_empty() {
            break found;
        }
        let answer = |question: Question| question.0.ask(&question.1, question.2).map(|found| (question, found));
        match open.into_iter().map(answer).collect::<Result<Vec<_>>>() {
            Ok(answers) => engines.answers.borrow_mut().extend(answers),
            Err(error) => break Err(error),
        }
    };
    engines.answers.take();
    outcome
}
