//! <https://chromedevtools.github.io/devtools-protocol/tot/Security/>

use tine_js::Local;

use super::emulation::change;
use crate::prelude::*;

commands! {
    "Security.setIgnoreCertificateErrors" => ignore_certificate_errors,
}

/// What the browser's own session has asked for all pages.
static IGNORES_EVERYWHERE: Local<Cell<bool>> = Local::new(Cell::default);

#[derive(Deserialize)]
struct Ignore {
    ignore: bool,
}

async fn ignore_certificate_errors(session: Rc<Session>, Ignore { ignore }: Ignore) -> Result<Done> {
    if session.id.is_some() {
        return change(&session, |emulation| emulation.ignores_certificate_errors = ignore);
    }
    IGNORES_EVERYWHERE.get().set(ignore);
    browser::pages().iter().for_each(|page| page.emulate(|emulation| emulation.ignores_certificate_errors = ignore));
    Ok(Done {})
}

pub fn follow(event: BrowserEvent) {
    if let BrowserEvent::PageOpened(page) = event
        && IGNORES_EVERYWHERE.get().get()
    {
        page.emulation.borrow_mut().ignores_certificate_errors = true;
    }
}
