//! Parses style sheets and fetches what they import.

use cssparser::SourceLocation;
use futures::future::join_all;
use style::media_queries::MediaList;
use style::servo_arc::Arc;
use style::shared_lock::{Locked, SharedRwLock};
use style::stylesheets::import_rule::{ImportLayer, ImportSheet, ImportSupportsCondition};
use style::stylesheets::{AllowImportRules, CssRule, CssRules, ImportRule, Origin, Stylesheet};
use style::stylesheets::{StylesheetContents, StylesheetLoader, UrlExtraData};
use style::values::CssUrl;
use tine_dom::QuirksMode;
use tine_dom::css::{lower, nested_rules};

use super::sheet::CSSStyleSheet;
use super::sheet_cache;
use super::syntax::{lock, modify, read, wrap};
use super::update::DocumentStyles;
use crate::fetch::{Destination, Request, ResponseKind};
use crate::prelude::*;

/// An empty sheet that waits for its text.
pub struct Import {
    /// Its own URL, after those of the sheets that led to it.
    chain: Vec<Url>,
    sheet: Arc<Stylesheet>,
}

/// Parses for one document, and notes the `@import` rules that it meets.
pub struct Loader {
    document: NodeId,
    chain: Vec<Url>,
    pub imports: RefCell<Vec<Import>>,
}

impl Loader {
    pub fn new(document: NodeId) -> Loader {
        Loader { document, chain: Vec::new(), imports: RefCell::default() }
    }

    pub fn parse(&self, css: &str, base: UrlExtraData, imports: AllowImportRules) -> Arc<StylesheetContents> {
        let contents = self.parse_unadapted(css, base, imports);
        self.adapt(&contents.rules);
        contents
    }

    pub fn parse_fetched(&self, fetched: Fetched) -> Arc<StylesheetContents> {
        let contents = sheet_cache::find(&fetched, self.quirks_mode()).unwrap_or_else(|| {
            let contents = self.parse_unadapted(&fetched.css, fetched.url.clone().into(), AllowImportRules::Yes);
            if !read(&contents.rules, |rules| rules.0.iter().any(|rule| matches!(rule, CssRule::Import(_)))) {
                sheet_cache::keep(fetched, &contents);
            }
            contents
        });
        self.adapt(&contents.rules);
        contents
    }

    fn quirks_mode(&self) -> QuirksMode {
        dom().document(self.document).quirks_mode
    }

    fn parse_unadapted(&self, css: &str, base: UrlExtraData, imports: AllowImportRules) -> Arc<StylesheetContents> {
        let (quirks, css) = (self.quirks_mode(), lower(css));
        StylesheetContents::from_str(&css, base, Origin::Author, lock(), Some(self), None, quirks, imports, None)
    }

    /// Settles what Stylo could not in these rules and those within them.
    pub fn adapt(&self, rules: &Arc<Locked<CssRules>>) {
        let preferences = DocumentStyles::of(self.document).preferences.get();
        let mut pending = vec![rules.clone()];
        while let Some(list) = pending.pop() {
            modify(&list, |list| list.0.iter_mut().for_each(|rule| _ = super::containers::reveal(rule)));
            for rule in read(&list, |list| list.0.clone()) {
                pending.extend(nested_rules(&rule, &lock().read()).cloned());
                if let CssRule::Media(rule) = &rule {
                    preferences.resolve(&rule.media_queries);
                } else if let CssRule::Import(rule) = &rule
                    && let Some(sheet) = read(rule, |rule| rule.stylesheet.as_sheet().cloned())
                {
                    preferences.resolve(&sheet.media);
                    pending.push(read(&sheet.contents, |contents| contents.rules.clone()));
                }
            }
        }
    }
}

pub fn new_sheet(contents: Arc<StylesheetContents>, media: Arc<Locked<MediaList>>) -> Arc<Stylesheet> {
    Arc::new(Stylesheet { contents: lock().wrap(contents), shared_lock: lock().clone(), media, disabled: false.into() })
}

impl StylesheetLoader for Loader {
    fn request_stylesheet(
        &self,
        url: CssUrl,
        source_location: SourceLocation,
        _: &SharedRwLock,
        media: Arc<Locked<MediaList>>,
        supports: Option<ImportSupportsCondition>,
        layer: ImportLayer,
    ) -> Arc<Locked<ImportRule>> {
        let is_wanted =
            |target: &Url| !self.chain.contains(target) && supports.as_ref().is_none_or(|test| test.enabled);
        let stylesheet =
            url.url().map(|target| (**target).clone()).filter(is_wanted).map_or(ImportSheet::Refused, |target| {
                let (base, quirks, imports) = (target.clone().into(), QuirksMode::NoQuirks, AllowImportRules::No);
                let empty =
                    StylesheetContents::from_str("", base, Origin::Author, lock(), None, None, quirks, imports, None);
                let sheet = new_sheet(empty, media);
                self.imports
                    .borrow_mut()
                    .push(Import { chain: [&self.chain[..], &[target]].concat(), sheet: sheet.clone() });
                ImportSheet::Sheet(sheet)
            });
        wrap(ImportRule { url, stylesheet, supports, layer, source_location })
    }
}

pub struct Fetched {
    pub css: String,
    pub url: Url,
    /// Whether script may read its rules.
    pub is_origin_clean: bool,
}

/// <https://drafts.csswg.org/cssom/#fetching-css-style-sheets>
pub async fn fetch_sheet(window: &Window, request: Request) -> Option<Fetched> {
    let mut response = window.fetch_resource(request).await.ok()?;
    let bytes = response.bytes().await.ok()?;
    let (head, is_origin_clean) = (response.head, response.kind != ResponseKind::Opaque);
    let forgives_type = is_origin_clean && dom().document(window.document().id).quirks_mode == QuirksMode::Quirks;
    if !head.status.is_success() || !(forgives_type || matches!(&*head.essence(), "text/css" | "")) {
        return None;
    }
    let declared = || {
        let label = bytes.strip_prefix(b"@charset \"")?.split(|&byte| byte == b'"').next()?;
        encoding_rs::Encoding::for_label(label).map(encoding_rs::Encoding::output_encoding)
    };
    let encoding = head.encoding().or_else(declared).unwrap_or(window.document().encoding.get());
    Some(Fetched { css: encoding.decode(&bytes).0.into_owned(), url: head.url, is_origin_clean })
}

/// Fills the imported sheets, and those that they import. Returns whether all of them came.
pub async fn load_imports(window: &Window, top: &CSSStyleSheet, mut imports: Vec<Import>) -> bool {
    let mut is_complete = true;
    while !imports.is_empty() {
        let requests = imports.iter().filter_map(|import| import.chain.last().cloned());
        let answers = join_all(requests.map(|url| fetch_sheet(window, Request::new(url, Destination::Style)))).await;
        for (Import { chain, sheet }, answer) in std::mem::take(&mut imports).into_iter().zip(answers) {
            is_complete &= answer.is_some();
            let Some(fetched) = answer else { continue };
            let loader = Loader { chain, ..Loader::new(window.document().id) };
            let contents = loader.parse_fetched(fetched);
            modify(&sheet.contents, |own| *own = contents);
            imports.append(&mut loader.imports.take());
        }
        top.changed(None);
    }
    is_complete
}
