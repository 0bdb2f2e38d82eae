//! <https://console.spec.whatwg.org/>. Formatting is left to the client, which gets the values themselves.

use rustc_hash::FxHashMap;

use crate::browser::{self, BrowserEvent};
use crate::event_loop::clock;
use crate::prelude::*;

#[derive(Native, Default)]
#[native(namespace, name = "console")]
struct Console {
    counts: RefCell<FxHashMap<String, u64>>,
    timers: RefCell<FxHashMap<String, f64>>,
}

fn state(realm: Realm) -> Gc<Console> {
    GlobalScope::of(realm).attached("console", Console::default)
}

pub(crate) fn print(realm: Realm, method: &str, text: &str) {
    browser::emit(BrowserEvent::Console { realm, method, arguments: &[Value::string(text)] });
}

fn label_or_default(label: Option<String>) -> String {
    label.unwrap_or_else(|| "default".into())
}

fn print_elapsed(realm: Realm, method: &str, label: &str, data: &[Value]) {
    let started = state(realm).timers.borrow().get(label).copied();
    match started {
        Some(started) => {
            let elapsed = Value::string(&format!("{label}: {} ms", clock::real() - started));
            browser::emit(BrowserEvent::Console { realm, method, arguments: &[&[elapsed], data].concat() });
        }
        None => print(realm, "warn", &format!("Timer '{label}' does not exist")),
    }
}

extend!(Console, |members| {
    for method in ["debug", "error", "info", "log", "warn", "dir", "dirxml", "table"] {
        members.method(method, 0, move |call| {
            if call.count() > 0 {
                browser::emit(BrowserEvent::Console { realm: call.realm(), method, arguments: call.arguments() });
            }
            Ok(Value::UNDEFINED)
        });
    }
    for method in ["trace", "group", "groupCollapsed", "groupEnd", "clear"] {
        members.method(method, 0, move |call| {
            match call.arguments() {
                [] => print(call.realm(), method, &format!("console.{method}")),
                arguments => browser::emit(BrowserEvent::Console { realm: call.realm(), method, arguments }),
            }
            Ok(Value::UNDEFINED)
        });
    }
});

#[interface]
impl Console {
    fn assert(call: &Call) {
        match call.arguments() {
            [condition, ..] if condition.to_boolean() => {}
            [] | [_] => print(call.realm(), "assert", "console.assert"),
            [_, arguments @ ..] => {
                browser::emit(BrowserEvent::Console { realm: call.realm(), method: "assert", arguments })
            }
        }
    }

    fn count(realm: Realm, label: Option<String>) {
        let label = label_or_default(label);
        let count = *state(realm).counts.borrow_mut().entry(label.clone()).and_modify(|count| *count += 1).or_insert(1);
        print(realm, "count", &format!("{label}: {count}"));
    }

    fn count_reset(realm: Realm, label: Option<String>) {
        state(realm).counts.borrow_mut().remove(&label_or_default(label));
    }

    fn time(realm: Realm, label: Option<String>) {
        state(realm).timers.borrow_mut().entry(label_or_default(label)).or_insert_with(clock::real);
    }

    fn time_log(call: &Call, label: Option<String>) {
        print_elapsed(call.realm(), "log", &label_or_default(label), call.arguments().get(1..).unwrap_or_default());
    }

    fn time_end(realm: Realm, label: Option<String>) {
        let label = label_or_default(label);
        print_elapsed(realm, "timeEnd", &label, &[]);
        state(realm).timers.borrow_mut().remove(&label);
    }
}
