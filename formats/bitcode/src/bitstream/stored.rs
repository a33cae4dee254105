//! Entries whose bits are not those that a writer would choose: padded VBRs, and set bits in padding.

use opcodec::{Bits, Buffer, Reader};

use super::abbrev::Step;
use super::pack::{Counter, Sink, Values, pack, pack_header, put_chunks};
use super::scopes::Scopes;
use super::writer::{Attempt, splice};
use super::{Abbrev, Choice, END_BLOCK, Entry, Writer};
use crate::Error;
use crate::error::invalid;

/// What an entry says, whichever bits it is stored as.
#[derive(Clone, Copy)]
pub(crate) enum Meaning<'v> {
    Enter { id: u32, width: u32 },
    End { lengths: Option<(u64, u32)> },
    Define(&'v Abbrev),
    Record { id: u32, values: Values<'v> },
}

/// The bits of one entry, lowest first.
pub(crate) struct StoredBits {
    pub(crate) count: u64,
    pub(crate) bytes: Vec<u8>,
}

/// Reads what another sink would write, and fails unless it means the same.
struct Comparer<'b> {
    bits: Reader<'b, Bits>,
    is_identical: bool,
}

fn require(is_same: bool) -> Attempt {
    if is_same { Ok(()) } else { Err(invalid("the bits mean something else")) }
}

impl Sink for Comparer<'_> {
    fn put(&mut self, value: u64, width: u32) -> Attempt {
        require(self.bits.read(width)? == value)
    }

    fn blob(&mut self, bytes: &[u8]) -> Attempt {
        self.align()?;
        require(self.bits.read_bytes(bytes.len() as u64)? == bytes)?;
        self.align()
    }

    fn align(&mut self) -> Attempt {
        let padding = self.bits.position().wrapping_neg() % 32;
        self.is_identical &= self.bits.read(padding as u32)? == 0;
        Ok(())
    }

    fn scalar(&mut self, step: &Step, value: u64) -> Attempt {
        if step.more == 0 {
            return put_chunks(self, step, value);
        }
        let mut shortest = Counter(self.bits.position());
        shortest.scalar(step, value)?;
        require(self.bits.read_vbr(step.width)? == value)?;
        self.is_identical &= self.bits.position() == shortest.0;
        Ok(())
    }
}

impl Comparer<'_> {
    fn entry(&mut self, meaning: Meaning<'_>, id_width: u32, scopes: &Scopes) -> Attempt {
        match meaning {
            Meaning::Enter { id, width } => {
                pack_header(self, id_width, id, width).and_then(|()| self.bits.skip(32))
            }
            Meaning::End { .. } => self.put(END_BLOCK, id_width).and_then(|()| self.align()),
            Meaning::Define(abbrev) => abbrev.pack(self, id_width),
            Meaning::Record { id, values } => {
                self.put(id.into(), id_width).and_then(|()| pack(self, scopes.plan(id)?, values))
            }
        }
    }
}

/// `count` bits of `source`, after `phase` zeros.
fn shifted(phase: u64, source: Reader<'_, Bits>, count: u64) -> Attempt<Buffer<Bits>> {
    let mut buffer = Buffer::new();
    buffer.append(|writer| writer.write(0, phase as u32))?;
    splice(&mut buffer, { source }.split(count)?).map(|()| buffer)
}

impl Entry<'_> {
    /// The entry's bits, unless writing its values would give the same ones.
    pub(crate) fn unusual_bits(&self) -> Option<StoredBits> {
        let (bits, scopes) = (self.reader().ok()?, &self.cursor().scopes);
        let (meaning, id_width) = match self {
            Self::Enter(block) => {
                (Meaning::Enter { id: block.id, width: block.abbrev_width }, scopes.outer_width())
            }
            Self::End(block) => (Meaning::End { lengths: None }, block.abbrev_width),
            Self::Define(definition) => (Meaning::Define(definition.abbrev), scopes.width()),
            Self::Record(record) => {
                (Meaning::Record { id: record.abbrev_id, values: record.values() }, scopes.width())
            }
        };
        let mut comparer = Comparer { bits, is_identical: true };
        if comparer.entry(meaning, id_width, scopes).is_err() || comparer.is_identical {
            return None;
        }
        let count = bits.remaining();
        Some(StoredBits { count, bytes: shifted(0, bits, count).ok()?.into_bytes() })
    }
}

impl Writer {
    /// Writes an entry as `stored` if those bits have its `meaning` here, and else as usual.
    #[inline]
    pub(crate) fn write_stored(
        &mut self,
        meaning: Meaning<'_>,
        stored: Option<StoredBits>,
    ) -> Result<(), Error> {
        // Padding depends on how far into a 32-bit word the entry starts.
        let phase = self.bit_position() % 32;
        let placed = stored.and_then(|it| shifted(phase, Reader::new(&it.bytes), it.count).ok());
        let bits = placed.as_ref().and_then(|placed| {
            let mut bits = placed.reader();
            bits.skip(phase).ok()?;
            let mut comparer = Comparer { bits, is_identical: true };
            comparer.entry(meaning, self.scopes.width(), &self.scopes).ok()?;
            comparer.bits.is_empty().then_some(bits)
        });
        let written = match meaning {
            Meaning::Enter { id, width } => self.enter_as(id, width, bits),
            Meaning::End { lengths } => self.end_as(lengths, bits),
            Meaning::Define(abbrev) => self.define_as(abbrev, bits).map(drop),
            Meaning::Record { id, values: values @ Values { code, operands, blob } } => {
                return match bits.filter(|_| self.scopes.depth() > 0) {
                    Some(bits) => self.write_as(values, bits),
                    None => self.write(code, operands, blob, Choice::Prefer(id)).map(drop),
                };
            }
        };
        written.map_err(|cause| self.error(cause))
    }
}
