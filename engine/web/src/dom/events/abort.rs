//! <https://dom.spec.whatwg.org/#aborting-ongoing-activities>

use crate::html::event_handlers::event_handlers;
use crate::prelude::*;

type Algorithm = Box<dyn FnOnce(&Throw)>;

#[derive(Native, Default)]
pub struct AbortSignal {
    base: EventTarget,
    reason: RefCell<Option<Held>>,
    algorithms: RefCell<Vec<Algorithm>>,
    /// Of a signal from `any`: the independent signals that it follows.
    sources: RefCell<Option<Vec<Gc<AbortSignal>>>>,
    dependents: RefCell<Vec<Gc<AbortSignal>>>,
}

fn reason_or_default(realm: Realm, reason: Option<Value>) -> Value {
    reason.unwrap_or_else(|| Throw::dom("AbortError", "signal is aborted without reason").to_value(realm))
}

impl AbortSignal {
    /// Runs `algorithm` with the reason when the signal aborts, unless it already has.
    pub fn on_abort(&self, algorithm: impl FnOnce(&Throw) + 'static) {
        if !self.aborted() {
            self.algorithms.borrow_mut().push(Box::new(algorithm));
        }
    }

    /// <https://dom.spec.whatwg.org/#abortsignal-signal-abort>
    pub fn signal(this: &Gc<AbortSignal>, reason: Value) {
        let mut signals = vec![this.clone()];
        signals.extend(this.dependents.take());
        signals.retain(|signal| !signal.aborted());
        for signal in &signals {
            signal.reason.replace(Some(Held::new(reason)));
        }
        for signal in &signals {
            signal.algorithms.take().into_iter().for_each(|algorithm| algorithm(&Throw::value(reason)));
            Event::fire(signal, "abort", EventInit::PLAIN);
        }
    }
}

#[interface]
impl AbortSignal {
    fn abort(realm: Realm, reason: Option<Value>) -> AbortSignal {
        AbortSignal { reason: RefCell::new(Some(Held::new(reason_or_default(realm, reason)))), ..Default::default() }
    }

    fn timeout(realm: Realm, milliseconds: u64) -> Gc<AbortSignal> {
        let (signal, realm) = (Gc::new(AbortSignal::default()), Held::new(realm));
        let timed = signal.clone();
        GlobalScope::of(realm.get()).set_timer(milliseconds as f64, move || {
            AbortSignal::signal(&timed, Throw::dom("TimeoutError", "signal timed out").to_value(realm.get()));
        });
        signal
    }

    pub fn any(signals: Vec<Gc<AbortSignal>>) -> Gc<AbortSignal> {
        let result = Gc::new(AbortSignal::default());
        result.reason.replace(signals.iter().find_map(|signal| signal.reason.borrow().clone()));
        let independent =
            |signal: &Gc<AbortSignal>| signal.sources.borrow().clone().unwrap_or_else(|| vec![signal.clone()]);
        let mut sources = Vec::new();
        for source in signals.iter().flat_map(independent) {
            if !sources.contains(&source) && !result.aborted() {
                source.dependents.borrow_mut().push(result.clone());
                sources.push(source);
            }
        }
        result.sources.replace(Some(sources));
        result
    }

    #[get]
    pub fn aborted(&self) -> bool {
        self.reason.borrow().is_some()
    }

    #[get]
    fn reason(&self) -> Value {
        self.reason.borrow().as_ref().map(Held::get).unwrap_or_default()
    }

    pub fn throw_if_aborted(&self) -> Result<()> {
        self.reason.borrow().clone().map_or(Ok(()), |reason| Err(Throw::Value(reason)))
    }
}

extend!(AbortSignal, |members| event_handlers(members, &["abort"]));

#[derive(Native)]
pub struct AbortController {
    pub signal: Gc<AbortSignal>,
}

#[interface]
impl AbortController {
    #[constructor]
    fn construct() -> AbortController {
        AbortController { signal: Gc::new(AbortSignal::default()) }
    }

    #[get]
    fn signal(&self) -> Gc<AbortSignal> {
        self.signal.clone()
    }

    fn abort(&self, realm: Realm, reason: Option<Value>) {
        AbortSignal::signal(&self.signal, reason_or_default(realm, reason));
    }
}
