//! <https://drafts.csswg.org/web-animations-1/#document-timelines>, which also decides when frames are needed.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use style::properties::PropertyDeclarationBlock;
use style::properties::animated_properties::AnimationValueMap;

use super::animation::{Animation, AnimationPlayState};
use super::cascade::{self, CssKey};
use crate::css::syntax::wrap;
use crate::css::update_style;
use crate::dom::ShadowRoot;
use crate::dom::tree::dom_cell;
use crate::event_loop::{self, Timer, clock};
use crate::html::rendering::{RenderingStep, Stage, request_frame, request_frame_soon};
use crate::prelude::*;

/// Timers count whole microseconds, and a frame must not fall just short of an animation's end.
const ROUNDING_MS: f64 = 0.01;

/// Between frames, time moves on in steps of this, so that reading styles in a row restyles once.
const STEP_MS: f64 = 17.0;

#[derive(Native)]
pub struct AnimationTimeline {}

#[derive(Native)]
pub struct DocumentTimeline {
    base: AnimationTimeline,
    pub(super) document: Gc<Document>,
    time: Cell<f64>,
    /// Those that run or have an effect, oldest first.
    animations: RefCell<BTreeMap<u64, Gc<Animation>>>,
    pub(super) from_css: RefCell<FxHashMap<CssKey, Gc<Animation>>>,
    /// The elements for which scripted animations must be computed again.
    stale_targets: RefCell<Vec<Gc<Element>>>,
    is_stale: Cell<bool>,
    checked_version: Cell<u64>,
    events: RefCell<Vec<(Gc<EventTarget>, Gc<Event>)>>,
    wake_up: RefCell<Option<Timer>>,
}

impl DocumentTimeline {
    pub fn of(document: &Gc<Document>) -> Gc<DocumentTimeline> {
        document.attached("timeline", || DocumentTimeline {
            base: AnimationTimeline {},
            document: document.clone(),
            time: clock::running().into(),
            animations: RefCell::default(),
            from_css: RefCell::default(),
            stale_targets: RefCell::default(),
            is_stale: Cell::default(),
            checked_version: Cell::default(),
            events: RefCell::default(),
            wake_up: RefCell::default(),
        })
    }

    /// On the running clock.
    pub(super) fn time(&self) -> f64 {
        self.time.get()
    }

    /// From the running clock to the time that the page sees.
    pub(super) fn offset(&self) -> Option<f64> {
        Some((clock::real() - clock::running()).round() - self.document.default_window()?.time_origin)
    }

    pub(super) fn current_time(&self) -> Option<f64> {
        Some(self.time() + self.offset()?)
    }

    pub(super) fn watch(&self, animation: &Gc<Animation>) {
        self.animations.borrow_mut().insert(animation.serial, animation.clone());
        self.is_stale.set(true);
        request_frame();
    }

    pub(super) fn resample(&self, target: Gc<Element>) {
        self.stale_targets.borrow_mut().push(target);
    }

    pub(super) fn queue_event(&self, target: Gc<EventTarget>, event: Gc<Event>) {
        self.events.borrow_mut().push((target, event));
        request_frame();
    }

    pub(super) fn list(&self) -> Vec<Gc<Animation>> {
        self.animations.borrow().values().cloned().collect()
    }

    fn advance(&self) {
        self.time.set(clock::running());
        self.is_stale.set(true);
    }

    fn run_cascade(&self) -> bool {
        dom_cell().borrow_mut().restyle(self.document.id, self.time() / 1000.0)
    }

    /// Restyles the document with its animations as they stand now.
    pub fn restyle(this: &Gc<DocumentTimeline>) {
        if clock::running() - this.time() > STEP_MS && !crate::html::rendering::is_held() {
            this.advance();
        }
        let (has_restyled, version) = (this.run_cascade(), dom().version());
        if this.checked_version.replace(version) != version || has_restyled {
            cascade::collect(this);
        }
        if this.is_stale.take() {
            this.sample();
            if this.run_cascade() {
                cascade::collect(this);
            }
        }
    }

    /// Hands the cascade the values of the animations that have moved.
    fn sample(&self) {
        let animations = self.list();
        for animation in &animations {
            Animation::update_finished(animation, false);
            let position = animation.position();
            match &animation.css {
                _ if animation.shown.replace(Some(position)) == Some(position) => {}
                Some(link) => link.show(animation, position),
                None => self.stale_targets.borrow_mut().extend(animation.target()),
            }
        }
        let mut values: FxHashMap<NodeId, AnimationValueMap> =
            self.stale_targets.take().iter().map(|target| (target.id, Default::default())).collect();
        for animation in animations.iter().filter(|animation| animation.css.is_none() && !animation.is_removed()) {
            if let Some((effect, into)) =
                animation.effect().zip(animation.target().and_then(|target| values.get_mut(&target.id)))
            {
                effect.compute_tracks();
                effect.sample(animation.position(), into);
            }
        }
        for (element, values) in values {
            let block = (!values.is_empty()).then(|| wrap(PropertyDeclarationBlock::from_animation_value_map(&values)));
            dom_cell().borrow_mut().set_animated_style(element, block);
        }
    }

    /// <https://drafts.csswg.org/web-animations-1/#removing-replaced-animations>
    fn remove_replaced(&self) {
        let mut filled = FxHashSet::default();
        for animation in self.list().iter().rev().filter(|animation| animation.css.is_none() && !animation.is_removed())
        {
            let fills = animation.play_state() == AnimationPlayState::Finished && animation.position().is_in_effect;
            let Some((effect, target)) = animation.effect().zip(animation.target()).filter(|_| fills) else { continue };
            let (known, properties) = (filled.len(), effect.properties());
            filled.extend(properties.iter().map(|property| (target.id, property.clone())));
            if filled.len() == known && !properties.is_empty() {
                Animation::remove_unless_persisted(animation);
            }
        }
    }

    /// Asks for the next frame that a running animation needs.
    fn schedule(&self) {
        let running = self.list().into_iter().filter(|animation| animation.play_state() == AnimationPlayState::Running);
        let wait =
            running.map(|animation| animation.time_to_next_frame()).reduce(f64::min).filter(|wait| wait.is_finite());
        let timer = wait.map(|wait| {
            let due = self.time() + wait + ROUNDING_MS;
            event_loop::set_timer_for(None, due - clock::running(), request_frame_soon)
        });
        self.wake_up.replace(timer).into_iter().for_each(Timer::cancel);
    }

    /// The animations that have an effect, or will have, on the elements that `picks` picks.
    fn relevant(&self, picks: impl Fn(NodeId, bool) -> bool) -> Vec<Gc<Animation>> {
        update_style(self.document.id);
        let is_wanted = |animation: &Gc<Animation>| {
            let is_current = matches!(animation.play_state(), AnimationPlayState::Running | AnimationPlayState::Paused);
            let is_picked = animation
                .effect()
                .zip(animation.target())
                .is_some_and(|(effect, target)| picks(target.id, effect.pseudo.is_some()));
            is_picked && !animation.is_removed() && (is_current || animation.position().is_in_effect)
        };
        self.list().into_iter().filter(is_wanted).collect()
    }
}

getters!(DocumentTimeline, |timeline| { currentTime: timeline.current_time() });

submit!(RenderingStep { stage: Stage::Animations, run: run_frame });

/// <https://drafts.csswg.org/web-animations-1/#update-animations-and-send-events>
fn run_frame(window: &Gc<Window>) {
    let timeline = DocumentTimeline::of(&window.document());
    timeline.advance();
    if timeline.animations.borrow().is_empty() && timeline.events.borrow().is_empty() {
        return;
    }
    timeline.list().iter().for_each(Animation::tick);
    update_style(timeline.document.id);
    timeline.remove_replaced();
    update_style(timeline.document.id);
    for animation in timeline.list() {
        animation.css.iter().for_each(|link| link.queue_events(&animation));
        let is_over = matches!(animation.play_state(), AnimationPlayState::Idle | AnimationPlayState::Finished);
        let is_attached = animation.target().is_some_and(|target| target.is_connected());
        if is_over
            && !animation.pending()
            && !(animation.position().is_in_effect && is_attached && !animation.is_removed())
        {
            timeline.animations.borrow_mut().remove(&animation.serial);
        }
    }
    timeline.schedule();
    event_loop::checkpoint();
    for (target, event) in timeline.events.take() {
        crate::dom::events::dispatch(&target, &event);
    }
}

// As in Chromium, an animation starts in the frame that first shows it. Standing still until the next one would pass
// a client's test of whether an element has stopped moving.
submit!(RenderingStep {
    stage: Stage::AnimationStarts,
    run: |window| {
        let animations = DocumentTimeline::of(&window.document()).list();
        animations.iter().filter(|animation| animation.pending()).for_each(Animation::tick);
    }
});

#[derive(Dictionary)]
struct GetAnimationsOptions {
    subtree: bool,
}

#[interface]
impl Element {
    fn get_animations(&self, options: GetAnimationsOptions) -> Vec<Gc<Animation>> {
        DocumentTimeline::of(&self.document()).relevant(|id, is_pseudo| {
            if options.subtree { dom().contains(self.id, id) } else { id == self.id && !is_pseudo }
        })
    }
}

#[interface(on(Document, ShadowRoot))]
impl Node {
    #[method("getAnimations")]
    fn get_tree_animations(&self) -> Vec<Gc<Animation>> {
        DocumentTimeline::of(&self.document()).relevant(|id, _| dom()[id].root == self.id)
    }
}

#[interface]
impl Document {
    #[get]
    fn timeline(this: Gc<Self>) -> Gc<DocumentTimeline> {
        DocumentTimeline::of(&this)
    }
}
