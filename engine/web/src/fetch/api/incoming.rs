//! A body's bytes, as they arrive. Script that never asks for a stream never pays for one.

use std::collections::VecDeque;
use std::task::{Poll, Waker};

use bytes::Bytes;

use crate::event_loop::Spawned;
use crate::fetch::Response;
use crate::prelude::*;
use crate::streams;

#[derive(Default)]
struct State {
    chunks: VecDeque<Bytes>,
    end: Option<Result<()>>,
    reader: Option<Waker>,
    copies: Vec<Incoming>,
    download: Option<Spawned>,
}

#[derive(Clone, Default)]
pub struct Incoming(Rc<RefCell<State>>);

impl Incoming {
    pub fn whole(bytes: Bytes) -> Incoming {
        let incoming = Incoming::default();
        incoming.add(Ok(Some(bytes)));
        incoming.add(Ok(None));
        incoming
    }

    /// Reads the response whether or not script does, as clients expect every request to finish.
    pub fn download(scope: &GlobalScope, mut response: Response) -> Incoming {
        let incoming = Incoming::default();
        let target = incoming.clone();
        let download = scope.spawn(async move {
            while target.0.borrow().end.is_none() {
                target.add(response.chunk().await.map_err(|_| Throw::type_error("network error")));
            }
        });
        incoming.0.borrow_mut().download = Some(download);
        incoming
    }

    /// Adds a chunk, the end or a failure.
    fn add(&self, item: Result<Option<Bytes>>) {
        let mut state = self.0.borrow_mut();
        state.copies.iter().for_each(|copy| copy.add(item.clone()));
        match item {
            _ if state.end.is_some() => {}
            Ok(Some(chunk)) => state.chunks.extend(Some(chunk).filter(|chunk| !chunk.is_empty())),
            end => state.end = Some(end.map(drop)),
        }
        state.reader.take().into_iter().for_each(Waker::wake);
    }

    /// Fails what has not been read, and stops the download.
    pub fn abort(&self, reason: &Throw) {
        let mut state = self.0.borrow_mut();
        state.copies.iter().for_each(|copy| copy.abort(reason));
        (state.chunks, state.end) = (VecDeque::new(), Some(Err(reason.clone())));
        state.reader.take().into_iter().for_each(Waker::wake);
        let download = state.download.take();
        drop(state);
        download.into_iter().for_each(Spawned::cancel);
    }

    /// Another reader of the same bytes.
    pub fn split(&self) -> Incoming {
        let mut state = self.0.borrow_mut();
        let copy = State { chunks: state.chunks.clone(), end: state.end.clone(), ..State::default() };
        state.copies.push_mut(Incoming(Rc::new(RefCell::new(copy)))).clone()
    }

    pub async fn next(&self) -> Result<Option<Bytes>> {
        std::future::poll_fn(|context| {
            let mut state = self.0.borrow_mut();
            state.reader = Some(context.waker().clone());
            let item = state
                .chunks
                .pop_front()
                .map(|chunk| Ok(Some(chunk)))
                .or_else(|| Some(state.end.clone()?.map(|()| None)));
            item.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    pub async fn read_all(&self) -> Result<Bytes> {
        let mut chunks = Vec::new();
        while let Some(chunk) = self.next().await? {
            chunks.push(chunk);
        }
        Ok(if chunks.len() == 1 { chunks.remove(0) } else { chunks.concat().into() })
    }

    pub fn into_stream(self, realm: Realm) -> Result<Object> {
        let source = self.clone();
        let next = realm.function("", 0, move |call| {
            let (source, realm) = (source.clone(), Held::new(call.realm()));
            let read =
                async move { source.next().await?.map(|chunk| Object::uint8_array(realm.get(), &chunk)).transpose() };
            Ok(GlobalScope::promise(call.realm(), read).into())
        });
        let cancel = realm.function("", 0, move |_| {
            if self.0.borrow().copies.is_empty() {
                self.abort(&Throw::type_error("The body was cancelled"));
            }
            Ok(Value::UNDEFINED)
        });
        streams::call(realm, "createByteStream", &[next.value(), cancel.value()])
    }
}
