//! Web Animations, CSS animations and CSS transitions: <https://drafts.csswg.org/web-animations-1/>
//!
//! All three are timed by an [`animation::Animation`]. Stylo starts those that come from CSS and computes their
//! values, at the time that it is told.

mod animation;
mod cascade;
mod effect;
mod events;
mod keyframes;
mod motion;
mod signal;
mod timeline;
mod timing;

pub use motion::may_move;
pub(super) use timeline::DocumentTimeline;
