use tine_js::ViewKind;

use crate::prelude::*;
use crate::streams::GenericTransformStream;

#[derive(Native)]
struct TextEncoder;

#[interface]
impl TextEncoder {
    #[constructor]
    fn construct() -> TextEncoder {
        TextEncoder
    }

    #[get]
    fn encoding(&self) -> &'static str {
        "utf-8"
    }

    fn encode(&self, realm: Realm, text: Option<String>) -> Result<Object> {
        Object::uint8_array(realm, text.unwrap_or_default().as_bytes())
    }

    fn encode_into(&self, realm: Realm, text: &str, target: Object) -> Result<Object> {
        let fill = |bytes: &mut [u8]| {
            let fitting = &text[..text.floor_char_boundary(bytes.len())];
            bytes[..fitting.len()].copy_from_slice(fitting.as_bytes());
            fitting
        };
        let written = Some(target)
            .filter(|target| target.view_kind() == Some(ViewKind::Uint8))
            .and_then(|target| target.with_bytes(fill));
        let written = written.ok_or_else(|| Throw::type_error("parameter 2 is not of type 'Uint8Array'."))?;
        Ok(Object::new(realm).with(realm, "read", tine_dom::text::utf16_length(written)).with(
            realm,
            "written",
            written.len(),
        ))
    }
}

#[derive(Native)]
struct TextEncoderStream {
    base: GenericTransformStream,
}

#[interface]
impl TextEncoderStream {
    #[constructor]
    fn construct(realm: Realm) -> Result<TextEncoderStream> {
        // A surrogate pair may be split between two chunks.
        let leading_surrogate = Cell::new(None);
        let transform = move |realm, chunk: Option<Value>| {
            let mut units: Vec<u16> = leading_surrogate.take().into_iter().collect();
            if let Some(chunk) = chunk {
                units.extend(chunk.to_utf16(realm)?.0);
                leading_surrogate.set(units.pop_if(|last| (0xd800..0xdc00).contains(last)));
            }
            match String::from_utf16_lossy(&units) {
                text if text.is_empty() => Ok(Value::UNDEFINED),
                text => Object::uint8_array(realm, text.as_bytes()).map(Value::from),
            }
        };
        Ok(TextEncoderStream { base: GenericTransformStream::new(realm, Box::new(transform))? })
    }

    #[get]
    fn encoding(&self) -> &'static str {
        "utf-8"
    }
}
