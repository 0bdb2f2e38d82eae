//! <https://w3c.github.io/webappsec-csp/#reporting>

use content_security_policy::{CheckResult, PolicyDisposition, Violation, ViolationResource};

use crate::dom::events::{dispatch, event_constructor};
use crate::prelude::*;

#[derive(Dictionary, Default)]
struct SecurityPolicyViolationEventInit {
    base: EventInit,
    #[member(name = "documentURI")]
    document_uri: String,
    #[member(name = "blockedURI")]
    blocked_uri: String,
    effective_directive: String,
    violated_directive: String,
    original_policy: String,
    sample: String,
    #[member(default = "enforce".into())]
    disposition: String,
}

#[derive(Native)]
struct SecurityPolicyViolationEvent {
    base: Event,
    facts: SecurityPolicyViolationEventInit,
}

impl SecurityPolicyViolationEvent {
    fn new(kind: &str, facts: SecurityPolicyViolationEventInit) -> SecurityPolicyViolationEvent {
        SecurityPolicyViolationEvent { base: Event::new(kind, facts.base), facts }
    }
}

event_constructor!(SecurityPolicyViolationEvent, SecurityPolicyViolationEventInit);
getters!(SecurityPolicyViolationEvent, |event| {
    documentURI: &event.facts.document_uri,
    blockedURI: &event.facts.blocked_uri,
    effectiveDirective: &event.facts.effective_directive,
    violatedDirective: &event.facts.violated_directive,
    originalPolicy: &event.facts.original_policy,
    sample: &event.facts.sample,
    disposition: &event.facts.disposition,
});

/// Tells the console and the page of each violation, and returns whether the action may go ahead. It does so in a
/// later task, since the caller may be in the middle of a write.
pub(super) fn report(
    scope: &Gc<GlobalScope>,
    subject: &str,
    (result, violations): (CheckResult, Vec<Violation>),
) -> bool {
    for violation in violations {
        let (scope, subject) = (scope.clone(), subject.to_owned());
        scope.clone().queue_task(move || announce(&scope, &subject, violation));
    }
    result == CheckResult::Allowed
}

fn announce(scope: &Gc<GlobalScope>, subject: &str, Violation { resource, directive, policy }: Violation) {
    let Some(realm) = scope.own_realm() else { return };
    let is_enforced = policy.disposition == PolicyDisposition::Enforce;
    let text = format!("{subject} violates the following Content Security Policy directive: \"{directive}\".");
    crate::console::print(realm, if is_enforced { "error" } else { "info" }, &text);
    let (blocked_uri, sample) = match resource {
        ViolationResource::Url(url) => (url.into(), None),
        ViolationResource::Inline { sample } => ("inline".into(), sample),
        ViolationResource::TrustedTypePolicy { sample } => ("trusted-types-policy".into(), Some(sample)),
        ViolationResource::TrustedTypeSink { sample } => ("trusted-types-sink".into(), Some(sample)),
        ViolationResource::Eval { sample } => ("eval".into(), sample),
        ViolationResource::WasmEval => ("wasm-eval".into(), None),
    };
    let document = scope.cast::<Window>().map(|window| window.document());
    let facts = SecurityPolicyViolationEventInit {
        base: EventInit { cancelable: false, ..EventInit::ALL },
        document_uri: document
            .as_ref()
            .map_or_else(|| GlobalScope::base_url(realm), |document| document.current_url())
            .into(),
        blocked_uri,
        effective_directive: directive.name.clone(),
        violated_directive: directive.name,
        original_policy: policy.to_string(),
        sample: sample.unwrap_or_default(),
        disposition: if is_enforced { "enforce" } else { "report" }.into(),
    };
    let target: Gc<EventTarget> = document.map_or_else(|| scope.upcast(), |document| document.upcast());
    dispatch(&target, &Gc::new(SecurityPolicyViolationEvent::new("securitypolicyviolation", facts)));
}
