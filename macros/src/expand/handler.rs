//! The trait with a handler for each variant, and the steps that call them.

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
        let (name, doc) = (variant.handler_method(), format!("Runs `{}`.", variant.name));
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

/// The bodies of `__find_step` and `__handle`. A case is a variant's index, or a pattern's id.
#[derive(Default)]
pub(super) struct Steps {
    pub(super) find: TokenStream,
    pub(super) handle: TokenStream,
}

/// The `Interpret` impl around its bodies.
pub(super) fn with_body(scope: &Scope, set: &Set, steps: Steps) -> Option<TokenStream> {
    let Steps { find, handle } = steps;
    let Scope { ty, input, stream, context, .. } = scope;
    let (name, arguments) = (set.handler.as_ref()?, scope.generics().split_for_impl().1);
    let Header { params, bounds } = scope.codec_header(&[quote!(__H: #name #arguments)]);
    // A copy of a decision tree in each step would grow with the square of the set.
    let inline =
        if scope.item.is_patterned { quote!(#[inline]) } else { quote!(#[inline(always)]) };
    Some(quote! {
        #[automatically_derived]
        impl #params __rt::Interpret<#input, __H> for #ty #bounds {
            type Output = __H::Output;
            type Error = __H::Error;

            #inline
            fn __find_step(
                __reader: &__rt::Reader<#input, #stream>,
                __cx: &#context,
            ) -> __p::Option<__p::Step<#input, Self, __H>> { #find }

            #[inline(always)]
            fn __handle<const __CASE: __p::u32>(
                __reader: &mut __rt::Reader<#input, #stream>,
                mut __access: __p::Access<'_, #context>,
                __handlers: &mut __H,
                __fault: &mut __p::Fault,
            ) -> __p::Option<__p::Result<__rt::Flow<__H::Output>, __H::Error>> { #handle }
        }
    })
}

pub(super) fn steps(scope: &Scope, set: &Set) -> Steps {
    if set.handler.is_none() {
        return Steps::default();
    }
    let (find, arms) =
        if scope.item.is_patterned { by_pattern(scope) } else { by_number(scope, set) };
    let handle = quote! {
        let __start = __reader.position();
        match __CASE { #arms _ => {} }
        __p::None
    };
    Steps { find, handle }
}

fn by_number(scope: &Scope, set: &Set) -> (TokenStream, TokenStream) {
    let (item, input, format) = (scope.item, &scope.input, &set.format);
    let known = scope.shapes().filter(|(_, variant)| !variant.unknown);
    let arms = known.flat_map(|(shape, _)| {
        shape.0.iter().map(move |&index| {
            let (case, call) = (literal(index), call(scope, shape, index, None));
            quote!(#case => #call)
        })
    });
    let catch_all = item.catch_all().map(|(index, _)| {
        let call = call(scope, &Shape(vec![index]), index, None);
        quote!(__p::OTHER_CASE if __p::reads_as_unknown::<Self>(*__reader, __access.get()) => #call)
    });
    let (count, cases) = (item.variants.len(), (0..item.variants.len()).map(literal));
    let steps = quote!(let __steps: [__p::Step<#input, Self, __H>; #count] = [#(__p::step::<_, _, #cases>),*];);
    let mut encodings = item.variants.iter().flat_map(|variant| &variant.encodings);
    let (table, place) = if encodings.all(|it| it.is_permanent() && *it.codes.end() < 256) {
        // An opcode of one byte then needs no bounds check.
        let by_opcode = quote! {
            let (mut __table, mut __number) = ([__p::other_step as _; 256], 0);
            while __number < 256 {
                let __index = __index_of(__number as __p::u64, 0) as __p::usize;
                if __index < #count { __table[__number] = __steps[__index]; }
                __number += 1;
            }
            __table
        };
        (by_opcode, quote!(if __number < 256 { __number as __p::usize } else { 256 }))
    } else {
        let version = numbers::version(item);
        (quote!(__steps), quote!(__index_of(__number, #version) as __p::usize))
    };
    let find = quote! {
        let __table: &[__p::Step<#input, Self, __H>] = &const { #steps #table };
        let __number = __p::OpenInstruction::<#format>::peek(__reader).ok()?;
        __table.get(#place).copied()
    };
    (find, quote!(#(#arms)* #catch_all))
}

fn by_pattern(scope: &Scope) -> (TokenStream, TokenStream) {
    let (mut steps, mut arms) = (TokenStream::new(), TokenStream::new());
    for (arm, pattern::Arm { shape, form }) in pattern::arms(scope.item).enumerate() {
        for &index in &shape.0 {
            let guard =
                scope.item.variants[index].unknown.then(|| quote!(if !__reader.is_strict()));
            let (id, call) = (pattern::id(arm, index), call(scope, shape, index, Some(form)));
            steps.extend(quote!(#id => __p::step::<_, _, #id>,));
            arms.extend(quote!(#id #guard => #call));
        }
    }
    let id = pattern::find(scope);
    (quote!(__p::Some(match #id { #steps _ => return __p::None })), arms)
}

fn call(scope: &Scope, shape: &Shape, index: usize, form: Option<usize>) -> TokenStream {
    let form = form.map(literal);
    let variant = &scope.item.variants[index];
    let (fields, locals, handler) =
        (fields_method(shape), locals(variant), variant.handler_method());
    quote! {
        if let __p::Some((#(#locals,)*)) = Self::#fields(__reader, &mut __access, __fault, #form) {
            let __place = __rt::Place::new(__start, __reader.position());
            return __p::Some(__H::#handler(__handlers, __place, #(#locals),*));
        }
    }
}
