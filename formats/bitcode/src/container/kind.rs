//! Telling containers by their first bytes.

use std::fmt;

/// A kind of file that can hold bitcode.
///
/// ```
/// use opcodec_bitcode::container::Kind;
///
/// assert_eq!(Kind::of(b"!<arch>\n"), Some(Kind::Archive));
/// assert_eq!(Kind::Elf.to_string(), "an ELF object");
/// assert_eq!(Kind::of(&opcodec_bitcode::MAGIC), None);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// An archive in the GNU, BSD or COFF form, such as a `.a`, a `.lib` or an `.rlib`.
    Archive,
    /// An archive that has only the paths of its members.
    ThinArchive,
    /// Apple's file with a part for each architecture.
    Universal,
    /// An ELF object, program or shared library.
    Elf,
    /// A Mach-O object, program or shared library.
    MachO,
    /// A COFF object.
    Coff,
    /// A WebAssembly object.
    Wasm,
    /// A DirectX shader, whose magic is `DXBC`.
    Dxil,
}

/// A Java class has the magic of a universal file, and its version in place of the count of parts.
const FIRST_JAVA_VERSION: u8 = 45;

impl Kind {
    /// The kind of a file, by its first eight bytes.
    pub fn of(start: &[u8]) -> Option<Self> {
        Some(match start {
            _ if start.starts_with(&object::archive::MAGIC) => Self::Archive,
            _ if start.starts_with(&object::archive::THIN_MAGIC) => Self::ThinArchive,
            [0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, ..FIRST_JAVA_VERSION, ..] => Self::Universal,
            [0x7f, b'E', b'L', b'F', ..] => Self::Elf,
            [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] | [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..] => {
                Self::MachO
            }
            // COFF has no magic, and starts with its machine: x86, x86-64, ARM, ARM64 or ARM64EC.
            [0x4c, 0x01, ..] | [0x64, 0x86 | 0xaa, ..] | [0xc4, 0x01, ..] | [0x41, 0xa6, ..] => {
                Self::Coff
            }
            // The form for more than 65,279 sections.
            [0, 0, 0xff, 0xff, 2, 0, ..] => Self::Coff,
            [0, b'a', b's', b'm', ..] => Self::Wasm,
            [b'D', b'X', b'B', b'C', ..] => Self::Dxil,
            _ => return None,
        })
    }

    /// What a file of this kind is, with its article: `an archive`.
    pub const fn description(self) -> &'static str {
        match self {
            Self::Archive => "an archive",
            Self::ThinArchive => "a thin archive",
            Self::Universal => "a universal Mach-O file",
            Self::Elf => "an ELF object",
            Self::MachO => "a Mach-O object",
            Self::Coff => "a COFF object",
            Self::Wasm => "a WebAssembly object",
            Self::Dxil => "a DXIL container",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.description())
    }
}
