//! What a sample shows, so that few can show much.
//!
//! Where the layout says everything, one sample of a variant is enough. Where the user's own code has a
//! say, each class of value counts.

use std::collections::BTreeSet;
use std::format;
use std::prelude::rust_2024::*;

use super::Sampler;
use super::program::{Input, Program};
use super::term::Term;
use crate::schema::{
    Class, Coding, Field, Kind, Length, Presence, Schema, Source, Storage, Tag, Variant, variant_at,
};
use crate::tools::reference::versions::passes_context_on;

pub(super) struct Features<'s> {
    sampler: &'s Sampler,
    context: &'s str,
    /// Each is a reason to keep the sample, if no other has it.
    pub(super) wanted: BTreeSet<String>,
    /// The very value of each integer of the last instruction, where the user's code can see it.
    pub(super) exact: Vec<Option<String>>,
}

fn has_user_codec(schema: &Schema, variant: &Variant) -> bool {
    let has_own_bit_field = |field: &Field| match field.kind {
        Kind::Derived(inner) if field.storage.source == Source::Pattern => {
            let mut encodings = inner.variants.iter().flat_map(|variant| variant.encodings);
            let is_group = matches!(inner.class, Class::Group { .. }) && !field.kind.is_integer();
            is_group && !encodings.any(|encoding| encoding.pattern.is_some())
        }
        _ => false,
    };
    let is_custom =
        |field: &Field| matches!(field.storage.coding, Coding::Custom(_) | Coding::Width);
    (matches!(schema.tag, Tag::Codec(_)) && !schema.is_kept_width())
        || variant.fields.iter().any(|field| is_custom(field) || has_own_bit_field(field))
}

impl Sampler {
    /// Whether a codec or an expression of the user's has a say in how this variant is stored.
    pub(super) fn runs_user_code(&self, schema: &Schema, variant: &Variant) -> bool {
        let has_expression = |field: &Field| {
            let Storage { presence, length, context, alignment, size, versions, .. } =
                field.storage;
            // Most lists of a file pass its version on, which needs no samples of each class of value.
            let is_plain_context = self.reach.is_in_file && passes_context_on(field);
            matches!(presence, Presence::When(_))
                || matches!(length, Some(Length::Given(_) | Length::Counted(Coding::Custom(_))))
                || matches!(size, Some(Coding::Custom(_)))
                || (context.is_some() && !is_plain_context)
                || alignment.is_some_and(|alignment| alignment.origin.is_some())
                || versions.and_then(|it| it.default).is_some_and(|it| it.parse::<f64>().is_err())
        };
        has_user_codec(schema, variant)
            || matches!(schema.tag, Tag::Selected(_))
            || variant.requires.is_some()
            || variant.pad.is_some()
            || variant.fields.iter().any(has_expression)
    }

    pub(super) fn features_of<'s>(&'s self, context: &'s str, program: &Program) -> Features<'s> {
        let (last_start, last) = &program.last;
        let mut features = Features::new(self, context);
        let path = format!("{context} {}", last.variant_index());
        features.add(last, &path, false);
        let encodings = variant_at(self.set, last.variant_index()).encodings;
        let has_forms = encodings.iter().filter(|it| it.pattern.is_some()).count() > 1;
        let size = has_forms.then(|| format!("{path} in {}", program.units.len() - last_start));
        features.wanted.extend(size);
        features.wanted.insert(path.clone());
        let ends = program.prelude.iter().skip(1).map(|(start, _)| start).chain([last_start]);
        let mut earlier = None;
        for ((start, setter), end) in program.prelude.iter().zip(ends) {
            let mut without = program.units.clone();
            without.drain(*start..*end);
            let other = self.run(context, Input::Units(&without)).and_then(Result::ok);
            if other.is_some_and(|other| other.last.1.to_string() == last.to_string()) {
                continue;
            }
            let index = setter.variant_index();
            let twice = if earlier.replace(index) == Some(index) { " twice" } else { "" };
            let mut of_setter = Features::new(self, context);
            of_setter.add(setter, "", twice.is_empty());
            let path = format!("{path} after {index}{twice}");
            features.wanted.extend(of_setter.wanted.iter().map(|it| format!("{path} {it}")));
            features.wanted.insert(path);
        }
        features
    }
}

impl<'s> Features<'s> {
    fn new(sampler: &'s Sampler, context: &'s str) -> Self {
        Self { sampler, context, wanted: BTreeSet::new(), exact: Vec::new() }
    }

    /// `in_detail` says whether the user's code can see `term`.
    fn add(&mut self, term: &Term, path: &str, in_detail: bool) {
        let class = match term {
            Term::Integer(number) => {
                self.exact.push(in_detail.then(|| format!("{path} = {number}")));
                let bits = u128::BITS - number.unsigned_abs().leading_zeros();
                match bits {
                    _ if *number < 0 => "negative".into(),
                    0 | 1 if in_detail => number.to_string(),
                    0 | 1 => return,
                    _ if in_detail => format!("{} bits", bits.next_power_of_two().max(4)),
                    _ => "positive".into(),
                }
            }
            Term::Word(word) if in_detail && word.contains('.') => "float".into(),
            Term::Word(word) if word.ends_with(|c: char| c.is_ascii_digit()) && in_detail => {
                "wide".into()
            }
            Term::Word(word) if in_detail || word == "true" => word.clone(),
            Term::Bytes(bytes) if str::from_utf8(bytes).is_err() => "not UTF-8".into(),
            Term::Bytes(bytes) if in_detail || !bytes.is_empty() => bytes.len().min(1).to_string(),
            Term::Absent => "absent".into(),
            Term::List(elements) => {
                elements.iter().for_each(|it| self.add(it, &format!("{path}[]"), in_detail));
                format!("{} elements", if in_detail { elements.len().min(2) } else { 0 })
            }
            Term::Mask(schema, flags) => {
                let in_detail =
                    in_detail || self.sampler.runs_user_code(schema, variant_at(schema, 0));
                for (flag, parameter) in flags {
                    let path =
                        format!("{}.{}", if in_detail { path } else { schema.name }, flag.name);
                    parameter.iter().for_each(|it| self.add(it, &path, in_detail));
                    self.wanted.extend(in_detail.then_some(path));
                }
                return;
            }
            Term::Derived(schema, index, fields) => {
                let variant = variant_at(schema, *index);
                let is_group = matches!(schema.class, Class::Group { .. });
                let is_outermost = !path.contains('.');
                // The variants of a shared operand type are shown once, and not for each of its users.
                let owner = if in_detail || is_group || is_outermost { path } else { schema.name };
                let path = format!("{owner}/{index}");
                if variant.fields.iter().any(|field| field.storage.versions.is_some()) {
                    self.wanted.insert(format!("{} {path}", self.context));
                }
                let in_detail = in_detail || self.sampler.runs_user_code(schema, variant);
                for (number, field) in fields.iter().enumerate() {
                    self.add(field, &format!("{path}.{number}"), in_detail);
                }
                let is_instruction = matches!(schema.class, Class::Instructions(_));
                self.wanted
                    .extend((in_detail || !fields.is_empty() || is_instruction).then_some(path));
                return;
            }
            Term::Body(_) => "body".into(),
            Term::Word(_) | Term::Bytes(_) | Term::Unreleased => return,
        };
        self.wanted.insert(format!("{path} {class}"));
    }
}
