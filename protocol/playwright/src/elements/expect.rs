//! <https://playwright.dev/docs/test-assertions>

use tine_driver::aria::{Snapshot, Template};
use tine_driver::expect::{Expectation, State, Verdict, until_it_holds};
use tine_driver::read::Reading;
use tine_driver::{Comparison, Pattern};
use tine_web::dom::tree::{dom, node};

use crate::connection::version;
use crate::prelude::*;
use crate::script::thrown_in;
use crate::script::values::{self, Argument};

methods!(["Frame"] { "expect" => expect });

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct ExpectedText {
    string: Option<String>,
    regex_source: Option<String>,
    regex_flags: String,
    match_substring: bool,
    ignore_case: Option<bool>,
    normalize_white_space: bool,
}

impl ExpectedText {
    fn pattern(&self) -> Result<Pattern> {
        if let Some(source) = &self.regex_source {
            let flags = self.ignore_case.map_or(self.regex_flags.clone(), |ignores| {
                self.regex_flags.replace('i', "") + if ignores { "i" } else { "" }
            });
            return Ok(Pattern::regex(source, &flags)?);
        }
        let comparison = if self.match_substring { Comparison::Contains } else { Comparison::Equals };
        let text = self.string.as_deref().ok_or("Expected text is not provided")?;
        Ok(Pattern::literal(text, comparison, self.ignore_case == Some(true), self.normalize_white_space))
    }

    fn classes(&self) -> Result<Vec<String>> {
        let text = self
            .string
            .as_ref()
            .ok_or("Partial matching does not support regular expressions. Please provide a string value.")?;
        Ok(text.split_whitespace().map(Into::into).collect())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    selector: Option<String>,
    expression: String,
    #[serde(default)]
    expression_arg: Option<String>,
    pseudo: Option<String>,
    #[serde(default)]
    expected_text: Vec<ExpectedText>,
    expected_number: Option<f64>,
    expected_value: Option<Argument>,
    #[serde(default)]
    use_inner_text: bool,
    is_not: bool,
}

enum Check {
    Element(Expectation),
    Title(Pattern),
    Url(Pattern),
    Property,
}

impl Params {
    fn first_text(&self) -> Result<&ExpectedText> {
        self.expected_text
            .first()
            .ok_or_else(|| format!("Expected text is not provided for {}", self.expression).into())
    }

    fn expected_json(&self) -> Json {
        self.expected_value
            .as_ref()
            .and_then(|expected| serde_json::from_str(expected.value.get()).ok())
            .unwrap_or_default()
    }

    fn checked_state(&self) -> Result<State> {
        let expected = self.expected_json();
        let field = |name: &str| expected["o"].as_array()?.iter().find(|field| field["k"] == name)?["v"]["b"].as_bool();
        Ok(match (field("indeterminate"), field("checked")) {
            (Some(true), Some(_)) => return Err("Can't assert indeterminate and checked at the same time".into()),
            (Some(true), None) => State::Indeterminate,
            (_, Some(false)) => State::Unchecked,
            _ => State::Checked,
        })
    }

    fn check(&self) -> Result<Check> {
        let name = || self.expression_arg.clone().unwrap_or_default();
        let text = || if self.use_inner_text { Reading::InnerText } else { Reading::Text };
        let reads = |reading| Ok::<_, Error>(Expectation::Reads(reading, self.first_text()?.pattern()?));
        let patterns = || self.expected_text.iter().map(ExpectedText::pattern).collect::<Result<Vec<_>>>();
        let reads_all = |reading, allows_others| {
            patterns().map(|patterns| Expectation::ReadAll { reading, patterns, allows_others })
        };
        Ok(Check::Element(match self.expression.as_str() {
            "to.have.title" => return Ok(Check::Title(self.first_text()?.pattern()?)),
            "to.have.url" => return Ok(Check::Url(self.first_text()?.pattern()?)),
            "to.have.property" => return Ok(Check::Property),
            "to.be.attached" => Expectation::State(State::Attached),
            "to.be.detached" => Expectation::State(State::Detached),
            "to.be.visible" => Expectation::State(State::Visible),
            "to.be.hidden" => Expectation::State(State::Hidden),
            "to.be.enabled" => Expectation::State(State::Enabled),
            "to.be.disabled" => Expectation::State(State::Disabled),
            "to.be.editable" => Expectation::State(State::Editable),
            "to.be.readonly" => Expectation::ReadOnly,
            "to.be.empty" => Expectation::State(State::Empty),
            "to.be.focused" => Expectation::State(State::Focused),
            "to.be.checked" => Expectation::State(self.checked_state()?),
            "to.be.in.viewport" => Expectation::InViewport(self.expected_number.unwrap_or(0.0)),
            "to.have.count" => {
                let count = self.expected_number.filter(|count| *count >= 0.0 && count.fract() == 0.0);
                Expectation::Count(count.map_or(usize::MAX, |count| count as usize))
            }
            "to.have.attribute" => Expectation::HasAttribute(name()),
            "to.have.attribute.value" => reads(Reading::Attribute(name()))?,
            "to.have.id" => reads(Reading::Reflected("id"))?,
            "to.have.class" => reads(Reading::Reflected("class"))?,
            "to.have.class.array" => reads_all(Reading::Reflected("class"), false)?,
            "to.contain.class" => Expectation::HasClasses(self.first_text()?.classes()?),
            "to.contain.class.array" => Expectation::AllHaveClasses(
                self.expected_text.iter().map(ExpectedText::classes).collect::<Result<_>>()?,
            ),
            "to.have.css" => {
                reads(self.pseudo.clone().map_or(Reading::Css(name()), |pseudo| Reading::PseudoCss(pseudo, name())))?
            }
            "to.have.text" => reads(text())?,
            "to.have.text.array" => reads_all(text(), false)?,
            "to.contain.text.array" => reads_all(text(), true)?,
            "to.have.value" => reads(Reading::Value)?,
            "to.have.values" => Expectation::Values(patterns()?),
            "to.have.role" => reads(Reading::Role)?,
            "to.have.accessible.name" => reads(Reading::Name)?,
            "to.have.accessible.description" => reads(Reading::Description)?,
            "to.have.accessible.error.message" => reads(Reading::ErrorMessage)?,
            "to.match.aria" => {
                Expectation::Aria(Template::parse(self.expected_json()["s"].as_str().unwrap_or_default())?)
            }
            other => return Err(Error::unsupported(format!("the assertion {other}"))),
        }))
    }

    /// Also gives the property's value in the protocol's form.
    fn check_property(&self, progress: &Progress, locator: &Locator) -> Result<(Verdict, Option<Json>)> {
        let found =
            locator.resolve(progress)?.map(node).and_then(|element| Some((element.window()?.main_realm(), element)));
        let Some((realm, element)) = found else { return Ok((Verdict { holds: false, found: None }, None)) };
        let path = Value::string(self.expression_arg.as_deref().unwrap_or_default());
        let value = tine_driver::values::follow(realm, element.to_js(realm), path).map_err(thrown_in(realm))?;
        let expected = self.expected_value.as_ref().map_or(Ok(Value::UNDEFINED), |expected| expected.revive(realm))?;
        let is_equal = tine_driver::values::are_deeply_equal(realm, value.get(), expected).map_err(thrown_in(realm))?;
        let holds = is_equal != self.is_not;
        let received = serde_json::from_str(&values::serialize(realm, value.get())?).ok();
        Ok((Verdict { holds, found: Some(value.get().to_text(realm).unwrap_or_default().into()) }, received))
    }

    /// What a failure's report shows: the element, or the page if that is not to be seen.
    fn surroundings(&self, call: &Call) -> Option<String> {
        if matches!(&*self.expression, "to.have.count" | "to.match.aria") || self.expression.ends_with(".array") {
            return None;
        }
        let element = self.selector.as_ref().and_then(|_| call.locator().ok()?.one().ok()?);
        let Some(element) = element.filter(|&element| State::Visible.read(element).is_ok_and(|read| read.0)) else {
            let body = dom().body(call.frame().ok()?.document().id);
            return body.map(tine_driver::aria::snapshot);
        };
        let whole = tine_driver::aria::snapshot(element);
        let is_shown = |line: &&str| self.expression == "to.have.text" || !line.starts_with("    ");
        Some(whole.lines().filter(is_shown).collect::<Vec<_>>().join("\n"))
    }

    /// `last` gets what the latest look has found, which is `None` if there was no element.
    async fn wait(&self, call: &Call, last: &mut Option<Option<Json>>) -> Result<()> {
        let (check, frame, progress) = (self.check()?, call.frame()?, call.progress()?);
        let locator =
            Locator { is_strict: true, ..call.locator_for(Some(self.selector.as_deref().unwrap_or("body")))? };
        self.selector.iter().for_each(|_| locator.announce(progress));
        let compare = |pattern: &Pattern, text: String| Verdict {
            holds: pattern.matches(&text) != self.is_not,
            found: Some(text.into()),
        };
        let look = || {
            let verdict = match &check {
                Check::Element(expectation) => expectation.check(progress, &locator, self.is_not)?,
                Check::Title(pattern) => compare(pattern, frame.document().title()),
                Check::Url(pattern) => compare(pattern, frame.document().current_url().into()),
                Check::Property => {
                    let (verdict, received) = self.check_property(progress, &locator)?;
                    *last = Some(received);
                    return Ok(verdict);
                }
            };
            let is_aria = matches!(check, Check::Element(Expectation::Aria(_)));
            let template = || Some(Snapshot::of(locator.one().ok()??, Default::default()).to_template());
            let shape = |found: &Json| {
                if is_aria && !verdict.holds { json!({ "raw": found, "regex": template() }) } else { found.clone() }
            };
            *last = Some(verdict.found.as_ref().map(|found| values::from_json(&shape(found))));
            Ok(verdict)
        };
        Ok(until_it_holds(progress, if matches!(check, Check::Property) { Watch::Script } else { Watch::Page }, look)
            .await?)
    }
}

async fn expect(call: &Call, params: Params) -> Result<Json> {
    let (frame, progress, mut last) = (call.frame()?, call.progress()?, None);
    call.log_title(params.selector.as_deref())?;
    let Err(error) = params.wait(call, &mut last).await else { return Ok(version().passed_expect(params.is_not)) };
    let aria_snapshot = || params.surroundings(call).filter(|_| frame.window().is_active());
    if error.is_closed() {
        progress.log(PageState::close_reason(&progress.page).unwrap_or(error.message.clone()));
    }
    let details = match last.filter(|_| error.is_interruption()) {
        Some(value) => json!({
            "customErrorMessage": value.is_none().then_some("element(s) not found"),
            "received": version().received(value, aria_snapshot),
            "timedOut": error.is_timeout(),
        }),
        None if error.is_interruption() => json!({ "timedOut": error.is_timeout() }),
        None => json!({ "customErrorMessage": error.message.trim_start_matches("Error: ") }),
    };
    version().failed_assertion(details, json!({ "matches": params.is_not }), call.log())
}
