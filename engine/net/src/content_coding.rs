//! <https://www.rfc-editor.org/rfc/rfc9110#name-content-codings>

use std::io::Write;
use std::mem::take;

use brotli_decompressor::{BrotliDecompressStream, BrotliResult, BrotliState, StandardAlloc};
use bytes::{Buf, Bytes};
use flate2::write::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use http::HeaderMap;
use http::header::CONTENT_ENCODING;

use crate::NetError;

/// The value of `Accept-Encoding`.
pub const ACCEPTED_CODINGS: &str = "gzip, deflate, br";

/// Deflate expands about a thousandfold at most, so a step's output stays within a few megabytes.
const STEP_BYTES: usize = 4096;

/// Brotli has no such bound, so a step ends when it has made this much.
const BROTLI_STEP_BYTES: usize = 256 << 10;

const ZLIB_METHOD: u8 = 8;

type Brotli = BrotliState<StandardAlloc, StandardAlloc, StandardAlloc>;

const FAILED: NetError = NetError("CONTENT_DECODING_FAILED");

pub(crate) enum Decoder {
    Identity,
    Gzip(MultiGzDecoder<Vec<u8>>),
    /// Until the first byte shows which of the next two the server meant.
    AnyDeflate,
    Zlib(ZlibDecoder<Vec<u8>>),
    RawDeflate(DeflateDecoder<Vec<u8>>),
    Brotli(Box<Brotli>),
    Unsupported,
}

impl Decoder {
    pub fn for_response(headers: &HeaderMap) -> Decoder {
        match headers.get(CONTENT_ENCODING).map(|coding| coding.as_bytes().to_ascii_lowercase()).as_deref() {
            Some(b"gzip" | b"x-gzip") => Decoder::Gzip(MultiGzDecoder::new(Vec::new())),
            Some(b"deflate") => Decoder::AnyDeflate,
            Some(b"br") => {
                Decoder::Brotli(Box::new(Brotli::new(Default::default(), Default::default(), Default::default())))
            }
            Some(b"zstd") => Decoder::Unsupported,
            // Chromium passes on what it does not know, such as a character set in the wrong header.
            _ => Decoder::Identity,
        }
    }

    /// Decodes the front of `input`, and removes it. Returns `None` when it needs more input.
    pub fn step(&mut self, input: &mut Bytes) -> Result<Option<Bytes>, NetError> {
        if let (Decoder::AnyDeflate, Some(first)) = (&*self, input.first()) {
            *self = match first & 0x0f {
                ZLIB_METHOD => Decoder::Zlib(ZlibDecoder::new(Vec::new())),
                _ => Decoder::RawDeflate(DeflateDecoder::new(Vec::new())),
            };
        }
        let is_empty = input.is_empty();
        let mut feed = |decoder: &mut dyn Write| {
            let front = input.split_to(input.len().min(STEP_BYTES));
            decoder.write_all(&front).and_then(|()| decoder.flush()).map_err(|_| FAILED)
        };
        match self {
            Decoder::Brotli(state) => step_brotli(state, input),
            _ if is_empty => Ok(None),
            Decoder::Identity => Ok(Some(take(input))),
            Decoder::Gzip(decoder) => feed(decoder).map(|()| Some(take(decoder.get_mut()).into())),
            Decoder::Zlib(decoder) => feed(decoder).map(|()| Some(take(decoder.get_mut()).into())),
            Decoder::RawDeflate(decoder) => feed(decoder).map(|()| Some(take(decoder.get_mut()).into())),
            Decoder::AnyDeflate | Decoder::Unsupported => Err(FAILED),
        }
    }
}

fn step_brotli(state: &mut Brotli, input: &mut Bytes) -> Result<Option<Bytes>, NetError> {
    let (mut output, mut read, mut written) = (vec![0; BROTLI_STEP_BYTES], 0, 0);
    let (mut unread, mut room) = (input.len(), output.len());
    let outcome =
        BrotliDecompressStream(&mut unread, &mut read, input, &mut room, &mut written, &mut output, &mut 0, state);
    input.advance(read);
    match outcome {
        BrotliResult::ResultFailure => Err(FAILED),
        _ => Ok((written > 0).then(|| Bytes::copy_from_slice(&output[..written]))),
    }
}
