//! Opcodes, predicates, orderings and flags of instructions and constant expressions.

use opcodec::{Codec, Error, ErrorKind, Operand, Reader, Stream, Writer};

use super::TypeId;
use crate::{Context, TypeShape};

open_enums! {
    /// A conversion.
    enum CastOpcode {
        Trunc,
        ZExt,
        SExt,
        FpToUi,
        FpToSi,
        UiToFp,
        SiToFp,
        FpTrunc,
        FpExt,
        PtrToInt,
        IntToPtr,
        BitCast,
        AddrSpaceCast,
        PtrToAddr,
    }

    /// An operator with one operand.
    enum UnaryOpcode {
        FNeg,
    }

    /// An operator with two operands. On floats, `Add`, `Sub`, `Mul`, `SDiv` and `SRem` stand for
    /// `fadd`, `fsub`, `fmul`, `fdiv` and `frem`.
    enum BinaryOpcode {
        Add,
        Sub,
        Mul,
        UDiv,
        SDiv,
        URem,
        SRem,
        Shl,
        LShr,
        AShr,
        And,
        Or,
        Xor,
    }

    /// What `fcmp` or `icmp` tests.
    enum Predicate {
        FloatFalse,
        FloatOeq,
        FloatOgt,
        FloatOge,
        FloatOlt,
        FloatOle,
        FloatOne,
        FloatOrd,
        FloatUno,
        FloatUeq,
        FloatUgt,
        FloatUge,
        FloatUlt,
        FloatUle,
        FloatUne,
        FloatTrue,
        #[op(code = 32)]
        Eq,
        Ne,
        Ugt,
        Uge,
        Ult,
        Ule,
        Sgt,
        Sge,
        Slt,
        Sle,
    }

    /// What `atomicrmw` does.
    enum RmwOpcode {
        Xchg,
        Add,
        Sub,
        And,
        Nand,
        Or,
        Xor,
        Max,
        Min,
        UMax,
        UMin,
        FAdd,
        FSub,
        FMax,
        FMin,
        UIncWrap,
        UDecWrap,
        USubCond,
        USubSat,
        FMaximum,
        FMinimum,
    }

    /// How an atomic operation is ordered with others.
    enum Ordering {
        NotAtomic,
        Unordered,
        Monotonic,
        Acquire,
        Release,
        AcqRel,
        SeqCst,
    }
}

/// An index into the module's synchronization scopes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
pub struct SyncScope(pub u32);

impl SyncScope {
    /// Only the running thread and its signal handlers.
    pub const SINGLE_THREAD: Self = Self(0);
    /// All threads.
    pub const SYSTEM: Self = Self(1);
}

/// One more than the base-2 logarithm of an alignment, or 0 for none.
///
/// ```
/// use opcodec_bitcode::records::Alignment;
///
/// assert_eq!([Alignment(0).bytes(), Alignment(4).bytes()], [None, Some(8)]);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
pub struct Alignment(pub u8);

impl Alignment {
    /// The alignment in bytes, if one is stated and is below 2^64.
    pub fn bytes(self) -> Option<u64> {
        1u64.checked_shl(self.0.checked_sub(1)?.into())
    }
}

/// Promises that an integer operation does not overflow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Operand)]
#[op(mask = u32)]
pub struct Wrap {
    pub nuw: bool,
    pub nsw: bool,
    #[op(unknown)]
    pub other: u32,
}

/// What a floating-point operation may assume. `fast` is from before 6.0, and implies all the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Operand)]
#[op(mask = u32)]
pub struct FastMath {
    pub fast: bool,
    pub nnan: bool,
    pub ninf: bool,
    pub nsz: bool,
    pub arcp: bool,
    pub contract: bool,
    pub afn: bool,
    pub reassoc: bool,
    #[op(unknown)]
    pub other: u32,
}

/// Promises about the address that `getelementptr` computes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Operand)]
#[op(mask = u32)]
pub struct GepFlags {
    pub inbounds: bool,
    pub nusw: bool,
    pub nuw: bool,
    #[op(unknown)]
    pub other: u32,
}

/// An operator's optional flags. The opcode and the operand's type decide the variant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(context = FlagKind, select = *cx as u8)]
#[non_exhaustive]
pub enum Flags {
    /// Of `add`, `sub`, `mul`, `shl` and `trunc`.
    Wrap(Wrap),
    /// Of floating-point operations.
    FastMath(FastMath),
    /// Of divisions and right shifts.
    Exact(#[op(with = LoneFlag)] bool),
    /// Of `or`.
    Disjoint(#[op(with = LoneFlag)] bool),
    /// Of `zext` and `uitofp`.
    NonNegative(#[op(with = LoneFlag)] bool),
    /// Of `icmp`.
    SameSign(#[op(with = LoneFlag)] bool),
    /// Of an operator that is not known to have flags.
    Other(u32),
}

/// A mask with one known bit.
enum LoneFlag {}

impl<S: Stream, C> Codec<'_, bool, S, C> for LoneFlag {
    #[inline]
    fn decode(reader: &mut Reader<'_, S>, _: &C) -> Result<bool, Error> {
        match reader.read(64)? {
            bit @ 0..=1 => Ok(bit == 1),
            bits => Err(ErrorKind::UnknownBits { of: "operator flag", bits: bits & !1 }.into()),
        }
    }

    #[inline]
    fn encode(flag: &bool, writer: &mut Writer<'_, S>, _: &C) -> Result<(), Error> {
        writer.write((*flag).into(), 64)
    }
}

/// Which variant of [`Flags`] an operator takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FlagKind {
    Wrap,
    FastMath,
    Exact,
    Disjoint,
    NonNegative,
    SameSign,
    Other,
}

impl CastOpcode {
    /// The flags that it takes.
    #[inline]
    pub fn flag_kind(self) -> FlagKind {
        match self {
            Self::Trunc => FlagKind::Wrap,
            Self::ZExt | Self::UiToFp => FlagKind::NonNegative,
            Self::FpTrunc | Self::FpExt => FlagKind::FastMath,
            _ => FlagKind::Other,
        }
    }
}

impl BinaryOpcode {
    /// The flags that it takes, on integers or on floats.
    #[inline]
    pub fn flag_kind(self, is_float: bool) -> FlagKind {
        match self {
            _ if is_float => FlagKind::FastMath,
            Self::Add | Self::Sub | Self::Mul | Self::Shl => FlagKind::Wrap,
            Self::UDiv | Self::SDiv | Self::LShr | Self::AShr => FlagKind::Exact,
            Self::Or => FlagKind::Disjoint,
            _ => FlagKind::Other,
        }
    }

    #[inline]
    pub(super) fn flags_on_type(self, ty: Option<TypeId>, cx: &Context) -> FlagKind {
        match cx.types().scalar(ty) {
            TypeShape::Float => self.flag_kind(true),
            TypeShape::Integer { .. } => self.flag_kind(false),
            _ => FlagKind::Other,
        }
    }
}

impl Predicate {
    /// The flags that it takes.
    #[inline]
    pub fn flag_kind(self) -> FlagKind {
        use Predicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        match self {
            Eq | Ne | Ugt | Uge | Ult | Ule | Sgt | Sge | Slt | Sle => FlagKind::SameSign,
            Self::Other(_) => FlagKind::Other,
            _ => FlagKind::FastMath,
        }
    }
}
