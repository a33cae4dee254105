//! The trait with a handler for each variant, and the step that the interpreter's loop repeats.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use super::decode::fields_method;
use super::scope::{Header, Scope, literal, locals};
use super::visitor::{distinct, lints, parameter};
use super::{numbers, pattern};
use crate::model::{Set, Shape};

pub(super) fn declare(scope: &Scope, set: &Set) -> Option<TokenStream> {
    let name = set.handler.as_ref()?;
    let (visibility, runtime) = (&scope.item.source.vis, &scope.item.runtime);
    let (generics, lints) = (scope.generics(), lints());
    let bounds = &generics.where_clause;
    let doc = format!(
        "A handler for each variant of `{}`, which `Interpret` calls.",
        scope.ident.unraw()
    );
    let methods = distinct(scope).map(|variant| {
        let names = variant.fields.iter().map(parameter);
        let types = variant.fields.iter().map(|field| field.ty);
        let (name, doc) = (variant.verb(), format!("Runs `{}`.", variant.name));
        quote! {
            #[doc = #doc]
            fn #name(&mut self, _: #runtime::Place, #(#names: #types),*)
                -> #runtime::__private::Result<#runtime::Flow<Self::Output>, Self::Error>;
        }
    });
    Some(quote! {
        #[doc = #doc]
        #lints
        #visibility trait #name #generics #bounds {
            /// What a handler stops with.
            type Output;
            /// What a handler fails with.
            type Error;

            #(#methods)*
        }
    })
}

/// The `Interpret` impl around the body of `__step`.
pub(super) fn with_body(scope: &Scope, set: &Set, body: &TokenStream) -> Option<TokenStream> {
    let Scope { ty, input, stream, context, .. } = scope;
    let (name, arguments) = (set.handler.as_ref()?, scope.generics().split_for_impl().1);
    let Header { params, bounds } = scope.codec_header(&[quote!(__H: #name #arguments)]);
    Some(quote! {
        #[automatically_derived]
        impl #params __rt::Interpret<#input, __H> for #ty #bounds {
            type Output = __H::Output;
            type Error = __H::Error;

            #[inline(always)]
            fn __step(
                __reader: &mut __rt::Reader<#input, #stream>,
                mut __access: __p::Access<'_, #context>,
                __handlers: &mut __H,
                __fault: &mut __p::Fault,
            ) -> __p::Option<__p::Result<__rt::Flow<__H::Output>, __H::Error>> { #body }
        }
    })
}

pub(super) fn step(scope: &Scope, set: &Set) -> TokenStream {
    if set.handler.is_none() {
        return TokenStream::new();
    }
    if scope.item.is_patterned {
        return step_by_pattern(scope);
    }
    let (format, version) = (&set.format, numbers::version(scope.item));
    let known = scope.shapes().filter(|(_, variant)| !variant.unknown);
    let arms = known.flat_map(|(shape, _)| {
        shape.0.iter().map(move |&index| {
            let (pattern, call) = (literal(index), call(scope, shape, index, None));
            quote!(#pattern => #call)
        })
    });
    let catch_all = scope.item.catch_all().map(|(index, _)| {
        let call = call(scope, &Shape(vec![index]), index, None);
        quote!(if __p::reads_as_unknown::<Self>(*__reader, __access.get()) { #call })
    });
    quote! {
        let (__start, __cx) = (__reader.position(), __access.get());
        match __index_of(__p::Frame::<#format>::peek(__reader).ok()?, #version) {
            #(#arms)*
            _ => {}
        }
        #catch_all
        __p::None
    }
}

fn step_by_pattern(scope: &Scope) -> TokenStream {
    let arms =
        pattern::arms(scope.item).enumerate().flat_map(|(arm, pattern::Arm { shape, form })| {
            shape.0.iter().map(move |&index| {
                let guard =
                    scope.item.variants[index].unknown.then(|| quote!(if !__reader.is_strict()));
                let (id, call) = (pattern::id(arm, index), call(scope, shape, index, Some(form)));
                quote!(#id #guard => #call)
            })
        });
    let id = pattern::find(scope);
    quote! {
        let (__start, __cx) = (__reader.position(), __access.get());
        match #id { #(#arms)* _ => {} }
        __p::None
    }
}

fn call(scope: &Scope, shape: &Shape, index: usize, form: Option<usize>) -> TokenStream {
    let form = form.map(literal);
    let variant = &scope.item.variants[index];
    let (fields, locals, handler) = (fields_method(shape), locals(variant), variant.verb());
    quote! {
        if let __p::Some((#(#locals,)*)) = Self::#fields(__reader, &mut __access, __fault, #form) {
            let __place = __rt::Place::new(__start, __reader.position());
            return __p::Some(__H::#handler(__handlers, __place, #(#locals),*));
        }
    }
}
