//! Methods that a frame has for a selector, and an element's handle for itself.

mod actions;
mod aria;
mod expect;
mod files;
mod reads;

use tine_driver::selectors::Selector;

use crate::prelude::*;
use crate::script::Handle;

#[derive(Deserialize, Default)]
struct Target {
    selector: Option<String>,
    strict: Option<bool>,
}

impl Call {
    /// For the parameters `selector` and `strict`. Without a selector, a handle's stands for its own node.
    pub fn locator(&self) -> Result<Locator> {
        self.locator_for(self.params::<Target>()?.selector.as_deref())
    }

    pub fn locator_for(&self, selector: Option<&str>) -> Result<Locator> {
        let selector = selector.map(Selector::parse).transpose()?.unwrap_or_default();
        let locator = match self.subject::<Handle>() {
            Ok(handle) => handle.locator(selector)?,
            Err(_) => Locator::new(&self.frame()?, selector),
        };
        let is_strict = self
            .params::<Target>()?
            .strict
            .unwrap_or_else(|| crate::context::current().options.borrow().strict_selectors);
        Ok(Locator { is_strict, ..locator })
    }

    pub fn selector_text(&self) -> String {
        self.params::<Target>().unwrap_or_default().selector.unwrap_or_default()
    }
}
