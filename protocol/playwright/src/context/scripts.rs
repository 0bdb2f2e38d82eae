//! What a client adds to every document of a context or a page: bindings, and then init scripts.

use tine_js::{Attributes, World};
use tine_web::browser::InitScript;

use crate::prelude::*;
use crate::script::bindings;

methods!(["BrowserContext", "Page"] { "addInitScript" => add_init_script, "exposeBinding" => expose_binding });

pub(super) const SERVICE_WORKER_BLOCK: &str = "if (navigator.serviceWorker) navigator.serviceWorker.register = \
    async () => { console.warn('Service Worker registration blocked by Playwright'); };";

#[derive(Deserialize, Clone)]
#[serde(rename_all = "camelCase")]
struct Binding {
    name: String,
    /// It is reached only through a function that the client passes to a script.
    #[serde(default)]
    no_global: bool,
    #[serde(default)]
    needs_handle: bool,
}

#[derive(Default)]
pub struct Scripts {
    bindings: RefCell<Vec<Binding>>,
    init_scripts: RefCell<Vec<InitScript>>,
}

impl Scripts {
    pub fn add_init_script(&self, source: &str) -> Id {
        let script =
            InitScript { id: Id::next(), world: World::MAIN, source: format!("(() => {{\n{source}\n}})();").into() };
        self.init_scripts.borrow_mut().push_mut(script).id
    }

    pub fn has_binding(&self, name: &str) -> bool {
        self.bindings.borrow().iter().any(|binding| binding.name == name)
    }
}

impl Binding {
    fn install(&self, frame: &Frame) {
        let realm = frame.window().main_realm();
        if self.no_global {
            bindings::install_controller(realm);
        } else {
            realm.global().define(&*self.name, bindings::function(realm, &self.name).value(), Attributes::NONE);
        }
    }
}

pub fn prepare_document(frame: &Frame) {
    let page = frame.page();
    let (context, page) = (ContextState::of(&page.context), PageState::of(&page));
    super::clock::prepare_document(frame);
    let all = [&context.scripts, &page.scripts];
    all.iter().for_each(|scripts| scripts.bindings.borrow().iter().for_each(|binding| binding.install(frame)));
    all.map(|scripts| scripts.init_scripts.borrow().clone())
        .concat()
        .iter()
        .for_each(|script| script.run(&frame.window()));
}

#[derive(Deserialize)]
struct Source {
    source: String,
}

async fn add_init_script(call: &Call, Source { source }: Source) -> Result<Json> {
    let shared = call.shared();
    let id = shared.scripts.add_init_script(&source);
    Ok(call.guid.disposable(move || shared.scripts.init_scripts.borrow_mut().retain(|script| script.id != id)))
}

async fn expose_binding(call: &Call, binding: Binding) -> Result<Json> {
    if binding.needs_handle {
        return Err(Error::unsupported("the option handle of exposeBinding"));
    }
    let (shared, name) = (call.shared(), binding.name.clone());
    let place = match () {
        _ if shared.scripts.has_binding(&name) => Some(""),
        _ if super::current().scripts.has_binding(&name) => Some(" in the browser context"),
        _ => call
            .pages()
            .iter()
            .any(|page| PageState::of(page).scripts.has_binding(&name))
            .then_some(" in one of the pages"),
    };
    if let Some(place) = place {
        return Err(format!("Function \"{name}\" has been already registered{place}").into());
    }
    call.pages().iter().flat_map(|page| page.frames()).for_each(|frame| binding.install(&frame));
    shared.scripts.bindings.borrow_mut().push(binding);
    let page = call.subject::<Page>().ok();
    Ok(call.guid.disposable(move || {
        shared.scripts.bindings.borrow_mut().retain(|binding| binding.name != name);
        for frame in page.clone().map_or_else(browser::pages, |page| vec![page]).iter().flat_map(|page| page.frames()) {
            let realm = frame.window().main_realm();
            let _ = realm.global().delete(realm, &name);
        }
    }))
}
