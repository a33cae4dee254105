//! Opcodes of one byte, some of which are a prefix to a second number.

use core::marker::PhantomData;

use super::{Format, Header};
use crate::error::{Error, ErrorKind};
use crate::operand::IntCodec;
use crate::stream::{Reader, Stream, Writer, low_mask};

/// A byte of opcode, then the operands. After a byte from `FIRST` to `LAST` the opcode goes on with a
/// number in the codec `N`.
///
/// Such a variant's `code` is the prefix and then the number in as few whole bytes as hold it:
/// `0xfd_0c`, `0xfd_0100`. Unlike `nested` sets, all are variants of one enum, with
/// a name and methods each.
///
/// ```
/// use opcodec::{Bytes, Instruction, Prefixed, Uleb};
///
/// #[derive(Debug, PartialEq, Instruction)]
/// #[op(format = Prefixed<Bytes, 0xfc, 0xfd, Uleb>)]
/// enum Op { Nop, #[op(code = 0xfc_0a)] Copy, Fill(u8), #[op(code = 0xfd_ae)] AddLanes }
///
/// let bytes = Op::encode_all([Op::Nop, Op::Fill(7), Op::AddLanes])?;
/// assert_eq!(bytes, [0, 0xfc, 0x0b, 7, 0xfd, 0xae, 0x01]);
/// assert_eq!(Op::decode(&[0xfc, 0x8a, 0x00])?, Op::Copy);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Prefixed<S, const FIRST: u8, const LAST: u8, N = u8>(PhantomData<(S, N)>);

impl<S, const FIRST: u8, const LAST: u8, N> Prefixed<S, FIRST, LAST, N> {
    #[inline(always)]
    fn is_prefix(byte: u64) -> bool {
        (FIRST.into()..=LAST.into()).contains(&byte)
    }
}

/// The bits of the fewest whole bytes that hold `number`.
#[inline(always)]
fn whole_bytes(number: u64) -> u32 {
    ((number | 1).ilog2() + 1).next_multiple_of(8)
}

impl<S: Stream, const FIRST: u8, const LAST: u8, N: IntCodec + 'static> Format
    for Prefixed<S, FIRST, LAST, N>
{
    type Stream = S;
    const OPCODE_BITS: u32 = {
        assert!(0 < FIRST && FIRST <= LAST, "prefixes go from `FIRST` up to `LAST`, and none is 0");
        8 + if N::BITS < u32::BITS { N::BITS.next_multiple_of(8) } else { u32::BITS }
    };

    #[inline(always)]
    fn read_header(reader: &mut Reader<'_, S>) -> Result<Header, Error> {
        let byte = reader.read(8)?;
        if !Self::is_prefix(byte) {
            return Ok(Header::new(byte));
        }
        core::hint::cold_path();
        let number = N::read::<u32, S>(reader)?.into();
        Ok(Header::new(byte << whole_bytes(number) | number))
    }

    #[inline(always)]
    fn write_header(writer: &mut Writer<'_, S>, opcode: u64) -> Result<(), Error> {
        if opcode <= 0xff && !Self::is_prefix(opcode) {
            return writer.write(opcode, 8);
        }
        let shift = whole_bytes(opcode) - 8;
        let (prefix, number) = (opcode >> shift, opcode & low_mask(shift));
        if !Self::is_prefix(prefix) || whole_bytes(number) != shift || shift > u32::BITS {
            let reason = "is no opcode, which is a byte, or a prefix and a number";
            return Err(ErrorKind::InvalidValue { value: opcode, reason }.into());
        }
        writer.write(prefix, 8)?;
        N::write(writer, &number)
    }
}
