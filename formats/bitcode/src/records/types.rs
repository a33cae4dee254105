//! The type table.

use opcodec::{Instruction, List};

use super::{Text, TypeId};
use crate::bitstream::RecordFormat;
use crate::{Context, TypeShape};

/// A record of block 17, or in 2.x of block 10. All but `Count` and `Name` take the next type id.
#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = RecordFormat, context = Context)]
#[op(no_visitor, no_builder, no_handler)]
#[non_exhaustive]
pub enum TypeRecord<'a> {
    /// The number of types that follow.
    #[op(labelled, code = 1)]
    Count { count: u64 },
    /// `void`
    #[op(then = cx.types.add(TypeShape::Void))]
    Void,
    /// `float`
    #[op(then = cx.types.add(TypeShape::Float))]
    Float,
    /// `double`
    #[op(then = cx.types.add(TypeShape::Float))]
    Double,
    /// `label`
    #[op(then = cx.types.add(TypeShape::Label))]
    Label,
    /// A struct with no body.
    #[op(labelled, then = cx.types.add(TypeShape::Other))]
    Opaque { packed: Option<bool> },
    /// An integer of `width` bits.
    #[op(labelled, then = cx.types.add(TypeShape::Integer { width }))]
    Integer { width: u32 },
    /// A pointer that knows what it points to, up to 16.
    #[op(then = cx.types.add_pointer(Some(pointee), address_space.unwrap_or(0)))]
    TypedPointer { pointee: TypeId, address_space: Option<u32> },
    /// A function type, up to 3.0.
    #[op(then = cx.types.add_function(returns, parameters, variadic))]
    OldFunction { variadic: bool, attributes: u32, returns: TypeId, parameters: List<'a, TypeId> },
    /// A struct in the old type table.
    #[op(code = 10, versions = ..30, then = cx.types.add_struct(fields, false))]
    OldStruct { packed: bool, fields: List<'a, TypeId> },
    /// `half`
    #[op(code = 10, versions = 30.., then = cx.types.add(TypeShape::Float))]
    Half,
    /// `[length x element]`
    #[op(code = 11, then = cx.types.add(TypeShape::Array { length, element }))]
    Array { length: u64, element: TypeId },
    /// `<length x element>`
    #[op(then = cx.types.add(TypeShape::Vector { length, element, scalable: scalable == Some(true) }))]
    Vector { length: u32, element: TypeId, scalable: Option<bool> },
    /// `x86_fp80`
    #[op(then = cx.types.add(TypeShape::Float))]
    X86Fp80,
    /// `fp128`
    #[op(then = cx.types.add(TypeShape::Float))]
    Fp128,
    /// `ppc_fp128`
    #[op(then = cx.types.add(TypeShape::Float))]
    PpcFp128,
    /// `metadata`
    #[op(then = cx.types.add(TypeShape::Metadata))]
    Metadata,
    /// A union, which only 2.7 has.
    #[op(code = 17, versions = ..28, then = cx.types.add_struct(members, false))]
    Union { members: List<'a, TypeId> },
    /// `x86_mmx`
    #[op(code = 17, versions = 28.., then = cx.types.add(TypeShape::Other))]
    X86Mmx,
    /// A struct that equals any other with the same fields.
    #[op(code = 18, then = cx.types.add_struct(fields, !packed))]
    LiteralStruct { packed: bool, fields: List<'a, TypeId> },
    /// The name of the next type.
    Name { text: Text<'a> },
    /// A struct with an identity of its own.
    #[op(then = cx.types.add_struct(fields, false))]
    NamedStruct { packed: bool, fields: List<'a, TypeId> },
    /// A function type.
    #[op(then = cx.types.add_function(returns, parameters, variadic))]
    Function { variadic: bool, returns: TypeId, parameters: List<'a, TypeId> },
    /// `token`
    #[op(then = cx.types.add(TypeShape::Token))]
    Token,
    /// `bfloat`
    #[op(then = cx.types.add(TypeShape::Float))]
    BFloat,
    /// `x86_amx`
    #[op(then = cx.types.add(TypeShape::Other))]
    X86Amx,
    /// `ptr`
    #[op(labelled, then = cx.types.add_pointer(None, address_space))]
    Pointer { address_space: u32 },
    /// A type that a target defines.
    #[op(then = cx.types.add(TypeShape::Other))]
    Target {
        #[op(count = u64)]
        types: List<'a, TypeId>,
        integers: List<'a, u32>,
    },
    /// A record that stays untyped. It is taken to define a type.
    #[op(unknown, fallback, then = cx.pass_untyped(code))]
    Unknown { code: u64, operands: List<'a, u64> },
}
