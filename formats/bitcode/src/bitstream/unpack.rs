//! From any record's bits to 64-bit words, with every check.

use opcodec::{Bits, Error, ErrorKind, Reader};

use super::abbrev::{Ending, MALFORMED, Plan, Step, char6};
use crate::error::invalid;

/// Literals and zero-width elements are weightless: they take no bits. Without this limit, a small
/// file could ask for any amount of work.
const WEIGHTLESS_PER_BIT: u64 = 16;

/// The buffer for one record, which is used again for the next.
#[derive(Debug)]
pub(super) struct Unpacked {
    /// It never shrinks, so only the first `end` words belong to the record.
    pub(super) words: Vec<u64>,
    /// The index of a blob's length, or else `end`.
    pub(super) operands_end: usize,
    /// How many words the record fills: its code, its operands, and a blob's length and bytes.
    pub(super) end: usize,
    pub(super) weightless_left: u64,
}

/// A clone reads on from the next record, so it needs no copy of the last, which can be a large blob.
impl Clone for Unpacked {
    fn clone(&self) -> Self {
        Self { weightless_left: self.weightless_left, ..Self::new(&[]) }
    }
}

impl Unpacked {
    pub(super) fn new(stream: &[u8]) -> Self {
        let weightless_left = (stream.len() as u64).saturating_mul(8 * WEIGHTLESS_PER_BIT);
        Self { words: Vec::new(), operands_end: 0, end: 0, weightless_left }
    }

    /// Reads what follows the abbreviation id. With no plan, the record is unabbreviated.
    pub(super) fn read(
        &mut self,
        reader: &mut Reader<'_, Bits>,
        plan: Option<&Plan>,
    ) -> Result<(), Error> {
        let (scalars, ending, weightless) = match plan {
            Some(plan) => (&plan.scalars[..], plan.ending, plan.weightless),
            None => (&[Step::VBR6][..], Ending::Array(Step::VBR6), 0),
        };
        self.spend(weightless)?;
        for (word, step) in self.room(0, scalars.len()).iter_mut().zip(scalars) {
            *word = scalar(reader, step)?;
        }
        let start = scalars.len();
        self.end = match ending {
            Ending::Nothing => start,
            Ending::Array(element) => {
                let count = count(reader, element.width)?;
                self.spend(if element.width == 0 { count as u64 } else { 0 })?;
                for word in self.room(start, count) {
                    *word = scalar(reader, &element)?;
                }
                start + count
            }
            Ending::Blob => start + self.blob(reader, start)?,
            Ending::Malformed => return Err(invalid(MALFORMED)),
        };
        self.operands_end = if matches!(ending, Ending::Blob) { start } else { self.end };
        Ok(())
    }

    fn blob(&mut self, reader: &mut Reader<'_, Bits>, start: usize) -> Result<usize, Error> {
        let length = count(reader, 8)?;
        reader.align(32)?;
        let bytes = reader.read_bytes(length as u64)?;
        reader.align(32)?;
        let words = self.room(start, 1 + length.div_ceil(8));
        words[0] = length as u64;
        bytemuck::cast_slice_mut(&mut words[1..])[..length].copy_from_slice(bytes);
        Ok(words.len())
    }

    fn room(&mut self, start: usize, count: usize) -> &mut [u64] {
        if self.words.len() < start + count {
            self.words.resize(start + count, 0);
        }
        &mut self.words[start..start + count]
    }

    fn spend(&mut self, weightless: u64) -> Result<(), Error> {
        let reason = "operands that take no bits are past the limit of 16 for each bit of input";
        let left = self.weightless_left.checked_sub(weightless);
        self.weightless_left = left.ok_or_else(|| invalid(reason))?;
        Ok(())
    }
}

#[inline]
pub(super) fn scalar(reader: &mut Reader<'_, Bits>, step: &Step) -> Result<u64, Error> {
    match step {
        Step { width: 0, .. } => Ok(step.literal),
        Step { is_char6: true, .. } => reader.read(6).map(char6),
        Step { more: 0, .. } => reader.read(step.width),
        _ => reader.read_vbr(step.width),
    }
}

/// Reads a count of things that take `width` bits or more. One that takes none counts as a bit.
fn count(reader: &mut Reader<'_, Bits>, width: u32) -> Result<usize, Error> {
    let count = reader.read_vbr(6)?;
    match usize::try_from(count) {
        Ok(fits) if count.saturating_mul(width.max(1).into()) <= reader.remaining() => Ok(fits),
        _ => Err(ErrorKind::CountTooLarge { count }.into()),
    }
}
