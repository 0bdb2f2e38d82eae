//! Finds the scripts and links in markup that the parser has not reached:
//! <https://html.spec.whatwg.org/#speculative-html-parsing>

use std::cell::{Cell, RefCell};

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{StartTag, Tag, Token, TokenSink, TokenSinkResult, Tokenizer};

use super::Input;
use crate::{LocalName, local_name};

/// The start tag of a `<script>` or a `<link>`.
pub struct Upcoming(Tag);

impl Upcoming {
    pub fn is_script(&self) -> bool {
        self.0.name == local_name!("script")
    }

    pub fn attribute(&self, name: &LocalName) -> Option<String> {
        self.0.attrs.iter().find(|attribute| attribute.name.local == *name).map(|found| found.value.to_string())
    }

    /// Whether the element changes where later requests go, what they send, or whether they may be made.
    fn changes_requests(&self) -> bool {
        let has = |name, value: &str| self.attribute(&name).is_some_and(|own| own.trim().eq_ignore_ascii_case(value));
        match self.0.name {
            local_name!("base") => true,
            local_name!("meta") => {
                has(local_name!("http-equiv"), "content-security-policy") || has(local_name!("name"), "referrer")
            }
            _ => false,
        }
    }
}

#[derive(Default)]
struct Finder {
    found: RefCell<Vec<Upcoming>>,
    /// How many elements are open within which these tags load nothing.
    inert_depth: Cell<u32>,
    has_stopped: Cell<bool>,
}

impl TokenSink for Finder {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        let Token::TagToken(tag) = token else { return TokenSinkResult::Continue };
        let (opens, is_empty) = (tag.kind == StartTag, tag.self_closing && self.inert_depth.get() > 0);
        let outcome = match &*tag.name {
            "svg" | "math" if tag.self_closing => TokenSinkResult::Continue,
            "template" | "svg" | "math" => {
                self.inert_depth.update(|depth| depth.saturating_add_signed(if opens { 1 } else { -1 }));
                TokenSinkResult::Continue
            }
            _ if !opens || is_empty => return TokenSinkResult::Continue,
            "script" => TokenSinkResult::RawData(RawKind::ScriptData),
            "style" | "textarea" | "title" | "noscript" | "noframes" | "noembed" | "iframe" | "xmp" => {
                TokenSinkResult::RawData(RawKind::Rawtext)
            }
            "plaintext" => TokenSinkResult::Plaintext,
            _ => TokenSinkResult::Continue,
        };
        let tag = Upcoming(tag);
        if tag.changes_requests() {
            self.has_stopped.set(true);
            return TokenSinkResult::Script(());
        }
        if self.inert_depth.get() == 0 && (tag.is_script() || tag.0.name == local_name!("link")) {
            self.found.borrow_mut().push(tag);
        }
        outcome
    }
}

pub struct Lookahead(Tokenizer<Finder>);

impl Default for Lookahead {
    fn default() -> Lookahead {
        Lookahead(Tokenizer::new(Finder::default(), Default::default()))
    }
}

impl Lookahead {
    /// Goes on from where the last input ended. It finds nothing past an element that would change a request.
    pub fn scan(&self, input: Input) -> Vec<Upcoming> {
        if !self.0.sink.has_stopped.get() {
            let _ = self.0.feed(&input.0);
        }
        self.0.sink.found.take()
    }
}
