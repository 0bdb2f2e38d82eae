//! Asks the server for a template's sources again. It runs in a fork whose pages stay frozen.

use futures::StreamExt;
use http::{Method, StatusCode, header};
use tine_net::{Client, Request};
use tine_web::browser::{self, Emulation};
use tine_web::fetch::Network;
use url::Position;

use super::{Source, names};

const REQUESTS_AT_ONCE: usize = 16;

/// Says what has changed, if anything has.
pub fn find_change() -> Option<String> {
    super::wanted().iter().find_map(|(context, sources)| {
        let (network, known) = (Network::of(context), sources.known.borrow());
        let client = network.client(&Emulation::default());
        let checks = futures::stream::iter(known.iter()).map(|source| async move {
            // A query may hold a secret.
            source.check(client).await.err().map(|change| format!("{} {change}", &source.url[..Position::AfterPath]))
        });
        let changes = checks.buffer_unordered(REQUESTS_AT_ONCE).filter_map(std::future::ready);
        browser::block_on(std::pin::pin!(changes).next())
    })
}

impl Source {
    async fn check(&self, client: &Client) -> Result<(), String> {
        let first = self.fetch_marks(client).await?;
        if first == self.marks {
            return Ok(());
        }
        // What differs from one request to the next, such as a nonce, says nothing about the deploy.
        let second = self.fetch_marks(client).await?;
        let is_new = |mark: &String| second.contains(mark) && !self.marks.contains(mark);
        let has_changed = first == second || first.len() != self.marks.len() || first.iter().any(is_new);
        if has_changed { Err("has changed".into()) } else { Ok(()) }
    }

    async fn fetch_marks(&self, client: &Client) -> Result<Vec<String>, String> {
        let mut headers = self.headers.clone();
        headers.extend(self.etag.clone().map(|etag| (header::IF_NONE_MATCH, etag)));
        let request = Request { method: Method::GET, url: self.url.clone(), headers, body: None };
        let unreachable = |error| format!("cannot be reached: {error}");
        let mut response = client.send(request).await.map_err(unreachable)?;
        match response.status {
            StatusCode::NOT_MODIFIED => Ok(self.marks.clone()),
            status if status.is_success() => {
                Ok(names::fingerprint(&response.body.read_all().await.map_err(unreachable)?, self.is_document))
            }
            status => Err(format!("now answers with status {}", status.as_u16())),
        }
    }
}
