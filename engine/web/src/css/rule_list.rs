//! <https://drafts.csswg.org/cssom/#the-cssrulelist-interface>, with the algorithms that change a list.

use style::invalidation::stylesheets::RuleChangeKind;
use style::servo_arc::Arc;
use style::shared_lock::Locked;
use style::stylesheets::keyframes_rule::Keyframe;
use style::stylesheets::{AllowImportRules, CssRule, CssRuleType, CssRuleTypes, CssRules, RulesMutateError};
use tine_dom::css::lower;

use super::loader::Loader;
use super::rule::{CSSRule, Rule};
use super::sheet::CSSStyleSheet;
use super::syntax::{lock, modify, read, wrap};
use crate::prelude::*;

pub(super) type Parent = Either<Gc<CSSStyleSheet>, Gc<CSSRule>>;

#[derive(Native)]
#[native(exotic)]
pub struct CSSRuleList {
    parent: Parent,
    /// The objects of the rules that script has seen, by index. It may be shorter than the list.
    seen: RefCell<Vec<Option<Gc<CSSRule>>>>,
}

fn to_exception(error: RulesMutateError, detail: &str) -> Throw {
    match error {
        RulesMutateError::Syntax => Throw::dom("SyntaxError", format!("Failed to parse the rule '{detail}'.")),
        RulesMutateError::IndexSize => Throw::dom("IndexSizeError", "The index is outside the list of rules."),
        RulesMutateError::HierarchyRequest => Throw::dom("HierarchyRequestError", "Failed to insert the rule."),
        RulesMutateError::InvalidState => Throw::dom("InvalidStateError", "Other rules depend on the namespaces."),
    }
}

impl CSSRuleList {
    pub(super) fn new(parent: Parent) -> CSSRuleList {
        CSSRuleList { parent, seen: RefCell::default() }
    }

    fn parent_rule(&self) -> Option<Gc<CSSRule>> {
        match &self.parent {
            Either::Left(_) => None,
            Either::Right(rule) => Some(rule.clone()),
        }
    }

    /// `Right` for the keyframes of a `@keyframes` rule.
    fn rules(&self) -> Either<Arc<Locked<CssRules>>, Vec<Arc<Locked<Keyframe>>>> {
        Either::Left(match &self.parent {
            Either::Left(sheet) => sheet.contents().rules.clone(),
            Either::Right(parent) => match &parent.rule {
                Rule::Css(CssRule::Keyframes(rule)) => return Either::Right(read(rule, |rule| rule.keyframes.clone())),
                Rule::Css(CssRule::Style(rule)) => {
                    modify(rule, |rule| rule.rules.get_or_insert_with(|| wrap(CssRules(Vec::new()))).clone())
                }
                Rule::Css(rule) => tine_dom::css::nested_rules(rule, &lock().read()).expect("a grouping rule").clone(),
                Rule::Keyframe(_) => unreachable!("a keyframe holds no rules"),
            },
        })
    }

    fn changed(&self, rule: &CssRule, kind: RuleChangeKind) {
        match &self.parent {
            Either::Left(sheet) => sheet.changed(Some((rule, kind))),
            Either::Right(parent) => parent.changed(),
        }
    }

    pub(super) fn forget_rules(&self) {
        self.seen.take().into_iter().flatten().for_each(|rule| rule.detach());
    }

    pub(super) fn forget_rule(&self, index: usize) {
        let mut seen = self.seen.borrow_mut();
        if index < seen.len() {
            seen.remove(index).iter().for_each(|rule| rule.detach());
        }
    }

    /// <https://drafts.csswg.org/cssom/#insert-a-css-rule>
    pub(super) fn insert(&self, text: &str, index: u32) -> Result<u32> {
        let Either::Left(rules) = self.rules() else { unreachable!("keyframes are appended") };
        let sheet = match &self.parent {
            Either::Left(sheet) => sheet,
            Either::Right(rule) => &rule.origin,
        };
        let (mut within, mut relative_to) = (CssRuleTypes::default(), None);
        for kind in std::iter::successors(self.parent_rule(), |rule| rule.parent_rule()).map(|rule| rule.kind()) {
            within.insert(kind);
            relative_to = relative_to.or(matches!(kind, CssRuleType::Style | CssRuleType::Scope).then_some(kind));
        }
        let imports = if sheet.is_constructed { AllowImportRules::No } else { AllowImportRules::Yes };
        let (loader, contents, at) = (Loader::new(sheet.document.id), sheet.contents(), index as usize);
        let parsed = read(&rules, |rules| {
            rules.parse_rule_for_insert(
                lock(),
                &lower(text),
                &contents,
                at,
                within,
                relative_to,
                Some(&loader),
                imports,
            )
        });
        let alone = wrap(CssRules(vec![parsed.map_err(|error| to_exception(error, text))?]));
        loader.adapt(&alone);
        let rule = read(&alone, |alone| alone.0[0].clone());
        modify(&rules, |rules| rules.0.insert(at, rule.clone()));
        if at < self.seen.borrow().len() {
            self.seen.borrow_mut().insert(at, None);
        }
        self.changed(&rule, RuleChangeKind::Insertion);
        CSSStyleSheet::start_imports(sheet, loader.imports.take());
        Ok(index)
    }

    /// <https://drafts.csswg.org/cssom/#remove-a-css-rule>
    pub(super) fn delete(&self, index: u32) -> Result<()> {
        let Either::Left(rules) = self.rules() else { unreachable!("keyframes are deleted by their selector") };
        let rule = read(&rules, |rules| rules.0.get(index as usize).cloned());
        modify(&rules, |rules| rules.remove_rule(index as usize)).map_err(|error| to_exception(error, ""))?;
        self.forget_rule(index as usize);
        rule.iter().for_each(|rule| self.changed(rule, RuleChangeKind::Removal));
        Ok(())
    }
}

#[interface]
impl CSSRuleList {
    #[get]
    pub(super) fn length(&self) -> u32 {
        match self.rules() {
            Either::Left(rules) => read(&rules, |rules| rules.0.len() as u32),
            Either::Right(keyframes) => keyframes.len() as u32,
        }
    }

    pub(super) fn item(&self, index: u32) -> Option<Gc<CSSRule>> {
        let index = index as usize;
        let rule = match self.rules() {
            Either::Left(rules) => Rule::Css(read(&rules, |rules| rules.0.get(index).cloned())?),
            Either::Right(keyframes) => Rule::Keyframe(keyframes.get(index)?.clone()),
        };
        let mut seen = self.seen.borrow_mut();
        if seen.len() <= index {
            seen.resize(index + 1, None);
        }
        Some(seen[index].get_or_insert_with(|| super::rule_kinds::create(CSSRule::new(rule, &self.parent))).clone())
    }
}

crate::webidl::indexed_getter!(CSSRuleList);
extend!(CSSRuleList, Members::indexed_iterator);
