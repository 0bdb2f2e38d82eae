//! Shows clients the workers that a page's workers start. Each gets a second handle, on the pages' thread.

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::channel::oneshot;

use super::scope::ToOwner;
use super::thread::Remote;
use super::{WorkerGlobalScope, WorkerHandle, WorkerKind};
use crate::browser::{self, BrowserEvent};
use crate::prelude::*;

pub(super) struct Nested {
    remote: Remote,
    /// Dropped to let its script run.
    hold: oneshot::Sender<()>,
    /// Has an item once its script has run, and ends with the worker.
    evaluated: UnboundedReceiver<()>,
}

impl Nested {
    /// Waits until clients have set the worker up. Returns the other end of [`Nested::evaluated`].
    pub async fn introduce(owner: &WorkerGlobalScope, worker: &WorkerHandle) -> UnboundedSender<()> {
        let ((hold, released), (report, evaluated)) = (oneshot::channel(), unbounded());
        owner.tell_owner(ToOwner::Nested(Nested { remote: worker.remote(), hold, evaluated }));
        let _ = released.await;
        report
    }

    /// `owner` owns the worker that told of this one.
    pub fn pass_up(self, owner: &Gc<GlobalScope>) {
        if let Some(worker) = owner.cast::<WorkerGlobalScope>() {
            return worker.tell_owner(ToOwner::Nested(self));
        }
        let Nested { remote, hold, mut evaluated } = self;
        let page = owner.cast::<Window>().and_then(|window| window.page());
        let handle = WorkerHandle::register(WorkerKind::Dedicated, page, remote, Default::default());
        browser::emit(BrowserEvent::WorkerStarted(&handle));
        let ending = Rc::downgrade(&handle);
        owner.on_end(move || ending.upgrade().iter().for_each(WorkerHandle::terminate));
        owner.spawn(async move {
            handle.start_gate.opened().await;
            drop(hold);
            while evaluated.next().await.is_some() {
                handle.note_evaluated();
            }
            handle.terminate();
        });
    }
}
