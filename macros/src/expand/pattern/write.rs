//! Putting fields into the words of the first form that holds them.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::{field_width, hex, may_have_rest, widths};
use crate::expand::numbers;
use crate::expand::scope::{Scope, local};
use crate::expand::storage::attempt;
use crate::model::pattern::{Held, Pattern, Slice, Slot, low_mask};
use crate::model::{Shape, Variant};

/// An expression that gives what `finish` makes of `__words` and their widths, or returns an error.
/// It passes over the first `__skipped` forms.
pub(in crate::expand) fn forms(
    scope: &Scope,
    shape: &Shape,
    finish: impl Fn(TokenStream) -> TokenStream,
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
        let (fields, finish) = (into_words(scope, variant, pattern), finish(widths(pattern)));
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
    let rests = (0..variant.fields.len()).filter(|&index| may_have_rest(scope, variant, index));
    let rests = rests.map(|index| {
        let (name, ty, writer) =
            (local(index), scope.field_type(variant.fields[index].ty), quote!(__writer));
        let call =
            quote_spanned!(ty.span()=> <#ty as __rt::BitField>::__write_rest(#name, #writer));
        attempt(scope, call, index)
    });
    quote!({
        let __member: __p::usize = self.__opcodec_index() as __p::usize - #first;
        let __version: __p::u32 = #version;
        let __chosen = #chosen;
        #(#rests;)*
        __chosen
    })
}

fn into_words(scope: &Scope, variant: &Variant, pattern: &Pattern) -> TokenStream {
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
                (quote!(__p::check_stored(#bits, #stored)), slices.iter().map(scatter).collect())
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
    let rank = pattern.outranked.then(|| {
        let (widths, big_endian) = (widths(pattern), scope.item.big_endian);
        quote! {
            let __window = __p::window_of(__words, #widths, #big_endian);
            let __read_as = __variant_of(__case_of(__window, __version));
            if __read_as != self.__opcodec_index() {
                return __p::Err(__p::reads_as(Self::__OPCODEC_SCHEMA, __read_as));
            }
        }
    });
    pattern
        .slots
        .iter()
        .map(store)
        .chain(pattern.forbidden.iter().map(refuse))
        .chain(rank)
        .collect()
}

fn scatter(&Slice { word, shift, low, width }: &Slice) -> TokenStream {
    let mask = hex(low_mask(width));
    quote!(__words[#word] |= (__bits >> #low & #mask) << #shift;)
}
