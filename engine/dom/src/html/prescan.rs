//! <https://html.spec.whatwg.org/#prescan-a-byte-stream-to-determine-its-encoding>

use std::cell::RefCell;

use html5ever::buffer_queue::BufferQueue;
use html5ever::tokenizer::{Tag, Token, TokenSink, TokenSinkResult, Tokenizer};

use crate::local_name;

/// The standard asks for 1,024 bytes. Chromium goes on through the head, and pages rely on that.
const SCANNED_BYTES: usize = 8192;

#[derive(Default)]
struct Labels(RefCell<Vec<String>>);

impl TokenSink for Labels {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        if let Token::TagToken(tag @ Tag { name: local_name!("meta"), .. }) = token {
            self.0.borrow_mut().extend(label_of(&tag));
        }
        TokenSinkResult::Continue
    }
}

fn label_of(meta: &Tag) -> Option<String> {
    let value = |name| {
        meta.attrs.iter().find(|attribute| attribute.name.local == name).map(|found| found.value.to_ascii_lowercase())
    };
    value(local_name!("charset")).or_else(|| {
        value(local_name!("http-equiv")).filter(|header| header == "content-type")?;
        let content = value(local_name!("content"))?;
        let label =
            content.split_once("charset")?.1.trim_start().strip_prefix('=')?.trim_start_matches([' ', '"', '\'']);
        label.split([' ', ';', '"', '\'']).next().map(Into::into)
    })
}

/// What the first `<meta>` whose label `look_up` knows declares.
pub fn declared_encoding<T>(start: &[u8], look_up: impl Fn(&str) -> Option<T>) -> Option<T> {
    let input = BufferQueue::default();
    input.push_back(start.iter().take(SCANNED_BYTES).map(|&byte| char::from(byte)).collect::<String>().into());
    let tokenizer = Tokenizer::new(Labels::default(), Default::default());
    let _ = tokenizer.feed(&input);
    tokenizer.sink.0.take().iter().find_map(|label| look_up(label))
}
