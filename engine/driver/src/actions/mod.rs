//! What a user does to an element, once it is ready for that: <https://playwright.dev/docs/actionability>

mod aim;
mod fields;
mod pointer;
mod readiness;

pub use aim::{Aim, scroll_into_view, wait_until_stable};
pub use fields::{Choice, blur, fill, focus, press, select_options, select_text, set_files, type_text};
pub use pointer::{Click, click, drag, hover, reach, set_checked, tap};
