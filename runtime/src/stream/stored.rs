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
    pub fn unsigned(&mut self) -> Option<u64> {
        self.0.read_vbr(8).ok()
    }

    pub(crate) fn wide(&mut self) -> Option<u128> {
        Some(u128::from(self.unsigned()?) | u128::from(self.unsigned()?) << 64)
    }

    pub(crate) fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.unsigned()?;
        self.0.read_bytes(length).ok()
    }
}
