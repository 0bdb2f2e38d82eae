//! Assertions that wait: <https://playwright.dev/docs/test-assertions>

use tine_web::event_loop::Watch;
use tine_web::html::forms::{HTMLSelectElement, option_value};

use crate::aria::Template;
use crate::prelude::*;
use crate::read::Reading;
pub use crate::states::State;
use crate::states::control_of;

#[derive(Clone, Debug)]
pub enum Expectation {
    State(State),
    ReadOnly,
    /// At least this share of it, and in any case something.
    InViewport(f64),
    Count(usize),
    Reads(Reading, Pattern),
    /// The elements match one by one. With `allows_others`, more of them may stand between.
    ReadAll {
        reading: Reading,
        patterns: Vec<Pattern>,
        allows_others: bool,
    },
    HasAttribute(String),
    HasClasses(Vec<String>),
    /// The same for each element in turn.
    AllHaveClasses(Vec<Vec<String>>),
    /// The values of the chosen options.
    Values(Vec<Pattern>),
    Aria(Template),
}

pub struct Verdict {
    pub holds: bool,
    /// `None` if there was no element to look at.
    pub found: Option<Json>,
}

fn match_in_order(patterns: &[Pattern], texts: &[String], allows_others: bool) -> bool {
    let mut rest = texts.iter();
    (allows_others || texts.len() == patterns.len())
        && patterns.iter().all(|pattern| rest.any(|text| pattern.matches(text)))
}

fn classes_of(element: NodeId) -> Result<String> {
    Ok(Reading::Reflected("class").of(element)?.unwrap_or_default())
}

fn has_classes(classes: &str, wanted: &[String]) -> bool {
    wanted.iter().all(|wanted| classes.split_ascii_whitespace().any(|class| class == wanted))
}

impl Expectation {
    /// Looks once. Without an element, most expectations hold neither as they are nor negated.
    pub fn check(&self, progress: &Progress, locator: &Locator, is_negated: bool) -> Result<Verdict> {
        let log_count =
            |count| progress.log(format!("  locator resolved to {count} element{}", if count == 1 { "" } else { "s" }));
        let all = || locator.all().inspect(|all| log_count(all.len()));
        let (matches, found) = match self {
            Expectation::Count(wanted) => all().map(|all| (all.len() == *wanted, all.len().into()))?,
            Expectation::AllHaveClasses(wanted) => {
                let found: Vec<String> = all()?.into_iter().map(classes_of).collect::<Result<_>>()?;
                let matches = found.len() == wanted.len()
                    && found.iter().zip(wanted).all(|(found, wanted)| has_classes(found, wanted));
                (matches, found.into())
            }
            Expectation::ReadAll { reading, patterns, allows_others } => {
                let texts = all()?.into_iter().map(|element| Ok(reading.of(element)?.unwrap_or_default()));
                let texts: Vec<String> = texts.collect::<Result<_>>()?;
                (match_in_order(patterns, &texts, *allows_others), texts.into())
            }
            _ => match locator.resolve(progress)? {
                Some(element) => self.check_element(element)?,
                None => {
                    let holds = match self {
                        Expectation::State(State::Hidden | State::Detached) => !is_negated,
                        Expectation::State(State::Visible | State::Attached) | Expectation::InViewport(_) => is_negated,
                        _ => false,
                    };
                    return Ok(Verdict { holds, found: None });
                }
            },
        };
        Ok(Verdict { holds: matches != is_negated, found: Some(found) })
    }

    fn check_element(&self, element: NodeId) -> Result<(bool, Json)> {
        Ok(match self {
            Expectation::State(state) => state.read(element).map(|(holds, found)| (holds, found.into()))?,
            Expectation::ReadOnly => State::Editable.read(element).map(|(holds, found)| (!holds, found.into()))?,
            Expectation::InViewport(least) => {
                let ratio = tine_web::viewport_ratio(element);
                (ratio > 0.0 && ratio > least - 1e-9, format!("viewport ratio {ratio}").into())
            }
            Expectation::Reads(reading, pattern) => {
                let text = reading.of(element)?;
                (text.as_ref().is_some_and(|text| pattern.matches(text)), text.into())
            }
            Expectation::HasAttribute(name) => match Reading::Attribute(name.clone()).of(element)? {
                Some(_) => (true, "attribute present".into()),
                None => (false, "attribute not present".into()),
            },
            Expectation::HasClasses(wanted) => {
                let classes = classes_of(element)?;
                (has_classes(&classes, wanted), classes.into())
            }
            Expectation::Values(patterns) => {
                let select = native::<HTMLSelectElement>(control_of(element)).filter(|select| select.is_multiple());
                let chosen = select.ok_or("Not a select element with a multiple attribute")?.chosen();
                let values: Vec<String> = chosen.into_iter().map(|option| option_value(&dom(), option)).collect();
                (match_in_order(patterns, &values, false), values.into())
            }
            Expectation::Aria(template) => {
                Some(template.check(element)).map(|(holds, yaml)| (holds, yaml.into())).unwrap_or_default()
            }
            Expectation::Count(_) | Expectation::ReadAll { .. } | Expectation::AllHaveClasses(_) => {
                unreachable!("these look at all the elements")
            }
        })
    }

    pub async fn wait(&self, progress: &Progress, locator: &Locator, is_negated: bool) -> Result<()> {
        progress.log(format!("expecting {} {}{self}", locator.selector, if is_negated { "not " } else { "" }));
        until_it_holds(progress, Watch::Page, || self.check(progress, locator, is_negated)).await
    }
}

/// Tells the log what was found each time that it did not hold.
pub async fn until_it_holds(
    progress: &Progress,
    watch: Watch,
    mut check: impl FnMut() -> Result<Verdict>,
) -> Result<()> {
    const MAX_LOGGED_CHARACTERS: usize = 2000;
    let attempt = || {
        let Verdict { holds, found } = check()?;
        if let Some(found) = found.filter(|_| !holds) {
            let text = found.as_str().map_or_else(|| found.to_string(), str::to_owned);
            progress.log(format!("  unexpected value \"{text:.MAX_LOGGED_CHARACTERS$}\""));
        }
        Ok(holds.then_some(()))
    };
    progress.retry_when_clear(watch, attempt).await
}

impl std::fmt::Display for Expectation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let list = |patterns: &[Pattern]| {
            format!("[{}]", patterns.iter().map(Pattern::to_string).collect::<Vec<_>>().join(", "))
        };
        let subject = |reading: &Reading| match reading {
            Reading::Attribute(name) | Reading::Css(name) | Reading::PseudoCss(_, name) => name.clone(),
            other => format!("{other:?}").to_lowercase(),
        };
        formatter.write_str(&match self {
            Expectation::State(state) => format!("to be {}", state.name()),
            Expectation::ReadOnly => "to be read-only".into(),
            Expectation::InViewport(_) => "to be in the viewport".into(),
            Expectation::Count(count) => format!("to have count {count}"),
            Expectation::Reads(reading, pattern) => {
                let verb = if pattern.comparison() == Some(Comparison::Contains) { "contain" } else { "have" };
                format!("to {verb} {} {pattern}", subject(reading))
            }
            Expectation::ReadAll { reading, patterns, .. } => {
                format!("to have {} {}", subject(reading), list(patterns))
            }
            Expectation::HasAttribute(name) => format!("to have the attribute {name}"),
            Expectation::HasClasses(classes) => format!("to have the classes {classes:?}"),
            Expectation::AllHaveClasses(classes) => format!("to have the classes {classes:?}"),
            Expectation::Values(patterns) => format!("to have values {}", list(patterns)),
            Expectation::Aria(_) => "to match the ARIA snapshot".into(),
        })
    }
}
