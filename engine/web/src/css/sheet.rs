//! <https://drafts.csswg.org/cssom/#css-style-sheets>

use style::invalidation::stylesheets::RuleChangeKind;
use style::servo_arc::Arc;
use style::stylesheets::{AllowImportRules, CssRule, DocumentStyleSheet, Stylesheet, StylesheetContents};
use tine_js::WeakGc;

use super::loader::{Import, Loader, load_imports, new_sheet};
use super::media_features::Preferences;
use super::media_list::MediaList;
use super::rule::CSSRule;
use super::rule_list::CSSRuleList;
use super::syntax::{modify, read, wrap};
use super::update::DocumentStyles;
use crate::dom::tree::dom_cell;
use crate::prelude::*;

#[derive(Native)]
pub struct StyleSheet {
    pub(super) inner: Arc<Stylesheet>,
    pub(super) document: Gc<Document>,
    href: Option<Url>,
    pub(super) owner_node: RefCell<Option<Gc<Element>>>,
    pub(super) owner_rule: RefCell<Option<Gc<CSSRule>>>,
    media: RefCell<Option<Gc<MediaList>>>,
}

#[derive(Native)]
pub struct CSSStyleSheet {
    base: StyleSheet,
    pub(super) is_origin_clean: Cell<bool>,
    pub(super) is_constructed: bool,
    /// The documents and shadow roots that have adopted it.
    pub(super) adopters: RefCell<rustc_hash::FxHashMap<NodeId, WeakGc<Node>>>,
    rules: RefCell<Option<Gc<CSSRuleList>>>,
}

#[derive(Dictionary)]
struct CSSStyleSheetInit {
    #[member(name = "baseURL")]
    base_url: Nullable<String>,
    media: String,
    disabled: bool,
}

impl CSSStyleSheet {
    pub(super) fn new(document: Gc<Document>, inner: Arc<Stylesheet>, href: Option<Url>) -> CSSStyleSheet {
        let (owner_node, owner_rule, media, adopters, rules) = Default::default();
        let base = StyleSheet { inner, document, href, owner_node, owner_rule, media };
        CSSStyleSheet { base, is_origin_clean: true.into(), is_constructed: false, adopters, rules }
    }

    pub(super) fn contents(&self) -> Arc<StylesheetContents> {
        read(&self.inner.contents, Arc::clone)
    }

    pub(super) fn preferences(&self) -> Preferences {
        DocumentStyles::of(self.document.id).preferences.get()
    }

    pub(super) fn resolve_media_again(&self) {
        self.preferences().resolve(&self.inner.media);
        Loader::new(self.document.id).adapt(&self.contents().rules);
        self.changed(None);
    }

    /// Tells the cascade of a change: to one top-level rule, or with `None` to anything.
    pub(super) fn changed(&self, rule: Option<(&CssRule, RuleChangeKind)>) {
        if let Some(parent) = self.parent_style_sheet() {
            return parent.changed(None);
        }
        let own_root = self.owner_node().map(|owner| dom()[owner.id].root);
        self.adopters.borrow_mut().retain(|_, root| root.upgrade().is_some());
        let mut dom = dom_cell().borrow_mut();
        for root in self.adopters.borrow().keys().copied().chain(own_root) {
            match rule {
                Some((rule, kind)) => dom.rule_changed(root, &DocumentStyleSheet(self.inner.clone()), rule, kind),
                None => dom.sheets_changed(root),
            }
        }
    }

    pub(super) fn start_imports(this: &Gc<Self>, imports: Vec<Import>) {
        if let Some(window) = this.document.default_window().filter(|_| !imports.is_empty()) {
            let (sheet, scope) = (this.clone(), window.clone());
            scope.spawn(async move {
                load_imports(&window, &sheet, imports).await;
            });
        }
    }

    fn check_replaceable(&self) -> Result<()> {
        match self.is_constructed {
            true => Ok(()),
            false => Err(Throw::dom("NotAllowedError", "Only a constructed style sheet can be replaced.")),
        }
    }

    fn replace_rules(&self, css: &str) {
        let contents = self.contents();
        let parsed = Loader::new(self.document.id).parse(css, contents.url_data.clone(), AllowImportRules::No);
        modify(&self.inner.contents, |own| *own = parsed);
        self.rules.borrow().iter().for_each(|list| list.forget_rules());
        self.changed(None);
    }
}

#[interface]
impl StyleSheet {
    #[get]
    fn r#type(&self) -> &str {
        "text/css"
    }

    #[get]
    fn href(&self) -> Option<&str> {
        self.href.as_ref().map(Url::as_str)
    }

    #[get]
    pub(super) fn owner_node(&self) -> Option<Gc<Element>> {
        self.owner_node.borrow().clone()
    }

    #[get]
    fn parent_style_sheet(&self) -> Option<Gc<CSSStyleSheet>> {
        self.owner_rule.borrow().as_ref()?.parent_style_sheet()
    }

    #[get]
    pub(super) fn title(&self) -> Option<String> {
        let owner = self.owner_node().filter(|owner| dom().containing_shadow(owner.id).is_none())?;
        owner.attribute(&local_name!("title")).filter(|title| !title.is_empty())
    }

    #[get]
    pub(super) fn media(this: Gc<Self>) -> Gc<MediaList> {
        let create = || Gc::new(MediaList { queries: this.inner.media.clone(), sheet: this.cast() });
        this.media.borrow_mut().get_or_insert_with(create).clone()
    }

    #[get]
    pub(super) fn disabled(&self) -> bool {
        self.inner.disabled()
    }

    #[set]
    pub(super) fn set_disabled(this: Gc<Self>, disabled: bool) {
        if this.inner.set_disabled(disabled) {
            this.upcast::<CSSStyleSheet>().changed(None);
        }
    }
}

extend!(StyleSheet, |members| members.forward_setter("media", "mediaText"));

#[interface]
impl CSSStyleSheet {
    #[constructor]
    fn construct(realm: Realm, init: CSSStyleSheetInit) -> Result<CSSStyleSheet> {
        let document = Window::of(realm).document();
        let base = init.base_url.0.map_or_else(|| Some(document.base_url()), |url| document.parse_url(&url));
        let base = base.ok_or_else(|| Throw::dom("NotAllowedError", "The base URL is not valid."))?;
        let media = DocumentStyles::of(document.id).preferences.get().parse(&init.media);
        let inner = new_sheet(Loader::new(document.id).parse("", base.into(), AllowImportRules::No), wrap(media));
        inner.set_disabled(init.disabled);
        Ok(CSSStyleSheet { is_constructed: true, ..CSSStyleSheet::new(document, inner, None) })
    }

    #[get]
    fn owner_rule(&self) -> Option<Gc<CSSRule>> {
        self.owner_rule.borrow().clone()
    }

    #[get]
    fn css_rules(this: Gc<Self>) -> Result<Gc<CSSRuleList>> {
        if !this.is_origin_clean.get() {
            return Err(Throw::dom("SecurityError", "Cannot access rules"));
        }
        Ok(this.rules.borrow_mut().get_or_insert_with(|| Gc::new(CSSRuleList::new(Either::Left(this.clone())))).clone())
    }

    #[get]
    fn rules(this: Gc<Self>) -> Result<Gc<CSSRuleList>> {
        CSSStyleSheet::css_rules(this)
    }

    fn insert_rule(this: Gc<Self>, rule: &str, index: Option<u32>) -> Result<u32> {
        CSSStyleSheet::css_rules(this)?.insert(rule, index.unwrap_or(0))
    }

    fn delete_rule(this: Gc<Self>, index: u32) -> Result<()> {
        CSSStyleSheet::css_rules(this)?.delete(index)
    }

    fn add_rule(this: Gc<Self>, selector: Option<String>, style: Option<String>, index: Option<u32>) -> Result<i32> {
        let [selector, style] = [selector, style].map(|text| text.unwrap_or_else(|| "undefined".into()));
        let index = index.unwrap_or(CSSStyleSheet::css_rules(this.clone())?.length());
        CSSStyleSheet::insert_rule(this, &format!("{selector} {{ {style} }}"), Some(index)).map(|_| -1)
    }

    fn remove_rule(this: Gc<Self>, index: Option<u32>) -> Result<()> {
        CSSStyleSheet::delete_rule(this, index.unwrap_or(0))
    }

    fn replace(this: Gc<Self>, realm: Realm, css: &str) -> Result<Promise> {
        this.check_replaceable()?;
        // Chromium parses at once, and pages rely on that.
        this.replace_rules(css);
        Ok(Promise::settled(realm, Ok(this)))
    }

    fn replace_sync(&self, css: &str) -> Result<()> {
        self.check_replaceable()?;
        self.replace_rules(css);
        Ok(())
    }
}
