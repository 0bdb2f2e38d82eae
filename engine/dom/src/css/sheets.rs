//! The style sheets of documents and shadow roots.

use std::cell::OnceCell;

use style::invalidation::stylesheets::RuleChangeKind;
use style::media_queries::MediaList;
use style::servo_arc::Arc;
use style::shared_lock::{Locked, SharedRwLockReadGuard};
use style::stylesheets::CssRules;
use style::stylesheets::{AllowImportRules, CssRule, DocumentStyleSheet, Origin, OriginSet, Stylesheet};
use style::stylist::RegisterCustomPropertyResult;

use super::DocumentStyle;
use crate::{Document, Dom, NodeId, QuirksMode};

impl Dom {
    pub(super) fn user_agent_sheet(&self) -> DocumentStyleSheet {
        self.built_in_sheet(&self.shared_style.user_agent_sheet, || {
            super::lower(include_str!("user_agent.css")).into_owned() + &super::extra_properties::registrations()
        })
    }

    pub(super) fn quirks_sheet(&self) -> DocumentStyleSheet {
        self.built_in_sheet(&self.shared_style.quirks_sheet, || include_str!("quirks.css").into())
    }

    fn built_in_sheet(&self, parsed: &OnceCell<DocumentStyleSheet>, css: fn() -> String) -> DocumentStyleSheet {
        let lock = self.style_lock();
        let parse = || {
            DocumentStyleSheet(Arc::new(Stylesheet::from_str(
                &css(),
                Document::blank("text/html").base_url,
                Origin::UserAgent,
                Arc::new(lock.wrap(MediaList::empty())),
                lock.clone(),
                None,
                None,
                QuirksMode::NoQuirks,
                AllowImportRules::No,
            )))
        };
        parsed.get_or_init(parse).clone()
    }

    /// Gives a styled document, or a shadow root in one, its author sheets in cascade order.
    pub fn set_sheets(&mut self, root: NodeId, sheets: Vec<DocumentStyleSheet>) {
        let lock = self.style_lock().clone();
        let guard = lock.read();
        if self[root].is_document() {
            let Some(DocumentStyle { stylist, sheets: old, .. }) = self.document_mut(root).style.as_deref_mut() else {
                return;
            };
            // Keeping the common start lets an appended sheet be added without a rebuild.
            let kept = old.iter().zip(&sheets).take_while(|(old, new)| old == new).count();
            old.drain(kept..).for_each(|sheet| stylist.remove_stylesheet(sheet, &guard));
            sheets[kept..].iter().for_each(|sheet| stylist.append_stylesheet(sheet.clone(), &guard));
            *old = sheets;
        } else if !self.shadow(root).styles.stylesheets.iter().eq(&sheets) {
            let set = &mut self.shadow_mut(root).styles.stylesheets;
            *set = style::stylesheet_set::AuthorStylesheetSet::new();
            sheets.into_iter().for_each(|sheet| set.append_stylesheet(None, &Default::default(), sheet, &guard));
            self.sheets_changed(root);
        }
    }

    /// `CSS.registerProperty`, for a styled document.
    pub fn register_property(
        &mut self,
        document: NodeId,
        name: &str,
        syntax: &str,
        inherits: bool,
        initial: Option<&str>,
    ) -> Option<RegisterCustomPropertyResult> {
        let Document { style, base_url, .. } = self.document_mut(document);
        let outcome = style.as_mut()?.stylist.register_custom_property(base_url, name, syntax, inherits, initial);
        self.sheets_changed(document);
        Some(outcome)
    }

    /// Says that anything about the sheets of a document or shadow root may have changed.
    pub fn sheets_changed(&mut self, root: NodeId) {
        let is_document = self[root].is_document();
        self.version += 1;
        if !is_document {
            self.shadow_mut(root).styles.stylesheets.force_dirty();
        }
        match self.document_mut(root).style.as_mut() {
            Some(style) if is_document => style.stylist.force_stylesheet_origins_dirty(OriginSet::from(Origin::Author)),
            Some(style) => style.changed_shadows.push(root),
            None => {}
        }
    }

    /// Says that one top-level rule of a sheet changed, so that only the elements it can match are restyled.
    pub fn rule_changed(&mut self, root: NodeId, sheet: &DocumentStyleSheet, rule: &CssRule, kind: RuleChangeKind) {
        if !self[root].is_document() {
            return self.sheets_changed(root);
        }
        self.version += 1;
        let lock = self.style_lock().clone();
        if let Some(style) = self.document_mut(root).style.as_mut().filter(|style| style.sheets.contains(sheet)) {
            style.stylist.rule_changed(sheet, rule, &lock.read(), kind, &[]);
        }
    }
}

/// The list of rules within a grouping rule.
pub fn nested_rules<'a>(rule: &'a CssRule, guard: &'a SharedRwLockReadGuard) -> Option<&'a Arc<Locked<CssRules>>> {
    match rule {
        CssRule::Style(rule) => rule.read_with(guard).rules.as_ref(),
        CssRule::Media(rule) => Some(&rule.rules),
        CssRule::Supports(rule) => Some(&rule.rules),
        CssRule::Container(rule) => Some(&rule.rules),
        CssRule::LayerBlock(rule) => Some(&rule.rules),
        CssRule::Scope(rule) => Some(&rule.rules),
        CssRule::StartingStyle(rule) => Some(&rule.rules),
        _ => None,
    }
}
