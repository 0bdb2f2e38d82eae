//! <https://w3c.github.io/performance-timeline/#the-performanceobserver-interface>

use super::Performance;
use super::entries::{PerformanceEntry, add_queries};
use crate::html::script;
use crate::prelude::*;

#[derive(Dictionary)]
struct PerformanceObserverInit {
    entry_types: Option<Vec<String>>,
    r#type: Option<String>,
    buffered: bool,
}

#[derive(Native)]
pub struct PerformanceObserver {
    performance: Gc<Performance>,
    callback: Callback,
    kinds: RefCell<Vec<String>>,
    pending: RefCell<Vec<Gc<PerformanceEntry>>>,
}

#[derive(Native)]
struct PerformanceObserverEntryList {
    entries: Vec<Gc<PerformanceEntry>>,
}

extend!(PerformanceObserverEntryList, |members| add_queries(members, |call| Ok(call
    .this::<PerformanceObserverEntryList>()?
    .entries
    .clone())));

impl PerformanceObserver {
    pub(super) fn offer(this: &Gc<Self>, entry: &Gc<PerformanceEntry>) {
        if !this.kinds.borrow().iter().any(|kind| kind == entry.kind) {
            return;
        }
        this.pending.borrow_mut().push(entry.clone());
        let observer = this.clone();
        this.performance.scope.queue_task(move || {
            let entries = observer.take_records();
            if !entries.is_empty() {
                script::call(&observer.callback, &observer, |realm| {
                    [PerformanceObserverEntryList { entries }.to_js(realm), (&observer).to_js(realm)]
                });
            }
        });
    }
}

#[interface]
impl PerformanceObserver {
    #[constructor]
    fn construct(realm: Realm, callback: Callback) -> PerformanceObserver {
        let performance = GlobalScope::performance(GlobalScope::of(realm));
        PerformanceObserver { performance, callback, kinds: RefCell::default(), pending: RefCell::default() }
    }

    #[get]
    fn supported_entry_types(realm: Realm) -> Object {
        Object::array(realm, ["mark", "measure", "navigation", "resource"]).frozen()
    }

    fn observe(this: Gc<Self>, options: PerformanceObserverInit) -> Result<()> {
        match (options.entry_types, options.r#type.clone()) {
            (Some(kinds), None) => *this.kinds.borrow_mut() = kinds,
            (None, Some(kind)) => this.kinds.borrow_mut().push(kind),
            _ => return Err(Throw::type_error("An observe() call must include either entryTypes or type arguments.")),
        }
        let mut observers = this.performance.observers.borrow_mut();
        observers.retain(|other| *other != this);
        observers.push(this.clone());
        let entries = this.performance.entries.borrow();
        let buffered = entries.iter().filter(|entry| options.buffered && options.r#type.as_deref() == Some(entry.kind));
        buffered.for_each(|entry| PerformanceObserver::offer(&this, entry));
        Ok(())
    }

    fn disconnect(this: Gc<Self>) {
        this.performance.observers.borrow_mut().retain(|other| *other != this);
        this.kinds.take();
        this.pending.take();
    }

    fn take_records(&self) -> Vec<Gc<PerformanceEntry>> {
        self.pending.take()
    }
}
