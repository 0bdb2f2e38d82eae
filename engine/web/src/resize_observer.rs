//! <https://drafts.csswg.org/resize-observer/>

use tine_layout::{Rect, Size};

use crate::cssom_view::with_layout;
use crate::geometry::DOMRectReadOnly;
use crate::html::rendering::{RenderingStep, Stage, request_frame};
use crate::html::script;
use crate::prelude::*;

#[derive(Enumeration, Clone, Copy, PartialEq, Eq)]
enum ObservedBox {
    #[value("content-box")]
    Content,
    #[value("border-box")]
    Border,
    #[value("device-pixel-content-box")]
    DevicePixels,
}

#[derive(Dictionary)]
struct ResizeObserverOptions {
    #[member(name = "box")]
    observed: Option<ObservedBox>,
}

#[derive(Trace)]
struct Observation {
    target: Gc<Element>,
    observed: ObservedBox,
    /// `None` until it has been reported.
    last: Cell<Option<Size>>,
}

#[derive(Native)]
pub struct ResizeObserver {
    callback: Callback,
    observations: RefCell<Vec<Observation>>,
    /// What `observations` holds, for finding it at once.
    targets: RefCell<rustc_hash::FxHashMap<NodeId, ObservedBox>>,
    window: Gc<Window>,
}

/// The observers of a window that have something to observe.
#[derive(Native, Default)]
#[native(hidden)]
struct ResizeObservers {
    active: RefCell<Vec<Gc<ResizeObserver>>>,
}

const OBSERVERS: &str = "resize observers";

#[interface]
impl ResizeObserver {
    #[constructor]
    fn construct(realm: Realm, callback: Callback) -> Self {
        ResizeObserver {
            callback,
            observations: RefCell::default(),
            targets: RefCell::default(),
            window: Window::of(realm),
        }
    }

    fn observe(this: Gc<Self>, target: Gc<Element>, options: ResizeObserverOptions) {
        let observed = options.observed.unwrap_or(ObservedBox::Content);
        if this.targets.borrow().get(&target.id) == Some(&observed) {
            return;
        }
        this.unobserve(target.clone());
        this.targets.borrow_mut().insert(target.id, observed);
        this.observations.borrow_mut().push(Observation { target, observed, last: Cell::new(None) });
        let observers = this.window.attached(OBSERVERS, ResizeObservers::default);
        if !observers.active.borrow().contains(&this) {
            observers.active.borrow_mut().push(this);
        }
        request_frame();
    }

    fn unobserve(&self, target: Gc<Element>) {
        if self.targets.borrow_mut().remove(&target.id).is_some() {
            self.observations.borrow_mut().retain(|observation| observation.target != target);
        }
    }

    fn disconnect(&self) {
        self.observations.take();
        self.targets.take();
    }
}

#[derive(Native)]
pub struct ResizeObserverEntry {
    target: Gc<Element>,
    /// From the corner of the padding box.
    content: Rect,
    border: Size,
    scale: f64,
    is_vertical: bool,
}

impl ResizeObserverEntry {
    fn measure(target: &Gc<Element>, scale: f64) -> ResizeObserverEntry {
        let boxes = with_layout(target.id, |layout, dom| match layout.box_model(target.id) {
            Some(model) => (!model.is_inline)
                .then(|| ((model.size.to_rect() - model.border).size().to_rect() - model.padding, model.size)),
            None => layout.svg_bounding_box(dom, target.id).map(|bounds| (bounds.size().to_rect(), bounds.size())),
        });
        let (content, border) = boxes.unwrap_or_default();
        let is_vertical = dom().style(target.id).is_some_and(|style| style.writing_mode.is_vertical());
        ResizeObserverEntry { target: target.clone(), content, border, scale, is_vertical }
    }

    /// Along its lines, and across them.
    fn size(&self, observed: ObservedBox) -> Size {
        let size = match observed {
            ObservedBox::Content => self.content.size(),
            ObservedBox::Border => self.border,
            ObservedBox::DevicePixels => (self.content.size() * self.scale).round(),
        };
        if self.is_vertical { Size::new(size.height, size.width) } else { size }
    }

    fn sizes(&self, realm: Realm, observed: ObservedBox) -> Object {
        Object::array(realm, [ResizeObserverSize { size: self.size(observed) }]).frozen()
    }
}

#[interface]
impl ResizeObserverEntry {
    #[get]
    fn target(&self) -> Gc<Element> {
        self.target.clone()
    }

    #[get]
    fn content_rect(&self) -> DOMRectReadOnly {
        self.content.into()
    }

    #[get]
    fn content_box_size(&self, realm: Realm) -> Object {
        self.sizes(realm, ObservedBox::Content)
    }

    #[get]
    fn border_box_size(&self, realm: Realm) -> Object {
        self.sizes(realm, ObservedBox::Border)
    }

    #[get]
    fn device_pixel_content_box_size(&self, realm: Realm) -> Object {
        self.sizes(realm, ObservedBox::DevicePixels)
    }
}

#[derive(Native)]
pub struct ResizeObserverSize {
    size: Size,
}

getters!(ResizeObserverSize, |own| { inlineSize: own.size.width, blockSize: own.size.height });

submit!(RenderingStep { stage: Stage::ResizeObservers, run: deliver });

/// Each round reports only what lies deeper than the shallowest target of the round before.
fn deliver(window: &Gc<Window>) {
    let Some(observers) = window.attachment::<ResizeObservers>(OBSERVERS) else { return };
    let scale = window.page().map_or(1.0, |page| page.emulation.borrow().viewport.scale.into());
    let mut floor = 0;
    loop {
        observers.active.borrow_mut().retain(|observer| !observer.observations.borrow().is_empty());
        let (mut shallowest, mut has_skipped) = (usize::MAX, false);
        let mut gather = |observation: &Observation| {
            let entry = ResizeObserverEntry::measure(&observation.target, scale);
            let size = Some(entry.size(observation.observed)).filter(|&size| observation.last.get() != Some(size))?;
            let depth = dom().flat_ancestors(observation.target.id).count() + 1;
            has_skipped |= depth <= floor;
            (depth > floor).then(|| {
                shallowest = shallowest.min(depth);
                observation.last.set(Some(size));
                entry
            })
        };
        let active = observers.active.borrow().clone();
        let batches: Vec<Vec<ResizeObserverEntry>> = active
            .iter()
            .map(|observer| observer.observations.borrow().iter().filter_map(&mut gather).collect())
            .collect();
        for (observer, entries) in active.iter().zip(batches) {
            if !entries.is_empty() && !observer.observations.borrow().is_empty() {
                script::call(&observer.callback, observer.clone(), |realm| {
                    [entries.to_js(realm), observer.clone().to_js(realm)]
                });
            }
        }
        if shallowest == usize::MAX {
            if has_skipped {
                let message = "ResizeObserver loop completed with undelivered notifications.".into();
                let place = script::ErrorPlace { url: window.document().current_url().into(), ..Default::default() };
                crate::dom::events::dispatch(
                    window,
                    &Gc::new(crate::html::error_event::ErrorEvent::uncaught(message, place, Value::NULL)),
                );
                request_frame();
            }
            return;
        }
        floor = shallowest;
    }
}
