//! The ways from a file or a set to the types inside it, for a sample to take.

use std::collections::HashSet;
use std::prelude::rust_2024::*;

use crate::schema::{Field, Kind, Schema, Variant};
use crate::tools::reference::address;
use crate::tools::reference::kinds::core_of;
use crate::tools::reference::versions::of_field;

/// The variant that a value has, and the field of it that leads on. The last step needs none.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) variant: usize,
    pub(super) field: Option<usize>,
}

pub(super) struct Route {
    pub(super) steps: Vec<Step>,
    /// The type and the variant of the last step.
    pub(super) owner: &'static Schema,
    pub(super) goal: &'static Variant,
}

impl Route {
    /// Its steps, if it went on into the goal's `field`.
    fn entering(&self, field: usize) -> Vec<Step> {
        let mut steps = self.steps.clone();
        steps.last_mut().into_iter().for_each(|last| last.field = Some(field));
        steps
    }
}

/// Whether the variant has a number in this version, or needs none.
pub(super) fn exists_in(variant: &Variant, version: Option<u32>) -> bool {
    let is_in = |version| variant.encodings.iter().any(|it| it.versions.contains(&version));
    variant.encodings.is_empty() || version.is_none_or(is_in)
}

fn is_stored_in(field: &Field, version: Option<u32>) -> bool {
    let [since, until] = of_field(field);
    version.is_none_or(|version| (since..=until).contains(&version))
}

/// A shortest route to each variant that `version` has, short of any body.
pub(super) fn to_variants(root: &'static Schema, version: Option<u32>) -> Vec<Route> {
    let into = |schema: &'static Schema, before: Vec<Step>| {
        let variants = schema.variants.iter().enumerate();
        variants.filter(move |(_, goal)| exists_in(goal, version)).map(move |(variant, goal)| {
            Route {
                steps: [&before[..], &[Step { variant, field: None }]].concat(),
                owner: schema,
                goal,
            }
        })
    };
    let mut routes: Vec<_> = into(root, Vec::new()).collect();
    let (mut seen, mut next) = (HashSet::from([address(root)]), 0);
    while let Some(route) = routes.get(next) {
        let mut longer = Vec::new();
        for (index, field) in route.goal.fields.iter().enumerate() {
            if let Kind::Derived(inner) = core_of(field.kind)
                && is_stored_in(field, version)
                && seen.insert(address(inner))
            {
                longer.extend(into(inner, route.entering(index)));
            }
        }
        routes.extend(longer);
        next += 1;
    }
    routes
}

/// The set of each body in `root`, and the steps to that body.
pub(super) fn to_bodies(root: &'static Schema) -> Vec<(&'static Schema, Vec<Step>)> {
    let mut bodies = Vec::new();
    for route in to_variants(root, None) {
        for (index, field) in route.goal.fields.iter().enumerate() {
            if let Kind::Body(body) = core_of(field.kind) {
                bodies.push(((body.set)(), route.entering(index)));
            }
        }
    }
    bodies
}
