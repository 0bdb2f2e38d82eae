use tine_web::browser::Extensions;
use tine_web::workers::WorkerHandle;

use crate::connection;
use crate::prelude::*;

/// One client's view of the browser, a page or a worker. Domains keep what the client has enabled in `state`.
#[derive(Default)]
pub struct Session {
    /// `None` for the connection's own session.
    pub id: Option<String>,
    /// The session that was told when this one attached.
    pub parent: Option<Rc<Session>>,
    pub target: Option<Rc<Page>>,
    pub worker: Option<Rc<WorkerHandle>>,
    pub state: Extensions,
}

impl Session {
    pub fn page(&self) -> Result<Rc<Page>> {
        self.target.clone().ok_or_else(|| "This method needs the session of a page".into())
    }

    /// A frame of the session's page, or with `None` its main frame.
    pub fn frame(&self, id: Option<&str>) -> Result<Rc<Frame>> {
        let page = self.page()?;
        page.frame(id.map_or(page.id, parse_id)).ok_or_else(|| "No frame for given id found".into())
    }

    pub fn shows(&self, page: &Page) -> bool {
        self.target.as_ref().is_some_and(|target| target.id == page.id)
    }

    pub fn emit(&self, method: &str, params: impl Serialize) {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Event<'a, P> {
            method: &'a str,
            params: P,
            #[serde(skip_serializing_if = "Option::is_none")]
            session_id: Option<&'a str>,
        }
        connection::send(&Event { method, params, session_id: self.id.as_deref() });
    }
}
