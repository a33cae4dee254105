//! The decision tree that goes from the first bits of an instruction to its pattern.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::{Fixed, low_mask};
use crate::model::Variant;

/// A wider switch would be no jump table.
const MOST_SWITCHED_BITS: u32 = 8;

/// One pattern, as the tree sees it.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) variant: usize,
    /// The index among the variant's encodings.
    pub(crate) form: usize,
    /// The bits that are still to be tested.
    pub(crate) fixed: Fixed,
    pub(crate) versions: RangeInclusive<u32>,
    pub(super) big_endian: bool,
}

pub(crate) enum Tree {
    /// The first of these that matches.
    Chain(Vec<Candidate>),
    /// By the value of some neighbouring bits. Any other value goes to `rest`.
    Switch { low: u32, width: u32, arms: BTreeMap<u64, Tree>, rest: Box<Tree> },
}

impl Candidate {
    /// Every pattern, from the highest rank down.
    pub(crate) fn all(variants: &[Variant], big_endian: bool) -> Vec<Self> {
        let mut cases = Vec::new();
        for (variant, source) in variants.iter().enumerate() {
            for (form, encoding) in source.encodings.iter().enumerate() {
                let (fixed, versions) =
                    (encoding.pattern().window(big_endian), encoding.versions.clone());
                cases.push(Self { variant, form, fixed, versions, big_endian });
            }
        }
        cases.sort_by_key(|case| Reverse(variants[case.variant].rank));
        cases
    }
}

impl Tree {
    /// The cases at all its leaves.
    pub(crate) fn cases(&self) -> Vec<&Candidate> {
        match self {
            Self::Chain(cases) => cases.iter().collect(),
            Self::Switch { arms, rest, .. } => {
                arms.values().chain([&**rest]).flat_map(Self::cases).collect()
            }
        }
    }

    /// `cases` are in order of rank.
    pub(crate) fn new(cases: Vec<Candidate>) -> Self {
        // The cases that share bits with all before them are switched on. The rest are tried after.
        let (mut shared, mut count) = (u64::MAX, 0);
        for case in &cases {
            if shared & case.fixed.mask == 0 {
                break;
            }
            (shared, count) = (shared & case.fixed.mask, count + 1);
        }
        if cases.len() <= 2 || count < 2 {
            return Self::Chain(cases);
        }
        let (switched, others) = cases.split_at(count);
        let (low, width) = best_run(shared, switched);
        let mask = low_mask(width) << low;
        let mut groups = BTreeMap::<u64, Vec<Candidate>>::new();
        for case in switched {
            groups.entry(case.fixed.value & mask).or_default().push(case.clone());
        }
        let arms = groups.into_iter().map(|(value, mut group)| {
            group.extend(others.iter().filter(|it| it.fixed.meets(Fixed { mask, value })).cloned());
            for Candidate { fixed, .. } in &mut group {
                *fixed = Fixed { mask: fixed.mask & !mask, value: fixed.value & !mask };
            }
            (value >> low, Self::new(group))
        });
        Self::Switch {
            low,
            width,
            arms: arms.collect(),
            rest: Box::new(Self::Chain(others.to_vec())),
        }
    }
}

/// The neighbouring bits of `shared` that part the cases into the most groups.
fn best_run(shared: u64, cases: &[Candidate]) -> (u32, u32) {
    let starts = (0..64).filter(|low| shared >> low & 1 != 0);
    let runs = starts.map(|low| (low, (shared >> low).trailing_ones().min(MOST_SWITCHED_BITS)));
    let groups = |&(low, width): &(u32, u32)| {
        let mut seen = [false; 1 << MOST_SWITCHED_BITS];
        for case in cases {
            seen[(case.fixed.value >> low & low_mask(width)) as usize] = true;
        }
        (seen.iter().filter(|seen| **seen).count(), Reverse(low))
    };
    runs.max_by_key(groups).unwrap_or_default()
}
