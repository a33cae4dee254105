//! Finding the pattern that some bits match.
//!
//! A pattern's id has its variant's index in the low half. The high half is its arm, which it shares
//! with the patterns that the same code reads.

pub(super) mod operand;
mod read;
mod write;

use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

pub(super) use self::read::fields as read_fields;
pub(super) use self::write::forms as write_forms;
use super::checks::require;
use super::numbers;
use super::scope::Scope;
use crate::model::pattern::{Case, Fixed, Held, Pattern, Tree, low_mask};
use crate::model::{Class, Item, Shape};

/// One form of one shape.
pub(super) struct Arm<'a> {
    pub(super) shape: &'a Shape,
    pub(super) form: usize,
}

pub(super) fn arms<'a>(item: &'a Item) -> impl Iterator<Item = Arm<'a>> {
    let forms = |shape: &Shape| 0..item.variants[shape.0[0]].encodings.len();
    item.shapes.iter().flat_map(move |shape| forms(shape).map(move |form| Arm { shape, form }))
}

pub(super) fn id(arm: usize, variant: usize) -> Literal {
    Literal::usize_unsuffixed(arm << 16 | variant)
}

fn hex(bits: u64) -> Literal {
    format!("{bits:#x}").parse().unwrap_or_else(|_| Literal::u64_unsuffixed(bits))
}

/// The function `__pattern_of`, which is the decision tree.
pub(super) fn tree(item: &Item) -> Option<TokenStream> {
    let mut first_arms = vec![0; item.variants.len()];
    for (index, arm) in arms(item).enumerate().filter(|(_, arm)| arm.form == 0) {
        arm.shape.0.iter().for_each(|&variant| first_arms[variant] = index);
    }
    let trees = item.byte_orders.iter().map(|&big_endian| {
        branch(&Tree::new(Case::all(&item.variants, big_endian)), &first_arms)
    });
    let body = trees.reduce(|little, big| quote!(if __big_endian { #big } else { #little }))?;
    Some(quote! {
        #[inline(always)]
        const fn __pattern_of(__window: __p::u64, __version: __p::u32, __big_endian: __p::bool) -> __p::u32 {
            #body
        }
    })
}

fn branch(tree: &Tree, first_arms: &[usize]) -> TokenStream {
    match tree {
        Tree::Switch { low, width, arms, rest } => {
            let (mask, values) = (hex(low_mask(*width)), arms.keys().copied().map(hex));
            let arms = arms.values().map(|arm| branch(arm, first_arms));
            let rest = branch(rest, first_arms);
            quote!(match __window >> #low & #mask { #(#values => #arms,)* _ => #rest })
        }
        Tree::Chain(cases) => cases.iter().rfold(quote!(__p::NO_PATTERN), |otherwise, case| {
            let id = id(first_arms[case.variant] + case.form, case.variant);
            let (mask, value) = (hex(case.fixed.mask), hex(case.fixed.value));
            let bits = (case.fixed.mask != 0).then(|| quote!(__window & #mask == #value));
            let tests: Vec<_> = bits.into_iter().chain(numbers::applies(&case.versions)).collect();
            if tests.is_empty() { quote!(#id) } else { quote!(if #(#tests)&&* { #id } else { #otherwise }) }
        }),
    }
}

fn windows(item: &Item, big_endian: bool) -> impl Iterator<Item = (Fixed, [u32; 2])> {
    let known = Case::all(&item.variants, big_endian).into_iter();
    let known = known.filter(|case| !item.variants[case.variant].unknown);
    known.map(|case| (case.fixed, [*case.versions.start(), *case.versions.end()]))
}

fn big_endian(scope: &Scope) -> TokenStream {
    let stream = &scope.stream;
    match scope.item.class {
        Class::Instructions(_) => quote!(<#stream as __rt::Stream>::BIG_ENDIAN),
        _ => quote!(false),
    }
}

/// The id of the pattern at `__reader`, in the context `__cx`.
pub(super) fn find(scope: &Scope) -> TokenStream {
    let item = scope.item;
    let all = item.byte_orders.iter().flat_map(|&order| Case::all(&item.variants, order));
    let tested = all.fold(1, |tested, case| tested | case.fixed.mask);
    let bytes = (tested.ilog2() as usize / 8 + 1).next_power_of_two();
    let (version, big_endian) = (numbers::version(item), big_endian(scope));
    quote!(__pattern_of(__p::window::<_, #bytes>(__reader), #version, #big_endian))
}

/// The error for input at `__reader` that matches no pattern.
pub(super) fn no_match(scope: &Scope) -> TokenStream {
    let item = scope.item;
    let tables = item.byte_orders.iter().map(|&order| {
        let rows = windows(item, order).map(|(fixed, [since, until])| {
            let (mask, value) = (hex(fixed.mask), hex(fixed.value));
            quote!((#mask, #value, #since, #until))
        });
        quote!(&[#(#rows),*])
    });
    let big_endian = big_endian(scope);
    let table = tables.reduce(|little, big| quote!(if #big_endian { #big } else { #little }));
    let firsts = item.variants.iter().flat_map(|variant| variant.patterns());
    let shown = firsts.map(|pattern| pattern.words[0].width).max().unwrap_or(0);
    let version = numbers::version(item);
    quote!(__p::no_match(*__reader, #table, #version, #shown))
}

/// Constant assertions on the stream and on the fields' types.
pub(super) fn checks(scope: &Scope) -> Vec<TokenStream> {
    let item = scope.item;
    let mut checks = Vec::new();
    if let (Class::Instructions(set), true) = (&item.class, item.is_patterned()) {
        let format = scope.in_constant(&set.format);
        let stream = quote!(<<#format as __rt::Format>::Stream as __rt::Stream>);
        let message = "patterns take the place of a header; name a stream here, such as `Bytes`";
        let is_bare = quote!(__p::ends_with_operands(<#format as __rt::Format>::FRAMING));
        checks.push(require(is_bare, set.format.span(), message));
        if let [big_endian] = item.byte_orders[..] {
            let message = "a derive must see the byte order of patterns; write it out here, as in \
                           `Bytes<BigEndian>`";
            checks.push(require(quote!((#stream::BIG_ENDIAN == #big_endian)), set.format.span(), message));
        }
        let patterns = scope.shapes().flat_map(|(_, variant)| variant.patterns());
        let mut seen = std::collections::BTreeSet::new();
        for (width, span) in patterns.flat_map(|it| it.words.iter().map(|word| (word.width, it.span))) {
            let before = format!("a word here has {width} bits, and the stream's unit has ");
            let message = quote!(__p::Message::with_bits(#before, #stream::UNIT_BITS, "; make it whole units").as_str());
            checks.extend(seen.insert(width).then(|| require(quote!((#width % #stream::UNIT_BITS == 0)), span, message)));
        }
    }
    for (_, variant) in scope.shapes() {
        let slots = variant.patterns().flat_map(|pattern| &pattern.slots);
        checks.push(slots.filter_map(|slot| {
            let (field, Held::Bits { slices, .. }) = (&variant.fields[slot.field], &slot.held) else {
                return None;
            };
            let (ty, width) = (scope.in_constant(field.ty), field_width(slices));
            let message = format!("a pattern gives this field {width} bits; use a type that holds them");
            let most = quote_spanned!(field.ty.span()=> <#ty as __rt::BitField>::MOST_BITS);
            Some(require(quote!((#most >= #width)), field.ty.span(), message))
        }).collect());
    }
    checks
}

/// The bits up to the highest that is stored.
fn field_width(slices: &[crate::model::pattern::Slice]) -> u32 {
    slices.iter().map(|slice| slice.low + slice.width).max().unwrap_or(0)
}

fn widths(pattern: &Pattern) -> TokenStream {
    let widths = pattern.words.iter().map(|word| word.width);
    quote!([#(#widths),*])
}
