//! The type table.

use opcodec::{Instruction, List};

use super::{Tail, Text, TypeId};
use crate::bitstream::RecordFormat;
use crate::{Context, TypeShape};

/// A record of block 17, or in 2.x of block 10. All but `Count` and `Name` take the next type id.
#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = RecordFormat, context = Context)]
#[op(no_visitor, no_builder, no_handler)]
#[non_exhaustive]
pub enum TypeRecord<'a> {
    /// The number of types that follow.
    #[op(code = 1)]
    Count { count: u64, tail: Option<Tail<'a>> },
    /// `void`
    #[op(then = cx.types.add(TypeShape::Void))]
    Void { tail: Option<Tail<'a>> },
    /// `float`
    #[op(then = cx.types.add(TypeShape::Float))]
    Float { tail: Option<Tail<'a>> },
    /// `double`
    #[op(then = cx.types.add(TypeShape::Float))]
    Double { tail: Option<Tail<'a>> },
    /// `label`
    #[op(then = cx.types.add(TypeShape::Label))]
    Label { tail: Option<Tail<'a>> },
    /// A struct with no body.
    #[op(then = cx.types.add(TypeShape::Other))]
    Opaque { packed: Option<bool>, tail: Option<Tail<'a>> },
    /// An integer of `width` bits.
    #[op(then = cx.types.add(TypeShape::Integer { width }))]
    Integer { width: u32, tail: Option<Tail<'a>> },
    /// A pointer that knows what it points to, up to 16.
    #[op(then = cx.types.add_pointer(Some(pointee), address_space.unwrap_or(0)))]
    TypedPointer { pointee: TypeId, address_space: Option<u32>, tail: Option<Tail<'a>> },
    /// A function type, up to 3.0.
    #[op(then = cx.types.add_function(returns, parameters, variadic))]
    OldFunction { variadic: bool, attributes: u32, returns: TypeId, parameters: List<'a, TypeId> },
    /// A struct in the old type table.
    #[op(code = 10, versions = ..30, then = cx.types.add_struct(fields, false))]
    OldStruct { packed: bool, fields: List<'a, TypeId> },
    /// `half`
    #[op(code = 10, versions = 30.., then = cx.types.add(TypeShape::Float))]
    Half { tail: Option<Tail<'a>> },
    /// `[length x element]`
    #[op(code = 11, then = cx.types.add(TypeShape::Array { length, element }))]
    Array { length: u64, element: TypeId, tail: Option<Tail<'a>> },
    /// `<length x element>`
    #[op(then = cx.types.add(TypeShape::Vector { length, element, scalable: scalable == Some(true) }))]
    Vector { length: u32, element: TypeId, scalable: Option<bool>, tail: Option<Tail<'a>> },
    /// `x86_fp80`
    #[op(then = cx.types.add(TypeShape::Float))]
    X86Fp80 { tail: Option<Tail<'a>> },
    /// `fp128`
    #[op(then = cx.types.add(TypeShape::Float))]
    Fp128 { tail: Option<Tail<'a>> },
    /// `ppc_fp128`
    #[op(then = cx.types.add(TypeShape::Float))]
    PpcFp128 { tail: Option<Tail<'a>> },
    /// `metadata`
    #[op(then = cx.types.add(TypeShape::Metadata))]
    Metadata { tail: Option<Tail<'a>> },
    /// A union, which only 2.7 has.
    #[op(code = 17, versions = ..28, then = cx.types.add_struct(members, false))]
    Union { members: List<'a, TypeId> },
    /// `x86_mmx`
    #[op(code = 17, versions = 28.., then = cx.types.add(TypeShape::Other))]
    X86Mmx { tail: Option<Tail<'a>> },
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
    Token { tail: Option<Tail<'a>> },
    /// `bfloat`
    #[op(then = cx.types.add(TypeShape::Float))]
    BFloat { tail: Option<Tail<'a>> },
    /// `x86_amx`
    #[op(then = cx.types.add(TypeShape::Other))]
    X86Amx { tail: Option<Tail<'a>> },
    /// `ptr`
    #[op(then = cx.types.add_pointer(None, address_space))]
    Pointer { address_space: u32, tail: Option<Tail<'a>> },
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
