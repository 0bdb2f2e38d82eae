//! The macros of `tine-js`, whose crate documentation explains the object model.

mod data;
mod interface;
mod native;

use proc_macro::TokenStream;
use syn::parse_macro_input;

fn finish(expansion: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Shows every item of an `impl` block to script. An interface may have several such blocks, in any module.
///
/// | Item | Member |
/// |---|---|
/// | `const` | A constant |
/// | `fn` | A method, named in camel case. `#[method("getURL")]` gives another name. |
/// | `#[get] fn x`, `#[set] fn set_x` | An attribute. Both take a name as `#[method]` does. |
/// | `#[constructor] fn` | The constructor. It returns `Self`, a `Gc` or an `Object`, or a `Result` of one. |
///
/// A function that takes neither `&self` nor `this: Gc<Self>` is static. A parameter of type `Realm` gets the
/// function's realm, and one of type `&Call` the whole call. The others are arguments: see `FromJs`.
///
/// `#[interface(on(Document, Element))]` makes the block a mixin: it is written for a common base, and shows on the
/// interfaces that it lists.
#[proc_macro_attribute]
pub fn interface(options: TokenStream, item: TokenStream) -> TokenStream {
    finish(interface::expand(options.into(), parse_macro_input!(item)))
}

/// Makes a struct a Web interface of the same name. A field named `base` is its parent, to which it dereferences.
///
/// `#[native(…)]` takes `name = "…"`, `exotic` (it implements `Exotic`), `hidden` (no global property), `secure` (a
/// global property only in secure contexts), and one of `namespace` (a plain object of static members), `global`, and
/// `transparent` (a base whose members show on the interfaces derived from it).
#[proc_macro_derive(Native, attributes(native))]
pub fn derive_native(item: TokenStream) -> TokenStream {
    finish(native::expand(&parse_macro_input!(item)))
}

/// Traces the fields of a struct or enum that is kept inside a native.
#[proc_macro_derive(Trace)]
pub fn derive_trace(item: TokenStream) -> TokenStream {
    finish(native::expand_trace(&parse_macro_input!(item)))
}

/// Reads a struct from a JS object. A field named `base` is the inherited dictionary.
///
/// A missing member is its type's default. `#[member(…)]` takes `default = …`, `required` and `name = "…"`.
#[proc_macro_derive(Dictionary, attributes(member))]
pub fn derive_dictionary(item: TokenStream) -> TokenStream {
    finish(data::expand_dictionary(&parse_macro_input!(item)))
}

/// Converts an enum to and from its variants' names in kebab case, or those that `#[value("…")]` gives.
/// It also gets `as_str` and `parse`.
#[proc_macro_derive(Enumeration, attributes(value))]
pub fn derive_enumeration(item: TokenStream) -> TokenStream {
    finish(data::expand_enumeration(&parse_macro_input!(item)))
}
