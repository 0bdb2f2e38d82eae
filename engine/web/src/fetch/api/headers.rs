//! <https://fetch.spec.whatwg.org/#headers-class>

use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use tine_js::Pairs;

use crate::fetch::{Credentials, Response, ResponseKind, cors};
use crate::prelude::*;
use crate::webidl::ByteString;

pub fn joined_header(headers: &HeaderMap, name: &HeaderName) -> Option<ByteString> {
    let values: Vec<&[u8]> = headers.get_all(name).iter().map(HeaderValue::as_bytes).collect();
    (!values.is_empty()).then(|| ByteString(values.join(&b", "[..])))
}

fn parse_name(name: &ByteString) -> Result<HeaderName> {
    HeaderName::from_bytes(&name.0).map_err(|_| Throw::type_error("Invalid name"))
}

pub fn parse_header(name: &ByteString, value: &ByteString) -> Result<(HeaderName, HeaderValue)> {
    Ok((
        parse_name(name)?,
        HeaderValue::from_bytes(value.0.trim_ascii()).map_err(|_| Throw::type_error("Invalid value"))?,
    ))
}

/// <https://fetch.spec.whatwg.org/#forbidden-request-header>
pub fn is_forbidden_request_header(name: &HeaderName) -> bool {
    #[rustfmt::skip]
    const FORBIDDEN: [&str; 22] = [
        "accept-charset", "accept-encoding", "access-control-request-headers", "access-control-request-method",
        "connection", "content-length", "cookie", "cookie2", "date", "dnt", "expect", "host", "keep-alive", "origin",
        "referer", "set-cookie", "te", "trailer", "transfer-encoding", "upgrade", "user-agent", "via",
    ];
    FORBIDDEN.contains(&name.as_str()) || name.as_str().starts_with("proxy-") || name.as_str().starts_with("sec-")
}

/// The headers of a response that script may read.
pub fn visible_headers(response: &Response, credentials: Credentials) -> HeaderMap {
    const SAFELISTED: [&str; 7] =
        ["cache-control", "content-language", "content-length", "content-type", "expires", "last-modified", "pragma"];
    let headers = &response.head.headers;
    let is_exposed = |name: &str| {
        let mut exposed = cors::list(headers, header::ACCESS_CONTROL_EXPOSE_HEADERS);
        SAFELISTED.contains(&name)
            || exposed.any(|item| item.eq_ignore_ascii_case(name) || item == "*" && credentials != Credentials::Include)
    };
    let is_visible = |name: &HeaderName| match response.kind {
        ResponseKind::Basic => name != header::SET_COOKIE,
        ResponseKind::Cors => name != header::SET_COOKIE && is_exposed(name.as_str()),
        ResponseKind::Opaque | ResponseKind::OpaqueRedirect => false,
    };
    headers.iter().filter(|(name, _)| is_visible(name)).map(|(name, value)| (name.clone(), value.clone())).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Guard {
    None,
    Request,
    RequestNoCors,
    Response,
    Immutable,
}

#[derive(Native, Clone)]
pub struct Headers {
    pub map: RefCell<HeaderMap>,
    guard: Guard,
}

impl Headers {
    pub(super) fn new(map: HeaderMap, guard: Guard) -> Headers {
        Headers { map: RefCell::new(map), guard }
    }

    /// <https://fetch.spec.whatwg.org/#concept-headers-fill>
    pub(super) fn fill(&self, realm: Realm, init: Object) -> Result<()> {
        crate::url_api::read_pairs(realm, init)?.into_iter().try_for_each(|(name, value)| {
            self.append(ByteString::from_units(name.encode_utf16())?, ByteString::from_units(value.encode_utf16())?)
        })
    }

    /// Whether a change is made. One that the guard forbids is silently dropped.
    pub(super) fn allows(&self, name: &HeaderName, value: &HeaderValue) -> Result<bool> {
        Ok(match self.guard {
            Guard::Immutable => return Err(Throw::type_error("Headers are immutable")),
            Guard::None => true,
            Guard::Request => !is_forbidden_request_header(name),
            Guard::RequestNoCors => cors::is_safelisted_header(name, value),
            Guard::Response => name != header::SET_COOKIE,
        })
    }
}

#[interface]
impl Headers {
    #[constructor]
    fn construct(realm: Realm, init: Option<Object>) -> Result<Headers> {
        let headers = Headers::new(HeaderMap::new(), Guard::None);
        init.map(|init| headers.fill(realm, init)).transpose()?;
        Ok(headers)
    }

    fn append(&self, name: ByteString, value: ByteString) -> Result<()> {
        let (name, value) = parse_header(&name, &value)?;
        if self.allows(&name, &value)? {
            self.map.borrow_mut().try_append(name, value).map_err(|_| Throw::type_error("Too many headers"))?;
        }
        Ok(())
    }

    fn set(&self, name: ByteString, value: ByteString) -> Result<()> {
        let (name, value) = parse_header(&name, &value)?;
        if self.allows(&name, &value)? {
            self.map.borrow_mut().try_insert(name, value).map_err(|_| Throw::type_error("Too many headers"))?;
        }
        Ok(())
    }

    fn delete(&self, name: ByteString) -> Result<()> {
        let name = parse_name(&name)?;
        self.allows(&name, &HeaderValue::from_static(""))?;
        self.map.borrow_mut().remove(name);
        Ok(())
    }

    fn get(&self, name: ByteString) -> Result<Option<ByteString>> {
        Ok(joined_header(&self.map.borrow(), &parse_name(&name)?))
    }

    fn get_set_cookie(&self) -> Vec<ByteString> {
        self.map.borrow().get_all(header::SET_COOKIE).iter().map(|value| ByteString(value.as_bytes().into())).collect()
    }

    fn has(&self, name: ByteString) -> Result<bool> {
        Ok(self.map.borrow().contains_key(parse_name(&name)?))
    }
}

impl Pairs for Headers {
    fn pair(&self, realm: Realm, index: usize) -> Option<(Value, Value)> {
        let map = self.map.borrow();
        let mut names: Vec<&HeaderName> = map.keys().collect();
        names.sort_by_key(|name| name.as_str());
        let values_of = |name: &HeaderName| {
            if name == header::SET_COOKIE { self.get_set_cookie() } else { Vec::from_iter(joined_header(&map, name)) }
        };
        let (name, value) = names
            .into_iter()
            .flat_map(|name| values_of(name).into_iter().map(move |value| (name, value)))
            .nth(index)?;
        Some((Value::string(name.as_str()), value.to_js(realm)))
    }
}

extend!(Headers, Members::pair_iterable::<Headers>);
