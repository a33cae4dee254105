//! Entries whose bits are not those that a writer would choose: padded VBRs, and set bits in padding.

use opcodec::{Bits, Buffer, Reader};

use super::abbrev::{Plan, Step};
use super::pack::{Counter, Sink, Values, pack, pack_header, put_chunks};
use super::{Abbrev, Choice, END_BLOCK, Entry, Writer};
use crate::Error;
use crate::error::invalid;

type Attempt<T = ()> = Result<T, opcodec::Error>;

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
    fn header(&mut self, id_width: u32, block: u32, width: u32) -> Attempt {
        pack_header(self, id_width, block, width).and_then(|()| self.bits.skip(32))
    }

    fn record(
        &mut self,
        id: u32,
        id_width: u32,
        plan: Option<&Plan>,
        record: Values<'_>,
    ) -> Attempt {
        self.put(id.into(), id_width).and_then(|()| pack(self, plan, record))
    }
}

/// `count` bits of `source`, after `phase` zeros.
fn shifted(phase: u64, source: Reader<'_, Bits>, count: u64) -> Attempt<Buffer<Bits>> {
    let mut buffer = Buffer::new();
    buffer.append(|writer| writer.write(0, phase as u32))?;
    super::writer::splice(&mut buffer, { source }.split(count)?).map(|()| buffer)
}

impl Entry<'_> {
    /// The entry's bits, unless writing its values would give the same ones.
    pub(crate) fn unusual_bits(&self) -> Option<StoredBits> {
        self.compare_bits().ok()?
    }

    fn compare_bits(&self) -> Attempt<Option<StoredBits>> {
        let (bits, scopes) = (self.reader()?, &self.cursor().scopes);
        let mut comparer = Comparer { bits, is_identical: true };
        match self {
            Self::Enter(block) => {
                comparer.header(scopes.outer_width(), block.id, block.abbrev_width)
            }
            Self::End(block) => comparer.put(END_BLOCK, block.abbrev_width).and(comparer.align()),
            Self::Define(definition) => definition.abbrev.pack(&mut comparer, scopes.width()),
            Self::Record(record) => {
                let id = record.abbrev_id;
                comparer.record(id, scopes.width(), scopes.plan(id)?, record.values())
            }
        }?;
        if comparer.is_identical {
            return Ok(None);
        }
        let count = bits.remaining();
        Ok(Some(StoredBits { count, bytes: shifted(0, bits, count)?.into_bytes() }))
    }
}

/// Each method writes `stored` if that means its entry at this place, and else the usual bits.
impl Writer {
    pub(crate) fn enter_stored(
        &mut self,
        id: u32,
        width: u32,
        stored: Option<StoredBits>,
    ) -> Result<(), Error> {
        let buffer = self.place(stored);
        let bits = self.meaning(&buffer, |bits| bits.header(self.scopes.width(), id, width));
        self.enter_as(id, width, bits).map_err(|cause| self.error(cause))
    }

    pub(crate) fn end_stored(
        &mut self,
        lengths: Option<(u64, u32)>,
        stored: Option<StoredBits>,
    ) -> Result<(), Error> {
        let buffer = self.place(stored);
        let bits = self
            .meaning(&buffer, |bits| bits.put(END_BLOCK, self.scopes.width()).and(bits.align()));
        self.end_as(lengths, bits).map_err(|cause| self.error(cause))
    }

    pub(crate) fn define_stored(
        &mut self,
        abbrev: &Abbrev,
        stored: Option<StoredBits>,
    ) -> Result<(), Error> {
        let buffer = self.place(stored);
        let bits = self.meaning(&buffer, |bits| abbrev.pack(bits, self.scopes.width()));
        self.define_as(abbrev, bits).map(drop).map_err(|cause| self.error(cause))
    }

    pub(crate) fn write_stored(
        &mut self,
        record: Values<'_>,
        id: u32,
        stored: Option<StoredBits>,
    ) -> Result<(), Error> {
        let (buffer, scopes) = (self.place(stored), &self.scopes);
        let compare =
            |bits: &mut Comparer<'_>| bits.record(id, scopes.width(), scopes.plan(id)?, record);
        match self.meaning(&buffer, compare).filter(|_| scopes.depth() > 0) {
            Some(bits) => self.write_as(record, bits),
            None => {
                self.write(record.code, record.operands, record.blob, Choice::Prefer(id)).map(drop)
            }
        }
    }

    /// The bits, as far into a 32-bit word as the writer is.
    fn place(&self, stored: Option<StoredBits>) -> Option<Buffer<Bits>> {
        let StoredBits { count, bytes } = stored?;
        shifted(self.bit_position() % 32, Reader::new(&bytes), count).ok()
    }

    fn meaning<'b>(
        &self,
        placed: &'b Option<Buffer<Bits>>,
        compare: impl FnOnce(&mut Comparer<'_>) -> Attempt,
    ) -> Option<Reader<'b, Bits>> {
        let mut bits = placed.as_ref()?.reader();
        bits.skip(self.bit_position() % 32).ok()?;
        let mut comparer = Comparer { bits, is_identical: true };
        (compare(&mut comparer).is_ok() && comparer.bits.is_empty()).then_some(bits)
    }
}
