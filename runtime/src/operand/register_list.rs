//! Registers that are stored as one bit each.

use core::fmt;
use core::marker::PhantomData;

use super::{BitField, Integer, Operand};
use crate::error::Error;
use crate::reflect::{OperandVisitor, Reborrow, Value};
use crate::schema::{
    Class, Coding, Field, Kind, Piece, Schema, Spelling, Tag, Variant, field_at, variant_at,
};
use crate::stream::{Reader, Stored, Stream, Writer, low_mask};

const NO_BIT: Error = Error::invalid("the list has no bit for one of its registers");

/// A set of the registers `R`, stored as the unsigned integer `N` with a bit for each register's number.
/// It can be a field of a pattern. Its text has ranges.
///
/// ```
/// use opcodec::{Bytes, Instruction, Operand, RegisterList};
///
/// #[derive(Debug, Clone, Copy, PartialEq, Operand)]
/// #[op(prefix = "r")]
/// struct Reg(u8);
///
/// #[derive(Instruction)]
/// #[op(format = Bytes, name = "push")]
/// struct Push(RegisterList<Reg, u8>);
///
/// assert_eq!(Push::assemble("push {r7, r0-r2}").unwrap(), [0, 0b1000_0111]);
/// let Push(list) = Push::decode(&[0, 0b1000_0111])?;
/// assert_eq!(Push(list).to_string(), "push {r0-r2, r7}");
/// assert_eq!(list.iter().last(), Some(Reg(7)));
/// assert_eq!(RegisterList::<_, u8>::new([Reg(1), Reg(3)])?.bits(), 0b1010);
/// assert!(RegisterList::<_, u8>::new([Reg(8)]).is_err());
/// # Ok::<(), opcodec::Error>(())
/// ```
pub struct RegisterList<R, N = u16>(u64, PhantomData<fn() -> (R, N)>);

impl<R: BitField, N: Integer> RegisterList<R, N> {
    /// The list of these registers, in any order.
    ///
    /// # Errors
    ///
    /// If `N` has no bit for one.
    pub fn new(registers: impl IntoIterator<Item = R>) -> Result<Self, Error> {
        let add = |bits: u64, register: R| match register.to_bits(64)? {
            number if number < N::BITS.min(64).into() => Ok(bits | 1 << number),
            _ => Err(NO_BIT),
        };
        registers.into_iter().try_fold(0, add).and_then(Self::checked)
    }

    /// The bits as they are stored.
    pub fn bits(self) -> u64 {
        self.0
    }

    /// The registers, from the lowest number up.
    pub fn iter(self) -> impl Iterator<Item = R> {
        numbers(self.0).filter_map(|number| R::from_bits(number, 64).ok())
    }

    fn checked(bits: u64) -> Result<Self, Error> {
        const { assert!(!N::SIGNED && N::BITS <= 64, "store a `RegisterList` as `u8` to `u64`") };
        numbers(bits).try_for_each(|number| R::from_bits(number, 64).map(drop))?;
        Ok(Self(bits, PhantomData))
    }
}

fn numbers(mut bits: u64) -> impl ExactSizeIterator<Item = u64> {
    (0..bits.count_ones()).map(move |_| {
        let lowest = bits.trailing_zeros();
        bits &= bits - 1;
        lowest.into()
    })
}

impl<R: BitField, N: Integer> BitField for RegisterList<R, N> {
    const MOST_BITS: u32 = N::BITS;

    #[inline]
    fn from_bits(bits: u64, _: u32) -> Result<Self, Error> {
        Self::checked(bits)
    }

    #[inline]
    fn to_bits(&self, width: u32) -> Result<u64, Error> {
        if self.0 & !low_mask(width) == 0 { Ok(self.0) } else { Err(NO_BIT) }
    }
}

impl<'a, R: BitField + Value, N: Integer, S: Stream, C> Operand<'a, S, C> for RegisterList<R, N> {
    #[inline]
    fn decode(reader: &mut Reader<'a, S>, _: &C) -> Result<Self, Error> {
        Self::checked(reader.read(N::BITS)?)
    }

    #[inline]
    fn encode(&self, writer: &mut Writer<'_, S>, _: &C) -> Result<(), Error> {
        writer.write(self.0, N::BITS)
    }
}

/// The registers alone, as a list that a visitor can see.
struct Registers<R>(u64, PhantomData<R>);

impl<R: BitField + Value> Value for Registers<R> {
    const KIND: Kind = Kind::List(&R::KIND);

    fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
        #[allow(clippy::expect_used, reason = "each bit was checked when the list was made")]
        let register = |number| R::from_bits(number, 64).expect("the register exists");
        visitor.list::<R>(numbers(self.0).map(register))
    }
}

impl<R: BitField + Value, N: Integer> RegisterList<R, N> {
    const FIELDS: &'static [Field] =
        &[Field::__new("0", "", Registers::<R>::KIND, None).__spelled(Spelling::Ranges)];
    const VARIANTS: &'static [Variant] = &[Variant::__new("RegisterList", "", Self::FIELDS, &[])
        .__template(&[Piece::Text("{"), Piece::Field(0), Piece::Text("}")])];
    const CODING: &'static str = match N::BITS {
        8 => "RegisterList<u8>",
        16 => "RegisterList<u16>",
        32 => "RegisterList<u32>",
        _ => "RegisterList<u64>",
    };
    const SCHEMA: &'static Schema = &Schema::__new(
        "RegisterList",
        "Registers, stored as a bit for each one's number.",
        Class::Group { prefix: "" },
        Self::VARIANTS,
        false,
        false,
    )
    .__stored(Tag::Codec(Coding::Custom(Self::CODING)), None);
}

impl<R: BitField + Value, N: Integer> Value for RegisterList<R, N> {
    const KIND: Kind = Kind::Derived(Self::SCHEMA);

    fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
        let field = field_at(variant_at(Self::SCHEMA, 0), 0);
        visitor.enter(Self::SCHEMA, 0)?;
        visitor.field(field, &Registers::<R>(self.0, PhantomData))?;
        visitor.leave(Self::SCHEMA)
    }
}

impl<R, N> Reborrow for RegisterList<R, N>
where
    R: BitField + 'static + for<'x> Reborrow<At<'x> = R>,
    N: Integer + 'static,
{
    type At<'x> = Self;

    fn __rebuild(stored: &mut Stored<'_>) -> Option<Self> {
        stored.unsigned()?;
        let mut bits = 0;
        for _ in 0..stored.unsigned()? {
            bits |= Self::new([R::__rebuild(stored)?]).ok()?.0;
        }
        Self::checked(bits).ok()
    }
}

impl<R, N> Clone for RegisterList<R, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R, N> Copy for RegisterList<R, N> {}

impl<R, N> PartialEq for RegisterList<R, N> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<R, N> Eq for RegisterList<R, N> {}

impl<R, N> core::hash::Hash for RegisterList<R, N> {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<R: BitField + fmt::Debug, N: Integer> fmt::Debug for RegisterList<R, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
