//! The natural encodings of Rust's own types.

use super::composed::{AFTER_END, Remaining, Sequence, Trailing};
use super::{Codec, Natural, Operand};
use crate::error::Error;
use crate::operand::List;
use crate::reflect::{Reborrow, Value};
use crate::stream::{Reader, Stream, Writer};

macro_rules! numbers {
    ($($ty:ty, $bits:literal: $read:ident |$raw:ident| $from_raw:expr, $write:ident $to_raw:expr;)*) => {$(
        impl<S: Stream, C> Operand<'_, S, C> for $ty {
            const __PLAIN_UNITS: u64 = if $bits % S::UNIT_BITS == 0 { $bits / S::UNIT_BITS as u64 } else { 0 };

            #[inline]
            fn decode(reader: &mut Reader<'_, S>, _: &C) -> Result<Self, Error> {
                reader.$read($bits).map(|$raw| $from_raw)
            }

            #[inline]
            fn encode(&self, writer: &mut Writer<'_, S>, _: &C) -> Result<(), Error> {
                writer.$write($to_raw(*self).into(), $bits)
            }
        }
    )*};
}

numbers! {
    bool, 1: read |raw| raw != 0, write u8::from;
    u8, 8: read |raw| raw as u8, write u8::from;
    u16, 16: read |raw| raw as u16, write u16::from;
    u32, 32: read |raw| raw as u32, write u32::from;
    u64, 64: read |raw| raw, write u64::from;
    i8, 8: read_signed |raw| raw as i8, write_signed i8::from;
    i16, 16: read_signed |raw| raw as i16, write_signed i16::from;
    i32, 32: read_signed |raw| raw as i32, write_signed i32::from;
    i64, 64: read_signed |raw| raw, write_signed i64::from;
    f32, 32: read |raw| f32::from_bits(raw as u32), write f32::to_bits;
    f64, 64: read |raw| f64::from_bits(raw), write f64::to_bits;
}

macro_rules! wide_integers {
    ($($ty:ty)*) => {$(
        impl<S: Stream, C> Operand<'_, S, C> for $ty {
            const __PLAIN_UNITS: u64 = 128 / S::UNIT_BITS as u64;

            #[inline]
            fn decode(reader: &mut Reader<'_, S>, _: &C) -> Result<Self, Error> {
                let halves = u128::from(reader.read(64)?) | u128::from(reader.read(64)?) << 64;
                Ok(low_half_first::<S>(halves) as Self)
            }

            #[inline]
            fn encode(&self, writer: &mut Writer<'_, S>, _: &C) -> Result<(), Error> {
                let halves = low_half_first::<S>(*self as u128);
                writer.write(halves as u64, 64).and(writer.write((halves >> 64) as u64, 64))
            }
        }
    )*};
}

wide_integers!(u128 i128);

/// Converts between a number and its halves in the order of the stream, either way.
#[inline(always)]
fn low_half_first<S: Stream>(value: u128) -> u128 {
    if S::BIG_ENDIAN { value.rotate_left(64) } else { value }
}

impl<'a, T: Operand<'a, S, C>, S: Stream, C> Operand<'a, S, C> for Option<T> {
    #[inline]
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<Self, Error> {
        Trailing::<Natural>::decode(reader, cx)
    }

    #[inline]
    fn encode(&self, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error> {
        Trailing::<Natural>::encode(self, writer, cx)
    }
}

impl<'a, T: Operand<'a, S, C>, S: Stream, C, const N: usize> Operand<'a, S, C> for [T; N] {
    const __PLAIN_UNITS: u64 = T::__PLAIN_UNITS * N as u64;

    #[inline]
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<Self, Error> {
        try_array(|| T::decode(reader, cx))
    }

    #[inline]
    fn encode(&self, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error> {
        self.iter().try_for_each(|element| {
            let (closed, start) = (writer.closed, writer.position());
            element.encode(writer, cx)?;
            if closed && writer.position() != start { Err(AFTER_END) } else { Ok(()) }
        })
    }
}

#[cfg(feature = "alloc")]
impl<'a, T: Operand<'a, S, C>, S: Stream, C> Operand<'a, S, C> for alloc::boxed::Box<T> {
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<Self, Error> {
        super::framed::Boxed::<Natural>::decode(reader, cx)
    }

    fn encode(&self, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error> {
        super::framed::Boxed::<Natural>::encode(self, writer, cx)
    }
}

macro_rules! run_to_the_end {
    ($($(#[$attr:meta])* [$($generics:tt)*] $ty:ty;)*) => {$(
        $(#[$attr])*
        impl<'a, S: Stream, C, $($generics)*> Operand<'a, S, C> for $ty
        where
            Self: Value + Sequence<'a, Natural, S, ()>,
        {
            #[inline]
            fn decode(reader: &mut Reader<'a, S>, _: &C) -> Result<Self, Error> {
                Remaining::<Natural>::decode(reader, &())
            }

            #[inline]
            fn encode(&self, writer: &mut Writer<'_, S>, _: &C) -> Result<(), Error> {
                Remaining::<Natural>::encode(self, writer, &())
            }
        }
    )*};
}

run_to_the_end! {
    [] &'a [u8];
    [T: Reborrow] List<'a, T>;
    #[cfg(feature = "alloc")]
    [T] alloc::vec::Vec<T>;
}

/// An array of what `next` gives, or its first error.
#[inline]
pub(crate) fn try_array<T, E, const N: usize>(
    mut next: impl FnMut() -> Result<T, E>,
) -> Result<[T; N], E> {
    let mut slots = [const { None }; N];
    for slot in &mut slots {
        *slot = Some(next()?);
    }
    // Unlike `map`, this is inlined in every codegen unit.
    #[allow(clippy::expect_used, reason = "the loop filled every slot")]
    Ok(core::array::from_fn(|index| {
        slots.get_mut(index).and_then(Option::take).expect("a filled slot")
    }))
}
