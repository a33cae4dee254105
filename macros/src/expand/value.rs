//! `Value` and `Reborrow`: showing a value to a visitor, and rebuilding it from a recording of that.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::GenericParam;

use super::scope::{Header, Scope, header, literal, local, locals};
use super::storage::{Run, by_runs};
use super::{mask, select};
use crate::model::{Arm, Case, Class, Field, Link, Source, Variant};

pub(super) fn implement(scope: &Scope) -> TokenStream {
    let (Header { params, bounds }, ty) = (scope.value_header(), &scope.ty);
    let (kinds, visit) = (field_kinds(scope), visit(scope));
    let reborrow = reborrow(scope, rebuild(scope), unpack(scope));
    let paths = scope.item.variants.iter().map(|variant| scope.path(variant));
    let numbers = (0..scope.item.variants.len()).map(literal);
    quote! {
        impl #params #ty #bounds {
            #[inline(always)]
            fn __opcodec_index(&self) -> __p::u16 {
                match self { #(#paths { .. } => #numbers,)* }
            }
        }

        #[automatically_derived]
        impl #params __rt::Value for #ty #bounds {
            const KIND: __rt::schema::Kind = {
                #(let _ = #kinds;)*
                __rt::schema::Kind::Derived(Self::__OPCODEC_SCHEMA)
            };

            #[inline]
            fn visit<__V: __rt::OperandVisitor>(&self, __visitor: &mut __V) -> __p::Result<(), __V::Error> {
                #visit
            }
        }

        #reborrow
    }
}

/// Types that hold each other could nest without limit. Naming these makes that a cycle of constants.
fn field_kinds(scope: &Scope) -> Vec<TokenStream> {
    let mut seen = HashSet::new();
    let fields = scope.shapes().flat_map(|(_, variant)| &variant.fields);
    fields.map(|field| scope.kind(field)).filter(|kind| seen.insert(kind.to_string())).collect()
}

/// Whether a field is shown by itself, and not as one of a mask's bits.
fn is_shown(scope: &Scope, field: &Field) -> bool {
    !matches!(scope.item.class, Class::Mask { .. }) || matches!(field.source, Source::Stream(_))
}

fn visit(scope: &Scope) -> TokenStream {
    let item = scope.item;
    let own_text = (item.own_display && !matches!(item.class, Class::Instructions(_))).then(|| {
        quote!(if __V::own_text(__visitor, self)? {
            return __p::Ok(());
        })
    });
    let arms =
        scope.shapes().filter(|(_, variant)| !variant.fields.is_empty()).map(|(shape, variant)| {
            let flags = matches!(item.class, Class::Mask { .. }).then(|| {
                let bits = mask::visited_bits(variant);
                quote!(__V::flags(__visitor, __schema, #bits)?;)
            });
            let fields = visit_fields(scope, variant);
            let pattern = scope.pattern(shape);
            quote!(#pattern => { #flags #fields })
        });
    let no_flags = (matches!(item.class, Class::Mask { .. }) && item.variants[0].fields.is_empty())
        .then(|| quote!(__V::flags(__visitor, __schema, 0)?;));
    quote! {
        #own_text
        let (__schema, __index) = (Self::__OPCODEC_SCHEMA, self.__opcodec_index() as __p::usize);
        let __variant = __p::variant_at(__schema, __index);
        __V::enter(__visitor, __schema, __index)?;
        match self { #(#arms)* _ => { #no_flags } }
        __V::leave(__visitor, __schema)
    }
}

fn visit_fields(scope: &Scope, variant: &Variant) -> TokenStream {
    let single = |index, field: &Field| {
        let (name, ty, index) = (local(index), scope.field_type(field.ty), literal(index));
        let is_side_table = matches!(field.link, Some(Link::Within(_)));
        let method = if is_side_table { quote!(side_table) } else { quote!(field) };
        let shown =
            quote!(__V::#method::<#ty>(__visitor, __p::field_at(__variant, #index), #name)?;);
        if is_shown(scope, field) { shown } else { TokenStream::new() }
    };
    by_runs(
        scope,
        &variant.fields,
        single,
        |Run { ty, first, locals }| quote!(__p::visit_run::<#ty, _, _>(#locals, __visitor, __variant, #first)?;),
    )
}

fn rebuild(scope: &Scope) -> TokenStream {
    let arms = scope.shapes().map(|(shape, variant)| {
        let cases = shape.0.iter().map(|&variant| Case { number: variant, variant });
        let arm = Arm { shape, form: 0, cases: cases.collect() };
        let (cases, fields) = (select::cases(&arm), rebuild_fields(scope, variant));
        let value = select::choose(scope.item, &arm, |variant| scope.with_locals(variant));
        quote!(#cases => { #fields __p::Some(#value) })
    });
    quote! {
        let __case = __stored.unsigned()?;
        match __case { #(#arms)* _ => __p::None }
    }
}

fn rebuild_fields(scope: &Scope, variant: &Variant) -> TokenStream {
    let is_mask = matches!(scope.item.class, Class::Mask { .. });
    let bits = is_mask.then(|| quote!(let __bits = __stored.unsigned()?;));
    let single = |index, field: &Field| {
        let (name, ty, known) =
            (local(index), scope.field_type(field.ty), mask::known_bits(variant));
        let value = match field.bit {
            _ if is_shown(scope, field) => quote!(<#ty as __rt::Reborrow>::__rebuild(__stored)?),
            Some(bit) => quote!(__bits >> #bit & 1 != 0),
            None => quote!(__p::field_from((__bits & !#known) as __p::i128).ok()?),
        };
        quote!(let #name = #value;)
    };
    let run =
        |Run { ty, locals, .. }: Run| quote!(let #locals = __p::rebuild_run::<#ty, _>(__stored)?;);
    let fields = by_runs(scope, &variant.fields, single, run);
    quote!(#bits #fields)
}

/// The items with which a list reads a group of integers.
fn unpack(scope: &Scope) -> Option<TokenStream> {
    let group = scope.item.plain_group()?;
    let (locals, value) = (locals(group), scope.with_locals(group));
    let types: Vec<_> = group.fields.iter().map(|field| scope.field_type(field.ty)).collect();
    Some(quote! {
        const __PACKED_BYTES: __p::u64 = __p::plain_units(&[#(<#types as __rt::Reborrow>::__PACKED_BYTES),*]);

        #[inline(always)]
        fn __unpack<'__x>(__bytes: &mut &[__p::u8]) -> __p::Option<<Self as __rt::Reborrow>::At<'__x>> {
            #(let #locals = <#types as __rt::Reborrow>::__unpack(__bytes)?;)*
            __p::Some(#value)
        }
    })
}

/// The `Reborrow` impl around the body of `__rebuild`.
pub(super) fn reborrow(
    scope: &Scope,
    rebuild: TokenStream,
    unpack: Option<TokenStream>,
) -> TokenStream {
    let generics = scope.generics();
    let arguments = generics.params.iter().map(|param| match param {
        GenericParam::Lifetime(_) => quote!('__x),
        GenericParam::Type(syn::TypeParam { ident, .. })
        | GenericParam::Const(syn::ConstParam { ident, .. }) => quote!(#ident),
    });
    let borrows_nothing = generics.type_params().map(|syn::TypeParam { ident, .. }| {
        quote!(#ident: 'static + for<'__y> __rt::Reborrow<At<'__y> = #ident>)
    });
    let Header { params, bounds } = header(generics.clone(), borrows_nothing.collect());
    let Scope { ident, ty, .. } = scope;
    quote! {
        #[automatically_derived]
        impl #params __rt::Reborrow for #ty #bounds {
            type At<'__x> = #ident<#(#arguments),*>;

            #[inline]
            fn __rebuild<'__x>(__stored: &mut __p::Stored<'__x>) -> __p::Option<<Self as __rt::Reborrow>::At<'__x>> {
                #rebuild
            }

            #unpack
        }
    }
}
