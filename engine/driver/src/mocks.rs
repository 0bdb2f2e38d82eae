//! Answers a context's requests in the server's place.

use bytes::Bytes;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use http::{Method, StatusCode};
use tine_net::{NetError, Request, Response};
use tine_web::browser::Context;
use tine_web::fetch::{Interception, StandIn};

use crate::UrlPattern;
use crate::prelude::*;

#[derive(Clone, Debug)]
pub struct Mock {
    pub url: UrlPattern,
    /// `None` for any.
    pub method: Option<Method>,
    /// `None` makes the request fail.
    pub answer: Option<(StatusCode, HeaderMap, Bytes)>,
    /// How many requests it still answers. `None` for all.
    pub times: Option<u32>,
}

#[derive(Default)]
struct Mocks(RefCell<Vec<Mock>>);

/// A later mock goes before an earlier one.
pub fn add(context: &Context, mock: Mock) {
    let mocks = context.state.get::<Mocks>();
    mocks.0.borrow_mut().push(mock);
    context.state.get::<StandIn>().0.replace(Some(Rc::new(move |request| answer(&mut mocks.0.borrow_mut(), request))));
}

fn answer(mocks: &mut [Mock], request: &Request) -> Option<Interception> {
    let asked =
        request.headers.get(header::ACCESS_CONTROL_REQUEST_METHOD).filter(|_| request.method == Method::OPTIONS);
    let method = asked.map_or(request.method.as_str().as_bytes(), HeaderValue::as_bytes);
    let applies = |mock: &&mut Mock| {
        mock.times != Some(0)
            && mock.method.as_ref().is_none_or(|own| own.as_str().as_bytes() == method)
            && mock.url.matches(&request.url)
    };
    let mock = mocks.iter_mut().rev().find(applies)?;
    let (status, mut headers, body) = match (asked, &mock.answer) {
        (Some(_), _) => (StatusCode::NO_CONTENT, HeaderMap::new(), Bytes::new()),
        (None, answer) => {
            mock.times = mock.times.map(|times| times - 1);
            let Some(answer) = answer else { return Some(Interception::Fail(NetError::FAILED)) };
            answer.clone()
        }
    };
    // A mock stands for a server that lets the page in, unless it says otherwise.
    let permissions = [
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, request.headers.get(header::ORIGIN).cloned()),
        (
            header::ACCESS_CONTROL_ALLOW_CREDENTIALS,
            request.headers.get(header::ORIGIN).map(|_| HeaderValue::from_static("true")),
        ),
        (header::ACCESS_CONTROL_ALLOW_METHODS, asked.cloned()),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, request.headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned()),
    ];
    permissions.into_iter().for_each(|(name, value)| _ = value.map(|value| headers.entry(name).or_insert(value)));
    Some(Interception::Answer(Response::local(status, headers, body.into())))
}

/// An error is the name of the first header that is invalid.
pub fn parse_headers<'a>(pairs: impl IntoIterator<Item = (&'a String, &'a String)>) -> Result<HeaderMap, &'a str> {
    let parse = |(name, value): (&'a String, &String)| {
        HeaderName::try_from(name).ok().zip(HeaderValue::from_bytes(value.as_bytes()).ok()).ok_or(&**name)
    };
    pairs.into_iter().map(parse).collect()
}
