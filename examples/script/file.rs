//! A compiled script: its functions, each with its own constants, code and lines.

use opcodec::{Abs, Body, Bytes, Instruction, Operand, Rel, Sleb, Table, Uleb};

/// Its first function is the script's own statements.
#[derive(Operand)]
#[op(magic = b"\0SCR")]
pub struct Script<'a> {
    #[op(file_version = 1..=1)]
    pub version: u8,
    #[op(name = "function", count = Uleb)]
    pub functions: Table<FunctionId, Function<'a>>,
}

#[derive(Operand)]
pub struct Function<'a> {
    #[op(key, count = Uleb)]
    pub name: &'a str,
    pub parameters: u8,
    #[op(count = Uleb)]
    pub constants: Table<ConstantId, Constant<'a>>,
    #[op(size = Uleb)]
    pub code: Body<'a, Op>,
    #[op(name = "line", within = code, count = Uleb)]
    pub lines: Vec<Line>,
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
pub enum Constant<'a> {
    #[op(text = "{0}")]
    Integer(#[op(with = Sleb)] i64),
    #[op(text = "{0}")]
    Text(#[op(count = Uleb)] &'a str),
}

/// The line of the source that the code has from `at` on.
#[derive(Debug, Clone, Copy, Operand)]
pub struct Line {
    #[op(with = Uleb)]
    pub at: Abs<u32>,
    #[op(with = Uleb)]
    pub number: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(prefix = "f")]
pub struct FunctionId(pub u16);

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(prefix = "k")]
pub struct ConstantId(pub u16);

/// A stack machine. A variable that an inner function sees is kept in a cell.
#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes)]
pub enum Op {
    Nil,
    Integer(i8),
    Constant(ConstantId),
    /// Drops this many values.
    Pop(u8),
    /// Pushes a slot of the function's part of the stack.
    Get(u8),
    Set(u8),
    GetGlobal(u8),
    SetGlobal(u8),
    /// Pushes one of the cells that the running closure has captured.
    Captured(u8),
    /// Puts the top value in a cell, which takes its place.
    NewCell,
    /// Replaces a cell with its value.
    Load,
    /// Pops a cell, and then the value for it.
    Store,
    /// Pops the cells that it captures.
    Closure {
        function: FunctionId,
        cells: u8,
    },
    /// Adds integers or joins texts. Where it meets integers, it becomes `AddIntegers`.
    Add,
    AddIntegers,
    Subtract,
    Multiply,
    Divide,
    Less,
    Equal,
    #[op(terminator)]
    Jump(Rel<i16>),
    /// Pops a value, and jumps if that is nil or 0.
    JumpUnless(Rel<i16>),
    /// Calls the value that is below this many arguments.
    Call(u8),
    #[op(terminator)]
    Return,
    /// Until `EndTry`, what is thrown goes to this place, on the stack as it is now.
    Try(Rel<i16>),
    EndTry,
    #[op(terminator)]
    Throw,
    Print,
}
