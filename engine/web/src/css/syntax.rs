//! Short ways to Stylo's parser, serialiser and lock.

use style::parser::ParserContext;
use style::servo_arc::Arc;
use style::shared_lock::{Locked, SharedRwLock, ToCssWithGuard};
use style::stylesheets::{CssRuleType, Origin, UrlExtraData};
use style_traits::{ParsingMode, ToCss};
use tine_dom::QuirksMode;
use tine_dom::css::raise;

use crate::prelude::*;

static LOCK: Local<SharedRwLock> = Local::new(|| dom().style_lock().clone());
static BLANK: Local<UrlExtraData> = Local::new(|| tine_dom::Document::blank("text/html").base_url);

pub fn lock() -> &'static SharedRwLock {
    LOCK.get()
}

pub fn wrap<T>(value: T) -> Arc<Locked<T>> {
    Arc::new(lock().wrap(value))
}

pub fn read<T, R>(locked: &Locked<T>, look: impl FnOnce(&T) -> R) -> R {
    look(locked.read_with(&lock().read()))
}

/// `change` must not take the lock again.
pub fn modify<T, R>(locked: &Locked<T>, change: impl FnOnce(&mut T) -> R) -> R {
    change(locked.write_with(&mut lock().write()))
}

/// A context for text that has no URLs.
pub fn context() -> ParserContext<'static> {
    context_at(BLANK.get(), CssRuleType::Style)
}

pub fn context_at(base: &UrlExtraData, rule: CssRuleType) -> ParserContext<'_> {
    let (mode, quirks) = (ParsingMode::DEFAULT, QuirksMode::NoQuirks);
    ParserContext::new(
        Origin::Author,
        base,
        Some(rule),
        mode,
        quirks,
        Default::default(),
        None,
        None,
        Default::default(),
    )
}

/// Runs one of Stylo's serialisers, which cannot fail on a string.
pub fn written(write: impl FnOnce(&mut String) -> std::fmt::Result) -> String {
    let mut text = String::new();
    let _ = write(&mut text);
    text
}

pub fn rule_text(rule: &impl ToCssWithGuard) -> String {
    raise(super::media_features::restore(rule.to_css_string(&lock().read())))
}

pub fn optional_text(value: Option<&impl ToCss>) -> String {
    value.map(ToCss::to_css_string).unwrap_or_default()
}
