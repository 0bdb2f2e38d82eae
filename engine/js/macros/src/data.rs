//! Dictionaries and enumerations.

use heck::{ToKebabCase, ToLowerCamelCase};
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Expr, LitStr, Result};

use crate::native::base_field;

pub fn expand_dictionary(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else { return Err(Error::new_spanned(input, "a dictionary is a struct")) };
    let base = base_field(&data.fields);
    let mut members = Vec::new();
    let mut all_optional = true;
    for field in data.fields.iter().filter(|field| base.is_none_or(|base| base.ident != field.ident)) {
        let ident = field.ident.as_ref().ok_or_else(|| Error::new_spanned(field, "a member needs a name"))?;
        let (mut name, mut default, mut required) = (ident.unraw().to_string().to_lower_camel_case(), None, false);
        for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("member")) {
            attribute.parse_nested_meta(|option| {
                match option.path.require_ident()?.to_string().as_str() {
                    "name" => name = option.value()?.parse::<LitStr>()?.value(),
                    "default" => default = Some(option.value()?.parse::<Expr>()?),
                    "required" => required = true,
                    _ => return Err(option.error("unknown option")),
                }
                Ok(())
            })?;
        }
        all_optional &= !required;
        let read = quote!(tine_js::private::dictionary_member(realm, source, #name)?);
        let value = match default {
            _ if required => quote!(tine_js::private::required_member(#read, #name)?),
            Some(default) => quote!(#read.unwrap_or_else(|| #default)),
            None => quote!(#read.unwrap_or_default()),
        };
        members.push((name, quote!(#ident: #value)));
    }
    // The standard reads members in this order, which getters can see.
    members.sort_by(|left, right| left.0.cmp(&right.0));
    let members = members.into_iter().map(|member| member.1);
    let base = base.map(|_| quote!(base: tine_js::FromJs::from_js(realm, value)?,));
    let (ident, name) = (&input.ident, input.ident.to_string());
    Ok(quote! {
        impl tine_js::FromJs for #ident {
            const OPTIONAL: bool = #all_optional;

            #[allow(unused_variables, clippy::unnecessary_lazy_evaluations)]
            fn from_js(realm: tine_js::Realm, value: tine_js::Value) -> tine_js::Result<Self> {
                let source = tine_js::private::dictionary_source(value, #name)?;
                Ok(Self { #base #(#members),* })
            }

            fn matches(value: tine_js::Value) -> bool {
                value.is_nullish() || value.as_object().is_some()
            }
        }
    })
}

pub fn expand_enumeration(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Enum(data) = &input.data else { return Err(Error::new_spanned(input, "an enumeration is an enum")) };
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let values = data.variants.iter().map(|variant| match variant.attrs.iter().find(|a| a.path().is_ident("value")) {
        Some(attribute) => Ok(attribute.parse_args::<LitStr>()?.value()),
        None => Ok(variant.ident.to_string().to_kebab_case()),
    });
    let values = values.collect::<Result<Vec<String>>>()?;
    let (ident, name) = (&input.ident, input.ident.to_string());
    Ok(quote! {
        impl #ident {
            pub fn as_str(&self) -> &'static str {
                match self { #(Self::#variants => #values),* }
            }

            pub fn parse(text: &str) -> Option<Self> {
                match text { #(#values => Some(Self::#variants),)* _ => None }
            }
        }

        impl tine_js::FromJs for #ident {
            fn from_js(realm: tine_js::Realm, value: tine_js::Value) -> tine_js::Result<Self> {
                let text = value.to_text(realm)?;
                Self::parse(&text).ok_or_else(|| tine_js::private::invalid_enum_value(&text, #name))
            }

            fn matches(value: tine_js::Value) -> bool {
                value.is_string()
            }
        }

        impl tine_js::ToJs for #ident {
            fn to_js(self, _: tine_js::Realm) -> tine_js::Value {
                tine_js::Value::interned(self.as_str())
            }
        }
    })
}
