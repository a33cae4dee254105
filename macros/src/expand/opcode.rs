//! The fieldless enum of a set's opcodes.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;

use super::scope::{Scope, literal};
use crate::model::{Set, Variant};

fn known<'a>(scope: &'a Scope) -> impl Iterator<Item = &'a Variant<'a>> {
    scope.item.variants.iter().filter(|variant| !variant.unknown)
}

/// Each opcode's base and number, if versions do not change it and it is free of mistakes.
fn discriminants(scope: &Scope) -> Option<Vec<(Option<usize>, u64)>> {
    let number =
        |variant: &Variant| variant.encodings.first().map(|it| (it.base, *it.codes.start()));
    let numbers: Vec<_> = known(scope).map(number).collect::<Option<_>>()?;
    let distinct: std::collections::HashSet<_> = numbers.iter().collect();
    let is_distinct = distinct.len() == numbers.len() && !shares_numbers(scope);
    (!scope.item.is_versioned() && is_distinct).then_some(numbers)
}

/// Whether a variant that stores no number has been counted to that of another.
fn shares_numbers(scope: &Scope) -> bool {
    !scope.item.yielded_numbers().is_empty()
}

pub(super) fn declare(scope: &Scope, set: &Set) -> TokenStream {
    let numbers = discriminants(scope).unwrap_or_default();
    let names_constants = scope.item.names_constants();
    let bound = |&(_, number): &(_, u64)| if names_constants { u64::MAX } else { number };
    let repr = numbers.iter().map(bound).max().map(|largest| {
        let bits = (u64::BITS - largest.leading_zeros()).next_power_of_two().max(8);
        let repr = format_ident!("u{bits}");
        quote!(#[repr(#repr)])
    });
    let indexed = scope.item.variants.iter().enumerate().filter(|(_, variant)| !variant.unknown);
    let variants = indexed.enumerate().map(|(place, (index, Variant { ident, name, .. }))| {
        let doc = format!("The opcode of `{name}`.");
        let (opcodes, index) = (&set.opcodes, literal(index));
        let number = numbers.get(place).into_iter().map(|&(_, number)| {
            let number = Literal::u64_unsuffixed(number);
            if names_constants { quote!(#opcodes::__discriminant(#index)) } else { quote!(#number) }
        });
        quote!(#[doc = #doc] #ident #(= #number)*)
    });
    let (visibility, name, runtime) = (&scope.item.source.vis, &set.opcodes, &scope.item.runtime);
    let doc = format!("The opcodes of `{}`.", scope.ident.unraw());
    let non_exhaustive =
        scope.item.source.attrs.iter().filter(|each| each.path().is_ident("non_exhaustive"));
    quote! {
        #[doc = #doc]
        #[derive(
            #runtime::__private::Clone, #runtime::__private::Copy, #runtime::__private::PartialEq,
            #runtime::__private::Eq, #runtime::__private::Hash,
        )]
        #[allow(dead_code, nonstandard_style, unreachable_pub, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        #(#non_exhaustive)*
        #repr
        #visibility enum #name { #(#variants,)* }
    }
}

/// The type that `Instruction::opcode` returns, with `private` as the path of the hidden helpers.
pub(super) fn of_instruction(scope: &Scope, set: &Set, private: &TokenStream) -> TokenStream {
    let name = &set.opcodes;
    if scope.item.catch_all().is_some() { quote!(#private::Option<#name>) } else { quote!(#name) }
}

/// What `Instruction::opcode` returns for the variant at `__index`.
pub(super) fn of_index(scope: &Scope, set: &Set) -> TokenStream {
    let name = &set.opcodes;
    match scope.item.catch_all() {
        Some(_) => quote!(#name::__from_index(__index)),
        None => quote!(__OPCODES[__index as __p::usize]),
    }
}

pub(super) fn implement(scope: &Scope, set: &Set) -> TokenStream {
    let name = &set.opcodes;
    let idents = known(scope).map(|variant| variant.ident);
    let names = scope.item.variants.iter().map(|variant| &variant.name);
    let aliases = scope.item.variants.iter().enumerate().flat_map(|(index, variant)| {
        variant.aliases.iter().map(move |alias| quote!((#alias, #index)))
    });
    let gap = scope.item.catch_all().map_or(u16::MAX.into(), |(index, _)| index);
    let (gap, numbers) = (literal(gap), number_conversions(scope));
    let index = match discriminants(scope) {
        _ if known(scope).next().is_none() => quote!(match self {}),
        Some(_) => quote!(__index_of(self as __p::u64, 0)),
        None => quote!(self as __p::u16 + (self as __p::u16 >= #gap) as __p::u16),
    };
    // Equal discriminants would add an error of the compiler's to that of the conflict.
    let discriminant = scope.item.names_constants().then(|| {
        quote! {
            const fn __discriminant(__index: __p::u16) -> __p::u64 {
                match (&__CONFLICT, __number_of(__index, 0)) {
                    (__p::None, __p::Some(__number)) => __number,
                    _ => __index as __p::u64,
                }
            }
        }
    });
    quote! {
        const __NAMES: &[&__p::str] = &[#(#names),*];
        // A variant named `ALL` would hide the associated constant.
        const __OPCODES: &[#name] = &[#(#name::#idents),*];

        impl #name {
            /// Every opcode, in the order of declaration.
            pub const ALL: &'static [Self] = __OPCODES;

            /// The instruction's name in text.
            pub const fn name(self) -> &'static __p::str {
                __NAMES[self.__index() as __p::usize]
            }

            /// The opcode that has this name or alias.
            pub fn from_name(name: &__p::str) -> __p::Option<Self> {
                Self::__from_index(__p::find_name(__NAMES, &[#(#aliases),*], name)? as __p::u16)
            }

            #numbers
            #discriminant

            #[inline]
            const fn __index(self) -> __p::u16 { #index }

            #[inline]
            const fn __from_index(__index: __p::u16) -> __p::Option<Self> {
                match __index {
                    __p::NO_VARIANT | #gap => __p::None,
                    _ => __p::Some(__OPCODES[(__index - (__index > #gap) as __p::u16) as __p::usize]),
                }
            }
        }

        #[automatically_derived]
        impl __p::fmt::Display for #name {
            fn fmt(&self, __out: &mut __p::fmt::Formatter<'_>) -> __p::fmt::Result {
                __out.pad(self.name())
            }
        }

        #[automatically_derived]
        impl __p::fmt::Debug for #name {
            fn fmt(&self, __out: &mut __p::fmt::Formatter<'_>) -> __p::fmt::Result {
                __out.pad(self.name())
            }
        }
    }
}

fn number_conversions(scope: &Scope) -> TokenStream {
    if scope.item.is_versioned() {
        return quote! {
            /// The number in this `version`, if the opcode exists there. Of a range, it is the first.
            pub const fn number_in(self, version: __p::u32) -> __p::Option<__p::u64> {
                __number_of(self.__index(), version)
            }

            /// The opcode that `number` decodes as in this `version`.
            pub const fn from_number_in(number: __p::u64, version: __p::u32) -> __p::Option<Self> {
                Self::__from_index(__index_of(number, version))
            }
        };
    }
    let number = if shares_numbers(scope) {
        quote!(match __number_of(self.__index(), 0) {
            __p::Some(__number) => __number,
            __p::None => 0,
        })
    } else if known(scope).next().is_some() {
        quote!(self as __p::u64)
    } else {
        quote!(match self {})
    };
    quote! {
        /// The number that is written. Of a range, it is the first.
        pub const fn number(self) -> __p::u64 { #number }

        /// The opcode that `number` decodes as.
        pub const fn from_number(number: __p::u64) -> __p::Option<Self> {
            Self::__from_index(__index_of(number, 0))
        }
    }
}
