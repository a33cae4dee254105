//! Reading a module.

use alloc::borrow::Cow;

use opcodec::{Decoder, Error, Reader};

use crate::header::{HEADER_WORDS, swap_words};
use crate::{Definitions, Header, Op};

/// A module's bytes, which need not be aligned. Its instructions are decoded as you ask for them.
///
/// ```
/// use opcodec_spirv::{Module, Op};
///
/// let words: [u32; 6] = [0x0723_0203, 0x0001_0000, 0, 1, 0, 1 << 16];
/// let bytes = words.map(u32::to_be_bytes).concat();
/// let module = Module::new(&bytes)?;
/// assert_eq!(module.instructions().collect::<Result<Vec<_>, _>>()?, [Op::Nop]);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Module<'a> {
    header: Header,
    /// Little-endian, so that strings can be borrowed.
    bytes: Cow<'a, [u8]>,
}

impl<'a> Module<'a> {
    /// Reads the header. A big-endian module is copied once; a little-endian one is only borrowed.
    ///
    /// # Errors
    ///
    /// If `bytes` does not start with a whole SPIR-V header.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Error> {
        let header = Header::read(bytes)?;
        let mut bytes = Cow::Borrowed(bytes);
        if header.big_endian {
            swap_words(bytes.to_mut());
        }
        Ok(Self { header, bytes })
    }

    /// The header.
    pub fn header(&self) -> Header {
        self.header
    }

    /// All words, little-endian.
    #[cfg(any(feature = "text", feature = "verify"))]
    pub(crate) fn words(&self) -> &[[u8; 4]] {
        self.bytes.as_chunks().0
    }

    /// The header's bound, or 0 if the module is too short to define that many ids.
    pub(crate) fn expected_ids(&self) -> u32 {
        if self.header.bound as usize <= self.bytes.len() / 8 { self.header.bound } else { 0 }
    }

    /// The instructions, in any order of sections. Positions count words from the start of the file.
    #[inline]
    pub fn instructions(&self) -> Decoder<'_, Op<'_>> {
        let mut reader = Reader::new(&self.bytes);
        reader.skip(HEADER_WORDS as u64).expect("`new` read the header");
        Decoder::new(reader, Definitions::for_ids(self.expected_ids()))
    }
}
