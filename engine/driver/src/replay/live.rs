//! A request to the real server, which a load can take over however far its answer has come.

use bytes::Bytes;
use futures::future::LocalBoxFuture;
use tine_net::{Body, NetError, Request, Response};
use tine_web::fetch::ResponseHead;

use crate::prelude::*;

enum Stage {
    Sent(LocalBoxFuture<'static, Result<Response, NetError>>),
    Failed(NetError),
    Answered { head: Box<ResponseHead>, read: Read, rest: Option<Body> },
}

/// The part of a body that has come. Most often it needs no copy.
enum Read {
    /// This many bytes of the expected one.
    Expected(usize),
    Other(Vec<u8>),
}

impl Read {
    fn add(&mut self, chunk: &[u8], expected: &[u8]) {
        match self {
            Read::Expected(length) if expected[*length..].starts_with(chunk) => *length += chunk.len(),
            Read::Expected(length) => *self = Read::Other([&expected[..*length], chunk].concat()),
            Read::Other(bytes) => bytes.extend_from_slice(chunk),
        }
    }

    fn into_bytes(self, expected: &Bytes) -> Bytes {
        match self {
            Read::Expected(length) => expected.slice(..length),
            Read::Other(bytes) => bytes.into(),
        }
    }
}

pub(super) struct Live {
    pub request: Request,
    expected: Bytes,
    stage: Stage,
}

impl Live {
    pub fn new(
        request: Request,
        expected: Bytes,
        sending: impl Future<Output = Result<Response, NetError>> + 'static,
    ) -> Live {
        Live { request, expected, stage: Stage::Sent(Box::pin(sending)) }
    }

    /// Loses nothing if it is dropped half way. Sets `has_heard` whenever more has come.
    pub async fn complete(&mut self, has_heard: &Cell<bool>) {
        loop {
            match &mut self.stage {
                Stage::Sent(sending) => {
                    self.stage = sending.await.map_or_else(Stage::Failed, |response| {
                        let (head, body) = ResponseHead::split(self.request.url.clone(), response);
                        Stage::Answered { head: Box::new(head), read: Read::Expected(0), rest: Some(body) }
                    });
                }
                Stage::Answered { read, rest, .. } => {
                    let Some(body) = rest else { return };
                    match body.next().await {
                        Ok(Some(chunk)) => read.add(&chunk, &self.expected),
                        Ok(None) => *rest = None,
                        Err(error) => self.stage = Stage::Failed(error),
                    }
                }
                Stage::Failed(_) => return,
            }
            has_heard.set(true);
        }
    }

    /// Once all has come: its head, and whether its body is the expected one.
    pub fn whole(&self) -> Option<(&ResponseHead, bool)> {
        match &self.stage {
            Stage::Answered { head, read, rest: None } => {
                Some((head, matches!(read, Read::Expected(length) if *length == self.expected.len())))
            }
            _ => None,
        }
    }

    pub async fn into_response(self) -> Result<Response, NetError> {
        match self.stage {
            Stage::Sent(sending) => sending.await,
            Stage::Failed(error) => Err(error),
            Stage::Answered { head, read, rest: None } => {
                Ok(head.into_response(read.into_bytes(&self.expected).into()))
            }
            Stage::Answered { head, read, rest: Some(rest) } => {
                Ok(head.into_response(rest.after(read.into_bytes(&self.expected))))
            }
        }
    }
}
