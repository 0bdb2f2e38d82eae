//! <https://html.spec.whatwg.org/#script-processing-model>

use futures::channel::oneshot;
use tine_dom::NodeFlags;

use super::element::HTMLScriptElement;
use super::{import_map, modules};
use crate::fetch::{Attributes, Destination, Request, Requester};
use crate::html::script;
use crate::prelude::*;
use crate::security::csp::{self, Inline};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Classic,
    Module,
    ImportMap,
}

pub(crate) enum Source {
    Classic {
        text: String,
        url: Url,
        line: u32,
    },
    /// The key of a loaded module.
    Module(String),
    /// It could not be parsed or linked.
    Invalid(Throw),
    Unavailable,
}

impl Source {
    /// Returns whether it ran to its end.
    pub(crate) fn run(&self, realm: Realm) -> bool {
        script::run(realm, || match self {
            Source::Classic { text, url, line } => realm.evaluate(text, url.as_str(), *line),
            Source::Module(key) => modules::evaluate(realm, key),
            Source::Invalid(thrown) => Err(thrown.clone()),
            Source::Unavailable => Ok(Value::UNDEFINED),
        })
        .is_some()
    }
}

/// When the parser has to run a script.
pub(crate) enum Timing {
    Blocking,
    Deferred,
}

/// What a document knows about its scripts.
#[derive(Native, Default)]
#[native(hidden)]
struct Scripts {
    current: RefCell<Option<Gc<Node>>>,
    running_external: Cell<u32>,
    /// Closes when the last script that has to keep its order has run.
    last_in_order: RefCell<Option<oneshot::Receiver<()>>>,
}

fn scripts_of(document: &Document) -> Gc<Scripts> {
    document.attached("scripts state", Scripts::default)
}

/// Whether `document.write` must not replace the document now.
pub(crate) fn is_running_external(document: &Document) -> bool {
    scripts_of(document).running_external.get() > 0
}

pub(crate) struct PendingScript {
    element: Gc<Element>,
    window: Gc<Window>,
    is_external: bool,
    source: oneshot::Receiver<Source>,
}

pub(crate) struct ReadyScript {
    element: Gc<Element>,
    window: Gc<Window>,
    is_external: bool,
    source: Source,
}

impl PendingScript {
    async fn ready(self) -> ReadyScript {
        let source = self.source.await.unwrap_or(Source::Unavailable);
        ReadyScript { element: self.element, window: self.window, is_external: self.is_external, source }
    }

    pub(crate) async fn ready_after_styles(self) -> ReadyScript {
        let script = self.ready().await;
        script.window.document().script_gate.opened().await;
        script
    }
}

impl ReadyScript {
    /// <https://html.spec.whatwg.org/#execute-the-script-element>
    pub(crate) fn execute(self) {
        let (document, realm) = (self.window.document(), self.window.main_realm());
        if self.element.document() != document {
            return;
        }
        let scripts = scripts_of(&document);
        let is_classic = matches!(self.source, Source::Classic { .. });
        let is_current = is_classic && dom().containing_shadow(self.element.id).is_none();
        let outer = scripts.current.replace(is_current.then(|| self.element.upcast()));
        let guards_document = u32::from(self.is_external || !is_classic);
        scripts.running_external.update(|count| count + guards_document);
        self.source.run(realm);
        scripts.running_external.update(|count| count - guards_document);
        scripts.current.replace(outer);
        if matches!(self.source, Source::Unavailable) {
            Event::fire(&self.element, "error", EventInit::PLAIN);
        } else if self.is_external {
            Event::fire(&self.element, "load", EventInit::PLAIN);
        }
    }
}

fn kind_of(attribute: Attributes) -> Option<Kind> {
    let language = attribute(&local_name!("language")).filter(|language| !language.is_empty());
    let declared = attribute(&local_name!("type")).or(language.map(|language| format!("text/{language}")));
    match declared.unwrap_or_default().to_ascii_lowercase().as_str() {
        "" => Some(Kind::Classic),
        "module" => Some(Kind::Module),
        "importmap" => Some(Kind::ImportMap),
        other => super::is_javascript_type(other.trim_ascii()).then_some(Kind::Classic),
    }
}

/// What a script element from the markup asks for, if anything.
pub(crate) fn request_for_tag(document: &Document, attribute: Attributes) -> Option<Request> {
    let url = document.parse_url(&attribute(&local_name!("src")).filter(|src| !src.is_empty())?)?;
    let request = Request { requester: Requester::Parser, ..Request::new(url, Destination::Script) }.for_tag(attribute);
    match kind_of(attribute)? {
        Kind::Classic => attribute(&local_name!("nomodule")).is_none().then_some(request),
        Kind::Module => Some(request.for_module()),
        Kind::ImportMap => None,
    }
}

/// For a script whose end tag the parser has reached. `is_nested` if another script wrote it.
pub(crate) fn prepare_from_parser(script: NodeId, line: u32, is_nested: bool) -> Option<(PendingScript, Timing)> {
    prepare(node(script).upcast(), Some((line, is_nested)))
}

/// <https://html.spec.whatwg.org/#prepare-the-script-element>. Returns a script that the parser has to run.
pub(super) fn prepare(element: Gc<Element>, parser: Option<(u32, bool)>) -> Option<(PendingScript, Timing)> {
    let set_flag = |flag, on| dom()[element.id].set(flag, on);
    // If this turns out not to run it, a later change may.
    set_flag(NodeFlags::PARSER_CREATED, false);
    let (src, text) = (element.attribute(&local_name!("src")), dom().child_text(element.id));
    if dom()[element.id].has(NodeFlags::ALREADY_STARTED)
        || !dom()[element.id].is_connected()
        || src.is_none() && text.is_empty()
    {
        return None;
    }
    let kind = kind_of(&|name| element.attribute(name))?;
    set_flag(NodeFlags::ALREADY_STARTED, true);
    set_flag(NodeFlags::PARSER_CREATED, parser.is_some());
    let window = element.window().filter(|window| window.is_active() && dom().document(element.id).is_scripted)?;
    if kind == Kind::Classic && element.has(&local_name!("nomodule")) {
        return None;
    }
    let text = if parser.is_some() { text } else { super::element::script_text(&window, &element, text)? };
    let nonce = element.attribute(&local_name!("nonce"));
    if src.is_none() && !csp::allows_inline(&window, Inline::Script, nonce.clone(), || text.clone()) {
        return None;
    }
    nonce.into_iter().for_each(|nonce| modules::note_nonce(&window, nonce));
    if kind == Kind::ImportMap {
        import_map::register(&window, &text);
        return None;
    }

    let (document, is_external) = (window.document(), src.is_some());
    let (deliver, source) = oneshot::channel();
    if kind == Kind::Classic && !is_external {
        let source = Source::Classic { text, url: document.current_url(), line: parser.map_or(1, |(line, _)| line) };
        if parser.is_none_or(|(_, is_nested)| is_nested) || document.script_gate.is_open() {
            ReadyScript { element, window, is_external, source }.execute();
            return None;
        }
        let _ = deliver.send(source);
    } else {
        let load = load_source(element.clone(), window.clone(), kind, src, text);
        window.spawn(async move { drop(deliver.send(load.await)) }).poll();
    }
    schedule(PendingScript { element, window, is_external, source }, kind, parser.is_some())
}

async fn load_source(
    element: Gc<Element>,
    window: Gc<Window>,
    kind: Kind,
    src: Option<String>,
    text: String,
) -> Source {
    let document = window.document();
    let Some(src) = src else {
        return modules::loaded(window.main_realm().load_inline_module(&text, document.base_url().as_str())).await;
    };
    let Some(url) = document.parse_url(&src).filter(|_| !src.is_empty()) else { return Source::Unavailable };
    let mut request = Request::new(url, Destination::Script).for_tag(&|name| element.attribute(name));
    if dom()[element.id].has(NodeFlags::PARSER_CREATED) {
        request.requester = Requester::Parser;
    }
    if kind == Kind::Module {
        return modules::load_for_element(&window, request).await;
    }
    let declared =
        element.attribute(&local_name!("charset")).and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes()));
    let Ok(mut response) = window.fetch_resource(request).await else { return Source::Unavailable };
    match response.text(declared.unwrap_or(document.encoding.get())).await {
        Ok(text) if response.head.status.is_success() => {
            tine_js::precompile::note_script(tine_js::precompile::Grammar::Classic, response.head.url.as_str(), &text);
            Source::Classic { text, url: response.head.url.clone(), line: 1 }
        }
        _ => Source::Unavailable,
    }
}

fn schedule(script: PendingScript, kind: Kind, is_from_parser: bool) -> Option<(PendingScript, Timing)> {
    let (element, window) = (script.element.clone(), script.window.clone());
    let is_async = element.has(&local_name!("async")) && (script.is_external || kind == Kind::Module);
    if is_from_parser && !is_async {
        let is_deferred = kind == Kind::Module || script.is_external && element.has(&local_name!("defer"));
        return Some((script, if is_deferred { Timing::Deferred } else { Timing::Blocking }));
    }
    let keeps_order =
        !is_async && element.cast::<HTMLScriptElement>().is_some_and(|element| element.has_async_set.get());
    let (done, next) = oneshot::channel::<()>();
    let previous = keeps_order.then(|| scripts_of(&window.document()).last_in_order.replace(Some(next))).flatten();
    let hold = window.document().load_gate.hold();
    window.spawn(async move {
        let script = script.ready().await;
        futures::future::OptionFuture::from(previous).await;
        script.execute();
        drop((done, hold));
    });
    None
}

#[interface]
impl Document {
    #[get]
    fn current_script(&self) -> Option<Gc<Node>> {
        scripts_of(self).current.borrow().clone()
    }
}
