//! <https://drafts.csswg.org/web-animations-1/#animation-effects>, in milliseconds.

use cssparser::Parser;
use style::parser::Parse;
use style::values::computed::easing::TimingFunction;
use style::values::generics::easing::BeforeFlag;
use style::values::specified;
use style_traits::ToCss;

use crate::css::syntax::context;
use crate::prelude::*;

#[derive(Enumeration, Clone, Copy, PartialEq, Default)]
pub enum FillMode {
    None,
    Forwards,
    Backwards,
    Both,
    #[default]
    Auto,
}

#[derive(Enumeration, Clone, Copy, PartialEq, Default)]
pub enum PlaybackDirection {
    #[default]
    Normal,
    Reverse,
    Alternate,
    AlternateReverse,
}

/// `None` is linear.
#[derive(Clone, Default)]
pub struct Easing(Option<TimingFunction>);

impl Easing {
    pub fn parse(text: &str) -> Result<Easing> {
        let parsed = Parser::new(text).parse_entirely(|input| specified::TimingFunction::parse(&context(), input));
        let parsed = parsed.map_err(|_| Throw::type_error(format!("'{text}' is not a valid value for easing")))?;
        Ok(Easing(Some(parsed.to_computed_value_without_context())))
    }

    pub fn apply(&self, progress: f64) -> f64 {
        self.0.as_ref().map_or(progress, |function| function.calculate_output(progress, BeforeFlag::Unset, 1e-6))
    }

    pub fn text(&self) -> String {
        self.0.as_ref().map_or_else(|| "linear".into(), ToCss::to_css_string)
    }
}

#[derive(Clone, Default)]
pub struct Timing {
    pub delay: f64,
    pub end_delay: f64,
    pub fill: FillMode,
    pub iteration_start: f64,
    pub iterations: f64,
    /// `None` is `auto`.
    pub duration: Option<f64>,
    pub direction: PlaybackDirection,
    pub easing: Easing,
}

#[derive(Dictionary, Default)]
pub struct OptionalEffectTiming {
    delay: Option<f64>,
    end_delay: Option<f64>,
    fill: Option<FillMode>,
    iteration_start: Option<f64>,
    iterations: Option<f64>,
    pub duration: Option<Either<f64, String>>,
    direction: Option<PlaybackDirection>,
    easing: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Phase {
    #[default]
    Idle,
    Before,
    Active,
    After,
}

/// Where an effect stands at one time.
#[derive(Clone, Copy, PartialEq, Default)]
pub struct Position {
    pub phase: Phase,
    pub iteration: f64,
    /// Within the iteration, before direction and easing.
    pub progress: f64,
    pub is_reversed: bool,
    pub is_in_effect: bool,
}

impl Timing {
    pub fn once() -> Timing {
        Timing { iterations: 1.0, ..Timing::default() }
    }

    pub fn updated(&self, with: OptionalEffectTiming) -> Result<Timing> {
        let duration = match with.duration {
            None => self.duration,
            Some(Either::Left(duration)) => Some(duration),
            Some(Either::Right(text)) => (text != "auto").then_some(f64::NAN),
        };
        let timing = Timing {
            delay: with.delay.unwrap_or(self.delay),
            end_delay: with.end_delay.unwrap_or(self.end_delay),
            fill: with.fill.unwrap_or(self.fill),
            iteration_start: with.iteration_start.unwrap_or(self.iteration_start),
            iterations: with.iterations.unwrap_or(self.iterations),
            duration,
            direction: with.direction.unwrap_or(self.direction),
            easing: with.easing.map_or(Ok(self.easing.clone()), |text| Easing::parse(&text))?,
        };
        let is_valid = [timing.delay, timing.end_delay, timing.iteration_start].iter().all(|time| time.is_finite())
            && [timing.iteration_start, timing.iterations, timing.length()].iter().all(|&number| number >= 0.0);
        if is_valid { Ok(timing) } else { Err(Throw::type_error("The timing has a negative or non-finite number.")) }
    }

    /// Of one iteration.
    pub fn length(&self) -> f64 {
        self.duration.unwrap_or(0.0)
    }

    pub fn active_duration(&self) -> f64 {
        if self.length() == 0.0 || self.iterations == 0.0 { 0.0 } else { self.length() * self.iterations }
    }

    pub fn end(&self) -> f64 {
        (self.delay + self.active_duration() + self.end_delay).max(0.0)
    }

    /// The first time after `time` at which an iteration or a phase begins or ends.
    pub fn next_edge(&self, time: f64) -> f64 {
        let iteration = ((time - self.delay) / self.length() + self.iteration_start).floor();
        let next_iteration = self.delay + (iteration + 1.0 - self.iteration_start) * self.length();
        let edges = [self.delay, next_iteration, self.delay + self.active_duration(), self.end()];
        edges.into_iter().filter(|&edge| edge > time).fold(f64::INFINITY, f64::min)
    }

    pub fn position(&self, time: Option<f64>, is_backward: bool) -> Position {
        let Some(time) = time else { return Position::default() };
        let [start, end] = [0.0, self.active_duration()].map(|edge| (self.delay + edge).clamp(0.0, self.end()));
        let (phase, is_in_effect) = if time < start || is_backward && time == start {
            (Phase::Before, matches!(self.fill, FillMode::Backwards | FillMode::Both))
        } else if time > end || !is_backward && time == end {
            (Phase::After, matches!(self.fill, FillMode::Forwards | FillMode::Both))
        } else {
            (Phase::Active, true)
        };
        let active = (time - self.delay).clamp(0.0, self.active_duration());
        let is_over = phase != Phase::Before && active == self.active_duration();
        let passed = if is_over {
            self.iterations
        } else if active == 0.0 {
            0.0
        } else {
            active / self.length()
        };
        let overall = self.iteration_start + passed;
        let (iteration, progress) = match if overall.is_finite() { overall.fract() } else { 0.0 } {
            0.0 if is_over && self.iterations != 0.0 => (overall - 1.0, 1.0),
            progress => (overall.floor(), progress),
        };
        let is_reversed = match self.direction {
            PlaybackDirection::Normal => false,
            PlaybackDirection::Reverse => true,
            PlaybackDirection::Alternate => iteration % 2.0 == 1.0,
            PlaybackDirection::AlternateReverse => iteration % 2.0 == 0.0,
        };
        Position { phase, iteration, progress, is_reversed, is_in_effect }
    }

    /// <https://drafts.csswg.org/web-animations-1/#transformed-progress>
    pub fn output(&self, at: Position) -> Option<f64> {
        at.is_in_effect.then(|| self.easing.apply(if at.is_reversed { 1.0 - at.progress } else { at.progress }))
    }
}
