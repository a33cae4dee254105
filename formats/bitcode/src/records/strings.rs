//! The strings of a metadata block, which share one blob.

use opcodec::{Bits, Error, ErrorKind, Reader};

use super::MetadataRecord;

impl<'a> MetadataRecord<'a> {
    /// The number of metadata ids that the record takes. As in LLVM, an unknown one takes none.
    pub fn defined_ids(&self) -> u32 {
        match self {
            Self::Strings { count, .. } => *count,
            Self::Name { .. } | Self::NamedNode { .. } | Self::Kind { .. } => 0,
            Self::GlobalAttachment { .. } | Self::IndexOffset { .. } | Self::Index { .. } => 0,
            Self::Unknown { .. } => 0,
            _ => 1,
        }
    }

    /// Each string of a `Strings` record. Any other record has none.
    ///
    /// If the blob does not hold a string, that is an error and the last item.
    ///
    /// ```
    /// use opcodec_bitcode::records::MetadataRecord;
    ///
    /// let record = MetadataRecord::Strings { count: 2, offset: 4, blob: b"\x81\0\0\0abc" };
    /// assert_eq!(record.strings().collect::<Result<Vec<_>, _>>()?, [&b"a"[..], b"bc"]);
    /// # Ok::<(), opcodec::Error>(())
    /// ```
    pub fn strings(&self) -> impl Iterator<Item = Result<&'a [u8], Error>> + use<'a> {
        let (mut count, (lengths, mut characters)) = match *self {
            Self::Strings { count, offset, blob } => {
                (count, blob.split_at_checked(offset as usize).unwrap_or_default())
            }
            _ => Default::default(),
        };
        let mut lengths = Reader::<Bits>::new(lengths);
        std::iter::from_fn(move || {
            count = count.checked_sub(1)?;
            let string = lengths.read_vbr(6).and_then(|length| {
                let string =
                    usize::try_from(length).ok().and_then(|end| characters.split_off(..end));
                Ok(string.ok_or(ErrorKind::CountTooLarge { count: length })?)
            });
            Some(string.inspect_err(|_| count = 0))
        })
    }
}
