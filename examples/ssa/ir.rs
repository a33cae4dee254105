//! The IR and its file. These declarations are its reader, writer, listing, assembler and verifier.

use opcodec::{Abs, Body, Bytes, Instruction, List, Operand, Sleb, Table, Uleb, Version};

/// A file. Version 2 has `select`, the `wraps` of a sum, and the column of a location.
#[derive(Operand)]
#[op(magic = b"\x7fSSA")]
pub struct Module<'a> {
    #[op(file_version = 1..=2)]
    pub version: u8,
    #[op(name = "string", count = Uleb)]
    pub strings: Table<Text, &'a str>,
    #[op(name = "type", count = Uleb)]
    pub types: Table<TypeId, Type>,
    #[op(name = "function", count = Uleb, each = *cx)]
    pub functions: Table<FunctionId, Function<'a>>,
}

/// An index into the strings.
#[derive(Clone, Copy, Operand)]
#[op(prefix = "s")]
pub struct Text(#[op(with = Uleb)] u32);

/// An index into the types.
#[derive(Clone, Copy, Operand)]
#[op(prefix = "t")]
pub struct TypeId(#[op(with = Uleb)] u32);

/// An index into the functions.
#[derive(Clone, Copy, Operand)]
#[op(prefix = "f")]
pub struct FunctionId(#[op(with = Uleb)] u32);

#[derive(Operand)]
pub enum Type {
    /// A signed integer of this many bits.
    #[op(text = "i{0}")]
    Integer(u8),
    #[op(text = "*{0}")]
    Pointer(Box<Type>),
    #[op(text = "tuple{0}")]
    Tuple(#[op(count = Uleb)] Vec<Type>),
}

#[derive(Operand)]
#[op(context = Version, text = "{name} -> {result} {code}")]
pub struct Function<'a> {
    #[op(key)]
    name: Text,
    result: TypeId,
    /// The arguments of its first block are its parameters.
    pub code: Region<'a>,
}

/// Blocks, and the places in the source that their instructions come from.
#[derive(Clone, Operand)]
#[op(context = Version)]
pub struct Region<'a> {
    #[op(size = Uleb)]
    pub body: Body<'a, Op<'a>, Version>,
    #[op(name = "loc", within = body, count = Uleb, each = *cx)]
    pub locations: Vec<Location>,
}

#[derive(Clone, Copy, Operand)]
#[op(context = Version, text = "{at} {line}:{column}")]
pub struct Location {
    #[op(with = Uleb)]
    pub at: Abs<u32>,
    #[op(with = Uleb)]
    pub line: u32,
    #[op(with = Uleb, versions = 2.., default = 1)]
    pub column: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(prefix = "%", defined_once)]
pub struct Value(#[op(use, with = Uleb)] pub u32);

#[derive(Clone, Copy, Operand)]
#[op(prefix = "^", defined_once)]
pub struct Block(#[op(target, with = Uleb)] u32);

#[derive(Clone, Copy, Operand)]
#[op(text = "{0}: {1}")]
pub struct Argument(#[op(def)] Value, TypeId);

/// A block, and the values of its arguments.
#[derive(Clone, Copy, Operand)]
#[op(text = "{0}{1}")]
pub struct Edge<'a>(Block, #[op(count = Uleb)] List<'a, Value>);

#[derive(Instruction)]
#[op(format = Bytes, context = Version, syntax = Assignment, no_visitor, no_handler)]
pub enum Op<'a> {
    /// Starts a block.
    #[op(name = "block")]
    Block(#[op(def)] Block, #[op(count = Uleb)] List<'a, Argument>),
    #[op(name = "const")]
    Const(#[op(def)] Value, TypeId, #[op(with = Sleb)] i64),
    /// A sum that overflows its type stops the program, unless it `wraps`.
    #[op(name = "add")]
    Add {
        #[op(def)]
        sum: Value,
        left: Value,
        right: Value,
        #[op(versions = 2..)]
        overflow: Overflow,
    },
    /// 1 if the first is less than the second, and otherwise 0, of the type that is named.
    #[op(name = "less")]
    Less(#[op(def)] Value, TypeId, Value, Value),
    /// The second value if the first is not 0, and otherwise the third.
    #[op(name = "select", versions = 2..)]
    Select(#[op(def)] Value, Value, Value, Value),
    #[op(name = "call")]
    Call(#[op(def)] Value, FunctionId, #[op(count = Uleb)] List<'a, Value>),
    #[op(name = "print")]
    Print(Text, Value),
    /// Runs the first region if the value is not 0, and otherwise the second, and takes what that yields.
    #[op(name = "if")]
    If(#[op(def)] Value, Value, Region<'a>, Region<'a>),
    #[op(name = "yield", terminator)]
    Yield(Value),
    #[op(name = "jump", terminator)]
    Jump(Edge<'a>),
    #[op(name = "branch", terminator)]
    Branch(Value, Edge<'a>, Edge<'a>),
    #[op(name = "return", terminator)]
    Return(Value),
}

#[derive(Clone, Copy, Default, PartialEq, Operand)]
pub enum Overflow {
    #[default]
    #[op(name = "traps")]
    Traps,
    #[op(name = "wraps")]
    Wraps,
}
