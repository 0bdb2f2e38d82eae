//! The network thread.

use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;

use futures::channel::oneshot;
use tokio::runtime::{Builder, Handle};

use crate::NetError;

struct Running {
    runtime: Handle,
    stop: oneshot::Sender<()>,
    thread: JoinHandle<()>,
}

static RUNNING: Mutex<Option<Running>> = Mutex::new(None);

/// Closes every connection and ends the thread. The next request starts a new one.
pub fn stop() {
    let running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner).take();
    if let Some(Running { stop, thread, .. }) = running {
        drop(stop);
        let _ = thread.join();
    }
}

fn start() -> std::io::Result<Running> {
    let runtime = Builder::new_current_thread().enable_io().enable_time().build()?;
    let (handle, (stop, stopped)) = (runtime.handle().clone(), oneshot::channel());
    let thread = std::thread::Builder::new().name("network".into()).spawn(move || {
        let _ = runtime.block_on(stopped);
    })?;
    Ok(Running { runtime: handle, stop, thread })
}

pub(crate) fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Result<(), NetError> {
    let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    let running = match &mut *running {
        Some(running) => running,
        stopped => stopped.insert(start().map_err(|_| NetError("INSUFFICIENT_RESOURCES"))?),
    };
    running.runtime.spawn(work);
    Ok(())
}

/// Waits in real time, whatever a page's clock does.
pub async fn sleep(duration: std::time::Duration) {
    let (mut done, wait) = oneshot::channel::<()>();
    let _else_it_ends_at_once = spawn(async move { drop(tokio::time::timeout(duration, done.cancellation()).await) });
    let _ = wait.await;
}
