//! <https://html.spec.whatwg.org/#policy-containers>

use std::sync::Arc;

use content_security_policy::{CspList, PolicyDisposition, PolicySource};
use tine_js::World;
use url::Origin;

use super::csp;
use super::isolation::{EmbedderPolicy, OpenerPolicy};
use super::permissions_policy::Allowlists;
use super::sandbox::Sandbox;
use crate::browser::Emulation;
use crate::dom::tree::{ElementSteps, Step};
use crate::fetch::{ReferrerPolicy, ResponseHead};
use crate::prelude::*;

/// The rules of a document or a worker. Its requests carry them along.
#[derive(Clone, Debug)]
pub struct Policies {
    pub(crate) csp: CspList,
    /// What `'self'` means, which stays the same in a sandbox and in documents that inherit the rules.
    pub(crate) own_origin: Origin,
    pub(crate) referrer: ReferrerPolicy,
    pub(crate) embedder: EmbedderPolicy,
    pub(crate) opener: OpenerPolicy,
    pub(crate) sandbox: Sandbox,
    pub(crate) declared_features: Allowlists,
    pub(crate) delegated_features: Allowlists,
    pub(crate) forbids_mixed_content: bool,
    pub(crate) is_cross_origin_isolated: bool,
    pub(crate) may_read_files: bool,
}

impl Default for Policies {
    fn default() -> Policies {
        Policies {
            csp: CspList(Vec::new()),
            own_origin: Origin::new_opaque(),
            referrer: ReferrerPolicy::Default,
            embedder: EmbedderPolicy::UnsafeNone,
            opener: OpenerPolicy::UnsafeNone,
            sandbox: Sandbox::empty(),
            declared_features: Allowlists::default(),
            delegated_features: Allowlists::default(),
            forbids_mixed_content: false,
            is_cross_origin_isolated: false,
            may_read_files: false,
        }
    }
}

impl Policies {
    /// Those that a response declares. One that no server sent has its creator's.
    pub(crate) fn for_response(head: &ResponseHead, creator: Option<&Policies>, emulation: &Emulation) -> Policies {
        if matches!(head.url.scheme(), "about" | "blob" | "data") {
            return creator.cloned().unwrap_or_default();
        }
        let csp = if emulation.bypasses_csp { CspList(Vec::new()) } else { csp::declared_in(&head.headers) };
        let (embedder, opener) = (EmbedderPolicy::of(head), OpenerPolicy::of(head));
        Policies {
            sandbox: csp.get_sandboxing_flag_set_for_document().unwrap_or_default(),
            csp,
            own_origin: head.url.origin(),
            referrer: ReferrerPolicy::declared_in(&head.headers).unwrap_or_default(),
            embedder,
            opener,
            declared_features: Allowlists::declared_in(&head.headers, &head.url.origin()),
            delegated_features: Allowlists::default(),
            forbids_mixed_content: head.url.scheme() == "https",
            is_cross_origin_isolated: embedder != EmbedderPolicy::UnsafeNone && opener == OpenerPolicy::SameOrigin,
            may_read_files: head.url.scheme() == "file",
        }
    }

    /// Adds what a frame takes from the document that holds it.
    pub(crate) fn within(mut self, owner: &Element) -> Policies {
        let outer = owner.window().map(|window| window.policies()).unwrap_or_default();
        self.sandbox |= outer.sandbox | super::sandbox::declared_by(owner);
        self.delegated_features = Allowlists::delegated_by(owner);
        self.forbids_mixed_content |= outer.forbids_mixed_content;
        self.is_cross_origin_isolated = outer.is_cross_origin_isolated && outer.own_origin == self.own_origin;
        self
    }

    /// Applies the sandbox to a new document, and returns the origin that it gets in place of `origin`.
    pub(crate) fn confine(&self, origin: Origin, document: &Document) -> Origin {
        if self.sandbox.contains(Sandbox::SANDBOXED_SCRIPTS_BROWSING_CONTEXT_FLAG) {
            write(|dom| dom.document_mut(document.id).is_scripted = false);
        }
        if self.sandbox.contains(Sandbox::SANDBOXED_ORIGIN_BROWSING_CONTEXT_FLAG) {
            Origin::new_opaque()
        } else {
            origin
        }
    }
}

impl GlobalScope {
    pub fn policies(&self) -> Arc<Policies> {
        self.policies.borrow().clone()
    }

    /// The realm of the page's own scripts.
    pub(crate) fn own_realm(&self) -> Option<Realm> {
        self.existing_realm(World::MAIN)
    }

    /// Takes from a new realm what its rules forbid.
    pub(crate) fn restrict(&self, realm: Realm) {
        if !self.policies().is_cross_origin_isolated {
            let _ = realm.global().delete(realm, "SharedArrayBuffer");
        }
        if realm.world() == World::MAIN {
            csp::restrict_code(self, realm);
        }
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["meta"], run: follow_meta });

fn follow_meta(id: NodeId, step: Step) {
    let meta: Gc<Element> = node(id).upcast();
    let (Step::Connected, Some(window), Some(content)) = (step, meta.window(), meta.attribute(&local_name!("content")))
    else {
        return;
    };
    let is = |attribute, name: &str| meta.attribute(&attribute).is_some_and(|own| own.eq_ignore_ascii_case(name));
    let is_in_head =
        Some(dom()).is_some_and(|dom| dom[id].parent.is_some_and(|parent| dom[parent].is_html(&local_name!("head"))));
    if let Some(policy) = ReferrerPolicy::from_meta(&content).filter(|_| is(local_name!("name"), "referrer")) {
        Arc::make_mut(&mut window.policies.borrow_mut()).referrer = policy;
    }
    if is(local_name!("http-equiv"), "content-security-policy") && is_in_head && !window.emulation().bypasses_csp {
        let declared = CspList::parse(&content, PolicySource::Meta, PolicyDisposition::Enforce);
        Arc::make_mut(&mut window.policies.borrow_mut()).csp.append(declared);
        csp::restrict_styles(&window);
        window.own_realm().into_iter().for_each(|realm| csp::restrict_code(&window, realm));
    }
}
