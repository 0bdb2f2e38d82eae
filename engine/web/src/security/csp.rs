//! <https://w3c.github.io/webappsec-csp/>

use content_security_policy as spec;
pub(crate) use content_security_policy::InlineCheckType as Inline;
use content_security_policy::{CheckResult, CspList, NavigationCheckType, PolicyDisposition, PolicySource};
use http::HeaderMap;
use http::header::{CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY_REPORT_ONLY};
use tine_js::World;

use super::Policies;
use super::violation::report;
use crate::browser::Frame;
use crate::fetch::{Destination, Request, Requester};
use crate::prelude::*;

const EVAL_REFUSAL: &str = "Evaluating a string as JavaScript violates the page's Content Security Policy.";
const WASM_REFUSAL: &str = "Instantiating a WebAssembly module violates the page's Content Security Policy.";

pub(crate) fn declared_in(headers: &HeaderMap) -> CspList {
    let kinds = [
        (CONTENT_SECURITY_POLICY, PolicyDisposition::Enforce),
        (CONTENT_SECURITY_POLICY_REPORT_ONLY, PolicyDisposition::Report),
    ];
    let mut list = CspList(Vec::new());
    for (name, disposition) in kinds {
        for value in headers.get_all(name) {
            list.append(CspList::parse(&String::from_utf8_lossy(value.as_bytes()), PolicySource::Header, disposition));
        }
    }
    list
}

/// Only a scope whose script may not compile any text that it likes has one.
#[derive(Native, Default)]
#[native(hidden)]
struct EvalGuard {
    forbids_all: Cell<bool>,
    /// While the client's or the browser's code runs.
    is_lifted: Cell<bool>,
}

fn guard_of(realm: Realm) -> Option<Gc<EvalGuard>> {
    realm.global_native::<GlobalScope>().filter(|_| realm.world() == World::MAIN)?.attachment("eval")
}

pub(super) fn is_eval_guarded(realm: Realm) -> bool {
    guard_of(realm).is_some_and(|guard| !guard.is_lifted.get())
}

pub(super) fn restrict_code(scope: &GlobalScope, realm: Realm) {
    let list = &scope.policies().csp;
    if list.is_js_evaluation_allowed("").0 == CheckResult::Blocked {
        scope.attached("eval", EvalGuard::default).forbids_all.set(true);
        realm.forbid_eval(Some(EVAL_REFUSAL));
    }
    if super::trusted_types::are_required(scope) {
        scope.attached("eval", EvalGuard::default);
        realm.check_code_with_host();
    }
    if list.is_wasm_evaluation_allowed().0 == CheckResult::Blocked {
        realm.forbid_wasm(WASM_REFUSAL);
    }
}

/// Whether a timer may run a string.
pub(crate) fn allows_string_handler(scope: &Gc<GlobalScope>, source: &str) -> bool {
    report(scope, "Evaluating a string as JavaScript", scope.policies().csp.is_js_evaluation_allowed(source))
}

/// Runs code of the client or the browser, which may compile text whatever the page's policy says.
pub fn with_eval<T>(realm: Realm, run: impl FnOnce() -> T) -> T {
    let Some(guard) = guard_of(realm).filter(|guard| !guard.is_lifted.replace(true)) else { return run() };
    realm.forbid_eval(None);
    let outcome = run();
    guard.is_lifted.set(false);
    realm.forbid_eval(guard.forbids_all.get().then_some(EVAL_REFUSAL));
    outcome
}

/// Has the window's document ask before it applies a `style` attribute.
pub(crate) fn restrict_styles(window: &Gc<Window>) {
    if window.policies().csp.0.is_empty() {
        return;
    }
    let (document, window) = (window.document().id, window.downgrade());
    let allows = move |css: &str| {
        window.upgrade().is_none_or(|window| allows_inline(&window, Inline::StyleAttribute, None, || css.into()))
    };
    write(|dom| dom.filter_style_attributes(document, Rc::new(allows)));
}

pub(crate) fn allows_inline(
    window: &Gc<Window>,
    kind: Inline,
    nonce: Option<String>,
    source: impl FnOnce() -> String,
) -> bool {
    let (policies, element) = (window.policies(), spec::Element { nonce: nonce.map(Into::into) });
    let check = |source: &str| policies.csp.should_elements_inline_type_behavior_be_blocked(&element, kind, source);
    // A policy that lets arbitrary text through needs no look at the source, which a library may keep appending to.
    check("\0").1.is_empty() || report(&window.upcast(), "Inline code", check(&source()))
}

pub(crate) fn allows_base(window: &Gc<Window>, url: &Url) -> bool {
    let policies = window.policies();
    let verdict = policies.csp.is_base_allowed_for_document(url, &policies.own_origin);
    report(&window.upcast(), &format!("The base URL '{url}'"), verdict)
}

/// `url` has the scheme `ws` or `wss`.
pub(crate) fn allows_socket(scope: &Gc<GlobalScope>, url: Url) -> bool {
    let (policies, subject) = (scope.policies(), format!("Connecting to '{url}'"));
    let described = describe(&policies, &Request::new(url, Destination::Fetch), 0);
    report(scope, &subject, policies.csp.should_request_be_blocked(&described))
}

/// Whether a form may be sent to the request's current URL.
pub(crate) fn allows_form(window: &Gc<Window>, request: &Request, redirect_count: usize) -> bool {
    let Some(policies) = &request.policies else { return true };
    let mut described = describe(policies, request, redirect_count);
    let kind = NavigationCheckType::FormSubmission;
    let verdict = policies.csp.should_navigation_request_be_blocked(&mut described, kind, |code| Some(code.into()));
    report(&window.upcast(), &format!("Sending form data to '{}'", request.url), verdict)
}

/// For a request that is sent on behalf of `frame`, at its current URL.
pub(crate) fn allows_request(frame: &Frame, request: &Request, redirect_count: usize) -> bool {
    if request.requester == Requester::Form
        && redirect_count > 0
        && !allows_form(&frame.window(), request, redirect_count)
    {
        return false;
    }
    let (window, policies) = match request.destination {
        Destination::Preflight => return true,
        Destination::Document => match frame.parent() {
            Some(parent) => (parent.window(), Some(parent.window().policies())),
            None => return true,
        },
        _ => (frame.window(), request.policies.clone()),
    };
    let Some(policies) = policies.filter(|policies| !policies.csp.0.is_empty()) else { return true };
    let described = describe(&policies, request, redirect_count);
    let (result, mut violations) = policies.csp.should_request_be_blocked(&described);
    violations.extend(policies.csp.report_violations_for_request(&described));
    report(&window.upcast(), &format!("Loading '{}'", request.url), (result, violations))
}

fn describe(policies: &Policies, request: &Request, redirect_count: usize) -> spec::Request {
    spec::Request {
        url: request.url.clone(),
        current_url: request.url.clone(),
        origin: policies.own_origin.clone(),
        redirect_count: redirect_count as u32,
        destination: match request.destination {
            _ if request.requester == Requester::NewWorker => spec::Destination::Worker,
            Destination::Document => spec::Destination::IFrame,
            Destination::Script => spec::Destination::Script,
            Destination::Style => spec::Destination::Style,
            Destination::Image => spec::Destination::Image,
            Destination::Font => spec::Destination::Font,
            _ => spec::Destination::None,
        },
        initiator: spec::Initiator::None,
        nonce: request.nonce.clone(),
        integrity_metadata: request.integrity.clone(),
        parser_metadata: match request.requester {
            Requester::Parser => spec::ParserMetadata::ParserInserted,
            _ => spec::ParserMetadata::NotParserInserted,
        },
    }
}
