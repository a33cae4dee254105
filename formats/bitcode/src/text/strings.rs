//! A metadata block's strings, which a listing shows one by one.

use opcodec::{Bits, Buffer, Error};

use crate::error::invalid;
use crate::records::MetadataRecord;

/// The `Strings` record that holds `strings`. Its blob is built in `blob`.
pub(super) fn join<'b>(
    strings: &[impl AsRef<[u8]>],
    blob: &'b mut Vec<u8>,
) -> Result<MetadataRecord<'b>, Error> {
    let mut lengths = Buffer::<Bits>::new();
    lengths.append(|writer| {
        strings.iter().try_for_each(|string| writer.write_vbr(string.as_ref().len() as u64, 6))?;
        writer.align(32);
        Ok(())
    })?;
    *blob = lengths.into_bytes();
    let sizes = u32::try_from(strings.len()).ok().zip(u32::try_from(blob.len()).ok());
    let (count, offset) = sizes.ok_or_else(|| invalid("there are too many strings"))?;
    strings.iter().for_each(|string| blob.extend(string.as_ref()));
    Ok(MetadataRecord::Strings { count, offset, blob })
}

/// The strings of a record, if joining them gives it back.
pub(super) fn split<'a>(record: &MetadataRecord<'a>) -> Option<Vec<&'a [u8]>> {
    let strings: Vec<_> = record.strings().collect::<Result<_, _>>().ok()?;
    (join(&strings, &mut Vec::new()).ok()? == *record).then_some(strings)
}
