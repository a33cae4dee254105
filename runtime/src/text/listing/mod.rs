//! The disassembler.

mod code;
mod file;
mod known_lines;
mod lister;
mod long_branches;
mod scope;
mod side_tables;
mod tables;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

pub(crate) use self::code::Outline;
use self::lister::Lister;
pub(super) use self::side_tables::leads_with_place;
use super::{Dialect, Printer};
use crate::error::Error;
use crate::set::{File, FileError, Format, InstructionSet};
use crate::stream::{Geometry, Reader};

/// How code is listed. With any options, assembling the listing gives the same units.
///
/// An instruction that would be encoded in another way, such as a LEB128 number with spare bytes, is
/// listed as `.units`.
///
/// ```
/// use opcodec::text::Listing;
/// use opcodec::{Bytes, Instruction, Uleb};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Push(#[op(with = Uleb)] u32);
///
/// let text = Listing::new().offsets(true).units(true).label(0, "main").list::<Push>(&[0, 3, 0, 0x83, 0])?;
/// assert_eq!(text, "main:
///     Push 3                              ; 0x0000: 00 03
///     .units 0x00, 0x83, 0x00             ; 0x0002: Push 3
/// ");
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Listing {
    offsets: bool,
    units: bool,
    printer: Printer,
    labels: Labels,
}

type Labels = BTreeMap<u64, Vec<String>>;

impl Listing {
    /// The plainest listing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether a comment gives each instruction's position, in units of the stream. Between braces, it
    /// gives the offset in the file.
    #[must_use]
    pub fn offsets(self, offsets: bool) -> Self {
        Self { offsets, ..self }
    }

    /// Whether a comment gives each instruction's units.
    #[must_use]
    pub fn units(self, units: bool) -> Self {
        Self { units, ..self }
    }

    /// Whether operands have their names before them.
    #[must_use]
    pub fn field_names(self, field_names: bool) -> Self {
        Self { printer: Printer { field_names }, ..self }
    }

    /// Gives the instruction at `position` a label, as for an entry point. The name is made of
    /// letters, digits, `_`, `.` and `$`, and does not start with a digit. In a file, the position is
    /// one of the first body among its fields.
    #[must_use]
    pub fn label(mut self, position: u64, name: impl Into<String>) -> Self {
        self.labels.entry(position).or_default().push(name.into());
        self
    }

    /// The listing of `bytes`, from the default context. For a stream of bits, use
    /// [`write`](Self::write) with a reader that ends where the instructions do.
    ///
    /// # Errors
    ///
    /// If an instruction does not decode.
    pub fn list<I: InstructionSet<Start: Default>>(&self, bytes: &[u8]) -> Result<String, Error> {
        const { assert!(!<I::Frame as Format>::Stream::PACKED, "use `write` for a stream of bits") };
        let mut text = String::new();
        self.write::<I>(Reader::new(bytes), Default::default, &mut (), &mut text)?;
        Ok(text)
    }

    /// Appends the listing of `code` to `text`. Each pass starts in the context that `context` gives.
    ///
    /// # Errors
    ///
    /// If an instruction does not decode. Those before it are listed.
    pub fn write<I: InstructionSet>(
        &self,
        code: Reader<'_, <I::Frame as Format>::Stream>,
        context: impl Fn() -> I::Start,
        dialect: &mut impl Dialect,
        text: &mut String,
    ) -> Result<(), Error> {
        Lister::new(self, dialect, text).flat_code::<I>(code, &context)
    }

    /// Appends the listing of a whole file to `text`. [`assemble_file`](super::assemble_file) has an
    /// example.
    ///
    /// # Errors
    ///
    /// If a part of the file does not decode, or if one outside its bodies is stored in another way than
    /// it would be written, which no text could say. What comes before is listed.
    pub fn write_file<F: File>(
        &self,
        bytes: &[u8],
        dialect: &mut impl Dialect,
        text: &mut String,
    ) -> Result<(), FileError> {
        let file = F::from_bytes(bytes)?;
        Lister::new(self, dialect, text).file(&file)?;
        file::check_canonical(&file, bytes)
    }

    /// The outline of `code`, and those of the bodies in it.
    pub(crate) fn outline<I: InstructionSet>(
        &self,
        code: Reader<'_, <I::Frame as Format>::Stream>,
        context: impl Fn() -> I::Start,
        dialect: &mut impl Dialect,
    ) -> Result<Vec<Outline>, Error> {
        Lister::new(self, dialect, &mut String::new())
            .outlines(|it| it.flat_code::<I>(code, &context))
    }

    /// The outline of each body of `file`.
    pub(crate) fn outline_file(
        &self,
        file: &impl File,
        dialect: &mut impl Dialect,
    ) -> Result<Vec<Outline>, FileError> {
        Lister::new(self, dialect, &mut String::new()).outlines(|it| it.file(file))
    }
}
