//! <https://html.spec.whatwg.org/#timers>, and the other ways to run code later.

use rustc_hash::FxHashMap;

use super::script;
use crate::event_loop::{self, Timer, clock};
use crate::prelude::*;
use crate::security::csp;
use crate::security::trusted_types::Trusted;

/// From this depth of timers that set timers, a delay is at least `MIN_NESTED_DELAY_MS`.
const MAX_FREE_NESTING: u32 = 5;
const MIN_NESTED_DELAY_MS: i32 = 4;
const IDLE_PERIOD_MS: f64 = 50.0;

#[derive(Native, Default)]
#[native(hidden)]
struct ActiveTimers {
    last_id: Cell<i32>,
    timers: RefCell<FxHashMap<i32, Timer>>,
    /// That of the running timer.
    nesting: Cell<u32>,
}

impl ActiveTimers {
    fn of(scope: &GlobalScope) -> Gc<ActiveTimers> {
        scope.attached("timers", ActiveTimers::default)
    }

    fn next_id(&self) -> i32 {
        self.last_id.update(|id| id.wrapping_add(1).max(1));
        self.last_id.get()
    }
}

struct ScriptTimer {
    scope: Gc<GlobalScope>,
    id: i32,
    realm: Held<Realm>,
    handler: Either<Callback, String>,
    arguments: Vec<Held>,
    delay_ms: i32,
    repeats: bool,
}

impl ScriptTimer {
    fn start(call: &Call, repeats: bool) -> Result<i32> {
        let scope = call.this::<GlobalScope>()?;
        let handler = match call.argument(0).as_function() {
            Some(_) => Either::Left(call.convert(0)?),
            None => Either::Right(Trusted::Script.require(call.realm(), call.argument(0), "Window setTimeout")?),
        };
        if matches!(&handler, Either::Right(source) if !csp::allows_string_handler(&scope, source)) {
            return Ok(0);
        }
        let (delay_ms, Rest(arguments)) = (call.convert(1)?, call.convert(2)?);
        let id = ActiveTimers::of(&scope).next_id();
        ScriptTimer { scope, id, realm: Held::new(call.realm()), handler, arguments, delay_ms, repeats }.schedule(0.0);
        Ok(id)
    }

    /// `elapsed_ms` keeps an interval from drifting by the time that its handler takes.
    fn schedule(self, elapsed_ms: f64) {
        let (scope, id, active) = (self.scope.clone(), self.id, ActiveTimers::of(&self.scope));
        let nesting = active.nesting.get().saturating_add(1);
        let delay =
            self.delay_ms.max(if nesting > MAX_FREE_NESTING { MIN_NESTED_DELAY_MS } else { self.repeats.into() });
        let repeats = self.repeats;
        let timer = scope.set_timer(f64::from(delay) - elapsed_ms, move || self.fire(nesting));
        if repeats {
            timer.mark_repeating();
        }
        active.timers.borrow_mut().insert(id, timer);
    }

    fn fire(self, nesting: u32) {
        let (active, started) = (ActiveTimers::of(&self.scope), clock::running());
        let realm = match &self.handler {
            Either::Left(callback) => callback.get().realm(),
            Either::Right(_) => self.realm.get(),
        };
        active.nesting.set(nesting);
        script::run(realm, || match &self.handler {
            Either::Left(callback) => {
                let arguments: Vec<Value> = self.arguments.iter().map(Held::get).collect();
                callback.get().call(realm, self.realm.get().global().value(), &arguments)
            }
            Either::Right(source) => realm.evaluate(source, GlobalScope::base_url(realm).as_str(), 1),
        });
        let was_kept = active.timers.borrow_mut().remove(&self.id).is_some();
        if was_kept && self.repeats {
            self.schedule(clock::running() - started);
        }
        active.nesting.set(0);
    }
}

#[interface]
impl GlobalScope {
    fn set_timeout(&self, call: &Call, _handler: Value) -> Result<i32> {
        ScriptTimer::start(call, false)
    }

    fn set_interval(&self, call: &Call, _handler: Value) -> Result<i32> {
        ScriptTimer::start(call, true)
    }

    fn clear_timeout(&self, id: Option<i32>) {
        let timer = ActiveTimers::of(self).timers.borrow_mut().remove(&id.unwrap_or(0));
        timer.into_iter().for_each(Timer::cancel);
    }

    fn clear_interval(&self, id: Option<i32>) {
        self.clear_timeout(id);
    }

    fn queue_microtask(&self, realm: Realm, callback: Callback) {
        realm.queue_microtask(move || {
            script::call(&callback, (), |_| []);
        });
    }
}

/// <https://w3c.github.io/requestidlecallback/>
#[derive(Native)]
struct IdleDeadline {
    /// On the running clock.
    end: f64,
    did_timeout: bool,
}

#[interface]
impl IdleDeadline {
    fn time_remaining(&self) -> f64 {
        (self.end - clock::running()).max(0.0)
    }

    #[get]
    fn did_timeout(&self) -> bool {
        self.did_timeout
    }
}

#[derive(Dictionary)]
struct IdleRequestOptions {
    timeout: Option<u32>,
}

fn run_when_idle(window: Gc<Window>, id: i32, callback: Callback, give_up_at: f64) {
    let active = ActiveTimers::of(&window);
    let timer = window.clone().set_timer(1.0, move || {
        let did_timeout = clock::running() >= give_up_at;
        if !did_timeout && !event_loop::is_idle() {
            return run_when_idle(window, id, callback, give_up_at);
        }
        ActiveTimers::of(&window).timers.borrow_mut().remove(&id);
        let end = clock::running() + if did_timeout { 0.0 } else { IDLE_PERIOD_MS };
        script::call(&callback, (), |realm| [IdleDeadline { end, did_timeout }.to_js(realm)]);
    });
    active.timers.borrow_mut().insert(id, timer);
}

#[interface]
impl Window {
    fn request_idle_callback(this: Gc<Self>, callback: Callback, options: IdleRequestOptions) -> i32 {
        let id = ActiveTimers::of(&this).next_id();
        let timeout = options.timeout.filter(|&timeout| timeout > 0).map_or(f64::INFINITY, f64::from);
        run_when_idle(this, id, callback, clock::running() + timeout);
        id
    }

    fn cancel_idle_callback(&self, id: i32) {
        self.clear_timeout(Some(id));
    }
}
