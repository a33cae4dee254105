//! The few of many seeded programs that a lock keeps.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::prelude::rust_2024::*;

use fastrand::Rng;

use super::feature::Features;
use super::program::{Input, Program};
use super::recipe::Recipe;
use super::route::{self, Route, Step};
use super::{Sampler, context_of, version_of};
use crate::error::Error;
use crate::schema::{Field, Kind, Schema, Variant};
use crate::tools::reference::address;
use crate::tools::reference::kinds::any_inside;
use crate::tools::reference::versions::partial_ranges;

/// How often operands that the encoder refuses are changed before a fresh start.
const MENDS: usize = 24;
/// A variant is given up in a context if this many fresh starts all fail.
const FIRST_TRIES: usize = 32;
const MOST_TRIES: usize = 2048;
/// For each integer, the number of values at which its encoding changes that are sampled.
const MOST_EDGES: usize = 3;
/// The samples of a variant whose integers are varied, and the integers of each.
const MOST_VARIED: usize = 6;
/// How often one instruction is repeated before a sample, for a context that counts.
const MOST_REPEATS: usize = 8;

#[derive(Clone)]
pub(crate) struct Chosen {
    pub(crate) context: String,
    pub(crate) program: Program,
    /// The features that it was chosen for.
    pub(crate) wanted: BTreeSet<String>,
    /// The units and the meaning of each sweep of it.
    pub(crate) sweeps: Vec<(String, String)>,
}

/// A program that the encoder takes.
struct Candidate {
    prelude: Vec<Vec<u8>>,
    recipe: Recipe,
    program: Program,
}

/// The search for one variant's samples in one context.
struct Search<'s> {
    sampler: &'s Sampler,
    context: &'s str,
    index: usize,
    /// The way through a file to the type that is sampled. It is empty for an instruction.
    route: &'s [Step],
    /// It is seeded by the variant's name, so that other variants do not change it.
    random: Rng,
}

impl Sampler {
    pub(super) fn choose(&self) -> Vec<Chosen> {
        if self.is_file() { self.choose_files() } else { self.choose_instructions() }
    }

    fn choose_instructions(&self) -> Vec<Chosen> {
        let variants = self.set.variants.iter().enumerate();
        let setters = variants.clone().filter(|(_, it)| it.changes_context() && !it.unknown);
        let setters: Vec<_> = setters.map(|(index, _)| index).collect();
        let (contexts, mut chosen, mut shown) = (self.contexts(), Vec::new(), BTreeSet::new());
        for (index, variant) in variants {
            let runs_user_code =
                any_inside(self.set, variant, |of, it| self.runs_user_code(of, it));
            let reads_context = runs_user_code || any_inside(self.set, variant, has_versions);
            let contexts = contexts.iter().take(if reads_context { usize::MAX } else { 1 });
            for (place, context) in contexts.enumerate() {
                let mut search = self.search(context, index, variant);
                let mut candidates = search.candidates(tries(variant), &[]);
                if reads_context && !setters.is_empty() {
                    let tries = (96 * setters.len()).min(MOST_TRIES);
                    candidates.extend(search.candidates(tries, &setters));
                }
                // Without a default context, the ends of the released versions stand for it.
                let is_end = |version| match self.reach.newest {
                    Some(newest) => place == 0 || (version == newest && runs_user_code),
                    None => false,
                };
                if let Some(version) = version_of(context).filter(|&version| !is_end(version)) {
                    candidates.retain(|it| self.differs_nearby(version, &it.program));
                }
                let mut picked = search.pick(candidates, &mut shown);
                if let Some(first) = picked.first_mut()
                    && first.program.prelude.is_empty()
                    && runs_user_code
                {
                    first.sweeps = self.sweeps(context, &first.program);
                }
                chosen.extend(picked);
            }
        }
        chosen
    }

    /// Small files that together have each variant with fields. They get no sweeps, since their first
    /// bytes are the header.
    fn choose_files(&self) -> Vec<Chosen> {
        let (mut chosen, mut shown) = (Vec::new(), BTreeSet::new());
        let bodies = route::to_bodies(self.set);
        let is_wanted = |Route { owner, goal, .. }: &&Route| {
            let has_own_samples = bodies.iter().any(|(set, _)| address(set) == address(owner));
            !goal.fields.is_empty() && !goal.unknown && !has_own_samples
        };
        for context in &self.contexts() {
            let routes = route::to_variants(self.set, version_of(context));
            // The innermost go first, so that few of the large samples of outer types are needed.
            for route in routes.iter().rev().filter(is_wanted) {
                let mut search =
                    Search { route: &route.steps, ..self.search(context, 0, route.goal) };
                let candidates = search.candidates(2 * FIRST_TRIES, &[]);
                chosen.extend(search.pick(candidates, &mut shown));
            }
        }
        chosen
    }

    fn search<'s>(&'s self, context: &'s str, index: usize, of: &Variant) -> Search<'s> {
        let seed = of.name.bytes().fold(0, |seed: u64, byte| seed.rotate_left(7) ^ u64::from(byte));
        Search { sampler: self, context, index, route: &[], random: Rng::with_seed(seed) }
    }

    /// Whether the program means something else in the version before or after, if the lock holds that.
    fn differs_nearby(&self, version: u32, program: &Program) -> bool {
        let before = version.saturating_sub(1).max(self.reach.oldest);
        let after = version.saturating_add(1).min(self.reach.newest.unwrap_or(u32::MAX));
        [before, after].into_iter().any(|other| {
            let other = self.run(&context_of(other), Input::Units(&program.units));
            !matches!(other, Some(Ok(other)) if other.to_string() == program.to_string())
        })
    }
}

fn has_versions(_: &Schema, variant: &Variant) -> bool {
    partial_ranges(variant).next().is_some()
}

/// Enough to meet most variants of the types inside `variant`.
fn tries(variant: &Variant) -> usize {
    fn choices(variant: &Variant) -> usize {
        let of_field = |field: &Field| match field.kind.innermost() {
            Kind::Derived(inner) => inner.variants.iter().map(choices).sum(),
            Kind::Recursive(_) => FIRST_TRIES,
            _ => 1,
        };
        variant.fields.iter().map(of_field).sum::<usize>() + usize::from(variant.fields.is_empty())
    }
    if variant.fields.is_empty() { 1 } else { (FIRST_TRIES + 8 * choices(variant)).min(MOST_TRIES) }
}

impl Search<'_> {
    fn run(&self, prelude: &[Vec<u8>], recipe: &Recipe) -> Result<Program, Error> {
        let (last, _) = recipe.record()?;
        let recordings: Vec<_> = prelude.iter().chain([&last]).map(Vec::as_slice).collect();
        let outcome = self.sampler.run(self.context, Input::Values(&recordings));
        outcome.unwrap_or(Err(Error::invalid("there is no such context")))
    }

    fn recipe(&mut self, index: usize, is_small: bool) -> Recipe {
        let (Sampler { set, reach, .. }, version) = (self.sampler, version_of(self.context));
        if self.route.is_empty() {
            // So that the variants of unreleased versions do not change which operands are drawn.
            Recipe::new(set, index, is_small, &mut self.random)
                .in_version(reach.newest.and(version))
        } else {
            Recipe::along(set, self.route, version, &mut self.random)
        }
    }

    /// Changes the operands of `recipe` until the encoder takes it after `prelude`.
    fn mended(&mut self, prelude: &[Vec<u8>], mut recipe: Recipe) -> Option<(Recipe, Program)> {
        for _ in 0..MENDS {
            match self.run(prelude, &recipe) {
                Ok(program) => {
                    return (program.variant_index() == recipe.index).then_some((recipe, program));
                }
                Err(error) => recipe.mend(error, &mut self.random),
            }
        }
        None
    }

    /// Programs that start with one or two of `setters`, if there are any.
    fn candidates(&mut self, tries: usize, setters: &[usize]) -> Vec<Candidate> {
        let mut found = Vec::new();
        for number in 0..tries {
            if found.is_empty() && setters.is_empty() && number == FIRST_TRIES {
                break;
            }
            let prelude_length = if setters.is_empty() { 0 } else { 1 + number % 2 };
            found.extend(self.candidate(prelude_length, setters));
        }
        found
    }

    fn candidate(&mut self, prelude_length: usize, setters: &[usize]) -> Option<Candidate> {
        let mut prelude = Vec::new();
        for _ in 0..prelude_length {
            let setter = *self.random.choice(setters)?;
            let recipe = self.recipe(setter, true);
            let (recipe, _) = self.mended(&prelude, recipe)?;
            prelude.push(recipe.record().ok()?.0);
        }
        if let Some(last) = prelude.last().filter(|_| self.random.u8(..4) == 0) {
            prelude.extend(std::vec![last.clone(); self.random.usize(1..MOST_REPEATS)]);
        }
        let is_small = prelude_length > 0 && self.random.bool();
        let recipe = self.recipe(self.index, is_small);
        let (recipe, program) = self.mended(&prelude, recipe)?;
        Some(Candidate { prelude, recipe, program })
    }

    /// Takes the candidate that shows most that is new, until none shows any. Of two that show as
    /// much, it takes the shorter.
    fn pick(&mut self, candidates: Vec<Candidate>, shown: &mut BTreeSet<String>) -> Vec<Chosen> {
        let features = |it: Candidate| (self.sampler.features_of(self.context, &it.program), it);
        let candidates: Vec<_> = candidates.into_iter().map(features).collect();
        let mut picked = Vec::new();
        for prelude_length in 0..=MOST_REPEATS + 1 {
            let of_length = candidates.iter().filter(|(_, it)| it.prelude.len() == prelude_length);
            let mut rest: Vec<_> = of_length.collect();
            loop {
                rest.retain(|(features, _)| !features.wanted.is_subset(shown));
                let best = rest.iter().min_by_key(|(features, it)| {
                    (Reverse(features.wanted.difference(shown).count()), it.program.units.len())
                });
                let Some(&best) = best else { break };
                shown.extend(best.0.wanted.iter().cloned());
                picked.push(best);
            }
        }
        let mut chosen = Vec::new();
        for (features, Candidate { program, .. }) in &picked {
            shown.extend(features.exact.iter().flatten().cloned());
            chosen.push(self.chosen(program.clone(), features.wanted.clone()));
        }
        for (features, candidate) in picked.into_iter().take(MOST_VARIED) {
            chosen.extend(self.vary(features, candidate, shown));
        }
        chosen
    }

    fn chosen(&self, program: Program, wanted: BTreeSet<String>) -> Chosen {
        Chosen { context: self.context.into(), program, wanted, sweeps: Vec::new() }
    }

    /// The candidate again with the telling values of each integer that the user's code can see.
    fn vary(
        &mut self,
        features: &Features<'_>,
        candidate: &Candidate,
        shown: &mut BTreeSet<String>,
    ) -> Vec<Chosen> {
        let Self { sampler, context, .. } = *self;
        let seen_by_code = features.exact.iter().enumerate().filter(|(_, it)| it.is_some());
        let mut chosen = Vec::new();
        for (integer, _) in seen_by_code.take(MOST_VARIED) {
            for value in self.edges(candidate, integer) {
                let recipe = candidate.recipe.forcing(integer, value);
                let Some((_, program)) = self.mended(&candidate.prelude, recipe) else { continue };
                let exact = sampler.features_of(context, &program).exact.into_iter().nth(integer);
                if let Some(exact) = exact.flatten().filter(|exact| shown.insert(exact.clone())) {
                    chosen.push(self.chosen(program, [exact].into()));
                }
            }
        }
        chosen
    }

    /// The values of one integer on either side of each at which the size changes, or the encoder
    /// starts to refuse. They are what shows a change of a constant in a comparison.
    fn edges(&self, candidate: &Candidate, integer: usize) -> Vec<i128> {
        let size = |value: i128| {
            let program = self.run(&candidate.prelude, &candidate.recipe.forcing(integer, value));
            program.ok().map(|program| program.units.len())
        };
        let range = candidate.recipe.record().ok().and_then(|(_, all)| all.get(integer).copied());
        let [least, greatest] = range.unwrap_or_default();
        let mut edges = Vec::new();
        for end in [greatest, least].into_iter().filter(|&end| end != 0) {
            let magnitudes = (0..256).chain((8..64).map(|shift| 1 << shift));
            let probes = magnitudes.take_while(|&it| it < end.abs()).map(|it| it * end.signum());
            let probes: Vec<_> = probes.chain([end]).map(|value| (value, size(value))).collect();
            let neighbours = probes.iter().zip(probes.iter().skip(1));
            let changes = neighbours.filter(|(near, far)| near.1 != far.1);
            for (&(mut near, near_size), &(mut far, _)) in changes.take(MOST_EDGES) {
                while (far - near).abs() > 1 {
                    let middle = near.midpoint(far);
                    if size(middle) == near_size { near = middle } else { far = middle }
                }
                edges.extend([near, far]);
            }
        }
        edges
    }
}
