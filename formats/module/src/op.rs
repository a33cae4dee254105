//! What instructions and constant expressions do.

use opcodec_bitcode::records::{Alignment, CallingConvention};

use crate::{AttributesId, BinaryOpcode, CastOpcode, Ordering, Predicate, RmwOpcode, TypeId};

/// An operation, with all that is not an operand. Each variant lists its operands in brackets.
///
/// [`Builder`](crate::Builder) has an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields bear the names that LLVM's manual explains")]
pub enum Op {
    /// `[]` or `[value]`
    Return,
    /// `[target]` or `[if_true, if_false, condition]`
    Branch,
    /// `[value, default, (constant, target)...]`
    Switch,
    /// `[address, target...]`
    IndirectBranch,
    /// `[]`
    Unreachable,
    /// `[exception]`
    Resume,
    /// `[]`, up to 2.9.
    Unwind,
    /// `[value]`
    FNeg,
    /// `[value]`
    Freeze,
    /// `[lhs, rhs]`
    Binary(BinaryOpcode),
    /// `[lhs, rhs]`
    Compare(Predicate),
    /// `[value]`
    Cast { opcode: CastOpcode, to: TypeId },
    /// `[condition, if_true, if_false]`
    Select,
    /// `[(value, block)...]`
    Phi(TypeId),
    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[lhs, rhs, mask]`
    ShuffleVector,
    /// `[aggregate, index...]`, with [`Value::Index`](crate::Value::Index).
    ExtractValue,
    /// `[aggregate, member, index...]`
    InsertValue,
    /// `[count]`
    Alloca { ty: TypeId, address_space: u32, alignment: Alignment, kind: AllocaKind },
    /// `[count]`, before 2.7.
    Malloc(TypeId),
    /// `[pointer]`, before 2.7.
    Free,
    /// `[base, index...]`. A constant with `in_range` ends in that range's two bounds.
    Gep { source: TypeId, in_range: bool },
    /// `[pointer]`
    Load(TypeId, Access),
    /// `[pointer, value]`
    Store(Access),
    /// `[pointer, expected, new]`. It gives the old value and whether it was replaced.
    CmpXchg { access: Access, failure: Ordering, weak: bool },
    /// `[pointer, value]`
    AtomicRmw(RmwOpcode, Access),
    /// `[]`
    Fence(Ordering, SyncScope),
    /// `[callee, argument...]`, and then the targets that its [`CallKind`] has.
    Call(Call),
    /// `[list]`
    VaArg(TypeId),
    /// `[clause...]`. A clause that is an array is a filter.
    LandingPad { ty: TypeId, cleanup: bool },
    /// `[parent, handler...]`, and then a block if it `unwinds` to one.
    CatchSwitch { unwinds: bool },
    /// `[parent, argument...]`
    CatchPad,
    /// `[parent, argument...]`
    CleanupPad,
    /// `[pad, target]`
    CatchReturn,
    /// `[pad]` or `[pad, unwind]`
    CleanupReturn,
    /// `[input...]`: an operand bundle of the call that follows, with an index into
    /// [`Module::bundle_tags`](crate::Module::bundle_tags).
    Bundle(u32),
    /// A debug record, which describes the point before the next instruction.
    Debug(DebugKind),
    /// `[value...]`: the metadata `!DIArgList`. It is in no block.
    ArgList,
    /// `[block, index...]`: where the file puts each use of a block, the last use first. It is in no
    /// block, and only orders the predecessors that LLVM's assembly lists.
    UseOrder,
    /// `[function, block]`, as a constant.
    BlockAddress,
    /// `[global]`, as a constant.
    DsoLocalEquivalent,
    /// `[global]`, as a constant.
    NoCfi,
    /// `[pointer, key, discriminator, address]` and maybe a deactivation symbol, as a constant.
    PtrAuth,
}

/// What a stack slot is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AllocaKind {
    /// Any use.
    Plain,
    /// `inalloca`
    InAlloca,
    /// `swifterror`
    SwiftError,
    /// `inalloca swifterror`
    Both,
}

/// The sorts of debug record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugKind {
    /// `[location, variable, expression, value]`
    Value,
    /// `[location, variable, expression, address]`
    Declare,
    /// `[location, variable, expression, value]`
    DeclareValue,
    /// `[location, variable, expression, value, id, address_expression, address]`
    Assign,
    /// `[location, label]`
    Label,
}

/// An index into [`Module::sync_scopes`](crate::Module::sync_scopes).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SyncScope(pub u8);

impl SyncScope {
    /// Only the running thread and its signal handlers.
    pub const SINGLE_THREAD: Self = Self(0);
    /// All threads.
    pub const SYSTEM: Self = Self(1);
}

/// How memory is read or written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Access {
    /// What the address is a multiple of. With none, the type's own alignment holds.
    pub alignment: Alignment,
    /// Whether the access must happen exactly as written.
    pub volatile: bool,
    /// Whether and how it is atomic.
    pub ordering: Ordering,
    /// With whom it is atomic.
    pub scope: SyncScope,
}

impl Access {
    /// Neither volatile nor atomic, and aligned as the type is.
    pub const PLAIN: Self = Self {
        alignment: Alignment(0),
        volatile: false,
        ordering: Ordering::NotAtomic,
        scope: SyncScope::SYSTEM,
    };
}

/// What `call`, `invoke` and `callbr` share.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Call {
    /// The type that the callee is called with.
    pub function_type: TypeId,
    /// The attributes of this call.
    pub attributes: Option<AttributesId>,
    /// How arguments are passed.
    pub convention: CallingConvention,
    /// Which instruction it is.
    pub kind: CallKind,
}

impl Call {
    /// A plain call with C's convention.
    pub fn new(function_type: TypeId) -> Self {
        let convention = CallingConvention::C;
        Self { function_type, attributes: None, convention, kind: CallKind::Plain }
    }
}

/// The ways to call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CallKind {
    /// `call`
    Plain,
    /// `tail call`
    Tail,
    /// `musttail call`
    MustTail,
    /// `notail call`
    NoTail,
    /// `invoke`, with the targets `[normal, unwind]`.
    Invoke,
    /// `callbr`, with the targets `[default, indirect...]`.
    Branch,
}

impl Op {
    /// Whether it ends a block.
    #[inline(always)]
    pub fn is_terminator(self) -> bool {
        use Op::*;
        match self {
            Call(call) => matches!(call.kind, CallKind::Invoke | CallKind::Branch),
            Return | Branch | Switch | IndirectBranch | Unreachable | Resume | Unwind => true,
            _ => matches!(self, CatchSwitch { .. } | CatchReturn | CleanupReturn),
        }
    }

    /// Its keyword in LLVM's assembly. Operators on floats go by those for integers.
    pub fn name(self) -> String {
        let keyword = match self {
            Self::Binary(opcode) => return format!("{opcode:?}").to_lowercase(),
            Self::Cast { opcode, .. } => return format!("{opcode:?}").to_lowercase(),
            Self::Return => "ret",
            Self::Branch => "br",
            Self::IndirectBranch => "indirectbr",
            Self::Compare(predicate) if predicate.is_float() => "fcmp",
            Self::Compare(_) => "icmp",
            Self::Gep { .. } => "getelementptr",
            Self::Call(Call { kind: CallKind::Invoke, .. }) => "invoke",
            Self::Call(Call { kind: CallKind::Branch, .. }) => "callbr",
            Self::VaArg(_) => "va_arg",
            Self::CatchReturn => "catchret",
            Self::CleanupReturn => "cleanupret",
            Self::Bundle(_) => "operand bundle",
            Self::Debug(_) => "debug record",
            Self::DsoLocalEquivalent => "dso_local_equivalent",
            Self::NoCfi => "no_cfi",
            _ => {
                let shown = format!("{self:?}").to_lowercase();
                return shown.chars().take_while(char::is_ascii_alphabetic).collect();
            }
        };
        keyword.to_owned()
    }

    /// The type that it names.
    pub(crate) fn type_mut(&mut self) -> Option<&mut TypeId> {
        match self {
            Self::Cast { to: ty, .. } | Self::Alloca { ty, .. } | Self::LandingPad { ty, .. } => {
                Some(ty)
            }
            Self::Phi(ty) | Self::Malloc(ty) | Self::Load(ty, _) | Self::VaArg(ty) => Some(ty),
            Self::Gep { source: ty, .. } | Self::Call(Call { function_type: ty, .. }) => Some(ty),
            _ => None,
        }
    }
}
