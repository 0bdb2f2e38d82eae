//! <https://drafts.csswg.org/css-animations-1/#events>, and the events of transitions and of `Animation`.

use crate::prelude::*;

macro_rules! css_event {
    ($interface:ident, $init:ident, $subject:ident, $subject_name:literal) => {
        #[derive(Dictionary)]
        struct $init {
            base: EventInit,
            #[member(name = $subject_name)]
            subject: String,
            elapsed_time: f64,
            pseudo_element: String,
        }

        #[derive(Native)]
        pub struct $interface {
            base: Event,
            subject: String,
            elapsed: f64,
            pseudo: String,
        }

        impl $interface {
            pub fn new(kind: &str, subject: String, elapsed: f64, pseudo: String) -> $interface {
                $interface { base: Event::new(kind, EventInit::BUBBLES), subject, elapsed, pseudo }
            }
        }

        #[interface]
        impl $interface {
            #[constructor]
            fn construct(kind: String, init: $init) -> $interface {
                let base = Event::untrusted(&kind, init.base);
                $interface { base, subject: init.subject, elapsed: init.elapsed_time, pseudo: init.pseudo_element }
            }
        }

        getters!($interface, |event| { $subject: &event.subject, elapsedTime: event.elapsed, pseudoElement: &event.pseudo });
    };
}

css_event!(AnimationEvent, AnimationEventInit, animationName, "animationName");
css_event!(TransitionEvent, TransitionEventInit, propertyName, "propertyName");

#[derive(Dictionary)]
struct AnimationPlaybackEventInit {
    base: EventInit,
    current_time: Nullable<f64>,
    timeline_time: Nullable<f64>,
}

#[derive(Native)]
pub struct AnimationPlaybackEvent {
    base: Event,
    current_time: Option<f64>,
    timeline_time: Option<f64>,
}

impl AnimationPlaybackEvent {
    pub fn new(kind: &str, current_time: Option<f64>, timeline_time: Option<f64>) -> AnimationPlaybackEvent {
        AnimationPlaybackEvent { base: Event::new(kind, EventInit::PLAIN), current_time, timeline_time }
    }
}

#[interface]
impl AnimationPlaybackEvent {
    #[constructor]
    fn construct(kind: &str, init: AnimationPlaybackEventInit) -> AnimationPlaybackEvent {
        let base = Event::untrusted(kind, init.base);
        AnimationPlaybackEvent { base, current_time: init.current_time.0, timeline_time: init.timeline_time.0 }
    }
}

getters!(AnimationPlaybackEvent, |event| { currentTime: event.current_time, timelineTime: event.timeline_time });
