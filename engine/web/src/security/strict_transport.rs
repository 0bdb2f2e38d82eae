//! <https://www.rfc-editor.org/rfc/rfc6797>. There is no preloaded list.

use std::collections::HashMap;
use std::sync::Mutex;

use http::{HeaderMap, HeaderValue, StatusCode, header};
use tine_net::Response;

use crate::event_loop::{clock, locked};
use crate::prelude::*;

struct Entry {
    /// On the wall clock.
    expires_at: f64,
    includes_subdomains: bool,
}

/// The hosts that have asked to be reached over TLS alone.
#[derive(Default)]
pub(crate) struct StrictHosts(Mutex<HashMap<String, Entry>>);

impl StrictHosts {
    /// For a response whose certificate was checked.
    pub fn note(&self, url: &Url, headers: &HeaderMap) {
        let value = headers.get(header::STRICT_TRANSPORT_SECURITY).and_then(|value| value.to_str().ok());
        let (Some(host), Some(value), "https") = (url.domain(), value, url.scheme()) else { return };
        let value = value.to_ascii_lowercase().replace([' ', '\t', '"'], "");
        let max_age = value.split(';').find_map(|directive| directive.strip_prefix("max-age=")?.parse::<u64>().ok());
        if let Some(seconds) = max_age {
            let includes_subdomains = value.split(';').any(|directive| directive == "includesubdomains");
            let entry = Entry { expires_at: clock::wall() + seconds as f64 * 1000.0, includes_subdomains };
            locked(&self.0).insert(host.into(), entry);
        }
    }

    /// The secure form of an `http:` URL whose host demands that. As in Chromium, `localhost` never does.
    pub fn upgrade(&self, url: &Url) -> Option<Url> {
        let host = url.domain().filter(|_| url.scheme() == "http" && !tine_net::is_trustworthy(url))?;
        let hosts = locked(&self.0);
        let mut domains = std::iter::successors(Some(host), |domain| Some(domain.split_once('.')?.1));
        domains.find(|&domain| {
            let entry = hosts.get(domain).filter(|entry| entry.expires_at > clock::wall());
            entry.is_some_and(|entry| domain == host || entry.includes_subdomains)
        })?;
        let mut secure = url.clone();
        secure.set_scheme("https").ok().map(|()| secure)
    }

    /// Chromium shows an upgrade to its clients as a redirect.
    pub fn redirect(&self, url: &Url) -> Option<Response> {
        let mut headers = HeaderMap::new();
        headers.insert(header::LOCATION, HeaderValue::from_str(self.upgrade(url)?.as_str()).ok()?);
        headers.insert("non-authoritative-reason", HeaderValue::from_static("HSTS"));
        let response = Response::local(StatusCode::TEMPORARY_REDIRECT, headers, bytes::Bytes::new().into());
        Some(Response { status_text: "Internal Redirect".into(), ..response })
    }
}
