//! Matches CSS across open shadow boundaries.

use tine_dom::css::Selectors;

use super::css_syntax::{Combinator, Complex, Compound, Css, Extension};
use super::query::Query;
use crate::prelude::*;

type Elements = Rc<Vec<NodeId>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Scope {
    /// Every element of a match lies below this one.
    limit: NodeId,
    /// What `:scope` stands for.
    own: NodeId,
    pierces: bool,
}

/// Pieces of a selector are known by their address.
#[derive(Default)]
pub(super) struct CssMemory {
    parsed: RefCell<FxHashMap<usize, Selectors>>,
    verdicts: RefCell<FxHashMap<(usize, Scope, NodeId), bool>>,
    /// Whether the compounds match an element, or one that their combinator leads on to from there.
    chains: RefCell<FxHashMap<(usize, Scope, NodeId), bool>>,
    found: RefCell<FxHashMap<(usize, Scope), Elements>>,
    costs: RefCell<FxHashMap<NodeId, f64>>,
}

fn address<T>(piece: &T) -> usize {
    std::ptr::from_ref(piece) as usize
}

impl Compound {
    fn is_scope(&self) -> bool {
        self.extensions.iter().any(|extension| matches!(extension, Extension::Scope))
    }

    /// Whether an alternative of an `:is()` is the scope itself.
    fn may_be_scope(&self) -> bool {
        let ends_in_scope =
            |complex: &Complex| complex.last().is_some_and(|(_, last)| last.is_scope() || last.may_be_scope());
        self.extensions
            .iter()
            .any(|extension| matches!(extension, Extension::Is(list) if list.iter().any(ends_in_scope)))
    }
}

impl Query<'_, '_> {
    pub fn select(&self, css: &Css, root: NodeId) -> Result<Vec<NodeId>> {
        self.prepare(&css.list, root)
            .map_err(|plain| format!("'{plain}' is not a valid selector, in \"{}\".", css.source))?;
        let mut found = self.select_list(&css.list, Scope { limit: root, own: root, pierces: true });
        let costs = self.css.costs.take();
        let cost = |element| costs.get(&element).copied().unwrap_or(f64::INFINITY);
        if !costs.is_empty() {
            found.sort_by(|&a, &b| cost(a).total_cmp(&cost(b)));
        }
        Ok(found)
    }

    /// Has the engine parse the standard pieces. An error is the piece that it refuses.
    fn prepare(&self, list: &[Complex], root: NodeId) -> Result<(), String> {
        for (_, compound) in list.iter().flatten() {
            if !compound.plain.is_empty() && !self.css.parsed.borrow().contains_key(&address(compound)) {
                let parsed =
                    self.page.dom.parse_selectors(root, &compound.plain).ok_or_else(|| compound.plain.clone())?;
                self.css.parsed.borrow_mut().insert(address(compound), parsed);
            }
            compound.extensions.iter().try_for_each(|extension| match extension {
                Extension::Is(list) | Extension::Not(list) | Extension::Has(list) | Extension::Light(list) => {
                    self.prepare(list, root)
                }
                Extension::NthMatch(list, _) | Extension::Near(_, list, _) => self.prepare(list, root),
                _ => Ok(()),
            })?;
        }
        Ok(())
    }

    fn select_list(&self, list: &[Complex], scope: Scope) -> Vec<NodeId> {
        let mut found: Vec<NodeId> = list.iter().flat_map(|complex| self.select_complex(complex, scope)).collect();
        if list.len() > 1 {
            self.page.sort(&mut found);
        }
        found
    }

    /// A selector that names `:scope` may match it and its siblings too.
    fn widen(&self, complex: &Complex, scope: Scope) -> Scope {
        let is_widened = scope.limit == scope.own && complex.iter().any(|(_, compound)| compound.is_scope());
        Scope {
            limit: self
                .page
                .parent(scope.limit)
                .or(self.page.dom[scope.limit].parent)
                .filter(|_| is_widened)
                .unwrap_or(scope.limit),
            ..scope
        }
    }

    fn select_complex(&self, complex: &Complex, narrow: Scope) -> Vec<NodeId> {
        let (page, scope) = (self.page, self.widen(complex, narrow));
        let Some((_, last)) = complex.last() else { return Vec::new() };
        let mut candidates = match &complex[..] {
            _ if last.is_scope() => Vec::from_iter(self.scope_element(scope)),
            [(_, first), (Combinator::Child | Combinator::Descendant, _), ..] if first.is_scope() => {
                page.elements_within(scope.own, scope.pierces)
            }
            _ => page.elements_within(scope.limit, scope.pierces),
        };
        if last.may_be_scope() && scope.limit == scope.own && self.scope_element(scope) == Some(scope.own) {
            candidates.insert(0, scope.own);
        }
        if let Some(parsed) = self.css.parsed.borrow().get(&address(last)) {
            candidates = page.dom.select(scope.own, parsed, candidates.into_iter(), usize::MAX);
        }
        candidates
            .retain(|&element| self.has_extensions(last, element, scope) && self.is_led_to(complex, element, scope));
        candidates
    }

    fn scope_element(&self, scope: Scope) -> Option<NodeId> {
        let dom = self.page.dom;
        if dom[scope.own].is_document() {
            dom.document_element(scope.own)
        } else {
            Some(scope.own).filter(|&own| dom[own].is_element())
        }
    }

    fn matches(&self, compounds: &[(Combinator, Compound)], element: NodeId, scope: Scope) -> bool {
        let Some((_, last)) = compounds.last().filter(|_| element != scope.limit) else { return false };
        let key = (address(last), scope, element);
        if let Some(&known) = self.css.verdicts.borrow().get(&key) {
            return known;
        }
        let is_plain_match = |parsed| !self.page.dom.select(element, parsed, std::iter::once(element), 1).is_empty();
        let verdict = self.css.parsed.borrow().get(&address(last)).is_none_or(is_plain_match)
            && self.has_extensions(last, element, scope)
            && self.is_led_to(compounds, element, scope);
        self.css.verdicts.borrow_mut().insert(key, verdict);
        verdict
    }

    /// Whether the compounds before the last match on the way to `element`.
    fn is_led_to(&self, compounds: &[(Combinator, Compound)], element: NodeId, scope: Scope) -> bool {
        let Some(((combinator, _), before)) = compounds.split_last().filter(|(_, before)| !before.is_empty()) else {
            return true;
        };
        let page = self.page;
        let step = |&from: &NodeId| match combinator {
            _ if from == scope.limit => None,
            Combinator::Child | Combinator::Descendant if scope.pierces => page.parent(from),
            Combinator::Child | Combinator::Descendant => page.dom.parent_element(from),
            Combinator::NextSibling | Combinator::LaterSibling => page.dom.previous_element_sibling(from),
        };
        if matches!(combinator, Combinator::Child | Combinator::NextSibling) {
            return step(&element).is_some_and(|other| self.matches(before, other, scope));
        }
        let (key, mut passed) = (|other| (address(combinator), scope, other), Vec::new());
        let verdict = std::iter::successors(step(&element), step).find_map(|other| {
            let known = self.css.chains.borrow().get(&key(other)).copied();
            passed.push(other);
            known.or_else(|| self.matches(before, other, scope).then_some(true))
        });
        let verdict = verdict.unwrap_or(false);
        self.css.chains.borrow_mut().extend(passed.into_iter().map(|other| (key(other), verdict)));
        verdict
    }

    fn has_extensions(&self, compound: &Compound, element: NodeId, scope: Scope) -> bool {
        let page = self.page;
        let is_any = |list: &[Complex], scope| {
            list.iter().any(|complex| self.matches(complex, element, self.widen(complex, scope)))
        };
        let all_of = |list: &Vec<Complex>| {
            let known = self.css.found.borrow().get(&(address(list), scope)).cloned();
            let found = known.unwrap_or_else(|| Rc::new(self.select_list(list, scope)));
            self.css.found.borrow_mut().entry((address(list), scope)).or_insert(found).clone()
        };
        compound.extensions.iter().all(|extension| match extension {
            Extension::Scope => self.scope_element(scope) == Some(element),
            Extension::Visible => page.is_visible(element),
            Extension::Is(list) => is_any(list, scope),
            Extension::Not(list) => !is_any(list, scope),
            Extension::Has(list) => !self.select_list(list, Scope { limit: element, own: element, ..scope }).is_empty(),
            Extension::Light(list) => {
                page.dom[element].root == page.dom[scope.own].root && is_any(list, Scope { pierces: false, ..scope })
            }
            Extension::Text(pattern) => page.is_innermost_match(element, pattern),
            Extension::OwnText(pattern) => page.own_text_matches(element, pattern),
            Extension::HasText(pattern) => page.text_matches(element, pattern) && !page.holds_no_text(element),
            Extension::NthMatch(list, index) => all_of(list).get(*index) == Some(&element),
            Extension::Near(relation, list, max_distance) => {
                let cost = relation.least_cost(page, element, &all_of(list), *max_distance);
                cost.map(|cost| self.css.costs.borrow_mut().insert(element, cost)).is_some()
            }
        })
    }
}
