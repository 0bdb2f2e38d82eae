//! <https://drafts.csswg.org/css-font-loading/>

mod face;
mod set;

pub(crate) use set::FontFaceSet;
