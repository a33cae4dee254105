//! The one error type of this crate.

use std::fmt;

use opcodec::text::{Diagnostic, Mistake};

use crate::bytecode::Section;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a text, a program or a run was refused, and where.
///
/// ```
/// let error = opcodec_pdl::Ir::parse("\"a.use\"(%x) : (i32) -> ()").unwrap_err();
/// assert_eq!(error.line_and_column(), Some((1, 9)));
/// assert!(error.to_string().starts_with("line 1, column 9: `%x` is never defined"));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Details {
    message: String,
    byte_offset: Option<usize>,
    /// It has no message, since [`Error::within`] can still add to that.
    place: Option<Diagnostic>,
    instruction: Option<(Section, u32)>,
}

impl Error {
    /// An error of your own, for a host or a native function to return.
    #[cold]
    pub fn new(message: impl fmt::Display) -> Self {
        Self(Box::new(Details { message: message.to_string(), ..Details::default() }))
    }

    /// Where a text is at fault, counted from 1.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.0.place.as_ref().map(|place| (place.line, place.column))
    }

    /// Places the error in a text, unless it has a place already.
    pub(crate) fn at(mut self, byte_offset: impl Into<Option<usize>>) -> Self {
        self.0.byte_offset = self.0.byte_offset.or(byte_offset.into());
        self
    }

    /// Names the instruction that the error is about, in the form of opcodec's own errors.
    pub(crate) fn in_instruction(mut self, section: Section, address: u32, name: &str) -> Self {
        self.0.instruction = Some((section, address));
        let section = section.name();
        let byte = u64::from(address) * 2;
        self.within(format_args!("{section}: at word {address} (byte {byte:#x}): {name}"))
    }

    /// The instruction that the verifier refused.
    pub(crate) fn instruction(&self) -> Option<(Section, u32)> {
        self.0.instruction
    }

    /// Says what was being done.
    #[cold]
    pub(crate) fn within(mut self, what: impl fmt::Display) -> Self {
        self.0.message = format!("{what}: {}", self.0.message);
        self
    }

    /// Adds the line, the column and a quotation of `text`. For an error of a run, `text` is what the
    /// IR was parsed from, and the place is that of the op that was matched.
    #[must_use]
    pub fn quoting(mut self, text: &str) -> Self {
        let Some(offset) = self.0.byte_offset.take() else { return self };
        let offset = text.floor_char_boundary(offset);
        self.0.place = Some(Diagnostic::new(text.as_bytes(), Mistake::new(offset..offset, "")));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(mut diagnostic) = self.0.place.clone() else {
            return f.write_str(&self.0.message);
        };
        diagnostic.message.clone_from(&self.0.message);
        diagnostic.fmt(f)
    }
}

impl std::error::Error for Error {}

impl From<opcodec::Error> for Error {
    #[cold]
    fn from(error: opcodec::Error) -> Self {
        Self::new(error)
    }
}

impl From<opcodec::FileError> for Error {
    #[cold]
    fn from(error: opcodec::FileError) -> Self {
        Self::new(error)
    }
}

/// Returns an error with a formatted message. `at offset,` before that places it in a text.
macro_rules! bail {
    (at $byte_offset:expr, $($message:tt)*) => {
        return Err($crate::error::Error::new(format_args!($($message)*)).at($byte_offset))
    };
    ($($message:tt)*) => {
        return Err($crate::error::Error::new(format_args!($($message)*)))
    };
}

/// Returns an error with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            $crate::error::bail!($($message)*);
        }
    };
}

pub(crate) use {bail, ensure};

/// Bounds work that hostile input could make quadratic or worse.
#[derive(Debug)]
pub(crate) struct Budget {
    left: u64,
    complaint: &'static str,
}

impl Budget {
    pub(crate) fn new(left: u64, complaint: &'static str) -> Self {
        Self { left, complaint }
    }

    #[inline]
    pub(crate) fn spend(&mut self, amount: usize) -> Result<()> {
        self.left =
            self.left.checked_sub(amount as u64).ok_or_else(|| Error::new(self.complaint))?;
        Ok(())
    }
}
