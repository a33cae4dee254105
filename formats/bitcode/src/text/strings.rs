//! A metadata block's strings, which a listing shows one by one.

use opcodec::{Bits, Buffer, Error};

use crate::records::MetadataRecord;

/// What a `Strings` record holds.
pub(super) struct Joined {
    count: u32,
    offset: u32,
    blob: Vec<u8>,
}

impl Joined {
    pub(super) fn new(strings: &[impl AsRef<[u8]>]) -> Result<Self, Error> {
        let mut lengths = Buffer::<Bits>::new();
        lengths.append(|writer| {
            strings
                .iter()
                .try_for_each(|string| writer.write_vbr(string.as_ref().len() as u64, 6))?;
            writer.align(32);
            Ok(())
        })?;
        let mut blob = lengths.into_bytes();
        let sizes = u32::try_from(strings.len()).ok().zip(u32::try_from(blob.len()).ok());
        let (count, offset) =
            sizes.ok_or_else(|| crate::error::invalid("there are too many strings"))?;
        strings.iter().for_each(|string| blob.extend(string.as_ref()));
        Ok(Self { count, offset, blob })
    }

    pub(super) fn record(&self) -> MetadataRecord<'_> {
        MetadataRecord::Strings { count: self.count, offset: self.offset, blob: &self.blob }
    }
}

/// The strings of a record, if joining them gives it back.
pub(super) fn split<'a>(record: &MetadataRecord<'a>) -> Option<Vec<&'a [u8]>> {
    let strings: Vec<_> = record.strings().collect::<Result<_, _>>().ok()?;
    (Joined::new(&strings).ok()?.record() == *record).then_some(strings)
}
