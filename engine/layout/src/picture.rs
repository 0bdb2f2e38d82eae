//! Decoded images.

use std::cell::OnceCell;
use std::io::Cursor;
use std::sync::Arc;

use kurbo::Size;
use peniko::{Blob, ImageAlphaType, ImageData, ImageFormat};

use crate::boxes::NaturalSize;

/// What `Content::Picture` holds.
pub struct Picture {
    pub(crate) natural: NaturalSize,
    pub(crate) source: PictureSource,
}

pub(crate) enum PictureSource {
    /// Pixels are decoded when they are first drawn.
    Raster {
        file: Vec<u8>,
        pixels: OnceCell<Option<ImageData>>,
    },
    Vector(Box<usvg::Tree>),
}

fn image_data(width: u32, height: u32, rgba: Vec<u8>) -> Option<ImageData> {
    let fits = (1..=u16::MAX.into()).contains(&width) && (1..=u16::MAX.into()).contains(&height);
    let (data, format, alpha_type) = (Blob::new(Arc::new(rgba)), ImageFormat::Rgba8, ImageAlphaType::Alpha);
    (fits && data.len() == width as usize * height as usize * 4).then_some(ImageData {
        data,
        format,
        alpha_type,
        width,
        height,
    })
}

impl Picture {
    /// Reads a PNG, JPEG, GIF, WebP or SVG file, which has `density` pixels for each CSS pixel.
    pub fn decode(file: &[u8], is_svg: bool, density: f32) -> Option<Picture> {
        if is_svg {
            let text = String::from_utf8_lossy(file);
            let tree = crate::svg::parse(&text)?;
            let mut natural = NaturalSize::with_ratio(tree.size().width(), tree.size().height());
            let root = text.split_once("<svg").and_then(|(_, rest)| rest.split_once('>')).map_or("", |(tag, _)| tag);
            if !root
                .split_ascii_whitespace()
                .any(|part| (part.starts_with("width=") || part.starts_with("height=")) && !part.contains('%'))
            {
                natural =
                    NaturalSize { ratio: natural.ratio.filter(|_| root.contains("viewBox")), ..NaturalSize::default() };
            }
            return Some(Picture { natural, source: PictureSource::Vector(Box::new(tree)) });
        }
        let (width, height) =
            image::ImageReader::new(Cursor::new(file)).with_guessed_format().ok()?.into_dimensions().ok()?;
        let natural = NaturalSize::with_ratio(width as f32 / density, height as f32 / density);
        Some(Picture { natural, source: PictureSource::Raster { file: file.into(), pixels: OnceCell::new() } })
    }

    /// In CSS pixels, with the default object size standing in for what it lacks.
    pub fn size(&self) -> Size {
        self.size_in(Size::new(300.0, 150.0))
    }

    /// <https://drafts.csswg.org/css-images/#default-sizing>, where no size is specified.
    pub(crate) fn size_in(&self, area: Size) -> Size {
        match self.natural {
            NaturalSize { width: Some(width), height: Some(height), .. } => Size::new(width.into(), height.into()),
            NaturalSize { ratio: Some(ratio), .. } => {
                Size::new(ratio.into(), 1.0) * area.height.min(area.width / f64::from(ratio))
            }
            _ => area,
        }
    }

    /// The pixels of a picture that is not an SVG.
    pub fn pixels(&self) -> Option<&ImageData> {
        let PictureSource::Raster { file, pixels } = &self.source else { return None };
        let decode = || {
            let image = image::load_from_memory(file).ok()?.into_rgba8();
            image_data(image.width(), image.height(), image.into_raw())
        };
        pixels.get_or_init(decode).as_ref()
    }
}
