//! The commands of the DOM and Page domains that ask where things are.

use tine_layout::{Quad, Rect, Vec2};
use tine_web::cssom_view::{self, with_layout};
use tine_web::dom::Document;
use tine_web::dom::tree::dom;

use super::dom::{NodeParams, backend_id};
use crate::prelude::*;

commands! {
    "DOM.getContentQuads" => get_content_quads,
    "DOM.getBoxModel" => get_box_model,
    "DOM.scrollIntoViewIfNeeded" => scroll_into_view_if_needed,
    "DOM.getNodeForLocation" => get_node_for_location,
    "Page.getLayoutMetrics" => get_layout_metrics,
}

#[derive(Deserialize, Clone, Copy)]
pub struct Area {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

impl From<Area> for Rect {
    fn from(area: Area) -> Rect {
        Rect::new(area.x, area.y, area.x + area.width, area.y + area.height)
    }
}

fn numbers(corners: [tine_layout::Point; 4]) -> Vec<f64> {
    corners.iter().flat_map(|corner| [corner.x, corner.y]).collect()
}

async fn get_content_quads(_: Rc<Session>, params: NodeParams) -> Result<Json> {
    let node = params.find()?;
    let outward = cssom_view::viewport_to_page(node.id).ok_or("Could not compute content quads.")?;
    let quads: Vec<Vec<f64>> =
        cssom_view::content_quads(node.id).iter().map(|quad| numbers(quad.0.map(|corner| outward * corner))).collect();
    Ok(json!({ "quads": quads }))
}

async fn get_box_model(_: Rc<Session>, params: NodeParams) -> Result<Json> {
    let id = params.find()?.id;
    let model =
        with_layout(id, |layout, dom| layout.box_model(id).or_else(|| layout.bounding_rect(dom, id).map(Into::into)));
    let (model, outward) = model.zip(cssom_view::viewport_to_page(id)).ok_or("Could not compute box model.")?;
    let (border, quad) = (model.size.to_rect(), |rect| numbers(Quad::new(rect, outward * model.transform).0));
    Ok(json!({ "model": {
        "content": quad(border - model.border - model.padding),
        "padding": quad(border - model.border),
        "border": quad(border),
        "margin": quad(border + model.margin),
        "width": model.size.width.round() as i64,
        "height": model.size.height.round() as i64,
    } }))
}

#[derive(Deserialize)]
struct ScrollIntoView {
    #[serde(flatten)]
    node: NodeParams,
    /// From the corner of the node's border box.
    rect: Option<Area>,
}

async fn scroll_into_view_if_needed(_: Rc<Session>, params: ScrollIntoView) -> Result<Done> {
    let id = params.node.find()?.id;
    if !dom()[id].is_connected() {
        return Err("Node is detached from document".into());
    }
    if !cssom_view::reveal(id, params.rect.map(Rect::from)) {
        return Err("Node does not have a layout object".into());
    }
    Ok(Done {})
}

#[derive(Deserialize)]
struct Location {
    x: f64,
    y: f64,
}

pub fn page_areas(page: &Page) -> Result<(Rect, Rect)> {
    cssom_view::page_areas(page).ok_or_else(|| "The page is closed".into())
}

async fn get_node_for_location(session: Rc<Session>, location: Location) -> Result<Json> {
    let page = session.page()?;
    let point = Vec2::new(location.x, location.y) - page_areas(&page)?.0.origin().to_vec2();
    let element = cssom_view::element_in_frames_at(page.main_frame.document().id, point.into())
        .ok_or("No node found at given location")?;
    Ok(
        json!({ "backendNodeId": backend_id(element), "frameId": Document::of(element).frame().map(|frame| format_id(frame.id)) }),
    )
}

async fn get_layout_metrics(session: Rc<Session>, _: NoParams) -> Result<Json> {
    let (view, whole) = page_areas(&*session.page()?)?;
    let layout =
        json!({ "pageX": view.x0, "pageY": view.y0, "clientWidth": view.width(), "clientHeight": view.height() });
    let mut visual = layout.clone();
    [("offsetX", 0), ("offsetY", 0), ("scale", 1), ("zoom", 1)]
        .into_iter()
        .for_each(|(name, value)| visual[name] = value.into());
    let content = json!({ "x": 0, "y": 0, "width": whole.width().round(), "height": whole.height().round() });
    Ok(json!({
        "layoutViewport": layout, "visualViewport": visual, "contentSize": content,
        "cssLayoutViewport": layout, "cssVisualViewport": visual, "cssContentSize": content,
    }))
}
