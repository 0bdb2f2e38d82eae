//! Decoded images.

use std::cell::OnceCell;

use kurbo::{Affine, Rect, Size};
use peniko::{Fill, ImageQuality, ImageSampler};
use tine_dom::ns;
use usvg::roxmltree::ParsingOptions;

use crate::boxes::NaturalSize;
use crate::scene::{Bitmap, Brush, Clip, Effects, Scene, Surface, onto, scale_of};

/// What `Content::Picture` holds.
pub struct Picture {
    pub(crate) natural: NaturalSize,
    source: Source,
    /// Whether script must not learn its pixels.
    pub is_cross_origin: bool,
}

enum Source {
    /// Pixels are decoded when they are first drawn.
    Raster {
        file: Vec<u8>,
        pixels: OnceCell<Option<Bitmap>>,
    },
    Vector(Box<usvg::Tree>),
    Live(Surface),
}

impl From<Surface> for Picture {
    fn from(surface: Surface) -> Picture {
        Picture::new(surface.size(), Source::Live(surface))
    }
}

impl From<Bitmap> for Picture {
    fn from(bitmap: Bitmap) -> Picture {
        Picture::new(bitmap.size(), Source::Raster { file: Vec::new(), pixels: Some(bitmap).into() })
    }
}

impl Picture {
    fn new(size: Size, source: Source) -> Picture {
        Picture {
            natural: NaturalSize::with_ratio(size.width as f32, size.height as f32),
            source,
            is_cross_origin: false,
        }
    }

    /// Reads a PNG, JPEG, GIF, WebP or SVG file, which has `density` pixels for each CSS pixel.
    pub fn decode(file: &[u8], is_svg: bool, density: f32) -> Option<Picture> {
        if is_svg {
            let text = String::from_utf8_lossy(file);
            let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
            let document = usvg::roxmltree::Document::parse_with_options(&text, options).ok()?;
            // The library takes a file without the namespace too, which a browser does not.
            let root = Some(document.root_element()).filter(|root| root.tag_name().namespace() == Some(&ns!(svg)))?;
            let tree = crate::svg::parse(&text)?;
            let mut picture = Picture::new(vector_size(&tree), Source::Vector(Box::new(tree)));
            let has_length = |name| root.attribute(name).is_some_and(|length| !length.contains('%'));
            if !has_length("width") && !has_length("height") {
                let ratio = picture.natural.ratio.filter(|_| root.has_attribute("viewBox"));
                picture.natural = NaturalSize { ratio, ..NaturalSize::default() };
            }
            return Some(picture);
        }
        let size = Bitmap::size_of_file(file)? / f64::from(density);
        Some(Picture::new(size, Source::Raster { file: file.into(), pixels: OnceCell::new() }))
    }

    /// In CSS pixels, with the default object size standing in for what it lacks.
    pub fn size(&self) -> Size {
        self.size_in(Size::new(300.0, 150.0))
    }

    /// <https://drafts.csswg.org/css-images/#default-sizing>, where no size is specified.
    pub fn size_in(&self, area: Size) -> Size {
        match self.natural {
            _ if let Source::Live(surface) = &self.source => surface.size(),
            NaturalSize { width: Some(width), height: Some(height), .. } => Size::new(width.into(), height.into()),
            NaturalSize { ratio: Some(ratio), .. } => {
                Size::new(ratio.into(), 1.0) * area.height.min(area.width / f64::from(ratio))
            }
            _ => area,
        }
    }

    /// Its pixels as they are now. An SVG gets one for each CSS pixel.
    pub fn bitmap(&self) -> Option<Bitmap> {
        match &self.source {
            Source::Raster { file, pixels } => pixels.get_or_init(|| Bitmap::decode(file)).clone(),
            Source::Live(surface) => surface.snapshot(),
            Source::Vector(_) => {
                let (mut scene, area) = (Scene::default(), self.size().round().to_rect());
                self.draw(&mut scene, Affine::IDENTITY, [area; 2], ImageQuality::Medium);
                scene.render(area)
            }
        }
    }

    /// Lays the picture over `whole`, and draws what falls in `part`.
    pub fn draw(&self, scene: &mut Scene, transform: Affine, [whole, part]: [Rect; 2], quality: ImageQuality) {
        if whole.is_zero_area() {
        } else if let Source::Vector(tree) = &self.source {
            let clip = Effects::clip(Clip::new(&part, transform, Fill::NonZero));
            scene.group(clip, |scene| scene.add_svg(tree, transform * onto(vector_size(tree), whole)));
        } else if let Some(mut bitmap) = self.bitmap() {
            // Interpolation alone would skip most pixels of a picture that is much reduced.
            while quality == ImageQuality::High
                && scale_of(transform * onto(bitmap.size(), whole)) <= 0.5
                && let Some(half) = bitmap.halved()
            {
                bitmap = half;
            }
            let quality = if quality == ImageQuality::Low { quality } else { ImageQuality::Medium };
            let space = onto(bitmap.size(), whole);
            scene.fill(&part, transform, Brush::Image(bitmap, ImageSampler::default().with_quality(quality), space));
        }
    }
}

fn vector_size(tree: &usvg::Tree) -> Size {
    Size::new(tree.size().width().into(), tree.size().height().into())
}
