//! <https://w3c.github.io/webappsec-subresource-integrity/>

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use sha2::{Digest, Sha256, Sha384, Sha512};

type Hash = fn(&[u8]) -> Vec<u8>;

/// The strongest first.
const ALGORITHMS: [(&str, Hash); 3] = [
    ("sha512", |bytes| Sha512::digest(bytes).to_vec()),
    ("sha384", |bytes| Sha384::digest(bytes).to_vec()),
    ("sha256", |bytes| Sha256::digest(bytes).to_vec()),
];

/// Whether `bytes` match `metadata`. `None` stands for a response that the page may not read.
pub(crate) fn matches(metadata: &str, bytes: Option<&[u8]>) -> bool {
    let items = metadata.split_ascii_whitespace().filter_map(|item| item.split('?').next()?.split_once('-'));
    for (name, hash) in ALGORITHMS {
        let mut expected = items.clone().filter(|item| item.0.eq_ignore_ascii_case(name)).peekable();
        if expected.peek().is_some() {
            let actual = bytes.map(|bytes| STANDARD_NO_PAD.encode(hash(bytes)));
            return expected
                .any(|item| Some(item.1.trim_end_matches('=').replace('-', "+").replace('_', "/")) == actual);
        }
    }
    true
}
