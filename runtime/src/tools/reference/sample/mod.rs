//! Short programs that show what a set's own code does, where its schema cannot say.

mod choose;
mod feature;
mod program;
mod recipe;
mod route;
mod sweep;
mod term;

use std::any::Any;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, RefUnwindSafe, catch_unwind};
use std::prelude::rust_2024::*;
use std::sync::{Arc, OnceLock};
use std::{fmt, format};

use fastrand::Rng;

pub(super) use self::choose::Chosen;
use self::feature::Features;
use self::program::Input;
pub(super) use self::program::Program;
pub(crate) use self::program::is_encoding_a_sample;
use self::recipe::Recipe;
pub(super) use self::sweep::is_sweep;
use self::term::Term;
use super::{address, versions};
use crate::error::Error;
use crate::schema::{FormatSchema, Framing, Kind, Schema, reachable};
use crate::set::{BodyContext, BodySet, Context, File, Instruction, InstructionSet, Version};
use crate::stream::{Stored, Stream};

/// What the name of a context that is only a version starts with.
const VERSION: &str = "version-";
/// The versions in which an expression is tried, since the schema does not say what it compares with.
const LOW_VERSIONS: std::ops::Range<u32> = 0..32;
/// How many values are made to find one that holds a body. One fails if a string in it is not UTF-8.
const BODY_TRIES: u64 = 256;

/// `None` if there is no context of that name.
type Outcome = Option<Result<Program, Error>>;
type Run = dyn Fn(&str, Input<'_>) -> Outcome + Send + Sync + RefUnwindSafe;

/// The encoder and decoder of a set or a file, without its type.
#[derive(Clone)]
pub(super) struct Sampler {
    pub(super) set: &'static Schema,
    pub(super) frame: FormatSchema,
    /// The name and the version of a context that it has. The name of the default is empty.
    named: Option<(String, u32)>,
    /// The versions that it has a context for.
    versions: Option<RangeInclusive<u32>>,
    reach: Reach,
    run: Arc<Run>,
    /// The value of a recording, which need not encode.
    rebuild: fn(&[u8]) -> Option<Term>,
    chosen: OnceLock<Vec<Chosen>>,
}

/// What the samples of a lock are to cover.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    pub(super) oldest: u32,
    /// The last version, unless the lock holds all.
    pub(super) newest: Option<u32>,
    pub(super) is_in_file: bool,
}

impl Sampler {
    /// In the default context, and in each version in which something can start or end.
    pub(super) fn of<I: InstructionSet>() -> Self {
        fn context<I: InstructionSet>(name: &str) -> Option<I::Start> {
            match name {
                "" => I::Op::<'static>::__NEW_CONTEXT.map(|new| new()),
                _ => I::Start::__of_version(version_of(name)?),
            }
        }
        let run: fn(&str, Input<'_>) -> Outcome = |name, input| {
            Some(program::run::<I>(input, [context::<I>(name)?, context::<I>(name)?]))
        };
        Self::of_set::<I>("", context::<I>, Arc::new(run))
    }

    /// The same for the set of a body, in the contexts that it makes from a `C`.
    fn of_body<I: BodySet<C>, C: BodyContext>() -> Self {
        fn context<I: BodySet<C>, C: BodyContext>(
            name: &str,
        ) -> Option<<I::Set as InstructionSet>::Start> {
            if name.is_empty() {
                return Some(C::default().into());
            }
            let version: &dyn Any = &Version(version_of(name)?);
            version.downcast_ref::<C>().map(|kept| kept.clone().into())
        }
        let run: fn(&str, Input<'_>) -> Outcome = |name, input| {
            Some(program::run::<I::Set>(input, [context::<I, C>(name)?, context::<I, C>(name)?]))
        };
        Self::of_set::<I::Set>("", context::<I, C>, Arc::new(run))
    }

    pub(super) fn in_context<I: InstructionSet + 'static>(
        name: &str,
        context: fn() -> I::Start,
    ) -> Self {
        let own_name = name.to_owned();
        let run = move |name: &str, input: Input<'_>| {
            (name == own_name).then(|| program::run::<I>(input, [context(), context()]))
        };
        Self { versions: None, ..Self::of_set::<I>(name, |_| Some(context()), Arc::new(run)) }
    }

    fn of_set<I: InstructionSet>(
        name: &str,
        context: impl Fn(&str) -> Option<I::Start>,
        run: Arc<Run>,
    ) -> Self {
        Self {
            set: I::SET,
            frame: crate::__private::frame_of::<I::Frame>(),
            named: context(name).map(|context| (name.into(), context.version())),
            versions: context(&context_of(0)).map(|_| 0..=u32::MAX),
            reach: Reach::default(),
            run,
            rebuild: |recording| Some(Term::of(&I::__rebuild_op(&mut Stored::new(recording))?)),
            chosen: OnceLock::new(),
        }
    }

    /// A file has no context, so the name of one only says which version a new sample has.
    pub(super) fn of_file<F: File>() -> Option<Self> {
        let Kind::Derived(set) = F::KIND else { return None };
        let run: fn(&str, Input<'_>) -> Outcome = |_, input| Some(program::run_file::<F>(input));
        let (unit_bits, big_endian) = (F::Stream::UNIT_BITS, F::Stream::BIG_ENDIAN);
        let versions = versions::known_to(set).next();
        Some(Self {
            set,
            frame: FormatSchema { unit_bits, big_endian, framing: Framing::Operands },
            named: versions.is_none().then(|| (String::new(), 0)),
            versions,
            reach: Reach::default(),
            run: Arc::new(run),
            rebuild: |recording| Some(Term::of(&F::__rebuild_file(&mut Stored::new(recording))?)),
            chosen: OnceLock::new(),
        })
    }

    /// Adds itself to `all`, and then a sampler for each set in its bodies that lacks one.
    ///
    /// Only a value knows the Rust type of its body's set, so this makes one for each.
    pub(super) fn join_with_bodies(self, all: &mut Vec<Self>) {
        all.push(self.clone());
        for (set, route) in route::to_bodies(self.set) {
            let find = |seed| {
                let recipe = Recipe::along(self.set, &route, None, &mut Rng::with_seed(seed));
                (self.rebuild)(&recipe.record().ok()?.0)?.sampler_of(set)
            };
            if !all.iter().any(|known| address(known.set) == address(set))
                && let Some(inner) = (0..BODY_TRIES).find_map(find)
            {
                inner.join_with_bodies(all);
            }
        }
    }

    pub(super) fn within(&self, reach: Reach) -> Self {
        let (named, versions, run) = (self.named.clone(), self.versions.clone(), self.run.clone());
        Self { named, versions, reach, run, chosen: OnceLock::new(), ..*self }
    }

    /// The same sampler as a lock had it that held the versions up to `newest`.
    pub(super) fn up_to(&self, newest: Option<u32>) -> Self {
        self.within(Reach { newest, ..self.reach })
    }

    pub(super) fn has_versions(&self) -> bool {
        self.versions.is_some()
    }

    fn is_file(&self) -> bool {
        self.set.magic.is_some()
    }

    /// Whether it has this context, and that is of a version which the lock does not hold.
    pub(super) fn is_unreleased(&self, context: &str) -> bool {
        let Some(newest) = self.reach.newest else { return false };
        match &self.named {
            Some((name, version)) if name == context => {
                *version > newest && (self.has_versions() || versions::differ_within(self.set))
            }
            _ => self.has_versions() && version_of(context).is_some_and(|it| it > newest),
        }
    }

    /// The names of the contexts that new samples start in.
    fn contexts(&self) -> Vec<String> {
        let mut versions = BTreeSet::new();
        if let Some(known) = &self.versions {
            let first = self.reach.oldest.max(*known.start());
            let last = self.reach.newest.unwrap_or(u32::MAX).min(*known.end());
            versions = self.edge_versions();
            if self.is_file() || self.reach.newest.is_some() {
                versions.extend([first, last]);
            }
            versions.retain(|version| (first..=last).contains(version));
        }
        let named = self.named.iter().map(|(name, _)| name.clone());
        let named = named.filter(|name| !self.is_unreleased(name));
        named.chain(versions.into_iter().map(context_of)).collect()
    }

    fn edge_versions(&self) -> BTreeSet<u32> {
        let mut edges = BTreeSet::new();
        for schema in reachable(self.set) {
            for variant in schema.variants {
                if self.runs_user_code(schema, variant) {
                    edges.extend(LOW_VERSIONS);
                }
                for [since, until] in versions::partial_ranges(variant) {
                    edges.extend(since.checked_sub(1).into_iter().flat_map(|it| [it, since]));
                    edges.extend(until.checked_add(1).into_iter().flat_map(|it| [until, it]));
                }
            }
        }
        edges
    }

    /// A user's codec or expression can panic on operands that no real program has.
    fn run(&self, context: &str, input: Input<'_>) -> Outcome {
        let outcome = catch_unwind(AssertUnwindSafe(|| (self.run)(context, input)));
        let mut outcome =
            outcome.unwrap_or(Some(Err(Error::invalid("a codec or an expression panics"))));
        if let (Some(Ok(program)), Some(newest)) = (&mut outcome, self.reach.newest) {
            program.hide_fields_after(newest);
        }
        outcome
    }

    /// What the units in `text` decode to, unless this sampler lacks the context.
    pub(super) fn decode(&self, context: &str, text: &str) -> Option<Result<Program, String>> {
        let Some(units) = program::parse_units(text, self.frame.unit_bits) else {
            return Some(Err("these are not units of the set's stream".into()));
        };
        Some(self.run(context, Input::Units(&units))?.map_err(|error| error.to_string()))
    }

    /// All that a decoded sample shows.
    pub(super) fn features(&self, context: &str, program: &Program) -> BTreeSet<String> {
        let Features { mut wanted, exact, .. } = self.features_of(context, program);
        wanted.extend(exact.into_iter().flatten());
        wanted
    }

    /// The samples of a new lock.
    pub(super) fn chosen(&self) -> &[Chosen] {
        self.chosen.get_or_init(|| self.choose())
    }
}

/// The name of the context that is only this version.
pub(super) fn context_of(version: u32) -> String {
    format!("{VERSION}{version}")
}

pub(super) fn version_of(context: &str) -> Option<u32> {
    context.strip_prefix(VERSION)?.parse().ok()
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler").field("set", &self.set.name).finish_non_exhaustive()
    }
}
