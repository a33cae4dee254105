//! Patterns that the same input matches.

use std::collections::{BTreeMap, BTreeSet};

use super::{Candidate, Pattern, is_big_endian, low_mask};
use crate::errors::Errors;
use crate::model::numbering::overlap;
use crate::model::{Source, Variant};
use crate::parse::{Derive, Input};

/// Reports the overlaps that no rank settles, and marks the lower pattern of the others.
pub(in crate::model) fn check(input: &Input, variants: &mut [Variant], errors: &mut Errors) {
    if input.derive == Derive::Operand && !have_one_width(variants, errors) {
        return;
    }
    let (mut outranked, mut reported) = (BTreeMap::new(), BTreeSet::new());
    let cases = Candidate::all(variants, is_big_endian(input));
    for (index, lower) in cases.iter().enumerate() {
        let meets = |higher: &&Candidate| {
            higher.fixed.meets(lower.fixed) && overlap(&higher.versions, &lower.versions)
        };
        for higher in cases[..index].iter().filter(meets) {
            let is_short = outranked.entry((lower.variant, lower.form)).or_insert(false);
            *is_short |= goes_past(higher, pattern(variants, lower));
            let Some(fault) = fault(variants, higher, lower) else { continue };
            if reported.insert(lower.variant) {
                let [ours, theirs] = [lower, higher].map(|case| pattern(variants, case).span);
                let (name, other) = (variants[lower.variant].ident, variants[higher.variant].ident);
                errors.at(ours, format!("this pattern overlaps that of `{other}`{fault}"));
                errors.at(theirs, format!("`{name}` overlaps this pattern"));
            }
        }
    }
    for ((variant, form), is_short) in outranked {
        if let Some(pattern) = &mut variants[variant].encodings[form].pattern {
            (pattern.outranked, pattern.is_short) = (true, is_short);
        }
    }
}

/// Whether the bits that choose `case` go on past those of `other`.
fn goes_past(case: &Candidate, other: &Pattern) -> bool {
    case.fixed.mask & !low_mask(other.leading_width()) != 0
}

fn pattern<'v>(variants: &'v [Variant], case: &Candidate) -> &'v Pattern {
    variants[case.variant].encodings[case.form].pattern()
}

fn fault(variants: &[Variant], higher: &Candidate, lower: &Candidate) -> Option<String> {
    let width = pattern(variants, lower).leading_width();
    if higher.variant == lower.variant {
        Some(", its own variant; make a fixed bit differ".to_owned())
    } else if variants[higher.variant].rank == variants[lower.variant].rank {
        let both = higher.fixed.value | lower.fixed.value;
        let example = if pattern(variants, higher).words.len() == 1 && !lower.big_endian {
            format!(", as in {both:#x}")
        } else {
            String::new()
        };
        Some(format!("{example}; make a fixed bit differ, or give the one that wins `rank = 1`"))
    } else if goes_past(higher, pattern(variants, lower)) && !may_be_short(&variants[lower.variant])
    {
        let fix = if variants[lower.variant].unknown {
            "hold all the fields of this catch-all in a pattern with no `..`"
        } else {
            "make an earlier one differ"
        };
        Some(format!(", whose fixed bits go on past these {width}; {fix}"))
    } else {
        None
    }
}

/// Whether it is a catch-all that ends with the bits that choose it. The encoder would not notice
/// later ones that make it another variant.
fn may_be_short(variant: &Variant) -> bool {
    variant.unknown
        && variant.fields.iter().all(|field| matches!(field.source, Source::Pattern))
        && variant.patterns().all(|pattern| pattern.gaps.is_empty())
}

/// An operand's first word is read before its pattern is known.
fn have_one_width(variants: &[Variant], errors: &mut Errors) -> bool {
    let mut patterns = variants.iter().flat_map(Variant::patterns).peekable();
    let width = patterns.peek().map_or(0, |first| first.words[0].width);
    let Some(odd) = patterns.find(|pattern| pattern.words[0].width != width) else {
        return true;
    };
    let message = format!("an operand's patterns start with a word of one width; use {width} bits");
    errors.at(odd.span, message);
    false
}
