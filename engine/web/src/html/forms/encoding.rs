//! The three ways to send a form: <https://html.spec.whatwg.org/#url-encoded-form-data>

use encoding_rs::Encoding;
use url::form_urlencoded::byte_serialize;

use super::FormData;
use crate::html::microsyntax::normalize_newlines;
use crate::prelude::*;

fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    encoding.encode(&normalize_newlines(text).replace('\n', "\r\n")).0.into_owned()
}

fn quoted(bytes: &[u8]) -> Vec<u8> {
    let escape = |&byte: &u8| if b"\n\r\"".contains(&byte) { format!("%{byte:02X}").into_bytes() } else { vec![byte] };
    [b"\"", &*bytes.iter().flat_map(escape).collect::<Vec<u8>>(), b"\""].concat()
}

impl FormData {
    /// A file stands for its name.
    fn encoded_pairs(&self, encoding: &'static Encoding) -> Vec<[Vec<u8>; 2]> {
        let pair = |(name, value): &(String, super::form_data::EntryValue)| match value {
            Either::Left(file) => [name, &file.name].map(|text| encode(text, encoding)),
            Either::Right(text) => [name, text].map(|text| encode(text, encoding)),
        };
        self.entries.borrow().iter().map(pair).collect()
    }

    pub(super) fn encode_for_url(&self, encoding: &'static Encoding) -> String {
        let pair = |pair: [Vec<u8>; 2]| pair.map(|bytes| byte_serialize(&bytes).collect::<String>()).join("=");
        self.encoded_pairs(encoding).into_iter().map(pair).collect::<Vec<_>>().join("&")
    }

    pub(super) fn encode_as_text(&self, encoding: &'static Encoding) -> Vec<u8> {
        self.encoded_pairs(encoding).iter().flat_map(|[name, value]| [&**name, b"=", value, b"\r\n"].concat()).collect()
    }

    /// The body, and its `Content-Type`.
    pub fn encode_multipart(&self, encoding: &'static Encoding) -> (Vec<u8>, String) {
        let mut random = [0; 8];
        tine_crypto::fill_random(&mut random);
        let boundary = format!("----WebKitFormBoundary{:016x}", u64::from_le_bytes(random));
        let mut body = Vec::new();
        for (name, value) in self.entries.borrow().iter() {
            body.extend(format!("--{boundary}\r\nContent-Disposition: form-data; name=").bytes());
            body.extend(quoted(&encode(name, encoding)));
            match value {
                Either::Left(file) => {
                    let kind = if file.data.kind.is_empty() { "application/octet-stream" } else { &file.data.kind };
                    body.extend([b"; filename=", &*quoted(&encoding.encode(&file.name).0)].concat());
                    body.extend(format!("\r\nContent-Type: {kind}\r\n\r\n").bytes());
                    body.extend_from_slice(&file.data.bytes);
                }
                Either::Right(text) => body.extend([b"\r\n\r\n", &*encode(text, encoding)].concat()),
            }
            body.extend(b"\r\n");
        }
        body.extend(format!("--{boundary}--\r\n").bytes());
        (body, format!("multipart/form-data; boundary={boundary}"))
    }
}
