//! <https://wicg.github.io/scheduling-apis/>
//!
//! Priorities order these tasks among themselves. Each one has a plain task on the event loop, which runs whichever is
//! then the most urgent.

mod signal;

use std::collections::BTreeMap;

use signal::{TaskPriority, TaskSignal};

use crate::dom::events::AbortSignal;
use crate::html::script;
use crate::prelude::*;
use crate::webidl::EnforcedU64;

#[derive(Dictionary, Trace, Clone, Default)]
struct SchedulerPostTaskOptions {
    signal: Option<Gc<AbortSignal>>,
    priority: Option<TaskPriority>,
    delay: EnforcedU64,
}

impl SchedulerPostTaskOptions {
    fn priority(&self) -> TaskPriority {
        self.priority.or_else(|| Some(self.signal.as_ref()?.cast::<TaskSignal>()?.priority())).unwrap_or_default()
    }
}

#[derive(Trace)]
struct Task {
    /// `None` for the continuation after a `yield`.
    callback: Option<Callback>,
    promise: Held<Promise>,
    options: SchedulerPostTaskOptions,
}

/// The priority, whether it is no continuation, and the age.
type Rank = (TaskPriority, bool, u64);

#[derive(Native, Default)]
struct Scheduler {
    tasks: RefCell<BTreeMap<Rank, Task>>,
    serial: Cell<u64>,
    /// Of the running task, for `yield` to inherit.
    running: RefCell<Option<SchedulerPostTaskOptions>>,
}

impl Scheduler {
    fn post(
        this: Gc<Scheduler>,
        realm: Realm,
        callback: Option<Callback>,
        options: SchedulerPostTaskOptions,
    ) -> Result<Promise> {
        let (scope, promise, delay) = (GlobalScope::of(realm), Promise::new(realm), options.delay.0);
        if let Some(signal) = &options.signal {
            signal.throw_if_aborted()?;
            let promise = Held::new(promise);
            signal.on_abort(move |reason| promise.get().reject(reason));
        }
        let (task, owner) = (Task { callback, promise: Held::new(promise), options }, scope.clone());
        let enqueue = move || {
            this.serial.update(|serial| serial + 1);
            this.tasks.borrow_mut().insert((task.options.priority(), task.callback.is_some(), this.serial.get()), task);
            owner.queue_task(move || this.run_most_urgent());
        };
        match delay {
            0 => enqueue(),
            _ => drop(scope.set_timer(delay as f64, enqueue)),
        }
        Ok(promise)
    }

    fn run_most_urgent(&self) {
        let Some((_, Task { callback, promise, options })) = self.tasks.borrow_mut().pop_first() else { return };
        if options.signal.as_ref().is_some_and(|signal| signal.aborted()) {
            return;
        }
        self.running.replace(Some(SchedulerPostTaskOptions { delay: Default::default(), ..options }));
        let realm = promise.get().realm();
        script::run(realm, || {
            promise.get().settle(
                callback.map_or(Ok(Value::UNDEFINED), |callback| callback.get().call(realm, Value::UNDEFINED, &[])),
            );
            Ok(Value::UNDEFINED)
        });
        self.running.take();
    }

    /// Follows a signal whose priority has changed.
    fn rank_again(&self) {
        let ranked = self
            .tasks
            .take()
            .into_iter()
            .map(|((_, is_new, age), task)| ((task.options.priority(), is_new, age), task));
        self.tasks.replace(ranked.collect());
    }
}

#[interface]
impl Scheduler {
    fn post_task(
        this: Gc<Self>,
        realm: Realm,
        callback: Callback,
        options: SchedulerPostTaskOptions,
    ) -> Result<Promise> {
        Scheduler::post(this, realm, Some(callback), options)
    }

    fn r#yield(this: Gc<Self>, realm: Realm) -> Result<Promise> {
        let inherited = this.running.borrow().clone().unwrap_or_default();
        Scheduler::post(this, realm, None, inherited)
    }
}

#[interface]
impl GlobalScope {
    #[get]
    fn scheduler(&self) -> Gc<Scheduler> {
        self.attached("scheduler", Scheduler::default)
    }
}

extend!(GlobalScope, |members| members.replaceable("scheduler"));
