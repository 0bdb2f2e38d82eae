//! Boxes, geometry, hit testing and pictures.
//!
//! A [`Layout`] belongs to one document. [`Layout::update`] rebuilds the `boxes` that writes have damaged, and lays out
//! those and their ancestors (`flow`, `inline`). Taffy does blocks, flexbox, grid, floats and absolute positions.
//! Every question about a place on the screen is answered by `geometry`, whose paint order also drives `paint`.

#![forbid(unsafe_code)]

mod boxes;
mod flow;
pub mod fonts;
mod geometry;
mod inline;
mod paint;
mod picture;
pub mod scene;
mod styles;
pub mod svg;

use std::cell::RefCell;
use std::rc::Rc;

pub use kurbo::{Affine, Insets, Point, Rect, Size, Vec2};
use tine_dom::{Dom, NodeId};

use crate::boxes::BoxTree;
use crate::fonts::Fonts;
pub use crate::fonts::{font_metrics, preload};
pub use crate::geometry::{BoxModel, Quad, Rounded, Scroller};
pub use crate::paint::{PrintJob, Resources, Shot};
pub use crate::picture::Picture;
pub use crate::scene::Encoding;
pub use crate::styles::{absolute_length, length_of, srgb};

/// The boxes of one document. Coordinates are CSS pixels from the top left corner of its viewport.
pub struct Layout {
    tree: BoxTree,
    viewport: Size,
    derived: RefCell<geometry::Derived>,
    scroll_events: Vec<NodeId>,
    svg: RefCell<svg::Known>,
}

impl Layout {
    pub fn new(document: NodeId) -> Layout {
        Layout {
            tree: BoxTree::new(document),
            viewport: Size::ZERO,
            derived: RefCell::default(),
            svg: RefCell::default(),

            scroll_events: Vec::new(),
        }
    }

    /// Catches up with a document that has just been restyled. Does next to nothing if it has not changed, and
    /// returns whether it has.
    pub fn update(&mut self, dom: &Dom, viewport: Size) -> bool {
        let anchors = if dom.has_damage() || self.viewport != viewport { self.anchors() } else { Vec::new() };
        let has_changed = self.tree.update(dom) | (std::mem::replace(&mut self.viewport, viewport) != viewport);
        if has_changed {
            self.tree.lay_out(taffy::Size { width: viewport.width as f32, height: viewport.height as f32 });
            self.derived.take();
            self.follow_anchors(anchors);
            self.clamp_scroll_offsets();
        }
        has_changed
    }

    pub fn viewport(&self) -> Size {
        self.viewport
    }

    /// Text is shaped again if they are not the fonts that it had.
    pub fn set_fonts(&mut self, fonts: Rc<Fonts>) {
        if !Rc::ptr_eq(&self.tree.fonts, &fonts) {
            self.tree.fonts = fonts;
            self.invalidate();
        }
    }

    /// Makes the next update rebuild every box.
    pub fn invalidate(&mut self) {
        self.tree.invalidate_all();
    }

    /// The `transform` property of a box of some size, as a matrix.
    pub fn transform_matrix(style: &style::properties::ComputedValues, size: Size) -> Option<[f32; 16]> {
        let [zero, width, height] =
            [0.0, size.width, size.height].map(|length| style::values::computed::Length::new(length as f32));
        Some(
            style
                .get_box()
                .transform
                .to_transform_3d_matrix(Some(&euclid::rect(zero, zero, width, height)))
                .ok()?
                .0
                .to_array(),
        )
    }

    /// Whether a box with this style is the containing block of its fixed descendants.
    pub fn contains_fixed_boxes(style: &style::properties::ComputedValues) -> bool {
        stylo_taffy::convert::containing_block_claims(boxes::without_container_type(style).as_ref().unwrap_or(style))
            .fixed
    }
}
