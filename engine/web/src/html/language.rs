//! The language of elements that have no `lang` attribute above them: <https://html.spec.whatwg.org/#language>

use style::invalidation::element::restyle_hints::RestyleHint;

use crate::dom::tree::{ElementSteps, Step};
use crate::prelude::*;

/// Takes a `Content-Language` header or pragma. A list of several names no language.
pub fn set_default(document: NodeId, declared: &str) {
    let Some(language) = declared.split_ascii_whitespace().next().filter(|_| !declared.contains(',')) else { return };
    write(|dom| {
        dom.document_mut(document).default_language = Some(language.into());
        dom.document_element(document)
            .into_iter()
            .for_each(|root| dom.hint_restyle(root, RestyleHint::restyle_subtree()));
    });
}

fn follow_pragma(meta: NodeId, step: Step) {
    let Some(meta) = matches!(step, Step::Connected).then(|| node(meta).upcast::<Element>()) else { return };
    if meta.attribute(&local_name!("http-equiv")).is_some_and(|name| name.eq_ignore_ascii_case("content-language")) {
        set_default(meta.document().id, &meta.attribute(&local_name!("content")).unwrap_or_default());
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["meta"], run: follow_pragma });
