//! The time zone and the default locale. The engine keeps one of each for the whole process.

use crate::string::EngineString;
use crate::sys::{self, StringVector, StringView};

fn view(name: &str) -> StringView {
    StringView { characters: name.as_ptr(), length: name.len() as u32, is_latin1: true }
}

pub fn is_time_zone(name: &str) -> bool {
    // SAFETY: the text outlives the call.
    unsafe { sys::is_time_zone(view(name)) }
}

/// `None` goes back to the system's. The time zone applies from the next time that script is entered.
pub fn set(time_zone: Option<&str>, locale: Option<&str>) {
    let locale = locale.map(EngineString::new);
    let count = locale.is_some().into();
    let strings = locale.as_ref().map_or(std::ptr::null(), |locale| &raw const locale.0);
    // SAFETY: both are copied.
    unsafe {
        sys::override_time_zone(view(time_zone.unwrap_or_default()));
        sys::override_languages(&StringVector { strings, capacity: count, length: count });
    }
}
