//! <https://drafts.csswg.org/cssom-view/>
//!
//! A document is laid out only when something asks where a box is: see [`with_layout`].

mod document;
mod element;
mod mouse_event;
mod range;
mod screenshot;
mod scroll_members;
mod scrolling;
mod used_values;
mod window;

use std::ops::ControlFlow;

use tine_dom::Dom;
use tine_layout::{Affine, Layout, Point, Quad, Rect, Size};

pub use self::screenshot::screenshot;
pub(crate) use self::screenshot::{fetch_backgrounds, fetch_picture, request_backgrounds, with_resources};
pub use self::scrolling::{
    ScrollLogicalPosition, align_both, reveal, scroll_by_wheel, scroll_into_view_if_needed, scroll_to_anchor,
    scroll_to_top,
};
pub(crate) use self::scrolling::{last_scroll_offset, scroll_to};
pub(crate) use self::used_values::used_value;
use crate::browser::{Frame, Page};
use crate::html::rendering::request_frame;
use crate::prelude::*;

/// What layout keeps for a document.
#[derive(Native)]
#[native(hidden)]
struct View {
    layout: RefCell<Layout>,
}

const VIEW: &str = "view";

impl View {
    /// Brought up to date. `None` if the document of `id` is not shown.
    fn of(id: NodeId) -> Option<Gc<View>> {
        let document = Document::of(id);
        let window = document.frame()?.window();
        let (width, height) = viewport_size(&window);
        crate::css::update_style(document.id);
        let view = document.attached(VIEW, || View { layout: RefCell::new(Layout::new(document.id)) });
        let mut layout = view.layout.borrow_mut();
        let fonts = crate::font_loading::FontFaceSet::of(&window);
        layout.set_fonts(fonts.fonts());
        if layout.update(&dom(), Size::new(width.into(), height.into())) {
            fonts.load_wanted();
        }
        if layout.has_scrolled() {
            request_frame();
        }
        drop(layout);
        Some(view)
    }
}

/// Asks the up-to-date layout of a node's document, if that is shown. Runs no script, and `ask` must run none.
pub fn with_layout<T>(node: NodeId, ask: impl FnOnce(&Layout, &Dom) -> Option<T>) -> Option<T> {
    let is_connected = dom()[node].is_connected();
    let view = is_connected.then(|| View::of(node))??;
    ask(&view.layout.borrow(), &dom())
}

/// Puts another layout in the place of a shown document's, and returns that one.
pub(crate) fn replace_layout(document: NodeId, mut layout: Layout) -> Option<Layout> {
    layout.invalidate();
    Some(View::of(document)?.layout.replace(layout))
}

/// In CSS pixels.
pub fn viewport_size(window: &Window) -> (f32, f32) {
    let Some(frame) = window.frame() else { return (0.0, 0.0) };
    if let Some(owner) = frame.owner() {
        let size = content_box(owner.id).map_or(Size::ZERO, |(rect, _)| rect.size().round());
        return (size.width as f32, size.height as f32);
    }
    let viewport = frame.page().emulation.borrow().viewport;
    (viewport.width as f32, viewport.height as f32)
}

/// An element's content box, and what takes that to the viewport.
pub(crate) fn content_box(element: NodeId) -> Option<(Rect, Affine)> {
    let model = with_layout(element, |layout, _| layout.box_model(element))?;
    Some((model.size.to_rect() - model.border - model.padding, model.transform))
}

pub fn content_width(element: NodeId) -> f64 {
    content_box(element).map_or(0.0, |(rect, _)| rect.width())
}

/// From an element's content box, such as the viewport in an `<iframe>`, to the viewport around it.
pub(crate) fn content_to_viewport(element: NodeId) -> Option<Affine> {
    content_box(element).map(|(rect, transform)| transform * Affine::translate(rect.origin().to_vec2()))
}

/// A point of the viewport, measured from the corner of an element's content box.
pub fn point_in_content(element: NodeId, point: (f64, f64)) -> (f64, f64) {
    content_to_viewport(element).map_or(point, |transform| (transform.inverse() * Point::from(point)).into())
}

/// From the viewport of a node's document to that of the page. `None` inside an `<iframe>` that has no box.
pub fn viewport_to_page(node: NodeId) -> Option<Affine> {
    let owners = std::iter::successors(Document::of(node).frame()?.owner(), |owner| owner.document().frame()?.owner());
    owners.into_iter().try_fold(Affine::IDENTITY, |inner, owner| Some(content_to_viewport(owner.id)? * inner))
}

/// The border areas of an element, or the lines of a text node, in the viewport of its document.
pub fn quads(node: NodeId) -> Vec<Quad> {
    with_layout(node, |layout, dom| Some(layout.quads(dom, node))).unwrap_or_default()
}

/// An element with `display: contents` is where its first box is.
fn first_box(id: NodeId) -> Option<(NodeId, Rect)> {
    with_layout(id, |layout, dom| {
        dom.inclusive_descendants(id).find_map(|node| Some((node, layout.bounding_rect(dom, node)?)))
    })
}

/// Where a pointer can reach a node.
pub fn content_quads(node: NodeId) -> Vec<Quad> {
    quads(first_box(node).map_or(node, |(boxed, _)| boxed))
}

/// The part of a page's document that is in view, and the whole of it.
pub fn page_areas(page: &Page) -> Option<(Rect, Rect)> {
    let document = page.main_frame.document().id;
    with_layout(document, |layout, _| {
        Some((layout.viewport().to_rect() + layout.scroll_offset(document), layout.scroll_size(document)?.to_rect()))
    })
}

pub fn bounding_rect(node: NodeId) -> Option<Rect> {
    with_layout(node, |layout, dom| layout.bounding_rect(dom, node))
}

pub fn contains_point(element: NodeId, point: (f64, f64)) -> bool {
    bounding_rect(element).is_some_and(|rect| rect.contains(Point::from(point)))
}

/// <https://html.spec.whatwg.org/#being-rendered>
pub fn is_rendered(node: NodeId) -> bool {
    with_layout(node, |layout, dom| Some(layout.has_box(node) || !layout.quads(dom, node).is_empty())) == Some(true)
}

/// Visits the elements and texts at a point of a viewport from front to back. The root element is always the last.
fn hit_test(document: NodeId, point: Point, mut visit: impl FnMut(NodeId) -> ControlFlow<()>) {
    with_layout(document, |layout, dom| {
        let mut is_done = !layout.viewport().to_rect().contains(point);
        if !is_done {
            layout.hit_test(dom, point, |element| {
                is_done = visit(element).is_break();
                if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
        }
        dom.document_element(document).filter(|&root| !is_done && layout.has_box(root)).map(visit)
    });
}

/// The deepest element at a point of a document's viewport. It may be in a shadow tree, but not in a frame.
pub fn element_at(document: NodeId, x: f32, y: f32) -> Option<NodeId> {
    let mut found = None;
    hit_test(document, Point::new(x.into(), y.into()), |hit| {
        let dom = dom();
        found = dom.flat_ancestors(hit).find(|&node| dom[node].is_element());
        ControlFlow::Break(())
    });
    found
}

/// Like [`element_at`], but looks into frames.
pub fn element_in_frames_at(document: NodeId, point: (f64, f64)) -> Option<NodeId> {
    let element = element_at(document, point.0 as f32, point.1 as f32)?;
    let inner = Frame::held_by(element)
        .and_then(|frame| element_in_frames_at(frame.document().id, point_in_content(element, point)));
    inner.or(Some(element))
}

/// The caret position nearest to a point: a text node and an offset, or a text control and an offset in its value.
pub fn text_position_at(document: NodeId, x: f32, y: f32) -> Option<(NodeId, u32)> {
    let element = element_at(document, x, y)?;
    let position =
        with_layout(element, |layout, dom| layout.text_position(dom, element, Point::new(x.into(), y.into())));
    position.or(Some((element, 0)))
}
