//! Taking fields out of a pattern's words.

use std::ops::Range;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::{field_width, hex, may_have_rest, widths};
use crate::expand::scope::{Scope, literal, local};
use crate::expand::storage;
use crate::model::pattern::{Held, Pattern, Slice, Slot, low_mask};
use crate::model::{Source, Variant};

/// Statements that read an instruction's words in the form `__form`, and bind the fields in them.
pub(in crate::expand) fn fields(scope: &Scope, variant: &Variant) -> Option<TokenStream> {
    let held =
        variant.fields.iter().enumerate().filter(|(_, it)| matches!(it.source, Source::Pattern));
    let locals = held.map(|(index, _)| local(index));
    let locals = quote!((#(#locals,)*));
    let form = |pattern: &Pattern| {
        let read = pattern.runs().map(|run| read_run(scope, variant, pattern, run));
        quote!({ #(#read)* #locals })
    };
    let mut forms: Vec<_> = variant.patterns().map(form).collect();
    let (last, numbers) = (forms.pop()?, (0..forms.len()).map(literal));
    Some(quote!(let #locals = match __form { #(#numbers => #forms)* _ => #last };))
}

/// Statements that read the words between two `..`, and the extension words that follow them.
fn read_run(scope: &Scope, variant: &Variant, pattern: &Pattern, run: Range<usize>) -> TokenStream {
    let widths = widths(&pattern.words[run.clone()]);
    let read = quote!(__p::read_words(__operands, #widths, __fault)?);
    let words = if run.start == 0 {
        read
    } else {
        let (earlier, later) = (0..run.start, 0..run.len());
        quote!({ let __later = #read; [#(__words[#earlier],)* #(__later[#later]),*] })
    };
    let fields = from_words(scope, variant, pattern, run);
    quote!(let __words = #words; #fields)
}

/// Statements that check the words of `run` in `__words`, and bind the fields that end in them.
pub(super) fn from_words(
    scope: &Scope,
    variant: &Variant,
    pattern: &Pattern,
    run: Range<usize>,
) -> TokenStream {
    let late = pattern.late_words().filter(|(index, it)| run.contains(index) && it.fixed.mask != 0);
    let late = late.map(|(index, word)| {
        let (mask, value) = (hex(word.fixed.mask), hex(word.fixed.value));
        storage::check_read(scope, quote!(__p::check_fixed(__words[#index], #mask, #value)))
    });
    let bind = |Slot { field, held }: &Slot| {
        let (name, ty) = (local(*field), scope.field_type(variant.fields[*field].ty));
        let call = match held {
            Held::Bits { slices, bias } => {
                let (bits, width) = (slices.iter().map(gather), field_width(slices));
                let bits = quote!(#(#bits)|*);
                match bias {
                    0 if may_have_rest(scope, variant, *field) => {
                        let reader = quote!(__operands);
                        quote_spanned!(ty.span()=> <#ty as __rt::BitField>::__read(#bits, #width, #reader))
                    }
                    0 => {
                        quote_spanned!(ty.span()=> <#ty as __rt::BitField>::from_bits(#bits, #width))
                    }
                    _ => quote_spanned!(ty.span()=> __p::add_bias::<#ty>(#bits, #width, #bias)),
                }
            }
            Held::Constant(value) => {
                let bits = hex(*value as u64);
                quote_spanned!(ty.span()=> <#ty as __rt::BitField>::from_bits(#bits, 64))
            }
            Held::SameAs(other) => {
                let other = local(*other);
                quote_spanned!(ty.span()=> __p::same_as::<#ty, _>(&#other))
            }
        };
        let value = storage::read_value(scope, call, *field);
        quote!(let #name = #value;)
    };
    let refuse = |&(field, value): &(usize, i128)| {
        let (name, bits) = (local(field), hex(value as u64));
        let checked = storage::read_value(scope, quote!(__p::check_differs(&#name, #bits)), field);
        quote!(#checked;)
    };
    let last = pattern.words.len() - 1;
    let ends_here = |slot: &&Slot| run.contains(&slot.last_word().unwrap_or(last));
    let forbidden = pattern.forbidden.iter().filter(|_| run.contains(&last));
    // Words after the pattern are in the order of the fields, and a copy needs its original.
    let mut slots: Vec<_> = pattern.slots.iter().filter(ends_here).collect();
    slots.sort_by_key(|slot| if let Held::SameAs(_) = slot.held { usize::MAX } else { slot.field });
    late.chain(slots.into_iter().map(bind)).chain(forbidden.map(refuse)).collect()
}

fn gather(&Slice { word, shift, low, width }: &Slice) -> TokenStream {
    let mask = hex(low_mask(width));
    quote!((__words[#word] >> #shift & #mask) << #low)
}
