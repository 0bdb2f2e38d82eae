//! <https://dom.spec.whatwg.org/#interface-range>

use tine_dom::text::utf16_slice;
use tine_dom::{Boundary, NodeFlags};

use super::contents::{self, Action};
use super::{AbstractRange, Live, Selection, checked_point, points_around};
use crate::dom::markup::{context_within, parse_fragment};
use crate::dom::tree::dom_cell;
use crate::prelude::*;
use crate::security::trusted_types::Trusted;

#[derive(Native)]
pub struct Range {
    base: AbstractRange,
    /// The selection whose range this is.
    pub(super) selection: RefCell<Option<Gc<Selection>>>,
}

impl Range {
    pub fn new(points: [Boundary; 2]) -> Range {
        Range {
            base: AbstractRange { live: Some(Live::range(points)), fixed: Vec::new() },
            selection: RefCell::default(),
        }
    }

    pub fn set_points(&self, points: [Boundary; 2]) {
        self.live.iter().for_each(|live| dom_cell().borrow_mut().set_range(live.id, points));
        let selection = self.selection.borrow().clone();
        selection.iter().for_each(|selection| selection.range_changed());
    }

    pub(super) fn root(&self) -> NodeId {
        dom()[self.points()[0].node].root
    }

    fn is_in_tree_of(&self, id: NodeId) -> bool {
        dom()[id].root == self.root()
    }

    fn move_start(&self, start: Boundary) {
        let end = self.points()[1];
        let keeps_end = self.is_in_tree_of(start.node) && dom().boundary_order(start, end).is_le();
        self.set_points([start, if keeps_end { end } else { start }]);
    }

    fn move_end(&self, end: Boundary) {
        let start = self.points()[0];
        let keeps_start = self.is_in_tree_of(end.node) && dom().boundary_order(start, end).is_le();
        self.set_points([if keeps_start { start } else { end }, end]);
    }

    fn apply(&self, action: Action) -> Result<Gc<Node>> {
        let (points, live) = (self.points(), self.live.as_ref().expect("a range is live").id);
        let fragment = try_write(|dom| {
            let collapsed = contents::collapse_point(dom, points);
            let fragment = contents::apply(dom, points, action)?;
            if action != Action::Clone {
                dom.set_range(live, [collapsed; 2]);
            }
            Ok(fragment)
        })?;
        Ok(node(fragment))
    }
}

fn around(target: &Node) -> Result<[Boundary; 2]> {
    points_around(&dom(), target.id)
}

#[interface]
impl Range {
    const START_TO_START: u16 = 0;
    const START_TO_END: u16 = 1;
    const END_TO_END: u16 = 2;
    const END_TO_START: u16 = 3;

    #[constructor]
    fn construct(realm: Realm) -> Range {
        Window::of(realm).document().create_range()
    }

    #[get]
    fn common_ancestor_container(&self) -> Gc<Node> {
        node(contents::common_ancestor(&dom(), self.points()))
    }

    fn set_start(&self, container: Gc<Node>, offset: u32) -> Result<()> {
        checked_point(&container, offset).map(|point| self.move_start(point))
    }

    fn set_end(&self, container: Gc<Node>, offset: u32) -> Result<()> {
        checked_point(&container, offset).map(|point| self.move_end(point))
    }

    fn set_start_before(&self, target: Gc<Node>) -> Result<()> {
        around(&target).map(|points| self.move_start(points[0]))
    }

    fn set_start_after(&self, target: Gc<Node>) -> Result<()> {
        around(&target).map(|points| self.move_start(points[1]))
    }

    fn set_end_before(&self, target: Gc<Node>) -> Result<()> {
        around(&target).map(|points| self.move_end(points[0]))
    }

    fn set_end_after(&self, target: Gc<Node>) -> Result<()> {
        around(&target).map(|points| self.move_end(points[1]))
    }

    fn collapse(&self, to_start: Option<bool>) {
        self.set_points([self.points()[usize::from(to_start != Some(true))]; 2]);
    }

    fn select_node(&self, target: Gc<Node>) -> Result<()> {
        around(&target).map(|points| self.set_points(points))
    }

    fn select_node_contents(&self, target: Gc<Node>) -> Result<()> {
        let length = dom()[target.id].length();
        self.set_points([checked_point(&target, 0)?, checked_point(&target, length)?]);
        Ok(())
    }

    fn compare_boundary_points(&self, how: u16, other: Gc<Range>) -> Result<i8> {
        let (own, theirs) = match how {
            Range::START_TO_START => (0, 0),
            Range::START_TO_END => (1, 0),
            Range::END_TO_END => (1, 1),
            Range::END_TO_START => (0, 1),
            _ => return Err(Throw::dom("NotSupportedError", "The comparison method provided is not known.")),
        };
        if self.root() != other.root() {
            return Err(Throw::dom("WrongDocumentError", "The source range is in a different tree than this range."));
        }
        Ok(dom().boundary_order(self.points()[own], other.points()[theirs]) as i8)
    }

    pub fn delete_contents(&self) -> Result<()> {
        self.apply(Action::Delete).map(drop)
    }

    pub fn extract_contents(&self) -> Result<Gc<Node>> {
        self.apply(Action::Extract)
    }

    pub fn clone_contents(&self) -> Result<Gc<Node>> {
        self.apply(Action::Clone)
    }

    pub fn insert_node(&self, added: Gc<Node>) -> Result<()> {
        let live = self.live.as_ref().expect("a range is live").id;
        try_write(|dom| contents::insert(dom, live, added.id))
    }

    fn surround_contents(&self, wrapper: Gc<Node>) -> Result<()> {
        let [start, end] = self.points().map(|point| match dom()[point.node].as_text() {
            Some(_) => dom()[point.node].parent,
            None => Some(point.node),
        });
        if start != end {
            return Err(Throw::dom("InvalidStateError", "The Range has partially selected a non-Text node."));
        }
        if matches!(wrapper.node_type(), Node::DOCUMENT_NODE | Node::DOCUMENT_TYPE_NODE | Node::DOCUMENT_FRAGMENT_NODE)
        {
            return Err(Throw::dom("InvalidNodeTypeError", "The node provided cannot surround a range."));
        }
        let fragment = self.extract_contents()?;
        write(|dom| dom.replace_all(wrapper.id, None));
        self.insert_node(wrapper.clone())?;
        try_write(|dom| dom.pre_insert(wrapper.id, fragment.id, None))?;
        self.select_node(wrapper)
    }

    fn clone_range(&self) -> Range {
        Range::new(self.points())
    }

    /// The standard defines this to do nothing.
    fn detach(&self) {}

    fn is_point_in_range(&self, container: Gc<Node>, offset: u32) -> Result<bool> {
        Ok(self.is_in_tree_of(container.id) && self.compare_point(container, offset)? == 0)
    }

    fn compare_point(&self, container: Gc<Node>, offset: u32) -> Result<i8> {
        if !self.is_in_tree_of(container.id) {
            return Err(Throw::dom("WrongDocumentError", "The node provided and the Range are not in the same tree."));
        }
        let point = checked_point(&container, offset)?;
        let [to_start, to_end] = self.points().map(|own| dom().boundary_order(point, own));
        Ok(if to_start.is_lt() { -1 } else { to_end.is_gt().into() })
    }

    fn intersects_node(&self, target: Gc<Node>) -> bool {
        let ([start, end], dom) = (self.points(), dom());
        let overlaps = |[before, after]: [Boundary; 2]| {
            dom.boundary_order(before, end).is_lt() && dom.boundary_order(after, start).is_gt()
        };
        self.is_in_tree_of(target.id) && around(&target).map_or(true, overlaps)
    }

    pub fn to_string(&self) -> String {
        let (dom, [start, end]) = (dom(), self.points());
        let slice = |id: NodeId| {
            let from = if id == start.node { start.offset } else { 0 };
            Some(utf16_slice(dom[id].as_text()?, from, if id == end.node { end.offset } else { u32::MAX }))
        };
        dom.nodes_between([start, end]).filter_map(slice).collect()
    }

    fn create_contextual_fragment(&self, realm: Realm, markup: Value) -> Result<Gc<Node>> {
        let markup = &Trusted::Html.require(realm, markup, "Range createContextualFragment")?;
        let start = self.points()[0].node;
        let parent = dom().parent_element(start).filter(|_| dom()[start].character_data().is_some());
        let fragment = parse_fragment(context_within(parent.unwrap_or(start)), markup)?;
        write(|dom| {
            for script in dom.descendants(fragment).filter(|&id| dom[id].is_html(&local_name!("script"))) {
                dom[script].set(NodeFlags::ALREADY_STARTED, false);
                dom[script].set(NodeFlags::PARSER_CREATED, false);
            }
        });
        Ok(node(fragment))
    }
}

#[interface]
impl Document {
    fn create_range(&self) -> Range {
        Range::new([Boundary { node: self.id, offset: 0 }; 2])
    }
}
