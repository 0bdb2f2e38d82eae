//! Finds elements, acts on them as a user would, and checks them, with Playwright's meaning and no injected script.
//!
//! Each operation takes a [`Progress`], which holds its time limit and its log. One that cannot finish yet parks, and
//! is tried again when the page has changed. [`steps`] runs a whole list of operations.

#![forbid(unsafe_code)]

pub mod actions;
pub mod aria;
mod call_log;
pub mod devices;
mod error;
pub mod expect;
mod inspector;
pub mod journal;
mod locator;
pub mod mocks;
pub mod navigation;
pub mod overlays;
mod pattern;
mod prelude;
mod preview;
mod progress;
pub mod read;
pub mod replay;
pub mod screenshot;
pub mod script;
pub mod selectors;
pub mod settle;
mod states;
pub mod steps;
pub mod storage_state;
mod texts;
mod url_pattern;
pub mod values;

pub use error::{Error, Result};
pub use locator::Locator;
pub use pattern::{Comparison, Pattern};
pub use preview::preview;
pub use progress::{Progress, Report, let_page_finish};
pub use url_pattern::UrlPattern;
