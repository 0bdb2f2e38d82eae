//! <https://drafts.csswg.org/web-animations-1/#processing-a-keyframes-argument>, and the values between keyframes.

use style::properties::animated_properties::{AnimationValue, AnimationValueMap};
use style::properties::{ComputedValues, OwnedPropertyDeclarationId};
use style::values::animated::{Animate, Procedure};

use super::timing::Easing;
use crate::css::declaration::{camel_case, property_named};
use crate::css::syntax::read;
use crate::prelude::*;

/// How a value meets the one below it. `Auto` leaves the choice to the effect.
#[derive(Enumeration, Clone, Copy, Default, PartialEq)]
pub enum Composite {
    #[default]
    Auto,
    Replace,
    Add,
    Accumulate,
}

#[derive(Clone, Default)]
pub struct Keyframe {
    composite: Composite,
    offset: Option<f64>,
    computed_offset: f64,
    easing: Easing,
    /// Each property's name in CSS, and its value.
    values: Vec<(String, String)>,
}

fn css_name(attribute: &str) -> Option<String> {
    let dashed = |c: char| c.is_ascii_uppercase().then_some('-').into_iter().chain([c.to_ascii_lowercase()]);
    let name = match attribute {
        "offset" | "float" => return None,
        "cssFloat" => "float".into(),
        custom if custom.starts_with("--") => custom.into(),
        _ if attribute.contains('-') => return None,
        _ => attribute.chars().flat_map(dashed).collect::<String>(),
    };
    property_named(&name).map(|_| name)
}

fn properties<T: FromJs>(realm: Realm, source: Object) -> Result<Vec<(String, T)>> {
    let named = source.keys(realm)?.into_iter().filter_map(|key| Some((css_name(&key)?, key)));
    named.map(|(name, key)| Ok((name, T::from_js(realm, source.get_key(realm, Value::string(&key))?)?))).collect()
}

fn as_list<T>(value: Either<Vec<T>, T>) -> Vec<T> {
    match value {
        Either::Left(list) => list,
        Either::Right(one) => vec![one],
    }
}

fn from_list(realm: Realm, list: Object) -> Result<Vec<Keyframe>> {
    let one = |item: Nullable<Held<Object>>| {
        let Some(source) = item.0.map(|item| item.get()) else { return Ok(Keyframe::default()) };
        let composite = source.get::<Option<_>>(realm, "composite")?.unwrap_or_default();
        let easing = source.get::<Option<String>>(realm, "easing")?.map(|text| Easing::parse(&text)).transpose()?;
        let (offset, values) = (source.get::<Nullable<f64>>(realm, "offset")?.0, properties(realm, source)?);
        Ok(Keyframe { composite, offset, computed_offset: 0.0, easing: easing.unwrap_or_default(), values })
    };
    Vec::from_js(realm, list.value())?.into_iter().map(one).collect()
}

/// From an object with a list of values for each property.
fn from_lists(realm: Realm, source: Object) -> Result<Vec<Keyframe>> {
    let mut frames: Vec<Keyframe> = Vec::new();
    for (name, values) in properties::<Either<Vec<String>, String>>(realm, source)? {
        let values = as_list(values);
        for (index, value) in values.iter().enumerate() {
            let at = if values.len() == 1 { 1.0 } else { index as f64 / (values.len() - 1) as f64 };
            let place = frames.binary_search_by(|frame| frame.computed_offset.total_cmp(&at)).unwrap_or_else(|place| {
                frames.insert(place, Keyframe { computed_offset: at, ..Keyframe::default() });
                place
            });
            frames[place].values.push((name.clone(), value.clone()));
        }
    }
    let offsets: Vec<Nullable<f64>> = source.get::<Option<_>>(realm, "offset")?.map(as_list).unwrap_or_default();
    frames.iter_mut().zip(offsets).for_each(|(frame, offset)| frame.offset = offset.0);
    let composites: Vec<Composite> = source.get::<Option<_>>(realm, "composite")?.map(as_list).unwrap_or_default();
    frames.iter_mut().zip(composites.iter().cycle()).for_each(|(frame, composite)| frame.composite = *composite);
    let easings: Vec<String> = source.get::<Option<_>>(realm, "easing")?.map(as_list).unwrap_or_default();
    for (frame, easing) in frames.iter_mut().zip(easings.iter().cycle()) {
        frame.easing = Easing::parse(easing)?;
    }
    Ok(frames)
}

pub fn parse(realm: Realm, source: Option<Object>) -> Result<Vec<Keyframe>> {
    let Some(source) = source else { return Ok(Vec::new()) };
    let mut frames = if source.is_iterable(realm)? { from_list(realm, source)? } else { from_lists(realm, source)? };
    let given = frames.iter().filter_map(|frame| frame.offset);
    if ![0.0].into_iter().chain(given).chain([1.0]).is_sorted() {
        return Err(Throw::type_error("Offsets must be in the range [0,1], and must not decrease."));
    }
    let last = frames.len().saturating_sub(1);
    let mut known = (0, 0.0);
    for index in 0..frames.len() {
        let implied = if index == last { Some(1.0) } else { (index == 0).then_some(0.0) };
        let Some(offset) = frames[index].offset.or(implied) else { continue };
        for (step, between) in frames[known.0..index].iter_mut().enumerate() {
            between.computed_offset = known.1 + (offset - known.1) * step as f64 / (index - known.0) as f64;
        }
        (frames[index].computed_offset, known) = (offset, (index, offset));
    }
    Ok(frames)
}

impl Keyframe {
    pub fn to_object(&self, realm: Realm) -> Object {
        let object = Object::new(realm).with(realm, "offset", self.offset).with(realm, "easing", self.easing.text());
        let object =
            self.values.iter().fold(object.with(realm, "composite", self.composite), |object, (name, value)| {
                object.with(realm, &if name.starts_with("--") { name.clone() } else { camel_case(name) }, value)
            });
        object.with(realm, "computedOffset", self.computed_offset)
    }
}

/// The keyframes of one property, from 0 to 1.
pub struct Track {
    /// What lies below it, unless an earlier animation does.
    base: AnimationValue,
    points: Vec<Point>,
}

struct Point {
    offset: f64,
    easing: Easing,
    /// `None` for an end that the keyframes leave out.
    value: Option<(AnimationValue, Composite)>,
}

/// `style` gives the values that the first and last keyframes leave out.
pub fn tracks(frames: &[Keyframe], element: NodeId, style: &ComputedValues) -> Vec<Track> {
    let mut tracks = rustc_hash::FxHashMap::<OwnedPropertyDeclarationId, Vec<_>>::default();
    for frame in frames {
        let css: String = frame.values.iter().map(|(name, value)| format!("{name}:{value};")).collect();
        let block = dom().parse_declarations(element, &css);
        let Some(computed) = dom().style_from_declarations(element, style, block.clone()) else { continue };
        read(&block, |block| {
            for id in block.declarations().iter().map(|declaration| declaration.id().to_physical(style.writing_mode)) {
                let value = AnimationValue::from_computed_values(id, &computed).filter(|_| id.is_animatable());
                tracks.entry(id.to_owned()).or_default().extend(value.map(|value| Point {
                    offset: frame.computed_offset,
                    easing: frame.easing.clone(),
                    value: Some((value, frame.composite)),
                }));
            }
        });
    }
    let complete = |(id, mut points): (OwnedPropertyDeclarationId, Vec<Point>)| {
        let neutral = |offset| Point { offset, easing: Easing::default(), value: None };
        if points.first()?.offset > 0.0 {
            points.insert(0, neutral(0.0));
        }
        if points.last()?.offset < 1.0 {
            points.push(neutral(1.0));
        }
        Some(Track { base: AnimationValue::from_computed_values(id.as_borrowed(), style)?, points })
    };
    tracks.into_iter().filter_map(complete).collect()
}

impl Point {
    fn on_top_of(&self, below: &AnimationValue, default: Composite) -> AnimationValue {
        let Some((value, own)) = &self.value else { return below.clone() };
        let combined = match if *own == Composite::Auto { default } else { *own } {
            Composite::Add => below.animate(value, Procedure::Add),
            Composite::Accumulate => below.animate(value, Procedure::Accumulate { count: 1 }),
            Composite::Auto | Composite::Replace => Err(()),
        };
        combined.unwrap_or_else(|()| value.clone())
    }
}

impl Track {
    pub fn property(&self) -> OwnedPropertyDeclarationId {
        self.base.id().to_owned()
    }

    pub fn sample(&self, progress: f64, composite: Composite, into: &mut AnimationValueMap) {
        let index = self.points.partition_point(|point| point.offset <= progress).clamp(1, self.points.len() - 1);
        let (start, end) = (&self.points[index - 1], &self.points[index]);
        let progress = match end.offset - start.offset {
            0.0 => f64::from(progress >= end.offset),
            span => start.easing.apply((progress - start.offset) / span),
        };
        let [from, to] =
            [start, end].map(|point| point.on_top_of(into.get(&self.property()).unwrap_or(&self.base), composite));
        let value = from.animate(&to, Procedure::Interpolate { progress });
        into.insert(self.property(), value.unwrap_or(if progress < 0.5 { from } else { to }));
    }
}
