//! The operands of instructions, and the context that decoding them needs.

use std::sync::Arc;

use opcodec::{Codec, Context, ErrorKind, List, Operand, Reader, Words16, Writer};

/// An offset in the matcher, in 16-bit fields.
pub type Address = opcodec::Abs<u32>;

/// The release of LLVM whose numbering and layouts a program has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Operand)]
#[op(tag = u16)]
#[non_exhaustive]
pub enum Version {
    /// LLVM 15, as a build with assertions writes it.
    Llvm15 = 15,
    /// LLVM 22.
    #[default]
    Llvm22 = 22,
}

/// What decoding must know: the version, and the lengths of the constants that switches refer to.
///
/// ```
/// use opcodec::{Instruction, Reader};
/// use opcodec_pdl::bytecode::{Layout, Op, Version};
///
/// // Memory has one slot, and then a constant with two cases.
/// let mut layout = Layout::new(Version::Llvm22).with_constants(1, &[2]);
/// let code = [45u16, 0, 1, 9, 0, 9, 0, 9, 0].map(u16::to_le_bytes).concat();
/// let switch = Op::decode_from(&mut Reader::new(&code), &mut layout)?;
/// assert!(matches!(switch, Op::SwitchType { targets, .. } if targets.len() == 2));
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Layout {
    pub(crate) version: Version,
    pub(crate) slots: u16,
    case_counts: Arc<[u32]>,
}

impl Layout {
    /// The layout of a program without constants.
    pub fn new(version: Version) -> Self {
        Self { version, slots: 0, case_counts: Arc::default() }
    }

    /// The same, with constants that follow `slots` slots and have these numbers of elements.
    #[must_use]
    pub fn with_constants(self, slots: u16, case_counts: &[u32]) -> Self {
        Self { slots, case_counts: case_counts.into(), ..self }
    }

    /// What is no list of cases has none, and is left for the verifier to refuse.
    #[inline]
    pub(crate) fn case_count(&self, cases: Mem) -> u32 {
        let constant = cases.index().wrapping_sub(self.slots.into());
        self.case_counts.get(constant).copied().unwrap_or(0)
    }
}

impl Context for Layout {
    #[inline]
    fn version(&self) -> u32 {
        self.version as u32
    }
}

/// An index into memory, which holds the slots and then the constants.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Operand)]
#[op(prefix = "m")]
pub struct Mem(pub u16);

impl Mem {
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

/// Where the elements of a range are kept. Ranges of ops, types and values are numbered apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(prefix = "s")]
pub struct Store(pub u16);

impl Store {
    /// In place of a store, this asks for one value and not a range.
    pub const NONE: Self = Self(u16::MAX);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

/// An index into the program's names of native constraints.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
pub struct ConstraintId(pub u16);

/// An index into the program's names of native rewrites.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
pub struct RewriteId(pub u16);

/// What an entity is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(tag = u16)]
pub enum Kind {
    /// `!pdl.attribute`
    Attribute,
    /// `!pdl.operation`
    Operation,
    /// `!pdl.type`
    Type,
    /// `!pdl.range<type>`
    TypeRange,
    /// `!pdl.value`
    Value,
    /// `!pdl.range<value>`
    ValueRange,
}

impl Kind {
    #[inline]
    pub(crate) fn is_range(self) -> bool {
        matches!(self, Self::TypeRange | Self::ValueRange)
    }
}

/// An entity that is read, with its kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Operand)]
pub struct Input {
    /// What it is.
    pub kind: Kind,
    /// Where it is.
    #[op(use)]
    pub at: Mem,
}

/// A result of a native function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Operand)]
pub struct Output {
    /// What it is.
    pub kind: Kind,
    /// Where a range's elements go.
    #[op(when = kind.is_range())]
    pub store: Option<Store>,
    /// Where it goes.
    #[op(def)]
    pub at: Mem,
}

/// An attribute for a new op.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Operand)]
pub struct Keyed {
    /// A constant string.
    #[op(use)]
    pub key: Mem,
    /// The attribute, which is left out if it is null.
    #[op(use)]
    pub attribute: Mem,
}

/// The operands of `ApplyConstraint` that LLVM 15 does not have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Operand)]
pub struct ConstraintTail<'a> {
    /// Whether the test is that the constraint fails.
    pub negated: bool,
    /// What the constraint gives. If it fails, these are null.
    #[op(count = u16)]
    pub results: List<'a, Output>,
}

#[derive(Operand)]
struct CountedInputs<'a>(#[op(count = u16)] List<'a, Input>);

/// A counted list. A reserved count means that there is no list, and that the types are to be
/// inferred.
pub(super) struct UnlessInferred;

const INFERRED: u64 = 0xffff;

impl<'a, C> Codec<'a, Option<List<'a, Input>>, Words16, C> for UnlessInferred {
    #[inline]
    fn decode(
        reader: &mut Reader<'a, Words16>,
        _: &C,
    ) -> Result<Option<List<'a, Input>>, opcodec::Error> {
        if { *reader }.read(16)? == INFERRED {
            return reader.skip(1).map(|()| None);
        }
        CountedInputs::decode(reader, &()).map(|list| Some(list.0))
    }

    fn encode(
        types: &Option<List<'a, Input>>,
        writer: &mut Writer<'_, Words16>,
        _: &C,
    ) -> Result<(), opcodec::Error> {
        match *types {
            None => writer.write(INFERRED, 16),
            Some(list) if list.len() as u64 == INFERRED => {
                let reason = "is the count that asks for inference";
                Err(ErrorKind::InvalidValue { value: INFERRED, reason }.into())
            }
            Some(list) => CountedInputs(list).encode(writer, &()),
        }
    }
}
