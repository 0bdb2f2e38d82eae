//! Console messages and uncaught errors.

use std::collections::VecDeque;

use tine_driver::replay::Utterance;
use tine_web::browser::Milestone;
use tine_web::event_loop::clock;
use tine_web::html::script::ErrorPlace;

use crate::prelude::*;
use crate::script::{Handle, describe};

methods!(["Page"] {
    "consoleMessages" => async |call: &Call, filter: Filter| {
        Ok(json!({ "messages": history(call)?.messages.list(&filter, |message| message.to_json()) }))
    },
    "pageErrors" => async |call: &Call, filter: Filter| Ok(json!({ "errors": history(call)?.errors.list(&filter, Json::clone) })),
    "clearConsoleMessages" => async |call: &Call, _: NoParams| Ok(drop(history(call)?.messages.entries.take())),
    "clearPageErrors" => async |call: &Call, _: NoParams| Ok(drop(history(call)?.errors.entries.take())),
});

submit!(Listener(follow));

const MAX_KEPT: usize = 200;

pub struct Message {
    pub kind: String,
    realm: Held<Realm>,
    arguments: Vec<Held>,
    /// For one of the browser's own, which has no arguments.
    text: Option<String>,
    pub location: Json,
    timestamp: f64,
}

impl Message {
    pub fn of(event: BrowserEvent) -> Option<Message> {
        let timestamp = clock::wall();
        if let Some((exchange, text)) = tine_cdp::complaint_about(event) {
            let location = json!({ "url": exchange.request.url, "lineNumber": 0, "columnNumber": 0 });
            let realm = Held::new(exchange.page.main_frame.window().main_realm());
            return Some(Message {
                kind: "error".into(),
                realm,
                arguments: Vec::new(),
                text: Some(text),
                location,
                timestamp,
            });
        }
        let BrowserEvent::Console { realm, method, arguments } = event else { return None };
        Some(Message::of_script(
            realm,
            method,
            arguments.iter().copied().map(Held::new).collect(),
            realm.stack(1).pop(),
        ))
    }

    fn of_script(realm: Realm, method: &str, arguments: Vec<Held>, place: Option<tine_js::StackFrame>) -> Message {
        let (url, line) = place.map(|frame| (frame.url, frame.line)).unwrap_or_default();
        Message {
            kind: tine_cdp::console_type(method).into(),
            realm: Held::new(realm),
            arguments,
            text: None,
            location: json!({ "url": url, "lineNumber": line.saturating_sub(1), "columnNumber": 0 }),
            timestamp: clock::wall(),
        }
    }

    pub fn text(&self) -> String {
        let words = || {
            self.arguments
                .iter()
                .map(|argument| describe::for_console(self.realm.get(), argument.get()))
                .collect::<Vec<_>>()
        };
        self.text.clone().unwrap_or_else(|| words().join(" "))
    }

    /// Makes handles for the arguments.
    pub fn to_json(&self) -> Json {
        let arguments: Vec<Guid> =
            self.arguments.iter().map(|argument| Handle::create(self.realm.get(), argument.get())).collect();
        json!({ "type": self.kind, "text": self.text(), "args": arguments, "location": self.location, "timestamp": self.timestamp })
    }
}

#[derive(Deserialize)]
struct Filter {
    filter: Option<String>,
}

/// The latest entries, each with whether it came since the page's last navigation.
struct Recent<T> {
    entries: RefCell<VecDeque<(T, bool)>>,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Recent { entries: RefCell::default() }
    }
}

impl<T> Recent<T> {
    fn add(&self, entry: T) {
        let mut entries = self.entries.borrow_mut();
        if entries.len() == MAX_KEPT {
            entries.pop_front();
        }
        entries.push_back((entry, true));
    }

    fn note_navigation(&self) {
        self.entries.borrow_mut().iter_mut().for_each(|entry| entry.1 = false);
    }

    fn list(&self, filter: &Filter, describe: impl Fn(&T) -> Json) -> Json {
        let wants_all = filter.filter.as_deref() == Some("all");
        self.entries.borrow().iter().filter(|entry| entry.1 || wants_all).map(|entry| describe(&entry.0)).collect()
    }
}

#[derive(Default)]
struct History {
    messages: Recent<Message>,
    errors: Recent<Json>,
}

fn history(call: &Call) -> Result<Rc<History>> {
    Ok(call.page()?.state.get())
}

fn follow(page: &Rc<Page>, event: BrowserEvent) {
    let (history, context) = (|| page.state.get::<History>(), || ContextState::of(&page.context).guid());
    match event {
        _ if !PageState::of(page).is_tab() => {}
        BrowserEvent::Reached { frame, milestone: Milestone::Committed } if frame.id == page.id => {
            history().messages.note_navigation();
            history().errors.note_navigation();
        }
        BrowserEvent::Uncaught { realm, error, .. } => {
            let (ErrorPlace { url, line, column }, error) =
                (ErrorPlace::of(realm, error), describe::uncaught(realm, error));
            let location = json!({ "url": url, "line": line.saturating_sub(1), "column": column.saturating_sub(1) });
            context().emit("pageError", json!({ "error": error, "page": super::guid(page), "location": location }));
            history().errors.add(error);
        }
        _ => Message::of(event).into_iter().for_each(|message| report(page, message)),
    }
}

fn report(page: &Rc<Page>, message: Message) {
    crate::recording::note_console(page, &message);
    if PageState::wants(page, "console") {
        let (own, mut params) = (super::guid(page), message.to_json());
        params["page"] = json!(own);
        ContextState::of(&page.context).guid().emit("console", params);
    }
    page.state.get::<History>().messages.add(message);
}

/// Reports what an adopted page has said while it booted.
pub fn repeat(page: &Rc<Page>, Utterance { realm, console_method, values, place }: Utterance) {
    match console_method {
        Some(method) => report(page, Message::of_script(realm.get(), &method, values, place)),
        None => browser::emit(BrowserEvent::Uncaught { realm: realm.get(), error: values[0].get(), in_promise: false }),
    }
}
