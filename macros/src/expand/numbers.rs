//! Going from a number to a variant's index, and from a value to its number.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::constants::{ends, number};
use super::scope::{Scope, literal, local};
use super::storage::{Locals, attempt, bindings};
use crate::model::{ALL_VERSIONS, Class, Encoding, Fold, Item, Selector, Snippet, Variant};

/// Above this many variants a set is built for size and build time: a table finds the variant, and
/// the variants of one shape share their code. Below, all is inlined into one `match`.
const MOST_INLINED: usize = 64;
/// The same for fields. In one function that reads more, the compiler stops inlining their codecs.
const MOST_FIELDS: usize = 150;
/// A range in a `match` stays out of its jump table, so one of up to this many numbers is spelled out.
const MOST_LISTED: u64 = 64;

pub(super) fn is_large(item: &Item) -> bool {
    item.variants.len() > MOST_INLINED || has_bulky_shapes(item)
}

/// Whether even one copy of each shape's code is too much for one function.
pub(super) fn has_bulky_shapes(item: &Item) -> bool {
    let variants = item.shapes.iter().map(|shape| &item.variants[shape.0[0]]);
    let fields = variants.filter(|it| !it.has_patterns()).map(|variant| variant.fields.len());
    item.shapes.len() > MOST_INLINED || fields.sum::<usize>() > MOST_FIELDS
}

/// Whether a table leads to the code of each shape. Patterns lead there by their own tree.
pub(super) fn is_tabled(item: &Item) -> bool {
    is_large(item) && !matches!(item.selector, Selector::Patterns)
}

/// The functions `__index_of` and `__number_of`.
pub(super) fn tables(item: &Item) -> TokenStream {
    let (index_of, number_of, shape_of) = (index_of(item), number_of(item), shape_of(item));
    quote! {
        #shape_of

        #[inline(always)]
        const fn __index_of(__number: __p::u64, __version: __p::u32) -> __p::u16 { #index_of }

        #[inline(always)]
        const fn __number_of(__index: __p::u16, __version: __p::u32) -> __p::Option<__p::u64> { #number_of }
    }
}

fn shape_of(item: &Item) -> Option<TokenStream> {
    if !is_tabled(item) || !matches!(item.class, Class::Instructions(_)) {
        return None;
    }
    let mut shapes = vec![0; item.variants.len()];
    for (index, shape) in item.shapes.iter().enumerate() {
        shape.0.iter().for_each(|&variant| shapes[variant] = index);
    }
    let (count, shapes) = (shapes.len(), shapes.into_iter().map(literal));
    Some(quote!(const __SHAPE_OF: [__p::u16; #count] = [#(#shapes),*];))
}

fn index_of(item: &Item) -> TokenStream {
    let yielded = &item.yielded_numbers();
    let encodings = item.variants.iter().enumerate().flat_map(|(index, variant)| {
        let numbered = variant.encodings.iter().filter(|encoding| !encoding.codes.is_empty());
        let numbered =
            numbered.filter(move |encoding| !yielded.contains(&(index, *encoding.codes.start())));
        numbered.map(move |encoding| (literal(index), encoding))
    });
    if !is_large(item) {
        return index_by_version(&encodings.collect::<Vec<_>>());
    }
    let (dense, others): (Vec<_>, Vec<_>) = encodings.partition(|(_, encoding)| {
        encoding.is_permanent() && *encoding.codes.end() <= u16::MAX.into()
    });
    let arms = others.iter().map(|(index, encoding)| {
        let pattern = pattern(encoding);
        quote!(#pattern => #index,)
    });
    if dense.is_empty() {
        return quote!(match (__number, __version) { #(#arms)* _ => __p::NO_VARIANT });
    }
    // A constant may turn out to lie past the table.
    let past_table = item.names_constants().then(|| {
        let named = dense.iter().filter(|(_, encoding)| encoding.base.is_some());
        let arms = named.map(|(index, encoding)| {
            let pattern = pattern(encoding);
            quote!(#pattern => #index,)
        });
        quote! {
            _ if __HIGHEST > __p::LAST_DENSE && __number > __p::LAST_DENSE => {
                match (__number, __version) { #(#arms)* _ => __p::NO_VARIANT }
            }
        }
    });
    let runs = dense.iter().map(|(index, encoding)| {
        let [first, last] = ends(encoding);
        quote!([#first, #last, #index])
    });
    quote! {
        const __RUNS: &[[__p::u64; 3]] = &[#(#runs),*];
        static __TABLE: [__p::u16; __p::dense_length(__RUNS)] = __p::dense_table(__RUNS);
        match (__number, __version) { #(#arms)* #past_table _ => __p::look_up(&__TABLE, __number) }
    }
}

/// A `match` on the number alone for each span of versions, so that each becomes one jump table.
fn index_by_version(encodings: &[(Literal, &Encoding)]) -> TokenStream {
    let changes = encodings.iter().flat_map(|(_, Encoding { versions, .. })| {
        [Some(*versions.start()), versions.end().checked_add(1)]
    });
    let starts: BTreeSet<_> = changes.flatten().chain([0]).collect();
    let by_version = starts.into_iter().rev().map(|since| {
        let current = encodings.iter().filter(|(_, it)| it.versions.contains(&since));
        let arms = current.map(|(index, encoding)| {
            let [first, last] = ends(encoding);
            if encoding.codes.end() - encoding.codes.start() >= MOST_LISTED {
                return quote!(#first..=#last => #index,);
            }
            let codes = encoding.codes.clone().map(|code| number(encoding, code));
            quote!(#(#codes)|* => #index,)
        });
        quote!(#since.. => match __number { #(#arms)* _ => __p::NO_VARIANT },)
    });
    quote!(match __version { #(#by_version)* })
}

fn number_of(item: &Item) -> TokenStream {
    let is_its_index = |(index, variant): (u64, &Variant)| {
        variant.encodings.first().is_some_and(|it| it.is_permanent() && *it.codes.start() == index)
    };
    if !item.names_constants() && (0..).zip(&item.variants).all(is_its_index) {
        return quote!(__p::Some(__index as __p::u64));
    }
    let firsts =
        item.variants.iter().map(|variant| variant.encodings.first().map_or(quote!(0), first));
    let versioned = item.variants.iter().enumerate().filter(|(_, variant)| {
        variant.encodings.first().is_some_and(|first| !first.is_permanent())
    });
    let arms = versioned.map(|(index, variant)| {
        let versions = variant.encodings.iter().map(versions);
        let numbers = variant.encodings.iter().map(first);
        let index = literal(index);
        quote!(#index => match __version { #(#versions => __p::Some(#numbers),)* _ => __p::None },)
    });
    quote! {
        const __NUMBERS: &[__p::u64] = &[#(#firsts),*];
        match __index { #(#arms)* _ => __p::Some(__NUMBERS[__index as __p::usize]) }
    }
}

fn first(encoding: &Encoding) -> TokenStream {
    number(encoding, *encoding.codes.start())
}

fn versions(encoding: &Encoding) -> TokenStream {
    let (since, until) = (encoding.versions.start(), encoding.versions.end());
    if encoding.is_permanent() { quote!(_) } else { quote!(#since..=#until) }
}

/// The test that `__version` is one of these, unless all are.
pub(super) fn applies(versions: &RangeInclusive<u32>) -> Option<TokenStream> {
    let (since, until) = (versions.start(), versions.end());
    (*versions != ALL_VERSIONS).then(|| quote!((#since <= __version && __version <= #until)))
}

/// A pattern for a number and a version.
fn pattern(encoding: &Encoding) -> TokenStream {
    let ([first, last], versions) = (ends(encoding), versions(encoding));
    if encoding.codes.start() == encoding.codes.end() {
        quote!((#first, #versions))
    } else {
        quote!((#first..=#last, #versions))
    }
}

/// The version in `__cx`. A set with no versions does not ask.
pub(super) fn version(item: &Item) -> TokenStream {
    if item.is_versioned() { quote!(__rt::Context::version(__cx)) } else { quote!(0) }
}

/// How far `__number` lies past the first number of a variant with a folded field.
pub(super) fn offset(scope: &Scope, variant: &Variant) -> TokenStream {
    let version = version(scope.item);
    let overlap = |left: &Encoding, right: &Encoding| {
        left.versions.start() <= right.versions.end()
            && right.versions.start() <= left.versions.end()
    };
    let patterns = variant.encodings.iter().map(|encoding| {
        let is_alone = variant.encodings.iter().filter(|it| overlap(it, encoding)).count() == 1;
        let versions = versions(encoding);
        if is_alone { quote!((_, #versions)) } else { pattern(encoding) }
    });
    let firsts = variant.encodings.iter().map(first);
    quote!((match (__number, #version) { #(#patterns => __number - #firsts,)* _ => 0 }))
}

/// The `Result` of a `select` attribute.
pub(super) fn selected(select: &Snippet) -> TokenStream {
    let (bindings, expr) = (bindings(select, Locals::Values, &quote!(__cx)), select.expr);
    let number = quote_spanned!(expr.span()=> __p::number(&(#expr)));
    quote!(({ #bindings #number }))
}

/// The body of a function that gives the number of `self` in the context `__cx`.
pub(super) fn number_of_self(scope: &Scope) -> TokenStream {
    let item = scope.item;
    let version = version(item);
    if let Some(select) = item.select() {
        let (selected, catch_all) = (selected(select), catch_all_index(item));
        return quote! {
            let __number = #selected?;
            let __index = match __index_of(__number, #version) {
                __p::NO_VARIANT => #catch_all,
                __known => __known,
            };
            if __index == self.__opcodec_index() { __p::Ok(__number) } else { __p::Err(__p::not_selected()) }
        };
    }
    let arms = item.variants.iter().filter_map(|variant| {
        let number = match variant.fold() {
            _ if variant.unknown => unknown_number(scope, variant),
            Some((index, fold)) => folded_number(scope, variant, index, fold),
            None => return None,
        };
        let pattern = scope.with_locals(variant);
        Some(quote!(#pattern => #number,))
    });
    quote! {
        let __version = #version;
        let __p::Some(__first) = __number_of(self.__opcodec_index(), __version) else {
            return __p::Err(__p::not_in_version(__version));
        };
        __p::Ok(match self { #(#arms)* _ => __first })
    }
}

pub(super) fn catch_all_index(item: &Item) -> TokenStream {
    item.catch_all().map_or(quote!(__p::NO_VARIANT), |(index, _)| {
        let index = literal(index);
        quote!(#index)
    })
}

fn unknown_number(scope: &Scope, variant: &Variant) -> TokenStream {
    let ty = variant.fields[0].ty;
    let number = attempt(scope, quote!(__p::number::<#ty>(__f0)), 0);
    if variant.fallback {
        return number;
    }
    quote! {
        match (#number) {
            __number if __index_of(__number, __version) == __p::NO_VARIANT => __number,
            __number => return __p::Err(__p::not_unknown(__number)),
        }
    }
}

fn folded_number(scope: &Scope, variant: &Variant, index: usize, fold: &Fold) -> TokenStream {
    let Fold { first, count, escape } = fold;
    let (name, ty) = (local(index), variant.fields[index].ty);
    let offset = quote!(__p::fold::<#ty>(#name, #first, #count));
    if escape.is_some() {
        return quote!(__first + #offset.unwrap_or(#count));
    }
    let offset = attempt(scope, quote!(#offset.ok_or_else(__p::not_foldable)), index);
    quote!(__first + #offset)
}
