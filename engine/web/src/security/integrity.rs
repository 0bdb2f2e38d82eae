//! <https://w3c.github.io/webappsec-subresource-integrity/>

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use tine_crypto::Hash;

/// The strongest first.
const ALGORITHMS: [(&str, Hash); 3] = [("sha512", Hash::Sha512), ("sha384", Hash::Sha384), ("sha256", Hash::Sha256)];

/// Whether `bytes` match `metadata`. `None` stands for a response that the page may not read.
pub(crate) fn matches(metadata: &str, bytes: Option<&[u8]>) -> bool {
    let items = metadata.split_ascii_whitespace().filter_map(|item| item.split('?').next()?.split_once('-'));
    for (name, hash) in ALGORITHMS {
        let mut expected = items.clone().filter(|item| item.0.eq_ignore_ascii_case(name)).peekable();
        if expected.peek().is_some() {
            let actual = bytes.map(|bytes| STANDARD_NO_PAD.encode(hash.digest(bytes)));
            return expected
                .any(|item| Some(item.1.trim_end_matches('=').replace('-', "+").replace('_', "/")) == actual);
        }
    }
    true
}
