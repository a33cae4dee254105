//! Seeded operands for one instruction or file.

use std::prelude::rust_2024::*;

use fastrand::Rng;

use super::route::{Step, exists_in};
use crate::error::{Error, ErrorKind};
use crate::operand::Str;
use crate::reflect::{Draft, OperandSource, Scalar};
use crate::schema::{Class, Field, Kind, Link, Schema, Variant, field_at, flags_of, variant_at};
use crate::stream::low_mask;

const LONGEST_SEQUENCE: u64 = 256;
/// After this many fields that can hold their own type, a value takes the shortest way to its end.
const MOST_NESTINGS: usize = 3;

/// All that decides an instruction's operands. Each field has a seed, so one can change alone.
#[derive(Clone)]
pub(super) struct Recipe {
    set: &'static Schema,
    pub(super) index: usize,
    /// For each field: its seed, and the length of its lists and strings if that is known.
    fields: Vec<(u64, Option<usize>)>,
    /// Keeps its numbers low, since a `then` can allocate or loop by them.
    is_small: bool,
    /// The index of an integer among all of the instruction's, and its value.
    forced: Option<(usize, i128)>,
    /// The way to what the value is made for. All beside that way is kept short. With none, nothing is.
    route: Vec<Step>,
    /// The version that it must be stored in, if that is known.
    version: Option<u32>,
}

impl Recipe {
    pub(super) fn new(
        set: &'static Schema,
        index: usize,
        is_small: bool,
        random: &mut Rng,
    ) -> Self {
        let fields = variant_at(set, index).fields.iter().map(|_| (random.u64(..), None)).collect();
        Self { set, index, fields, is_small, forced: None, route: Vec::new(), version: None }
    }

    pub(super) fn along(
        set: &'static Schema,
        route: &[Step],
        version: Option<u32>,
        random: &mut Rng,
    ) -> Self {
        let index = route.first().map_or(0, |first| first.variant);
        Self { route: route.into(), version, ..Self::new(set, index, false, random) }
    }

    pub(super) fn in_version(self, version: Option<u32>) -> Self {
        Self { version, ..self }
    }

    pub(super) fn forcing(&self, integer: usize, value: i128) -> Self {
        Self { forced: Some((integer, value)), ..self.clone() }
    }

    /// Changes what is most likely to have made the encoder refuse it.
    pub(super) fn mend(&mut self, error: Error, random: &mut Rng) {
        let mut fields = variant_at(self.set, self.index).fields.iter();
        let blamed =
            error.operand().and_then(|blamed| fields.position(|it| it.name == blamed.name));
        let any = random.usize(..self.fields.len().max(1));
        let index = blamed.filter(|_| random.u8(..4) > 0).unwrap_or(any);
        let Some((seed, length)) = self.fields.get_mut(index) else { return };
        match error.kind() {
            ErrorKind::WrongLength { expected: expected @ ..=LONGEST_SEQUENCE, .. }
                if Some(index) == blamed =>
            {
                *length = Some(expected as usize);
            }
            _ => *seed = random.u64(..),
        }
    }

    /// The instruction's recording, and the least and greatest value of each of its integers.
    pub(super) fn record(&self) -> Result<(Vec<u8>, Vec<[i128; 2]>), Error> {
        let mut draft = Draft::new();
        let mut source = Source {
            recipe: self,
            random: Rng::with_seed(0),
            length: None,
            ranges: Vec::new(),
            bytes: Vec::new(),
            is_aside: false,
            nestings: 0,
            file_version: None,
        };
        let variant = draft.variant(self.set, self.index)?;
        for (index, &(seed, length)) in self.fields.iter().enumerate() {
            (source.random, source.length) = (Rng::with_seed(seed), length);
            source.fill_field(&mut draft, variant, index, &self.route)?;
        }
        Ok((draft.recorder.bytes, source.ranges))
    }
}

struct Source<'r> {
    recipe: &'r Recipe,
    random: Rng,
    length: Option<usize>,
    ranges: Vec<[i128; 2]>,
    bytes: Vec<u8>,
    /// Whether the next part lies beside the recipe's route.
    is_aside: bool,
    nestings: usize,
    /// What the next integer must be, as it is a file's version.
    file_version: Option<u32>,
}

/// Whether a value of this kind can hold one of a type around it, other than in a body.
fn can_nest(kind: Kind) -> bool {
    match kind.innermost() {
        Kind::Derived(schema) => schema.variants.iter().any(variant_can_nest),
        other => matches!(other, Kind::Recursive(_)),
    }
}

fn variant_can_nest(variant: &Variant) -> bool {
    variant.fields.iter().any(|field| can_nest(field.kind))
}

impl Source<'_> {
    /// Fills the field at `index` of the `variant` that `route` starts at.
    fn fill_field(
        &mut self,
        draft: &mut Draft,
        variant: &'static Variant,
        index: usize,
        route: &[Step],
    ) -> Result<(), Error> {
        let field = field_at(variant, index);
        self.field(field);
        match route {
            [step, rest @ ..] if step.field == Some(index) => self.follow(draft, field.kind, rest),
            _ => {
                self.is_aside = route.first().is_some_and(|step| step.field.is_some());
                draft.fill(field.kind, self)
            }
        }
    }

    /// Fills a value of this `kind` that takes the `route`.
    fn follow(&mut self, draft: &mut Draft, kind: Kind, route: &[Step]) -> Result<(), Error> {
        match (kind, route) {
            (Kind::Optional(inner) | Kind::List(inner), _) => {
                draft.number(1);
                self.follow(draft, *inner, route)
            }
            (Kind::Array { element, length }, _) => {
                draft.number(length as u64);
                (0..length).try_for_each(|_| self.follow(draft, *element, route))
            }
            (Kind::Recursive(inner), _) => self.follow(draft, inner(), route),
            (Kind::Derived(schema), _) if schema.is_kept_width() => {
                let value = field_at(draft.variant(schema, 0)?, 0);
                self.follow(draft, value.kind, route).map(|()| draft.number(0))
            }
            (Kind::Derived(schema), [step, ..]) if schema.class != Class::Mask => {
                let variant = draft.variant(schema, step.variant)?;
                (0..variant.fields.len())
                    .try_for_each(|it| self.fill_field(draft, variant, it, route))
            }
            (Kind::Derived(mask), [Step { field: Some(flag), .. }, rest @ ..]) => {
                let bit = field_at(draft.variant(mask, 0)?, *flag).bit.map_or(0, |bit| 1 << bit);
                draft.mask(mask, bit, Into::into, |draft, _, kind| self.follow(draft, kind, rest))
            }
            _ => {
                self.is_aside = false;
                draft.fill(kind, self)
            }
        }
    }

    /// Whether to keep the next part short. An expression can refuse that, so now and then it is not.
    fn is_brief(&mut self) -> bool {
        self.is_aside && self.random.u8(..8) > 0
    }

    fn wide_integer(&mut self, is_signed: bool) -> Scalar<'static> {
        let value = if self.is_brief() { 0 } else { self.random.u128(..) };
        if is_signed { Scalar::Signed128(value as i128) } else { Scalar::Unsigned128(value) }
    }

    fn integer(&mut self, bits: u32, is_signed: bool) -> Scalar<'static> {
        if bits > u64::BITS {
            return self.wide_integer(is_signed);
        }
        let most = bits - u32::from(is_signed);
        let width = self.random.u32(1..=if self.recipe.is_small { 4 } else { most });
        let magnitude = match self.random.u8(..8) {
            _ if self.is_brief() => self.random.u64(..2),
            0..3 => self.random.u64(..5),
            3 => 1 << (width - 1),
            _ => self.random.u64(..=low_mask(width)),
        };
        let sign = if is_signed && self.random.bool() { -1 } else { 1 };
        let forced = self.recipe.forced.filter(|&(index, _)| index == self.ranges.len());
        let value = forced.map_or(sign * i128::from(magnitude), |(_, value)| value);
        let value = self.file_version.take().map_or(value, i128::from);
        let greatest = i128::from(low_mask(most));
        self.ranges.push([if is_signed { !greatest } else { 0 }, greatest]);
        if is_signed { Scalar::Signed(value as i64) } else { Scalar::Unsigned(value as u64) }
    }

    fn bytes(&mut self) -> &[u8] {
        let most = if self.is_brief() { 1 } else { 5 };
        let length = self.length.unwrap_or_else(|| self.random.usize(..most));
        self.bytes = (0..length).map(|_| self.random.lowercase() as u8).collect();
        if let (Some(last), 0) = (self.bytes.last_mut(), self.random.u8(..3)) {
            *last = 0xff;
        }
        &self.bytes
    }
}

impl OperandSource for Source<'_> {
    type Error = Error;

    fn scalar(&mut self, kind: Kind) -> Result<Scalar<'_>, Error> {
        Ok(match kind {
            Kind::Unsigned { bits } => self.integer(bits, false),
            Kind::Signed { bits } => self.integer(bits, true),
            Kind::Target(addressing) => self.integer(addressing.bits, addressing.signed),
            Kind::Float { bits: 32 } => Scalar::F32(f32::from(self.random.i8(..)) / 4.0),
            Kind::Float { .. } => Scalar::F64(f64::from(self.random.i8(..)) / 4.0),
            Kind::Text => Scalar::Text(Str::new(self.bytes())),
            Kind::Bytes => Scalar::Bytes(self.bytes()),
            Kind::Body(_) => Scalar::Bytes(&[]),
            _ => Scalar::Bool(self.random.bool()),
        })
    }

    /// Never a catch-all, whose numbers a later variant may take.
    fn enter(&mut self, schema: &'static Schema) -> Result<usize, Error> {
        let version = self.recipe.version;
        let is_known = |variant: &Variant| !variant.unknown && exists_in(variant, version);
        let can_end = |variant: &Variant| is_known(variant) && !variant_can_nest(variant);
        let must_end = self.nestings > MOST_NESTINGS && schema.variants.iter().any(can_end);
        let known = schema.variants.iter().enumerate();
        let known = known.filter(|(_, it)| if must_end { can_end(it) } else { is_known(it) });
        let chosen = known.clone().nth(self.random.usize(..known.count().max(1)));
        Ok(chosen.map_or(0, |(index, _)| index))
    }

    fn flags(&mut self, schema: &'static Schema) -> Result<u64, Error> {
        let known = flags_of(schema).fold(0, |bits, (_, bit)| bits | bit);
        Ok(known & self.random.u64(..) & self.random.u64(..))
    }

    fn has_more(&mut self, kind: Kind, taken: usize) -> Result<bool, Error> {
        Ok(match (kind, self.length) {
            (Kind::List(_), Some(length)) => taken < length,
            _ if self.is_brief() || (self.nestings > MOST_NESTINGS && can_nest(kind)) => false,
            _ => taken < 3 && self.random.u8(..3) > 0,
        })
    }

    fn field(&mut self, field: &'static Field) {
        self.nestings += usize::from(matches!(field.kind.innermost(), Kind::Recursive(_)));
        if let Some(&Link::FileVersion { first, last }) = field.link {
            self.file_version = Some(self.recipe.version.unwrap_or(last).max(first).min(last));
        }
    }
}
