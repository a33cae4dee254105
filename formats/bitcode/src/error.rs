//! What went wrong, and where in the file.

use std::fmt;

use opcodec::ErrorKind;

use crate::{BlockKind, Context};

/// Why a bitstream could not be read or written.
///
/// ```
/// use opcodec_bitcode::bitstream::{Choice, Cursor, Writer};
///
/// let mut writer = Writer::new(*b"DEMO");
/// writer.enter(9, 3)?;
/// writer.write(7, &[1; 20], None, Choice::Shortest)?;
/// writer.end()?;
/// let bytes = writer.finish()?;
///
/// let mut cursor = Cursor::new(&bytes[..20])?;
/// cursor.next()?;
/// let error = cursor.next().unwrap_err();
/// assert_eq!((error.bit_position(), error.code()), (96, Some(7)));
/// assert_eq!(
///     error.to_string(),
///     "at bit 96, in block 9, record 7: a count of 20 is more than the input can hold",
/// );
/// # Ok::<(), opcodec_bitcode::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    cause: opcodec::Error,
    kind: ErrorKind,
    bit_position: u64,
    path: Vec<u32>,
    /// Names for the outermost blocks of the path.
    names: Vec<&'static str>,
    code: Option<u64>,
}

impl Error {
    #[cold]
    pub(crate) fn new(cause: opcodec::Error, bit_position: u64, path: Vec<u32>) -> Self {
        let kind = cause.kind();
        Self(Box::new(Details { cause, kind, bit_position, path, names: Vec::new(), code: None }))
    }

    pub(crate) fn in_record(mut self, code: Option<u64>) -> Self {
        self.0.code = code;
        self
    }

    /// Adds the names of the blocks, as far as they are known.
    #[cold]
    pub(crate) fn named_by(mut self, context: &Context) -> Self {
        let known = context.path().take_while(|kind| !matches!(kind, BlockKind::Other(_)));
        self.0.names = known.map(BlockKind::name).collect();
        self
    }

    /// When a record's operands run out, more input would not help.
    pub(crate) fn within_record(mut self) -> Self {
        if self.0.kind == ErrorKind::UnexpectedEnd {
            self.0.kind = ErrorKind::TooShort;
        }
        self
    }

    pub(crate) fn cause(&self) -> opcodec::Error {
        self.0.cause
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where the entry at fault starts. In reading it counts from the start of the file, and in
    /// writing from the magic.
    pub fn bit_position(&self) -> u64 {
        self.0.bit_position
    }

    /// The ids of the open blocks, outermost first.
    pub fn path(&self) -> &[u32] {
        &self.0.path
    }

    /// The code of the record at fault, if it could be read.
    pub fn code(&self) -> Option<u64> {
        self.0.code
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { cause, kind, bit_position, path, names, code } = &*self.0;
        write!(f, "at bit {bit_position}")?;
        for (depth, id) in path.iter().enumerate() {
            write!(f, "{} {id}", if depth == 0 { ", in block" } else { " >" })?;
            if let Some(name) = names.get(depth) {
                write!(f, " ({name})")?;
            }
        }
        if let Some(code) = code {
            write!(f, ", record {code}")?;
        }
        if let Some(variant) = cause.instruction() {
            write!(f, " ({})", variant.name)?;
        }
        if let Some(operand) = cause.operand() {
            write!(f, ", operand `{}`", operand.name)?;
        }
        write!(f, ": {kind}")
    }
}

impl std::error::Error for Error {}

#[cold]
pub(crate) fn invalid(reason: &'static str) -> opcodec::Error {
    ErrorKind::Invalid { reason }.into()
}

#[cold]
pub(crate) fn invalid_value(value: u64, reason: &'static str) -> opcodec::Error {
    ErrorKind::InvalidValue { value, reason }.into()
}
