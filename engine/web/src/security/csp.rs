//! <https://w3c.github.io/webappsec-csp/>

use content_security_policy as spec;
pub(crate) use content_security_policy::InlineCheckType as Inline;
use content_security_policy::{CspList, PolicyDisposition, PolicySource, Violation};
use http::HeaderMap;
use http::header::CONTENT_SECURITY_POLICY;
use tine_js::World;

use crate::browser::Frame;
use crate::dom::tree::{ElementSteps, Step};
use crate::fetch::{Destination, Request, Requester};
use crate::prelude::*;

/// Only a window with a policy has one.
#[derive(Native)]
#[native(hidden)]
struct Policies {
    list: RefCell<CspList>,
    forbids_eval: Cell<bool>,
}

fn policies_of(window: &Window) -> Option<Gc<Policies>> {
    window.attachment("policies")
}

pub(crate) fn declared_in(headers: &HeaderMap) -> CspList {
    let values = headers.get_all(CONTENT_SECURITY_POLICY).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
    CspList(
        values.flat_map(|value| CspList::parse(&value, PolicySource::Header, PolicyDisposition::Enforce).0).collect(),
    )
}

pub(crate) fn enforce(window: &Window, list: CspList) {
    if list.0.is_empty() || window.emulation().bypasses_csp {
        return;
    }
    let policies = window
        .attached("policies", || Policies { list: RefCell::new(CspList(Vec::new())), forbids_eval: Cell::new(false) });
    if list.is_js_evaluation_allowed("").0 == spec::CheckResult::Blocked {
        policies.forbids_eval.set(true);
        window.main_realm().forbid_eval(Some(EVAL_REFUSAL));
    }
    policies.list.borrow_mut().append(list);
}

submit!(ElementSteps { namespace: ns!(html), tags: &["meta"], run: follow_meta });

fn follow_meta(id: NodeId, step: Step) {
    let meta: Gc<Element> = node(id).upcast();
    let is_policy = meta
        .attribute(&local_name!("http-equiv"))
        .is_some_and(|name| name.eq_ignore_ascii_case("content-security-policy"));
    let is_in_head = || {
        Some(dom()).is_some_and(|dom| {
            dom.flat_parent(id).and_then(|parent| dom[parent].html_tag()).is_some_and(|tag| &**tag == "head")
        })
    };
    if matches!(step, Step::Connected)
        && is_policy
        && is_in_head()
        && let Some((window, content)) = meta.window().zip(meta.attribute(&local_name!("content")))
    {
        enforce(&window, CspList::parse(&content, PolicySource::Meta, PolicyDisposition::Enforce));
    }
}

const EVAL_REFUSAL: &str = "Evaluating a string as JavaScript violates the page's Content Security Policy.";

/// Runs code of the client or the browser, which may compile text whatever the page's policy says.
pub fn with_eval<T>(realm: Realm, run: impl FnOnce() -> T) -> T {
    let policies = realm
        .global_native::<Window>()
        .filter(|_| realm.world() == World::MAIN)
        .and_then(|window| policies_of(&window));
    let Some(policies) = policies.filter(|policies| policies.forbids_eval.take()) else { return run() };
    realm.forbid_eval(None);
    let outcome = run();
    policies.forbids_eval.set(true);
    realm.forbid_eval(Some(EVAL_REFUSAL));
    outcome
}

/// Tells the console of each violation, and returns whether there was none.
fn report(window: &Window, subject: &str, violations: Vec<Violation>) -> bool {
    for Violation { directive, .. } in &violations {
        let text = format!("{subject} violates the following Content Security Policy directive: \"{directive}\".");
        crate::console::print(window.main_realm(), "error", &text);
    }
    violations.is_empty()
}

pub(crate) fn allows_inline(
    window: &Window,
    kind: Inline,
    nonce: Option<String>,
    source: impl FnOnce() -> String,
) -> bool {
    let Some(policies) = policies_of(window) else { return true };
    let element = spec::Element { nonce: nonce.map(Into::into) };
    let check =
        |source: &str| policies.list.borrow().should_elements_inline_type_behavior_be_blocked(&element, kind, source).1;
    // A policy that lets arbitrary text through needs no look at the source, which a library may keep appending to.
    check("\0").is_empty() || report(window, "Inline code", check(&source()))
}

/// For a request that is sent on behalf of `frame`, at its current URL.
pub(crate) fn allows_request(frame: &Frame, request: &Request, redirect_count: usize) -> bool {
    let window = match request.destination {
        _ if request.requester == Requester::RunningWorker => None,
        Destination::Document => frame.parent().map(|parent| parent.window()),
        _ => Some(frame.window()),
    };
    let Some((policies, window)) = window.and_then(|window| Some((policies_of(&window)?, window))) else { return true };
    let described = spec::Request {
        url: request.url.clone(),
        current_url: request.url.clone(),
        origin: window.document().current_url().origin(),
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
    };
    let violations = policies.list.borrow().should_request_be_blocked(&described).1;
    report(&window, &format!("Loading '{}'", request.url), violations)
}
