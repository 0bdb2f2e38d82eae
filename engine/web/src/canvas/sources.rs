//! <https://html.spec.whatwg.org/#image-sources-for-2d-rendering-contexts>, and drawing them.

use kurbo::Rect;
use tine_layout::Picture;
use tine_layout::scene::{Bitmap, onto};

use super::context::Context2D;
use super::element::HTMLCanvasElement;
use super::image_bitmap::ImageBitmap;
use super::offscreen::OffscreenCanvas;
use super::{Canvas, are_finite, numbers};
use crate::html::elements::HTMLImageElement;
use crate::prelude::*;
use crate::webidl::invalid_state;

pub(super) enum ImageSource {
    Image(Gc<HTMLImageElement>),
    Canvas(Gc<HTMLCanvasElement>),
    Offscreen(Gc<OffscreenCanvas>),
    Bitmap(Gc<ImageBitmap>),
    /// A `<video>`, which never has a frame.
    Video,
}

impl FromJs for ImageSource {
    fn from_js(_: Realm, value: Value) -> Result<ImageSource> {
        let is_video = |element: Gc<Element>| dom()[element.id].is_html(&local_name!("video"));
        (Gc::from_value(value).map(ImageSource::Image))
            .or_else(|| Gc::from_value(value).map(ImageSource::Canvas))
            .or_else(|| Gc::from_value(value).map(ImageSource::Offscreen))
            .or_else(|| Gc::from_value(value).map(ImageSource::Bitmap))
            .or_else(|| Gc::from_value(value).is_some_and(is_video).then_some(ImageSource::Video))
            .ok_or_else(|| Throw::type_error("The provided value is not of type 'CanvasImageSource'."))
    }
}

pub(super) fn picture_of(bitmap: Bitmap, is_cross_origin: bool) -> Rc<Picture> {
    let mut picture = Picture::from(bitmap);
    picture.is_cross_origin = is_cross_origin;
    Rc::new(picture)
}

impl ImageSource {
    /// <https://html.spec.whatwg.org/#check-the-usability-of-the-image-argument>. `None` while it is not ready.
    pub fn picture(&self) -> Result<Option<Rc<Picture>>> {
        let of_canvas = |canvas: &Canvas| match canvas.surface.size().is_zero_area() {
            true => invalid_state("The image argument is a canvas with a width or height of 0."),
            false => Ok(canvas.surface.snapshot().map(|bitmap| picture_of(bitmap, canvas.is_tainted.get()))),
        };
        match self {
            ImageSource::Image(image) if image.is_broken() => {
                invalid_state("The HTMLImageElement provided is in the 'broken' state.")
            }
            ImageSource::Image(image) => Ok(image.picture()),
            ImageSource::Canvas(element) => of_canvas(element.canvas()),
            ImageSource::Offscreen(offscreen) => of_canvas(&offscreen.canvas()?),
            ImageSource::Bitmap(image) => Ok(Some(picture_of(image.pixels()?, image.is_cross_origin))),
            ImageSource::Video => Ok(None),
        }
    }
}

#[interface]
impl Context2D {
    fn draw_image(&self, call: &Call, image: ImageSource, x: f64, y: f64) -> Result<()> {
        let rect =
            |first: usize| numbers(call, first).map(|[x, y, width, height]| Rect::new(x, y, x + width, y + height));
        let (source, target) = match call.count() {
            3 => (None, None),
            5 => (None, Some(rect(1)?)),
            9.. => (Some(rect(1)?), Some(rect(5)?)),
            count => {
                return Err(Throw::type_error(format!(
                    "Valid arities are: [3, 5, 9], but {count} arguments provided."
                )));
            }
        };
        let Some(picture) = image.picture()? else { return Ok(()) };
        let all = picture.size_in(self.target.surface.size()).to_rect();
        let (source, target) = (source.unwrap_or(all).abs(), target.unwrap_or(all.with_origin((x, y))).abs());
        let space = onto(source.size(), target) * kurbo::Affine::translate(-source.origin().to_vec2());
        if are_finite(&space.as_coeffs()) {
            let (whole, quality) = (space.transform_rect_bbox(all), self.state.borrow().quality());
            self.target.is_tainted.update(|is_tainted| is_tainted || picture.is_cross_origin);
            self.composite(|scene| picture.draw(scene, self.matrix.get(), [whole, whole.intersect(target)], quality));
        }
        Ok(())
    }
}
