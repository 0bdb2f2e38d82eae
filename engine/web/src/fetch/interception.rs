//! Lets a front end change or answer a page's HTTP requests, and give credentials.

use futures::future::LocalBoxFuture;
use tine_net::NetError;

use super::{Exchange, Login};
use crate::prelude::*;

pub enum Interception {
    Send(tine_net::Request),
    Answer(tine_net::Response),
    Fail(NetError),
}

/// A server's or a proxy's demand for a user name and a password.
pub struct Challenge<'a> {
    pub is_proxy: bool,
    pub url: &'a Url,
    pub realm: String,
}

type Decide = dyn Fn(&Exchange, tine_net::Request) -> LocalBoxFuture<'static, Interception>;
type LogIn = dyn Fn(&Exchange, Challenge) -> LocalBoxFuture<'static, Option<Login>>;

/// Kept in a page's state.
#[derive(Default)]
pub struct Interceptor {
    /// Asked before each hop of each request.
    pub decide: RefCell<Option<Rc<Decide>>>,
    pub log_in: RefCell<Option<Rc<LogIn>>>,
    /// May give a WebSocket something else than its server to talk to.
    pub dial: RefCell<Option<Dial>>,
}

type Dial = fn(&Rc<crate::browser::Page>, &url::Url, &http::HeaderMap) -> Option<tine_net::Socket>;

type Answer = dyn Fn(&tine_net::Request) -> Option<Interception>;

/// Kept in a context's state. It may answer a request in the server's place, before any [`Interceptor`] hears of it.
#[derive(Default)]
pub struct StandIn(pub RefCell<Option<Rc<Answer>>>);

pub(super) async fn decide(exchange: &Exchange, request: tine_net::Request) -> Interception {
    let stand_in = exchange.page.context.state.get::<StandIn>().0.borrow().clone();
    if let Some(answer) = stand_in.and_then(|stand_in| stand_in(&request)) {
        return answer;
    }
    let interceptor = exchange.page.state.get::<Interceptor>().decide.borrow().clone();
    match interceptor {
        Some(decide) => decide(exchange, request).await,
        None => Interception::Send(request),
    }
}

pub(super) async fn log_in(exchange: &Exchange, challenge: Challenge<'_>) -> Option<Login> {
    let log_in = exchange.page.state.get::<Interceptor>().log_in.borrow().clone()?;
    log_in(exchange, challenge).await
}
