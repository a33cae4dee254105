//! How fields and types are stored. An expression of an attribute is kept as its text.

/// How a [`Field`](super::Field) is stored.
///
/// ```
/// use opcodec::schema::{Coding, Length};
/// use opcodec::{Bytes, Instruction, List, Uleb};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Call<'a>(#[op(count = u8, with = Uleb)] List<'a, u32>);
///
/// let arguments = Call::SCHEMA.variants[0].fields[0].storage;
/// assert_eq!(arguments.length, Some(Length::Counted(Coding::Fixed { bits: 8 })));
/// assert_eq!(arguments.coding, Coding::Vbr { chunk: 8 });
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Storage {
    /// Where the value is.
    pub source: Source,
    /// When it is there.
    pub presence: Presence,
    /// What ends a list or string, unless that is left to its type or its codec.
    pub length: Option<Length>,
    /// The codec of the value, or of each element if there is a `length`.
    pub coding: Coding,
    /// The expression that gives that codec its context.
    pub context: Option<&'static str>,
    /// The padding before it.
    pub alignment: Option<Alignment>,
    /// The codec of the length in units that goes before it.
    pub size: Option<Coding>,
    /// Whether it is big-endian, if it has a byte order of its own.
    pub big_endian: Option<bool>,
    /// The versions that store it, unless all do.
    pub versions: Option<Versions>,
}

/// The versions that store a field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Versions {
    /// The first of them.
    pub since: u32,
    /// The last of them.
    pub until: u32,
    /// The expression for its value in the others, unless that is its type's default.
    pub default: Option<&'static str>,
}

/// Padding up to a multiple of some units.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alignment {
    /// A power of two.
    pub units: u32,
    /// The expression for the position that it counts from, if that is not zero.
    pub origin: Option<&'static str>,
}

/// Where a field's value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// In units of its own.
    Stream,
    /// It is the number of a catch-all, or the unknown bits of a mask.
    Number,
    /// It is one bit of a mask.
    Flag,
    /// The bit patterns of its variant hold it.
    Pattern,
    /// In the variant's number.
    Folded {
        /// The value of the variant's first number.
        first: i128,
        /// How many values have a number.
        count: u64,
        /// Whether one more number says that the value is in the stream.
        escape: bool,
    },
}

/// When a field is there. Unless that is always, its type is an `Option`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Presence {
    /// Always.
    Always,
    /// Unless the instruction has ended.
    Trailing,
    /// When this expression holds.
    When(&'static str),
    /// When its bit of the mask is set.
    Flagged,
}

/// What ends a list or string.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Length {
    /// A count before it.
    Counted(Coding),
    /// This expression.
    Given(&'static str),
    /// This byte, or a unit of this value.
    Ended(u8),
    /// The end of the instruction.
    Rest,
}

/// A codec. See [`Storage`] for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text names its fields")]
pub enum Coding {
    /// The type's own encoding.
    Natural,
    /// An integer of `bits` bits.
    Fixed { bits: u32 },
    /// An unsigned integer in chunks of `chunk` bits. With 8, it is LEB128.
    Vbr { chunk: u32 },
    /// An integer in chunks of `chunk` bits, with its sign in the lowest.
    SignedVbr { chunk: u32 },
    /// Signed LEB128.
    Sleb,
    /// LEB128 of at most `bits`. If `minimal` it has no spare bytes, and if `padded` it is written with all.
    Leb { bits: u32, minimal: bool, padded: bool },
    /// The codec of a [`KeptWidth`](crate::KeptWidth), which stores only its value.
    KeptWidth,
    /// An integer of as many bits as its context says.
    Width,
    /// A `count`, and then that many in the coding `element`.
    Counted { count: &'static Coding, element: &'static Coding },
    /// A `size` in units, and then the `value`.
    WithSize { size: &'static Coding, value: &'static Coding },
    /// A `bool` that says whether a value in this coding follows.
    Flagged(&'static Coding),
    /// An instruction of another set.
    Nested,
    /// A user's codec or format, as the attribute names it.
    Custom(&'static str),
}

/// What says which variant a value is, or which flags it has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tag {
    /// Nothing: a group is only its fields.
    None,
    /// An opcode, a number or a mask in this coding, before the fields.
    Stored(Coding),
    /// This expression over the context.
    Selected(&'static str),
    /// A user's codec, which handles the fields too.
    Codec(Coding),
}

/// What a set's [`Format`](crate::Format) says about its instructions.
///
/// ```
/// use opcodec::schema::{Coding, Tag};
/// use opcodec::{Framing, Instruction, LengthAndOpcode, Words32};
///
/// #[derive(Instruction)]
/// #[op(format = LengthAndOpcode<Words32, 10>)]
/// struct Nop;
///
/// let frame = Nop::SCHEMA.frame.unwrap();
/// assert_eq!((frame.unit_bits, frame.framing), (32, Framing::Stated));
/// assert_eq!(Nop::SCHEMA.tag, Tag::Stored(Coding::Fixed { bits: 10 }));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormatSchema {
    /// The width of the stream's unit.
    pub unit_bits: u32,
    /// Whether a number's most significant byte comes first.
    pub big_endian: bool,
    /// What tells where an instruction ends.
    pub framing: Framing,
}

/// What tells where an instruction ends. See [`Format`](crate::Format) for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Framing {
    /// Its last operand does. So no operand can be optional or run to the end.
    Operands,
    /// Its header states a length.
    Stated,
    /// It takes all that remains of the reader.
    Rest,
}

impl Storage {
    pub(super) const NATURAL: Self =
        Self::__new(Source::Stream, Presence::Always, None, Coding::Natural, None);

    #[doc(hidden)]
    pub const fn __new(
        source: Source,
        presence: Presence,
        length: Option<Length>,
        coding: Coding,
        context: Option<&'static str>,
    ) -> Self {
        let (alignment, size, big_endian, versions) = (None, None, None, None);
        Self { source, presence, length, coding, context, alignment, size, big_endian, versions }
    }

    #[doc(hidden)]
    pub const fn __sized(self, size: Coding) -> Self {
        Self { size: Some(size), ..self }
    }

    #[doc(hidden)]
    pub const fn __ordered(self, big_endian: bool) -> Self {
        Self { big_endian: Some(big_endian), ..self }
    }

    #[doc(hidden)]
    pub const fn __in_versions(
        self,
        since: u32,
        until: u32,
        default: Option<&'static str>,
    ) -> Self {
        Self { versions: Some(Versions { since, until, default }), ..self }
    }

    #[doc(hidden)]
    pub const fn __aligned(self, units: u32, origin: Option<&'static str>) -> Self {
        Self { alignment: Some(Alignment { units, origin }), ..self }
    }
}

impl Coding {
    #[doc(hidden)]
    pub const fn __or_custom(known: Option<Self>, name: &'static str) -> Self {
        match known {
            Some(known) => known,
            None => Self::Custom(name),
        }
    }
}
