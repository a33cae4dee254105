//! Constant assertions on the stream of a set with patterns, and on the types of their fields.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::field_width;
use crate::expand::checks::require;
use crate::expand::scope::Scope;
use crate::model::pattern::{Held, Slot};
use crate::model::{Class, Selector, Set, Variant};

pub(in crate::expand) fn all(scope: &Scope) -> Vec<TokenStream> {
    let mut checks: Vec<_> = scope.shapes().map(|(_, variant)| fields(scope, variant)).collect();
    if let (Class::Instructions(set), Selector::Patterns) =
        (&scope.item.class, &scope.item.selector)
    {
        checks.extend(stream(scope, set));
    }
    checks
}

fn stream(scope: &Scope, set: &Set) -> Vec<TokenStream> {
    let (format, big_endian) = (scope.in_constant(&set.format), scope.item.big_endian);
    let stream = quote!(<<#format as __rt::Format>::Stream as __rt::Stream>);
    let mut checks = vec![
        require(
            quote!(__p::ends_with_operands(<#format as __rt::Format>::FRAMING)),
            set.format.span(),
            "patterns take the place of a header; name a stream here, such as `Bytes`",
        ),
        require(
            quote!((#stream::BIG_ENDIAN == #big_endian)),
            set.format.span(),
            "a derive must see the byte order of patterns; write it out, as in `Bytes<BigEndian>`",
        ),
    ];
    let mut seen = BTreeSet::new();
    for pattern in scope.shapes().flat_map(|(_, variant)| variant.patterns()) {
        for width in pattern.words.iter().map(|word| word.width).filter(|width| seen.insert(*width))
        {
            let before = format!("a word here has {width} bits, and the stream's unit has ");
            let message = quote!(__p::Message::new(#before).number(#stream::UNIT_BITS as __p::i128).text("; make it whole units"));
            let is_whole = quote!((#width % #stream::UNIT_BITS == 0));
            checks.push(require(is_whole, pattern.span, quote!(#message.as_str())));
        }
    }
    checks
}

fn fields(scope: &Scope, variant: &Variant) -> TokenStream {
    let check = |Slot { field, held }: &Slot| {
        let (written, Held::Bits { slices, .. }) = (variant.fields[*field].ty, held) else {
            return None;
        };
        let (ty, width) = (scope.field_in_constant(written), field_width(slices));
        let message =
            format!("a pattern gives this field {width} bits; use a type that holds them");
        let most = quote_spanned!(written.span()=> <#ty as __rt::BitField>::MOST_BITS);
        Some(require(quote!((#most >= #width)), written.span(), message))
    };
    variant.patterns().flat_map(|pattern| &pattern.slots).filter_map(check).collect()
}
