//! Values from a fuzzer's bytes.

use arbitrary::{Arbitrary, Unstructured};

use super::{Draft, OperandSource};
use crate::error::Error;
use crate::operand::Str;
use crate::reflect::{Owned, Reborrow, Scalar, Value};
use crate::schema::{Kind, Schema, flags_of, variant_at};
use crate::stream::low_mask;

/// Any value of the type, with small and extreme numbers the most likely. The encoder can refuse it,
/// as a field can be narrower than its type.
///
/// ```
/// use opcodec::{Bytes, Instruction, Owned};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Nop, Push(u8) }
///
/// let op: Owned<Op> = arbitrary::Unstructured::new(&[1, 8, 200]).arbitrary()?;
/// assert_eq!(op.get().to_string(), "Push 200");
/// # Ok::<(), arbitrary::Error>(())
/// ```
impl<'u, T: Value + Reborrow> Arbitrary<'u> for Owned<T> {
    fn arbitrary(input: &mut Unstructured<'u>) -> arbitrary::Result<Self> {
        let mut draft = Draft::new();
        draft.fill(T::KIND, input)?;
        Ok(Self::from_draft(draft)?)
    }
}

impl From<Error> for arbitrary::Error {
    fn from(_: Error) -> Self {
        Self::IncorrectFormat
    }
}

impl OperandSource for Unstructured<'_> {
    type Error = arbitrary::Error;

    fn scalar(&mut self, kind: Kind) -> arbitrary::Result<Scalar<'_>> {
        Ok(match kind {
            Kind::Unsigned { bits: 128 } => Scalar::Unsigned128(self.arbitrary()?),
            Kind::Signed { bits: 128 } => Scalar::Signed128(self.arbitrary()?),
            Kind::Unsigned { bits } => integer(self, bits, false)?,
            Kind::Signed { bits } => integer(self, bits, true)?,
            Kind::Target(addressing) => integer(self, addressing.bits, addressing.signed)?,
            Kind::Float { bits: 32 } => Scalar::F32(self.arbitrary()?),
            Kind::Float { .. } => Scalar::F64(self.arbitrary()?),
            Kind::Text => {
                // The schema does not say which strings must be UTF-8.
                let chunk = bytes(self)?.utf8_chunks().next();
                Scalar::Text(Str::from(chunk.map_or("", |chunk| chunk.valid())))
            }
            Kind::Bytes => Scalar::Bytes(bytes(self)?),
            Kind::Body(_) => Scalar::Bytes(&[]),
            _ => Scalar::Bool(self.arbitrary()?),
        })
    }

    fn enter(&mut self, schema: &'static Schema) -> arbitrary::Result<usize> {
        self.choose_index(schema.variants.len())
    }

    fn flags(&mut self, schema: &'static Schema) -> arbitrary::Result<u64> {
        let known = flags_of(schema).fold(0, |bits, (_, bit)| bits | bit);
        let keeper = variant_at(schema, 0).fields.iter().find(|field| field.bit.is_none());
        let possible = match keeper.map(|field| field.kind) {
            Some(Kind::Unsigned { bits }) if self.ratio(1, 4)? => known | low_mask(bits),
            _ => known,
        };
        Ok(self.arbitrary::<u64>()? & possible)
    }

    fn has_more(&mut self, _: Kind, _: usize) -> arbitrary::Result<bool> {
        Ok(self.arbitrary::<u8>()? >= 96)
    }
}

/// Each width is as likely as another, so that narrow fields get values too.
fn integer(
    input: &mut Unstructured<'_>,
    bits: u32,
    is_signed: bool,
) -> arbitrary::Result<Scalar<'static>> {
    let most = bits - u32::from(is_signed);
    let magnitude = match input.int_in_range(0..=most + 3)? {
        width if width <= most => input.int_in_range(0..=low_mask(width))?,
        other if other == most + 1 => low_mask(input.int_in_range(0..=most)?),
        _ => input.int_in_range(0..=3)?,
    };
    if !is_signed {
        return Ok(Scalar::Unsigned(magnitude));
    }
    Ok(Scalar::Signed(if input.arbitrary()? { !magnitude } else { magnitude } as i64))
}

fn bytes<'u>(input: &mut Unstructured<'u>) -> arbitrary::Result<&'u [u8]> {
    let longest = 512 >> input.int_in_range(0..=9)?;
    let length = input.int_in_range(0..=longest)?;
    input.bytes(input.len().min(length))
}
