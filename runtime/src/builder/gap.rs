//! The gap before an aligned instruction, which must never become other code.

use super::items::Output;
use crate::error::Error;
use crate::set::{Instruction, InstructionSet};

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

impl<I: InstructionSet> Output<I> {
    /// Goes on to a multiple of `units`, even on an error.
    pub(crate) fn fill_gap(&mut self, units: u64) -> Result<(), Error> {
        let start = self.buffer.position();
        let end = start.next_multiple_of(units);
        if let Some(filler) = I::Op::__filler() {
            let filled = self.repeat(&filler, end);
            return filled.and(self.buffer.append_zeros(end - self.buffer.position()));
        }
        self.buffer.append_zeros(end - start)?;
        if start < end && self.can_run {
            return Err(COULD_RUN);
        }
        // A decoder meets these zeros though control does not.
        let mut gap = self.buffer.since(start);
        while !gap.is_empty() {
            match I::Op::decode_from(&mut gap, &mut self.context) {
                Ok(_) => {}
                Err(error) if error.is_incomplete() => return Err(SWALLOWS),
                Err(_) => break,
            }
        }
        Ok(())
    }

    fn repeat(&mut self, filler: &I::Op<'_>, end: u64) -> Result<(), Error> {
        while let start = self.buffer.position()
            && start < end
        {
            self.buffer.append(|writer| {
                filler.encode_to(writer, &self.context)?;
                if (start + 1..=end).contains(&writer.position()) { Ok(()) } else { Err(UNEVEN) }
            })?;
            filler.update(&mut self.context);
        }
        Ok(())
    }
}
