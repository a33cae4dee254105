//! A reader of recorded values.

use super::{Bytes, Reader};

/// What an `Owned` recorded: each call of its visitor, with numbers in LEB128.
#[derive(Clone)]
pub struct Stored<'a>(pub(crate) Reader<'a, Bytes>);

impl<'a> Stored<'a> {
    #[cfg(feature = "alloc")]
    pub(crate) fn new(recording: &'a [u8]) -> Self {
        Self(Reader::new(recording))
    }

    /// A number, a variant's index, a mask's bits or a length.
    #[inline]
    pub fn unsigned(&mut self) -> Option<u64> {
        match self.0.peek_bytes() {
            &[byte @ 0..0x80, ..] => self.0.read_bytes(1).ok().and(Some(byte.into())),
            _ => self.long(),
        }
    }

    #[inline(never)]
    fn long(&mut self) -> Option<u64> {
        let mut number = 0;
        for (index, &byte) in self.0.peek_bytes().iter().take(10).enumerate() {
            number |= u64::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                return self.0.read_bytes(index as u64 + 1).ok().and(Some(number));
            }
        }
        None
    }

    pub(crate) fn wide(&mut self) -> Option<u128> {
        Some(u128::from(self.unsigned()?) | u128::from(self.unsigned()?) << 64)
    }

    pub(crate) fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.unsigned()?;
        self.0.read_bytes(length).ok()
    }
}
