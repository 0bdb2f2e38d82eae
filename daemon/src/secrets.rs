//! Keeps the values that a config took from the environment out of all that the daemon says.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const MASK: &str = "[secret]";

/// What JavaScript's `encodeURIComponent` escapes.
const URI_COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

/// A message may cut a long value short, so its start counts as the value if it has this many bytes.
const TELLING_BYTES: usize = 12;

/// Each value, in each way that a message may spell it.
#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn add(&mut self, value: &str) {
        let unquote = |quoted: String| quoted[1..quoted.len() - 1].to_owned();
        let mut url = url::Url::parse("http://host/").expect("a valid URL");
        url.set_query(Some(value));
        let spellings = [
            value.into(),
            value.split_whitespace().collect::<Vec<_>>().join(" "),
            unquote(format!("{value:?}")),
            unquote(serde_json::Value::from(value).to_string()),
            value.replace('\\', "\\\\").replace('\'', "\\'"),
            value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"),
            url.query().unwrap_or_default().into(),
            url::Url::parse(value).map(String::from).unwrap_or_default(),
            url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
            utf8_percent_encode(value, URI_COMPONENT).collect(),
        ];
        self.0.extend(spellings.into_iter().filter(|spelling| !spelling.is_empty()));
    }

    pub fn hide(&self, text: &str) -> String {
        let (mut shown, mut rest) = (String::new(), text);
        while let Some(next) = rest.chars().next() {
            let hidden = self.0.iter().filter_map(|secret| {
                let same = secret.chars().zip(rest.chars()).take_while(|(a, b)| a.eq_ignore_ascii_case(b));
                Some(same.map(|(_, own)| own.len_utf8()).sum())
                    .filter(|&length| length >= secret.len().min(TELLING_BYTES))
            });
            let hidden: Option<usize> = hidden.max();
            shown += hidden.map_or(&rest[..next.len_utf8()], |_| MASK);
            rest = &rest[hidden.unwrap_or(next.len_utf8())..];
        }
        shown
    }
}
