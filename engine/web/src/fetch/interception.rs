//! Lets a front end change or answer a page's HTTP requests.

use futures::future::LocalBoxFuture;
use tine_net::NetError;

use super::Exchange;
use crate::prelude::*;

pub enum Interception {
    Send(tine_net::Request),
    Answer(tine_net::Response),
    Fail(NetError),
}

type Decide = dyn Fn(&Exchange, tine_net::Request) -> LocalBoxFuture<'static, Interception>;

/// Kept in a page's state. It is asked before each hop of each request.
#[derive(Default)]
pub struct Interceptor(pub RefCell<Option<Rc<Decide>>>);

pub(super) async fn decide(exchange: &Exchange, request: tine_net::Request) -> Interception {
    exchange.wire_headers.take();
    let interceptor = exchange.page.state.get::<Interceptor>().0.borrow().clone();
    match interceptor {
        Some(decide) => decide(exchange, request).await,
        None => Interception::Send(request),
    }
}
