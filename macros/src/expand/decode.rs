//! Decoding an instruction, either into the enum or into a visitor's method.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::numbers;
use super::scope::{Scope, indices, literal, locals};
use super::storage::{self, Locals};
use super::visitor;
use crate::model::{Set, Shape, Variant};

/// Where the decoded fields go.
pub(super) struct Sink<'a> {
    scope: &'a Scope<'a>,
    set: &'a Set,
    to_visitor: bool,
}

impl<'a> Sink<'a> {
    pub(super) fn value(scope: &'a Scope, set: &'a Set) -> Self {
        Self { scope, set, to_visitor: false }
    }

    pub(super) fn visitor(scope: &'a Scope, set: &'a Set) -> Self {
        Self { scope, set, to_visitor: true }
    }

    fn name(&self, suffix: impl std::fmt::Display) -> Ident {
        format_ident!("__opcodec_{}_{suffix}", if self.to_visitor { "dispatch" } else { "decode" })
    }

    fn call(&self, name: &Ident, index: TokenStream, fault: Option<TokenStream>) -> TokenStream {
        let visitor = self.to_visitor.then(|| quote!(__visitor,));
        quote!(Self::#name(__reader, __access, #index, #visitor #fault))
    }

    fn signature(&self, name: &Ident, fault: Option<TokenStream>) -> TokenStream {
        let Scope { input, stream, context, .. } = self.scope;
        let (generics, visitor, output) = if self.to_visitor {
            let visitor = visitor::bound(self.scope, self.set);
            (quote!(<__V: #visitor>), quote!(__visitor: &mut __V,), quote!(__V::Output))
        } else {
            (TokenStream::new(), TokenStream::new(), quote!(Self))
        };
        quote! {
            fn #name #generics(
                __reader: &mut __rt::Reader<#input, #stream>,
                mut __access: __p::Access<'_, #context>,
                __index: __p::u16,
                #visitor
                #fault
            ) -> __p::Result<#output, __rt::Error>
        }
    }

    fn deliver(&self, variant: &Variant) -> TokenStream {
        if !self.to_visitor {
            return self.scope.with_locals(variant);
        }
        let (method, locals) = (variant.method(), locals(variant));
        quote!(__V::#method(__visitor, #(#locals),*))
    }

    fn call_catch_all(&self) -> Option<TokenStream> {
        let (index, _) = self.scope.item.catch_all()?;
        let literal = literal(index);
        Some(self.call(&self.name(index), quote!(#literal), None))
    }

    /// The body of the function that finds the variant, given `__reader` and `__access`.
    pub(super) fn entry(&self) -> TokenStream {
        let Self { scope, set: Set { format, .. }, .. } = self;
        let item = scope.item;
        let peek = quote!(__p::Frame::<#format>::peek(__reader));
        let (number, version) =
            (item.select.as_ref().map_or(peek, numbers::selected), numbers::version(item));
        let arms = scope
            .shapes()
            .filter(|(_, variant)| !variant.unknown)
            .map(|(shape, _)| self.arms(shape));
        let catch_all = self.call_catch_all().into_iter();
        quote! {
            let __cx = __access.get();
            let __number = #number?;
            let __index = __index_of(__number, #version);
            match __index {
                #(#arms)*
                #(_ if !__reader.is_strict() => #catch_all,)*
                _ => __p::Err(__p::unknown_opcode::<Self>(__reader, __number)),
            }
        }
    }

    fn arms(&self, shape: &Shape) -> TokenStream {
        let name = self.name(shape.0[0]);
        let arm = |pattern: TokenStream, index| {
            let call = self.call(&name, index, None);
            quote!(#pattern => #call,)
        };
        if numbers::is_large(self.scope.item) {
            return arm(indices(shape), quote!(__index));
        }
        shape
            .0
            .iter()
            .copied()
            .map(literal)
            .map(|index| arm(quote!(#index), quote!(#index)))
            .collect()
    }

    /// A method for each shape, and one for their errors. Each builds its result in place.
    pub(super) fn methods(&self) -> TokenStream {
        let inline =
            if numbers::is_large(self.scope.item) { quote!(never) } else { quote!(always) };
        let recover = self.name("recover");
        let locate = quote!(__p::Err(__p::locate::<Self>(__reader, __index, &__fault)));
        let shapes = self.scope.shapes().map(|(shape, variant)| {
            let signature = self.signature(&self.name(shape.0[0]), None);
            let (fields, locals) = (fields_method(shape), locals(variant));
            let result = self.scope.by_index(shape, |variant| self.deliver(variant));
            let recover = self.call(&recover, quote!(__index), Some(quote!(&__fault)));
            let failure = if variant.unknown { &locate } else { &recover };
            quote! {
                #[inline(#inline)]
                #signature {
                    let mut __fault = __p::None;
                    match Self::#fields(__reader, &mut __access, &mut __fault) {
                        __p::Some((#(#locals,)*)) => __p::Ok(#result),
                        __p::None => #failure,
                    }
                }
            }
        });
        let falls_back = self.scope.item.catch_all().is_some_and(|(_, variant)| variant.fallback);
        let fallback = self.call_catch_all().filter(|_| falls_back).into_iter();
        let signature = self.signature(&recover, Some(quote!(__fault: &__p::Fault)));
        quote! {
            #(#shapes)*

            #[cold]
            #[inline(never)]
            #signature {
                #(if __p::falls_back::<Self>(__reader, __access.get(), __fault) { return #fallback; })*
                #locate
            }
        }
    }
}

pub(super) fn fields_method(shape: &Shape) -> Ident {
    format_ident!("__opcodec_fields_{}", shape.0[0])
}

/// A method for each shape that reads a whole instruction and gives its fields as a tuple.
pub(super) fn field_readers(scope: &Scope, set: &Set) -> TokenStream {
    let Scope { input, stream, context, .. } = scope;
    let format = &set.format;
    let open = match scope.item.select {
        Some(_) => quote!(__p::Frame::<#format>::without_header(__reader)),
        None => quote!(__p::Frame::<#format>::open(__reader)?),
    };
    let inline =
        if numbers::is_large(scope.item) { quote!(#[inline]) } else { quote!(#[inline(always)]) };
    let method = |(shape, variant): (&Shape, &Variant)| {
        let (name, locals) = (fields_method(shape), locals(variant));
        let types = variant.fields.iter().map(|field| field.ty);
        let fields = storage::decode_fields(scope, variant);
        let update = storage::update(variant, Locals::Values).into_iter();
        quote! {
            #inline
            fn #name(
                __reader: &mut __rt::Reader<#input, #stream>,
                __access: &mut __p::Access<'_, #context>,
                __fault: &mut __p::Fault,
            ) -> __p::Option<(#(#types,)*)> {
                let mut __frame = #open;
                let (__number, __operands, __cx) = (__frame.opcode, &mut __frame.operands, __access.get());
                #fields
                if !__frame.close(__reader, __fault) { return __p::None; }
                #(if let __p::Some(__cx) = __access.get_mut() { #update })*
                __p::Some((#(#locals,)*))
            }
        }
    };
    scope.shapes().map(method).collect()
}
