//! Finding the pattern that some bits match.
//!
//! A pattern's id has its variant's index in the low half. The high half is its arm, which it shares
//! with the patterns that the same code reads.

mod checks;
pub(super) mod operand;
mod read;
mod write;

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

pub(super) use self::checks::all as checks;
pub(super) use self::read::fields as read_fields;
pub(super) use self::write::forms as write_forms;
use super::numbers;
use super::scope::{Scope, literal};
use crate::model::pattern::{Case, Held, Pattern, Slice, Tree, low_mask};
use crate::model::{Class, Item, Shape, Variant};
use crate::types::is_primitive;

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

/// Each variant's first arm. Those of its other forms follow it.
fn first_arms(item: &Item) -> Vec<usize> {
    let mut first_arms = vec![0; item.variants.len()];
    for (index, arm) in arms(item).enumerate().filter(|(_, arm)| arm.form == 0) {
        arm.shape.0.iter().for_each(|&variant| first_arms[variant] = index);
    }
    first_arms
}

/// The function `__pattern_of`, which is the decision tree.
pub(super) fn tree(item: &Item) -> Option<TokenStream> {
    let cases = item.is_patterned.then(|| Case::all(&item.variants, item.big_endian))?;
    let body = to_id(&Tree::new(cases), &first_arms(item));
    Some(quote! {
        #[inline(always)]
        const fn __pattern_of(__window: __p::u64, __version: __p::u32) -> __p::u32 {
            #body
        }
    })
}

fn to_id(tree: &Tree, first_arms: &[usize]) -> TokenStream {
    let id =
        |case: &Case| id(first_arms[case.variant] + case.form, case.variant).into_token_stream();
    node(tree, |tree| to_id(tree, first_arms), id, quote!(__p::NO_PATTERN))
}

/// Statements that return what `call` gives for the arm and `__index` of the pattern at `__reader`,
/// unless that is none or the catch-all's. Going there through its id would be a second jump.
pub(super) fn call_arm(scope: &Scope, call: impl Fn(&Arm) -> TokenStream) -> TokenStream {
    let item = scope.item;
    let mut cases = Case::all(&item.variants, item.big_endian);
    let calls: Vec<_> = arms(item).map(|arm| call(&arm)).collect();
    let catch_all = item.catch_all().map(|(index, _)| index);
    while cases.pop_if(|case| Some(case.variant) == catch_all).is_some() {}
    let tree = to_call(&Tree::new(cases), &first_arms(item), &calls, catch_all);
    let (window, version) = (window(item), numbers::version(item));
    quote!(let (__window, __version): (_, __p::u32) = (#window, #version); #tree)
}

fn to_call(
    tree: &Tree,
    first_arms: &[usize],
    calls: &[TokenStream],
    catch_all: Option<usize>,
) -> TokenStream {
    let arm = |case: &Case| first_arms[case.variant] + case.form;
    if let [first, others @ ..] = &tree.cases()[..]
        && !others.is_empty()
        && Some(first.variant) != catch_all
        && others.iter().all(|other| arm(other) == arm(first))
    {
        let (id, call) = (to_id(tree, first_arms), &calls[arm(first)]);
        return quote!({
            let __id: __p::u32 = #id;
            let __index = __id as __p::u16;
            if __index != __p::NO_VARIANT { return #call; }
        });
    }
    let leaf = |case: &Case| {
        let (index, call) = (literal(case.variant), &calls[arm(case)]);
        if Some(case.variant) == catch_all {
            quote!(())
        } else {
            quote!({ let __index = #index; return #call; })
        }
    };
    node(tree, |tree| to_call(tree, first_arms, calls, catch_all), leaf, quote!(()))
}

/// The tests at the root of `tree`.
fn node(
    tree: &Tree,
    subtree: impl Fn(&Tree) -> TokenStream,
    leaf: impl Fn(&Case) -> TokenStream,
    no_match: TokenStream,
) -> TokenStream {
    match tree {
        Tree::Switch { low, width, arms, rest } => {
            let (mask, values) = (hex(low_mask(*width)), arms.keys().copied().map(hex));
            let (arms, rest) = (arms.values().map(&subtree), subtree(rest));
            quote!(match __window >> #low & #mask { #(#values => #arms,)* _ => #rest })
        }
        Tree::Chain(cases) => cases.iter().rfold(no_match, |otherwise, case| {
            let (mask, value, leaf) = (hex(case.fixed.mask), hex(case.fixed.value), leaf(case));
            let bits = (case.fixed.mask != 0).then(|| quote!(__window & #mask == #value));
            let tests: Vec<_> = bits.into_iter().chain(numbers::applies(&case.versions)).collect();
            if tests.is_empty() {
                leaf
            } else {
                quote!(if #(#tests)&&* { #leaf } else { #otherwise })
            }
        }),
    }
}

fn window(item: &Item) -> TokenStream {
    let cases = Case::all(&item.variants, item.big_endian);
    let tested = cases.iter().fold(1, |tested, case| tested | case.fixed.mask);
    let bytes = (tested.ilog2() as usize / 8 + 1).next_power_of_two();
    quote!(__p::window::<_, #bytes>(__reader))
}

/// The id of the pattern at `__reader`, in the context `__cx`.
pub(super) fn find(scope: &Scope) -> TokenStream {
    let (window, version) = (window(scope.item), numbers::version(scope.item));
    quote!(__pattern_of(#window, #version))
}

/// The error for input at `__reader` that matches no pattern.
pub(super) fn no_match(scope: &Scope) -> TokenStream {
    let item = scope.item;
    let cases = Case::all(&item.variants, item.big_endian);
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
