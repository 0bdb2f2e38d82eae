//! <https://drafts.csswg.org/cssom/#the-cssrule-interface>

use style::invalidation::stylesheets::RuleChangeKind;
use style::servo_arc::Arc;
use style::shared_lock::Locked;
use style::stylesheets::keyframes_rule::Keyframe;
use style::stylesheets::{CssRule, CssRuleType};
use tine_js::{AnyGc, Interface};

use super::declaration::{CSSStyleDeclaration, Source};
use super::rule_list::{CSSRuleList, Parent};
use super::sheet::CSSStyleSheet;
use super::syntax::{read, rule_text};
use crate::prelude::*;

pub(super) enum Rule {
    Css(CssRule),
    Keyframe(Arc<Locked<Keyframe>>),
}

#[derive(Native)]
pub struct CSSRule {
    pub(super) rule: Rule,
    /// The sheet that it was parsed for, even once it has been removed.
    pub(super) origin: Gc<CSSStyleSheet>,
    parent: RefCell<Option<Parent>>,
    /// Its `[SameObject]` attributes, which are each of another interface.
    parts: RefCell<Vec<AnyGc>>,
}

impl CSSRule {
    pub(super) fn new(rule: Rule, parent: &Parent) -> CSSRule {
        let origin = match parent {
            Either::Left(sheet) => sheet.clone(),
            Either::Right(rule) => rule.origin.clone(),
        };
        CSSRule { rule, origin, parent: RefCell::new(Some(parent.clone())), parts: RefCell::default() }
    }

    pub(super) fn kind(&self) -> CssRuleType {
        match &self.rule {
            Rule::Css(rule) => rule.rule_type(),
            Rule::Keyframe(_) => CssRuleType::Keyframe,
        }
    }

    pub(super) fn detach(&self) {
        self.parent.take();
    }

    pub(super) fn changed(&self) {
        match (self.parent.borrow().clone(), &self.rule) {
            (Some(Either::Left(sheet)), Rule::Css(rule)) => sheet.changed(Some((rule, RuleChangeKind::Generic))),
            (Some(_), _) => self.origin.changed(None),
            (None, _) => {}
        }
    }

    pub(super) fn same<T: Interface>(&self, create: impl FnOnce() -> T) -> Gc<T> {
        let found = self.parts.borrow().iter().find_map(AnyGc::cast);
        found.unwrap_or_else(|| {
            let part = Gc::new(create());
            self.parts.borrow_mut().push(part.erase());
            part
        })
    }

    pub(super) fn children(this: Gc<CSSRule>) -> Gc<CSSRuleList> {
        this.same(|| CSSRuleList::new(Either::Right(this.clone())))
    }

    pub(super) fn declarations(this: Gc<CSSRule>) -> Gc<CSSStyleDeclaration> {
        this.same(|| CSSStyleDeclaration { source: Source::Rule(this.clone()) })
    }
}

#[interface]
impl CSSRule {
    const STYLE_RULE: u16 = 1;
    const CHARSET_RULE: u16 = 2;
    const IMPORT_RULE: u16 = 3;
    const MEDIA_RULE: u16 = 4;
    const FONT_FACE_RULE: u16 = 5;
    const PAGE_RULE: u16 = 6;
    const KEYFRAMES_RULE: u16 = 7;
    const KEYFRAME_RULE: u16 = 8;
    const MARGIN_RULE: u16 = 9;
    const NAMESPACE_RULE: u16 = 10;
    const COUNTER_STYLE_RULE: u16 = 11;
    const SUPPORTS_RULE: u16 = 12;
    const FONT_FEATURE_VALUES_RULE: u16 = 14;

    #[get]
    fn r#type(&self) -> u16 {
        Some(self.kind() as u16).filter(|&code| code <= CSSRule::FONT_FEATURE_VALUES_RULE).unwrap_or(0)
    }

    #[get]
    fn css_text(&self) -> String {
        match &self.rule {
            Rule::Css(rule) => rule_text(rule),
            Rule::Keyframe(keyframe) => read(keyframe, rule_text),
        }
    }

    /// The standard defines this to do nothing.
    #[set]
    fn set_css_text(&self, _text: &str) {}

    #[get]
    pub(super) fn parent_rule(&self) -> Option<Gc<CSSRule>> {
        match self.parent.borrow().as_ref()? {
            Either::Left(_) => None,
            Either::Right(rule) => Some(rule.clone()),
        }
    }

    #[get]
    pub(super) fn parent_style_sheet(&self) -> Option<Gc<CSSStyleSheet>> {
        match self.parent.borrow().as_ref()? {
            Either::Left(sheet) => Some(sheet.clone()),
            Either::Right(rule) => rule.parent_style_sheet(),
        }
    }
}
