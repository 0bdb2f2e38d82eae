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
mod sheet_owner;
mod style_element;
pub(crate) mod syntax;
mod update;
mod view_transitions;

pub(crate) use computed::computed_value;
pub use media_query_list::media_matches;
pub use update::update_style;

/// Gives an interface that has `length` and `item` its indexed properties and its iterator.
macro_rules! indexed {
    ($interface:ty) => {
        impl tine_js::Exotic for $interface {
            fn kinds(&self) -> u8 {
                tine_js::exotic::INDEXED
            }

            fn index_count(&self) -> u32 {
                self.length()
            }

            fn get_index(&self, realm: Realm, index: u32) -> Option<Value> {
                (index < self.length()).then(|| self.item(index).to_js(realm))
            }
        }

        extend!($interface, Members::indexed_iterator);
    };
}

pub(crate) use indexed;
