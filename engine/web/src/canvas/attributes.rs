//! The attributes of a 2D context. One that is given an invalid value keeps the one that it has.

use kurbo::{Cap, Join};
use peniko::{BlendMode, Compose, ImageQuality};
use style::parser::Parse;
use style::values::specified;
use tine_layout::scene::{Filter, mix_named};
use tine_layout::srgb;

use super::context::{Context2D, State};
use super::styles::{color_text, parse_color};
use super::text::{CanvasDirection, CanvasFontKerning, CanvasTextAlign, CanvasTextBaseline, Spacing};
use crate::css::syntax::context;
use crate::prelude::*;

#[derive(Enumeration, Clone, Copy, PartialEq)]
pub(super) enum ImageSmoothingQuality {
    Low,
    Medium,
    High,
}

const CAPS: [(&str, Cap); 3] = [("butt", Cap::Butt), ("round", Cap::Round), ("square", Cap::Square)];
const JOINS: [(&str, Join); 3] = [("bevel", Join::Bevel), ("miter", Join::Miter), ("round", Join::Round)];

#[rustfmt::skip]
const OPERATORS: [(&str, Compose); 12] = [
    ("source-over", Compose::SrcOver), ("source-in", Compose::SrcIn), ("source-out", Compose::SrcOut),
    ("source-atop", Compose::SrcAtop), ("destination-over", Compose::DestOver), ("destination-in", Compose::DestIn),
    ("destination-out", Compose::DestOut), ("destination-atop", Compose::DestAtop), ("lighter", Compose::Plus),
    ("copy", Compose::Copy), ("xor", Compose::Xor), ("clear", Compose::Clear),
];

fn named<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

fn name_of<T: PartialEq>(table: &[(&'static str, T)], value: T) -> Option<&'static str> {
    table.iter().find(|entry| entry.1 == value).map(|entry| entry.0)
}

fn operation(name: &str) -> Option<BlendMode> {
    named(&OPERATORS, name).map(Into::into).or_else(|| mix_named(name).map(Into::into))
}

fn parse_filters(text: &str) -> Option<Rc<[Filter]>> {
    let (mut input, mut filters) = (cssparser::Parser::new(text), Vec::new());
    while text != "none" && (filters.is_empty() || !input.is_exhausted()) {
        let filter = specified::Filter::parse(&context(), &mut input).ok()?.to_computed_value_without_context().ok()?;
        filters.push(Filter::from_css(&filter, 1.0, |color| {
            srgb(color.resolve_to_absolute(&style::color::AbsoluteColor::BLACK))
        }));
    }
    Some(filters.into())
}

fn finite(number: f64) -> Option<f64> {
    Some(number).filter(|number| number.is_finite())
}

fn positive(number: f64) -> Option<f64> {
    finite(number).filter(|&number| number > 0.0)
}

impl State {
    pub(super) fn quality(&self) -> ImageQuality {
        match (self.smooths, self.smoothing) {
            (false, _) => ImageQuality::Low,
            (true, ImageSmoothingQuality::Low) => ImageQuality::Medium,
            (true, _) => ImageQuality::High,
        }
    }
}

/// Each line is `name: the value to show, |argument| the value to keep, if it is valid => where to keep it;`.
macro_rules! attributes {
    (|$this:ident, $state:ident| { $($name:ident: $shown:expr, |$given:ident: $type:ty| $kept:expr => $place:expr;)* }) => {
        extend!(Context2D, |members| {$(
            members.getter(stringify!($name), |call| {
                let $this = call.this::<Context2D>()?;
                let $state = $this.state.borrow();
                let _ = &$state;
                Ok($shown.to_js(call.realm()))
            });
            members.setter(stringify!($name), |call| {
                let ($this, $given) = (call.this::<Context2D>()?, call.convert::<$type>(0)?);
                if let Some(kept) = $kept {
                    let mut $state = $this.state.borrow_mut();
                    $place = kept;
                }
                Ok(())
            });
        )*});
    };
}

attributes!(|this, state| {
    fillStyle: state.fill.clone(), |given: super::styles::GivenStyle| this.accept(given) => state.fill;
    strokeStyle: state.stroke.clone(), |given: super::styles::GivenStyle| this.accept(given) => state.stroke;
    globalAlpha: state.alpha, |alpha: f64| (0.0..=1.0).contains(&alpha).then_some(alpha) => state.alpha;
    globalCompositeOperation: state.operation.0,
        |name: String| operation(&name).map(|mode| (name.into(), mode)) => state.operation;
    filter: state.filter.0, |text: String| parse_filters(&text).map(|list| (text.into(), list)) => state.filter;
    imageSmoothingEnabled: state.smooths, |is_on: bool| Some(is_on) => state.smooths;
    imageSmoothingQuality: state.smoothing, |name: String| ImageSmoothingQuality::parse(&name) => state.smoothing;
    shadowColor: color_text(state.shadow_color), |text: String| parse_color(&text, this.element()) => state.shadow_color;
    shadowBlur: state.shadow_blur, |blur: f64| finite(blur).filter(|&blur| blur >= 0.0) => state.shadow_blur;
    shadowOffsetX: state.shadow_offset.x, |offset: f64| finite(offset) => state.shadow_offset.x;
    shadowOffsetY: state.shadow_offset.y, |offset: f64| finite(offset) => state.shadow_offset.y;
    lineWidth: state.pen.width, |width: f64| positive(width) => state.pen.width;
    miterLimit: state.pen.miter_limit, |limit: f64| positive(limit) => state.pen.miter_limit;
    lineDashOffset: state.pen.dash_offset, |offset: f64| finite(offset) => state.pen.dash_offset;
    lineJoin: name_of(&JOINS, state.pen.join), |name: String| named(&JOINS, &name) => state.pen.join;
    lineCap: name_of(&CAPS, state.pen.start_cap),
        |name: String| named(&CAPS, &name).map(|cap| this.state.borrow().pen.clone().with_caps(cap)) => state.pen;
    font: state.text.font().text.as_str(), |text: String| this.parse_font(text).map(Some) => state.text.font;
    textAlign: state.text.align, |name: String| CanvasTextAlign::parse(&name) => state.text.align;
    textBaseline: state.text.baseline, |name: String| CanvasTextBaseline::parse(&name) => state.text.baseline;
    direction: if this.is_rtl() { "rtl" } else { "ltr" },
        |name: String| CanvasDirection::parse(&name) => state.text.direction;
    fontKerning: state.text.kerning, |name: String| CanvasFontKerning::parse(&name) => state.text.kerning;
    letterSpacing: state.text.letter_spacing.text(), |text: String| Spacing::parse(&text) => state.text.letter_spacing;
    wordSpacing: state.text.word_spacing.text(), |text: String| Spacing::parse(&text) => state.text.word_spacing;
});

#[interface]
impl Context2D {
    fn set_line_dash(&self, lengths: Vec<f64>) {
        if lengths.iter().all(|length| (0.0..f64::INFINITY).contains(length)) {
            self.state.borrow_mut().pen.dash_pattern = lengths.repeat(1 + lengths.len() % 2).into();
        }
    }

    fn get_line_dash(&self) -> Vec<f64> {
        self.state.borrow().pen.dash_pattern.to_vec()
    }
}
