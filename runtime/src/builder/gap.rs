//! The gap before an aligned instruction, which must never become other code.

use super::Builder;
use crate::error::Error;
use crate::set::{Instruction, InstructionSet, StreamOfSet};
use crate::stream::Buffer;

const COULD_RUN: Error = Error::invalid(
    "the gap that aligns it could run as code; name the instruction that fills gaps, as in \
     `#[op(fill = Self::Nop)]` on the set",
);
const SWALLOWS: Error = Error::invalid(
    "the zeros that align it would start an instruction that swallows it; name the instruction \
     that fills gaps, as in `#[op(fill = Self::Nop)]` on the set",
);
const UNEVEN: Error =
    Error::invalid("the gap that aligns it is no whole number of the set's `fill` instructions");

impl<I: InstructionSet> Builder<I> {
    /// Goes on to a multiple of `units`, even on an error. `can_run` says whether control can get here.
    pub(super) fn fill_gap(
        units: u64,
        can_run: bool,
        buffer: &mut Buffer<StreamOfSet<I>>,
        context: &mut I::Start,
    ) -> Result<(), Error> {
        let start = buffer.position();
        let end = start.next_multiple_of(units);
        if let Some(filler) = I::Op::__filler() {
            let filled = Self::repeat(&filler, end, buffer, context);
            return filled.and(buffer.append_zeros(end - buffer.position()));
        }
        buffer.append_zeros(end - start)?;
        if start < end && can_run {
            return Err(COULD_RUN);
        }
        // A decoder meets these zeros though control does not.
        let mut gap = buffer.reader();
        gap.skip(start)?;
        while !gap.is_empty() {
            match I::Op::decode_from(&mut gap, context) {
                Ok(_) => {}
                Err(error) if error.is_incomplete() => return Err(SWALLOWS),
                Err(_) => break,
            }
        }
        Ok(())
    }

    fn repeat(
        filler: &I::Op<'_>,
        end: u64,
        buffer: &mut Buffer<StreamOfSet<I>>,
        context: &mut I::Start,
    ) -> Result<(), Error> {
        while let start = buffer.position()
            && start < end
        {
            buffer.append(|writer| {
                filler.encode_to(writer, context)?;
                if (start + 1..=end).contains(&writer.position()) { Ok(()) } else { Err(UNEVEN) }
            })?;
            filler.update(context);
        }
        Ok(())
    }
}
