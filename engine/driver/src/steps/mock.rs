//! A mock as data, in a step or in a profile.

use std::collections::BTreeMap;

use http::header::{CONTENT_TYPE, HeaderValue};
use serde::Deserialize;

use super::shapes::Wording;
use crate::mocks::{Mock, parse_headers};
use crate::prelude::*;

#[derive(Deserialize, Clone, Debug)]
#[serde(try_from = "MockFields")]
pub struct MockSpec(pub Mock);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MockFields {
    url: Wording,
    method: Option<String>,
    times: Option<u32>,
    #[serde(default)]
    abort: bool,
    status: Option<u16>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    body: Option<String>,
    json: Option<Json>,
}

impl TryFrom<MockFields> for MockSpec {
    type Error = Error;

    fn try_from(fields: MockFields) -> Result<MockSpec> {
        let mut headers = parse_headers(&fields.headers).map_err(|name| format!("the header {name:?} is invalid"))?;
        let (body, kind) = match (fields.body, fields.json) {
            (Some(_), Some(_)) => return Err("a mock has either `body` or `json`".into()),
            (_, Some(json)) => (json.to_string(), "application/json"),
            (body, None) => (body.unwrap_or_default(), "text/plain; charset=utf-8"),
        };
        headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(kind));
        let status = fields.status.unwrap_or(200).try_into().map_err(|_| "`status` must have three digits")?;
        let method = fields
            .method
            .map(|method| method.to_uppercase().parse().map_err(|_| format!("{method:?} is not a method")));
        Ok(MockSpec(Mock {
            url: fields.url.into_url_pattern()?,
            method: method.transpose()?,
            answer: (!fields.abort).then(|| (status, headers, body.into())),
            times: fields.times,
        }))
    }
}
