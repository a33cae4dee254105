//! Finding the pattern that some bits match.

mod checks;
pub(super) mod operand;
mod read;
mod write;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::ptr;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

pub(super) use self::checks::all as checks;
pub(super) use self::read::fields as read_fields;
pub(super) use self::write::instruction as write_fields;
use super::scope::Scope;
use super::{numbers, select};
use crate::model::pattern::{Candidate, Held, Pattern, Slice, Tree, Word, low_mask};
use crate::model::{Arm, Class, Item, Source, Variant};
use crate::types::is_primitive;

fn hex(bits: u64) -> Literal {
    format!("{bits:#x}").parse().unwrap_or_else(|_| Literal::u64_unsuffixed(bits))
}

/// The arm of each pattern, with only that pattern's case, by variant and form.
struct Arms<'a>(HashMap<(usize, usize), Arm<'a>>);

impl<'a> Arms<'a> {
    fn of(item: &'a Item) -> Self {
        let mut arms = HashMap::new();
        for arm in item.arms() {
            arms.extend(arm.cases.iter().map(|&case| ((case.variant, arm.form), arm.with([case]))));
        }
        Self(arms)
    }

    fn get(&self, candidate: &Candidate) -> &Arm<'a> {
        &self.0[&(candidate.variant, candidate.form)]
    }

    /// The one arm of all the leaves of `tree`, if they have several cases.
    fn shared(&self, tree: &Tree) -> Option<Arm<'a>> {
        let arms: Vec<_> = tree.cases().into_iter().map(|candidate| self.get(candidate)).collect();
        let [first, _, ..] = arms[..] else { return None };
        let is_shared =
            arms.iter().all(|arm| ptr::eq(arm.shape, first.shape) && arm.form == first.form);
        let cases: BTreeMap<_, _> =
            arms.iter().map(|arm| (arm.cases[0].number, arm.cases[0])).collect();
        is_shared.then(|| first.with(Vec::from_iter(cases.into_values())))
    }

    fn to_case(&self, tree: &Tree) -> TokenStream {
        let case = |candidate: &Candidate| select::cases(self.get(candidate));
        node(tree, |tree| self.to_case(tree), case, quote!(__p::NO_VARIANT))
    }

    fn to_leaf(&self, tree: &Tree, leaf: &dyn Fn(&Arm) -> TokenStream) -> TokenStream {
        let Some(arm) = self.shared(tree) else {
            let single = |candidate: &Candidate| leaf(self.get(candidate));
            return node(tree, |tree| self.to_leaf(tree, leaf), single, quote!());
        };
        let (case, leaf) = (self.to_case(tree), leaf(&arm));
        quote!(let __case: __p::u16 = #case; if __case != __p::NO_VARIANT { #leaf })
    }
}

/// The decision tree that gives the case of `__key` in `__version`.
pub(super) fn case_of(item: &Item) -> TokenStream {
    Arms::of(item).to_case(&Tree::new(Candidate::all(&item.variants, item.big_endian)))
}

/// The same tree with code at its leaves, and none for the catch-all. Going there through the case
/// would be a second jump.
pub(super) fn branch(item: &Item, leaf: &dyn Fn(&Arm) -> TokenStream) -> TokenStream {
    let mut candidates = Candidate::all(&item.variants, item.big_endian);
    while candidates.pop_if(|candidate| item.variants[candidate.variant].unknown).is_some() {}
    let known = |arm: &Arm| if item.variant_of(arm).unknown { quote!() } else { leaf(arm) };
    let (tree, version) =
        (Arms::of(item).to_leaf(&Tree::new(candidates), &known), numbers::version(item));
    quote!(let __version: __p::u32 = #version; #tree)
}

/// The tests at the root of `tree`.
fn node(
    tree: &Tree,
    subtree: impl Fn(&Tree) -> TokenStream,
    leaf: impl Fn(&Candidate) -> TokenStream,
    no_match: TokenStream,
) -> TokenStream {
    match tree {
        Tree::Switch { low, width, arms, rest } => {
            let (mask, values) = (hex(low_mask(*width)), arms.keys().copied().map(hex));
            let (arms, rest) = (arms.values().map(&subtree), subtree(rest));
            quote!(match __key >> #low & #mask { #(#values => { #arms })* _ => { #rest } })
        }
        Tree::Chain(cases) => cases.iter().rfold(no_match, |otherwise, case| {
            let (mask, value, leaf) = (hex(case.fixed.mask), hex(case.fixed.value), leaf(case));
            let bits = (case.fixed.mask != 0).then(|| quote!(__key & #mask == #value));
            let tests: Vec<_> = bits.into_iter().chain(numbers::applies(&case.versions)).collect();
            if tests.is_empty() {
                leaf
            } else {
                quote!(if #(#tests)&&* { #leaf } else { #otherwise })
            }
        }),
    }
}

/// The bits of the key that some pattern tests, and the lowest.
fn tested_bits(item: &Item) -> u64 {
    let candidates = Candidate::all(&item.variants, item.big_endian);
    candidates.iter().fold(1, |tested, candidate| tested | candidate.fixed.mask)
}

/// The key of the instruction at `__reader`: as many of its first bytes as the patterns test.
pub(super) fn window(item: &Item) -> TokenStream {
    let bytes = (tested_bits(item).ilog2() as usize / 8 + 1).next_power_of_two();
    quote!(__p::Ok::<_, __rt::Error>(__p::window::<_, #bytes>(__reader)))
}

/// The mask, the value and the versions of each pattern but the catch-all's.
fn known_rows(item: &Item) -> TokenStream {
    let cases = Candidate::all(&item.variants, item.big_endian);
    let rows = cases.iter().filter(|case| !item.variants[case.variant].unknown).map(|case| {
        let (mask, value) = (hex(case.fixed.mask), hex(case.fixed.value));
        let (since, until) = (case.versions.start(), case.versions.end());
        quote!((#mask, #value, #since, #until))
    });
    quote!(&[#(#rows),*])
}

/// The case of `__key` in `__version`, among the patterns that its first `bits` can choose.
fn case_within(item: &Item, bits: u32) -> TokenStream {
    let mut candidates = Candidate::all(&item.variants, item.big_endian);
    candidates.retain(|candidate| candidate.fixed.mask & !low_mask(bits) == 0);
    Arms::of(item).to_case(&Tree::new(candidates))
}

/// A second way for `__key` to choose the arm of a short catch-all. The key has zeros past the end
/// of the input, which can match a longer pattern.
pub(super) fn or_at_end(item: &Item, arm: &Arm) -> Option<TokenStream> {
    let encoding = item.variant_of(arm).encodings.get(arm.form)?;
    let fixed = encoding.pattern.as_ref().filter(|it| it.is_short)?.window(item.big_endian);
    let (mask, value) = (hex(fixed.mask), hex(fixed.value));
    let (rows, version) = (known_rows(item), numbers::version(item));
    let applies = numbers::applies(&encoding.versions).into_iter();
    Some(quote!(|| {
        let __version: __p::u32 = #version;
        __key & #mask == #value #(&& #applies)* && __p::matches_none(*__reader, #rows, __version)
    }))
}

/// The calls that tell a set's schema about the widths of its patterns.
pub(super) fn described(item: &Item) -> Option<TokenStream> {
    let Class::Instructions(_) = item.class else { return None };
    let granule = granule_bits(item).map(|bits| quote!(.__granule(#bits)));
    let is_short = item.catch_all().is_some_and(|(_, it)| it.patterns().any(|it| it.is_short));
    let lookahead = is_short.then(|| {
        let bits = tested_bits(item).ilog2() + 1;
        quote!(.__lookahead(#bits))
    });
    Some(quote!(#granule #lookahead))
}

/// The greatest common divisor of the patterns' widths, if they hold every field.
fn granule_bits(item: &Item) -> Option<u32> {
    fn divisor(left: u32, right: u32) -> u32 {
        if right == 0 { left } else { divisor(right, left % right) }
    }
    let is_held = |variant: &Variant| {
        variant.has_patterns()
            && variant.fields.iter().all(|it| matches!(it.source, Source::Pattern))
    };
    let widths = item.variants.iter().flat_map(Variant::patterns).map(Pattern::width);
    widths.reduce(divisor).filter(|_| item.variants.iter().all(is_held))
}

/// The error for input at `__reader` that matches no pattern.
pub(super) fn no_match(item: &Item) -> TokenStream {
    let rows = known_rows(item);
    let firsts = item.variants.iter().flat_map(|variant| variant.patterns());
    let shown = firsts.map(|pattern| pattern.words[0].width).max().unwrap_or(0);
    let version = numbers::version(item);
    quote!(__p::no_match(*__reader, #rows, #version, #shown))
}

/// The bits up to the highest that is stored.
fn field_width(slices: &[Slice]) -> u32 {
    slices.iter().map(|slice| slice.low + slice.width).max().unwrap_or(0)
}

fn widths(words: &[Word]) -> TokenStream {
    let widths = words.iter().map(|word| word.width);
    quote!([#(#widths),*])
}

/// An array of these elements of `__words`, and one of their widths.
fn words_in(pattern: &Pattern, run: Range<usize>) -> (TokenStream, TokenStream) {
    let widths = widths(&pattern.words[run.clone()]);
    if run.len() == pattern.words.len() {
        return (quote!(__words), widths);
    }
    let indices = run.into_iter();
    (quote!([#(__words[#indices]),*]), widths)
}

/// Whether the field at `index` may keep words after the pattern. Every form must store its bits
/// as they are, and a rule about them would see no more than the bits.
fn may_have_rest(scope: &Scope, variant: &Variant, index: usize) -> bool {
    let is_plain = |pattern: &Pattern| {
        pattern
            .slots
            .iter()
            .any(|it| it.field == index && matches!(it.held, Held::Bits { bias: 0, .. }))
    };
    matches!(scope.item.class, Class::Instructions(_))
        && !is_primitive(variant.fields[index].ty)
        && variant.patterns().all(is_plain)
}
