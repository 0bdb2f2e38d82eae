//! <https://drafts.csswg.org/cssom-view/#extensions-to-the-window-interface>

use tine_layout::Vec2;

use super::scrolling::scroll_offset;
use super::viewport_size;
use crate::browser::Emulation;
use crate::html::rendering::{RenderingStep, Stage};
use crate::prelude::*;

impl Window {
    fn device<T: Default>(&self, read: impl FnOnce(&Emulation) -> T) -> T {
        self.page().map(|page| read(&page.emulation.borrow())).unwrap_or_default()
    }

    fn screen_size(&self) -> (u32, u32) {
        self.device(|device| device.screen.unwrap_or((device.viewport.width, device.viewport.height)))
    }

    fn scroll_position(&self) -> Vec2 {
        scroll_offset(self.document().id)
    }
}

/// Defines `[Replaceable]` attributes of the window.
macro_rules! replaceable {
    (|$window:ident| { $($name:ident: $value:expr),* $(,)? }) => {
        extend!(Window, |members| {$(
            members.getter(stringify!($name), |call| {
                let $window = call.this::<Window>()?;
                let _ = &$window;
                Ok(ToJs::to_js($value, call.realm()))
            });
            members.replaceable(stringify!($name));
        )*});
    };
}

replaceable!(|window| {
    innerWidth: viewport_size(&window).0,
    innerHeight: viewport_size(&window).1,
    outerWidth: window.device(|device| device.viewport.width),
    outerHeight: window.device(|device| device.viewport.height),
    devicePixelRatio: window.device(|device| device.viewport.scale),
    scrollX: window.scroll_position().x,
    scrollY: window.scroll_position().y,
    pageXOffset: window.scroll_position().x,
    pageYOffset: window.scroll_position().y,
    screenX: 0,
    screenY: 0,
    screenLeft: 0,
    screenTop: 0,
    screen: window.attached("screen", || Screen { base: EventTarget::default(), window: window.clone() }),
    visualViewport: window.attached(VISUAL_VIEWPORT, || VisualViewport { base: EventTarget::default(), window: window.clone() }),
});

#[derive(Native)]
pub struct Screen {
    base: EventTarget,
    window: Gc<Window>,
}

getters!(Screen, |screen| {
    width: screen.window.screen_size().0,
    height: screen.window.screen_size().1,
    availWidth: screen.window.screen_size().0,
    availHeight: screen.window.screen_size().1,
    availLeft: 0,
    availTop: 0,
    colorDepth: 24,
    pixelDepth: 24,
    orientation: screen.attached("orientation", || ScreenOrientation { base: EventTarget::default(), window: screen.window.clone() }),
});

/// <https://w3c.github.io/screen-orientation/>
#[derive(Native)]
pub struct ScreenOrientation {
    base: EventTarget,
    window: Gc<Window>,
}

#[interface]
impl ScreenOrientation {
    #[get("type")]
    fn kind(&self) -> &'static str {
        let (width, height) = self.window.screen_size();
        if height > width && self.window.device(|device| device.is_mobile) {
            "portrait-primary"
        } else {
            "landscape-primary"
        }
    }

    #[get]
    fn angle(&self) -> u32 {
        0
    }
}

/// There is no pinch zoom, so this is the layout viewport.
#[derive(Native)]
pub struct VisualViewport {
    base: EventTarget,
    window: Gc<Window>,
}

const VISUAL_VIEWPORT: &str = "visual viewport";

getters!(VisualViewport, |viewport| {
    offsetLeft: 0,
    offsetTop: 0,
    pageLeft: viewport.window.scroll_position().x,
    pageTop: viewport.window.scroll_position().y,
    width: viewport_size(&viewport.window).0,
    height: viewport_size(&viewport.window).1,
    scale: 1,
});

/// The size of a window's viewport at its last frame.
#[derive(Native)]
#[native(hidden)]
struct LastSize {
    size: Cell<(f32, f32)>,
}

submit!(RenderingStep { stage: Stage::Resize, run: fire_resize_events });

/// <https://drafts.csswg.org/cssom-view/#resizing-viewports>
fn fire_resize_events(window: &Gc<Window>) {
    let visual = window.attachment::<VisualViewport>(VISUAL_VIEWPORT);
    // The size of a frame takes a layout of the page around it.
    if window.frame().is_some_and(|frame| frame.owner().is_some()) && !window.has_listener("resize") && visual.is_none()
    {
        return;
    }
    let size = viewport_size(window);
    if window.attached("last size", || LastSize { size: size.into() }).size.replace(size) != size {
        Event::fire(window, "resize", EventInit::PLAIN);
        visual.into_iter().for_each(|visual| _ = Event::fire(&visual, "resize", EventInit::PLAIN));
    }
}
