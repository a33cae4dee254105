//! The disassembler.

mod aiming;
mod code;
mod data;
mod file;
mod known_lines;
mod lister;
mod plan;
mod scope;
mod side_tables;
mod survey;
mod tables;
mod wording;

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

pub(crate) use self::code::Outline;
use self::lister::Lister;
pub(super) use self::side_tables::leads_with_place;
use super::{Cursor, Dialect, Printer};
use crate::error::Error;
use crate::reflect::spelling::conventions_of;
use crate::schema::Conventions;
use crate::set::{File, FileError, Format, InstructionSet};
use crate::stream::{Geometry, Reader};

/// How code is listed. With any options, assembling the listing gives the same units.
///
/// Bytes that do not decode are listed as data. An instruction that the assembler would encode in another
/// way has a mark, such as `{size 3}`, or if no mark can force it, is listed as `.units`.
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
#[derive(Debug, Clone)]
pub struct Listing {
    offsets: bool,
    units: bool,
    printer: Printer,
    labels: Labels,
    base: Option<u64>,
    entries: Vec<u64>,
    data: Vec<Range<u64>>,
    follows: bool,
    spellings: bool,
    names_targets: bool,
}

impl Default for Listing {
    fn default() -> Self {
        Self::new()
    }
}

type Labels = BTreeMap<u64, Vec<String>>;

impl Listing {
    /// The plainest listing.
    pub fn new() -> Self {
        let (offsets, units, printer, labels, base, entries, data, follows) = Default::default();
        Self {
            offsets,
            units,
            printer,
            labels,
            base,
            entries,
            data,
            follows,
            spellings: true,
            names_targets: true,
        }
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

    /// The address that the code is loaded at, in units. Other positions are then addresses too. A file's
    /// bodies start at 0.
    ///
    /// ```
    /// use opcodec::text::Listing;
    /// use opcodec::{Abs, Bytes, Instruction};
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes)]
    /// enum Op { #[op(terminator)] Stop, Load(#[op(address)] Abs<u8>) }
    ///
    /// let style = Listing::new().base(0x80).entry(0x81).follow(true).label(0xff, "port");
    /// assert_eq!(style.list::<Op>(&[0, 1, 0x80, 1, 0xff, 0, 1, 0])?, "\
    /// port = 0xff
    ///     .org 0x80
    /// L0:
    ///     .byte 0x0
    ///     Load L0
    ///     Load port
    ///     Stop
    ///     .byte 0x1, 0x0
    /// ");
    /// # Ok::<(), opcodec::Error>(())
    /// ```
    #[must_use]
    pub fn base(self, base: u64) -> Self {
        Self { base: Some(base), ..self }
    }

    /// Says that an instruction starts at `position`. See [`base`](Self::base).
    #[must_use]
    pub fn entry(mut self, position: u64) -> Self {
        self.entries.push(position);
        self
    }

    /// Says that these positions are data. A stream of bits has none.
    #[must_use]
    pub fn data(mut self, positions: Range<u64>) -> Self {
        self.data.push(positions);
        self
    }

    /// Whether only that is code which control reaches from the entries, or with none from the start. It
    /// goes along every target but an `address`, and stops at a `terminator`.
    #[must_use]
    pub fn follow(self, follows: bool) -> Self {
        Self { follows, ..self }
    }

    /// Whether instructions have their preferred spellings, as they do at first.
    #[must_use]
    pub fn spellings(self, spellings: bool) -> Self {
        Self { spellings, ..self }
    }

    /// Whether targets get labels of the listing's making, as they do at first.
    #[must_use]
    pub fn new_labels(self, names_targets: bool) -> Self {
        Self { names_targets, ..self }
    }

    /// Gives `position` a name. Where no line starts there, it becomes a constant. The name is made of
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
    /// As [`write`](Self::write).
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
    /// If the code ends inside a unit, or if a label or an entry is wrong.
    /// What comes before is listed.
    pub fn write<I: InstructionSet>(
        &self,
        code: Reader<'_, <I::Frame as Format>::Stream>,
        context: impl Fn() -> I::Start,
        dialect: &mut impl Dialect,
        text: &mut String,
    ) -> Result<(), Error> {
        self.check_labels(I::SET.conventions)?;
        Lister::new(self, I::SET.conventions, dialect, text).flat_code::<I>(code, &context)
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
        self.check_labels(conventions_of(F::KIND))?;
        Lister::new(self, conventions_of(F::KIND), dialect, text).file(&file)?;
        file::check_canonical(&file, bytes)
    }

    /// Requires that an assembler would read each name as it is meant.
    fn check_labels(&self, conventions: &'static Conventions) -> Result<(), Error> {
        let mut seen = BTreeSet::new();
        let is_right = |name: &String| {
            let is_name =
                Cursor::following(conventions, name.as_bytes(), 0).name() == name.as_bytes();
            let is_number =
                name.starts_with('$') && conventions.numbers == crate::NumberStyle::Dollar;
            let is_local =
                !conventions.local_prefix.is_empty() && name.starts_with(conventions.local_prefix);
            is_name && !name.is_empty() && !is_number && !is_local && name != conventions.here
        };
        match self.labels.values().flatten().all(|name| is_right(name) && seen.insert(name)) {
            true => Ok(()),
            false => Err(Error::invalid("a label is given twice, or is no name that is not local")),
        }
    }

    /// The outline of `code`, and those of the bodies in it.
    pub(crate) fn outline<I: InstructionSet>(
        &self,
        code: Reader<'_, <I::Frame as Format>::Stream>,
        context: impl Fn() -> I::Start,
        dialect: &mut impl Dialect,
    ) -> Result<Vec<Outline>, Error> {
        Lister::new(self, I::SET.conventions, dialect, &mut String::new())
            .outlines(|it| it.flat_code::<I>(code, &context))
    }

    /// The outline of each body of `file`.
    pub(crate) fn outline_file<F: File>(
        &self,
        file: &F,
        dialect: &mut impl Dialect,
    ) -> Result<Vec<Outline>, FileError> {
        Lister::new(self, conventions_of(F::KIND), dialect, &mut String::new())
            .outlines(|it| it.file(file))
    }
}
