//! From a name in a text to a variant or a flag.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::collections::HashMap;
use std::sync::OnceLock;

use foldhash::fast::RandomState;

use super::cursor::is_word_byte;
use super::diagnostics::excerpt;
use crate::reflect::shown::has_suffixes;
use crate::schema::{Class, Conventions, Piece, Schema, Variant, variant_at};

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

/// A variant that a text can mean.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Form {
    pub(super) index: u16,
    /// Whether it is one of the set's spellings.
    pub(super) is_spelled: bool,
    /// The bytes of the text that name it.
    pub(super) name_length: u16,
}

type Forms = HashMap<Box<[u8]>, Vec<Form>, RandomState>;

#[derive(Debug, Clone, Default)]
pub(super) struct Table {
    forms: Forms,
    /// The same by their names in lower case, once a text ignores case.
    folded: OnceLock<Forms>,
    longest: usize,
    /// Whether each name is one word.
    has_only_words: bool,
    /// The names that have suffixes joined to them.
    stems: Vec<(&'static str, Form)>,
    /// The variants of an operand that have a template in place of their name.
    pub(super) templated: Vec<Form>,
    /// Whether the operands of an instruction start with `=`.
    pub(super) has_equals: bool,
}

impl Form {
    /// `schema` is the one that it was found in.
    #[inline]
    pub(super) fn variant(self, schema: &'static Schema) -> &'static Variant {
        variant_at(
            schema.spellings.filter(|_| self.is_spelled).unwrap_or(schema),
            self.index.into(),
        )
    }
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
        let names = [schema].into_iter().chain(schema.spellings).flat_map(names_in);
        unknown(sort, name, names.map(|(name, _)| name))
    }

    #[inline]
    pub(super) fn table(&mut self, schema: &'static Schema) -> &Table {
        self.tables.entry(core::ptr::from_ref(schema).addr()).or_insert_with(|| Table::new(schema))
    }
}

impl Table {
    #[cold]
    fn new(schema: &'static Schema) -> Self {
        let mut table = Self { has_only_words: true, ..Self::default() };
        table.forms.reserve(schema.variants.len());
        table.add(schema, false);
        schema.spellings.inspect(|spellings| table.add(spellings, true));
        let variants = (0..).zip(schema.variants).filter(|_| schema.class == Class::Enum);
        let templated = variants.filter(|(_, variant)| variant.template.is_some());
        table.templated.extend(templated.map(|(index, _)| Form {
            index,
            is_spelled: false,
            name_length: 0,
        }));
        table
    }

    fn add(&mut self, schema: &'static Schema, is_spelled: bool) {
        for (name, index) in names_in(schema) {
            let form = Form { index: index as u16, is_spelled, name_length: name.len() as u16 };
            let template = variant_at(schema, index).template.unwrap_or_default();
            self.has_equals |= matches!(template, [Piece::Text(text), ..] if text.starts_with('='));
            if has_suffixes(template) {
                self.stems.push((name, form));
                continue;
            }
            self.forms.entry(name.as_bytes().into()).or_default().push(form);
            self.longest = self.longest.max(name.len());
            self.has_only_words &= name.bytes().all(is_word_byte);
        }
    }

    #[inline]
    pub(super) fn find(&self, name: &[u8]) -> Option<usize> {
        self.forms.get(name)?.iter().find(|form| !form.is_spelled).map(|form| form.index.into())
    }

    /// The variants that have this name.
    #[inline]
    pub(super) fn named(&self, name: &[u8], ignores_case: bool) -> Option<&[Form]> {
        match self.forms.get(name) {
            None if ignores_case => self.named_in_any_case(name),
            forms => forms.map(Vec::as_slice),
        }
    }

    fn named_in_any_case(&self, name: &[u8]) -> Option<&[Form]> {
        let folded = self.folded.get_or_init(|| {
            let mut folded = Forms::default();
            for (name, forms) in &self.forms {
                let all = folded.entry(name.to_ascii_lowercase().into()).or_default();
                all.extend(forms);
                all.sort_by_key(|form| (form.is_spelled, form.index));
            }
            folded
        });
        let mut room = [0; 32];
        let forms = match room.get_mut(..name.len()) {
            Some(lower) => {
                lower.copy_from_slice(name);
                lower.make_ascii_lowercase();
                folded.get(&*lower)
            }
            None => folded.get(&*name.to_ascii_lowercase()),
        };
        forms.map(Vec::as_slice)
    }

    /// The variants with the longest name that `text` starts with. That name ends where a word does,
    /// unless it is a suffix.
    #[inline]
    pub(super) fn at_start(&self, text: &[u8], is_suffix: bool, ignores_case: bool) -> &[Form] {
        let goes_on =
            |after: &[u8]| matches!(after, [b'.', next, ..] | [next, ..] if is_word_byte(*next));
        if self.has_only_words && !is_suffix {
            let (word, after) =
                text.split_at(text.iter().take_while(|&&byte| is_word_byte(byte)).count());
            return self.named(word, ignores_case).filter(|_| !goes_on(after)).unwrap_or_default();
        }
        let limit = text.iter().take(self.longest).take_while(|byte| **byte > b' ').count();
        let found = (1..=limit).rev().find_map(|length| {
            let (name, after) = text.split_at(length);
            let splits_word = goes_on(after) && name.last().is_some_and(|&last| is_word_byte(last));
            if splits_word && !is_suffix { None } else { self.named(name, ignores_case) }
        });
        found.unwrap_or_default()
    }

    /// The instructions with suffixes whose names `text` starts with.
    #[inline]
    pub(super) fn stems_of(
        &self,
        text: &[u8],
        conventions: &Conventions,
    ) -> impl Iterator<Item = Form> {
        let starts = |name: &str| {
            text.get(..name.len()).is_some_and(|it| conventions.is_name(it, name.as_bytes()))
        };
        self.stems.iter().filter(move |(name, _)| starts(name)).map(|&(_, form)| form)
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
    let names = all.flat_map(|(index, (name, aliases))| {
        [name].into_iter().chain(aliases.iter().copied()).map(move |name| (name, index))
    });
    let keyed = schema.variants.iter().enumerate();
    let keyed = keyed.filter(|(_, it)| schema.class == Class::Enum && it.key != it.name);
    names.chain(keyed.map(|(index, variant)| (variant.key, index)))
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
