use heck::ToLowerCamelCase;
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{Error, FnArg, ImplItem, ImplItemFn, ItemImpl, LitStr, Meta, Path, Result, ReturnType, Type};

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Method,
    Getter,
    Setter,
    Constructor,
}

pub fn expand(options: TokenStream, mut block: ItemImpl) -> Result<TokenStream> {
    let owner = block.self_ty.to_token_stream();
    let mut holders: Vec<TokenStream> = Vec::new();
    syn::meta::parser(|option| match option.path.is_ident("on") {
        true => option.parse_nested_meta(|holder| {
            holders.push(Path::to_token_stream(&holder.path));
            Ok(())
        }),
        false => Err(option.error("expected `on(…)`")),
    })
    .parse2(options)?;
    if holders.is_empty() {
        holders.push(owner.clone());
    }

    let interface_name = holders[0].to_string();
    let members = block.items.iter_mut().map(|item| match item {
        ImplItem::Const(constant) => {
            let (ident, name) = (&constant.ident, constant.ident.to_string());
            Ok(quote!(members.constant(#name, #owner::#ident.into());))
        }
        ImplItem::Fn(function) => describe_function(function, &owner, &interface_name),
        other => Err(Error::new_spanned(other, "an interface holds constants and functions")),
    });
    let members = members.collect::<Result<Vec<_>>>()?;
    Ok(quote! {
        #[allow(clippy::wrong_self_convention, clippy::too_many_arguments, clippy::inherent_to_string)]
        #block
        const _: () = {
            fn describe(members: &mut tine_js::Members) { #(#members)* }
            #(tine_js::extend!(#holders, describe);)*
        };
    })
}

/// Removes the function's own attribute, and returns its role and its name in script.
fn take_role(function: &mut ImplItemFn) -> Result<(Role, String)> {
    let roles =
        [("method", Role::Method), ("get", Role::Getter), ("set", Role::Setter), ("constructor", Role::Constructor)];
    let (mut role, mut name) = (Role::Method, None);
    for (word, marked) in roles {
        let Some(index) = function.attrs.iter().position(|attribute| attribute.path().is_ident(word)) else { continue };
        role = marked;
        if let Meta::List(list) = function.attrs.remove(index).meta {
            name = Some(list.parse_args::<LitStr>()?.value());
        }
    }
    let ident = function.sig.ident.unraw().to_string();
    let stem = if role == Role::Setter { ident.strip_prefix("set_").unwrap_or(&ident) } else { &ident };
    Ok((role, name.unwrap_or_else(|| stem.to_lower_camel_case())))
}

/// The generated code stands outside the `impl` block, where `Self` means something else.
fn replace_self(tokens: TokenStream, owner: &TokenStream) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => owner.clone(),
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), replace_self(group.stream(), owner)).into_token_stream()
        }
        other => other.into(),
    };
    tokens.into_iter().map(replace).collect()
}

fn last_name(ty: &Type) -> Option<String> {
    match ty {
        Type::Path(path) => path.path.segments.last().map(|segment| segment.ident.to_string()),
        Type::Reference(reference) => last_name(&reference.elem),
        _ => None,
    }
}

#[derive(Default)]
struct Parameters {
    receiver: Option<TokenStream>,
    conversions: Vec<TokenStream>,
    /// The types that JS arguments convert to.
    types: Vec<TokenStream>,
    passed: Vec<TokenStream>,
}

fn read_parameters(function: &ImplItemFn, owner: &TokenStream) -> Parameters {
    let mut parameters = Parameters::default();
    for input in &function.sig.inputs {
        let passed = match input {
            FnArg::Receiver(_) => {
                parameters.receiver = Some(quote!(let this = call.this::<#owner>()?;));
                quote!(&this)
            }
            FnArg::Typed(typed) if typed.pat.to_token_stream().to_string() == "this" => {
                parameters.receiver = Some(quote!(let this = call.this()?;));
                quote!(this)
            }
            FnArg::Typed(typed) => match last_name(&typed.ty).as_deref() {
                Some("Realm") => quote!(call.realm()),
                Some("Call") => quote!(call),
                name => {
                    let (index, is_str) = (parameters.types.len(), name == Some("str"));
                    let ty = if is_str { quote!(String) } else { replace_self(typed.ty.to_token_stream(), owner) };
                    let argument = format_ident!("argument_{index}");
                    parameters.conversions.push(quote!(let #argument = call.convert::<#ty>(#index)?;));
                    parameters.types.push(ty);
                    if is_str { quote!(&#argument) } else { quote!(#argument) }
                }
            },
        };
        parameters.passed.push(passed);
    }
    parameters
}

fn describe_function(function: &mut ImplItemFn, owner: &TokenStream, interface: &str) -> Result<TokenStream> {
    let (role, name) = take_role(function)?;
    let Parameters { receiver, conversions, types, passed } = read_parameters(function, owner);
    let ident = &function.sig.ident;
    let (is_fallible, output) = match &function.sig.output {
        ReturnType::Type(_, ty) => (last_name(ty).as_deref() == Some("Result"), ty.to_token_stream().to_string()),
        ReturnType::Default => (false, String::new()),
    };
    let rejects = output == "Promise" || output == "Result < Promise >";
    let question = is_fallible.then(|| quote!(?));
    let result = quote!(#owner::#ident(#(#passed),*) #question);
    let (context, result) = match role {
        Role::Constructor => (
            format!("Failed to construct '{interface}': "),
            quote!(tine_js::private::Constructed::finish(#result, call)),
        ),
        _ => {
            let context = match role {
                Role::Getter => format!("Failed to read the '{name}' property from '{interface}': "),
                Role::Setter => format!("Failed to set the '{name}' property on '{interface}': "),
                _ => format!("Failed to execute '{name}' on '{interface}': "),
            };
            (context, quote!(Ok(tine_js::ToJs::to_js(#result, call.realm()))))
        }
    };
    let length = match role {
        Role::Setter => quote!(1),
        _ => quote!(tine_js::private::required_count(&[#(<#types as tine_js::FromJs>::OPTIONAL),*])),
    };
    let require = (!types.is_empty()).then(|| quote!(call.require(Self::LENGTH)?;));
    let is_static = receiver.is_none();
    let raw = quote!(tine_js::private::RawFn::of::<Member>());
    let register = match role {
        Role::Constructor => quote!(members.raw_constructor(#raw)),
        Role::Method => quote!(members.raw_method(#name, #is_static, #raw)),
        Role::Getter => quote!(members.raw_getter(#name, #is_static, #raw)),
        Role::Setter => quote!(members.raw_setter(#name, #is_static, #raw)),
    };
    Ok(quote! {{
        struct Member;
        impl tine_js::private::HostFn for Member {
            const CONTEXT: &'static str = #context;
            const LENGTH: usize = #length;
            const REJECTS: bool = #rejects;
            #[allow(clippy::unit_arg, clippy::let_and_return)]
            fn call(call: &tine_js::Call) -> tine_js::Result<tine_js::Value> {
                #receiver
                #require
                #(#conversions)*
                let result = #result;
                result
            }
        }
        #register;
    }})
}
