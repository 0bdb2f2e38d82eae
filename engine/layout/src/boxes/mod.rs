//! The box tree: <https://drafts.csswg.org/css-display/#intro>
//!
//! The boxes of elements live as long as the elements are rendered, and keep their layout. The anonymous boxes around
//! them are made afresh whenever their container is rebuilt.

mod build;
mod controls;
mod generated;
mod subgrid;
mod update;

use std::cell::Cell;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use slab::Slab;
use style::logical_geometry::WritingMode;
use style::properties::ComputedValues;
use stylo_taffy::{StyleFlags, TaffyStyloStyle};
use tine_dom::NodeId;

pub use self::controls::Widget;
use crate::flow::Cache;
use crate::fonts::Fonts;
use crate::inline::Lines;
use crate::picture::Picture;
use crate::styles::{INITIAL, Style, StyleExt};
use crate::svg::ForeignPlace;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct BoxId(u32);

/// The box of the viewport, which holds the root element and the top layer.
pub const VIEWPORT: BoxId = BoxId(0);

/// Which of an element's boxes one is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Part {
    Element,
    Before,
    After,
    Backdrop,
    FirstLetter,
    Placeholder,
    Anonymous,
}

pub enum Kind {
    Block,
    Flex,
    Grid,
    Table,
    RowGroup,
    Row,
    Column,
    /// An anonymous run of inline content.
    Lines(Box<Lines>),
    /// An inline box. It has a fragment in some of these `Lines`, or is split around these blocks.
    Span(Vec<BoxId>),
    /// `display: contents`, which only lends its style to text.
    Contents,
    Replaced(Box<Replaced>),
}

pub struct Replaced {
    pub natural: NaturalSize,
    pub shows: Shows,
}

/// <https://drafts.csswg.org/css-images/#natural-dimensions>
#[derive(Clone, Copy, Default, Debug)]
pub struct NaturalSize {
    pub width: Option<f32>,
    pub height: Option<f32>,
    pub ratio: Option<f32>,
}

pub enum Shows {
    Nothing,
    Picture(Rc<Picture>),
    Svg,
    Document(NodeId),
    Widget(Widget),
}

pub struct LayoutBox {
    /// An anonymous box has that of its container.
    pub node: NodeId,
    pub part: Part,
    pub kind: Kind,
    pub style: Style,
    /// Stands in for `style` where used values differ from computed ones.
    pub adjusted: Option<Style>,
    pub parent: Option<BoxId>,
    /// In paint order. Those of `Lines` are its atomic, floated and out-of-flow boxes.
    pub children: Vec<BoxId>,
    /// The spans and `display: contents` boxes whose content is among `children`.
    pub spans: Vec<BoxId>,
    /// The innermost span around this box.
    pub span: Option<BoxId>,
    /// The out-of-flow boxes that this one is the containing block of.
    pub hoisted: Vec<BoxId>,
    /// Of an out-of-flow box.
    pub containing_block: Option<BoxId>,
    pub flags: StyleFlags,
    /// A form control or legend, which does not stretch to the width of its container.
    pub is_snug: bool,
    pub is_inert: bool,
    pub(crate) foreign: Option<Box<ForeignPlace>>,
    /// Of a table cell or column: how many columns and rows it covers.
    pub extent: [u16; 2],
    /// The text of a list item's outside marker.
    pub marker: Option<Box<str>>,
    /// Relative to the border box of the parent, or of the containing block if there is one.
    pub layout: taffy::Layout,
    pub baselines: taffy::Baselines,
    /// Of a flex container: the width of its content box in the layout in progress, if that is known.
    pub item_room: Option<f32>,
    pub grid: taffy::DetailedLayoutInfo<style::Atom>,
    pub scroll: kurbo::Vec2,
    pub overflow: Cell<Option<kurbo::Rect>>,
    pub cache: Cache,
    is_stale: bool,
    has_stale_descendant: bool,
}

impl LayoutBox {
    fn new(node: NodeId, part: Part, kind: Kind, style: Style) -> LayoutBox {
        LayoutBox {
            node,
            part,
            kind,
            style,
            adjusted: None,
            parent: None,
            children: Vec::new(),
            spans: Vec::new(),
            span: None,
            hoisted: Vec::new(),
            containing_block: None,
            flags: StyleFlags::empty(),
            is_snug: false,
            is_inert: false,
            foreign: None,
            extent: [1, 1],
            marker: None,
            layout: taffy::Layout::new(),
            baselines: taffy::Baselines::NONE,
            item_room: None,
            grid: taffy::DetailedLayoutInfo::None,
            scroll: kurbo::Vec2::ZERO,
            overflow: Cell::new(None),
            cache: Cache::default(),
            is_stale: part != Part::Anonymous,
            has_stale_descendant: false,
        }
    }

    pub fn used(&self) -> &ComputedValues {
        self.adjusted.as_ref().unwrap_or(&self.style)
    }

    pub fn taffy_style(&self, mode: WritingMode) -> TaffyStyloStyle<&ComputedValues> {
        TaffyStyloStyle::new_in(self.used(), self.flags, mode)
    }

    /// The box that its location is relative to.
    pub fn placed_in(&self) -> Option<BoxId> {
        self.containing_block.filter(|_| self.style.is_out_of_flow()).or(self.parent)
    }

    pub fn lines(&self) -> Option<&Lines> {
        if let Kind::Lines(lines) = &self.kind { Some(lines) } else { None }
    }

    pub fn shows(&self) -> Option<&Shows> {
        if let Kind::Replaced(replaced) = &self.kind { Some(&replaced.shows) } else { None }
    }

    pub fn is_span(&self) -> bool {
        matches!(self.kind, Kind::Span(_))
    }

    /// Whether its content is built, and laid out, by the box around it.
    fn is_transparent(&self) -> bool {
        matches!(self.kind, Kind::Span(_) | Kind::Contents)
    }
}

pub struct BoxTree {
    pub document: NodeId,
    boxes: Slab<LayoutBox>,
    by_node: FxHashMap<(NodeId, Part), BoxId>,
    /// Boxes that a rebuild has let go of. Those that nothing has taken up by the end of the update are freed.
    orphans: Vec<BoxId>,
    /// The boxes whose scroll offset may not be zero.
    pub scrolled: Vec<BoxId>,
    pub root: Option<BoxId>,
    pub body: Option<BoxId>,
    pub fonts: Rc<Fonts>,
    pub quirks_mode: tine_dom::QuirksMode,
    /// Counts the layouts that have been performed, as opposed to measured or taken from a cache.
    pub layout_count: u64,
    /// Of the box whose content is being laid out. Sizes and places are in its axes until it has finished.
    pub mode: WritingMode,
    counters: generated::Counters,
    /// The text for the `::first-letter` that is being built.
    letter: Option<(NodeId, String)>,
}

impl BoxTree {
    pub fn new(document: NodeId) -> BoxTree {
        let mut boxes = Slab::new();
        boxes.insert(LayoutBox::new(document, Part::Element, Kind::Block, INITIAL.clone()));
        BoxTree {
            document,
            boxes,
            by_node: FxHashMap::from_iter([((document, Part::Element), VIEWPORT)]),
            orphans: Vec::new(),
            scrolled: Vec::new(),
            root: None,
            body: None,
            fonts: Rc::default(),
            quirks_mode: tine_dom::QuirksMode::NoQuirks,
            layout_count: 0,
            mode: WritingMode::horizontal_tb(),
            counters: Default::default(),
            letter: None,
        }
    }

    pub fn box_of(&self, node: NodeId) -> Option<BoxId> {
        self.by_node.get(&(node, Part::Element)).copied()
    }

    pub fn inclusive_ancestors(&self, id: BoxId) -> impl Iterator<Item = BoxId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    /// A span, and the spans around it.
    pub fn spans_from(&self, span: Option<BoxId>) -> impl Iterator<Item = BoxId> {
        std::iter::successors(span, |&id| self[id].span)
    }

    /// The nearest box that has a style of its own, from which an anonymous one inherits.
    pub fn styled(&self, id: BoxId) -> BoxId {
        self.inclusive_ancestors(id).find(|&id| self[id].part != Part::Anonymous).unwrap_or(VIEWPORT)
    }

    fn insert(&mut self, new: LayoutBox) -> BoxId {
        BoxId(self.boxes.insert(new) as u32)
    }
}

impl Index<BoxId> for BoxTree {
    type Output = LayoutBox;

    fn index(&self, id: BoxId) -> &LayoutBox {
        &self.boxes[id.0 as usize]
    }
}

impl IndexMut<BoxId> for BoxTree {
    fn index_mut(&mut self, id: BoxId) -> &mut LayoutBox {
        &mut self.boxes[id.0 as usize]
    }
}

impl From<BoxId> for taffy::NodeId {
    fn from(id: BoxId) -> taffy::NodeId {
        u64::from(id.0).into()
    }
}

impl From<taffy::NodeId> for BoxId {
    fn from(id: taffy::NodeId) -> BoxId {
        BoxId(u64::from(id) as u32)
    }
}

/// A query container holds no positioned boxes, but Taffy's adapter follows an older draft in which it did.
pub(crate) fn without_container_type(style: &ComputedValues) -> Option<ComputedValues> {
    let mut style = (!style.get_box().container_type.is_normal()).then(|| style.clone())?;
    style.mutate_box().container_type = style::values::computed::ContainerType::NORMAL;
    Some(style)
}
