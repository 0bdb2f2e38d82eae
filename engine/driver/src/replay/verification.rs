//! Asks the server what an offline boot took from its recording.

use bytes::Bytes;
use futures::future::join_all;
use http::header::{self, HeaderName};
use tine_net::NetError;
use tine_web::browser::Context;
use tine_web::fetch::{Embargo, Network, ResponseHead};

use super::OfflineBoot;
use super::offline::Asked;
use super::recording::key;
use crate::prelude::*;

/// These tell the time, or are about the connection.
fn may_differ(name: &HeaderName) -> bool {
    [header::DATE, header::EXPIRES, header::AGE, header::LAST_MODIFIED, header::CONNECTION].contains(name)
        || name == "keep-alive"
}

type Answer = Result<(ResponseHead, Bytes), NetError>;

/// The server's live answers, each with its request.
#[derive(Default)]
pub struct Answers(Vec<(tine_net::Request, Answer)>);

impl Asked {
    fn is_repeated_by(&self, answer: &Answer) -> bool {
        let Ok((head, body)) = answer else { return false };
        let lasting = |head: &ResponseHead| {
            head.headers
                .iter()
                .filter(|(name, _)| !may_differ(name))
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect::<Vec<_>>()
        };
        // A page reads no body of a redirect or of a resource that has failed, so none was recorded.
        let has_same_body = *body == self.body || self.body.is_empty() && !head.status.is_success();
        head.status == self.head.status && lasting(head) == lasting(&self.head) && has_same_body
    }
}

impl OfflineBoot {
    /// Gives the answers that it has got, and whether all are the recorded ones. It stops at the first stage that differs.
    pub async fn verify(&self) -> (Answers, bool) {
        let network = Network::of(&self.page.context);
        let client = network.client(&self.page.emulation.borrow());
        let ask = async |request: tine_net::Request| {
            let answer = async {
                let (head, mut body) = ResponseHead::split(request.url.clone(), client.send(request.clone()).await?);
                Ok((head, body.read_all().await?))
            };
            let answer: Answer = answer.await;
            (request, answer)
        };
        let (mut answers, count) = (Vec::new(), self.asked.borrow().len());
        while answers.len() < count {
            // The server must have given a document, or a redirect, before it is asked for what follows from that.
            let leads_on = |asked: &Asked| asked.head.status.is_redirection() || asked.head.essence() == "text/html";
            let stage: Vec<_> =
                (self.asked.borrow()[answers.len()..].split_inclusive(leads_on).next().into_iter().flatten())
                    .map(|asked| asked.request.clone())
                    .collect();
            answers.extend(join_all(stage.into_iter().map(&ask)).await);
            if !self.asked.borrow().iter().zip(&answers).all(|(asked, (_, answer))| asked.is_repeated_by(answer)) {
                return (Answers(answers), false);
            }
        }
        (Answers(answers), true)
    }

    /// Reports the boot's requests that `is_wanted` picks, as if they were made now.
    pub fn retell(&self, answers: &Answers, is_wanted: impl Fn(&tine_web::fetch::Retold) -> bool) {
        self.is_adopted.set(true);
        let mut hops: Vec<_> = self.hops.borrow_mut().extract_if(.., |hop| is_wanted(hop)).collect();
        for hop in &mut hops {
            let live = answers.0.iter().find(|(request, _)| key(&request.url) == key(&hop.request.url));
            hop.head.iter_mut().zip(live.and_then(|(_, answer)| answer.as_ref().ok())).for_each(|(head, (live, _))| {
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
            let is_same = |(own, _): &(tine_net::Request, Answer)| {
                key(&own.url) == key(&request.url)
                    && own.method == request.method
                    && own.headers.get(header::COOKIE) == request.headers.get(header::COOKIE)
            };
            let index = left.iter().position(is_same)?;
            Some(left.remove(index).1.map(|(head, body)| head.into_response(body.into())))
        })));
    }
}
