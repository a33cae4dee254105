//! Passing over an instruction that a visitor has no method for.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::scope::{Scope, literal};
use super::storage::{self, Locals};
use super::{numbers, opcode};
use crate::model::{Selector, Set, Variant};
use crate::skip_others::method_key;

/// Only a header can tell where an instruction ends, and patterns have none.
fn can_skip(scope: &Scope, set: &Set) -> bool {
    set.visitor.is_some() && matches!(scope.item.selector, Selector::Stored)
}

/// Statements for the start of dispatch, which return if the visitor `__V` skips the instruction.
pub(super) fn entry(scope: &Scope, set: &Set) -> Option<TokenStream> {
    let (format, version) = (&set.format, numbers::version(scope.item));
    let opcode = opcode::of_index(scope, set);
    can_skip(scope, set).then(|| quote! {
        if const { __V::__ONLY_METHODS.is_some() && __p::states_length(<#format as __rt::Format>::FRAMING) }
            && let __p::Some(__frame) = __p::OpenInstruction::<#format>::open(__reader)
            && let __index = __index_of(__frame.opcode, #version)
            && let __p::Some(false) = (const { &__p::among(&__METHOD_KEYS, __V::__ONLY_METHODS) }).get(__index as __p::usize)
            && Self::__opcodec_skip(__index, __frame.opcode, __frame.operands, __cx).is_some()
        {
            __frame.pass(__reader);
            return __p::Some(__V::otherwise(__visitor, #opcode));
        }
    })
}

pub(super) fn method_keys(scope: &Scope, set: &Set) -> Option<TokenStream> {
    let keys = scope.item.variants.iter().map(|variant| method_key(&variant.methods().visitor));
    let count = keys.len();
    can_skip(scope, set).then(|| quote!(const __METHOD_KEYS: [__p::u32; #count] = [#(#keys),*];))
}

/// The method that does what a skipped instruction does to the context.
pub(super) fn method(scope: &Scope, set: &Set) -> Option<TokenStream> {
    if !can_skip(scope, set) {
        return None;
    }
    let Scope { item, input, stream, context, .. } = scope;
    // Most variants of a large set do the same thing with their first fields.
    let (mut effects, mut numbers) = (Vec::new(), HashMap::new());
    let mut effect_of = vec![0; item.variants.len()];
    for (shape, variant) in scope.shapes() {
        let Some(effect) = effect(scope, variant) else { continue };
        let number = *numbers.entry(effect.to_string()).or_insert_with(|| {
            effects.push(effect);
            effects.len()
        });
        shape.0.iter().for_each(|&index| effect_of[index] = number);
    }
    let count = effect_of.len();
    let shares = |number| effect_of.iter().filter(|&&effect| effect == number).count();
    let has_usual = (1..=effects.len()).any(|number| shares(number) > count / 2);
    let arms = (1..).zip(&effects).map(|(number, effect)| {
        // That makes the usual effect a plain branch, and not one of a jump table.
        let rare = (has_usual && shares(number) <= count / 2).then(|| quote!(__p::cold_path();));
        let number = literal(number);
        quote!(#number => {
            #rare
            let (__operands, __fault) = (&mut { __operands }, &mut __p::Fault::Unwanted);
            #effect
        })
    });
    let table = effect_of.iter().copied().map(literal);
    let body = (!effects.is_empty()).then(|| {
        quote! {
            static __EFFECT_OF: [__p::u16; #count] = [#(#table),*];
            match __EFFECT_OF[__index as __p::usize] { #(#arms)* _ => {} }
        }
    });
    Some(quote! {
        #[inline(always)]
        fn __opcodec_skip(
            __index: __p::u16,
            __number: __p::u64,
            __operands: __rt::Reader<#input, #stream>,
            __changing: &mut #context,
        ) -> __p::Option<()> {
            #body
            __p::Some(())
        }
    })
}

/// Statements that decode the fields up to the last that changes the context, and change it.
fn effect(scope: &Scope, variant: &Variant) -> Option<TokenStream> {
    let update = storage::update(scope, variant, Locals::Values)?;
    let mentioned = variant.then.iter().flat_map(|then| &then.fields).map(|&(_, index)| index);
    let nested = variant
        .fields
        .iter()
        .rposition(|field| field.storage().is_some_and(|storage| storage.updates_context()));
    let count = mentioned.chain(nested).max().map_or(0, |last| last + 1);
    let fields = storage::decode_first_fields(scope, variant, count);
    Some(quote!(let __cx = &*__changing; #fields let __cx = __changing; #update))
}
