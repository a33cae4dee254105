//! An instruction as the operand of another.

use crate::error::Error;
use crate::operand::Codec;
use crate::set::{Instruction, StreamOf};
use crate::stream::{Reader, Writer};

/// An instruction of another set. The outer instruction passes on its effect on the context.
pub enum Nested {}

impl<'a, I: Instruction<'a>> Codec<'a, I, StreamOf<'a, I>, I::Context> for Nested {
    #[inline]
    fn decode(reader: &mut Reader<'a, StreamOf<'a, I>>, cx: &I::Context) -> Result<I, Error> {
        I::__decode_in(reader, cx)
    }

    #[inline]
    fn encode(
        value: &I,
        writer: &mut Writer<'_, StreamOf<'a, I>>,
        cx: &I::Context,
    ) -> Result<(), Error> {
        value.encode_to(writer, cx)
    }
}
