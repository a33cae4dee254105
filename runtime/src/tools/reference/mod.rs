//! A set's reference as Markdown or JSON, and its lock file. It needs the feature `reference`.

mod json;
mod layout;
mod lock;
mod markdown;
mod name;
mod sample;

use std::collections::HashMap;
use std::format;
use std::prelude::rust_2024::*;

pub use lock::LockError;

use self::sample::Sampler;
use crate::schema::{Field, Kind, Schema};
use crate::set::InstructionSet;

/// Some sets, and every operand type and nested set in them.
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
        let roots = self.types.iter().filter(|each| each.is_root).map(|each| each.schema);
        let sampled = self.samplers.iter().chain([&sampler]).map(|each| each.set);
        let mut reference = Self::new(&roots.chain(sampled).collect::<Vec<_>>());
        reference.samplers = self.samplers;
        reference.samplers.push(sampler);
        reference
    }

    /// The reference of several sets, each given by its [`SCHEMA`](crate::Instruction::SCHEMA).
    ///
    /// A schema cannot run its set's codecs. To lock the sets with samples, use [`of`](Self::of) and
    /// [`and`](Self::and).
    pub fn new(sets: &[&'static Schema]) -> Self {
        let mut reference = Self { types: Vec::new(), names: HashMap::new(), samplers: Vec::new() };
        let mut known = HashMap::new();
        sets.iter().for_each(|set| reference.add(set, &mut known));
        let roots: Vec<_> = sets.iter().map(|set| reference.name_of(set).to_owned()).collect();
        let rank = |each: &Type| roots.iter().position(|root| *root == each.name);
        reference.types.iter_mut().for_each(|each| each.is_root = rank(each).is_some());
        reference.types.sort_by_cached_key(|each| (!each.is_root, rank(each), each.name.clone()));
        reference
    }

    /// One constant schema can have several addresses, so `known` finds a type by its JSON.
    fn add(&mut self, schema: &'static Schema, known: &mut HashMap<String, String>) {
        if self.names.contains_key(&address(schema)) {
            return;
        }
        let fields = schema.variants.iter().flat_map(|variant| variant.fields);
        fields.filter_map(derived_in).for_each(|inner| self.add(inner, known));
        let description = self.type_json(schema.name, schema).to_string();
        let name = known.entry(description).or_insert_with(|| {
            let name = match self.types.iter().filter(|it| it.schema.name == schema.name).count() {
                0 => schema.name.to_owned(),
                others => format!("{}.{}", schema.name, others + 1),
            };
            self.types.push(Type { name: name.clone(), schema, is_root: false });
            name
        });
        self.names.insert(address(schema), name.clone());
    }

    fn name_of(&self, schema: &'static Schema) -> &str {
        self.names.get(&address(schema)).map_or(schema.name, String::as_str)
    }
}

fn address(schema: &'static Schema) -> usize {
    core::ptr::from_ref(schema).addr()
}

fn derived_in(field: &Field) -> Option<&'static Schema> {
    if let Kind::Derived(schema) = field.kind.innermost() { Some(schema) } else { None }
}

/// The text with no character that would end a line, or that a terminal would act on.
pub(super) fn inert(text: &str) -> String {
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(escape).collect()
}
