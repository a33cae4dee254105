//! What is said about a patched file.

use std::collections::BTreeSet;
use std::fmt;

/// A file, and what was done to it besides the edit.
///
/// ```
/// use opcodec_bitcode::Note;
/// use opcodec_bitcode::text::{assemble_with_notes, disassemble};
///
/// let listing = disassemble(&std::fs::read("../../examples/data/tally.bc")?)?;
/// assert!(assemble_with_notes(listing.as_bytes())?.notes.is_empty());
///
/// let patched = assemble_with_notes(listing.replace("opcode: Sub", "opcode: Add").as_bytes())?;
/// assert!(patched.notes.contains(&Note::DroppedSummary));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Patched {
    /// The bitcode.
    pub bytes: Vec<u8>,
    /// What the user should be told.
    pub notes: BTreeSet<Note>,
    /// Whether it differs from what was read, or has a module that differs from what was listed.
    /// A listing of version 1 with no digest is taken at its word, and does not count.
    pub is_edited: bool,
}

/// Something that an edit has brought about. [`Patched`] has an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Note {
    /// The summary for link-time optimization described the code before the edit.
    DroppedSummary,
    /// The module's hash is that of the edited module.
    RenewedHash,
    /// The symtab blob described the symbols before the edit.
    DroppedSymbolTable,
    /// An edited listing has version 1, which does not label instructions, blocks and table entries.
    OldListing,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DroppedSummary => {
                "the LTO summary was stale and is dropped; `opt -module-summary` makes a new one"
            }
            Self::RenewedHash => "the module's hash is renewed",
            Self::DroppedSymbolTable => "the symbol table is dropped; linkers build it again",
            Self::OldListing => {
                "a listing of version 1 does not show whether instructions or blocks have moved; \
                 to add or delete lines, list the original file again"
            }
        })
    }
}
