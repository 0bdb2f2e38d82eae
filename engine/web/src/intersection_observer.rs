//! <https://w3c.github.io/IntersectionObserver/>

use tine_layout::{Insets, Rect};

use crate::cssom_view::{bounding_rect, content_to_viewport, with_layout};
use crate::geometry::DOMRectReadOnly;
use crate::html::rendering::{RenderingStep, Stage, request_frame};
use crate::html::script;
use crate::prelude::*;
use crate::webidl::finite;

#[derive(Dictionary)]
struct IntersectionObserverInit {
    delay: u32,
    root: Nullable<Gc<Node>>,
    root_margin: String,
    scroll_margin: String,
    threshold: Option<Either<Vec<f64>, f64>>,
    track_visibility: bool,
}

/// Top, right, bottom and left, each a number and its unit.
#[derive(Clone, Copy)]
struct Margin([(f64, &'static str); 4]);

impl Margin {
    fn parse(text: &str) -> Option<Margin> {
        let side = |part: &str| {
            let with_unit = |unit: &'static str| {
                Some((part.strip_suffix(unit)?.parse::<f64>().ok().filter(|number| number.is_finite())?, unit))
            };
            with_unit("px").map(|(number, unit)| (number.floor(), unit)).or_else(|| with_unit("%"))
        };
        Some(Margin(match text.split_ascii_whitespace().map(side).collect::<Option<Vec<_>>>()?[..] {
            [] => [(0.0, "px"); 4],
            [all] => [all; 4],
            [down, across] => [down, across, down, across],
            [top, across, bottom] => [top, across, bottom, across],
            [top, right, bottom, left] => [top, right, bottom, left],
            _ => return None,
        }))
    }

    fn text(self) -> String {
        self.0.map(|(number, unit)| format!("{number}{unit}")).join(" ")
    }

    fn grow(self, rect: Rect) -> Rect {
        let side = |index: usize, basis: f64| {
            if self.0[index].1 == "%" { self.0[index].0 * basis / 100.0 } else { self.0[index].0 }
        };
        rect + Insets::new(side(3, rect.width()), side(0, rect.height()), side(1, rect.width()), side(2, rect.height()))
    }
}

#[derive(Trace)]
struct Registration {
    target: Gc<Element>,
    /// How many thresholds it had reached when it was last reported, and whether it was visible.
    reported: Cell<Option<(usize, bool)>>,
}

#[derive(Native)]
pub struct IntersectionObserver {
    callback: Callback,
    root: Option<Gc<Node>>,
    margin: Margin,
    scroll_margin: Margin,
    thresholds: Vec<f64>,
    tracks_visibility: bool,
    /// The least time between updates, in milliseconds.
    delay: f64,
    /// Until when it makes none, and whether a frame has been asked for then.
    rest: Cell<(f64, bool)>,
    registrations: RefCell<Vec<Registration>>,
    targets: RefCell<rustc_hash::FxHashSet<NodeId>>,
    queue: RefCell<Vec<Gc<IntersectionObserverEntry>>>,
    window: Gc<Window>,
}

/// The observers of a window that have something to observe.
#[derive(Native, Default)]
#[native(hidden)]
struct IntersectionObservers {
    active: RefCell<Vec<Gc<IntersectionObserver>>>,
}

const OBSERVERS: &str = "intersection observers";

#[interface]
impl IntersectionObserver {
    #[constructor]
    fn construct(realm: Realm, callback: Callback, options: IntersectionObserverInit) -> Result<Self> {
        let root = options.root.0;
        if root.as_ref().is_some_and(|root| !root.is::<Element>() && !root.is::<Document>()) {
            return Err(Throw::type_error("The root must be an Element or a Document."));
        }
        let parse = |text| {
            Margin::parse(text).ok_or_else(|| Throw::dom("SyntaxError", "A margin must be in pixels or percent."))
        };
        let (margin, scroll_margin) = (parse(&options.root_margin)?, parse(&options.scroll_margin)?);
        let mut thresholds = match options.threshold {
            Some(Either::Left(several)) if !several.is_empty() => several,
            Some(Either::Right(one)) => vec![one],
            _ => vec![0.0],
        };
        for &threshold in &thresholds {
            if !(0.0..=1.0).contains(&finite(threshold)?) {
                return Err(Throw::range_error("Threshold values must be numbers between 0 and 1"));
            }
        }
        thresholds.sort_by(f64::total_cmp);
        if options.track_visibility && options.delay < 100 {
            return Err(Throw::dom("NotSupportedError", "Tracking visibility needs a delay of at least 100."));
        }
        let (registrations, targets, rest, queue) = Default::default();
        Ok(IntersectionObserver {
            callback,
            root,
            margin,
            scroll_margin,
            thresholds,
            tracks_visibility: options.track_visibility,
            delay: options.delay.into(),
            rest,
            registrations,
            targets,
            queue,
            window: Window::of(realm),
        })
    }

    #[get]
    fn root(&self) -> Option<Gc<Node>> {
        self.root.clone()
    }

    #[get]
    fn root_margin(&self) -> String {
        self.margin.text()
    }

    #[get]
    fn scroll_margin(&self) -> String {
        self.scroll_margin.text()
    }

    #[get]
    fn thresholds(&self, realm: Realm) -> Object {
        Object::array(realm, self.thresholds.iter().copied()).frozen()
    }

    fn observe(this: Gc<Self>, target: Gc<Element>) {
        if this.targets.borrow_mut().insert(target.id) {
            this.registrations.borrow_mut().push(Registration { target, reported: Cell::new(None) });
            let observers = this.window.attached(OBSERVERS, IntersectionObservers::default);
            if !observers.active.borrow().contains(&this) {
                observers.active.borrow_mut().push(this);
            }
            request_frame();
        }
    }

    fn unobserve(&self, target: Gc<Element>) {
        if !self.targets.borrow_mut().remove(&target.id) {
            return;
        }
        self.registrations.borrow_mut().retain(|registration| registration.target != target);
        self.queue.borrow_mut().retain(|entry| entry.target != target);
    }

    fn disconnect(&self) {
        self.registrations.take();
        self.targets.take();
        self.queue.take();
    }

    fn take_records(&self) -> Vec<Gc<IntersectionObserverEntry>> {
        self.queue.take()
    }
}

getters!(IntersectionObserver, |observer| { delay: observer.delay, trackVisibility: observer.tracks_visibility });

/// In its own document and in those around it.
fn is_visible(node: NodeId, area: Rect) -> bool {
    let in_parent = |owner: Gc<Element>| {
        content_to_viewport(owner.id).is_some_and(|outward| is_visible(owner.id, outward.transform_rect_bbox(area)))
    };
    with_layout(node, |layout, dom| Some(layout.is_plainly_visible(dom, node, area))) == Some(true)
        && Document::of(node).frame().and_then(|frame| frame.owner()).is_none_or(|owner| in_parent(owner.upcast()))
}

impl IntersectionObserver {
    /// Whether its delay keeps it from updating in this frame, in which case it asks for a later one.
    fn rests(&self) -> bool {
        let (now, (until, has_asked)) = (crate::event_loop::clock::running(), self.rest.get());
        if now < until && !has_asked {
            self.window.set_timer(until - now, request_frame);
        }
        self.rest.set(if now < until { (until, true) } else { (now + self.delay, false) });
        now < until
    }

    fn measure(&self, target: &Gc<Element>) -> IntersectionObserverEntry {
        let top = self.window.page().map(|page| page.main_frame.window());
        let is_same_origin = self.root.is_some() || top.as_ref().is_some_and(|top| top.origin == self.window.origin);
        let root = self
            .root
            .as_ref()
            .map(|root| root.id)
            .or(top.map(|top| top.document().id))
            .filter(|&root| root != target.id);
        let bounds = root.and_then(|root| with_layout(root, |layout, dom| layout.visible_area(dom, root)));
        let bounds = bounds
            .map(|bounds| if is_same_origin { self.scroll_margin.grow(self.margin.grow(bounds)) } else { bounds });
        let is_inside = |root: &Gc<Node>| {
            with_layout(target.id, |layout, dom| layout.is_contained_by(dom, target.id, root.id).then_some(()))
        };
        let rect = bounds
            .filter(|_| self.root.as_ref().is_none_or(|root| is_inside(root).is_some()))
            .and_then(|_| bounding_rect(target.id));
        IntersectionObserverEntry {
            target: target.clone(),
            time: self.window.now(),
            is_intersecting: false,
            is_visible: false,
            root_bounds: is_same_origin.then(|| rect.and(bounds).unwrap_or_default()),
            bounds: rect.unwrap_or_default(),
            intersection: rect
                .and_then(|rect| intersect(target.id, rect, root?, bounds?, self.scroll_margin, self.root.is_none())),
        }
    }
}

/// <https://w3c.github.io/IntersectionObserver/#compute-the-intersection>, for a rectangle of `node`.
fn intersect(
    node: NodeId,
    rect: Rect,
    root: NodeId,
    bounds: Rect,
    margin: Margin,
    leaves_frames: bool,
) -> Option<Rect> {
    let within = |rect: Rect, clip: Rect| rect.overlaps(clip).then(|| rect.intersect(clip));
    let (document, widen) = (Document::of(node), |clip| margin.grow(clip));
    if document == Document::of(root) {
        return within(with_layout(node, |layout, dom| layout.clip_up_to(dom, node, root, rect, widen))?, bounds);
    }
    let owner = document.frame()?.owner().filter(|_| leaves_frames)?;
    let visible = with_layout(node, |layout, dom| {
        within(layout.clip_up_to(dom, node, document.id, rect, widen)?, widen(layout.viewport().to_rect()))
    })?;
    let outward = content_to_viewport(owner.id)?;
    let outside = intersect(owner.id, outward.transform_rect_bbox(visible), root, bounds, margin, true)?;
    Some(outward.inverse().transform_rect_bbox(outside))
}

fn share_of(whole: Rect, part: Option<Rect>) -> f64 {
    let ratio = part.map_or(0.0, |part| if whole.area() > 0.0 { (part.area() / whole.area()) as f32 } else { 1.0 });
    if ratio > 1.0 - 1e-6 { 1.0 } else { ratio.into() }
}

/// What an observer without options would report for an element.
pub fn viewport_ratio(element: NodeId) -> f64 {
    let measure = || {
        let (root, rect) = (Document::of(element).frame()?.page().main_frame.document().id, bounding_rect(element)?);
        let bounds = with_layout(root, |layout, dom| layout.visible_area(dom, root))?;
        Some(share_of(rect, intersect(element, rect, root, bounds, Margin::parse("")?, true)))
    };
    measure().unwrap_or(0.0)
}

#[derive(Native)]
pub struct IntersectionObserverEntry {
    target: Gc<Element>,
    time: f64,
    root_bounds: Option<Rect>,
    bounds: Rect,
    intersection: Option<Rect>,
    is_intersecting: bool,
    is_visible: bool,
}

impl IntersectionObserverEntry {
    fn ratio(&self) -> f64 {
        share_of(self.bounds, self.intersection)
    }
}

getters!(IntersectionObserverEntry, |entry| {
    time: entry.time,
    target: entry.target.clone(),
    rootBounds: entry.root_bounds.map(DOMRectReadOnly::from),
    boundingClientRect: DOMRectReadOnly::from(entry.bounds),
    intersectionRect: DOMRectReadOnly::from(entry.intersection.unwrap_or_default()),
    isIntersecting: entry.is_intersecting,
    isVisible: entry.is_visible,
    intersectionRatio: entry.ratio(),
});

submit!(RenderingStep { stage: Stage::Intersections, run: update });

/// <https://w3c.github.io/IntersectionObserver/#update-intersection-observations-algo>
fn update(window: &Gc<Window>) {
    let Some(observers) = window.attachment::<IntersectionObservers>(OBSERVERS) else { return };
    observers.active.borrow_mut().retain(|observer| !observer.registrations.borrow().is_empty());
    for observer in observers.active.borrow().iter().filter(|observer| !observer.rests()).cloned() {
        for registration in observer.registrations.borrow().iter() {
            let mut entry = observer.measure(&registration.target);
            let reached = entry.intersection.map_or(0, |_| {
                observer.thresholds.partition_point(|&threshold| threshold as f32 <= entry.ratio() as f32)
            });
            // In Chromium a target intersects only once it has reached a threshold.
            entry.is_intersecting = reached > 0;
            let area = entry.intersection.filter(|_| observer.tracks_visibility);
            entry.is_visible = area.is_some_and(|area| is_visible(entry.target.id, area));
            let state = Some((reached, entry.is_visible));
            if registration.reported.replace(state) != state {
                observer.queue.borrow_mut().push(Gc::new(entry));
            }
        }
        if !observer.queue.borrow().is_empty() {
            window.queue_task(move || {
                let entries = observer.take_records();
                if !entries.is_empty() {
                    script::call(&observer.callback, observer.clone(), |realm| {
                        [entries.to_js(realm), observer.clone().to_js(realm)]
                    });
                }
            });
        }
    }
}
