//! The interface of each kind of rule: <https://drafts.csswg.org/cssom/#css-rules>

use cssparser::Parser;
use selectors::SelectorList;
use selectors::parser::ParseRelative;
use style::selector_parser::{SelectorImpl, SelectorParser};
use style::stylesheets::import_rule::ImportLayer;
use style::stylesheets::keyframes_rule::{Keyframe, KeyframeSelectors};
use style::stylesheets::{CssRule, CssRuleType, Origin};
use style::values::KeyframesName;
use style_traits::ToCss;
use tine_dom::css::{lower, raise};

use super::declaration::CSSStyleDeclaration;
use super::media_features::text_of;
use super::media_list::MediaList;
use super::rule::{CSSRule, Rule};
use super::rule_list::CSSRuleList;
use super::sheet::{CSSStyleSheet, StyleSheet};
use super::syntax::{lock, modify, optional_text, read};
use crate::prelude::*;

/// Declares interfaces as `Name: Parent`, and after `=` the variant of `CssRule` that `inner` gives.
macro_rules! interfaces {
    ($($name:ident: $base:ident $(= $variant:ident($inner:ty))?,)*) => {
        $(
            #[derive(Native)]
            pub struct $name {
                base: $base,
            }

            impl From<CSSRule> for $name {
                #[allow(clippy::useless_conversion, reason = "the base may be a rule itself")]
                fn from(rule: CSSRule) -> $name {
                    $name { base: rule.into() }
                }
            }

            $(impl $name {
                #[allow(dead_code, reason = "some rules have no members of their own")]
                fn inner(&self) -> &$inner {
                    match &self.rule {
                        Rule::Css(CssRule::$variant(inner)) => inner,
                        _ => unreachable!("a rule has the interface of its kind"),
                    }
                }
            })?
        )*

        pub(super) fn create(rule: CSSRule) -> Gc<CSSRule> {
            match rule.rule {
                $($(Rule::Css(CssRule::$variant(_)) => Gc::new($name::from(rule)).upcast(),)?)*
                Rule::Keyframe(_) => Gc::new(CSSKeyframeRule::from(rule)).upcast(),
                _ => Gc::new(rule),
            }
        }
    };
}

use style::shared_lock::Locked;
use style::stylesheets as stylo;

interfaces! {
    CSSGroupingRule: CSSRule,
    CSSConditionRule: CSSGroupingRule,
    CSSKeyframeRule: CSSRule,
    CSSStyleRule: CSSGroupingRule = Style(Locked<stylo::StyleRule>),
    CSSMediaRule: CSSConditionRule = Media(stylo::MediaRule),
    CSSSupportsRule: CSSConditionRule = Supports(stylo::SupportsRule),
    CSSContainerRule: CSSConditionRule = Container(stylo::ContainerRule),
    CSSLayerBlockRule: CSSGroupingRule = LayerBlock(stylo::LayerBlockRule),
    CSSScopeRule: CSSGroupingRule = Scope(stylo::ScopeRule),
    CSSStartingStyleRule: CSSGroupingRule = StartingStyle(stylo::StartingStyleRule),
    CSSImportRule: CSSRule = Import(Locked<stylo::ImportRule>),
    CSSNamespaceRule: CSSRule = Namespace(stylo::NamespaceRule),
    CSSFontFaceRule: CSSRule = FontFace(Locked<stylo::FontFaceRule>),
    CSSKeyframesRule: CSSRule = Keyframes(Locked<stylo::KeyframesRule>),
    CSSLayerStatementRule: CSSRule = LayerStatement(stylo::LayerStatementRule),
    CSSPropertyRule: CSSRule = Property(stylo::PropertyRule),
    CSSNestedDeclarations: CSSRule = NestedDeclarations(Locked<stylo::NestedDeclarationsRule>),
}

fn selector_text(selectors: &SelectorList<SelectorImpl>) -> String {
    raise(cssparser::ToCss::to_css_string(selectors))
}

#[interface(on(CSSStyleRule, CSSFontFaceRule, CSSKeyframeRule, CSSNestedDeclarations))]
impl CSSRule {
    #[get]
    fn style(this: Gc<Self>) -> Gc<CSSStyleDeclaration> {
        CSSRule::declarations(this)
    }

    #[set]
    fn set_style(this: Gc<Self>, text: NullAsEmpty) -> Result<()> {
        CSSRule::declarations(this).set_css_text(text)
    }
}

#[interface(on(CSSGroupingRule, CSSKeyframesRule))]
impl CSSRule {
    #[get]
    fn css_rules(this: Gc<Self>) -> Gc<CSSRuleList> {
        CSSRule::children(this)
    }
}

#[interface]
impl CSSGroupingRule {
    fn insert_rule(this: Gc<Self>, rule: &str, index: Option<u32>) -> Result<u32> {
        CSSRule::children(this.upcast()).insert(rule, index.unwrap_or(0))
    }

    fn delete_rule(this: Gc<Self>, index: u32) -> Result<()> {
        CSSRule::children(this.upcast()).delete(index)
    }
}

#[interface]
impl CSSConditionRule {
    #[get]
    fn condition_text(&self) -> String {
        match &self.rule {
            Rule::Css(CssRule::Media(rule)) => read(&rule.media_queries, text_of),
            Rule::Css(CssRule::Supports(rule)) => raise(rule.condition.to_css_string()),
            Rule::Css(CssRule::Container(rule)) => rule.conditions.to_css_string(),
            _ => unreachable!("a conditional rule"),
        }
    }
}

#[interface]
impl CSSStyleRule {
    #[get]
    fn selector_text(&self) -> String {
        read(self.inner(), |rule| selector_text(&rule.selectors))
    }

    #[set]
    fn set_selector_text(&self, text: &str) {
        let contents = self.origin.contents();
        let (namespaces, url_data) = (&contents.namespaces, &contents.url_data);
        let parser =
            SelectorParser { stylesheet_origin: Origin::Author, namespaces, url_data, for_supports_rule: false };
        let relative =
            std::iter::successors(self.parent_rule(), |rule| rule.parent_rule()).find_map(|rule| match rule.kind() {
                CssRuleType::Style => Some(ParseRelative::ForNesting),
                CssRuleType::Scope => Some(ParseRelative::ForScope),
                _ => None,
            });
        let parsed =
            SelectorList::parse(&parser, &mut Parser::new(&lower(text)), relative.unwrap_or(ParseRelative::No));
        if let Ok(selectors) = parsed {
            modify(self.inner(), |rule| rule.selectors = selectors);
            self.origin.changed(None);
        }
    }
}

#[interface]
impl CSSImportRule {
    #[get]
    fn href(&self) -> String {
        let text = read(self.inner(), |rule| rule.url.to_css_string());
        Parser::new(&text).expect_url().map(|url| url.to_string()).unwrap_or_default()
    }

    #[get]
    fn style_sheet(this: Gc<Self>) -> Option<Gc<CSSStyleSheet>> {
        let (inner, url) =
            read(this.inner(), |rule| Some((rule.stylesheet.as_sheet()?.clone(), (**rule.url.url()?).clone())))?;
        Some(this.same(|| {
            let document = this.origin.document.clone();
            let is_origin_clean = url.scheme() == "data" || url.origin() == document.current_url().origin();
            let sheet = CSSStyleSheet::new(document, inner, Some(url));
            sheet.is_origin_clean.set(is_origin_clean);
            sheet.owner_rule.replace(Some(this.upcast()));
            sheet
        }))
    }

    #[get]
    fn media(this: Gc<Self>) -> Option<Gc<MediaList>> {
        Some(StyleSheet::media(CSSImportRule::style_sheet(this)?.upcast()))
    }

    #[get]
    fn layer_name(&self) -> Option<String> {
        read(self.inner(), |rule| match &rule.layer {
            ImportLayer::None => None,
            ImportLayer::Anonymous => Some(String::new()),
            ImportLayer::Named(name) => Some(name.to_css_string()),
        })
    }

    #[get]
    fn supports_text(&self) -> Option<String> {
        read(self.inner(), |rule| Some(rule.supports.as_ref()?.condition.to_css_string()))
    }
}

#[interface]
impl CSSKeyframesRule {
    #[get]
    fn name(&self) -> String {
        read(self.inner(), |rule| rule.name.as_atom().to_string())
    }

    #[set]
    fn set_name(&self, name: &str) {
        modify(self.inner(), |rule| rule.name = KeyframesName::from_ident(name));
        self.origin.changed(None);
    }

    #[get]
    fn length(&self) -> usize {
        read(self.inner(), |rule| rule.keyframes.len())
    }

    fn append_rule(&self, text: &str) {
        if let Ok(keyframe) = Keyframe::parse(text, &self.origin.contents(), lock()) {
            modify(self.inner(), |rule| rule.keyframes.push(keyframe));
            self.changed();
        }
    }

    fn delete_rule(this: Gc<Self>, selector: &str) {
        if let Some(index) = this.position(selector) {
            modify(this.inner(), |rule| rule.keyframes.remove(index));
            CSSRule::children(this.upcast()).forget_rule(index);
            this.changed();
        }
    }

    fn find_rule(this: Gc<Self>, selector: &str) -> Option<Gc<CSSRule>> {
        CSSRule::children(this.upcast()).item(this.position(selector)? as u32)
    }
}

impl CSSKeyframesRule {
    fn position(&self, selector: &str) -> Option<usize> {
        read(self.inner(), |rule| rule.find_rule(&lock().read(), selector))
    }
}

impl CSSKeyframeRule {
    fn inner(&self) -> &Locked<Keyframe> {
        match &self.rule {
            Rule::Keyframe(keyframe) => keyframe,
            Rule::Css(_) => unreachable!("a rule has the interface of its kind"),
        }
    }
}

#[interface]
impl CSSKeyframeRule {
    #[get]
    fn key_text(&self) -> String {
        read(self.inner(), |keyframe| keyframe.selector.to_css_string())
    }

    #[set]
    fn set_key_text(&self, text: &str) -> Result<()> {
        let selector = Parser::new(text).parse_entirely(KeyframeSelectors::parse);
        let selector = selector.map_err(|_| Throw::dom("SyntaxError", format!("The key '{text}' is invalid.")))?;
        modify(self.inner(), |keyframe| keyframe.selector = selector);
        self.changed();
        Ok(())
    }
}

getters!(CSSMediaRule, |rule| {
    media: rule.same(|| MediaList { queries: rule.inner().media_queries.clone(), sheet: Some(rule.origin.clone()) }),
});
extend!(CSSMediaRule, |members| members.forward_setter("media", "mediaText"));
extend!(CSSImportRule, |members| members.forward_setter("media", "mediaText"));
getters!(CSSNamespaceRule, |rule| {
    namespaceURI: &*rule.inner().url.0,
    prefix: rule.inner().prefix.as_ref().map_or("", |prefix| &prefix.0),
});
getters!(CSSLayerBlockRule, |rule| { name: optional_text(rule.inner().name.as_ref()) });
getters!(CSSLayerStatementRule, |rule| {
    nameList: rule.inner().names.iter().map(ToCss::to_css_string).collect::<Vec<_>>(),
});
getters!(CSSScopeRule, |rule| {
    start: rule.inner().bounds.start.as_ref().map(selector_text),
    end: rule.inner().bounds.end.as_ref().map(selector_text),
});
getters!(CSSPropertyRule, |rule| {
    name: format!("--{}", rule.inner().name.0),
    syntax: optional_text(rule.inner().descriptors.syntax.as_ref()).trim_matches('"'),
    inherits: optional_text(rule.inner().descriptors.inherits.as_ref()) == "true",
    initialValue: rule.inner().descriptors.initial_value.as_ref().map(ToCss::to_css_string),
});
