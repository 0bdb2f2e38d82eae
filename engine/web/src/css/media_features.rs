//! The media features that Stylo lacks: <https://drafts.csswg.org/mediaqueries-5/>
//!
//! Stylo keeps the text of a test that it does not know, and gives it the value "unknown". Joining such a test with
//! one that is always true or always false decides it, and keeps the text for the next time.

use cssparser::Parser;
use style::media_queries::MediaList;
use style::shared_lock::Locked;
use style_traits::ToCss;

use super::syntax::{context, modify};
use crate::browser::Emulation;

const TRUE: &str = " or (not (scan)))";
const FALSE: &str = " and (scan))";

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Preferences {
    reduced_motion: bool,
    more_contrast: bool,
    forced_colors: bool,
}

impl Preferences {
    pub fn of(emulation: &Emulation) -> Preferences {
        Preferences {
            reduced_motion: emulation.prefers_reduced_motion,
            more_contrast: emulation.prefers_contrast,
            forced_colors: emulation.forces_colors,
        }
    }

    fn value(self, feature: &str) -> Option<&'static str> {
        Some(match feature {
            "prefers-reduced-motion" if self.reduced_motion => "reduce",
            "prefers-contrast" if self.more_contrast => "more",
            "prefers-reduced-motion" | "prefers-contrast" | "prefers-reduced-transparency" => "no-preference",
            "forced-colors" if self.forced_colors => "active",
            "forced-colors" | "overflow-inline" => "none",
            "color" => "8",
            "color-index" | "monochrome" | "grid" => "0",
            "color-gamut" => "srgb",
            "display-mode" => "browser",
            "dynamic-range" => "standard",
            "overflow-block" => "scroll",
            "scripting" => "enabled",
            "update" => "fast",
            "-webkit-transform-3d" => "1",
            _ => return None,
        })
    }

    /// The outcome of `name` or `name: value`, unless the feature is not one of these.
    fn test(self, text: &str) -> Option<bool> {
        let text = text.to_ascii_lowercase();
        let Some((name, wanted)) = text.split_once(':').map(|(name, value)| (name.trim(), value.trim())) else {
            return Some(!matches!(self.value(text.trim())?, "no-preference" | "none" | "0"));
        };
        let numbers = |name| self.value(name)?.parse::<u32>().ok().zip(wanted.parse::<u32>().ok());
        match name.split_at_checked(4) {
            Some(("min-", name)) => numbers(name).map(|(own, least)| own >= least),
            Some(("max-", name)) => numbers(name).map(|(own, most)| own <= most),
            _ => Some(self.value(name)? == wanted),
        }
    }

    fn decide(self, query: &str) -> String {
        let decide_one = |part: &str| {
            let (before, test) = part.strip_suffix(')')?.rsplit_once('(')?;
            Some(format!("{before}(({test}){}", if self.test(test)? { TRUE } else { FALSE }))
        };
        query.split_inclusive(')').map(|part| decide_one(part).unwrap_or_else(|| part.into())).collect()
    }

    pub fn parse(self, text: &str) -> MediaList {
        MediaList::parse(&mut context(), &mut Parser::new(&self.decide(text)))
    }

    pub fn resolve(self, list: &Locked<MediaList>) {
        modify(list, |list| {
            let text = text_of(list);
            if self.decide(&text) != text {
                *list = self.parse(&text);
            }
        });
    }
}

/// Takes the decisions out of serialised CSS.
pub fn restore(mut css: String) -> String {
    for marker in [TRUE, FALSE] {
        while let Some((start, end)) = css.find(marker).and_then(|end| Some((css[..end].rfind("((")?, end))) {
            css.replace_range(end..end + marker.len(), "");
            css.remove(start);
        }
    }
    css
}

pub fn text_of(list: &impl ToCss) -> String {
    restore(list.to_css_string())
}
