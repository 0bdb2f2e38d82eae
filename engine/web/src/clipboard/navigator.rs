//! <https://w3c.github.io/clipboard-apis/#async-clipboard-api>

use futures::channel::oneshot;

use super::CONTENTS;
use crate::file_api::{Blob, BlobData, File};
use crate::html::drag_and_drop::Item;
use crate::html::navigator::Navigator;
use crate::permissions::{PermissionState, state_of};
use crate::prelude::*;

#[derive(Native, Default)]
#[native(secure)]
pub struct Clipboard {
    base: EventTarget,
}

#[derive(Native)]
#[native(secure)]
struct ClipboardItem {
    /// Each type with the promise of a string or a blob.
    representations: Vec<(String, Held<Promise>)>,
}

fn refusal(reason: impl Into<String>) -> Throw {
    Throw::dom("NotAllowedError", reason)
}

fn check_reading(window: &Window) -> Result<()> {
    (state_of(window, "clipboard-read") == PermissionState::Granted)
        .then_some(())
        .ok_or_else(|| refusal("Read permission denied."))
}

fn check_writing(window: &Window) -> Result<()> {
    if !crate::security::permissions_policy::allows(window, "clipboard-write") {
        return Err(refusal("The Clipboard API has been blocked by the document's permissions policy."));
    }
    let is_allowed = window.user_activation().is_active() || check_reading(window).is_ok();
    is_allowed.then_some(()).ok_or_else(|| refusal("Write permission denied."))
}

impl ClipboardItem {
    fn read(realm: Realm, kind: &str, data: Promise) -> impl Future<Output = Result<BlobData>> + use<> {
        let ((report, outcome), kind, realm) = (oneshot::channel(), kind.to_owned(), Held::new(realm));
        data.then(move |data| {
            let _ = report.send(data.and_then(|data| match Either::<Gc<Blob>, String>::from_js(realm.get(), data)? {
                Either::Left(blob) => Ok(blob.data.clone()),
                Either::Right(text) => Ok(BlobData::new(text, &kind)),
            }));
        });
        async { outcome.await.unwrap_or_else(|_| Err(refusal("The data never came."))) }
    }
}

#[interface]
impl ClipboardItem {
    #[constructor]
    fn construct(realm: Realm, items: Object) -> Result<ClipboardItem> {
        let represent = |kind: String| {
            let data = items.get_key(realm, Value::string(&kind))?;
            Ok((kind, Held::new(Promise::settled(realm, Ok(data)))))
        };
        let representations = items.keys(realm)?.into_iter().map(represent).collect::<Result<Vec<_>>>()?;
        let item = Some(ClipboardItem { representations }).filter(|item| !item.representations.is_empty());
        item.ok_or_else(|| Throw::type_error("Empty dictionary argument"))
    }

    fn supports(kind: &str) -> bool {
        matches!(kind, "text/plain" | "text/html" | "image/png" | "image/svg+xml")
            || kind.starts_with("web ") && kind.contains('/')
    }

    #[get]
    fn types(&self, realm: Realm) -> Object {
        Object::array(realm, self.representations.iter().map(|(kind, _)| kind)).frozen()
    }

    fn get_type(&self, realm: Realm, kind: &str) -> Result<Promise> {
        let found = self.representations.iter().find(|own| own.0 == kind);
        let (_, data) = found.ok_or_else(|| Throw::dom("NotFoundError", "The type was not found"))?;
        let reading = ClipboardItem::read(realm, kind, data.get());
        Ok(GlobalScope::promise(realm, async { Ok(Blob { data: reading.await? }) }))
    }
}

fn to_item(kind: &str, data: BlobData) -> Result<Item> {
    if data.kind.split(';').next() != Some(kind.trim_start_matches("web ")) {
        return Err(refusal(format!("Type {kind} does not match the blob's type {}", data.kind)));
    }
    Ok(match kind {
        "image/png" => Item::file(Gc::new(File::new(data, "image.png".into(), None))),
        _ => Item::text(kind, String::from_utf8_lossy(&data.bytes)),
    })
}

#[interface]
impl Clipboard {
    fn read_text(&self, realm: Realm) -> Result<Promise> {
        check_reading(&Window::of(realm))?;
        let contents = CONTENTS.get().borrow();
        let text = contents.iter().filter(|item| item.kind == "text/plain").find_map(Item::as_text);
        Ok(Promise::settled(realm, Ok(text.unwrap_or_default())))
    }

    fn write_text(&self, realm: Realm, text: String) -> Result<Promise> {
        check_writing(&Window::of(realm))?;
        CONTENTS.get().replace(vec![Item::text("text/plain", text)]);
        Ok(Promise::settled(realm, Ok(())))
    }

    fn read(&self, realm: Realm) -> Result<Promise> {
        check_reading(&Window::of(realm))?;
        let represent = |item: Item| {
            let data = match item.data {
                Either::Left(file) => file.data.clone(),
                Either::Right(markup) if item.kind == "text/html" => {
                    BlobData::new(crate::editing::sanitized_markup(&markup), &item.kind)
                }
                Either::Right(text) => BlobData::new(text, &item.kind),
            };
            (item.kind, Held::new(Promise::settled(realm, Ok(Blob { data }))))
        };
        let contents = CONTENTS.get().borrow().clone();
        let representations =
            contents.into_iter().filter(|item| ClipboardItem::supports(&item.kind)).map(represent).collect();
        Ok(Promise::settled(realm, Ok(vec![ClipboardItem { representations }])))
    }

    fn write(&self, realm: Realm, items: Vec<Gc<ClipboardItem>>) -> Result<Promise> {
        check_writing(&Window::of(realm))?;
        if items.len() > 1 {
            return Err(refusal("Support for multiple ClipboardItems is not implemented."));
        }
        let start = |(kind, data): &(String, Held<Promise>)| match ClipboardItem::supports(kind) {
            true => Ok((kind.clone(), ClipboardItem::read(realm, kind, data.get()))),
            false => Err(refusal(format!("Type {kind} not supported on write."))),
        };
        let readings = items.iter().flat_map(|item| &item.representations).map(start).collect::<Result<Vec<_>>>()?;
        Ok(GlobalScope::promise(realm, async move {
            let mut contents = Vec::new();
            for (kind, reading) in readings {
                contents.push(to_item(&kind, reading.await?)?);
            }
            contents.sort_by_key(|item| item.kind != "text/plain");
            CONTENTS.get().replace(contents);
            Ok(())
        }))
    }
}

#[interface]
impl Navigator {
    #[get]
    fn clipboard(&self) -> Gc<Clipboard> {
        self.window.attached("clipboard", Clipboard::default)
    }
}

extend!(Navigator, |members| members.secure("clipboard"));
