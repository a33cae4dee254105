//! Seeded operands for one instruction.

use std::prelude::rust_2024::*;

use fastrand::Rng;

use crate::error::{Error, ErrorKind};
use crate::operand::Str;
use crate::reflect::{Draft, OperandSource, Scalar};
use crate::schema::{Kind, Schema, flags_of, variant_at};
use crate::stream::low_mask;

const LONGEST_SEQUENCE: u64 = 256;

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
}

impl Recipe {
    pub(super) fn new(
        set: &'static Schema,
        index: usize,
        is_small: bool,
        random: &mut Rng,
    ) -> Self {
        let fields = variant_at(set, index).fields.iter().map(|_| (random.u64(..), None)).collect();
        Self { set, index, fields, is_small, forced: None }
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
        };
        let variant = draft.variant(self.set, self.index)?;
        for (field, &(seed, length)) in variant.fields.iter().zip(&self.fields) {
            (source.random, source.length) = (Rng::with_seed(seed), length);
            draft.fill(field.kind, &mut source)?;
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
}

impl Source<'_> {
    fn integer(&mut self, bits: u32, is_signed: bool) -> Scalar<'static> {
        let most = bits - u32::from(is_signed);
        let width = self.random.u32(1..=if self.recipe.is_small { 4 } else { most });
        let magnitude = match self.random.u8(..8) {
            0..3 => self.random.u64(..5),
            3 => 1 << (width - 1),
            _ => self.random.u64(..=low_mask(width)),
        };
        let sign = if is_signed && self.random.bool() { -1 } else { 1 };
        let forced = self.recipe.forced.filter(|&(index, _)| index == self.ranges.len());
        let value = forced.map_or(sign * i128::from(magnitude), |(_, value)| value);
        let greatest = i128::from(low_mask(most));
        self.ranges.push([if is_signed { !greatest } else { 0 }, greatest]);
        if is_signed { Scalar::Signed(value as i64) } else { Scalar::Unsigned(value as u64) }
    }

    fn bytes(&mut self) -> &[u8] {
        let length = self.length.unwrap_or_else(|| self.random.usize(..5));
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
            _ => Scalar::Bool(self.random.bool()),
        })
    }

    /// Never a catch-all, whose numbers a later variant may take.
    fn enter(&mut self, schema: &'static Schema) -> Result<usize, Error> {
        let known = schema.variants.iter().enumerate().filter(|(_, variant)| !variant.unknown);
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
            _ => taken < 3 && self.random.u8(..3) > 0,
        })
    }
}
