//! <https://html.spec.whatwg.org/#custom-elements>

mod construction;
mod definition;
mod internals;
mod reactions;
mod registry;
mod scoping;

pub use construction::{FOR_PARSER, construct_element, create_element, is_parser_waiting};
pub use internals::ElementInternals;
pub use reactions::{Batch, is_constructed, is_shadow_disabled};
pub use registry::CustomElementRegistry;
pub use scoping::{RegistryOption, choose_registry, pass_registry};
