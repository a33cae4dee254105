//! Constants and constant expressions.

use opcodec::{Bits, Fixed, Instruction, List, Operand};

use super::codecs::{ByLength, Packed, Presence, SignLast};
use super::text::Counted;
use super::{
    BinaryOpcode, BlockId, CastOpcode, FastMath, Flags, GepFlags, Predicate, Range, Text,
    TypeAndValue, TypeId, UnaryOpcode, ValueId,
};
use crate::Context;
use crate::bitstream::{RecordFormat, Words};

/// A record of block 11. All but `SetType` take the next value id.
#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = RecordFormat, context = Context)]
#[op(no_visitor, no_builder, no_handler)]
#[non_exhaustive]
pub enum ConstantRecord<'a> {
    /// The type of the constants that follow.
    #[op(labelled, code = 1, then = cx.constant_type = Some(ty))]
    SetType { ty: TypeId },
    /// Zero, of any type.
    #[op(then = cx.define_integer(0))]
    Null,
    /// `undef`
    #[op(then = cx.define_constant())]
    Undef,
    /// An integer of up to 64 bits.
    #[op(labelled, then = cx.define_integer(value as u64))]
    Integer {
        #[op(with = SignLast)]
        value: i64,
    },
    /// A wider integer, lowest word first.
    #[op(then = cx.define_constant())]
    WideInteger {
        #[op(with = SignLast)]
        words: List<'a, i64>,
    },
    /// The bits of a float. A type of more than 64 bits has a second word.
    #[op(then = cx.define_constant())]
    Float { bits: u64, second: Option<u64> },
    /// A struct, array or vector.
    #[op(then = cx.define_constant())]
    Aggregate { elements: List<'a, ValueId> },
    /// An array of `i8`.
    #[op(then = cx.define_constant())]
    String { text: Text<'a> },
    /// An array of `i8`, without the NUL that ends it.
    #[op(then = cx.define_constant())]
    CString { text: Text<'a> },
    /// An operator with two operands.
    #[op(then = cx.define_constant())]
    Binary {
        opcode: BinaryOpcode,
        lhs: ValueId,
        rhs: ValueId,
        #[op(context = opcode.flags_on_type(cx.constant_type, cx))]
        flags: Option<Flags>,
    },
    /// A conversion.
    #[op(then = cx.define_constant())]
    Cast { opcode: CastOpcode, operand: TypeAndValue },
    /// `getelementptr`, up to 18. The first operand is the base.
    #[op(then = cx.define_constant())]
    OldGep {
        #[op(whole, with = ByLength, context = Presence::IfOdd)]
        source_type: Option<TypeId>,
        operands: List<'a, TypeAndValue>,
    },
    /// `select`
    #[op(then = cx.define_constant())]
    Select { condition: ValueId, if_true: ValueId, if_false: ValueId },
    /// `extractelement`
    #[op(then = cx.define_constant())]
    ExtractElement {
        vector: TypeAndValue,
        #[op(whole, with = ByLength, context = Presence::IfLeft(2))]
        index_type: Option<TypeId>,
        index: ValueId,
    },
    /// `insertelement`
    #[op(then = cx.define_constant())]
    InsertElement {
        vector: ValueId,
        element: ValueId,
        #[op(whole, with = ByLength, context = Presence::IfLeft(2))]
        index_type: Option<TypeId>,
        index: ValueId,
    },
    /// `shufflevector` whose operands have the type of the result.
    #[op(then = cx.define_constant())]
    ShuffleVector { lhs: ValueId, rhs: ValueId, mask: ValueId },
    /// `icmp` or `fcmp` of operands of the type `ty`.
    #[op(then = cx.define_constant())]
    Compare { ty: TypeId, lhs: ValueId, rhs: ValueId, predicate: Predicate },
    /// Inline assembly, up to 3.1.
    #[op(labelled, then = cx.define_constant())]
    InlineAsm1 { asm: InlineAsm<'a> },
    /// `shufflevector` whose operands have the type `ty`.
    #[op(then = cx.define_constant())]
    ResizingShuffle { ty: TypeId, lhs: ValueId, rhs: ValueId, mask: ValueId },
    /// `getelementptr inbounds`, up to 18.
    #[op(then = cx.define_constant())]
    OldInboundsGep {
        #[op(whole, with = ByLength, context = Presence::IfOdd)]
        source_type: Option<TypeId>,
        operands: List<'a, TypeAndValue>,
    },
    /// The address of a basic block.
    #[op(then = cx.define_constant())]
    BlockAddress { function: TypeAndValue, block: BlockId },
    /// The bits of each element of an array or vector of numbers.
    #[op(then = cx.define_integer(elements.get(0).unwrap_or(0)))]
    Data { elements: List<'a, u64> },
    /// Inline assembly, from 3.2 to 12.
    #[op(labelled, then = cx.define_constant())]
    InlineAsm2 { asm: InlineAsm<'a> },
    /// `getelementptr` with one index that is `inrange`, up to 18.
    #[op(then = cx.define_constant())]
    OldInRangeGep {
        source_type: TypeId,
        #[op(with = Packed)]
        in_range: InRangeIndex,
        operands: List<'a, TypeAndValue>,
    },
    /// An operator with one operand.
    #[op(then = cx.define_constant())]
    Unary { opcode: UnaryOpcode, operand: ValueId, flags: Option<FastMath> },
    /// `poison`
    #[op(then = cx.define_constant())]
    Poison,
    /// `dso_local_equivalent`
    #[op(labelled, then = cx.define_constant())]
    DsoLocalEquivalent { global: TypeAndValue },
    /// Inline assembly, in 13.
    #[op(labelled, then = cx.define_constant())]
    InlineAsm3 { asm: InlineAsm<'a> },
    /// `no_cfi`
    #[op(labelled, then = cx.define_constant())]
    NoCfi { global: TypeAndValue },
    /// Inline assembly.
    #[op(then = cx.define_constant())]
    InlineAsm { function_type: TypeId, asm: InlineAsm<'a> },
    /// `getelementptr inrange`, with offsets of `width` bits.
    #[op(then = cx.define_constant())]
    InRangeGep {
        source_type: TypeId,
        flags: GepFlags,
        width: u32,
        #[op(context = width)]
        range: Range<'a>,
        operands: List<'a, TypeAndValue>,
    },
    /// `getelementptr`. The first operand is the base.
    #[op(then = cx.define_constant())]
    Gep { source_type: TypeId, flags: GepFlags, operands: List<'a, TypeAndValue> },
    /// A signed pointer, up to 21.
    #[op(labelled, then = cx.define_constant())]
    OldPtrAuth { signed: PtrAuth },
    /// A signed pointer.
    #[op(then = cx.define_constant())]
    PtrAuth { signed: PtrAuth, deactivation_symbol: ValueId },
    /// A record that stays untyped. As in LLVM, it takes a value id.
    #[op(unknown, fallback, then = cx.pass_untyped(code))]
    Unknown { code: u64, operands: List<'a, u64> },
}

/// What all the records for inline assembly hold.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(stream = Words)]
pub struct InlineAsm<'a> {
    pub flags: AsmFlags,
    #[op(with = Counted)]
    pub text: Text<'a>,
    #[op(with = Counted)]
    pub constraints: Text<'a>,
}

/// The keywords after `asm`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Operand)]
#[op(mask = u32)]
pub struct AsmFlags {
    pub sideeffect: bool,
    pub alignstack: bool,
    pub inteldialect: bool,
    pub unwind: bool,
    #[op(unknown)]
    pub other: u32,
}

/// The bit fields of [`ConstantRecord::OldInRangeGep`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(stream = Bits)]
pub struct InRangeIndex {
    pub inbounds: bool,
    #[op(with = Fixed<31>)]
    pub index: u32,
}

/// A pointer and what it is signed with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
pub struct PtrAuth {
    pub pointer: ValueId,
    pub key: ValueId,
    pub discriminator: ValueId,
    pub address_discriminator: ValueId,
}
