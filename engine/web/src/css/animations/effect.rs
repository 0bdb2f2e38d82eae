//! <https://drafts.csswg.org/web-animations-1/#the-keyframeeffect-interface>

use style::properties::OwnedPropertyDeclarationId;
use style::properties::animated_properties::AnimationValueMap;

use super::DocumentTimeline;
use super::animation::Animation;
use super::keyframes::{self, Composite, Keyframe, Track};
use super::timing::{FillMode, OptionalEffectTiming, Position, Timing};
use crate::prelude::*;

#[derive(Native)]
pub struct AnimationEffect {
    pub(super) timing: RefCell<Timing>,
    pub(super) animation: RefCell<Option<Gc<Animation>>>,
}

#[derive(Native)]
pub struct KeyframeEffect {
    base: AnimationEffect,
    pub(super) target: Option<Gc<Element>>,
    pub(super) pseudo: Option<String>,
    composite: Cell<Composite>,
    keyframes: RefCell<Vec<Keyframe>>,
    /// Computed when the effect first shows.
    tracks: RefCell<Option<Vec<Track>>>,
}

#[derive(Dictionary, Default)]
struct KeyframeAnimationOptions {
    base: OptionalEffectTiming,
    composite: Composite,
    id: String,
    pseudo_element: Nullable<String>,
}

type Options = Either<KeyframeAnimationOptions, f64>;

fn to_dictionary(options: Options) -> KeyframeAnimationOptions {
    match options {
        Either::Left(options) => options,
        Either::Right(duration) => {
            let mut options = KeyframeAnimationOptions::default();
            options.base.duration = Some(Either::Left(duration));
            options
        }
    }
}

impl AnimationEffect {
    fn changed(&self) {
        let animation = self.animation.borrow().clone();
        animation.iter().for_each(|animation| Animation::changed(animation, false));
    }
}

#[interface]
impl AnimationEffect {
    fn get_timing(&self, realm: Realm) -> Object {
        let timing = self.timing.borrow();
        Object::new(realm)
            .with(realm, "delay", timing.delay)
            .with(realm, "direction", timing.direction)
            .with(realm, "duration", timing.duration.map_or(Either::Right("auto"), Either::Left))
            .with(realm, "easing", timing.easing.text())
            .with(realm, "endDelay", timing.end_delay)
            .with(realm, "fill", timing.fill)
            .with(realm, "iterationStart", timing.iteration_start)
            .with(realm, "iterations", timing.iterations)
    }

    fn get_computed_timing(&self, realm: Realm) -> Object {
        let (timing, animation) = (self.timing.borrow(), self.animation.borrow());
        let position = animation.as_ref().map(|animation| animation.position()).unwrap_or_default();
        self.get_timing(realm)
            .with(realm, "duration", timing.length())
            .with(realm, "fill", if timing.fill == FillMode::Auto { FillMode::None } else { timing.fill })
            .with(realm, "activeDuration", timing.active_duration())
            .with(realm, "currentIteration", position.is_in_effect.then_some(position.iteration))
            .with(realm, "endTime", timing.end())
            .with(realm, "localTime", animation.as_ref().and_then(|animation| animation.current_time()))
            .with(realm, "progress", timing.output(position))
    }

    fn update_timing(&self, update: OptionalEffectTiming) -> Result<()> {
        let timing = self.timing.borrow().updated(update)?;
        self.timing.replace(timing);
        self.changed();
        Ok(())
    }
}

impl KeyframeEffect {
    pub(super) fn new(target: Option<Gc<Element>>, pseudo: Option<String>, timing: Timing) -> KeyframeEffect {
        let base = AnimationEffect { timing: timing.into(), animation: RefCell::default() };
        KeyframeEffect {
            base,
            target,
            pseudo,
            composite: Composite::Replace.into(),
            keyframes: RefCell::default(),
            tracks: RefCell::default(),
        }
    }

    pub(super) fn needs_tracks(&self) -> bool {
        self.pseudo.is_none() && self.tracks.borrow().is_none() && !self.keyframes.borrow().is_empty()
    }

    /// Reads the target's style, which must be up to date.
    pub(super) fn compute_tracks(&self) {
        let Some(target) = self.target.as_ref().filter(|_| self.needs_tracks()) else { return };
        let style = dom().resolved_style(target.id, None);
        self.tracks.replace(style.map(|style| keyframes::tracks(&self.keyframes.borrow(), target.id, &style)));
    }

    pub(super) fn properties(&self) -> Vec<OwnedPropertyDeclarationId> {
        self.tracks.borrow().iter().flatten().map(Track::property).collect()
    }

    pub(super) fn sample(&self, position: Position, into: &mut AnimationValueMap) {
        if let Some(progress) = self.timing.borrow().output(position) {
            self.tracks.borrow().iter().flatten().for_each(|track| track.sample(progress, self.composite.get(), into));
        }
    }
}

#[interface]
impl KeyframeEffect {
    #[constructor]
    fn construct(
        realm: Realm,
        target: Nullable<Gc<Element>>,
        frames: Nullable<Object>,
        options: Options,
    ) -> Result<KeyframeEffect> {
        let options = to_dictionary(options);
        let effect = KeyframeEffect::new(target.0, options.pseudo_element.0, Timing::once().updated(options.base)?);
        effect.set_composite(options.composite);
        effect.set_keyframes(realm, frames).map(|()| effect)
    }

    #[get]
    fn target(&self) -> Option<&Gc<Element>> {
        self.target.as_ref()
    }

    #[get]
    fn pseudo_element(&self) -> Option<&str> {
        self.pseudo.as_deref()
    }

    #[get]
    fn composite(&self) -> Composite {
        self.composite.get()
    }

    #[set]
    fn set_composite(&self, composite: Composite) {
        if composite != Composite::Auto {
            self.composite.set(composite);
            self.changed();
        }
    }

    fn get_keyframes(&self, realm: Realm) -> Object {
        Object::array(realm, self.keyframes.borrow().iter().map(|frame| Held::new(frame.to_object(realm))))
    }

    fn set_keyframes(&self, realm: Realm, frames: Nullable<Object>) -> Result<()> {
        self.keyframes.replace(keyframes::parse(realm, frames.0)?);
        self.tracks.take();
        self.changed();
        Ok(())
    }
}

#[interface]
impl Element {
    fn animate(this: Gc<Self>, realm: Realm, frames: Nullable<Object>, options: Options) -> Result<Gc<Animation>> {
        let (mut options, timeline) = (to_dictionary(options), DocumentTimeline::of(&this.document()));
        let id = std::mem::take(&mut options.id);
        let effect = KeyframeEffect::construct(realm, Nullable(Some(this)), frames, Either::Left(options))?;
        let animation = Gc::new(Animation::new(timeline, None));
        animation.id.replace(id);
        Animation::set_effect(animation.clone(), Nullable(Some(Gc::new(effect))));
        Animation::play(animation.clone()).map(|()| animation)
    }
}
