//! Short programs that show what a set's own code does, where its schema cannot say.

mod choose;
mod feature;
mod program;
mod recipe;
mod sweep;
mod term;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, RefUnwindSafe, catch_unwind};
use std::prelude::rust_2024::*;
use std::sync::{Arc, OnceLock};
use std::{fmt, format};

pub(super) use self::choose::Chosen;
use self::feature::{Features, runs_user_code};
use self::program::Input;
pub(super) use self::program::Program;
pub(super) use self::sweep::is_sweep;
use super::derived_in;
use crate::error::Error;
use crate::schema::Schema;
use crate::set::{Context, Instruction, InstructionSet};

/// What the name of a context that is only a version starts with.
const VERSION: &str = "version-";
/// The versions in which an expression is tried, since the schema does not say what it compares with.
const LOW_VERSIONS: std::ops::Range<u32> = 0..32;

/// `None` if there is no context of that name.
type Outcome = Option<Result<Program, Error>>;
type Run = dyn Fn(&str, Input<'_>) -> Outcome + Send + Sync + RefUnwindSafe;

/// A set's encoder and decoder, without its type.
#[derive(Clone)]
pub(super) struct Sampler {
    pub(super) set: &'static Schema,
    /// The names of the contexts that new samples start in. That of the default is empty.
    contexts: Vec<String>,
    run: Arc<Run>,
    chosen: OnceLock<Vec<Chosen>>,
}

impl Sampler {
    /// In the default context, and in each version in which something can start or end.
    pub(super) fn of<I: InstructionSet>() -> Self {
        let mut versions = BTreeSet::new();
        if I::Start::__of_version(0).is_some() {
            add_edge_versions(I::SET, &mut versions);
        }
        let default = I::Op::<'static>::__NEW_CONTEXT.map(|_| String::new());
        let versions = versions.into_iter().map(|version| format!("{VERSION}{version}"));
        let run: fn(&str, Input<'_>) -> Outcome = |name, input| {
            let context = || match name {
                "" => I::Op::<'static>::__NEW_CONTEXT.map(|new| new()),
                _ => I::Start::__of_version(version_of(name)?),
            };
            Some(program::run::<I>(input, [context()?, context()?]))
        };
        let contexts = default.into_iter().chain(versions).collect();
        Self { set: I::SET, contexts, run: Arc::new(run), chosen: OnceLock::new() }
    }

    pub(super) fn in_context<I: InstructionSet + 'static>(
        name: &str,
        context: fn() -> I::Start,
    ) -> Self {
        let own_name = name.to_owned();
        let run = move |name: &str, input: Input<'_>| {
            (name == own_name).then(|| program::run::<I>(input, [context(), context()]))
        };
        let contexts = [name.to_owned()].into();
        Self { set: I::SET, contexts, run: Arc::new(run), chosen: OnceLock::new() }
    }

    /// A user's codec or expression can panic on operands that no real program has.
    fn run(&self, context: &str, input: Input<'_>) -> Outcome {
        let outcome = catch_unwind(AssertUnwindSafe(|| (self.run)(context, input)));
        outcome.unwrap_or(Some(Err(Error::invalid("a codec or an expression panics"))))
    }

    /// What the units in `text` decode to, unless this sampler lacks the context.
    pub(super) fn decode(&self, context: &str, text: &str) -> Option<Result<Program, String>> {
        let Some(units) = program::parse_units(text, self.set.frame?.unit_bits) else {
            return Some(Err("these are not units of the set's stream".into()));
        };
        Some(self.run(context, Input::Units(&units))?.map_err(|error| error.to_string()))
    }

    /// All that a decoded sample shows.
    pub(super) fn features(&self, context: &str, program: &Program) -> BTreeSet<String> {
        let Features { mut wanted, exact } = self.features_of(context, program);
        wanted.extend(exact.into_iter().flatten());
        wanted
    }

    /// The samples of a new lock.
    pub(super) fn chosen(&self) -> &[Chosen] {
        self.chosen.get_or_init(|| self.choose())
    }
}

fn version_of(context: &str) -> Option<u32> {
    context.strip_prefix(VERSION)?.parse().ok()
}

fn add_edge_versions(schema: &Schema, versions: &mut BTreeSet<u32>) {
    for variant in schema.variants {
        if runs_user_code(schema, variant) {
            versions.extend(LOW_VERSIONS);
        }
        for range in variant.encodings.iter().map(|encoding| &encoding.versions) {
            if let Some(before) = range.start().checked_sub(1) {
                versions.extend([before, before + 1]);
            }
            if let Some(after) = range.end().checked_add(1) {
                versions.extend([after - 1, after]);
            }
        }
        for inner in variant.fields.iter().filter_map(derived_in) {
            add_edge_versions(inner, versions);
        }
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler").field("contexts", &self.contexts).finish_non_exhaustive()
    }
}
