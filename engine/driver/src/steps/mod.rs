//! A scenario as data: the steps of `LP.run` and of a profile's setup. `docs/steps.md` gives their notation.

mod checks;
mod locators;
mod mock;
mod run;
mod shapes;
mod syntax;

use tine_web::browser::Milestone;

pub use self::mock::MockSpec;
pub use self::run::{DEFAULT_TIMEOUT_MS, Failure, Outcome, Report, run};
use crate::UrlPattern;
use crate::actions::{Aim, Choice, Click};
use crate::expect::Expectation;
use crate::mocks::Mock;
use crate::prelude::*;
use crate::read::Reading;
use crate::selectors::Selector;

#[derive(serde::Deserialize, Clone, Debug)]
#[serde(try_from = "syntax::StepFields")]
pub struct Step {
    /// The key that says what it does.
    #[serde(skip)]
    verb: &'static str,
    /// What it does that to, if an element.
    subject: Option<Selector>,
    work: Work,
    timeout_ms: Option<f64>,
    settles: bool,
}

#[derive(Clone, Debug)]
enum Upload {
    Path(String),
    Given { name: String, kind: String, bytes: bytes::Bytes },
}

#[derive(Clone, Debug)]
struct WantedRequest {
    url: UrlPattern,
    method: Option<String>,
    status: Option<u16>,
    body: Option<Pattern>,
}

#[derive(Clone, Debug)]
enum Work {
    Click(Click),
    Hover(Aim),
    Tap(Aim),
    SetChecked(Aim, bool),
    Drag {
        aim: Aim,
        target: Selector,
        steps: u32,
    },
    Scroll,
    Focus,
    Blur,
    Fill {
        text: String,
        is_forced: bool,
    },
    /// Without a subject, these two go to whatever has the focus.
    Type {
        text: String,
        delay_ms: f64,
    },
    Press {
        keys: String,
        delay_ms: f64,
    },
    Select {
        choices: Vec<Choice>,
        is_forced: bool,
    },
    Upload(Vec<Upload>),

    GoTo(String, Milestone),
    Reload(Milestone),
    Traverse(isize, Milestone),
    Route(String),
    SwitchTo {
        is_popup: bool,
    },

    Expect {
        expectation: Expectation,
        is_negated: bool,
    },
    ExpectUrl {
        url: UrlPattern,
        is_negated: bool,
    },
    ExpectTitle {
        title: Pattern,
        is_negated: bool,
    },
    ExpectRequest {
        wanted: WantedRequest,
        is_negated: bool,
    },
    WaitFor {
        source: String,
        argument: Json,
    },

    Read {
        reading: Reading,
        reads_all: bool,
    },
    Count,
    BoundingBox,
    Evaluate {
        source: String,
        argument: Json,
    },
    Screenshot {
        is_whole_page: bool,
    },
    Mock(Mock),
    AnswerDialogs(Option<String>),
}
