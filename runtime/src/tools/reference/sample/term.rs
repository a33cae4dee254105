//! A decoded value, in a text that templates, prefixes and newtypes do not change.
//!
//! Lock files hold this text, so to change it takes a new version of that file.

use std::borrow::Borrow;
use std::convert::Infallible;
use std::prelude::rust_2024::*;
use std::{fmt, format, mem};

use super::Sampler;
use crate::reflect::{OperandVisitor, Scalar, Value};
use crate::schema::{Class, Field, Kind, Schema, Variant, flags_of, unknown_bits, variant_at};
use crate::set::{Body, BodyContext, BodySet, InstructionSet};
use crate::tools::reference::address;
use crate::tools::reference::name::{spelled, split_name};
use crate::tools::reference::versions::of_field;

/// What a catch-all is called, whatever its name.
const OTHER: &str = "other";
/// What stands between a body's code and its context.
const IN_CONTEXT: &str = " in ";

#[derive(Clone)]
pub(super) enum Term {
    Integer(i128),
    /// A `bool`, a float or a 128-bit integer.
    Word(String),
    /// A string or bytes.
    Bytes(Vec<u8>),
    Absent,
    /// A field that only versions which the lock does not hold have.
    Unreleased,
    List(Vec<Term>),
    /// The variant at an index, and its fields.
    Derived(&'static Schema, usize, Vec<Term>),
    /// Each flag that is set, with its parameter.
    Mask(&'static Schema, Vec<(&'static Field, Option<Term>)>),
    Body(Box<BodyTerm>),
}

/// A body stays undecoded, since its set has samples of its own.
#[derive(Clone)]
pub(super) struct BodyTerm {
    code: Term,
    /// The context that it keeps, unless that is `()`.
    context: Option<Term>,
    set: &'static Schema,
    sampler: fn() -> Sampler,
}

impl Term {
    pub(super) fn of<T: Value>(value: &T) -> Self {
        let mut terms = Terms::default();
        let Ok(()) = value.visit(&mut terms);
        terms.made.pop().unwrap_or(Self::Absent)
    }

    pub(super) fn variant_index(&self) -> usize {
        if let Self::Derived(_, index, _) = self { *index } else { 0 }
    }

    fn parts_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::List(parts) | Self::Derived(_, _, parts) => parts.iter_mut().collect(),
            Self::Mask(_, flags) => flags.iter_mut().filter_map(|(_, it)| it.as_mut()).collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn hide_fields_after(&mut self, version: u32) {
        if let Self::Derived(schema, index, values) = self {
            for (field, value) in variant_at(schema, *index).fields.iter().zip(values) {
                if of_field(field)[0] > version {
                    *value = Self::Unreleased;
                }
            }
        }
        self.parts_mut().into_iter().for_each(|part| part.hide_fields_after(version));
    }

    /// A sampler of `set`, if this holds a body of it.
    pub(super) fn sampler_of(&mut self, set: &'static Schema) -> Option<Sampler> {
        match self {
            Self::Body(body) => (address(body.set) == address(set)).then(body.sampler),
            _ => self.parts_mut().into_iter().find_map(|part| part.sampler_of(set)),
        }
    }

    /// A number for the value that no name has a part in, so that it outlives compatible changes.
    pub(super) fn digest(&self) -> u64 {
        match self.inside_newtypes() {
            Self::Integer(number) => mix(1, *number as u64),
            Self::Word(word) => word.bytes().map(u64::from).fold(2, mix),
            Self::Bytes(bytes) => bytes.iter().copied().map(u64::from).fold(3, mix),
            Self::Absent | Self::Unreleased => 4,
            Self::Body(body) => body.code.digest(),
            Self::List(elements) => elements.iter().map(Self::digest).fold(5, mix),
            Self::Mask(_, flags) => flags.iter().fold(6, |digest, (flag, parameter)| {
                let bit = flag.bit.unwrap_or(u8::MAX).into();
                mix(digest, mix(bit, parameter.as_ref().map_or(0, Self::digest)))
            }),
            Self::Derived(schema, index, fields) => {
                // A variant's place among the patterns can change, and so can that of a field in one.
                let first = variant_at(schema, *index).encodings.first();
                let number =
                    first.filter(|it| it.pattern.is_none()).map_or(0, |it| *it.codes.start());
                let present = fields.iter().filter(|field| !field.is_empty());
                present.map(Self::digest).fold(mix(7, number), u64::wrapping_add)
            }
        }
    }

    /// Whether it holds a catch-all or unknown flags, whose numbers an addition can take.
    pub(super) fn has_unknown(&self) -> bool {
        match self {
            Self::List(elements) => elements.iter().any(Self::has_unknown),
            Self::Mask(_, flags) => flags.iter().any(|(flag, parameter)| {
                flag.bit.is_none() || parameter.as_ref().is_some_and(Self::has_unknown)
            }),
            Self::Derived(schema, index, fields) => {
                variant_at(schema, *index).unknown || fields.iter().any(Self::has_unknown)
            }
            _ => false,
        }
    }

    /// Whether stored code can lack it altogether.
    fn is_empty(&self) -> bool {
        match self.inside_newtypes() {
            Self::Absent | Self::Unreleased => true,
            Self::Body(body) => body.code.is_empty(),
            Self::List(elements) => elements.is_empty(),
            Self::Bytes(bytes) => bytes.is_empty(),
            _ => false,
        }
    }

    fn is_released(&self) -> bool {
        !matches!(self, Self::Unreleased)
    }

    fn inside_newtypes(&self) -> &Self {
        match self {
            Self::Derived(Schema { class: Class::Group { .. }, magic: None, .. }, _, fields) => {
                let mut released = fields.iter().filter(|field| field.is_released());
                let only = released.next().filter(|_| released.next().is_none());
                only.map_or(self, Self::inside_newtypes)
            }
            _ => self,
        }
    }

    /// What follows this value at the start of `text`.
    ///
    /// The text can be from before a compatible change: it can use an alias or a field's old name,
    /// and lack the optional fields at the end.
    pub(super) fn strip_from<'t>(&self, text: &'t str) -> Option<&'t str> {
        match self.inside_newtypes() {
            Self::List(elements) => strip_list(text, elements, Self::strip_from),
            Self::Mask(_, flags) => strip_list(text, flags, |(flag, parameter), text| {
                let rest = strip_name(text, flag.name, flag.aliases)?;
                let Some(parameter) = parameter else { return Some(rest) };
                parameter.strip_from(rest.strip_prefix('(')?)?.strip_prefix(')')
            }),
            Self::Derived(schema, index, fields) => {
                let variant = variant_at(schema, *index);
                let rest = match name_of(schema, variant) {
                    Some(name) => strip_name(text, name, variant.aliases)?,
                    None => text,
                };
                strip_fields(rest, variant, fields, Self::is_empty)
            }
            Self::Body(body) => {
                let rest = body.code.strip_from(text)?;
                let Some(context) = rest.strip_prefix(IN_CONTEXT) else { return Some(rest) };
                match body.context.as_ref()?.inside_newtypes() {
                    // A context is not stored, so it can gain fields.
                    Self::Derived(
                        schema @ Schema { class: Class::Group { .. }, .. },
                        _,
                        fields,
                    ) => strip_fields(context, variant_at(schema, 0), fields, |_| true),
                    other => other.strip_from(context),
                }
            }
            scalar => text.strip_prefix(&scalar.to_string()),
        }
    }
}

pub(super) fn mix(digest: u64, part: u64) -> u64 {
    (digest.rotate_left(23) ^ part).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn name_of(schema: &Schema, variant: &Variant) -> Option<&'static str> {
    let is_group = matches!(schema.class, Class::Group { .. });
    (!is_group).then_some(if variant.unknown { OTHER } else { variant.key })
}

fn strip_name<'t>(text: &'t str, name: &str, aliases: &[&str]) -> Option<&'t str> {
    let (found, rest) = split_name(text)?;
    (found == name || aliases.contains(&found.as_str())).then_some(rest)
}

fn strip_list<'t, T>(
    text: &'t str,
    elements: &[T],
    strip: impl Fn(&T, &'t str) -> Option<&'t str>,
) -> Option<&'t str> {
    let mut rest = text.strip_prefix('[')?;
    for (index, element) in elements.iter().enumerate() {
        rest = strip(element, if index == 0 { rest } else { rest.strip_prefix(", ")? })?;
    }
    rest.strip_prefix(']')
}

fn released<'v>(variant: &Variant, values: &'v [Term]) -> Vec<(&'static Field, &'v Term)> {
    variant.fields.iter().zip(values).filter(|(_, value)| value.is_released()).collect()
}

fn strip_fields<'t>(
    text: &'t str,
    variant: &Variant,
    values: &[Term],
    can_be_left_out: fn(&Term) -> bool,
) -> Option<&'t str> {
    let fields = released(variant, values);
    let mut unmatched: Vec<_> = fields.iter().map(|&(_, value)| Some(value)).collect();
    let mut rest = text;
    for place in 0.. {
        let Some(field) = rest.strip_prefix(if place == 0 { "(" } else { ", " }) else {
            rest = if place == 0 { rest } else { rest.strip_prefix(')')? };
            break;
        };
        let labelled =
            split_name(field).and_then(|(name, rest)| Some((name, rest.strip_prefix(": ")?)));
        let (name, value) = labelled.unwrap_or((String::new(), field));
        let index = fields.iter().position(|(field, _)| field.name == name).unwrap_or(place);
        rest = unmatched.get_mut(index)?.take()?.strip_from(value)?;
    }
    unmatched.into_iter().flatten().all(can_be_left_out).then_some(rest)
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |parts: Vec<String>| parts.join(", ");
        match self.inside_newtypes() {
            Self::Integer(number) => number.fmt(f),
            Self::Word(word) => f.write_str(word),
            Self::Bytes(bytes) => write!(f, "\"{}\"", bytes.escape_ascii()),
            Self::Absent | Self::Unreleased => f.write_str("_"),
            Self::Body(body) => {
                body.code.fmt(f)?;
                body.context.iter().try_for_each(|context| write!(f, "{IN_CONTEXT}{context}"))
            }
            Self::List(elements) => {
                write!(f, "[{}]", joined(elements.iter().map(Self::to_string).collect()))
            }
            Self::Mask(_, flags) => {
                let flags = flags.iter().map(|(flag, parameter)| match parameter {
                    Some(parameter) => format!("{}({parameter})", spelled(flag.name)),
                    None => spelled(flag.name),
                });
                write!(f, "[{}]", joined(flags.collect()))
            }
            Self::Derived(schema, index, values) => {
                let variant = variant_at(schema, *index);
                f.write_str(&name_of(schema, variant).map(spelled).unwrap_or_default())?;
                let values = released(variant, values);
                let fields = values.iter().map(|(field, value)| match field.name.parse::<u16>() {
                    Ok(_) => value.to_string(),
                    Err(_) => format!("{}: {value}", spelled(field.name)),
                });
                if values.is_empty() { Ok(()) } else { write!(f, "({})", joined(fields.collect())) }
            }
        }
    }
}

#[derive(Default)]
struct Terms {
    /// The finished parts of the innermost value.
    made: Vec<Term>,
    /// For each value that is open: its variant, a mask's bits, and the parts made before it.
    open: Vec<(usize, u64, Vec<Term>)>,
}

impl OperandVisitor for Terms {
    type Error = Infallible;

    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), Infallible> {
        self.made.push(match scalar {
            Scalar::Unsigned(number) => Term::Integer(number.into()),
            Scalar::Signed(number) => Term::Integer(number.into()),
            Scalar::Unsigned128(number) => Term::Word(number.to_string()),
            Scalar::Signed128(number) => Term::Word(number.to_string()),
            Scalar::Bool(value) => Term::Word(value.to_string()),
            Scalar::F32(value) => Term::Word(format!("{value:?}")),
            Scalar::F64(value) => Term::Word(format!("{value:?}")),
            Scalar::Text(text) => Term::Bytes(text.as_bytes().into()),
            Scalar::Bytes(bytes) => Term::Bytes(bytes.into()),
        });
        Ok(())
    }

    fn enter(&mut self, _: &'static Schema, index: usize) -> Result<(), Infallible> {
        self.open.push((index, 0, mem::take(&mut self.made)));
        Ok(())
    }

    fn flags(&mut self, _: &'static Schema, bits: u64) -> Result<(), Infallible> {
        self.open.last_mut().into_iter().for_each(|(_, mask_bits, _)| *mask_bits = bits);
        Ok(())
    }

    fn body<I: BodySet<C>, C: BodyContext>(
        &mut self,
        body: &Body<'_, I, C>,
    ) -> Result<(), Infallible> {
        let has_context = !matches!(C::KIND, Kind::Array { length: 0, .. });
        self.made.push(Term::Body(Box::new(BodyTerm {
            code: Term::Bytes(body.bytes().into()),
            context: has_context.then(|| Term::of(body.context())),
            set: I::Set::SET,
            sampler: Sampler::of_body::<I, C>,
        })));
        Ok(())
    }

    fn leave(&mut self, schema: &'static Schema) -> Result<(), Infallible> {
        let (index, bits, outer) = self.open.pop().unwrap_or_default();
        let parts = mem::replace(&mut self.made, outer);
        if schema.is_kept_width() {
            self.made.extend(parts.into_iter().next());
            return Ok(());
        }
        if schema.class != Class::Mask {
            self.made.push(Term::Derived(schema, index, parts));
            return Ok(());
        }
        let mut parameters = parts.into_iter().filter(|part| !matches!(part, Term::Absent));
        let set = flags_of(schema).filter(|(_, bit)| bits & bit != 0).map(|(flag, _)| {
            let has_parameter = matches!(flag.kind, Kind::Optional(_));
            (flag, has_parameter.then(|| parameters.next()).flatten())
        });
        let keeper = variant_at(schema, 0).fields.iter().find(|field| field.bit.is_none());
        let unknown = Some(unknown_bits(schema, bits)).filter(|&bits| bits != 0);
        let unknown =
            keeper.zip(unknown).map(|(field, bits)| (field, Some(Term::Integer(bits.into()))));
        self.made.push(Term::Mask(schema, set.chain(unknown).collect()));
        Ok(())
    }

    fn optional<T: Value>(&mut self, value: Option<&T>) -> Result<(), Infallible> {
        self.made.push(value.map_or(Term::Absent, Term::of));
        Ok(())
    }

    fn list<T: Value>(
        &mut self,
        elements: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> Result<(), Infallible> {
        self.made.push(Term::List(elements.map(|it| Term::of::<T>(it.borrow())).collect()));
        Ok(())
    }
}
