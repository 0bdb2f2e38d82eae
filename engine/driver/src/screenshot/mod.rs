//! <https://playwright.dev/docs/screenshots>

mod comparison;
mod matching;

use peniko::Color;
use tine_js::{Held, Object, Realm, ToJs, Value};
use tine_layout::{Encoding, Rect, Shot};
use tine_web::cssom_view;
use tine_web::editing::Editor;
use tine_web::event_loop::{self, Watch};
use tine_web::html::focus;

pub use self::comparison::Tolerance;
pub use self::matching::{Evidence, Expectation};
use crate::prelude::*;

pub enum Subject {
    Viewport,
    WholePage,
    Element(Locator),
}

#[derive(Default)]
pub struct Options {
    pub encoding: Encoding,
    /// Within the viewport or the whole page.
    pub clip: Option<Rect>,
    /// One pixel for each CSS pixel, whatever the device has.
    pub ignores_device_scale: bool,
    pub omits_background: bool,
    pub masks: Vec<Locator>,
    pub mask_color: Option<String>,
    /// Applies in every frame and shadow tree while the picture is taken.
    pub style: String,
    pub stops_animations: bool,
    pub shows_caret: bool,
}

/// What has been done to the documents for a picture. Dropping it takes that back.
struct Staging(Vec<Held<Object>>);

fn stage(realm: Realm, step: &'static str, arguments: &[Value]) -> tine_js::Result<Value> {
    realm.glue(include_str!("staging.js"))?.call_method(realm, step, arguments)
}

impl Staging {
    fn new(page: &Page, options: &Options) -> Staging {
        let prepare = |frame: Rc<Frame>| {
            let realm = crate::script::own_realm(&frame.window());
            let arguments = [Value::string(&options.style), options.stops_animations.to_js(realm)];
            tine_web::html::script::run(realm, || stage(realm, "prepare", &arguments))?.as_function().map(Held::new)
        };
        let is_needed = options.stops_animations || !options.style.is_empty();
        Staging(page.frames().into_iter().filter(|_| is_needed).filter_map(prepare).collect())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        for undo in self.0.iter().map(Held::get) {
            tine_web::html::script::run(undo.realm(), || undo.call(undo.realm(), Value::UNDEFINED, &[]));
        }
    }
}

async fn wait_for_fonts(progress: &Progress, frame: &Frame) -> Result<()> {
    progress.log("waiting for fonts to load...");
    let are_loading = || {
        // It is layout that asks for fonts.
        cssom_view::page_areas(&progress.page);
        let realm = crate::script::own_realm(&frame.window());
        stage(realm, "areFontsLoading", &[]).is_ok_and(Value::to_boolean)
    };
    progress.retry(Watch::Script, || Ok((!are_loading()).then_some(()))).await?;
    progress.log("fonts loaded");
    Ok(())
}

/// The smallest rectangle of whole pixels around another, which may be off by a rounding error.
fn enclose(area: Rect) -> Rect {
    area.inset(-1e-3).expand()
}

fn clip(area: Rect, clip: Option<Rect>) -> Result<Rect> {
    let clipped = clip.map_or(area, |clip| (clip + area.origin().to_vec2()).intersect(area));
    if clipped.is_zero_area() {
        Err("Clipped area is either empty or outside the resulting image".into())
    } else {
        Ok(clipped)
    }
}

/// The areas are in the page's viewport.
fn masks(options: &Options) -> Result<Vec<(Rect, Color)>> {
    let name = options.mask_color.as_deref().unwrap_or("#F0F");
    let color = peniko::color::parse_color(name).map_err(|_| format!("The maskColor {name} is not a colour"));
    let masked: Vec<Vec<NodeId>> = options.masks.iter().map(Locator::all).collect::<Result<_>>()?;
    let areas = masked.concat().into_iter().filter_map(crate::read::bounding_box);
    areas.map(|area| Ok((area, color.clone()?.to_alpha_color()))).collect()
}

/// In the page's viewport. It does not blink.
fn caret(page: &Page) -> Option<(Rect, Color)> {
    let editor = Editor::at(focus::focused(&focus::focused_frame(page).document())?.id)?;
    let (place, element) = (editor.caret()?, editor.element().id);
    let (area, color) = cssom_view::with_layout(element, |layout, dom| layout.caret(dom, place))?;
    let area = cssom_view::viewport_to_page(element)?.transform_rect_bbox(area);
    Some((area.intersect(crate::read::bounding_box(element)?), color))
}

/// Gives the picture's file.
pub async fn capture(progress: &Progress, subject: &Subject, options: &Options) -> Result<Vec<u8>> {
    let page = &progress.page;
    let locator = if let Subject::Element(locator) = subject { Some(locator) } else { None };
    progress.log(format!("taking {} screenshot", if locator.is_some() { "element" } else { "page" }));
    if options.stops_animations {
        progress.log("  disabled all CSS animations");
    }
    let _staging = Staging::new(page, options);
    wait_for_fonts(progress, locator.map_or(&page.main_frame, |locator| &locator.frame)).await?;
    let element = match locator {
        Some(locator) => Some(crate::actions::scroll_into_view(progress, locator, true).await?),
        None => None,
    };
    tine_web::html::rendering::run_requested_frame();
    event_loop::checkpoint();

    let (view, whole) = cssom_view::page_areas(page).ok_or(Error::Closed)?;
    let place = |element| crate::read::bounding_box(element).map(|bounds| bounds + view.origin().to_vec2());
    let area = match element {
        Some(element) => enclose(place(element.id).ok_or("Node is either not visible or not an HTMLElement")?),
        None => clip(if matches!(subject, Subject::WholePage) { whole } else { view }, options.clip)?,
    };
    let scale = if options.ignores_device_scale { 1.0 } else { page.emulation.borrow().viewport.scale.into() };
    let covers = options.shows_caret.then(|| caret(page)).flatten().into_iter().chain(masks(options)?);
    let covers = covers.map(|(area, color)| (area + view.origin().to_vec2(), color)).collect();

    let is_clear = options.omits_background && !matches!(options.encoding, Encoding::Jpeg { .. });
    let shot = Shot { area, scale, backdrop: [if is_clear { 0 } else { 255 }; 4], covers, encoding: options.encoding };
    Ok(progress.race(cssom_view::screenshot(page, shot)).await??)
}
