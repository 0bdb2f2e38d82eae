//! Feeds a document's markup to the parser, and stops for its scripts. Also `document.open`, `write` and `close`:
//! <https://html.spec.whatwg.org/#dynamic-markup-insertion>

use tine_dom::html::{Input, Lookahead, Parser};

use super::scripting::{self, PendingScript, Timing};
use super::{navigation, speculation};
use crate::browser::{self, BrowserEvent, Milestone};
use crate::custom_elements;
use crate::dom::ReadyState;
use crate::dom::tree::{announce_changes, dom_cell, existing_node};
use crate::event_loop::{self, Spawned};
use crate::prelude::*;
use crate::security::trusted_types::Trusted;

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

/// What `document.open` gives a document that no frame shows. It runs no scripts.
#[derive(Native, Default)]
#[native(hidden)]
struct FramelessParser {
    parser: RefCell<Option<Parser<'static>>>,
    open_nodes: RefCell<Vec<Gc<Node>>>,
}

impl FramelessParser {
    fn of(document: &Document) -> Gc<FramelessParser> {
        document.attached("parser", FramelessParser::default)
    }

    fn write(&self, text: &str) {
        if let Some(parser) = &*self.parser.borrow() {
            let input = Input::default();
            input.push(text);
            while parser.feed(&input).is_some() {}
            self.open_nodes.replace(parser.open_nodes().into_iter().map(node).collect());
        }
        announce_changes();
    }

    fn close(&self) {
        self.parser.take().iter().for_each(Parser::finish);
        self.open_nodes.take();
        announce_changes();
    }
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

impl Document {
    fn check_markup_insertion(&self) -> Result<()> {
        if custom_elements::is_parser_waiting(self.id) {
            return Err(Throw::dom("InvalidStateError", "The parser is constructing a custom element."));
        }
        let is_html = dom().document(self.id).is_html;
        is_html.then_some(()).ok_or_else(|| Throw::dom("InvalidStateError", "Only HTML documents support this."))
    }

    /// <https://html.spec.whatwg.org/#document-open-steps>
    fn reopen(&self, caller: Realm) -> Result<Option<Rc<DocumentParser>>> {
        self.check_markup_insertion()?;
        if let Some(running) = active_parser(self).filter(|parser| parser.nesting.get() > 0) {
            return Ok(Some(running));
        }
        let is_unloading =
            std::iter::successors(self.frame(), |frame| frame.parent()).any(|frame| frame.loading.is_unloading());
        if is_unloading {
            return Ok(None);
        }
        abort(self);
        abort_the_end(self);
        let nodes: Vec<_> = dom().shadow_including_descendants(self.id).filter_map(existing_node).collect();
        nodes.iter().for_each(|node| drop(node.listeners.take()));
        write(|dom| {
            dom.replace_all(self.id, None);
            dom.document_mut(self.id).quirks_mode = tine_dom::QuirksMode::NoQuirks;
        });
        let Some(frame) = self.frame() else {
            FramelessParser::of(self).parser.replace(Some(Parser::new(dom_cell(), self.id, false)));
            return Ok(None);
        };
        let window = frame.window();
        window.listeners.take();
        if frame.loading.cancel_navigation() {
            browser::emit(BrowserEvent::NavigationDropped(&frame));
        }
        if let Some(writer) = caller.global_native::<Window>().filter(|writer| *writer != window) {
            let mut url = writer.document().current_url();
            url.set_fragment(None);
            write(|dom| dom.document_mut(self.id).url = url);
            navigation::refresh_base_url(self);
        }
        frame.loading.is_initial.set(false);
        frame.loading.is_placeholder.set(false);
        frame.loading.milestone.set(Milestone::Committed);
        let parser = DocumentParser::start(&window, true);
        self.advance_to(ReadyState::Loading);
        browser::emit(BrowserEvent::DocumentOpened(&frame));
        Ok(Some(parser))
    }

    /// Replaces the whole document, as `open`, `write` and `close` together do.
    pub fn rewrite(&self, realm: Realm, markup: &str) -> Result<()> {
        self.reopen(realm)?;
        self.write_text(realm, markup)?;
        self.close()
    }

    fn write_text(&self, caller: Realm, text: &str) -> Result<()> {
        self.check_markup_insertion()?;
        let parser = match active_parser(self).filter(|parser| parser.is_script_created || parser.nesting.get() > 0) {
            None if scripting::is_running_external(self) => return Ok(()),
            None if FramelessParser::of(self).parser.borrow().is_some() => None,
            None => self.reopen(caller)?,
            parser => parser,
        };
        match parser {
            Some(parser) => parser.write(text),
            None => FramelessParser::of(self).write(text),
        }
        Ok(())
    }
}

#[interface]
impl Document {
    fn open(this: Gc<Self>, call: &Call) -> Result<Value> {
        if call.count() < 3 {
            return this.reopen(call.caller()).map(|_| this.to_js(call.realm()));
        }
        let window =
            this.default_window().ok_or_else(|| Throw::dom("InvalidAccessError", "The document has no window."))?;
        Ok(Window::open(window, call.convert(0)?, call.convert(1)?, call.convert(2)?)?.to_js(call.realm()))
    }

    fn close(&self) -> Result<()> {
        self.check_markup_insertion()?;
        active_parser(self).filter(|parser| parser.is_script_created).iter().for_each(DocumentParser::end_input);
        FramelessParser::of(self).close();
        Ok(())
    }

    #[method("write")]
    fn write_markup(&self, call: &Call) -> Result<()> {
        self.write_text(call.caller(), &written_markup(call)?)
    }

    fn writeln(&self, call: &Call) -> Result<()> {
        self.write_text(call.caller(), &(written_markup(call)? + "\n"))
    }
}

fn written_markup(call: &Call) -> Result<String> {
    call.arguments().iter().map(|&part| Trusted::Html.require(call.realm(), part, "Document write")).collect()
}
