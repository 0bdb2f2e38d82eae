//! <https://www.rfc-editor.org/rfc/rfc9110#name-content-codings>

use std::io::Write;
use std::mem::take;

use bytes::Bytes;
use flate2::write::{MultiGzDecoder, ZlibDecoder};
use http::HeaderMap;
use http::header::CONTENT_ENCODING;

use crate::NetError;

/// The value of `Accept-Encoding`.
pub const ACCEPTED_CODINGS: &str = "gzip, deflate";

/// Deflate expands about a thousandfold at most, so a step's output stays within a few megabytes.
const STEP_BYTES: usize = 4096;

const FAILED: NetError = NetError("CONTENT_DECODING_FAILED");

pub(crate) enum Decoder {
    Identity,
    Gzip(MultiGzDecoder<Vec<u8>>),
    Deflate(ZlibDecoder<Vec<u8>>),
    Unsupported,
}

impl Decoder {
    pub fn for_response(headers: &HeaderMap) -> Decoder {
        match headers.get(CONTENT_ENCODING).map(|coding| coding.as_bytes().to_ascii_lowercase()).as_deref() {
            Some(b"gzip" | b"x-gzip") => Decoder::Gzip(MultiGzDecoder::new(Vec::new())),
            Some(b"deflate") => Decoder::Deflate(ZlibDecoder::new(Vec::new())),
            Some(b"br" | b"zstd") => Decoder::Unsupported,
            // Chromium passes on what it does not know, such as a character set in the wrong header.
            _ => Decoder::Identity,
        }
    }

    /// Decodes the front of `input`, and removes it.
    pub fn step(&mut self, input: &mut Bytes) -> Result<Bytes, NetError> {
        let mut feed = |decoder: &mut dyn Write| {
            let front = input.split_to(input.len().min(STEP_BYTES));
            decoder.write_all(&front).and_then(|()| decoder.flush()).map_err(|_| FAILED)
        };
        match self {
            Decoder::Identity => Ok(take(input)),
            Decoder::Gzip(decoder) => feed(decoder).map(|()| take(decoder.get_mut()).into()),
            Decoder::Deflate(decoder) => feed(decoder).map(|()| take(decoder.get_mut()).into()),
            Decoder::Unsupported => Err(FAILED),
        }
    }
}
