//! A worker's thread, and the handle that its owner has on it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use tine_js::{ParkedVm, Vm};

use crate::browser::{self, BrowserEvent, Id, Page};
use crate::event_loop::{self, Gate, SharedWakeups};
use crate::prelude::*;

/// Script may use 5 MB of it.
const STACK_BYTES: usize = 8 << 20;

/// How long a freeze waits for a worker to finish its task.
const PARK_LIMIT: Duration = Duration::from_secs(10);

type Job = Box<dyn FnOnce() + Send>;

enum Residence {
    Thread(JoinHandle<Option<ParkedVm>>),
    Parked(ParkedVm),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WorkerKind {
    Dedicated,
    Shared,
    Service,
}

pub struct WorkerHandle {
    pub id: Id,
    pub kind: WorkerKind,
    pub url: Url,
    /// The page that it works for, and `None` on a worker's thread. For a shared or service worker, its page in the
    /// background, which has the same id.
    pub page: Option<Rc<Page>>,
    /// Whether its script has run.
    pub is_evaluated: Cell<bool>,
    /// A front end holds this to set the worker up before its script runs.
    pub start_gate: Gate,
    jobs: UnboundedSender<Job>,
    is_terminated: Arc<AtomicBool>,
    residence: RefCell<Option<Residence>>,
    /// Set once its loop exists.
    wakeups: Arc<OnceLock<SharedWakeups>>,
}

/// What another thread needs of a [`WorkerHandle`] to make one of its own.
pub(super) struct Remote {
    url: Url,
    jobs: UnboundedSender<Job>,
    wakeups: Arc<OnceLock<SharedWakeups>>,
}

/// The workers that this VM owns, and on the pages' thread also those that their workers own.
static OWNED: Local<RefCell<Vec<Rc<WorkerHandle>>>> = Local::new(RefCell::default);

/// On a worker's own VM: whether its thread is to end so that the process can fork.
static MUST_PARK: Local<Cell<bool>> = Local::new(Cell::default);

pub fn running_workers() -> Vec<Rc<WorkerHandle>> {
    OWNED.get().borrow().clone()
}

fn spawn_thread(life: impl FnOnce() -> Option<ParkedVm> + Send + 'static) -> std::io::Result<Residence> {
    std::thread::Builder::new().name("worker".into()).stack_size(STACK_BYTES).spawn(life).map(Residence::Thread)
}

impl WorkerHandle {
    /// Starts a VM, and runs `set_up` on it.
    pub(super) fn start(
        kind: WorkerKind,
        url: Url,
        page: Option<Rc<Page>>,
        set_up: impl FnOnce() + Send + 'static,
    ) -> std::io::Result<Rc<WorkerHandle>> {
        let ((jobs, queued), is_terminated) = (unbounded(), Arc::new(AtomicBool::new(false)));
        let (flag, wakeups) = (is_terminated.clone(), Arc::new(OnceLock::new()));
        let published = wakeups.clone();
        let residence = spawn_thread(move || {
            let vm = browser::start_vm(Some(kind)).ok()?;
            published.get_or_init(SharedWakeups::current);
            set_up();
            event_loop::spawn(run_jobs(queued));
            run(vm, flag)
        })?;
        let handle = WorkerHandle::register(kind, page, Remote { url, jobs, wakeups }, is_terminated);
        handle.residence.replace(Some(residence));
        Ok(handle)
    }

    /// Makes a handle that has no thread to park.
    pub(super) fn register(
        kind: WorkerKind,
        page: Option<Rc<Page>>,
        Remote { url, jobs, wakeups }: Remote,
        is_terminated: Arc<AtomicBool>,
    ) -> Rc<WorkerHandle> {
        let id = page.as_ref().filter(|_| kind != WorkerKind::Dedicated).map_or_else(Id::next, |page| page.id);
        let (start_gate, is_evaluated, residence) = Default::default();
        let handle =
            WorkerHandle { id, kind, url, page, is_evaluated, start_gate, jobs, is_terminated, residence, wakeups };
        OWNED.get().borrow_mut().push_mut(Rc::new(handle)).clone()
    }

    pub(super) fn remote(&self) -> Remote {
        Remote { url: self.url.clone(), jobs: self.jobs.clone(), wakeups: self.wakeups.clone() }
    }

    /// Whether it has run its script, and waits for something to happen.
    pub fn is_idle(&self) -> bool {
        self.is_evaluated.get() && self.wakeups.get().is_some_and(SharedWakeups::is_asleep)
    }

    /// Runs `job` in a task of the worker's, unless it has ended.
    pub fn run(&self, job: impl FnOnce() + Send + 'static) {
        let _ = self.jobs.unbounded_send(Box::new(job));
    }

    pub fn terminate(self: &Rc<Self>) {
        if !self.is_terminated.swap(true, Ordering::Relaxed) {
            self.run(|| {});
            OWNED.get().borrow_mut().retain(|other| other.id != self.id);
            browser::emit(BrowserEvent::WorkerEnded(self));
        }
    }
}

async fn run_jobs(mut jobs: UnboundedReceiver<Job>) {
    while let Some(job) = jobs.next().await {
        job();
        event_loop::checkpoint();
    }
}

fn run(vm: &'static Vm, is_terminated: Arc<AtomicBool>) -> Option<ParkedVm> {
    vm.interrupt_when(is_terminated.clone());
    loop {
        event_loop::run_ready();
        if is_terminated.load(Ordering::Relaxed) {
            super::scope::end();
            vm.shut_down();
            return None;
        }
        if MUST_PARK.get().replace(false) {
            park_all();
            event_loop::freeze();
            return Some(vm.park());
        }
        event_loop::wait(None, None);
    }
}

/// Ends the threads of this VM's workers. One that is stuck in a script keeps its thread, which then fails the freeze.
pub(crate) fn park_all() {
    let deadline = Instant::now() + PARK_LIMIT;
    for worker in running_workers() {
        let Some(Residence::Thread(thread)) =
            worker.residence.borrow_mut().take_if(|residence| matches!(residence, Residence::Thread(_)))
        else {
            continue;
        };
        worker.run(|| MUST_PARK.get().set(true));
        while !thread.is_finished() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
        worker
            .residence
            .replace(thread.is_finished().then(|| thread.join().ok().flatten()).flatten().map(Residence::Parked));
    }
}

pub(crate) fn resume_all() {
    for worker in running_workers() {
        let Some(Residence::Parked(parked)) = worker.residence.take() else { continue };
        let is_terminated = worker.is_terminated.clone();
        let thread = spawn_thread(move || {
            let vm = parked.resume();
            tine_js::fork::separate_from_parent().ok()?;
            crate::resume();
            run(vm, is_terminated)
        });
        worker.residence.replace(thread.inspect_err(|error| tracing::error!("cannot resume a worker: {error}")).ok());
    }
}
