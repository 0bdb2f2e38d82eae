//! What must stay the same in a response for it to be of the same deploy.

use std::cell::RefCell;

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{BufferQueue, StartTag, Tag, Token, TokenSink, TokenSinkResult, Tokenizer};
use sha2::{Digest, Sha256};

fn hash(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// For a document, the scripts and stylesheets that it names, since the rest of it is data. If it names no script, its
/// inline scripts are the app, and count too.
pub fn fingerprint(body: &[u8], is_document: bool) -> Vec<String> {
    if !is_document {
        return vec![hash(body)];
    }
    let (tokenizer, input) = (Tokenizer::new(Reader::default(), Default::default()), BufferQueue::default());
    input.push_back(String::from_utf8_lossy(body).as_ref().into());
    let _ = tokenizer.feed(&input);
    let Found { mut names, names_script, inline, .. } = tokenizer.sink.0.take();
    names.extend(inline.iter().filter(|_| !names_script).map(|source| hash(source.as_bytes())));
    names
}

#[derive(Default)]
struct Found {
    names: Vec<String>,
    names_script: bool,
    inline: Vec<String>,
    is_in_script: bool,
}

#[derive(Default)]
struct Reader(RefCell<Found>);

fn attribute(tag: &Tag, name: &str) -> Option<String> {
    tag.attrs.iter().find(|attribute| &*attribute.name.local == name).map(|attribute| attribute.value.to_string())
}

impl Found {
    fn open(&mut self, tag: &Tag) -> Option<RawKind> {
        let has = |name, part| attribute(tag, name).is_some_and(|value| value.to_ascii_lowercase().contains(part));
        match &*tag.name {
            "script" => {
                let source = attribute(tag, "src");
                self.is_in_script = source.is_none() && !has("type", "json");
                self.inline.extend(self.is_in_script.then(String::new));
                self.names_script |= source.is_some();
                self.names.extend(source);
                return Some(RawKind::ScriptData);
            }
            "link" if has("rel", "stylesheet") || has("rel", "modulepreload") => {
                self.names.extend(attribute(tag, "href"))
            }
            "style" | "textarea" | "title" | "noscript" => return Some(RawKind::Rawtext),
            _ => {}
        }
        None
    }
}

impl TokenSink for Reader {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        let mut found = self.0.borrow_mut();
        match token {
            Token::TagToken(tag) if tag.kind == StartTag => {
                return found.open(&tag).map_or(TokenSinkResult::Continue, TokenSinkResult::RawData);
            }
            Token::TagToken(_) => found.is_in_script = false,
            Token::CharacterTokens(text) if found.is_in_script => {
                found.inline.last_mut().into_iter().for_each(|source| source.push_str(&text))
            }
            _ => {}
        }
        TokenSinkResult::Continue
    }
}
