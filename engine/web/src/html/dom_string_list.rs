//! <https://html.spec.whatwg.org/#the-domstringlist-interface>

use tine_js::Utf16;

use crate::prelude::*;
use crate::webidl::indexed_getter;

#[derive(Native)]
#[native(exotic)]
pub struct DOMStringList(pub Vec<Utf16>);

#[interface]
impl DOMStringList {
    #[get]
    fn length(&self) -> u32 {
        self.0.len() as u32
    }

    fn item(&self, index: u32) -> Option<Utf16> {
        self.0.get(index as usize).cloned()
    }

    fn contains(&self, string: Utf16) -> bool {
        self.0.contains(&string)
    }
}

indexed_getter!(DOMStringList);
extend!(DOMStringList, Members::indexed_iterator);
