//! Finding the case of the input. Every decoder starts here, whatever its selector is.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::scope::{Scope, literal};
use super::{numbers, pattern};
use crate::model::{Arm, Item, NO_CASE, Selector, Set, Variant};

/// The functions `__case_of`, from a key and a version, and `__variant_of`, from a case.
pub(super) fn functions(item: &Item) -> TokenStream {
    let case_of = match item.selector {
        Selector::Patterns => pattern::case_of(item),
        _ => quote!(__index_of(__key, __version)),
    };
    let cases = item.arms().into_iter().filter(|arm| arm.form > 0).flat_map(|arm| arm.cases);
    let (numbers, variants): (Vec<_>, Vec<_>) =
        cases.map(|case| (literal(case.number), literal(case.variant))).unzip();
    quote! {
        #[inline(always)]
        const fn __case_of(__key: __p::u64, __version: __p::u32) -> __p::u16 { #case_of }

        #[inline(always)]
        const fn __variant_of(__case: __p::u16) -> __p::u16 {
            match __case { #(#numbers => #variants,)* _ => __case }
        }
    }
}

/// The number of cases, which are counted from 0.
pub(super) fn case_count(item: &Item) -> usize {
    item.variants.iter().map(|variant| variant.patterns().count().max(1)).sum()
}

/// Whether the key is below 256 for every case, and its case is the same in all versions. A named
/// constant counts as 0.
pub(super) fn has_byte_keys(item: &Item) -> bool {
    item.encodings().all(|encoding| {
        let pattern = encoding.pattern.as_ref();
        let highest = pattern.map_or(*encoding.codes.end(), |it| it.window(item.big_endian).mask);
        encoding.is_permanent() && highest < 256
    })
}

/// The `Result` of finding the key of the instruction at `__reader`, in the context `__cx`.
pub(super) fn key(scope: &Scope, Set { format, .. }: &Set) -> TokenStream {
    match &scope.item.selector {
        Selector::Stored => quote!(__p::OpenInstruction::<#format>::peek(__reader)),
        Selector::Computed(select) => {
            let number = numbers::selected(select);
            quote!(__p::attempt(|| #number))
        }
        Selector::Patterns => pattern::window(scope.item),
    }
}

/// The case of `__key`, in the context `__cx`.
pub(super) fn case(item: &Item) -> TokenStream {
    let version = numbers::version(item);
    quote!(__case_of(__key, #version))
}

/// The `Option` of opening the instruction at `__reader`.
pub(super) fn open(item: &Item, Set { format, .. }: &Set) -> TokenStream {
    match item.selector {
        Selector::Stored => quote!(__p::OpenInstruction::<#format>::open(__reader)),
        _ => quote!(__p::OpenInstruction::<#format>::without_header(__reader)),
    }
}

/// The error for a `__key` at `__reader` that has no case.
pub(super) fn no_case(item: &Item) -> TokenStream {
    match item.selector {
        Selector::Patterns => pattern::no_match(item),
        _ => quote!(__p::unknown_opcode::<Self>(__reader, __key)),
    }
}

/// The arms of all variants but the catch-all.
pub(super) fn known_arms<'a>(item: &'a Item) -> impl Iterator<Item = Arm<'a>> {
    item.arms().into_iter().filter(|arm| !item.variant_of(arm).unknown)
}

/// A statement that goes from `__key` to the `leaf` of its case in one jump, unless that is the
/// catch-all's. A leaf that stands for several cases sees `__case`.
pub(super) fn branch(item: &Item, leaf: impl Fn(&Arm) -> TokenStream) -> TokenStream {
    if let Selector::Patterns = item.selector {
        return pattern::branch(item, &leaf);
    }
    let arms = known_arms(item).flat_map(|arm| {
        let leaves = arm.cases.iter().map(|&case| (literal(case.number), leaf(&arm.with([case]))));
        leaves.map(|(number, leaf)| quote!(#number => { #leaf })).collect::<Vec<_>>()
    });
    let case = case(item);
    quote!(match #case { #(#arms)* _ => {} })
}

/// As [`branch`], with one leaf for all the cases of a shape.
pub(super) fn branch_by_shape(item: &Item, leaf: impl Fn(&Arm) -> TokenStream) -> TokenStream {
    let arms = known_arms(item).map(|arm| {
        let (cases, leaf) = (cases(&arm), leaf(&arm));
        quote!(#cases => { #leaf })
    });
    let case = case(item);
    quote!(let __case = #case; match __case { #(#arms)* _ => {} })
}

/// A pattern for the cases of the arm.
pub(super) fn cases(arm: &Arm) -> TokenStream {
    let numbers = arm.cases.iter().map(|case| literal(case.number));
    quote!(#(#numbers)|*)
}

/// What `make` gives for the arm's variant whose case is `__case`.
pub(super) fn choose(
    item: &Item,
    arm: &Arm,
    make: impl Fn(&Variant) -> TokenStream,
) -> TokenStream {
    let made = arm.cases.iter().map(|case| (case.number, make(&item.variants[case.variant])));
    let (mut numbers, mut values): (Vec<_>, Vec<_>) = made.unzip();
    let (last, _) = (values.pop(), numbers.pop());
    if values.is_empty() {
        return last.into_token_stream();
    }
    let numbers = numbers.into_iter().map(literal);
    quote!(match __case { #(#numbers => #values,)* _ => #last })
}

/// The body of an operand's decoder, given `__key`. `read` gives the statements that bind an arm's fields.
pub(super) fn operand(
    scope: &Scope,
    is_strict: TokenStream,
    read: impl Fn(&Arm) -> TokenStream,
) -> TokenStream {
    let item = scope.item;
    let mut arms = item.arms();
    arms.sort_by_key(|arm| arm.cases[0].number == NO_CASE);
    let arms = arms.iter().map(|arm| {
        let guard = item.variant_of(arm).unknown.then(|| quote!(if !#is_strict));
        let (cases, fields) = (cases(arm), read(arm));
        let value = choose(item, arm, |variant| scope.with_locals(variant));
        quote!(#cases #guard => { #fields __p::Ok(#value) })
    });
    let (name, case) = (scope.name(), case(item));
    quote! {
        let (__case, __number) = (#case, __key);
        match __case { #(#arms)* _ => __p::Err(__p::unknown_value(#name, __key)) }
    }
}
