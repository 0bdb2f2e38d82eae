//! <https://html.spec.whatwg.org/#the-offscreencanvas-interface>

use tine_js::AnyGc;

use super::image_bitmap::ImageBitmap;
use super::{Canvas, ContextSlot, index_size_error};
use crate::file_api::Blob;
use crate::html::structured_clone::Transferable;
use crate::prelude::*;
use crate::webidl::invalid_state;

#[derive(Native)]
pub struct OffscreenCanvas {
    base: EventTarget,
    /// `None` once it has been transferred.
    canvas: RefCell<Option<Canvas>>,
    context: ContextSlot,
}

#[derive(Enumeration, Clone, Copy)]
enum OffscreenRenderingContextId {
    #[value("2d")]
    Flat,
    Bitmaprenderer,
    Webgl,
    Webgl2,
    Webgpu,
}

#[derive(Dictionary)]
struct ImageEncodeOptions {
    quality: Option<f64>,
    #[member(name = "type")]
    kind: Option<String>,
}

submit!(Transferable {
    accepts: |native| native.cast::<OffscreenCanvas>().is_some(),
    take: |native| {
        let unused = native.cast::<OffscreenCanvas>().filter(|offscreen| offscreen.context.is_empty());
        let Some(Canvas { surface, .. }) = unused.and_then(|offscreen| offscreen.canvas.take()) else {
            return invalid_state("The OffscreenCanvas has a rendering context, or is detached.");
        };
        let revive =
            move |realm| OffscreenCanvas::new(Canvas { surface: surface.clone(), ..Canvas::default() }).to_js(realm);
        Ok(std::sync::Arc::new(revive))
    },
});

/// `[EnforceRange] unsigned long`
fn side(length: f64) -> Result<u32> {
    let is_valid = (0.0..=u32::MAX.into()).contains(&length.trunc());
    is_valid.then_some(length as u32).ok_or_else(|| Throw::type_error("Value is outside the 'unsigned long' range."))
}

impl OffscreenCanvas {
    pub(super) fn new(canvas: Canvas) -> OffscreenCanvas {
        OffscreenCanvas { base: EventTarget::default(), canvas: Some(canvas).into(), context: ContextSlot::default() }
    }

    pub(super) fn canvas(&self) -> Result<Canvas> {
        self.canvas.borrow().clone().map_or_else(|| invalid_state("The OffscreenCanvas is detached."), Ok)
    }

    fn size(&self) -> tine_layout::Size {
        self.canvas().map(|canvas| canvas.surface.size()).unwrap_or_default()
    }

    fn resize(&self, width: f64, height: f64) -> Result<()> {
        self.context.resize(&self.canvas()?, side(width)?, side(height)?);
        Ok(())
    }
}

#[interface]
impl OffscreenCanvas {
    #[constructor]
    fn construct(width: f64, height: f64) -> Result<Self> {
        let canvas = OffscreenCanvas::new(Canvas::default());
        canvas.resize(width, height).map(|()| canvas)
    }

    #[get]
    fn width(&self) -> f64 {
        self.size().width
    }

    #[set]
    fn set_width(&self, width: f64) -> Result<()> {
        self.resize(width, self.height())
    }

    #[get]
    fn height(&self) -> f64 {
        self.size().height
    }

    #[set]
    fn set_height(&self, height: f64) -> Result<()> {
        self.resize(self.width(), height)
    }

    fn get_context(
        this: Gc<Self>,
        realm: Realm,
        kind: OffscreenRenderingContextId,
        options: Option<Value>,
    ) -> Result<Option<AnyGc>> {
        let options = options.unwrap_or(Value::UNDEFINED);
        this.context.get(realm, this.as_any().clone(), &this.canvas()?, kind.as_str(), options)
    }

    fn transfer_to_image_bitmap(&self) -> Result<ImageBitmap> {
        let canvas = self.canvas()?;
        let Some(bitmap) = canvas.surface.snapshot().filter(|_| !self.context.is_empty()) else {
            return invalid_state("The OffscreenCanvas has no context, or no pixels.");
        };
        canvas.surface.clear();
        Ok(ImageBitmap::new(bitmap, canvas.is_tainted.get()))
    }

    fn convert_to_blob(&self, realm: Realm, options: ImageEncodeOptions) -> Promise {
        let file = self.canvas().and_then(|canvas| canvas.to_file(options.kind, options.quality));
        GlobalScope::promise(realm, async move {
            file?.map_or_else(|| index_size_error("The size of the OffscreenCanvas is zero."), |data| Ok(Blob { data }))
        })
    }
}
