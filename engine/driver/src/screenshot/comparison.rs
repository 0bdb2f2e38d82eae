//! Counts the pixels in which two pictures differ, as <https://github.com/mapbox/pixelmatch> defines that. Its Rust port
//! is not kept up.

use std::io::Cursor;

use image::{ImageFormat, Rgba, RgbaImage};

use crate::prelude::*;

/// The greatest value of [`distance`].
const MAX_DISTANCE: f64 = 35215.0;
const DEFAULT_THRESHOLD: f64 = 0.2;
const CHANGED: Rgba<u8> = Rgba([255, 0, 0, 255]);
const SMOOTHED: Rgba<u8> = Rgba([255, 255, 0, 255]);

#[derive(serde::Deserialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct Tolerance {
    /// For one pixel's colour, from 0 to 1.
    threshold: Option<f64>,
    max_diff_pixels: Option<f64>,
    max_diff_pixel_ratio: Option<f64>,
}

pub struct Difference {
    pub message: String,
    /// A PNG file that marks the pixels.
    pub picture: Vec<u8>,
}

/// Brightness and the two colour axes of YIQ, for a pixel on white.
fn yiq(&Rgba([red, green, blue, alpha]): &Rgba<u8>) -> [f64; 3] {
    let [r, g, b] = [red, green, blue].map(|channel| 255.0 + (f64::from(channel) - 255.0) * f64::from(alpha) / 255.0);
    [
        0.298_895_31 * r + 0.586_622_47 * g + 0.114_482_23 * b,
        0.595_977_99 * r - 0.274_176_10 * g - 0.321_801_89 * b,
        0.211_470_17 * r - 0.522_617_11 * g + 0.311_146_94 * b,
    ]
}

/// After Kotsarenko and Ramos, "Measuring perceived color difference using YIQ NTSC transmission color space".
fn distance(a: &Rgba<u8>, b: &Rgba<u8>) -> f64 {
    [0.5053, 0.299, 0.1957].iter().zip(yiq(a)).zip(yiq(b)).map(|((weight, a), b)| weight * (a - b).powi(2)).sum()
}

type Place = (u32, u32);

fn neighbours(picture: &RgbaImage, (x, y): Place) -> impl Iterator<Item = Place> {
    let around = |middle: u32, length: u32| middle.saturating_sub(1)..(middle + 2).min(length);
    let places = around(x, picture.width()).flat_map(move |x| around(y, picture.height()).map(move |y| (x, y)));
    places.filter(move |&place| place != (x, y))
}

/// Whether more than two neighbours have a pixel's colour. The picture's edge counts as one.
fn is_flat(picture: &RgbaImage, place @ (x, y): Place) -> bool {
    let is_at_edge = x == 0 || y == 0 || x + 1 == picture.width() || y + 1 == picture.height();
    neighbours(picture, place)
        .filter(|&other| picture[other] == picture[place])
        .nth(if is_at_edge { 1 } else { 2 })
        .is_some()
}

/// Whether a pixel lies on a slope of brightness that ends in an area which is flat in both pictures. After Vyšniauskas,
/// "Anti-aliased pixel and intensity slope detector".
fn is_smoothed(picture: &RgbaImage, other: &RgbaImage, place: Place) -> bool {
    let step = |to: Place| yiq(&picture[to])[0] - yiq(&picture[place])[0];
    let steepest = |sign: f64| {
        let slopes = neighbours(picture, place).filter(|&to| sign * step(to) > 0.0);
        slopes.reduce(|best, to| if sign * step(to) > sign * step(best) { to } else { best })
    };
    let is_plain = |end: Place| [picture, other].iter().all(|own| is_flat(own, end));
    !is_flat(picture, place)
        && steepest(1.0).zip(steepest(-1.0)).is_some_and(|(light, dark)| is_plain(light) || is_plain(dark))
}

impl Tolerance {
    /// `None` if the files show the same, within this tolerance.
    pub(super) fn compare(&self, expected: &[u8], actual: &[u8]) -> Result<Option<Difference>> {
        if expected == actual {
            return Ok(None);
        }
        let format = image::guess_format(actual).unwrap_or(ImageFormat::Png);
        let decode = |file| image::load_from_memory_with_format(file, format).map(image::DynamicImage::into_rgba8);
        let kind = format.extensions_str()[0].to_uppercase();
        let expected = decode(expected).map_err(|_| format!("Could not decode expected image as {kind}."))?;
        let actual = decode(actual).map_err(|error| error.to_string())?;

        let (mut message, (width, height)) = (String::new(), actual.dimensions());
        if expected.dimensions() != (width, height) {
            let (wanted_width, wanted_height) = expected.dimensions();
            message =
                format!("Expected an image {wanted_width}px by {wanted_height}px, received {width}px by {height}px. ");
        }
        let (width, height) = (width.max(expected.width()), height.max(expected.height()));
        let [expected, actual] = [expected, actual].map(|picture| {
            let mut padded = RgbaImage::new(width, height);
            image::imageops::replace(&mut padded, &picture, 0, 0);
            padded
        });

        let (limit, mut count) = (MAX_DISTANCE * self.threshold.unwrap_or(DEFAULT_THRESHOLD).powi(2), 0.0);
        let marked = RgbaImage::from_fn(width, height, |x, y| {
            let (place, old, new) = ((x, y), expected.get_pixel(x, y), actual.get_pixel(x, y));
            if old == new || distance(old, new) <= limit {
                let faint = (255.0 + (yiq(old)[0] - 255.0) / 10.0) as u8;
                Rgba([faint, faint, faint, 255])
            } else if is_smoothed(&expected, &actual, place) || is_smoothed(&actual, &expected, place) {
                SMOOTHED
            } else {
                count += 1.0;
                CHANGED
            }
        });

        let area = f64::from(width) * f64::from(height);
        let allowances = self.max_diff_pixels.into_iter().chain(self.max_diff_pixel_ratio.map(|ratio| ratio * area));
        if count > allowances.reduce(f64::min).unwrap_or(0.0) {
            let ratio = (count / area * 100.0).ceil() / 100.0;
            message += &format!("{count} pixels (ratio {ratio:.2} of all image pixels) are different.");
        }
        if message.is_empty() {
            return Ok(None);
        }
        let mut file = Cursor::new(Vec::new());
        marked.write_to(&mut file, ImageFormat::Png).map_err(|error| error.to_string())?;
        Ok(Some(Difference { message, picture: file.into_inner() }))
    }
}
