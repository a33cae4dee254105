//! Derived enums as the records of a block.

use opcodec::schema::{Kind, Schema, Variant};
use opcodec::{
    Context, ErrorKind, Instruction, OperandVisitor, Reader, Scalar, ToEnd, VariantData, Words64,
};

use super::pack::Values;
use super::{Abbrev, AbbrevOp, Choice, Entry, Record, Writer};
use crate::Error;
use crate::error::invalid;

/// The stream that a typed record sees: one 64-bit word for the code and for each operand.
#[cfg(target_endian = "little")]
pub type Words = Words64<opcodec::LittleEndian>;
/// The stream that a typed record sees: one 64-bit word for the code and for each operand.
#[cfg(target_endian = "big")]
pub type Words = Words64<opcodec::BigEndian>;

/// The `format` of an enum whose variants are a block's records. The [module](super) has an example.
///
/// A variant's number is the record's code. If its last field is `&[u8]`, `&str` or `Str`, with
/// `#[op(count = u64)]`, that field is the record's blob.
pub type RecordFormat = ToEnd<Words>;

/// The abbreviations of one variant, as its `data`. Each leaves out the code, which is the
/// variant's. The [module](super) has an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Abbrevs(pub &'static [&'static [AbbrevOp]]);

#[inline(always)]
pub(crate) fn reader_of(words: &[u64]) -> Reader<'_, Words> {
    Reader::new(bytemuck::cast_slice(words))
}

const fn has_blob(variant: &Variant) -> bool {
    matches!(variant.fields, [.., last] if matches!(last.kind, Kind::Bytes | Kind::Text))
}

/// A mask in which bit `code % 64` is set for each code that can have a blob.
const fn blob_codes(schema: &Schema) -> u64 {
    let (mut codes, mut variants) = (0, schema.variants);
    while let [variant, later @ ..] = variants {
        let mut encodings = if has_blob(variant) { variant.encodings } else { &[] };
        while let [encoding, others @ ..] = encodings {
            let (first, last) = (*encoding.codes.start(), *encoding.codes.end());
            codes |= if first == last { 1 << (first % 64) } else { u64::MAX };
            encodings = others;
        }
        variants = later;
    }
    codes
}

fn codes_of(variant: &Variant, version: u32) -> impl Iterator<Item = u64> {
    let encodings = variant.encodings.iter().filter(move |each| each.versions.contains(&version));
    encodings.flat_map(|encoding| encoding.codes.clone())
}

#[cold]
fn check_blob(schema: &Schema, version: u32, code: u64, found: bool) -> Result<(), opcodec::Error> {
    let variant = schema.variants.iter().find(|each| codes_of(each, version).any(|it| it == code));
    match variant.map(has_blob) {
        Some(true) if !found => Err(invalid("the record needs a blob, and has none")),
        Some(false) if found => {
            Err(ErrorKind::UnknownValue { of: "blob in record", value: code }.into())
        }
        None if found => Err(ErrorKind::UnknownOpcode { opcode: code }.into()),
        _ => Ok(()),
    }
}

impl<'r> Record<'r> {
    /// The record as a variant of `R`, whose `then` changes `cx`.
    ///
    /// # Errors
    ///
    /// If it is no record of `R`. That includes a blob which the variant has no field for.
    #[inline]
    pub fn decode<R>(&self, cx: &mut R::Context) -> Result<R, Error>
    where
        R: Instruction<'r, Format = RecordFormat>,
    {
        let record = self.decode_from(&mut reader_of(self.words_and_blob()), cx);
        record.map_err(|cause| Entry::Record(*self).error(cause).within_record())
    }

    /// The code, the operands, and a blob's length and bytes.
    #[inline(always)]
    pub(crate) fn words_and_blob(&self) -> &'r [u64] {
        &self.cursor.record.words[..self.cursor.record.end]
    }

    /// Whether `R` is sure to want no blob for this code.
    #[inline(always)]
    pub(crate) fn needs_no_blob<R: Instruction<'r>>(&self) -> bool {
        let blob_codes = const { blob_codes(R::SCHEMA) };
        blob_codes == 0 || blob_codes >> (self.code() % 64) & 1 == 0
    }

    /// Decodes what `reader` holds, once it is clear that the record and its variant both have a
    /// blob, or neither.
    pub(crate) fn decode_from<R>(
        &self,
        reader: &mut Reader<'r, Words>,
        cx: &mut R::Context,
    ) -> Result<R, opcodec::Error>
    where
        R: Instruction<'r, Format = RecordFormat>,
    {
        let blob = self.blob();
        if blob.is_some() || !self.needs_no_blob::<R>() {
            check_blob(R::SCHEMA, cx.version(), self.code(), blob.is_some())?;
        }
        let record = R::decode_from(reader, cx)?;
        // With an operand too many, a field could take that for the blob's length.
        let is_misread = |blob: &[u8]| !reader.is_empty() || blob.len() != LastBytes::of(&record);
        if const { blob_codes(R::SCHEMA) != 0 } && blob.is_some_and(is_misread) {
            return Err(invalid("the record has the wrong number of operands before its blob"));
        }
        Ok(record)
    }
}

/// Encodes a typed record in `words`, which grow if they must.
#[inline(always)]
fn encode_in<'w, 'v, R>(
    words: &'w mut Vec<u64>,
    record: &R,
    cx: &R::Context,
) -> Result<Values<'w>, opcodec::Error>
where
    R: Instruction<'v, Format = RecordFormat>,
{
    let mut end = loop {
        let mut writer = opcodec::Writer::new(bytemuck::cast_slice_mut(words));
        record.encode_to(&mut writer, cx)?;
        match writer.position() as usize {
            length if length <= words.len() => break length,
            length => words.resize(length, 0),
        }
    };
    let mut blob = None;
    if has_blob(record.variant()) {
        let length = LastBytes::of(record);
        end = end.saturating_sub(length.div_ceil(8) + 1);
        if end == 0 || words[end] != length as u64 {
            return Err(invalid("the field that is a blob needs `#[op(count = u64)]`"));
        }
        blob = Some(&bytemuck::cast_slice(&words[end + 1..])[..length]);
    }
    Ok(Values { code: words[0], operands: &words[1..end], blob })
}

/// Finds the length of a value's last string.
struct LastBytes(usize);

impl LastBytes {
    fn of(record: &impl opcodec::Value) -> usize {
        let mut last = Self(0);
        let Ok(()) = record.visit(&mut last);
        last.0
    }
}

impl OperandVisitor for LastBytes {
    type Error = std::convert::Infallible;

    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), Self::Error> {
        match scalar {
            Scalar::Bytes(bytes) => self.0 = bytes.len(),
            Scalar::Text(text) => self.0 = text.as_bytes().len(),
            _ => {}
        }
        Ok(())
    }
}

impl Writer {
    /// Defines the abbreviations that stand beside the variants of `R`, in their order.
    ///
    /// # Errors
    ///
    /// As [`define`](Self::define).
    pub fn declare<'v, R>(&mut self, cx: &R::Context) -> Result<(), Error>
    where
        R: VariantData<'v, Format = RecordFormat, Data = Abbrevs>,
    {
        for (variant, abbrevs) in R::SCHEMA.variants.iter().zip(R::DATA) {
            let Some((code, abbrevs)) = codes_of(variant, cx.version()).next().zip(*abbrevs) else {
                continue;
            };
            for operands in abbrevs.0 {
                let ops = [AbbrevOp::Literal(code)].into_iter().chain(operands.iter().copied());
                self.define(&Abbrev::new(ops))?;
            }
        }
        Ok(())
    }

    /// Writes a typed record, whose `then` changes `cx`, and gives the id of its abbreviation.
    ///
    /// # Errors
    ///
    /// As [`write`](Self::write), or if decoding could not give the record back.
    pub fn encode<'v, R>(
        &mut self,
        record: &R,
        cx: &mut R::Context,
        choice: Choice,
    ) -> Result<u32, Error>
    where
        R: Instruction<'v, Format = RecordFormat>,
    {
        self.encode_with(record, cx, |writer, _, Values { code, operands, blob }| {
            writer.write(code, operands, blob, choice)
        })
    }

    pub(crate) fn encode_with<'v, R, T>(
        &mut self,
        record: &R,
        cx: &mut R::Context,
        write: impl FnOnce(&mut Self, &mut R::Context, Values<'_>) -> Result<T, Error>,
    ) -> Result<T, Error>
    where
        R: Instruction<'v, Format = RecordFormat>,
    {
        let mut words = std::mem::take(&mut self.scratch);
        let written = match encode_in(&mut words, record, cx) {
            Ok(values) => write(self, cx, values),
            Err(cause) => {
                Err(self.error(cause).in_record(codes_of(record.variant(), cx.version()).next()))
            }
        };
        self.scratch = words;
        written.inspect(|_| record.update(cx))
    }
}
