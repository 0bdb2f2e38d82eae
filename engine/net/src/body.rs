//! A response's decoded bytes, as they arrive.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use tokio::sync::mpsc;

use crate::NetError;

/// How many chunks may wait for a reader before the server is slowed down.
const BUFFERED_CHUNKS: usize = 64;

pub(crate) type Chunk = Result<Option<Bytes>, NetError>;

pub struct Body {
    /// Comes before the supply.
    unread: Option<Bytes>,
    /// What [`Body::wait`] took from the supply.
    ahead: Option<Chunk>,
    supply: Supply,
    /// Counted by the network thread.
    pub(crate) wire_size: Arc<AtomicUsize>,
    copy: Option<Copy>,
}

enum Supply {
    Whole(Option<Bytes>),
    Arriving(mpsc::Receiver<Chunk>),
}

struct Copy {
    chunks: Vec<Bytes>,
    room: usize,
    keep: Box<dyn FnOnce(Bytes) + Send + Sync>,
}

impl From<Bytes> for Body {
    fn from(bytes: Bytes) -> Body {
        let wire_size = Arc::new(bytes.len().into());
        Body {
            unread: None,
            ahead: None,
            supply: Supply::Whole(Some(bytes).filter(|bytes| !bytes.is_empty())),
            wire_size,
            copy: None,
        }
    }
}

impl Body {
    /// A body whose chunks come from another thread, which ends it with `Ok(None)`.
    pub fn channel() -> (mpsc::Sender<Chunk>, Body) {
        let (chunks, arriving) = mpsc::channel(BUFFERED_CHUNKS);
        (
            chunks,
            Body {
                unread: None,
                ahead: None,
                supply: Supply::Arriving(arriving),
                wire_size: Arc::default(),
                copy: None,
            },
        )
    }

    /// Puts back what has been read of it.
    pub fn after(self, read: Bytes) -> Body {
        Body { unread: Some(read).filter(|read| !read.is_empty()), ..self }
    }

    /// The bytes that have come so far, before they were decoded.
    pub fn wire_size(&self) -> usize {
        self.wire_size.load(Ordering::Relaxed)
    }

    /// Gives `keep` the whole body once it has been read, unless it fails or is longer than `limit`.
    pub(crate) fn copy_to(&mut self, limit: usize, keep: impl FnOnce(Bytes) + Send + Sync + 'static) {
        self.copy = Some(Copy { chunks: Vec::new(), room: limit, keep: Box::new(keep) });
    }

    /// Waits until [`Body::next`] has something to give.
    pub async fn wait(&mut self) {
        if let (None, None, Supply::Arriving(chunks)) = (&self.unread, &self.ahead, &mut self.supply) {
            self.ahead = Some(chunks.recv().await.unwrap_or(Err(NetError::STOPPED)));
        }
    }

    /// The next chunk, or `None` at the end.
    pub async fn next(&mut self) -> Chunk {
        let chunk = match &mut self.supply {
            _ if self.unread.is_some() => self.unread.take(),
            Supply::Whole(bytes) => bytes.take(),
            Supply::Arriving(chunks) => match self.ahead.take() {
                Some(chunk) => chunk?,
                None => chunks.recv().await.unwrap_or(Err(NetError::STOPPED))?,
            },
        };
        match (&chunk, self.copy.take()) {
            (Some(bytes), Some(mut copy)) if bytes.len() <= copy.room => {
                copy.room -= copy.chunks.push_mut(bytes.clone()).len();
                self.copy = Some(copy);
            }
            (None, Some(copy)) => (copy.keep)(copy.chunks.concat().into()),
            _ => {}
        }
        if chunk.is_none() {
            self.supply = Supply::Whole(None);
        }
        Ok(chunk)
    }

    /// The rest of the body.
    pub async fn read_all(&mut self) -> Result<Bytes, NetError> {
        let mut chunks = Vec::new();
        while let Some(chunk) = self.next().await? {
            chunks.push(chunk);
        }
        Ok(if chunks.len() == 1 { chunks.remove(0) } else { chunks.concat().into() })
    }
}
