//! <https://html.spec.whatwg.org/#pixel-manipulation>

use std::sync::Arc;

use kurbo::{Rect, Size};
use tine_js::ViewKind;
use tine_layout::scene::Bitmap;

use super::context::Context2D;
use super::{index_size_error, numbers};
use crate::html::structured_clone::Serializable;
use crate::prelude::*;
use crate::webidl::invalid_state;

#[derive(Native)]
pub struct ImageData {
    size: Size,
    data: Held<Object>,
}

getters!(ImageData, |image| {
    width: image.size.width,
    height: image.size.height,
    data: image.data.clone(),
    colorSpace: "srgb",
    pixelFormat: "rgba-unorm8",
});

submit!(Serializable {
    capture: |native| {
        let image = native.cast::<ImageData>()?;
        let (size, bytes) = (image.size, image.with_pixels(|pixels| pixels.to_vec()).ok()?);
        Some(Arc::new(move |realm| {
            let copy = ImageData::blank(realm, size).ok();
            copy.filter(|copy| copy.with_pixels(|pixels| pixels.copy_from_slice(&bytes)).is_ok()).to_js(realm)
        }))
    },
});

/// Some arguments in a row, as `[EnforceRange] long`.
pub(super) fn integers<const COUNT: usize>(call: &Call, first: usize) -> Result<[f64; COUNT]> {
    let all = numbers(call, first)?.map(f64::trunc);
    let are_valid = all.iter().all(|number| (i32::MIN.into()..=i32::MAX.into()).contains(number));
    are_valid.then_some(all).ok_or_else(|| Throw::type_error("Value is not of type 'long'."))
}

pub(super) fn rect_at(call: &Call, first: usize) -> Result<Rect> {
    integers(call, first).map(|[x, y, width, height]| Rect::new(x, y, x + width, y + height).abs())
}

impl ImageData {
    fn blank(realm: Realm, size: Size) -> Result<ImageData> {
        if size.is_zero_area() {
            return index_size_error("The source width or height is zero.");
        } else if size.area() * 4.0 > i32::MAX.into() {
            return Err(Throw::range_error("Out of memory at ImageData creation."));
        }
        Ok(ImageData { size, data: Held::new(Object::clamped_array(realm, size.area() as usize * 4)?) })
    }

    fn with_pixels<T>(&self, access: impl FnOnce(&mut [u8]) -> T) -> Result<T> {
        let length = self.size.area() as usize * 4;
        let result = self.data.get().with_bytes(|bytes| bytes.get_mut(..length).map(access)).flatten();
        result.map_or_else(|| invalid_state("The source data has been detached."), Ok)
    }

    pub(super) fn bitmap(&self) -> Result<Option<Bitmap>> {
        self.with_pixels(|pixels| Bitmap::from_rgba(self.size, pixels.to_vec()))
    }
}

#[interface]
impl ImageData {
    #[constructor]
    fn construct(realm: Realm, first: Value, second: u32, third: Option<Value>) -> Result<Self> {
        let Some(data) = first.as_object().filter(|data| data.view_kind() == Some(ViewKind::Uint8Clamped)) else {
            return ImageData::blank(realm, Size::new(u32::from_js(realm, first)?.into(), second.into()));
        };
        let height = third.map(|height| u32::from_js(realm, height)).transpose()?;
        let (length, row) = (data.with_bytes(|bytes| bytes.len()).unwrap_or(0), second as usize * 4);
        if length == 0 || !length.is_multiple_of(4) {
            return invalid_state("The input data length is zero, or not a multiple of 4.");
        } else if !length.is_multiple_of(row) || height.is_some_and(|height| height as usize != length / row) {
            return index_size_error("The input data length is not equal to (4 * width * height).");
        }
        Ok(ImageData { size: Size::new(second.into(), (length / row) as f64), data: Held::new(data) })
    }
}

#[interface]
impl Context2D {
    fn create_image_data(&self, realm: Realm, call: &Call, first: Value) -> Result<ImageData> {
        let size = match call.count() {
            1 => Gc::<ImageData>::from_js(realm, first)?.size,
            _ => integers(call, 0).map(|[width, height]| Size::new(width.abs(), height.abs()))?,
        };
        ImageData::blank(realm, size)
    }

    fn get_image_data(&self, realm: Realm, call: &Call) -> Result<ImageData> {
        let area = rect_at(call, 0)?;
        self.target.check_origin()?;
        let image = ImageData::blank(realm, area.size())?;
        image.with_pixels(|pixels| self.target.surface.read(area, pixels)).map(|()| image)
    }

    fn put_image_data(&self, call: &Call, image: Gc<ImageData>) -> Result<()> {
        let ([x, y], all) = (integers(call, 1)?, image.size.to_rect());
        let (part, offset) = (if call.count() > 3 { rect_at(call, 3)? } else { all }, kurbo::Vec2::new(x, y));
        image.with_pixels(|pixels| self.target.surface.write(all + offset, part + offset, pixels))
    }
}
