//! <https://compression.spec.whatwg.org/>

use std::io::{self, Write};
use std::mem::take;

use flate2::write::{DeflateEncoder, GzDecoder, GzEncoder, ZlibEncoder};
use flate2::{Compression, Decompress, FlushDecompress, Status};
use tine_js::BufferSource;

use crate::prelude::*;
use crate::streams::GenericTransformStream;

#[derive(Enumeration, PartialEq)]
enum CompressionFormat {
    Deflate,
    DeflateRaw,
    Gzip,
}

/// Takes a chunk, or `None` for the end, and returns the output that is ready.
type Codec = Box<dyn FnMut(Option<&[u8]>) -> io::Result<Vec<u8>>>;

/// flate2's writers have the same methods, but no trait for them.
macro_rules! codec {
    ($writer:expr, flushes: $flushes:literal) => {{
        let mut writer = $writer;
        Box::new(move |chunk: Option<&[u8]>| {
            match chunk {
                Some(chunk) if $flushes => writer.write_all(chunk).and_then(|()| writer.flush())?,
                Some(chunk) => writer.write_all(chunk)?,
                None => writer.try_finish()?,
            }
            Ok(take(writer.get_mut()))
        })
    }};
}

/// flate2's own writers for these formats accept data that is cut short.
fn inflater(has_header: bool) -> Codec {
    let (mut state, mut has_ended) = (Decompress::new(has_header), false);
    Box::new(move |chunk| {
        let Some(mut input) = chunk else {
            return if has_ended { Ok(Vec::new()) } else { Err(io::ErrorKind::UnexpectedEof.into()) };
        };
        let mut output = Vec::new();
        while !has_ended && (!input.is_empty() || output.len() == output.capacity()) {
            output.reserve(input.len().max(4096));
            let before = state.total_in();
            has_ended = state.decompress_vec(input, &mut output, FlushDecompress::None)? == Status::StreamEnd;
            input = &input[(state.total_in() - before) as usize..];
        }
        if input.is_empty() { Ok(output) } else { Err(io::Error::other("junk after its end")) }
    })
}

fn stream_through(realm: Realm, codec: Codec) -> Result<GenericTransformStream> {
    let codec = RefCell::new(codec);
    let transform = move |realm, chunk: Option<Value>| {
        let chunk = chunk.map(|chunk| BufferSource::from_js(realm, chunk)).transpose()?;
        let output = codec.borrow_mut()(chunk.as_ref().map(|chunk| &chunk.0[..]));
        match output.map_err(|error| Throw::type_error(format!("The compressed data was not valid: {error}.")))? {
            output if output.is_empty() => Ok(Value::UNDEFINED),
            output => Object::uint8_array(realm, &output).map(Value::from),
        }
    };
    GenericTransformStream::new(realm, Box::new(transform))
}

#[derive(Native)]
struct CompressionStream {
    base: GenericTransformStream,
}

#[interface]
impl CompressionStream {
    #[constructor]
    fn construct(realm: Realm, format: CompressionFormat) -> Result<CompressionStream> {
        let (output, level) = (Vec::new(), Compression::default());
        let codec: Codec = match format {
            CompressionFormat::Deflate => codec!(ZlibEncoder::new(output, level), flushes: false),
            CompressionFormat::DeflateRaw => codec!(DeflateEncoder::new(output, level), flushes: false),
            CompressionFormat::Gzip => codec!(GzEncoder::new(output, level), flushes: false),
        };
        Ok(CompressionStream { base: stream_through(realm, codec)? })
    }
}

#[derive(Native)]
struct DecompressionStream {
    base: GenericTransformStream,
}

#[interface]
impl DecompressionStream {
    #[constructor]
    fn construct(realm: Realm, format: CompressionFormat) -> Result<DecompressionStream> {
        let codec: Codec = match format {
            CompressionFormat::Gzip => codec!(GzDecoder::new(Vec::new()), flushes: true),
            _ => inflater(format == CompressionFormat::Deflate),
        };
        Ok(DecompressionStream { base: stream_through(realm, codec)? })
    }
}
