//! Pixels, and the files that hold them.

use std::io::Cursor;
use std::sync::Arc;

use image::codecs::{jpeg::JpegEncoder, png, webp::WebPEncoder};
use image::{ExtendedColorType, ImageDecoder, ImageEncoder};
use kurbo::Size;
use peniko::ImageAlphaType;
use vello_cpu::{PixelMetadata, Pixmap};

const MAX_SIDE: f64 = 32_768.0;
const MAX_PIXELS: f64 = 268_435_456.0;

#[derive(Clone, Copy, Default, Debug)]
pub enum Encoding {
    #[default]
    Png,
    Jpeg {
        quality: u8,
    },
    /// Always lossless.
    WebP,
}

/// Premultiplied RGBA pixels, which are copied only when a shared bitmap is changed.
#[derive(Clone)]
pub struct Bitmap(pub(super) Arc<Pixmap>);

impl Bitmap {
    /// Whether there can be a bitmap of a size.
    pub fn fits(size: Size) -> bool {
        size.min_side() >= 1.0 && size.max_side() <= MAX_SIDE && size.area() <= MAX_PIXELS
    }

    /// Transparent all over.
    pub fn blank(size: Size) -> Option<Bitmap> {
        Bitmap::fits(size).then(|| Bitmap(Arc::new(Pixmap::new(size.width as u16, size.height as u16))))
    }

    /// From pixels that are not premultiplied.
    pub fn from_rgba(size: Size, mut rgba: Vec<u8>) -> Option<Bitmap> {
        rgba.shrink_to_fit();
        let kind = PixelMetadata::new(ImageAlphaType::Alpha, true);
        (Bitmap::fits(size) && rgba.len() == size.area() as usize * 4)
            .then(|| Bitmap(Arc::new(Pixmap::from_parts(rgba, size.width as u16, size.height as u16, kind))))
    }

    /// The size of the picture in a file, once it has been turned upright.
    pub(crate) fn size_of_file(file: &[u8]) -> Option<Size> {
        use image::metadata::Orientation::*;
        let mut decoder = decoder(file)?;
        let (width, height) = decoder.dimensions();
        let is_turned = matches!(decoder.orientation(), Ok(Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH));
        let (width, height) = if is_turned { (height, width) } else { (width, height) };
        Some(Size::new(width.into(), height.into()))
    }

    pub(crate) fn decode(file: &[u8]) -> Option<Bitmap> {
        let size = Bitmap::size_of_file(file).filter(|&size| Bitmap::fits(size))?;
        let mut decoder = decoder(file)?;
        let orientation = decoder.orientation();
        let mut image = image::DynamicImage::from_decoder(decoder).ok()?;
        orientation.into_iter().for_each(|orientation| image.apply_orientation(orientation));
        Bitmap::from_rgba(size, image.into_rgba8().into_raw())
    }

    pub fn size(&self) -> Size {
        Size::new(self.0.width().into(), self.0.height().into())
    }

    /// Tells bitmaps apart for as long as they live.
    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(super) fn width(&self) -> usize {
        self.0.width().into()
    }

    pub(super) fn premultiplied(&self) -> &[[u8; 4]] {
        self.0.data_as_u8_slice().as_chunks().0
    }

    pub(super) fn pixmap_mut(&mut self) -> &mut Pixmap {
        let pixmap = Arc::make_mut(&mut self.0);
        pixmap.set_may_have_transparency(true);
        pixmap
    }

    pub(super) fn premultiplied_mut(&mut self) -> &mut [[u8; 4]] {
        self.pixmap_mut().data_as_u8_slice_mut().as_chunks_mut().0
    }

    /// Not premultiplied.
    pub(super) fn to_rgba(&self) -> Vec<u8> {
        self.premultiplied().iter().copied().map(unpremultiply).collect::<Vec<_>>().into_flattened()
    }

    /// With half as many pixels a side, each the mean of four.
    pub(crate) fn halved(&self) -> Option<Bitmap> {
        let mut half = Bitmap::blank((self.size() / 2.0).floor())?;
        let (wide, narrow) = (self.width(), half.width());
        for (row, above) in half.premultiplied_mut().chunks_mut(narrow).zip(self.premultiplied().chunks(wide * 2)) {
            for (x, pixel) in row.iter_mut().enumerate() {
                let sum = |channel: usize| -> u16 {
                    [0, 1, wide, wide + 1].iter().map(|step| u16::from(above[x * 2 + step][channel])).sum()
                };
                *pixel = std::array::from_fn(|channel| ((sum(channel) + 2) / 4) as u8);
            }
        }
        Some(half)
    }

    /// Returns the file, or why there is none. JPEG has black in the place of transparency.
    pub fn encode(&self, encoding: Encoding) -> Result<Vec<u8>, String> {
        let (mut file, width, height) = (Vec::new(), self.0.width().into(), self.0.height().into());
        let straight = self.0.may_have_transparency().then(|| self.to_rgba());
        let rgba = straight.as_deref().unwrap_or(self.0.data_as_u8_slice());
        match encoding {
            Encoding::Png => {
                png::PngEncoder::new_with_quality(&mut file, png::CompressionType::Fast, png::FilterType::Up)
                    .write_image(rgba, width, height, ExtendedColorType::Rgba8)
            }
            Encoding::WebP => {
                WebPEncoder::new_lossless(&mut file).write_image(rgba, width, height, ExtendedColorType::Rgba8)
            }
            Encoding::Jpeg { quality } => {
                let opaque: Vec<[u8; 3]> = self.premultiplied().iter().map(|&[rgb @ .., _]| rgb).collect();
                let encoder = JpegEncoder::new_with_quality(&mut file, quality.clamp(1, 100));
                encoder.write_image(opaque.as_flattened(), width, height, ExtendedColorType::Rgb8)
            }
        }
        .map_err(|error| error.to_string())?;
        Ok(file)
    }
}

fn decoder(file: &[u8]) -> Option<impl ImageDecoder> {
    image::ImageReader::new(Cursor::new(file)).with_guessed_format().ok()?.into_decoder().ok()
}

/// The product of two fractions of 255.
pub(super) fn times(a: u8, b: u8) -> u8 {
    ((u16::from(a) * u16::from(b) + 127) / 255) as u8
}

pub(super) fn premultiply([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    [times(red, alpha), times(green, alpha), times(blue, alpha), alpha]
}

pub(super) fn unpremultiply(pixel: [u8; 4]) -> [u8; 4] {
    let [red, green, blue, alpha @ 1..=254] = pixel else { return pixel };
    let divide = |channel: u8| ((u16::from(channel) * 255 + u16::from(alpha) / 2) / u16::from(alpha)).min(255) as u8;
    [divide(red), divide(green), divide(blue), alpha]
}
