use encoding_rs::{Decoder, DecoderResult, Encoding};
use tine_js::BufferSource;

use crate::prelude::*;
use crate::streams::GenericTransformStream;

#[derive(Dictionary, Clone, Copy)]
struct TextDecoderOptions {
    fatal: bool,
    #[member(name = "ignoreBOM")]
    ignore_bom: bool,
}

#[derive(Dictionary)]
struct TextDecodeOptions {
    stream: bool,
}

struct Decoding {
    encoding: &'static Encoding,
    options: TextDecoderOptions,
    /// Present in the middle of a stream.
    decoder: RefCell<Option<Decoder>>,
}

impl Decoding {
    fn new(label: Option<String>, options: TextDecoderOptions) -> Result<Decoding> {
        let label = label.unwrap_or_else(|| "utf-8".into());
        let encoding = Encoding::for_label_no_replacement(label.as_bytes());
        let encoding = encoding
            .ok_or_else(|| Throw::range_error(format!("The encoding label provided ('{label}') is invalid.")))?;
        Ok(Decoding { encoding, options, decoder: RefCell::default() })
    }

    fn decode(&self, bytes: &[u8], is_last: bool) -> Result<String> {
        let mut decoder = self.decoder.take().unwrap_or_else(|| match self.options.ignore_bom {
            true => self.encoding.new_decoder_without_bom_handling(),
            false => self.encoding.new_decoder_with_bom_removal(),
        });
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        if !self.options.fatal {
            let _ = decoder.decode_to_string(bytes, &mut text, is_last);
        } else if let (DecoderResult::Malformed(..), _) =
            decoder.decode_to_string_without_replacement(bytes, &mut text, is_last)
        {
            return Err(Throw::type_error("The encoded data was not valid."));
        }
        self.decoder.replace((!is_last).then_some(decoder));
        Ok(text)
    }
}

#[derive(Native)]
struct TextDecoder {
    decoding: Rc<Decoding>,
}

#[interface]
impl TextDecoder {
    #[constructor]
    fn construct(label: Option<String>, options: TextDecoderOptions) -> Result<TextDecoder> {
        Ok(TextDecoder { decoding: Rc::new(Decoding::new(label, options)?) })
    }

    fn decode(&self, input: Option<BufferSource>, options: TextDecodeOptions) -> Result<String> {
        self.decoding.decode(&input.unwrap_or_default().0, !options.stream)
    }
}

#[derive(Native)]
struct TextDecoderStream {
    base: GenericTransformStream,
    decoding: Rc<Decoding>,
}

#[interface]
impl TextDecoderStream {
    #[constructor]
    fn construct(realm: Realm, label: Option<String>, options: TextDecoderOptions) -> Result<TextDecoderStream> {
        let decoding = Rc::new(Decoding::new(label, options)?);
        let shared = decoding.clone();
        let transform = move |realm, chunk: Option<Value>| {
            let bytes = chunk.map(|chunk| BufferSource::from_js(realm, chunk)).transpose()?.unwrap_or_default();
            let text = shared.decode(&bytes.0, chunk.is_none())?;
            Ok(if text.is_empty() { Value::UNDEFINED } else { Value::string(&text) })
        };
        Ok(TextDecoderStream { base: GenericTransformStream::new(realm, Box::new(transform))?, decoding })
    }
}

/// `TextDecoderCommon`
fn describe_common(members: &mut Members) {
    fn decoding(call: &Call) -> Result<Rc<Decoding>> {
        let of_stream = |_| call.this::<TextDecoderStream>().map(|stream| stream.decoding.clone());
        call.this::<TextDecoder>().map(|decoder| decoder.decoding.clone()).or_else(of_stream)
    }
    members.getter("encoding", |call| Ok(Value::string(&decoding(call)?.encoding.name().to_ascii_lowercase())));
    members.getter("fatal", |call| Ok(decoding(call)?.options.fatal.into()));
    members.getter("ignoreBOM", |call| Ok(decoding(call)?.options.ignore_bom.into()));
}

extend!(TextDecoder, describe_common);
extend!(TextDecoderStream, describe_common);
