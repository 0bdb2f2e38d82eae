//! Fetches the scripts and style sheets that lie ahead while the parser waits for a script.

use tine_dom::html::{Input, Lookahead};

use super::scripting;
use crate::prelude::*;

pub(super) fn fetch_ahead(window: &Gc<Window>, lookahead: &Lookahead, input: Input) {
    let document = window.document();
    for tag in lookahead.scan(input) {
        let attribute = |name: &LocalName| tag.attribute(name);
        let request = match tag.is_script() {
            true => scripting::request_for_tag(&document, &attribute),
            false => crate::css::request_for_link_tag(&document, &attribute),
        };
        if let Some(request) = request.filter(|request| matches!(request.url.scheme(), "http" | "https")) {
            drop(crate::fetch::preload(window, request));
        }
    }
}
