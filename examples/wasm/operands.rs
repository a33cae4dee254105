//! Indices, types and the other operands that instructions and sections share.

use opcodec::{Bytes, Instruction, KeptWidth, Leb, Operand};

/// The format's `u32`: every count, size and index.
pub type U32 = Leb<32>;

// In an object file, the numbers that a linker patches are padded to five bytes, and the linker leaves
// them so. Each is a `KeptWidth`.

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
pub struct TypeIndex(#[op(with = U32)] pub KeptWidth<u32>);

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
pub struct FunctionIndex(#[op(with = U32)] pub KeptWidth<u32>);

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
pub struct TableIndex(#[op(with = U32)] pub KeptWidth<u32>);

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
pub struct GlobalIndex(#[op(with = U32)] pub KeptWidth<u32>);

/// In this version a valid one is 0.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
pub struct MemoryIndex(#[op(with = U32)] pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
pub struct ElementIndex(#[op(with = U32)] pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
pub struct DataIndex(#[op(with = U32)] pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
pub struct LocalIndex(#[op(with = U32)] pub u32);

/// The target of a branch: how many blocks lie between it and the one that it names.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
pub struct Depth(#[op(with = U32)] pub u32);

pub type Lane = u8;

/// Where a load or a store goes. Later versions give higher values of `align` other meanings.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(text = "p2align={align} offset={offset}", require = align < 64)]
pub struct Access {
    /// The address is expected to be a multiple of two to this power.
    #[op(with = U32)]
    pub align: u32,
    #[op(with = U32)]
    pub offset: KeptWidth<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[rustfmt::skip]
pub enum ValueType {
    #[op(name = "i32", code = 0x7f)] I32,
    #[op(name = "i64", code = 0x7e)] I64,
    #[op(name = "f32", code = 0x7d)] F32,
    #[op(name = "f64", code = 0x7c)] F64,
    #[op(name = "v128", code = 0x7b)] V128,
    #[op(name = "funcref", code = 0x70)] Function,
    #[op(name = "externref", code = 0x6f)] Extern,
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[rustfmt::skip]
pub enum ReferenceType {
    #[op(name = "funcref", code = 0x70)] Function,
    #[op(name = "externref", code = 0x6f)] Extern,
}

/// What a block takes and gives. It is a set, since only a set's patterns can differ in length.
#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes, no_visitor, no_builder, no_handler)]
pub enum BlockType {
    #[op(name = "void", bits = "0x40:8", rank = 1)]
    Void,
    #[op(name = "result", bits = "0 _0:7")]
    Result(ValueType),
    /// An index into the types. It is a signed LEB128 of 33 bits, whose negative values are the others.
    #[op(name = "type", rank = 1, bits = [
        "00 _0[5:0]",
        "1 _0[6:0], 00 _0[12:7]",
        "1 _0[6:0], 1 _0[13:7], 00 _0[19:14]",
        "1 _0[6:0], 1 _0[13:7], 1 _0[20:14], 00 _0[26:21]",
        "1 _0[6:0], 1 _0[13:7], 1 _0[20:14], 1 _0[27:21], 0000 _0[31:28]",
    ])]
    Type(u32),
}
