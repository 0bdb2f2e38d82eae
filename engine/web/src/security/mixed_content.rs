//! <https://w3c.github.io/webappsec-mixed-content/> and <https://w3c.github.io/webappsec-upgrade-insecure-requests/>

use super::Policies;
use crate::browser::Frame;
use crate::fetch::{Destination, Request, Requester};
use crate::prelude::*;

fn is_insecure(url: &Url) -> bool {
    url.scheme() == "http" && !tine_net::is_trustworthy(url)
}

fn upgrades_all(policies: &Policies) -> bool {
    policies.csp.0.iter().any(|policy| policy.contains_a_directive_whose_name_is("upgrade-insecure-requests"))
}

pub(crate) fn upgrade(request: &mut Request) {
    let Some(policies) = request.policies.as_ref().filter(|_| is_insecure(&request.url)) else { return };
    let is_upgraded = match request.destination {
        Destination::Image if policies.forbids_mixed_content => request.url.domain().is_some(),
        Destination::Document if request.requester != Requester::Form => {
            upgrades_all(policies)
                && matches!(&policies.own_origin, url::Origin::Tuple(_, host, _) if request.url.host().is_some_and(|own| own == *host))
        }
        _ => upgrades_all(policies),
    };
    if is_upgraded {
        let _ = request.url.set_scheme("https");
    }
}

/// Tells the console of a refusal.
pub(crate) fn allows(frame: &Frame, request: &Request) -> bool {
    let (window, policies) = match request.destination {
        _ if !is_insecure(&request.url) => return true,
        Destination::Document => match frame.parent() {
            Some(parent) => (parent.window(), Some(parent.window().policies())),
            None => return true,
        },
        _ => (frame.window(), request.policies.clone()),
    };
    let is_blocked = policies.is_some_and(|policies| policies.forbids_mixed_content);
    if is_blocked {
        let text =
            format!("Mixed Content: a page that was loaded over HTTPS requested '{}', which was blocked.", request.url);
        super::complain(&window, &text);
    }
    !is_blocked
}

/// `url` has the scheme `http` or `https`.
pub(crate) fn secure_socket(policies: &Policies, url: &mut Url) -> Result<()> {
    if is_insecure(url) && upgrades_all(policies) {
        let _ = url.set_scheme("https");
    }
    let refusal = "An insecure WebSocket connection may not be initiated from a page loaded over HTTPS.";
    if is_insecure(url) && policies.forbids_mixed_content { Err(Throw::dom("SecurityError", refusal)) } else { Ok(()) }
}
