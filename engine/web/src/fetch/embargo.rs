//! Lets a context load without the network: some requests wait, and others are answered from a record.

use futures::future::LocalBoxFuture;
use tine_net::NetError;

use super::Request;
use crate::browser::Context;
use crate::event_loop::{Gate, GateHold};
use crate::prelude::*;

type Holds = dyn Fn(&Request) -> Result<bool, NetError>;
type Answering = LocalBoxFuture<'static, Result<tine_net::Response, NetError>>;
type Answer = dyn Fn(&tine_net::Request) -> Option<Answering>;

/// Kept in a context's state.
#[derive(Default)]
pub struct Embargo {
    gate: Gate,
    holds: RefCell<Option<(Rc<Holds>, GateHold)>>,
    /// Asked in the server's place, after cookies, routes and the cache have had their turn.
    pub answer: RefCell<Option<Rc<Answer>>>,
}

impl Embargo {
    pub fn of(context: &Context) -> Rc<Embargo> {
        context.state.get()
    }

    /// A request or socket that `holds` picks does not begin, and nobody hears of it, until the embargo is lifted.
    pub fn impose(&self, holds: impl Fn(&Request) -> Result<bool, NetError> + 'static) {
        self.holds.replace(Some((Rc::new(holds), self.gate.hold())));
    }

    pub fn lift(&self) {
        drop((self.holds.take(), self.answer.take()));
    }

    pub(crate) async fn pass(&self, request: &Request) -> Result<(), NetError> {
        let holds = self.holds.borrow().as_ref().map(|(holds, _)| holds.clone());
        if holds.map_or(Ok(false), |holds| holds(request))? {
            self.gate.opened().await;
        }
        Ok(())
    }

    pub(super) fn answer_for(&self, request: &tine_net::Request) -> Option<Answering> {
        self.answer.borrow().as_ref()?(request)
    }
}
