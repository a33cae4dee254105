//! A module and its sections. These declarations are its reader, writer, listing and assembler.

use opcodec::{Body, Bytes, KeptWidth, List, Operand};

use super::isa::Op;
use super::operands::{
    FunctionIndex, GlobalIndex, MemoryIndex, ReferenceType, TableIndex, TypeIndex, U32, ValueType,
};

#[derive(Clone, Operand)]
#[op(magic = b"\0asm", stream = Bytes)]
pub struct Module<'a> {
    #[op(file_version = 1..=1)]
    pub version: u32,
    #[op(name = "section")]
    pub sections: Vec<Section<'a>>,
}

/// Many writers leave five bytes for a size that they do not know yet, so each keeps its width. A
/// second `KeptWidth` is for the count after the size.
#[derive(Clone, Operand)]
#[op(stream = Bytes)]
pub enum Section<'a> {
    Custom(#[op(size = U32)] KeptWidth<Custom<'a>>),
    Type(#[op(size = U32, count = U32)] KeptWidth<KeptWidth<Vec<FunctionType<'a>>>>),
    Import(#[op(size = U32, count = U32)] KeptWidth<KeptWidth<Vec<Import<'a>>>>),
    /// The type of each function of the `Code` section.
    Function(#[op(size = U32, count = U32)] KeptWidth<KeptWidth<Vec<TypeIndex>>>),
    Table(#[op(size = U32, count = U32)] KeptWidth<KeptWidth<Vec<TableType>>>),
    Memory(#[op(size = U32, count = U32)] KeptWidth<KeptWidth<Vec<Limits>>>),
    Global(#[op(size = U32, count = U32)] KeptWidth<KeptWidth<Vec<Global<'a>>>>),
    Export(#[op(size = U32, count = U32)] KeptWidth<KeptWidth<Vec<Export<'a>>>>),
    Start(#[op(size = U32)] KeptWidth<FunctionIndex>),
    Element(#[op(size = U32, count = U32)] KeptWidth<KeptWidth<Vec<Elements<'a>>>>),
    Code(#[op(size = U32, count = U32)] KeptWidth<KeptWidth<Vec<Code<'a>>>>),
    Data(#[op(size = U32, count = U32)] KeptWidth<KeptWidth<Vec<Data<'a>>>>),
    DataCount(#[op(size = U32, with = U32)] KeptWidth<u32>),
    #[op(unknown)]
    Unknown(u8, #[op(size = U32)] KeptWidth<&'a [u8]>),
}

#[derive(Clone, Operand)]
#[op(text = "{name} {bytes}")]
pub struct Custom<'a> {
    /// Clang pads the length of a name to align the bytes after it.
    #[op(count = U32)]
    pub name: KeptWidth<&'a str>,
    pub bytes: &'a [u8],
}

#[derive(Clone, Operand)]
#[op(stream = Bytes)]
pub enum FunctionType<'a> {
    #[op(code = 0x60, text = "{parameters} -> {results}")]
    Function {
        #[op(count = U32)]
        parameters: List<'a, ValueType>,
        #[op(count = U32)]
        results: List<'a, ValueType>,
    },
}

#[derive(Clone, Operand)]
#[op(text = "{module} {name} {item}")]
pub struct Import<'a> {
    #[op(count = U32)]
    pub module: &'a str,
    #[op(count = U32)]
    pub name: &'a str,
    pub item: Imported,
}

#[derive(Clone, Operand)]
pub enum Imported {
    Function(TypeIndex),
    Table(TableType),
    Memory(Limits),
    Global(GlobalType),
}

#[derive(Clone, Operand)]
#[op(text = "{0} {1}")]
pub struct TableType(pub ReferenceType, pub Limits);

#[derive(Clone, Operand)]
pub enum Limits {
    AtLeast(#[op(with = U32)] u32),
    Between(#[op(with = U32)] u32, #[op(with = U32)] u32),
}

#[derive(Clone, Operand)]
#[op(text = "{0} {1}")]
pub struct GlobalType(pub ValueType, pub Mutability);

#[derive(Clone, Operand)]
pub enum Mutability {
    #[op(name = "const")]
    Constant,
    #[op(name = "var")]
    Variable,
}

/// A constant expression. It has no blocks, so the first `end` is its own.
#[derive(Clone, Operand)]
#[op(stream = Bytes)]
pub struct Expression<'a>(#[op(nested, end = 0x0b)] pub List<'a, Op<'a>>);

#[derive(Clone, Operand)]
#[op(stream = Bytes, text = "{0} {1}")]
pub struct Global<'a>(pub GlobalType, pub Expression<'a>);

#[derive(Clone, Operand)]
#[op(text = "{name} {item}")]
pub struct Export<'a> {
    #[op(count = U32)]
    pub name: &'a str,
    pub item: Exported,
}

#[derive(Clone, Operand)]
pub enum Exported {
    Function(FunctionIndex),
    Table(TableIndex),
    Memory(MemoryIndex),
    Global(GlobalIndex),
}

/// A segment for a table. An active one has the offset that it is copied to, by default in table 0.
#[derive(Clone, Operand)]
#[op(stream = Bytes, tag = U32)]
pub enum Elements<'a> {
    Active(Expression<'a>, #[op(count = U32)] Vec<FunctionIndex>),
    Passive(ElementKind, #[op(count = U32)] Vec<FunctionIndex>),
    ActiveIn(TableIndex, Expression<'a>, ElementKind, #[op(count = U32)] Vec<FunctionIndex>),
    Declared(ElementKind, #[op(count = U32)] Vec<FunctionIndex>),
    ActiveExpressions(Expression<'a>, #[op(count = U32)] Vec<Expression<'a>>),
    PassiveExpressions(ReferenceType, #[op(count = U32)] Vec<Expression<'a>>),
    ActiveExpressionsIn(
        TableIndex,
        Expression<'a>,
        ReferenceType,
        #[op(count = U32)] Vec<Expression<'a>>,
    ),
    DeclaredExpressions(ReferenceType, #[op(count = U32)] Vec<Expression<'a>>),
}

#[derive(Clone, Operand)]
pub enum ElementKind {
    #[op(name = "funcref")]
    Function,
}

#[derive(Clone, Operand)]
#[op(stream = Bytes)]
pub struct Code<'a>(#[op(size = U32)] pub KeptWidth<Function<'a>>);

#[derive(Clone, Operand)]
#[op(stream = Bytes, text = "locals {locals} {body}")]
pub struct Function<'a> {
    #[op(count = U32)]
    pub locals: List<'a, Locals>,
    /// It includes the last `end`.
    pub body: Body<'a, Op<'a>>,
}

/// So many locals of one type.
#[derive(Clone, Operand)]
#[op(text = "{0} {1}")]
pub struct Locals(#[op(with = U32)] pub u32, pub ValueType);

/// A segment for a memory. An active one has the offset that it is copied to, by default in memory 0.
#[derive(Clone, Operand)]
#[op(stream = Bytes, tag = U32)]
pub enum Data<'a> {
    Active(Expression<'a>, #[op(count = U32)] &'a [u8]),
    Passive(#[op(count = U32)] &'a [u8]),
    ActiveIn(MemoryIndex, Expression<'a>, #[op(count = U32)] &'a [u8]),
}

impl<'a> Module<'a> {
    /// The functions that it defines. Their bodies are not decoded.
    pub fn functions(&self) -> impl Iterator<Item = &Function<'a>> {
        let codes = self.sections.iter().flat_map(|section| match section {
            Section::Code(codes) => codes.value.value.as_slice(),
            _ => &[],
        });
        codes.map(|code| &code.0.value)
    }
}
