//! What the pages and workers of one context share of the network.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::HeaderValue;
use tine_net::{Cache, Client, Proxy};
use url::Origin;

use crate::browser::{Context, Emulation};
use crate::event_loop::locked;
use crate::security::strict_transport::StrictHosts;

#[derive(Default)]
pub struct Network {
    /// Set it before the first request.
    pub proxy: OnceLock<Arc<Proxy>>,
    pub cache: Arc<Cache>,
    pub(crate) strict_hosts: StrictHosts,
    /// The one that checks certificates, and the one that does not.
    clients: [OnceLock<Client>; 2],
    authorizations: Mutex<HashMap<Origin, HeaderValue>>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Login {
    pub username: String,
    pub password: String,
}

impl Login {
    /// <https://www.rfc-editor.org/rfc/rfc7617>
    pub fn to_header(&self) -> HeaderValue {
        let encoded = BASE64_STANDARD.encode(format!("{}:{}", self.username, self.password));
        let mut value = HeaderValue::try_from(format!("Basic {encoded}")).expect("Base64 is a valid header value");
        value.set_sensitive(true);
        value
    }
}

impl Network {
    pub fn of(context: &Context) -> Arc<Network> {
        context.shared.get()
    }

    pub fn client(&self, emulation: &Emulation) -> &Client {
        let is_lenient = emulation.ignores_certificate_errors;
        self.clients[usize::from(is_lenient)].get_or_init(|| Client::new(self.proxy.get().cloned(), is_lenient))
    }

    /// The `Authorization` that each server was last given.
    pub(crate) fn authorizations(&self) -> MutexGuard<'_, HashMap<Origin, HeaderValue>> {
        locked(&self.authorizations)
    }
}
