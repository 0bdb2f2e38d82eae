//! <https://www.w3.org/TR/xpath-10/#location-paths>, and the operators.

use std::iter::successors;

use tine_dom::{Dom, NodeData, QualName};

use super::syntax::{Axis, Expression, Step, Test};
use crate::prelude::*;

/// A node, or with an index one of its attributes, which then needs no node of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Item(pub NodeId, pub Option<usize>);

#[derive(Clone)]
pub enum Outcome {
    /// In document order.
    Nodes(Vec<Item>),
    Boolean(bool),
    Number(f64),
    Text(String),
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub dom: &'a Dom,
    pub item: Item,
    pub position: usize,
    pub size: usize,
}

impl Item {
    pub fn text(self, dom: &Dom) -> String {
        match self.1 {
            Some(index) => dom.element(self.0).attributes[index].value.clone(),
            None => dom[self.0].character_data().map_or_else(|| dom.descendant_text(self.0), Into::into),
        }
    }

    pub fn name(self, dom: &Dom) -> Option<&QualName> {
        let element = dom[self.0].as_element()?;
        Some(self.1.map_or(&element.name, |index| &element.attributes[index].name))
    }

    /// Nearest first.
    fn along(self, dom: &Dom, axis: Axis) -> Vec<Item> {
        let (Item(id, attribute), root) = (self, dom[self.0].root);
        let parent = attribute.map_or(dom[id].parent, |_| Some(id));
        let own = matches!(axis, Axis::Own | Axis::AncestorOrSelf | Axis::DescendantOrSelf).then_some(self);
        let others: Vec<NodeId> = match axis {
            Axis::Parent => parent.into_iter().collect(),
            Axis::Ancestor | Axis::AncestorOrSelf => successors(parent, |&id| dom[id].parent).collect(),
            Axis::Following => {
                let first = attribute.and(dom[id].first_child).or(dom.next_after_subtree(root, id));
                successors(first, |&id| dom.next_in(root, id)).collect()
            }
            Axis::Preceding => {
                let above: rustc_hash::FxHashSet<NodeId> = dom.inclusive_ancestors(id).collect();
                successors(Some(id), |&id| dom.previous_in(root, id)).filter(|id| !above.contains(id)).collect()
            }
            _ if attribute.is_some() => Vec::new(),
            Axis::Attribute => {
                let count = dom[id].as_element().map_or(0, |element| element.attributes.len());
                return (0..count).map(|index| Item(id, Some(index))).collect();
            }
            Axis::Child => dom.children(id).collect(),
            Axis::Descendant | Axis::DescendantOrSelf => dom.descendants(id).collect(),
            Axis::FollowingSibling => dom.following_siblings(id).collect(),
            Axis::PrecedingSibling => dom.preceding_siblings(id).collect(),
            Axis::Own | Axis::Namespace => Vec::new(),
        };
        own.into_iter().chain(others.into_iter().map(|id| Item(id, None))).collect()
    }

    /// In an HTML document, a name without a prefix finds HTML elements in any case.
    fn passes(self, dom: &Dom, step: &Step) -> bool {
        match (&step.test, &dom[self.0].data) {
            (Test::Name(namespace, local), _) => self.name(dom).is_some_and(|name| {
                let is_html = dom[self.0].html_tag().is_some() && dom.document(self.0).is_html;
                let is_in_namespace = match namespace {
                    Some(namespace) => *name.ns == **namespace,
                    None => local == "*" || name.ns == ns!() || is_html && self.1.is_none(),
                };
                let is_named =
                    local == "*" || *name.local == **local || is_html && local.eq_ignore_ascii_case(&name.local);
                is_in_namespace
                    && is_named
                    && name.ns != ns!(xmlns)
                    && self.1.is_some() == (step.axis == Axis::Attribute)
            }),
            (Test::Node, data) => !matches!(data, NodeData::Doctype(_)),
            (Test::Text, NodeData::Text(_) | NodeData::CData(_)) | (Test::Comment, NodeData::Comment(_)) => true,
            (Test::Instruction(wanted), NodeData::ProcessingInstruction { target, .. }) => {
                wanted.as_ref().is_none_or(|wanted| **wanted == **target)
            }
            _ => false,
        }
    }
}

/// Puts the items of one tree in document order, each once.
pub fn sorted(dom: &Dom, mut items: Vec<Item>) -> Vec<Item> {
    items.sort_by(|a, b| dom.tree_order(a.0, b.0).then(a.1.cmp(&b.1)));
    items.dedup();
    items
}

impl Outcome {
    pub fn nodes(self) -> Result<Vec<Item>> {
        if let Outcome::Nodes(items) = self {
            Ok(items)
        } else {
            Err(Throw::type_error("The result is not a node set."))
        }
    }

    pub fn boolean(&self) -> bool {
        match self {
            Outcome::Nodes(items) => !items.is_empty(),
            Outcome::Boolean(flag) => *flag,
            Outcome::Number(number) => *number != 0.0 && !number.is_nan(),
            Outcome::Text(text) => !text.is_empty(),
        }
    }

    pub fn text(&self, dom: &Dom) -> String {
        match self {
            Outcome::Nodes(items) => items.first().map(|item| item.text(dom)).unwrap_or_default(),
            Outcome::Boolean(flag) => flag.to_string(),
            Outcome::Number(number) => (number + 0.0).to_string().replace("inf", "Infinity"),
            Outcome::Text(text) => text.clone(),
        }
    }

    pub fn number(&self, dom: &Dom) -> f64 {
        match self {
            Outcome::Boolean(flag) => f64::from(*flag),
            Outcome::Number(number) => *number,
            _ => {
                let text = self.text(dom);
                text.trim()
                    .parse()
                    .ok()
                    .filter(|_| !text.contains(|c: char| c.is_alphabetic() || c == '+'))
                    .unwrap_or(f64::NAN)
            }
        }
    }

    /// The values that stand for this one in a comparison with `other`.
    fn operands(&self, dom: &Dom, other: &Outcome) -> Vec<Outcome> {
        match (self, other) {
            (Outcome::Nodes(_), Outcome::Boolean(_)) => vec![Outcome::Boolean(self.boolean())],
            (Outcome::Nodes(items), _) => items.iter().map(|item| Outcome::Text(item.text(dom))).collect(),
            _ => vec![self.clone()],
        }
    }
}

fn compare(dom: &Dom, operator: &str, left: &Outcome, right: &Outcome) -> bool {
    let is_equal = || match (left, right) {
        (Outcome::Boolean(_), _) | (_, Outcome::Boolean(_)) => left.boolean() == right.boolean(),
        (Outcome::Text(left), Outcome::Text(right)) => left == right,
        _ => left.number(dom) == right.number(dom),
    };
    match operator {
        "=" => is_equal(),
        "!=" => !is_equal(),
        "<" => left.number(dom) < right.number(dom),
        "<=" => left.number(dom) <= right.number(dom),
        ">" => left.number(dom) > right.number(dom),
        _ => left.number(dom) >= right.number(dom),
    }
}

impl Context<'_> {
    pub fn evaluate(self, expression: &Expression) -> Result<Outcome> {
        Ok(match expression {
            Expression::Number(number) => Outcome::Number(*number),
            Expression::Text(text) => Outcome::Text(text.clone()),
            Expression::Root => Outcome::Nodes(vec![Item(self.dom[self.item.0].root, None)]),
            Expression::Context => Outcome::Nodes(vec![self.item]),
            Expression::Call(name, arguments) => {
                self.call(name, arguments.iter().map(|argument| self.evaluate(argument)).collect::<Result<_>>()?)?
            }
            Expression::Chain(first, others) => others
                .iter()
                .try_fold(self.evaluate(first)?, |left, (operator, right)| self.operate(left, operator, right))?,
            Expression::Path(start, filters, steps) => {
                let items = self.filter(self.evaluate(start)?.nodes()?, filters)?;
                Outcome::Nodes(steps.iter().try_fold(items, |items, step| self.take_step(&items, step))?)
            }
        })
    }

    fn operate(self, left: Outcome, operator: &str, right: &Expression) -> Result<Outcome> {
        if matches!(operator, "or" | "and") {
            let is_decided = left.boolean() == (operator == "or");
            return Ok(Outcome::Boolean(if is_decided { left.boolean() } else { self.evaluate(right)?.boolean() }));
        }
        let (dom, right) = (self.dom, self.evaluate(right)?);
        Ok(match operator {
            "|" => Outcome::Nodes(sorted(dom, [left.nodes()?, right.nodes()?].concat())),
            "+" => Outcome::Number(left.number(dom) + right.number(dom)),
            "-" => Outcome::Number(left.number(dom) - right.number(dom)),
            "*" => Outcome::Number(left.number(dom) * right.number(dom)),
            "div" => Outcome::Number(left.number(dom) / right.number(dom)),
            "mod" => Outcome::Number(left.number(dom) % right.number(dom)),
            _ => {
                let (lefts, rights) = (left.operands(dom, &right), right.operands(dom, &left));
                Outcome::Boolean(
                    lefts.iter().any(|left| rights.iter().any(|right| compare(dom, operator, left, right))),
                )
            }
        })
    }

    fn filter(self, mut items: Vec<Item>, predicates: &[Expression]) -> Result<Vec<Item>> {
        for predicate in predicates {
            let size = items.len();
            for (item, position) in std::mem::take(&mut items).into_iter().zip(1..) {
                let holds = match (Context { item, position, size, ..self }).evaluate(predicate)? {
                    Outcome::Number(wanted) => wanted == position as f64,
                    other => other.boolean(),
                };
                items.extend(holds.then_some(item));
            }
        }
        Ok(items)
    }

    fn take_step(self, items: &[Item], step: &Step) -> Result<Vec<Item>> {
        let mut found = Vec::new();
        for item in items {
            let mut candidates = item.along(self.dom, step.axis);
            candidates.retain(|candidate| candidate.passes(self.dom, step));
            found.extend(self.filter(candidates, &step.predicates)?);
        }
        if items.len() > 1 {
            let mut seen = rustc_hash::FxHashSet::default();
            found.retain(|&item| seen.insert(item));
            return Ok(sorted(self.dom, found));
        }
        if matches!(step.axis, Axis::Ancestor | Axis::AncestorOrSelf | Axis::Preceding | Axis::PrecedingSibling) {
            found.reverse();
        }
        Ok(found)
    }
}
