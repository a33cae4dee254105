//! From a name in a text to a variant or a flag.

use alloc::format;
use alloc::string::String;
use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::diagnostics::excerpt;
use crate::schema::{Class, Schema, variant_at};

/// Finds variants, and the flags of masks, by name or alias. It indexes each type when first asked.
///
/// ```
/// use opcodec::text::Names;
/// use opcodec::{Bytes, Instruction};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Nop, #[op(alias = "stop")] Halt }
///
/// assert_eq!(Names::default().find(Op::SCHEMA, b"stop"), Some(1));
/// assert_eq!(Names::unknown(Op::SCHEMA, b"hlt"), "unknown instruction `hlt`; did you mean `Halt`?");
/// ```
#[derive(Debug, Clone, Default)]
pub struct Names {
    /// By the address of the schema.
    tables: HashMap<usize, Table, RandomState>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Table {
    indices: HashMap<&'static [u8], u16, RandomState>,
    pub(super) longest: usize,
    /// Whether a variant of an operand has a template in place of its name.
    pub(super) has_templates: bool,
}

impl Names {
    /// The index of the variant that has this name. For a mask, it is that of the flag's field.
    #[inline]
    pub fn find(&mut self, schema: &'static Schema, name: &[u8]) -> Option<usize> {
        self.table(schema).find(name)
    }

    /// The message for a name that `schema` lacks, with the nearest that it has.
    #[cold]
    pub fn unknown(schema: &'static Schema, name: &[u8]) -> String {
        let sort = match schema.class {
            Class::Instructions(_) => "instruction",
            _ => schema.name,
        };
        unknown(sort, name, names_in(schema).map(|(name, _)| name))
    }

    #[inline]
    pub(super) fn table(&mut self, schema: &'static Schema) -> &Table {
        self.tables.entry(core::ptr::from_ref(schema).addr()).or_insert_with(|| Table::new(schema))
    }
}

impl Table {
    #[cold]
    fn new(schema: &'static Schema) -> Self {
        let has_templates = schema.class == Class::Enum
            && schema.variants.iter().any(|variant| variant.template.is_some());
        let mut table = Self { has_templates, ..Self::default() };
        table.indices.reserve(schema.variants.len());
        for (name, index) in names_in(schema) {
            table.indices.entry(name.as_bytes()).or_insert(index as u16);
            table.longest = table.longest.max(name.len());
        }
        table
    }

    #[inline]
    pub(super) fn find(&self, name: &[u8]) -> Option<usize> {
        self.indices.get(name).map(|&index| index.into())
    }
}

fn names_in(schema: &'static Schema) -> impl Iterator<Item = (&'static str, usize)> {
    let (variants, flags) = match schema.class {
        Class::Mask => (&[][..], variant_at(schema, 0).fields),
        _ => (schema.variants, &[][..]),
    };
    let variants = variants.iter().map(|variant| (variant.name, variant.aliases)).enumerate();
    let flags = flags.iter().enumerate().filter(|(_, flag)| flag.bit.is_some());
    let all = variants.chain(flags.map(|(index, flag)| (index, (flag.name, flag.aliases))));
    all.flat_map(|(index, (name, aliases))| {
        [name].into_iter().chain(aliases.iter().copied()).map(move |name| (name, index))
    })
}

/// The message for a `name` that is none of the `known`.
pub(super) fn unknown<'k>(sort: &str, name: &[u8], known: impl Iterator<Item = &'k str>) -> String {
    let name = excerpt(name);
    let lower = name.to_lowercase();
    let most = name.len().div_ceil(3);
    let near = known.filter(|each| each.len().abs_diff(name.len()) <= most);
    let distances = near.map(|each| (strsim::osa_distance(&each.to_lowercase(), &lower), each));
    match distances.min_by_key(|&(distance, _)| distance) {
        Some((distance, nearest)) if distance <= most => {
            format!("unknown {sort} `{name}`; did you mean `{nearest}`?")
        }
        _ => format!("unknown {sort} `{name}`"),
    }
}
