//! <https://xhr.spec.whatwg.org/#xmlhttprequest-response>

use data_url::mime::Mime;
use encoding_rs::{Encoding, UTF_8};
use http::{HeaderMap, HeaderName};
use url::Position;

use super::request::XMLHttpRequest;
use crate::fetch::api::{joined_header, visible_headers};
use crate::fetch::{Credentials, Response, ResponseHead};
use crate::file_api::{Blob, BlobData};
use crate::prelude::*;
use crate::webidl::ByteString;

#[derive(Enumeration, Clone, Copy, Default, PartialEq)]
pub(super) enum ResponseType {
    #[default]
    #[value("")]
    Unset,
    #[value("arraybuffer")]
    ArrayBuffer,
    Blob,
    Document,
    Json,
    Text,
}

#[derive(Trace)]
pub(super) struct Received {
    head: ResponseHead,
    headers: HeaderMap,
    pub body: Vec<u8>,
    object: Option<Held>,
}

impl Received {
    pub fn new(response: &Response, credentials: Credentials) -> Received {
        Received {
            head: response.head.clone(),
            headers: visible_headers(response, credentials),
            body: Vec::new(),
            object: None,
        }
    }
}

impl XMLHttpRequest {
    fn read<T: Default>(&self, read: impl FnOnce(&Received) -> T) -> T {
        self.received.borrow().as_ref().map(read).unwrap_or_default()
    }

    /// <https://xhr.spec.whatwg.org/#final-mime-type>
    fn mime(&self) -> Option<Mime> {
        let overridden = self.mime_override.borrow().as_ref().and_then(|mime| mime.to_string().parse().ok());
        overridden.or_else(|| self.read(|received| received.head.mime())).or_else(|| "text/xml".parse().ok())
    }

    fn text(&self) -> String {
        let overridden = self.mime().and_then(|mime| Encoding::for_label(mime.get_parameter("charset")?.as_bytes()));
        self.read(|received| {
            overridden.or(received.head.encoding()).unwrap_or(UTF_8).decode(&received.body).0.into_owned()
        })
    }

    fn require_type(&self, wanted: ResponseType) -> Result<()> {
        match self.response_type.get() {
            kind if kind == wanted || kind == ResponseType::Unset => Ok(()),
            kind => Err(Throw::dom(
                "InvalidStateError",
                format!("The value is not accessible while 'responseType' is '{}'.", kind.as_str()),
            )),
        }
    }

    fn require_not_loading(&self) -> Result<()> {
        let message = "The value cannot be set if the object's state is LOADING or DONE.";
        (self.state.get() < Self::LOADING).then_some(()).ok_or_else(|| Throw::dom("InvalidStateError", message))
    }

    fn create_object(&self, realm: Realm, kind: ResponseType) -> Result<Value> {
        let (body, mime) = (self.read(|received| received.body.clone()), self.mime());
        Ok(match kind {
            ResponseType::ArrayBuffer => Object::array_buffer(realm, &body)?.value(),
            ResponseType::Blob => {
                Blob { data: BlobData::new(body, &mime.map(|mime| mime.to_string()).unwrap_or_default()) }.to_js(realm)
            }
            ResponseType::Json => realm.parse_json(&UTF_8.decode_with_bom_removal(&body).0).unwrap_or(Value::NULL),
            _ => {
                let essence = mime.map(|mime| format!("{}/{}", mime.type_, mime.subtype)).unwrap_or_default();
                let is_wanted = essence.ends_with("xml")
                    || essence == "text/html" && self.response_type.get() == ResponseType::Document;
                let url = self
                    .read(|received| Some(received.head.url.clone()))
                    .filter(|_| is_wanted && realm.global_native::<Window>().is_some());
                let parsed = url.map(|url| Document::parse_inert(url, &essence, &self.text()));
                parsed.and_then(|(document, error)| error.is_none().then_some(document)).to_js(realm)
            }
        })
    }

    /// The response as anything but text, made once.
    fn object(&self, realm: Realm, kind: ResponseType) -> Result<Value> {
        match self.received.borrow().as_ref().filter(|_| self.state.get() == Self::DONE) {
            None => return Ok(Value::NULL),
            Some(Received { object: Some(object), .. }) => return Ok(object.get()),
            Some(_) => {}
        }
        let object = self.create_object(realm, kind)?;
        self.received.borrow_mut().iter_mut().for_each(|received| received.object = Some(Held::new(object)));
        Ok(object)
    }
}

#[interface]
impl XMLHttpRequest {
    #[get("responseURL")]
    fn response_url(&self) -> String {
        self.read(|received| received.head.url[..Position::AfterQuery].into())
    }

    #[get]
    fn status(&self) -> u16 {
        self.read(|received| received.head.status.as_u16())
    }

    #[get]
    fn status_text(&self) -> String {
        self.read(|received| received.head.status_text.clone())
    }

    fn get_response_header(&self, name: ByteString) -> Option<ByteString> {
        self.read(|received| joined_header(&received.headers, &HeaderName::from_bytes(&name.0).ok()?))
    }

    fn get_all_response_headers(&self) -> ByteString {
        ByteString(self.read(|Received { headers, .. }| {
            let mut names: Vec<&HeaderName> = headers.keys().collect();
            names.sort_by_key(|name| name.as_str());
            let line = |name: &HeaderName| {
                Some([name.as_ref(), &b": "[..], &joined_header(headers, name)?.0, b"\r\n"].concat())
            };
            names.into_iter().filter_map(line).flatten().collect()
        }))
    }

    fn override_mime_type(&self, mime: &str) -> Result<()> {
        self.require_not_loading()?;
        self.mime_override.replace(mime.parse().or_else(|_| "application/octet-stream".parse()).ok());
        Ok(())
    }

    #[get("responseType")]
    fn get_response_type(&self) -> ResponseType {
        self.response_type.get()
    }

    #[set]
    fn set_response_type(&self, kind: &str) -> Result<()> {
        self.require_not_loading()?;
        self.require_asynchronous()?;
        self.response_type.set(ResponseType::parse(kind).unwrap_or(self.response_type.get()));
        Ok(())
    }

    #[get]
    fn response(&self, realm: Realm) -> Result<Value> {
        match self.response_type.get() {
            ResponseType::Unset | ResponseType::Text => Ok(Value::string(&self.text())),
            kind => self.object(realm, kind),
        }
    }

    #[get]
    fn response_text(&self) -> Result<String> {
        self.require_type(ResponseType::Text).map(|()| self.text())
    }

    #[get("responseXML")]
    fn response_xml(&self, realm: Realm) -> Result<Value> {
        self.require_type(ResponseType::Document)?;
        self.object(realm, ResponseType::Document)
    }
}
