//! One call of a method.

use std::any::Any;

use futures::future::LocalBoxFuture;
use serde::de::DeserializeOwned;

use crate::prelude::*;
use crate::script::Handle;

pub struct Method {
    /// The kinds of object that have it.
    pub kinds: &'static [&'static str],
    pub name: &'static str,
    pub run: for<'a> fn(&'a Call) -> LocalBoxFuture<'a, Result<Reply>>,
}

inventory::collect!(Method);

/// Registers handlers, each an `async fn(&Call, Params) -> Result<impl Into<Reply>>`.
macro_rules! methods {
    ($kinds:tt { $($name:literal => $handler:expr),* $(,)? }) => {$(
        tine_js::submit!($crate::call::Method { kinds: &$kinds, name: $name, run: |call| $crate::call::invoke($handler, call) });
    )*};
}

pub(crate) use methods;

#[derive(Deserialize)]
pub struct NoParams {}

pub fn invoke<'a, P: DeserializeOwned, R: Into<Reply>>(
    handler: impl AsyncFnOnce(&Call, P) -> Result<R> + 'a,
    call: &'a Call,
) -> LocalBoxFuture<'a, Result<Reply>> {
    Box::pin(async move { handler(call, call.params()?).await.map(Into::into) })
}

pub struct Call {
    pub guid: Guid,
    pub subject: Rc<dyn Any>,
    /// As JSON text.
    pub params: String,
    /// What the client calls it, such as `Expect "toBeVisible"`.
    pub title: Option<String>,
    /// Zero for none.
    pub timeout_ms: f64,
    pub progress: std::cell::OnceCell<Progress>,
    /// For one that has no page, and so no progress.
    pub abort_reason: RefCell<Option<String>>,
    /// The log of such a one.
    pub notes: RefCell<Vec<String>>,
}

impl Call {
    /// Any part of them. A handler gets one such part as its argument.
    pub fn params<P: DeserializeOwned>(&self) -> Result<P> {
        serde_json::from_str(&self.params).map_err(|error| format!("Invalid parameters: {error}").into())
    }

    pub fn subject<T: Any>(&self) -> Result<Rc<T>> {
        self.subject.clone().downcast().map_err(|_| format!("{} cannot do that", self.guid.guid).into())
    }

    /// The subject, a page's main frame, or the frame that a handle is of.
    pub fn frame(&self) -> Result<Rc<Frame>> {
        let of_page = || self.subject::<Page>().map(|page| page.main_frame.clone());
        let of_handle =
            || self.subject::<Handle>()?.frame.clone().ok_or_else(|| Error::from("The handle is not of a page"));
        let frame: Rc<Frame> = self.subject().or_else(|_| of_page()).or_else(|_| of_handle())?;
        if self.guid.exists() { Ok(frame) } else { Err(Error::closed()) }
    }

    pub fn page(&self) -> Result<Rc<Page>> {
        Ok(self.frame()?.page())
    }

    /// Holds the time limit, and the log that goes with an error.
    pub fn progress(&self) -> Result<&Progress> {
        match self.progress.get() {
            Some(progress) => Ok(progress),
            None => self.page().map(|page| self.progress.get_or_init(|| Progress::new(&page, self.timeout_ms))),
        }
    }

    /// Begins the log of an assertion.
    pub fn log_title(&self, selector: Option<&str>) -> Result<()> {
        let selector = selector.filter(|_| crate::connection::version().names_locator_in_title());
        let subject =
            selector.and_then(|text| tine_driver::selectors::Selector::parse(text).ok()).map(|own| format!(" {own}"));
        let limit = if self.timeout_ms > 0.0 { format!(" with timeout {}ms", self.timeout_ms) } else { String::new() };
        Ok(self.progress()?.log(format!(
            "{}{}{limit}",
            self.title.as_deref().unwrap_or("Expect"),
            subject.unwrap_or_default()
        )))
    }

    pub fn log(&self) -> Vec<String> {
        let list =
            |line: &String| format!("  {}- {}", &line[..line.len() - line.trim_start().len()], line.trim_start());
        self.progress.get().map_or_else(|| self.notes.borrow().iter().map(list).collect(), Progress::lines)
    }
}

/// Waits, with no limit, until `look` gives something. It looks again after each browser event.
pub async fn until<T>(mut look: impl FnMut() -> Option<T>) -> T {
    loop {
        match look() {
            Some(found) => return found,
            None => Watch::Page.changed().await,
        }
    }
}
