//! The one error type of this crate.

use std::fmt;

use crate::program::Section;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// The characters of a source line that are shown on each side of the fault.
const EXCERPT: usize = 80;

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
    excerpt: Option<Excerpt>,
    instruction: Option<(Section, u32)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Excerpt {
    line: usize,
    column: usize,
    before: String,
    after: String,
}

impl Error {
    /// An error of your own, for a host or a native function to return.
    #[cold]
    pub fn new(message: impl fmt::Display) -> Self {
        Self(Box::new(Details { message: message.to_string(), ..Details::default() }))
    }

    /// Where a text is at fault, counted from 1.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.0.excerpt.as_ref().map(|excerpt| (excerpt.line, excerpt.column))
    }

    /// Places the error in a text, unless it has a place already.
    pub(crate) fn at(mut self, byte_offset: usize) -> Self {
        self.0.byte_offset.get_or_insert(byte_offset);
        self
    }

    #[cold]
    pub(crate) fn at_op<H: crate::Host>(self, host: &H, op: H::Op) -> Self {
        host.byte_offset(op).into_iter().fold(self, Self::at)
    }

    pub(crate) fn at_instruction(mut self, section: Section, address: u32) -> Self {
        self.0.instruction = Some((section, address));
        self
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
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let start = before.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}');
        let column = start.chars().count();
        let blank = |c: char| if c.is_control() { ' ' } else { c };
        self.0.excerpt = Some(Excerpt {
            line: before.matches('\n').count() + 1,
            column: column + 1,
            before: start.chars().skip(column.saturating_sub(EXCERPT)).map(blank).collect(),
            after: after.lines().take(1).flat_map(str::chars).take(EXCERPT).map(blank).collect(),
        });
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, excerpt, .. } = &*self.0;
        let Some(Excerpt { line, column, before, after }) = excerpt else {
            return f.write_str(message);
        };
        let indent = " ".repeat(before.chars().count());
        write!(f, "line {line}, column {column}: {message}\n  {before}{after}\n  {indent}^")
    }
}

impl std::error::Error for Error {}

impl From<opcodec::Error> for Error {
    #[cold]
    fn from(error: opcodec::Error) -> Self {
        Self::new(error)
    }
}

/// Returns an error with a formatted message.
macro_rules! bail {
    ($($message:tt)*) => {
        return Err($crate::Error::new(format_args!($($message)*)))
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
