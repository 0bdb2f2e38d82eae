//! <https://playwright.dev/docs/api/class-selectors>

use tine_driver::selectors::CustomEngine;

use crate::prelude::*;

methods!(["BrowserContext"] {
    "registerSelectorEngine" => async |_: &Call, params: Registration| params.selector_engine.register(),
});

#[derive(Deserialize, Clone)]
#[serde(rename_all = "camelCase")]
pub struct SelectorEngine {
    name: String,
    source: String,
    #[serde(default)]
    content_script: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Registration {
    selector_engine: SelectorEngine,
}

impl SelectorEngine {
    pub(super) fn register(&self) -> Result<()> {
        Ok(CustomEngine::register(&self.name, &self.source, self.content_script)?)
    }
}
