//! Asks the server what an offline boot took from its recording.

use futures::future::join_all;
use http::header::{self, HeaderName};
use tine_web::browser::Context;
use tine_web::fetch::{Embargo, Network, ResponseHead};

use super::OfflineBoot;
use super::live::Live;
use super::offline::Asked;
use super::recording::key;
use crate::prelude::*;

/// These tell the time, or are about the connection.
fn may_differ(name: &HeaderName) -> bool {
    [header::DATE, header::EXPIRES, header::AGE, header::LAST_MODIFIED, header::CONNECTION].contains(name)
        || name == "keep-alive"
}

/// The server's answers, in the order of the boot's requests.
#[derive(Default)]
pub struct Answers(Vec<Live>);

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// What `load` waits for.
    Load,
    /// Also the chunks that the app imports as it starts.
    Whole,
}

impl Asked {
    fn is_repeated_by(&self, live: &Live) -> bool {
        let Some((head, is_expected)) = live.whole() else { return false };
        let lasting = |head: &ResponseHead| {
            head.headers
                .iter()
                .filter(|(name, _)| !may_differ(name))
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect::<Vec<_>>()
        };
        // A page reads no body of a redirect or of a resource that has failed, so none was recorded.
        let has_same_body = is_expected || self.body.is_empty() && !head.status.is_success();
        head.status == self.head.status && lasting(head) == lasting(&self.head) && has_same_body
    }
}

impl OfflineBoot {
    /// Whether all answers up to that point are the recorded ones. It stops at the first stage that differs, and may be
    /// dropped at any time.
    pub async fn verify(&self, Answers(answers): &mut Answers, extent: Extent, has_heard: &Cell<bool>) -> bool {
        let count = self.asked.borrow().partition_point(|asked| extent == Extent::Whole || !asked.is_late);
        let ask = |asked: &Asked| {
            let (page, request) = (self.page.clone(), asked.request.clone());
            Live::new(request.clone(), asked.body.clone(), async move {
                let network = Network::of(&page.context);
                let client = network.client(&page.emulation.borrow());
                client.send(request).await
            })
        };
        while answers.len() < count {
            // The server must have given a document, or a redirect, before it is asked for what follows from that.
            let leads_on = |asked: &Asked| asked.head.status.is_redirection() || asked.head.essence() == "text/html";
            let done = answers.len();
            answers.extend(
                self.asked.borrow()[done..count].split_inclusive(leads_on).next().into_iter().flatten().map(ask),
            );
            join_all(answers[done..].iter_mut().map(|live| live.complete(has_heard))).await;
            if !self.asked.borrow().iter().zip(&*answers).skip(done).all(|(asked, live)| asked.is_repeated_by(live)) {
                return false;
            }
        }
        true
    }

    /// Reports the boot's requests that `is_wanted` picks, as if they were made now.
    pub fn retell(&self, answers: &Answers, is_wanted: impl Fn(&tine_web::fetch::Retold) -> bool) {
        self.is_adopted.set(true);
        let mut hops: Vec<_> = self.hops.borrow_mut().extract_if(.., |hop| is_wanted(hop)).collect();
        for hop in &mut hops {
            let live = answers.0.iter().find(|live| key(&live.request.url) == key(&hop.request.url));
            hop.head.iter_mut().zip(live.and_then(Live::whole)).for_each(|(head, (live, _))| {
                (head.headers, head.source) = (live.headers.clone(), live.source);
            });
        }
        tine_web::fetch::Retold::tell(hops);
    }
}

impl Answers {
    /// Gives each to the first request of a real load that is the same, so that the server sees none twice.
    pub fn lend_to(self, context: &Context) {
        let left = RefCell::new(self.0);
        Embargo::of(context).answer.replace(Some(Rc::new(move |request| {
            let mut left = left.borrow_mut();
            let is_same = |Live { request: own, .. }: &Live| {
                key(&own.url) == key(&request.url)
                    && own.method == request.method
                    && own.headers.get(header::COOKIE) == request.headers.get(header::COOKIE)
            };
            let index = left.iter().position(is_same)?;
            Some(Box::pin(left.remove(index).into_response()))
        })));
    }
}
