//! The `Cross-Origin-*-Policy` headers: <https://html.spec.whatwg.org/#cross-origin-opener-policies>,
//! <https://html.spec.whatwg.org/#coep> and <https://fetch.spec.whatwg.org/#cross-origin-resource-policy-header>.

use tine_net::NetError;
use url::Origin;

use super::Policies;
use crate::browser::Frame;
use crate::fetch::{Destination, Request, Requester, ResponseHead, ResponseKind};
use crate::prelude::*;

#[derive(Enumeration, Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum EmbedderPolicy {
    UnsafeNone,
    RequireCorp,
    Credentialless,
}

#[derive(Enumeration, Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum OpenerPolicy {
    UnsafeNone,
    SameOrigin,
    SameOriginAllowPopups,
    NoopenerAllowPopups,
}

/// Without its parameters.
fn token<'a>(head: &'a ResponseHead, name: &str) -> Option<&'a str> {
    Some(head.headers.get(name)?.to_str().ok()?.split(';').next()?.trim())
}

/// These two headers count only where no one could have changed them on the way.
fn trusted_token<'a>(head: &'a ResponseHead, name: &str) -> Option<&'a str> {
    token(head, name).filter(|_| tine_net::is_trustworthy(&head.url))
}

impl EmbedderPolicy {
    pub fn of(head: &ResponseHead) -> EmbedderPolicy {
        trusted_token(head, "cross-origin-embedder-policy").and_then(Self::parse).unwrap_or(Self::UnsafeNone)
    }
}

impl OpenerPolicy {
    pub fn of(head: &ResponseHead) -> OpenerPolicy {
        trusted_token(head, "cross-origin-opener-policy").and_then(Self::parse).unwrap_or(Self::UnsafeNone)
    }
}

pub(crate) fn is_same_site(origin: &Origin, url: &Url) -> bool {
    origin.ascii_serialization().parse().is_ok_and(|origin| tine_net::is_same_site(&origin, url))
}

/// Whether a page that goes from `old` to `new` loses its opener and its popups.
pub(crate) fn severs_opener(old: &Policies, new: &Policies, is_initial: bool) -> bool {
    use OpenerPolicy::*;
    match (old.opener, new.opener) {
        (UnsafeNone, UnsafeNone) => false,
        (SameOriginAllowPopups | NoopenerAllowPopups, UnsafeNone) => !is_initial,
        (_, NoopenerAllowPopups) => true,
        (before, after) => before != after || old.own_origin != new.own_origin,
    }
}

pub(crate) fn check_resource(
    frame: &Frame,
    request: &Request,
    kind: ResponseKind,
    head: &ResponseHead,
) -> Result<(), NetError> {
    const BLOCKED: NetError = NetError("BLOCKED_BY_RESPONSE");
    let is_framed = request.destination == Destination::Document;
    let policies =
        if is_framed { frame.parent().map(|parent| parent.window().policies()) } else { request.policies.clone() };
    let Some(policies) = policies.filter(|_| head.url.scheme().starts_with("http")) else { return Ok(()) };
    let is_strict = policies.embedder != EmbedderPolicy::UnsafeNone;
    let starts_scope = is_framed || request.requester == Requester::NewWorker;
    if is_strict
        && starts_scope
        && !head.status.is_redirection()
        && EmbedderPolicy::of(head) == EmbedderPolicy::UnsafeNone
    {
        return Err(BLOCKED);
    }
    let is_foreign =
        if is_framed { is_strict && policies.own_origin != head.url.origin() } else { kind == ResponseKind::Opaque };
    let is_refused = match token(head, "cross-origin-resource-policy") {
        _ if !is_foreign => false,
        Some("cross-origin") => false,
        Some("same-site") => !is_same_site(&policies.own_origin, &head.url),
        Some("same-origin") => true,
        _ => is_framed || policies.embedder == EmbedderPolicy::RequireCorp,
    };
    if is_refused { Err(BLOCKED) } else { Ok(()) }
}
