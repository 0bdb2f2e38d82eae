pub use std::cell::{Cell, RefCell};
pub use std::rc::Rc;

pub use rustc_hash::{FxHashMap, FxHashSet};
pub use serde_json::{Value as Json, json};
pub use tine_dom::{Dom, LocalName, NodeId, local_name, ns};
pub use tine_js::Gc;
pub use tine_web::browser::{Frame, Page};
pub use tine_web::dom::Node;
pub use tine_web::dom::tree::{dom, native, node};

pub(crate) use crate::inspector::{Inspector, inspect};
pub(crate) use crate::pattern::{collapse, is_blank};
pub use crate::{Comparison, Error, Locator, Pattern, Progress, Result};
