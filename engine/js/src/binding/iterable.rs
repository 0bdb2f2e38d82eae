//! <https://webidl.spec.whatwg.org/#js-iterable>

use std::cell::Cell;

use crate::{AnyGc, Attributes, Call, Callback, Gc, Interface, Members, Native, Object, Realm, Result, ToJs, Value};
use crate::{WellKnown, extend, interface};

/// A native that iterates over keys and values, as `Headers` does.
pub trait Pairs: Interface {
    fn pair(&self, realm: Realm, index: usize) -> Option<(Value, Value)>;
}

#[derive(Clone, Copy)]
enum Yield {
    Keys,
    Values,
    Entries,
}

type PairAt = fn(&AnyGc, Realm, usize) -> Option<(Value, Value)>;

#[derive(Native)]
#[native(hidden, name = "Iterator")]
struct PairIterator {
    source: AnyGc,
    pair_at: PairAt,
    yields: Yield,
    index: Cell<usize>,
}

#[interface]
impl PairIterator {
    fn next(&self, realm: Realm) -> Object {
        let pair = (self.pair_at)(&self.source, realm, self.index.get());
        self.index.set(self.index.get() + usize::from(pair.is_some()));
        let value = pair.map(|(key, value)| match self.yields {
            Yield::Keys => key,
            Yield::Values => value,
            Yield::Entries => Object::array(realm, [key, value]).value(),
        });
        Object::new(realm).with(realm, "value", value.unwrap_or_default()).with(realm, "done", value.is_none())
    }
}

extend!(PairIterator, |members| members.finish_with(|realm, prototype| {
    let array_iterator = realm.array_method("values").call(realm, Object::array::<Value>(realm, []).value(), &[]);
    let parent = array_iterator.ok().and_then(|iterator| iterator.as_object()?.prototype().as_object());
    prototype.set_prototype(parent.map_or(Value::NULL, Object::prototype));
}));

fn for_each_pair<T: Pairs>(call: &Call) -> Result<Value> {
    let (realm, this) = (call.realm(), call.this::<T>()?);
    let callback: Callback = call.convert(0)?;
    for (key, value) in (0..).map_while(|index| this.pair(realm, index)) {
        callback.get().call(realm, call.argument(1), &[value, key, call.this_value()])?;
    }
    Ok(Value::UNDEFINED)
}

impl Members {
    /// Lets `for … of` walk the indexed properties.
    pub fn indexed_iterator(&mut self) {
        self.finish_with(|realm, prototype| {
            prototype.define(WellKnown::Iterator, realm.array_method("values").value(), Attributes::HIDDEN);
        });
    }

    /// `iterable<V>`: the same, with `keys`, `values`, `entries` and `forEach`.
    pub fn value_iterable(&mut self) {
        self.indexed_iterator();
        self.finish_with(|realm, prototype| {
            for name in ["entries", "keys", "values", "forEach"] {
                prototype.define(name, realm.array_method(name).value(), Attributes::NONE);
            }
        });
    }

    /// `iterable<K, V>`.
    pub fn pair_iterable<T: Pairs>(&mut self) {
        for (name, yields) in [("entries", Yield::Entries), ("keys", Yield::Keys), ("values", Yield::Values)] {
            self.method(name, 0, move |call| {
                let pair_at: PairAt = |source, realm, index| source.cast::<T>()?.pair(realm, index);
                let iterator = PairIterator { source: call.this::<T>()?.erase(), pair_at, yields, index: Cell::new(0) };
                Ok(Gc::new(iterator).to_js(call.realm()))
            });
        }
        self.method("forEach", 1, for_each_pair::<T>);
        self.finish_with(|realm, prototype| {
            prototype.define(
                WellKnown::Iterator,
                prototype.get(realm, "entries").unwrap_or_default(),
                Attributes::HIDDEN,
            );
        });
    }
}
