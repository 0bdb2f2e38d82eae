//! <https://playwright.dev/docs/api/class-page#page-screenshot>

use tine_driver::screenshot::{self, Evidence, Expectation, Options, Subject};
use tine_driver::selectors::Selector;
use tine_layout::{Encoding, Rect};

use crate::connection::version;
use crate::prelude::*;

methods!(["Page"] {
    "screenshot" => async |call: &Call, params: Params| take(call, params.subject()?, params).await,
    "expectScreenshot" => expect,
    // A client hides its overlays for each comparison. Tine refuses to show any.
    "screencastSetOverlayVisible" => async |_: &Call, _: NoParams| Ok(()),
});
methods!(["ElementHandle"] {
    "screenshot" => async |call: &Call, params: Params| take(call, Subject::Element(call.locator()?), params).await,
});

const DEFAULT_JPEG_QUALITY: u8 = 80;

#[derive(Deserialize)]
struct Target {
    frame: Guid,
    selector: String,
}

impl Target {
    fn locator(&self) -> Result<Locator> {
        Ok(Locator::new(&self.frame.find()?, Selector::parse(&self.selector)?))
    }
}

#[derive(Deserialize, Clone, Copy)]
struct Clip {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

impl Clip {
    fn to_rect(self) -> Result<Rect> {
        match [("width", self.width), ("height", self.height)].into_iter().find(|(_, length)| *length <= 0.0) {
            Some((side, _)) => Err(format!("Expected options.clip.{side} to be greater than 0.").into()),
            None => Ok(Rect::from_origin_size((self.x, self.y), (self.width, self.height))),
        }
    }
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    r#type: String,
    quality: Option<i64>,
    full_page: bool,
    clip: Option<Clip>,
    omit_background: bool,
    animations: String,
    caret: String,
    scale: String,
    mask: Vec<Target>,
    mask_color: Option<String>,
    style: String,

    locator: Option<Target>,
    expected: Option<Binary>,
    is_not: bool,
    comparator: Option<String>,
}

impl Params {
    fn subject(&self) -> Result<Subject> {
        let of_page = if self.full_page { Subject::WholePage } else { Subject::Viewport };
        self.locator.as_ref().map_or(Ok(of_page), |target| target.locator().map(Subject::Element))
    }

    fn encoding(&self) -> Result<Encoding> {
        match (&*self.r#type, self.quality) {
            ("jpeg", None) => Ok(Encoding::Jpeg { quality: DEFAULT_JPEG_QUALITY }),
            ("jpeg", Some(quality @ 0..=100)) => Ok(Encoding::Jpeg { quality: quality as u8 }),
            ("webp", None | Some(100)) => Ok(Encoding::WebP),
            ("webp", Some(0..100)) => Err(Error::unsupported("a quality below 100 for webp screenshots")),
            ("jpeg" | "webp", Some(quality)) => {
                Err(format!("Expected options.quality to be between 0 and 100 (inclusive), got {quality}").into())
            }
            (_, Some(_)) => Err("options.quality is unsupported for the png screenshots".into()),
            (_, None) => Ok(Encoding::Png),
        }
    }

    fn options(&self) -> Result<Options> {
        Ok(Options {
            encoding: self.encoding()?,
            clip: self.clip.map(Clip::to_rect).transpose()?,
            ignores_device_scale: self.scale == "css",
            omits_background: self.omit_background,
            masks: self.mask.iter().map(Target::locator).collect::<Result<_>>()?,
            mask_color: self.mask_color.clone(),
            style: self.style.clone(),
            stops_animations: self.animations == "disabled",
            shows_caret: self.caret == "initial",
        })
    }
}

async fn take(call: &Call, subject: Subject, params: Params) -> Result<Json> {
    let file = screenshot::capture(call.progress()?, &subject, &params.options()?).await?;
    Ok(json!({ "binary": Binary(file.into()) }))
}

async fn expect(call: &Call, params: Params) -> Result<Json> {
    let (progress, mut evidence) = (call.progress()?, Evidence::default());
    call.log_title(params.locator.as_ref().map(|target| &*target.selector))?;
    let outcome = async {
        if let Some(name) = params.comparator.as_ref().filter(|name| *name != "pixelmatch") {
            return Err(Error::unsupported(format!("the comparator {name}")));
        }
        let expectation = Expectation {
            subject: params.subject()?,
            options: params.options()?,
            baseline: params.expected.as_ref().map(|file| &*file.0),
            tolerance: call.params()?,
            is_negated: params.is_not,
        };
        Ok(expectation.wait(progress, &mut evidence).await?)
    };
    let binary = |file: Option<Vec<u8>>| file.map(|file| Binary(file.into()));
    let error = match outcome.await {
        Ok(new) => return Ok(json!({ "actual": binary(new) })),
        Err(error) => error,
    };
    progress.log(&error.message);
    let is_restless = error.is_timeout() && evidence.previous.is_some();
    let message = if is_restless { "Failed to take two consecutive stable screenshots." } else { &error.message };
    let details = json!({
        "customErrorMessage": message,
        "timedOut": error.is_timeout(),
        "actual": binary(evidence.actual),
        "previous": binary(evidence.previous),
        "diff": binary(evidence.difference),
        "log": call.log(),
    });
    version().failed_assertion(details, json!({ "errorMessage": message }), call.log())
}
