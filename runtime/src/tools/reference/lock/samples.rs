//! The samples of a lock. Old ones are checked and kept as they are, and new ones fill the gaps.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::format;
use std::prelude::rust_2024::*;

use super::{Entry, Lock, LockedType, Sample};
use crate::tools::reference::sample::{Program, Sampler, context_of, is_sweep, version_of};
use crate::tools::reference::{Reference, inert};

/// For each set by name, what its samples show.
pub(super) type Shown = HashMap<String, BTreeSet<String>>;

/// The index of a sample's variant and the sample as it is spelled now, or an account of its change.
type Checked = Result<(usize, Sample), String>;

impl Sample {
    fn of(context: &str, program: &Program) -> Self {
        Self { context: context.into(), units: program.units_text(), meaning: program.to_string() }
    }
}

/// What takes the samples of an old lock into a new one.
pub(super) struct Carrier<'c> {
    reference: &'c Reference,
    /// The old and the new lock, in the versions that both hold.
    was: &'c Lock,
    is: &'c Lock,
    /// The last version that the old samples show the fields of.
    old_released: Option<u32>,
    /// The version that the old samples of the default context are of, if that is a released one.
    old_default: Option<String>,
    changed_types: HashSet<&'c str>,
    /// If changes of layout have been reported, the samples of the entries that changed add nothing.
    has_reported: bool,
}

/// A sampler as it is now, and as it can have spelled the old samples: with the fields of the versions
/// that the old lock held, or that both hold.
struct Samplers<'s> {
    now: &'s Sampler,
    before: [Sampler; 2],
}

impl<'c> Carrier<'c> {
    pub(super) fn new(
        reference: &'c Reference,
        old: &Lock,
        [was, is]: [&'c Lock; 2],
        has_reported: bool,
    ) -> Self {
        let is_later = |sample: &Sample| version_of(&sample.context) > was.released;
        let mut samples = old.types.iter().flat_map(|it| &it.entries).flat_map(|it| &it.samples);
        let had_no_later = old.types == was.types && !samples.any(is_later);
        let old_default = was.released.filter(|_| old.released.is_some() || had_no_later);
        let (old_released, old_default) = (old.released, old_default.map(context_of));
        let changed_types = changed_types(was, is);
        Self { reference, was, is, old_released, old_default, changed_types, has_reported }
    }

    /// Copies to `new` each old sample that means what it did, and gives an account of the others.
    pub(super) fn carry_over(
        &self,
        successors: &HashMap<String, String>,
        new: &mut Lock,
        shown: &mut Shown,
    ) -> Vec<String> {
        let mut changes = Vec::new();
        for old_set in &self.was.types {
            let Some(name) = successors.get(&old_set.name) else { continue };
            let Some(set) = new.types.iter_mut().find(|each| each.name == *name) else { continue };
            let samplers = self.reference.samplers_of(name).map(|now| Samplers {
                now,
                before: [self.old_released, self.was.released].map(|last| now.up_to(last)),
            });
            let (samplers, shown) =
                (Vec::from_iter(samplers), shown.entry(name.clone()).or_default());
            for entry in &old_set.entries {
                let failure = self.carry_entry(entry, &samplers, set, shown);
                if let Some(change) = failure.filter(|_| !self.is_explained(old_set, entry, name)) {
                    let owner =
                        if set.is_struct() { String::new() } else { format!("`{}`: ", entry.name) };
                    changes.push(inert(&format!("{name}: {owner}{change}")));
                }
            }
        }
        changes
    }

    /// Gives an account of the clearest sample that has changed.
    fn carry_entry(
        &self,
        entry: &Entry,
        samplers: &[Samplers<'_>],
        set: &mut LockedType,
        shown: &mut BTreeSet<String>,
    ) -> Option<String> {
        let mut failures = Vec::new();
        // A sweep follows the sample that it was made from, and is of the same variant.
        let mut variant = None;
        for sample in entry.samples.iter().filter_map(|sample| self.released(sample, samplers)) {
            let checked = match variant {
                _ if !is_sweep(&sample.units) => check(samplers, &sample, shown),
                Some(index) => check_sweep(samplers, &sample, index),
                None => continue,
            };
            match checked {
                Ok((index, sample)) => {
                    variant = Some(index);
                    set.entries
                        .get_mut(index)
                        .into_iter()
                        .for_each(|it| it.samples.push(sample.clone()));
                }
                Err(change) => failures.push((is_sweep(&sample.units), change)),
            }
        }
        // A whole sample says more than a sweep does.
        failures.into_iter().min_by_key(|&(is_sweep, _)| is_sweep).map(|(_, change)| change)
    }

    /// The sample, unless it is of a version that is not released.
    fn released(&self, sample: &Sample, samplers: &[Samplers<'_>]) -> Option<Sample> {
        if !samplers.iter().any(|it| it.now.is_unreleased(&sample.context)) {
            return Some(sample.clone());
        }
        let has_versions = samplers.iter().any(|it| it.now.has_versions());
        let context =
            self.old_default.clone().filter(|_| sample.context.is_empty() && has_versions)?;
        Some(Sample { context, ..sample.clone() })
    }

    fn is_explained(&self, old_set: &LockedType, entry: &Entry, successor: &str) -> bool {
        let alike =
            self.is.types.iter().filter(|it| it.name == successor && it.heading == old_set.heading);
        let is_same =
            alike.flat_map(|it| &it.entries).any(|new| is_same(entry, new, &self.changed_types));
        // Any new variant may take numbers that used to reach a catch-all.
        let is_catch_all = entry.numbers.is_empty() && !old_set.is_struct();
        (self.has_reported && !is_same) || (is_catch_all && !self.changed_types.is_empty())
    }
}

/// The sweep with the values that decode now, if the old ones all mean what they did.
fn check_sweep(samplers: &[Samplers<'_>], sample: &Sample, index: usize) -> Checked {
    let Sample { context, units, meaning } = sample;
    let renewed = |Samplers { now, before }: &Samplers<'_>| {
        let swept = now.sweep(context, units, index)?;
        let is_kept = |it: &Sampler| it.still_sweeps(context, units, meaning, index);
        (swept == *meaning || before.iter().any(is_kept)).then_some(swept)
    };
    match samplers.iter().find_map(renewed) {
        Some(meaning) => Ok((index, Sample { meaning, ..sample.clone() })),
        None => Err(format!(
            "`{units}` was tried with each value at the `?`, and one now means something else"
        )),
    }
}

/// Checks that a sample means what it did, and adds what it shows to `shown`.
fn check(samplers: &[Samplers<'_>], sample: &Sample, shown: &mut BTreeSet<String>) -> Checked {
    let Sample { context, units, meaning } = sample;
    let place = if context.is_empty() { String::new() } else { format!(" in `{context}`") };
    let is_kept =
        |it: &Sampler| matches!(it.decode(context, units), Some(Ok(it)) if it.means(meaning));
    match samplers.iter().find_map(|it| Some((it, it.now.decode(context, units)?))) {
        Some((Samplers { now, before }, Ok(program)))
            if program.means(meaning) || before.iter().any(is_kept) =>
        {
            shown.extend(now.features(context, &program));
            Ok((program.variant_index(), Sample::of(context, &program)))
        }
        Some((_, Ok(program))) => {
            Err(format!("`{units}`{place} was {meaning}, and is now {program}"))
        }
        Some((_, Err(error))) => {
            Err(format!("`{units}`{place} was {meaning}, and now fails: {error}"))
        }
        None => Err(format!(
            "nothing gives the context for its sample `{units}`{place}; use `Reference::of` or \
             `sampled_in`"
        )),
    }
}

/// The old types whose layout is not the same under the same name, with those that hold them.
fn changed_types<'l>(old: &'l Lock, new: &Lock) -> HashSet<&'l str> {
    let new_types: HashMap<_, _> = new.types.iter().map(|each| (&each.name, each)).collect();
    let mut changed = HashSet::new();
    loop {
        let is_kept = |old: &LockedType| {
            new_types.get(&old.name).is_some_and(|new| {
                let mut pairs = old.entries.iter().zip(&new.entries);
                (&old.heading, old.entries.len()) == (&new.heading, new.entries.len())
                    && pairs.all(|(old, new)| is_same(old, new, &changed))
            })
        };
        let found = old.types.iter().filter(|each| !is_kept(each)).map(|each| each.name.as_str());
        let found: HashSet<_> = found.collect();
        if found.len() == changed.len() {
            return changed;
        }
        changed = found;
    }
}

fn is_same(old: &Entry, new: &Entry, changed_types: &HashSet<&str>) -> bool {
    let mut types = old.fields.iter().filter_map(|(_, layout)| layout.derived.as_deref());
    (&old.name, &old.numbers, &old.fields, &old.notes)
        == (&new.name, &new.numbers, &new.fields, &new.notes)
        && !types.any(|name| changed_types.contains(name))
}

/// Adds the samples that show something which is not `shown` yet.
pub(super) fn complete(reference: &Reference, lock: &mut Lock, mut shown: Shown) {
    for set in &mut lock.types {
        let mut shown = shown.remove(&set.name).unwrap_or_default();
        for chosen in reference.samplers_of(&set.name).flat_map(Sampler::chosen) {
            let entry = set.entries.get_mut(chosen.program.variant_index());
            if let Some(entry) = entry.filter(|_| !chosen.wanted.is_subset(&shown)) {
                entry.samples.push(Sample::of(&chosen.context, &chosen.program));
                shown.extend(chosen.wanted.iter().cloned());
                for (units, meaning) in chosen.sweeps.iter().cloned() {
                    entry.samples.push(Sample { context: chosen.context.clone(), units, meaning });
                }
            }
        }
    }
}
