//! `document.open`, `write` and `close`: <https://html.spec.whatwg.org/#dynamic-markup-insertion>

use tine_dom::html::{Input, Parser};

use super::{DocumentParser, abort, abort_the_end, active_parser};
use crate::browser::{self, BrowserEvent, Milestone};
use crate::custom_elements;
use crate::dom::ReadyState;
use crate::dom::tree::{announce_changes, dom_cell, existing_node};
use crate::html::{navigation, scripting};
use crate::prelude::*;
use crate::security::trusted_types::Trusted;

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
