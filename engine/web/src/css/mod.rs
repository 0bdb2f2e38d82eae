//! Style sheets and their object model, and what keeps styles up to date: <https://drafts.csswg.org/cssom/>

mod animations;
mod computed;
mod containers;
mod declaration;
mod highlights;
mod link_element;
mod loader;
mod media_features;
mod media_list;
mod media_query_list;
mod namespace;
mod rule;
mod rule_kinds;
mod rule_list;
mod scope;
mod sheet;
mod sheet_cache;
mod sheet_owner;
mod style_element;
pub(crate) mod syntax;
mod update;
mod view_transitions;

pub use animations::may_move;
pub use computed::{computed_pseudo_value, computed_value};
pub(crate) use link_element::request_for_link_tag;
pub use media_query_list::media_matches;
pub use update::update_style;
