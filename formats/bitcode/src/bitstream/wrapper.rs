//! The header that Darwin and Android put around a bitstream.

use std::ops::Range;

use opcodec::Error;

use crate::error::{invalid, invalid_value};

pub(super) const MAGIC: u32 = 0x0b17_c0de;
/// The magic, a version, and the stream's offset and size.
const COMMON_BYTES: usize = 16;
const DARWIN_BYTES: usize = 20;
const OFFSET_WORD: usize = 2;
const SIZE_WORD: usize = 3;

/// What stands before and after a wrapped bitstream. All of it is kept, understood or not.
///
/// ```
/// use opcodec_bitcode::bitstream::{Cursor, Wrapper, Writer};
///
/// let mut writer = Writer::new(*b"DEMO");
/// writer.enter(8, 3)?;
/// writer.end()?;
/// let file = Wrapper::android(14, 1800, 3).wrap(&writer.finish()?)?;
/// let wrapper = Cursor::new(&file)?.wrapper().unwrap();
/// assert_eq!(wrapper.android_api(), Some(14));
/// # Ok::<(), opcodec_bitcode::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wrapper {
    header: Vec<u8>,
    trailer: Vec<u8>,
}

impl Wrapper {
    /// Darwin's wrapper, for a Mach-O CPU type.
    pub fn darwin(cpu_type: u32) -> Self {
        Self::of_words(&[cpu_type])
    }

    /// Android's wrapper, as the RenderScript compiler writes it.
    pub fn android(target_api: u32, compiler_version: u32, optimization_level: u32) -> Self {
        let field = |tag: u32| 4 << 16 | tag;
        let (compiler, level) = (field(0x4001), field(0x4002));
        Self::of_words(&[0, target_api, 0, compiler, compiler_version, level, optimization_level])
    }

    fn of_words(own: &[u32]) -> Self {
        let common = [MAGIC, 0, (COMMON_BYTES + size_of_val(own)) as u32, 0];
        let header = common.iter().chain(own).flat_map(|word| word.to_le_bytes()).collect();
        Self { header, trailer: Vec::new() }
    }

    /// The wrapper with these bytes before and after the stream, if `header` is one.
    pub fn from_parts(header: Vec<u8>, trailer: Vec<u8>) -> Option<Self> {
        let offset = word(&header, OFFSET_WORD)? as usize;
        let is_header =
            word(&header, 0)? == MAGIC && offset == header.len() && offset >= COMMON_BYTES;
        is_header.then_some(Self { header, trailer })
    }

    /// The CPU type, if this is Darwin's wrapper.
    pub fn cpu_type(&self) -> Option<u32> {
        word(&self.header, 4).filter(|_| self.header.len() == DARWIN_BYTES)
    }

    /// The target API level, if this is Android's wrapper.
    pub fn android_api(&self) -> Option<u32> {
        word(&self.header, 5)
    }

    /// The bytes before the stream.
    pub fn header(&self) -> &[u8] {
        &self.header
    }

    /// The bytes after the stream, up to the next one.
    pub fn trailer(&self) -> &[u8] {
        &self.trailer
    }

    /// A file with `stream` in this wrapper. If its size is new, Darwin's padding is made anew.
    ///
    /// # Errors
    ///
    /// If the stream has 4 GiB or more.
    pub fn wrap(&self, stream: &[u8]) -> Result<Vec<u8>, crate::Error> {
        let size = u32::try_from(stream.len()).map_err(|_| {
            let cause = invalid_value(stream.len() as u64, "bytes do not fit in a wrapper");
            crate::Error::new(cause, 0, Vec::new())
        })?;
        let mut file = [&self.header, stream].concat();
        file[SIZE_WORD * 4..COMMON_BYTES].copy_from_slice(&size.to_le_bytes());
        let is_padding = self.cpu_type().is_some() && self.trailer.iter().all(|&byte| byte == 0);
        if is_padding && word(&self.header, SIZE_WORD) != Some(size) {
            file.resize(file.len().next_multiple_of(16), 0);
        } else {
            file.extend(&self.trailer);
        }
        Ok(file)
    }

    /// The bytes of `file` that are the stream.
    pub(super) fn locate(file: &[u8]) -> Result<Range<usize>, Error> {
        if word(file, 0) != Some(MAGIC) {
            return Ok(0..file.len());
        }
        let (offset, size) = word(file, OFFSET_WORD)
            .zip(word(file, SIZE_WORD))
            .ok_or_else(|| invalid("the input ends inside the wrapper"))?;
        if (offset as usize) < COMMON_BYTES {
            return Err(invalid_value(offset.into(), "is an offset inside the wrapper itself"));
        }
        let end = u64::from(offset) + u64::from(size);
        if end > file.len() as u64 {
            return Err(invalid_value(end, "bytes are in the wrapper, but the input ends earlier"));
        }
        Ok(offset as usize..end as usize)
    }
}

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    bytes.as_chunks().0.get(index).copied().map(u32::from_le_bytes)
}
