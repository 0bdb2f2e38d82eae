//! Turns a response into a frame's document: <https://html.spec.whatwg.org/#loading-documents>

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252, X_USER_DEFINED};
use http::header;
use tine_net::NetError;
use url::Origin;

use super::HistoryMode;
use super::Navigation;
use super::initial_window::Legacy;
use crate::browser::{Frame, Id, Milestone};
use crate::dom::ReadyState;
use crate::dom::tree::{ElementSteps, Step};
use crate::event_loop::Spawned;
use crate::fetch::Response;
use crate::html::parser::DocumentParser;
use crate::html::window_proxy;
use crate::performance;
use crate::prelude::*;
use crate::security::isolation::severs_opener;
use crate::security::sandbox::PopupSandbox;
use crate::security::{Policies, csp};

pub(super) struct Load {
    pub frame: Rc<Frame>,
    pub loader: Id,
    pub started_at: f64,
    pub navigation: Navigation,
}

/// The base URL that an `about:` document took from the one that made it.
#[derive(Native)]
#[native(hidden)]
struct InheritedBase {
    url: Url,
}

/// Makes a document in which scripts run.
pub(crate) fn create_document(mut data: tine_dom::Document, creator_base: Option<Url>) -> Gc<Document> {
    data.is_scripted = true;
    let inherited = creator_base.filter(|_| data.url.scheme() == "about");
    let document: Gc<Document> = node(write(|dom| dom.create_document(data))).upcast();
    if let Some(url) = inherited {
        document.attached("base", || InheritedBase { url });
        refresh_base_url(&document);
    }
    document
}

/// <https://html.spec.whatwg.org/#document-base-url>
pub(crate) fn refresh_base_url(document: &Document) {
    let inherited = document.attachment::<InheritedBase>("base").map(|base| base.url.clone());
    let fallback = inherited.unwrap_or_else(|| document.current_url());
    let has_base_element = document.attachment::<HasBaseElement>("base").is_some();
    let declared = has_base_element.then(|| {
        let dom = dom();
        let mut bases = dom.descendants(document.id).filter(|&id| dom[id].is_html(&local_name!("base")));
        fallback.join(bases.find_map(|base| dom[base].attribute(&local_name!("href")))?).ok()
    });
    let is_allowed = |url: &Url| {
        !matches!(url.scheme(), "data" | "javascript")
            && document.default_window().is_none_or(|window| csp::allows_base(&window, url))
    };
    let url = declared.flatten().filter(is_allowed).unwrap_or(fallback);
    write(|dom| dom.document_mut(document.id).base_url = url.into());
}

/// Marks a document that has had a `<base>`, so that others are spared the search.
#[derive(Native)]
#[native(hidden)]
struct HasBaseElement;

submit!(ElementSteps {
    namespace: ns!(html),
    tags: &["base"],
    run: |base, step| {
        if matches!(step, Step::Connected | Step::Disconnected | Step::Attribute { .. }) {
            let document = Document::of(base);
            document.attached("base", || HasBaseElement);
            refresh_base_url(&document);
        }
    },
});

/// How a response is shown.
#[derive(Clone, Copy, PartialEq)]
enum Presentation {
    Html,
    Xml,
    Text,
    Image,
}

fn presentation_of(response: &Response) -> Option<Presentation> {
    let disposition = response.head.headers.get(header::CONTENT_DISPOSITION).and_then(|value| value.to_str().ok());
    let is_attachment = disposition.is_some_and(|value| value.trim().to_ascii_lowercase().starts_with("attachment"));
    let essence = response.head.essence();
    match essence.split_once('/').unwrap_or(("text", "html")) {
        _ if is_attachment || matches!(response.head.status.as_u16(), 204 | 205) => None,
        ("text", "html") => Some(Presentation::Html),
        (_, subtype) if subtype.ends_with("xml") => Some(Presentation::Xml),
        ("text", "csv") => None,
        ("text", _) | ("application", "javascript") => Some(Presentation::Text),
        (_, subtype) if subtype.ends_with("json") => Some(Presentation::Text),
        ("image", _) => Some(Presentation::Image),
        _ => None,
    }
}

/// <https://html.spec.whatwg.org/#determining-the-character-encoding>
fn choose_encoding(
    response: &Response,
    presentation: Presentation,
    start: &[u8],
    parent: Option<&'static Encoding>,
) -> &'static Encoding {
    let from_meta = || {
        let declared = tine_dom::html::declared_encoding(start, |label| Encoding::for_label(label.as_bytes()))?;
        Some(if declared == X_USER_DEFINED { WINDOWS_1252 } else { declared.output_encoding() })
    };
    let from_bom = Encoding::for_bom(start).map(|(encoding, _)| encoding);
    let declared =
        from_bom.or(response.head.encoding()).or_else(|| (presentation == Presentation::Html).then(from_meta)?);
    let essence = response.head.essence();
    declared
        .or((essence.ends_with("json") || essence.ends_with("xml")).then_some(UTF_8))
        .or(parent)
        .unwrap_or(WINDOWS_1252)
}

impl Load {
    pub fn commit_markup(self, url: Url, markup: String) {
        let origin = self.navigation.request.origin.clone().unwrap_or_else(Origin::new_opaque);
        let policies = self.navigation.request.policies.as_deref().cloned().unwrap_or_default();
        self.commit_whole(url, origin, policies, None, markup);
    }

    /// Shows an error page under the URL that Chromium uses, which clients know.
    pub fn commit_error(self, error: &NetError) {
        let (url, unreachable) =
            (Url::parse("chrome-error://chromewebdata/").expect("a valid URL"), self.navigation.request.url.clone());
        self.commit_whole(
            url,
            Origin::new_opaque(),
            Policies::default(),
            Some(unreachable),
            format!("<!doctype html><p>{error}"),
        );
    }

    fn commit_whole(self, url: Url, origin: Origin, policies: Policies, unreachable: Option<Url>, markup: String) {
        self.frame.loading.unreachable.replace(unreachable);
        self.frame.loading.status.set(200);
        let (window, parser) = self.commit(url, origin, policies, "text/html");
        window.queue_task(move || {
            parser.push(&markup);
            parser.end_input();
        });
    }

    /// Returns the work that parses the body.
    pub fn commit_response(self, mut response: Response) -> Result<Spawned, NetError> {
        let Some(presentation) = presentation_of(&response) else {
            if !matches!(response.head.status.as_u16(), 204 | 205) {
                super::download::save(&self.frame, response, None);
            }
            return Err(NetError::ABORTED);
        };
        let (url, essence) = (response.head.url.clone(), response.head.essence());
        let is_new = matches!(self.navigation.history, HistoryMode::Auto | HistoryMode::Replace);
        if let Some(initiator) = &self.navigation.initiator
            && url.scheme() == "data"
            && self.frame.owner().is_none()
            && is_new
        {
            crate::security::complain(initiator, "Not allowed to navigate top frame to data URL");
            return Err(NetError::ABORTED);
        }
        let parent = self.frame.parent().map(|parent| parent.window()).filter(|parent| parent.origin == url.origin());
        let loading = &self.frame.loading;
        loading.unreachable.take();
        let progress = response.exchange.as_ref().map(|exchange| &exchange.progress);
        loading.redirect_count.set(
            progress
                .filter(|progress| progress.first_url.origin() == url.origin())
                .map_or(0, |progress| progress.hop - 1),
        );
        loading.status.set(response.head.status.as_u16());
        loading.last_modified.replace(
            response.head.headers.get(header::LAST_MODIFIED).and_then(|date| Some(date.to_str().ok()?.into())),
        );
        let creator = self.navigation.request.policies.as_deref();
        let policies = Policies::for_response(&response.head, creator, &self.frame.page().emulation.borrow());
        let (window, parser) =
            self.commit(url.clone(), url.origin(), policies, if essence.is_empty() { "text/html" } else { &essence });
        if let Some(Ok(language)) = response.head.headers.get(header::CONTENT_LANGUAGE).map(|value| value.to_str()) {
            crate::html::language::set_default(window.document().id, language);
        }
        if let Some(refresh) = response.head.headers.get(header::REFRESH) {
            super::refresh::schedule(&window, &String::from_utf8_lossy(refresh.as_bytes()));
        }
        let document = window.document();
        write(|dom| dom.document_mut(document.id).is_html = presentation != Presentation::Xml);
        let parsing = window.spawn(async move {
            let mut chunk = response.chunk().await.ok().flatten();
            let inherited = parent.map(|parent| parent.document().encoding.get());
            let encoding = choose_encoding(&response, presentation, chunk.as_deref().unwrap_or_default(), inherited);
            document.encoding.set(encoding);
            match presentation {
                Presentation::Html => {}
                Presentation::Xml => {
                    let bytes = [chunk.unwrap_or_default(), response.bytes().await.unwrap_or_default()].concat();
                    return parser.parse_xml(&encoding.decode(&bytes).0).await;
                }
                Presentation::Text => parser.start_plain_text(),
                Presentation::Image => parser.push(&format!(
                    "<body style=margin:0><img src=\"{}\">",
                    url.as_str().replace('&', "&amp;").replace('"', "&quot;")
                )),
            }
            let mut decoder = encoding.new_decoder_with_bom_removal();
            loop {
                let bytes = chunk.as_deref().filter(|_| presentation != Presentation::Image).unwrap_or_default();
                let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
                let _ = decoder.decode_to_string(bytes, &mut text, chunk.is_none());
                parser.push(&text);
                if chunk.is_none() || parser.is_stopped() {
                    return parser.end_input();
                }
                chunk = response.chunk().await.ok().flatten();
            }
        });
        Ok(parsing)
    }

    /// Unloads the frame's document, and puts an empty one in its place.
    fn commit(
        self,
        url: Url,
        origin: Origin,
        policies: Policies,
        content_type: &str,
    ) -> (Gc<Window>, Rc<DocumentParser>) {
        let Load { frame, loader, started_at, navigation } = self;
        let page = frame.page();
        frame.loading.navigation.take();
        super::session_history::save_state(&frame);
        super::unload(&frame);
        let initial = Some(frame.window()).filter(|_| frame.loading.is_initial.get());

        let mut policies = frame.owner().into_iter().fold(policies, |policies, owner| policies.within(&owner));
        policies.sandbox |= page.state.get::<PopupSandbox>().0.get();
        if frame.owner().is_none()
            && severs_opener(&frame.window().policies(), &policies, frame.loading.is_initial.get())
        {
            window_proxy::sever(&page);
        }
        let creator_base = navigation.initiator.as_ref().map(|initiator| initiator.document().base_url());
        let document = create_document(tine_dom::Document::new(url.clone(), content_type), creator_base);
        write(|dom| dom.document_mut(document.id).is_scripted = !page.emulation.borrow().blocks_scripts);
        document.ready_state.set(ReadyState::Loading);
        let scope = GlobalScope::new(policies.confine(origin, &document), policies, page.context.clone(), started_at);
        let window = Window::create(scope, document, Rc::downgrade(&frame));
        performance::note(&window, "responseStart");

        let legacy = initial.filter(|initial| initial.origin == window.origin).and_then(|initial| Legacy::of(&initial));
        frame.replace_window(window.clone());
        frame.loading.loader.set(loader);
        frame.loading.is_initial.set(false);
        frame.loading.is_placeholder.set(false);
        frame.loading.reached_by.set(navigation.history);
        frame
            .loading
            .referrer
            .replace(navigation.request.referrer_to_send().and_then(|referrer| referrer.parse().ok()));
        page.history.commit(&frame, url, &navigation);
        let parser = DocumentParser::start(&window, false);
        frame.reach(Milestone::Committed);
        window_proxy::follow_navigation(&frame);
        legacy.into_iter().for_each(|legacy| legacy.pass_to(&window));
        page.prepare_document(&frame);
        (window, parser)
    }
}
