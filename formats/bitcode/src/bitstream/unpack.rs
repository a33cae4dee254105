//! From a record's bits to 64-bit words.
//!
//! Single reads do not check for the end of the input. Counts do, and so does the whole record.

use opcodec::{Bits, Error, ErrorKind, Reader};

use super::abbrev::{CHAR6, Ending, MALFORMED, Plan, Step};
use crate::error::invalid;

/// Literals and zero-width elements take no bits, so only this bounds the work that they ask for.
const WEIGHTLESS_PER_BIT: u64 = 16;

/// The buffer for one record, which is used again for the next.
#[derive(Debug, Clone)]
pub(super) struct Unpacked {
    /// Its length is its capacity.
    pub(super) words: Vec<u64>,
    weightless_left: u64,
}

/// How much of the buffer a record fills.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) operands_end: usize,
    pub(super) end: usize,
}

impl Unpacked {
    pub(super) fn new(stream: &[u8]) -> Self {
        let weightless_left = (stream.len() as u64).saturating_mul(8 * WEIGHTLESS_PER_BIT);
        Self { words: Vec::new(), weightless_left }
    }

    #[inline(always)]
    fn room(&mut self, start: usize, count: usize) -> &mut [u64] {
        if self.words.len() < start + count {
            self.grow(start + count);
        }
        &mut self.words[start..start + count]
    }

    #[cold]
    fn grow(&mut self, length: usize) {
        self.words.resize(length, 0);
    }

    #[inline(always)]
    fn spend(&mut self, weightless: u64) -> Result<(), Error> {
        let reason = "operands that take no bits are past the limit of 16 for each bit of input";
        let left = self.weightless_left.checked_sub(weightless);
        self.weightless_left = left.ok_or_else(|| invalid(reason))?;
        Ok(())
    }
}

pub(super) struct Unpacker<'a> {
    /// It stays at the start of the stream.
    stream: Reader<'a, Bits>,
    position: u64,
}

impl<'a> Unpacker<'a> {
    #[inline(always)]
    pub(super) fn new(stream: &'a [u8], position: u64) -> Self {
        Self { stream: Reader::new(stream), position }
    }

    /// A reader that checks, from here on.
    #[inline(always)]
    pub(super) fn checked(&self) -> Result<Reader<'a, Bits>, Error> {
        let mut reader = self.stream;
        reader.skip(self.position).map(|()| reader)
    }

    #[inline(always)]
    pub(super) fn scalar(&mut self, step: &Step) -> Result<u64, Error> {
        let (payload, more) = (u64::from(step.payload), u64::from(step.more));
        let mut window = self.stream.peek_bits(self.position);
        let mut value = window & payload | step.literal;
        let mut used = step.width;
        let mut shift = 0;
        while window & more != 0 {
            used += step.width;
            if used > 56 {
                let (value, end) = long_vbr(self.checked()?, step.width)?;
                self.position = end;
                return Ok(value);
            }
            window >>= step.width;
            shift += step.width - 1;
            value |= (window & payload) << shift;
        }
        self.position += u64::from(used);
        Ok(value)
    }

    /// Reads a count of things that take `width` bits or more. One that takes none counts as a bit.
    #[inline(always)]
    fn count(&mut self, width: u32) -> Result<usize, Error> {
        let count = self.scalar(&Step::VBR6)?;
        let remaining = self.checked()?.remaining();
        match usize::try_from(count) {
            Ok(fits) if count.saturating_mul(width.max(1).into()) <= remaining => Ok(fits),
            _ => Err(ErrorKind::CountTooLarge { count }.into()),
        }
    }

    #[inline(always)]
    pub(super) fn unabbreviated(&mut self, out: &mut Unpacked) -> Result<Extent, Error> {
        let code = self.scalar(&Step::VBR6)?;
        let end = 1 + self.count(6)?;
        let words = out.room(0, end);
        words[0] = code;
        for word in &mut words[1..] {
            *word = self.scalar(&Step::VBR6)?;
        }
        Ok(Extent { operands_end: end, end })
    }

    #[inline(always)]
    pub(super) fn abbreviated(&mut self, plan: &Plan, out: &mut Unpacked) -> Result<Extent, Error> {
        out.spend(plan.weightless)?;
        let scalars = plan.scalars.len();
        let words = out.room(0, scalars);
        for (word, step) in words.iter_mut().zip(&plan.scalars) {
            *word = self.scalar(step)?;
        }
        if plan.has_char6_scalar {
            let characters = words.iter_mut().zip(&plan.scalars).filter(|(_, step)| step.is_char6);
            characters.for_each(|(word, _)| *word = char6(*word));
        }
        match &plan.ending {
            Ending::Nothing => Ok(Extent { operands_end: scalars, end: scalars }),
            Ending::Array(element) => {
                let end = scalars + self.array(element, scalars, out)?;
                Ok(Extent { operands_end: end, end })
            }
            Ending::Blob => Ok(Extent { operands_end: scalars, end: self.blob(scalars, out)? }),
            Ending::Malformed => Err(invalid(MALFORMED)),
        }
    }

    #[inline(always)]
    fn array(&mut self, element: &Step, start: usize, out: &mut Unpacked) -> Result<usize, Error> {
        let count = self.count(element.width)?;
        if element.width == 0 {
            out.spend(count as u64)?;
        }
        let words = out.room(start, count);
        for word in words.iter_mut() {
            *word = self.scalar(element)?;
        }
        if element.is_char6 {
            words.iter_mut().for_each(|word| *word = char6(*word));
        }
        Ok(count)
    }

    #[inline(always)]
    fn blob(&mut self, start: usize, out: &mut Unpacked) -> Result<usize, Error> {
        let length = self.count(8)?;
        let mut reader = self.checked()?;
        reader.align(32)?;
        let bytes = reader.read_bytes(length as u64)?;
        reader.align(32)?;
        self.position = reader.position();
        let words = out.room(start, 1 + length.div_ceil(8));
        words[0] = length as u64;
        bytemuck::cast_slice_mut(&mut words[1..])[..length].copy_from_slice(bytes);
        Ok(start + words.len())
    }
}

#[inline(always)]
pub(super) fn char6(index: u64) -> u64 {
    CHAR6[index as usize % CHAR6.len()].into()
}

/// A number that one load does not hold, and the position after it.
#[inline(never)]
fn long_vbr(mut reader: Reader<'_, Bits>, width: u32) -> Result<(u64, u64), Error> {
    Ok((reader.read_vbr(width)?, reader.position()))
}
