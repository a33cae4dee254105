//! Text operands.

use core::fmt::{self, Write};
use core::hash::{Hash, Hasher};
use core::str::Utf8Error;

use crate::error::{Error, ErrorKind};
use crate::operand::composed::Sequence;
use crate::operand::{Natural, Operand};
use crate::stream::{Geometry, Reader, Stream, Writer};

/// Text that need not be UTF-8.
///
/// It is stored as its bytes and then NUL, unless `count`, `len`, `rest` or `end` says otherwise. A
/// decoded one remembers the bytes between the NUL and the end of the unit, and writes them again.
/// They play no part in comparisons. Use `&str` for a field that must be UTF-8.
///
/// ```
/// use opcodec::{Instruction, Str, Words32};
///
/// #[derive(Instruction)]
/// #[op(format = Words32)]
/// struct Name<'a>(Str<'a>);
///
/// let bytes = Name::encode_all(&[Name("main".into())])?;
/// assert_eq!(bytes, b"\0\0\0\0main\0\0\0\0");
/// assert_eq!(Name::decode(&bytes)?.0.to_str(), Ok("main"));
/// assert_eq!(format!("{:?}", Str::new(b"a\n\xff")), r#""a\n\xff""#);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
pub struct Str<'a> {
    /// The text. A decoded one goes on to the end of its last unit.
    stored: &'a [u8],
    length: usize,
}

impl<'a> Str<'a> {
    /// Text with these bytes.
    #[inline]
    pub const fn new(bytes: &'a [u8]) -> Self {
        Self { stored: bytes, length: bytes.len() }
    }

    /// The bytes, without the NUL.
    #[inline]
    pub fn as_bytes(&self) -> &'a [u8] {
        self.stored.get(..self.length).unwrap_or_default()
    }

    /// The text as a `str`.
    ///
    /// # Errors
    ///
    /// If it is not UTF-8.
    pub fn to_str(&self) -> Result<&'a str, Utf8Error> {
        str::from_utf8(self.as_bytes())
    }

    fn require_utf8<S: Stream>(self, reader: &Reader<'a, S>) -> Result<&'a str, Error> {
        if reader.skips_values() {
            return Ok("");
        }
        self.to_str().map_err(|_| Error::invalid("the string is not UTF-8"))
    }
}

/// Most strings are a few words long, where `CStr`'s search goes byte by byte.
#[inline]
fn find_nul(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let in_word = |word: &[u8; 8]| {
        let word = u64::from_le_bytes(*word);
        let zero_bytes = word.wrapping_sub(ONES) & !word & ONES << 7;
        (zero_bytes != 0).then(|| zero_bytes.trailing_zeros() as usize / 8)
    };
    let Some((before_last, last)) = bytes.split_last_chunk() else {
        return bytes.iter().position(|&byte| byte == 0);
    };
    // The last word can overlap the one before it, which then has no NUL.
    for (index, word) in bytes.as_chunks().0.iter().enumerate() {
        if let Some(offset) = in_word(word) {
            return Some(index * 8 + offset);
        }
    }
    Some(before_last.len() + in_word(last)?)
}

/// Searches the bytes that no earlier probe has.
#[cfg(feature = "std")]
#[cold]
#[inline(never)]
fn probe_nul<S: Stream>(reader: Reader<'_, S>) -> Option<usize> {
    let mut scanned = crate::stream::progress::Scanned::recall::<u8, S>(&reader);
    let bytes = reader.peek_bytes();
    let searched = scanned.count as usize;
    let length = find_nul(bytes.get(searched..)?).map(|further| searched + further);
    let count = length.unwrap_or(bytes.len());
    if count > searched {
        scanned.count = count as u64;
        scanned.save();
    }
    length
}

impl<'a, S: Stream, C> Operand<'a, S, C> for Str<'a> {
    #[inline]
    fn decode(reader: &mut Reader<'a, S>, _: &C) -> Result<Self, Error> {
        #[cfg(feature = "std")]
        let length =
            if reader.is_probing() { probe_nul(*reader) } else { find_nul(reader.peek_bytes()) };
        #[cfg(not(feature = "std"))]
        let length = find_nul(reader.peek_bytes());
        let length = length.ok_or(ErrorKind::UnexpectedEnd)?;
        let stored = reader.read_bytes((length + 1).next_multiple_of(S::UNIT_BYTES) as u64)?;
        Ok(Self { stored, length })
    }

    #[inline]
    fn encode(&self, writer: &mut Writer<'_, S>, _: &C) -> Result<(), Error> {
        // Padding that was read from units of another size would not end where this unit does.
        if self.stored.len() == (self.length + 1).next_multiple_of(S::UNIT_BYTES) {
            writer.write_bytes(self.stored);
        } else if self.as_bytes().contains(&0) {
            return Err(Error::invalid("a string that ends at NUL cannot hold one"));
        } else {
            writer.write_byte_runs(&[self.as_bytes(), &[0]]);
        }
        Ok(())
    }
}

/// Text types differ only in how they convert to and from [`Str`].
macro_rules! sequence_of_bytes {
    ($ty:ty, $from_text:expr) => {
        impl<'a, S: Stream, X> Sequence<'a, Natural, S, X> for $ty {
            #[inline]
            fn read(
                reader: &mut Reader<'a, S>,
                count: Option<u64>,
                each: &X,
            ) -> Result<Self, Error> {
                let text = Str::new(<&[u8]>::read(reader, count, each)?);
                $from_text(text, reader)
            }

            #[inline]
            fn read_until(reader: &mut Reader<'a, S>, end: u8, each: &X) -> Result<Self, Error> {
                let text = Str::new(<&[u8]>::read_until(reader, end, each)?);
                $from_text(text, reader)
            }

            #[inline]
            fn write_before(
                &self,
                writer: &mut Writer<'_, S>,
                end: u8,
                each: &X,
            ) -> Result<(), Error> {
                self.as_bytes().write_before(writer, end, each)
            }

            #[inline]
            fn count(&self) -> u64 {
                self.as_bytes().len() as u64
            }

            #[inline]
            fn write(&self, writer: &mut Writer<'_, S>, each: &X) -> Result<(), Error> {
                self.as_bytes().write(writer, each)
            }

            #[inline]
            fn fills_its_units(&self) -> bool {
                Sequence::<Natural, S, X>::fills_its_units(&self.as_bytes())
            }
        }
    };
}

macro_rules! utf8_operand {
    ($ty:ty) => {
        sequence_of_bytes!($ty, |text: Str<'a>, reader| text.require_utf8(reader).map(Into::into));

        impl<'a, S: Stream, C> Operand<'a, S, C> for $ty {
            #[inline]
            fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<Self, Error> {
                Str::decode(reader, cx)?.require_utf8(reader).map(Into::into)
            }

            #[inline]
            fn encode(&self, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error> {
                Str::new(self.as_bytes()).encode(writer, cx)
            }
        }
    };
}

sequence_of_bytes!(Str<'a>, |text, _| Ok(text));
utf8_operand!(&'a str);
#[cfg(feature = "alloc")]
utf8_operand!(alloc::string::String);

impl<'a> From<&'a str> for Str<'a> {
    fn from(text: &'a str) -> Self {
        Self::new(text.as_bytes())
    }
}

impl PartialEq for Str<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl PartialEq<&str> for Str<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl Eq for Str<'_> {}

impl Hash for Str<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_bytes().hash(state);
    }
}

/// In quotes, with escapes for whatever a terminal would not show as it is.
impl fmt::Debug for Str<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for chunk in self.as_bytes().utf8_chunks() {
            for character in chunk.valid().chars() {
                match character {
                    '\'' => f.write_char(character)?,
                    _ => write!(f, "{}", character.escape_debug())?,
                }
            }
            write!(f, "{}", chunk.invalid().escape_ascii())?;
        }
        f.write_char('"')
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_nul_is_found_at_any_place_in_any_length() {
        for (length, place) in (0..=27).flat_map(|length| (0..27).map(move |at| (length, at))) {
            for filler in [1, 0x80, 0xff] {
                let mut bytes = [filler; 30];
                bytes.iter_mut().skip(place).step_by(2).for_each(|byte| *byte = 0);
                let found = super::find_nul(bytes.split_at(length).0);
                assert_eq!(found, (place < length).then_some(place));
            }
        }
    }
}
