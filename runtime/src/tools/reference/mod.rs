//! The reference of a set or a file as Markdown or JSON, and its lock file. It needs the feature
//! `reference`.

mod json;
mod kinds;
mod layout;
mod lock;
mod markdown;
mod name;
mod relation;
mod sample;
mod versions;

use std::collections::{HashMap, HashSet};
use std::format;
use std::ops::RangeInclusive;
use std::prelude::rust_2024::*;

pub use lock::LockError;
pub(crate) use sample::is_encoding_a_sample;

use self::kinds::derived_in;
use self::sample::{Reach, Sampler};
use crate::schema::{Link, Schema};
use crate::set::{File, InstructionSet};

/// Some sets or a file, and every operand type and nested set in them.
///
/// ```
/// use opcodec::reference::Reference;
/// use opcodec::{Bytes, Instruction, Sleb};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op {
///     /// Pushes a constant.
///     #[op(code = 7)]
///     Push { #[op(with = Sleb)] value: i64 },
/// }
///
/// let reference = Reference::of::<Op>();
/// assert!(reference.markdown().contains("| 7 | Push | value: i64 as SLEB128 | Pushes a constant. |"));
/// assert!(reference.json().contains(r#""layout": "i64 as SLEB128""#));
/// assert!(reference.lock().contains("  Push = 7\n    value: i64 as SLEB128\n"));
/// ```
#[derive(Debug, Clone)]
pub struct Reference {
    /// The sets that were asked for, then the other types in the order of their names.
    types: Vec<Type>,
    /// The name that each schema goes by, by its address.
    names: HashMap<usize, String>,
    /// What runs the sets' own encoders and decoders for the lock's samples.
    samplers: Vec<Sampler>,
    /// The last version that the user says is released.
    released: Option<u32>,
}

#[derive(Debug, Clone)]
struct Type {
    /// Different types of one name are told apart as `Flags` and `Flags.2`.
    name: String,
    schema: &'static Schema,
    is_root: bool,
}

impl Reference {
    /// The reference of one set.
    pub fn of<I: InstructionSet>() -> Self {
        Self::new(&[]).and::<I>()
    }

    /// The reference of a whole file, with the sets of its bodies.
    ///
    /// ```
    /// use opcodec::reference::Reference;
    /// use opcodec::{Body, Bytes, Instruction, Operand};
    ///
    /// #[derive(Operand)]
    /// #[op(magic = b"VM")]
    /// struct Program<'a> { #[op(size = u8)] code: Body<'a, Op> }
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes)]
    /// enum Op { Halt }
    ///
    /// let lock = Reference::of_file::<Program>().lock();
    /// assert!(lock.contains("code: body of @Op, to the end, after a size in 8 bits\n"));
    /// assert!(lock.contains("  Halt = 0\n    > 00 = Halt\n"));
    /// ```
    pub fn of_file<F: File>() -> Self {
        Sampler::of_file::<F>().into_iter().fold(Self::new(&[]), Self::with_sampler)
    }

    /// The same reference, but the lock holds only the versions up to `last`, and lets nothing be added
    /// to those. What belongs to later versions stays out of the lock file, and is free to change.
    ///
    /// ```
    /// use opcodec::reference::Reference;
    /// use opcodec::{Bytes, Instruction, Version};
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes, context = Version)]
    /// enum Old { Halt }
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes, context = Version)]
    /// enum New { #[op(versions = 2..)] Yield, Halt }
    ///
    /// let lock = Reference::of::<Old>().released(1).lock();
    /// assert!(!Reference::of::<New>().released(1).update_lock(&lock)?.contains("Yield"));
    ///
    /// let lock = Reference::of::<New>().released(2).update_lock(&lock)?;
    /// assert!(Reference::of::<Old>().released(2).update_lock(&lock).is_err());
    /// # Ok::<(), opcodec::reference::LockError>(())
    /// ```
    #[must_use]
    pub fn released(self, last: u32) -> Self {
        Self { released: Some(last), ..self }.with_samplers_in_reach()
    }

    /// The same reference, with one more set.
    ///
    /// ```
    /// use opcodec::reference::Reference;
    /// use opcodec::{Bytes, Instruction};
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes)]
    /// enum Code { Halt }
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes)]
    /// enum Line { Advance(u8) }
    ///
    /// assert_eq!(Reference::of::<Code>().and::<Line>().lock().matches("\nset ").count(), 2);
    /// ```
    #[must_use]
    pub fn and<I: InstructionSet>(self) -> Self {
        self.with_sampler(Sampler::of::<I>())
    }

    /// The same reference, but the lock also keeps samples of the set `I` that start in the context
    /// that `context` gives. The lock file knows that context by `name`.
    ///
    /// A set is sampled in its default context, and in each of its versions if the context is a
    /// [`Version`](crate::Version). This is for any other context that stored code starts in.
    ///
    /// ```
    /// use opcodec::reference::Reference;
    /// use opcodec::{Bytes, Context, Instruction};
    ///
    /// struct Features { wide: bool }
    ///
    /// impl Context for Features {}
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes, context = Features, require = cx.wide)]
    /// struct Splat;
    ///
    /// let reference = Reference::of::<Splat>().sampled_in::<Splat>("wide", || Features { wide: true });
    /// assert!(reference.lock().contains("> in wide: 00 = Splat\n"));
    /// ```
    #[must_use]
    pub fn sampled_in<I: InstructionSet + 'static>(
        self,
        name: &str,
        context: fn() -> I::Start,
    ) -> Self {
        self.with_sampler(Sampler::in_context::<I>(name, context))
    }

    fn with_sampler(self, sampler: Sampler) -> Self {
        let roots: Vec<_> = self.roots().chain([sampler.set]).collect();
        let mut samplers = self.samplers;
        sampler.join_with_bodies(&mut samplers);
        Self { samplers, released: self.released, ..Self::new(&roots) }.with_samplers_in_reach()
    }

    fn with_samplers_in_reach(mut self) -> Self {
        let reach = Reach {
            oldest: self.versions_of_file().map_or(0, |known| *known.start()),
            newest: self.last_held(),
            is_in_file: self.roots().any(|root| root.magic.is_some()),
        };
        self.samplers = self.samplers.iter().map(|sampler| sampler.within(reach)).collect();
        self
    }

    fn roots(&self) -> impl Iterator<Item = &'static Schema> {
        self.types.iter().filter(|each| each.is_root).map(|each| each.schema)
    }

    fn samplers_of<'r>(&'r self, set: &'r str) -> impl Iterator<Item = &'r Sampler> {
        self.samplers.iter().filter(move |sampler| self.name_of(sampler.set) == set)
    }

    /// The only versions that stored code can have, if all is part of a file that tells them.
    fn versions_of_file(&self) -> Option<RangeInclusive<u32>> {
        let file = self.roots().find(|root| root.magic.is_some())?;
        let parts: Vec<_> = types_of(&[file]).into_iter().map(|it| self.name_of(it)).collect();
        let is_all = self.roots().all(|root| parts.contains(&self.name_of(root)));
        versions::ruling(file).filter(|_| is_all)
    }

    /// The last version that the lock holds, unless it holds all.
    fn last_held(&self) -> Option<u32> {
        self.released.into_iter().chain(self.versions_of_file().map(|known| *known.end())).min()
    }

    /// The reference of several sets, each given by its [`SCHEMA`](crate::Instruction::SCHEMA).
    ///
    /// A schema cannot run its set's codecs. To lock the sets with samples, use [`of`](Self::of),
    /// [`of_file`](Self::of_file) and [`and`](Self::and).
    pub fn new(sets: &[&'static Schema]) -> Self {
        let (names, samplers) = (HashMap::new(), Vec::new());
        let mut reference = Self { types: Vec::new(), names, samplers, released: None };
        let schemas = types_of(sets);
        while reference.tell_apart(&schemas) {}
        let roots: Vec<_> = sets.iter().map(|set| reference.name_of(set).to_owned()).collect();
        let rank = |each: &Type| roots.iter().position(|root| *root == each.name);
        reference.types.iter_mut().for_each(|each| each.is_root = rank(each).is_some());
        reference.types.sort_by_cached_key(|each| (!each.is_root, rank(each), each.name.clone()));
        reference
    }

    /// Gives different names to the schemas whose JSON differs, and says whether that has told any more
    /// apart. Those that hold them then differ too. One constant schema can have several addresses.
    fn tell_apart(&mut self, schemas: &[&'static Schema]) -> bool {
        let (mut types, mut names, mut known) =
            (Vec::<Type>::new(), HashMap::new(), HashMap::new());
        for &schema in schemas {
            let description = self.type_json(self.name_of(schema), schema).to_string();
            let name = known.entry(description).or_insert_with(|| {
                let name = match types.iter().filter(|it| it.schema.name == schema.name).count() {
                    0 => schema.name.to_owned(),
                    others => format!("{}.{}", schema.name, others + 1),
                };
                types.push(Type { name: name.clone(), schema, is_root: false });
                name
            });
            names.insert(address(schema), name.clone());
        }
        let before: HashSet<_> = schemas.iter().map(|schema| self.name_of(schema)).collect();
        let has_split = types.len() > before.len();
        (self.types, self.names) = (types, names);
        has_split
    }

    fn name_of(&self, schema: &'static Schema) -> &str {
        self.names.get(&address(schema)).map_or(schema.name, String::as_str)
    }
}

fn address(schema: &'static Schema) -> usize {
    core::ptr::from_ref(schema).addr()
}

/// `roots` and the types in them, each after those that it holds, as far as cycles allow.
fn types_of(roots: &[&'static Schema]) -> Vec<&'static Schema> {
    fn add(schema: &'static Schema, seen: &mut HashSet<usize>, found: &mut Vec<&'static Schema>) {
        if !seen.insert(address(schema)) {
            return;
        }
        for field in schema.variants.iter().flat_map(|variant| variant.fields) {
            derived_in(field).into_iter().for_each(|inner| add(inner, seen, found));
            if let Some(Link::Table { index, .. }) = field.link {
                add(index, seen, found);
            }
        }
        found.push(schema);
    }
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    roots.iter().for_each(|root| add(root, &mut seen, &mut found));
    found
}

/// The text with no character that would end a line, or that a terminal would act on.
pub(super) fn inert(text: &str) -> String {
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(escape).collect()
}
