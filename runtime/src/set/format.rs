//! Where an instruction's opcode and length are.

use core::marker::PhantomData;

use crate::error::{Error, ErrorKind};
use crate::operand::IntCodec;
use crate::schema::{Coding, Framing};
use crate::stream::{
    Bits, ByteOrder, Bytes, Reader, Stream, Words16, Words32, Words64, Writer, low_mask,
};

/// How an instruction is framed.
///
/// | Format | Layout |
/// |---|---|
/// | [`Bytes`], [`Words16`], [`Words32`], [`Words64`] | one unit of opcode, then the operands |
/// | [`Tagged<S, N>`] | an opcode in any [`IntCodec`], then the operands |
/// | [`Prefixed`](crate::Prefixed) | a byte of opcode, which after a prefix goes on with a number |
/// | [`LengthAndOpcode<S, BITS>`] | length and opcode share the first unit |
/// | [`ToEnd<F>`] | the header of `F`, then operands up to the end of the reader |
///
/// A format of your own: a byte of opcode, then a byte that counts the operands' bytes.
///
/// ```
/// use opcodec::{Bytes, Error, Format, Framing, Header, Instruction, Reader, Writer};
///
/// struct Tlv;
///
/// impl Format for Tlv {
///     type Stream = Bytes;
///     const OPCODE_BITS: u32 = 8;
///     const FRAMING: Framing = Framing::Stated;
///
///     fn read_header(reader: &mut Reader<'_, Bytes>) -> Result<Header, Error> {
///         let opcode = reader.read(8)?;
///         Ok(Header::with_length(opcode, reader.read(8)? + 2))
///     }
///
///     fn write_header(writer: &mut Writer<'_, Bytes>, opcode: u64) -> Result<(), Error> {
///         writer.write(opcode, 8)?;
///         writer.write(0, 8)
///     }
///
///     fn patch_header(writer: &mut Writer<'_, Bytes>, start: u64, _: u64) -> Result<(), Error> {
///         writer.patch(start + 1, writer.position() - start - 2, 8)
///     }
/// }
///
/// #[derive(Instruction)]
/// #[op(format = Tlv)]
/// enum Op { Ping, Pong(u16, Option<u8>) }
///
/// assert_eq!(Op::encode_all(&[Op::Pong(5, None), Op::Ping])?, [1, 2, 5, 0, 0, 0]);
/// # Ok::<(), Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a format",
    note = "use `Bytes`, `Words32`, `Tagged<Bits, Fixed<4>>` or another, or implement `Format`"
)]
pub trait Format: 'static {
    /// The units that instructions are made of.
    type Stream: Stream;

    /// The width of the largest opcode. A set with a larger one does not compile.
    const OPCODE_BITS: u32;

    /// What tells where an instruction ends.
    const FRAMING: Framing = Framing::Operands;

    #[doc(hidden)]
    const __OPCODE: Option<Coding> = None;

    /// Reads what stands before the operands.
    ///
    /// # Errors
    ///
    /// If the input ends, or is no header.
    fn read_header(reader: &mut Reader<'_, Self::Stream>) -> Result<Header, Error>;

    /// Writes what stands before the operands, leaving room for the length if there is one.
    ///
    /// # Errors
    ///
    /// If the opcode does not fit.
    fn write_header(writer: &mut Writer<'_, Self::Stream>, opcode: u64) -> Result<(), Error>;

    /// Completes the header at `start`, now that the operands are written.
    ///
    /// # Errors
    ///
    /// If the length does not fit.
    #[inline]
    fn patch_header(
        writer: &mut Writer<'_, Self::Stream>,
        start: u64,
        opcode: u64,
    ) -> Result<(), Error> {
        let _ = (writer, start, opcode);
        Ok(())
    }
}

/// What a [`Format`] finds before the operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Header {
    pub(crate) opcode: u64,
    pub(crate) length: u64,
}

impl Header {
    /// The header of a format that states no length.
    #[inline]
    pub const fn new(opcode: u64) -> Self {
        Self::with_length(opcode, 0)
    }

    /// The header of an instruction that takes `length` units in all, the header's own included.
    #[inline]
    pub const fn with_length(opcode: u64, length: u64) -> Self {
        Self { opcode, length }
    }
}

macro_rules! one_unit_formats {
    ($($stream:ident)*) => {$(
        impl<O: ByteOrder> Format for $stream<O> {
            type Stream = Self;
            const OPCODE_BITS: u32 = Self::UNIT_BITS;
            const __OPCODE: Option<Coding> = Some(Coding::Fixed { bits: Self::UNIT_BITS });

            #[inline]
            fn read_header(reader: &mut Reader<'_, Self>) -> Result<Header, Error> {
                reader.read(Self::UNIT_BITS).map(Header::new)
            }

            #[inline]
            fn write_header(writer: &mut Writer<'_, Self>, opcode: u64) -> Result<(), Error> {
                writer.write(opcode, Self::UNIT_BITS)
            }
        }
    )*};
}

one_unit_formats!(Bytes Words16 Words32 Words64);

/// One bit of opcode. It is for sets whose patterns say where their bits are.
impl Format for Bits {
    type Stream = Self;
    const OPCODE_BITS: u32 = 1;
    const __OPCODE: Option<Coding> = Some(Coding::Fixed { bits: 1 });

    #[inline]
    fn read_header(reader: &mut Reader<'_, Self>) -> Result<Header, Error> {
        reader.read(1).map(Header::new)
    }

    #[inline]
    fn write_header(writer: &mut Writer<'_, Self>, opcode: u64) -> Result<(), Error> {
        writer.write(opcode, 1)
    }
}

/// An opcode in the codec `N`, then the operands, on the stream `S`.
///
/// ```
/// use opcodec::{Bytes, Instruction, Tagged, Uleb};
///
/// #[derive(Instruction)]
/// #[op(format = Tagged<Bytes, Uleb>)]
/// enum Simd { #[op(code = 174)] I32x4Add }
///
/// assert_eq!(Simd::encode_all(&[Simd::I32x4Add])?, [0xae, 0x01]);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Tagged<S, N>(PhantomData<(S, N)>);

impl<S: Stream, N: IntCodec + 'static> Format for Tagged<S, N> {
    type Stream = S;
    const OPCODE_BITS: u32 = N::BITS;
    const __OPCODE: Option<Coding> = N::__CODING;

    #[inline]
    fn read_header(reader: &mut Reader<'_, S>) -> Result<Header, Error> {
        N::read(reader).map(Header::new)
    }

    #[inline]
    fn write_header(writer: &mut Writer<'_, S>, opcode: u64) -> Result<(), Error> {
        N::write(writer, &opcode)
    }
}

/// One unit with the opcode in its low `OPCODE_BITS` bits, and above them the instruction's length
/// in units, that one included.
///
/// ```
/// use opcodec::{Instruction, LengthAndOpcode, Words16};
///
/// #[derive(Instruction)]
/// #[op(format = LengthAndOpcode<Words16, 8>)]
/// enum Op { Nop, Wait(Option<u16>) }
///
/// assert_eq!(Op::encode_all(&[Op::Wait(Some(9)), Op::Wait(None)])?, [1, 2, 9, 0, 1, 1]);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct LengthAndOpcode<S, const OPCODE_BITS: u32>(PhantomData<S>);

impl<S: Stream, const OPCODE_BITS: u32> Format for LengthAndOpcode<S, OPCODE_BITS> {
    type Stream = S;
    const OPCODE_BITS: u32 = {
        assert!(OPCODE_BITS < S::UNIT_BITS, "the opcode leaves no bits of the unit for the length");
        OPCODE_BITS
    };
    const FRAMING: Framing = Framing::Stated;
    const __OPCODE: Option<Coding> = Some(Coding::Fixed { bits: OPCODE_BITS });

    #[inline]
    fn read_header(reader: &mut Reader<'_, S>) -> Result<Header, Error> {
        let unit = reader.read(S::UNIT_BITS)?;
        Ok(Header::with_length(unit & low_mask(OPCODE_BITS), unit >> OPCODE_BITS))
    }

    #[inline]
    fn write_header(writer: &mut Writer<'_, S>, opcode: u64) -> Result<(), Error> {
        writer.write(opcode, OPCODE_BITS)
    }

    #[inline]
    fn patch_header(writer: &mut Writer<'_, S>, start: u64, opcode: u64) -> Result<(), Error> {
        let length = writer.position() - start;
        let limit = low_mask(S::UNIT_BITS - OPCODE_BITS);
        if length > limit {
            return Err(ErrorKind::TooLong { length, limit }.into());
        }
        writer.patch(start, length << OPCODE_BITS | opcode, S::UNIT_BITS)
    }
}

/// The header of `F`, then operands up to the end of the reader.
///
/// It suits a set that is nested at the end of another instruction, and records that something
/// else delimits.
///
/// ```
/// use opcodec::{Bytes, Instruction, List, ToEnd};
///
/// #[derive(Debug, PartialEq, Instruction)]
/// #[op(format = ToEnd<Bytes>)]
/// enum Packet<'a> { Hello, Data(List<'a, u8>) }
///
/// assert_eq!(Packet::decode(&[1, 8, 9])?, Packet::Data(List::new(&[8, 9])));
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct ToEnd<F>(PhantomData<F>);

impl<F: Format> Format for ToEnd<F> {
    type Stream = F::Stream;
    const OPCODE_BITS: u32 = {
        assert!(
            !matches!(F::FRAMING, Framing::Stated),
            "this format states a length already; use it without `ToEnd`"
        );
        F::OPCODE_BITS
    };
    const FRAMING: Framing = Framing::Rest;
    const __OPCODE: Option<Coding> = F::__OPCODE;

    #[inline]
    fn read_header(reader: &mut Reader<'_, F::Stream>) -> Result<Header, Error> {
        F::read_header(reader)
    }

    #[inline]
    fn write_header(writer: &mut Writer<'_, F::Stream>, opcode: u64) -> Result<(), Error> {
        F::write_header(writer, opcode)
    }

    #[inline]
    fn patch_header(
        writer: &mut Writer<'_, F::Stream>,
        start: u64,
        opcode: u64,
    ) -> Result<(), Error> {
        F::patch_header(writer, start, opcode)
    }
}
