//! `querySelector` and its kin.

use selectors::SelectorList;
use selectors::context::{MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, SelectorCaches};
use selectors::matching::matches_selector_list;
use style::selector_parser::{SelectorImpl, SelectorParser};

use super::stylo::with_handle;
use crate::{Dom, NodeId};

const MAX_CACHED_SELECTORS: usize = 1024;

#[derive(Clone)]
pub struct Selectors(SelectorList<SelectorImpl>);

impl Dom {
    /// `None` if the text is not a valid selector list.
    pub fn parse_selectors(&self, node: NodeId, text: &str) -> Option<Selectors> {
        let mut cache = self.shared_style.parsed_selectors.borrow_mut();
        if let Some(selectors) = cache.get(text) {
            return Some(selectors.clone());
        }
        let parsed =
            SelectorParser::parse_author_origin_no_namespace(&super::lower(text), &self.document(node).base_url)
                .ok()?;
        if cache.len() == MAX_CACHED_SELECTORS {
            cache.clear();
        }
        Some(cache.entry(text.into()).or_insert(Selectors(parsed)).clone())
    }

    /// Up to `limit` of the candidates that are elements and match, with `scope` as `:scope`.
    pub fn select(
        &self,
        scope: NodeId,
        selectors: &Selectors,
        candidates: impl Iterator<Item = NodeId>,
        limit: usize,
    ) -> Vec<NodeId> {
        use selectors::Element;
        with_handle(self, scope, |handle| {
            let mut caches = SelectorCaches::default();
            let mut context = MatchingContext::new(
                MatchingMode::Normal,
                None,
                &mut caches,
                self.document(scope).quirks_mode,
                NeedsSelectorFlags::No,
                MatchingForInvalidation::No,
            );
            context.scope_element = self[scope].is_element().then(|| handle.opaque());
            let host = self.containing_shadow(scope).map(|root| self.shadow(root).host);
            context.current_host = handle.to(host).map(|host| host.opaque());
            let elements = candidates.filter(|&node| self[node].is_element()).filter_map(|node| handle.to(Some(node)));
            let matching = elements.filter(|element| matches_selector_list(&selectors.0, element, &mut context));
            matching.map(|element| element.0).take(limit).collect()
        })
    }
}
