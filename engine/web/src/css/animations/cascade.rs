//! The animations that the cascade starts: <https://drafts.csswg.org/css-animations-2/>,
//! <https://drafts.csswg.org/css-transitions-2/>

use style::animation::{self as stylo, AnimationSetKey, AnimationState, KeyframesIterationState};
use style::invalidation::element::restyle_hints::RestyleHint;
use style::values::specified::animation::{AnimationDirection, AnimationFillMode};

use super::DocumentTimeline;
use super::animation::Animation;
use super::effect::KeyframeEffect;
use super::events::{AnimationEvent, TransitionEvent};
use super::timing::{FillMode, Phase, PlaybackDirection, Position, Timing};
use crate::prelude::*;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CssKey {
    owner: AnimationSetKey,
    is_transition: bool,
    /// Of the keyframes, or of the property.
    name: String,
}

/// Ties an animation to Stylo's record of it.
pub struct CssLink {
    key: CssKey,
    is_paused: Cell<bool>,
    /// Where it stood when its events were last queued.
    reported: Cell<Position>,
}

#[derive(Native)]
pub struct CSSAnimation {
    base: Animation,
}

#[derive(Native)]
pub struct CSSTransition {
    base: Animation,
}

getters!(CSSAnimation, |animation| { animationName: animation.css.as_ref().map(|link| &link.key.name) });
getters!(CSSTransition, |transition| { transitionProperty: transition.css.as_ref().map(|link| &link.key.name) });

impl CssKey {
    fn element(&self) -> NodeId {
        element_of(&self.owner)
    }

    fn pseudo(&self) -> Option<String> {
        self.owner.pseudo_element.as_ref().map(cssparser::ToCss::to_css_string)
    }
}

fn element_of(key: &AnimationSetKey) -> NodeId {
    NodeId::from_bits(key.node.0 as u64).expect("a key holds an id")
}

/// Stylo's times are single-precision seconds, whose error would show.
fn milliseconds(seconds: f64) -> f64 {
    (seconds * 1e6).round() / 1e3
}

fn timing_of(animation: &stylo::Animation) -> Timing {
    Timing {
        delay: milliseconds(animation.delay),
        duration: Some(milliseconds(animation.duration)),
        iterations: match animation.iteration_state {
            KeyframesIterationState::Finite(_, count) => count,
            KeyframesIterationState::Infinite(_) => f64::INFINITY,
        },
        fill: match animation.fill_mode {
            AnimationFillMode::None => FillMode::None,
            AnimationFillMode::Forwards => FillMode::Forwards,
            AnimationFillMode::Backwards => FillMode::Backwards,
            AnimationFillMode::Both => FillMode::Both,
        },
        direction: match animation.direction {
            AnimationDirection::Normal => PlaybackDirection::Normal,
            AnimationDirection::Reverse => PlaybackDirection::Reverse,
            AnimationDirection::Alternate => PlaybackDirection::Alternate,
            AnimationDirection::AlternateReverse => PlaybackDirection::AlternateReverse,
        },
        ..Timing::default()
    }
}

/// Takes Stylo's news: each animation's timing and whether it is paused, or `None` for one that was cancelled.
fn take_news(timeline: &DocumentTimeline) -> Vec<(CssKey, Option<(Timing, bool)>)> {
    let (dom, mut news) = (dom(), Vec::new());
    let Some(all) = dom.animations(timeline.document.id) else { return news };
    all.sets.write().retain(|owner, set| {
        let style = dom.get(element_of(owner)).and_then(|element| dom.style(element.id));
        let is_shown = style.is_some_and(|style| !style.clone_display().is_none());
        let key = |is_transition, name: &str| CssKey { owner: owner.clone(), is_transition, name: name.into() };
        set.animations.retain_mut(|animation| {
            let is_live = is_shown && animation.state != AnimationState::Canceled;
            if std::mem::take(&mut animation.is_new) || !is_live {
                let is_paused = matches!(animation.state, AnimationState::Paused(_));
                news.push((key(false, &animation.name), is_live.then(|| (timing_of(animation), is_paused))));
            }
            is_live
        });
        set.transitions.retain_mut(|transition| {
            let is_live = is_shown && transition.state != AnimationState::Canceled;
            if std::mem::take(&mut transition.is_new) || !is_live {
                let duration = Some(milliseconds(transition.property_animation.duration));
                let timing = Timing {
                    delay: milliseconds(transition.delay),
                    duration,
                    fill: FillMode::Backwards,
                    ..Timing::once()
                };
                news.push((
                    key(true, &transition.property_animation.property_id().name()),
                    is_live.then_some((timing, false)),
                ));
            }
            is_live
        });
        !set.is_empty()
    });
    news
}

/// Follows what a restyle has started, changed and cancelled.
pub fn collect(timeline: &Gc<DocumentTimeline>) {
    let instant = dom().take_instant_animations(timeline.document.id);
    for (element, name, delay) in instant {
        let owner = AnimationSetKey::new_for_non_pseudo(style::dom::OpaqueNode(element.to_bits() as usize));
        let key = CssKey { owner, is_transition: false, name: name.to_string() };
        start(timeline, key.clone(), Timing { delay: milliseconds(delay), ..Timing::once() });
        timeline.from_css.borrow_mut().remove(&key);
    }
    for (key, news) in take_news(timeline) {
        let Some((timing, is_paused)) = news else {
            let known = timeline.from_css.borrow_mut().remove(&key);
            known.into_iter().for_each(Animation::cancel);
            continue;
        };
        let known = timeline.from_css.borrow().get(&key).cloned();
        let animation = known.unwrap_or_else(|| start(timeline, key, timing.clone()));
        animation.effect().iter().for_each(|effect| drop(effect.timing.replace(timing.clone())));
        match animation.css.as_ref().map(|link| (link.is_paused.replace(is_paused), is_paused)) {
            Some((false, true)) => Animation::pause(animation),
            Some((true, false)) => drop(Animation::play(animation)),
            _ => Animation::changed(&animation, false),
        }
    }
}

fn start(timeline: &Gc<DocumentTimeline>, key: CssKey, timing: Timing) -> Gc<Animation> {
    let link = CssLink { key: key.clone(), is_paused: false.into(), reported: Cell::default() };
    let base = Animation::new(timeline.clone(), Some(link));
    let animation: Gc<Animation> = if key.is_transition {
        Gc::new(CSSTransition { base }).upcast()
    } else {
        Gc::new(CSSAnimation { base }).upcast()
    };
    let effect = KeyframeEffect::new(native(key.element()), key.pseudo(), timing);
    Animation::set_effect(animation.clone(), Nullable(Some(Gc::new(effect))));
    timeline.from_css.borrow_mut().insert(key, animation.clone());
    let _ = Animation::play(animation.clone());
    animation
}

/// One that script has cancelled keeps its record, out of effect, since it may be played again.
fn place(animation: &mut stylo::Animation, at: Position, now: f64) {
    // Stylo never hears that one has finished, as it would then drop its fill.
    let progress = match at.phase {
        Phase::Before | Phase::Idle => -1.0,
        Phase::After => 2.0,
        _ => at.progress,
    };
    animation.fill_mode = if at.is_in_effect { AnimationFillMode::Both } else { AnimationFillMode::None };
    let (KeyframesIterationState::Finite(iteration, _) | KeyframesIterationState::Infinite(iteration)) =
        &mut animation.iteration_state;
    *iteration = at.iteration;
    animation.started_at = now - progress * animation.duration;
    animation.current_direction = if at.is_reversed { AnimationDirection::Reverse } else { AnimationDirection::Normal };
    animation.state = match animation.state {
        AnimationState::Canceled => AnimationState::Canceled,
        AnimationState::Paused(_) => AnimationState::Paused(progress),
        _ => AnimationState::Running,
    };
}

impl CssLink {
    /// Moves Stylo's record to where the animation stands.
    pub fn show(&self, animation: &Gc<Animation>, at: Position) {
        let (dom, key, timeline) = (dom(), &self.key, &animation.timeline);
        if dom.get(key.element()).is_some() {
            dom.hint_restyle(key.element(), RestyleHint::RESTYLE_SELF);
        }
        let is_current = timeline.from_css.borrow().get(key) == Some(animation);
        let Some(all) = dom.animations(timeline.document.id).filter(|_| is_current) else { return };
        let (mut sets, now) = (all.sets.write(), timeline.time() / 1000.0);
        let Some(set) = sets.get_mut(&key.owner) else { return };
        set.dirty = true;
        if !key.is_transition {
            return set.animations.iter_mut().filter(|own| *own.name == key.name).for_each(|own| place(own, at, now));
        }
        let is_over = matches!(at.phase, Phase::Idle | Phase::After);
        for own in set.transitions.iter_mut().filter(|own| own.property_animation.property_id().name() == key.name) {
            own.start_time = now - if is_over { 2.0 } else { at.progress } * own.property_animation.duration;
            own.state = if is_over { AnimationState::Finished } else { AnimationState::Running };
        }
        if is_over {
            timeline.from_css.borrow_mut().remove(key);
        }
    }

    /// Empty if they are not known yet.
    pub fn properties(&self) -> Vec<String> {
        if self.key.is_transition {
            return vec![self.key.name.clone()];
        }
        let dom = dom();
        let all = dom.get(self.key.element()).and_then(|element| dom.animations(element.owner));
        let values = all.and_then(|all| {
            let sets = all.sets.read();
            let set = sets.get(&self.key.owner)?;
            let own = set.animations.iter().find(|animation| *animation.name == self.key.name)?;
            set.get_value_map_for_active_animations(own.started_at)
        });
        values.iter().flat_map(|values| values.keys()).map(|property| property.as_borrowed().name().into()).collect()
    }

    /// <https://drafts.csswg.org/css-animations-2/#event-dispatch>, and the same for transitions.
    pub fn queue_events(&self, animation: &Animation) {
        let (Some(target), now, timing) = (animation.target(), animation.position(), animation.timing()) else {
            return;
        };
        let before = self.reported.replace(now);
        let (start, end) = ((-timing.delay).clamp(0.0, timing.active_duration()), timing.active_duration());
        let queue = |kind: &str, elapsed: f64| {
            let (name, pseudo, elapsed) =
                (self.key.name.clone(), self.key.pseudo().unwrap_or_default(), elapsed / 1000.0);
            let event = match self.key.is_transition {
                true => Gc::new(TransitionEvent::new(&format!("transition{kind}"), name, elapsed, pseudo)).upcast(),
                false => Gc::new(AnimationEvent::new(&format!("animation{kind}"), name, elapsed, pseudo)).upcast(),
            };
            animation.timeline.queue_event(target.upcast(), event);
        };
        if self.key.is_transition && before.phase == Phase::Idle && now.phase != Phase::Idle {
            queue("run", start);
        }
        match (before.phase, now.phase) {
            (Phase::Before | Phase::Active, Phase::Idle) => {
                queue("cancel", (before.iteration + before.progress) * timing.length())
            }
            (Phase::Idle | Phase::Before, Phase::Active) => queue("start", start),
            (Phase::Idle | Phase::Before, Phase::After) => {
                queue("start", start);
                queue("end", end);
            }
            (Phase::Active, Phase::Active) if before.iteration != now.iteration => {
                queue("iteration", now.iteration * timing.length())
            }
            (Phase::Active, Phase::Before) => queue("end", start),
            (Phase::Active, Phase::After) => queue("end", end),
            (Phase::After, Phase::Active) => queue("start", end),
            _ => {}
        }
    }
}
