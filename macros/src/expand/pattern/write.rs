//! Putting fields into the words of the first form that holds them.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::{case_within, field_width, hex, may_have_rest, words_in};
use crate::expand::numbers;
use crate::expand::scope::{Scope, local};
use crate::expand::storage::attempt;
use crate::model::pattern::{Held, Pattern, Shared, Slice, Slot, low_mask};
use crate::model::{Shape, Variant};

/// An expression that writes an instruction's pattern and its extension words, or returns an error.
pub(in crate::expand) fn instruction(scope: &Scope, shape: &Shape) -> TokenStream {
    let variant = &scope.item.variants[shape.0[0]];
    let write_run = |pattern: &Pattern, run| {
        let (words, widths) = words_in(pattern, run);
        quote!(__p::write_words(__writer, #words, #widths)?)
    };
    if variant.patterns().all(|pattern| pattern.gaps.is_empty()) {
        let rests = rests(scope, variant, |_| true);
        return forms_then(scope, shape, |it| write_run(it, 0..it.words.len()), rests);
    }
    let write = |pattern: &Pattern| {
        let runs = pattern.runs().map(|run| {
            let ends_here = |slot: &Slot| slot.last_word().is_some_and(|word| run.contains(&word));
            let is_due = |field| pattern.slots.iter().any(|it| it.field == field && ends_here(it));
            let (words, rests) = (write_run(pattern, run.clone()), rests(scope, variant, is_due));
            quote!(#words; #rests)
        });
        // Once a form has written, its error must not lead on to the next form.
        quote!(__p::attempt(#[inline(always)] || { #(#runs)* __p::Ok(()) }))
    };
    let written = forms(scope, shape, write);
    quote!((#written)?)
}

/// Statements that write the extension words of the fields that are due.
fn rests(scope: &Scope, variant: &Variant, is_due: impl Fn(usize) -> bool) -> TokenStream {
    let fields = (0..variant.fields.len()).filter(|&index| may_have_rest(scope, variant, index));
    let rests = fields.filter(|&index| is_due(index)).map(|index| {
        let (name, ty, writer) =
            (local(index), scope.field_type(variant.fields[index].ty), quote!(__writer));
        let call =
            quote_spanned!(ty.span()=> <#ty as __rt::BitField>::__write_rest(#name, #writer));
        attempt(scope, call, index)
    });
    quote!(#(#rests;)*)
}

/// An expression that gives what `finish` makes of `__words` and their pattern, or returns an error.
/// It passes over the first `__skipped` forms.
pub(super) fn forms(
    scope: &Scope,
    shape: &Shape,
    finish: impl Fn(&Pattern) -> TokenStream,
) -> TokenStream {
    forms_then(scope, shape, finish, TokenStream::new())
}

/// As [`forms`], with statements that run `after` any form.
fn forms_then(
    scope: &Scope,
    shape: &Shape,
    finish: impl Fn(&Pattern) -> TokenStream,
    after: TokenStream,
) -> TokenStream {
    let (item, version) = (scope.item, numbers::version(scope.item));
    let (first, last) = (shape.0[0], shape.0[shape.0.len() - 1]);
    let variant = &item.variants[first];
    let form = |index: usize| {
        let pattern = variant.encodings[index].pattern();
        let words = pattern.words.len();
        // With a row for each variant from the shape's first to its last, the tag is the index.
        let rows = (first..=last).map(|member| {
            let member = if shape.0.contains(&member) { member } else { first };
            let words = item.variants[member].encodings[index].pattern().words.iter();
            let values = words.map(|word| hex(word.fixed.value));
            quote!([#(#values),*])
        });
        let (fields, finish) = (into_words(scope, variant, pattern), finish(pattern));
        quote!({
            const __FIXED: &[[__p::u64; #words]] = &[#(#rows),*];
            let mut __words = __FIXED[__member];
            #fields
            #finish
        })
    };
    let chosen = match &variant.encodings[..] {
        [only] if only.is_permanent() => form(0),
        encodings => {
            let tries = encodings.iter().enumerate().map(|(index, encoding)| {
                let (applies, form) =
                    (numbers::applies(&encoding.versions).into_iter(), form(index));
                quote! {
                    if __skipped <= #index #(&& #applies)* {
                        match __p::try_form(#[inline(always)] || __p::Ok(#form)) {
                            __p::Ok(__written) => break '__forms __written,
                            __p::Err(__error) => __misfit = __p::Some(__error),
                        }
                    }
                }
            });
            quote!('__forms: {
                let mut __misfit = __p::None;
                #(#tries)*
                return __p::Err(__misfit.unwrap_or_else(|| __p::not_in_version(__version)));
            })
        }
    };
    quote!({
        let __member: __p::usize = self.__opcodec_index() as __p::usize - #first;
        let __version: __p::u32 = #version;
        let __chosen = #chosen;
        #after
        __chosen
    })
}

fn into_words(scope: &Scope, variant: &Variant, pattern: &Pattern) -> TokenStream {
    let mut filled = BTreeSet::new();
    let mut place = |field: usize, slice: &Slice| {
        let at = (slice.word, slice.shift);
        match pattern.shared.iter().find(|shared| (shared.word, shared.shift) == at) {
            Some(shared) if !filled.insert(at) => check_shared(scope, field, slice, shared),
            _ => scatter(slice),
        }
    };
    let store = |Slot { field, held }: &Slot| {
        let (name, ty) = (local(*field), scope.field_type(variant.fields[*field].ty));
        let (check, scatter) = match held {
            Held::Bits { slices, bias } => {
                let width = field_width(slices);
                let stored = hex(slices.iter().fold(0, |mask, slice| mask | slice.mask()));
                let bits = match bias {
                    0 if may_have_rest(scope, variant, *field) => {
                        quote_spanned!(ty.span()=> <#ty as __rt::BitField>::__first_bits(#name, #width))
                    }
                    0 => {
                        quote_spanned!(ty.span()=> <#ty as __rt::BitField>::to_bits(#name, #width))
                    }
                    _ => quote_spanned!(ty.span()=> __p::take_bias::<#ty>(#name, #width, #bias)),
                };
                let placed = slices.iter().map(|slice| place(*field, slice));
                (quote!(__p::check_stored(#bits, #stored)), placed.collect())
            }
            Held::Constant(value) => {
                let bits = hex(*value as u64);
                (quote!(__p::check_same(#name, __p::Ok(#bits))), TokenStream::new())
            }
            Held::SameAs(other) => {
                let other = local(*other);
                (
                    quote!(__p::check_same(#name, __rt::BitField::to_bits(#other, 64))),
                    TokenStream::new(),
                )
            }
        };
        let bits = attempt(scope, check, *field);
        quote!(let __bits = #bits; #scatter)
    };
    let refuse = |&(field, value): &(usize, i128)| {
        let (name, bits) = (local(field), hex(value as u64));
        let checked = attempt(scope, quote!(__p::check_differs(#name, #bits)), field);
        quote!(#checked;)
    };
    let rank = pattern.outranked.then(|| check_rank(scope, pattern));
    pattern
        .slots
        .iter()
        .map(store)
        .chain(pattern.forbidden.iter().map(refuse))
        .chain(rank)
        .collect()
}

/// Statements that refuse `__words` if they would decode as another variant, whatever follows them.
fn check_rank(scope: &Scope, pattern: &Pattern) -> TokenStream {
    let ((words, widths), big_endian) =
        (words_in(pattern, 0..pattern.leading), scope.item.big_endian);
    let case = if pattern.is_short {
        let case = case_within(scope.item, pattern.leading_width());
        quote!({ let __key = __window; #case })
    } else {
        quote!(__case_of(__window, __version))
    };
    quote! {
        let __window = __p::window_of(#words, #widths, #big_endian);
        let __read_as = __variant_of(#case);
        if __read_as != self.__opcodec_index() {
            return __p::Err(__p::reads_as(Self::__OPCODEC_SCHEMA, __read_as));
        }
    }
}

/// A statement that blames `field` unless its `__bits` have the shared bits that are stored already.
fn check_shared(scope: &Scope, field: usize, slice: &Slice, shared: &Shared) -> TokenStream {
    let (&Slice { word, shift, low, width }, text) = (slice, &shared.text);
    let reason = format!("it disagrees with an operand that shares its bits, in `{text}`");
    let mask = hex(low_mask(width));
    let check = quote!(__p::check_shared(__words[#word] >> #shift, __bits >> #low, #mask, #reason));
    let checked = attempt(scope, check, field);
    quote!(#checked;)
}

fn scatter(&Slice { word, shift, low, width }: &Slice) -> TokenStream {
    let mask = hex(low_mask(width));
    quote!(__words[#word] |= (__bits >> #low & #mask) << #shift;)
}
