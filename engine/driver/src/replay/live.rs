//! A request to the real server, which a load can take over however far its answer has come.

use futures::future::LocalBoxFuture;
use tine_net::{Body, NetError, Request, Response};
use tine_web::fetch::ResponseHead;

use crate::prelude::*;

enum Stage {
    Sent(LocalBoxFuture<'static, Result<Response, NetError>>),
    Failed(NetError),
    Answered { head: Box<ResponseHead>, read: Vec<u8>, rest: Option<Body> },
}

pub(super) struct Live {
    pub request: Request,
    stage: Stage,
}

impl Live {
    pub fn new(request: Request, sending: impl Future<Output = Result<Response, NetError>> + 'static) -> Live {
        Live { request, stage: Stage::Sent(Box::pin(sending)) }
    }

    /// Loses nothing if it is dropped half way. Sets `has_heard` whenever more has come.
    pub async fn complete(&mut self, has_heard: &Cell<bool>) {
        loop {
            match &mut self.stage {
                Stage::Sent(sending) => {
                    self.stage = sending.await.map_or_else(Stage::Failed, |response| {
                        let (head, body) = ResponseHead::split(self.request.url.clone(), response);
                        Stage::Answered { head: Box::new(head), read: Vec::new(), rest: Some(body) }
                    });
                }
                Stage::Answered { read, rest, .. } => {
                    let Some(body) = rest else { return };
                    match body.next().await {
                        Ok(Some(chunk)) => read.extend_from_slice(&chunk),
                        Ok(None) => *rest = None,
                        Err(error) => self.stage = Stage::Failed(error),
                    }
                }
                Stage::Failed(_) => return,
            }
            has_heard.set(true);
        }
    }

    pub fn whole(&self) -> Option<(&ResponseHead, &[u8])> {
        match &self.stage {
            Stage::Answered { head, read, rest: None } => Some((head, read)),
            _ => None,
        }
    }

    pub async fn into_response(self) -> Result<Response, NetError> {
        match self.stage {
            Stage::Sent(sending) => sending.await,
            Stage::Failed(error) => Err(error),
            Stage::Answered { head, read, rest: None } => Ok(head.into_response(bytes::Bytes::from(read).into())),
            Stage::Answered { head, read, rest: Some(rest) } => Ok(head.into_response(rest.after(read.into()))),
        }
    }
}
