//! <https://w3c.github.io/hr-time/>, <https://w3c.github.io/performance-timeline/> and the entries on that timeline.

mod entries;
mod navigation;
mod observer;
mod resource;

use self::entries::PerformanceEntry;
pub(crate) use self::navigation::note;
use self::observer::PerformanceObserver;
pub(crate) use self::resource::note_resource;
use crate::event_loop::clock;
use crate::prelude::*;

#[derive(Native)]
pub struct Performance {
    base: EventTarget,
    scope: Gc<GlobalScope>,
    entries: RefCell<Vec<Gc<PerformanceEntry>>>,
    observers: RefCell<Vec<Gc<PerformanceObserver>>>,
    /// When the document's loading reached each of the points that Navigation Timing names.
    milestones: RefCell<Vec<(&'static str, f64)>>,
    resource_count: Cell<u32>,
    resource_limit: Cell<u32>,
    resource_overflow: RefCell<Vec<Gc<PerformanceEntry>>>,
}

impl Performance {
    fn record(&self, entry: &Gc<PerformanceEntry>) {
        self.entries.borrow_mut().push(entry.clone());
        self.tell_observers(entry);
    }

    fn tell_observers(&self, entry: &Gc<PerformanceEntry>) {
        self.observers.borrow().iter().for_each(|observer| PerformanceObserver::offer(observer, entry));
    }

    fn clear(&self, kind: &str, name: Option<String>) {
        self.entries.borrow_mut().retain(|entry| !entry.matches(name.as_deref(), Some(kind)));
    }
}

#[interface]
impl Performance {
    fn now(&self) -> f64 {
        self.scope.now()
    }

    #[get]
    fn time_origin(&self) -> f64 {
        ((clock::epoch() + self.scope.time_origin) * 10.0).floor() / 10.0
    }

    #[method("toJSON")]
    fn to_json(this: Gc<Self>, realm: Realm) -> Result<Object> {
        let json = Object::new(realm).with(realm, "timeOrigin", this.time_origin());
        let wrapper = Object::from_js(realm, (&this).to_js(realm))?;
        for name in ["timing", "navigation"].into_iter().filter(|_| this.scope.cast::<Window>().is_some()) {
            json.with(realm, name, wrapper.get::<Value>(realm, name)?);
        }
        Ok(json)
    }

    fn clear_marks(&self, name: Option<String>) {
        self.clear("mark", name);
    }

    fn clear_measures(&self, name: Option<String>) {
        self.clear("measure", name);
    }
}

extend!(Performance, |members| entries::add_queries(members, |call| Ok(call
    .this::<Performance>()?
    .entries
    .borrow()
    .clone())));

#[interface]
impl GlobalScope {
    #[get]
    fn performance(this: Gc<Self>) -> Gc<Performance> {
        let (entries, observers, milestones) = Default::default();
        this.attached("performance", || Performance {
            base: EventTarget::default(),
            scope: this.clone(),
            entries,
            observers,
            milestones,
            resource_count: Cell::new(0),
            resource_limit: Cell::new(resource::DEFAULT_BUFFER_SIZE),
            resource_overflow: RefCell::default(),
        })
    }
}

extend!(GlobalScope, |members| members.replaceable("performance"));
