//! Boxes, geometry, hit testing and pictures.

#![forbid(unsafe_code)]

pub mod fonts;

pub use fonts::{font_metrics, preload};
