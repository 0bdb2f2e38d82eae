//! <https://html.spec.whatwg.org/#images-2>

use std::sync::Arc;

use kurbo::{Affine, Rect, Size};
use peniko::ImageQuality;
use tine_js::AnyGc;
use tine_layout::Picture;
use tine_layout::scene::{Bitmap, Scene, onto};

use super::Canvas;
use super::image_data::{ImageData, rect_at};
use super::sources::{ImageSource, picture_of};
use crate::file_api::Blob;
use crate::html::structured_clone::{Revive, Serializable, Transferable};
use crate::prelude::*;
use crate::webidl::invalid_state;

#[derive(Native)]
pub struct ImageBitmap {
    /// `None` once it has been closed or transferred.
    bitmap: RefCell<Option<Bitmap>>,
    pub(super) is_cross_origin: bool,
}

getters!(ImageBitmap, |image| { width: image.size().width, height: image.size().height });

fn capture(native: &AnyGc) -> Option<Revive> {
    let bitmap = native.cast::<ImageBitmap>().filter(|image| !image.is_cross_origin)?.pixels().ok()?;
    Some(Arc::new(move |realm| ImageBitmap::new(bitmap.clone(), false).to_js(realm)))
}

submit!(Serializable { capture });
submit!(Transferable {
    accepts: |native| native.cast::<ImageBitmap>().is_some(),
    take: |native| {
        let revive =
            capture(native).ok_or_else(|| Throw::dom("DataCloneError", "The ImageBitmap is detached or tainted."))?;
        native.cast::<ImageBitmap>().into_iter().for_each(|image| image.close());
        Ok(revive)
    },
});

impl ImageBitmap {
    pub(super) fn new(bitmap: Bitmap, is_cross_origin: bool) -> ImageBitmap {
        ImageBitmap { bitmap: Some(bitmap).into(), is_cross_origin }
    }

    pub(super) fn pixels(&self) -> Result<Bitmap> {
        self.bitmap.borrow().clone().map_or_else(|| invalid_state("The image source is detached."), Ok)
    }

    fn size(&self) -> Size {
        self.bitmap.borrow().as_ref().map_or(Size::ZERO, Bitmap::size)
    }
}

#[interface]
impl ImageBitmap {
    fn close(&self) {
        self.bitmap.take();
    }
}

#[derive(Enumeration, Clone, Copy, PartialEq)]
enum ImageOrientation {
    FromImage,
    #[value("flipY")]
    FlipY,
    None,
}

#[derive(Enumeration, Clone, Copy, PartialEq)]
enum ResizeQuality {
    Pixelated,
    Low,
    Medium,
    High,
}

#[derive(Dictionary)]
struct ImageBitmapOptions {
    image_orientation: Option<ImageOrientation>,
    resize_height: Option<u32>,
    resize_quality: Option<ResizeQuality>,
    resize_width: Option<u32>,
}

fn source_picture(realm: Realm, source: Value) -> Result<Option<Rc<Picture>>> {
    if let Some(blob) = Gc::<Blob>::from_value(source) {
        Ok(Picture::decode(&blob.data.bytes, false, 1.0).filter(|picture| picture.bitmap().is_some()).map(Rc::new))
    } else if let Some(image) = Gc::<ImageData>::from_value(source) {
        Ok(image.bitmap()?.map(|bitmap| picture_of(bitmap, false)))
    } else {
        ImageSource::from_js(realm, source)?.picture()
    }
}

/// <https://html.spec.whatwg.org/#cropped-to-the-source-rectangle-with-formatting>
fn create(call: &Call) -> Result<ImageBitmap> {
    let crop = (call.count() > 2).then(|| rect_at(call, 1)).transpose()?;
    let options: ImageBitmapOptions = call.convert(if crop.is_some() { 5 } else { 1 })?;
    if crop.is_some_and(|crop| crop.is_zero_area()) {
        return Err(Throw::range_error("The crop rect's width or height is 0."));
    }
    let Some(picture) = source_picture(call.realm(), call.argument(0))? else {
        return invalid_state("The source image could not be decoded.");
    };
    let all = picture.size().round().to_rect();
    let crop = crop.unwrap_or(all);
    let ratio = crop.width() / crop.height();
    let size = match (options.resize_width.map(f64::from), options.resize_height.map(f64::from)) {
        (None, None) => crop.size(),
        (Some(width), height) => Size::new(width, height.unwrap_or(width / ratio)).ceil(),
        (None, Some(height)) => Size::new(height * ratio, height).ceil(),
    };
    let is_flipped = options.image_orientation == Some(ImageOrientation::FlipY);
    let target = if is_flipped { Rect::new(0.0, size.height, size.width, 0.0) } else { size.to_rect() };
    let quality = match options.resize_quality {
        Some(ResizeQuality::Pixelated) => ImageQuality::Low,
        None | Some(ResizeQuality::Low) => ImageQuality::Medium,
        _ => ImageQuality::High,
    };
    let mut scene = Scene::default();
    picture.draw(
        &mut scene,
        onto(crop.size(), target) * Affine::translate(-crop.origin().to_vec2()),
        [all; 2],
        quality,
    );
    let bitmap = scene.render(size.to_rect()).map(|bitmap| ImageBitmap::new(bitmap, picture.is_cross_origin));
    bitmap.map_or_else(|| invalid_state("The ImageBitmap could not be allocated."), Ok)
}

#[interface]
impl GlobalScope {
    fn create_image_bitmap(&self, realm: Realm, call: &Call) -> Promise {
        let made = create(call);
        GlobalScope::promise(realm, async move { made })
    }
}

/// <https://html.spec.whatwg.org/#the-imagebitmaprenderingcontext-interface>
#[derive(Native)]
pub struct ImageBitmapRenderingContext {
    owner: AnyGc,
    target: Canvas,
}

impl ImageBitmapRenderingContext {
    pub(super) fn new(owner: AnyGc, target: Canvas) -> ImageBitmapRenderingContext {
        ImageBitmapRenderingContext { owner, target }
    }
}

#[interface]
impl ImageBitmapRenderingContext {
    #[get]
    fn canvas(&self) -> AnyGc {
        self.owner.clone()
    }

    fn transfer_from_image_bitmap(&self, image: Nullable<Gc<ImageBitmap>>) -> Result<()> {
        let (surface, image) = (&self.target.surface, image.0);
        let picture = image.as_ref().map(|image| image.pixels().map(Picture::from)).transpose()?;
        surface.resize(picture.as_ref().map_or(surface.size(), Picture::size));
        let all = surface.size().to_rect();
        surface.record(|scene| {
            picture.iter().for_each(|own| own.draw(scene, Affine::IDENTITY, [all; 2], ImageQuality::Low))
        });
        self.target.is_tainted.set(image.as_ref().is_some_and(|image| image.is_cross_origin));
        image.iter().for_each(|image| image.close());
        Ok(())
    }
}
