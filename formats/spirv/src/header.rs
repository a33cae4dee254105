//! The five words before the instructions.

use core::fmt;

use opcodec::{Error, ErrorKind, Words32};

const MAGIC: u32 = 0x0723_0203;
pub(crate) const HEADER_WORDS: usize = 5;

/// The start of a module. Its `Display` is a comment for a listing.
///
/// ```
/// use opcodec_spirv::{Header, ModuleWriter, Version};
///
/// let header = Header { big_endian: true, ..Header::new(Version::new(1, 0)) };
/// let bytes = ModuleWriter::with_header(header).finish();
/// assert_eq!(bytes[..8], [7, 0x23, 2, 3, 0, 1, 0, 0]);
/// assert!(Header::has_magic(&bytes));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Header {
    /// The version of SPIR-V. Reading accepts any.
    pub version: Version,
    /// The tool that wrote the module in the high half, and its own version in the low.
    pub generator: u32,
    /// A number above every id. Reading does not rely on it.
    pub bound: u32,
    /// Reserved, and 0 so far.
    pub schema: u32,
    /// Whether the file has each word's most significant byte first.
    pub big_endian: bool,
}

/// A version of SPIR-V, as its word in the header.
///
/// ```
/// let version = opcodec_spirv::Version::new(1, 6);
/// assert_eq!((version.0, version.to_string().as_str()), (0x0001_0600, "1.6"));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u32);

impl Version {
    /// The version `major.minor`.
    pub const fn new(major: u8, minor: u8) -> Self {
        Self(u32::from_be_bytes([0, major, minor, 0]))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [_, major, minor, _] = self.0.to_be_bytes();
        write!(f, "{major}.{minor}")
    }
}

impl Header {
    /// The header of a little-endian module with no ids yet.
    pub const fn new(version: Version) -> Self {
        Self { version, generator: 0, bound: 1, schema: 0, big_endian: false }
    }

    /// Whether `bytes` starts as a SPIR-V module does, in either byte order.
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC.to_le_bytes()) || bytes.starts_with(&MAGIC.to_be_bytes())
    }

    pub(crate) fn read(bytes: &[u8]) -> Result<Self, Error> {
        if !Self::has_magic(bytes) {
            let reason = "this is not SPIR-V, which starts with the word 0x07230203";
            return Err(Error::from(ErrorKind::Invalid { reason }).at::<Words32>(0));
        }
        let words = bytes.as_chunks().0;
        let Some(words) = words.first_chunk::<HEADER_WORDS>() else {
            return Err(Error::from(ErrorKind::UnexpectedEnd).at::<Words32>(words.len() as u64));
        };
        let big_endian = words[0] == MAGIC.to_be_bytes();
        let [_, version, generator, bound, schema] =
            words.map(if big_endian { u32::from_be_bytes } else { u32::from_le_bytes });
        Ok(Self { version: Version(version), generator, bound, schema, big_endian })
    }

    pub(crate) fn words(&self) -> [u32; HEADER_WORDS] {
        [MAGIC, self.version.0, self.generator, self.bound, self.schema]
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { version, generator, bound, schema, .. } = self;
        writeln!(f, "; SPIR-V\n; Version: {version}\n; Generator: {generator:#010x}")?;
        write!(f, "; Bound: {bound}\n; Schema: {schema}")
    }
}

/// Converts between the byte orders. Strings fill each word from its low byte in both.
pub(crate) fn swap_words(bytes: &mut [u8]) {
    bytes.as_chunks_mut::<4>().0.iter_mut().for_each(|word| word.reverse());
}
