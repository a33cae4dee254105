//! Finding the pattern that some bits match.

mod checks;
pub(super) mod operand;
mod read;
mod write;

use std::collections::{BTreeMap, HashMap};
use std::ptr;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

pub(super) use self::checks::all as checks;
pub(super) use self::read::fields as read_fields;
pub(super) use self::write::forms as write_forms;
use super::scope::Scope;
use super::{numbers, select};
use crate::model::pattern::{Candidate, Held, Pattern, Slice, Tree, low_mask};
use crate::model::{Arm, Class, Item, Variant};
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

/// The key of the instruction at `__reader`: as many of its first bytes as the patterns test.
pub(super) fn window(item: &Item) -> TokenStream {
    let candidates = Candidate::all(&item.variants, item.big_endian);
    let tested = candidates.iter().fold(1, |tested, candidate| tested | candidate.fixed.mask);
    let bytes = (tested.ilog2() as usize / 8 + 1).next_power_of_two();
    quote!(__p::Ok::<_, __rt::Error>(__p::window::<_, #bytes>(__reader)))
}

/// The error for input at `__reader` that matches no pattern.
pub(super) fn no_match(item: &Item) -> TokenStream {
    let cases = Candidate::all(&item.variants, item.big_endian);
    let rows = cases.iter().filter(|case| !item.variants[case.variant].unknown).map(|case| {
        let (mask, value) = (hex(case.fixed.mask), hex(case.fixed.value));
        let (since, until) = (case.versions.start(), case.versions.end());
        quote!((#mask, #value, #since, #until))
    });
    let firsts = item.variants.iter().flat_map(|variant| variant.patterns());
    let shown = firsts.map(|pattern| pattern.words[0].width).max().unwrap_or(0);
    let version = numbers::version(item);
    quote!(__p::no_match(*__reader, &[#(#rows),*], #version, #shown))
}

/// The bits up to the highest that is stored.
fn field_width(slices: &[Slice]) -> u32 {
    slices.iter().map(|slice| slice.low + slice.width).max().unwrap_or(0)
}

fn widths(pattern: &Pattern) -> TokenStream {
    let widths = pattern.words.iter().map(|word| word.width);
    quote!([#(#widths),*])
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
