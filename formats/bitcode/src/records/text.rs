//! Strings that take one operand for each character.

use std::fmt;

use opcodec::{Bytes, Codec, Error, ErrorKind, List, Operand, Reader, Value, Writer};

use crate::bitstream::Words;
use crate::error::invalid;

/// A string with one operand for each byte, up to the end of the record. It need not be UTF-8.
///
/// In some records LLVM extends the sign of a byte that is not ASCII, so the operands are kept whole.
///
/// ```
/// use opcodec_bitcode::records::Text;
///
/// let text = Text::from("größe\n");
/// assert_eq!(text.to_vec(), "größe\n".as_bytes());
/// assert_eq!(text.to_string(), r#""gr\xc3\xb6\xc3\x9fe\n""#);
/// assert_eq!(Text(opcodec::List::new(&[97, 0xffff_ffc3])).to_string(), r#""a\{4294967235}""#);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default, Operand)]
pub struct Text<'a>(#[op(quoted)] pub List<'a, u64>);

#[derive(Operand)]
struct Widened<'a>(#[op(rest, with = u8)] List<'a, u64>);

impl<'a> Text<'a> {
    /// The string with these bytes.
    ///
    /// # Panics
    ///
    /// If there are 2^32 or more.
    pub fn new(bytes: &'a [u8]) -> Self {
        let widened = Widened::decode(&mut Reader::<Bytes>::new(bytes), &());
        Self(widened.expect("a string has fewer than 2^32 bytes").0)
    }

    /// The bytes, as LLVM reads them: the low eight bits of each operand.
    pub fn bytes(&self) -> impl ExactSizeIterator<Item = u8> + use<'a> {
        self.0.iter().map(|operand| operand as u8)
    }

    /// A copy of the [`bytes`](Self::bytes).
    pub fn to_vec(&self) -> Vec<u8> {
        self.bytes().collect()
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self::new(text.as_bytes())
    }
}

impl PartialEq<&str> for Text<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.bytes().eq(other.bytes())
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.display().fmt(f)
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A [`Text`] after its length.
pub(super) enum Counted {}

impl<'a, C> Codec<'a, Text<'a>, Words, C> for Counted {
    fn decode(reader: &mut Reader<'a, Words>, _: &C) -> Result<Text<'a>, Error> {
        let count = reader.read(64)?;
        Text::decode(&mut reader.split(count).map_err(|_| ErrorKind::CountTooLarge { count })?, &())
    }

    fn encode(text: &Text<'a>, writer: &mut Writer<'_, Words>, _: &C) -> Result<(), Error> {
        writer.write(text.0.len() as u64, 64)?;
        text.0.iter().try_for_each(|operand| writer.write(operand, 64))
    }
}

/// A [`Text`] and then 0.
pub(super) enum Terminated {}

impl<'a, C> Codec<'a, Text<'a>, Words, C> for Terminated {
    fn decode(reader: &mut Reader<'a, Words>, _: &C) -> Result<Text<'a>, Error> {
        let (mut ahead, mut length) = (*reader, 0);
        while ahead.read(64)? != 0 {
            length += 1;
        }
        let text = Text::decode(&mut reader.split(length)?, &())?;
        reader.skip(1).map(|()| text)
    }

    fn encode(text: &Text<'a>, writer: &mut Writer<'_, Words>, _: &C) -> Result<(), Error> {
        if text.0.iter().any(|operand| operand == 0) {
            return Err(invalid("a string that ends at NUL cannot hold one"));
        }
        text.0.iter().chain([0]).try_for_each(|operand| writer.write(operand, 64))
    }
}
