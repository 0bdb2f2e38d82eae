use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{Data, DeriveInput, Error, Field, Fields, LitStr, Result};

pub fn base_field(fields: &Fields) -> Option<&Field> {
    fields.iter().find(|field| field.ident.as_ref().is_some_and(|name| name == "base"))
}

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else { return Err(Error::new_spanned(input, "a native is a struct")) };
    let ident = &input.ident;
    let (mut name, mut placement) = (ident.to_string(), None);
    let (mut is_exotic, mut is_hidden, mut is_secure) = (false, false, false);
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("native")) {
        attribute.parse_nested_meta(|option| {
            match option.path.require_ident()?.to_string().as_str() {
                "name" => name = option.value()?.parse::<LitStr>()?.value(),
                "exotic" => is_exotic = true,
                "hidden" => is_hidden = true,
                "secure" => is_secure = true,
                "namespace" | "transparent" | "global" if placement.is_some() => {
                    return Err(option.error("conflicts with an earlier option"));
                }
                "namespace" => placement = Some(quote!(Namespace)),
                "transparent" => placement = Some(quote!(Transparent)),
                "global" => placement = Some(quote!(Global)),
                _ => return Err(option.error("unknown option")),
            }
            Ok(())
        })?;
    }

    let placement = placement.unwrap_or(quote!(Interface));
    let base = base_field(&data.fields).map(|field| &field.ty);
    let or_none = |with_base: Option<TokenStream>| with_base.unwrap_or(quote!(None));
    let parent = or_none(base.map(|base| quote!(Some(<#base as tine_js::Interface>::CLASS))));
    let base_part = or_none(base.map(|_| quote!(tine_js::Native::part(&self.base, wanted))));
    let exotic = match is_exotic {
        true => quote!(Some(self)),
        false => or_none(base.map(|_| quote!(tine_js::Native::exotic(&self.base)))),
    };
    let deref = base.map(|base| {
        quote! {
            impl std::ops::Deref for #ident {
                type Target = #base;
                #[inline]
                fn deref(&self) -> &#base { &self.base }
            }
        }
    });
    let trace = expand_trace(input)?;
    Ok(quote! {
        const _: () = {
            static CLASS: tine_js::private::Class = tine_js::private::Class {
                name: #name,
                parent: #parent,
                placement: tine_js::private::Placement::#placement,
                is_hidden: #is_hidden,
                is_secure: #is_secure,
                members: std::sync::OnceLock::new(),
            };
            tine_js::submit!(tine_js::private::Declared(&CLASS));

            impl tine_js::Interface for #ident {
                const CLASS: &'static tine_js::private::Class = &CLASS;
            }

            impl tine_js::Native for #ident {
                fn class(&self) -> &'static tine_js::private::Class { &CLASS }
                #[inline]
                fn part(&self, wanted: std::any::TypeId) -> Option<&dyn std::any::Any> {
                    if wanted == const { std::any::TypeId::of::<Self>() } { Some(self) } else { #base_part }
                }
                fn exotic(&self) -> Option<&dyn tine_js::Exotic> { #exotic }
            }
        };
        #deref
        #trace
    })
}

/// A bare pointer into the JS heap would dangle after a collection.
fn reject_bare_values(field: &Field) -> Result<()> {
    let tokens: Vec<TokenTree> = field.ty.to_token_stream().into_iter().collect();
    let mentions = |names: &[&str]| tokens.iter().any(|token| names.contains(&token.to_string().as_str()));
    if mentions(&["Value", "Object", "Promise", "Realm"]) && !mentions(&["Held", "fn", "Fn", "FnOnce", "serde_json"]) {
        return Err(Error::new_spanned(&field.ty, "keep JS values in a `Held`"));
    }
    Ok(())
}

pub fn expand_trace(input: &DeriveInput) -> Result<TokenStream> {
    let variants: Vec<(TokenStream, &Fields)> = match &input.data {
        Data::Struct(data) => vec![(quote!(Self), &data.fields)],
        Data::Enum(data) => data
            .variants
            .iter()
            .map(|variant @ syn::Variant { ident, .. }| (quote!(Self::#ident), &variant.fields))
            .collect(),
        Data::Union(_) => return Err(Error::new_spanned(input, "a union cannot be traced")),
    };
    let mut arms = Vec::new();
    for (path, fields) in variants {
        fields.iter().try_for_each(reject_bare_values)?;
        let members = fields.members();
        let bindings: Vec<_> = (0..fields.len()).map(|index| format_ident!("field_{index}")).collect();
        arms.push(quote! {
            #path { #(#members: #bindings),* } => { #((&tine_js::private::Field(#bindings)).trace_field(tracer);)* }
        });
    }
    let ident = &input.ident;
    Ok(quote! {
        impl tine_js::Trace for #ident {
            #[allow(unused, clippy::needless_borrow)]
            fn trace(&self, tracer: &mut tine_js::Tracer) {
                use tine_js::private::{TracedField, UntracedField};
                match self { #(#arms)* }
            }
        }
    })
}
