//! Runs steps one after another, up to the first that fails.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use tine_web::browser::{self, Id, Milestone};
use tine_web::event_loop::{Watch, clock};
use tine_web::file_api::{BlobData, File};

use super::{Step, Upload, WantedRequest, Work};
use crate::devices::keyboard;
use crate::expect::{Verdict, until_it_holds};
use crate::journal::{self, Journal};
use crate::prelude::*;
use crate::screenshot::{self, Subject};
use crate::{actions, mocks, navigation, read, script};

pub const DEFAULT_TIMEOUT_MS: f64 = 5000.0;

#[derive(Serialize)]
pub struct Outcome {
    #[serde(skip_serializing_if = "Json::is_null")]
    pub value: Json,
    /// With the settling after it.
    pub ms: f64,
}

#[derive(Serialize)]
pub struct Failure {
    /// From 0.
    pub step: usize,
    /// Names the step, its locator, and what was found.
    pub message: String,
}

#[derive(Serialize)]
pub struct Report {
    /// Those that succeeded.
    pub steps: Vec<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    pub requests: Vec<journal::Request>,
    pub dialogs: Vec<journal::Dialog>,
    /// Uncaught exceptions of the page's scripts.
    pub errors: Vec<String>,
}

/// `timeout_ms` is for each step that has none of its own. `announce` gets the index of each step that starts.
pub async fn run(page: &Rc<Page>, steps: &[Step], timeout_ms: f64, announce: impl Fn(usize)) -> Report {
    let (journal, mut page) = (Journal::open(&page.context), page.clone());
    let (mut outcomes, mut failure) = (Vec::new(), None);
    for (index, step) in steps.iter().enumerate() {
        announce(index);
        let (progress, started, mark) =
            (Progress::new(&page, step.timeout_ms.unwrap_or(timeout_ms)), clock::running(), Id::next());
        match step.perform(&progress, &journal, &mut page).await {
            Ok(value) => {
                if step.settles && step.work.is_action() {
                    crate::settle::settle(&page, &journal, mark).await;
                }
                outcomes.push(Outcome { value, ms: ((clock::running() - started) * 100.0).round() / 100.0 });
            }
            Err(error) => {
                failure = Some(Failure { step: index, message: step.explain(index, &error, &progress) });
                break;
            }
        }
    }
    Report {
        steps: outcomes,
        failure,
        requests: journal.requests(),
        dialogs: journal.dialogs.take(),
        errors: journal.errors.take(),
    }
}

impl Work {
    fn is_action(&self) -> bool {
        use Work::*;
        !matches!(
            self,
            Expect { .. }
                | ExpectUrl { .. }
                | ExpectTitle { .. }
                | ExpectRequest { .. }
                | WaitFor { .. }
                | Read { .. }
                | Count
                | BoundingBox
                | Evaluate { .. }
                | Screenshot { .. }
                | Mock(_)
                | AnswerDialogs(_)
        )
    }
}

impl Step {
    pub fn title(&self) -> String {
        self.subject.as_ref().map_or(self.verb.into(), |selector| format!("{} {selector}", self.verb))
    }

    fn explain(&self, index: usize, error: &Error, progress: &Progress) -> String {
        let log: String = progress.lines().iter().map(|line| format!("\n{line}")).collect();
        format!("Step {} ({}): {}{log}", index + 1, self.title(), error.to_string().trim_end())
    }

    /// `current` is the page that the next step goes to.
    async fn perform(&self, progress: &Progress, journal: &Journal, current: &mut Rc<Page>) -> Result<Json> {
        let (page, frame) = (&progress.page, &progress.page.main_frame);
        if page.is_closed() && !matches!(self.work, Work::SwitchTo { .. }) {
            return Err(Error::Closed);
        }
        let locator = self.subject.clone().map(|selector| Locator::new(frame, selector));
        match (&self.work, locator) {
            (Work::Screenshot { is_whole_page }, locator) => {
                let subject = locator
                    .map_or(if *is_whole_page { Subject::WholePage } else { Subject::Viewport }, Subject::Element);
                return Ok(BASE64_STANDARD
                    .encode(screenshot::capture(progress, &subject, &Default::default()).await?)
                    .into());
            }
            (work, Some(locator)) => return work.perform_on(progress, &locator).await,
            (Work::Type { text, delay_ms }, _) => keyboard::type_text(progress, text, *delay_ms).await?,
            (Work::Press { keys, delay_ms }, _) => {
                keyboard::press(progress, keys, *delay_ms).await?;
                navigation::wait_for_commit(progress).await?
            }
            (Work::GoTo(address, until), _) => {
                navigation::go_to(progress, frame, address, *until).await?;
                navigation::let_sockets_open(progress).await;
                return Ok(frame.loading.status.get().into());
            }
            (Work::Reload(until), _) => {
                navigation::reload(progress, *until).await?;
                navigation::let_sockets_open(progress).await
            }
            (Work::Traverse(distance, until), _) => navigation::traverse(progress, *distance, *until).await?,
            (Work::Route(address), _) => navigation::change_route(progress, address).await?,
            (Work::SwitchTo { is_popup }, _) => *current = other_page(progress, *is_popup).await?,
            (Work::ExpectUrl { url, is_negated }, _) => {
                progress.log(format!("expecting the URL {}to match {url}", if *is_negated { "not " } else { "" }));
                let check = |found: url::Url| Verdict {
                    holds: url.matches(&found) != *is_negated,
                    found: Some(found.as_str().into()),
                };
                until_it_holds(progress, Watch::Page, || Ok(check(frame.document().current_url()))).await?
            }
            (Work::ExpectTitle { title, is_negated }, _) => {
                progress.log(format!("expecting the title {}to match {title}", if *is_negated { "not " } else { "" }));
                let check =
                    |found: String| Verdict { holds: title.matches(&found) != *is_negated, found: Some(found.into()) };
                until_it_holds(progress, Watch::Page, || Ok(check(frame.document().title()))).await?
            }
            (Work::ExpectRequest { wanted, is_negated }, _) => {
                return wanted.expect(progress, journal, *is_negated).await;
            }
            (Work::WaitFor { source, argument }, _) => {
                return script::wait_until(progress, frame, source, argument).await;
            }
            (Work::Evaluate { source, argument }, _) => {
                return script::evaluate(progress, frame, source, None, argument).await;
            }
            (Work::Mock(mock), _) => mocks::add(&page.context, mock.clone()),
            (Work::AnswerDialogs(answer), _) => drop(journal.answer.replace(answer.clone())),
            _ => unreachable!("the other steps have a subject"),
        }
        Ok(Json::Null)
    }
}

impl Work {
    async fn perform_on(&self, progress: &Progress, locator: &Locator) -> Result<Json> {
        match self {
            Work::Click(click) => drop(actions::click(progress, locator, click).await?),
            Work::Hover(aim) => actions::hover(progress, locator, aim).await?,
            Work::Tap(aim) => actions::tap(progress, locator, aim).await?,
            Work::SetChecked(aim, is_wanted) => actions::set_checked(progress, locator, aim, *is_wanted).await?,
            Work::Drag { aim, target, steps } => {
                let end = actions::Aim { position: None, steps: Some(*steps), ..aim.clone() };
                actions::drag(progress, (locator, aim), (&Locator::new(&locator.frame, target.clone()), &end)).await?
            }
            Work::Scroll => drop(actions::scroll_into_view(progress, locator, false).await?),
            Work::Focus => actions::focus(progress, locator).await?,
            Work::Blur => actions::blur(progress, locator).await?,
            Work::Fill { text, is_forced } => actions::fill(progress, locator, text, *is_forced).await?,
            Work::Type { text, delay_ms } => actions::type_text(progress, locator, text, *delay_ms).await?,
            Work::Press { keys, delay_ms } => {
                actions::press(progress, locator, keys, *delay_ms).await?;
                navigation::wait_for_commit(progress).await?
            }
            Work::Select { choices, is_forced } => {
                return actions::select_options(progress, locator, choices, *is_forced).await.map(Into::into);
            }
            Work::Upload(uploads) => actions::set_files(progress, locator, to_files(uploads)?).await?,
            Work::Expect { expectation, is_negated } => expectation.wait(progress, locator, *is_negated).await?,
            Work::Read { reading, reads_all: true } => {
                return locator.all()?.into_iter().map(|element| reading.of(element)).collect();
            }
            Work::Read { reading, .. } => return reading.of(locator.element(progress).await?.id).map(Into::into),
            Work::Count => return Ok(locator.all()?.len().into()),
            Work::BoundingBox => {
                let bounds = read::bounding_box(locator.element(progress).await?.id);
                return Ok(bounds
                    .map(|own| json!({ "x": own.x0, "y": own.y0, "width": own.width(), "height": own.height() }))
                    .into());
            }
            Work::Evaluate { source, argument } => {
                return script::evaluate(
                    progress,
                    &locator.frame,
                    source,
                    Some(&locator.element(progress).await?),
                    argument,
                )
                .await;
            }
            _ => unreachable!("the other steps have no subject"),
        }
        Ok(Json::Null)
    }
}

fn to_files(uploads: &[Upload]) -> Result<Vec<Gc<File>>> {
    let files = uploads.iter().map(|upload| match upload {
        Upload::Path(path) => Ok(File::read_all(std::slice::from_ref(path))?),
        Upload::Given { name, kind, bytes } => {
            Ok(vec![Gc::new(File::new(BlobData::new(bytes.clone(), kind), name.clone(), None))])
        }
    });
    Ok(files.collect::<Result<Vec<_>>>()?.concat())
}

/// The page's newest popup, once that has a document, or its opener.
async fn other_page(progress: &Progress, is_popup: bool) -> Result<Rc<Page>> {
    let opener_of =
        |page: &Page| page.opener.upgrade().filter(|opener| opener.window().is_active()).map(|opener| opener.page());
    if !is_popup {
        return opener_of(&progress.page).ok_or_else(|| "The page has no opener".into());
    }
    progress.log("waiting for a popup");
    let is_own = |page: &Rc<Page>| opener_of(page).is_some_and(|opener| opener.id == progress.page.id);
    let is_ready = |page: &Rc<Page>| navigation::has_reached(&page.main_frame, Milestone::DomContentLoaded);
    progress.retry(Watch::Page, || Ok(browser::pages().into_iter().rfind(is_own).filter(is_ready))).await
}

impl WantedRequest {
    fn matches(&self, request: &journal::Request) -> bool {
        self.url.matches(&request.url)
            && self.method.as_ref().is_none_or(|method| method.eq_ignore_ascii_case(&request.method))
            && self.status.is_none_or(|status| request.status == Some(status))
            && self
                .body
                .as_ref()
                .is_none_or(|body| body.matches(&String::from_utf8_lossy(request.body.as_deref().unwrap_or_default())))
    }

    /// Looks among the requests since the first step. Gives the request, with its body.
    async fn expect(&self, progress: &Progress, journal: &Journal, is_negated: bool) -> Result<Json> {
        let find = || journal.find_request(|request| self.matches(request));
        if is_negated {
            return find().map_or(Ok(Json::Null), |found| {
                Err(format!("The page has sent {} {}", found.method, found.url).into())
            });
        }
        progress.log(format!("waiting for a request to {}", self.url));
        let found = progress.retry(Watch::Page, || Ok(find())).await.inspect_err(|_| {
            let status =
                |request: &journal::Request| request.status.map_or("no response".into(), |status| status.to_string());
            journal.requests().iter().for_each(|request| {
                progress.log(format!("  saw {} {} ({})", request.method, request.url, status(request)))
            });
        })?;
        let mut value = json!(found);
        value["body"] = found.body.map(|body| String::from_utf8_lossy(&body).into_owned()).into();
        Ok(value)
    }
}
