//! <https://dom.spec.whatwg.org/#xpath>

mod evaluation;
mod functions;
mod syntax;

use tine_dom::NodeData;

use self::evaluation::{Context, Item, Outcome};
use crate::html::script;
use crate::prelude::*;

type Resolver = Option<Nullable<Object>>;

#[derive(Native)]
pub struct XPathEvaluator {}

#[interface]
impl XPathEvaluator {
    #[constructor]
    fn construct() -> XPathEvaluator {
        XPathEvaluator {}
    }
}

macro_rules! evaluator {
    ($($interface:ident),*) => {$(
        #[interface]
        impl $interface {
            fn create_expression(&self, text: String, resolver: Resolver) -> Result<XPathExpression> {
                XPathExpression::parse(&text, resolver)
            }

            #[method("createNSResolver")]
            fn create_ns_resolver(&self, source: Gc<Node>) -> Gc<Node> {
                source
            }

            fn evaluate(&self, text: String, context: Gc<Node>, resolver: Resolver, kind: Option<u16>) -> Result<XPathResult> {
                XPathExpression::parse(&text, resolver)?.evaluate(context, kind)
            }
        }
    )*};
}

evaluator!(Document, XPathEvaluator);

#[derive(Native)]
pub struct XPathExpression {
    expression: syntax::Expression,
}

impl XPathExpression {
    fn parse(text: &str, resolver: Resolver) -> Result<XPathExpression> {
        let resolver = resolver.unwrap_or_default().0;
        let resolve = |prefix: &str| {
            let (resolver, prefix) = (resolver?, [Value::string(prefix)]);
            let realm = resolver.realm();
            let answer = match resolver.is_callable() {
                true => resolver.call(realm, Value::UNDEFINED, &prefix),
                false => resolver.call_method(realm, "lookupNamespaceURI", &prefix),
            };
            let namespace = answer.and_then(|answer| Nullable::from_js(realm, answer));
            namespace.inspect_err(|thrown| script::report_exception(realm, thrown)).ok()?.0
        };
        Ok(XPathExpression { expression: syntax::parse(text, &resolve)? })
    }
}

fn to_item(dom: &tine_dom::Dom, id: NodeId) -> Item {
    let NodeData::Attr(attr) = &dom[id].data else { return Item(id, None) };
    let index = |element| dom.element(element).attributes.iter().position(|own| own.name == attr.name);
    attr.element.map_or(Item(id, None), |element| Item(element, index(element)))
}

/// `None` for an invalid path.
pub fn elements_at_path(path: &str, context: NodeId) -> Option<Vec<NodeId>> {
    let (dom, expression) = (dom(), syntax::parse(path, &|_| None).ok()?);
    let items = Context { dom: &dom, item: Item(context, None), position: 1, size: 1 }
        .evaluate(&expression)
        .ok()?
        .nodes()
        .ok()?;
    Some(items.into_iter().filter(|item| item.1.is_none() && dom[item.0].is_element()).map(|item| item.0).collect())
}

fn to_node(Item(id, attribute): Item) -> Gc<Node> {
    node(attribute.map_or(id, |index| write(|dom| dom.attr_node(id, &dom.element(id).attributes[index].name.clone()))))
}

#[interface]
impl XPathExpression {
    fn evaluate(&self, context: Gc<Node>, kind: Option<u16>) -> Result<XPathResult> {
        let dom = dom();
        if dom[context.id].is_fragment() || dom[context.id].is_doctype() {
            return Err(Throw::dom("NotSupportedError", "The node provided is not a valid context node type."));
        }
        let outcome =
            Context { dom: &dom, item: to_item(&dom, context.id), position: 1, size: 1 }.evaluate(&self.expression)?;
        let kind = kind.filter(|&kind| kind != XPathResult::ANY_TYPE).unwrap_or(match outcome {
            Outcome::Number(_) => XPathResult::NUMBER_TYPE,
            Outcome::Text(_) => XPathResult::STRING_TYPE,
            Outcome::Boolean(_) => XPathResult::BOOLEAN_TYPE,
            Outcome::Nodes(_) => XPathResult::UNORDERED_NODE_ITERATOR_TYPE,
        });
        let (value, items) = match kind {
            XPathResult::NUMBER_TYPE => (Value::number(outcome.number(&dom)), Vec::new()),
            XPathResult::STRING_TYPE => (Value::string(&outcome.text(&dom)), Vec::new()),
            XPathResult::BOOLEAN_TYPE => (outcome.boolean().into(), Vec::new()),
            _ => (Value::NULL, outcome.nodes()?),
        };
        drop(dom);
        Ok(XPathResult {
            kind,
            value: Held::new(value),
            nodes: items.into_iter().map(to_node).collect(),
            next: 0.into(),
        })
    }
}

/// An iterator walks a snapshot, so a change to the tree does not invalidate it.
#[derive(Native)]
pub struct XPathResult {
    kind: u16,
    value: Held,
    nodes: Vec<Gc<Node>>,
    next: Cell<usize>,
}

impl XPathResult {
    fn if_kind<T>(&self, kinds: &[u16], value: T) -> Result<T> {
        if kinds.contains(&self.kind) { Ok(value) } else { Err(Throw::type_error("The result is of another type.")) }
    }
}

const SNAPSHOTS: [u16; 2] = [XPathResult::UNORDERED_NODE_SNAPSHOT_TYPE, XPathResult::ORDERED_NODE_SNAPSHOT_TYPE];

#[interface]
impl XPathResult {
    const ANY_TYPE: u16 = 0;
    const NUMBER_TYPE: u16 = 1;
    const STRING_TYPE: u16 = 2;
    const BOOLEAN_TYPE: u16 = 3;
    const UNORDERED_NODE_ITERATOR_TYPE: u16 = 4;
    const ORDERED_NODE_ITERATOR_TYPE: u16 = 5;
    const UNORDERED_NODE_SNAPSHOT_TYPE: u16 = 6;
    const ORDERED_NODE_SNAPSHOT_TYPE: u16 = 7;
    const ANY_UNORDERED_NODE_TYPE: u16 = 8;
    const FIRST_ORDERED_NODE_TYPE: u16 = 9;

    #[get]
    fn result_type(&self) -> u16 {
        self.kind
    }

    #[get]
    fn number_value(&self) -> Result<Value> {
        self.if_kind(&[Self::NUMBER_TYPE], self.value.get())
    }

    #[get]
    fn string_value(&self) -> Result<Value> {
        self.if_kind(&[Self::STRING_TYPE], self.value.get())
    }

    #[get]
    fn boolean_value(&self) -> Result<Value> {
        self.if_kind(&[Self::BOOLEAN_TYPE], self.value.get())
    }

    #[get]
    fn single_node_value(&self) -> Result<Option<&Gc<Node>>> {
        self.if_kind(&[Self::ANY_UNORDERED_NODE_TYPE, Self::FIRST_ORDERED_NODE_TYPE], self.nodes.first())
    }

    #[get]
    fn snapshot_length(&self) -> Result<usize> {
        self.if_kind(&SNAPSHOTS, self.nodes.len())
    }

    fn snapshot_item(&self, index: u32) -> Result<Option<&Gc<Node>>> {
        self.if_kind(&SNAPSHOTS, self.nodes.get(index as usize))
    }

    fn iterate_next(&self) -> Result<Option<&Gc<Node>>> {
        let index = self.next.replace(self.next.get() + 1);
        self.if_kind(&[Self::UNORDERED_NODE_ITERATOR_TYPE, Self::ORDERED_NODE_ITERATOR_TYPE], self.nodes.get(index))
    }
}
