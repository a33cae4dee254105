//! Encoding an instruction: its header, its operands and its effect on the context, in one method.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::scope::Scope;
use super::storage::{self, Locals};
use super::{numbers, pattern, rules};
use crate::model::{Set, Shape, Variant};

fn method_name(shape: &Shape) -> Ident {
    format_ident!("__opcodec_encode_{}", shape.0[0])
}

/// The body of the function that finds the method, given `__writer` and `__access`.
pub(super) fn entry(scope: &Scope) -> TokenStream {
    let arguments = quote!((self, __writer, __access, __number));
    let call = if numbers::is_tabled(scope.item) {
        let pointer = quote!(fn(&_, &mut __rt::Writer<'_, _>, __p::Access<'_, _>, _) -> _);
        let table = numbers::by_variant(scope, &pointer, |shape| {
            let name = method_name(shape);
            quote!(Self::#name)
        });
        quote!(#table[self.__opcodec_index() as __p::usize].0 #arguments)
    } else {
        let arms = scope.shapes().map(|(shape, _)| {
            let (pattern, name) = (scope.pattern(shape), method_name(shape));
            quote!(#pattern => Self::#name #arguments,)
        });
        quote!(match self { #(#arms)* })
    };
    let number =
        if scope.item.is_patterned { quote!(__p::Ok(0)) } else { numbers::number_of_self(scope) };
    quote! {
        let __cx = __access.get();
        let __number: __p::Result<__p::u64, __rt::Error> = { #number };
        let __number = __number?;
        #call
    }
}

/// A method for each shape. It takes the whole value, as its fields would not fit in registers.
pub(super) fn methods(scope: &Scope, set: &Set) -> TokenStream {
    let Scope { item, stream, context, .. } = scope;
    let inline = if numbers::is_tabled(item) { quote!(never) } else { quote!(always) };
    let header = if item.select.is_some() || item.is_patterned {
        quote!(__p::None)
    } else {
        quote!(__p::Some(__number))
    };
    let method = |(shape, variant): (&Shape, &Variant)| {
        let (name, pattern, format) = (method_name(shape), scope.pattern(shape), &set.format);
        let (fields, check) =
            (storage::encode_fields(scope, variant), check_fallback(scope, variant));
        let start = check.as_ref().map(|_| quote!(let __start = __writer.position();));
        let aligned = rules::at_start(variant, Locals::References).into_iter();
        let write = |widths| quote!(__p::write_words(__writer, __words, #widths)?);
        let held = item.is_patterned.then(|| pattern::write_forms(scope, shape, write)).into_iter();
        let skipped =
            item.is_patterned.then(|| quote!(let __skipped = __p::skipped_forms(__writer);));
        let update = storage::update(variant, Locals::References).into_iter();
        quote! {
            #[inline(#inline)]
            fn #name(
                &self,
                __writer: &mut __rt::Writer<'_, #stream>,
                mut __access: __p::Access<'_, #context>,
                __number: __p::u64,
            ) -> __p::Result<(), __rt::Error> {
                let (#pattern) = self else { __p::other_shape() };
                let __cx = __access.get();
                #start
                #skipped
                #(#aligned?;)*
                let __fits = __p::write_framed::<#format>(__writer, #header, #[inline(always)] |__writer| {
                    #(#held;)*
                    #fields
                    __p::Ok(())
                })?;
                #check
                #(if let (true, __p::Some(__cx)) = (__fits, __access.get_mut()) { #update })*
                __p::Ok(())
            }
        }
    };
    scope.shapes().map(method).collect()
}

fn check_fallback(scope: &Scope, variant: &Variant) -> Option<TokenStream> {
    let (ident, version) = (scope.ident, numbers::version(scope.item));
    let constants = scope.generics().const_params().map(|param| &param.ident);
    variant.fallback.then(|| {
        quote! {
            if __index_of(__number, #version) != __p::NO_VARIANT {
                __p::check_fallback(__writer, __start, __number, |__written| {
                    __p::reads_as_unknown::<#ident<#(#constants),*>>(__written, __cx)
                })?;
            }
        }
    })
}
