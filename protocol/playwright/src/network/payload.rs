//! The body of a client's own request.

use http::header::{CONTENT_TYPE, HeaderMap, HeaderValue};

use crate::prelude::*;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Payload {
    post_data: Option<Binary>,
    json_data: Option<String>,
    form_data: Option<Vec<NameValue>>,
    multipart_data: Option<Vec<Field>>,
}

#[derive(Deserialize)]
struct Field {
    name: String,
    value: Option<String>,
    file: Option<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    mime_type: Option<String>,
    buffer: Binary,
}

/// <https://html.spec.whatwg.org/#multipart-form-data>
fn multipart(fields: &[Field], boundary: &str) -> Vec<u8> {
    let escape = |name: &str| name.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A");
    let mut body = Vec::new();
    for Field { name, value, file } in fields {
        let (details, content) = match (file, value) {
            (Some(File { name, mime_type, buffer }), _) => {
                let guess = || mime_guess::from_path(name).first_or_octet_stream().to_string();
                let kind =
                    mime_type.clone().filter(|kind| !kind.is_empty()).unwrap_or_else(guess).replace(['\r', '\n'], "");
                (format!("; filename=\"{}\"\r\ncontent-type: {kind}", escape(name)), &*buffer.0)
            }
            (None, Some(value)) => (String::new(), value.as_bytes()),
            (None, None) => continue,
        };
        let head =
            format!("--{boundary}\r\ncontent-disposition: form-data; name=\"{}\"{details}\r\n\r\n", escape(name));
        body.extend([head.as_bytes(), content, b"\r\n"].concat());
    }
    body.extend(format!("--{boundary}--\r\n").bytes());
    body
}

impl Payload {
    /// Adds its type to `headers`, unless they have one.
    pub fn encode(self, headers: &mut HeaderMap) -> Result<Option<Bytes>> {
        let (kind, body): (String, Bytes) = match (self.post_data, self.json_data, self.form_data, self.multipart_data)
        {
            (None, None, None, None) => return Ok(None),
            (Some(data), None, None, None) => ("application/octet-stream".into(), data.0),
            (None, Some(json), None, None) => ("application/json".into(), json.into()),
            (None, None, Some(pairs), None) => {
                let mut form = url::form_urlencoded::Serializer::new(String::new());
                form.extend_pairs(pairs.iter().map(|pair| (&pair.name, &pair.value)));
                ("application/x-www-form-urlencoded".into(), form.finish().into())
            }
            (None, None, None, Some(fields)) => {
                let random = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ());
                let boundary = format!("----WebKitFormBoundary{random:016x}");
                (format!("multipart/form-data; boundary={boundary}"), multipart(&fields, &boundary).into())
            }
            _ => return Err("Only one of 'data', 'form' or 'multipart' can be specified".into()),
        };
        headers.entry(CONTENT_TYPE).or_insert(HeaderValue::try_from(kind).expect("these types are valid values"));
        Ok(Some(body))
    }
}
