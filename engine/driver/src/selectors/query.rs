//! Runs the parts of a selector in one document.

use super::css_matching::CssMemory;
use super::{Part, Selector};
use crate::aria::references::References;
use crate::prelude::*;

pub(super) struct Query<'a, 'b> {
    pub page: &'a Inspector<'b>,
    pub css: CssMemory,
}

impl<'a, 'b> Query<'a, 'b> {
    pub fn new(page: &'a Inspector<'b>) -> Query<'a, 'b> {
        Query { page, css: CssMemory::default() }
    }

    pub fn run(&self, parts: &[Part], root: NodeId) -> Result<Vec<NodeId>> {
        parts.iter().try_fold(vec![root], |found, part| self.apply(part, found, root))
    }

    fn apply(&self, part: &Part, mut found: Vec<NodeId>, root: NodeId) -> Result<Vec<NodeId>> {
        let (page, run) = (self.page, |selector: &Selector| self.run(&selector.parts, root));
        match part {
            Part::Written(_, part) => return self.apply(part, found, root),
            Part::Description(_) | Part::EnterFrame => {}
            Part::AnyFrame => return Err("frameLocator() is only allowed at the start of a locator".into()),
            Part::Nth(index) => {
                found = Vec::from_iter(
                    if *index == -1 {
                        found.last()
                    } else {
                        usize::try_from(*index).ok().and_then(|index| found.get(index))
                    }
                    .copied(),
                )
            }
            Part::Visible(is_wanted) => {
                found.retain(|&node| page.dom[node].is_element() && page.is_visible(node) == *is_wanted)
            }
            Part::HasText { pattern, is_wanted } => {
                found.retain(|&node| page.dom[node].is_element() && page.text_matches(node, pattern) == *is_wanted)
            }
            Part::Has { inner, is_wanted } => {
                let holds = found.iter().map(|&node| Ok(self.run(&inner.parts, node)?.is_empty() != *is_wanted));
                let mut holds = holds.collect::<Result<Vec<bool>>>()?.into_iter();
                found.retain(|_| holds.next() == Some(true));
            }
            Part::And(other) => {
                let own: FxHashSet<NodeId> = found.into_iter().collect();
                found = run(other)?.into_iter().filter(|element| own.contains(element)).collect();
            }
            Part::Or(other) => {
                found.extend(run(other)?);
                page.sort(&mut found);
            }
            Part::Near { relation, anchor, max_distance } => {
                let anchors = run(anchor)?;
                let cost = |element| Some((relation.least_cost(page, element, &anchors, *max_distance)?, element));
                let mut costs: Vec<(f64, NodeId)> = found.into_iter().filter_map(cost).collect();
                costs.sort_by(|a, b| a.0.total_cmp(&b.0));
                found = costs.into_iter().map(|(_, element)| element).collect();
            }
            _ => {
                let mut seen = FxHashSet::default();
                for scope in std::mem::take(&mut found) {
                    found.extend(self.search(part, scope)?.into_iter().filter(|&element| seen.insert(element)));
                }
            }
        }
        Ok(found)
    }

    fn search(&self, part: &Part, scope: NodeId) -> Result<Vec<NodeId>> {
        let page = self.page;
        let below = |test: &dyn Fn(NodeId) -> bool| {
            page.elements_within(scope, true).into_iter().filter(|&element| test(element)).collect::<Vec<_>>()
        };
        let here_or_below = |test: &dyn Fn(NodeId) -> bool| {
            Some(scope)
                .filter(|&scope| page.dom[scope].is_element() && test(scope))
                .into_iter()
                .chain(below(test))
                .collect()
        };
        Ok(match part {
            Part::Css(css) => self.select(css, scope)?,
            Part::AriaReference(name) => Vec::from_iter(References::find(scope, name)),
            Part::Custom(engine, body) => engine.search(body, scope),
            Part::Within(inner) => self.run(&inner.parts, scope)?,
            Part::XPath(path) => {
                let from = if path.starts_with('/') && !page.dom[scope].is_document() { "." } else { "" };
                tine_web::dom::elements_at_path(&format!("{from}{path}"), scope)
                    .ok_or_else(|| format!("The string '{path}' is not a valid XPath expression."))?
            }
            Part::Text(pattern) if pattern.comparison() == Some(Comparison::Contains) => {
                // What an element's text lacks, that of its descendants lacks too.
                let lacking = RefCell::new(FxHashSet::default());
                here_or_below(&|element| {
                    let is_ruled_out =
                        page.dom[element].parent.is_some_and(|parent| lacking.borrow().contains(&parent));
                    if is_ruled_out || !page.text_matches(element, pattern) {
                        lacking.borrow_mut().insert(element);
                        return false;
                    }
                    page.is_innermost_match(element, pattern)
                })
            }
            Part::Text(pattern) => here_or_below(&|element| page.is_innermost_match(element, pattern)),
            Part::OwnText(pattern) => here_or_below(&|element| page.own_text_matches(element, pattern)),
            Part::Light(inner) => {
                let is_in_own_tree = |&element: &NodeId| page.dom[element].root == page.dom[scope].root;
                self.search(inner, scope)?.into_iter().filter(is_in_own_tree).collect()
            }
            Part::Label(pattern) => below(&|element| page.has_label(element, pattern)),
            Part::Role(query) => below(&|element| query.matches(page, element)),
            Part::Attribute { names, pattern, .. } => {
                let names: Vec<LocalName> = names.iter().map(|name| name.to_ascii_lowercase().into()).collect();
                below(&|element| {
                    names
                        .iter()
                        .filter_map(|name| page.dom[element].attribute(name))
                        .any(|value| pattern.matches(value))
                })
            }
            _ => unreachable!("the other parts choose among what has been found"),
        })
    }
}
