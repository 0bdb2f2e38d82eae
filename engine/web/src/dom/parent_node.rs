//! <https://dom.spec.whatwg.org/#interface-parentnode>, and the other queries over descendants.

use tine_dom::css::Selectors;
use tine_dom::{Dom, DomError, QuirksMode, qualified_name};

use super::{DocumentFragment, HTMLCollection, NodeList, names};
use crate::dom::Reads;
use crate::html::focus;
use crate::prelude::*;

pub(super) type NodeOrText = Either<Gc<Node>, String>;

pub(super) fn before_moving(items: &[NodeOrText]) -> Result<()> {
    items
        .iter()
        .try_for_each(|item| if let Either::Left(node) = item { focus::before_removing(node.id) } else { Ok(()) })
}

/// <https://dom.spec.whatwg.org/#convert-nodes-into-a-node>
pub(super) fn into_node(dom: &mut Dom, near: NodeId, mut items: Vec<NodeOrText>) -> Result<NodeId, DomError> {
    let document = dom[near].owner;
    let convert = |dom: &mut Dom, item: NodeOrText| match item {
        Either::Left(node) => node.id,
        Either::Right(text) => dom.create_text(document, text),
    };
    if items.len() == 1 {
        return Ok(convert(dom, items.remove(0)));
    }
    let fragment = dom.create_fragment(document);
    for item in items {
        let child = convert(dom, item);
        dom.pre_insert(fragment, child, None)?;
    }
    Ok(fragment)
}

pub(super) fn parse_selectors(scope: NodeId, text: &str) -> Result<Selectors> {
    let selectors = dom().parse_selectors(scope, text);
    selectors.ok_or_else(|| Throw::dom("SyntaxError", format!("'{text}' is not a valid selector.")))
}

fn select_descendants(scope: NodeId, text: &str, limit: usize) -> Result<Vec<NodeId>> {
    let dom = dom();
    let selectors = parse_selectors(scope, text)?;
    // The index of ids finds the first match of `#id` without a walk.
    let id = text
        .strip_prefix('#')
        .filter(|id| id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)));
    if let Some(id) =
        id.filter(|_| limit == 1 && dom[scope].is_document() && dom.document(scope).quirks_mode != QuirksMode::Quirks)
    {
        return Ok(dom.element_by_id(scope, id).into_iter().collect());
    }
    Ok(dom.select(scope, &selectors, dom.descendants(scope), limit))
}

#[interface(on(Element, Document, DocumentFragment))]
impl Node {
    #[get]
    fn children(&self) -> Gc<HTMLCollection> {
        self.attached("children", || super::LiveNodes::children(self.id, |_, _| true).into())
    }

    #[get]
    fn first_element_child(&self) -> Option<Gc<Node>> {
        dom().child_elements(self.id).next().map(node)
    }

    #[get]
    fn last_element_child(&self) -> Option<Gc<Node>> {
        let dom = dom();
        let last = dom[self.id].last_child?;
        if dom[last].is_element() { Some(last) } else { dom.previous_element_sibling(last) }.map(node)
    }

    #[get]
    fn child_element_count(&self) -> usize {
        dom().child_elements(self.id).count()
    }

    fn prepend(&self, items: Rest<NodeOrText>) -> Result<()> {
        before_moving(&items.0)?;
        try_write(|dom| {
            let added = into_node(dom, self.id, items.0)?;
            dom.pre_insert(self.id, added, dom[self.id].first_child)
        })
    }

    #[method("append")]
    fn append_items(&self, items: Rest<NodeOrText>) -> Result<()> {
        before_moving(&items.0)?;
        try_write(|dom| {
            let added = into_node(dom, self.id, items.0)?;
            dom.pre_insert(self.id, added, None)
        })
    }

    fn replace_children(&self, items: Rest<NodeOrText>) -> Result<()> {
        focus::before_emptying(self.id);
        before_moving(&items.0)?;
        try_write(|dom| {
            let added = into_node(dom, self.id, items.0)?;
            dom.check_insertion(self.id, added, None, &[])?;
            dom.remove(added);
            dom.replace_all(self.id, Some(added));
            Ok(())
        })
    }

    fn move_before(&self, moved: Gc<Node>, before: Nullable<Gc<Node>>) -> Result<()> {
        try_write(|dom| dom.move_before(self.id, moved.id, before.0.map(|before| before.id)))
    }

    fn query_selector(&self, selectors: &str) -> Result<Option<Gc<Node>>> {
        Ok(select_descendants(self.id, selectors, 1)?.pop().map(node))
    }

    pub fn query_selector_all(&self, selectors: &str) -> Result<NodeList> {
        select_descendants(self.id, selectors, usize::MAX).map(NodeList::fixed)
    }
}

#[interface(on(Document, DocumentFragment))]
impl Node {
    fn get_element_by_id(&self, id: &str) -> Option<Gc<Node>> {
        dom().element_by_id(self.id, id).map(node)
    }
}

#[interface(on(Element, Document))]
impl Node {
    fn get_elements_by_tag_name(&self, name: String) -> HTMLCollection {
        let for_html = if dom().document(self.id).is_html { name.to_ascii_lowercase() } else { name.clone() };
        HTMLCollection::descendants(self.id, move |found| {
            let wanted = if found.html_tag().is_some() { &for_html } else { &name };
            name == "*" || found.as_element().is_some_and(|element| qualified_name(&element.name) == **wanted)
        })
        .reading(Reads::Elements)
    }

    #[method("getElementsByTagNameNS")]
    fn get_elements_by_tag_name_ns(&self, namespace: Nullable<String>, local: String) -> HTMLCollection {
        let namespace = names::to_namespace(namespace);
        let fits = |wanted: &str, own: &str| wanted == "*" || wanted == own;
        HTMLCollection::descendants(self.id, move |found| {
            found.as_element().is_some_and(|own| fits(&namespace, &own.name.ns) && fits(&local, &own.name.local))
        })
        .reading(Reads::Elements)
    }

    fn get_elements_by_class_name(&self, classes: &str) -> HTMLCollection {
        let wanted: Vec<style::Atom> = classes.split_ascii_whitespace().map(Into::into).collect();
        let ignores_case = dom().document(self.id).quirks_mode == QuirksMode::Quirks;
        HTMLCollection::descendants(self.id, move |found| {
            let has = |class: &style::Atom| {
                let mut classes = found.as_element().into_iter().flat_map(|element| &element.classes);
                classes.any(|own| own.0 == *class || ignores_case && own.0.eq_ignore_ascii_case(class))
            };
            !wanted.is_empty() && wanted.iter().all(has)
        })
        .reading(Reads::Classes)
    }
}
