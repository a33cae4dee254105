//! Records the parts of a value, in the form that `Reborrow` rebuilds it from.

use alloc::vec::Vec;
use core::borrow::Borrow;
use core::convert::Infallible;

use super::{OperandVisitor, Scalar, Value};
use crate::operand::{Aim, AnyTarget, Label};
use crate::schema::{Addressing, Field, Schema};
use crate::set::{Body, BodyContext, BodySet};

/// A recorded label is a flag and then a number at its longest, so that any other can replace it.
const LABEL_BYTES: usize = 11;

/// Each call of the visitor, with numbers in LEB128.
#[derive(Default)]
pub(crate) struct Recorder {
    pub(crate) bytes: Vec<u8>,
    pub(crate) label_uses: Vec<LabelUse>,
    /// Whether a body keeps its place in the input, which is no part of its value.
    pub(crate) keeps_places: bool,
    pub(crate) has_bodies: bool,
    /// Whether the last value has a branch with a number, and whether that was decoded.
    pub(crate) has_branch: bool,
    pub(crate) has_read_branch: bool,
    depth: usize,
    /// The fields of the outermost value that have begun.
    operands: u16,
}

/// Where a recording holds a label.
pub(crate) struct LabelUse {
    pub(crate) byte_offset: usize,
    pub(crate) label: Label,
    pub(crate) addressing: &'static Addressing,
    /// The index of the outermost value's field that it is in.
    pub(crate) operand: u16,
}

impl LabelUse {
    /// Makes the recording hold `number` here.
    pub(crate) fn fill(&self, recording: &mut [u8], number: i128) {
        self.write(recording, padded(false, number as u64));
    }

    /// Puts the label back in the place of its number.
    pub(crate) fn restore(&self, recording: &mut [u8]) {
        self.write(recording, padded(true, self.label.to_bits()));
    }

    fn write(&self, recording: &mut [u8], bytes: [u8; LABEL_BYTES]) {
        if let Some(place) = recording.get_mut(self.byte_offset..).and_then(<[u8]>::first_chunk_mut)
        {
            *place = bytes;
        }
    }
}

#[inline]
pub(crate) fn padded(is_label: bool, bits: u64) -> [u8; LABEL_BYTES] {
    // The low 56 bits are spread to seven in each byte, by halves.
    let low = bits & 0x0fff_ffff | (bits & 0x00ff_ffff_f000_0000) << 4;
    let low = low & 0x0000_3fff_0000_3fff | (low & 0x0fff_c000_0fff_c000) << 2;
    let low = low & 0x007f_007f_007f_007f | (low & 0x3f80_3f80_3f80_3f80) << 1;
    let [b0, b1, b2, b3, b4, b5, b6, b7] = (low | 0x8080_8080_8080_8080).to_le_bytes();
    [is_label.into(), b0, b1, b2, b3, b4, b5, b6, b7, (bits >> 56) as u8 | 0x80, (bits >> 63) as u8]
}

impl Recorder {
    /// The recording of `value` alone.
    pub(crate) fn of(value: &impl Value) -> Vec<u8> {
        let mut recorder = Self::default();
        recorder.record(value);
        recorder.bytes
    }

    pub(crate) fn keeping_places() -> Self {
        Self { keeps_places: true, ..Self::default() }
    }

    /// An empty body that is said to lie at `offset`.
    pub(crate) fn empty_body(&mut self, offset: u64) {
        let Ok(()) = [offset, 0, 0, 0].into_iter().try_for_each(|number| self.number(number));
    }

    pub(crate) fn record(&mut self, value: &impl Value) {
        (self.operands, self.has_branch, self.has_read_branch) = (0, false, false);
        let Ok(()) = value.visit(self);
    }

    #[inline]
    pub(crate) fn number(&mut self, mut number: u64) -> Result<(), Infallible> {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
        Ok(())
    }

    pub(crate) fn wide(&mut self, number: u128) -> Result<(), Infallible> {
        self.number(number as u64).and(self.number((number >> 64) as u64))
    }

    pub(crate) fn byte_string(&mut self, bytes: &[u8]) -> Result<(), Infallible> {
        self.number(bytes.len() as u64)?;
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }
}

impl OperandVisitor for Recorder {
    type Error = Infallible;

    #[inline]
    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), Infallible> {
        match scalar {
            Scalar::Bool(value) => self.number(value.into()),
            Scalar::Unsigned(value) => self.number(value),
            Scalar::Signed(value) => self.number(value as u64),
            Scalar::Unsigned128(value) => self.wide(value),
            Scalar::Signed128(value) => self.wide(value as u128),
            Scalar::F32(value) => self.number(value.to_bits().into()),
            Scalar::F64(value) => self.number(value.to_bits()),
            Scalar::Text(text) => self.byte_string(text.as_bytes()),
            Scalar::Bytes(bytes) => self.byte_string(bytes),
        }
    }

    fn target(&mut self, AnyTarget { aim, addressing }: AnyTarget) -> Result<(), Infallible> {
        match aim {
            Aim::Number(number) | Aim::Read(number) => {
                self.has_branch = true;
                self.has_read_branch |= matches!(aim, Aim::Read(_));
                self.number(0).and(self.number(number as u64))
            }
            Aim::Label(label) => {
                let (byte_offset, operand) = (self.bytes.len(), self.operands.wrapping_sub(1));
                self.label_uses.push(LabelUse { byte_offset, label, addressing, operand });
                self.bytes.extend(padded(true, label.to_bits()));
                Ok(())
            }
        }
    }

    #[inline]
    fn enter(&mut self, _: &'static Schema, index: usize) -> Result<(), Infallible> {
        self.depth += 1;
        self.number(index as u64)
    }

    #[inline]
    fn field<T: Value>(&mut self, _: &'static Field, value: &T) -> Result<(), Infallible> {
        self.operands += u16::from(self.depth == 1);
        value.visit(self)
    }

    fn side_table<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Infallible> {
        let before = (self.has_branch, self.has_read_branch);
        self.field(field, value).map(|()| (self.has_branch, self.has_read_branch) = before)
    }

    fn body<I: BodySet<C>, C: BodyContext>(
        &mut self,
        body: &Body<'_, I, C>,
    ) -> Result<(), Infallible> {
        let around = if self.keeps_places { body.around } else { Default::default() };
        self.has_bodies = true;
        self.number(around.offset)?;
        self.number(u64::from(around.depth) << 1 | u64::from(around.is_strict))?;
        self.byte_string(body.bytes())?;
        self.optional((!body.bytes().is_empty()).then_some(body.context()))
    }

    #[inline]
    fn leave(&mut self, _: &'static Schema) -> Result<(), Infallible> {
        self.depth -= 1;
        Ok(())
    }

    fn flags(&mut self, _: &'static Schema, bits: u64) -> Result<(), Infallible> {
        self.number(bits)
    }

    fn optional<T: Value>(&mut self, value: Option<&T>) -> Result<(), Infallible> {
        self.number(value.is_some().into())?;
        value.map_or(Ok(()), |value| value.visit(self))
    }

    fn list<T: Value>(
        &mut self,
        mut elements: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> Result<(), Infallible> {
        self.number(elements.len() as u64)?;
        elements.try_for_each(|element| element.borrow().visit(self))
    }
}
