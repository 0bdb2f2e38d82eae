//! <https://html.spec.whatwg.org/#scripting-3>

mod element;
mod import_map;
mod modules;
mod processing;

pub(crate) use modules::{fetch_module, loaded, resolve_module};
pub(crate) use processing::{PendingScript, Source, Timing, is_running_external, prepare_from_parser, request_for_tag};

/// <https://mimesniff.spec.whatwg.org/#javascript-mime-type>
pub(crate) fn is_javascript_type(essence: &str) -> bool {
    let essence = essence.to_ascii_lowercase();
    match essence.split_once('/') {
        Some(("application" | "text", "ecmascript" | "javascript" | "x-ecmascript" | "x-javascript")) => true,
        Some(("text", "jscript" | "livescript")) => true,
        Some(("text", subtype)) => {
            matches!(subtype.strip_prefix("javascript1."), Some("0" | "1" | "2" | "3" | "4" | "5"))
        }
        _ => false,
    }
}
