//! `min`, `max` and `step`: <https://html.spec.whatwg.org/#the-min-and-max-attributes>

use super::dates::{self, DAY_MS};
use super::{HTMLInputElement, InputType};
use crate::html::microsyntax::{format_float, parse_valid_float};
use crate::prelude::*;
use crate::webidl::finite;

impl InputType {
    pub(super) fn to_number(self, text: &str) -> Option<f64> {
        match self {
            InputType::Number | InputType::Range => parse_valid_float(text),
            _ if self.is_temporal() => dates::parse(self, text).map(|number| number as f64),
            _ => None,
        }
    }

    pub(super) fn to_text(self, number: f64) -> String {
        if self.is_temporal() { dates::format(self, number) } else { format_float(number) }
    }
}

/// Drops the error that binary arithmetic adds to decimal fractions.
fn tidy(number: f64) -> f64 {
    if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) }
}

/// The numbers that an input allows.
pub struct Scale {
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// `None` for "any".
    pub step: Option<f64>,
    base: f64,
}

impl Scale {
    pub(super) fn is_off_step(&self, number: f64) -> bool {
        let steps = self.step.map_or(0.0, |step| (number - self.base) / step);
        (steps - steps.round()).abs() > f64::from(f32::EPSILON) / 2.0
    }

    /// Moves a number onto a step, in the direction that `round` takes.
    pub(super) fn align(&self, number: f64, round: fn(f64) -> f64) -> f64 {
        let step = self.step.filter(|_| self.is_off_step(number));
        tidy(step.map_or(number, |step| self.base + round(tidy((number - self.base) / step)) * step))
    }

    /// The nearest step within the limits, if there is one.
    pub fn clamp(&self, number: f64) -> f64 {
        let (min, max) = (self.min.unwrap_or(f64::MIN), self.max.unwrap_or(f64::MAX));
        let within = number.min(max).max(min);
        let candidates =
            [|steps: f64| (steps + 0.5).floor(), f64::floor, f64::ceil].map(|round| self.align(within, round));
        candidates.into_iter().find(|aligned| (min..=max).contains(aligned)).unwrap_or(within)
    }
}

impl HTMLInputElement {
    pub fn scale(&self) -> Scale {
        let (dom, kind) = (dom(), self.kind());
        let number = |name| kind.to_number(dom[self.id].attribute(&name)?);
        let (default_step, unit, default_base) = match kind {
            InputType::Date => (1.0, DAY_MS, 0),
            InputType::Week => (1.0, 7 * DAY_MS, -3 * DAY_MS),
            InputType::Time | InputType::DatetimeLocal => (60.0, 1000, 0),
            _ => (1.0, 1, 0),
        };
        let step = dom[self.id].attribute(&local_name!("step")).unwrap_or_default();
        let step = (!step.eq_ignore_ascii_case("any")).then(|| {
            let step = parse_valid_float(step).filter(|&step| step > 0.0).unwrap_or(default_step);
            match kind {
                InputType::Date | InputType::Week | InputType::Month => step.round().max(1.0) * unit as f64,
                InputType::Time | InputType::DatetimeLocal => (step * unit as f64).round().max(1.0),
                _ => step,
            }
        });
        let (mut min, mut max) = (number(local_name!("min")), number(local_name!("max")));
        let base = min.or_else(|| number(local_name!("value"))).unwrap_or(default_base as f64);
        if kind == InputType::Range {
            let low = *min.get_or_insert(0.0);
            max = Some(max.unwrap_or(100.0).max(low));
        }
        Scale { min, max, step, base }
    }

    pub fn number(&self) -> Option<f64> {
        self.kind().to_number(&self.value())
    }

    /// The value that lies `count` steps away, or `None` if the limits leave no room.
    /// <https://html.spec.whatwg.org/#dom-input-stepup>
    pub fn stepped(&self, count: f64) -> Option<String> {
        let (scale, current) = (self.scale(), self.number());
        let lowest = scale.min.map_or(f64::MIN, |min| scale.align(min, f64::ceil));
        let highest = scale.max.map_or(f64::MAX, |max| scale.align(max, f64::floor));
        let (old, step) = (current.unwrap_or(0.0), scale.step.unwrap_or(1.0));
        let start = scale.align(old, if count < 0.0 { f64::ceil } else { f64::floor });
        let new = tidy(start + count * step).min(highest).max(lowest);
        let goes_back = current.is_some() && (new - old) * count < 0.0;
        (lowest <= highest && !goes_back).then(|| self.kind().to_text(new))
    }

    fn step_by(&self, count: f64) -> Result<()> {
        if !self.kind().is_numeric() || self.scale().step.is_none() {
            return Err(Throw::dom("InvalidStateError", "This form element is not steppable."));
        }
        self.stepped(count).into_iter().for_each(|value| self.assign(self.sanitize(&value)));
        Ok(())
    }

    fn has_date(&self) -> bool {
        self.kind().is_temporal() && self.kind() != InputType::DatetimeLocal
    }
}

#[interface]
impl HTMLInputElement {
    #[get]
    fn value_as_number(&self) -> f64 {
        self.number().unwrap_or(f64::NAN)
    }

    #[set]
    fn set_value_as_number(&self, number: f64) -> Result<()> {
        let number = if number.is_nan() { None } else { Some(finite(number)?) };
        if !self.kind().is_numeric() {
            return Err(Throw::dom("InvalidStateError", "This input element does not support Number values."));
        }
        self.assign(self.sanitize(&number.map(|number| self.kind().to_text(number)).unwrap_or_default()));
        Ok(())
    }

    #[get]
    fn value_as_date(&self, realm: Realm) -> Option<Object> {
        let number = self.number().filter(|_| self.has_date())?;
        let is_month = self.kind() == InputType::Month;
        Some(Object::date(realm, if is_month { dates::month_start_ms(number as i64) as f64 } else { number }))
    }

    #[set]
    fn set_value_as_date(&self, realm: Realm, date: Nullable<Object>) -> Result<()> {
        if !self.has_date() {
            return Err(Throw::dom("InvalidStateError", "This input element does not support Date values."));
        }
        let ms = match date.0 {
            Some(date) if date.is_date() => date.value().to_number(realm)?,
            Some(_) => return Err(Throw::type_error("The provided value is not a Date.")),
            None => f64::NAN,
        };
        let counts_months = self.kind() == InputType::Month && ms.is_finite();
        self.set_value_as_number(if counts_months {
            dates::month_of((ms as i64).div_euclid(DAY_MS)) as f64
        } else {
            ms
        })
    }

    fn step_up(&self, count: Option<i32>) -> Result<()> {
        self.step_by(count.unwrap_or(1).into())
    }

    fn step_down(&self, count: Option<i32>) -> Result<()> {
        self.step_by(-f64::from(count.unwrap_or(1)))
    }
}
