//! Whether a response may be shown in a frame: `frame-ancestors`, or else
//! <https://html.spec.whatwg.org/#the-x-frame-options-header>.

use content_security_policy::{CheckResult, Response};
use http::header::X_FRAME_OPTIONS;

use crate::browser::Frame;
use crate::fetch::ResponseHead;
use crate::prelude::*;

/// Tells the embedding page's console of a refusal.
pub(crate) fn allows(frame: &Frame, head: &ResponseHead) -> bool {
    let Some(parent) = frame.parent().filter(|_| !is_permitted(frame, head)) else { return true };
    let cause = match head.headers.get(X_FRAME_OPTIONS).and_then(|value| value.to_str().ok()) {
        Some(value) => format!("it set 'X-Frame-Options' to '{}'", value.to_ascii_lowercase()),
        None => "its 'frame-ancestors' forbid that".into(),
    };
    super::complain(&parent.window(), &format!("Refused to display '{}' in a frame because {cause}.", head.url));
    false
}

fn is_permitted(frame: &Frame, head: &ResponseHead) -> bool {
    let ancestors = std::iter::successors(frame.parent(), |frame| frame.parent());
    let ancestors: Vec<_> = ancestors.map(|frame| frame.window().origin.clone()).collect();
    let (policies, origin) = (super::csp::declared_in(&head.headers), head.url.origin());
    if policies.0.iter().any(|policy| policy.contains_a_directive_whose_name_is("frame-ancestors")) {
        let urls: Option<Vec<Url>> = ancestors.iter().map(|origin| origin.ascii_serialization().parse().ok()).collect();
        let response = Response { url: head.url.clone(), redirect_count: 0 };
        let check =
            |urls| policies.should_navigation_response_to_navigation_request_be_blocked(&response, &origin, &urls).0;
        return frame.page().emulation.borrow().bypasses_csp || urls.map(check) == Some(CheckResult::Allowed);
    }
    let options =
        head.headers.get_all(X_FRAME_OPTIONS).iter().flat_map(|value| value.to_str().unwrap_or_default().split(','));
    options.map(|option| option.trim().to_ascii_lowercase()).all(|option| match &*option {
        "deny" => false,
        "sameorigin" => ancestors.iter().all(|ancestor| *ancestor == origin),
        _ => true,
    })
}
