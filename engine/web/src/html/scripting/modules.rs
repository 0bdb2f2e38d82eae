//! What the module loader needs from the page: <https://html.spec.whatwg.org/#integration-with-the-javascript-module-system>

use encoding_rs::UTF_8;
use futures::channel::oneshot;

use super::import_map;
use super::processing::Source;
use crate::fetch::{Destination, Request};
use crate::html::script;
use crate::prelude::*;

const UNAVAILABLE: &str = "Failed to fetch dynamically imported module: ";

/// <https://html.spec.whatwg.org/#resolve-a-module-specifier>
pub(crate) fn resolve_module(realm: Realm, specifier: &str, base: &str) -> Result<Url> {
    let document_base = GlobalScope::base_url(realm);
    // An inline script has its document's URL, but resolves against the base URL.
    let is_inline =
        |url: &Url| realm.global_native::<Window>().is_some_and(|window| window.document().current_url() == *url);
    let base = Url::parse(base).ok().filter(|url| !is_inline(url)).unwrap_or(document_base);
    import_map::resolve(&GlobalScope::of(realm), specifier, &base).ok_or_else(|| {
        let advice = r#"Relative references must start with either "/", "./", or "../"."#;
        Throw::type_error(format!("Failed to resolve module specifier \"{specifier}\". {advice}"))
    })
}

/// <https://html.spec.whatwg.org/#fetch-a-single-module-script>
pub(crate) fn fetch_module(realm: Realm, url: &str, is_json: bool) -> Promise {
    let (held_realm, url) = (Held::new(realm), url.to_owned());
    GlobalScope::promise(realm, async move {
        let (final_url, source) = fetch_source(&held_realm, &url, is_json)
            .await
            .ok_or_else(|| Throw::type_error(format!("{UNAVAILABLE}{url}")))?;
        let realm = held_realm.get();
        Ok(Object::with_prototype(realm, Value::NULL)
            .with(realm, "url", final_url.as_str())
            .with(realm, "source", source))
    })
}

/// What script elements hand on to the requests for modules. The engine does not say which script asks for one, so
/// all of a window's imports carry the last nonce that it has seen.
#[derive(Native, Default)]
#[native(hidden)]
struct FetchOptions {
    nonce: RefCell<String>,
    of_elements: RefCell<std::collections::HashMap<Url, Request>>,
}

fn options_of(scope: &GlobalScope) -> Gc<FetchOptions> {
    scope.attached("module fetch options", FetchOptions::default)
}

pub(super) fn note_nonce(scope: &GlobalScope, nonce: String) {
    options_of(scope).nonce.replace(nonce);
}

pub(super) fn load_for_element(window: &Window, request: Request) -> impl Future<Output = Source> + use<> {
    let url = request.url.clone();
    options_of(window).of_elements.borrow_mut().insert(url.clone(), request);
    loaded(window.main_realm().load_module(url.as_str()))
}

fn request_for(scope: &GlobalScope, url: Url) -> Request {
    let options = options_of(scope);
    let of_element = options.of_elements.borrow_mut().remove(&url);
    let mut request = of_element
        .unwrap_or_else(|| Request { nonce: options.nonce.borrow().clone(), ..Request::new(url, Destination::Script) });
    if request.integrity.is_empty() {
        request.integrity = super::import_map::integrity_of(scope, &request.url).unwrap_or_default();
    }
    request.for_module()
}

async fn fetch_source(realm: &Held<Realm>, url: &str, is_json: bool) -> Option<(Url, String)> {
    let request = request_for(&GlobalScope::of(realm.get()), Url::parse(url).ok()?);
    let mut response = GlobalScope::fetch(realm.get(), request).await.ok()?;
    let bytes = response.bytes().await.ok().filter(|_| response.head.status.is_success())?;
    let (text, essence) = (UTF_8.decode_with_bom_removal(&bytes).0, response.head.essence());
    let source = match is_json {
        true if !essence.ends_with("json") => return None,
        true => format!("export default JSON.parse({})", serde_json::Value::from(text)),
        false => super::is_javascript_type(&essence).then(|| text.into_owned())?,
    };
    Some((response.head.url.clone(), source))
}

/// Waits for a module graph that the realm has begun to load.
pub(crate) fn loaded(loading: Promise) -> impl Future<Output = Source> {
    let (deliver, source) = oneshot::channel();
    let realm = Held::new(loading.realm());
    loading.then(move |outcome| {
        let realm = realm.get();
        let message_of = |thrown: &Throw| thrown.to_value(realm).as_object()?.get::<String>(realm, "message").ok();
        let _ = deliver.send(match outcome {
            Ok(key) => Source::Module(key.as_string().unwrap_or_default()),
            Err(thrown) if message_of(&thrown).is_some_and(|message| message.starts_with(UNAVAILABLE)) => {
                Source::Unavailable
            }
            Err(thrown) => Source::Invalid(thrown),
        });
    });
    async { source.await.unwrap_or(Source::Unavailable) }
}

/// Runs a loaded module, and reports what it throws after a top-level `await`.
pub(super) fn evaluate(realm: Realm, key: &str) -> Result<Value> {
    if let Some(rest) = realm.evaluate_module(key)?.as_promise() {
        let realm = Held::new(realm);
        rest.then(move |outcome| {
            outcome.err().into_iter().for_each(|thrown| script::report_exception(realm.get(), &thrown))
        });
    }
    Ok(Value::UNDEFINED)
}
