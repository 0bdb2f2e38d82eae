//! <https://drafts.fxtf.org/filter-effects/#filter-functions>

use kurbo::{Rect, Vec2};
use peniko::Color;
use style::values::computed;

use super::Bitmap;
use super::bitmap::{premultiply, times, unpremultiply};

const MAX_DEVIATION: f64 = 160.0;
/// Each shadow doubles the work of those before it, so later ones are left out.
const MAX_SHADOWS: usize = 6;

#[derive(Clone, Copy)]
pub enum Filter {
    /// With its standard deviation.
    Blur(f64),
    Shadow {
        offset: Vec2,
        deviation: f64,
        color: Color,
    },
    /// Gives red, green, blue and alpha from those and 1.
    Matrix([[f32; 5]; 4]),
    /// Turns brightness into alpha.
    Luminance,
}

const LUMINANCE: [f32; 3] = [0.2126, 0.7152, 0.0722];
const IDENTITY: [[f32; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
const SEPIA: [[f32; 3]; 3] = [[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]];
const HUE_SINES: [[f32; 3]; 3] = [[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]];

impl Filter {
    /// `scale` takes its lengths to those of the scene.
    pub fn from_css(filter: &computed::Filter, scale: f64, resolve: impl Fn(&computed::Color) -> Color) -> Filter {
        use style::values::generics::effects::Filter::*;
        let length = |length: computed::Length| f64::from(length.px()) * scale;
        match filter {
            Blur(deviation) => Filter::Blur(length(deviation.0)),
            Brightness(amount) => Filter::linear(amount.0, 0.0, 1.0),
            Contrast(amount) => Filter::linear(amount.0, 0.5 - amount.0 / 2.0, 1.0),
            Invert(amount) => Filter::linear(1.0 - 2.0 * amount.0, amount.0, 1.0),
            Opacity(amount) => Filter::linear(1.0, 0.0, amount.0),
            Grayscale(amount) => Filter::saturate(1.0 - amount.0),
            Saturate(amount) => Filter::saturate(amount.0),
            Sepia(amount) => Filter::sum(&[(IDENTITY, 1.0 - amount.0), (SEPIA, amount.0)]),
            HueRotate(angle) => Filter::rotate_hue(angle.radians()),
            DropShadow(shadow) => Filter::Shadow {
                offset: Vec2::new(length(shadow.horizontal), length(shadow.vertical)),
                deviation: length(shadow.blur.0),
                color: resolve(&shadow.color),
            },
            Url(never) => match *never {},
        }
    }

    fn linear(slope: f32, lift: f32, alpha: f32) -> Filter {
        let z = 0.0;
        Filter::Matrix([[slope, z, z, z, lift], [z, slope, z, z, lift], [z, z, slope, z, lift], [z, z, z, alpha, z]])
    }

    /// A weighted sum of matrices for the colours alone.
    fn sum(terms: &[([[f32; 3]; 3], f32)]) -> Filter {
        let entry = |row: usize, column: usize| match (row, column) {
            (..3, ..3) => terms.iter().map(|(matrix, weight)| matrix[row][column] * weight).sum(),
            _ => f32::from(row == column),
        };
        Filter::Matrix(std::array::from_fn(|row| std::array::from_fn(|column| entry(row, column))))
    }

    pub(super) fn saturate(amount: f32) -> Filter {
        Filter::sum(&[(IDENTITY, amount), ([LUMINANCE; 3], 1.0 - amount)])
    }

    pub(super) fn rotate_hue(radians: f32) -> Filter {
        Filter::sum(&[(IDENTITY, radians.cos()), ([LUMINANCE; 3], 1.0 - radians.cos()), (HUE_SINES, radians.sin())])
    }

    /// Where the result may be, given where the source is.
    pub(crate) fn spread(&self, bounds: Rect) -> Rect {
        match *self {
            Filter::Blur(deviation) => with_margin(bounds, deviation),
            Filter::Shadow { offset, deviation, .. } => bounds.union(with_margin(bounds + offset, deviation)),
            _ => bounds,
        }
    }
}

fn with_margin(area: Rect, deviation: f64) -> Rect {
    let margin = (deviation.min(MAX_DEVIATION) * 3.0).ceil();
    area.inflate(margin, margin)
}

/// An area, in whole pixels, of what `source` draws after filtering.
pub(super) fn apply(filters: &[Filter], area: Rect, source: &dyn Fn(Rect) -> Option<Bitmap>) -> Option<Bitmap> {
    let Some((last, earlier)) = filters.split_last() else { return source(area) };
    let blurred = |area: Rect, deviation: f64| {
        let mut wide = apply(earlier, with_margin(area, deviation), source)?;
        blur(&mut wide, deviation.min(MAX_DEVIATION));
        crop(&wide, with_margin(area, deviation), area)
    };
    let recolored = |change: &dyn Fn([u8; 4]) -> [u8; 4]| {
        let mut bitmap = apply(earlier, area, source)?;
        bitmap.premultiplied_mut().iter_mut().filter(|pixel| pixel[3] > 0).for_each(|pixel| *pixel = change(*pixel));
        Some(bitmap)
    };
    match *last {
        Filter::Blur(deviation) => blurred(area, deviation),
        Filter::Shadow { offset, deviation, color } => {
            let mut front = apply(earlier, area, source)?;
            if earlier.iter().filter(|filter| matches!(filter, Filter::Shadow { .. })).count() < MAX_SHADOWS {
                let (back, tint) = (blurred(area - offset.round(), deviation)?, color.premultiply().to_rgba8());
                for (pixel, cast) in front.premultiplied_mut().iter_mut().zip(back.premultiplied()) {
                    let (share, tint) = (times(cast[3], 255 - pixel[3]), tint.to_u8_array());
                    *pixel = std::array::from_fn(|channel| pixel[channel].saturating_add(times(tint[channel], share)));
                }
            }
            Some(front)
        }
        Filter::Matrix(rows) => recolored(&|pixel| {
            let [red, green, blue, alpha] = unpremultiply(pixel).map(f32::from);
            premultiply(rows.map(|row| {
                (row[0] * red + row[1] * green + row[2] * blue + row[3] * alpha + row[4] * 255.0 + 0.5) as u8
            }))
        }),
        Filter::Luminance => recolored(&|pixel| {
            [0, 0, 0, LUMINANCE.iter().zip(pixel).map(|(share, own)| share * f32::from(own)).sum::<f32>().round() as u8]
        }),
    }
}

/// Another area of a bitmap that shows `from`. Its edges go on for ever.
pub(super) fn crop(bitmap: &Bitmap, from: Rect, to: Rect) -> Option<Bitmap> {
    let mut part = Bitmap::blank(to.size())?;
    let (pixels, width, shift) = (bitmap.premultiplied(), bitmap.width(), to.origin() - from.origin());
    let nearest = |index: usize, shift: f64, count: usize| ((index as f64 + shift) as usize).min(count - 1);
    let columns: Vec<usize> = (0..part.width()).map(|x| nearest(x, shift.x, width)).collect();
    for (y, row) in part.premultiplied_mut().chunks_mut(columns.len()).enumerate() {
        let source = &pixels[nearest(y, shift.y, pixels.len() / width) * width..];
        row.iter_mut().zip(&columns).for_each(|(pixel, &x)| *pixel = source[x]);
    }
    Some(part)
}

/// Three box blurs each way: <https://drafts.fxtf.org/filter-effects/#feGaussianBlurElement>
fn blur(bitmap: &mut Bitmap, deviation: f64) {
    let size = (deviation * 3.0 * std::f64::consts::TAU.sqrt() / 4.0 + 0.5) as usize;
    if size < 2 {
        return;
    }
    let (near, far, width) = ((size - 1) / 2, size / 2, bitmap.width());
    let pixels = bitmap.premultiplied_mut();
    let (height, mut line, mut sums) = (pixels.len() / width, Vec::new(), Vec::new());
    for (count, stride, step, length) in [(height, width, 1, width), (width, 1, width, height)] {
        for start in (0..count).map(|index| index * stride) {
            line.clear();
            line.extend(pixels[start..].iter().step_by(step).take(length));
            for reach in [[near, far], [far, near], [far, far]] {
                box_blur(&mut line, &mut sums, reach);
            }
            pixels[start..].iter_mut().step_by(step).zip(&line).for_each(|(pixel, blurred)| *pixel = *blurred);
        }
    }
}

fn box_blur(line: &mut [[u8; 4]], sums: &mut Vec<[u32; 4]>, [before, after]: [usize; 2]) {
    let mut sum = [0; 4];
    sums.clear();
    sums.push(sum);
    for &[red, green, blue, alpha] in &*line {
        sum = [sum[0] + red as u32, sum[1] + green as u32, sum[2] + blue as u32, sum[3] + alpha as u32];
        sums.push(sum);
    }
    let (share, last) = (1.0 / (before + after + 1) as f32, line.len());
    for (index, pixel) in line.iter_mut().enumerate() {
        let (low, high) = (sums[index.saturating_sub(before)], sums[last.min(index + after + 1)]);
        let mean = |channel: usize| ((high[channel] - low[channel]) as f32 * share + 0.5) as u8;
        *pixel = [mean(0), mean(1), mean(2), mean(3)];
    }
}
