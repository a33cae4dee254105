//! What went wrong, and in which function and record.

use std::fmt;

use crate::Name;

pub(crate) type Result<T = (), E = Error> = std::result::Result<T, E>;

/// The sorts of [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The bits are no bitstream of LLVM's IR, or hold a record that this crate does not know.
    Malformed,
    /// The records or instructions do not fit together.
    Invalid,
    /// The module is sound, but the target has no way to say it.
    Unsupported,
}

/// Why a module could not be read, built or written.
///
/// ```
/// use opcodec_module::{BinaryOpcode, ErrorKind, Module, TypeId, Value};
///
/// let mut module = Module::new();
/// let ty = module.types.function(TypeId::I32, &[TypeId::I32, TypeId::I64]);
/// let function = module.add_function("sum", ty);
/// let mut code = module.build(function)?;
/// let error = code.binary(BinaryOpcode::Add, Value::Argument(0), Value::Argument(1)).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Invalid);
/// assert_eq!(error.to_string(), "in @sum, add: an operand is i64, where i32 is needed");
/// # Ok::<(), opcodec_module::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    global: Option<Name>,
    subject: Option<String>,
    bit_position: Option<u64>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        let message = message.to_string();
        Self(Box::new(Details { kind, message, global: None, subject: None, bit_position: None }))
    }

    #[cold]
    pub(crate) fn in_global(mut self, name: Name) -> Self {
        self.0.global.get_or_insert(name);
        self
    }

    /// Names the instruction or record at fault, in place of any part of it that was named.
    #[cold]
    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.subject = Some(subject.to_string());
        self
    }

    #[cold]
    pub(crate) fn at(mut self, place: Place) -> Self {
        if self.0.bit_position.is_some() {
            return self;
        }
        self.0.bit_position = Some(place.bit);
        self.about(format_args!("{} at bit {}", place.record, place.bit))
    }

    /// Its sort.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The function or other global at fault. One with no name goes by its index.
    pub fn global(&self) -> Option<&Name> {
        self.0.global.as_ref()
    }

    /// Where the record at fault starts, if the error comes from reading.
    pub fn bit_position(&self) -> Option<u64> {
        self.0.bit_position
    }
}

/// A record of the input.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Place {
    pub(crate) record: &'static str,
    pub(crate) bit: u64,
}

impl From<opcodec_bitcode::Error> for Error {
    #[cold]
    fn from(error: opcodec_bitcode::Error) -> Self {
        let mut this = Self::new(ErrorKind::Malformed, format_args!("{error}"));
        this.0.bit_position = Some(error.bit_position());
        this
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, global, subject, .. } = &*self.0;
        match (global, subject) {
            (Some(global), Some(subject)) => write!(f, "in @{global}, {subject}: {message}"),
            (Some(global), None) => write!(f, "in @{global}: {message}"),
            (None, Some(subject)) => write!(f, "{subject}: {message}"),
            (None, None) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

macro_rules! invalid {
    ($($text:tt)*) => { $crate::Error::new($crate::ErrorKind::Invalid, format_args!($($text)*)) };
}

macro_rules! unsupported {
    ($($text:tt)*) => { $crate::Error::new($crate::ErrorKind::Unsupported, format_args!($($text)*)) };
}

macro_rules! ensure {
    ($holds:expr, $($text:tt)*) => {
        if !$holds {
            return Err($crate::error::invalid!($($text)*));
        }
    };
}

pub(crate) use {ensure, invalid, unsupported};
