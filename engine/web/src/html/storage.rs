//! <https://html.spec.whatwg.org/#webstorage>

use std::collections::{BTreeMap, HashMap};

use tine_js::{Exotic, Utf16, exotic};
use url::Origin;

use crate::browser;
use crate::dom::events::dispatch;
use crate::prelude::*;

/// In UTF-16 code units of keys and values, as in Chromium.
const QUOTA: usize = 5 * 1024 * 1024;

#[derive(Default, Clone)]
struct Area {
    items: RefCell<BTreeMap<String, Utf16>>,
    size: Cell<usize>,
}

/// A context has these for `localStorage`, and a page for `sessionStorage`.
#[derive(Default)]
struct Areas(RefCell<HashMap<Origin, Rc<Area>>>);

/// Starts a popup with a copy of its opener's `sessionStorage`.
pub(crate) fn copy_session(opener: &browser::Page, popup: &browser::Page) {
    let copy = |(origin, area): (&Origin, &Rc<Area>)| (origin.clone(), Rc::new(Area::clone(area)));
    popup.state.get::<Areas>().0.replace(opener.state.get::<Areas>().0.borrow().iter().map(copy).collect());
}

/// By origin: the `localStorage` in a context's state, or the `sessionStorage` in a page's.
pub fn items(state: &browser::Extensions) -> BTreeMap<String, Vec<(String, String)>> {
    let areas = state.get::<Areas>();
    let items = |area: &Area| {
        area.items.borrow().iter().map(|(key, value)| (key.clone(), String::from_utf16_lossy(&value.0))).collect()
    };
    let areas = areas.0.borrow();
    let filled = areas.iter().filter(|(_, area)| !area.items.borrow().is_empty());
    filled.map(|(origin, area)| (origin.ascii_serialization(), items(area))).collect()
}

pub fn clear_local(context: &browser::Context) {
    context.state.get::<Areas>().0.borrow().values().for_each(|area| drop((area.items.take(), area.size.take())));
}

/// Replaces an origin's `localStorage`, without events.
pub fn fill_local<'a>(context: &browser::Context, origin: Origin, items: impl Iterator<Item = (&'a str, &'a str)>) {
    let area = context.state.get::<Areas>().0.borrow_mut().entry(origin).or_default().clone();
    area.items.replace(items.map(|(key, value)| (key.into(), Utf16(value.encode_utf16().collect()))).collect());
    area.size.set(area.items.borrow().iter().map(|(key, value)| key.encode_utf16().count() + value.0.len()).sum());
}

#[derive(Native)]
#[native(exotic)]
pub struct Storage {
    window: Gc<Window>,
    area: Rc<Area>,
    is_session: bool,
}

impl Storage {
    fn of(window: &Gc<Window>, is_session: bool) -> Result<Gc<Storage>> {
        let key = if is_session { "sessionStorage" } else { "localStorage" };
        if let Some(storage) = window.attachment(key) {
            return Ok(storage);
        }
        let page = window.page().filter(|_| window.origin.is_tuple());
        let page = page.ok_or_else(|| Throw::dom("SecurityError", "Access is denied for this document."))?;
        let areas = if is_session { &page.state } else { &page.context.state }.get::<Areas>();
        let area = areas.0.borrow_mut().entry(window.origin.clone()).or_default().clone();
        Ok(window.attached(key, || Storage { window: window.clone(), area, is_session }))
    }

    fn put(&self, key: &str, value: Option<Utf16>) -> Result<()> {
        let old = self.get_item(key);
        let size_with =
            |value: &Option<Utf16>| value.as_ref().map_or(0, |value| key.encode_utf16().count() + value.0.len());
        let size = self.area.size.get() - size_with(&old) + size_with(&value);
        if size > QUOTA {
            return Err(Throw::dom("QuotaExceededError", format!("Setting the value of '{key}' exceeded the quota.")));
        }
        if old != value {
            self.area.size.set(size);
            match value.clone() {
                Some(value) => self.area.items.borrow_mut().insert(key.into(), value),
                None => self.area.items.borrow_mut().remove(key),
            };
            self.broadcast(Some(key), &old, &value);
        }
        Ok(())
    }

    /// <https://html.spec.whatwg.org/#concept-storage-broadcast>
    fn broadcast(&self, key: Option<&str>, old_value: &Option<Utf16>, new_value: &Option<Utf16>) {
        let windows = browser::pages().into_iter().flat_map(|page| page.frames()).map(|frame| frame.window());
        for window in windows.filter(|window| *window != self.window && window.origin == self.window.origin) {
            let Some(storage) =
                Storage::of(&window, self.is_session).ok().filter(|storage| Rc::ptr_eq(&storage.area, &self.area))
            else {
                continue;
            };
            let details = StorageEventInit {
                base: EventInit::PLAIN,
                key: Nullable(key.map(Into::into)),
                old_value: Nullable(old_value.clone()),
                new_value: Nullable(new_value.clone()),
                url: self.window.document().current_url().into(),
                storage_area: Nullable(Some(storage)),
            };
            window.clone().queue_task(move || {
                dispatch(
                    &window,
                    &Gc::new(StorageEvent {
                        base: Event::new("storage", EventInit::PLAIN),
                        details: RefCell::new(details),
                    }),
                );
            });
        }
    }
}

#[interface]
impl Storage {
    #[get]
    fn length(&self) -> usize {
        self.area.items.borrow().len()
    }

    fn key(&self, index: u32) -> Option<String> {
        self.area.items.borrow().keys().nth(index as usize).cloned()
    }

    fn get_item(&self, key: &str) -> Option<Utf16> {
        self.area.items.borrow().get(key).cloned()
    }

    fn set_item(&self, key: &str, value: Utf16) -> Result<()> {
        self.put(key, Some(value))
    }

    fn remove_item(&self, key: &str) -> Result<()> {
        self.put(key, None)
    }

    fn clear(&self) {
        self.area.size.set(0);
        if !self.area.items.take().is_empty() {
            self.broadcast(None, &None, &None);
        }
    }
}

impl Exotic for Storage {
    fn kinds(&self) -> u8 {
        exotic::NAMED | exotic::ENUMERABLE | exotic::WRITABLE
    }

    fn names(&self) -> Vec<String> {
        self.area.items.borrow().keys().cloned().collect()
    }

    fn get_named(&self, realm: Realm, name: &str) -> Option<Value> {
        Some(self.get_item(name)?.to_js(realm))
    }

    fn set_named(&self, realm: Realm, name: &str, value: Value) -> Result<()> {
        self.set_item(name, value.to_utf16(realm)?)
    }

    fn delete_named(&self, name: &str) {
        let _ = self.remove_item(name);
    }
}

#[interface]
impl Window {
    #[get]
    fn local_storage(this: Gc<Self>) -> Result<Gc<Storage>> {
        Storage::of(&this, false)
    }

    #[get]
    fn session_storage(this: Gc<Self>) -> Result<Gc<Storage>> {
        Storage::of(&this, true)
    }
}

#[derive(Dictionary, Trace)]
struct StorageEventInit {
    base: EventInit,
    key: Nullable<String>,
    old_value: Nullable<Utf16>,
    new_value: Nullable<Utf16>,
    url: String,
    storage_area: Nullable<Gc<Storage>>,
}

#[derive(Native)]
struct StorageEvent {
    base: Event,
    details: RefCell<StorageEventInit>,
}

#[interface]
impl StorageEvent {
    #[constructor]
    fn construct(kind: &str, init: StorageEventInit) -> StorageEvent {
        StorageEvent { base: Event::untrusted(kind, init.base), details: RefCell::new(init) }
    }

    #[get]
    fn key(&self) -> Nullable<String> {
        self.details.borrow().key.clone()
    }

    #[get]
    fn old_value(&self) -> Nullable<Utf16> {
        self.details.borrow().old_value.clone()
    }

    #[get]
    fn new_value(&self) -> Nullable<Utf16> {
        self.details.borrow().new_value.clone()
    }

    #[get]
    fn url(&self) -> String {
        self.details.borrow().url.clone()
    }

    #[get]
    fn storage_area(&self) -> Nullable<Gc<Storage>> {
        self.details.borrow().storage_area.clone()
    }

    fn init_storage_event(
        &self,
        call: &Call,
        kind: &str,
        bubbles: Option<bool>,
        cancelable: Option<bool>,
    ) -> Result<()> {
        let (key, old_value, new_value) = (call.convert(3)?, call.convert(4)?, call.convert(5)?);
        let (url, storage_area) = (call.convert::<Option<String>>(6)?.unwrap_or_default(), call.convert(7)?);
        if self.initialize(kind, bubbles, cancelable) {
            self.details.replace(StorageEventInit {
                base: EventInit::PLAIN,
                key,
                old_value,
                new_value,
                url,
                storage_area,
            });
        }
        Ok(())
    }
}

crate::dom::events::legacy_event!(StorageEvent);
