//! <https://url.spec.whatwg.org/#url-class>

use super::{PARTS, URLSearchParams};
use crate::prelude::*;

#[derive(Native)]
pub struct URL {
    url: Rc<RefCell<Url>>,
    params: std::cell::OnceCell<Gc<URLSearchParams>>,
}

fn parse_with_base(text: &str, base: Option<String>) -> Option<Url> {
    let base = base.map(|base| Url::parse(&base)).transpose().ok()?;
    Url::options().base_url(base.as_ref()).parse(text).ok()
}

impl URL {
    fn change(&self, change: impl FnOnce(&mut Url)) {
        change(&mut self.url.borrow_mut());
        self.params.get().into_iter().for_each(|params| params.read_url());
    }
}

#[interface]
impl URL {
    #[constructor]
    fn construct(text: &str, base: Option<String>) -> Result<URL> {
        URL::parse(text, base).ok_or_else(|| Throw::type_error("Invalid URL"))
    }

    fn parse(text: &str, base: Option<String>) -> Option<URL> {
        parse_with_base(text, base).map(|url| URL { url: Rc::new(RefCell::new(url)), params: Default::default() })
    }

    fn can_parse(text: &str, base: Option<String>) -> bool {
        parse_with_base(text, base).is_some()
    }

    #[get]
    fn href(&self) -> String {
        self.url.borrow().to_string()
    }

    #[set]
    fn set_href(&self, text: &str) -> Result<()> {
        let parsed = Url::parse(text).map_err(|_| Throw::type_error("Invalid URL"))?;
        self.change(|url| *url = parsed);
        Ok(())
    }

    #[get]
    fn search_params(&self) -> Gc<URLSearchParams> {
        self.params.get_or_init(|| Gc::new(URLSearchParams::of_url(self.url.clone()))).clone()
    }

    #[method("toJSON")]
    fn to_json(&self) -> String {
        self.href()
    }

    fn to_string(&self) -> String {
        self.href()
    }

    #[method("createObjectURL")]
    fn create_object_url(realm: Realm, blob: Gc<crate::file_api::Blob>) -> String {
        crate::file_api::register_blob(&GlobalScope::of(realm), blob.data.clone())
    }

    #[method("revokeObjectURL")]
    fn revoke_object_url(realm: Realm, url: &str) {
        crate::file_api::revoke_blob(&GlobalScope::of(realm).context, url);
    }
}

extend!(URL, |members| {
    for part in &PARTS {
        members.getter(part.name, |call| Ok(Value::string(&(part.get)(&call.this::<URL>()?.url.borrow()))));
        let Some(set) = part.set else { continue };
        members.setter(part.name, move |call| {
            let (this, value) = (call.this::<URL>()?, call.convert::<String>(0)?);
            this.change(|url| set(url, &value));
            Ok(())
        });
    }
});

submit!(tine_js::LazyGlobal { name: "webkitURL", create: |realm| Ok(realm.constructor::<URL>().value()) });
