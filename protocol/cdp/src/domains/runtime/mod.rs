//! <https://chromedevtools.github.io/devtools-protocol/tot/Runtime/>

mod contexts;
mod evaluate;
mod events;
mod objects;

pub use contexts::{context_of, find_context, forget_unloaded, world_named};
pub use events::console_type;
pub use objects::describe_value;
pub use objects::{RemoteObject, find_object};
