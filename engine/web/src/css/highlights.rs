//! <https://drafts.csswg.org/css-highlight-api-1/>. Highlights are kept, but not painted.

use tine_js::LazyGlobal;

use super::namespace::CSS;
use crate::dom::AbstractRange;
use crate::prelude::*;

static SOURCE: &str = include_str!("highlights.js");

fn export(realm: Realm, name: &'static str) -> Result<Value> {
    let create = realm.glue(SOURCE)?;
    if !create.has_own(realm, Value::interned("exports"))? {
        let require_range =
            realm.function("", 1, |call| call.convert::<Gc<AbstractRange>>(0).map(|_| Value::UNDEFINED));
        create.with(realm, "exports", create.call(realm, Value::UNDEFINED, &[require_range.value()])?);
    }
    create.get::<Object>(realm, "exports")?.get(realm, name)
}

submit!(LazyGlobal { name: "Highlight", create: |realm| export(realm, "Highlight") });
submit!(LazyGlobal { name: "HighlightRegistry", create: |realm| export(realm, "HighlightRegistry") });

#[interface]
impl CSS {
    #[get]
    fn highlights(realm: Realm) -> Result<Value> {
        export(realm, "registry")
    }
}
