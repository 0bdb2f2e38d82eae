//! <https://html.spec.whatwg.org/#forms>

mod autocomplete;
mod button;
mod collections;
mod control;
mod custom;
mod encoding;
mod entry_list;
mod events;
mod file_list;
mod form;
mod form_data;
mod gauges;
mod grouping;
pub mod input;
pub mod label;
mod option;
pub mod owner;
mod restoration;
mod select;
pub mod states;
mod submission;
mod text_area;
mod text_control;
mod validity;

pub use button::HTMLButtonElement;
pub use control::FormControl;
pub use custom::CustomControl;
pub use file_list::FileList;
pub use form::HTMLFormElement;
pub use form_data::FormData;
pub use input::{HTMLInputElement, InputType};
pub use restoration::FormState;
pub use select::{HTMLSelectElement, options_of, select_of};
pub use text_area::HTMLTextAreaElement;
pub use text_control::{Direction, TextControl, TextSelection};
