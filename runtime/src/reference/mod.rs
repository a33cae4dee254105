//! A set's reference as Markdown or JSON, and its lock file. It needs the feature `reference`.

mod json;
mod layout;
mod lock;
mod markdown;

use std::collections::HashMap;
use std::format;
use std::prelude::rust_2024::*;

pub use lock::LockError;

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
        Self::new(&[I::SET])
    }

    /// The reference of several sets, each given by its [`SCHEMA`](crate::Instruction::SCHEMA).
    pub fn new(sets: &[&'static Schema]) -> Self {
        let mut reference = Self { types: Vec::new(), names: HashMap::new() };
        let mut known = HashMap::new();
        sets.iter().for_each(|set| reference.add(set, &mut known));
        let roots: Vec<_> = sets.iter().map(|set| reference.name_of(set).to_owned()).collect();
        let rank = |each: &Type| roots.iter().position(|root| *root == each.name);
        reference.types.iter_mut().for_each(|each| each.is_root = rank(each).is_some());
        reference.types.sort_by_cached_key(|each| (!each.is_root, rank(each), each.name.clone()));
        reference
    }

    /// A constant can have several addresses, so a type is `known` by all that is said of it.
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

/// A field's type, or that of its elements.
fn innermost(kind: Kind) -> Kind {
    match kind {
        Kind::Optional(element) | Kind::List(element) | Kind::Array { element, .. } => {
            innermost(*element)
        }
        _ => kind,
    }
}

fn derived_in(field: &Field) -> Option<&'static Schema> {
    if let Kind::Derived(schema) = innermost(field.kind) { Some(schema) } else { None }
}

/// The text with no character that would end a line, or that a terminal would act on.
fn inert(text: &str) -> String {
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(escape).collect()
}
