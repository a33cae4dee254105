//! The samples of a lock. Old ones are checked and kept as they are, and new ones fill the gaps.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::format;
use std::prelude::rust_2024::*;

use super::{Entry, Lock, LockedType, Sample};
use crate::tools::reference::sample::{Program, Sampler, is_sweep};
use crate::tools::reference::{Reference, inert};

/// For each set by name, what its samples show.
pub(super) type Shown = HashMap<String, BTreeSet<String>>;

/// The index of a sample's variant and the sample as it is spelled now, or an account of its change.
type Checked = Result<(usize, Sample), String>;

impl Reference {
    fn samplers_of<'r>(&'r self, set: &'r str) -> impl Iterator<Item = &'r Sampler> {
        self.samplers.iter().filter(move |sampler| self.name_of(sampler.set) == set)
    }
}

impl Sample {
    fn of(context: &str, program: &Program) -> Self {
        Self { context: context.into(), units: program.units_text(), meaning: program.to_string() }
    }
}

/// Copies to `new` each old sample that means what it did, and gives an account of the others.
///
/// If changes of layout have been reported, the samples of the entries that changed add nothing to that.
pub(super) fn carry_over(
    reference: &Reference,
    old: &Lock,
    new: &mut Lock,
    has_reported: bool,
    shown: &mut Shown,
) -> Vec<String> {
    let changed_types = changed_types(old, new);
    let (mut changes, mut kept) = (Vec::new(), Vec::new());
    for old_set in old.sets() {
        let Some(set) = new.successor(old, old_set) else { continue };
        let samplers: Vec<_> = reference.samplers_of(&set.name).collect();
        let shown = shown.entry(set.name.clone()).or_default();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        set.entries.iter().for_each(|entry| by_name.entry(&entry.name).or_default().push(entry));
        for entry in &old_set.entries {
            let mut namesakes = by_name.get(&entry.name).into_iter().flatten();
            let is_same = old_set.heading == set.heading
                && namesakes.any(|new| is_same(entry, new, &changed_types));
            // Any new variant may take numbers that used to reach a catch-all.
            let may_be_taken = entry.numbers.is_empty() && !changed_types.is_empty();
            let is_explained = (has_reported && !is_same) || may_be_taken;
            let mut failures = Vec::new();
            // A sweep follows the sample that it was made from, and is of the same variant.
            let mut variant = None;
            for sample in &entry.samples {
                let checked = match variant {
                    _ if !is_sweep(&sample.units) => check(&samplers, sample, shown),
                    Some(index) => check_sweep(&samplers, sample, index),
                    None => continue,
                };
                variant = checked.as_ref().map_or(variant, |&(index, _)| Some(index));
                match checked {
                    Ok((index, sample)) => kept.push((set.name.clone(), index, sample)),
                    Err(change) => failures.push((is_sweep(&sample.units), change)),
                }
            }
            // A whole sample says more than a sweep does.
            let clearest = failures.into_iter().min_by_key(|&(is_sweep, _)| is_sweep);
            if let Some((_, change)) = clearest.filter(|_| !is_explained) {
                changes.push(inert(&format!("{}: `{}`: {change}", set.name, entry.name)));
            }
        }
    }
    for (set, index, sample) in kept {
        let set = new.types.iter_mut().find(|each| each.name == set);
        if let Some(entry) = set.and_then(|set| set.entries.get_mut(index)) {
            entry.samples.push(sample);
        }
    }
    changes
}

/// The sweep with the values that decode now, if the old ones all mean what they did.
fn check_sweep(samplers: &[&Sampler], sample: &Sample, index: usize) -> Checked {
    let Sample { context, units, meaning } = sample;
    match samplers.iter().find_map(|it| it.renewed(context, units, meaning, index)) {
        Some(meaning) => Ok((index, Sample { meaning, ..sample.clone() })),
        None => Err(format!(
            "`{units}` was tried with each value at the `?`, and one now means something else"
        )),
    }
}

/// Checks that a sample means what it did, and adds what it shows to `shown`.
fn check(samplers: &[&Sampler], sample: &Sample, shown: &mut BTreeSet<String>) -> Checked {
    let Sample { context, units, meaning } = sample;
    let place = if context.is_empty() { String::new() } else { format!(" in `{context}`") };
    match samplers.iter().find_map(|it| Some((it, it.decode(context, units)?))) {
        Some((sampler, Ok(program))) if program.means(meaning) => {
            shown.extend(sampler.features(context, &program));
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
    for set in lock.types.iter_mut().filter(|each| each.class == "set") {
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
