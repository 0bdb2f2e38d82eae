//! A step as data: a table with one verb, and the options of that verb.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use tine_layout::Vec2;
use tine_web::browser::Milestone;

use super::checks::{ReadKind, RequestFields};
use super::locators::LocatorSpec;
use super::shapes::{Shape, Wording, fields};
use super::{MockSpec, Step, Upload, Work};
use crate::actions::{Aim, Choice, Click};
use crate::devices::keyboard::parse_modifiers;
use crate::devices::mouse::Button;
use crate::prelude::*;
use crate::selectors::Selector;
use crate::states::State;

#[derive(Deserialize)]
#[serde(remote = "Button", rename_all = "lowercase")]
enum ButtonNames {
    Left,
    Middle,
    Right,
    Back,
    Forward,
}

#[derive(Deserialize)]
pub(super) struct ButtonSpec(#[serde(with = "ButtonNames")] Button);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Until {
    Commit,
    DomContentLoaded,
    Load,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum HistoryMove {
    Back,
    Forward,
    Reload,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum OtherPage {
    Popup,
    Opener,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum DialogAnswer {
    Accept,
    Dismiss,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Position {
    x: f64,
    y: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GivenFile {
    name: String,
    r#type: Option<String>,
    text: Option<String>,
    base64: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Picture {
    of: Option<LocatorSpec>,
    #[serde(default)]
    full_page: bool,
}

fields!(pub(super) StepFields {
    click: LocatorSpec,
    dblclick: LocatorSpec,
    hover: LocatorSpec,
    tap: LocatorSpec,
    check: LocatorSpec,
    uncheck: LocatorSpec,
    drag: LocatorSpec,
    scroll: LocatorSpec,
    focus: LocatorSpec,
    blur: LocatorSpec,
    fill: LocatorSpec,
    select: LocatorSpec,
    upload: LocatorSpec,
    expect: LocatorSpec,
    read: LocatorSpec,
    r#type: String,
    press: String,
    goto: String,
    route: String,
    history: HistoryMove,
    switch_to: OtherPage,
    expect_url: Wording,
    expect_title: Wording,
    expect_request: RequestFields,
    wait_for: String,
    evaluate: String,
    screenshot: Picture,
    mock: MockSpec,
    dialogs: DialogAnswer,

    timeout: f64,
    settle: bool,
    force: bool,
    position: Position,
    button: ButtonSpec,
    modifiers: Vec<String>,
    delay: f64,
    to: LocatorSpec,
    steps: u32,
    on: LocatorSpec,
    value: Wording,
    option: Shape<Choice>,
    files: Shape<GivenFile>,
    until: Until,
    arg: Json,

    not: bool,
    state: State,
    in_viewport: f64,
    count: usize,
    text: Wording,
    contains: Wording,
    ignore_case: bool,
    values: Vec<Wording>,
    attribute: String,
    css: String,
    class: String,
    name: Wording,
    description: Wording,
    role: String,
    aria: String,
    what: ReadKind,
    all: bool,
});

impl TryFrom<StepFields> for Step {
    type Error = Error;

    fn try_from(mut fields: StepFields) -> Result<Step> {
        // The verbs come first among the fields.
        let verb = fields.leftover().unwrap_or_default();
        let (subject, work) = match fields.take_subject() {
            Some(subject) => (Some(subject), fields.take_element_work(verb)?),
            None => fields.take_other_work(verb)?,
        };
        let timeout_ms = fields.timeout.take();
        if timeout_ms.is_some_and(|timeout| timeout < 0.0) {
            return Err("`timeout` cannot be negative".into());
        }
        let step = Step { verb, subject, work, timeout_ms, settles: fields.settle.take().unwrap_or(true) };
        fields.leftover().map_or(Ok(step), |key| Err(format!("`{key}` does not go with `{verb}`").into()))
    }
}

impl StepFields {
    fn take_subject(&mut self) -> Option<Selector> {
        let Self {
            click,
            dblclick,
            hover,
            tap,
            check,
            uncheck,
            drag,
            scroll,
            focus,
            blur,
            fill,
            select,
            upload,
            expect,
            read,
            ..
        } = self;
        let verbs = [
            click, dblclick, hover, tap, check, uncheck, drag, scroll, focus, blur, fill, select, upload, expect, read,
        ];
        verbs.into_iter().find_map(Option::take).map(|locator| locator.0)
    }

    fn take_aim(&mut self) -> Result<Aim> {
        let position = self.position.take().map(|Position { x, y }| Vec2::new(x, y));
        let modifiers = self.modifiers.take().map(|names| parse_modifiers(&names)).transpose()?;
        Ok(Aim { position, modifiers, is_forced: self.take_force(), ..Aim::default() })
    }

    fn take_force(&mut self) -> bool {
        self.force.take().unwrap_or(false)
    }

    fn take_element_work(&mut self, verb: &str) -> Result<Work> {
        let missing = |key: &str| Error::from(format!("`{verb}` needs `{key}`"));
        Ok(match verb {
            "click" | "dblclick" => Work::Click(Click {
                aim: self.take_aim()?,
                button: self.button.take().map_or(Button::Left, |button| button.0),
                count: if verb == "click" { 1 } else { 2 },
                awaits_navigation: true,
                delay_ms: self.delay.take().unwrap_or(0.0),
            }),
            "hover" => Work::Hover(self.take_aim()?),
            "tap" => Work::Tap(self.take_aim()?),
            "check" | "uncheck" => Work::SetChecked(self.take_aim()?, verb == "check"),
            "drag" => {
                let (target, steps) = (self.to.take().ok_or_else(|| missing("to"))?.0, self.steps.take().unwrap_or(1));
                Work::Drag { aim: self.take_aim()?, target, steps: steps.clamp(1, 1000) }
            }
            "scroll" => Work::Scroll,
            "focus" => Work::Focus,
            "blur" => Work::Blur,
            "fill" => Work::Fill {
                text: self.value.take().ok_or_else(|| missing("value"))?.into_text()?,
                is_forced: self.take_force(),
            },
            "select" => {
                let choice = |shape: Shape<Choice>| {
                    shape.read(|text| Ok(Choice { value_or_label: Some(text), ..Choice::default() }), Ok)
                };
                let choices = self.option.take().ok_or_else(|| missing("option"))?.into_list().into_iter().map(choice);
                Work::Select { choices: choices.collect::<Result<_>>()?, is_forced: self.take_force() }
            }
            "upload" => {
                let files = self.files.take().ok_or_else(|| missing("files"))?.into_list().into_iter();
                Work::Upload(
                    files
                        .map(|file| file.read(|path| Ok(Upload::Path(path)), GivenFile::into_upload))
                        .collect::<Result<_>>()?,
                )
            }
            "expect" => Work::Expect { expectation: self.take_expectation()?, is_negated: self.take_not() },
            _ => self.take_read(),
        })
    }

    pub(super) fn take_not(&mut self) -> bool {
        self.not.take().unwrap_or(false)
    }

    fn take_until(&mut self) -> Milestone {
        match self.until.take() {
            Some(Until::Commit) => Milestone::Committed,
            Some(Until::DomContentLoaded) => Milestone::DomContentLoaded,
            Some(Until::Load) | None => Milestone::Load,
        }
    }

    fn take_other_work(&mut self, verb: &str) -> Result<(Option<Selector>, Work)> {
        let mut subject = self.on.take_if(|_| matches!(verb, "type" | "press" | "evaluate")).map(|on| on.0);
        let work = if let Some(text) = self.r#type.take() {
            Work::Type { text, delay_ms: self.delay.take().unwrap_or(0.0) }
        } else if let Some(keys) = self.press.take() {
            Work::Press { keys, delay_ms: self.delay.take().unwrap_or(0.0) }
        } else if let Some(address) = self.goto.take() {
            Work::GoTo(address, self.take_until())
        } else if let Some(address) = self.route.take() {
            Work::Route(address)
        } else if let Some(history) = self.history.take() {
            match history {
                HistoryMove::Back => Work::Traverse(-1, self.take_until()),
                HistoryMove::Forward => Work::Traverse(1, self.take_until()),
                HistoryMove::Reload => Work::Reload(self.take_until()),
            }
        } else if let Some(page) = self.switch_to.take() {
            Work::SwitchTo { is_popup: page == OtherPage::Popup }
        } else if let Some(check) = self.take_page_check()? {
            check
        } else if let Some(source) = self.wait_for.take() {
            Work::WaitFor { source, argument: self.arg.take().unwrap_or_default() }
        } else if let Some(source) = self.evaluate.take() {
            Work::Evaluate { source, argument: self.arg.take().unwrap_or_default() }
        } else if let Some(picture) = self.screenshot.take() {
            subject = picture.of.map(|of| of.0);
            Work::Screenshot { is_whole_page: picture.full_page }
        } else if let Some(mock) = self.mock.take() {
            Work::Mock(mock.0)
        } else if let Some(answer) = self.dialogs.take() {
            let text = self.value.take_if(|_| answer == DialogAnswer::Accept).map(Wording::into_text).transpose()?;
            Work::AnswerDialogs((answer == DialogAnswer::Accept).then(|| text.unwrap_or_default()))
        } else {
            return Err("a step needs a verb, such as `click`, `fill` or `expect`".into());
        };
        Ok((subject, work))
    }
}

impl GivenFile {
    fn into_upload(self) -> Result<Upload> {
        let bytes = match (self.text, self.base64) {
            (Some(text), None) => text.into_bytes(),
            (None, Some(encoded)) => {
                BASE64_STANDARD.decode(encoded).map_err(|error| format!("`base64` is invalid: {error}"))?
            }
            _ => return Err("a file needs either `text` or `base64`".into()),
        };
        let kind =
            self.r#type.unwrap_or_else(|| mime_guess::from_path(&self.name).first_raw().unwrap_or_default().into());
        Ok(Upload::Given { name: self.name, kind, bytes: bytes.into() })
    }
}
