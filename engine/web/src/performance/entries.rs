//! <https://w3c.github.io/user-timing/>

use super::Performance;
use crate::html::structured_clone::Serialized;
use crate::prelude::*;

#[derive(Native)]
pub struct PerformanceEntry {
    pub name: String,
    pub kind: &'static str,
    pub start: f64,
    pub duration: Cell<f64>,
}

impl PerformanceEntry {
    pub(super) fn matches(&self, name: Option<&str>, kind: Option<&str>) -> bool {
        name.is_none_or(|name| name == self.name) && kind.is_none_or(|kind| kind == self.kind)
    }
}

getters!(PerformanceEntry, |entry| {
    name: &entry.name,
    entryType: entry.kind,
    startTime: entry.start,
    duration: entry.duration.get(),
});

/// A `toJSON` that copies every attribute.
pub(super) fn add_to_json(members: &mut Members) {
    members.method("toJSON", 0, |call| {
        let (realm, this) = (call.realm(), Object::from_js(call.realm(), call.this_value())?);
        let json = Object::new(realm);
        for prototype in std::iter::successors(this.prototype().as_object(), |object| object.prototype().as_object()) {
            for name in prototype.keys(realm)? {
                let value = this.get_key(realm, Value::string(&name))?;
                value.as_function().is_none().then(|| json.with(realm, &name, value));
            }
        }
        Ok(json.value())
    });
}

extend!(PerformanceEntry, add_to_json);

/// Adds `getEntries` and its two filters, over what `entries` gives for the receiver.
pub(super) fn add_queries(members: &mut Members, entries: fn(&Call) -> Result<Vec<Gc<PerformanceEntry>>>) {
    let query = move |call: &Call, name: Option<String>, kind: Option<String>| {
        let mut found = entries(call)?;
        found.retain(|entry| entry.matches(name.as_deref(), kind.as_deref()));
        found.sort_by(|a, b| a.start.total_cmp(&b.start));
        Ok(found.to_js(call.realm()))
    };
    members.method("getEntries", 0, move |call| query(call, None, None));
    members.method("getEntriesByType", 1, move |call| query(call, None, Some(call.convert(0)?)));
    members.method("getEntriesByName", 1, move |call| query(call, Some(call.convert(0)?), call.convert(1)?));
}

#[derive(Native)]
#[native(transparent)]
struct UserEntry {
    base: PerformanceEntry,
    detail: Held,
}

getters!(UserEntry, |entry| { detail: entry.detail.get() });

impl UserEntry {
    fn new(
        realm: Realm,
        name: String,
        kind: &'static str,
        [start, end]: [f64; 2],
        detail: Option<Held>,
    ) -> Result<UserEntry> {
        let detail = detail.map_or(Ok(Value::NULL), |detail| Serialized::new(realm, detail.get())?.restore(realm))?;
        Ok(UserEntry {
            base: PerformanceEntry { name, kind, start, duration: Cell::new(end - start) },
            detail: Held::new(detail),
        })
    }
}

#[derive(Dictionary)]
struct PerformanceMarkOptions {
    detail: Option<Held>,
    start_time: Option<f64>,
}

#[derive(Native)]
struct PerformanceMark {
    base: UserEntry,
}

#[interface]
impl PerformanceMark {
    #[constructor]
    fn construct(realm: Realm, name: String, options: PerformanceMarkOptions) -> Result<PerformanceMark> {
        let time = options.start_time.unwrap_or_else(|| GlobalScope::of(realm).now());
        if time < 0.0 {
            return Err(Throw::type_error(format!("'{name}' cannot have a negative start time.")));
        }
        Ok(PerformanceMark { base: UserEntry::new(realm, name, "mark", [time; 2], options.detail)? })
    }
}

#[derive(Native)]
struct PerformanceMeasure {
    base: UserEntry,
}

type Moment = Either<f64, String>;

#[derive(Dictionary, Default)]
struct PerformanceMeasureOptions {
    detail: Option<Held>,
    start: Option<Moment>,
    duration: Option<f64>,
    end: Option<Moment>,
}

impl Performance {
    fn time_of(&self, moment: Moment) -> Result<f64> {
        let name = match moment {
            Either::Left(time) => return Ok(time),
            Either::Right(name) => name,
        };
        let marked = self
            .entries
            .borrow()
            .iter()
            .rfind(|entry| entry.matches(Some(&name), Some("mark")))
            .map(|entry| entry.start);
        marked
            .or(self.milestone(&name))
            .ok_or_else(|| Throw::dom("SyntaxError", format!("The mark '{name}' does not exist.")))
    }
}

#[interface]
impl Performance {
    fn mark(&self, realm: Realm, name: String, options: PerformanceMarkOptions) -> Result<Gc<PerformanceMark>> {
        let mark = Gc::new(PerformanceMark::construct(realm, name, options)?);
        self.record(&mark.upcast());
        Ok(mark)
    }

    fn measure(
        &self,
        realm: Realm,
        name: String,
        start: Either<PerformanceMeasureOptions, String>,
        end: Option<String>,
    ) -> Result<Gc<PerformanceMeasure>> {
        let options = match start {
            Either::Left(options) => options,
            Either::Right(mark) => PerformanceMeasureOptions { start: Some(Either::Right(mark)), ..Default::default() },
        };
        let time = |moment: Option<Moment>| moment.map(|moment| self.time_of(moment)).transpose();
        let (start, end) = (time(options.start)?, time(end.map(Either::Right).or(options.end))?);
        let end =
            end.or(start.zip(options.duration).map(|(start, duration)| start + duration)).unwrap_or_else(|| self.now());
        let start = start.or(options.duration.map(|duration| end - duration)).unwrap_or(0.0);
        let measure =
            Gc::new(PerformanceMeasure { base: UserEntry::new(realm, name, "measure", [start, end], options.detail)? });
        self.record(&measure.upcast());
        Ok(measure)
    }
}
