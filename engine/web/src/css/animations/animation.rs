//! <https://drafts.csswg.org/web-animations-1/#the-animation-interface>

use style::properties::animated_properties::AnimationValueMap;

use super::DocumentTimeline;
use super::cascade::CssLink;
use super::effect::KeyframeEffect;
use super::events::AnimationPlaybackEvent;
use super::signal::Signal;
use super::timing::{Position, Timing};
use crate::html::event_handlers::event_handlers;
use crate::html::rendering::FRAME_INTERVAL_MS;
use crate::prelude::*;
use crate::webidl::invalid_state;

#[derive(Enumeration, Clone, Copy, PartialEq)]
pub enum AnimationPlayState {
    Idle,
    Running,
    Paused,
    Finished,
}

#[derive(Enumeration, Clone, Copy, PartialEq)]
pub enum AnimationReplaceState {
    Active,
    Removed,
    Persisted,
}

#[derive(Native)]
pub struct Animation {
    base: EventTarget,
    pub(super) timeline: Gc<DocumentTimeline>,
    pub(super) css: Option<CssLink>,
    pub(super) id: RefCell<String>,
    /// Orders animations by age.
    pub(super) serial: u64,
    effect: RefCell<Option<Gc<KeyframeEffect>>>,
    /// On the running clock.
    start: Cell<Option<f64>>,
    hold: Cell<Option<f64>>,
    rate: Cell<f64>,
    /// It starts to play in the next frame.
    is_pending: Cell<bool>,
    replace_state: Cell<AnimationReplaceState>,
    ready: Signal,
    finished: Signal,
    /// Where it stood when its values were last computed.
    pub(super) shown: Cell<Option<Position>>,
}

impl Animation {
    pub(super) fn new(timeline: Gc<DocumentTimeline>, css: Option<CssLink>) -> Animation {
        let (base, id, effect, start, hold, is_pending, finished, shown) = Default::default();
        let (ready, serial) = (Signal::given(), crate::browser::Id::next().0);
        Animation {
            base,
            timeline,
            css,
            id,
            serial,
            effect,
            start,
            hold,
            rate: 1.0.into(),
            is_pending,
            replace_state: AnimationReplaceState::Active.into(),
            ready,
            finished,
            shown,
        }
    }

    pub(super) fn timing(&self) -> Timing {
        self.effect().map(|effect| effect.timing.borrow().clone()).unwrap_or_default()
    }

    pub(super) fn target(&self) -> Option<Gc<Element>> {
        self.effect()?.target.clone()
    }

    /// It needs a frame whenever it has an event to fire. Nobody watches the pictures in between, so those come ever
    /// more seldom, for observers and waiting steps, and not at all if it never ends.
    pub(super) fn time_to_next_frame(&self) -> f64 {
        const LONGEST_GAP_MS: f64 = 100.0;
        let (timing, rate) = (self.timing(), self.rate.get());
        let Some(time) = self.current_time().filter(|_| rate > 0.0 && !self.pending()) else {
            return FRAME_INTERVAL_MS;
        };
        let to_event = (timing.next_edge(time) - time) / rate;
        match timing.end().is_finite() && time >= timing.delay {
            true => to_event.min(((time - timing.delay) / rate).clamp(FRAME_INTERVAL_MS, LONGEST_GAP_MS)),
            false => to_event,
        }
    }

    pub(super) fn position(&self) -> Position {
        self.timing().position(self.current_time(), self.rate.get() < 0.0)
    }

    fn elapsed(&self) -> Option<f64> {
        Some((self.timeline.time() - self.start.get()?) * self.rate.get())
    }

    /// Sets the start time from which it would now have reached `time`.
    fn run_from(&self, time: f64) {
        let rate = self.rate.get();
        self.start.set(Some(self.timeline.time() - if rate == 0.0 { 0.0 } else { time / rate }));
        self.hold.set((rate == 0.0).then_some(time));
    }

    fn stop_pending(this: &Gc<Animation>) {
        if this.is_pending.take() {
            this.ready.give(this);
        }
    }

    /// Its part in a frame.
    pub(super) fn tick(this: &Gc<Animation>) {
        if let Some(time) = this.hold.get().filter(|_| this.is_pending.get()) {
            this.run_from(time);
        }
        Animation::stop_pending(this);
        Animation::update_finished(this, false);
    }

    /// <https://drafts.csswg.org/web-animations-1/#update-an-animations-finished-state>
    pub(super) fn update_finished(this: &Gc<Animation>, did_seek: bool) {
        let (end, rate) = (this.timing().end(), this.rate.get());
        if let Some(time) =
            if did_seek { this.current_time() } else { this.elapsed() }.filter(|_| this.start.get().is_some())
        {
            if rate > 0.0 && time >= end || rate < 0.0 && time <= 0.0 {
                this.hold.set(Some(if did_seek { time } else { time.clamp(0.0, end) }));
            } else if this.hold.get().is_some() && rate != 0.0 {
                this.run_from(time);
            }
        }
        if this.play_state() != AnimationPlayState::Finished {
            this.finished.renew();
        } else if !this.finished.is_given.get() {
            let this = this.clone();
            Realm::pristine().queue_microtask(move || Animation::notify_finish(&this));
        }
    }

    fn notify_finish(this: &Gc<Animation>) {
        if this.play_state() == AnimationPlayState::Finished && this.finished.give(this) {
            Animation::queue_event(this, "finish");
        }
    }

    fn queue_event(this: &Gc<Animation>, kind: &str) {
        let event = AnimationPlaybackEvent::new(kind, this.current_time(), this.timeline.current_time());
        this.timeline.queue_event(this.upcast(), Gc::new(event).upcast());
    }

    pub(super) fn is_removed(&self) -> bool {
        self.replace_state.get() == AnimationReplaceState::Removed
    }

    /// For one whose properties later animations have all filled.
    pub(super) fn remove_unless_persisted(this: &Gc<Animation>) {
        if this.replace_state.get() == AnimationReplaceState::Active {
            this.replace_state.set(AnimationReplaceState::Removed);
            Animation::queue_event(this, "remove");
            Animation::changed(this, false);
        }
    }

    pub(super) fn changed(this: &Gc<Animation>, did_seek: bool) {
        this.shown.take();
        Animation::update_finished(this, did_seek);
        this.timeline.watch(this);
    }
}

#[interface]
impl Animation {
    #[constructor]
    fn construct(realm: Realm, effect: Option<Nullable<Gc<KeyframeEffect>>>) -> Gc<Animation> {
        let animation = Gc::new(Animation::new(DocumentTimeline::of(&Window::of(realm).document()), None));
        Animation::set_effect(animation.clone(), effect.unwrap_or_default());
        animation
    }

    #[get]
    fn id(&self) -> String {
        self.id.borrow().clone()
    }

    #[set]
    fn set_id(&self, id: String) {
        self.id.replace(id);
    }

    #[get]
    pub(super) fn effect(&self) -> Option<Gc<KeyframeEffect>> {
        self.effect.borrow().clone()
    }

    #[set]
    pub(super) fn set_effect(this: Gc<Self>, effect: Nullable<Gc<KeyframeEffect>>) {
        this.target().into_iter().for_each(|target| this.timeline.resample(target));
        this.effect.replace(effect.0.clone()).iter().for_each(|old| drop(old.animation.take()));
        effect
            .0
            .and_then(|effect| effect.animation.replace(Some(this.clone())))
            .iter()
            .for_each(|old| drop(old.effect.take()));
        Animation::changed(&this, false);
    }

    #[get]
    fn timeline(&self) -> &Gc<DocumentTimeline> {
        &self.timeline
    }

    #[get]
    fn start_time(&self) -> Option<f64> {
        Some(self.start.get()? + self.timeline.offset()?)
    }

    #[set]
    fn set_start_time(this: Gc<Self>, time: Nullable<f64>) {
        this.hold.set(this.current_time().filter(|_| time.0.is_none()));
        this.start.set(time.0.zip(this.timeline.offset()).map(|(time, offset)| time - offset));
        Animation::stop_pending(&this);
        Animation::changed(&this, true);
    }

    #[get]
    pub(super) fn current_time(&self) -> Option<f64> {
        self.hold.get().or(self.elapsed())
    }

    #[set]
    fn set_current_time(this: Gc<Self>, time: Nullable<f64>) -> Result<()> {
        match time.0 {
            None if this.current_time().is_none() => return Ok(()),
            Some(time) if time.is_finite() && this.start.get().is_some() => this.run_from(time),
            Some(time) if time.is_finite() => this.hold.set(Some(time)),
            _ => return Err(Throw::type_error("currentTime must be a finite number.")),
        }
        Animation::changed(&this, true);
        Ok(())
    }

    #[get]
    fn playback_rate(&self) -> f64 {
        self.rate.get()
    }

    #[set]
    fn set_playback_rate(this: Gc<Self>, rate: f64) -> Result<()> {
        if !rate.is_finite() {
            return Err(Throw::type_error("The provided double value is non-finite."));
        }
        let time = this.current_time();
        this.rate.set(rate);
        Animation::set_current_time(this, Nullable(time))
    }

    fn update_playback_rate(this: Gc<Self>, rate: f64) -> Result<()> {
        Animation::set_playback_rate(this, rate)
    }

    #[get]
    pub(super) fn play_state(&self) -> AnimationPlayState {
        let rate = self.rate.get();
        match self.current_time() {
            None => AnimationPlayState::Idle,
            Some(_) if self.start.get().is_none() && !self.is_pending.get() => AnimationPlayState::Paused,
            Some(time) if rate > 0.0 && time >= self.timing().end() || rate < 0.0 && time <= 0.0 => {
                AnimationPlayState::Finished
            }
            Some(_) => AnimationPlayState::Running,
        }
    }

    #[get]
    pub(super) fn pending(&self) -> bool {
        self.is_pending.get()
    }

    #[get]
    fn ready(this: Gc<Self>, realm: Realm) -> Value {
        this.ready.promise(realm, &this).into()
    }

    #[get]
    fn finished(this: Gc<Self>, realm: Realm) -> Value {
        this.finished.promise(realm, &this).into()
    }

    pub(super) fn play(this: Gc<Self>) -> Result<()> {
        let (end, rate) = (this.timing().end(), this.rate.get());
        match this.current_time() {
            Some(time) if rate >= 0.0 && (0.0..end).contains(&time) || rate < 0.0 && time > 0.0 && time <= end => {}
            _ if rate >= 0.0 => this.hold.set(Some(0.0)),
            _ if end.is_finite() => this.hold.set(Some(end)),
            _ => return invalid_state("Cannot play reversed Animation with infinite target effect end."),
        }
        if this.hold.get().is_some() {
            this.start.take();
            this.is_pending.set(true);
            this.ready.renew();
        }
        Animation::changed(&this, false);
        Ok(())
    }

    pub(super) fn pause(this: Gc<Self>) {
        let rewound = if this.rate.get() < 0.0 { this.timing().end() } else { 0.0 };
        this.hold.set(this.current_time().or(Some(rewound)));
        this.start.take();
        Animation::stop_pending(&this);
        Animation::changed(&this, false);
    }

    fn reverse(this: Gc<Self>) -> Result<()> {
        Animation::set_playback_rate(this.clone(), -this.rate.get())?;
        Animation::play(this)
    }

    fn finish(this: Gc<Self>) -> Result<()> {
        let limit = if this.rate.get() > 0.0 { this.timing().end() } else { 0.0 };
        if this.rate.get() == 0.0 || limit.is_infinite() {
            return invalid_state("Cannot finish an Animation that never ends.");
        }
        this.run_from(limit);
        this.hold.set(Some(limit));
        Animation::stop_pending(&this);
        Animation::changed(&this, true);
        Animation::notify_finish(&this);
        Ok(())
    }

    pub(super) fn cancel(this: Gc<Self>) {
        if this.play_state() == AnimationPlayState::Idle {
            return;
        }
        if this.is_pending.take() {
            this.ready.abort();
            this.ready.is_given.set(true);
        }
        this.finished.abort();
        this.start.take();
        this.hold.take();
        Animation::queue_event(&this, "cancel");
        Animation::changed(&this, false);
    }

    #[get]
    fn replace_state(&self) -> AnimationReplaceState {
        self.replace_state.get()
    }

    fn persist(this: Gc<Self>) {
        this.replace_state.set(AnimationReplaceState::Persisted);
        Animation::changed(&this, false);
    }

    fn commit_styles(&self) -> Result<()> {
        let Some((effect, target)) = self.effect().zip(self.target()) else { return Ok(()) };
        crate::css::update_style(target.document().id);
        if dom().style(target.id).is_none_or(|style| style.clone_display().is_none()) {
            return invalid_state("Target element is not rendered.");
        }
        let mut values = AnimationValueMap::default();
        effect.compute_tracks();
        effect.sample(Position { is_in_effect: self.current_time().is_some(), ..self.position() }, &mut values);
        Element::style(target).edit(|block| {
            values.values().for_each(|value| _ = block.push(value.uncompute(), style::properties::Importance::Normal));
        });
        Ok(())
    }
}

extend!(Animation, |members| event_handlers(members, &["finish", "cancel", "remove"]));
