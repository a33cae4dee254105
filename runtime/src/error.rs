//! The one error type of decoding and encoding.

use core::fmt;

use crate::schema::{Field, Variant};
use crate::stream::Stream;

/// The index that no field has.
const NO_OPERAND: u16 = u16::MAX;

/// Why an instruction could not be decoded or encoded, and where.
///
/// It needs no allocator. A [`Codec`](crate::Codec) makes one from an [`ErrorKind`], and the
/// generated code adds the rest.
///
/// ```
/// use opcodec::{Bytes, ErrorKind, Instruction};
///
/// #[derive(Debug, Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Nop, Push { value: u32 } }
///
/// let error = Op::decode_all(&[0, 1, 0xff]).find_map(Result::err).unwrap();
/// assert_eq!(error.kind(), ErrorKind::UnexpectedEnd);
/// assert_eq!(error.position(), Some(1));
/// assert_eq!(error.to_string(), "at byte 0x1: Push, operand `value`: the input ends too early");
/// ```
#[derive(Clone, Copy)]
// In 60 bytes it fits behind the tag of a 64-byte instruction, so their `Result` needs no more room.
#[repr(Rust, packed(4))]
pub struct Error {
    kind: ErrorKind,
    position: u64,
    instruction: Option<&'static Variant>,
    /// The instruction that `operand` belongs to, when it is nested in `instruction`.
    nested: Option<&'static Variant>,
    /// Its index, or [`NO_OPERAND`].
    operand: u16,
    /// Zero until the position is known.
    unit_bits: u8,
    /// Whether the end that it met is that of an instruction of a stated length.
    is_framed: bool,
}

/// The cause of an [`Error`].
///
/// ```
/// use opcodec::{Error, ErrorKind};
///
/// let kind = ErrorKind::InvalidValue { value: 3, reason: "is not a power of two" };
/// assert_eq!(Error::from(kind).to_string(), "3 is not a power of two");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text names its fields")]
pub enum ErrorKind {
    /// The input ends inside the instruction. More input could mend it.
    UnexpectedEnd,
    /// The instruction's stated length ends before its operands do.
    TooShort,
    /// The instruction's stated length goes on for `units` after its last operand.
    LeftOver { units: u64 },
    /// The stated `length` does not even cover the header.
    BadLength { length: u64 },
    /// The instruction takes `length` units, and its header can state at most `limit`.
    TooLong { length: u64, limit: u64 },
    /// No variant has this `opcode`.
    UnknownOpcode { opcode: u64 },
    /// The enum, or other table, named by `of` has no entry for `value`.
    UnknownValue { of: &'static str, value: u64 },
    /// The mask named by `of` has no flags for these `bits`.
    UnknownBits { of: &'static str, bits: u64 },
    /// The number `value` needs more than `bits` bits.
    TooWide { value: u64, bits: u32 },
    /// The negative number `value` needs a sign, or more than `bits` bits.
    TooNegative { value: i64, bits: u32 },
    /// A count promises `count` elements, which is more than the input can hold.
    CountTooLarge { count: u64 },
    /// `value` is not from `first` to `last`, which is what its field holds.
    OutsideRange { value: i64, first: i64, last: i64 },
    /// The field stores only multiples `of` this.
    NotMultiple { of: u64 },
    /// With these operands the instruction would decode as the `other`.
    ReadsAs { other: &'static str },
    /// The `condition` of a `require` attribute does not hold.
    Unmet { condition: &'static str },
    /// The instruction must start at a multiple of this many `units`.
    Misaligned { units: u64 },
    /// A list or string has `found` elements where the context asks for `expected`.
    WrongLength { expected: u64, found: u64 },
    /// The variant does not exist in this `version` of the set.
    NotInVersion { version: u32 },
    /// A field that `version` does not store has another value than its default.
    NotDefault { version: u32 },
    /// The output buffer must hold `needed` bytes.
    BufferTooSmall { needed: u64 },
    /// The builder's `label`, counted from 0 as they are made, is used and never bound.
    UnboundLabel { label: u32 },
    /// The builder's `label` is bound more than once.
    LabelBoundTwice { label: u32 },
    /// The label lies `distance` units from the operand's origin, which its type cannot hold.
    LabelOutOfRange { distance: i64 },
    /// The label lies `distance` units from the operand's origin, which is no multiple of `step`.
    MisalignedLabel { distance: i64, step: u32 },
    /// The file does not start with the magic of the type named by `of`.
    WrongMagic { of: &'static str },
    /// The file has a `version` outside those from `first` to `last`, which its type declares.
    UnknownVersion { version: u64, first: u32, last: u32 },
    /// Values or bodies lie inside each other more than `limit` deep.
    TooDeep { limit: u32 },
    /// A [`Body`](crate::Body) was made in another context than it is to be written in.
    OtherContext,
    /// A rule of the format is broken, as `reason` says.
    Invalid { reason: &'static str },
    /// A rule of the format is broken by `value`. The `reason` follows the value in the message.
    InvalidValue { value: u64, reason: &'static str },
}

impl ErrorKind {
    /// Whether the input may be right, and only newer than the set that reads it.
    pub const fn is_unknown(self) -> bool {
        matches!(
            self,
            Self::UnknownOpcode { .. }
                | Self::UnknownValue { .. }
                | Self::UnknownBits { .. }
                | Self::UnknownVersion { .. }
        )
    }
}

impl Error {
    /// The cause.
    pub const fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether the input stops inside an instruction, so that more of it could mend this. If not, the
    /// input is wrong whatever follows.
    pub const fn is_incomplete(&self) -> bool {
        matches!(self.kind(), ErrorKind::UnexpectedEnd | ErrorKind::CountTooLarge { .. })
            && !self.is_framed
    }

    pub(crate) const fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Where the instruction starts, in units of its stream. In a file, it is the offset in bytes.
    pub const fn position(&self) -> Option<u64> {
        if self.unit_bits == 0 { None } else { Some(self.position) }
    }

    /// The position in bytes.
    #[cfg(feature = "alloc")]
    pub(crate) fn byte_offset(&self) -> Option<u64> {
        Some(self.position()?.saturating_mul(self.unit_bits.into()) / 8)
    }

    /// The instruction, if its opcode could be read and is known.
    pub const fn instruction(&self) -> Option<&'static Variant> {
        self.instruction
    }

    /// The operand at fault. It belongs to the innermost instruction, where sets are nested.
    pub fn operand(&self) -> Option<&'static Field> {
        let owner = self.nested.or(self.instruction)?;
        owner.fields.get(usize::from(self.operand))
    }

    /// The same error, placed at `position` in a stream of type `S`.
    #[must_use]
    pub const fn at<S: Stream>(mut self, position: u64) -> Self {
        self.position = position;
        self.unit_bits = S::UNIT_BITS as u8;
        self
    }

    #[cfg(feature = "alloc")]
    pub(crate) const fn without_position(self) -> Self {
        Self { unit_bits: 0, ..self }
    }

    pub(crate) const fn invalid(reason: &'static str) -> Self {
        Self::new(ErrorKind::Invalid { reason })
    }

    const fn new(kind: ErrorKind) -> Self {
        Self {
            kind,
            position: 0,
            instruction: None,
            nested: None,
            operand: NO_OPERAND,
            unit_bits: 0,
            is_framed: false,
        }
    }

    /// Running out of units inside a stated length is not something that more input could mend.
    pub(crate) fn within_frame(mut self) -> Self {
        if self.kind() == ErrorKind::UnexpectedEnd {
            self.kind = ErrorKind::TooShort;
        }
        self.is_framed = true;
        self
    }

    #[doc(hidden)]
    #[cold]
    #[inline]
    pub const fn __in_operand(mut self, index: u16) -> Self {
        if self.instruction().is_none() {
            self.operand = index;
        }
        self
    }

    pub(crate) fn in_instruction(mut self, variant: Option<&'static Variant>) -> Self {
        self.nested = self.nested.or(self.instruction);
        self.instruction = variant;
        self
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    #[inline]
    fn from(kind: ErrorKind) -> Self {
        Self::new(kind)
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::UnexpectedEnd => f.write_str("the input ends too early"),
            Self::TooShort => f.write_str("the instruction is too short for its operands"),
            Self::LeftOver { units: 1 } => {
                f.write_str("1 unit is left over after the last operand")
            }
            Self::LeftOver { units } => {
                write!(f, "{units} units are left over after the last operand")
            }
            Self::BadLength { length } => {
                write!(f, "a length of {length} does not cover the instruction's own header")
            }
            Self::TooLong { length, limit } => {
                write!(f, "the instruction takes {length} units, and the limit is {limit}")
            }
            Self::UnknownOpcode { opcode } => write!(f, "unknown opcode {opcode} ({opcode:#x})"),
            Self::UnknownValue { of, value } => write!(f, "unknown {of} {value}"),
            Self::UnknownBits { of, bits } => write!(f, "unknown {of} bits {bits:#x}"),
            Self::TooWide { value, bits } if value.unbounded_shr(bits) == 0 => {
                write!(f, "{value} does not fit in {bits} signed bits")
            }
            Self::TooWide { value, bits } => write!(f, "{value} does not fit in {bits} bits"),
            Self::TooNegative { value, bits } => {
                write!(f, "{value} is below the range of this {bits}-bit field")
            }
            Self::CountTooLarge { count } => {
                write!(f, "a count of {count} is more than the input can hold")
            }
            Self::OutsideRange { value, first, last } => {
                write!(f, "{value} is outside the range from {first} to {last}")
            }
            Self::NotMultiple { of } => write!(f, "it must be a multiple of {of}"),
            Self::ReadsAs { other } => write!(f, "with these operands it would decode as {other}"),
            Self::Unmet { condition } => write!(f, "it requires `{condition}`"),
            Self::Misaligned { units } => write!(f, "it must start at a multiple of {units} units"),
            Self::WrongLength { expected, found } => {
                write!(f, "the length must be {expected}, but is {found}")
            }
            Self::NotInVersion { version } => write!(f, "it does not exist in version {version}"),
            Self::NotDefault { version } => {
                write!(f, "a field that version {version} lacks has another value than its default")
            }
            Self::BufferTooSmall { needed } => write!(f, "the buffer must hold {needed} bytes"),
            Self::UnboundLabel { label } => write!(f, "label {label} is never bound"),
            Self::LabelBoundTwice { label } => write!(f, "label {label} is bound twice"),
            Self::LabelOutOfRange { distance } => {
                write!(f, "the label is out of range, at a distance of {distance}")
            }
            Self::MisalignedLabel { distance, step } => {
                write!(f, "the label's distance of {distance} is not a multiple of {step}")
            }
            Self::WrongMagic { of } => write!(f, "this is no {of} file: its magic is wrong"),
            Self::UnknownVersion { version, last, .. } if version > last.into() => {
                write!(f, "the file has version {version}, and the newest that is known is {last}")
            }
            Self::UnknownVersion { version, first, .. } => {
                write!(f, "the file has version {version}, and the oldest that is known is {first}")
            }
            Self::TooDeep { limit } => write!(f, "the nesting is deeper than the limit of {limit}"),
            Self::OtherContext => f.write_str(
                "the body is code for another context; `File::to_bytes` and a builder convert it",
            ),
            Self::Invalid { reason } => f.write_str(reason),
            Self::InvalidValue { value, reason } => write!(f, "{value} {reason}"),
        }
    }
}

impl Error {
    /// Writes all that goes before the cause. `path` leads to the place in a file, and can be empty.
    pub(crate) fn write_place(&self, path: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let position = self.position;
        match self.unit_bits {
            0 => {}
            1 => write!(f, "at bit {position}: ")?,
            8 => write!(f, "at byte {position:#x}: ")?,
            bits => {
                let byte = position.saturating_mul(u64::from(bits / 8));
                write!(f, "at word {position} (byte {byte:#x}): ")?;
            }
        }
        if !path.is_empty() {
            write!(f, "in {path}: ")?;
        }
        if let Some(instruction) = self.instruction {
            f.write_str(instruction.name)?;
            if let Some(nested) = self.nested {
                write!(f, " {}", nested.name)?;
            }
            if let Some(operand) = self.operand() {
                write!(f, ", operand `{}`", operand.name)?;
            }
            f.write_str(": ")?;
        }
        Ok(())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_place("", f)?;
        self.kind().fmt(f)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Error")
            .field("kind", &self.kind())
            .field("position", &self.position())
            .field("instruction", &self.instruction.map(|variant| variant.name))
            .field("operand", &self.operand().map(|field| field.name))
            .finish()
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        let parts = |error: &Self| {
            let names = [error.instruction, error.nested].map(|variant| variant.map(|v| v.name));
            (error.kind, error.position(), names, error.operand)
        };
        parts(self) == parts(other)
    }
}

impl Eq for Error {}

impl core::error::Error for Error {}

#[cfg(feature = "std")]
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        use std::io::ErrorKind::{InvalidData, UnexpectedEof};
        let kind = if error.is_incomplete() { UnexpectedEof } else { InvalidData };
        Self::new(kind, error)
    }
}
