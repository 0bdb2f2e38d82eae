//! <https://playwright.dev/docs/network>

mod client;
mod events;
mod hop;
mod payload;
mod routes;
mod socket_routes;
mod sockets;

use futures::FutureExt;
use tine_web::fetch::{Interceptor, Login};

pub use self::hop::Hop;
pub use self::routes::Routes;
use crate::prelude::*;

methods!(["BrowserContext", "Page"] { "setExtraHTTPHeaders" => set_extra_headers });

/// Brings a page's headers, credentials and routes in line with its own settings and its context's.
pub fn equip(page: &Page) {
    let (context, own) = (ContextState::of(&page.context), PageState::of(page));
    let is_routed = !context.routes.is_empty() || !own.routes.is_empty();
    let mut emulation = page.emulation.borrow_mut();
    emulation.extra_headers = context.extra_headers.borrow().clone();
    emulation.extra_headers.extend(own.extra_headers.borrow().clone());
    emulation.bypasses_cache = is_routed;

    let interceptor = page.state.get::<Interceptor>();
    interceptor.decide.replace(if is_routed { Some(Rc::new(routes::decide)) } else { None });
    interceptor.dial.replace(Some(socket_routes::intercept));
    interceptor.log_in.replace(Some(Rc::new(move |exchange, challenge| {
        let options = context.options.borrow();
        let of_server = || {
            options
                .credentials_for(challenge.url)
                .map(|given| Login { username: given.username, password: given.password })
        };
        // Credentials that have failed once would fail again.
        let is_first =
            Hop::of(exchange).is_none_or(|hop| !hop.has_logged_in[usize::from(challenge.is_proxy)].replace(true));
        std::future::ready(if challenge.is_proxy { options.proxy_login() } else { of_server() }.filter(|_| is_first))
            .boxed_local()
    })));
}

#[derive(Deserialize)]
struct Headers {
    headers: Vec<NameValue>,
}

async fn set_extra_headers(call: &Call, Headers { headers }: Headers) -> Result<()> {
    call.shared().extra_headers.replace(crate::wire::parse_headers(&headers)?);
    call.pages().iter().for_each(|page| equip(page));
    Ok(())
}
