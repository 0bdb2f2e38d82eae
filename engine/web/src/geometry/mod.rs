//! <https://drafts.fxtf.org/geometry/>

mod matrix;
mod point;
mod quad;
mod rect;

pub use matrix::{DOMMatrix, FlatMatrixInit};
pub use point::{DOMPoint, DOMPointInit};
pub use rect::{DOMRect, DOMRectList, DOMRectReadOnly};

/// Gives a read-only interface and its writable child the attributes that are kept in its array `numbers`.
macro_rules! numbers {
    ($readable:ty, $writable:ty, $names:expr) => {
        extend!($readable, |members| for (name, index) in $names {
            members.getter(name, move |call| Ok(Value::number(call.this::<$readable>()?.numbers.get()[index])));
        });

        extend!($writable, |members| for (name, index) in $names {
            members.getter(name, move |call| Ok(Value::number(call.this::<$writable>()?.numbers.get()[index])));
            members.setter(name, move |call| {
                let (this, number) = (call.this::<$writable>()?, call.convert(0)?);
                this.put(index, number);
                Ok(())
            });
        });
    };
}

use numbers;

use crate::prelude::*;

fn to_json<'a>(realm: Realm, members: impl IntoIterator<Item = (&'a str, f64)>) -> Object {
    members.into_iter().fold(Object::new(realm), |json, (name, number)| json.with(realm, name, number))
}
