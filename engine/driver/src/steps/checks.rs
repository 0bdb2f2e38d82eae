//! The keys of the steps that check and read.

use serde::Deserialize;

use super::shapes::{Shape, Wording};
use super::syntax::StepFields;
use super::{WantedRequest, Work};
use crate::aria::Template;
use crate::expect::{Expectation, State};
use crate::prelude::*;
use crate::read::Reading;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RequestFields {
    url: Wording,
    method: Option<String>,
    status: Option<u16>,
    body: Option<Wording>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ReadKind {
    Text,
    InnerText,
    Html,
    Value,
    Name,
    Role,
    Aria,
    Count,
    Box,
}

impl StepFields {
    /// Makes patterns for texts that are compared in one way.
    fn comparer(
        &mut self,
        comparison: Comparison,
        collapses_space: bool,
    ) -> impl Fn(Wording) -> Result<Pattern> + use<> {
        let ignores_case = self.ignore_case.take().unwrap_or(false);
        move |wording| wording.into_pattern(|text| Pattern::literal(text, comparison, ignores_case, collapses_space))
    }

    fn take_text_expectation(&mut self, wording: Wording, comparison: Comparison) -> Result<Expectation> {
        let pattern = self.comparer(comparison, true);
        Ok(match wording {
            Shape::List(all) => Expectation::ReadAll {
                reading: Reading::Text,
                patterns: all.into_iter().map(pattern).collect::<Result<_>>()?,
                allows_others: comparison == Comparison::Contains,
            },
            one => Expectation::Reads(Reading::Text, pattern(one)?),
        })
    }

    pub(super) fn take_expectation(&mut self) -> Result<Expectation> {
        let reading = self.attribute.take().map(Reading::Attribute).or_else(|| self.css.take().map(Reading::Css));
        Ok(if let Some(value) = self.value.take() {
            Expectation::Reads(reading.unwrap_or(Reading::Value), self.comparer(Comparison::Equals, false)(value)?)
        } else if let Some(reading) = reading {
            let Reading::Attribute(name) = reading else { return Err("`css` needs `value`".into()) };
            Expectation::HasAttribute(name)
        } else if let Some(text) = self.text.take() {
            self.take_text_expectation(text, Comparison::Equals)?
        } else if let Some(part) = self.contains.take() {
            self.take_text_expectation(part, Comparison::Contains)?
        } else if let Some(values) = self.values.take() {
            Expectation::Values(
                values.into_iter().map(self.comparer(Comparison::Equals, false)).collect::<Result<_>>()?,
            )
        } else if let Some(name) = self.name.take() {
            Expectation::Reads(Reading::Name, self.comparer(Comparison::Equals, true)(name)?)
        } else if let Some(description) = self.description.take() {
            Expectation::Reads(Reading::Description, self.comparer(Comparison::Equals, true)(description)?)
        } else if let Some(role) = self.role.take() {
            Expectation::Reads(Reading::Role, Pattern::for_locator(&role, true, false))
        } else if let Some(classes) = self.class.take() {
            Expectation::HasClasses(classes.split_ascii_whitespace().map(Into::into).collect())
        } else if let Some(yaml) = self.aria.take() {
            Expectation::Aria(Template::parse(&yaml)?)
        } else {
            (self.count.take().map(Expectation::Count))
                .or_else(|| self.in_viewport.take().map(Expectation::InViewport))
                .unwrap_or_else(|| Expectation::State(self.state.take().unwrap_or(State::Visible)))
        })
    }

    pub(super) fn take_page_check(&mut self) -> Result<Option<Work>> {
        Ok(Some(if let Some(url) = self.expect_url.take() {
            Work::ExpectUrl { url: url.into_url_pattern()?, is_negated: self.take_not() }
        } else if let Some(title) = self.expect_title.take() {
            Work::ExpectTitle { title: self.comparer(Comparison::Equals, true)(title)?, is_negated: self.take_not() }
        } else if let Some(RequestFields { url, method, status, body }) = self.expect_request.take() {
            let body = body.map(self.comparer(Comparison::Contains, false)).transpose()?;
            Work::ExpectRequest {
                wanted: WantedRequest { url: url.into_url_pattern()?, method, status, body },
                is_negated: self.take_not(),
            }
        } else {
            return Ok(None);
        }))
    }

    pub(super) fn take_read(&mut self) -> Work {
        let reading = match self.what.take() {
            Some(ReadKind::Count) => return Work::Count,
            Some(ReadKind::Box) => return Work::BoundingBox,
            Some(ReadKind::Text) => Reading::Text,
            Some(ReadKind::InnerText) => Reading::InnerText,
            Some(ReadKind::Html) => Reading::InnerHtml,
            Some(ReadKind::Value) => Reading::Value,
            Some(ReadKind::Name) => Reading::Name,
            Some(ReadKind::Role) => Reading::Role,
            Some(ReadKind::Aria) => Reading::AriaSnapshot,
            None => self
                .attribute
                .take()
                .map(Reading::Attribute)
                .or_else(|| self.css.take().map(Reading::Css))
                .unwrap_or(Reading::Text),
        };
        Work::Read { reading, reads_all: self.all.take().unwrap_or(false) }
    }
}
