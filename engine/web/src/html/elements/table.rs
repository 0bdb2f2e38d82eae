//! <https://html.spec.whatwg.org/#tables>

use tine_dom::{Dom, html_name};

use crate::dom::tree::has_tag;
use crate::dom::{HTMLCollection, LiveNodes, Reads};
use crate::html::{html_element, reflect};
use crate::prelude::*;

html_element!(HTMLTableElement, ["table"]);
html_element!(HTMLTableCaptionElement, ["caption"]);
html_element!(HTMLTableColElement, ["col", "colgroup"]);
html_element!(HTMLTableSectionElement, ["thead", "tbody", "tfoot"]);
html_element!(HTMLTableRowElement, ["tr"]);
html_element!(HTMLTableCellElement, ["td", "th"]);

macro_rules! aligned {
    ($($interface:ty),*) => {$(
        reflect!($interface { align: Text, ch("char"): Text, chOff("charoff"): Text, vAlign: Text });
    )*};
}

aligned!(HTMLTableColElement, HTMLTableSectionElement, HTMLTableRowElement, HTMLTableCellElement);
reflect!(HTMLTableCaptionElement { align: Text });
reflect!(HTMLTableColElement { span: Clamped(1, 1, 1000), width: Text });
reflect!(HTMLTableRowElement { bgColor: TextOrEmpty });
reflect!(HTMLTableElement {
    align: Text,
    border: Text,
    frame: Text,
    rules: Text,
    summary: Text,
    width: Text,
    bgColor: TextOrEmpty,
    cellPadding: TextOrEmpty,
    cellSpacing: TextOrEmpty,
});
reflect!(HTMLTableCellElement {
    colSpan: Clamped(1, 1, 1000),
    rowSpan: Clamped(1, 0, 65534),
    headers: Text,
    scope: one_of(&["row", "col", "rowgroup", "colgroup"], ""),
    abbr: Text,
    axis: Text,
    height: Text,
    width: Text,
    noWrap: Boolean,
    bgColor: TextOrEmpty,
});

fn children(dom: &Dom, parent: NodeId, tags: &[&str]) -> Vec<NodeId> {
    dom.children(parent).filter(|&child| has_tag(dom, child, tags)).collect()
}

/// Of a table or a section, or else none.
fn rows(dom: &Dom, parent: NodeId) -> Vec<NodeId> {
    if !has_tag(dom, parent, &["table"]) {
        return if has_tag(dom, parent, &["thead", "tbody", "tfoot"]) {
            children(dom, parent, &["tr"])
        } else {
            Vec::new()
        };
    }
    let parts = [&["thead"][..], &["tbody", "tr"], &["tfoot"]].into_iter().flat_map(|tags| children(dom, parent, tags));
    parts.flat_map(|part| if has_tag(dom, part, &["tr"]) { vec![part] } else { rows(dom, part) }).collect()
}

/// Whether an element is among the [`rows`] of the head (0), the bodies (1) or the foot (2).
fn row_rank(dom: &Dom, owner: NodeId, element: NodeId) -> Option<u8> {
    let section = dom[element].parent.filter(|_| has_tag(dom, element, &["tr"]))?;
    if section == owner {
        return Some(1);
    }
    let rank = ["thead", "tbody", "tfoot"].iter().position(|&tag| has_tag(dom, section, &[tag]))?;
    (dom[section].parent == Some(owner) && has_tag(dom, owner, &["table"])).then_some(rank as u8)
}

/// The last of [`rows`], without a walk over all of them.
fn last_row(dom: &Dom, parent: NodeId) -> Option<NodeId> {
    let backwards = || std::iter::successors(dom[parent].last_child, |&child| dom[child].previous_sibling);
    if !has_tag(dom, parent, &["table"]) {
        return backwards().find(|&child| has_tag(dom, child, &["tr"]));
    }
    let parts = [&["tfoot"][..], &["tbody", "tr"], &["thead"]].into_iter();
    let mut parts = parts.flat_map(|tags| backwards().filter(|&child| has_tag(dom, child, tags)));
    parts.find_map(|part| if has_tag(dom, part, &["tr"]) { Some(part) } else { last_row(dom, part) })
}

fn cells(dom: &Dom, row: NodeId) -> Vec<NodeId> {
    if has_tag(dom, row, &["tr"]) { children(dom, row, &["td", "th"]) } else { Vec::new() }
}

type Items = fn(&Dom, NodeId) -> Vec<NodeId>;

fn insert_new(parent: NodeId, tag: &str, before: Option<NodeId>) -> Gc<Node> {
    node(write(|dom| {
        let element = dom.create_element(dom[parent].owner, html_name(tag), Vec::new());
        dom.insert(parent, element, before);
        element
    }))
}

fn out_of_range(index: i32) -> Throw {
    Throw::dom("IndexSizeError", format!("The index provided ({index}) is out of range."))
}

/// The item that a new one goes before, if it does not go last.
fn item_after(items: Items, owner: NodeId, index: Option<i32>) -> Result<Option<NodeId>> {
    let Some(index) = index.filter(|&index| index != -1) else { return Ok(None) };
    let items = items(&dom(), owner);
    if (0..=items.len() as i32).contains(&index) {
        Ok(items.get(index as usize).copied())
    } else {
        Err(out_of_range(index))
    }
}

fn delete_item(items: Items, owner: NodeId, index: i32) -> Result<()> {
    let items = items(&dom(), owner);
    let item =
        if index == -1 { items.last() } else { Some(items.get(index as usize).ok_or_else(|| out_of_range(index))?) };
    item.into_iter().for_each(|&item| write(|dom| dom.remove(item)));
    Ok(())
}

fn index_in(items: Items, owner: Option<NodeId>, item: NodeId) -> i32 {
    owner.and_then(|owner| items(&dom(), owner).iter().position(|&id| id == item)).map_or(-1, |index| index as i32)
}

impl HTMLTableElement {
    fn part(&self, tag: &str) -> Option<NodeId> {
        children(&dom(), self.id, &[tag]).first().copied()
    }

    fn delete_part(&self, tag: &str) {
        self.part(tag).into_iter().for_each(|part| write(|dom| dom.remove(part)));
    }

    /// The child that a new caption, head or foot goes before.
    fn place_for(&self, tag: &str) -> Option<NodeId> {
        let dom = dom();
        match tag {
            "caption" => dom[self.id].first_child,
            "thead" => dom.child_elements(self.id).find(|&child| !has_tag(&dom, child, &["caption", "colgroup"])),
            _ => None,
        }
    }

    fn set_part(&self, tag: &str, new: Option<NodeId>) -> Result<()> {
        if new.is_some_and(|new| !has_tag(&dom(), new, &[tag])) {
            return Err(Throw::dom("HierarchyRequestError", format!("Not a {tag} element.")));
        }
        self.delete_part(tag);
        let before = self.place_for(tag);
        new.map_or(Ok(()), |new| try_write(|dom| dom.pre_insert(self.id, new, before)))
    }
}

extend!(HTMLTableElement, |members| {
    for (name, stem, tag) in
        [("caption", "Caption", "caption"), ("tHead", "THead", "thead"), ("tFoot", "TFoot", "tfoot")]
    {
        let this = |call: &Call| call.this::<HTMLTableElement>();
        members.getter(name, move |call| Ok(this(call)?.part(tag).map(node).to_js(call.realm())));
        members.setter(name, move |call| {
            let new = match tag {
                "caption" => call.convert::<Nullable<Gc<HTMLTableCaptionElement>>>(0)?.0.map(|new| new.id),
                _ => call.convert::<Nullable<Gc<HTMLTableSectionElement>>>(0)?.0.map(|new| new.id),
            };
            this(call)?.set_part(tag, new)
        });
        members.method(format!("create{stem}"), 0, move |call| {
            let table = this(call)?;
            Ok(table
                .part(tag)
                .map_or_else(|| insert_new(table.id, tag, table.place_for(tag)), node)
                .to_js(call.realm()))
        });
        members.method(format!("delete{stem}"), 0, move |call| {
            this(call)?.delete_part(tag);
            Ok(Value::UNDEFINED)
        });
    }
});

#[interface]
impl HTMLTableElement {
    #[get]
    fn t_bodies(&self) -> Gc<HTMLCollection> {
        self.attached("tBodies", || LiveNodes::children(self.id, |dom, id| has_tag(dom, id, &["tbody"])).into())
    }

    fn create_t_body(&self) -> Gc<Node> {
        let before = children(&dom(), self.id, &["tbody"]).last().and_then(|&last| dom()[last].next_sibling);
        insert_new(self.id, "tbody", before)
    }
}

#[interface(on(HTMLTableElement, HTMLTableSectionElement))]
impl HTMLElement {
    #[get("rows")]
    fn table_rows(&self) -> Gc<HTMLCollection> {
        self.attached("rows", || LiveNodes::new(self.id, rows).ranked(row_rank).reading(Reads::Elements).into())
    }

    fn insert_row(&self, index: Option<i32>) -> Result<Gc<Node>> {
        let before = item_after(rows, self.id, index)?;
        let neighbour = before.or_else(|| last_row(&dom(), self.id));
        let parent = neighbour.and_then(|row| dom()[row].parent).or_else(|| {
            let (table, last_body) =
                (native::<HTMLTableElement>(self.id)?, children(&dom(), self.id, &["tbody"]).pop());
            last_body.or_else(|| Some(table.create_t_body().id))
        });
        Ok(insert_new(parent.unwrap_or(self.id), "tr", before))
    }

    fn delete_row(&self, index: i32) -> Result<()> {
        delete_item(rows, self.id, index)
    }
}

#[interface]
impl HTMLTableRowElement {
    #[get]
    fn row_index(&self) -> i32 {
        let dom = dom();
        index_in(rows, dom.ancestors(self.id).take(2).find(|&id| has_tag(&dom, id, &["table"])), self.id)
    }

    #[get]
    fn section_row_index(&self) -> i32 {
        let own_rows: Items =
            |dom, parent| rows(dom, parent).into_iter().filter(|&row| dom[row].parent == Some(parent)).collect();
        index_in(own_rows, dom()[self.id].parent, self.id)
    }

    #[get]
    fn cells(&self) -> Gc<HTMLCollection> {
        self.attached("cells", || LiveNodes::children(self.id, |dom, id| has_tag(dom, id, &["td", "th"])).into())
    }

    fn insert_cell(&self, index: Option<i32>) -> Result<Gc<Node>> {
        item_after(cells, self.id, index).map(|before| insert_new(self.id, "td", before))
    }

    fn delete_cell(&self, index: i32) -> Result<()> {
        delete_item(cells, self.id, index)
    }
}

#[interface]
impl HTMLTableCellElement {
    #[get]
    fn cell_index(&self) -> i32 {
        index_in(cells, dom()[self.id].parent, self.id)
    }
}
