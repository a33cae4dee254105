//! Ways to store one operand that several blocks share.

use opcodec::{Bits, Codec, Error, ErrorKind, List, Operand, Reader, Writer};

use crate::bitstream::Words;
use crate::error::invalid;

/// The magnitude and then the sign, in the lowest bit. A lone sign is `i64::MIN`.
pub(super) enum SignLast {}

impl SignLast {
    #[inline]
    pub(super) fn value(stored: u64) -> i64 {
        let magnitude = (stored >> 1) as i64;
        match stored {
            1 => i64::MIN,
            _ if stored & 1 == 1 => -magnitude,
            _ => magnitude,
        }
    }
}

impl<C> Codec<'_, i64, Words, C> for SignLast {
    #[inline]
    fn decode(reader: &mut Reader<'_, Words>, _: &C) -> Result<i64, Error> {
        reader.read(64).map(Self::value)
    }

    #[inline]
    fn encode(value: &i64, writer: &mut Writer<'_, Words>, _: &C) -> Result<(), Error> {
        writer.write(value.unsigned_abs() << 1 | u64::from(*value < 0), 64)
    }
}

/// Bit fields that share one operand, lowest first. A set bit above them can change the record's
/// layout, so the record then stays untyped.
pub(super) enum Packed {}

impl<T: for<'x> Operand<'x, Bits>, C> Codec<'_, T, Words, C> for Packed {
    #[inline(always)]
    fn decode(reader: &mut Reader<'_, Words>, _: &C) -> Result<T, Error> {
        unpack(reader.read(64)?, reader.is_strict())
    }

    #[inline]
    fn encode(fields: &T, writer: &mut Writer<'_, Words>, _: &C) -> Result<(), Error> {
        let mut bytes = [0; 16];
        fields.encode(&mut Writer::new(&mut bytes), &())?;
        writer.write(u128::from_le_bytes(bytes) as u64, 64)
    }
}

/// The fields' decoder has no other caller, so it is inlined here and becomes a few shifts.
#[inline]
fn unpack<T: for<'x> Operand<'x, Bits>>(word: u64, is_strict: bool) -> Result<T, Error> {
    let bytes = u128::from(word).to_le_bytes();
    let bits = Reader::<Bits>::new(&bytes);
    let mut bits = if is_strict { bits.strict() } else { bits };
    let fields = T::decode(&mut bits, &())?;
    match word & u64::MAX.unbounded_shl(bits.position() as u32) {
        0 => Ok(fields),
        bits => Err(ErrorKind::UnknownBits { of: "flag", bits }.into()),
    }
}

/// An optional operand that costs little when it is absent. A closure gives its context only when
/// that is needed. Its decoder gets a copy of the reader, so that the record's stays in registers.
pub(super) enum Rare {}

impl<'a, T: Operand<'a, Words, C>, C, F: Fn() -> C> Codec<'a, T, Words, F> for Rare {
    #[inline(always)]
    fn decode(reader: &mut Reader<'a, Words>, cx: &F) -> Result<T, Error> {
        let mut copy = *reader;
        let value = T::decode(&mut copy, &cx());
        *reader = copy;
        value
    }

    #[inline]
    fn encode(value: &T, writer: &mut Writer<'_, Words>, cx: &F) -> Result<(), Error> {
        value.encode(writer, &cx())
    }
}

/// When an operand is there.
#[derive(Clone, Copy)]
pub(super) enum Presence {
    Never,
    Always,
    /// If at least this many operands remain.
    IfLeft(u64),
    /// If an odd number remain, as before a list of pairs.
    IfOdd,
}

impl Presence {
    /// A last operand that only the longer form of a record can have.
    pub(super) fn last(is_longer_form: bool) -> Self {
        if is_longer_form { Self::IfLeft(1) } else { Self::Never }
    }
}

/// An operand that only the record's length tells of.
pub(super) enum ByLength {}

impl<'a, T: Operand<'a, Words>> Codec<'a, Option<T>, Words, Presence> for ByLength {
    #[inline(always)]
    fn decode(reader: &mut Reader<'a, Words>, presence: &Presence) -> Result<Option<T>, Error> {
        let is_present = match *presence {
            Presence::Never => false,
            Presence::Always => true,
            Presence::IfLeft(operands) => reader.remaining() >= operands,
            Presence::IfOdd => reader.remaining() % 2 == 1,
        };
        is_present.then(|| T::decode(reader, &())).transpose()
    }

    #[inline]
    fn encode(
        value: &Option<T>,
        writer: &mut Writer<'_, Words>,
        presence: &Presence,
    ) -> Result<(), Error> {
        match (value, presence) {
            (Some(_), Presence::Never) => Err(invalid("this form of the record does not have it")),
            (None, Presence::Always) => Err(invalid("this form of the record needs it")),
            _ => value.iter().try_for_each(|value| value.encode(writer, &())),
        }
    }
}

/// The elements that are followed by exactly one more operand.
pub(super) enum AllButLast {}

impl<'a, C> Codec<'a, List<'a, u64>, Words, C> for AllButLast {
    fn decode(reader: &mut Reader<'a, Words>, _: &C) -> Result<List<'a, u64>, Error> {
        List::decode(&mut reader.split(reader.remaining().saturating_sub(1))?, &())
    }

    fn encode(list: &List<'a, u64>, writer: &mut Writer<'_, Words>, _: &C) -> Result<(), Error> {
        list.iter().try_for_each(|element| writer.write(element, 64))
    }
}
