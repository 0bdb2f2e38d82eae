//! <https://url.spec.whatwg.org/#interface-urlsearchparams>

use tine_js::Pairs;
use url::form_urlencoded;

use crate::prelude::*;

#[derive(Native, Default)]
pub struct URLSearchParams {
    pairs: RefCell<Vec<(String, String)>>,
    url: Option<Rc<RefCell<Url>>>,
}

fn parse(query: &str) -> Vec<(String, String)> {
    form_urlencoded::parse(query.as_bytes()).into_owned().collect()
}

/// Reads a sequence of pairs, or a record.
pub fn read_pairs(realm: Realm, source: Object) -> Result<Vec<(String, String)>> {
    if !source.is_iterable(realm)? {
        let value_of = |key: &str| source.get_key(realm, Value::string(key))?.to_text(realm);
        return source.keys(realm)?.into_iter().map(|key| value_of(&key).map(|value| (key, value))).collect();
    }
    let pair = |items: Vec<String>| <[String; 2]>::try_from(items).map(Into::into);
    let pairs: Result<_, _> = Vec::<Vec<String>>::from_js(realm, source.value())?.into_iter().map(pair).collect();
    pairs.map_err(|_| Throw::type_error("Each item of the sequence must be a pair."))
}

impl URLSearchParams {
    pub(super) fn of_url(url: Rc<RefCell<Url>>) -> URLSearchParams {
        let params = URLSearchParams { pairs: RefCell::default(), url: Some(url) };
        params.read_url();
        params
    }

    pub(super) fn read_url(&self) {
        self.url.iter().for_each(|url| *self.pairs.borrow_mut() = parse(url.borrow().query().unwrap_or_default()));
    }

    fn change(&self, change: impl FnOnce(&mut Vec<(String, String)>)) {
        change(&mut self.pairs.borrow_mut());
        if let Some(url) = &self.url {
            url.borrow_mut().set_query(Some(self.to_string().as_str()).filter(|query| !query.is_empty()));
        }
    }
}

#[interface]
impl URLSearchParams {
    #[constructor]
    fn construct(realm: Realm, init: Option<Either<Object, String>>) -> Result<URLSearchParams> {
        let pairs = match init {
            Some(Either::Left(source)) => read_pairs(realm, source)?,
            Some(Either::Right(query)) => parse(query.strip_prefix('?').unwrap_or(&query)),
            None => Vec::new(),
        };
        Ok(URLSearchParams { pairs: RefCell::new(pairs), url: None })
    }

    #[get]
    fn size(&self) -> usize {
        self.pairs.borrow().len()
    }

    fn append(&self, name: String, value: String) {
        self.change(|pairs| pairs.push((name, value)));
    }

    fn delete(&self, name: String, value: Option<String>) {
        self.change(|pairs| {
            pairs.retain(|pair| pair.0 != name || value.as_ref().is_some_and(|value| pair.1 != *value))
        });
    }

    fn get(&self, name: String) -> Option<String> {
        self.pairs.borrow().iter().find(|pair| pair.0 == name).map(|pair| pair.1.clone())
    }

    fn get_all(&self, name: String) -> Vec<String> {
        self.pairs.borrow().iter().filter(|pair| pair.0 == name).map(|pair| pair.1.clone()).collect()
    }

    fn has(&self, name: String, value: Option<String>) -> bool {
        self.pairs.borrow().iter().any(|pair| pair.0 == name && value.as_ref().is_none_or(|value| pair.1 == *value))
    }

    fn set(&self, name: String, value: String) {
        self.change(|pairs| {
            let first = pairs.iter().position(|pair| pair.0 == name).unwrap_or(pairs.len());
            pairs.retain(|pair| pair.0 != name);
            pairs.insert(first, (name, value));
        });
    }

    fn sort(&self) {
        self.change(|pairs| pairs.sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16())));
    }

    pub fn to_string(&self) -> String {
        form_urlencoded::Serializer::new(String::new()).extend_pairs(self.pairs.borrow().iter()).finish()
    }
}

impl Pairs for URLSearchParams {
    fn pair(&self, _: Realm, index: usize) -> Option<(Value, Value)> {
        self.pairs.borrow().get(index).map(|(name, value)| (Value::string(name), Value::string(value)))
    }
}

extend!(URLSearchParams, Members::pair_iterable::<URLSearchParams>);
