//! Feeds a document's markup to the parser, and stops for its scripts.

mod markup_insertion;

use tine_dom::html::{Input, Lookahead, Parser};

use super::scripting::{self, PendingScript, Timing};
use super::{navigation, speculation};
use crate::custom_elements;
use crate::dom::ReadyState;
use crate::dom::tree::{announce_changes, dom_cell};
use crate::event_loop::{self, Spawned};
use crate::prelude::*;

/// As in Chromium, deeper calls of `document.write` do nothing.
const MAX_WRITE_DEPTH: u32 = 20;

pub struct DocumentParser {
    window: Gc<Window>,
    parser: Parser<'static>,
    input: Input,
    /// What a running script has written that had to wait. It goes before `input`.
    written: Input,
    /// How many of the parser's scripts are running.
    nesting: Cell<u32>,
    is_blocked: Cell<bool>,
    /// It has seen all of `input`.
    lookahead: RefCell<Option<Lookahead>>,
    is_script_created: bool,
    has_all_input: Cell<bool>,
    is_stopped: Cell<bool>,
    deferred: RefCell<Vec<PendingScript>>,
}

/// The parsers that have not reached their end.
static PARSERS: Local<RefCell<Vec<Rc<DocumentParser>>>> = Local::new(RefCell::default);

/// What follows the end of parsing, while it is under way.
#[derive(Native, Default)]
#[native(hidden)]
struct Finishing {
    work: Cell<Option<Spawned>>,
}

fn active_parser(document: &Document) -> Option<Rc<DocumentParser>> {
    PARSERS.get().borrow().iter().find(|parser| parser.window.document().id == document.id).cloned()
}

/// The nodes that parsers will come back to.
pub fn open_nodes() -> Vec<NodeId> {
    PARSERS.get().borrow().iter().flat_map(|parser| parser.parser.open_nodes()).collect()
}

/// Stops loading a document, and returns whether it was being parsed.
pub(crate) fn abort(document: &Document) -> bool {
    active_parser(document).map(|parser| parser.stop()).is_some()
}

/// Drops the deferred scripts that have not run and the events that end a load. Returns whether there were any.
pub(crate) fn abort_the_end(document: &Document) -> bool {
    let work = document.attached("finishing", Finishing::default).work.take();
    work.map(Spawned::cancel).is_some() && document.ready_state.get() != ReadyState::Complete
}

impl DocumentParser {
    pub(crate) fn start(window: &Gc<Window>, is_script_created: bool) -> Rc<DocumentParser> {
        let parser = Rc::new(DocumentParser {
            window: window.clone(),
            parser: Parser::new(dom_cell(), window.document().id, true)
                .with_custom_elements(custom_elements::FOR_PARSER),
            input: Input::default(),
            written: Input::default(),
            nesting: Cell::new(0),
            is_blocked: Cell::new(false),
            lookahead: RefCell::default(),
            is_script_created,
            has_all_input: Cell::new(false),
            is_stopped: Cell::new(false),
            deferred: RefCell::default(),
        });
        PARSERS.get().borrow_mut().push(parser.clone());
        parser
    }

    /// Makes all that follows the text of one `<pre>`.
    pub(crate) fn start_plain_text(self: &Rc<Self>) {
        self.push("<pre style=\"word-wrap: break-word; white-space: pre-wrap;\">\n");
        self.parser.switch_to_plain_text();
    }

    /// Builds a whole XML document, and then runs its scripts in order. A malformed one shows the reason.
    pub(crate) async fn parse_xml(&self, markup: &str) {
        let document = self.window.document().id;
        if let Err(reason) = write(|dom| tine_dom::xml::parse_document(dom, document, markup)) {
            self.input.push(&format!("<parsererror>{}", reason.replace('<', "&lt;")));
            self.parser.feed(&self.input);
            return self.finish();
        }
        let is_script =
            |&id: &NodeId| dom()[id].as_element().is_some_and(|own| own.name.local == local_name!("script"));
        let scripts: Vec<_> = dom().descendants(document).filter(is_script).map(node).collect();
        for script in scripts {
            match scripting::prepare_from_parser(script.id, 1, false) {
                Some((pending, Timing::Deferred)) => self.deferred.borrow_mut().push(pending),
                Some((pending, Timing::Blocking)) => pending.ready_after_styles().await.execute(),
                None => {}
            }
        }
        self.stop();
        self.run_the_end();
    }

    pub(crate) fn push(self: &Rc<Self>, text: &str) {
        let arrived = Input::default();
        arrived.push(text);
        self.lookahead.borrow_mut().take_if(|_| !self.is_blocked.get());
        if let Some(lookahead) = &*self.lookahead.borrow() {
            speculation::fetch_ahead(&self.window, lookahead, arrived.clone());
        }
        self.input.append(&arrived);
        self.pump();
    }

    pub(crate) fn end_input(self: &Rc<Self>) {
        self.has_all_input.set(true);
        self.pump();
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.is_stopped.get()
    }

    fn can_go_on(&self) -> bool {
        !self.is_blocked.get() && !self.is_stopped.get()
    }

    fn stop(&self) {
        self.is_stopped.set(true);
        PARSERS.get().borrow_mut().retain(|parser| !std::ptr::eq(&**parser, self));
    }

    fn pump(self: &Rc<Self>) {
        if self.nesting.get() > 0 {
            return;
        }
        loop {
            self.input.prepend(&self.written);
            if !self.can_go_on() || !self.parse_to_next_script(&self.input) {
                break;
            }
        }
        if self.can_go_on() && self.has_all_input.get() {
            self.finish();
        }
    }

    /// Returns false if the input ran out first.
    fn parse_to_next_script(self: &Rc<Self>, input: &Input) -> bool {
        let script = self.parser.feed(input);
        self.nested(|| {
            announce_changes();
            let Some(script) = script else { return };
            event_loop::checkpoint();
            let is_nested = self.nesting.get() > 1;
            match scripting::prepare_from_parser(script, self.parser.script_line(), is_nested)
                .filter(|_| !self.is_stopped())
            {
                Some((pending, Timing::Deferred)) => self.deferred.borrow_mut().push(pending),
                Some((pending, Timing::Blocking)) => self.block_on(pending),
                None => {}
            }
        });
        script.is_some()
    }

    fn nested(&self, run: impl FnOnce()) {
        self.nesting.update(|depth| depth + 1);
        run();
        self.nesting.update(|depth| depth - 1);
    }

    fn block_on(self: &Rc<Self>, script: PendingScript) {
        self.is_blocked.set(true);
        self.lookahead.borrow_mut().get_or_insert_with(|| {
            let lookahead = Lookahead::default();
            speculation::fetch_ahead(&self.window, &lookahead, self.input.clone());
            lookahead
        });
        let this = self.clone();
        self.window.spawn(async move {
            let script = script.ready_after_styles().await;
            if !this.is_stopped() {
                this.is_blocked.set(false);
                this.input.prepend(&this.written);
                this.nested(|| script.execute());
                this.pump();
            }
        });
    }

    fn write(self: &Rc<Self>, text: &str) {
        if self.nesting.get() == 0 {
            return self.push(text);
        }
        let input = Input::default();
        input.push(if self.nesting.get() > MAX_WRITE_DEPTH { "" } else { text });
        while self.can_go_on() && self.parse_to_next_script(&input) {}
        self.written.append(&input);
    }

    fn finish(&self) {
        self.stop();
        self.parser.finish();
        announce_changes();
        self.run_the_end();
    }

    /// <https://html.spec.whatwg.org/#the-end>
    fn run_the_end(&self) {
        let (window, deferred) = (self.window.clone(), self.deferred.take());
        let document = window.document();
        crate::performance::note(&window, "domInteractive");
        document.advance_to(ReadyState::Interactive);
        let work = self.window.spawn(async move {
            for script in deferred {
                script.ready_after_styles().await.execute();
            }
            navigation::finish_loading(window).await;
        });
        document.attached("finishing", Finishing::default).work.set(Some(work));
    }
}
