//! The instructions of a function.

use opcodec::{Bits, Fixed, Instruction, List, Operand, View};

use super::arguments::Passed;
use super::codecs::{ByLength, Packed, Presence, Rare};
use super::control::{RANGE_MARK, RangeMark, WholePairs};
use super::ids::{Relative, VectorIndex};
use super::{
    Alignment, Arguments, BinaryOpcode, BlockId, BundleInput, CallFlags, CaseLayout, Cases,
    CastOpcode, Clause, Condition, FastMath, Flags, GepFlags, Incoming, InvokeFlags, MetadataId,
    Nullable, Numbering, Ordering, Predicate, RmwOpcode, Signature, SyncScope, TypeId, TypedValue,
    UnaryOpcode, ValueId,
};
use crate::Context;
use crate::bitstream::RecordFormat;

/// A record of block 12. An instruction whose result is not `void` takes the next value id.
///
/// Every value id is absolute, whichever way the file stores it.
#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = RecordFormat, context = Context)]
#[op(no_visitor, no_builder, no_handler)]
#[non_exhaustive]
pub enum FunctionRecord<'a> {
    /// The number of basic blocks.
    #[op(labelled, code = 1)]
    DeclareBlocks { count: u32 },
    /// An operator with two operands.
    #[op(then = cx.define_like(lhs))]
    Binary {
        lhs: TypedValue,
        #[op(with = Relative)]
        rhs: ValueId,
        opcode: BinaryOpcode,
        #[op(with = Rare, context = || opcode.flags_on_type(cx.type_of_operand(lhs), cx))]
        flags: Option<Flags>,
    },
    /// A conversion to `ty`.
    #[op(then = cx.define(Some(ty)))]
    Cast {
        value: TypedValue,
        ty: TypeId,
        opcode: CastOpcode,
        #[op(with = Rare, context = || opcode.flag_kind())]
        flags: Option<Flags>,
    },
    /// `getelementptr`, before 3.7.
    #[op(then = cx.define_address(base, indices))]
    OldGep {
        base: TypedValue,
        #[op(each = cx.numbering())]
        indices: List<'a, TypedValue, Numbering>,
    },
    /// `select` on an `i1`, in early 2.x.
    #[op(then = cx.define_like(if_true))]
    OldSelect {
        if_true: TypedValue,
        #[op(with = Relative)]
        if_false: ValueId,
        #[op(with = Relative)]
        condition: ValueId,
    },
    /// `extractelement`
    #[op(then = cx.define_element(vector))]
    ExtractElement {
        vector: TypedValue,
        #[op(with = VectorIndex)]
        index: TypedValue,
    },
    /// `insertelement`
    #[op(then = cx.define_like(vector))]
    InsertElement {
        vector: TypedValue,
        #[op(with = Relative)]
        element: ValueId,
        #[op(with = VectorIndex)]
        index: TypedValue,
    },
    /// `shufflevector`
    #[op(then = cx.define_shuffle(lhs, mask))]
    ShuffleVector {
        lhs: TypedValue,
        #[op(with = Relative)]
        rhs: ValueId,
        mask: TypedValue,
    },
    /// `icmp` or `fcmp`, in early 2.x.
    #[op(then = cx.define_comparison(lhs))]
    OldCompare {
        lhs: TypedValue,
        #[op(with = Relative)]
        rhs: ValueId,
        predicate: Predicate,
    },
    /// `ret`. Only early 2.x returns `more` than one value.
    #[op(terminator)]
    Return {
        value: Option<TypedValue>,
        #[op(rest, each = cx.numbering())]
        more: Option<List<'a, TypedValue, Numbering>>,
    },
    /// `br`
    #[op(terminator)]
    Branch {
        #[op(target)]
        target: BlockId,
        condition: Option<Condition>,
    },
    /// `switch` on a value of the type `ty`. It has a `range_hash` exactly if its cases are ranges.
    #[op(terminator, require = range_hash.is_some() || u64::from(ty.0 >> 16) != RANGE_MARK)]
    Switch {
        #[op(whole, with = RangeMark)]
        range_hash: Option<u16>,
        ty: TypeId,
        #[op(with = Relative)]
        value: ValueId,
        #[op(target)]
        default: BlockId,
        #[op(context = CaseLayout::of(range_hash, ty, cx))]
        cases: Cases<'a>,
    },
    /// `invoke`
    #[op(terminator, then = cx.define_returned(function_type, callee))]
    Invoke {
        attributes: Nullable<u32>,
        #[op(with = Packed)]
        flags: InvokeFlags,
        #[op(target)]
        normal: BlockId,
        #[op(target)]
        unwind: BlockId,
        #[op(when = flags.explicit_type)]
        function_type: Option<TypeId>,
        callee: TypedValue,
        #[op(with = Passed, context = cx.called(function_type, callee)?)]
        arguments: View<'a, Arguments<'a>, Signature>,
    },
    /// `unwind`, up to 2.9.
    #[op(terminator)]
    Unwind,
    /// `unreachable`
    #[op(terminator)]
    Unreachable,
    /// `phi`
    #[op(then = cx.define(Some(ty)))]
    Phi {
        ty: TypeId,
        #[op(whole, with = WholePairs)]
        incoming: List<'a, Incoming, Numbering>,
        #[op(with = Rare, context = || ())]
        flags: Option<FastMath>,
    },
    /// `malloc`, before 2.7. `ty` is the pointer's type.
    #[op(then = cx.define(Some(ty)))]
    Malloc { ty: TypeId, count: ValueId, alignment: Alignment },
    /// `free`, before 2.7.
    #[op(labelled)]
    Free { pointer: TypedValue },
    /// `alloca`. Unless the flags say that `ty` is explicit, it is the pointer's type.
    #[op(then = cx.define_storage(ty, flags.explicit_type, address_space))]
    Alloca {
        ty: TypeId,
        #[op(whole, with = ByLength, context = Presence::IfLeft(3))]
        count_type: Option<TypeId>,
        count: ValueId,
        #[op(with = Packed)]
        flags: AllocaFlags,
        #[op(whole, with = ByLength, context = Presence::last(count_type.is_some()))]
        address_space: Option<u32>,
    },
    /// `load`. It has a type from 3.7 on.
    #[op(then = cx.define_loaded(ty, pointer))]
    Load {
        pointer: TypedValue,
        #[op(whole, with = ByLength, context = Presence::IfLeft(3))]
        ty: Option<TypeId>,
        alignment: Alignment,
        volatile: bool,
    },
    /// `store`, before 2.2.
    OldestStore {
        value: TypedValue,
        #[op(with = Relative)]
        pointer: ValueId,
        alignment: Alignment,
        volatile: bool,
    },
    /// `call`. It has a function type from 3.7 on.
    #[op(encoding(code = 22, versions = ..28), encoding(code = 34, versions = 28..))]
    #[op(then = cx.define_returned(function_type, callee))]
    Call {
        attributes: Nullable<u32>,
        #[op(with = Packed)]
        flags: CallFlags,
        #[op(when = flags.has_fast_math, with = Rare, context = || ())]
        fast_math: Option<FastMath>,
        #[op(when = flags.explicit_type)]
        function_type: Option<TypeId>,
        callee: TypedValue,
        #[op(with = Passed, context = cx.called(function_type, callee)?)]
        arguments: View<'a, Arguments<'a>, Signature>,
    },
    /// `va_arg`
    #[op(code = 23, then = cx.define(Some(ty)))]
    VaArg {
        list_type: TypeId,
        #[op(with = Relative)]
        list: ValueId,
        ty: TypeId,
    },
    /// `store`, before 3.7.
    OldStore {
        pointer: TypedValue,
        #[op(with = Relative)]
        value: ValueId,
        alignment: Alignment,
        volatile: bool,
    },
    /// `getresult`, in 2.3.
    #[op(then = cx.define_member(aggregate, [index]))]
    GetResult { aggregate: TypedValue, index: u32 },
    /// `extractvalue`
    #[op(then = cx.define_member(aggregate, indices))]
    ExtractValue { aggregate: TypedValue, indices: List<'a, u32> },
    /// `insertvalue`
    #[op(then = cx.define_like(aggregate))]
    InsertValue { aggregate: TypedValue, value: TypedValue, indices: List<'a, u32> },
    /// `icmp` or `fcmp`.
    #[op(then = cx.define_comparison(lhs))]
    Compare {
        lhs: TypedValue,
        #[op(with = Relative)]
        rhs: ValueId,
        predicate: Predicate,
        #[op(with = Rare, context = || predicate.flag_kind())]
        flags: Option<Flags>,
    },
    /// `select`
    #[op(then = cx.define_like(if_true))]
    Select {
        if_true: TypedValue,
        #[op(with = Relative)]
        if_false: ValueId,
        condition: TypedValue,
        #[op(with = Rare, context = || ())]
        flags: Option<FastMath>,
    },
    /// `getelementptr inbounds`, before 3.7.
    #[op(then = cx.define_address(base, indices))]
    OldInboundsGep {
        base: TypedValue,
        #[op(each = cx.numbering())]
        indices: List<'a, TypedValue, Numbering>,
    },
    /// `indirectbr`
    #[op(terminator)]
    IndirectBranch {
        ty: TypeId,
        #[op(with = Relative)]
        address: ValueId,
        #[op(target)]
        targets: List<'a, BlockId>,
    },
    /// The source location of the last instruction.
    #[op(encoding(code = 32, versions = ..28), encoding(code = 35, versions = 28..))]
    DebugLocation {
        line: u32,
        column: u32,
        scope: Nullable<MetadataId>,
        inlined_at: Nullable<MetadataId>,
        is_implicit: Option<bool>,
        atom_group: Option<u64>,
        atom_rank: Option<u8>,
    },
    /// The last instruction has the location that was last given.
    #[op(code = 33)]
    DebugLocationAgain,
    /// `fence`
    #[op(code = 36)]
    Fence { ordering: Ordering, scope: SyncScope },
    /// `cmpxchg`, before 3.7. Without `weak`, its result is the loaded value alone.
    #[op(then = cx.define_old_exchange(pointer, weak.is_some()))]
    OldCmpXchg {
        pointer: TypedValue,
        #[op(with = Relative)]
        expected: ValueId,
        #[op(with = Relative)]
        new: ValueId,
        volatile: bool,
        success: Ordering,
        scope: SyncScope,
        failure: Option<Ordering>,
        weak: Option<bool>,
    },
    /// `atomicrmw`, up to 12.
    #[op(then = cx.define_loaded(None, pointer))]
    OldAtomicRmw {
        pointer: TypedValue,
        #[op(with = Relative)]
        value: ValueId,
        opcode: RmwOpcode,
        volatile: bool,
        ordering: Ordering,
        scope: SyncScope,
        alignment: Option<Alignment>,
    },
    /// `resume`
    #[op(labelled, terminator)]
    Resume { value: TypedValue },
    /// `landingpad`, before 3.7.
    #[op(then = cx.define(Some(ty)))]
    OldLandingPad {
        ty: TypeId,
        personality: TypedValue,
        cleanup: bool,
        #[op(count = u64, each = cx.numbering())]
        clauses: List<'a, Clause, Numbering>,
    },
    /// `load atomic`. It has a type from 3.7 on.
    #[op(then = cx.define_loaded(ty, pointer))]
    AtomicLoad {
        pointer: TypedValue,
        #[op(whole, with = ByLength, context = Presence::IfLeft(5))]
        ty: Option<TypeId>,
        alignment: Alignment,
        volatile: bool,
        ordering: Ordering,
        scope: SyncScope,
    },
    /// `store atomic`, before 3.7.
    OldAtomicStore {
        pointer: TypedValue,
        #[op(with = Relative)]
        value: ValueId,
        alignment: Alignment,
        volatile: bool,
        ordering: Ordering,
        scope: SyncScope,
    },
    /// `getelementptr`
    #[op(then = cx.define_address(base, indices))]
    Gep {
        flags: GepFlags,
        source_type: TypeId,
        base: TypedValue,
        #[op(each = cx.numbering())]
        indices: List<'a, TypedValue, Numbering>,
    },
    /// `store`
    Store { pointer: TypedValue, value: TypedValue, alignment: Alignment, volatile: bool },
    /// `store atomic`
    AtomicStore {
        pointer: TypedValue,
        value: TypedValue,
        alignment: Alignment,
        volatile: bool,
        ordering: Ordering,
        scope: SyncScope,
    },
    /// `cmpxchg`
    #[op(then = cx.define_exchange(cx.type_of_operand(expected)))]
    CmpXchg {
        pointer: TypedValue,
        expected: TypedValue,
        #[op(with = Relative)]
        new: ValueId,
        volatile: bool,
        success: Ordering,
        scope: SyncScope,
        failure: Ordering,
        weak: bool,
        alignment: Option<Alignment>,
    },
    /// `landingpad`
    #[op(then = cx.define(Some(ty)))]
    LandingPad {
        ty: TypeId,
        cleanup: bool,
        #[op(count = u64, each = cx.numbering())]
        clauses: List<'a, Clause, Numbering>,
    },
    /// `cleanupret`
    #[op(terminator)]
    CleanupReturn {
        #[op(with = Relative)]
        pad: ValueId,
        #[op(target)]
        unwind: Option<BlockId>,
    },
    /// `catchret`
    #[op(terminator)]
    CatchReturn {
        #[op(with = Relative)]
        pad: ValueId,
        #[op(target)]
        target: BlockId,
    },
    /// `catchpad`
    #[op(then = cx.define_token())]
    CatchPad {
        #[op(with = Relative)]
        parent: ValueId,
        #[op(count = u64, each = cx.numbering())]
        arguments: List<'a, TypedValue, Numbering>,
    },
    /// `cleanuppad`
    #[op(then = cx.define_token())]
    CleanupPad {
        #[op(with = Relative)]
        parent: ValueId,
        #[op(count = u64, each = cx.numbering())]
        arguments: List<'a, TypedValue, Numbering>,
    },
    /// `catchswitch`
    #[op(terminator, then = cx.define_token())]
    CatchSwitch {
        #[op(with = Relative)]
        parent: ValueId,
        #[op(target, count = u64)]
        handlers: List<'a, BlockId>,
        #[op(target)]
        unwind: Option<BlockId>,
    },
    /// An operand bundle of the next call.
    #[op(code = 55)]
    OperandBundle {
        tag: u32,
        #[op(each = cx.numbering())]
        inputs: List<'a, BundleInput, Numbering>,
    },
    /// An operator with one operand.
    #[op(then = cx.define_like(value))]
    Unary { value: TypedValue, opcode: UnaryOpcode, flags: Option<FastMath> },
    /// `callbr`
    #[op(terminator, then = cx.define_returned(function_type, callee))]
    CallBranch {
        attributes: Nullable<u32>,
        #[op(with = Packed)]
        flags: CallFlags,
        #[op(target)]
        default: BlockId,
        #[op(target, count = u64)]
        indirect: List<'a, BlockId>,
        #[op(when = flags.explicit_type)]
        function_type: Option<TypeId>,
        callee: TypedValue,
        #[op(with = Passed, context = cx.called(function_type, callee)?)]
        arguments: View<'a, Arguments<'a>, Signature>,
    },
    /// `freeze`
    #[op(labelled, then = cx.define_like(value))]
    Freeze { value: TypedValue },
    /// `atomicrmw`
    #[op(then = cx.define_like(value))]
    AtomicRmw {
        pointer: TypedValue,
        value: TypedValue,
        opcode: RmwOpcode,
        volatile: bool,
        ordering: Ordering,
        scope: SyncScope,
        alignment: Option<Alignment>,
    },
    /// The other functions that use the address of one of this one's blocks.
    BlockAddressUsers { functions: List<'a, ValueId> },
    /// `#dbg_value`. A debug record stands before the instruction that it follows in the file.
    DebugValue { variable: DebugVariable, value: MetadataId },
    /// `#dbg_declare`
    DebugDeclare { variable: DebugVariable, address: MetadataId },
    /// `#dbg_assign`
    DebugAssign {
        variable: DebugVariable,
        value: MetadataId,
        assign_id: MetadataId,
        address_expression: MetadataId,
        address: MetadataId,
    },
    /// `#dbg_value` of a value that is defined already.
    DebugSimpleValue { variable: DebugVariable, value: TypedValue },
    /// `#dbg_label`
    DebugLabel { location: MetadataId, label: MetadataId },
    /// `#dbg_declare_value`
    DebugDeclareValue { variable: DebugVariable, value: MetadataId },
    /// A record that stays untyped. It may define a value, so the function's later records that
    /// name values stay untyped too.
    #[op(unknown, fallback, then = cx.pass_untyped(code))]
    Unknown { code: u64, operands: List<'a, u64> },
}

/// The bit fields of `alloca`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Operand)]
#[op(stream = Bits)]
pub struct AllocaFlags {
    #[op(with = Fixed<5>)]
    pub alignment_low: u8,
    pub inalloca: bool,
    pub explicit_type: bool,
    pub swifterror: bool,
    #[op(with = Fixed<3>)]
    pub alignment_high: u8,
}

impl AllocaFlags {
    /// The two parts of the alignment, joined.
    pub fn alignment(self) -> Alignment {
        Alignment(self.alignment_high << 5 | self.alignment_low)
    }
}

/// What a debug record describes, and where.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
pub struct DebugVariable {
    pub location: MetadataId,
    pub variable: MetadataId,
    pub expression: MetadataId,
}
