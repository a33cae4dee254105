//! What went wrong, and in which function and record.

use std::fmt;

use crate::Name;
use crate::release::Release;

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
    /// Whether the message still lacks its subject, which is the release that is written.
    awaits_release: bool,
    global: Option<Name>,
    subject: Option<String>,
    bit_position: Option<u64>,
    /// If it stands for several errors, all of them. The other fields are those of the first.
    parts: Vec<Error>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        let message = message.to_string();
        let (awaits_release, global, subject, bit_position, parts) = Default::default();
        Self(Box::new(Details {
            kind,
            message,
            awaits_release,
            global,
            subject,
            bit_position,
            parts,
        }))
    }

    /// A refusal whose `predicate` is said of a release, once [`naming`](Self::naming) has told which.
    #[cold]
    pub(crate) fn of_release(predicate: fmt::Arguments<'_>) -> Self {
        let mut error = Self::new(ErrorKind::Unsupported, predicate);
        error.0.awaits_release = true;
        error
    }

    #[cold]
    pub(crate) fn naming(mut self, release: Release) -> Self {
        if std::mem::take(&mut self.0.awaits_release) {
            self.0.message = format!("LLVM {release} {}", self.0.message);
        }
        self.0.parts = self.0.parts.drain(..).map(|part| part.naming(release)).collect();
        self
    }

    /// One error for all of these, if there are any.
    pub(crate) fn join(errors: Vec<Self>) -> Option<Self> {
        let mut whole = errors.first()?.clone();
        if errors.len() > 1 {
            whole.0.parts = errors;
        }
        Some(whole)
    }

    /// What is the same wherever this error occurs: its message, and the intrinsic that it is about.
    pub(crate) fn cause(&self) -> String {
        let intrinsic = self.0.subject.as_ref().and_then(|subject| subject.split_once("@llvm."));
        let intrinsic = intrinsic.filter(|_| self.0.message.contains("this intrinsic"));
        format!("{}{}", self.0.message, intrinsic.map_or("", |(_, name)| name))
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

    /// Each refusal of a module that was being written, or else just this error.
    ///
    /// An error shows one on each line. Its other methods tell of the first.
    ///
    /// ```
    /// use opcodec_module::{FloatKind, Module, Target, Type};
    ///
    /// let mut module = Module::new();
    /// for (name, kind) in [("a", FloatKind::Half), ("b", FloatKind::BFloat)] {
    ///     let ty = module.types.add(Type::Float(kind));
    ///     let zero = module.null(ty);
    ///     module.add_variable(name, zero);
    /// }
    /// let error = module.write(Target::Llvm3_0).unwrap_err();
    /// let lines: Vec<_> = error.each().map(ToString::to_string).collect();
    /// assert_eq!(lines, ["in @a: LLVM 3.0 has no type half", "in @b: LLVM 3.0 has no type bfloat"]);
    /// ```
    pub fn each(&self) -> impl ExactSizeIterator<Item = &Self> {
        if self.0.parts.is_empty() { std::slice::from_ref(self) } else { &self.0.parts }.iter()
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
        let Details { message, global, subject, parts, .. } = &*self.0;
        if let [first, others @ ..] = &**parts {
            write!(f, "{first}")?;
            return others.iter().try_for_each(|other| write!(f, "\n{other}"));
        }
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

/// A refusal that goes on from "LLVM 14", or whichever release is written.
macro_rules! refusal {
    ($($text:tt)*) => { $crate::Error::of_release(format_args!($($text)*)) };
}

macro_rules! ensure {
    ($holds:expr, $($text:tt)*) => {
        if !$holds {
            return Err($crate::error::invalid!($($text)*));
        }
    };
}

pub(crate) use {ensure, invalid, refusal, unsupported};
